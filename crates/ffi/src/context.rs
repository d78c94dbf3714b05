//! The context: owner of every handle, and the guard around every call.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{self, NonNull};
use std::rc::Rc;
use std::sync::{Mutex, TryLockError};

use rustc_hash::FxHashMap;

use crate::arguments::{c_string, required};
use crate::scope::HookScope;
use crate::settings::SettingsLists;
use crate::status::{Error, FS_BUSY, FS_NULL, FS_OK, FS_PANIC, FS_STALE_HANDLE, FsStatus, Result};
use crate::values::{FsHandle, FsValue, FsValues};

/// The release that this header is from: major * 1,000,000 + minor * 1,000 + patch. A library whose
/// `fs_version` is at least this will do.
pub const FS_VERSION: u32 = 1000;

/// Owns everything else. The library has no other state.
pub struct FsContext {
    /// The mutex is not for threads: it refuses re-entry, and remembers a panic.
    objects: RefCell<FxHashMap<FsHandle, Rc<Mutex<dyn Any>>>>,
    /// The callbacks under way, innermost last. Each pointer leads into the frame of a `lend`.
    scopes: RefCell<Vec<(FsHandle, NonNull<RefCell<HookScope<'static>>>)>>,
    texts: RefCell<FxHashMap<Box<str>, CString>>,
    last_error: RefCell<CString>,
    /// The bytes of the last message that was polled.
    pub(crate) message: RefCell<Vec<u8>>,
    /// The lists of the last settings that were read.
    pub(crate) settings_lists: RefCell<SettingsLists>,
    handles_given: Cell<u64>,
    calls_under_way: Cell<u32>,
}

/// Runs the body of an exported function.
pub(crate) fn guard(
    context: Option<&FsContext>,
    body: impl FnOnce(&FsContext) -> Result,
) -> FsStatus {
    let Some(context) = context else {
        return FS_NULL;
    };
    context.calls_under_way.update(|calls| calls + 1);
    let outcome = catch_unwind(AssertUnwindSafe(|| body(context)));
    context.calls_under_way.update(|calls| calls - 1);
    match outcome.unwrap_or_else(|panic| Err(panicked(&*panic))) {
        Ok(()) => FS_OK,
        Err(error) => context.fail(&error),
    }
}

/// Runs the body of an exported function that has one answer, unless there is nowhere to put it.
pub(crate) fn answer<T>(
    context: Option<&FsContext>,
    out: Option<&mut MaybeUninit<T>>,
    body: impl FnOnce(&FsContext) -> Result<T>,
) -> FsStatus {
    guard(context, |context| {
        let out = required(out, "out")?;
        out.write(body(context)?);
        Ok(())
    })
}

fn panicked(panic: &(dyn Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied());
    let text = text.unwrap_or("no message");
    Error::new(FS_PANIC, format_args!("a bug in Foreshock: {text}"))
}

/// A type that a handle can refer to. `NAME` describes it in errors.
pub(crate) trait Object: Any {
    const NAME: &str;
}

impl FsContext {
    fn fail(&self, error: &Error) -> FsStatus {
        self.last_error.replace(c_string(&error.message));
        error.status
    }

    /// Counts up from a scramble of the context's address, so that the handles of two living
    /// contexts lie far apart.
    fn next_handle(&self) -> FsHandle {
        let start = (ptr::from_ref(self).addr() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 1;
        self.handles_given.update(|given| given + 1);
        start + self.handles_given.get()
    }

    pub(crate) fn insert(&self, object: impl Object) -> FsHandle {
        let (handle, object) = (self.next_handle(), Rc::new(Mutex::new(object)));
        self.objects.borrow_mut().insert(handle, object);
        handle
    }

    fn object(&self, handle: FsHandle) -> Result<Rc<Mutex<dyn Any>>> {
        let object = self.objects.borrow().get(&handle).cloned();
        object.ok_or_else(|| match handle {
            0 => Error::null("handle"),
            _ if self.is_scope(handle) => Error::wrong_handle("anything that outlives a callback"),
            _ => Error::new(FS_STALE_HANDLE, "the handle names nothing in this context"),
        })
    }

    /// Gives `body` sole use of an object of any sort.
    pub(crate) fn with_any<R>(
        &self,
        handle: FsHandle,
        body: impl FnOnce(&mut dyn Any) -> Result<R>,
    ) -> Result<R> {
        match self.object(handle)?.try_lock() {
            Ok(mut object) => body(&mut *object),
            Err(TryLockError::WouldBlock) => Err(Error::busy()),
            Err(TryLockError::Poisoned(_)) => {
                Err(Error::new(FS_PANIC, "an earlier panic broke this handle"))
            }
        }
    }

    pub(crate) fn with<T: Object, R>(
        &self,
        handle: FsHandle,
        body: impl FnOnce(&mut T) -> Result<R>,
    ) -> Result<R> {
        self.with_any(handle, |object| {
            let object = object.downcast_mut();
            body(object.ok_or_else(|| Error::wrong_handle(T::NAME))?)
        })
    }

    /// Gives `scope` a handle for as long as `callback` runs.
    pub(crate) fn lend<R>(&self, scope: HookScope<'_>, callback: impl FnOnce(FsHandle) -> R) -> R {
        struct Revoke<'a>(&'a FsContext);
        impl Drop for Revoke<'_> {
            fn drop(&mut self) {
                self.0.scopes.borrow_mut().pop();
            }
        }
        let (handle, scope) = (self.next_handle(), RefCell::new(scope));
        let pointer = NonNull::from(&scope).cast();
        self.scopes.borrow_mut().push((handle, pointer));
        let _revoke = Revoke(self);
        callback(handle)
    }

    pub(crate) fn is_scope(&self, handle: FsHandle) -> bool {
        self.scopes.borrow().iter().any(|scope| scope.0 == handle)
    }

    pub(crate) fn with_scope<R>(
        &self,
        handle: FsHandle,
        body: impl FnOnce(&mut HookScope<'_>) -> Result<R>,
    ) -> Result<R> {
        let found = self
            .scopes
            .borrow()
            .iter()
            .copied()
            .find(|it| it.0 == handle);
        let Some((_, pointer)) = found else {
            self.object(handle)?;
            return Err(Error::wrong_handle("a callback"));
        };
        // SAFETY: `lend` pops the pointer before its frame ends, and that frame is below this
        // one. `body` must accept any lifetime, so it can keep nothing as `'static`.
        let scope = unsafe { pointer.as_ref() };
        body(&mut *scope.try_borrow_mut().map_err(|_| Error::busy())?)
    }

    /// A copy for C that lasts as long as the context. Equal texts share one address.
    pub(crate) fn intern(&self, text: &str) -> *const c_char {
        let mut texts = self.texts.borrow_mut();
        match texts.get(text) {
            Some(copy) => copy.as_ptr(),
            None => texts.entry(text.into()).or_insert(c_string(text)).as_ptr(),
        }
    }

    /// Named numbers for C, with their names interned.
    pub(crate) fn values<'a>(&self, from: impl Iterator<Item = (&'a str, f64)>) -> FsValues {
        let mut values = FsValues::default();
        for (place, (name, value)) in values.items.iter_mut().zip(from) {
            let name = self.intern(name);
            *place = FsValue { name, value };
            values.count += 1;
        }
        values
    }
}

/// The release of the library, in the form of `FS_VERSION`.
#[unsafe(no_mangle)]
pub extern "C" fn fs_version() -> u32 {
    FS_VERSION
}

/// Makes an empty context.
#[unsafe(no_mangle)]
pub extern "C" fn fs_context_create() -> *mut FsContext {
    Box::into_raw(Box::new(FsContext {
        objects: RefCell::default(),
        scopes: RefCell::default(),
        texts: RefCell::default(),
        last_error: RefCell::default(),
        message: RefCell::default(),
        settings_lists: RefCell::default(),
        handles_given: Cell::new(0),
        calls_under_way: Cell::new(0),
    }))
}

/// Frees a context and all that it owns. Like any freed pointer, it must not be used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_context_destroy(context: *mut FsContext) -> FsStatus {
    // SAFETY: the pointer is null or valid.
    match unsafe { context.as_ref() } {
        None => FS_NULL,
        Some(context) if context.calls_under_way.get() > 0 => context.fail(&Error::new(
            FS_BUSY,
            "a callback cannot destroy its context",
        )),
        Some(_) => {
            // SAFETY: it came from `fs_context_create`, and no call is using it.
            drop(unsafe { Box::from_raw(context) });
            FS_OK
        }
    }
}

/// Why the last call that failed did so, for a person to read. Never null; valid until the next
/// failure.
#[unsafe(no_mangle)]
pub extern "C" fn fs_last_error(context: Option<&FsContext>) -> *const c_char {
    context.map_or(c"`context` is null".as_ptr(), |context| {
        context.last_error.borrow().as_ptr()
    })
}

/// Frees what a handle names. What was made from it lives on, so any order will do.
#[unsafe(no_mangle)]
pub extern "C" fn fs_destroy(context: Option<&FsContext>, handle: FsHandle) -> FsStatus {
    guard(context, |context| {
        if let Err(TryLockError::WouldBlock) = context.object(handle)?.try_lock() {
            return Err(Error::busy());
        }
        context.objects.borrow_mut().remove(&handle);
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Object for u8 {
        const NAME: &str = "a byte";
    }

    #[test]
    fn a_panic_becomes_a_status_and_breaks_only_its_handle() {
        let pointer = fs_context_create();
        // SAFETY: just made, and freed after the last use.
        let context = unsafe { &*pointer };
        let (broken, sound) = (context.insert(0_u8), context.insert(1_u8));
        let divide = |handle| {
            guard(Some(context), |context| {
                context.with(handle, |byte: &mut u8| Ok(_ = 1 / *byte))
            })
        };
        assert_eq!(divide(broken), FS_PANIC);
        let message = context.last_error.borrow().clone().into_string().unwrap();
        assert!(message.contains("divide by zero"), "{message}");
        let touch = |context: &FsContext| context.with(broken, |_: &mut u8| Ok(()));
        assert_eq!(guard(Some(context), touch), FS_PANIC);
        assert_eq!(divide(sound), FS_OK);
        assert_eq!(fs_destroy(Some(context), broken), FS_OK);
        // SAFETY: as above.
        assert_eq!(unsafe { fs_context_destroy(pointer) }, FS_OK);
    }

    #[test]
    fn the_version_is_the_package_s() {
        let parts = env!("CARGO_PKG_VERSION").split(['.', '-']).take(3);
        let number = parts.fold(0, |sum, part| sum * 1000 + part.parse::<u32>().unwrap());
        assert_eq!(fs_version(), number);
    }
}
