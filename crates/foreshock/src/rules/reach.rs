//! What an ability can reach, as far as its definition shows. This is worked out once, at load.

use super::Rules;
use super::formula::{Formula, Role};
use super::step::{Shape, Step, Verb, Who};
use super::table::AbilityId;

impl Rules {
    /// Fills in each ability's `reach` and `takes_the_dead`.
    pub(crate) fn analyse_reach(&mut self) {
        for id in self.all::<AbilityId>() {
            let def = &self.abilities[id];
            let reach = self.longest_reach(def.on_cast.iter().chain(&def.on_pulse));
            let hooks = [&def.on_start, &def.on_cast, &def.on_pulse, &def.on_end];
            let takes_the_dead = def.requires.as_ref().is_some_and(asks_if_alive)
                || hooks.into_iter().any(|steps| self.revives(steps));
            let def = &mut self.abilities[id];
            (def.reach, def.takes_the_dead) = (reach, takes_the_dead);
        }
    }

    fn longest_reach<'a>(&self, steps: impl IntoIterator<Item = &'a Step>) -> Option<f32> {
        steps
            .into_iter()
            .filter_map(|step| self.reach_of(step))
            .reduce(f32::max)
    }

    fn reach_of(&self, step: &Step) -> Option<f32> {
        if let Some(selection) = step.trigger.selector() {
            let length = match &selection.shape {
                Shape::Area { radius } => radius,
                Shape::Cone { range, .. } => range,
                Shape::Ray { length, .. } => length,
                Shape::Chain { .. } | Shape::Host(..) => return None,
            };
            return constant(length).filter(|_| selection.who != Who::Allies);
        }
        match step.verb()? {
            Verb::Spawn { object, .. } => constant(self.objects[*object].range.as_ref()?),
            verb => self.longest_reach(verb.body(self)),
        }
    }

    /// How far from its caster an ability that is aimed in a direction or at itself acts, for a
    /// tooltip. Unlike its `reach`, this follows dashes and the pulses of an effect that it applies
    /// to its caster, and ignores `range`.
    #[cfg(feature = "unstable")]
    pub fn real_reach(&self, ability: AbilityId) -> Option<f32> {
        let def = self.abilities.get(ability)?;
        let verbs = def.on_cast.iter().flat_map(Step::verbs);
        let further = verbs.filter_map(|verb| match verb {
            Verb::Dash { travel, .. } => constant(&travel.metres),
            Verb::Apply { effect, .. } if def.aim == super::defs::Aim::Caster => {
                self.longest_reach(&self.effects[*effect].on_pulse)
            }
            _ => None,
        });
        further.chain(def.reach).reduce(f32::max)
    }

    fn revives(&self, steps: &[Step]) -> bool {
        let mut verbs = steps.iter().flat_map(Step::verbs);
        verbs.any(|verb| matches!(verb, Verb::Revive(_)) || self.revives(verb.body(self)))
    }
}

fn constant(formula: &Formula) -> Option<f32> {
    match formula {
        Formula::Const(metres) => Some(*metres as f32),
        _ => None,
    }
}

fn asks_if_alive(condition: &Formula) -> bool {
    match condition {
        Formula::Alive(role) => *role == Role::Target,
        Formula::Unary(_, operand) => asks_if_alive(operand),
        Formula::Binary(_, operands) => operands.iter().any(asks_if_alive),
        Formula::If(operands) => operands.iter().any(asks_if_alive),
        _ => false,
    }
}
