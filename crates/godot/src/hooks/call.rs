//! The argument of a script's action, condition or selector.

use std::rc::Rc;

use foreshock::{Call, Deeds, Rules, UnitId};
use godot::prelude::*;
use scoped_tls_hkt::scoped_thread_local;

use crate::convert::{self, find, find_optional};
use crate::error::{Answer, Done, Error};
use crate::side::Side;
use crate::unit::{ForeshockUnit, UnitArgument};

#[derive(Clone, Copy)]
struct Current<'a> {
    side: &'a Rc<Side>,
    call: &'a Call<'a>,
}

// The engine lends a call for one hook, while a script can keep an object for ever. So the object
// holds no reference, and finds the call here.
scoped_thread_local!(static CURRENT: for<'a> Current<'a>);

const OUTSIDE: &str = "a ForeshockCall can be used only inside the hook that was given it";

pub fn lend<T>(
    side: &Rc<Side>,
    call: &Call<'_>,
    is_action: bool,
    hook: impl FnOnce(Gd<ForeshockCall>) -> T,
) -> T {
    let mut argument = Gd::from_object(ForeshockCall {
        name: call.name().into(),
        deeds: is_action.then(Vec::new),
        is_lent: true,
    });
    let result = CURRENT.set(Current { side, call }, || hook(argument.clone()));
    argument.bind_mut().is_lent = false;
    result
}

pub fn is_under_way_on(side: &Rc<Side>) -> bool {
    CURRENT.is_set() && CURRENT.with(|current| Rc::ptr_eq(current.side, side))
}

pub fn with<T>(ask: impl FnOnce(&Rc<Side>, &Call<'_>) -> Answer<T>) -> Answer<T> {
    if !CURRENT.is_set() {
        return Err(OUTSIDE.into());
    }
    CURRENT.with(|current| ask(current.side, current.call))
}

type Deed = Box<dyn FnOnce(&mut Deeds<'_>)>;

/// One use of a name from the pack's `host` table.
///
/// It is valid only inside the `ForeshockHooks` method that was given it. Meanwhile every unit
/// answers as the step sees it: for a player's step, where that player saw it.
#[derive(GodotClass)]
#[class(no_init)]
pub struct ForeshockCall {
    /// Which action, condition or selector it is.
    #[var(no_set)]
    name: StringName,
    /// Only an action has any.
    deeds: Option<Vec<Deed>>,
    is_lent: bool,
}

#[godot_api]
impl ForeshockCall {
    /// One of its values. A duration is in seconds, and a condition is 0 or 1.
    #[func]
    fn get_value(&self, name: StringName) -> Answer<f64> {
        self.ask(|_, call| {
            let value = call.value(&name.to_string());
            Ok(value.ok_or_else(|| format!("`{}` has no value `{name}`", call.name()))?)
        })
    }

    /// One of its values that is a unit, or null.
    #[func]
    fn get_unit(&self, name: StringName) -> Answer<Option<Gd<ForeshockUnit>>> {
        self.get_value(name.clone())?;
        self.ask(|side, call| side.unit(call.unit(&name.to_string())))
    }

    /// Whom the step acts for.
    #[func]
    fn get_source(&self) -> Answer<Option<Gd<ForeshockUnit>>> {
        self.ask(|side, call| side.unit(Some(call.source())))
    }

    /// The step's `to`, or else its target, or null.
    #[func]
    fn get_target(&self) -> Answer<Option<Gd<ForeshockUnit>>> {
        self.ask(|side, call| side.unit(call.target()))
    }

    /// Where a ray or an object hit, or else the step's `point`.
    #[func]
    fn get_point(&self) -> Answer<Vector3> {
        self.ask(|_, call| Ok(call.point().map_or(Vector3::ZERO, convert::vector)))
    }

    /// Every unit that this side knows of.
    #[func]
    fn get_units(&self) -> Answer<Array<Gd<ForeshockUnit>>> {
        self.ask(|side, _| side.units())
    }

    /// True on a client, which may run the call several times and be wrong about it. Leave anything
    /// outside the match, such as loot, to the server.
    #[func]
    fn is_prediction(&self) -> Answer<bool> {
        self.ask(|_, call| Ok(call.is_prediction()))
    }

    /// A roll from 0 up to 1, which is the same on the server and the client.
    #[func]
    fn randf(&self) -> Answer<f64> {
        self.ask(|_, call| Ok(call.rng().double()))
    }

    /// Deals damage, as the verb would. Like every deed, it is for an action, and runs when that
    /// returns.
    #[func]
    fn damage(
        &mut self,
        to: UnitArgument,
        amount: f64,
        #[opt(default = "")] damage_type: StringName,
    ) -> Done {
        self.add_deed(&to, |to, rules| {
            let amount = convert::finite(amount)?;
            let damage_type = find_optional(rules, "damage type", &damage_type)?;
            Ok(Box::new(move |deeds| deeds.damage(to, amount, damage_type)))
        })
    }

    /// Heals.
    #[func]
    fn heal(
        &mut self,
        to: UnitArgument,
        amount: f64,
        #[opt(default = "")] damage_type: StringName,
    ) -> Done {
        self.add_deed(&to, |to, rules| {
            let amount = convert::finite(amount)?;
            let damage_type = find_optional(rules, "damage type", &damage_type)?;
            Ok(Box::new(move |deeds| deeds.heal(to, amount, damage_type)))
        })
    }

    /// Applies stacks of an effect.
    #[func]
    fn apply_effect(
        &mut self,
        to: UnitArgument,
        effect: StringName,
        #[opt(default = 1)] stacks: i64,
    ) -> Done {
        self.add_deed(&to, |to, rules| {
            let effect = find(rules, "effect", &effect)?;
            let stacks = convert::narrow("stacks", stacks)?;
            Ok(Box::new(move |deeds| deeds.apply(to, effect, stacks)))
        })
    }

    /// Removes an effect.
    #[func]
    fn remove_effect(&mut self, from: UnitArgument, effect: StringName) -> Done {
        self.add_deed(&from, |from, rules| {
            let effect = find(rules, "effect", &effect)?;
            Ok(Box::new(move |deeds| deeds.remove(from, effect)))
        })
    }

    /// Adds to a resource, or with a negative amount takes from it.
    #[func]
    fn gain(&mut self, to: UnitArgument, resource: StringName, amount: f64) -> Done {
        self.add_deed(&to, |to, rules| {
            let resource = find(rules, "resource", &resource)?;
            let amount = convert::finite(amount)?;
            Ok(Box::new(move |deeds| deeds.gain(to, resource, amount)))
        })
    }

    pub fn hand_over(&mut self, deeds: &mut Deeds<'_>) {
        for deed in self.deeds.take().into_iter().flatten() {
            deed(deeds);
        }
    }

    pub fn report_unhandled(&self, method: &str) {
        let name = &self.name;
        Error::from(format!(
            "the pack uses `{name}`, but the hooks have no `{method}`"
        ))
        .report();
    }

    fn ask<T>(&self, ask: impl FnOnce(&Rc<Side>, &Call<'_>) -> Answer<T>) -> Answer<T> {
        if !self.is_lent {
            return Err(OUTSIDE.into());
        }
        with(ask)
    }

    fn add_deed(
        &mut self,
        unit: &UnitArgument,
        make: impl FnOnce(UnitId, &Rules) -> Answer<Deed>,
    ) -> Done {
        let deed = self.ask(|side, call| {
            let unit = ForeshockUnit::required_id_on(side, unit)?;
            make(unit, call.view().rules())
        })?;
        let deeds = self.deeds.as_mut();
        deeds
            .ok_or("only an action can change the match")?
            .push(deed);
        Ok(())
    }
}
