//! How far an ability reaches, as far as its definition shows. Bots and range markers want to know.

use crate::rules::Rules;
use crate::rules::defs::AbilityDef;
use crate::rules::formula::Formula;
use crate::rules::step::{Shape, Step, Verb, Who};

impl AbilityDef {
    /// The longest shape or flight that it aims at enemies, of those given as plain numbers.
    pub(crate) fn reach(&self, rules: &Rules) -> Option<f32> {
        let steps = self.on_cast.iter().chain(&self.on_pulse);
        longest(steps.map(|step| step.reach(rules)))
    }
}

impl Step {
    fn reach(&self, rules: &Rules) -> Option<f32> {
        if let Some(selection) = self.trigger.selector() {
            let length = match &selection.shape {
                Shape::Area { radius } => radius,
                Shape::Cone { range, .. } => range,
                Shape::Ray { length, .. } => length,
                Shape::Chain { .. } | Shape::Host(..) => return None,
            };
            return plain(length).filter(|_| selection.who != Who::Allies);
        }
        let within = |steps: &[Step]| longest(steps.iter().map(|step| step.reach(rules)));
        longest(self.trigger.met().iter().map(|node| match &node.action {
            Verb::Spawn { object, .. } => plain(rules.objects[*object].range.as_ref()?),
            Verb::Do(steps) => within(steps),
            Verb::Delay { body, .. } => within(&rules.delays[body.0 as usize].steps),
            _ => None,
        }))
    }
}

fn plain(formula: &Formula) -> Option<f32> {
    match formula {
        Formula::Const(metres) => Some(*metres as f32),
        _ => None,
    }
}

fn longest(reaches: impl Iterator<Item = Option<f32>>) -> Option<f32> {
    reaches.flatten().reduce(f32::max)
}
