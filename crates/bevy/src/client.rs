//! Runs a [`Client`] once a frame.

use std::marker::PhantomData;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::system::StaticSystemParam;
use bevy_time::{Real, Time};
use foreshock::{Client, ClientEvent, Controls, GameData, ObjectId, UnitId};

use crate::hooks::HooksParam;
use crate::mirror::{ClientSide, Mirror, MirroredEntities, Unit};

/// Runs the [`ForeshockClient`] resource, whenever there is one.
///
/// A client speeds and slows its ticks to follow the server, so it keeps its own pace on real time
/// and leaves `Time<Fixed>` alone.
pub struct ClientPlugin<H = ()>(PhantomData<fn() -> H>);

impl Default for ClientPlugin {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl ClientPlugin {
    /// With the game's own [hooks](HooksParam), which must answer as the server's do.
    pub fn with_hooks<H: HooksParam>() -> ClientPlugin<H> {
        ClientPlugin(PhantomData)
    }
}

impl<H: HooksParam> Plugin for ClientPlugin<H> {
    fn build(&self, app: &mut App) {
        use ClientSystems::{Input, Mirror, Receive, Send, Tick};

        let running = resource_exists::<ForeshockClient>;
        app.init_resource::<PlayerControls>()
            .add_message::<ClientMessage>()
            .add_message::<FromServer>()
            .configure_sets(PreUpdate, Receive.run_if(running))
            .configure_sets(Update, (Input, Tick, Send).chain().run_if(running))
            .configure_sets(Update, Mirror.after(Tick))
            .add_systems(Update, (tick::<H>, write_messages).chain().in_set(Tick))
            .add_systems(Update, (mirror, mirror_data).chain().in_set(Mirror));
    }
}

/// The client's work, in order. All but `Mirror` run only while there is a client.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClientSystems {
    /// In `PreUpdate`: a transport calls `handle_packet`, with `Time<Real>`'s elapsed time.
    Receive,
    /// In `Update`: your systems write [`PlayerControls`].
    Input,
    /// In `Update`: the ticks that are due, and their [`ClientMessage`]s.
    Tick,
    /// In `Update`: a transport drains `poll_transmit`.
    Send,
    /// In `Update`: the [`ClientSide`] entities move to where this frame shows them. Draw after it.
    Mirror,
}

/// The [`Client`], to which it dereferences. Removing it despawns its entities.
#[derive(Resource)]
pub struct ForeshockClient {
    client: Client,
    mirror: Mirror,
}

deref!(ForeshockClient, client: Client);

impl ForeshockClient {
    /// Wraps a client.
    pub fn new(client: Client) -> Self {
        let mirror = Mirror::default();
        Self { client, mirror }
    }

    /// A unit's entity, while it is in sight.
    pub fn unit_entity(&self, unit: UnitId) -> Option<Entity> {
        self.mirror.units.get(&unit).copied()
    }

    /// An object's entity, while it is in sight.
    pub fn object_entity(&self, object: ObjectId) -> Option<Entity> {
        self.mirror.objects.get(&object).copied()
    }
}

/// The player's [`Controls`], to which it dereferences. No press is lost between ticks.
///
/// Its buttons are released when the content or the scene changes, since their ids may then mean
/// something else.
#[derive(Resource, Clone, Debug, Default)]
pub struct PlayerControls(pub Controls);

deref!(PlayerControls, 0: Controls);

/// A number, a cue or a change to show. They share one message so that they keep their order.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub struct ClientMessage(pub ClientEvent);

/// What the server's game has sent with `Server::send`.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
pub struct FromServer(pub foreshock::Message);

/// On a [`ClientSide`] unit: what `Server::set_unit_data` has told this client of it. Query for
/// `Changed<UnitData>` to keep a name plate up to date.
#[derive(Component, Clone, Debug)]
pub struct UnitData(pub GameData);

deref!(UnitData, 0: GameData);

fn write_messages(mut client: ResMut<ForeshockClient>, mut messages: MessageWriter<FromServer>) {
    messages.write_batch(std::iter::from_fn(|| client.poll_message()).map(FromServer));
}

fn mirror_data(
    client: Option<Res<ForeshockClient>>,
    units: Query<(Entity, &Unit, Option<&UnitData>), With<ClientSide>>,
    mut commands: Commands,
) {
    for (entity, unit, shown) in &units {
        if let Some(data) = client.as_ref().and_then(|it| it.unit_data(unit.id))
            && shown.is_none_or(|shown| !shown.iter().eq(data.iter()))
        {
            commands.entity(entity).try_insert(UnitData(data.clone()));
        }
    }
}

fn tick<H: HooksParam>(
    mut client: ResMut<ForeshockClient>,
    mut controls: ResMut<PlayerControls>,
    time: Res<Time<Real>>,
    hooks: StaticSystemParam<H>,
    mut messages: MessageWriter<ClientMessage>,
) {
    let mut hooks = hooks.into_inner();
    loop {
        let is_due = client.poll_tick(time.elapsed()).is_some();
        // Events come first, because they may invalidate ids that the controls hold.
        while let Some(event) = client.poll_event() {
            if event == ClientEvent::Cleared {
                controls.target = None;
                // If only the player's unit has changed, the entities still stand for the same things.
                if client.view().is_none() {
                    client.mirror = Mirror::default();
                }
            }
            if matches!(event, ClientEvent::Cleared | ClientEvent::RulesChanged) {
                controls.release_all();
            }
            messages.write(ClientMessage(event));
        }
        if !is_due {
            break;
        }
        client.tick(controls.next_input(), &mut hooks);
    }
}

fn mirror(
    client: Option<ResMut<ForeshockClient>>,
    time: Res<Time<Real>>,
    mut entities: MirroredEntities<ClientSide>,
) {
    let Some(mut client) = client else {
        return entities.despawn_stale(&Mirror::default());
    };
    let ForeshockClient { client, mirror } = &mut *client;
    // There is no view while new content downloads, and the entities then stand still.
    if let Some(view) = client.view_at(time.elapsed()) {
        entities.update(mirror, view, client.unit());
    }
    entities.despawn_stale(mirror);
}
