//! Effects that react to what happens to their bearer.

use std::mem;

use smallvec::SmallVec;

use super::cx::Cx;
use super::frame::{Binding, Credit, Frame, Scope};
use super::ids::{Turn, UnitId};
use super::probe::Note;
use super::state::Seat;
use crate::event::Stream;
use crate::rules::defs::Proc;
use crate::rules::formula::Fact;
use crate::rules::step::Step;
use crate::rules::table::EffectTypeId;

/// The effects that a unit had when an event began: only they react to it.
#[derive(Clone, Copy)]
pub(crate) struct Audience {
    seat: Seat,
    below_serial: u32,
    procs: u16,
}

impl Proc {
    fn number(self) -> u16 {
        match self {
            Self::BeforeDealt => 0,
            Self::BeforeTaken => 1,
            Self::BeforeHealed => 2,
            Self::BeforeEffect => 3,
            Self::Dealt => 4,
            Self::Taken => 5,
            Self::Healed => 6,
            Self::Kill => 7,
            Self::Death => 8,
            Self::Ability => 9,
            Self::Host(_) => 10,
        }
    }

    pub fn bit(self) -> u16 {
        1 << self.number()
    }
}

/// One event, as an effect's hook sees it.
struct Occasion<'a> {
    proc: Proc,
    other: UnitId,
    event: &'a Frame,
    pending: Option<Fact>,
    values: &'a [Binding],
}

impl Cx<'_> {
    /// `None` if the unit has no procs at all, which is the usual case.
    pub fn audience(&self, unit: UnitId) -> Option<Audience> {
        let seat = self.state.units.seat(unit)?;
        let unit = self.unit(seat);
        (unit.status.procs != 0).then_some(Audience {
            seat,
            below_serial: unit.next_serial,
            procs: unit.status.procs,
        })
    }

    #[inline]
    pub fn procs(&mut self, audience: Option<Audience>, proc: Proc, other: UnitId, event: &Frame) {
        if audience.is_some() {
            self.procs_with(audience, proc, other, event, &[]);
        }
    }

    /// `values` are readable in the hooks as `let` names.
    pub fn procs_with(
        &mut self,
        audience: Option<Audience>,
        proc: Proc,
        other: UnitId,
        event: &Frame,
        values: &[Binding],
    ) {
        let occasion = Occasion {
            proc,
            other,
            event,
            pending: None,
            values,
        };
        self.react(audience, &occasion);
    }

    /// Lets before-hooks change `value`, which they read as `fact`. `None` is cancelled.
    #[inline]
    pub fn before(
        &mut self,
        audience: Option<Audience>,
        proc: Proc,
        other: UnitId,
        event: &Frame,
        fact: Fact,
        value: Option<f64>,
    ) -> Option<f64> {
        if audience.is_none() {
            return value;
        }
        let occasion = Occasion {
            proc,
            other,
            event,
            pending: Some(fact),
            values: &[],
        };
        let outer = mem::replace(&mut self.scratch.chain.pending, value);
        self.react(audience, &occasion);
        mem::replace(&mut self.scratch.chain.pending, outer)
    }

    fn react(&mut self, audience: Option<Audience>, occasion: &Occasion<'_>) {
        let Some(audience) = audience.filter(|it| it.procs & occasion.proc.bit() != 0) else {
            return;
        };
        let mut from_serial = 0;
        let mut passed: SmallVec<[EffectTypeId; 8]> = SmallVec::new();
        // Hooks add and remove effects, so each is found afresh by its serial.
        while let Some(index) = self.unit(audience.seat).effect_from(from_serial) {
            let effect = &self.unit(audience.seat).effects[index];
            let cancelled = occasion.pending.is_some() && self.scratch.chain.pending.is_none();
            if effect.serial >= audience.below_serial || cancelled {
                break;
            }
            from_serial = effect.serial + 1;
            let effect_type = effect.effect_type;
            let mut hooks = self.rules.effects[effect_type].procs.iter();
            let hook = hooks.find(|(proc, _)| *proc == occasion.proc);
            let Some((_, steps)) = hook else { continue };
            // Twins are told apart by their order, as a client is not told who applied another's
            // effect. They are counted on the way, because a hook may have removed an elder.
            let twin = passed.iter().filter(|it| **it == effect_type).count();
            passed.push(effect_type);
            if effect.proc_ready <= self.now()
                && !self.scratch.chain.procs.contains(&effect_type)
                && !occasion.event.credit.lineage.contains(effect_type)
            {
                let frame = self.proc_frame(audience.seat, index, twin, occasion);
                self.fire(audience.seat, index, steps, frame, occasion);
            }
        }
    }

    fn fire(
        &mut self,
        seat: Seat,
        index: usize,
        steps: &[Step],
        frame: Frame,
        occasion: &Occasion<'_>,
    ) {
        if !self.runs(&frame) {
            return;
        }
        let effect = self.unit(seat).effects[index];
        let def = &self.rules.effects[effect.effect_type];
        let bindings = effect.captures.bindings(&def.captures, &self.state.units);
        let outer = mem::take(&mut self.scratch.chain.acted);
        self.scratch.chain.procs.push(effect.effect_type);
        self.note(Note::Proc(occasion.proc, &effect, &frame));
        self.within_hook(
            &frame,
            bindings.into_iter().chain(occasion.values.iter().copied()),
            |cx| {
                cx.run_list(steps, &frame);
                if let Some(cooldown) = &def.proc_cooldown
                    && cx.scratch.chain.acted
                    && let Some(index) = cx.unit(seat).effect_index(effect.serial)
                {
                    let span =
                        cx.span(cooldown, &Scope::of(&frame, &Stream::new(frame.path.rng())));
                    cx.unit_mut(seat).effects[index].proc_ready =
                        frame.time + span.unwrap_or_default();
                }
            },
        );
        self.note(Note::End);
        self.scratch.chain.procs.pop();
        self.scratch.chain.acted = outer;
    }

    fn proc_frame(&self, seat: Seat, index: usize, twin: usize, occasion: &Occasion<'_>) -> Frame {
        let (unit, event) = (self.unit(seat), occasion.event);
        let effect = &unit.effects[index];
        let which = (twin as u64) << 32
            | u64::from(effect.effect_type.0) << 16
            | u64::from(occasion.proc.number());
        let mut path = event.path.turn(Turn::Proc, which);
        if unit.id != event.credit.source {
            path = path.handed_over();
        }
        let credit = Credit {
            ability: effect
                .credit
                .ability
                .filter(|_| effect.credit.source == unit.id),
            lineage: event.credit.lineage.with(effect.effect_type),
            ..Credit::new(unit.id, unit.team)
        };
        let mut frame = event.sets_off(credit, path);
        (frame.facts, frame.pulse) = (event.facts, event.pulse);
        self.describe(effect, &mut frame, unit.id);
        (frame.target, frame.cause) = (Some(occasion.other), event.cause);
        frame.pending = occasion.pending;
        if occasion.pending.is_some() {
            // The attacker's client predicts these too, so they see what it sees.
            frame.viewpoint = event.viewpoint;
        }
        frame
    }
}
