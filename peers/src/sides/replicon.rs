//! A bevy_replicon server with nothing that it can do without.
//!
//! It has no authorisation and no messages, and runs only the two schedules that replication is
//! in. Its clients send acknowledgements and no inputs: the server copies poses from the plan.

use std::marker::PhantomData;
use std::sync::Arc;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy::time::TimePlugin;
use bevy_replicon::client::confirm_history::ConfirmHistory;
use bevy_replicon::prelude::*;
use bevy_replicon::server::server_tick::ServerTick;
use bevy_replicon::shared::server_entity_map::ServerEntityMap;

use super::components::{Body, Health};
use crate::link::{Packet, Way};
use crate::plan::{Plan, Unit};
use crate::rig::{Host, Node};

/// What its own test rig and the usual transports allow.
const PACKET_BYTES_MAX: usize = 1200;

pub struct Replicon<B> {
    app: App,
    plan: Arc<Plan>,
    units: Vec<Entity>,
    clients: Vec<Entity>,
    indices: EntityHashMap<usize>,
    body: PhantomData<B>,
}

pub struct Viewer<B> {
    app: App,
    index: usize,
    /// The server's entities.
    units: Vec<Entity>,
    body: PhantomData<B>,
}

/// An app that has entered `state`.
fn app<B: Body>(role: impl Plugin, state: impl bevy::state::state::FreelyMutableState) -> App {
    let shared = RepliconSharedPlugin {
        auth_method: AuthMethod::None,
    };
    let mut app = App::new();
    app.add_plugins((TimePlugin, StatesPlugin, shared, role));
    app.replicate::<B>();
    if !B::HAS_HEALTH {
        app.replicate::<Health>();
    }
    app.finish();
    app.insert_resource(NextState::Pending(state)).update();
    app
}

impl<B: Body> Replicon<B> {
    pub fn new(plan: Arc<Plan>) -> Self {
        let mut app = app::<B>(ServerPlugin::new(PostUpdate), ServerState::Running);
        let world = app.world_mut();
        let spawn = |unit| B::spawn(world, unit).insert(Replicated).id();
        let units: Vec<Entity> = plan.at(0).iter().map(spawn).collect();
        let max_size = PACKET_BYTES_MAX;
        let connect = |_| world.spawn(ConnectedClient { max_size }).id();
        let clients: Vec<Entity> = units.iter().map(connect).collect();
        Self {
            app,
            plan,
            units,
            indices: clients.iter().copied().zip(0..).collect(),
            clients,
            body: PhantomData,
        }
    }
}

impl<B: Body> Node for Replicon<B> {
    fn tick(&mut self, tick: usize, inbox: &[Packet], mut send: impl FnMut(usize, usize, &[u8])) {
        let world = self.app.world_mut();
        let mut messages = world.resource_mut::<ServerMessages>();
        for packet in inbox {
            let client = self.clients[packet.client];
            messages.insert_received(client, packet.channel, packet.bytes.clone());
        }
        world.run_schedule(PreUpdate);
        for (entity, unit) in self.units.iter().zip(self.plan.at(tick)) {
            let mut entity = world.entity_mut(*entity);
            entity.get_mut::<B>().unwrap().set_if_neq(B::of(unit));
            if !B::HAS_HEALTH {
                let mut health = entity.get_mut::<Health>().unwrap();
                health.set_if_neq(Health(unit.health));
            }
        }
        world.run_schedule(PostUpdate);
        for (client, channel, bytes) in world.resource_mut::<ServerMessages>().drain_sent() {
            send(self.indices[&client], channel, &bytes);
        }
    }

    fn unit(&self, unit: usize) -> Unit {
        B::read(self.app.world().entity(self.units[unit]))
    }
}

impl<B: Body> Host for Replicon<B> {
    type Client = Viewer<B>;

    fn client(&self, index: usize) -> Viewer<B> {
        Viewer {
            app: app::<B>(ClientPlugin, ClientState::Connected),
            index,
            units: self.units.clone(),
            body: PhantomData,
        }
    }

    fn is_reliable(&self, way: Way, channel: usize) -> bool {
        let channels = self.app.world().resource::<RepliconChannels>();
        let channels = match way {
            Way::Up => channels.client_channels(),
            Way::Down => channels.server_channels(),
        };
        !matches!(channels[channel], Channel::Unreliable)
    }

    fn pose_age(&self, viewer: &Viewer<B>) -> f64 {
        pose_age(self.app.world(), viewer.app.world(), &self.units)
    }
}

impl<B: Body> Node for Viewer<B> {
    fn tick(&mut self, _: usize, inbox: &[Packet], mut send: impl FnMut(usize, usize, &[u8])) {
        let mut messages = self.app.world_mut().resource_mut::<ClientMessages>();
        for packet in inbox {
            messages.insert_received(packet.channel, packet.bytes.clone());
        }
        self.app.update();
        let mut messages = self.app.world_mut().resource_mut::<ClientMessages>();
        for (channel, bytes) in messages.drain_sent() {
            send(self.index, channel, &bytes);
        }
    }

    fn unit(&self, unit: usize) -> Unit {
        B::read(replica(self.app.world(), self.units[unit]).expect("every unit is in sight"))
    }
}

/// A client's copy of one of the server's entities, if it has arrived.
pub fn replica(client: &World, entity: Entity) -> Option<EntityRef<'_>> {
    let entities = client.resource::<ServerEntityMap>().to_client();
    Some(client.entity(*entities.get(&entity)?))
}

/// [`Host::pose_age`] of any two worlds that replicate with bevy_replicon on every tick.
pub fn pose_age(server: &World, client: &World, units: &[Entity]) -> f64 {
    let now = server.resource::<ServerTick>().get();
    let age = |unit: &Entity| {
        let unit = replica(client, *unit).expect("every unit is in sight");
        f64::from(now - unit.get::<ConfirmHistory>().unwrap().last_tick().get())
    };
    units.iter().map(age).sum::<f64>() / units.len() as f64
}
