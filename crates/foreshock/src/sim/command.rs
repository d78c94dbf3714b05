//! Applies what the host has asked for since the last step.

use smallvec::SmallVec;

use super::cx::Cx;
use super::effect::apply::Application;
use crate::limits::VALUES_MAX;
use crate::rules::defs::Proc;
use crate::rules::formula::finite;
use crate::rules::table::HostId;
use crate::state::captures::Binding;
use crate::state::command::{Command, QueuedCommand, host_event};
use crate::state::credit::Credit;
use crate::state::effect::Lifetime;
use crate::state::figure::Ride;
use crate::state::ids::UnitId;
use crate::state::time::Time;
use crate::state::units::UnitIndex;

impl Cx<'_> {
    /// Applies the new commands, in order. An arrival whose tick has not come joins `waiting`, and
    /// is applied from there when it has.
    pub(crate) fn apply_commands(
        &mut self,
        commands: &[(UnitId, QueuedCommand)],
        waiting: &mut Vec<(UnitId, QueuedCommand)>,
    ) {
        self.scratch.moved_until = self.now() - Time::TICK;
        let (rules, tick) = (self.rules, self.state.tick);
        for (unit, queued) in waiting.extract_if(.., |it| it.1.is_due(rules, tick)) {
            self.apply_queued(unit, &queued);
        }
        for (unit, queued) in commands {
            if matches!(queued, QueuedCommand::Command(Command::Import(_))) {
                // An import replaces what an arrival gives, so the arrival cannot come after it.
                for (_, arrival) in waiting.extract_if(.., |it| it.0 == *unit) {
                    self.apply_queued(*unit, &arrival);
                }
            }
            if queued.is_due(rules, tick) {
                self.apply_queued(*unit, queued);
            } else {
                waiting.push((*unit, queued.clone()));
            }
        }
    }

    fn apply_queued(&mut self, unit: UnitId, queued: &QueuedCommand) {
        let Some(unit_index) = self.state.units.index_of(unit) else {
            return;
        };
        self.wake(unit_index);
        match queued {
            QueuedCommand::Arrive(spawn) => {
                let event = self.begin_event(unit_index);
                self.arrive(unit_index, spawn, &event);
            }
            QueuedCommand::GainPassives(gained) => {
                let event = self.begin_event(unit_index);
                self.apply_to_self(
                    unit_index,
                    gained.iter().copied(),
                    Lifetime::Passive,
                    &event,
                );
            }
            QueuedCommand::SetController(controller) => {
                self.set_controller(unit_index, *controller)
            }
            QueuedCommand::Command(command) => self.apply_command(unit_index, command),
        }
    }

    fn apply_command(&mut self, unit_index: UnitIndex, command: &Command) {
        let unit = self.unit_mut(unit_index);
        let id = unit.id;
        match command {
            Command::Remove => self.remove_unit(id),
            Command::SetStat(stat, value) => {
                unit.set_base(*stat, value.map(finite));
                self.update_stats(unit_index);
            }
            Command::SetResource(resource, amount) => {
                self.set_resource(unit_index, *resource, *amount);
            }
            Command::Learn(ability) => unit.slot_mut(*ability).learnt = Some(true),
            Command::Forget(ability) => unit.slot_mut(*ability).learnt = Some(false),
            Command::Apply {
                effect,
                stacks,
                duration,
                applier,
            } => {
                let mut event = self.begin_event(unit_index);
                if let Some(applier) = applier.and_then(|id| self.state.units.get(id)) {
                    event.credit = Credit::new(applier.id, applier.team);
                    event.path = event.path.for_other_unit();
                }
                let application = Application {
                    seconds: duration.map(|it| it.as_secs_f64()),
                    ..Application::new(*effect, *stacks)
                };
                self.in_scope(&event, |cx, scope| cx.apply(unit_index, application, scope));
            }
            Command::RemoveEffect(effect) => {
                let event = self.begin_event(unit_index);
                self.remove_stacks(unit_index, *effect, u32::MAX, None, &event);
            }
            Command::Pose {
                position,
                facing_degrees,
            } => self.pose(unit_index, *position, *facing_degrees),
            Command::Unpose => unit.posed = false,
            Command::Teleport(feet) => self.relocate(unit_index, *feet),
            &Command::Ride { carrier, seat } => {
                let seat = seat.bounded();
                self.board(unit_index, Ride { carrier, seat });
            }
            Command::Dismount => unit.locomotion.ride = None,
            Command::SetHome(feet) => unit.home = feet.bounded(),
            Command::SetTeam(team) => self.set_team(unit_index, *team),
            Command::SetRelation(other, relation) => self.set_relation(id, *other, *relation),
            Command::Import(saved) => self.import(unit_index, saved),
            Command::Fire {
                event,
                target,
                values,
            } => self.fire_event(unit_index, event, target.unwrap_or(id), values),
        }
    }

    fn fire_event(
        &mut self,
        unit_index: UnitIndex,
        name: &str,
        target: UnitId,
        values: &[(String, f64)],
    ) {
        let Ok(id) = host_event(self.rules, name) else {
            return;
        };
        let bind = |(name, value): &(String, f64)| {
            Some(Binding::new(self.rules.find(name)?, Some(finite(*value))))
        };
        let values: SmallVec<[_; VALUES_MAX]> = values.iter().filter_map(bind).collect();
        self.fire_host_event(unit_index, id, target, &values);
    }

    pub(super) fn fire_host_event(
        &mut self,
        unit_index: UnitIndex,
        id: HostId,
        target: UnitId,
        values: &[Binding],
    ) {
        let event = self.begin_event(unit_index);
        let listeners = self.listeners(event.credit.source);
        self.run_procs_with(listeners, Proc::Host(id), target, &event, values);
    }
}
