//! The units and objects of one frame, as the page draws them.

use std::collections::BTreeMap;

use foreshock::{AbilityId, Aim, ObjectView, Refusal, ResourceId, Rules, UnitId, UnitView, View};
use serde::Serialize;

use super::input::InputMapper;
use super::point::{Point, flat};

#[derive(Default, Serialize)]
pub struct WorldFrame {
    units: Vec<Unit>,
    objects: Vec<Object>,
    own: Option<OwnUnit>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Unit {
    id: u32,
    /// What a recording or its player calls it.
    name: Option<String>,
    kind: String,
    team: u32,
    at: Point,
    facing: Point,
    radius: f32,
    health: f64,
    max_health: f64,
    shield: f64,
    alive: bool,
    hidden: bool,
    respawn: Option<f32>,
    effects: Vec<Effect>,
    casts: Vec<Cast>,
    /// The height of its feet.
    height: f32,
    owner: Option<u32>,
    /// Where the server has it.
    ghost: Option<Point>,
}

#[derive(Serialize)]
struct Effect {
    kind: String,
    stacks: u32,
    left: Option<f32>,
}

#[derive(Serialize)]
struct Cast {
    kind: String,
    progress: f32,
    channelling: bool,
}

#[derive(Serialize)]
struct Object {
    /// Text, because a JavaScript number cannot hold 64 bits.
    id: String,
    kind: String,
    team: u32,
    at: Point,
    heading: Point,
    speed: f32,
    radius: f32,
    size: Option<Point>,
    health: Option<f32>,
}

/// What only the player's own unit shows.
#[derive(Serialize)]
struct OwnUnit {
    id: u32,
    pools: Vec<Pool>,
    slots: Vec<Slot>,
}

#[derive(Serialize)]
struct Pool {
    kind: String,
    value: f64,
    max: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Slot {
    kind: String,
    cooldown: f32,
    left: f32,
    charges: u32,
    max_charges: u32,
    cast_time: f32,
    reach: Option<f32>,
    costs: Vec<(String, f64)>,
    /// Why a press would fail, other than having to wait.
    refusal: Option<String>,
    target: Option<u32>,
}

impl WorldFrame {
    /// The units and objects of a view. `server_view` gives the ghosts their positions.
    pub fn new(view: &View, server_view: Option<&View>) -> Self {
        let rules = view.rules();
        let ghost = |id| Some(flat(server_view?.unit(id)?.position()));
        Self {
            units: view
                .units()
                .map(|it| Unit::new(rules, &it, ghost(it.id())))
                .collect(),
            objects: view.objects().map(|it| Object::new(rules, &it)).collect(),
            own: None,
        }
    }

    /// Interpolates positions: `part` is 0 at `before` and 1 at this frame.
    pub fn interpolate_from(mut self, before: &Self, part: f32) -> Self {
        let between =
            |from: Point, to: Point| [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * part);
        // A unit that was dead has respawned elsewhere, so it is not interpolated.
        let living = before.units.iter().filter(|unit| unit.alive);
        let units: BTreeMap<_, _> = living.map(|unit| (unit.id, unit.at)).collect();
        for unit in &mut self.units {
            unit.at = units
                .get(&unit.id)
                .map_or(unit.at, |from| between(*from, unit.at));
        }
        let objects: BTreeMap<_, _> = before.objects.iter().map(|it| (&it.id, it.at)).collect();
        for object in &mut self.objects {
            object.at = objects
                .get(&object.id)
                .map_or(object.at, |from| between(*from, object.at));
        }
        self
    }

    pub fn named(mut self, name: impl Fn(UnitId) -> Option<String>) -> Self {
        for unit in &mut self.units {
            unit.name = UnitId::from_bits(unit.id).and_then(&name);
        }
        self
    }

    /// Adds the resources and ability bar of the player's unit.
    pub fn with_player(mut self, view: &View, unit: Option<UnitId>, mapper: &InputMapper) -> Self {
        let rules = view.rules();
        self.own = unit.and_then(|id| view.unit(id)).map(|me| {
            let pools = rules.all::<ResourceId>().map(|id| Pool {
                kind: rules.name(id).to_owned(),
                value: me.resource(id),
                max: me.max_resource(id),
            });
            OwnUnit {
                id: me.id().to_bits(),
                pools: pools.filter(|pool| pool.max > 0.0).collect(),
                slots: me
                    .abilities()
                    .filter_map(|id| Slot::new(view, &me, id, mapper))
                    .collect(),
            }
        });
        self
    }
}

impl Unit {
    fn new(rules: &Rules, unit: &UnitView, ghost: Option<Point>) -> Self {
        let acting = unit.effects().filter(|effect| !effect.suppressed);
        let effects = acting.map(|effect| Effect {
            kind: rules.name(effect.effect_type).to_owned(),
            stacks: effect.stacks,
            left: effect.time_left.map(|time| time.as_secs_f32()),
        });
        Self {
            id: unit.id().to_bits(),
            name: None,
            kind: rules.name(unit.unit_type()).to_owned(),
            team: unit.team().0,
            at: flat(unit.position()),
            facing: flat(unit.facing()),
            radius: unit.radius(),
            health: unit.health(),
            max_health: unit.max_health(),
            shield: unit.effects().map(|effect| effect.absorb).sum(),
            alive: unit.is_alive(),
            hidden: unit.is_hidden(),
            respawn: unit.respawn_in().map(|time| time.as_secs_f32()),
            effects: effects.collect(),
            height: unit.position().y,
            owner: unit.owner().map(UnitId::to_bits),
            casts: unit
                .casts()
                .map(|cast| Cast {
                    kind: rules.name(cast.ability).to_owned(),
                    progress: cast.progress,
                    channelling: cast.channelling,
                })
                .collect(),
            ghost,
        }
    }
}

impl Object {
    fn new(rules: &Rules, object: &ObjectView) -> Self {
        Self {
            id: object.id.0.to_string(),
            kind: rules.name(object.object_type).to_owned(),
            team: object.team.0,
            at: flat(object.position),
            heading: flat(object.heading),
            speed: object.velocity.length(),
            radius: object.radius,
            size: object.size.map(flat),
            health: object.health,
        }
    }
}

impl Slot {
    fn new(view: &View, me: &UnitView, id: AbilityId, mapper: &InputMapper) -> Option<Self> {
        let (rules, ability) = (view.rules(), me.ability(id)?);
        let input = mapper.input_for(view, me, Some(id));
        let refusal = match me.can_cast(id, &input) {
            Ok(()) | Err(Refusal::Busy | Refusal::OnCooldown) => None,
            Err(Refusal::Cost(resource)) => {
                let name = rules.meta(resource).get("name").text();
                Some(format!(
                    "not enough {}",
                    name.unwrap_or(rules.name(resource))
                ))
            }
            Err(Refusal::Requirement) => match rules.meta(id).get("unmet").text() {
                Some(words) => Some(words.to_owned()),
                None => rules.requirement(id).map(|it| format!("requires {it}")),
            },
            Err(refusal) => Some(refusal.to_string()),
        };
        let costs = me
            .costs(id)
            .map(|(id, cost)| (rules.name(id).to_owned(), cost));
        Some(Self {
            kind: rules.name(id).to_owned(),
            cooldown: ability.cooldown.as_secs_f32(),
            left: ability.cooldown_left.as_secs_f32(),
            charges: ability.charges,
            max_charges: ability.max_charges,
            cast_time: ability.cast_time.as_secs_f32(),
            reach: match ability.aim {
                Aim::Unit | Aim::Point => ability.range,
                _ => rules.real_reach(id),
            },
            costs: costs.collect(),
            refusal,
            target: input.target.map(UnitId::to_bits),
        })
    }
}
