//! The order of a tick.

use super::cx::Cx;
use crate::state::unit::Controller;

impl Cx<'_> {
    /// Runs one tick, once its commands and inputs have been applied.
    pub(crate) fn run_tick(&mut self) {
        self.run_bots();
        self.list_awake_units();
        self.wake_units_near_solids();
        self.each_awake(|cx, unit_index| {
            cx.state.units.prefetch_body_after(unit_index);
            cx.scratch.has_players |= cx.unit(unit_index).controller == Controller::Player;
            cx.time_out_input(unit_index);
            if cx.unit(unit_index).status.compelled {
                cx.compel(unit_index);
            }
            cx.move_unit(unit_index);
        });
        self.end_movement();
        self.run_effects();
        self.run_last_pulses();
        self.each_awake(Self::regenerate);
        self.run_delays();
        self.run_casts();
        self.run_objects();
        self.leave_zones();
        self.release_compelled();
        if self.mode.decides_lives() {
            self.shed_objects();
            self.run_lives();
            self.shed_delays();
        }
        self.animate_units();
        if self.mode.decides_lives() {
            self.sleep_idle_units();
            self.shed_summons();
            if self.state.tick.is_multiple_of(self.config.rate.0.into()) {
                self.state.prune_departed();
            }
        }
        self.drop_ended_objects();
        self.follow_paths();
        self.list_solids();
        debug_assert!(
            self.scratch.script.is_idle(),
            "a hook left something on a stack"
        );
        #[cfg(debug_assertions)]
        if !self.mode.is_prediction() {
            self.state.assert_invariants();
        }
    }

    fn list_awake_units(&mut self) {
        let (units, awake) = (&self.state.units, &mut self.scratch.awake);
        awake.clear();
        match self.mode.own_unit() {
            Some(own) => awake.extend(units.index_of(own)),
            None => {
                let all = units.indices().zip(&units.awake);
                awake.extend(all.filter(|it| *it.1).map(|it| it.0));
            }
        }
        self.scratch.has_players = false;
    }
}
