//! The `ray` selector.

use super::fan::FanValues;
use super::scratch::Candidate;
use super::select::Search;
use crate::rules::table::{CueTypeId, TagId};
use crate::sim::cx::Cx;
use crate::space::{Scenery, Vec3};
use crate::state::events::Event;
use crate::state::ids::Branch;
use crate::state::mode::Known;

/// Metres past a barrier within which a ray that it stops can still hurt the barrier itself.
const SURFACE: f32 = 1e-3;

/// One ray of a fan, as far as scenery lets it go.
#[derive(Clone, Copy)]
struct Ray {
    from: Vec3,
    direction: Vec3,
    length: f32,
    radius: f32,
    meets_scenery: bool,
}

impl Ray {
    fn at(&self, distance: f32) -> Vec3 {
        self.from + self.direction * distance
    }
}

impl Cx<'_> {
    /// Each ray of the fan selects for itself.
    pub(super) fn select_rays(
        &mut self,
        search: &Search<'_>,
        from: Vec3,
        [length, width]: [f32; 2],
        fan: &FanValues,
        cue: Option<CueTypeId>,
        tags: &[TagId],
    ) -> Known<()> {
        let scope = search.scope;
        let middle = self.read().direction(scope.frame);
        for number in 0..fan.count {
            let direction = fan.direction(middle, number, scope.rng);
            let read = self.read().seen_from(scope.frame.viewpoint);
            let contact = read.cast(from, from + direction * length, 0.0);
            let mut ray = Ray {
                from,
                direction,
                length: length * contact.map_or(1.0, |contact| contact.fraction),
                radius: width / 2.0,
                meets_scenery: contact.is_some(),
            };
            self.find_on_ray(search, ray)?;
            let mut changes = None;
            if !tags.is_empty() {
                // The ray does not reach a barrier behind the last unit that it takes.
                let end = ray.at(self.spent_at(search).map_or(ray.length, |it| it + SURFACE));
                let met = changes.insert(self.intercept_ray(
                    number,
                    [from, end],
                    ray.radius,
                    tags,
                    scope,
                ));
                if met.has_run_hooks() {
                    ray.length = met.stopped_at.map_or(ray.length, |it| it + SURFACE);
                    self.find_on_ray(search, ray)?;
                }
            }
            let stop = self.spent_at(search);
            let taken = self.take_candidates(search.max, number as u16);
            let last = taken
                .iter()
                .max_by(|a, b| a.distance.total_cmp(&b.distance));
            let last = last.filter(|it| it.object.is_none()).copied();
            if let Some(changes) = changes {
                let script = &mut self.scratch.script;
                let first = script.targets.len() - script.candidates.len();
                for (selected, found) in script.targets[first..].iter_mut().zip(&script.candidates)
                {
                    selected.power = changes.power_at(found.distance);
                }
            }
            if let Some(cue_type) = cue {
                let mut cue = self.cue(cue_type, scope.path.branch(Branch::Spawn, number), scope);
                cue.point = ray.at(stop.unwrap_or(ray.length)).bounded();
                (cue.target, cue.direction) = (last.map(|it| it.unit), direction);
                cue.impact = last.and_then(|it| it.impact);
                self.emit(Event::Cue(cue));
            }
        }
        Ok(())
    }

    /// Makes sorted candidates of the units and objects that the ray touches.
    fn find_on_ray(&mut self, search: &Search<'_>, ray: Ray) -> Known<()> {
        let (frame, ends) = (search.scope.frame, [ray.from, ray.at(ray.length)]);
        self.gather(ends, ray.radius, frame.viewpoint);
        self.find_candidates(search, Some(frame.credit.source), |read, unit, capsule| {
            let is_thin_and_free = ray.radius == 0.0 && !ray.meets_scenery;
            let (fraction, impact) =
                read.strike((unit, capsule), ends, ray.radius, !is_thin_and_free)?;
            Some((
                fraction * ray.length,
                ends[0].lerp(ends[1], fraction).y,
                Some(impact),
            ))
        });
        if search.finds_objects {
            let found = self.test_hittables(frame.credit, frame.viewpoint, |read, object| {
                let distance = object.sweep(read, ends, ray.radius)? * ray.length;
                Some(Candidate::of_object(
                    object.index,
                    ray.at(distance),
                    distance,
                ))
            });
            self.scratch.script.candidates.extend(found);
        }
        self.sort_candidates(search, ray.from)
    }

    /// The distance at which the ray has taken its `max`, if it does.
    fn spent_at(&self, search: &Search<'_>) -> Option<f32> {
        let living = self
            .scratch
            .script
            .candidates
            .iter()
            .filter(|it| !it.overkill);
        let taken = living.take(search.max).map(|it| it.distance);
        taken
            .clone()
            .max_by(f32::total_cmp)
            .filter(|_| taken.count() == search.max)
    }
}
