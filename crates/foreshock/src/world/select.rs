//! Selectors: which units a step runs on, and in what order.

use super::cx::Cx;
use super::events::Event;
use super::frame::{Scope, Selected};
use super::hooks::Call;
use super::ids::{Turn, UnitId, mix};
use super::reader::Reader;
use super::state::Seat;
use crate::event::Stream;
use crate::limits::{FAN_MAX, Limit};
use crate::rules::formula::Formula;
use crate::rules::step::{Fan, Pick, Selection, Shape};
use crate::rules::table::{CueTypeId, HostId};
use crate::space::{Capsule, Scenery, Vec3};

/// A unit that a shape touches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate {
    unit: UnitId,
    centre: Vec3,
    distance: f32,
    hit_height: f32,
    /// Whether it is hidden from the step's source.
    hidden: bool,
    /// Lowest first.
    rank: f64,
}

/// One selection under way.
struct Search<'a> {
    selection: &'a Selection,
    scope: &'a Scope<'a>,
    max: usize,
    /// Orders the candidates of a random pick.
    shuffle: u64,
}

/// `count`, `spread` and `scatter`, evaluated.
pub(crate) struct Spray {
    pub count: u32,
    spread: f32,
    scatter: f32,
}

impl Spray {
    /// The direction of shot `index`.
    pub fn direction(&self, middle: Vec3, index: u32, rng: &Stream) -> Vec3 {
        let mut direction = middle;
        if self.count > 1 && self.spread != 0.0 {
            // A full circle must not put its first and last shots on one line.
            let closed = self.spread.abs() >= 360.0;
            let gaps = self.count - u32::from(!closed);
            let across = index as f32 / gaps as f32 - if closed { 0.0 } else { 0.5 };
            direction = direction.turned((self.spread * across).to_radians());
        }
        scatter(direction, self.scatter, rng)
    }
}

pub(crate) fn scatter(direction: Vec3, degrees: f32, rng: &Stream) -> Vec3 {
    if degrees <= 0.0 {
        return direction;
    }
    let half_angle = (degrees.min(360.0) / 2.0).to_radians();
    direction.scattered(half_angle, rng.float(), rng.float())
}

pub(crate) fn hit_height(capsule: &Capsule, y: f32) -> f32 {
    ((y - capsule.feet.y) / capsule.height.max(f32::EPSILON)).clamp(0.0, 1.0) + 0.0
}

impl Cx<'_> {
    pub fn spray(&mut self, fan: &Fan, scope: &Scope<'_>) -> Option<Spray> {
        let count = self.read().count(&fan.count, scope)?;
        if count > FAN_MAX {
            self.report_limit(Limit::Fan, scope.source());
        }
        let read = self.read();
        Some(Spray {
            count: count.min(FAN_MAX),
            spread: read.measure(&fan.spread, scope)?,
            scatter: read.measure(&fan.scatter, scope)?,
        })
    }

    /// Pushes the selection on the target stack. `None` on a client that cannot predict it.
    pub fn select(
        &mut self,
        selection: &Selection,
        scope: &Scope<'_>,
        draw: impl FnOnce() -> u32,
    ) -> Option<()> {
        if self.predicting.is_some() && scope.frame.foreign {
            return None;
        }
        let read = self.read();
        let search = Search {
            selection,
            scope,
            max: (read.eval_or(&selection.max, f64::MAX, scope)? + 0.5) as usize,
            shuffle: match selection.pick {
                Pick::Random => draw().into(),
                _ => 0,
            },
        };
        let length = |formula| Some(read.measure(formula, scope)?.max(0.0));
        let from = match selection.shape {
            Shape::Cone { .. } | Shape::Ray { .. } => read.launch_point(selection.from, scope),
            Shape::Area { .. } | Shape::Host(..) => read.place(selection.from, scope),
            Shape::Chain { .. } => Some(Vec3::ZERO),
        };
        let Some(from) = from else { return Some(()) };
        match &selection.shape {
            Shape::Area { radius } => {
                let radius = length(radius)?;
                self.select_area(&search, from, radius)
            }
            Shape::Cone { degrees, range } => {
                let (half_angle, range) = (length(degrees)?.min(360.0) / 2.0, length(range)?);
                self.select_cone(&search, from, half_angle.to_radians(), range)
            }
            Shape::Ray {
                length: reach,
                width,
                fan,
                cue,
            } => {
                let size = [length(reach)?, length(width)?];
                let spray = self.spray(fan, scope)?;
                self.select_rays(&search, from, size, &spray, *cue)
            }
            Shape::Chain { targets, range } => {
                let (targets, range) = (read.count(targets, scope)?, length(range)?);
                self.select_chain(&search, search.max.min(targets as usize), range)
            }
            Shape::Host(id, with) => self.select_by_host(&search, from, *id, with),
        }
    }

    fn select_area(&mut self, search: &Search<'_>, centre: Vec3, radius: f32) -> Option<()> {
        self.find_within(search, centre, radius);
        self.rank(search, centre)?;
        self.take(search.max, 0);
        Some(())
    }

    fn select_cone(
        &mut self,
        search: &Search<'_>,
        apex: Vec3,
        half_angle: f32,
        range: f32,
    ) -> Option<()> {
        let direction = self.read().direction(search.scope.frame);
        self.gather([apex; 2], range, search.scope.frame.viewpoint);
        self.touch(search, Some(search.scope.source()), |_, capsule| {
            let touches = capsule.touches_cone(apex, direction, half_angle, range);
            touches.then(|| (capsule.centre().distance(apex), apex.y))
        });
        self.rank(search, apex)?;
        self.take(search.max, 0);
        Some(())
    }

    fn select_rays(
        &mut self,
        search: &Search<'_>,
        from: Vec3,
        [length, width]: [f32; 2],
        spray: &Spray,
        cue: Option<CueTypeId>,
    ) -> Option<()> {
        let scope = search.scope;
        let middle = self.read().direction(scope.frame);
        for ray in 0..spray.count {
            let direction = spray.direction(middle, ray, scope.rng);
            let contact = self.read().cast(from, from + direction * length, 0.0);
            let length = length * contact.map_or(1.0, |contact| contact.fraction);
            let to = from + direction * length;
            self.gather([from, to], width / 2.0, scope.frame.viewpoint);
            self.touch(search, Some(scope.source()), |read, capsule| {
                let fraction = capsule.sweep(from, to, width / 2.0)?;
                let is_thin_and_free = width == 0.0 && contact.is_none();
                (is_thin_and_free || read.is_exposed(capsule, [from, to], fraction))
                    .then(|| (fraction * length, from.lerp(to, fraction).y))
            });
            self.rank(search, from)?;
            let taken = self.take(search.max, ray as u16);
            let last = taken
                .iter()
                .max_by(|a, b| a.distance.total_cmp(&b.distance));
            let (last, spent) = (last.copied(), taken.len() == search.max);
            if let Some(cue_type) = cue {
                let mut cue = self.cue(cue_type, scope.path.turn(Turn::Spawn, ray), scope);
                let stop = last.filter(|_| spent).map_or(length, |last| last.distance);
                cue.point = (from + direction * stop).bounded();
                (cue.target, cue.direction) = (last.map(|last| last.unit), direction);
                self.emit(Event::Cue(cue));
            }
        }
        Some(())
    }

    fn select_chain(&mut self, search: &Search<'_>, targets: usize, range: f32) -> Option<()> {
        let (scope, first) = (search.scope, self.scratch.targets.len());
        let read = self.read();
        let Some(start) = scope.target().and_then(|id| self.state.units.get(id)) else {
            return Some(());
        };
        let mut at = read.whereabouts(start, scope.frame.viewpoint).centre();
        let start = (start.is_alive()
            && start.is_among(search.selection.who, scope.frame.credit.team))
        .then_some(Candidate::new(start.id, at, 0.0, 0.5));
        self.scratch.candidates.clear();
        self.scratch.candidates.extend(start);
        for index in 0..targets {
            self.rank(search, at)?;
            let Some(next) = self.scratch.candidates.first().copied() else {
                break;
            };
            self.scratch.targets.push(next.selected(index, 0));
            at = next.centre;
            if index + 1 == targets || !self.spend(1 + index as u32 / 16) {
                break;
            }
            self.find_within(search, at, range);
            let visited = &self.scratch.targets[first..];
            let is_new = |it: &Candidate| visited.iter().all(|seen| seen.unit != it.unit);
            // A hop is aimed, so it cannot find a hidden unit.
            self.scratch
                .candidates
                .retain(|it| !it.hidden && is_new(it));
        }
        Some(())
    }

    fn select_by_host(
        &mut self,
        search: &Search<'_>,
        centre: Vec3,
        id: HostId,
        with: &[Formula],
    ) -> Option<()> {
        let values = self.read().arguments(id, with, search.scope)?;
        let mut found = std::mem::take(&mut self.scratch.host_targets);
        let call = Call::new(self.read(), id, &values, search.scope);
        self.hooks.select(&call, &mut found);
        let seats = &mut self.scratch.seats;
        seats.clear();
        seats.extend(found.drain(..).filter_map(|id| self.state.units.seat(id)));
        seats.sort_unstable();
        seats.dedup();
        self.scratch.host_targets = found;
        self.touch(search, None, |_, capsule| {
            Some((capsule.centre().distance(centre), capsule.centre().y))
        });
        self.rank(search, centre)?;
        self.take(search.max, 0);
        Some(())
    }

    fn find_within(&mut self, search: &Search<'_>, centre: Vec3, radius: f32) {
        self.gather([centre; 2], radius, search.scope.frame.viewpoint);
        self.touch(search, None, |_, capsule| {
            (capsule.gap(centre) <= radius).then(|| (capsule.centre().distance(centre), centre.y))
        });
    }

    /// Makes candidates of the gathered units for which `test` gives a distance and the height of
    /// the contact.
    fn touch(
        &mut self,
        search: &Search<'_>,
        except: Option<UnitId>,
        test: impl Fn(&Reader<'_>, &Capsule) -> Option<(f32, f32)>,
    ) {
        let mut candidates = std::mem::take(&mut self.scratch.candidates);
        let (read, frame) = (self.read(), search.scope.frame);
        let candidate = |seat: &Seat| {
            let unit = self.unit(*seat);
            let wanted = unit.is_among(search.selection.who, frame.credit.team);
            if !wanted || !unit.is_alive() || except == Some(unit.id) {
                return None;
            }
            let capsule = read.capsule(unit, frame.viewpoint)?;
            let (distance, y) = test(&read, &capsule)?;
            let height = hit_height(&capsule, y);
            Some(Candidate {
                hidden: unit.is_hidden_from(frame.credit.team),
                ..Candidate::new(unit.id, capsule.centre(), distance, height)
            })
        };
        candidates.clear();
        candidates.extend(self.scratch.seats.iter().filter_map(candidate));
        // Looking is work too, or a loop of wide searches for one unit each would go unbounded.
        self.spend(candidates.len() as u32 / 16);
        self.scratch.candidates = candidates;
    }

    /// Applies `sight` and `where`, then sorts by `pick`.
    fn rank(&mut self, search: &Search<'_>, eye: Vec3) -> Option<()> {
        let mut candidates = std::mem::take(&mut self.scratch.candidates);
        let mut known = Some(());
        candidates.retain_mut(|candidate| {
            let rank = self.rank_of(search, eye, candidate);
            known = known.and(rank.map(drop));
            rank.flatten().map(|rank| candidate.rank = rank).is_some()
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
        self.scratch.candidates = candidates;
        known
    }

    /// The inner `None` leaves the candidate out.
    fn rank_of(
        &self,
        search: &Search<'_>,
        eye: Vec3,
        candidate: &Candidate,
    ) -> Option<Option<f64>> {
        let (read, selection) = (self.read(), search.selection);
        if selection.sight && read.cast(eye, candidate.centre, 0.0).is_some() {
            return Some(None);
        }
        let eval = |formula, purpose: u32| {
            let path = search
                .scope
                .path
                .to(candidate.unit)
                .turn(Turn::Hook, purpose);
            let scope = Scope {
                path,
                selected: Some(candidate.selected(0, 0)),
                rng: &Stream::new(path.rng()),
                frame: search.scope.frame,
            };
            read.eval(formula, &scope)
        };
        if selection
            .filter
            .as_ref()
            .map_or(Some(1.0), |f| eval(f, 0))?
            == 0.0
        {
            return Some(None);
        }
        Some(Some(match &selection.pick {
            Pick::Nearest => candidate.distance.into(),
            Pick::Furthest => (-candidate.distance).into(),
            // By unit, so that one more or fewer candidate leaves the order of the rest alone.
            Pick::Random => (mix(search.shuffle, candidate.unit.to_bits().into()) >> 11) as f64,
            Pick::Lowest(formula) => eval(formula, 1)?,
        }))
    }

    fn take(&mut self, max: usize, ray: u16) -> &[Candidate] {
        let scratch = &mut *self.scratch;
        scratch.candidates.truncate(max);
        let taken = scratch.candidates.iter().enumerate();
        scratch
            .targets
            .extend(taken.map(|(index, it)| it.selected(index, ray)));
        &scratch.candidates
    }
}

impl Candidate {
    fn new(unit: UnitId, centre: Vec3, distance: f32, hit_height: f32) -> Self {
        Self {
            unit,
            centre,
            distance,
            hit_height,
            hidden: false,
            rank: 0.0,
        }
    }

    fn selected(&self, index: usize, ray: u16) -> Selected {
        Selected {
            unit: self.unit,
            index: index as u32,
            ray,
            hit_height: self.hit_height,
        }
    }
}
