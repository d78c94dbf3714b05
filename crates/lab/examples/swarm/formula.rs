//! Random formulas that are valid where they stand.

use crate::dice::{Dice, quote};
use crate::pack::{ABILITIES, DAMAGE_TYPES, EFFECTS, TAGS};

/// What a hook provides.
#[derive(Clone, Default)]
pub struct Scope {
    pub target: bool,
    /// Whether it is an effect's, with a bearer and an applier.
    pub effect: bool,
    /// Whether it may run for an effect, which measures its own roles in the present. A client can
    /// only estimate those distances.
    pub lasting: bool,
    /// Whether the attacker's client runs it, to which the source is another unit.
    pub foreign: bool,
    /// Whether there is an object to redirect or destroy.
    pub object: bool,
    /// Whether there is a hit, with `crit` and `is`.
    pub hit: bool,
    /// Whether a `to` may have put another unit in the source's place.
    pub addressed: bool,
    /// What a before-hook may `set`.
    pub sets: Option<&'static str>,
    /// Further numbers, such as `amount`.
    pub numbers: Vec<&'static str>,
    /// Whether `spot` holds a place.
    pub has_spot: bool,
    /// Whether `trick` holds an ability.
    pub has_trick: bool,
    /// Whether rolls are allowed.
    pub rolls: bool,
    /// The definitions that steps may create. Each makes only later ones, so nothing multiplies
    /// without end.
    pub creates: Vec<&'static str>,
}

impl Scope {
    pub fn with(&self, numbers: &[&'static str]) -> Self {
        let mut scope = self.clone();
        scope.numbers.extend(numbers);
        scope
    }

    pub fn targeted(&self) -> Self {
        Self {
            target: true,
            ..self.clone()
        }
    }

    pub fn role(&self, dice: &mut Dice) -> &'static str {
        let mut roles = vec!["source"];
        roles.extend(self.target.then_some("target"));
        if self.effect {
            roles.extend(["bearer", "applier"]);
        }
        dice.pick(&roles)
    }

    pub fn place(&self, dice: &mut Dice) -> String {
        let role = self.role(dice);
        match dice.roll(0, 11) {
            3..=8 if self.has_spot => quote("spot"),
            0 => quote(format!("at({role})")),
            1 => quote(format!("offset({role}, point, {})", dice.roll(-3, 3))),
            2 => quote(format!("ahead({role}, {})", dice.roll(1, 4))),
            _ => dice.word(&[role, role, "point"]),
        }
    }

    /// A formula that gives an ability. A saved unit does not remember its last cast.
    pub fn ability(&self, dice: &mut Dice) -> String {
        match dice.solo || dice.chance(30) {
            true => quote(format!(
                "if(source.power > 9, {}, {})",
                ABILITIES[4], ABILITIES[3]
            )),
            false => quote(format!("last_cast({})", self.role(dice))),
        }
    }

    /// A number for a TOML value, usually between `low` and `high`.
    pub fn amount(&self, dice: &mut Dice, low: i32, high: i32) -> String {
        match dice.roll(0, 9) {
            0..=4 => dice.roll(low, high).to_string(),
            _ if dice.predictable => {
                quote(format!("clamp({}, {low}, {high})", self.number(dice, 2)))
            }
            5..=8 => quote(format!("clamp({}, {low}, {high})", self.number(dice, 2))),
            // The loader refuses a constant out of range, so a wild value reads the world.
            _ => quote(format!("{} + source.power", self.number(dice, 2))),
        }
    }

    pub fn number(&self, dice: &mut Dice, depth: u32) -> String {
        if depth == 0 || dice.chance(35) {
            return self.leaf(dice);
        }
        let [a, b] = [(); 2].map(|()| self.number(dice, depth - 1));
        match dice.roll(0, 9) {
            9 => format!(
                "({a} * lookup(tiers, share, {}))",
                dice.pick(&["low", "high"])
            ),
            7 => format!("scaled(lookup(ranks, gain, {a}))"),
            8 => format!("lerp({a}, {b}, {}(60))", dice.pick(&["sin", "cos"])),
            0..=2 => format!("({a} {} {b})", dice.pick(&["+", "+", "-", "*", "/"])),
            3 => format!("{}({a}, {b})", dice.pick(&["min", "max", "pow", "mod"])),
            4 => format!(
                "{}({a})",
                dice.pick(&["abs", "floor", "ceil", "round", "sqrt", "-"])
            ),
            5 => format!("if({}, {a}, {b})", self.condition(dice, depth - 1)),
            _ => format!("select({a}, {b}, 3, half)"),
        }
    }

    fn leaf(&self, dice: &mut Dice) -> String {
        let [a, b] = [(); 2].map(|()| self.role(dice));
        let fields = [
            "power",
            "armour",
            "health",
            "mana",
            "max_health",
            "move_speed",
        ];
        match dice.roll(0, 19) {
            0..=4 if !self.numbers.is_empty() => dice.pick(&self.numbers).to_owned(),
            5..=8 if self.rolls => format!("roll({}, {})", dice.roll(0, 5), dice.roll(5, 20)),
            9 if self.rolls && !dice.predictable => "secret_roll(1, 12)".to_owned(),
            10..=13 => format!("{a}.{}", dice.pick(&fields)),
            14 => format!("stacks({a}, {})", dice.pick(&EFFECTS)),
            15 if !(dice.predictable && self.lasting) => {
                format!("{}({a}, {b})", dice.pick(&["distance", "off_facing"]))
            }
            16 if !(dice.predictable && self.foreign) => {
                format!("stacks({a}, {}, source)", dice.pick(&EFFECTS))
            }
            17 => format!("min(remaining({a}, {}) / 1s, 9)", dice.pick(&EFFECTS)),
            18 if !dice.solo => format!("owner({a}).power"),
            _ => dice.roll(0, 15).to_string(),
        }
    }

    pub fn condition(&self, dice: &mut Dice, depth: u32) -> String {
        let [a, b] = [(); 2].map(|()| self.role(dice));
        match dice.roll(0, 17) {
            13 => format!("sees({a}, {b})"),
            15..=17 if self.has_trick => format!("tagged(trick, {})", dice.pick(&TAGS)),
            14 if !dice.solo => format!("tagged(last_cast({a}), {})", dice.pick(&TAGS)),
            0..=2 if depth > 0 => {
                let [a, b] = [(); 2].map(|()| self.condition(dice, depth - 1));
                format!("({a} {} {b})", dice.pick(&["and", "or", "or not"]))
            }
            3..=5 if self.rolls => format!("chance({}%)", dice.roll(10, 95)),
            6 if self.rolls && !dice.predictable => "secret_chance(60%)".to_owned(),
            7 => format!(
                "not has({a}, {})",
                dice.pick(&[&EFFECTS[..], &TAGS].concat())
            ),
            8 => format!("{}({a})", dice.pick(&["alive", "alive", "enemy"])),
            9 if !dice.predictable => format!("ready({a}, {})", dice.pick(&ABILITIES)),
            10 => format!("{a} == {b}"),
            11 if self.hit => "crit".to_owned(),
            12 if self.hit => format!(
                "is({})",
                dice.pick(&[&DAMAGE_TYPES[..], &ABILITIES].concat())
            ),
            _ => {
                let [a, b] = [(); 2].map(|()| self.number(dice, depth));
                format!(
                    "{a} {} {b}",
                    dice.pick(&["<", "<=", "!=", "!=", ">=", ">", "=="])
                )
            }
        }
    }
}
