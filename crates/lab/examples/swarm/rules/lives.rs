//! Nothing that was meant for one life reaches the next, and a passive works in each.

use std::collections::{BTreeMap, BTreeSet};

use foreshock::{Event, Limit, ObjectId, UnitId, Vec3};

use super::Tick;
use crate::probes::HALO;

/// A unit in one of its lives: its id, and how often it had come back by then.
type Life = (UnitId, usize);

#[derive(Default)]
pub struct Lives {
    /// A chain that was cut short may have been about to spawn an aura.
    has_overrun: bool,
    /// The units that have lost their oldest objects to the limit, and so perhaps their auras.
    shed: BTreeSet<UnitId>,
    /// A passive that one reload takes and the next gives back spawns a second aura.
    pub has_reloaded: bool,
    /// The ticks on which each unit came back.
    revivals: BTreeMap<UnitId, Vec<u64>>,
    /// By caster, whom its newest press of `hex` was for, and whom the cast under way is for.
    pressed: BTreeMap<UnitId, Life>,
    begun: BTreeMap<UnitId, Life>,
    /// Whom each seeker was fired at, and its velocity once that life has been followed by another.
    seekers: BTreeMap<ObjectId, (Life, Option<Vec3>)>,
}

impl Lives {
    pub fn pressed_hex(&mut self, unit: UnitId, target: UnitId) {
        self.pressed.insert(unit, self.life(target));
    }

    fn life(&self, unit: UnitId) -> Life {
        (unit, self.revivals.get(&unit).map_or(0, Vec::len))
    }

    fn came_back_since(&self, unit: UnitId, tick: u64) -> bool {
        let last = self.revivals.get(&unit).and_then(|ticks| ticks.last());
        last.is_some_and(|last| *last >= tick)
    }

    pub fn check(&mut self, tick: &mut Tick) {
        let mut sought = BTreeMap::new();
        for event in tick.events {
            match (event, tick.name(event)) {
                (Event::Revived { unit, .. }, _) => {
                    self.revivals.entry(*unit).or_default().push(tick.number());
                    // A button that is still down counts as a new press.
                    self.pressed.remove(unit);
                }
                (Event::Overrun(_), _) => self.has_overrun = true,
                (
                    Event::LimitReached {
                        limit: Limit::Objects,
                        unit,
                        ..
                    },
                    _,
                ) => self.shed.extend(*unit),
                // A cast that is cancelled by name shows a number at once.
                (Event::Hit(hit), "doom") if hit.cancelled_as.is_none() => {
                    let after_the_cast = tick.number() + 2 - tick.ticks(tick.probes.delay_ms);
                    let same_life = !self.came_back_since(hit.target, after_the_cast);
                    tick.require("a delayed step stays in its target's life", same_life, hit);
                }
                (Event::Cue(cue), name @ ("hex_begun" | "hex_landed" | "seek")) => {
                    let Some((source, target)) = cue.source.zip(cue.target) else {
                        continue;
                    };
                    let life = self.life(target);
                    if name == "seek" {
                        sought.insert(source, life);
                    } else if name == "hex_landed" {
                        let same_life = self.begun.get(&source) == Some(&life);
                        tick.require("a cast stays in its target's life", same_life, cue);
                    } else {
                        self.begun.insert(source, life);
                        // That press may begin just before a newer one, for another unit.
                        let pressed = self.pressed.get(&source);
                        if let Some(pressed) = pressed.filter(|it| it.0 == target) {
                            tick.require(
                                "a press stays in its target's life",
                                *pressed == life,
                                cue,
                            );
                        }
                    }
                }
                _ => {}
            }
        }
        self.check_seekers(tick, &sought);
        self.check_halos(tick);
    }

    fn check_seekers(&mut self, tick: &mut Tick, sought: &BTreeMap<UnitId, Life>) {
        let seeker = tick.view.rules().find("seeker");
        for object in tick
            .view
            .objects()
            .filter(|it| Some(it.object_type) == seeker)
        {
            let new = || Some((*sought.get(&object.source?)?, None));
            let Some((life, mut velocity)) = self.seekers.get(&object.id).copied().or_else(new)
            else {
                continue;
            };
            if self.life(life.0) != life {
                let straight = *velocity.get_or_insert(object.velocity) == object.velocity;
                tick.require("a homing shot stays in its target's life", straight, object);
            }
            self.seekers.insert(object.id, (life, velocity));
        }
    }

    fn check_halos(&self, tick: &mut Tick) {
        let rules = tick.view.rules();
        let (effect, object) = (rules.find(HALO), rules.find(HALO));
        for unit in tick.view.units() {
            let settled = !self.has_overrun
                && !self.shed.contains(&unit.id())
                && unit.is_alive()
                && !self.came_back_since(unit.id(), tick.number() - 1);
            if settled && unit.effects().any(|it| Some(it.effect_type) == effect) {
                let carried = tick
                    .view
                    .objects()
                    .filter(|it| it.attached_to == Some(unit.id()));
                let halos = carried.filter(|it| Some(it.object_type) == object).count();
                tick.require(
                    "a passive keeps one aura in every life",
                    halos == 1 || (halos > 1 && self.has_reloaded),
                    (unit, halos),
                );
            }
        }
    }
}
