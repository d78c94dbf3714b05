//! One unit's state.

use smallvec::SmallVec;

use super::cast::{Cast, PlayerView, Press};
use super::cooldown::AbilitySlot;
use super::credit::KillingBlow;
use super::effect::{Effect, Lifetime};
use super::history::{SUBTICKS, Viewpoint};
use super::ids::{Team, UnitId};
use super::input::StampedInput;
use super::rounding::Remainder;
use super::time::{Quantity, Time};
use crate::prefetch::prefetch;
use crate::rules::Rules;
use crate::rules::defs::{EffectDef, Visible};
use crate::rules::step::Who;
use crate::rules::table::{
    AbilityId, Definition, EffectTypeId, GroupId, ResourceId, StatId, TagId, UnitTypeId,
};
use crate::space::{Capsule, Vec3};

/// What moves a unit and times its inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Controller {
    /// Inputs from the host, which stay in force until the next.
    #[default]
    Host,
    /// Inputs from a peer, which run out and whose hits are tested in the past.
    Player,
}

/// The fixed-size part of a unit. Laid out as written: what every pass and hit reads comes first.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Body {
    pub id: UnitId,
    pub team: Team,
    pub unit_type: UnitTypeId,
    pub status: Status,
    pub position: Vec3,
    /// Counts deaths, revivals and teleports. A past pose with another count cannot be hit.
    pub discontinuities: u8,
    /// Counts respawns and revivals, so that what was meant for one life does not reach the next.
    pub life: u8,
    pub controller: Controller,
    /// Whether the host sets its pose in place of the mover.
    pub posed: bool,
    /// Whether the mover changed it in the last tick, and so may again.
    pub has_moved: bool,
    pub next_serial: u32,
    /// On a client, the tick that its received state is from.
    pub as_of: u64,
    /// Set once its death has been dealt with; [`Time::NEVER`] if it stays dead.
    pub respawn_at: Option<Time>,
    /// Level, and of length 1.
    pub facing: Vec3,
    pub key: u64,
    /// The newest input that it has run, without its press.
    pub control: StampedInput,
    /// The tick that ran `control`.
    pub last_input_tick: u64,
    pub shove: Option<Shove>,
    /// [`Motion::state`](crate::Motion::state), little-endian.
    pub mover_state: [u64; 2],
    pub cast: Option<Cast>,
    /// No cast can count from before this, however early its press is stamped.
    pub free_at: Time,
    pub home: Vec3,
    pub summoned: Option<Summoned>,
    /// When a summoned unit is removed.
    pub leaves_at: Time,
    /// What took its last health, until its death is dealt with.
    pub killing_blow: Option<KillingBlow>,
}

/// Where a summon came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Summoned {
    pub owner: UnitId,
    /// The first owner up the line that is no summon itself. The limit on summons counts by it.
    pub root_owner: UnitId,
    pub at: Time,
}

/// The current amount of one resource.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pool {
    pub value: Quantity,
    pub regen_from: Time,
}

#[derive(Debug)]
#[repr(C, align(64))]
pub(crate) struct Unit {
    /// Oldest first, so by serial.
    pub effects: Vec<Effect>,
    /// By [`ResourceId`].
    pub pools: SmallVec<[Pool; 2]>,
    pub body: Body,
    /// By [`StatId`]. Always derived from bases and modifiers.
    pub stats: SmallVec<[f64; 8]>,
    /// Base values set by the host, by stat.
    pub bases: Vec<(StatId, f64)>,
    /// Only for abilities that it has used, learnt or forgotten.
    pub slots: SmallVec<[AbilitySlot; 4]>,
    pub groups: SmallVec<[(GroupId, Time); 1]>,
    /// Presses that are waiting, held or being cast, oldest first.
    pub presses: Vec<Press>,
    /// The most private of its values that this copy holds. It is `Owner`, which is all of them,
    /// except in a client's copy of another unit.
    pub access: Visible,
    /// What rounding has left over from its pulses.
    pub remainders: Vec<Remainder>,
}

impl std::ops::Deref for Unit {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.body
    }
}

impl std::ops::DerefMut for Unit {
    fn deref_mut(&mut self) -> &mut Body {
        &mut self.body
    }
}

impl Clone for Unit {
    fn clone(&self) -> Self {
        let mut unit = Self::with_body(self.body);
        unit.clone_from(self);
        unit
    }

    /// Keeps the lists' memory, so that restoring allocates nothing.
    fn clone_from(&mut self, other: &Self) {
        (self.body, self.access) = (other.body, other.access);
        self.pools.clone_from(&other.pools);
        self.stats.clone_from(&other.stats);
        self.effects.clone_from(&other.effects);
        self.bases.clone_from(&other.bases);
        self.slots.clone_from(&other.slots);
        self.groups.clone_from(&other.groups);
        self.presses.clone_from(&other.presses);
        self.remainders.clone_from(&other.remainders);
    }
}

impl Body {
    pub fn new(id: UnitId, unit_type: UnitTypeId, team: Team) -> Self {
        Self {
            id,
            unit_type,
            team,
            status: Status::default(),
            position: Vec3::ZERO,
            facing: Vec3::X,
            discontinuities: 0,
            life: 0,
            controller: Controller::Host,
            posed: false,
            key: 0,
            control: StampedInput::default(),
            last_input_tick: 0,
            shove: None,
            mover_state: [0; 2],
            has_moved: false,
            cast: None,
            free_at: Time::ZERO,
            next_serial: 0,
            home: Vec3::ZERO,
            respawn_at: None,
            summoned: None,
            leaves_at: Time::NEVER,
            killing_blow: None,
            as_of: 0,
        }
    }

    /// What its player sees on `tick`; `None` for a unit that acts in server time.
    pub fn viewpoint(&self, tick: u64) -> Option<Viewpoint> {
        (self.controller == Controller::Player).then(|| Viewpoint {
            viewer: self.id,
            time: tick as i64 * SUBTICKS - i64::from(self.control.lag),
        })
    }

    pub fn is_among(&self, who: Who, team: Team) -> bool {
        match who {
            Who::Enemies => self.team != team,
            Who::Allies => self.team == team,
            Who::All => true,
            Who::None => false,
        }
    }

    pub fn capsule_at(&self, rules: &Rules, feet: Vec3) -> Capsule {
        let def = &rules.units[self.unit_type];
        Capsule {
            feet,
            radius: def.radius,
            height: def.height,
        }
    }

    pub fn muzzle_at(&self, rules: &Rules, feet: Vec3) -> Vec3 {
        feet + Vec3::Y * rules.units[self.unit_type].muzzle
    }
}

impl Unit {
    /// Room for a usual fight, so that few units ever grow a list in the middle of one.
    pub fn with_body(body: Body) -> Self {
        Self {
            body,
            pools: SmallVec::new(),
            stats: SmallVec::new(),
            effects: Vec::with_capacity(4),
            bases: Vec::new(),
            slots: SmallVec::new(),
            groups: SmallVec::new(),
            presses: Vec::with_capacity(3),
            access: Visible::Owner,
            remainders: Vec::new(),
        }
    }

    /// Becomes a unit with this body and nothing else, keeping its memory.
    pub fn reset(&mut self, rules: &Rules, body: Body) {
        (self.body, self.access) = (body, Visible::Owner);
        self.pools.clear();
        self.pools.resize(rules.resources.len(), Pool::default());
        self.stats.clear();
        self.stats.resize(rules.stats.len(), 0.0);
        self.effects.clear();
        self.bases.clear();
        self.slots.clear();
        self.groups.clear();
        self.presses.clear();
        self.remainders.clear();
    }

    /// Asks for the part of it that a hit reads.
    #[inline]
    pub fn prefetch_head(&self) {
        prefetch(&self.effects);
        prefetch(&self.as_of);
    }

    /// Asks for the lists that lie apart from it.
    #[inline]
    pub fn prefetch_lists(&self) {
        prefetch(self.presses.as_slice());
        prefetch(self.effects.as_slice());
    }

    pub fn is_alive(&self) -> bool {
        self.pool(ResourceId::HEALTH).0 > 0
    }

    pub fn pool(&self, resource: ResourceId) -> Quantity {
        self.pools[resource.index()].value
    }

    pub fn stat(&self, stat: StatId) -> f64 {
        self.stats[stat.index()]
    }

    /// `None` on a client that is not told of it.
    #[inline]
    pub fn known_stat(&self, rules: &Rules, stat: StatId) -> Option<f64> {
        let is_told = || rules.disclosure.stat(stat).visible >= self.access;
        (self.access == Visible::Owner || is_told()).then(|| self.stat(stat))
    }

    /// `None` on a client that is not told of it.
    #[inline]
    pub fn known_pool(&self, rules: &Rules, resource: ResourceId) -> Option<Quantity> {
        let is_told = || rules.disclosure.resource(resource).visible >= self.access;
        (self.access == Visible::Owner || is_told()).then(|| self.pool(resource))
    }

    pub fn tags<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = TagId> + 'a {
        let lent = self.effects.iter();
        let lent = lent.flat_map(|effect| &rules.effects[effect.effect_type].tags);
        rules.units[self.unit_type].tags.iter().chain(lent).copied()
    }

    /// From all sources.
    pub fn stacks(&self, effect_type: EffectTypeId) -> u32 {
        let instances = self.effects.iter().filter(|e| e.effect_type == effect_type);
        instances.map(|effect| u32::from(effect.stacks)).sum()
    }

    /// The damage that its shields can still take.
    pub fn shield(&self) -> f64 {
        self.effects.iter().fold(0.0, |sum, it| sum + it.absorb)
    }

    pub fn effect_index(&self, serial: u32) -> Option<usize> {
        let found = self.effects.binary_search_by_key(&serial, |e| e.serial);
        found.ok()
    }

    pub fn knows(&self, rules: &Rules, ability: AbilityId) -> bool {
        let innate = || rules.units[self.unit_type].abilities.contains(&ability);
        let lends = |effect: &Effect| rules.effects[effect.effect_type].grants.contains(&ability);
        let learnt = self.slot(ability).and_then(|slot| slot.learnt);
        learnt.unwrap_or_else(innate) || self.effects.iter().any(lends)
    }

    pub fn set_base(&mut self, stat: StatId, value: Option<f64>) {
        self.bases.retain(|base| base.0 != stat);
        let place = self.bases.partition_point(|base| base.0 < stat);
        if let Some(value) = value {
            self.bases.insert(place, (stat, value));
        }
    }

    pub fn slot(&self, ability: AbilityId) -> Option<&AbilitySlot> {
        self.slots.iter().find(|slot| slot.ability == ability)
    }

    pub fn slot_mut(&mut self, ability: AbilityId) -> &mut AbilitySlot {
        let found = self.slots.iter().position(|slot| slot.ability == ability);
        let index = found.unwrap_or_else(|| {
            self.slots.push(AbilitySlot {
                ability,
                learnt: None,
                casts: 0,
                charges: 1,
                spent: 0,
                refill_at: Time::ZERO,
                period: Time::ZERO,
            });
            self.slots.len() - 1
        });
        &mut self.slots[index]
    }

    /// When it has a charge and its group is free; in the past if it is ready.
    pub fn ready_at(&self, rules: &Rules, ability: AbilityId) -> Time {
        let empty = self.slot(ability).filter(|slot| slot.spent >= slot.charges);
        let group = rules.abilities[ability].group.as_ref();
        let group = group.and_then(|(id, _)| self.groups.iter().find(|it| it.0 == *id));
        let own = empty.map_or(Time::ZERO, |slot| slot.refill_at);
        own.max(group.map_or(Time::ZERO, |it| it.1))
    }

    pub fn start_group(&mut self, group: GroupId, until: Time) {
        match self.groups.iter_mut().find(|it| it.0 == group) {
            Some(held) => held.1 = until,
            None => self.groups.push((group, until)),
        }
    }

    /// Takes `by` off the wait for spent charges, one after another.
    pub fn reduce_cooldown(&mut self, ability: AbilityId, by: Time, now: Time) {
        let Some(slot) = self.slots.iter_mut().find(|slot| slot.ability == ability) else {
            return;
        };
        *slot = slot.at(now);
        if slot.spent > 0 {
            slot.refill_at = slot.refill_at - by;
            *slot = slot.at(now);
            // A held press must not count its next shot from before the reset.
            self.body.free_at = self.body.free_at.max(now);
        }
    }

    pub fn rescale_cooldowns(&mut self, now: Time, factor: f64) {
        for slot in &mut self.slots {
            if slot.at(now).spent > 0 {
                *slot = slot.at(now);
                slot.refill_at = now + (slot.refill_at - now).scaled(factor);
                slot.period = slot.period.scaled(factor);
            }
        }
        for (_, ready) in self.groups.iter_mut().filter(|it| it.1 > now) {
            *ready = now + (*ready - now).scaled(factor);
        }
    }

    /// The index of the oldest effect with at least this serial.
    pub fn effect_from(&self, serial: u32) -> Option<usize> {
        let index = self.effects.partition_point(|it| it.serial < serial);
        (index < self.effects.len()).then_some(index)
    }

    /// The instance that an application by `source` would refresh.
    pub fn instance(&self, def: &EffectDef, id: EffectTypeId, source: UnitId) -> Option<usize> {
        let is_it =
            |it: &Effect| it.effect_type == id && (def.per_target || it.credit.source == source);
        self.effects.iter().position(is_it)
    }

    pub fn player_view(&self, tick: u64) -> PlayerView {
        PlayerView {
            aim: self.control.input.aim,
            viewpoint: self.viewpoint(tick),
        }
    }

    /// The earliest moment that the press could start a cast at, if it still can.
    pub fn next_start(&self, rules: &Rules, press: &Press, buffer: Time) -> Option<Time> {
        let ready = self.ready_at(rules, press.ability);
        let start = press.since.max(self.free_at).max(ready);
        let buffered = press.waiting && start <= Time::of_tick(press.stamp) + buffer;
        let repeats = rules.abilities[press.ability].repeat && start < press.released;
        (buffered || repeats).then_some(start)
    }

    /// `cast_speed` or `cooldown_speed`, kept where a span divided by it stays in range.
    pub fn speed(&self, stat: StatId) -> f64 {
        self.stat(stat).clamp(1e-3, 1e6)
    }
}

/// A push or dash under way. It takes the place of walking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shove {
    pub velocity: Vec3,
    pub until: Time,
}

/// A summary of a unit's tags and effects, so that the usual hit or move scans neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Status {
    pub cannot_move: bool,
    pub cannot_cast: bool,
    /// Whether a tag blocks abilities by their tags.
    pub cannot_cast_some: bool,
    pub invulnerable: bool,
    pub hidden: bool,
    pub shielded: bool,
    pub has_immunities: bool,
    /// Whether a zone holds one of its effects.
    pub in_zone: bool,
    /// The [`Proc::bit`](crate::rules::defs::Proc::bit) of each hook that an effect has.
    pub procs: u16,
}

impl Status {
    pub fn of(rules: &Rules, unit: &Unit) -> Self {
        let mut status = Self::default();
        for tag in unit.tags(rules) {
            let def = &rules.tags[tag];
            status.cannot_move |= def.blocks_move;
            status.cannot_cast |= def.blocks_cast;
            status.cannot_cast_some |= !def.blocks_tags.is_empty();
            status.invulnerable |= tag == TagId::INVULNERABLE;
            status.hidden |= tag == TagId::HIDDEN;
        }
        for effect in &unit.effects {
            let def = &rules.effects[effect.effect_type];
            status.shielded |= def.absorb.is_some();
            status.has_immunities |= def.immune_to_types.len() + def.immune_to_tags.len() > 0;
            status.in_zone |= matches!(effect.lifetime, Lifetime::InZone | Lifetime::Renewed);
            status.procs |= def.procs.iter().fold(0, |bits, hook| bits | hook.0.bit());
        }
        status
    }
}
