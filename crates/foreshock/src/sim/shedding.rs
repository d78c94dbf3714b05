//! Keeps each source within its share of objects, delays and summons.
//!
//! Whatever a step makes is made, so a caster never pays for nothing. At the end of the tick, a
//! source with too many loses its least useful ones. Only the server does this.

use rustc_hash::FxBuildHasher;

use super::cx::Cx;
use crate::limits::{
    DELAYS_MAX, DELAYS_PER_SOURCE_MAX, Limit, OBJECTS_MAX, OBJECTS_PER_SOURCE_MAX,
    SUMMONS_PER_SOURCE_MAX, UNITS_MAX,
};
use crate::state::ids::UnitId;
use crate::state::object::Object;
use crate::state::unit::Unit;

/// The items to give up so that no source has more than `per_source`, and all together no more than
/// `total`. The sources with the most lose first, and each loses its items of lowest rank.
fn excess<R: Ord>(
    items: impl Iterator<Item = (UnitId, R)> + Clone,
    per_source: usize,
    total: usize,
) -> Vec<(UnitId, R)> {
    let mut counts = hashbrown::HashMap::<UnitId, usize, FxBuildHasher>::default();
    let (mut all, mut most) = (0, 0);
    for (source, _) in items.clone() {
        let count = counts.entry(source).or_default();
        *count += 1;
        (all, most) = (all + 1, most.max(*count));
    }
    if most <= per_source && all <= total {
        return Vec::new();
    }
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    // An item's depth is how many its source has when that item is the next to go.
    let mut by_depth = Vec::with_capacity(all);
    for (source, rank) in items {
        let depth = counts.entry(source).or_default();
        by_depth.push((std::cmp::Reverse(*depth), rank, source));
        *depth -= 1;
    }
    by_depth.sort_unstable();
    let over = by_depth.partition_point(|it| it.0.0 > per_source);
    by_depth.truncate(over.max(all.saturating_sub(total)));
    by_depth.into_iter().map(|it| (it.2, it.1)).collect()
}

/// Whether [`excess`] could find any. It is asked on every tick of a large match, so it counts by
/// slot, which is quicker and allocates nothing.
fn may_exceed(
    sources: impl ExactSizeIterator<Item = UnitId>,
    [per_source, total]: [usize; 2],
    counts: &mut Vec<u32>,
) -> bool {
    if sources.len() <= per_source || sources.len() > total {
        return sources.len() > total;
    }
    counts.clear();
    sources.map(UnitId::slot).any(|slot| {
        counts.resize(counts.len().max(slot + 1), 0);
        counts[slot] += 1;
        counts[slot] as usize > per_source
    })
}

impl Cx<'_> {
    /// Ends objects at rest before those that move or are carried, and the oldest first.
    pub(crate) fn shed_objects(&mut self) {
        let sources = self.state.objects.iter().map(|it| it.credit.source);
        if !may_exceed(
            sources,
            [OBJECTS_PER_SOURCE_MAX, OBJECTS_MAX],
            &mut self.scratch.counts,
        ) {
            return;
        }
        let rank = |(index, object): (usize, &Object)| {
            let is_active = object.attached.is_some() || !object.trajectory.is_still();
            (object.credit.source, (is_active, index))
        };
        let live = self
            .state
            .objects
            .iter()
            .enumerate()
            .filter(|it| !it.1.ended);
        for (source, (_, index)) in excess(live.map(rank), OBJECTS_PER_SOURCE_MAX, OBJECTS_MAX) {
            self.report_limit(Limit::Objects, source);
            self.begin_chain();
            self.end_object(index, self.now());
        }
    }

    /// Drops the oldest delays.
    pub(super) fn shed_delays(&mut self) {
        let sources = self.state.delays.iter().map(|it| it.frame.credit.source);
        if !may_exceed(
            sources,
            [DELAYS_PER_SOURCE_MAX, DELAYS_MAX],
            &mut self.scratch.counts,
        ) {
            return;
        }
        let delays = self.state.delays.iter().enumerate();
        let ranked = delays.map(|(index, it)| (it.frame.credit.source, (it.made, index)));
        let excess = excess(ranked, DELAYS_PER_SOURCE_MAX, DELAYS_MAX);
        if excess.is_empty() {
            return;
        }
        let mut kept = vec![true; self.state.delays.len()];
        for (source, (_, index)) in excess {
            self.report_limit(Limit::Delays, source);
            kept[index] = false;
        }
        let mut kept = kept.into_iter();
        self.state.delays.retain(|_| kept.next() == Some(true));
    }

    /// Removes dead summons before living ones, and the oldest first.
    pub(super) fn shed_summons(&mut self) {
        let summoned = self.scratch.unit.take_has_summoned();
        if !summoned || self.state.units.len() <= SUMMONS_PER_SOURCE_MAX {
            return;
        }
        let rank = |unit: &Unit| {
            let summoned = unit.summoned?;
            Some((summoned.root_owner, (unit.is_alive(), summoned.at, unit.id)))
        };
        let summons = self.state.units.iter().filter_map(rank);
        for (owner, (.., unit)) in excess(summons, SUMMONS_PER_SOURCE_MAX, UNITS_MAX) {
            self.report_limit(Limit::Summons, owner);
            self.remove_unit(unit);
        }
    }
}
