//! What each word of a value's state means. A saved world stores this beside the words, so that a
//! later release, or other content, can still read them.

use crate::rules::Rules;

/// The names that one kind of id stands for.
#[derive(Clone, Copy)]
pub(crate) struct Catalogue {
    pub kind: &'static str,
    /// In the order of the ids.
    pub names: fn(&Rules) -> Vec<String>,
}

/// The meaning of one word.
#[derive(Clone, Copy)]
pub(crate) enum Word {
    Number,
    Id(Catalogue),
    /// Four ids of 16 bits, each plus one, with 0 for none.
    PackedIds(Catalogue),
}

/// How a value is laid out in words.
pub(crate) enum Shape {
    Word(Word),
    /// Whether it is there, and then the value.
    Option(&'static Shape),
    Array(&'static Shape, usize),
    /// Plain numbers with these names.
    Numbers(&'static [&'static str]),
    Record(&'static [(&'static str, Shape)]),
}

impl Shape {
    pub const NUMBER: Self = Self::Word(Word::Number);

    /// Every word in order, with its path, such as `.credit.ability.some`.
    pub fn columns(&self) -> Vec<(String, Word)> {
        let mut columns = Vec::new();
        self.add_columns(String::new(), &mut columns);
        columns
    }

    fn add_columns(&self, path: String, columns: &mut Vec<(String, Word)>) {
        let mut add = |shape: &Self, name: &dyn std::fmt::Display| {
            shape.add_columns(format!("{path}.{name}"), columns);
        };
        match *self {
            Self::Word(word) => columns.push((path, word)),
            Self::Option(value) => {
                add(&Self::NUMBER, &"is_some");
                add(value, &"some");
            }
            Self::Array(item, length) => (0..length).for_each(|index| add(item, &index)),
            Self::Numbers(names) => names.iter().for_each(|name| add(&Self::NUMBER, name)),
            Self::Record(fields) => fields.iter().for_each(|(name, field)| add(field, name)),
        }
    }
}
