//! What the page is told once: the arena, and how the content wants to be drawn.

use std::collections::BTreeMap;
use std::sync::Arc;

use foreshock::{
    AbilityId, DamageTypeId, Definition, EffectTypeId, Meta, ObjectTypeId, ResourceId, Rules,
    Settings, Spawn, Team, UnitTypeId, Vec3, View, World,
};
use serde::Serialize;

use super::point::{Point, flat};

#[derive(Serialize)]
pub struct Scene {
    title: String,
    /// A line at the foot of the panel.
    pub hint: String,
    /// The unit types that the player may become.
    pub classes: Vec<Class>,
    /// The one that the player is.
    pub class: Option<String>,
    size: Option<Point>,
    walls: Vec<Footprint>,
    /// The level's steep faces, as lines.
    level: Vec<[Point; 2]>,
    meta: BTreeMap<&'static str, BTreeMap<String, Look>>,
}

#[derive(Serialize)]
pub struct Class {
    pub kind: String,
    abilities: Vec<String>,
}

impl Class {
    /// Rules do not say what a unit type can cast, so one of each is made in a spare world.
    pub fn all(rules: &Arc<Rules>) -> Vec<Self> {
        let mut world = World::new(Arc::clone(rules), Settings::seeded(0)).ok();
        let mut abilities = |kind: &str| {
            let spawn = Spawn::new(rules.find(kind)?, Team(1), Vec3::ZERO);
            let unit = world.as_mut()?.spawn(spawn).ok()?;
            let ids = world.as_ref()?.view().unit(unit)?.abilities();
            Some(ids.map(|id| rules.name(id).to_owned()).collect())
        };
        let class = |kind: String| Self {
            abilities: abilities(&kind).unwrap_or_default(),
            kind,
        };
        classes(rules).into_iter().map(class).collect()
    }
}

#[derive(Serialize)]
struct Footprint {
    min: Point,
    max: Point,
}

/// The keys of `meta` that the arena reads. The page has a default for each.
#[derive(Serialize)]
struct Look {
    name: Option<String>,
    text: Option<String>,
    colour: Option<String>,
    icon: Option<String>,
}

impl Scene {
    pub fn new(title: &str, view: &View) -> Self {
        let rules = view.rules();
        let walls = view.walls().iter().map(|wall| Footprint {
            min: flat(wall.min),
            max: flat(wall.max),
        });
        Self {
            title: title.to_owned(),
            hint: String::new(),
            classes: Vec::new(),
            class: None,
            size: view.size(),
            walls: walls.collect(),
            level: view.level().map_or_else(Vec::new, super::level::outline),
            meta: BTreeMap::from([
                ("unit", looks::<UnitTypeId>(rules)),
                ("ability", looks::<AbilityId>(rules)),
                ("object", looks::<ObjectTypeId>(rules)),
                ("effect", looks::<EffectTypeId>(rules)),
                ("damage", looks::<DamageTypeId>(rules)),
                ("resource", looks::<ResourceId>(rules)),
            ]),
        }
    }
}

fn looks<I: Definition>(rules: &Rules) -> BTreeMap<String, Look> {
    let look = |id: I| {
        let text = |key| rules.meta(id).get(key).text().map(str::to_owned);
        Look {
            name: text("name"),
            text: text("text"),
            colour: text("colour").or_else(|| text("color")),
            icon: text("icon"),
        }
    };
    let all = rules.all::<I>();
    all.map(|id| (rules.name(id).to_owned(), look(id)))
        .collect()
}

/// The unit types with `playable = true` in their `meta`. If there is none, all that do not have
/// `playable = false`.
pub fn classes(rules: &Rules) -> Vec<String> {
    let with = |wanted: fn(&Meta) -> bool| -> Vec<String> {
        let all = rules.all::<UnitTypeId>();
        let all = all.filter(|id| wanted(rules.meta(*id).get("playable")));
        all.map(|id| rules.name(id).to_owned()).collect()
    };
    let marked = with(|meta| *meta == Meta::Flag(true));
    if marked.is_empty() {
        with(|meta| *meta != Meta::Flag(false))
    } else {
        marked
    }
}
