//! Presses: what an input's buttons become, and which of them may start a cast.

use super::cx::Cx;
use super::history::{SUBTICKS, Viewpoint};
use super::ids::UnitId;
use super::input::{Held, Input, Stamped};
use super::state::Seat;
use super::time::Time;
use super::unit::{Driver, Unit};
use crate::rules::Rules;
use crate::rules::table::AbilityId;
use crate::space::Vec3;

/// How long a silent player's movement and held buttons go on.
const REPEAT_INPUT_SECONDS: f64 = 0.25;
/// How much further back than usual a late press may look. More would let a player shoot into
/// cover by holding inputs back.
const LATE_VIEW_SECONDS: f64 = 0.1;

/// One press of a button, from its arrival until it can start no more casts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Press {
    pub ability: AbilityId,
    /// The tick that its input was made for, which names it.
    pub stamp: u64,
    /// Names the next cast that it starts.
    pub shot: u32,
    /// Whether it is in the input buffer, yet to start its first cast.
    pub waiting: bool,
    /// It starts nothing before this.
    pub since: Time,
    pub released: Time,
    pub target: Option<UnitId>,
    /// The life that its player saw the target in.
    pub target_life: u8,
    /// What its player saw on pressing or releasing, kept for the tick that the news arrives on.
    pub sight: Option<Sight>,
}

/// What a cast is aimed with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sight {
    pub aim: Option<Vec3>,
    pub viewpoint: Option<Viewpoint>,
}

impl Press {
    /// Shots after a refusal are numbered from a new block. A client that predicted through the
    /// refusal has used up the next few numbers, and had them rejected.
    pub fn refused(&mut self, until: Time) {
        const BLOCK: u32 = 1 << 12;
        self.since = until;
        self.shot = self.shot.checked_next_multiple_of(BLOCK).unwrap_or(0);
    }
}

impl Unit {
    pub fn sight(&self, tick: u64) -> Sight {
        Sight {
            aim: self.control.input.aim,
            viewpoint: self.viewpoint(tick),
        }
    }

    /// The earliest moment that the press could start a cast at, if it still can.
    pub fn next_start(&self, rules: &Rules, press: &Press, buffer: Time) -> Option<Time> {
        let ready = self.ready_at(rules, press.ability);
        let start = press.since.max(self.free_at).max(ready);
        let buffered = press.waiting && start <= Time::of_tick(press.stamp) + buffer;
        let repeats = rules.abilities[press.ability].repeat && start < press.released;
        (buffered || repeats).then_some(start)
    }

    fn release_except(&mut self, held: Held, time: Time, sight: Sight) {
        let let_go = |ability, released| released == Time::NEVER && !held.contains(ability);
        for press in &mut self.presses {
            if let_go(press.ability, press.released) {
                press.released = time;
                press.sight = press.sight.or(Some(sight));
            }
        }
        if let Some(cast) = &mut self.body.cast
            && let_go(cast.ability, cast.released)
        {
            (cast.released, cast.release_sight) = (time, Some(sight));
        }
    }
}

impl Cx<'_> {
    pub fn take_input(&mut self, seat: Seat, stamped: Stamped) {
        let (rules, tick) = (self.rules, self.state.tick);
        let Stamped { stamp, input, .. } = stamped;
        let sight = self.sight_of(seat, &stamped);
        let in_time = stamp + self.stage.rewind_ticks >= tick;
        let usable = |ability: &AbilityId| in_time && rules.abilities.get(*ability).is_some();
        let target = input
            .target
            .filter(|_| input.press.is_some() || input.held != Held::default());
        let target_life = self.read().life_as_seen(target, sight.viewpoint);
        self.wake(seat);

        let unit = self.unit_mut(seat);
        (unit.control, unit.heard) = (stamped, tick);
        unit.control.input.press = None;
        let time = Time::of_tick(stamp);
        let mut still_held = input.held;
        if let Some(again) = input.press {
            still_held.remove(again);
        }
        unit.release_except(still_held, time, sight);

        let press = |ability, waiting| Press {
            ability,
            stamp,
            shot: 0,
            waiting,
            since: time,
            released: if input.held.contains(ability) {
                Time::NEVER
            } else {
                time
            },
            target: input.target,
            target_life,
            sight: Some(sight),
        };
        if let Some(ability) = input.press.filter(usable) {
            // The newest wins, though presses that arrive together each get their turn.
            for older in unit.presses.iter_mut().filter(|it| it.sight.is_none()) {
                older.waiting = false;
            }
            unit.presses.push(press(ability, true));
        }
        // A button that is down repeats even if its press was lost or came too late.
        for ability in input.held.iter().filter(usable) {
            let is_it = |it: &Press| it.ability == ability && it.released == Time::NEVER;
            if rules.abilities[ability].repeat && !unit.presses.iter().any(is_it) {
                unit.presses.push(press(ability, false));
            }
        }
    }

    fn sight_of(&self, seat: Seat, stamped: &Stamped) -> Sight {
        let (unit, tick) = (self.unit(seat), self.state.tick);
        let viewpoint = (unit.driver == Driver::Player).then(|| {
            let lateness = self.stage.rate.span(LATE_VIEW_SECONDS).tick();
            let from = stamped.stamp.max(tick.saturating_sub(lateness));
            let oldest = (tick as i64 - self.stage.rewind_ticks as i64) * SUBTICKS;
            Viewpoint {
                viewer: unit.id,
                time: (from as i64 * SUBTICKS - i64::from(stamped.lag)).max(oldest),
            }
        });
        Sight {
            aim: stamped.input.aim,
            viewpoint,
        }
    }

    /// Lets go of the controls of a player that has fallen silent.
    pub fn time_out_input(&mut self, seat: Seat) {
        let (unit, tick) = (self.unit(seat), self.state.tick);
        if unit.driver == Driver::Player
            && tick > unit.heard + 1
            && tick > unit.heard + self.stage.rate.span(REPEAT_INPUT_SECONDS).tick()
        {
            self.let_go(seat);
        }
    }

    pub fn let_go(&mut self, seat: Seat) {
        let (now, sight) = (self.now(), self.unit(seat).sight(self.state.tick));
        let unit = self.unit_mut(seat);
        unit.control.input = Input {
            aim: unit.control.input.aim,
            ..Input::default()
        };
        unit.release_except(Held::default(), now, sight);
    }

    /// Drops the presses that can start nothing more, and all but the newest from the buffer.
    pub fn tidy_presses(&mut self, seat: Seat) {
        let (rules, now, buffer) = (self.rules, self.now(), self.stage.input_buffer);
        let unit = self.unit_mut(seat);
        let newest = unit
            .presses
            .iter()
            .rfind(|it| it.waiting)
            .map(|it| it.stamp);
        unit.presses.retain_mut(|press| {
            press.sight = None;
            press.waiting &=
                newest == Some(press.stamp) && now < Time::of_tick(press.stamp) + buffer;
            press.waiting || (rules.abilities[press.ability].repeat && press.released > now)
        });
        if let Some(cast) = &mut unit.cast {
            cast.release_sight = None;
        }
    }
}
