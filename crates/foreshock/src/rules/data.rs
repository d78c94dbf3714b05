//! A pack's tables of numbers and its named formulas.
//!
//! A running match needs only [`Curve`]. The rest is kept so that a query can be compiled later.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::formula::{Type, finite};
use super::table::LetId;

/// One column of a table whose keys are numbers, as a function of the key.
#[derive(Debug, PartialEq)]
pub(crate) struct Curve {
    /// The table's name and the column's, as `lookup` is given them.
    pub name: Box<str>,
    /// Keys and values, in order of key. There is at least one.
    pub points: Box<[(f64, f64)]>,
}

impl Curve {
    /// Interpolates between the two nearest rows. Past either end it takes that end's value.
    pub fn at(&self, key: f64) -> f64 {
        let after = self.points.partition_point(|point| point.0 <= key);
        let (low_key, low) = self.points[after.saturating_sub(1)];
        match self.points.get(after) {
            Some(&(high_key, high)) if after > 0 => {
                finite(low + (high - low) * (key - low_key) / (high_key - low_key))
            }
            _ => low,
        }
    }
}

/// A `[table.NAME]`. Names of rows and columns are in lower case.
#[derive(Debug)]
pub(crate) struct DataTable {
    /// The index of each row whose key is a name.
    pub named_rows: BTreeMap<Box<str>, usize>,
    /// The type of the keys that are not names.
    pub key_type: Type,
    /// Each row's file and line, for messages.
    pub row_places: Vec<String>,
    /// A column that holds text has the reason why it cannot be read.
    pub columns: BTreeMap<Box<str>, Result<Column, String>>,
}

#[derive(Debug)]
pub(crate) struct Column {
    pub value_type: Type,
    /// By row. An empty cell is `None`.
    pub cells: Vec<Option<f64>>,
    /// The column by number, or the reason why it cannot be read that way.
    pub curve: Result<Arc<Curve>, String>,
}

/// A `[formula.NAME]`. It is kept as text, because it is checked anew wherever it is called.
#[derive(Debug)]
pub(crate) struct NamedFormula {
    /// Each parameter's name, and the hidden `let` that holds its argument during a call.
    pub parameters: Box<[(Box<str>, LetId)]>,
    pub text: Box<str>,
}
