//! Where a game's own level, character controller and special cases come in.

use super::context::ReadCx;
use super::motion::Motion;
use super::relevance::Relevance;
use super::scope::Scope;
use crate::event::Stream;
use crate::ledger::Kind;
use crate::rules::formula::finite;
use crate::rules::place::Place;
use crate::rules::step::TagList;
use crate::rules::table::{DamageTypeId, EffectTypeId, HostId, ResourceId};
use crate::space::{MovingScenery, Scenery, Vec3};
use crate::state::ids::UnitId;
use crate::state::impact::Impact;

/// A game's part in a step. `()` has none.
///
/// Hooks are borrowed for one call and never stored. A client reruns ticks, so what it calls must
/// give the same answer for the same arguments, and the same as on the server.
///
/// ```
/// use foreshock::{Hooks, Motion, Rules, Settings, Spawn, Team, Vec3, World};
///
/// struct River;
///
/// impl Hooks for River {
///     fn move_unit(&self, motion: &mut Motion<'_>) {
///         motion.walk += Vec3::X * motion.seconds;
///         motion.slide();
///     }
/// }
///
/// let rules = Rules::from_toml("[unit.duck]")?;
/// let duck = Spawn::new(rules.find("duck").unwrap(), Team(1), Vec3::ZERO);
/// let mut world = World::new(rules.into(), Settings::seeded(1))?;
/// let duck = world.spawn(duck)?;
/// world.step(&mut River);
/// assert!(world.view().unit(duck).unwrap().position().x > 0.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`Handlers`](crate::Handlers) implements the last three methods from functions registered by name.
pub trait Hooks {
    /// The game's own level, which counts together with the walls in the settings.
    fn scenery(&self) -> Option<&dyn Scenery> {
        None
    }

    /// The game's own doors and platforms. While there are any, no unit is left out of
    /// [`move_unit`](Self::move_unit) for being idle.
    fn moving_scenery(&self) -> Option<&dyn MovingScenery> {
        None
    }

    /// Moves one living unit through one tick. A unit that has no input and that the last call
    /// left unchanged is not asked about again until something happens to it.
    fn move_unit(&self, motion: &mut Motion<'_>) {
        motion.run_built_in();
    }

    /// Like [`move_unit`](Self::move_unit), for a dead unit. By default one with `gravity` falls.
    fn move_corpse(&self, motion: &mut Motion<'_>) {
        motion.fall_as_corpse();
    }

    /// On a server, after each step: shows or hides units for one peer, such as its party at any
    /// distance, or those in another phase.
    fn relevance(&self, relevance: &mut Relevance<'_>) {
        let _ = relevance;
    }

    /// Runs a `call` step. It changes the world only through `deeds`.
    fn action(&mut self, call: &Call<'_>, deeds: &mut Deeds<'_>) {
        let _ = (call, deeds);
    }

    /// Answers a host condition in a formula.
    fn condition(&self, call: &Call<'_>) -> bool {
        let _ = call;
        false
    }

    /// Pushes the units that a host selector finds. The step's `who`, `where`, `pick` and `max`
    /// then apply, so their order does not matter.
    fn select(&self, call: &Call<'_>, found: &mut Vec<UnitId>) {
        let _ = (call, found);
    }
}

impl Hooks for () {}

/// A use of one of the names in a pack's `[host]` table.
pub struct Call<'a> {
    pub(crate) read: ReadCx<'a>,
    id: HostId,
    values: &'a [f64],
    pub(crate) scope: Scope<'a>,
    target: Option<UnitId>,
}

impl<'a> Call<'a> {
    pub(crate) fn new(read: ReadCx<'a>, id: HostId, values: &'a [f64], scope: &Scope<'a>) -> Self {
        Self {
            read,
            id,
            values,
            scope: *scope,
            target: scope.target(),
        }
    }

    /// The same call for a step whose `to` names a unit.
    pub(crate) fn addressed_to(mut self, to: Option<UnitId>) -> Self {
        self.target = to.or(self.target);
        self
    }

    /// Which action, condition or selector.
    pub fn name(&self) -> &'a str {
        self.read.rules.name(self.id)
    }

    /// Its arguments with their names.
    pub fn values(&self) -> impl Iterator<Item = (&'a str, f64)> + use<'a> {
        let rules = self.read.rules;
        let names = rules.host[self.id].keys.iter().map(|key| rules.name(*key));
        names.zip(self.values.iter().copied())
    }

    /// One argument. A duration is in seconds, and a condition 0 or 1.
    pub fn value(&self, name: &str) -> Option<f64> {
        self.values().find(|it| it.0 == name).map(|it| it.1)
    }

    /// One argument that is a unit.
    pub fn unit(&self, name: &str) -> Option<UnitId> {
        UnitId::from_bits(self.value(name)? as u32)
    }

    /// Whom the step acts for.
    pub fn source(&self) -> UnitId {
        self.scope.source()
    }

    /// The step's `to`, else its `target`.
    pub fn target(&self) -> Option<UnitId> {
        self.target
    }

    /// Where a ray or an object struck the step's `target`.
    pub fn impact(&self) -> Option<Impact> {
        self.scope.impact()
    }

    /// The place `point` or, for a unit that the step's ray found, where that struck it.
    pub fn point(&self) -> Option<Vec3> {
        if let Some(impact) = self.impact().filter(|_| self.scope.frame.point.is_none()) {
            return Some(impact.point());
        }
        self.read.place(Place::Point, &self.scope)
    }

    /// The step's own rolls, which client and server share.
    pub fn rng(&self) -> &'a Stream {
        self.scope.rng
    }

    /// True on a client, which may run this call several times and be wrong about it. Leave
    /// anything outside the world, such as experience or loot, to the server.
    pub fn is_prediction(&self) -> bool {
        self.read.mode.is_prediction()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Deed {
    Hit(PendingHit),
    Apply(EffectTypeId, u32),
    Remove(EffectTypeId),
    Gain(ResourceId, f64),
}

/// What a host action does, in the name of its step's source. The deeds run in order when the
/// action returns, exactly as the verbs of the same names would. One that names a unit or a
/// definition that does not exist does nothing.
pub struct Deeds<'a>(pub(crate) &'a mut Vec<(UnitId, Deed)>);

impl Deeds<'_> {
    /// Deals damage.
    pub fn damage(&mut self, to: UnitId, amount: f64, damage_type: Option<DamageTypeId>) {
        self.hit(to, Kind::Damage, amount, damage_type);
    }

    /// Heals.
    pub fn heal(&mut self, to: UnitId, amount: f64, damage_type: Option<DamageTypeId>) {
        self.hit(to, Kind::Heal, amount, damage_type);
    }

    /// Applies stacks of an effect.
    pub fn apply(&mut self, to: UnitId, effect: EffectTypeId, stacks: u32) {
        self.0.push((to, Deed::Apply(effect, stacks)));
    }

    /// Removes an effect.
    pub fn remove(&mut self, from: UnitId, effect: EffectTypeId) {
        self.0.push((from, Deed::Remove(effect)));
    }

    /// Adds to a resource, or with a negative amount takes from it.
    pub fn gain(&mut self, to: UnitId, resource: ResourceId, amount: f64) {
        self.0.push((to, Deed::Gain(resource, finite(amount))));
    }

    fn hit(&mut self, to: UnitId, kind: Kind, amount: f64, damage_type: Option<DamageTypeId>) {
        let attack = PendingHit {
            kind,
            amount: finite(amount),
            damage_type,
            tags: TagList::default(),
        };
        self.0.push((to, Deed::Hit(attack)));
    }
}

/// Damage or healing before its type and any hook have had their say.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PendingHit {
    pub kind: Kind,
    pub amount: f64,
    pub damage_type: Option<DamageTypeId>,
    pub tags: TagList,
}
