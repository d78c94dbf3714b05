//! Zones: objects that keep an effect on the units inside them, with `while_inside`.
//!
//! In each tick a zone marks its instances as renewed. At the end of the tick, an instance that is
//! not marked passes to another zone that covers its bearer, or else ends.

use std::mem;

use super::hooks::ObjectHook;
use super::scratch::{Collider, Segment};
use crate::event::Stream;
use crate::query::scope::Scope;
use crate::rules::table::EffectTypeId;
use crate::sim::cx::Cx;
use crate::sim::effect::apply::Application;
use crate::state::effect::Lifetime;
use crate::state::history::Viewpoint;
use crate::state::ids::Branch;
use crate::state::mode::Known;
use crate::state::time::Rate;
use crate::state::units::UnitIndex;

impl Cx<'_> {
    /// Applies or renews the object's `while_inside` on every unit that it touches now.
    pub(super) fn renew_zone(&mut self, index: usize, viewpoint: Option<Viewpoint>) {
        let (object, now) = (&self.state.objects[index], self.now());
        let Some(effect_type) = self.rules.objects[object.object_type].while_inside else {
            return;
        };
        let (zone, source) = (object.path.id, object.credit.source);
        let at = object.trajectory.position(now, self.config.rate);
        let segment = Segment {
            from: at,
            to: at,
            start: now,
            end: now,
        };
        let mut inside = mem::take(&mut self.scratch.object.collisions);
        self.find_units(index, &segment, viewpoint, false, &mut inside);
        inside.sort_unstable_by_key(|collision| collision.with);
        for collision in inside.drain(..) {
            let Collider::Unit { id, .. } = collision.collider else {
                continue;
            };
            let Some(unit_index) = self.living(id) else {
                continue;
            };
            let unit = &mut self.state.units[unit_index];
            let held = unit.instance(&self.rules.effects[effect_type], effect_type, source, zone);
            match held.map(|held| &mut unit.effects[held]) {
                None => self.as_zone(index, effect_type, |cx, application, scope| {
                    cx.apply(unit_index, application, scope)
                }),
                Some(effect) if effect.lifetime != Lifetime::InZone || effect.inert => {}
                Some(effect) if effect.zone == zone => effect.lifetime = Lifetime::Renewed,
                Some(_) => self.scratch.object.standby_zones.push((index, id)),
            }
        }
        self.scratch.object.collisions = inside;
    }

    /// Calls `body` with the zone's application of its effect, and with its roles and `let` names.
    fn as_zone(
        &mut self,
        index: usize,
        effect_type: EffectTypeId,
        body: impl FnOnce(&mut Self, Application, &Scope<'_>) -> Known<()>,
    ) {
        let (object, now) = (&self.state.objects[index], self.now());
        let path = object.path_of(ObjectHook::Inside);
        let path = path.branch(Branch::Pulse, (now - object.born).tick());
        let frame = self.object_frame(index, path, now);
        let application = Application {
            seconds: Some(Rate::ENDLESS_SECONDS),
            lifetime: Lifetime::Renewed,
            zone: object.path.id,
            ..Application::new(effect_type, 1)
        };
        let names = &self.rules.objects[object.object_type].captures;
        let bindings = object.captures.bindings(names, &self.state.units);
        if self.runs(&frame) {
            let rng = Stream::new(frame.path.rng());
            let scope = Scope::of(&frame, &rng);
            // What a client cannot predict comes with the server's next snapshot.
            self.within_hook(&frame, &bindings, |cx| body(cx, application, &scope))
                .ok();
        }
    }

    /// Gives the zone the unit's instance, unless the zone that holds it has renewed it by now.
    fn take_over(&mut self, index: usize, unit_index: UnitIndex) {
        let (object, unit) = (&self.state.objects[index], self.unit(unit_index));
        let Some(effect_type) = self.rules.objects[object.object_type].while_inside else {
            return;
        };
        let held = unit.instance(
            &self.rules.effects[effect_type],
            effect_type,
            object.credit.source,
            object.path.id,
        );
        if let Some(held) = held.filter(|held| unit.effects[*held].lifetime == Lifetime::InZone) {
            self.begin_chain();
            self.as_zone(index, effect_type, |cx, application, scope| {
                cx.transfer_effect(unit_index, held, application, scope)
            });
        }
    }

    /// Ends the effects that no zone has renewed or taken over in this tick.
    pub(in crate::sim) fn leave_zones(&mut self) {
        let mut standby = mem::take(&mut self.scratch.object.standby_zones);
        for (index, unit) in standby.drain(..) {
            if let Some(unit_index) = self.living(unit) {
                self.take_over(index, unit_index);
            }
        }
        self.scratch.object.standby_zones = standby;
        let leave = |cx: &mut Self, unit_index| {
            if cx.unit(unit_index).status.in_zone {
                cx.end_zone_effects(unit_index);
            }
        };
        // On a server, a unit in a zone stays awake. A client wakes no unit but its own.
        if self.mode.is_prediction() {
            if self.state.units.iter().any(|it| it.status.in_zone) {
                (self.state.units.indices()).for_each(|unit_index| leave(self, unit_index));
            }
        } else {
            self.each_awake(leave);
        }
    }
}
