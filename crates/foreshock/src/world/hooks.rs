//! Where a game's own level, character controller and special cases come in.

use super::cx::Cx;
use super::frame::{Frame, Scope};
use super::hit::Attack;
use super::ids::{Turn, UnitId};
use super::reader::Reader;
use super::view::View;
use crate::event::Stream;
use crate::ledger::Kind;
use crate::rules::formula::{Formula, Place, finite};
use crate::rules::step::TagList;
use crate::rules::table::{DamageTypeId, EffectTypeId, HostId, ResourceId};
use crate::space::{Capsule, Contact, Scenery, Vec3, advance, slide};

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

    /// Moves one living unit through one tick. A unit that has no input and that the last call
    /// left unchanged is not asked about again until something happens to it.
    fn move_unit(&self, motion: &mut Motion<'_>) {
        motion.slide();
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

/// One unit's movement in one tick. Only `position` and `state` are read back.
#[non_exhaustive]
pub struct Motion<'a> {
    /// Who moves.
    pub unit: UnitId,
    /// Where its feet are.
    pub position: Vec3,
    /// The mover's own, such as a vertical speed. It starts as zeros and is rolled back with the
    /// rest.
    pub state: [u8; 16],
    /// How far its input would take it, after slows and roots.
    pub walk: Vec3,
    /// How far a push or dash takes it.
    pub shove: Vec3,
    /// False while a tag or a cast holds it in place.
    pub can_move: bool,
    /// [`Input::host`](crate::Input::host).
    pub input: [u8; 4],
    /// The length of a tick.
    pub seconds: f32,
    /// Of its capsule.
    pub radius: f32,
    /// Of its capsule.
    pub height: f32,
    /// The walls and the host's scenery together.
    pub scenery: &'a dyn Scenery,
}

impl Motion<'_> {
    /// The default mover: `shove` stops at scenery, and `walk` slides along it.
    pub fn slide(&mut self) {
        if self.shove != Vec3::ZERO {
            self.position = advance(self.scenery, self.capsule(), self.shove);
        }
        if self.walk != Vec3::ZERO {
            self.position = slide(self.scenery, self.capsule(), self.walk);
        }
    }

    /// Moves it until just short of the first scenery in the way, and returns what that was. With
    /// this, a mover can jump and fall.
    pub fn advance(&mut self, displacement: Vec3) -> Option<Contact> {
        let (body, to) = (self.capsule(), self.position + displacement);
        let contact = (self.scenery).cast_capsule(body.feet, to, body.radius, body.height);
        self.position = contact.map_or(to, |_| advance(self.scenery, body, displacement));
        contact
    }

    fn capsule(&self) -> Capsule {
        Capsule {
            feet: self.position,
            radius: self.radius,
            height: self.height,
        }
    }
}

/// A use of one of the names in a pack's `[host]` table.
pub struct Call<'a> {
    read: Reader<'a>,
    id: HostId,
    values: &'a [f64],
    scope: Scope<'a>,
    target: Option<UnitId>,
}

impl<'a> Call<'a> {
    pub(crate) fn new(read: Reader<'a>, id: HostId, values: &'a [f64], scope: &Scope<'a>) -> Self {
        Self {
            read,
            id,
            values,
            scope: *scope,
            target: scope.target(),
        }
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

    /// The place `point`.
    pub fn point(&self) -> Option<Vec3> {
        self.read.place(Place::Point, &self.scope)
    }

    /// The step's own rolls, which client and server share.
    pub fn rng(&self) -> &'a Stream {
        self.scope.rng
    }

    /// True on a client, which may run this call several times and be wrong about it. Leave
    /// anything outside the world, such as experience or loot, to the server.
    pub fn is_prediction(&self) -> bool {
        self.read.predicting.is_some()
    }

    /// The world as the step sees it: for a player's step, with others where that player saw them.
    /// In an action it has no hooks, and so knows only the walls in the settings.
    pub fn view(&self) -> View<'a> {
        View::from_step(self.read, self.scope.frame.viewpoint)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Deed {
    Hit(Attack),
    Apply(EffectTypeId, u32),
    Remove(EffectTypeId),
    Gain(ResourceId, f64),
}

/// What a host action does, in the name of its step's source. The deeds run in order when the
/// action returns, exactly as the verbs of the same names would. One that names a unit or a
/// definition that does not exist does nothing.
pub struct Deeds<'a>(&'a mut Vec<(UnitId, Deed)>);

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
        let attack = Attack {
            kind,
            amount: finite(amount),
            damage_type,
            tags: TagList::default(),
        };
        self.0.push((to, Deed::Hit(attack)));
    }
}

impl Cx<'_> {
    pub fn call_host(
        &mut self,
        id: HostId,
        with: &[Formula],
        to: Option<UnitId>,
        scope: &Scope<'_>,
    ) -> Option<()> {
        let values = self.read().arguments(id, with, scope)?;
        let first = self.scratch.deeds.len();
        let read = Reader {
            rules: self.rules,
            stage: self.stage,
            state: self.state,
            history: self.history,
            // The hooks are borrowed by the action itself.
            hooks: &(),
            predicting: self.predicting,
            locals: self.scratch.chain.locals(),
        };
        let mut call = Call::new(read, id, &values, scope);
        call.target = to.or(call.target);
        self.hooks
            .action(&call, &mut Deeds(&mut self.scratch.deeds));

        let (end, sorted) = (self.scratch.deeds.len(), &mut self.scratch.deeds_by_unit);
        sorted.extend((first..end).map(|index| (self.scratch.deeds[index].0, index)));
        sorted[first..].sort_unstable();
        for index in first..end {
            let (unit, deed) = self.scratch.deeds[index];
            // Counted per unit, so that a mispredicted unit moves no other's id.
            let sorted = &self.scratch.deeds_by_unit[first..end];
            let rank = |index: usize| sorted.partition_point(|it| *it < (unit, index)) as u64;
            let nth = rank(index) - rank(0);
            let path = scope.path.to(unit).turn(Turn::Nested, nth);
            if self.spend(1) {
                self.do_deed(unit, deed, &scope.nested(path));
            }
        }
        self.scratch.deeds.truncate(first);
        self.scratch.deeds_by_unit.truncate(first);
        Some(())
    }

    fn do_deed(&mut self, unit: UnitId, deed: Deed, frame: &Frame) -> Option<()> {
        let (seat, rules) = (self.state.units.seat(unit)?, self.rules);
        let rng = Stream::new(frame.path.rng());
        let scope = Scope::of(frame, &rng);
        match deed {
            Deed::Hit(attack) => {
                attack
                    .damage_type
                    .map_or(Some(()), |id| rules.damage_types.get(id).map(drop))?;
                self.hit(seat, attack, &scope)
            }
            Deed::Apply(effect, stacks) => {
                rules.effects.get(effect)?;
                self.apply(seat, (effect, stacks, None).into(), &scope)
            }
            Deed::Remove(effect) => {
                self.remove_stacks(seat, effect, u32::MAX, frame);
                Some(())
            }
            Deed::Gain(resource, amount) => rules
                .resources
                .get(resource)
                .map(|_| self.gain(seat, resource, amount, &scope)),
        }
    }
}
