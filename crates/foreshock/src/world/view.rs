//! Reading a world, for a display or a bot.

use std::fmt;
use std::time::Duration;

use super::display::{Display, RemoteObject};
use crate::query::context::ReadCx;
use crate::query::hooks::{Call, Hooks};
use crate::rules::Rules;
use crate::rules::table::{
    AbilityId, EffectTypeId, LaneId, ObjectTypeId, ResourceId, StatId, TagId, UnitTypeId,
};
use crate::space::{Mesh, Scenery, Vec3, Volume, Wall};
use crate::state::cast::Cast;
use crate::state::effect::Effect;
use crate::state::history::{SUBTICKS, Sample, Viewpoint};
use crate::state::ids::{EffectId, ObjectId, Team, UnitId, mix};
use crate::state::object::{Mount, Object};
use crate::state::time::Time;
use crate::state::unit::Unit;

/// The lasting things in a world: all of them on a server, and on a client those that it knows of,
/// where it should draw them.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(crate) read: ReadCx<'a>,
    pub(crate) viewpoint: Option<Viewpoint>,
    pub(crate) display: Option<Display<'a>>,
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View")
            .field("tick", &self.tick())
            .field("units", &self.units().collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}

impl<'a> View<'a> {
    pub(crate) fn from_step(read: ReadCx<'a>, viewpoint: Option<Viewpoint>) -> Self {
        Self {
            read,
            viewpoint,
            display: None,
        }
    }

    /// The same view, but it asks `hooks` about scenery and the game's own conditions and
    /// selectors. Without them there is no such scenery, and such a condition is false.
    pub fn with_hooks(mut self, hooks: &'a dyn Hooks) -> Self {
        self.read.hooks = hooks;
        self
    }

    /// The content in force.
    pub fn rules(&self) -> &'a Rules {
        self.read.rules
    }

    /// The last tick that was run or predicted.
    pub fn tick(&self) -> u64 {
        self.read.state.tick
    }

    /// Ticks a second.
    pub fn tick_rate(&self) -> u32 {
        self.read.config.rate.0
    }

    /// The walls from the settings.
    pub fn walls(&self) -> &'a [Wall] {
        self.read.config.walls.list()
    }

    /// The arena's width and depth, if it has an edge.
    pub fn size(&self) -> Option<[f32; 2]> {
        self.read.config.settings.size
    }

    /// The level in the settings.
    pub fn level(&self) -> Option<&'a Mesh> {
        self.read.config.settings.level.as_deref()
    }

    /// Whether no scenery stands between two points.
    pub fn line_of_sight(&self, from: Vec3, to: Vec3) -> bool {
        let read = self.read.seen_from(self.viewpoint);
        read.cast(from.bounded(), to.bounded(), 0.0).is_none()
    }

    /// Every unit, living or dead, in no lasting order.
    pub fn units(&self) -> impl Iterator<Item = UnitView<'a>> + use<'a> {
        let view = *self;
        self.read
            .state
            .units
            .iter()
            .map(move |unit| view.show(unit))
    }

    /// One unit, if it is in the world and, on a client, in sight.
    pub fn unit(&self, id: UnitId) -> Option<UnitView<'a>> {
        self.read.state.units.get(id).map(|unit| self.show(unit))
    }

    fn show(&self, unit: &'a Unit) -> UnitView<'a> {
        UnitView { view: *self, unit }
    }

    /// Every projectile, zone and the like.
    pub fn objects(&self) -> impl Iterator<Item = ObjectView> + use<'a> {
        let view = *self;
        let time = self.display.map_or(self.read.state.now(), |it| it.time);
        let own = self
            .read
            .state
            .objects
            .iter()
            .filter(|it| !it.inert && !it.ended);
        let seen = self
            .viewpoint
            .map_or(time, |it| Time(it.time * Time::TICK.0 / SUBTICKS));
        let others = self.display.map_or(&[][..], |it| it.objects).iter();
        let own = own.map(move |object| view.show_object(object, time));
        own.chain(others.filter_map(move |remote| view.show_remote(remote, seen)))
    }

    fn show_remote(&self, remote: &RemoteObject, seen: Time) -> Option<ObjectView> {
        let (object, fraction) = (&remote.object, self.display?.fraction);
        if self.rules().objects[object.object_type].is_solid {
            return self.show_solid(object, seen);
        }
        let Some(lead) = &remote.lead else {
            let is_live = object.born <= seen && seen < object.expires;
            return is_live.then(|| self.show_object(object, seen));
        };
        let time = lead.time(fraction);
        (object.born <= time && time < object.expires.min(lead.until)).then(|| ObjectView {
            position: lead.points[0].lerp(lead.points[1], fraction),
            velocity: lead.velocity,
            heading: lead.velocity.normalized().unwrap_or(object.heading),
            ..self.show_object(object, time)
        })
    }

    /// Draws another's solid exactly where movement meets it.
    fn show_solid(&self, object: &Object, seen: Time) -> Option<ObjectView> {
        let mut solids = self
            .read
            .history
            .solids
            .at((seen.0 / Time::TICK.0).max(0) as u64);
        let solid = solids.find(|it| it.serial == object.serial)?;
        let exact = Object {
            born: solid.trajectory.since,
            trajectory: solid.trajectory,
            heading: solid.heading,
            volume: solid.volume,
            ..*object
        };
        Some(self.show_object(&exact, seen))
    }

    fn show_object(&self, object: &Object, time: Time) -> ObjectView {
        let (time, rate) = (time.max(object.born), self.read.config.rate);
        let bearer = object.attached.and_then(|id| self.unit(id));
        let mount = bearer
            .map(|it| Mount::on(it.unit.capsule_at(self.rules(), it.position()), it.facing()));
        let velocity = object.trajectory.velocity(time, rate);
        let def = &self.rules().objects[object.object_type];
        let travel = velocity.normalized().filter(|_| !def.is_solid);
        let (radius, size) = match object.volume {
            Volume::Sphere(radius) => (radius, None),
            Volume::Box(half) => (object.volume.reach(), Some(half * 2.0)),
        };
        ObjectView {
            id: ObjectId(object.path.id),
            object_type: object.object_type,
            source: Some(object.credit.source).filter(|id| *id != UnitId::UNKNOWN),
            team: self.read.side_of(&object.credit).team,
            position: mount
                .map_or_else(|| object.trajectory.position(time, rate), |it| it.position),
            velocity,
            heading: mount.map_or(travel.unwrap_or(object.heading), |it| it.heading),
            radius,
            size,
            attached_to: object.attached,
            health: (object.health < f32::MAX).then_some(object.health),
        }
    }

    pub(super) fn until(&self, time: Time) -> Duration {
        self.read.config.rate.duration(time - self.read.state.now())
    }
}

/// One object.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ObjectView {
    /// The same in every frame that shows it.
    pub id: ObjectId,
    /// Its definition.
    pub object_type: ObjectTypeId,
    /// `None` on a client that cannot see it.
    pub source: Option<UnitId>,
    /// Its source's side.
    pub team: Team,
    /// Its centre.
    pub position: Vec3,
    /// In metres a second.
    pub velocity: Vec3,
    /// The way it points, also when still.
    pub heading: Vec3,
    /// Its radius, or that of the sphere around its box.
    pub radius: f32,
    /// Its `box`: across its heading, up, and along its heading.
    pub size: Option<Vec3>,
    /// The unit that it follows.
    pub attached_to: Option<UnitId>,
    /// What is left of its `health`. A client knows that only of its own objects.
    pub health: Option<f32>,
}

/// One effect on a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EffectView {
    /// The same for as long as it lasts.
    pub id: EffectId,
    /// Its definition.
    pub effect_type: EffectTypeId,
    /// A client knows the source only of its own.
    pub source: Option<UnitId>,
    /// At least 1.
    pub stacks: u32,
    /// `None` for one that lasts until it is removed.
    pub time_left: Option<Duration>,
    /// What is left of its shield.
    pub absorb: f64,
    /// Whether a stronger effect of its `group` acts in its place.
    pub suppressed: bool,
}

/// A cast bar.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CastView {
    /// What is being cast.
    pub ability: AbilityId,
    /// From 0 to 1: of the cast time, the charge or the channel.
    pub progress: f32,
    /// Whether it has completed and is being channelled.
    pub channelling: bool,
}

/// One unit.
#[derive(Clone, Copy)]
pub struct UnitView<'a> {
    pub(crate) view: View<'a>,
    pub(crate) unit: &'a Unit,
}

impl fmt::Debug for UnitView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UnitView")
            .field("id", &self.id())
            .field("position", &self.position())
            .field("health", &self.health())
            .finish_non_exhaustive()
    }
}

impl<'a> UnitView<'a> {
    /// Its id.
    pub fn id(&self) -> UnitId {
        self.unit.id
    }

    /// Its definition.
    pub fn unit_type(&self) -> UnitTypeId {
        self.unit.unit_type
    }

    /// Its side.
    pub fn team(&self) -> Team {
        self.unit.team
    }

    /// The unit that summoned it, which may have left since.
    pub fn owner(&self) -> Option<UnitId> {
        self.unit.summoned.map(|it| it.owner)
    }

    /// Where its feet are.
    pub fn position(&self) -> Vec3 {
        let View {
            read,
            viewpoint,
            display,
        } = self.view;
        if let Some(seat) = display.and_then(|_| self.drawn_seat()) {
            return seat;
        }
        match (viewpoint, display) {
            (Some(seen), Some(display)) if seen.viewer == self.id() => display.own_position,
            (Some(_), Some(_)) => self.drawn().map_or(self.unit.position, |it| it.feet),
            _ => read.capsule(self.unit, viewpoint).feet,
        }
    }

    /// The past pose in which a client draws another unit. Unlike a hit test, a display wants it
    /// even if the unit has died or teleported since.
    pub(super) fn drawn(&self) -> Option<Sample> {
        let seen = self.view.display.and(self.view.viewpoint);
        let seen = seen.filter(|seen| seen.viewer != self.id())?;
        self.view.read.drawn(self.unit, seen)
    }

    /// The point to aim at.
    pub fn centre(&self) -> Vec3 {
        self.position() + Vec3::Y * (self.height() / 2.0)
    }

    /// Where its shots start.
    pub fn muzzle(&self) -> Vec3 {
        let def = &self.view.rules().units[self.unit_type()];
        self.figure().muzzle(def, self.position())
    }

    /// A level direction of length 1.
    pub fn facing(&self) -> Vec3 {
        let tested = || self.view.read.facing(self.unit, self.view.viewpoint);
        self.drawn().map_or_else(tested, |it| it.pose.facing())
    }

    /// Of its capsule.
    pub fn radius(&self) -> f32 {
        self.view.rules().units[self.unit_type()].radius
    }

    /// Of its capsule, which a crouch lowers.
    pub fn height(&self) -> f32 {
        self.figure()
            .height(&self.view.rules().units[self.unit_type()])
    }

    /// Whether its health is above zero.
    pub fn is_alive(&self) -> bool {
        self.unit.is_alive()
    }

    /// Its health.
    pub fn health(&self) -> f64 {
        self.resource(ResourceId::HEALTH)
    }

    /// Its `max_health`.
    pub fn max_health(&self) -> f64 {
        self.stat(StatId::MAX_HEALTH)
    }

    /// A resource, or 0 where [`known_resource`](Self::known_resource) gives `None`.
    pub fn resource(&self, id: ResourceId) -> f64 {
        self.known_resource(id).unwrap_or(0.0)
    }

    /// A resource. `None` for an id from other rules, and on a client that is not told of it: of
    /// other units, a client has health, what it predicts with and what the pack marks `visible`.
    pub fn known_resource(&self, id: ResourceId) -> Option<f64> {
        let rules = self.view.rules();
        rules.resources.get(id)?;
        let amount = self.unit.known_pool(rules, id)?;
        Some(self.view.read.config.rate.amount(amount))
    }

    /// A resource's maximum. A client that knows the resource knows this too.
    pub fn max_resource(&self, id: ResourceId) -> f64 {
        let def = self.view.rules().resources.get(id);
        def.map_or(0.0, |def| self.stat(def.max))
    }

    /// A stat after modifiers, or 0 where [`known_stat`](Self::known_stat) gives `None`.
    pub fn stat(&self, id: StatId) -> f64 {
        self.known_stat(id).unwrap_or(0.0)
    }

    /// A stat after modifiers. `None` for an id from other rules, and on a client that is not told
    /// of it: of other units, a client has `max_health`, what it predicts with and what the pack
    /// marks `visible`.
    pub fn known_stat(&self, id: StatId) -> Option<f64> {
        let rules = self.view.rules();
        rules.stats.get(id)?;
        self.unit.known_stat(rules, id)
    }

    /// Whether its definition or an effect gives it the tag.
    pub fn has_tag(&self, id: TagId) -> bool {
        self.unit.tags(self.view.rules()).any(|tag| tag == id)
    }

    /// Whether its enemies are kept from seeing it.
    pub fn is_hidden(&self) -> bool {
        self.unit.status.hidden
    }

    /// False while it is dead, or a tag such as `rooted` holds it.
    pub fn can_move(&self) -> bool {
        self.is_alive() && !self.unit.status.cannot_move
    }

    /// The velocity of a push or dash under way, for a host that poses the unit itself.
    pub fn shove(&self) -> Option<Vec3> {
        let (now, rate) = (self.view.read.state.now(), self.view.read.config.rate);
        self.unit.shove.map(|shove| shove.velocity_after(now, rate))
    }

    /// How long until it respawns, if it is dead and will. A client knows this of its own unit only.
    pub fn respawn_in(&self) -> Option<Duration> {
        let at = self.unit.respawn_at.filter(|at| *at < Time::NEVER)?;
        Some(self.view.until(at))
    }

    /// Its effects, oldest first.
    pub fn effects(&self) -> impl Iterator<Item = EffectView> + use<'a> {
        let Self { view, unit } = *self;
        unit.effects.iter().map(move |effect: &Effect| EffectView {
            id: EffectId(match effect.inert {
                true => mix(unit.id.to_bits().into(), effect.serial.into()),
                false => effect.path.id,
            }),
            effect_type: effect.effect_type,
            source: Some(effect.credit.source).filter(|id| *id != UnitId::UNKNOWN),
            stacks: effect.stacks.into(),
            time_left: (effect.expires < Time::NEVER).then(|| view.until(effect.expires)),
            absorb: effect.absorb,
            suppressed: effect.suppressed,
        })
    }

    /// The cast or channel under way, of the abilities that name no `lane`.
    pub fn cast(&self) -> Option<CastView> {
        Some(self.show_cast(self.unit.lane(LaneId::MAIN).cast.as_ref()?))
    }

    /// The casts and channels under way, in all lanes.
    pub fn casts(&self) -> impl Iterator<Item = CastView> + use<'a> {
        let this = *self;
        self.unit.casts().map(move |cast| this.show_cast(cast))
    }

    fn show_cast(&self, cast: &Cast) -> CastView {
        let state = self.view.read.state;
        let seen = self.view.viewpoint.filter(|it| it.viewer != self.id());
        let now = seen.map_or(state.now(), |it| Time(it.time * Time::TICK.0 / SUBTICKS));
        let whole = cast.bar_length().max(Time(1));
        CastView {
            ability: cast.ability,
            progress: ((now - cast.started).0 as f32 / whole.0 as f32).clamp(0.0, 1.0),
            channelling: cast.channelling,
        }
    }
}

impl<'a> Call<'a> {
    /// The world as the step sees it: for a player's step, with others where that player saw them.
    /// In an action it has no hooks, and so knows only the walls in the settings.
    pub fn view(&self) -> View<'a> {
        View::from_step(self.read, self.scope.frame.viewpoint)
    }
}
