//! The built-in mover's crouching, walking, jumping and falling.

use super::motion::Motion;
use crate::rules::body::BodyDef;
use crate::rules::formula::Formula;
use crate::space::{Footing, Vec3, slide};
use crate::state::figure::Stance;

/// Seconds by which a jump may be pressed too late for an edge, or too early for a landing.
const JUMP_GRACE_SECONDS: f32 = 0.1;
/// Metres a second, as of a person in free fall.
const FALL_SPEED_MAX: f32 = 55.0;
/// A landing that is slower than this, in metres a second, fires no event.
const LANDING_SPEED_MIN: f32 = 2.0;

impl Motion<'_> {
    /// The mover that the unit's keys ask for, which is the default. With `gravity` it walks on the
    /// ground, jumps and falls, and without it does as [`slide`](Self::slide). With `crouch_height`
    /// it crouches.
    pub fn run_built_in(&mut self) {
        let def = &self.read.rules.units[self.body.unit_type];
        let is_crouched = (def.body.crouch_height).is_some_and(|low| self.duck(low, def.height));
        if is_crouched {
            self.walk = self.walk * self.value(&def.body.crouch_speed);
        }
        match def
            .body
            .gravity
            .as_ref()
            .filter(|_| self.read.mode.has_bodies())
        {
            Some(gravity) => self.move_character(&def.body, self.value(gravity)),
            None => self.slide(),
        }
        self.stance = match is_crouched {
            _ if def.body.gravity.is_some() && self.character.touch.is_none() => Stance::Airborne,
            true => Stance::Crouching,
            false => Stance::Standing,
        };
    }

    fn value(&self, formula: &Formula) -> f32 {
        let (read, rules) = (self.read, self.read.rules);
        let value = read
            .state
            .eval_on(rules, read.config, self.unit_index, formula);
        value.clamp(0.0, 1e4) as f32
    }

    /// Crouches, or stands up if there is room. Returns whether it is crouched now.
    fn duck(&mut self, low: f32, full: f32) -> bool {
        let has_room = || {
            let raised = self.position + Vec3::Y * (full - self.height);
            let ceiling =
                (self.scenery).cast_capsule(self.position, raised, self.radius, self.height);
            ceiling.is_none_or(|contact| contact.normal.y > -0.1)
        };
        let is_crouched = self.crouch || (self.height < full && !has_room());
        self.set_height(if is_crouched { low } else { full });
        is_crouched
    }

    fn move_character(&mut self, def: &BodyDef, gravity: f32) {
        let grace = (JUMP_GRACE_SECONDS / self.seconds + 0.5) as u8;
        self.accelerate(def);
        self.try_jump(def, gravity, grace);
        let way = self.character.momentum.flat() * self.seconds + self.shove;
        if self.shove.y != 0.0 {
            // A leap or a knock-up takes the place of falling too.
            (self.character.touch, self.character.momentum.y) = (None, 0.0);
            self.position = slide(self.scenery, self.capsule(), way);
            return;
        }
        match self.character.touch {
            Some(touch) => {
                let walked = def.gait.walk(self.scenery, self.capsule(), touch, way);
                self.character.edge_grace = if self.settle(walked) { 0 } else { grace };
            }
            None => self.fly(def, gravity, way),
        }
    }

    fn accelerate(&mut self, def: &BodyDef) {
        let limit = match self.character.touch {
            Some(_) => def.acceleration.as_ref(),
            None => def.air_acceleration.as_ref().or(def.acceleration.as_ref()),
        };
        let is_stopped =
            self.shove != Vec3::ZERO || (!self.can_move && self.character.touch.is_some());
        let limit = limit
            .filter(|_| !is_stopped)
            .map(|it| self.value(it) * self.seconds);
        let (momentum, wanted) = (self.character.momentum, self.walk * (1.0 / self.seconds));
        let change = wanted.flat() - momentum.flat();
        self.character.momentum = match limit.filter(|limit| change.length() > *limit) {
            Some(limit) => momentum + change * (limit / change.length()),
            None => Vec3::new(wanted.x, momentum.y, wanted.z),
        };
    }

    fn try_jump(&mut self, def: &BodyDef, gravity: f32, grace: u8) {
        let state = &mut self.character;
        let is_wanted = self.jump || state.jump_grace > 0;
        let is_able = self.can_move && (state.touch.is_some() || state.edge_grace > 0);
        state.jump_grace = if self.jump {
            grace
        } else {
            state.jump_grace.saturating_sub(1)
        };
        state.edge_grace = state.edge_grace.saturating_sub(1);
        let speed = if is_wanted && is_able {
            (2.0 * gravity * self.value(&def.jump)).sqrt()
        } else {
            0.0
        };
        if speed > 0.0 {
            let state = &mut self.character;
            (state.momentum.y, state.touch) = (speed, None);
            (state.jump_grace, state.edge_grace) = (0, 0);
        }
    }

    fn fly(&mut self, def: &BodyDef, gravity: f32, way: Vec3) {
        if way != Vec3::ZERO {
            self.position = slide(self.scenery, self.capsule(), way);
        }
        let before = self.character.momentum.y;
        let after = (before - gravity * self.seconds).max(-FALL_SPEED_MAX);
        self.character.momentum.y = after;
        // The mean speed makes a jump equally high at every tick rate.
        let rise = (before + after) * 0.5 * self.seconds;
        if rise > 0.0 {
            let from = self.position.y;
            self.position = slide(self.scenery, self.capsule(), Vec3::Y * rise);
            if self.position.y - from < rise * 0.5 {
                self.character.momentum.y = after.min(0.0);
            }
        } else if rise < 0.0
            && self.settle(def.gait.fall(self.scenery, self.capsule(), -rise))
            && let Some(event) = def.land_event.filter(|_| -after > LANDING_SPEED_MIN)
        {
            self.fire_by_id(event, &[("speed", f64::from(-after))]);
        }
    }

    /// Takes the result of a step or a fall, and returns whether it is on the ground.
    fn settle(&mut self, result: Result<Footing, Vec3>) -> bool {
        self.position = result.map_or_else(|feet| feet, |it| it.feet);
        self.character.touch = result.ok().map(|it| it.touch);
        if result.is_ok() {
            self.character.momentum.y = 0.0;
        }
        result.is_ok()
    }
}
