//! What a player or bot asks of its unit.

use std::collections::VecDeque;
use std::mem;

use super::ids::UnitId;
use crate::limits::HELD_MAX;
use crate::rules::table::AbilityId;
use crate::space::Vec3;

/// One tick's controls for one unit. [`Controls`] makes these from button events.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Input {
    /// Along x and z, as a fraction of `move_speed`. A length above 1 is cut to 1.
    pub movement: [f32; 2],
    /// The point in the world that the unit faces and fires at. A first-person game passes one
    /// far along the camera's ray. With `None` the unit keeps its facing and fires along it.
    pub aim: Option<Vec3>,
    /// The unit that an ability with `aim = "unit"` is cast on.
    pub target: Option<UnitId>,
    /// An ability pressed on this tick. Unless it is also held, it is released at once.
    pub press: Option<AbilityId>,
    /// The abilities whose buttons are down.
    pub held: Held,
    /// Whether jump was pressed on this tick.
    pub jump: bool,
    /// Whether crouch is held.
    pub crouch: bool,
    /// For [`Hooks::move_unit`](crate::Hooks::move_unit): sprint, climb and the like.
    pub host: [u8; 4],
}

impl Input {
    /// The same input with every number finite and in range.
    pub(crate) fn sanitised(mut self) -> Self {
        let movement = Vec3::new(self.movement[0], 0.0, self.movement[1]).bounded();
        // A normalised vector can be just longer than 1. Allowing that makes this idempotent.
        let length = movement.length();
        let movement = movement
            * if length > 1.000_001 {
                1.0 / length
            } else {
                1.0
            };
        self.movement = [movement.x, movement.z];
        self.aim = self.aim.map(Vec3::bounded);
        self
    }
}

/// A set of up to four abilities whose buttons are down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Held(pub(crate) [Option<AbilityId>; HELD_MAX]);

impl Held {
    /// Adds an ability. A fifth pushes out the oldest.
    pub fn insert(&mut self, ability: AbilityId) {
        if self.contains(ability) {
            return;
        }
        match self.0.iter_mut().find(|place| place.is_none()) {
            Some(place) => *place = Some(ability),
            None => {
                self.0[0] = Some(ability);
                self.0.rotate_left(1);
            }
        }
    }

    /// Takes an ability out.
    pub fn remove(&mut self, ability: AbilityId) {
        *self = self.iter().filter(|held| *held != ability).collect();
    }

    /// Whether this ability's button is down.
    pub fn contains(&self, ability: AbilityId) -> bool {
        self.0.contains(&Some(ability))
    }

    /// The abilities, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = AbilityId> + use<> {
        self.0.into_iter().flatten()
    }
}

impl FromIterator<AbilityId> for Held {
    fn from_iter<I: IntoIterator<Item = AbilityId>>(abilities: I) -> Self {
        let mut held = Self::default();
        abilities.into_iter().for_each(|one| held.insert(one));
        held
    }
}

/// Turns button events, which come at any time, into one [`Input`] a tick.
///
/// No press is lost between ticks: several come out one a tick, in order.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Controls {
    /// See [`Input::movement`].
    pub movement: [f32; 2],
    /// See [`Input::aim`].
    pub aim: Option<Vec3>,
    /// See [`Input::target`].
    pub target: Option<UnitId>,
    /// See [`Input::crouch`].
    pub crouch: bool,
    /// See [`Input::host`].
    pub host: [u8; 4],
    host_taps: [u8; 4],
    jumps: bool,
    down: Held,
    presses: VecDeque<AbilityId>,
}

impl Controls {
    /// More presses than this between ticks means that no ticks are running; the oldest go.
    const PRESSES_MAX: usize = 8;

    /// Presses an ability's button and keeps it down.
    pub fn press(&mut self, ability: AbilityId) {
        self.tap(ability);
        self.down.insert(ability);
    }

    /// Presses an ability's button and lets go at once.
    pub fn tap(&mut self, ability: AbilityId) {
        if self.presses.len() == Self::PRESSES_MAX {
            self.presses.pop_front();
        }
        self.presses.push_back(ability);
    }

    /// Presses jump.
    pub fn jump(&mut self) {
        self.jumps = true;
    }

    /// Sets these bits of [`Input::host`] in the next input, so that a tap between ticks is not lost.
    pub fn tap_host(&mut self, bits: [u8; 4]) {
        self.host_taps = either(self.host_taps, bits);
    }

    /// Lets go of an ability's button.
    pub fn release(&mut self, ability: AbilityId) {
        self.down.remove(ability);
    }

    /// Lets go of every button and forgets presses not yet taken, as on a loss of focus.
    pub fn release_all(&mut self) {
        self.down = Held::default();
        (self.host_taps, self.jumps, self.crouch) = ([0; 4], false, false);
        self.presses.clear();
    }

    /// The input for the next tick.
    pub fn next_input(&mut self) -> Input {
        let press = self.presses.pop_front();
        let sent = |ability: &AbilityId| !self.presses.contains(ability);
        Input {
            movement: self.movement,
            aim: self.aim,
            target: self.target,
            press,
            held: self.down.iter().filter(sent).collect(),
            jump: mem::take(&mut self.jumps),
            crouch: self.crouch,
            host: either(self.host, mem::take(&mut self.host_taps)),
        }
    }
}

/// The bits that are set in either.
pub(crate) fn either(a: [u8; 4], b: [u8; 4]) -> [u8; 4] {
    (u32::from_le_bytes(a) | u32::from_le_bytes(b)).to_le_bytes()
}

/// An input with the tick that it was made for, which is earlier than the tick that runs it when
/// it arrives late.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct StampedInput {
    pub stamp: u64,
    /// How far behind the stamp its player saw other units, in [`SUBTICKS`](crate::state::history::SUBTICKS).
    pub lag: u16,
    pub input: Input,
}
