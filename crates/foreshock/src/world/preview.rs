//! What a cast would deal, for a tooltip.
//!
//! The cast is simulated in a world that holds only the caster and its target, with every roll
//! fixed at its lowest or highest. That world has neither the match's secret nor a unit's key, so a
//! preview gives no real roll away.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::view::UnitView;
use crate::ledger::Kind;
use crate::limits::{EXTENT_MAX, PREVIEW_SECONDS_MAX, TICK_STEPS_MAX};
use crate::query::hooks::{Call, Hooks};
use crate::rules::table::{AbilityId, StatId};
use crate::sim::cx::{Cx, Scratch};
use crate::space::{Vec3, Wall};
use crate::state::State;
use crate::state::events::Event;
use crate::state::history::History;
use crate::state::ids::{Team, UnitId};
use crate::state::input::{Input, StampedInput};
use crate::state::mode::{FixedRolls, Mode};
use crate::state::settings::{Config, Settings};
use crate::state::status::Status;
use crate::state::time::Time;
use crate::state::unit::{Body, Unit};
use crate::state::units::UnitIndex;

/// What one cast would do to one unit, from the worst luck to the best, crits included.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Preview {
    /// From the ability and its objects, over every ray and pulse of a channel.
    pub damage: RangeInclusive<u32>,
    /// From effects: damage over time, and the caster's procs.
    pub effect_damage: RangeInclusive<u32>,
    /// From the ability and its objects.
    pub healing: RangeInclusive<u32>,
    /// From effects.
    pub effect_healing: RangeInclusive<u32>,
}

impl UnitView<'_> {
    /// What one cast, fully charged or channelled, would deal to `target` where it stands.
    ///
    /// Both units' stats and effects count. Cooldown, cost, `requires`, the ability's `range`, walls
    /// and other units do not. The target neither moves nor dies, and host actions are not run.
    /// Without a target, it uses a unit next to the caster whose stats all have their defaults.
    ///
    /// This plays the cast out eight times, so ask when a tooltip opens and not in every frame.
    /// `None` if the ability or the target is not known.
    pub fn preview(&self, ability: AbilityId, target: Option<UnitId>) -> Option<Preview> {
        let hold = self.ability(ability)?.hold_time.unwrap_or_default();
        let (state, target) = self.isolate(ability, target)?;
        let read = self.view.read;
        let preview = PreviewCast {
            caster: self.id(),
            target,
            ability,
            hold,
        };
        let config = Config::new(bare_floor(&state, read.config.rate.0)).ok()?;
        let (mut lowest, mut highest) = ([u32::MAX; 4], [0; 4]);
        for rolls in FixedRolls::all() {
            let totals = preview.play(&mut Cx {
                rules: read.rules,
                config: &config,
                state: &mut state.clone(),
                history: &History::default(),
                hooks: &mut ReadOnlyHooks(read.hooks),
                scratch: &mut Scratch::default(),
                mode: Mode::Preview(rolls),
            });
            for (place, total) in totals.into_iter().enumerate() {
                (lowest[place], highest[place]) =
                    (lowest[place].min(total), highest[place].max(total));
            }
        }
        let range = |place: usize| lowest[place]..=highest[place];
        Some(Preview {
            damage: range(0),
            effect_damage: range(1),
            healing: range(2),
            effect_healing: range(3),
        })
    }

    /// A state with only the caster and its target in it.
    fn isolate(&self, ability: AbilityId, target: Option<UnitId>) -> Option<(State, UnitId)> {
        let mut state = State {
            tick: self.view.tick(),
            ..State::default()
        };
        let caster = self.copy_into(&mut state, self.id(), ability);
        let unit_index = match target {
            Some(id) if id == self.id() => caster,
            Some(id) => self
                .view
                .unit(id)?
                .copy_into(&mut state, self.id(), ability),
            None => self.add_bystander(&mut state, ability),
        };
        state.units[unit_index].posed = unit_index != caster;
        state.units[caster].slot_mut(ability).learnt = Some(true);
        let id = state.units[unit_index].id;
        Some((state, id))
    }

    /// Copies this unit, at rest and with every cooldown ready. Its effects keep their modifiers
    /// and procs, but only those that the cast may refresh go on pulsing.
    fn copy_into(&self, state: &mut State, caster: UnitId, ability: AbilityId) -> UnitIndex {
        let (read, unit): (_, &Unit) = (self.view.read, self.unit);
        let body = Body {
            position: self.position(),
            facing: self.facing(),
            status: Status {
                cannot_cast: false,
                cannot_cast_some: false,
                compelled: false,
                ..unit.status
            },
            next_serial: unit.next_serial,
            last_cast: unit.last_cast,
            ..Body::new(unit.id, unit.unit_type, unit.team)
        };
        let unit_index = state.units.insert(read.rules, body);
        let copy = &mut state.units[unit_index];
        copy.access = unit.access;
        copy.pools.clone_from(&unit.pools);
        copy.stats.clone_from(&unit.stats);
        copy.bases.clone_from(&unit.bases);
        copy.effects.clone_from(&unit.effects);
        for effect in &mut copy.effects {
            effect.inert = (effect.credit.source, effect.credit.ability) != (caster, Some(ability));
        }
        state.units.reschedule(unit_index);
        unit_index
    }

    fn add_bystander(&self, state: &mut State, ability: AbilityId) -> UnitIndex {
        let (rules, config) = (self.view.read.rules, self.view.read.config);
        let friendly = self.ability(ability).is_some_and(|it| !it.targets_enemies);
        let team = (0..)
            .map(|it| Team(self.team().0 ^ it))
            .find(|it| friendly || config.relation(self.team(), *it) == crate::Relation::Enemies)
            .unwrap_or_default();
        let id = UnitId::new(u16::from(self.id().slot() == 0), 1);
        let body = Body {
            position: self.position() + self.facing() * (2.0 * self.radius() + 0.25),
            facing: -self.facing(),
            ..Body::new(id, self.unit_type(), team)
        };
        let unit_index = state.units.insert(rules, body);
        state.derive(rules, config, unit_index);
        for stat in rules.all::<StatId>() {
            let default = state.eval_on(rules, config, unit_index, &rules.stats[stat].default);
            state.units[unit_index].set_base(stat, Some(default));
        }
        state.derive(rules, config, unit_index);
        state.fill_resources(rules, config, unit_index);
        unit_index
    }
}

struct PreviewCast {
    caster: UnitId,
    target: UnitId,
    ability: AbilityId,
    hold: Duration,
}

impl PreviewCast {
    /// The totals, in the order of [`Preview`]'s fields.
    fn play(&self, cx: &mut Cx<'_>) -> [u32; 4] {
        let ticks = cx
            .config
            .rate
            .ticks(Duration::from_secs(PREVIEW_SECONDS_MAX));
        let mut totals = [0u32; 4];
        // The whole preview gets one tick's budget of steps, so that a loop cannot freeze the display.
        cx.scratch.reset(TICK_STEPS_MAX);
        for tick in 0..ticks {
            cx.state.tick += 1;
            self.give_input(cx, tick);
            cx.run_tick();
            for event in cx.scratch.events.drain(..) {
                if let Event::Hit(hit) = event
                    && (hit.source, hit.target) == (self.caster, self.target)
                {
                    let place = 2 * usize::from(hit.kind == Kind::Heal);
                    let total = &mut totals[place + usize::from(hit.effect.is_some())];
                    *total = total.saturating_add(hit.amount);
                }
            }
            if is_over(cx.state) {
                break;
            }
        }
        totals
    }

    fn give_input(&self, cx: &mut Cx<'_>, tick: u64) {
        let target = cx.state.units.get(self.target);
        let target = target.expect("nothing removes a unit from a preview");
        let centre = target.capsule_at(cx.rules, target.position).centre();
        let is_held = !self.hold.is_zero() && tick <= cx.config.rate.ticks(self.hold);
        let input = Input {
            aim: (self.target != self.caster).then_some(centre),
            target: Some(self.target),
            press: (tick == 0).then_some(self.ability),
            held: is_held.then_some(self.ability).into_iter().collect(),
            ..Input::default()
        };
        let (stamp, lag) = (cx.state.tick, 0);
        cx.apply_inputs(&[(self.caster, StampedInput { stamp, lag, input })]);
    }
}

/// No scenery but a floor under both units, for whatever is thrown to land on.
fn bare_floor(state: &State, tick_rate: u32) -> Settings {
    let feet = state.units.iter().map(|unit| unit.position.y);
    let top = feet.fold(EXTENT_MAX, f32::min);
    let min = Vec3::new(-EXTENT_MAX, top - 1.0, -EXTENT_MAX).bounded();
    let mut settings = Settings::new([0; 32]);
    settings.tick_rate = tick_rate;
    settings.walls = vec![Wall::new(min, Vec3::new(EXTENT_MAX, top, EXTENT_MAX))];
    settings
}

fn is_over(state: &State) -> bool {
    let is_busy = |unit: &Unit| {
        let mut running = unit.effects.iter().filter(|it| !it.inert);
        unit.is_casting() || running.any(|it| it.next_pulse.min(it.expires) < Time::NEVER)
    };
    state.objects.len() == 0 && state.delays.is_empty() && !state.units.iter().any(is_busy)
}

/// The game's conditions and selectors, without its actions, mover and scenery.
struct ReadOnlyHooks<'a>(&'a dyn Hooks);

impl Hooks for ReadOnlyHooks<'_> {
    fn condition(&self, call: &Call<'_>) -> bool {
        self.0.condition(call)
    }

    fn select(&self, call: &Call<'_>, found: &mut Vec<UnitId>) {
        self.0.select(call, found);
    }
}
