//! The `call` verb: runs one of the host's actions, and then what the action asked for.

use std::mem;

use crate::event::Stream;
use crate::query::context::ReadCx;
use crate::query::hooks::{Call, Deed, Deeds};
use crate::query::scope::Scope;
use crate::rules::formula::Formula;
use crate::rules::table::HostId;
use crate::sim::cx::Cx;
use crate::sim::effect::apply::Application;
use crate::state::frame::Frame;
use crate::state::ids::{Branch, UnitId};
use crate::state::mode::Known;
use crate::state::units::UnitIndex;

impl Cx<'_> {
    pub(super) fn call_host(
        &mut self,
        id: HostId,
        with: &[Formula],
        to: Option<UnitId>,
        scope: &Scope<'_>,
    ) -> Known<()> {
        let values = self.read().arguments(id, with, scope)?;
        let mut deeds = mem::take(&mut self.scratch.script.deeds);
        let first = deeds.len();
        let read = ReadCx {
            rules: self.rules,
            config: self.config,
            state: self.state,
            history: self.history,
            // The action itself borrows the hooks.
            hooks: &(),
            mode: self.mode,
            viewpoint: None,
            locals: self.scratch.script.locals(),
        };
        let call = Call::new(read, id, &values, scope).addressed_to(to);
        self.hooks.action(&call, &mut Deeds(&mut deeds));

        let (end, script) = (deeds.len(), &mut self.scratch.script);
        script
            .deeds_by_unit
            .extend((first..end).map(|index| (deeds[index].0, index)));
        script.deeds_by_unit[first..].sort_unstable();
        script.deeds = deeds;
        for index in first..end {
            let (unit, deed) = self.scratch.script.deeds[index];
            // Each unit's deeds are numbered apart, so one mispredicted unit changes no other's id.
            let sorted = &self.scratch.script.deeds_by_unit[first..end];
            let rank = |index: usize| sorted.partition_point(|it| *it < (unit, index)) as u64;
            let path = scope
                .path
                .to(unit)
                .branch(Branch::Nested, rank(index) - rank(0));
            if self.spend_steps(1)
                && let Some(unit_index) = self.state.units.index_of(unit)
            {
                // A deed that a client cannot predict does not hold up the others.
                self.do_deed(unit_index, deed, &scope.nested(path)).ok();
            }
        }
        self.scratch.script.deeds.truncate(first);
        self.scratch.script.deeds_by_unit.truncate(first);
        Ok(())
    }

    /// The ids come from the host, so one that these rules lack makes the deed do nothing.
    fn do_deed(&mut self, unit_index: UnitIndex, deed: Deed, frame: &Frame) -> Known<()> {
        let (rules, rng) = (self.rules, Stream::new(frame.path.rng()));
        let scope = Scope::of(frame, &rng);
        match deed {
            Deed::Hit(hit) => {
                if hit
                    .damage_type
                    .is_none_or(|id| rules.damage_types.get(id).is_some())
                {
                    self.hit(unit_index, hit, &scope)?;
                }
            }
            Deed::Apply(effect, stacks) => {
                if rules.effects.get(effect).is_some() {
                    self.apply(unit_index, Application::new(effect, stacks), &scope)?;
                }
            }
            Deed::Remove(effect) => self.remove_stacks(unit_index, effect, u32::MAX, None, frame),
            Deed::Gain(resource, amount) => {
                if rules.resources.get(resource).is_some() {
                    self.gain(unit_index, resource, amount, &scope);
                }
            }
        }
        Ok(())
    }
}
