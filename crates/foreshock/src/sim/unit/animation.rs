//! Brings what others see of each body up to date, at the end of a tick.

use crate::rules::body::{Activity, ClipNumber, Rig};
use crate::rules::formula::Formula;
use crate::sim::cx::Cx;
use crate::state::events::Event;
use crate::state::figure::Stance;
use crate::state::unit::Unit;
use crate::state::units::UnitIndex;

impl Cx<'_> {
    pub(in crate::sim) fn animate_units(&mut self) {
        let features = self.rules.features;
        if !features.animated_units && !features.solid_units && self.rules.parts.len() == 0 {
            return;
        }
        for place in 0..self.scratch.events.len() {
            if let Event::Cast { unit, ability } = self.scratch.events[place]
                && let Some(unit_index) = self.living(unit)
                && let Some(rig) = &self.rules.units[self.unit(unit_index).unit_type].body.rig
                && let Some(clip) = rig.cast_clip(ability)
            {
                // A cast that takes time began its clip when it started.
                let is_instant = self.rules.abilities[ability].cast_time == Formula::Const(0.0);
                if is_instant || self.unit(unit_index).figure.clip != clip {
                    self.play(unit_index, clip);
                }
            }
        }
        self.each_awake(Self::animate);
    }

    fn animate(&mut self, unit_index: UnitIndex) {
        let rules = self.rules;
        let unit = self.unit_mut(unit_index);
        let def = &rules.units[unit.unit_type].body;
        if !def.is_animated && !def.is_solid && def.rig.is_none() {
            return;
        }
        unit.figure.stance = match unit.figure.stance {
            _ if !unit.is_alive() => Stance::Dead,
            Stance::Dead => Stance::Standing,
            stance => stance,
        };
        if let Some(aim) = unit
            .control
            .input
            .aim
            .filter(|_| def.is_animated && unit.is_alive())
        {
            let direction = aim - unit.muzzle_at(rules, unit.position);
            unit.figure.aim_along(direction);
        }
        if let Some(rig) = &def.rig {
            let unit = self.unit(unit_index);
            let clip = self.wanted_clip(unit, rig);
            if clip != unit.figure.clip {
                self.play(unit_index, clip);
            }
        }
    }

    fn play(&mut self, unit_index: UnitIndex, clip: ClipNumber) {
        let started = self.state.tick as u16;
        let figure = &mut self.unit_mut(unit_index).figure;
        (figure.clip, figure.clip_started) = (clip, started);
    }

    fn wanted_clip(&self, unit: &Unit, rig: &Rig) -> ClipNumber {
        let is_walking =
            unit.control.input.movement != [0.0; 2] && unit.velocity.flat().length() > 0.1;
        let activity = match (unit.figure.stance, is_walking) {
            (Stance::Dead, _) => return 0,
            (Stance::Standing, false) => Activity::Idle,
            (Stance::Standing, true) => Activity::Walk,
            (Stance::Crouching, false) => Activity::Crouch,
            (Stance::Crouching, true) => Activity::CrouchWalk,
            (Stance::Airborne, _) if unit.velocity.y > 0.0 => Activity::Jump,
            (Stance::Airborne, _) => Activity::Fall,
            (Stance::Riding, _) => Activity::Ride,
        };
        let casting = unit.casts().find_map(|cast| rig.cast_clip(cast.ability));
        let finishing = self.is_finishing_a_clip(unit).then_some(unit.figure.clip);
        casting
            .or(finishing)
            .unwrap_or(rig.stance_clips[activity as usize])
    }

    /// Whether the clip of a cast has yet to reach its end.
    pub(super) fn is_finishing_a_clip(&self, unit: &Unit) -> bool {
        let number = unit.figure.clip;
        let rig = self.rules.units[unit.unit_type].body.rig.as_ref();
        let rig = rig.filter(|rig| rig.cast_clips.iter().any(|it| it.1 == number));
        let clip = rig.and_then(|rig| rig.clip(number));
        clip.is_some_and(|clip| self.read().clip_seconds(unit, unit.figure, None) < clip.seconds)
    }
}
