//! Nothing goes beyond its range, or finds a unit that is hidden from it.

use std::collections::BTreeMap;

use foreshock::{Event, ObjectId, StatId, UnitId, Vec3};

use super::{Tick, distance_to_axis};

const TOLERANCE: f32 = 0.05;

#[derive(Default)]
pub struct Reach {
    /// Where each unit stood after the last tick.
    feet: BTreeMap<UnitId, Vec3>,
    /// Where each boulder was first seen.
    launches: BTreeMap<ObjectId, Vec3>,
}

impl Reach {
    pub fn check(&mut self, tick: &mut Tick) {
        let (rules, range) = (tick.view.rules(), tick.probes.range as f32 + TOLERANCE);
        for event in tick.events {
            match (event, tick.name(event)) {
                (Event::Cue(cue), "rain") => {
                    let Some(caster) = cue.source.and_then(|id| tick.view.unit(id)) else {
                        continue;
                    };
                    // It may have been moved within the tick, so any of three places will do: a
                    // tick's walk from where it was, where it is, and where the step ran.
                    let height = caster.height();
                    let from = |feet| distance_to_axis(cue.point, feet, height);
                    let walk =
                        caster.stat(StatId::MOVE_SPEED) as f32 / tick.view.tick_rate() as f32;
                    let distances = [
                        self.feet.get(&caster.id()).map(|feet| from(*feet) - walk),
                        Some(from(caster.position())),
                        cue.value(rules, "distance").map(|it| it - height / 2.0),
                    ];
                    let reaches = distances.into_iter().flatten().any(|it| it <= range);
                    tick.require("an aimed point stays in range", reaches, cue);
                }
                (Event::Cue(cue), "hop") => {
                    let visible = cue.value(rules, "hidden") == Some(0.0);
                    tick.require("no chain hops to a hidden unit", visible, cue);
                }
                _ => {}
            }
        }
        let boulder = rules.find("boulder");
        for object in tick
            .view
            .objects()
            .filter(|it| Some(it.object_type) == boulder)
        {
            let launch = self.launches.entry(object.id).or_insert(object.position);
            let within = launch.distance(object.position) <= range;
            tick.require("an object stays in range", within, object);
        }
        self.feet = tick
            .view
            .units()
            .map(|it| (it.id(), it.position()))
            .collect();
    }
}
