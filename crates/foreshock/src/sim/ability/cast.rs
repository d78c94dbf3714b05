//! A cast's state machine: starting, charging, completing and channelling.
//!
//! Nothing here runs steps. It queues the hooks that are due, and `hooks` runs them.

use std::mem;

use smallvec::SmallVec;

use super::scratch::CastHook;
use crate::event::Stream;
use crate::limits::{Limit, ROUNDS_PER_TICK_MAX, STACKS_MAX};
use crate::query::cast::Refusal;
use crate::query::scope::Scope;
use crate::query::trace::TraceEvent;
use crate::rules::defs::{AbilityDef, Aim};
use crate::rules::formula::{Fact, Formula};
use crate::rules::table::{AbilityId, LaneId};
use crate::sim::cx::Cx;
use crate::state::cast::{Cast, Press};
use crate::state::frame::Frame;
use crate::state::ids::{Path, mix};
use crate::state::time::{Rate, Time};
use crate::state::unit::Unit;
use crate::state::units::UnitIndex;

impl Cx<'_> {
    /// Runs the tick's casts in rounds. A round decides for every unit before it runs any hook, so
    /// two units that fire on one tick both fire. Later rounds serve units with more to do.
    pub(in crate::sim) fn run_casts(&mut self) {
        let mut casters = mem::take(&mut self.scratch.ability.casters);
        let is_busy = |unit_index: &&UnitIndex| {
            let unit = self.unit(**unit_index);
            unit.is_casting() || !unit.presses.is_empty()
        };
        casters.extend(self.scratch.awake.iter().filter(is_busy));
        for _ in 0..ROUNDS_PER_TICK_MAX {
            let mut kept = 0;
            for place in 0..casters.len() {
                let unit_index = casters[place];
                (self.state.units).prefetch(|ahead| casters.get(place + ahead).copied());
                if self.advance_caster(unit_index) {
                    casters[kept] = unit_index;
                    kept += 1;
                } else {
                    self.prune_presses(unit_index);
                }
            }
            casters.truncate(kept);
            if casters.is_empty() {
                break;
            }
            self.run_cast_events();
        }
        for unit_index in casters.drain(..) {
            self.report_limit(Limit::Rounds, self.unit(unit_index).id);
            self.prune_presses(unit_index);
        }
        self.scratch.ability.casters = casters;
    }

    /// Gives each of the unit's lanes its turn. Returns whether any did something.
    fn advance_caster(&mut self, unit_index: UnitIndex) -> bool {
        let lanes = self.rules.all();
        lanes.fold(false, |any, lane| self.advance_lane(unit_index, lane) | any)
    }

    /// Takes the lane's cast one stage on, or starts one. Returns whether it did either.
    fn advance_lane(&mut self, unit_index: UnitIndex, lane: LaneId) -> bool {
        let unit = self.unit(unit_index);
        if unit.lane(lane).cast.is_some() {
            return self.read().can_act(unit) && self.advance_cast(unit_index, lane, None);
        }
        // Presses in the buffer go in order. After them comes the newest button that is held.
        let count = unit.presses.len();
        let buffered = (0..count).map(|index| (index, true));
        let mut order = buffered.chain((0..count).rev().map(|index| (index, false)));
        order.any(|(index, waiting)| {
            let press = &self.unit(unit_index).presses[index];
            press.waiting == waiting
                && self.rules.abilities[press.ability].lane == lane
                && self.try_start(unit_index, index)
        })
    }

    /// Starts a cast from one press, if it can. Returns whether it did.
    fn try_start(&mut self, unit_index: UnitIndex, index: usize) -> bool {
        let (unit, now) = (self.unit(unit_index), self.now());
        let press = &unit.presses[index];
        let start = unit.next_start(self.rules, press, self.config.input_buffer);
        let Some(start) = start.filter(|start| *start <= now) else {
            return false;
        };
        // A late press runs now, but its cooldown counts from when it was made.
        let start = start.max(now - Time::of_tick(self.config.rewind_ticks + 1));
        let lateness = Time::of_tick(self.state.tick - start.tick());
        let frame = self.opening_frame(unit, press, start + lateness);
        let movement = unit.control.input.movement;
        let ability = press.ability;
        if let Err(refusal) = (self.read()).check_start(unit, ability, movement, now, &frame) {
            let is_overkill = refusal == Refusal::NoTarget
                && self.press_as_overkill(unit_index, index, &frame, lateness);
            if !is_overkill {
                self.unit_mut(unit_index).presses[index].refused(now + Time::TICK);
            }
            return is_overkill;
        }
        let lane = self.rules.abilities[ability].lane;
        self.start_cast(unit_index, index, &frame, lateness);
        self.advance_cast(unit_index, lane, Some(&frame));
        true
    }

    /// The frame of the next cast that a press starts. Its first cast is aimed as the press was, and
    /// repeats follow the controls.
    fn opening_frame(&self, unit: &Unit, press: &Press, time: Time) -> Frame {
        let (read, ability, is_first) = (self.read(), press.ability, press.shot == 0);
        let view = press
            .view
            .filter(|_| is_first && press.stamp >= press.since.tick());
        let view = view.unwrap_or_else(|| unit.player_view(self.state.tick));
        let (target, life) = match unit.control.input.target.filter(|_| !is_first) {
            None => (press.target, press.target_life),
            target => (target, read.life_as_seen(target, view.viewpoint)),
        };
        let target = target.filter(|_| !self.state.units.has_outlived(target, life));
        let numbered = |count: u32| u64::from(ability.0) << 32 | u64::from(count);
        let path = Path {
            id: mix(
                mix(unit.id.to_bits().into(), press.stamp),
                numbered(press.shot),
            ),
            key: mix(
                unit.key,
                numbered(unit.slot(ability).map_or(0, |it| it.casts)),
            ),
        };
        read.cast_frame(unit, ability, target, view, path, time)
    }

    fn start_cast(&mut self, unit_index: UnitIndex, index: usize, frame: &Frame, lateness: Time) {
        let unit = self.unit(unit_index);
        let press = &unit.presses[index];
        self.trace(TraceEvent::Press(press, frame));
        let cast = self.new_cast(unit, press, frame, lateness);
        let lane = self.rules.abilities[cast.ability].lane;
        self.start_group_cooldown(unit_index, cast.ability, frame.time - lateness, frame);
        let unit = self.unit_mut(unit_index);
        unit.lane_mut(lane).cast = Some(cast);
        unit.presses[index].fired(frame.time - lateness);
        self.queue_hook(CastHook::Start, &cast, frame);
    }

    pub(super) fn new_cast(
        &self,
        unit: &Unit,
        press: &Press,
        frame: &Frame,
        lateness: Time,
    ) -> Cast {
        let read = self.read();
        let charge_up = read.charge_up(unit, press.ability, frame);
        Cast {
            ability: press.ability,
            path: frame.path,
            target: frame.target,
            target_life: read.life_to_keep(frame.target, false),
            channelling: false,
            started: frame.time,
            ends: frame.time + read.cast_time(unit, press.ability, frame),
            lateness,
            charge_up: charge_up.unwrap_or_default(),
            released: press.released,
            release_view: press.view,
            next_pulse: Time::NEVER,
            every: Time::NEVER,
            pulses: 0,
            charge: if charge_up.is_some() { 0.0 } else { 1.0 },
        }
    }

    pub(super) fn start_group_cooldown(
        &mut self,
        unit_index: UnitIndex,
        ability: AbilityId,
        since: Time,
        frame: &Frame,
    ) {
        if let Some((group, cooldown)) =
            self.read()
                .group_cooldown(self.unit(unit_index), ability, frame)
        {
            self.unit_mut(unit_index)
                .start_group(group, since + cooldown);
        }
    }

    /// Takes the cast under way to its next stage, if that is due, and returns whether it was.
    /// `opening` is the frame that has just started the cast, and so has just passed its checks.
    fn advance_cast(
        &mut self,
        unit_index: UnitIndex,
        lane: LaneId,
        opening: Option<&Frame>,
    ) -> bool {
        let (unit, now) = (self.unit(unit_index), self.now());
        let Some(cast) = unit.lane(lane).cast else {
            return false;
        };
        let def = &self.rules.abilities[cast.ability];
        if opening.is_none() && def.is_cancelled_by(unit.control.input.movement) {
            self.break_cast(unit_index, &cast, &self.frame_at(unit_index, &cast, now));
            return true;
        }
        if cast.channelling {
            return self.advance_channel(unit_index, cast, def);
        }
        let is_charged = cast.charge_up > Time::ZERO;
        let time = if is_charged {
            cast.ends.max(cast.released)
        } else {
            cast.ends
        };
        if time > now {
            return false;
        }
        if let Some(opening) = opening.filter(|_| !is_charged) {
            self.complete_cast(unit_index, cast, &Frame { time, ..*opening });
            return true;
        }
        let frame = self.frame_at(unit_index, &cast, time);
        match self.read().check_completion(unit, cast.ability, &frame) {
            Ok(()) => self.complete_cast(unit_index, cast, &frame),
            Err(refusal) => {
                if refusal == Refusal::NoTarget {
                    self.complete_as_overkill(unit_index, &cast, &frame);
                }
                self.break_cast(unit_index, &cast, &frame);
            }
        }
        true
    }

    /// The frame of a cast that is under way. It follows the controls, except that a charged shot
    /// is aimed as it was released.
    pub(super) fn frame_at(&self, unit_index: UnitIndex, cast: &Cast, time: Time) -> Frame {
        let unit = self.unit(unit_index);
        let released = cast
            .release_view
            .filter(|_| cast.charge_up > Time::ZERO && !cast.channelling);
        let view = released.unwrap_or_else(|| unit.player_view(self.state.tick));
        let target = self.state.units.in_same_life(cast.target, cast.target_life);
        let mut frame = self
            .read()
            .cast_frame(unit, cast.ability, target, view, cast.path, time);
        frame.facts[Fact::Charge] = cast.charge_at(time);
        frame
    }

    /// Pays for the cast, and either ends it or starts its channel.
    fn complete_cast(&mut self, unit_index: UnitIndex, mut cast: Cast, frame: &Frame) {
        let (read, rate) = (self.read(), self.config.rate);
        let def = &self.rules.abilities[cast.ability];
        cast.charge = cast.charge_at(frame.time);
        if let Some(channel) = &def.channel {
            let seconds = |it: &Option<Formula>| {
                it.as_ref()
                    .map_or(Rate::ENDLESS_SECONDS, |it| read.of_cast(it, frame))
            };
            cast.every = rate.period(seconds(&channel.every));
            cast.next_pulse = frame.time + cast.every;
            cast.ends = frame.time + rate.span(seconds(&channel.duration));
            (cast.channelling, cast.started) = (true, frame.time);
        }
        self.pay_for_cast(unit_index, cast.ability, frame.time - cast.lateness, frame);
        self.unit_mut(unit_index).lane_mut(def.lane).cast = Some(cast);
        self.queue_hook(CastHook::Cast, &cast, frame);
        if !cast.channelling {
            self.end_cast(unit_index, &cast, frame);
        }
    }

    /// Takes the ability's cost and one of its charges. The cooldown counts from `since`.
    pub(super) fn pay_for_cast(
        &mut self,
        unit_index: UnitIndex,
        ability: AbilityId,
        since: Time,
        frame: &Frame,
    ) {
        let (read, unit) = (self.read(), self.unit(unit_index));
        let costs = self.rules.abilities[ability].cost.iter();
        let costs: SmallVec<[_; 4]> = costs
            .map(|it| read.cost(unit, ability, it, frame))
            .collect();
        let cooldown = read.cooldown(unit, ability, frame);
        let charges = read.max_charges(unit, ability, frame);
        let rng = Stream::new(frame.path.rng());
        for (resource, amount) in costs {
            self.gain(unit_index, resource, -amount, &Scope::of(frame, &rng));
        }
        if charges > STACKS_MAX {
            self.report_limit(Limit::Stacks, frame.credit.source);
        }
        let slot = self.unit_mut(unit_index).slot_mut(ability);
        slot.use_charge(since, cooldown, charges.min(STACKS_MAX) as u16);
    }

    fn advance_channel(&mut self, unit_index: UnitIndex, mut cast: Cast, def: &AbilityDef) -> bool {
        let (now, pulse) = (self.now(), cast.next_pulse);
        let is_held = def.channel.as_ref().is_none_or(|it| it.hold);
        let released = if is_held { cast.released } else { Time::NEVER };
        if pulse <= now.min(cast.ends) && pulse < released {
            let frame = self.frame_at(unit_index, &cast, pulse);
            let check = || {
                self.read()
                    .check_aim(self.unit(unit_index), cast.ability, &frame)
            };
            if def.aim == Aim::Unit && check().is_err() {
                self.break_cast(unit_index, &cast, &frame);
            } else {
                cast.next_pulse += cast.every;
                cast.pulses = cast.pulses.wrapping_add(1);
                self.unit_mut(unit_index).lane_mut(def.lane).cast = Some(cast);
                self.queue_hook(CastHook::Pulse, &cast, &frame);
            }
            return true;
        }
        let ends = cast.ends.min(released.max(cast.started));
        if ends <= now {
            self.end_cast(unit_index, &cast, &self.frame_at(unit_index, &cast, ends));
        }
        ends <= now
    }

    fn break_cast(&mut self, unit_index: UnitIndex, cast: &Cast, frame: &Frame) {
        self.queue_hook(CastHook::Interrupt, cast, frame);
        self.end_cast(unit_index, cast, frame);
    }

    pub(super) fn end_cast(&mut self, unit_index: UnitIndex, cast: &Cast, frame: &Frame) {
        self.free_lane(unit_index, cast, frame.time - cast.lateness);
        self.queue_hook(CastHook::End, cast, frame);
    }

    /// Lets the unit start another cast in this one's lane, from `time` on.
    pub(super) fn free_lane(&mut self, unit_index: UnitIndex, cast: &Cast, time: Time) {
        let lane = self.rules.abilities[cast.ability].lane;
        let lane = self.unit_mut(unit_index).lane_mut(lane);
        (lane.cast, lane.free_at) = (None, lane.free_at.max(time));
    }
}
