//! A bevy_replicon server with nothing that it can do without.
//!
//! It has no authorisation and no messages, and runs only the two schedules that replication is
//! in. Its clients send acknowledgements and no inputs: the server copies poses from the plan.

use std::f32::consts::TAU;
use std::marker::PhantomData;
use std::rc::Rc;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy::time::TimePlugin;
use bevy_replicon::postcard::fixint;
use bevy_replicon::prelude::*;
use bevy_replicon::shared::server_entity_map::ServerEntityMap;
use serde::{Deserialize, Serialize};

use super::plan::{Plan, Unit};
use super::{Host, POSE_STEPS, Packet};

/// What its own test rig and the usual transports allow.
const PACKET_BYTES_MAX: usize = 1200;

/// Six bytes on level ground.
#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Pose {
    #[serde(with = "fixint::le")]
    x: i16,
    y: i16,
    #[serde(with = "fixint::le")]
    z: i16,
    yaw: u8,
}

impl Pose {
    fn of(unit: &Unit) -> Self {
        let nearest = |x: f32| (x + 0.5_f32.copysign(x)) as i32;
        let [x, y, z] = unit.position.map(|it| nearest(it * POSE_STEPS) as i16);
        let yaw = nearest(unit.yaw * (256.0 / TAU)) as u8;
        Self { x, y, z, yaw }
    }

    fn with_health(self, health: u16) -> Unit {
        Unit {
            position: [self.x, self.y, self.z].map(|it| f32::from(it) / POSE_STEPS),
            yaw: f32::from(self.yaw) * (TAU / 256.0),
            health,
        }
    }
}

#[derive(Component, PartialEq, Serialize, Deserialize)]
struct Health(u16);

/// How a unit is divided into components. Neither way is best at both time and bytes.
pub trait Layout {
    fn register(app: &mut App);
    fn bundle(unit: &Unit) -> impl Bundle;
    /// Marks only what differs as changed.
    fn write(entity: EntityMut<'_>, unit: &Unit);
    fn read(entity: EntityRef<'_>) -> Unit;
}

/// One component to check for each client, but health goes with every pose.
#[derive(Component, PartialEq, Serialize, Deserialize)]
pub struct Joined(Pose, u16);

impl Layout for Joined {
    fn register(app: &mut App) {
        app.replicate::<Self>();
    }

    fn bundle(unit: &Unit) -> impl Bundle {
        Self(Pose::of(unit), unit.health)
    }

    fn write(mut entity: EntityMut<'_>, unit: &Unit) {
        let joined = Self(Pose::of(unit), unit.health);
        entity.get_mut::<Self>().unwrap().set_if_neq(joined);
    }

    fn read(entity: EntityRef<'_>) -> Unit {
        let Self(pose, health) = entity.get().unwrap();
        pose.with_health(*health)
    }
}

/// Health goes only when it changes, but there are two components to check for each client.
pub struct Split;

impl Layout for Split {
    fn register(app: &mut App) {
        app.replicate::<Pose>().replicate::<Health>();
    }

    fn bundle(unit: &Unit) -> impl Bundle {
        (Pose::of(unit), Health(unit.health))
    }

    fn write(mut entity: EntityMut<'_>, unit: &Unit) {
        entity.get_mut::<Pose>().unwrap().set_if_neq(Pose::of(unit));
        let mut health = entity.get_mut::<Health>().unwrap();
        health.set_if_neq(Health(unit.health));
    }

    fn read(entity: EntityRef<'_>) -> Unit {
        let health = entity.get::<Health>().unwrap();
        entity.get::<Pose>().unwrap().with_health(health.0)
    }
}

pub struct Replicon<L> {
    app: App,
    plan: Rc<Plan>,
    units: Vec<Entity>,
    clients: Vec<Entity>,
    indices: EntityHashMap<usize>,
    layout: PhantomData<L>,
}

pub struct Viewer {
    app: App,
    index: usize,
}

/// An app that has entered `state`.
fn app<L: Layout>(role: impl Plugin, state: impl bevy::state::state::FreelyMutableState) -> App {
    let shared = RepliconSharedPlugin {
        auth_method: AuthMethod::None,
    };
    let mut app = App::new();
    app.add_plugins((TimePlugin, StatesPlugin, shared, role));
    L::register(&mut app);
    app.finish();
    app.insert_resource(NextState::Pending(state)).update();
    app
}

impl<L: Layout> Host for Replicon<L> {
    type Client = Viewer;

    fn new(plan: Rc<Plan>) -> Self {
        let mut app = app::<L>(ServerPlugin::new(PostUpdate), ServerState::Running);
        let world = app.world_mut();
        let spawn = |unit| world.spawn((Replicated, L::bundle(unit))).id();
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
            layout: PhantomData,
        }
    }

    fn tick(&mut self, tick: usize, inbox: &[Packet], mut send: impl FnMut(usize, usize, &[u8])) {
        let world = self.app.world_mut();
        let mut messages = world.resource_mut::<ServerMessages>();
        for packet in inbox {
            let client = self.clients[packet.client];
            messages.insert_received(client, packet.channel, packet.bytes.clone());
        }
        world.run_schedule(PreUpdate);
        for (entity, unit) in self.units.iter().zip(self.plan.at(tick)) {
            L::write(world.entity_mut(*entity).into(), unit);
        }
        world.run_schedule(PostUpdate);
        for (client, channel, bytes) in world.resource_mut::<ServerMessages>().drain_sent() {
            send(self.indices[&client], channel, &bytes);
        }
    }

    fn unit(&self, unit: usize) -> Unit {
        L::read(self.app.world().entity(self.units[unit]))
    }

    fn client(&self, index: usize) -> Viewer {
        Viewer {
            app: app::<L>(ClientPlugin, ClientState::Connected),
            index,
        }
    }

    fn play(viewer: &mut Viewer, _: usize, inbox: &[Packet], outbox: &mut Vec<Packet>) {
        let mut messages = viewer.app.world_mut().resource_mut::<ClientMessages>();
        for packet in inbox {
            messages.insert_received(packet.channel, packet.bytes.clone());
        }
        viewer.app.update();
        let mut messages = viewer.app.world_mut().resource_mut::<ClientMessages>();
        outbox.extend(messages.drain_sent().map(|(channel, bytes)| Packet {
            client: viewer.index,
            channel,
            bytes,
        }));
    }

    fn is_current(&self, viewer: &Viewer) -> bool {
        (0..self.units.len()).all(|unit| self.shown(viewer, unit).is_near(&self.unit(unit), 0.0))
    }

    fn shown(&self, viewer: &Viewer, unit: usize) -> Unit {
        let world = viewer.app.world();
        let entities = world.resource::<ServerEntityMap>().to_client();
        L::read(world.entity(entities[&self.units[unit]]))
    }
}
