//! What a name may be, and what to say when one is unknown.

use super::diagnostics::report::{Report, Span};
use super::diagnostics::suggest::similar;
use crate::limits::NAME_BYTES_MAX;
use crate::rules::Rules;
use crate::rules::table::{
    AbilityId, BotId, DamageTypeId, Definition, EffectTypeId, LaneId, LetId, ObjectTypeId,
    ResourceId, StatId, TagId, UnitTypeId,
};

/// An id of something that has a `[SECTION.NAME]` table.
pub(super) trait SectionId: Definition {
    const SECTION: &'static str;
}

macro_rules! sections {
    ($($id:ty => $section:literal,)*) => {$(
        impl SectionId for $id {
            const SECTION: &'static str = $section;
        }
    )*};
}

sections! {
    StatId => "stat",
    ResourceId => "resource",
    TagId => "tag",
    DamageTypeId => "damage",
    UnitTypeId => "unit",
    AbilityId => "ability",
    ObjectTypeId => "object",
    EffectTypeId => "effect",
    LaneId => "lane",
    BotId => "bot",
}

pub(super) fn is_name_char(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Whether it is a valid name. If not, the error has been reported.
pub(super) fn check_name(name: &str, span: Span, report: &mut Report) -> bool {
    if name.len() > NAME_BYTES_MAX {
        report.error(
            span,
            format!("a name may be at most {NAME_BYTES_MAX} bytes long"),
            (),
        );
    } else if name.is_empty() || !name.chars().all(is_name_char) {
        let fixed = name.trim().replace(|letter| !is_name_char(letter), "_");
        let help = (!fixed.is_empty()).then(|| format!("try `{fixed}`"));
        let message = format!("`{name}` is not a name: names are letters, digits and `_`");
        report.error(span, message, help);
    } else {
        return true;
    }
    false
}

/// Whether a word, in a place that takes an ability, is meant as the name of one and not as a
/// value that holds one. A misspelt name is meant as a name too.
pub(super) fn means_an_ability(rules: &Rules, word: &str) -> bool {
    let is_value = rules.find::<LetId>(word).is_some() || word.eq_ignore_ascii_case("ability");
    rules.find::<AbilityId>(word).is_some() || !is_value
}

/// Every name of one kind.
pub(super) fn all<I: Definition>(rules: &Rules) -> impl Iterator<Item = &str> {
    rules.all::<I>().map(|id| rules.name(id))
}

/// The message for a name that is not in its section.
pub(super) fn unknown<I: SectionId>(name: &str) -> String {
    let noun = I::SECTION.replace("damage", "damage type");
    format!("unknown {noun} `{name}`")
}

/// What to do about a name that is not in its section.
pub(super) fn advice<I: SectionId>(rules: &Rules, name: &str) -> String {
    similar(name, all::<I>(rules)).unwrap_or_else(|| {
        let define = format!("define it with `[{}.{name}]`", I::SECTION);
        match section_of(rules, name) {
            Some(other) => format!("there is only `[{other}.{name}]`; {define}"),
            None => define,
        }
    })
}

/// A section that defines this name, if any does.
pub(super) fn section_of(rules: &Rules, name: &str) -> Option<&'static str> {
    fn within<I: SectionId>(rules: &Rules, name: &str) -> Option<&'static str> {
        rules.find::<I>(name).map(|_| I::SECTION)
    }
    within::<StatId>(rules, name)
        .or(within::<ResourceId>(rules, name))
        .or(within::<EffectTypeId>(rules, name))
        .or(within::<TagId>(rules, name))
        .or(within::<DamageTypeId>(rules, name))
        .or(within::<ObjectTypeId>(rules, name))
        .or(within::<AbilityId>(rules, name))
        .or(within::<UnitTypeId>(rules, name))
}
