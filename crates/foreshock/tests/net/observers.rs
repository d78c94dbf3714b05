//! Peers without a unit, and the kill-cam.

use std::time::Duration;

use foreshock::{
    Camera, Client, ClientEvent, ClientSettings, Command, Input, UnitId, Vec3, Visible,
};

use crate::link::Link;
use crate::rig::Rig;

const CONTENT: &str = r#"
[stat.morale]
default = 7
visible = "allies"
[unit.hero]
abilities = ["shoot"]
[ability.shoot]
cooldown = "200ms"
repeat = true
on_cast = [{ damage = 10, to = { ray = 60 } }]
"#;

fn walk(rig: &mut Rig, unit: UnitId, movement: [f32; 2]) {
    let mut input = Input::default();
    input.movement = movement;
    rig.server.world_mut().set_input(unit, input);
}

/// Connects the first client as an observer.
fn watch(rig: &mut Rig, unit: UnitId, camera: Camera) {
    rig.connect(unit, Link::ordinary(), rig.client());
    rig.server.observe(rig.players[0].peer, camera).unwrap();
    rig.await_playing(0);
    rig.run(30);
}

#[test]
fn an_observer_follows_a_unit_smoothly_and_hears_its_fight() {
    let mut rig = Rig::with(CONTENT, |settings| settings.interest = 30.0);
    let [hero, foe, far] =
        [(1, 0.0), (2, 8.0), (2, -50.0)].map(|it| rig.spawn("hero", it.0, [it.1, 0.0]));
    (rig.server.set_unit_data(hero, "name", Visible::All, b"Ada")).unwrap();
    (rig.server
        .set_unit_data(hero, "bag", Visible::Owner, b"axe"))
    .unwrap();
    watch(&mut rig, hero, Camera::Follow(hero));
    let client = &rig.players[0].client;
    assert_eq!(
        (client.unit(), client.camera()),
        (None, Some(Camera::Follow(hero)))
    );
    assert_eq!(client.unit_data(hero).unwrap().iter().count(), 1);
    assert!(rig.players[0].sees(far).is_none());

    for _ in 0..10 {
        rig.press(hero, "shoot", foe);
        rig.run(8);
    }
    walk(&mut rig, hero, [-1.0, 0.0]);
    rig.run(30);
    let mut before: Option<f32> = None;
    rig.run_watching(150, |rig| {
        let view = rig.players[0].client.view_at(rig.now).unwrap();
        let x = view.unit(hero).unwrap().position().x;
        let step = before.replace(x).map_or(0.0, |before| before - x);
        assert!((-0.01..0.2).contains(&step), "{step}");
        assert!(x - rig.unit(hero).position().x < 1.5);
    });
    let player = &rig.players[0];
    assert!(player.sees(far).is_some() && player.sees(foe).is_none());
    assert!(player.tally().reported >= 8);
    let is_its_death =
        |it: &ClientEvent| matches!(it, ClientEvent::Died { unit, .. } if *unit == foe);
    assert!(player.events.iter().any(is_its_death));

    rig.command(hero, Command::Remove);
    rig.run(30);
    let camera = rig.players[0].client.camera();
    assert!(matches!(camera, Some(Camera::Place { position, .. }) if position.x < -25.0));
}

#[test]
fn a_peer_changes_between_cameras_and_playing() {
    let mut rig = Rig::new(CONTENT);
    let units = [1, 2].map(|team| rig.spawn("hero", team, [team as f32, 0.0]));
    let (position, team) = (Vec3::ZERO, None);
    watch(&mut rig, units[0], Camera::Place { position, team });
    let peer = rig.players[0].peer;
    let morale = |rig: &mut Rig| {
        rig.run(60);
        units.map(|unit| {
            rig.players[0]
                .sees(unit)
                .unwrap()
                .known_stat(rig.id("morale"))
        })
    };
    assert_eq!(morale(&mut rig), [None, None]);
    rig.server.observe(peer, Camera::Follow(units[0])).unwrap();
    assert_eq!(morale(&mut rig), [Some(7.0), None]);
    rig.server.possess(peer, units[1]).unwrap();
    assert_eq!(morale(&mut rig), [None, Some(7.0)]);
    let client = &rig.players[0].client;
    assert_eq!((client.unit(), client.camera()), (Some(units[1]), None));

    rig.server.observe(peer, Camera::Follow(units[1])).unwrap();
    rig.players[0].controls.movement = [1.0, 0.0];
    rig.run(15);
    let stood = rig.unit(units[1]).position();
    assert_eq!(morale(&mut rig), [None, Some(7.0)]);
    assert_eq!(rig.unit(units[1]).position(), stood);
}

#[test]
fn the_kill_cam_shows_the_victim_where_its_killer_saw_it() {
    let mut rig = Rig::new(CONTENT);
    let [victim, killer] = [1, 2].map(|team| rig.spawn("hero", team, [10.0 * team as f32, 0.0]));
    let mut settings = ClientSettings::default();
    settings.kill_cam = Duration::from_secs(2);
    rig.connect(victim, Link::rtt(60), Client::new(None, settings));
    rig.join(killer, Link::rtt(250));
    rig.players[0].controls.movement = [0.0, 1.0];
    rig.players[1].quarry = Some(victim);
    rig.players[1].hold("shoot");
    let mut aims = std::collections::BTreeMap::new();
    rig.run_watching(150, |rig| {
        _ = aims.insert(rig.players[1].stamp, rig.players[1].controls.aim)
    });
    let (tick, _) = rig.hits().last().unwrap();

    let cam = rig.players[0].client.take_kill_cam().unwrap();
    assert_eq!(
        (cam.killer(), cam.length().as_secs_f32().round()),
        (killer, 2.0)
    );
    assert!(cam.view_at(Duration::ZERO).unit(victim).unwrap().is_alive());
    let before_end = cam.view_at(Duration::MAX).tick() - tick;
    let view = cam.view_at(cam.length() - Duration::from_secs(before_end) / 30);
    let (shown, aimed) = (view.unit(victim).unwrap().position(), aims[&tick].unwrap());
    assert!((shown - aimed).z.abs() < 0.05, "{shown:?} {aimed:?}");
    assert!(rig.unit(victim).position().z - shown.z > 1.0);
    assert!(rig.players[1].client.take_kill_cam().is_none());
}
