//! The server: it moves the players by their inputs, and tests each shot against the past.
//!
//! lightyear says how far each shooter's view is behind. Its own rewound ray cast needs the avian
//! physics engine to run, so this one keeps a ring of positions instead.

use std::marker::PhantomData;
use std::sync::Arc;

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use foreshock::rng::DeterministicRng;
use lightyear::prelude::input::native::ActionState;
use lightyear::prelude::input::server::ServerInputPlugin;
use lightyear::prelude::server::{RawServer, ServerPlugins};
use lightyear::prelude::*;

use super::client::Player;
use super::game::{self, Controls, Cooldown, Inputs};
use super::{Compression, Endpoint, TICK, address};
use crate::check::Score;
use crate::clock;
use crate::link::Packet;
use crate::plan::{self, DAMAGE, Plan, Unit, WALKING};
use crate::rig::{Host, Node};
use crate::sides::components::{Body, Health};
use crate::sides::replicon;

/// How many ticks of positions are kept: about a second.
const HISTORY_TICKS: usize = 32;

pub struct Lightyear<B> {
    endpoint: Endpoint,
    plan: Arc<Plan>,
    compression: Compression,
    units: Vec<Entity>,
    links: Vec<Entity>,
    body: PhantomData<B>,
}

#[derive(Component)]
struct Shooter {
    index: usize,
    link: Entity,
    cooldown: Cooldown,
}

#[derive(Resource)]
struct Arena {
    units: Vec<Entity>,
    /// Every unit's position on each of the last ticks, by the tick's remainder.
    past: [Vec<Vec2>; HISTORY_TICKS],
    rng: DeterministicRng,
    score: Score,
}

impl<B: Body> Lightyear<B> {
    pub fn new(plan: Arc<Plan>, compression: Compression) -> Self {
        let mut app = App::new();
        let tick_duration = TICK;
        app.add_plugins((StatesPlugin, ServerPlugins { tick_duration }))
            .add_plugins(ServerInputPlugin::<Inputs>::default())
            .insert_resource(ReplicationMetadata::new(TICK))
            .add_systems(FixedUpdate, (game::walk::<B>, shoot::<B>).chain());
        let mut endpoint = Endpoint::new::<B>(app);
        let world = endpoint.app.world_mut();
        let server = world.spawn(RawServer).insert(Linked).id();
        let (mut units, mut links) = (Vec::new(), Vec::new());
        for (index, unit) in plan.at(0).iter().enumerate() {
            let peer = (LinkOf { server }, PeerAddr(address(index)));
            let mut link = world.spawn((Link::default(), peer, ReplicationSender));
            link.insert(Linked);
            link.get_mut::<Transport>()
                .unwrap()
                .set_compression(compression);
            let shooter = Shooter {
                index,
                link: link.id(),
                cooldown: Cooldown::default(),
            };
            links.push(shooter.link);
            // Prediction, interpolation and control targets would each be one more component to
            // check for every client on every tick. Clients mark their own copies instead.
            units.push(B::spawn(world, unit).insert((Replicating, shooter)).id());
        }
        world.insert_resource(Arena {
            past: std::array::from_fn(|_| vec![Vec2::ZERO; units.len()]),
            units: units.clone(),
            rng: DeterministicRng::from_seed(1),
            score: Score::default(),
        });
        // Bevy's first frame has no length, so it runs no tick.
        endpoint.update(clock::tick_time(0));
        Self {
            endpoint,
            plan,
            compression,
            units,
            links,
            body: PhantomData,
        }
    }
}

impl<B: Body> Node for Lightyear<B> {
    fn tick(&mut self, tick: usize, inbox: &[Packet], mut send: impl FnMut(usize, usize, &[u8])) {
        if tick == WALKING.start {
            // Only interpolation runs in `Update`.
            self.endpoint.skip_schedules(&[Update.intern()]);
        }
        for packet in inbox {
            self.endpoint.receive(self.links[packet.client], packet);
        }
        self.endpoint.update(clock::tick_time(tick));
        for (client, link) in self.links.iter().enumerate() {
            self.endpoint
                .transmit(*link, |bytes| send(client, 0, bytes));
        }
    }

    fn unit(&self, unit: usize) -> Unit {
        B::read(self.endpoint.app.world().entity(self.units[unit]))
    }
}

impl<B: Body> Host for Lightyear<B> {
    type Client = Player<B>;

    fn client(&self, index: usize) -> Player<B> {
        Player::new(
            self.plan.clone(),
            index,
            self.units.clone(),
            self.compression,
        )
    }

    fn pose_age(&self, player: &Player<B>) -> f64 {
        replicon::pose_age(self.endpoint.app.world(), player.world(), &self.units)
    }

    fn score(&self, players: &[Player<B>]) -> Score {
        // Frequent rollbacks would mean that this game mispredicts, and would cost lightyear unfairly.
        let rollbacks: usize = players.iter().map(Player::rollbacks).sum();
        assert!(
            rollbacks <= players.len() * WALKING.len() / 100,
            "{rollbacks} rollbacks"
        );
        Score {
            predicted_hits: players.iter().map(Player::predicted_hits).sum(),
            ..self.endpoint.app.world().resource::<Arena>().score
        }
    }
}

fn shoot<B: Body>(
    timeline: Res<LocalTimeline>,
    arena: ResMut<Arena>,
    mut shooters: Query<(&mut Shooter, &ActionState<Controls>)>,
    mut bodies: Query<(&mut B, Option<&mut Health>)>,
    delays: Query<&InterpolationDelay>,
) {
    let (arena, tick) = (arena.into_inner(), timeline.tick());
    let slot = |tick: u32| tick as usize % HISTORY_TICKS;
    for (position, unit) in arena.past[slot(tick.0)].iter_mut().zip(&arena.units) {
        *position = bodies.get(*unit).unwrap().0.pose().ground();
    }
    for (mut shooter, controls) in &mut shooters {
        if !controls.0.fire || !shooter.cooldown.try_start(tick.0) {
            continue;
        }
        arena.score.shots += 1;
        let delay = delays.get(shooter.link).expect("it comes with each input");
        let (seen, fraction) = delay.tick_and_overstep(tick);
        let (from, to) = (&arena.past[slot(seen.0)], &arena.past[slot(seen.0 + 1)]);
        let enemies = (0..from.len()).filter(|it| plan::team(*it) != plan::team(shooter.index));
        let enemies = enemies.map(|unit| (unit, from[unit].lerp(to[unit], fraction)));
        let origin = arena.past[slot(tick.0)][shooter.index];
        let Some(victim) = controls.0.cast(origin, enemies) else {
            continue;
        };
        arena.score.hits += 1;
        let (least, most) = DAMAGE.into_inner();
        let damage = arena.rng.range(least.into(), i32::from(most) + 1) as u16;
        match bodies.get_mut(arena.units[victim]).unwrap() {
            (_, Some(mut health)) => health.0 -= damage,
            (mut body, None) => *body.health_mut().unwrap() -= damage,
        }
    }
}
