//! What a server and a client may do to a world, beyond its public interface.

use std::sync::Arc;

use super::World;
use super::display::Display;
use super::view::View;
use crate::query::context::ReadCx;
use crate::query::hooks::Hooks;
use crate::query::relevance::Relevance;
use crate::rules::Rules;
use crate::rules::defs::Visible;
use crate::rules::step::Who;
use crate::space::Vec3;
use crate::state::State;
use crate::state::command::QueuedCommand;
use crate::state::history::{History, Viewpoint};
use crate::state::ids::UnitId;
use crate::state::input::StampedInput;
use crate::state::mode::Mode;
use crate::state::settings::Config;
use crate::state::unit::{Controller, Unit};

/// The parts of a client's world that snapshots write to.
pub(crate) struct ClientWorld<'a> {
    pub rules: &'a Rules,
    pub config: &'a Config,
    pub state: &'a mut State,
    pub history: &'a mut History,
}

impl World {
    /// Hands a unit to a peer, from the next step.
    pub(crate) fn possess(&mut self, unit: UnitId) {
        let units = &self.state.units;
        if self.possessed.len() > 2 * units.len() {
            // Units that were removed while possessed are never released.
            self.possessed.retain(|id| units.index_of(*id).is_some());
        }
        self.possessed.insert(unit);
        self.commands
            .push((unit, QueuedCommand::SetController(Controller::Player)));
    }

    /// Hands a unit back to the host, from the next step.
    pub(crate) fn release(&mut self, unit: UnitId) {
        self.possessed.remove(&unit);
        self.commands
            .push((unit, QueuedCommand::SetController(Controller::Host)));
    }

    /// Hands back the units that the peers of another server played, as in a loaded world.
    pub(crate) fn release_players(&mut self) {
        let players = self
            .state
            .units
            .iter()
            .filter(|it| it.controller == Controller::Player);
        for unit in Vec::from_iter(players.map(|it| it.id)) {
            self.release(unit);
        }
    }

    /// Gives a player's unit an input for the next step. It may be stamped earlier than that.
    pub(crate) fn queue_input(&mut self, unit: UnitId, input: StampedInput) {
        self.inputs.push((unit, input));
    }

    /// Whether clients are told of each of this unit's casts.
    pub(crate) fn is_animated(&self, unit: UnitId) -> bool {
        let is_animated = |unit: &Unit| self.rules.units[unit.unit_type].body.is_animated;
        self.rules.features.animated_units && self.state.units.get(unit).is_some_and(is_animated)
    }

    /// How far ahead to draw a client's own unit. Between ticks it is drawn a tick behind the
    /// platforms of others, and would seem to sink into them.
    pub(crate) fn next_carry(&self, unit: &Unit, hooks: &dyn Hooks) -> Vec3 {
        let read = self.read().seen_from(unit.viewpoint(self.tick()));
        ReadCx { hooks, ..read }.next_carry(unit)
    }

    /// Makes this a client's world, which steps only this unit and what it owns.
    pub(crate) fn predict_for(&mut self, unit: UnitId) {
        self.mode = Mode::Predicting(unit);
    }

    /// On a client: hides what a unit told `own` as an ally, once it is one no more. Those values
    /// are no longer sent.
    pub(crate) fn forget_former_allies(&mut self, own: UnitId) {
        let own = self.state.units.get(own).map(|it| it.side());
        let Some(own) = own.filter(|_| !self.rules.disclosure.allied.is_empty()) else {
            return;
        };
        for index in self.state.units.indices() {
            let unit = &self.state.units[index];
            if unit.access == Visible::Allies && !self.read().is_among(unit, Who::Allies, own) {
                self.state.units[index].access = Visible::All;
            }
        }
    }

    pub(crate) fn client_parts(&mut self) -> ClientWorld<'_> {
        ClientWorld {
            rules: &self.rules,
            config: &self.config,
            state: &mut self.state,
            history: &mut self.history,
        }
    }

    /// The players' units that others' moving objects touched in the last step, each with the
    /// object's serial.
    #[cfg(feature = "unstable")]
    pub(crate) fn player_contacts(&self) -> &[(u64, UnitId)] {
        self.scratch.player_contacts.as_slice()
    }

    /// What a client draws: others as they were at `viewpoint`, and its own as in `display`.
    pub(crate) fn client_view<'a>(
        &'a self,
        viewpoint: Viewpoint,
        display: Display<'a>,
    ) -> View<'a> {
        View {
            read: self.read(),
            viewpoint: Some(viewpoint),
            display: Some(display),
        }
    }
}

impl<'a> Relevance<'a> {
    /// The world after the step.
    pub fn view(&self) -> View<'a> {
        View::from_step(self.read, None)
    }
}

/// Lets a server lend out its world, and find out afterwards whether the borrower did more than
/// spawn, command and give inputs.
#[derive(Debug, Default)]
pub(crate) struct Lease {
    /// The lent world holds this too. No clone of that world does.
    token: Arc<()>,
    lent: Option<Lent>,
}

/// The world as it was when it was lent.
#[derive(Debug)]
struct Lent {
    tick: u64,
    rules: Arc<Rules>,
    config: Arc<Config>,
}

/// What a borrower did that the server's peers must be told of.
pub(crate) enum Intrusion {
    /// It stepped or reloaded the world.
    Advanced { old_rules: Arc<Rules> },
    /// It put another world there. A clone of the same match has the same unit ids.
    Replaced { same_match: bool },
}

impl Lease {
    pub fn lend<'a>(&mut self, world: &'a mut World) -> &'a mut World {
        if self.lent.is_none() {
            world.lease = Some(self.token.clone());
            self.lent = Some(Lent {
                tick: world.tick(),
                rules: world.rules.clone(),
                config: world.config.clone(),
            });
        }
        world
    }

    /// Ends the loan, if there is one.
    #[inline]
    pub fn reclaim(&mut self, world: &mut World) -> Option<Intrusion> {
        let lent = self.lent.take()?;
        if !world
            .lease
            .take()
            .is_some_and(|it| Arc::ptr_eq(&it, &self.token))
        {
            let same_match = Arc::ptr_eq(&lent.config, &world.config);
            return Some(Intrusion::Replaced { same_match });
        }
        let is_same = lent.tick == world.tick() && Arc::ptr_eq(&lent.rules, &world.rules);
        (!is_same).then_some(Intrusion::Advanced {
            old_rules: lent.rules,
        })
    }
}
