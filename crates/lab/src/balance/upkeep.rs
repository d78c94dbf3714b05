//! What is measured tick by tick: the length of each side's fight, the effects that it bears and
//! the resources that it uses.

use std::collections::BTreeMap;

use foreshock::{EffectTypeId, ResourceId, Rules, UnitId, UnitView, View, World};

use super::Measure;
use super::results::Subject;
use super::sides::Sides;
use crate::Stage;

#[derive(Default)]
struct Flow {
    spent: f64,
    wasted: f64,
}

#[derive(Default)]
struct Record {
    /// The ticks that began with a unit of the side and an enemy both alive.
    fight_ticks: u64,
    /// Those ticks, once for each of its units that outlived them.
    unit_ticks: u64,
    /// Those of `unit_ticks` in which the unit bore each effect.
    effects: BTreeMap<EffectTypeId, u64>,
    /// Every unit has every resource, so this lists only those that the side has a use for.
    resources: BTreeMap<ResourceId, Flow>,
    /// Kept apart, since a resource may find its first use late in a match.
    wasted_regen: BTreeMap<ResourceId, f64>,
}

/// Summons are left out throughout.
pub struct Upkeep {
    side_of: BTreeMap<UnitId, usize>,
    records: Vec<Record>,
    /// By side, whether it is in the fight on this tick.
    fighting: Vec<bool>,
    rate: u32,
}

impl Upkeep {
    pub fn new(stage: &mut Stage, sides: &Sides) -> Self {
        stage.world.keep_resource_changes();
        let view = stage.world.view();
        let mut upkeep = Self {
            side_of: BTreeMap::new(),
            records: sides.list.iter().map(|_| Record::default()).collect(),
            fighting: vec![false; sides.list.len()],
            rate: view.tick_rate(),
        };
        for (group, &side) in sides.by_group.iter().enumerate() {
            for unit in (stage.roster.units(group).iter()).filter_map(|&id| view.unit(id)) {
                upkeep.side_of.insert(unit.id(), side);
                let costs = unit.abilities().flat_map(|ability| unit.costs(ability));
                let flows = costs.map(|(resource, _)| (resource, Flow::default()));
                upkeep.records[side].resources.extend(flows);
            }
        }
        upkeep
    }

    pub fn before_tick(&mut self, view: &View) {
        let units = self.side_of.iter();
        let units = units.filter_map(|(&id, &side)| Some((view.unit(id)?, side)));
        let living = units.filter(|(unit, _)| unit.is_alive());
        let mut teams = living.clone().map(|(unit, _)| unit.team());
        let is_fight = teams
            .next()
            .is_some_and(|first| teams.any(|it| it != first));
        self.fighting.fill(false);
        for (unit, side) in living.filter(|_| is_fight) {
            let record = &mut self.records[side];
            record.fight_ticks += u64::from(!self.fighting[side]);
            self.fighting[side] = true;
            record.count_regen(&unit, view.rules());
        }
    }

    pub fn after_tick(&mut self, world: &World) {
        for (&id, &side) in self.side_of.iter().filter(|it| self.fighting[*it.1]) {
            if let Some(unit) = world.view().unit(id).filter(UnitView::is_alive) {
                self.records[side].count_effects(&unit);
            }
        }
        for change in world.resource_changes() {
            if let Some(&side) = self.side_of.get(&change.unit) {
                let flow = self.records[side]
                    .resources
                    .entry(change.resource)
                    .or_default();
                flow.spent += (-change.amount).max(0.0);
                flow.wasted += if self.fighting[side] {
                    change.wasted
                } else {
                    0.0
                };
            }
        }
    }

    /// An amount for each second of a side's fight, or 0 if it had none.
    pub fn per_second(&self, side: usize, amount: f64) -> f64 {
        match self.records[side].fight_ticks {
            0 => 0.0,
            ticks => amount / (ticks as f64 / f64::from(self.rate)),
        }
    }

    pub fn report(&self, rules: &Rules, mut add: impl FnMut(usize, Subject, Measure, f64)) {
        for (side, record) in self.records.iter().enumerate() {
            for (&effect, &ticks) in &record.effects {
                let effect = Subject::Effect(rules.name(effect).to_owned());
                add(
                    side,
                    effect,
                    Measure::Uptime,
                    ticks as f64 / record.unit_ticks as f64,
                );
            }
            for (id, flow) in &record.resources {
                let resource = Subject::Resource(rules.name(*id).to_owned());
                let wasted = flow.wasted + record.wasted_regen.get(id).unwrap_or(&0.0);
                add(side, resource.clone(), Measure::Spent, flow.spent);
                add(side, resource, Measure::Wasted, wasted);
            }
        }
    }
}

impl Record {
    fn count_effects(&mut self, unit: &UnitView) {
        self.unit_ticks += 1;
        let borne = || {
            unit.effects()
                .filter(|it| !it.suppressed)
                .map(|effect| effect.effect_type)
        };
        for (place, effect) in borne().enumerate() {
            if !borne().take(place).any(|earlier| earlier == effect) {
                *self.effects.entry(effect).or_default() += 1;
            }
        }
    }

    fn count_regen(&mut self, unit: &UnitView, rules: &Rules) {
        for resource in rules.all() {
            let wasted = unit.wasted_regen(resource);
            if wasted > 0.0 {
                *self.wasted_regen.entry(resource).or_default() += wasted;
            }
        }
    }
}
