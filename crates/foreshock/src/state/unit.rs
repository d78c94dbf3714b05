//! One unit's state.

use smallvec::SmallVec;

use super::cast::{Lane, Press};
use super::cooldown::AbilitySlot;
use super::credit::KillingBlow;
use super::effect::{Effect, Lifetime};
use super::figure::{Figure, Locomotion, Taps};
use super::history::{SUBTICKS, Viewpoint};
use super::ids::{Team, UnitId};
use super::input::StampedInput;
use super::relation::Relation;
use super::rounding::Remainder;
use super::shove::Shove;
use super::status::Status;
use super::time::{Quantity, Time};
use crate::prefetch::{prefetch, prefetch_slice};
use crate::rules::Rules;
use crate::rules::defs::{EffectDef, Per, Visible};
use crate::rules::table::{
    AbilityId, Definition, EffectTypeId, GroupId, ResourceId, StatId, TagId, UnitTypeId,
};
use crate::space::{Capsule, Vec3};

/// Where a unit's inputs come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Controller {
    /// The host. An input stays in force until the next.
    #[default]
    Host,
    /// A peer. Its inputs time out, and its hits are tested against what it saw.
    Player,
}

/// The fixed-size part of a unit. The fields that every pass and hit reads come first, and `repr(C)`
/// keeps them together in the cache.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Body {
    pub id: UnitId,
    /// The team that it is on now: `own_team`, unless an effect has charmed it. It is derived.
    pub team: Team,
    pub own_team: Team,
    pub unit_type: UnitTypeId,
    pub status: Status,
    pub position: Vec3,
    /// How far what carries it has moved on since its player saw that. Everyone else has it so far
    /// from `position`.
    pub lead: Vec3,
    pub figure: Figure,
    /// Counts deaths, revivals and teleports. A past pose with another count can be neither hit nor
    /// interpolated with the present one.
    pub discontinuities: u8,
    /// Counts respawns and revivals, so that what was meant for one life does not reach the next.
    pub life: u8,
    pub controller: Controller,
    /// Whether the host sets its pose in place of the mover.
    pub posed: bool,
    /// Whether it moved in the last tick, and so may move again with no input, as in a fall.
    pub has_moved: bool,
    /// The serial that its next effect gets.
    pub next_serial: u32,
    /// On a client, the server tick that this copy of another unit is from.
    pub as_of: u64,
    /// `Some` from the tick that runs its death. It is [`Time::NEVER`] if the unit stays dead.
    pub respawn_at: Option<Time>,
    /// The tick on which its health last reached 0. On a client, for another unit: when it heard so.
    pub fell_at: u64,
    /// Whether nothing blocked its casts then. Death ends a stun, which must not free it to trade.
    pub fell_unblocked: bool,
    /// A level direction of length 1.
    pub facing: Vec3,
    /// Seeds its ordinary rolls. Only its own player is told this.
    pub key: u64,
    /// The newest input that it has run, without its press.
    pub control: StampedInput,
    /// The tick that ran `control`.
    pub last_input_tick: u64,
    pub shove: Option<Shove>,
    /// [`Motion::state`](crate::Motion::state), little-endian.
    pub mover_state: [u64; 2],
    pub locomotion: Locomotion,
    pub taps: Taps,
    /// Of its last move, in metres a second.
    pub velocity: Vec3,
    /// The newest cast that it has completed in the main lane.
    pub last_cast: Option<AbilityId>,
    /// No cast can count from before this, however early its press is stamped.
    pub free_at: Time,
    /// Where it respawns.
    pub home: Vec3,
    pub summoned: Option<Summoned>,
    /// When a summoned unit is removed.
    pub leaves_at: Time,
    /// What took its last health. It is kept only until its death runs.
    pub killing_blow: Option<KillingBlow>,
}

/// Where a summon came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Summoned {
    pub owner: UnitId,
    /// The first owner up the line that is no summon itself. The limit on summons counts by it.
    pub root_owner: UnitId,
    pub at: Time,
    /// Whether its kills count for its owner too.
    pub credits_owner: bool,
}

/// The current amount of one resource.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pool {
    pub value: Quantity,
    pub regen_from: Time,
}

/// A unit: its [`Body`], which it dereferences to, and its lists.
#[derive(Debug)]
#[repr(C, align(64))]
pub(crate) struct Unit {
    /// Sorted by serial, which is oldest first.
    pub effects: Vec<Effect>,
    /// Indexed by [`ResourceId`].
    pub pools: SmallVec<[Pool; 2]>,
    pub body: Body,
    /// Indexed by [`StatId`]. They are always derived from base values and modifiers.
    pub stats: SmallVec<[f64; 8]>,
    /// Indexed by [`LaneId`](crate::rules::table::LaneId).
    pub lanes: SmallVec<[Lane; 1]>,
    /// Base values that replace the definition's, sorted by stat.
    pub bases: Vec<(StatId, f64)>,
    /// It has a slot only for an ability that it has used, learnt or forgotten.
    pub slots: SmallVec<[AbilitySlot; 4]>,
    /// When each group of abilities is ready again.
    pub groups: SmallVec<[(GroupId, Time); 1]>,
    /// Presses that are waiting, held or being cast, oldest first.
    pub presses: Vec<Press>,
    /// The most private of its values that this copy holds. It is `Owner`, which is all of them,
    /// except in a client's copy of another unit.
    pub access: Visible,
    /// What rounding has left over from its pulses.
    pub remainders: Vec<Remainder>,
    /// The units that it stands otherwise with than their teams do.
    pub pairs: Vec<(UnitId, Relation)>,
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
        copy_list(&mut self.pools, &other.pools);
        copy_list(&mut self.stats, &other.stats);
        copy_list(&mut self.lanes, &other.lanes);
        self.effects.clone_from(&other.effects);
        self.bases.clone_from(&other.bases);
        copy_list(&mut self.slots, &other.slots);
        copy_list(&mut self.groups, &other.groups);
        self.presses.clone_from(&other.presses);
        self.remainders.clone_from(&other.remainders);
        self.pairs.clone_from(&other.pairs);
    }
}

/// `SmallVec::clone_from` goes item by item, and a client copies every unit in each rollback.
#[inline]
fn copy_list<A: smallvec::Array<Item: Copy>>(own: &mut SmallVec<A>, other: &[A::Item]) {
    if own.len() != other.len() {
        own.clear();
        own.extend_from_slice(other);
    } else if !other.is_empty() {
        own.copy_from_slice(other);
    }
}

impl Body {
    pub fn new(id: UnitId, unit_type: UnitTypeId, team: Team) -> Self {
        Self {
            id,
            unit_type,
            team,
            own_team: team,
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
            lead: Vec3::ZERO,
            figure: Figure::default(),
            locomotion: Locomotion::default(),
            taps: Taps::default(),
            velocity: Vec3::ZERO,
            has_moved: false,
            last_cast: None,
            free_at: Time::ZERO,
            next_serial: 0,
            home: Vec3::ZERO,
            respawn_at: None,
            fell_at: 0,
            fell_unblocked: false,
            summoned: None,
            leaves_at: Time::NEVER,
            killing_blow: None,
            as_of: 0,
        }
    }

    /// The moment that its player sees on `tick`. A unit that the host drives sees the present.
    pub fn viewpoint(&self, tick: u64) -> Option<Viewpoint> {
        (self.controller == Controller::Player).then(|| Viewpoint {
            viewer: self.id,
            time: tick as i64 * SUBTICKS - i64::from(self.control.lag),
        })
    }

    /// Where its feet are or, while an arc has it in the air, the point below them that it left.
    pub fn ground(&self) -> Vec3 {
        let arc = self.shove.and_then(|shove| shove.arc);
        Vec3 {
            y: arc.map_or(self.position.y, |arc| arc.ground),
            ..self.position
        }
    }

    /// The unit that summoned it, or else itself.
    pub fn owner(&self) -> UnitId {
        self.summoned.map_or(self.id, |it| it.owner)
    }

    /// Where it is for everyone but its own player.
    #[inline]
    pub fn present_feet(&self) -> Vec3 {
        self.position + self.lead
    }

    pub fn capsule_at(&self, rules: &Rules, feet: Vec3) -> Capsule {
        self.figure.capsule(&rules.units[self.unit_type], feet)
    }

    pub fn muzzle_at(&self, rules: &Rules, feet: Vec3) -> Vec3 {
        self.figure.muzzle(&rules.units[self.unit_type], feet)
    }
}

impl Unit {
    /// Its lists have room for a usual fight, so that few units ever grow one in the middle of it.
    pub fn with_body(body: Body) -> Self {
        Self {
            body,
            pools: SmallVec::new(),
            stats: SmallVec::new(),
            lanes: SmallVec::new(),
            effects: Vec::with_capacity(4),
            bases: Vec::new(),
            slots: SmallVec::new(),
            groups: SmallVec::new(),
            presses: Vec::with_capacity(3),
            access: Visible::Owner,
            remainders: Vec::new(),
            pairs: Vec::new(),
        }
    }

    /// Becomes a unit with this body and nothing else, keeping its memory.
    pub fn reset(&mut self, rules: &Rules, body: Body) {
        (self.body, self.access) = (body, Visible::Owner);
        self.pools.clear();
        self.pools.resize(rules.resources.len(), Pool::default());
        self.stats.clear();
        self.stats.resize(rules.stats.len(), 0.0);
        self.lanes.clear();
        self.lanes.resize(rules.lanes.len(), Lane::default());
        self.effects.clear();
        self.bases.clear();
        self.slots.clear();
        self.groups.clear();
        self.presses.clear();
        self.remainders.clear();
        self.pairs.clear();
    }

    /// Prefetches the part of it that a hit reads.
    #[inline]
    pub fn prefetch_head(&self) {
        prefetch(&self.effects);
        prefetch(&self.as_of);
    }

    /// Prefetches the lists that it keeps on the heap.
    #[inline]
    pub fn prefetch_lists(&self) {
        prefetch_slice(&self.presses);
        prefetch_slice(&self.effects);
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

    /// Its effects, but for those that a stronger one of their group suppresses.
    pub fn acting_effects(&self) -> impl DoubleEndedIterator<Item = &Effect> + Clone {
        self.effects.iter().filter(|it| !it.suppressed)
    }

    /// Of each group, lets only the strongest effect act. Of equals that is the oldest.
    pub fn rank_effects(&mut self, rules: &Rules) {
        let mut strongest: SmallVec<[(GroupId, f64, usize); 4]> = SmallVec::new();
        for (index, effect) in self.effects.iter_mut().enumerate() {
            let def = &rules.effects[effect.effect_type];
            effect.suppressed = def.group.is_some();
            let Some(group) = def.group else { continue };
            let strength = def.strength.map_or(0.0, |name| effect.captured(def, name));
            match strongest.iter_mut().find(|it| it.0 == group) {
                Some(best) if strength > best.1 => *best = (group, strength, index),
                Some(_) => {}
                None => strongest.push((group, strength, index)),
            }
        }
        for (.., index) in strongest {
            self.effects[index].suppressed = false;
        }
    }

    /// Puts it on the team of its newest charm, or else on its own.
    pub fn settle_team(&mut self, rules: &Rules) {
        let newest = || {
            self.acting_effects()
                .rfind(|it| rules.effects[it.effect_type].charms)
        };
        let charm = self.status.charmed.then(newest).flatten();
        self.team = charm.map_or(self.own_team, |it| it.credit.team);
    }

    /// The tags of its definition and of its effects. A tag may come more than once.
    pub fn tags<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = TagId> + 'a {
        let lent = self.acting_effects();
        let lent = lent.flat_map(|effect| &rules.effects[effect.effect_type].tags);
        rules.units[self.unit_type].tags.iter().chain(lent).copied()
    }

    /// Its stacks of an effect, from all appliers together.
    pub fn stacks(&self, effect_type: EffectTypeId) -> u32 {
        let instances = self.effects.iter().filter(|e| e.effect_type == effect_type);
        instances.map(|effect| u32::from(effect.stacks)).sum()
    }

    /// The damage that its shields can still take.
    pub fn shield(&self) -> f64 {
        self.acting_effects().fold(0.0, |sum, it| sum + it.absorb)
    }

    pub fn effect_index(&self, serial: u32) -> Option<usize> {
        let found = self.effects.binary_search_by_key(&serial, |e| e.serial);
        found.ok()
    }

    pub fn set_base(&mut self, stat: StatId, value: Option<f64>) {
        self.bases.retain(|base| base.0 != stat);
        let place = self.bases.partition_point(|base| base.0 < stat);
        if let Some(value) = value {
            self.bases.insert(place, (stat, value));
        }
    }

    /// The index of the oldest effect with at least this serial.
    pub fn effect_from(&self, serial: u32) -> Option<usize> {
        let index = self.effects.partition_point(|it| it.serial < serial);
        (index < self.effects.len()).then_some(index)
    }

    /// The instance that an application by `source` would refresh. `zone` is as in [`Effect`].
    pub fn instance(
        &self,
        def: &EffectDef,
        id: EffectTypeId,
        source: UnitId,
        zone: u64,
    ) -> Option<usize> {
        let is_shared = |it: &Effect| match def.per {
            Per::Source => it.credit.source == source,
            Per::Target => true,
            Per::Application => zone != 0 && it.zone == zone,
        };
        self.effects
            .iter()
            .position(|it| it.effect_type == id && is_shared(it))
    }

    /// A stat that timers run at, kept where a span divided by it stays in range.
    pub fn speed(&self, stat: StatId) -> f64 {
        self.stat(stat).clamp(1e-3, 1e6)
    }
}

impl Status {
    pub fn of(rules: &Rules, unit: &Unit) -> Self {
        let mut status = Self {
            has_pairs: !unit.pairs.is_empty(),
            ..Self::default()
        };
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
            status.in_zone |= matches!(effect.lifetime, Lifetime::InZone | Lifetime::Renewed);
            if effect.suppressed {
                continue;
            }
            status.shielded |= def.absorb.is_some();
            status.charmed |= def.charms;
            status.compelled |= def.compel.is_some();
            status.modifies_abilities |= !def.ability_modifiers.is_empty();
            status.has_immunities |= def.immune_to_types.len() + def.immune_to_tags.len() > 0;
            status.procs |= def.procs.iter().fold(0, |bits, hook| bits | hook.0.bit());
        }
        status
    }
}
