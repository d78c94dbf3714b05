//! Plays the units whose type has a bot.

use super::cx::Cx;
use crate::query::bot::{Bot, Search};
use crate::query::context::{Locals, ReadCx};
use crate::state::input::StampedInput;
use crate::state::unit::Controller;

impl Cx<'_> {
    /// Gives each such unit its bot's input, unless the host has given it one for this tick or a
    /// peer possesses it.
    pub(super) fn run_bots(&mut self) {
        let (rules, tick) = (self.rules, self.state.tick);
        if !rules.has_unit_bots || !self.mode.runs_bots() {
            return;
        }
        for unit_index in self.state.units.indices() {
            let unit = &self.state.units[unit_index];
            let is_free = || unit.controller == Controller::Host && unit.last_input_tick < tick;
            let Some(id) = rules.units[unit.unit_type].bot.filter(|_| is_free()) else {
                continue;
            };
            let bot = Bot {
                read: ReadCx {
                    rules,
                    config: self.config,
                    state: self.state,
                    history: self.history,
                    hooks: self.hooks,
                    mode: self.mode,
                    viewpoint: None,
                    locals: Locals::default(),
                },
                def: &rules.bots[id],
                unit,
                viewpoint: None,
                tick,
            };
            let input = bot.input(&mut Search {
                broad_phase: Some(&mut self.scratch.broad_phase),
                found: &mut self.scratch.nearby,
            });
            // An input stays in force, so a bot with nothing new to do lets its unit sleep.
            if input != unit.control.input {
                let (stamp, lag) = (tick, 0);
                self.apply_input(unit_index, StampedInput { stamp, lag, input });
            }
        }
    }
}
