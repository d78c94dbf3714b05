//! Objects that follow a path, and objects that are scenery.

use crate::limits::Limit;
use crate::rules::body::ObjectPath;
use crate::sim::cx::Cx;
use crate::space::Vec3;
use crate::state::object::Object;
use crate::state::solid::Solid;
use crate::state::time::Rate;

/// Metres around a solid within which a sleeping unit wakes.
const WAKING_GAP: f32 = 0.5;

/// The velocity that an object on a path has after `tick`. Each leg takes whole ticks, so the way
/// between two ticks is always straight.
fn velocity_on(path: &ObjectPath, object: &Object, tick: u64, rate: Rate) -> Vec3 {
    let starts = [Vec3::ZERO].into_iter().chain(path.stops.iter().copied());
    let ends = path.stops.iter().copied().chain([Vec3::ZERO]);
    let legs = starts.zip(ends).map(|(from, to)| {
        let ticks = from.distance(to) / object.speed.abs() * rate.0 as f32;
        (to - from, ((ticks + 0.5) as u32).max(1))
    });
    let pause = rate.span(path.pause).tick();
    let period: u64 = legs.clone().map(|leg| pause + u64::from(leg.1)).sum();
    let mut left = tick.saturating_sub(object.born.tick()) % period;
    for (way, ticks) in legs {
        match left.checked_sub(pause) {
            None => break,
            Some(gone) if gone < ticks.into() => {
                let heading = object.heading.flat().normalized().unwrap_or(Vec3::X);
                return (way.turned_to(heading) * (rate.0 as f32 / ticks as f32)).bounded();
            }
            Some(gone) => left = gone - u64::from(ticks),
        }
    }
    Vec3::ZERO
}

impl Cx<'_> {
    /// Sets each object on a path going the way that it takes in the next tick. Its heading stays.
    pub(in crate::sim) fn follow_paths(&mut self) {
        if !self.rules.features.paths {
            return;
        }
        let (tick, now, rate) = (self.state.tick, self.now(), self.config.rate);
        for index in 0..self.state.objects.len() {
            let object = &mut self.state.objects[index];
            let path = self.rules.objects[object.object_type].path.as_ref();
            let velocity = path
                .filter(|_| !object.inert)
                .map(|it| velocity_on(it, object, tick, rate));
            if let Some(velocity) = velocity.filter(|it| *it != object.trajectory.velocity) {
                let heading = object.heading;
                object.steer(now, object.position(now, rate), velocity);
                (object.heading, object.turned) = (heading, tick);
            }
        }
    }

    /// Brings `State::solids` up to date with the objects.
    pub(crate) fn list_solids(&mut self) {
        let state = &mut *self.state;
        if self.rules.features.solid_objects
            && let Some(source) = Solid::list(&state.objects, self.rules, &mut state.solids)
        {
            self.report_limit(Limit::Solids, source);
        }
    }

    /// Wakes the units that a moving or new solid may have to push.
    pub(in crate::sim) fn wake_units_near_solids(&mut self) {
        for index in 0..self.state.solids.len() {
            let solid = self.state.solids[index];
            if solid.trajectory.is_still() && solid.trajectory.since.tick() + 1 < self.state.tick {
                continue;
            }
            let centre = solid.block(self.now(), self.config.rate).centre;
            let reach = solid.volume.reach() + WAKING_GAP;
            self.gather([centre; 2], reach, None);
            // The grid's order means nothing, but the order of waking does.
            self.scratch.nearby.sort_unstable();
            for place in 0..self.scratch.nearby.len() {
                let unit_index = self.scratch.nearby[place];
                let unit = self.unit(unit_index);
                if unit.capsule_at(self.rules, unit.position).gap(centre) <= reach {
                    self.wake(unit_index);
                }
            }
        }
    }
}
