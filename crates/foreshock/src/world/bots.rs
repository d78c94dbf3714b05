//! Asking a bot what it would do.

use super::World;
use super::view::UnitView;
use crate::query::bot::{Bot, Search};
use crate::query::context::{Locals, ReadCx};
use crate::query::hooks::Hooks;
use crate::rules::table::BotId;
use crate::state::ids::UnitId;
use crate::state::input::Input;

impl World {
    /// The input that a `[bot.NAME]` would give a unit for the next step; `None` for an unknown
    /// unit or bot. Pass it to [`set_input`](Self::set_input) before each step to play a unit with
    /// a bot other than its type's, or replace its movement first with your path finder's.
    ///
    /// This changes nothing but a cache of where units are.
    pub fn bot_input(&mut self, unit: UnitId, bot: BotId, hooks: &impl Hooks) -> Option<Input> {
        let bot = Bot {
            read: ReadCx {
                rules: &self.rules,
                config: &self.config,
                state: &self.state,
                history: &self.history,
                hooks,
                mode: self.mode,
                viewpoint: None,
                locals: Locals::default(),
            },
            def: self.rules.bots.get(bot)?,
            unit: self.state.units.get(unit)?,
            viewpoint: None,
            tick: self.state.tick + 1,
        };
        Some(bot.input(&mut Search {
            broad_phase: Some(&mut self.scratch.broad_phase),
            found: &mut self.scratch.nearby,
        }))
    }
}

impl UnitView<'_> {
    /// The bot of its type, which plays it on each tick for which nobody else does.
    pub fn bot(&self) -> Option<BotId> {
        self.view.rules().units[self.unit_type()].bot
    }

    /// As [`World::bot_input`], for a client's own unit. It tests every unit in the view.
    #[cfg(feature = "unstable")]
    pub fn bot_input(&self, bot: BotId) -> Option<Input> {
        let bot = Bot {
            read: self.view.read.seen_from(self.view.viewpoint),
            def: self.view.rules().bots.get(bot)?,
            unit: self.unit,
            viewpoint: self.view.viewpoint,
            tick: self.view.tick() + 1,
        };
        Some(bot.input(&mut Search {
            broad_phase: None,
            found: &mut Vec::new(),
        }))
    }
}
