//! Steps that wait: `do` with `after`.

use super::cx::Cx;
use super::frame::{Captures, Frame};
use super::time::Time;
use crate::limits::DELAYS_MAX;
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
}

impl Cx<'_> {
    pub fn delay(&mut self, body: DelayId, after: Time, mut frame: Frame) {
        let def = &self.rules.delays[body.0 as usize];
        if after == Time::ZERO {
            return self.run_list(&def.steps, &frame);
        }
        if self.state.delays.len() == DELAYS_MAX {
            return;
        }
        frame.time += after;
        frame.facts[Fact::Dealt] = self.scratch.chain.hook.dealt.unwrap_or(0.0);
        if let Some(fact) = frame.pending.take() {
            frame.facts[fact] = self.scratch.chain.pending.unwrap_or(0.0);
        }
        let object = frame.object.take();
        let delay = Delay {
            body,
            frame,
            captures: self.capture(&def.captures),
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
            let frame = Frame {
                viewpoint: root.viewpoint,
                foreign: false,
                object: delay.object.and_then(|id| self.state.objects.find(id)),
                ..delay.frame
            };
            self.begin_chain();
            self.run_hook(&def.steps, &frame, delay.captures.bindings(&def.captures));
        }
    }
}
