//! Finds the units near a bot.

use foreshock::{UnitId, UnitView, View};

use super::steer::{Flat, distance, flat};

/// The side of a cell, in metres.
const CELL: f32 = 12.0;
/// Among fewer units than this, looking at all of them is quicker.
const SORTED_FROM: usize = 128;

/// Units sorted by the cell that they were last seen in. An empty one, such as a client's bot has,
/// stands for looking at every unit.
#[derive(Clone, Debug, Default)]
pub struct Crowd(Vec<([i32; 2], UnitId)>);

fn cell(point: Flat, offset: f32) -> [i32; 2] {
    point.map(|axis| ((axis + offset) / CELL).floor() as i32)
}

impl Crowd {
    pub fn survey(&mut self, view: &View) {
        self.0.clear();
        if view.units().nth(SORTED_FROM).is_some() {
            let units = view.units();
            (self.0).extend(units.map(|unit| (cell(flat(unit.position()), 0.0), unit.id())));
            self.0.sort_unstable();
        }
    }

    /// Whether a search costs less the smaller its radius is.
    pub fn is_sorted(&self) -> bool {
        !self.0.is_empty()
    }

    /// Of the units within `radius` of `centre` that fit, the one with the lowest score.
    pub fn lowest<'v>(
        &self,
        view: &View<'v>,
        (centre, radius): (Flat, f32),
        fits: impl Fn(&UnitView) -> bool,
        score: impl Fn(&UnitView) -> f32,
    ) -> Option<UnitView<'v>> {
        let (low, high) = (cell(centre, -radius), cell(centre, radius));
        let row = |x| {
            let rest = &self.0[self.0.partition_point(|entry| entry.0 < [x, low[1]])..];
            rest.iter().take_while(move |entry| entry.0 <= [x, high[1]])
        };
        let rows = self.is_sorted().then(|| (low[0]..=high[0]).flat_map(row));
        let sorted = rows
            .into_iter()
            .flatten()
            .filter_map(|entry| view.unit(entry.1));
        let all = (!self.is_sorted())
            .then(|| view.units())
            .into_iter()
            .flatten();
        (sorted.chain(all))
            .filter(|unit| fits(unit) && distance(centre, flat(unit.position())) <= radius)
            .map(|unit| (score(&unit), unit))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|best| best.1)
    }
}
