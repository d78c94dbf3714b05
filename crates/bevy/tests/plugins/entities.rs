//! Units and objects as entities, and numbers and cues as messages.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use foreshock::{ClientEvent, Command, Event};
use foreshock_bevy::*;

use crate::rig::{Rig, give_a_hero, playing, rules, world};

fn dummy<Side: Component>(app: &mut App) -> Entity {
    let units = app.entities::<(With<Unit>, With<Side>)>();
    let is_dummy = |entity: &Entity| app.world().get::<Unit>(*entity).unwrap().team.0 == 2;
    units.into_iter().find(is_dummy).unwrap()
}

fn transform(app: &App, entity: Entity) -> Transform {
    *app.world().get(entity).unwrap()
}

#[test]
fn a_hit_and_its_cue_show_before_the_server_hears_of_them() {
    let mut app = playing();
    app.listen::<WorldMessage>().tap("shoot");
    app.frames(4);
    let heard = |app: &App, test: fn(&ClientEvent) -> bool| {
        let heard = app.heard::<ClientMessage>().iter();
        heard.filter(|it| test(&it.0)).count()
    };
    assert_eq!(
        heard(&app, |it| matches!(it, ClientEvent::Predicted { .. })),
        1
    );
    assert_eq!(heard(&app, |it| matches!(it, ClientEvent::Cue { .. })), 1);
    assert_eq!(app.heard::<WorldMessage>(), []);

    app.frames(50);
    assert_eq!(app.confirmed(), [10]);
    assert_eq!(heard(&app, |it| matches!(it, ClientEvent::Cue { .. })), 1);
    let mut on_server = app.heard::<WorldMessage>().iter();
    assert!(on_server.any(|it| matches!(it.0, Event::Hit(hit) if hit.amount == 10)));
    for entity in [dummy::<ClientSide>(&mut app), dummy::<ServerSide>(&mut app)] {
        assert_eq!(app.world().get::<Health>(entity).unwrap().current, 90.0);
    }
}

#[test]
fn the_player_moves_in_every_frame_faces_its_aim_and_keeps_its_scale() {
    let mut app = playing();
    let player = app.entities::<With<LocalPlayer>>()[0];
    app.world_mut().get_mut::<Transform>(player).unwrap().scale = Vec3::splat(2.0);
    let mut controls = app.world_mut().resource_mut::<PlayerControls>();
    controls.movement = [0.0, 1.0];
    controls.aim = Some(to_foreshock(Vec3::Z * 100.0));
    app.frames(10);
    for _ in 0..50 {
        let before = transform(&app, player).translation;
        app.frames(1);
        let stride = transform(&app, player).translation - before;
        assert!(stride.distance(Vec3::Z * 0.05) < 0.01, "{stride}");
    }
    assert!(transform(&app, player).forward().dot(Vec3::Z) > 0.999);
    assert_eq!(transform(&app, player).scale, Vec3::splat(2.0));
}

#[test]
fn a_projectile_is_one_entity_from_its_prediction_to_its_hit() {
    let mut app = playing();
    app.tap("throw");
    app.frames(4);
    let stone = app.entities::<(With<Object>, With<ClientSide>)>();
    assert_eq!(stone.len(), 1);
    app.frames(60);
    assert_eq!(app.entities::<(With<Object>, With<ClientSide>)>(), stone);
    assert!((5.0..7.0).contains(&transform(&app, stone[0]).translation.x));
    app.frames(80);
    assert_eq!(app.entities::<With<Object>>(), []);
    assert_eq!(app.confirmed(), [5]);
}

#[test]
fn a_posed_unit_follows_its_transform_until_it_is_let_go() {
    let mut app = playing();
    let (real, shown) = (dummy::<ServerSide>(&mut app), dummy::<ClientSide>(&mut app));
    let pose = Transform::from_xyz(3.0, 0.0, 4.0).looking_to(Vec3::Z, Vec3::Y);
    app.world_mut().entity_mut(real).insert((Posed, pose));
    let unit = app.world().get::<Unit>(real).unwrap().id;
    let mut walk = foreshock::Input::default();
    walk.movement = [1.0, 0.0];
    app.server().world_mut().set_input(unit, walk);
    app.frames(60);
    assert!(
        transform(&app, shown)
            .translation
            .distance(pose.translation)
            < 0.02
    );
    assert!(transform(&app, shown).forward().dot(Vec3::Z) > 0.99);

    app.world_mut().entity_mut(real).remove::<Posed>();
    app.frames(60);
    assert!(transform(&app, real).translation.x > 5.0);
}

#[test]
fn entities_go_with_their_unit_their_scene_or_their_resource() {
    let mut app = playing();
    let old = app.entities::<With<Unit>>();
    let peer = app.server().peers().next().unwrap();
    app.server().change_scene(world(rules()));
    give_a_hero(&mut app.server(), peer);
    app.frames(200);
    let new = app.entities::<With<Unit>>();
    assert_eq!((old.len(), new.len()), (4, 4));
    assert!(new.iter().all(|entity| !old.contains(entity)));

    let real = dummy::<ServerSide>(&mut app);
    let unit = app.world().get::<Unit>(real).unwrap().id;
    app.server()
        .world_mut()
        .command(unit, Command::Remove)
        .unwrap();
    app.frames(60);
    assert_eq!(app.entities::<With<Unit>>().len(), 2);

    app.world_mut().remove_resource::<ForeshockServer>();
    app.world_mut().remove_resource::<ForeshockClient>();
    app.frames(4);
    assert_eq!(app.entities::<With<Unit>>(), []);
}

#[test]
fn a_limit_that_is_reached_is_a_message() {
    let mut app = playing();
    app.listen::<WorldMessage>().tap("flood");
    app.frames(50);
    let limits = app
        .heard::<WorldMessage>()
        .iter()
        .filter_map(|it| match it.0 {
            foreshock::Event::LimitReached { limit, .. } => Some(limit),
            _ => None,
        });
    assert_eq!(limits.collect::<Vec<_>>(), [foreshock::Limit::Amount]);
}
