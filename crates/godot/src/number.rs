//! A hit or heal, for a script to draw.

use std::rc::Rc;

use foreshock::ledger::{Kind, Outcome};
use foreshock::{DamageTypeId, Hit, Number, OutcomeId, PartId, Rules, UnitId};
use godot::prelude::*;

use crate::convert::{self, Weak};
use crate::error::Answer;
use crate::side::Side;
use crate::unit::ForeshockUnit;

/// Damage or healing to draw.
///
/// The player's own hit shows at once, as `PREDICTED`. When the server's report comes, this same
/// object takes the server's values and emits `settled`.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct ForeshockNumber {
    /// One of the constants below.
    #[var(no_set)]
    state: i32,
    /// How much. Others' hits on others may come added together.
    #[var(no_set)]
    amount: i64,
    /// Whether it is healing.
    #[var(no_set)]
    heal: bool,
    /// Whether it was a critical hit.
    #[var(no_set)]
    crit: bool,
    /// Whether the target was immune, or the hit was cancelled.
    #[var(no_set)]
    immune: bool,
    /// Whether it took the target's last health.
    #[var(no_set)]
    fatal: bool,
    /// The step's `type`, or empty.
    #[var(no_set)]
    damage_type: StringName,
    /// The name that a `cancel` step gave it, such as `dodged`, or empty.
    #[var(no_set)]
    cancelled_as: StringName,
    /// The part that a ray or an object hit, such as `head`, or empty.
    #[var(no_set)]
    part: StringName,
    /// Where a ray or an object touched the target. For any other hit it is the target's centre.
    #[var(no_set)]
    point: Vector3,
    /// The direction out of the target's surface there, or zero.
    #[var(no_set)]
    normal: Vector3,
    /// The likeliest reason that it was corrected or rejected, such as `target_died`.
    #[var(no_set)]
    cause: StringName,
    /// Who dealt it, or null if that unit is out of sight.
    #[var(get, no_set)]
    source: PhantomVar<Option<Gd<ForeshockUnit>>>,
    /// Who took it, or null if that unit is out of sight.
    #[var(get, no_set)]
    target: PhantomVar<Option<Gd<ForeshockUnit>>>,
    source_node: Weak<ForeshockUnit>,
    target_node: Weak<ForeshockUnit>,
    base: Base<RefCounted>,
}

/// A server's `Hit` and a client's `Number` have these fields in common.
macro_rules! read {
    ($this:ident, $rules:ident, $from:ident) => {
        $this.amount = $from.amount.into();
        $this.heal = $from.kind == Kind::Heal;
        $this.crit = $from.outcome == Outcome::Crit;
        $this.immune = $from.outcome == Outcome::Immune;
        $this.fatal = $from.fatal;
        $this.damage_type = convert::name::<DamageTypeId>($rules, $from.damage_type);
        $this.cancelled_as = convert::name::<OutcomeId>($rules, $from.cancelled_as);
        if let Some(impact) = $from.impact {
            $this.part = convert::name::<PartId>($rules, impact.part());
            $this.point = convert::vector(impact.point());
            $this.normal = convert::vector(impact.normal());
        }
    };
}

#[godot_api]
impl ForeshockNumber {
    /// The server's own number, which is final.
    #[constant]
    pub const REPORTED: i32 = 0;
    /// The server has yet to report it.
    #[constant]
    pub const PREDICTED: i32 = 1;
    /// The server agreed.
    #[constant]
    pub const CONFIRMED: i32 = 2;
    /// The hit landed with other values, which it now holds. Rewrite it.
    #[constant]
    pub const CORRECTED: i32 = 3;
    /// The hit did not land, or the match ended first. Grey it out.
    #[constant]
    pub const REJECTED: i32 = 4;

    /// Emitted once for a predicted number, when its `state` has become final.
    #[signal]
    fn settled();

    #[func]
    fn get_source(&self) -> Option<Gd<ForeshockUnit>> {
        self.source_node.get()
    }

    #[func]
    fn get_target(&self) -> Option<Gd<ForeshockUnit>> {
        self.target_node.get()
    }

    pub fn of_hit(side: &Rc<Side>, rules: &Rules, hit: &Hit) -> Answer<Gd<Self>> {
        let mut this = Self::between(side, Some(hit.source), Some(hit.target))?;
        let mut number = this.bind_mut();
        read!(number, rules, hit);
        drop(number);
        Ok(this)
    }

    pub fn of_number(
        side: &Rc<Side>,
        rules: &Rules,
        number: &Number,
        state: i32,
    ) -> Answer<Gd<Self>> {
        let mut this = Self::between(side, number.source, number.target)?;
        this.bind_mut().rewrite(rules, number);
        this.bind_mut().state = state;
        Ok(this)
    }

    pub fn rewrite(&mut self, rules: &Rules, number: &Number) {
        read!(self, rules, number);
    }

    pub fn settle(mut this: Gd<Self>, side: &Side, state: i32, cause: &str) {
        this.bind_mut().state = state;
        this.bind_mut().cause = cause.into();
        this.emit_signal("settled", &[]);
        side.emit("number_settled", vslice![this]);
    }

    fn between(
        side: &Rc<Side>,
        source: Option<UnitId>,
        target: Option<UnitId>,
    ) -> Answer<Gd<Self>> {
        let mut this = Self::new_gd();
        this.bind_mut().point = side.view(|view| {
            let target = target.and_then(|id| view.unit(id));
            Ok(target.map_or(Vector3::ZERO, |it| convert::vector(it.centre())))
        })?;
        this.bind_mut().source_node = Weak::new(side.unit(source)?.as_ref());
        this.bind_mut().target_node = Weak::new(side.unit(target)?.as_ref());
        Ok(this)
    }
}
