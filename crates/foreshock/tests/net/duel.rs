//! The usual opening, and ways to read what came of it.

use foreshock::{ClientEvent, Command, Event, Hit, Input, Number, UnitId, Vec3};

use crate::link::Link;
use crate::rig::{Player, Rig};

pub const CONTENT: &str = include_str!("duel.toml");

/// Player 0 stands at the origin, facing a rival 10 m along X whom the host drives.
pub fn duel(link: Link) -> (Rig, UnitId, UnitId) {
    open(Rig::new(CONTENT), link)
}

pub fn open(mut rig: Rig, link: Link) -> (Rig, UnitId, UnitId) {
    let hero = rig.spawn("hero", 1, [0.0, 0.0]);
    let rival = rig.spawn("hero", 2, [10.0, 0.0]);
    rig.join(hero, link);
    rig.players[0].controls.target = Some(rival);
    (rig, hero, rival)
}

/// How many of each event a client has given.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub predicted: usize,
    pub confirmed: usize,
    pub corrected: usize,
    pub rejected: usize,
    pub reported: usize,
    pub cues: usize,
    pub cues_cancelled: usize,
    pub cleared: usize,
}

impl Tally {
    /// So many numbers, all predicted and right, and nothing else.
    pub fn confirmed(count: usize) -> Self {
        Self {
            predicted: count,
            confirmed: count,
            ..Self::default()
        }
    }

    pub fn with_cues(self, cues: usize) -> Self {
        Self { cues, ..self }
    }
}

impl Player {
    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        for event in &self.events {
            *match event {
                ClientEvent::Predicted { .. } => &mut tally.predicted,
                ClientEvent::Confirmed { .. } => &mut tally.confirmed,
                ClientEvent::Corrected { .. } => &mut tally.corrected,
                ClientEvent::Rejected { .. } => &mut tally.rejected,
                ClientEvent::Reported { .. } => &mut tally.reported,
                ClientEvent::Cue { .. } => &mut tally.cues,
                ClientEvent::CueCancelled { .. } => &mut tally.cues_cancelled,
                ClientEvent::Cleared => &mut tally.cleared,
                _ => continue,
            } += 1;
        }
        tally
    }

    /// Every number as it was first drawn.
    pub fn numbers(&self) -> impl Iterator<Item = Number> {
        self.events.iter().filter_map(|event| match event {
            ClientEvent::Predicted { number, .. } | ClientEvent::Reported { number } => {
                Some(*number)
            }
            _ => None,
        })
    }

    /// Where it draws its own unit.
    pub fn position(&self) -> Vec3 {
        self.sees(self.unit).unwrap().position()
    }
}

impl Rig {
    /// The server's hits so far, each with its tick.
    pub fn hits(&self) -> impl Iterator<Item = (u64, &Hit)> {
        self.events.iter().filter_map(|(tick, event)| match event {
            Event::Hit(hit) => Some((*tick, hit)),
            _ => None,
        })
    }

    pub fn command(&mut self, unit: UnitId, command: Command) {
        self.server.world_mut().command(unit, command).unwrap();
    }

    pub fn apply(&mut self, unit: UnitId, effect: &str) {
        let command = Command::Apply {
            effect: self.id(effect),
            stacks: 1,
            duration: None,
            applier: None,
        };
        self.command(unit, command);
    }

    /// Moves a unit at once, as if it had walked.
    pub fn pose(&mut self, unit: UnitId, [x, z]: [f32; 2]) {
        let command = Command::Pose {
            position: Vec3::new(x, 0.0, z),
            facing_degrees: 0.0,
        };
        self.command(unit, command);
    }

    /// Taps an ability of one of the host's units on the next tick.
    pub fn press(&mut self, unit: UnitId, ability: &str, target: UnitId) {
        let mut input = Input::default();
        input.press = Some(self.id(ability));
        input.target = Some(target);
        input.aim = Some(self.unit(target).centre());
        self.server.world_mut().set_input(unit, input);
    }
}
