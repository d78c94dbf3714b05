//! Steps that wait: `do` with `after`.

use super::cx::Cx;
use super::frame::{Captures, Frame, Lives};
use super::ids::UnitId;
use super::time::Time;
use crate::limits::{DELAYS_MAX, Limit};
use crate::rules::formula::Fact;
use crate::rules::step::DelayId;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Delay {
    pub body: DelayId,
    /// Its `time` is when it is due.
    pub frame: Frame,
    pub captures: Captures,
    /// The path id of the hook's object, whose index will have changed by then.
    pub object: Option<u64>,
    pub made: Time,
    /// The lives that the frame's target, recipient, bearer and applier were in.
    pub lives: Lives,
}

impl Cx<'_> {
    pub fn delay(&mut self, body: DelayId, after: Time, mut frame: Frame) {
        let def = &self.rules.delays[body.0 as usize];
        if after == Time::ZERO {
            return self.run_list(&def.steps, &frame);
        }
        if self.state.delays.len() >= 2 * DELAYS_MAX {
            return self.report_limit(Limit::Delays, frame.credit.source);
        }
        let (made, read, mut lives) = (frame.time, self.read(), Lives::default());
        lives.0[..4].copy_from_slice(&[
            read.life_to_keep(frame.target, false),
            read.life_to_keep(frame.recipient, false),
            read.life_to_keep(frame.bearer, false),
            read.life_to_keep(frame.applier, frame.applier_outlived),
        ]);
        (frame.time, frame.pulse) = (made + after, None);
        frame.facts[Fact::Dealt] = self.scratch.chain.hook.dealt.unwrap_or(0.0);
        if let Some(fact) = frame.pending.take() {
            frame.facts[fact] = self.scratch.chain.pending.unwrap_or(0.0);
        }
        let object = frame.object.take();
        let delay = Delay {
            body,
            frame,
            captures: self.capture(&def.captures, &frame),
            made,
            lives,
            object: object.map(|index| self.state.objects[index as usize].path.id),
        };
        let delays = &mut self.state.delays;
        let place = delays.partition_point(|other| other.frame.time <= frame.time);
        delays.insert(place, delay);
    }

    /// Each is a chain of its own. One that comes due through another also runs in this tick.
    pub fn run_delays(&mut self) {
        let now = self.now();
        while let Some(delay) = self.state.delays.pop_front_if(|it| it.frame.time <= now) {
            let def = &self.rules.delays[delay.body.0 as usize];
            let root = self.root(delay.frame.credit, delay.frame.path, delay.frame.time);
            let (units, was) = (&self.state.units, &delay.frame);
            let [target, recipient, bearer, applier, ..] = delay.lives.0;
            let same_life = |unit: Option<UnitId>, life| match units.has_outlived(unit, life) {
                true => Some(UnitId::UNKNOWN),
                false => unit,
            };
            let bindings = delay.captures.bindings(&def.captures, units);
            let frame = Frame {
                target: same_life(was.target, target),
                recipient: same_life(was.recipient, recipient),
                bearer: same_life(was.bearer, bearer),
                applier_outlived: units.has_outlived(was.applier, applier),
                source_outlived: self.has_outlived(&was.credit, &delay.captures),
                viewpoint: root.viewpoint,
                foreign: false,
                object: delay.object.and_then(|id| self.state.objects.find(id)),
                ..delay.frame
            };
            self.begin_chain();
            self.run_hook(&def.steps, &frame, bindings);
        }
    }
}
