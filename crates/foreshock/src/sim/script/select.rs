//! Selectors: which units a step runs on, and in what order.
//!
//! Every shape goes through the same stages: gather the nearby units, keep those that the shape
//! touches as candidates, filter and sort them, and take the first `max`.

use std::mem;

use super::fan::FanValues;
use super::scratch::Candidate;
use crate::event::Stream;
use crate::query::context::ReadCx;
use crate::query::hooks::Call;
use crate::query::rewind::hit_height;
use crate::query::scope::Scope;
use crate::rules::formula::Formula;
use crate::rules::step::{Pick, Selection, Shape};
use crate::rules::table::{CueTypeId, HostId};
use crate::sim::cx::Cx;
use crate::space::{Capsule, Scenery, Vec3};
use crate::state::events::Event;
use crate::state::ids::{Branch, UnitId, mix};
use crate::state::impact::Impact;
use crate::state::mode::{Known, known_if};
use crate::state::unit::Unit;
use crate::state::units::UnitIndex;

/// One selection under way.
struct Search<'a> {
    selection: &'a Selection,
    scope: &'a Scope<'a>,
    max: usize,
    /// Seeds the order of a random pick.
    shuffle: u64,
}

impl Cx<'_> {
    /// Pushes the selected units on the target stack. `shuffle` is called only for a random pick.
    pub(super) fn select(
        &mut self,
        selection: &Selection,
        scope: &Scope<'_>,
        shuffle: impl FnOnce() -> u32,
    ) -> Known<()> {
        known_if(!scope.frame.foreign || self.mode.runs_foreign_steps())?;
        let read = self.read();
        let search = Search {
            selection,
            scope,
            max: read.count_or_all(&selection.max, scope)? as usize,
            shuffle: match selection.pick {
                Pick::Random => shuffle().into(),
                _ => 0,
            },
        };
        let from = read.resolve(&selection.from, scope)?;
        let from = match selection.shape {
            Shape::Cone { .. } | Shape::Ray { .. } => read.launch_point(from, scope),
            Shape::Area { .. } | Shape::Host(..) => read.place(from, scope),
            Shape::Chain { .. } => Some(Vec3::ZERO),
        };
        let Some(from) = from else { return Ok(()) };
        let size = |formula| read.size(formula, scope);
        match &selection.shape {
            Shape::Area { radius } => self.find_within(&search, from, size(radius)?),
            Shape::Cone { degrees, range } => {
                let (half_angle, range) = (size(degrees)?.min(360.0) / 2.0, size(range)?);
                self.find_in_cone(&search, from, half_angle.to_radians(), range);
            }
            Shape::Host(id, with) => self.find_by_host(&search, from, *id, with)?,
            Shape::Ray {
                length,
                width,
                fan,
                cue,
            } => {
                let size = [size(length)?, size(width)?];
                let fan = self.fan(fan, scope)?;
                return self.select_rays(&search, from, size, &fan, *cue);
            }
            Shape::Chain { targets, range } => {
                let (targets, range) = (read.count(targets, scope)?, size(range)?);
                return self.select_chain(&search, search.max.min(targets as usize), range);
            }
        }
        self.sort_candidates(&search, from)?;
        self.take_candidates(search.max, 0);
        Ok(())
    }

    /// Each ray of the fan selects for itself.
    fn select_rays(
        &mut self,
        search: &Search<'_>,
        from: Vec3,
        [length, width]: [f32; 2],
        fan: &FanValues,
        cue: Option<CueTypeId>,
    ) -> Known<()> {
        let scope = search.scope;
        let middle = self.read().direction(scope.frame);
        for ray in 0..fan.count {
            let direction = fan.direction(middle, ray, scope.rng);
            let read = self.read().seen_from(scope.frame.viewpoint);
            let contact = read.cast(from, from + direction * length, 0.0);
            let length = length * contact.map_or(1.0, |contact| contact.fraction);
            let to = from + direction * length;
            self.gather([from, to], width / 2.0, scope.frame.viewpoint);
            self.find_candidates(search, Some(scope.source()), |read, unit, capsule| {
                let is_thin_and_free = width == 0.0 && contact.is_none();
                let (fraction, impact) =
                    read.strike((unit, capsule), [from, to], width / 2.0, !is_thin_and_free)?;
                Some((fraction * length, from.lerp(to, fraction).y, Some(impact)))
            });
            self.sort_candidates(search, from)?;
            let taken = self.take_candidates(search.max, ray as u16);
            let last = taken
                .iter()
                .max_by(|a, b| a.distance.total_cmp(&b.distance));
            let (last, is_spent) = (last.copied(), taken.len() == search.max);
            if let Some(cue_type) = cue {
                let mut cue = self.cue(cue_type, scope.path.branch(Branch::Spawn, ray), scope);
                let stop = last
                    .filter(|_| is_spent)
                    .map_or(length, |last| last.distance);
                cue.point = (from + direction * stop).bounded();
                (cue.target, cue.direction) = (last.map(|last| last.unit), direction);
                cue.impact = last.and_then(|last| last.impact);
                self.emit(Event::Cue(cue));
            }
        }
        Ok(())
    }

    /// Starts at the step's target, and hops to the best unit in range that it has not visited.
    fn select_chain(&mut self, search: &Search<'_>, targets: usize, range: f32) -> Known<()> {
        let (scope, first) = (search.scope, self.scratch.script.targets.len());
        let Some(start) = scope.target().and_then(|id| self.state.units.get(id)) else {
            return Ok(());
        };
        let mut at = self.read().capsule(start, scope.frame.viewpoint).centre();
        let is_valid =
            start.is_alive() && start.is_among(search.selection.who, scope.frame.credit.team);
        let start = is_valid.then_some(Candidate::new(start.id, at, 0.0, 0.5));
        self.scratch.script.candidates.clear();
        self.scratch.script.candidates.extend(start);
        for index in 0..targets {
            self.sort_candidates(search, at)?;
            let Some(next) = self.scratch.script.candidates.first().copied() else {
                break;
            };
            self.scratch.script.targets.push(next.selected(index, 0));
            at = next.centre;
            if index + 1 == targets || !self.spend_steps(1 + index as u32 / 16) {
                break;
            }
            self.find_within(search, at, range);
            let script = &mut self.scratch.script;
            let is_new = |it: &Candidate| {
                script.targets[first..]
                    .iter()
                    .all(|seen| seen.unit != it.unit)
            };
            // A hop is aimed, so it cannot find a hidden unit.
            script.candidates.retain(|it| !it.hidden && is_new(it));
        }
        Ok(())
    }

    fn find_within(&mut self, search: &Search<'_>, centre: Vec3, radius: f32) {
        self.gather([centre; 2], radius, search.scope.frame.viewpoint);
        self.find_candidates(search, None, |_, _, capsule| {
            (capsule.gap(centre) <= radius)
                .then(|| (capsule.centre().distance(centre), centre.y, None))
        });
    }

    fn find_in_cone(&mut self, search: &Search<'_>, apex: Vec3, half_angle: f32, range: f32) {
        let direction = self.read().direction(search.scope.frame);
        self.gather([apex; 2], range, search.scope.frame.viewpoint);
        self.find_candidates(search, Some(search.scope.source()), |_, _, capsule| {
            let touches = capsule.touches_cone(apex, direction, half_angle, range);
            touches.then(|| (capsule.centre().distance(apex), apex.y, None))
        });
    }

    fn find_by_host(
        &mut self,
        search: &Search<'_>,
        centre: Vec3,
        id: HostId,
        with: &[Formula],
    ) -> Known<()> {
        let values = self.read().arguments(id, with, search.scope)?;
        let mut found = mem::take(&mut self.scratch.script.host_targets);
        let call = Call::new(self.read(), id, &values, search.scope);
        self.hooks.select(&call, &mut found);
        let nearby = &mut self.scratch.nearby;
        nearby.clear();
        nearby.extend(
            found
                .drain(..)
                .filter_map(|id| self.state.units.index_of(id)),
        );
        nearby.sort_unstable();
        nearby.dedup();
        self.scratch.script.host_targets = found;
        self.find_candidates(search, None, |_, _, capsule| {
            Some((capsule.centre().distance(centre), capsule.centre().y, None))
        });
        Ok(())
    }

    /// Makes candidates of the living nearby units of the right side that the shape touches. `test`
    /// is the shape: it gives the distance to a body that it touches, the height of the contact
    /// and, for a ray, the contact itself.
    fn find_candidates(
        &mut self,
        search: &Search<'_>,
        except: Option<UnitId>,
        test: impl Fn(&ReadCx<'_>, &Unit, &Capsule) -> Option<(f32, f32, Option<Impact>)>,
    ) {
        let mut candidates = mem::take(&mut self.scratch.script.candidates);
        let frame = search.scope.frame;
        let read = self.read().seen_from(frame.viewpoint);
        let candidate = |unit_index: &UnitIndex| {
            let unit = self.unit(*unit_index);
            let is_wanted = unit.is_among(search.selection.who, frame.credit.team);
            if !is_wanted || !unit.is_alive() || except == Some(unit.id) {
                return None;
            }
            let capsule = read.hit_capsule(unit, frame.viewpoint)?;
            let (distance, y, impact) = test(&read, unit, &capsule)?;
            Some(Candidate {
                impact,
                hidden: unit.is_hidden_from(frame.credit.team),
                ..Candidate::new(unit.id, capsule.centre(), distance, hit_height(&capsule, y))
            })
        };
        candidates.clear();
        candidates.extend(self.scratch.nearby.iter().filter_map(candidate));
        // Searching costs steps too. Otherwise a loop of wide searches for one unit each would have
        // no bound.
        self.spend_steps(candidates.len() as u32 / 16);
        self.scratch.script.candidates = candidates;
    }

    /// Applies `sight` and `where`, and then sorts by `pick`. Ties go to the lower id.
    fn sort_candidates(&mut self, search: &Search<'_>, eye: Vec3) -> Known<()> {
        let mut candidates = mem::take(&mut self.scratch.script.candidates);
        let mut known = Ok(());
        candidates.retain_mut(|candidate| {
            let rank = self.rank(search, eye, candidate);
            known = known.and(rank.map(drop));
            rank.ok()
                .flatten()
                .map(|rank| candidate.rank = rank)
                .is_some()
        });
        // A shape that chooses must not pass over a visible unit for a hidden one, which would give
        // it away. A ray does not choose.
        let chooses =
            search.selection.max.is_some() && !matches!(search.selection.shape, Shape::Ray { .. });
        candidates.sort_unstable_by(|a, b| {
            let by_sight = (chooses && a.hidden).cmp(&(chooses && b.hidden));
            by_sight
                .then(a.rank.total_cmp(&b.rank))
                .then(a.unit.cmp(&b.unit))
        });
        self.scratch.script.candidates = candidates;
        known
    }

    /// The candidate's key for sorting, or `None` if `sight` or `where` leaves it out.
    fn rank(&self, search: &Search<'_>, eye: Vec3, candidate: &Candidate) -> Known<Option<f64>> {
        let (read, selection) = (
            self.read().seen_from(search.scope.frame.viewpoint),
            search.selection,
        );
        if selection.sight && read.cast(eye, candidate.centre, 0.0).is_some() {
            return Ok(None);
        }
        let eval = |formula, purpose: u32| {
            let path = search
                .scope
                .path
                .to(candidate.unit)
                .branch(Branch::Hook, purpose);
            let scope = Scope {
                path,
                selected: Some(candidate.selected(0, 0)),
                rng: &Stream::new(path.rng()),
                frame: search.scope.frame,
            };
            read.eval(formula, &scope)
        };
        if let Some(filter) = &selection.filter
            && eval(filter, 0)? == 0.0
        {
            return Ok(None);
        }
        Ok(Some(match &selection.pick {
            Pick::Nearest => candidate.distance.into(),
            Pick::Furthest => (-candidate.distance).into(),
            // The key depends on the unit, so one more or fewer candidate leaves the rest in order.
            Pick::Random => (mix(search.shuffle, candidate.unit.to_bits().into()) >> 11) as f64,
            Pick::Lowest(formula) => eval(formula, 1)?,
        }))
    }

    /// Pushes the first `max` candidates on the target stack, and returns them.
    fn take_candidates(&mut self, max: usize, ray: u16) -> &[Candidate] {
        let script = &mut self.scratch.script;
        script.candidates.truncate(max);
        let taken = script.candidates.iter().enumerate();
        script
            .targets
            .extend(taken.map(|(index, it)| it.selected(index, ray)));
        &script.candidates
    }
}
