//! Casts: starting, charging, completing, channelling and interrupting.

use std::mem;

use smallvec::SmallVec;

use super::cx::Cx;
use super::events::Event;
use super::frame::{Frame, Scope};
use super::ids::{Path, Turn, UnitId, mix};
use super::press::{Press, Sight};
use super::probe::Note;
use super::refusal::{Refusal, require};
use super::rounding::Pulse;
use super::state::Seat;
use super::time::{Rate, Time};
use crate::event::Stream;
use crate::limits::{Limit, ROUNDS_PER_TICK_MAX, STACKS_MAX};
use crate::rules::defs::{AbilityDef, Aim, Proc};
use crate::rules::formula::{Fact, Formula};
use crate::rules::table::{AbilityId, StatId};

/// A cast or channel under way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cast {
    pub ability: AbilityId,
    pub path: Path,
    pub target: Option<UnitId>,
    /// The life that the target was in. The cast does not follow it into another.
    pub target_life: u8,
    pub channelling: bool,
    pub started: Time,
    /// The end of the cast time, or of the channel.
    pub ends: Time,
    /// The whole ticks by which its press came late. Its cooldown counts from that much earlier.
    pub lateness: Time,
    /// The time to full charge; zero for an ability that is not charged.
    pub charge_up: Time,
    pub released: Time,
    pub release_sight: Option<Sight>,
    pub next_pulse: Time,
    pub every: Time,
    pub pulses: u32,
    /// Fixed at completion.
    pub charge: f64,
}

impl Cast {
    pub fn rescale(&mut self, now: Time, factor: f64) {
        if !self.channelling && self.ends > now {
            self.ends = now + (self.ends - now).scaled(factor);
        }
    }

    pub fn charge_at(&self, time: Time) -> f64 {
        if self.channelling || self.charge_up == Time::ZERO {
            return self.charge;
        }
        let held = time.min(self.released) - self.started;
        (held.0 as f64 / self.charge_up.0 as f64).clamp(0.0, 1.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Hook {
    Start,
    Cast,
    Pulse,
    Interrupt,
    End,
}

/// A hook that has been decided on and is yet to run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Beat {
    hook: Hook,
    ability: AbilityId,
    frame: Frame,
}

impl Cx<'_> {
    /// In rounds, each of which decides for every unit before it runs any steps: two units that
    /// fire on one tick both fire. A later round serves a unit with more to do in this tick.
    pub fn run_casts(&mut self) {
        let mut casters = mem::take(&mut self.scratch.casters);
        let is_busy = |seat: &&Seat| {
            self.unit(**seat).cast.is_some() || !self.unit(**seat).presses.is_empty()
        };
        casters.extend(self.scratch.awake.iter().filter(is_busy));
        for _ in 0..ROUNDS_PER_TICK_MAX {
            let mut kept = 0;
            for index in 0..casters.len() {
                let (seat, units) = (casters[index], &self.state.units);
                units.prefetch(|ahead| casters.get(index + ahead).copied());
                if self.decide(seat) {
                    casters[kept] = seat;
                    kept += 1;
                } else {
                    self.tidy_presses(seat);
                }
            }
            casters.truncate(kept);
            if casters.is_empty() {
                break;
            }
            while let Some(beat) = self.scratch.beats.pop_front() {
                self.begin_chain();
                self.run_beat(&beat);
            }
        }
        for seat in casters.drain(..) {
            self.report_limit(Limit::Rounds, self.unit(seat).id);
            self.tidy_presses(seat);
        }
        self.scratch.casters = casters;
    }

    /// Whether the unit did anything.
    fn decide(&mut self, seat: Seat) -> bool {
        if self.unit(seat).cast.is_some() {
            return self.unit(seat).is_alive() && self.advance(seat, None);
        }
        // Presses in the buffer go in order; after them, the newest button that is held.
        let count = self.unit(seat).presses.len();
        let waiting = (0..count).map(|index| (index, true));
        let mut order = waiting.chain((0..count).rev().map(|index| (index, false)));
        order.any(|(index, waiting)| {
            self.unit(seat).presses[index].waiting == waiting && self.try_start(seat, index)
        })
    }

    fn try_start(&mut self, seat: Seat, index: usize) -> bool {
        let (unit, now) = (self.unit(seat), self.now());
        let press = &unit.presses[index];
        let start = unit.next_start(self.rules, press, self.stage.input_buffer);
        let Some(start) = start.filter(|start| *start <= now) else {
            return false;
        };
        let start = start.max(now - Time::of_tick(self.stage.rewind_ticks + 1));
        let lateness = Time::of_tick(self.state.tick - start.tick());
        let frame = match self.opening_frame(seat, press, start + lateness) {
            Ok(frame) => frame,
            Err(_) => {
                self.unit_mut(seat).presses[index].refused(now + Time::TICK);
                return false;
            }
        };
        self.begin(seat, index, &frame, lateness);
        self.advance(seat, Some(&frame));
        true
    }

    fn opening_frame(&self, seat: Seat, press: &Press, time: Time) -> Result<Frame, Refusal> {
        let (unit, ability) = (self.unit(seat), press.ability);
        let def = &self.rules.abilities[ability];
        unit.able(self.rules, ability)?;
        let input = &unit.control.input;
        require(!def.is_cancelled_by(input.movement), Refusal::Moving)?;

        let first = press.shot == 0;
        let sight = press
            .sight
            .filter(|_| first && press.stamp >= press.since.tick());
        let sight = sight.unwrap_or_else(|| unit.sight(self.state.tick));
        let (target, life) = match input.target.filter(|_| !first) {
            None => (press.target, press.target_life),
            target => (target, self.read().life_as_seen(target, sight.viewpoint)),
        };
        let target = target.filter(|_| !self.state.units.has_outlived(target, life));
        let named = |count: u32| u64::from(ability.0) << 32 | u64::from(count);
        let path = Path {
            id: mix(
                mix(unit.id.to_bits().into(), press.stamp),
                named(press.shot),
            ),
            key: mix(unit.key, named(unit.slot(ability).map_or(0, |it| it.casts))),
        };
        let read = self.read();
        let frame = read.cast_frame(unit, ability, target, sight, path, time);
        read.permits(unit, def, &frame).map(|()| frame)
    }

    fn begin(&mut self, seat: Seat, index: usize, frame: &Frame, lateness: Time) {
        let press = self.unit(seat).presses[index];
        self.note(Note::Press(&press, frame));
        let def = &self.rules.abilities[press.ability];
        let span = |formula, speed| self.cast_span(seat, formula, speed, frame);
        let charge_up = def.charge_up.as_ref();
        let cast = Cast {
            ability: press.ability,
            path: frame.path,
            target: frame.target,
            target_life: self.read().life_to_keep(frame.target, false),
            channelling: false,
            started: frame.time,
            ends: frame.time + span(&def.cast_time, StatId::CAST_SPEED),
            lateness,
            charge_up: charge_up.map_or(Time::ZERO, |it| span(it, StatId::CAST_SPEED).max(Time(1))),
            released: press.released,
            release_sight: press.sight,
            next_pulse: Time::NEVER,
            every: Time::NEVER,
            pulses: 0,
            charge: if charge_up.is_some() { 0.0 } else { 1.0 },
        };
        let group = def.group.as_ref();
        let group = group.map(|(id, cooldown)| (*id, span(cooldown, StatId::COOLDOWN_SPEED)));

        let unit = self.unit_mut(seat);
        if let Some((group, cooldown)) = group {
            unit.start_group(group, frame.time - lateness + cooldown);
        }
        unit.cast = Some(cast);
        let press = &mut unit.presses[index];
        (press.shot, press.waiting) = (press.shot.wrapping_add(1), false);
        // Even with no cast time and no cooldown, the next shot is later than this one.
        press.since = frame.time - lateness + Time(1);
        self.queue(Hook::Start, &cast, frame);
    }

    fn cast_span(&self, seat: Seat, formula: &Formula, speed: StatId, frame: &Frame) -> Time {
        let seconds = self.read().of_cast(formula, frame) / self.unit(seat).speed(speed);
        self.stage.rate.span(seconds)
    }

    /// Takes the cast under way one step on, if one is due. `opening` is the frame that has just
    /// started it.
    fn advance(&mut self, seat: Seat, opening: Option<&Frame>) -> bool {
        let (unit, now) = (self.unit(seat), self.now());
        let Some(cast) = unit.cast else { return false };
        let def = &self.rules.abilities[cast.ability];
        if def.is_cancelled_by(unit.control.input.movement) {
            self.stop(seat, &cast, &self.frame_at(seat, &cast, now), true);
            return true;
        }
        if cast.channelling {
            return self.channel(seat, cast, def);
        }
        let charged = cast.charge_up > Time::ZERO;
        let done = if charged {
            cast.ends.max(cast.released)
        } else {
            cast.ends
        };
        if done > now {
            return false;
        }
        match opening {
            Some(frame) if !charged => self.complete(
                seat,
                cast,
                &Frame {
                    time: done,
                    ..*frame
                },
            ),
            _ => {
                let frame = self.frame_at(seat, &cast, done);
                let unit = self.unit(seat);
                let able = unit.able(self.rules, cast.ability);
                match able.and_then(|()| self.read().permits(unit, def, &frame)) {
                    Ok(()) => self.complete(seat, cast, &frame),
                    Err(_) => self.stop(seat, &cast, &frame, true),
                }
            }
        }
        true
    }

    fn frame_at(&self, seat: Seat, cast: &Cast, time: Time) -> Frame {
        let unit = self.unit(seat);
        let released = cast
            .release_sight
            .filter(|_| cast.charge_up > Time::ZERO && !cast.channelling);
        let sight = released.unwrap_or_else(|| unit.sight(self.state.tick));
        let target = match self.state.units.has_outlived(cast.target, cast.target_life) {
            true => Some(UnitId::UNKNOWN),
            false => cast.target,
        };
        let read = self.read();
        let mut frame = read.cast_frame(unit, cast.ability, target, sight, cast.path, time);
        frame.facts[Fact::Charge] = cast.charge_at(time);
        frame
    }

    fn complete(&mut self, seat: Seat, mut cast: Cast, frame: &Frame) {
        let (read, rate) = (self.read(), self.stage.rate);
        let def = &self.rules.abilities[cast.ability];
        cast.charge = cast.charge_at(frame.time);
        let costs: SmallVec<[_; 4]> = read.costs(def, frame).collect();
        let cooldown = self.cast_span(seat, &def.cooldown, StatId::COOLDOWN_SPEED, frame);
        let charges = (read.of_cast(&def.charges, frame) + 0.5).max(1.0) as u32;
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
        let rng = Stream::new(frame.path.rng());
        for (resource, amount) in costs {
            self.gain(seat, resource, -amount, &Scope::of(frame, &rng));
        }
        if charges > STACKS_MAX {
            self.report_limit(Limit::Stacks, frame.credit.source);
        }
        let (unit, charges) = (self.unit_mut(seat), charges.min(STACKS_MAX) as u16);
        unit.slot_mut(cast.ability)
            .use_charge(frame.time - cast.lateness, cooldown, charges);
        unit.cast = Some(cast);
        self.queue(Hook::Cast, &cast, frame);
        if !cast.channelling {
            self.stop(seat, &cast, frame, false);
        }
    }

    fn channel(&mut self, seat: Seat, mut cast: Cast, def: &AbilityDef) -> bool {
        let (now, pulse) = (self.now(), cast.next_pulse);
        if pulse <= now.min(cast.ends) && pulse < cast.released {
            let frame = self.frame_at(seat, &cast, pulse);
            let rng = Stream::new(frame.path.rng());
            let reach = || {
                self.read()
                    .in_reach(self.unit(seat), def, &Scope::of(&frame, &rng))
            };
            if def.aim == Aim::Unit && reach().is_err() {
                self.stop(seat, &cast, &frame, true);
            } else {
                cast.next_pulse += cast.every;
                cast.pulses = cast.pulses.wrapping_add(1);
                self.unit_mut(seat).cast = Some(cast);
                self.queue(Hook::Pulse, &cast, &frame);
            }
            return true;
        }
        let ends = cast.ends.min(cast.released.max(cast.started));
        if ends <= now {
            self.stop(seat, &cast, &self.frame_at(seat, &cast, ends), false);
        }
        ends <= now
    }

    fn stop(&mut self, seat: Seat, cast: &Cast, frame: &Frame, interrupted: bool) {
        self.free(seat, frame.time - cast.lateness);
        if interrupted {
            self.queue(Hook::Interrupt, cast, frame);
        }
        self.queue(Hook::End, cast, frame);
    }

    fn free(&mut self, seat: Seat, time: Time) {
        let unit = self.unit_mut(seat);
        (unit.cast, unit.free_at) = (None, unit.free_at.max(time));
    }

    fn queue(&mut self, hook: Hook, cast: &Cast, frame: &Frame) {
        if hook == Hook::Cast || !hook.steps(&self.rules.abilities[cast.ability]).is_empty() {
            let beat = self.beat(hook, cast, frame);
            self.scratch.beats.push_back(beat);
        }
    }

    fn beat(&self, hook: Hook, cast: &Cast, frame: &Frame) -> Beat {
        let pulse = (hook == Hook::Pulse).then(|| Pulse::new(cast.path, cast.pulses, cast.every));
        let which = u64::from(pulse.map_or(0, |it| it.number)) << 8 | hook as u64;
        let mut frame = Frame {
            cause: frame.marks(),
            pulse,
            ..*frame
        };
        // The aim is checked only at the start and at completion, and may have moved since.
        self.read()
            .keep_in_range(&self.rules.abilities[cast.ability], &mut frame);
        frame.path = cast.path.turn(Turn::Hook, which);
        frame.facts[Fact::Charge] = cast.charge_at(frame.time);
        frame.facts[Fact::Age] = self.stage.rate.seconds(frame.time - cast.started).max(0.0);
        Beat {
            hook,
            ability: cast.ability,
            frame,
        }
    }

    fn run_beat(&mut self, beat: &Beat) {
        let Beat {
            hook,
            ability,
            frame,
        } = beat;
        let steps = hook.steps(&self.rules.abilities[*ability]);
        if *hook != Hook::Cast {
            return self.run_hook(steps, frame, []);
        }
        let unit = frame.credit.source;
        let audience = self.audience(unit);
        self.emit(Event::Cast {
            unit,
            ability: *ability,
        });
        self.run_hook(steps, frame, []);
        self.procs(audience, Proc::Ability, frame.target.unwrap_or(unit), frame);
    }

    /// Stops the cast under way, at no cost if it has not completed.
    pub fn interrupt(&mut self, seat: Seat, parent: &Frame) {
        let Some(cast) = self.unit(seat).cast else {
            return;
        };
        let frame = parent.adopts(self.frame_at(seat, &cast, parent.time));
        self.free(seat, parent.time);
        // Hooks that it has yet to run in this round come first: `on_end` may undo what they do.
        let is_its = |beat: &Beat| beat.frame.credit.source == frame.credit.source;
        if self.scratch.beats.iter().any(is_its) {
            self.queue(Hook::Interrupt, &cast, &frame);
            return self.queue(Hook::End, &cast, &frame);
        }
        for hook in [Hook::Interrupt, Hook::End] {
            self.run_beat(&self.beat(hook, &cast, &frame));
        }
    }

    /// The `cast` verb: `on_cast` at once, with no cost, cooldown or check.
    pub fn cast_freely(&mut self, seat: Seat, ability: AbilityId, scope: &Scope<'_>) {
        let (read, unit) = (self.read(), self.unit(seat));
        let aim = match self.rules.abilities[ability].aim {
            Aim::Point => scope.frame.point,
            _ => None,
        };
        let aimed = || {
            read.aiming(scope.frame)
                .filter(|_| unit.id == scope.source())
        };
        let sight = Sight {
            aim: aim
                .or_else(|| aimed().map(|it| it.point))
                .or(unit.control.input.aim),
            viewpoint: scope.frame.viewpoint,
        };
        let path = scope.path.to(unit.id);
        let path = if unit.id == scope.source() {
            path
        } else {
            path.handed_over()
        };
        let frame = read.cast_frame(unit, ability, scope.target(), sight, path, scope.frame.time);
        let mut frame = scope.frame.adopts(frame);
        (frame.facts[Fact::Charge], frame.cause) = (1.0, frame.marks());
        if unit.is_alive() && self.runs(&frame) {
            let hook = Hook::Cast;
            self.run_beat(&Beat {
                hook,
                ability,
                frame,
            });
        }
    }
}

impl Hook {
    fn steps(self, def: &AbilityDef) -> &[crate::rules::step::Step] {
        match self {
            Self::Start => &def.on_start,
            Self::Cast => &def.on_cast,
            Self::Pulse => &def.on_pulse,
            Self::Interrupt => &def.on_interrupt,
            Self::End => &def.on_end,
        }
    }
}
