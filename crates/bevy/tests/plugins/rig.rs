//! Apps with a player, a dummy and a record of every message.

use std::sync::Arc;
use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use foreshock::{Client, ClientEvent, Rules, Server, ServerEvent, Settings, Spawn, Team, Vec3};
use foreshock_bevy::*;

pub const PACK: &str = r#"
[host]
conditions = [{ name = "is_night", predictable = true }]
actions = ["loot"]

[unit.hero]
abilities = ["shoot", "throw", "ambush", "flood"]

[unit.dummy]

[ability.shoot]
on_cast = [{ damage = 10, to = { ray = 30 } }, { cue = "bang" }]

[ability.throw]
on_cast = [{ spawn = "stone" }]

[object.stone]
speed = 10
range = 30
on_hit = [{ damage = 5 }]

[ability.flood]
on_cast = [{ heal = "source.max_health * 10000000000", to = "source" }]

[ability.ambush]
on_cast = [{ damage = "if(is_night(), 9, 3)", to = { ray = 30 } }, { call = "loot" }]
"#;

#[derive(Resource)]
pub struct Heard<M>(pub Vec<M>);

pub trait Rig {
    fn listen<M: Message + Clone>(&mut self) -> &mut Self;
    fn heard<M: Message>(&self) -> &[M];
    /// Runs frames of 10 ms.
    fn frames(&mut self, count: u32);
    fn tap(&mut self, ability: &str);
    /// The amounts of the numbers that were predicted and then confirmed.
    fn confirmed(&self) -> Vec<u32>;
    fn entities<F: bevy_ecs::query::QueryFilter>(&mut self) -> Vec<Entity>;
    fn server(&mut self) -> Mut<'_, ForeshockServer>;
}

impl Rig for App {
    fn listen<M: Message + Clone>(&mut self) -> &mut Self {
        let note = |mut messages: MessageReader<M>, mut heard: ResMut<Heard<M>>| {
            heard.0.extend(messages.read().cloned());
        };
        self.insert_resource(Heard::<M>(Vec::new()))
            .add_systems(Last, note)
    }

    fn heard<M: Message>(&self) -> &[M] {
        &self.world().resource::<Heard<M>>().0
    }

    fn frames(&mut self, count: u32) {
        (0..count).for_each(|_| self.update());
    }

    fn tap(&mut self, ability: &str) {
        let rules = self.world().resource::<ForeshockClient>().rules().unwrap();
        let ability = rules.find(ability).unwrap();
        self.world_mut()
            .resource_mut::<PlayerControls>()
            .tap(ability);
    }

    fn confirmed(&self) -> Vec<u32> {
        let heard = self.heard::<ClientMessage>();
        let amounts = heard.iter().filter_map(|message| match message.0 {
            ClientEvent::Predicted { handle, number, .. } => heard
                .contains(&ClientMessage(ClientEvent::Confirmed { handle }))
                .then_some(number.amount),
            _ => None,
        });
        amounts.collect()
    }

    fn entities<F: bevy_ecs::query::QueryFilter>(&mut self) -> Vec<Entity> {
        let mut query = self.world_mut().query_filtered::<Entity, F>();
        query.iter(self.world()).collect()
    }

    fn server(&mut self) -> Mut<'_, ForeshockServer> {
        self.world_mut().resource_mut()
    }
}

pub fn app() -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
            10,
        )));
    app
}

pub fn rules() -> Arc<Rules> {
    Arc::new(Rules::from_toml(PACK).unwrap())
}

/// With a dummy ten metres along X.
pub fn world(rules: Arc<Rules>) -> foreshock::World {
    let dummy = Spawn::new(rules.find("dummy").unwrap(), Team(2), Vec3::X * 10.0);
    let mut world = foreshock::World::new(rules, Settings::seeded(1)).unwrap();
    world.spawn(dummy).unwrap();
    world
}

pub fn give_a_hero(server: &mut Server, peer: foreshock::PeerId) {
    let hero = server.world().rules().find("hero").unwrap();
    let hero = server
        .world_mut()
        .spawn(Spawn::new(hero, Team(1), Vec3::ZERO));
    server.possess(peer, hero.unwrap()).unwrap();
}

pub fn serve(app: &mut App, rules: Arc<Rules>) {
    let welcome = |mut peers: MessageReader<PeerMessage>,
                   mut server: If<ResMut<ForeshockServer>>| {
        for PeerMessage(event) in peers.read() {
            if let ServerEvent::Joined { peer } = *event {
                give_a_hero(&mut server, peer);
            }
        }
    };
    let server = Server::new(world(rules), Default::default());
    app.insert_resource(ForeshockServer::new(server))
        .add_systems(FixedUpdate, welcome);
}

pub fn join(app: &mut App) {
    app.insert_resource(ForeshockClient::new(Client::new(None, Default::default())))
        .listen::<ClientMessage>();
}

/// Starts both sides in an app that has their plugins, and runs until the player is in.
pub fn play(app: &mut App, rules: Arc<Rules>) {
    app.insert_resource(Loopback::with_round_trip(Duration::from_millis(100)));
    serve(app, rules);
    join(app);
    app.frames(200);
    assert_eq!(app.entities::<With<LocalPlayer>>().len(), 1);
}

pub fn playing() -> App {
    let mut app = app();
    app.add_plugins((
        ServerPlugin::default(),
        ClientPlugin::default(),
        LoopbackPlugin,
    ));
    play(&mut app, rules());
    app
}
