//! What definitions and units are called in a recording.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::format::{Name, Unit};
use crate::limits::{NAME_BYTES_MAX, RECORDED_NAMES_MAX, UNITS_MAX};

/// This many units keep their labels after leaving, because an effect or object can outlive its
/// source.
const DEPARTED_MAX: usize = 4_096;
const LABELS_MAX: usize = 2 * UNITS_MAX + DEPARTED_MAX;

/// Text from a file, with nothing in it that a terminal would act on.
pub(super) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub(super) fn shortened(text: &str, bytes_max: usize) -> &str {
    &text[..text.floor_char_boundary(bytes_max)]
}

fn tidy(name: &str) -> Arc<str> {
    printable(shortened(name, NAME_BYTES_MAX)).into()
}

/// The names of definitions, in the order of their first use.
#[derive(Clone, Default)]
pub(super) struct Names {
    pub list: Vec<Arc<str>>,
    places: BTreeMap<Arc<str>, u32>,
}

impl Names {
    /// The index of a name, which is added if it is new. A recorder uses this.
    pub fn intern(&mut self, name: &str) -> Name {
        if let Some(place) = self.places.get(name) {
            return Name(*place);
        }
        let (name, place) = (Arc::<str>::from(name), self.list.len() as u32);
        self.list.push(name.clone());
        self.places.insert(name, place);
        Name(place)
    }

    pub fn is_full(&self) -> bool {
        self.list.len() >= RECORDED_NAMES_MAX
    }

    /// Adds a name that was read from a file.
    pub fn push(&mut self, name: &str) {
        debug_assert!(!self.is_full());
        self.list.push(tidy(name));
    }

    pub fn get(&self, name: Name) -> Arc<str> {
        let found = self.list.get(name.0 as usize);
        found.map_or_else(|| "?".into(), Arc::clone)
    }
}

/// The labels of units. One that the host did not label is its type and a count, as in `wolf#2`.
#[derive(Clone, Default)]
pub(super) struct Labels {
    labels: BTreeMap<Unit, Arc<str>>,
    counts: BTreeMap<Arc<str>, u64>,
    departed: VecDeque<Unit>,
}

impl Labels {
    pub fn set(&mut self, unit: Unit, label: &str) {
        if self.labels.len() < LABELS_MAX {
            self.labels.insert(unit, tidy(label));
        }
    }

    pub fn arrive(&mut self, unit: Unit, unit_type: Arc<str>) {
        if !self.knows(unit) && self.counts.len() < RECORDED_NAMES_MAX {
            let count = self.counts.entry(unit_type.clone()).or_default();
            *count += 1;
            let label = format!("{unit_type}#{count}");
            self.set(unit, &label);
        }
    }

    pub fn depart(&mut self, unit: Unit) {
        self.departed.push_back(unit);
        if self.departed.len() > DEPARTED_MAX
            && let Some(oldest) = self.departed.pop_front()
        {
            self.labels.remove(&oldest);
        }
    }

    pub fn knows(&self, unit: Unit) -> bool {
        self.labels.contains_key(&unit)
    }

    pub fn get(&self, unit: Unit) -> Arc<str> {
        let found = self.labels.get(&unit);
        found.map_or_else(|| format!("unit#{unit:x}").into(), Arc::clone)
    }
}
