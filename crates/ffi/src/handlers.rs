//! Checking a game's callbacks against a pack's `[host]` table.

use std::ffi::c_char;

use crate::arguments::{array, check_reserved, text, texts};
use crate::context::{FsContext, guard};
use crate::status::{Error, FS_INVALID_CONTENT, FsStatus, Result};
use crate::values::FsHandle;

/// Which callback of `FsHooks` answers a name.
pub type FsHandlerType = u32;
pub const FS_HANDLER_ACTION: FsHandlerType = 1;
pub const FS_HANDLER_CONDITION: FsHandlerType = 2;
pub const FS_HANDLER_SELECTOR: FsHandlerType = 3;

/// A name that the game's hooks answer.
#[repr(C)]
pub struct FsHandler {
    pub handler_type: FsHandlerType,
    pub name: *const c_char,
    /// The names of the values that it reads.
    pub values: *const *const c_char,
    pub value_count: usize,
    pub reserved: [u64; 2],
}

impl FsHandler {
    /// Its kind, its name and its values.
    ///
    /// # Safety
    /// Its pointers are null or valid.
    unsafe fn read(&self) -> Result<(&str, &str, Vec<&str>)> {
        check_reserved(&self.reserved, "FsHandler")?;
        let kind = match self.handler_type {
            FS_HANDLER_ACTION => "action",
            FS_HANDLER_CONDITION => "condition",
            FS_HANDLER_SELECTOR => "selector",
            other => return Err(Error::unknown_constant("FsHandlerType", other)),
        };
        // SAFETY: the caller vouches for them.
        unsafe {
            Ok((
                kind,
                text(self.name, "name")?,
                texts(self.values, self.value_count, "values")?,
            ))
        }
    }
}

/// Gives `FS_INVALID_CONTENT` unless every action, condition and selector in `[host]` has a handler
/// of its type with the same values. Call it whenever content is loaded. Spare handlers do no harm,
/// and a client needs only the `predictable` ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_rules_check_handlers(
    context: Option<&FsContext>,
    rules: FsHandle,
    handlers: *const FsHandler,
    handler_count: usize,
    only_predictable: bool,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for pointers.
        let handlers: Vec<_> = unsafe {
            let handlers = array(handlers, handler_count, "handlers")?;
            handlers.iter().map(|it| it.read()).collect::<Result<_>>()?
        };
        context.with_rules(rules, |rules| {
            let checked = rules.check_handlers(only_predictable, |kind, name| {
                let found = handlers.iter().find(|it| (it.0, it.1) == (kind, name))?;
                Some(&found.2)
            });
            checked.map_err(|error| Error::new(FS_INVALID_CONTENT, error))
        })
    })
}
