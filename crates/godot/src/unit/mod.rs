//! The node of a unit, and what a script can ask it.

mod abilities;
mod body;
mod commands;
mod controls;
mod data;

use std::rc::{Rc, Weak};

use foreshock::{Relation, Rules, UnitId, UnitView};
use godot::prelude::*;

use crate::convert::{self, find, record};
use crate::error::Answer;
use crate::side::Side;

/// A unit of the match: a player, a monster or a summon.
///
/// A server or client makes one for each unit in its view, from its `unit_scenes`, and moves it and
/// frees it. Its origin is at its feet, and its -Z is the way that it faces. It stays while dead.
///
/// Ask it about its state. Drive it with `set_movement`, `aim_at` and `press`: on a client that is
/// for the player's own unit, and on the server for any that no peer possesses. On the server, also
/// change it with commands such as `apply_effect`, which act at the start of the next tick.
///
/// Unless it `is_in_view`, every query gives zero, false or empty.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub struct ForeshockUnit {
    /// The same number on the server and on every client. No later unit of the match has it.
    #[var(no_set)]
    id: i64,
    /// The name of its `unit` in the pack.
    #[var(no_set)]
    unit_type: StringName,
    link: Option<(Weak<Side>, UnitId)>,
}

/// A unit's node as an argument, which a script may leave null.
pub type UnitArgument = Option<Gd<ForeshockUnit>>;

impl ForeshockUnit {
    pub fn attach(&mut self, side: &Rc<Side>, id: UnitId, unit_type: StringName) {
        self.id = id.to_bits().into();
        self.unit_type = unit_type;
        self.link = Some((Rc::downgrade(side), id));
    }

    pub fn detach(&mut self) {
        self.link = None;
    }

    /// The id of an argument, which must be null or a unit of `side`.
    pub fn id_on(side: &Rc<Side>, unit: &UnitArgument) -> Answer<Option<UnitId>> {
        let Some(unit) = unit else { return Ok(None) };
        match Self::locate(unit)? {
            (own, id) if Rc::ptr_eq(&own, side) => Ok(Some(id)),
            _ => Err("the unit belongs to another server or client".into()),
        }
    }

    pub fn required_id_on(side: &Rc<Side>, unit: &UnitArgument) -> Answer<UnitId> {
        Ok(Self::id_on(side, unit)?.ok_or("the unit is null")?)
    }

    fn locate(this: &Gd<Self>) -> Answer<(Rc<Side>, UnitId)> {
        if !this.is_instance_valid() {
            return Err("the unit has been freed".into());
        }
        let link = this.bind().link.clone();
        let link = link.and_then(|(side, id)| Some((side.upgrade()?, id)));
        Ok(link.ok_or("the unit is not in a match")?)
    }

    fn ask_for_unit(
        this: &Gd<Self>,
        question: impl FnOnce(UnitView<'_>) -> Option<UnitId>,
    ) -> Answer<Option<Gd<Self>>> {
        match Self::ask(this, |unit, _| Ok(question(unit)))? {
            None => Ok(None),
            found => Self::locate(this)?.0.unit(found),
        }
    }

    fn ask<T: Default>(
        this: &Gd<Self>,
        question: impl FnOnce(UnitView<'_>, &Rules) -> Answer<T>,
    ) -> Answer<T> {
        let Ok((side, id)) = Self::locate(this) else {
            return Ok(T::default());
        };
        side.view(|view| match view.unit(id) {
            Some(unit) => question(unit, view.rules()),
            None => Ok(T::default()),
        })
    }
}

#[godot_api]
impl ForeshockUnit {
    /// False once it has left, and for the moments in which a client has no view: while it takes new
    /// content or recovers from a freeze. Leave its looks as they are meanwhile.
    #[func(gd_self)]
    fn is_in_view(this: Gd<Self>) -> Answer<bool> {
        Self::ask(&this, |_, _| Ok(true))
    }

    /// Whether it is the unit that this client plays.
    #[func(gd_self)]
    fn is_player(this: Gd<Self>) -> Answer<bool> {
        Self::locate(&this).map_or(Ok(false), |(side, id)| Ok(side.player()? == Some(id)))
    }

    /// Its team.
    #[func(gd_self)]
    fn get_team(this: Gd<Self>) -> Answer<i64> {
        Self::ask(&this, |unit, _| Ok(unit.team().0.into()))
    }

    /// Whether it and another unit are `enemies`, `allies` or `neutral`.
    #[func(gd_self)]
    fn get_relation(this: Gd<Self>, other: UnitArgument) -> Answer<StringName> {
        let (side, id) = Self::locate(&this)?;
        let other = Self::required_id_on(&side, &other)?;
        side.view(|view| {
            let pair = view.unit(id).zip(view.unit(other));
            Ok(StringName::from(match pair.map(|(a, b)| a.relation(&b)) {
                Some(Relation::Enemies) => "enemies",
                Some(Relation::Allies) => "allies",
                Some(_) => "neutral",
                None => "",
            }))
        })
    }

    /// The unit that summoned it, or null.
    #[func(gd_self)]
    fn get_summoner(this: Gd<Self>) -> Answer<Option<Gd<ForeshockUnit>>> {
        Self::ask_for_unit(&this, |unit| unit.owner())
    }

    /// Where its feet are. Use this in a hook or for an aim, where `position` may be a frame old.
    #[func(gd_self)]
    fn get_feet(this: Gd<Self>) -> Answer<Vector3> {
        Self::ask(&this, |unit, _| Ok(convert::vector(unit.position())))
    }

    /// The point to aim at.
    #[func(gd_self)]
    fn get_center(this: Gd<Self>) -> Answer<Vector3> {
        Self::ask(&this, |unit, _| Ok(convert::vector(unit.centre())))
    }

    /// Where its shots start.
    #[func(gd_self)]
    fn get_muzzle(this: Gd<Self>) -> Answer<Vector3> {
        Self::ask(&this, |unit, _| Ok(convert::vector(unit.muzzle())))
    }

    /// The radius of its capsule.
    #[func(gd_self)]
    fn get_radius(this: Gd<Self>) -> Answer<f32> {
        Self::ask(&this, |unit, _| Ok(unit.radius()))
    }

    /// The height of its capsule.
    #[func(gd_self)]
    fn get_height(this: Gd<Self>) -> Answer<f32> {
        Self::ask(&this, |unit, _| Ok(unit.height()))
    }

    /// Whether its health is above zero.
    #[func(gd_self)]
    fn is_alive(this: Gd<Self>) -> Answer<bool> {
        Self::ask(&this, |unit, _| Ok(unit.is_alive()))
    }

    /// Seconds until it respawns, or 0 if it is not waiting to. A client knows only its own.
    #[func(gd_self)]
    fn get_respawn_in(this: Gd<Self>) -> Answer<f64> {
        let seconds = |unit: UnitView<'_>| unit.respawn_in().unwrap_or_default().as_secs_f64();
        Self::ask(&this, |unit, _| Ok(seconds(unit)))
    }

    /// Its health.
    #[func(gd_self)]
    fn get_health(this: Gd<Self>) -> Answer<f64> {
        Self::ask(&this, |unit, _| Ok(unit.health()))
    }

    /// Its `max_health`.
    #[func(gd_self)]
    fn get_max_health(this: Gd<Self>) -> Answer<f64> {
        Self::ask(&this, |unit, _| Ok(unit.max_health()))
    }

    /// How much it has of a resource, or 0 on a client that is not told. The maximum is the stat
    /// `max_NAME`.
    #[func(gd_self)]
    fn get_resource(this: Gd<Self>, resource: StringName) -> Answer<f64> {
        Self::ask(&this, |unit, rules| {
            Ok(unit.resource(find(rules, "resource", &resource)?))
        })
    }

    /// A stat after modifiers, or 0 on a client that is not told.
    #[func(gd_self)]
    fn get_stat(this: Gd<Self>, stat: StringName) -> Answer<f64> {
        Self::ask(&this, |unit, rules| {
            Ok(unit.stat(find(rules, "stat", &stat)?))
        })
    }

    /// Whether its type or an effect gives it the tag.
    #[func(gd_self)]
    fn has_tag(this: Gd<Self>, tag: StringName) -> Answer<bool> {
        Self::ask(&this, |unit, rules| {
            Ok(unit.has_tag(find(rules, "tag", &tag)?))
        })
    }

    /// Its effects, oldest first. Each has a `name`, `stacks`, `absorb` and `time_left`, which is in
    /// seconds, or `INF` for one that lasts until it is removed.
    #[func(gd_self)]
    fn get_effects(this: Gd<Self>) -> Answer<Array<VarDictionary>> {
        Self::ask(&this, |unit, rules| {
            let effects = unit.effects().map(|effect| {
                record! {
                    name: convert::name(rules, effect.effect_type),
                    stacks: effect.stacks,
                    absorb: effect.absorb,
                    time_left: effect.time_left.map_or(f64::INFINITY, |it| it.as_secs_f64()),
                }
            });
            Ok(effects.collect())
        })
    }
}
