//! Whom steps act for, and what caused them.

use super::ids::{Path, Team, UnitId};
use crate::rules::Rules;
use crate::rules::formula::Mark;
use crate::rules::step::TagList;
use crate::rules::table::{AbilityId, DamageTypeId, EffectTypeId, ObjectTypeId};

/// Whom steps act for. Objects, effects and delays keep a copy, so it outlives the unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Credit {
    pub source: UnitId,
    pub team: Team,
    pub ability: Option<AbilityId>,
    pub proc_chain: ProcChain,
}

impl Credit {
    pub fn new(source: UnitId, team: Team) -> Self {
        Self {
            source,
            team,
            ability: None,
            proc_chain: ProcChain::default(),
        }
    }
}

/// The last eight effects whose procs led here, so that none sets itself off again through a
/// delay, an object or another effect. Each takes 16 bits, as its id plus one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ProcChain(pub [u64; 2]);

impl ProcChain {
    pub fn with(self, effect: EffectTypeId) -> Self {
        let [new, old] = self.0;
        Self([new << 16 | (u64::from(effect.0) + 1), old << 16 | new >> 48])
    }

    /// Oldest first.
    pub fn effects(self) -> impl Iterator<Item = EffectTypeId> {
        let [new, old] = self.0;
        let places = |word: u64| (0..4).rev().map(move |place| (word >> (place * 16)) as u16);
        let held = places(old).chain(places(new));
        held.filter_map(|it| it.checked_sub(1).map(EffectTypeId))
    }

    pub fn of(effects: impl Iterator<Item = EffectTypeId>) -> Self {
        effects.fold(Self::default(), Self::with)
    }

    pub fn contains(self, effect: EffectTypeId) -> bool {
        let holds = |word: u64| (0..4).any(|place| (word >> (place * 16)) as u16 == effect.0 + 1);
        self.0.into_iter().any(holds)
    }
}

/// The definitions behind a hit, a cast or an incoming effect: what `is(name)` asks about.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct EventCause {
    pub damage_type: Option<DamageTypeId>,
    pub ability: Option<AbilityId>,
    pub effect: Option<EffectTypeId>,
    pub object: Option<ObjectTypeId>,
    pub tags: TagList,
    /// Whether an effect's hook caused it. `effect` alone does not say: it may be the incoming one.
    pub through_effect: bool,
}

impl EventCause {
    /// An effect's hits count as the ability's that applied it, but do not carry that ability's
    /// tags: the bleed of a melee strike is not melee.
    pub fn has(&self, rules: &Rules, mark: Mark) -> bool {
        match mark {
            Mark::DamageType(id) => self.damage_type == Some(id),
            Mark::Ability(id) => self.ability == Some(id),
            Mark::Effect(id) => self.effect == Some(id),
            Mark::Tag(tag) => {
                let effect = self.effect.map(|id| &rules.effects[id].tags);
                let ability = self.ability.filter(|_| !self.through_effect);
                let ability = ability.map(|id| &rules.abilities[id].tags);
                let object = self.object.map(|id| &rules.objects[id].tags);
                let step = rules.tag_lists.get(self.tags.0 as usize);
                let mut lists = [effect, ability, object, step].into_iter().flatten();
                lists.any(|tags| tags.contains(&tag))
            }
        }
    }
}

/// The hit that took a unit's last health.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KillingBlow {
    pub source: UnitId,
    pub proc_chain: ProcChain,
    pub path: Path,
    pub cause: EventCause,
}
