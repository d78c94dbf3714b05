//! Looking up definitions, in rules or in whatever has a view.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use foreshock::content::suggest;
use foreshock::{
    AbilityId, BotId, CueTypeId, DamageTypeId, Definition, EffectTypeId, Meta, ObjectTypeId,
    OutcomeId, PartId, ResourceId, Rules, SavedUnit, StatId, TagId, UnitTypeId,
};

use crate::arguments::{Buffer, text};
use crate::context::{FsContext, answer, guard};
use crate::status::{Error, FS_NOT_FOUND, FsStatus, Result};
use crate::values::{FsHandle, FsId, id_in, id_out, no_definition};

/// A sort of definition. Each has its own ids.
pub type FsTable = u32;
pub const FS_TABLE_STAT: FsTable = 0;
pub const FS_TABLE_RESOURCE: FsTable = 1;
pub const FS_TABLE_TAG: FsTable = 2;
pub const FS_TABLE_DAMAGE_TYPE: FsTable = 3;
pub const FS_TABLE_UNIT_TYPE: FsTable = 4;
pub const FS_TABLE_ABILITY: FsTable = 5;
pub const FS_TABLE_OBJECT_TYPE: FsTable = 6;
pub const FS_TABLE_EFFECT_TYPE: FsTable = 7;
pub const FS_TABLE_CUE_TYPE: FsTable = 8;
/// The names that `cancel` steps give to hits.
pub const FS_TABLE_OUTCOME: FsTable = 9;
pub const FS_TABLE_BOT: FsTable = 10;
/// The names of units' `parts`.
pub const FS_TABLE_PART: FsTable = 11;

/// What a key of a `meta` table holds.
pub type FsMetaType = u32;
pub const FS_META_ABSENT: FsMetaType = 0;
/// `number` is 0 or 1.
pub const FS_META_FLAG: FsMetaType = 1;
pub const FS_META_NUMBER: FsMetaType = 2;
pub const FS_META_TEXT: FsMetaType = 3;
/// `number` is its length.
pub const FS_META_LIST: FsMetaType = 4;
/// `number` is its length.
pub const FS_META_TABLE: FsMetaType = 5;

/// One value of a definition's `meta`.
#[repr(C)]
pub struct FsMeta {
    pub meta_type: FsMetaType,
    pub number: f64,
    /// Empty unless the value is text.
    pub text: *const c_char,
    pub reserved: [u64; 1],
}

/// Calls a function that is generic over the sort of definition.
macro_rules! in_table {
    ($table:expr, $function:ident($($argument:expr),*)) => {
        match $table {
            FS_TABLE_STAT => $function::<StatId>($($argument),*),
            FS_TABLE_RESOURCE => $function::<ResourceId>($($argument),*),
            FS_TABLE_TAG => $function::<TagId>($($argument),*),
            FS_TABLE_DAMAGE_TYPE => $function::<DamageTypeId>($($argument),*),
            FS_TABLE_UNIT_TYPE => $function::<UnitTypeId>($($argument),*),
            FS_TABLE_ABILITY => $function::<AbilityId>($($argument),*),
            FS_TABLE_OBJECT_TYPE => $function::<ObjectTypeId>($($argument),*),
            FS_TABLE_EFFECT_TYPE => $function::<EffectTypeId>($($argument),*),
            FS_TABLE_CUE_TYPE => $function::<CueTypeId>($($argument),*),
            FS_TABLE_OUTCOME => $function::<OutcomeId>($($argument),*),
            FS_TABLE_BOT => $function::<BotId>($($argument),*),
            FS_TABLE_PART => $function::<PartId>($($argument),*),
            other => Err(Error::unknown_constant("FsTable", other)),
        }
    };
}

/// The id, if these rules have it.
pub(crate) fn defined<I: Definition>(rules: &Rules, id: FsId) -> Result<I> {
    let found = Some(id_in::<I>(id)?).filter(|it| it.index() < rules.all::<I>().len());
    found.ok_or_else(|| no_definition(id))
}

fn count<I: Definition>(rules: &Rules) -> Result<u32> {
    Ok(rules.all::<I>().len() as u32)
}

fn find<I: Definition>(rules: &Rules, name: &str) -> Result<FsId> {
    rules.find::<I>(name).map(id_out).ok_or_else(|| {
        let near = suggest(name, rules.all::<I>().map(|id| rules.name(id)));
        let help = near.map_or(String::new(), |near| format!("; did you mean `{near}`?"));
        Error::new(FS_NOT_FOUND, format_args!("`{name}` is not defined{help}"))
    })
}

fn describe<I: Definition>(rules: &Rules, id: FsId) -> Result<(&str, &Meta)> {
    defined::<I>(rules, id).map(|id| (rules.name(id), rules.meta(id)))
}

fn descend<'a>(meta: &'a Meta, key: &str) -> &'a Meta {
    match (meta, key.parse::<usize>()) {
        (Meta::List(list), Ok(index)) => list.get(index).unwrap_or(&Meta::Absent),
        _ => meta.get(key),
    }
}

/// Identifies the behaviour of the content. Here and in the other `fs_rules` functions, `rules` may
/// also be anything with a view, which is how a client reads the rules that it downloaded.
#[unsafe(no_mangle)]
pub extern "C" fn fs_rules_hash(
    context: Option<&FsContext>,
    rules: FsHandle,
    out: Option<&mut MaybeUninit<u64>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with_rules(rules, |rules| Ok(rules.hash()))
    })
}

/// How many definitions a table has. Their ids run from 1 to this.
#[unsafe(no_mangle)]
pub extern "C" fn fs_rules_count(
    context: Option<&FsContext>,
    rules: FsHandle,
    table: FsTable,
    out: Option<&mut MaybeUninit<u32>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with_rules(rules, |rules| in_table!(table, count(rules)))
    })
}

/// The id of the definition with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_rules_find(
    context: Option<&FsContext>,
    rules: FsHandle,
    table: FsTable,
    name: *const c_char,
    out: Option<&mut MaybeUninit<FsId>>,
) -> FsStatus {
    answer(context, out, |context| {
        // SAFETY: the header's rule for text.
        let name = unsafe { text(name, "name") }?;
        context.with_rules(rules, |rules| in_table!(table, find(rules, name)))
    })
}

/// The name of a definition.
#[unsafe(no_mangle)]
pub extern "C" fn fs_rules_name(
    context: Option<&FsContext>,
    rules: FsHandle,
    table: FsTable,
    id: FsId,
    out: Option<&mut MaybeUninit<*const c_char>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with_rules(rules, |rules| {
            let (name, _) = in_table!(table, describe(rules, id))?;
            Ok(context.intern(name))
        })
    })
}

/// One value of a definition's `meta`, by a path such as "icon" or "sounds.0.file".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_rules_meta(
    context: Option<&FsContext>,
    rules: FsHandle,
    table: FsTable,
    id: FsId,
    path: *const c_char,
    out: Option<&mut MaybeUninit<FsMeta>>,
) -> FsStatus {
    answer(context, out, |context| {
        // SAFETY: the header's rule for text.
        let path = unsafe { text(path, "path") }?;
        context.with_rules(rules, |rules| {
            let (_, meta) = in_table!(table, describe(rules, id))?;
            let meta = path.split('.').fold(meta, descend);
            let (meta_type, number) = match meta {
                Meta::Flag(flag) => (FS_META_FLAG, u8::from(*flag).into()),
                Meta::Number(number) => (FS_META_NUMBER, *number),
                Meta::Text(_) => (FS_META_TEXT, 0.0),
                Meta::List(list) => (FS_META_LIST, list.len() as f64),
                Meta::Table(table) => (FS_META_TABLE, table.len() as f64),
                _ => (FS_META_ABSENT, 0.0),
            };
            Ok(FsMeta {
                meta_type,
                number,
                text: context.intern(meta.text().unwrap_or_default()),
                reserved: [0; _],
            })
        })
    })
}

/// Writes the content as one TOML document, with its zero byte. It loads to the same hash and ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_rules_to_toml(
    context: Option<&FsContext>,
    rules: FsHandle,
    items: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        context.with_rules(rules, |rules| buffer.text(rules.to_toml()))
    })
}

/// Writes the names in a text of `fs_world_export` that the rules lack, and that an import so leaves
/// out, each followed by a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_rules_unknown_names(
    context: Option<&FsContext>,
    rules: FsHandle,
    saved_unit: *const c_char,
    items: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        // SAFETY: the header's rule for text.
        let saved = unsafe { text(saved_unit, "saved_unit") }?;
        let saved = SavedUnit::from_json(saved).map_err(Error::invalid)?;
        context.with_rules(rules, |rules| buffer.names(saved.unknown_names(rules)))
    })
}
