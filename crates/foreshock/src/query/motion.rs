//! One tick of a unit's movement, as the mover sees it.

use smallvec::SmallVec;

use super::context::ReadCx;
use crate::limits::VALUES_MAX;
use crate::rules::formula::finite;
use crate::rules::table::HostId;
use crate::space::{Capsule, Contact, Scenery, Vec3, advance, slide};
use crate::state::captures::Binding;
use crate::state::command::host_event;
use crate::state::figure::{Character, Figure, Stance};
use crate::state::ids::UnitId;
use crate::state::unit::Unit;
use crate::state::units::UnitIndex;

/// A host event with its values.
pub(crate) type FiredEvent = (HostId, SmallVec<[Binding; VALUES_MAX]>);

/// One unit's movement in one tick. Only `position`, `state`, `public` and `stance` are read back.
#[non_exhaustive]
pub struct Motion<'a> {
    /// Who moves.
    pub unit: UnitId,
    /// Where its feet are, once any platform has carried it.
    pub position: Vec3,
    /// The mover's own, such as a vertical speed. It starts as zeros and is rolled back with the
    /// rest.
    pub state: [u8; 16],
    /// Like `state`, but every client that sees the unit gets it with the pose, as for an animation.
    pub public: [u8; 4],
    /// What others are told, and what chooses the unit's clip.
    pub stance: Stance,
    /// How far its input would take it, after slows and roots.
    pub walk: Vec3,
    /// How far a push or dash takes it. For one with a `height`, that includes up and down.
    pub shove: Vec3,
    /// False while a tag or a cast holds it in place.
    pub can_move: bool,
    /// [`Input::host`](crate::Input::host).
    pub input: [u8; 4],
    /// The bits of `input` that went down since the last tick, even if they are up again.
    pub pressed: [u8; 4],
    /// [`Input::jump`](crate::Input::jump).
    pub jump: bool,
    /// [`Input::crouch`](crate::Input::crouch).
    pub crouch: bool,
    /// [`Input::aim`](crate::Input::aim).
    pub aim: Option<Vec3>,
    /// Whether it has teleported or respawned since the last call, which should end a fall.
    pub teleported: bool,
    /// The tick being run.
    pub tick: u64,
    /// The length of a tick.
    pub seconds: f32,
    /// Of its capsule.
    pub radius: f32,
    /// Of its capsule. [`set_height`](Self::set_height) changes it for good.
    pub height: f32,
    /// All scenery together. For a `solid` unit, the others of those stop its capsule too.
    pub scenery: &'a dyn Scenery,
    pub(crate) read: &'a ReadCx<'a>,
    pub(super) body: &'a Unit,
    pub(super) unit_index: UnitIndex,
    figure: Figure,
    pub(crate) character: Character,
    pub(crate) events: Vec<FiredEvent>,
}

impl<'a> Motion<'a> {
    /// The motion of a unit that neither walks nor is shoved.
    #[inline]
    pub(crate) fn at_rest(
        unit_index: UnitIndex,
        read: &'a ReadCx<'a>,
        scenery: &'a dyn Scenery,
    ) -> Self {
        let unit = &read.state.units[unit_index];
        let (input, body) = (
            &unit.control.input,
            unit.capsule_at(read.rules, unit.position),
        );
        let [low, high] = unit.mover_state.map(u128::from);
        Self {
            unit: unit.id,
            position: unit.position,
            state: (high << 64 | low).to_le_bytes(),
            public: unit.figure.public,
            stance: match unit.figure.stance {
                Stance::Riding | Stance::Dead => Stance::Standing,
                stance => stance,
            },
            walk: Vec3::ZERO,
            shove: Vec3::ZERO,
            can_move: false,
            input: input.host,
            pressed: unit.taps.host,
            jump: unit.taps.jump,
            crouch: input.crouch && unit.is_alive(),
            aim: input.aim,
            teleported: unit.locomotion.teleported,
            tick: read.state.tick,
            seconds: 1.0 / read.config.rate.0 as f32,
            radius: body.radius,
            height: body.height,
            scenery,
            read,
            body: unit,
            unit_index,
            figure: unit.figure,
            character: unit.locomotion.character,
            events: Vec::new(),
        }
    }

    /// Moves it on one level: `shove` stops at scenery, and `walk` slides along it.
    pub fn slide(&mut self) {
        // Taken apart, so that an arc that meets a wall still comes down.
        for part in [self.shove.flat(), Vec3::Y * self.shove.y] {
            if part != Vec3::ZERO {
                self.position = advance(self.scenery, self.capsule(), part);
            }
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

    /// Changes the height of its capsule, for scenery and for shots, to the nearest centimetre from
    /// 0.01 to 655 metres. Its muzzle moves in proportion.
    pub fn set_height(&mut self, metres: f32) {
        let def = &self.read.rules.units[self.body.unit_type];
        self.figure.set_height(metres, def);
        self.height = self.figure.height(def);
    }

    /// Fires one of the `events` in `[host]` on the unit, as [`Command::Fire`](crate::Command::Fire)
    /// does, once all units have moved. It runs only on the server. Returns false if the pack has
    /// no such event.
    pub fn fire(&mut self, event: &str, values: &[(&str, f64)]) -> bool {
        let event = host_event(self.read.rules, event);
        event.map(|event| self.fire_by_id(event, values)).is_ok()
    }

    pub(super) fn fire_by_id(&mut self, event: HostId, values: &[(&str, f64)]) {
        let rules = self.read.rules;
        let values = rules.host[event].keys.iter().filter_map(|key| {
            let (_, value) = values.iter().find(|it| it.0 == rules.name(*key))?;
            Some(Binding::new(*key, Some(finite(*value))))
        });
        self.events.push((event, values.collect()));
    }

    pub(super) fn capsule(&self) -> Capsule {
        Capsule {
            feet: self.position,
            radius: self.radius,
            height: self.height,
        }
    }

    /// Lets it fall, if it has `gravity`.
    pub(super) fn fall_as_corpse(&mut self) {
        if self.read.rules.units[self.body.unit_type]
            .body
            .gravity
            .is_some()
        {
            self.run_built_in();
        }
    }

    /// `state`, as a unit keeps it.
    pub(crate) fn mover_state(&self) -> [u64; 2] {
        let state = u128::from_le_bytes(self.state);
        [state as u64, (state >> 64) as u64]
    }

    /// The unit's figure after this move. A mover cannot make it dead or riding.
    pub(crate) fn figure(&self) -> Figure {
        let stance = match (self.figure.stance, self.stance) {
            (Stance::Dead, _) if !self.body.is_alive() => Stance::Dead,
            (_, Stance::Dead | Stance::Riding) => Stance::Standing,
            (_, stance) => stance,
        };
        Figure {
            stance,
            public: self.public,
            ..self.figure
        }
    }
}
