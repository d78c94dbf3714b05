//! Relations, as the host sets and reads them.

use std::collections::BTreeSet;

use super::World;
use super::view::UnitView;
use crate::limits::PAIRS_MAX;
use crate::state::command::{Command, CommandError, QueuedCommand};
use crate::state::ids::UnitId;
use crate::state::relation::Relation;

impl World {
    /// Whether `a` can be given a relation with `b`, counting those that are queued.
    pub(super) fn check_pair(&self, a: UnitId, b: UnitId) -> Result<(), CommandError> {
        for (id, other) in [(a, b), (b, a)] {
            let unit = self.state.units.get(id).ok_or(CommandError::UnknownUnit)?;
            if id == other || unit.summoned.is_some() {
                return Err(CommandError::NotAPair);
            }
            let mut partners = BTreeSet::from_iter(unit.pairs.iter().map(|it| it.0));
            for (first, queued) in &self.commands {
                if let QueuedCommand::Command(Command::SetRelation(second, relation)) = queued
                    && (*first == id || *second == id)
                {
                    let partner = if *first == id { *second } else { *first };
                    match relation {
                        Some(_) => partners.insert(partner),
                        None => partners.remove(&partner),
                    };
                }
            }
            if partners.len() >= PAIRS_MAX && !partners.contains(&other) {
                return Err(CommandError::TooManyPairs);
            }
        }
        Ok(())
    }
}

impl UnitView<'_> {
    /// How it stands to another unit. A client knows of pairs only where its own unit is one of them.
    pub fn relation(&self, other: &UnitView<'_>) -> Relation {
        self.view.read.relation(self.unit.side(), other.unit.side())
    }
}
