//! Runs a [`Server`] on Bevy's fixed timestep.

use std::collections::HashMap;
use std::fmt::Display;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::system::StaticSystemParam;
use bevy_time::{Fixed, Real, Time};
use bevy_transform::components::Transform;
use foreshock::{Command, Event, ObjectId, ReloadError, Rules, Server, ServerEvent, UnitId};

use crate::hooks::HooksParam;
use crate::mirror::{Mirror, MirroredEntities, Posed, ServerSide, Unit, to_foreshock};
use crate::pack::{LoadedRules, PackError};

/// Runs the [`ForeshockServer`] resource, whenever there is one.
///
/// It sets `Time<Fixed>` to the world's tick rate, so `FixedUpdate` runs once before each tick:
/// that is the place for spawns, commands and bots. Slowing or pausing virtual time does the same
/// to the server, which its clients take for a stall.
pub struct ServerPlugin<H = ()>(PhantomData<fn() -> H>);

impl Default for ServerPlugin {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl ServerPlugin {
    /// With the game's own [hooks](HooksParam).
    pub fn with_hooks<H: HooksParam>() -> ServerPlugin<H> {
        ServerPlugin(PhantomData)
    }
}

impl<H: HooksParam> Plugin for ServerPlugin<H> {
    fn build(&self, app: &mut App) {
        use ServerSystems::{Mirror, Receive, Send, Tick};

        let running = resource_exists::<ForeshockServer>;
        let each_tick = (pose_units, tick::<H>, reload).chain().in_set(Tick);
        app.add_message::<PeerMessage>()
            .add_message::<FromClient>()
            .add_message::<WorldMessage>()
            .add_message::<PackError>()
            .configure_sets(PreUpdate, Receive.run_if(running))
            .configure_sets(FixedPostUpdate, (Tick, Send).chain().run_if(running))
            .configure_sets(FixedPostUpdate, Mirror.after(Tick))
            .add_systems(PreUpdate, set_timestep.in_set(Receive))
            .add_systems(FixedFirst, write_peer_messages.run_if(running))
            .add_systems(FixedPostUpdate, (each_tick, mirror.in_set(Mirror)));
    }
}

/// The server's work, in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ServerSystems {
    /// In `PreUpdate`: a transport calls `connect` and `handle_packet`, with `Time<Real>`'s elapsed
    /// time. Like `Tick` and `Send`, it runs only while there is a server.
    Receive,
    /// In `FixedPostUpdate`: one tick, and its [`WorldMessage`]s.
    Tick,
    /// In `FixedPostUpdate`: a transport drains `poll_transmit`.
    Send,
    /// In `FixedPostUpdate`: the [`ServerSide`] entities catch up with the tick.
    Mirror,
}

/// The [`Server`], to which it dereferences. Removing it despawns its entities.
#[derive(Resource)]
pub struct ForeshockServer {
    server: Server,
    mirror: Mirror,
    limits: LimitLog,
}

deref!(ForeshockServer, server: Server);

impl ForeshockServer {
    /// Wraps a server.
    pub fn new(server: Server) -> Self {
        Self {
            server,
            mirror: Mirror::default(),
            limits: LimitLog::default(),
        }
    }

    /// A unit's entity, from the end of its first tick.
    pub fn unit_entity(&self, unit: UnitId) -> Option<Entity> {
        self.mirror.units.get(&unit).copied()
    }

    /// An object's entity.
    pub fn object_entity(&self, object: ObjectId) -> Option<Entity> {
        self.mirror.objects.get(&object).copied()
    }

    /// [`Server::change_scene`], which also gives the new world's units entities of their own.
    pub fn change_scene(&mut self, world: foreshock::World) -> foreshock::World {
        self.mirror = Mirror::default();
        self.server.change_scene(world)
    }
}

/// A peer joined, left or reached a limit on what it is sent. Written just before `FixedUpdate`.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct PeerMessage(pub ServerEvent);

/// What a peer's game has sent with `Client::send`. Written just before `FixedUpdate`.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
pub struct FromClient(pub foreshock::PeerId, pub foreshock::Message);

/// A hit, cue, death or the like, as the server had it. A limit that was reached is also logged.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct WorldMessage(pub Event);

/// How often each limit has been reached.
#[derive(Default)]
struct LimitLog(HashMap<&'static str, u64>);

impl LimitLog {
    /// Content may reach a limit on every tick, so this logs the 1st, 2nd, 4th and so on.
    fn warn(&mut self, name: &'static str, outcome: impl Display) {
        let count = self.0.entry(name).or_default();
        *count += 1;
        if count.is_power_of_two() {
            log::warn!("limit `{name}`: {outcome} ({count} so far)");
        }
    }
}

fn set_timestep(server: Res<ForeshockServer>, mut time: ResMut<Time<Fixed>>) {
    time.set_timestep(Duration::from_secs(1) / server.world().settings().tick_rate);
}

fn write_peer_messages(
    mut server: ResMut<ForeshockServer>,
    mut messages: MessageWriter<PeerMessage>,
    mut from_clients: MessageWriter<FromClient>,
) {
    while let Some(event) = server.poll_event() {
        if let ServerEvent::LimitReached { limit, .. } = event {
            server.limits.warn(limit.name(), limit);
        }
        messages.write(PeerMessage(event));
    }
    while let Some((peer, message)) = server.poll_message() {
        from_clients.write(FromClient(peer, message));
    }
}

fn pose_units(
    mut server: ResMut<ForeshockServer>,
    posed: Query<(Entity, &Unit, &Transform), With<Posed>>,
    mut posed_before: Local<Vec<(Entity, UnitId)>>,
) {
    let mut command = |entity, unit, command| {
        // An entity may outlast its unit or its scene, until the next `Mirror`.
        if server.unit_entity(unit) == Some(entity)
            && let Err(error) = server.world_mut().command(unit, command)
        {
            log::warn!("cannot pose {entity}: {error}");
        }
    };
    // Not `RemovedComponents`, which forgets when two frames pass without a tick.
    for (entity, unit) in posed_before.drain(..).filter(|it| !posed.contains(it.0)) {
        command(entity, unit, Command::Unpose);
    }
    for (entity, unit, transform) in &posed {
        let forward = transform.rotation * bevy_math::Vec3::NEG_Z;
        let pose = Command::Pose {
            position: to_foreshock(transform.translation),
            facing_degrees: bevy_math::ops::atan2(forward.z, forward.x).to_degrees(),
        };
        command(entity, unit.id, pose);
        posed_before.push((entity, unit.id));
    }
}

fn tick<H: HooksParam>(
    mut server: ResMut<ForeshockServer>,
    time: Res<Time<Real>>,
    hooks: StaticSystemParam<H>,
    mut messages: MessageWriter<WorldMessage>,
) {
    server.tick(time.elapsed(), &mut hooks.into_inner());
    let ForeshockServer { server, limits, .. } = &mut *server;
    for event in server.world().events() {
        match event {
            Event::Overrun(overrun) => limits.warn("steps", overrun),
            Event::LimitReached { limit, .. } => limits.warn(limit.name(), limit),
            _ => {}
        }
    }
    messages.write_batch(server.world().events().iter().cloned().map(WorldMessage));
}

/// Runs straight after a tick, when no waiting command holds ids of the old content.
fn reload(
    mut server: ResMut<ForeshockServer>,
    loaded: Option<Res<LoadedRules>>,
    mut offered: Local<Option<Arc<Rules>>>,
    mut errors: MessageWriter<PackError>,
) {
    let Some(LoadedRules(rules)) = loaded.as_deref() else {
        return;
    };
    let is_offered = offered
        .replace(rules.clone())
        .is_some_and(|it| Arc::ptr_eq(&it, rules));
    if is_offered || Arc::ptr_eq(server.world().rules(), rules) {
        return;
    }
    match server.reload(rules.clone()) {
        Ok(()) => log::info!("the match goes on under the new content"),
        // Commands wait across ticks only during a countdown, so a later tick will succeed.
        Err(ReloadError::CommandsWaiting) => *offered = None,
        Err(error) => PackError::Refused(error).report(&mut errors),
    }
}

fn mirror(server: Option<ResMut<ForeshockServer>>, mut entities: MirroredEntities<ServerSide>) {
    let Some(mut server) = server else {
        return entities.despawn_stale(&Mirror::default());
    };
    let ForeshockServer { server, mirror, .. } = &mut *server;
    entities.update(mirror, server.world().view(), None);
    entities.despawn_stale(mirror);
}
