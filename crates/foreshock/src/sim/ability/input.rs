//! The input buffer: turns an input's buttons into presses, and drops those that have lapsed.

use crate::limits::LANES_MAX;
use crate::rules::table::{AbilityId, Definition};
use crate::sim::cx::Cx;
use crate::state::cast::{PlayerView, Press};
use crate::state::history::{SUBTICKS, Viewpoint};
use crate::state::ids::UnitId;
use crate::state::input::{Held, Input, StampedInput, either};
use crate::state::time::Time;
use crate::state::unit::{Controller, Unit};
use crate::state::units::UnitIndex;

/// How long a silent player's movement and held buttons go on.
const REPEAT_INPUT_SECONDS: f64 = 0.25;

/// How much further back than usual a late press may look. More would let a player shoot into
/// cover by holding inputs back.
const LATE_VIEW_SECONDS: f64 = 0.1;

impl Unit {
    /// Whether one of its presses is of this ability, and has not been released.
    fn is_holding(&self, ability: AbilityId) -> bool {
        (self.presses.iter()).any(|it| it.ability == ability && it.released == Time::NEVER)
    }

    /// Releases every button that is down and is not in `held`.
    fn release_except(&mut self, held: Held, time: Time, view: PlayerView) {
        let lets_go = |ability, released| released == Time::NEVER && !held.contains(ability);
        for press in &mut self.presses {
            if lets_go(press.ability, press.released) {
                press.released = time;
                press.view = press.view.or(Some(view));
            }
        }
        for cast in self
            .casts_mut()
            .filter(|it| lets_go(it.ability, it.released))
        {
            (cast.released, cast.release_view) = (time, Some(view));
        }
    }
}

impl Cx<'_> {
    /// Gives units their inputs, in order. One unit may get several, if some came late.
    pub(crate) fn apply_inputs(&mut self, inputs: &[(UnitId, StampedInput)]) {
        for (place, (unit, stamped)) in inputs.iter().enumerate() {
            let units = &self.state.units;
            units.prefetch(|ahead| units.index_of(inputs.get(place + ahead)?.0));
            if let Some(unit_index) = self.state.units.index_of(*unit) {
                self.apply_input(unit_index, *stamped);
            }
        }
    }

    pub(in crate::sim) fn apply_input(&mut self, unit_index: UnitIndex, stamped: StampedInput) {
        let (rules, tick) = (self.rules, self.state.tick);
        let StampedInput { stamp, input, .. } = stamped;
        let view = self.view_of_input(unit_index, &stamped);
        let in_time = stamp + self.config.rewind_ticks >= tick;
        let is_usable = |ability: &AbilityId| in_time && rules.abilities.get(*ability).is_some();
        // Only a new press needs the target's past, which is slow to fetch.
        let is_down = |ability| self.unit(unit_index).is_holding(ability);
        let is_new = |ability: AbilityId| {
            is_usable(&ability) && rules.abilities[ability].repeat && !is_down(ability)
        };
        let may_press = input.press.is_some() || input.held.iter().any(is_new);
        let target_life =
            (self.read()).life_as_seen(input.target.filter(|_| may_press), view.viewpoint);
        self.wake(unit_index);

        let unit = self.unit_mut(unit_index);
        if in_time {
            let [now, before] = [input.host, unit.control.input.host].map(u32::from_le_bytes);
            unit.taps.host = either(unit.taps.host, (now & !before).to_le_bytes());
            unit.taps.jump |= input.jump;
        }
        (unit.control, unit.last_input_tick) = (stamped, tick);
        (unit.control.input.press, unit.control.input.jump) = (None, false);
        let time = Time::of_tick(stamp);
        // A button that is pressed again was released in between, even if that input was lost.
        let mut still_held = input.held;
        if let Some(again) = input.press {
            still_held.remove(again);
        }
        unit.release_except(still_held, time, view);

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
            view: Some(view),
        };
        if let Some(ability) = input.press.filter(is_usable) {
            // The newest press of a lane wins, but presses that arrive in one tick each get their turn.
            let lane = rules.abilities[ability].lane;
            for older in unit.presses.iter_mut().filter(|it| it.view.is_none()) {
                older.waiting &= rules.abilities[older.ability].lane != lane;
            }
            unit.presses.push(press(ability, true));
        }
        // A button that is down repeats even if its press was lost or came too late.
        for ability in input.held.iter().filter(is_usable) {
            if rules.abilities[ability].repeat && !unit.is_holding(ability) {
                unit.presses.push(press(ability, false));
            }
        }
    }

    /// What the player saw when it made an input, as far back as the server allows.
    fn view_of_input(&self, unit_index: UnitIndex, stamped: &StampedInput) -> PlayerView {
        let (unit, tick) = (self.unit(unit_index), self.state.tick);
        let viewpoint = (unit.controller == Controller::Player).then(|| {
            let lateness = self.config.rate.span(LATE_VIEW_SECONDS).tick();
            let from = stamped.stamp.max(tick.saturating_sub(lateness));
            let oldest = (tick as i64 - self.config.rewind_ticks as i64) * SUBTICKS;
            Viewpoint {
                viewer: unit.id,
                time: (from as i64 * SUBTICKS - i64::from(stamped.lag)).max(oldest),
            }
        });
        PlayerView {
            aim: stamped.input.aim,
            viewpoint,
        }
    }

    /// Lets go of the controls of a player that has fallen silent.
    pub(in crate::sim) fn time_out_input(&mut self, unit_index: UnitIndex) {
        let (unit, tick) = (self.unit(unit_index), self.state.tick);
        if unit.controller == Controller::Player
            && tick > unit.last_input_tick + 1
            && tick > unit.last_input_tick + self.config.rate.span(REPEAT_INPUT_SECONDS).tick()
        {
            self.release_controls(unit_index);
        }
    }

    /// Hands a unit to a peer or back to the host, with no button down.
    pub(in crate::sim) fn set_controller(&mut self, unit_index: UnitIndex, controller: Controller) {
        self.release_controls(unit_index);
        let tick = self.state.tick;
        let unit = self.unit_mut(unit_index);
        (unit.controller, unit.last_input_tick) = (controller, tick);
        (unit.control.stamp, unit.control.lag) = (tick - 1, 0);
    }

    fn release_controls(&mut self, unit_index: UnitIndex) {
        let (now, view) = (
            self.now(),
            self.unit(unit_index).player_view(self.state.tick),
        );
        let unit = self.unit_mut(unit_index);
        unit.control.input = Input {
            aim: unit.control.input.aim,
            ..Input::default()
        };
        unit.release_except(Held::default(), now, view);
    }

    /// Ends a unit's turn: drops the presses that can start nothing more, and keeps only the newest
    /// of each lane in the buffer.
    pub(super) fn prune_presses(&mut self, unit_index: UnitIndex) {
        let (rules, now, buffer) = (self.rules, self.now(), self.config.input_buffer);
        let unit = self.unit_mut(unit_index);
        let lane = |press: &Press| rules.abilities[press.ability].lane.index();
        let mut newest = [0; LANES_MAX + 1];
        for press in unit.presses.iter().filter(|it| it.waiting) {
            newest[lane(press)] = press.stamp;
        }
        unit.presses.retain_mut(|press| {
            press.view = None;
            press.waiting &=
                newest[lane(press)] == press.stamp && now < Time::of_tick(press.stamp) + buffer;
            press.waiting || (rules.abilities[press.ability].repeat && press.released > now)
        });
        for cast in unit.casts_mut() {
            cast.release_view = None;
        }
    }
}
