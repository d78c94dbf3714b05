//! Hooks that reach into the ECS.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use foreshock::{Call, Deeds, Hooks};
use foreshock_bevy::*;

use crate::rig::{Rig, app, play, rules};

#[derive(Component)]
struct Moon;

#[derive(Component)]
struct Loot;

#[derive(SystemParam)]
struct Game<'w, 's> {
    moons: Query<'w, 's, &'static Moon>,
    commands: Commands<'w, 's>,
}

impl Hooks for Game<'_, '_> {
    fn condition(&self, _: &Call<'_>) -> bool {
        !self.moons.is_empty()
    }

    fn action(&mut self, _: &Call<'_>, _: &mut Deeds<'_>) {
        self.commands.spawn(Loot);
    }
}

#[test]
fn both_sides_ask_a_query_and_only_the_server_runs_an_action() {
    let mut app = app();
    app.add_plugins(ServerPlugin::with_hooks::<Game>())
        .add_plugins((ClientPlugin::with_hooks::<Game>(), LoopbackPlugin));
    play(&mut app, rules());
    for _ in 0..2 {
        app.tap("ambush");
        app.frames(50);
        app.world_mut().spawn(Moon);
    }
    assert_eq!(app.confirmed(), [3, 9]);
    assert_eq!(app.entities::<With<Loot>>().len(), 2);
}
