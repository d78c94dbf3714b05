//! Selectors: which units a step runs on, and in what order.
//!
//! Every shape goes through the same stages: gather the nearby units, keep those that the shape
//! touches as candidates, filter and sort them, and take the first `max`.

use std::mem;

use super::scratch::Candidate;
use crate::event::Stream;
use crate::query::context::ReadCx;
use crate::query::hooks::Call;
use crate::query::rewind::hit_height;
use crate::query::scope::Scope;
use crate::rules::formula::Formula;
use crate::rules::step::{Pick, Selection, Shape, Who};
use crate::rules::table::HostId;
use crate::sim::cx::Cx;
use crate::space::{Capsule, Scenery, Vec3};
use crate::state::ids::{Branch, UnitId, mix};
use crate::state::impact::Impact;
use crate::state::mode::{Known, known_if};
use crate::state::unit::Unit;
use crate::state::units::UnitIndex;

/// One selection under way.
pub(super) struct Search<'a> {
    selection: &'a Selection,
    pub scope: &'a Scope<'a>,
    pub max: usize,
    /// Whether it also finds objects that have `health`.
    pub finds_objects: bool,
    /// Seeds the order of a random pick.
    shuffle: u64,
}

/// The extent of an area or cone.
struct Reach {
    range: f32,
    /// A cone's direction and half angle.
    cone: Option<(Vec3, f32)>,
}

impl Cx<'_> {
    /// Pushes the selected units on the target stack. `shuffle` is called only for a random pick.
    pub(super) fn select(
        &mut self,
        selection: &Selection,
        deals_damage: bool,
        scope: &Scope<'_>,
        shuffle: impl FnOnce() -> u32,
    ) -> Known<()> {
        known_if(!scope.frame.foreign || self.mode.runs_foreign_steps())?;
        let read = self.read();
        let search = Search {
            selection,
            scope,
            finds_objects: deals_damage && selection.who != Who::None,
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
        let mut reach = None;
        match &selection.shape {
            Shape::Area { radius } => {
                let range = size(radius)?;
                reach = Some(Reach { range, cone: None });
                self.find_within(&search, from, range);
            }
            Shape::Cone { degrees, range } => {
                let (half_angle, range) = (size(degrees)?.min(360.0) / 2.0, size(range)?);
                let cone = Some((read.direction(scope.frame), half_angle.to_radians()));
                reach = Some(Reach { range, cone });
                self.find_in_cone(&search, from, half_angle.to_radians(), range);
            }
            Shape::Host(id, with) => self.find_by_host(&search, from, *id, with)?,
            Shape::Ray {
                length,
                width,
                fan,
                cue,
                tags,
            } => {
                let size = [size(length)?, size(width)?];
                let fan = self.fan(fan, scope)?;
                return self.select_rays(&search, from, size, &fan, *cue, tags);
            }
            Shape::Chain { targets, range } => {
                let (targets, range) = (read.count(targets, scope)?, size(range)?);
                return self.select_chain(&search, search.max.min(targets as usize), range);
            }
        }
        self.sort_candidates(&search, from)?;
        self.take_candidates(search.max, 0);
        self.select_objects(&search, from, reach)
    }

    /// Adds the objects with `health` that an area or cone touches. They take no unit's place.
    fn select_objects(
        &mut self,
        search: &Search<'_>,
        from: Vec3,
        reach: Option<Reach>,
    ) -> Known<()> {
        let Some(Reach { range, cone }) = reach.filter(|_| search.finds_objects) else {
            return Ok(());
        };
        let frame = search.scope.frame;
        let found = self.test_hittables(frame.credit, frame.viewpoint, |read, object| {
            let point = object.nearest_to(from);
            let touches = cone.is_none_or(|(direction, half_angle)| {
                let dot = Capsule {
                    feet: point,
                    radius: 0.0,
                    height: 0.0,
                };
                dot.touches_cone(from, direction, half_angle, range)
                    || object
                        .sweep(read, [from, from + direction * range], 0.0)
                        .is_some()
            });
            let distance = point.distance(from);
            (touches && distance <= range)
                .then(|| Candidate::of_object(object.index, point, distance))
        });
        if !found.is_empty() {
            self.scratch.script.candidates.clear();
            self.scratch.script.candidates.extend(found);
            self.sort_candidates(search, from)?;
            self.take_candidates(usize::MAX, 0);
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
        let overkill = !start.is_alive();
        let is_valid = (!overkill || scope.is_overkill())
            && self.read().is_among(
                start,
                search.selection.who,
                self.read().side_of(&scope.frame.credit),
            );
        let start = is_valid.then_some(Candidate {
            overkill,
            ..Candidate::new(start.id, at, 0.0, 0.5)
        });
        self.scratch.script.candidates.clear();
        self.scratch.script.candidates.extend(start);
        for index in 0..targets {
            self.sort_candidates(search, at)?;
            let script = &mut self.scratch.script;
            if let Some(dead) = script.candidates.first().filter(|it| it.overkill) {
                script.targets.push(dead.selected(index, 0));
            }
            let Some(next) = script.candidates.iter().find(|it| !it.overkill).copied() else {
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
    pub(super) fn find_candidates(
        &mut self,
        search: &Search<'_>,
        except: Option<UnitId>,
        test: impl Fn(&ReadCx<'_>, &Unit, &Capsule) -> Option<(f32, f32, Option<Impact>)>,
    ) {
        let mut candidates = mem::take(&mut self.scratch.script.candidates);
        let frame = search.scope.frame;
        let read = self.read().seen_from(frame.viewpoint);
        let side = read.side_of(&frame.credit);
        let candidate = |unit_index: &UnitIndex| {
            let unit = self.unit(*unit_index);
            let is_wanted = read.is_among(unit, search.selection.who, side);
            if !is_wanted || except == Some(unit.id) {
                return None;
            }
            let capsule = read.hit_or_overkill_capsule(unit, frame.viewpoint)?;
            let (distance, y, impact) = test(&read, unit, &capsule)?;
            Some(Candidate {
                impact,
                hidden: read.is_hidden_from(unit, side),
                overkill: !unit.is_alive(),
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
    pub(super) fn sort_candidates(&mut self, search: &Search<'_>, eye: Vec3) -> Known<()> {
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
                .then((a.unit, a.object).cmp(&(b.unit, b.object)))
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

    /// Pushes the first `max` candidates on the target stack, and returns them. Any that can take
    /// only overkill are pushed before those, and are neither counted nor returned.
    pub(super) fn take_candidates(&mut self, max: usize, ray: u16) -> &[Candidate] {
        let script = &mut self.scratch.script;
        let as_seen = script.candidates.iter().enumerate().take(max);
        let dead = as_seen.filter(|it| it.1.overkill);
        script
            .targets
            .extend(dead.map(|(index, it)| it.selected(index, ray)));
        script.candidates.retain(|it| !it.overkill);
        script.candidates.truncate(max);
        let taken = script.candidates.iter().enumerate();
        script
            .targets
            .extend(taken.map(|(index, it)| it.selected(index, ray)));
        &script.candidates
    }
}
