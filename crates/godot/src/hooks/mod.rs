//! The game's hooks, as methods that a script overrides.

pub mod call;
mod motion;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use foreshock::{Call, Contact, Deeds, Hooks, Motion, Scenery, UnitId, Vec3};
use godot::prelude::*;

use crate::convert;
use crate::error::{Answer, Error};
use crate::side::Side;
use crate::unit::ForeshockUnit;
use call::ForeshockCall;
use motion::ForeshockMotion;

/// Your game's part in a tick: its own actions, conditions, selectors, mover and scenery.
///
/// Extend it, override what you need, and give the node to the server and the client as their
/// `hooks`. A client runs each tick several times, and predicts correctly only if a hook answers as
/// the server's does. So a hook that clients run must depend only on its arguments and on data that
/// both sides hold. No hook may `await`.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct ForeshockHooks {
    base: Base<Node>,
}

#[godot_api]
impl ForeshockHooks {
    /// Runs a `call` step of the pack. It changes the match only through `call`.
    #[func(virtual, gd_self)]
    fn action(_this: Gd<Self>, call: Gd<ForeshockCall>) {
        call.bind().report_unhandled("_action");
    }

    /// Answers one of the pack's host `conditions`.
    #[func(virtual, gd_self)]
    fn condition(_this: Gd<Self>, call: Gd<ForeshockCall>) -> bool {
        call.bind().report_unhandled("_condition");
        false
    }

    /// Gives the units that one of the pack's host `selectors` finds, in any order.
    #[func(virtual, gd_self)]
    fn select(_this: Gd<Self>, call: Gd<ForeshockCall>) -> Array<Gd<ForeshockUnit>> {
        call.bind().report_unhandled("_select");
        Array::new()
    }

    /// Moves one living unit through one tick, in place of the built-in mover.
    #[func(virtual, gd_self)]
    fn move_unit(_this: Gd<Self>, motion: Gd<ForeshockMotion>) {
        drop(motion);
    }

    /// Adds scenery to the level. Gives the first contact of a sphere that moves in a straight line,
    /// as the `fraction` of the way that was free and the surface's `normal`, or nothing. A radius of
    /// 0 is a ray. A cast that starts in contact reports it only if it moves further in.
    #[func(virtual, gd_self)]
    fn cast_scenery(_this: Gd<Self>, from: Vector3, to: Vector3, radius: f32) -> VarDictionary {
        let _ = (from, to, radius);
        VarDictionary::new()
    }
}

/// The engine's `Hooks` over a side's `ForeshockHooks`, if it has any.
pub struct ScriptHooks<'a> {
    side: &'a Rc<Side>,
    has_mover: bool,
    has_scenery: bool,
}

impl<'a> ScriptHooks<'a> {
    pub fn new(side: &'a Rc<Side>) -> Self {
        let node = side.hooks.get();
        let overrides = |method| node.as_ref().is_some_and(|it| it.has_method(method));
        Self {
            side,
            has_mover: overrides("_move_unit"),
            has_scenery: overrides("_cast_scenery"),
        }
    }

    /// The bindings log and panic when a script returns the wrong type. That must not leave the
    /// tick half run, so the hook then counts as having given the default.
    fn run<T: Default>(&self, hook: impl FnOnce(Gd<ForeshockHooks>) -> Answer<T>) -> T {
        let Some(node) = self.side.hooks.get() else {
            return T::default();
        };
        let answer = catch_unwind(AssertUnwindSafe(|| hook(node).map_err(Error::report)));
        answer.ok().and_then(Result::ok).unwrap_or_default()
    }
}

impl Hooks for ScriptHooks<'_> {
    fn scenery(&self) -> Option<&dyn Scenery> {
        self.has_scenery.then_some(self as &dyn Scenery)
    }

    fn move_unit(&self, motion: &mut Motion<'_>) {
        if !self.has_mover {
            return ().move_unit(motion);
        }
        self.run(|node| motion::lend(motion, |it| ForeshockHooks::move_unit(node, it)));
    }

    fn action(&mut self, call: &Call<'_>, deeds: &mut Deeds<'_>) {
        let act = |node, it: Gd<ForeshockCall>| {
            ForeshockHooks::action(node, it.clone());
            Ok(Some(it))
        };
        if let Some(mut done) =
            self.run(|node| call::lend(self.side, call, true, |it| act(node, it)))
        {
            done.bind_mut().hand_over(deeds);
        }
    }

    fn condition(&self, call: &Call<'_>) -> bool {
        let ask = |node, it| Ok(ForeshockHooks::condition(node, it));
        self.run(|node| call::lend(self.side, call, false, |it| ask(node, it)))
    }

    fn select(&self, call: &Call<'_>, found: &mut Vec<UnitId>) {
        let ask = |node, it| -> Answer<Vec<UnitId>> {
            let id = |unit| ForeshockUnit::required_id_on(self.side, &Some(unit));
            let units = ForeshockHooks::select(node, it);
            units.iter_shared().map(id).collect()
        };
        found.extend(self.run(|node| call::lend(self.side, call, false, |it| ask(node, it))));
    }
}

impl Scenery for ScriptHooks<'_> {
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        let (from, to) = (convert::vector(from), convert::vector(to));
        self.run(|node| {
            let contact = ForeshockHooks::cast_scenery(node, from, to, radius);
            if contact.is_empty() {
                return Ok(None);
            }
            let fraction = contact.get_or_nil("fraction").try_to_relaxed::<f32>();
            match (fraction, contact.get_or_nil("normal").try_to()) {
                (Ok(fraction @ 0.0..=1.0), Ok(normal)) => {
                    Ok(Some(Contact::new(fraction, convert::vec3(normal)?)))
                }
                _ => Err("a contact has a `fraction` from 0 to 1 and a `normal`".into()),
            }
        })
    }
}
