//! A client: it predicts its own walk and shots, and interpolates the other units.

use std::marker::PhantomData;
use std::sync::Arc;

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use lightyear::prelude::client::{ClientPlugins, RawClient};
use lightyear::prelude::input::InputConfig;
use lightyear::prelude::input::client::{ClientInputPlugin, InputSystems};
use lightyear::prelude::input::native::{ActionState, InputMarker};
use lightyear::prelude::*;

use super::game::{self, Controls, Cooldown, Inputs};
use super::{Compression, Endpoint, TICK, address};
use crate::clock;
use crate::link::Packet;
use crate::plan::{self, Plan, Unit, WALKING};
use crate::rig::Node;
use crate::sides::components::{Body, Pose};
use crate::sides::replicon::replica;

/// How many packets carry each input. Foreshock repeats an input until it is acknowledged, which
/// takes about as many ticks at the mean round trip.
const INPUT_COPIES: u16 = 4;

pub struct Player<B> {
    endpoint: Endpoint,
    plan: Arc<Plan>,
    index: usize,
    link: Entity,
    /// The server's entities.
    units: Vec<Entity>,
    body: PhantomData<B>,
}

/// It exists once every unit has arrived.
#[derive(Resource)]
struct Bot {
    plan: Arc<Plan>,
    index: usize,
    /// This client's entities.
    units: Vec<Entity>,
    cooldown: Cooldown,
    predicted_hits: usize,
}

impl<B: Body> Player<B> {
    pub fn new(
        plan: Arc<Plan>,
        index: usize,
        units: Vec<Entity>,
        compression: Compression,
    ) -> Self {
        let inputs = InputConfig {
            lag_compensation: true,
            packet_redundancy: INPUT_COPIES,
            ..default()
        };
        let plays = || resource_exists::<Bot>.and_then(not(is_in_rollback));
        let steer = steer::<B>.in_set(InputSystems::WriteClientInputs);
        let mut app = App::new();
        let tick_duration = TICK;
        app.add_plugins((StatesPlugin, ClientPlugins { tick_duration }))
            .add_plugins(ClientInputPlugin::<Inputs>::new(inputs))
            .insert_resource(PredictionManager::default())
            .add_systems(FixedPreUpdate, steer.run_if(plays()))
            .add_systems(
                FixedUpdate,
                (game::walk::<B>, shoot::<B>.run_if(plays())).chain(),
            );
        let mut endpoint = Endpoint::new::<B>(app);
        let world = endpoint.app.world_mut();
        let mut link = world.spawn((RawClient, LocalAddr(address(index)), ReplicationReceiver));
        link.insert(Linked);
        link.get_mut::<Transport>()
            .unwrap()
            .set_compression(compression);
        Self {
            link: link.id(),
            endpoint,
            plan,
            index,
            units,
            body: PhantomData,
        }
    }

    pub fn world(&self) -> &World {
        self.endpoint.app.world()
    }

    pub fn predicted_hits(&self) -> usize {
        self.world().resource::<Bot>().predicted_hits
    }

    pub fn rollbacks(&self) -> usize {
        self.world().resource::<PredictionMetrics>().rollbacks as usize
    }

    /// Starts to predict its own unit and interpolate the others, if they have all arrived.
    fn take_control(&mut self) {
        let world = self.endpoint.app.world_mut();
        let units = self.units.iter().map(|it| Some(replica(world, *it)?.id()));
        let Some(units) = units.collect::<Option<Vec<Entity>>>() else {
            return;
        };
        for (index, unit) in units.iter().enumerate() {
            let mut unit = world.entity_mut(*unit);
            if index == self.index {
                let input = (
                    InputMarker::<Controls>::default(),
                    ActionState::<Controls>::default(),
                );
                unit.insert((Predicted, input));
            } else {
                unit.insert(Interpolated);
            }
        }
        world.insert_resource(Bot {
            plan: self.plan.clone(),
            index: self.index,
            units,
            cooldown: Cooldown::default(),
            predicted_hits: 0,
        });
    }
}

impl<B: Body> Node for Player<B> {
    fn tick(&mut self, tick: usize, inbox: &[Packet], mut send: impl FnMut(usize, usize, &[u8])) {
        if tick == WALKING.start {
            self.endpoint.skip_schedules(&[]);
        }
        for packet in inbox {
            self.endpoint.receive(self.link, packet);
        }
        self.endpoint.update(clock::frame_time(tick));
        self.endpoint
            .transmit(self.link, |bytes| send(self.index, 0, bytes));
        if !self.world().contains_resource::<Bot>() {
            self.take_control();
        }
    }

    fn unit(&self, unit: usize) -> Unit {
        B::read(replica(self.world(), self.units[unit]).expect("every unit is in sight"))
    }
}

/// Turns the plan's order into this tick's input.
fn steer<B: Body>(
    timeline: Res<LocalTimeline>,
    bot: Res<Bot>,
    mut controls: Single<&mut ActionState<Controls>>,
    bodies: Query<&B>,
) {
    let controls = &mut controls.0;
    // The server counts its first tick as 1.
    let tick = (timeline.tick().0 as usize).saturating_sub(1);
    let Some(order) = bot.plan.order(tick, bot.index) else {
        (controls.movement, controls.fire) = ([0, 0], false);
        return;
    };
    let [from, to] = [tick - 1, tick].map(|it| Pose::of(&bot.plan.at(it)[bot.index]));
    controls.movement = [to.x - from.x, to.z - from.z].map(|it| it as i8);
    controls.fire = order.fire;
    let pose = |unit: usize| bodies.get(bot.units[unit]).unwrap().pose();
    let own = controls.step(pose(bot.index)).ground();
    let seen = pose(order.target.expect("it is a fight")).ground();
    controls.face(Vec2::from(order.aim(own.into(), seen.into())) - own);
}

/// Tests the player's shot against what its screen shows, as a game does to draw a hit at once.
fn shoot<B: Body>(
    timeline: Res<LocalTimeline>,
    mut bot: ResMut<Bot>,
    controls: Single<&ActionState<Controls>>,
    bodies: Query<&B>,
) {
    if !controls.0.fire || !bot.cooldown.try_start(timeline.tick().0) {
        return;
    }
    let position = |unit: usize| bodies.get(bot.units[unit]).unwrap().pose().ground();
    let enemies = (0..bot.units.len()).filter(|it| plan::team(*it) != plan::team(bot.index));
    let hit = controls
        .0
        .cast(position(bot.index), enemies.map(|it| (it, position(it))));
    bot.predicted_hits += usize::from(hit.is_some());
}
