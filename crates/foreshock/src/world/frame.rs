//! What a list of steps knows about why it runs.

use super::history::Viewpoint;
use super::ids::{Path, Team, UnitId};
use super::rounding::Pulse;
use super::state::Units;
use super::time::Time;
use smallvec::SmallVec;

use crate::event::{Payload, Stream, Targetable};
use crate::limits::CAPTURES_MAX;
use crate::rules::Rules;
use crate::rules::formula::{Fact, Mark};
use crate::rules::step::TagList;
use crate::rules::table::{AbilityId, DamageTypeId, EffectTypeId, LetId, ObjectTypeId};
use crate::space::Vec3;

/// Whom steps act for. Objects, effects and delays keep it, so it outlives the unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Credit {
    pub source: UnitId,
    pub team: Team,
    pub ability: Option<AbilityId>,
    pub lineage: Lineage,
}

impl Credit {
    pub fn new(source: UnitId, team: Team) -> Self {
        Self {
            source,
            team,
            ability: None,
            lineage: Lineage::default(),
        }
    }
}

/// The last eight effects whose procs led here, so that none sets itself off again through a
/// delay, an object or another effect. Each takes 16 bits, as its id plus one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Lineage(pub [u64; 2]);

impl Lineage {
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
pub(crate) struct Marks {
    pub damage_type: Option<DamageTypeId>,
    pub ability: Option<AbilityId>,
    pub effect: Option<EffectTypeId>,
    pub object: Option<ObjectTypeId>,
    pub tags: TagList,
    /// Whether an effect's hook caused it. `effect` alone does not say: it may be the incoming one.
    pub through_effect: bool,
}

impl Marks {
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
pub(crate) struct Blow {
    pub source: UnitId,
    pub lineage: Lineage,
    pub path: Path,
    pub marks: Marks,
}

/// Where a cast was aimed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aiming {
    pub point: Vec3,
    pub direction: Vec3,
}

/// The values that a hook provides, by [`Fact`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Facts(pub [f64; Fact::COUNT]);

impl std::ops::Index<Fact> for Facts {
    type Output = f64;

    fn index(&self, fact: Fact) -> &f64 {
        &self.0[fact as usize]
    }
}

impl std::ops::IndexMut<Fact> for Facts {
    fn index_mut(&mut self, fact: Fact) -> &mut f64 {
        &mut self.0[fact as usize]
    }
}

/// One run of a hook. It rides on each step's event as a payload.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub credit: Credit,
    pub path: Path,
    /// The exact moment, which lies within the tick being run.
    pub time: Time,
    /// The effect whose hook this is.
    pub effect: Option<EffectTypeId>,
    /// The object whose hook this is.
    pub object_type: Option<ObjectTypeId>,
    pub target: Option<UnitId>,
    /// From `to` on an enclosing `do`.
    pub recipient: Option<UnitId>,
    pub bearer: Option<UnitId>,
    pub applier: Option<UnitId>,
    /// The object's place, or the aimed point.
    pub point: Option<Vec3>,
    /// `None` follows the source's controls.
    pub aiming: Option<Aiming>,
    pub facts: Facts,
    pub cause: Marks,
    /// The index of the object that `redirect` and `destroy` act on.
    pub object: Option<u32>,
    /// In a before-hook, the fact that `set` changes.
    pub pending: Option<Fact>,
    /// `None` is server time.
    pub viewpoint: Option<Viewpoint>,
    /// Whether the chain has left what its first source's client can predict.
    pub foreign: bool,
    /// Whether the source has begun another life since it made the effect, object or delay whose
    /// hook this is. Formulas still read it, but steps no longer reach it.
    pub source_outlived: bool,
    /// The same for the applier.
    pub applier_outlived: bool,
    /// Set when a passive's `on_apply` runs again for a new life, to put back what death took from
    /// its bearer. No other step runs.
    pub restoring: bool,
    /// Set in a hook that repeats.
    pub pulse: Option<Pulse>,
}

impl Payload for Frame {}

impl Frame {
    #[inline]
    pub fn new(credit: Credit, path: Path, time: Time) -> Self {
        Self {
            credit,
            path,
            time,
            effect: None,
            object_type: None,
            target: None,
            recipient: None,
            bearer: None,
            applier: None,
            point: None,
            aiming: None,
            facts: Facts::default(),
            cause: Marks::default(),
            object: None,
            pending: None,
            viewpoint: None,
            foreign: false,
            source_outlived: false,
            applier_outlived: false,
            restoring: false,
            pulse: None,
        }
    }

    /// A hook that this one sets off.
    pub fn sets_off(&self, credit: Credit, path: Path) -> Self {
        self.adopts(Self::new(credit, path, self.time))
    }

    /// Puts `child` in this frame's chain. If it acts for another unit it is no longer predicted,
    /// and so runs in server time.
    pub fn adopts(&self, mut child: Self) -> Self {
        child.foreign |= self.foreign || child.credit.source != self.credit.source;
        child.viewpoint = self.viewpoint.filter(|_| !child.foreign);
        if child.credit.lineage == Lineage::default() {
            child.credit.lineage = self.credit.lineage;
        }
        child
    }

    pub fn marks(&self) -> Marks {
        Marks {
            ability: self.credit.ability,
            effect: self.effect,
            object: self.object_type,
            through_effect: self.effect.is_some(),
            ..Marks::default()
        }
    }
}

/// A unit as a selector found it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Selected {
    pub unit: UnitId,
    pub index: u32,
    pub ray: u16,
    pub hit_height: f32,
}

impl Targetable<UnitId> for Selected {
    fn unit(&self) -> Option<UnitId> {
        Some(self.unit)
    }
}

/// One step on one target: what its formulas see.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub frame: &'a Frame,
    pub path: Path,
    pub selected: Option<Selected>,
    pub rng: &'a Stream,
}

impl<'a> Scope<'a> {
    /// For formulas outside any step.
    pub fn of(frame: &'a Frame, rng: &'a Stream) -> Self {
        Self {
            frame,
            path: frame.path,
            selected: None,
            rng,
        }
    }

    pub fn source(&self) -> UnitId {
        self.frame.credit.source
    }

    pub fn target(&self) -> Option<UnitId> {
        self.selected.map(|found| found.unit).or(self.frame.target)
    }

    /// The frame for steps nested in this one.
    #[inline]
    pub fn nested(&self, path: Path) -> Frame {
        let mut frame = *self.frame;
        frame.path = path;
        if let Some(found) = self.selected {
            frame.target = Some(found.unit);
            frame.recipient = None;
            frame.facts[Fact::Index] = found.index.into();
            frame.facts[Fact::HitHeight] = found.hit_height.into();
        }
        frame
    }
}

/// A `let` in force.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Binding {
    pub name: LetId,
    /// `None` on a client that cannot know it.
    pub value: Option<f64>,
    /// Whether it holds a unit that has begun another life since, which steps no longer reach.
    pub outlived: bool,
}

impl Binding {
    pub fn new(name: LetId, value: Option<f64>) -> Self {
        Self {
            name,
            value,
            outlived: false,
        }
    }

    /// Its value as a unit. That means nothing for a `let` of another type, which is never a role.
    pub fn unit(&self) -> Option<UnitId> {
        UnitId::from_bits(self.value? as u32)
    }
}

/// What an effect, object or delay keeps of the step that made it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Captures {
    /// The `let` values, in the order of its definition's list.
    pub values: [f64; CAPTURES_MAX],
    /// For each value that is a unit, the life that the unit was in.
    pub lives: Lives,
    /// A bit for each value that a client cannot know.
    pub unknown: u8,
    /// The life that the source was in.
    pub source_life: u8,
}

/// Values of [`Body::life`](super::unit::Body::life), which together take one word of state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Lives(pub [u8; 8]);

impl Captures {
    /// The values as `let` names again.
    #[inline]
    pub fn bindings(&self, names: &[LetId], units: &Units) -> SmallVec<[Binding; CAPTURES_MAX]> {
        let binding = |(place, name): (usize, &LetId)| {
            let value = (self.unknown >> place & 1 == 0).then_some(self.values[place]);
            let mut binding = Binding::new(*name, value);
            binding.outlived = units.has_outlived(binding.unit(), self.lives.0[place]);
            binding
        };
        names.iter().enumerate().map(binding).collect()
    }
}
