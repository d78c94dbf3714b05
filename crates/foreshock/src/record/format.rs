//! What a chunk holds: items, in postcard's encoding.
//!
//! These types are the file format, and share nothing with the engine's. Postcard writes neither
//! names nor tags of fields, so no field or variant here may ever be changed, moved or removed. A
//! new variant goes last, and the first after a release raises [`VERSION`](super::VERSION).

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::limits::RECORDED_LIST_MAX;

/// A unit's id.
pub(super) type Unit = u32;
pub(super) type Point = [f32; 3];

/// A place in the table that [`Item::Name`] builds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Name(pub u32);

/// A tick's items come in the order of these variants, except that a `Name` comes just before its
/// first use, a `Level` and `Policies` just after their `Scene`, and `Tick` last.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Item {
    /// Ends a tick.
    Tick,
    /// Ends a recording that was finished.
    End,
    /// Adds to the name table.
    Name(String),
    /// Begins a new world. Its content follows.
    Scene(Scene),
    /// One part of a pack: its role, its name or key, and its text.
    Part(Role, String, String),
    /// The parts since the last `Content` are now in force, and the name table is empty.
    Content,
    /// Times are counted from this tick.
    TimeZero(u64),
    Label(Unit, String),
    Command(Unit, Command),
    Input(Unit, Input),
    Event(Event),
    Hashes(Hashes),
    UnitSummary(Unit, UnitSummary),
    /// Since version 2: the scene's level. Little-endian words give the count of vertices, their
    /// coordinates, and each triangle's indices, each less the one before it.
    Level(Vec<u8>),
    /// Since version 2: more of the scene's settings.
    Policies(Policies),
    /// Since version 2: the world that a scene begins from, if that is not empty. It has a version
    /// of its own, and holds all of the scene's settings.
    SavedWorld(Vec<u8>),
    /// Since version 2: a unit in that world, and its type.
    Present(Unit, Name),
    /// Since version 2: buttons of the `Input` just before it, if either is set.
    Buttons {
        jump: bool,
        crouch: bool,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Scene {
    pub release: String,
    pub tick_rate: u32,
    pub secret: [u8; 32],
    pub size: Option<[f32; 2]>,
    pub walls: List<[Point; 2]>,
    pub interest: f32,
    pub max_rewind_ns: u64,
    pub input_buffer_ns: u64,
    pub first_tick: u64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Relation {
    Enemies,
    Allies,
    Neutral,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Policies {
    pub relations: List<(u32, u32, Relation)>,
    pub overkill: bool,
    pub trade_window_ns: u64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Role {
    File,
    Overlay,
    Setting,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Command {
    Spawn(Spawn),
    /// A peer takes the unit over, or with `false` the host takes it back.
    Possess(bool),
    /// The unit takes on the passives of reloaded content. A replay works that out for itself.
    Adapt,
    Remove,
    SetStat(Name, Option<f64>),
    SetResource(Name, f64),
    Learn(Name),
    Forget(Name),
    Apply {
        effect: Name,
        stacks: u32,
        /// Seconds and nanoseconds.
        duration: Option<(u64, u32)>,
        applier: Option<Unit>,
    },
    RemoveEffect(Name),
    /// Feet, and facing in degrees.
    Pose(Point, f32),
    Unpose,
    Teleport(Point),
    SetHome(Point),
    Fire {
        event: Name,
        target: Option<Unit>,
        values: List<(Name, f64)>,
    },
    /// A saved unit's JSON, which has a version of its own.
    Import(String),
    /// Since version 2.
    SetTeam(u32),
    /// Since version 2.
    SetRelation(Unit, Option<Relation>),
    /// Since version 2: the carrier and the seat.
    Ride(Unit, Point),
    /// Since version 2.
    Dismount,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Spawn {
    pub unit_type: Name,
    pub team: u32,
    pub position: Point,
    pub facing_degrees: f32,
    pub stats: List<(Name, f64)>,
    pub resources: List<(Name, f64)>,
    pub effects: List<Name>,
    pub starts_at: u64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Input {
    /// Ticks from the one that it was made for to the one that ran it.
    pub late: u64,
    /// How far behind its stamp the player saw other units, in sixteenths of a tick.
    pub lag: u16,
    pub movement: [f32; 2],
    pub aim: Option<Point>,
    pub target: Option<Unit>,
    pub press: Option<Name>,
    pub held: [Option<Name>; 4],
    pub host: [u8; 4],
    /// From [`Item::Buttons`], as is `crouch`.
    #[serde(skip)]
    pub jump: bool,
    #[serde(skip)]
    pub crouch: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Event {
    Damage(Hit),
    Heal(Hit),
    Cast(Unit, Name),
    /// Who died, and the killer.
    Died(Unit, Option<Unit>),
    Revived(Unit),
    Summoned {
        unit: Unit,
        unit_type: Name,
        by: Unit,
    },
    Removed(Unit),
    Overrun(String),
    /// Since version 2: the limit's name, and the unit that ran into it.
    LimitReached(Name, Option<Unit>),
    /// Since version 2.
    Overkill(Hit),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Hit {
    pub id: u64,
    pub source: Unit,
    pub target: Unit,
    pub amount: u32,
    pub outcome: Outcome,
    pub fatal: bool,
    pub damage_type: Option<Name>,
    pub ability: Option<Name>,
    pub effect: Option<Name>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Outcome {
    Normal,
    Crit,
    Immune,
    /// Since version 2: immune, under the name that a `cancel` gave.
    Cancelled(Name),
}

/// The state after a tick.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Hashes {
    /// Of poses, resources, effects and objects, as a player could observe them.
    pub aspects: [[u8; 4]; 4],
    /// Of everything. It means something only to the release that wrote it.
    pub whole: [u8; 8],
}

/// One unit after a tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct UnitSummary {
    pub position: Point,
    pub health: f32,
    pub stacks: u32,
}

/// A list of bounded length. Without the bound, a few compressed bytes could ask for gigabytes.
#[derive(Clone, Debug, Serialize)]
pub(super) struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Bounded(PhantomData))
    }
}

struct Bounded<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Bounded<T> {
    type Value = List<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a list of at most {RECORDED_LIST_MAX}")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<List<T>, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element()? {
            if list.len() == RECORDED_LIST_MAX {
                return Err(A::Error::invalid_length(list.len() + 1, &self));
            }
            list.push(item);
        }
        Ok(List(list))
    }
}
