//! What a unit's buttons, cast bar and tooltips show.

use std::ops::RangeInclusive;

use foreshock::{AbilityId, Input};
use godot::prelude::*;

use super::{ForeshockUnit, UnitArgument};
use crate::convert::{self, find, record};
use crate::error::Answer;

#[godot_api(secondary)]
impl ForeshockUnit {
    /// The names of its abilities.
    #[func(gd_self)]
    fn get_abilities(this: Gd<Self>) -> Answer<Array<StringName>> {
        Self::ask(&this, |unit, rules| {
            let name = |ability: AbilityId| convert::name(rules, ability);
            Ok(unit.abilities().map(name).collect())
        })
    }

    /// What an ability's button shows: `cooldown`, `cooldown_left` and `cast_time` in seconds,
    /// `charges`, `max_charges`, `range` (`INF` for none), and `costs` by resource. A client knows
    /// the cooldowns of its own unit only.
    #[func(gd_self)]
    fn get_ability(this: Gd<Self>, ability: StringName) -> Answer<VarDictionary> {
        Self::ask(&this, |unit, rules| {
            let id = find(rules, "ability", &ability)?;
            let costs = unit.costs(id).map(|(it, cost)| (rules.name(it), cost));
            let button = unit.ability(id).map(|ability| {
                record! {
                    cooldown: ability.cooldown.as_secs_f64(),
                    cooldown_left: ability.cooldown_left.as_secs_f64(),
                    cast_time: ability.cast_time.as_secs_f64(),
                    charges: ability.charges,
                    max_charges: ability.max_charges,
                    range: ability.range.unwrap_or(f32::INFINITY),
                    costs: convert::dictionary(costs),
                }
            });
            Ok(button.unwrap_or_default())
        })
    }

    /// Why a press would not start the ability with the present aim, target and movement, such as
    /// `on cooldown`. It is empty if the press would start it.
    #[func(gd_self)]
    fn get_refusal(this: Gd<Self>, ability: StringName) -> Answer<GString> {
        let (side, id) = Self::locate(&this)?;
        let controls = side.controls.borrow().get(&id).cloned();
        let input = controls.map_or_else(Input::default, |mut it| it.next_input());
        Self::ask(&this, |unit, rules| {
            let refusal = unit
                .can_cast(find(rules, "ability", &ability)?, &input)
                .err();
            Ok(refusal.map_or_else(GString::new, |it| GString::from(&it.to_string())))
        })
    }

    /// The casts under way, one for each busy lane. Each has an `ability`, its `progress` from 0 to
    /// 1, and whether it is `channelling`.
    #[func(gd_self)]
    fn get_casts(this: Gd<Self>) -> Answer<Array<VarDictionary>> {
        Self::ask(&this, |unit, rules| {
            let casts = unit.casts().map(|cast| {
                record! {
                    ability: convert::name(rules, cast.ability),
                    progress: cast.progress,
                    channelling: cast.channelling,
                }
            });
            Ok(casts.collect())
        })
    }

    /// What one cast would deal to `target`, or with null to a dummy: `damage`, `effect_damage`,
    /// `healing` and `effect_healing`, each a `Vector2` from the least to the most. This plays the
    /// cast out eight times, so ask when a tooltip opens and not in every frame.
    #[func(gd_self)]
    fn preview(this: Gd<Self>, ability: StringName, target: UnitArgument) -> Answer<VarDictionary> {
        let target = Self::id_on(&Self::locate(&this)?.0, &target)?;
        let span = |it: RangeInclusive<u32>| Vector2::new(*it.start() as f32, *it.end() as f32);
        Self::ask(&this, |unit, rules| {
            let preview = unit.preview(find(rules, "ability", &ability)?, target);
            let preview = preview.ok_or("the target is not in view")?;
            Ok(record! {
                damage: span(preview.damage),
                effect_damage: span(preview.effect_damage),
                healing: span(preview.healing),
                effect_healing: span(preview.effect_healing),
            })
        })
    }
}
