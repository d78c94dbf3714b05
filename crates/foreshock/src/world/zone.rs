//! Effects that an object keeps on the units inside it: `while_inside`.

use std::mem;

use super::cx::Cx;
use super::effect::{Application, Tenure};
use super::flight::Leg;
use super::frame::Scope;
use super::history::Viewpoint;
use super::ids::{Turn, UnitId};
use super::object::Hook;
use super::time::Rate;
use crate::event::Stream;

impl Cx<'_> {
    /// Applies or renews `while_inside` on all that the object touches now.
    pub fn hold_inside(&mut self, index: usize, viewpoint: Option<Viewpoint>) {
        let (object, now) = (&self.state.objects[index], self.now());
        let def = &self.rules.objects[object.object_type];
        let Some(effect_type) = def.while_inside.filter(|_| !object.ended) else {
            return;
        };
        let path = object.path.turn(Turn::Hook, Hook::Inside as u32);
        let frame = self.object_frame(
            index,
            path.turn(Turn::Pulse, (now - object.born).tick()),
            now,
        );
        let (at, captures) = (
            object.course.position(now, self.stage.rate),
            object.captures,
        );
        let leg = Leg {
            from: at,
            to: at,
            start: now,
            end: now,
        };
        let mut inside = mem::take(&mut self.scratch.meetings);
        self.touching(index, &leg, viewpoint, &mut inside);
        inside.sort_unstable_by_key(|meeting| meeting.with);
        for meeting in inside.drain(..) {
            let Some(seat) = UnitId::from_bits(meeting.with as u32).and_then(|id| self.living(id))
            else {
                continue;
            };
            let unit = &mut self.state.units[seat];
            match unit.instance(
                &self.rules.effects[effect_type],
                effect_type,
                frame.credit.source,
            ) {
                Some(held) if unit.effects[held].tenure == Tenure::Held => {
                    unit.effects[held].tenure = Tenure::Renewed
                }
                None if self.runs(&frame) => {
                    let application = Application {
                        tenure: Tenure::Renewed,
                        ..(effect_type, 1, Some(Rate::ENDLESS_SECONDS)).into()
                    };
                    let rng = Stream::new(frame.path.rng());
                    self.within_hook(&frame, captures.bindings(&def.captures), |cx| {
                        cx.apply(seat, application, &Scope::of(&frame, &rng))
                    });
                }
                _ => {}
            }
        }
        self.scratch.meetings = inside;
    }

    /// Ends the effects that no zone has renewed in this tick.
    pub fn leave_zones(&mut self) {
        let leave = |cx: &mut Self, seat| {
            if cx.unit(seat).status.in_zone {
                cx.release_held(seat);
            }
        };
        match self.predicting {
            Some(_) => self.state.units.seats().for_each(|seat| leave(self, seat)),
            None => self.each_awake(leave),
        }
    }
}
