//! Finds the units that a shape might touch.

use super::cx::Cx;
use super::history::Viewpoint;
use super::state::{Seat, Units};
use crate::rules::Rules;
use crate::space::{Grid, Vec3};

/// A grid of where units are now, rebuilt only when it is asked after they have moved.
#[derive(Debug, Default)]
pub(crate) struct Nearby {
    grid: Grid,
    fresh: bool,
    /// Units that have jumped or appeared since the grid was built. Every query includes them.
    strays: Vec<Seat>,
}

impl Nearby {
    /// Below this many units, trying each is quicker than keeping a grid.
    const UNITS_MIN: usize = 12;
    const STRAYS_MAX: usize = 32;

    pub fn invalidate(&mut self) {
        self.fresh = false;
    }

    pub fn note_jump(&mut self, seat: Seat) {
        self.fresh &= self.strays.len() < Self::STRAYS_MAX;
        if self.fresh && !self.strays.contains(&seat) {
            self.strays.push(seat);
        }
    }

    /// Pushes each unit that may be within `reach` of the segment, once.
    fn gather(
        &mut self,
        rules: &Rules,
        units: &Units,
        ends: [Vec3; 2],
        reach: f32,
        out: &mut Vec<Seat>,
    ) {
        if !self.fresh {
            self.grid.rebuild(
                0.0,
                units.seats().map(|seat| {
                    let unit = &units[seat];
                    let radius = rules.units[unit.unit_type].radius;
                    (seat.0.into(), unit.position, radius)
                }),
            );
            self.strays.clear();
            self.fresh = true;
        }
        let visit = |key: u32| {
            let seat = Seat(key as u16);
            if !self.strays.contains(&seat) {
                out.push(seat);
            }
        };
        if ends[0] == ends[1] {
            self.grid.near(ends[0], reach, visit);
        } else {
            self.grid.along(ends[0], ends[1], reach, visit);
        }
        out.extend(&self.strays);
    }
}

impl Cx<'_> {
    /// Fills `scratch.seats` with every unit that may be within `reach` of a segment, as seen from
    /// `viewpoint`, in no useful order.
    pub fn gather(&mut self, ends: [Vec3; 2], reach: f32, viewpoint: Option<Viewpoint>) {
        let (units, scratch) = (&self.state.units, &mut *self.scratch);
        scratch.seats.clear();
        // A client's poses have gaps and guesses, so no bound on drift holds for them.
        if self.predicting.is_some() || units.len() < Nearby::UNITS_MIN {
            return scratch.seats.extend(units.seats());
        }
        let drift =
            |seen: Viewpoint| self.history.drift(seen.time, self.state.tick) + scratch.stride;
        let reach = reach + viewpoint.map_or(0.0, drift);
        let out = &mut scratch.seats;
        scratch.nearby.gather(self.rules, units, ends, reach, out);
    }
}
