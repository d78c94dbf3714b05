//! Effects that an object keeps on the units inside it: `while_inside`.

use std::mem;

use super::cx::Cx;
use super::effect::{Application, Tenure};
use super::flight::Leg;
use super::frame::Scope;
use super::history::Viewpoint;
use super::ids::{Turn, UnitId};
use super::object::Hook;
use super::state::Seat;
use super::time::Rate;
use crate::event::Stream;
use crate::rules::table::EffectTypeId;

impl Cx<'_> {
    /// Applies or renews `while_inside` on all that the object touches now.
    pub fn hold_inside(&mut self, index: usize, viewpoint: Option<Viewpoint>) {
        let (object, now) = (&self.state.objects[index], self.now());
        let def = &self.rules.objects[object.object_type];
        let Some(effect_type) = def.while_inside.filter(|_| !object.ended) else {
            return;
        };
        let (zone, source) = (object.path.id, object.credit.source);
        let at = object.course.position(now, self.stage.rate);
        let leg = Leg {
            from: at,
            to: at,
            start: now,
            end: now,
        };
        let mut inside = mem::take(&mut self.scratch.meetings);
        self.touching(index, &leg, viewpoint, false, &mut inside);
        inside.sort_unstable_by_key(|meeting| meeting.with);
        for meeting in inside.drain(..) {
            let Some(seat) = UnitId::from_bits(meeting.with as u32).and_then(|id| self.living(id))
            else {
                continue;
            };
            let unit = &mut self.state.units[seat];
            let id = unit.id;
            let held = unit.instance(&self.rules.effects[effect_type], effect_type, source);
            match held.map(|held| &mut unit.effects[held]) {
                None => self.as_zone(index, effect_type, |cx, application, scope| {
                    cx.apply(seat, application, scope);
                }),
                Some(effect) if effect.tenure != Tenure::Held || effect.inert => {}
                Some(effect) if effect.zone == zone => effect.tenure = Tenure::Renewed,
                Some(_) => self.scratch.standby_zones.push((index, id)),
            }
        }
        self.scratch.meetings = inside;
    }

    /// Calls `body` with the zone's application of its effect, and with its roles and `let` names.
    fn as_zone(
        &mut self,
        index: usize,
        effect_type: EffectTypeId,
        body: impl FnOnce(&mut Self, Application, &Scope<'_>),
    ) {
        let (object, now) = (&self.state.objects[index], self.now());
        let path = object.path.turn(Turn::Hook, Hook::Inside as u32);
        let path = path.turn(Turn::Pulse, (now - object.born).tick());
        let frame = self.object_frame(index, path, now);
        let application = Application {
            tenure: Tenure::Renewed,
            zone: object.path.id,
            ..(effect_type, 1, Some(Rate::ENDLESS_SECONDS)).into()
        };
        let names = &self.rules.objects[object.object_type].captures;
        let bindings = object.captures.bindings(names, &self.state.units);
        if self.runs(&frame) {
            let rng = Stream::new(frame.path.rng());
            let scope = Scope::of(&frame, &rng);
            self.within_hook(&frame, bindings, |cx| body(cx, application, &scope));
        }
    }

    /// Gives the zone the unit's effect, unless the zone that holds it has renewed it by now.
    fn take_over(&mut self, index: usize, seat: Seat) {
        let (object, unit) = (&self.state.objects[index], self.unit(seat));
        let Some(effect_type) = self.rules.objects[object.object_type].while_inside else {
            return;
        };
        let def = &self.rules.effects[effect_type];
        let held = unit.instance(def, effect_type, object.credit.source);
        if let Some(held) = held.filter(|held| unit.effects[*held].tenure == Tenure::Held) {
            self.begin_chain();
            self.as_zone(index, effect_type, |cx, application, scope| {
                cx.transfer(seat, held, application, scope);
            });
        }
    }

    /// Ends the effects that no zone has renewed or taken over in this tick.
    pub fn leave_zones(&mut self) {
        let mut standby = mem::take(&mut self.scratch.standby_zones);
        for (index, unit) in standby.drain(..) {
            if let Some(seat) = self.living(unit) {
                self.take_over(index, seat);
            }
        }
        self.scratch.standby_zones = standby;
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
