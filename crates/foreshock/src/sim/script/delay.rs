//! Steps that wait: `do` with `after`.

use crate::limits::{DELAYS_MAX, Limit};
use crate::rules::step::DelayId;
use crate::sim::cx::Cx;
use crate::state::captures::Lives;
use crate::state::delay::Delay;
use crate::state::frame::Frame;
use crate::state::time::Time;

impl Cx<'_> {
    /// Runs `body` in `frame` once `after` has passed.
    pub(super) fn delay(&mut self, body: DelayId, after: Time, mut frame: Frame) {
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
        (frame.time, frame.pulse, frame.struck) = (made + after, None, None);
        // What lives in the interpreter's registers now has to travel in the frame.
        frame.facts.set_tally(read.locals.tally.unwrap_or_default());
        if let Some(fact) = frame.pending.take() {
            frame.facts[fact] = read.locals.pending;
        }
        let object = frame.object.take();
        let delay = Delay {
            body,
            frame,
            captures: read.capture(&def.captures, &frame),
            made,
            lives,
            object: object.map(|index| self.state.objects[index as usize].path.id),
        };
        let delays = &mut self.state.delays;
        let place = delays.partition_point(|other| other.frame.time <= frame.time);
        delays.insert(place, delay);
    }

    /// Runs the delays that are due, each as a chain of its own. One that another makes, and that
    /// is due already, also runs in this tick.
    pub(in crate::sim) fn run_delays(&mut self) {
        let now = self.now();
        while let Some(delay) = self.state.delays.pop_front_if(|it| it.frame.time <= now) {
            let def = &self.rules.delays[delay.body.0 as usize];
            let bindings = delay.captures.bindings(&def.captures, &self.state.units);
            let frame = self.resumed_frame(&delay);
            self.begin_chain();
            self.run_hook(&def.steps, &frame, &bindings);
        }
    }

    /// The delay's frame, without the units that have begun another life meanwhile.
    fn resumed_frame(&self, delay: &Delay) -> Frame {
        let (units, was) = (&self.state.units, &delay.frame);
        let [target, recipient, bearer, applier, ..] = delay.lives.0;
        Frame {
            target: units.in_same_life(was.target, target),
            recipient: units.in_same_life(was.recipient, recipient),
            bearer: units.in_same_life(was.bearer, bearer),
            applier_outlived: units.has_outlived(was.applier, applier),
            source_outlived: self.read().has_outlived(&was.credit, &delay.captures),
            viewpoint: self
                .root_frame(was.credit, was.path, was.time)
                .viewpoint
                .filter(|_| !was.server_time),
            foreign: was.server_time,
            object: delay.object.and_then(|id| self.state.objects.find(id)),
            ..*was
        }
    }
}
