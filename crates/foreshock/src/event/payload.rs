use core::any::{Any, TypeId};

/// Data that travels with one kind of event, and is looked up by its type.
///
/// An empty `impl` is enough. A payload that extends another can stand in for it:
///
/// ```
/// use foreshock::event::Payload;
/// use std::any::{Any, TypeId};
///
/// struct Collision { speed: f32 }
/// impl Payload for Collision {}
///
/// struct Ricochet { collision: Collision, bounces: u8 }
/// impl Payload for Ricochet {
///     fn offer(&self, wanted: TypeId) -> Option<&dyn Any> {
///         (wanted == TypeId::of::<Collision>()).then_some(&self.collision)
///     }
/// }
/// ```
pub trait Payload: Any {
    /// Lends a value of the `wanted` type. Asked only if the event has no payload of that very type.
    fn offer(&self, wanted: TypeId) -> Option<&dyn Any> {
        let _ = wanted;
        None
    }
}

/// At most one payload of each type, in the order added.
///
/// A `SmallVec` would make events invariant in `'a`, and then a fork could not take a payload that
/// lives less long than its parent's.
#[derive(Default)]
pub(super) struct Payloads<'a> {
    inline: [Option<&'a dyn Payload>; 4],
    spilled: Vec<&'a dyn Payload>,
}

impl<'a> Payloads<'a> {
    #[inline(always)]
    pub(super) fn add(&mut self, payload: &'a dyn Payload) {
        for slot in &mut self.inline {
            if slot.is_none_or(|held| same_type(held, payload)) {
                *slot = Some(payload);
                return;
            }
        }
        self.spill(payload);
    }

    #[cold]
    fn spill(&mut self, payload: &'a dyn Payload) {
        match self.spilled.iter().position(|&p| same_type(p, payload)) {
            Some(index) => self.spilled[index] = payload,
            None => self.spilled.push(payload),
        }
    }

    #[inline]
    pub(super) fn get<T: Any>(&self) -> Option<&'a T> {
        self.iter()
            .find_map(|payload| (payload as &dyn Any).downcast_ref())
            .or_else(|| self.offered())
    }

    fn offered<T: Any>(&self) -> Option<&'a T> {
        self.iter()
            .find_map(|payload| payload.offer(TypeId::of::<T>())?.downcast_ref())
    }

    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = &'a dyn Payload> {
        let inline = self.inline.iter().map_while(|slot| *slot);
        inline.chain(self.spilled.iter().copied())
    }
}

impl Clone for Payloads<'_> {
    /// Every fork comes through here, and cloning even an empty `Vec` is a large part of its cost.
    #[inline]
    fn clone(&self) -> Self {
        Self {
            spilled: if self.spilled.is_empty() {
                Vec::new()
            } else {
                self.spilled.clone()
            },
            inline: self.inline,
        }
    }
}

#[inline]
fn same_type(a: &dyn Any, b: &dyn Any) -> bool {
    a.type_id() == b.type_id()
}
