//! The engine's bounds, each with its reason and what happens at it.
//!
//! A later release may raise one, so use its name and not its value. Those that only describe how
//! the engine works today are private.

macro_rules! limits {
    ($($(#[$doc:meta])* $variant:ident = $name:literal, $outcome:literal;)*) => {
        /// A bound that a running match can reach. [`Event::LimitReached`](crate::Event::LimitReached)
        /// reports it, and its text says what the engine did about it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Limit {
            $($(#[$doc])* $variant,)*
        }

        impl Limit {
            /// Every limit. Later releases add to the end, so an index keeps its meaning.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// A short name for logs and metrics, such as `"objects"`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl std::fmt::Display for Limit {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => $outcome,)*
                })
            }
        }
    };
}

limits! {
    /// [`UNITS_MAX`].
    Units = "units", "the world is full, so a summon did not appear";
    /// [`SUMMONS_PER_SOURCE_MAX`].
    Summons = "summons", "a unit has too many summons, so its oldest were removed";
    /// [`OBJECTS_PER_SOURCE_MAX`] or [`OBJECTS_MAX`].
    Objects = "objects", "a unit has too many objects, so its oldest were ended";
    /// [`DELAYS_PER_SOURCE_MAX`] or [`DELAYS_MAX`].
    Delays = "delays", "a unit has too many delayed steps, so its oldest were dropped";
    /// [`EFFECTS_PER_UNIT_MAX`].
    Effects = "effects", "a unit bears too many effects, so an old one was ended";
    /// [`FAN_MAX`].
    Fan = "fan", "a step's `count` of rays or objects was cut to 256";
    /// [`STACKS_MAX`].
    Stacks = "stacks", "an effect's stacks or an ability's charges were cut to 65,535";
    /// [`AMOUNT_MAX`].
    Amount = "amount", "a hit or heal was cut to 4,294,967,295";
    /// [`RESOURCE_MAX`].
    Resource = "resource", "a resource's maximum was cut to 1,000,000,000,000";
    /// More than 64 casts of one unit, changes of one object's course, or waves of deaths fell in
    /// one tick.
    Rounds = "rounds", "too many casts, bounces or deaths fell in one tick, so the rest came late";
    /// [`EXTENT_MAX`].
    Extent = "extent", "a unit was stopped 65,000 metres from the origin";
    /// A player's own state holds 70 to 120 of its objects, delays and effects on others. Only
    /// [`ServerEvent::LimitReached`](crate::ServerEvent::LimitReached) reports this and the next.
    OwnState = "own_state", "a player has too many objects, delays and effects, so the oldest and idlest go unpredicted";
    /// [`ServerSettings::bytes_per_second`](crate::ServerSettings::bytes_per_second).
    Bandwidth = "bandwidth", "a player's byte budget is spent, so distant units come less often and others' hits are left out";
    /// [`SOLIDS_MAX`].
    Solids = "solids", "there are too many solid objects, so the newest block nothing";
}

/// Units in one world. A [`UnitId`](crate::UnitId) has 16 bits of slot. Past it, a spawn is
/// refused and a `summon` does nothing.
pub const UNITS_MAX: usize = 65_535;
/// Summons of one unit, with theirs in turn. Past it, the dead and then the oldest are removed.
pub const SUMMONS_PER_SOURCE_MAX: usize = 1_024;
/// Objects of one source. Past it, those at rest and then the oldest are ended.
pub const OBJECTS_PER_SOURCE_MAX: usize = 8_192;
/// Waiting delays of one source: enough for two on each of 4,096 targets. Past it, the oldest are
/// dropped.
pub const DELAYS_PER_SOURCE_MAX: usize = 8_192;
/// Stacks of one instance of an effect, and charges of one ability. More are cut to this.
pub const STACKS_MAX: u32 = u16::MAX as u32;
/// The size of one hit or heal. A larger one is cut to this.
pub const AMOUNT_MAX: u32 = u32::MAX;
/// The amount of one resource, which is kept in 64-bit fixed point. More is cut to this.
pub const RESOURCE_MAX: f64 = 1e12;
/// Objects in one world, so that a spawn loop cannot take all memory. Past it, the sources with the
/// most lose theirs first. Within a tick there can be twice as many, and then `spawn` does nothing.
pub const OBJECTS_MAX: usize = 65_536;
/// Delays waiting in one world. Handled like [`OBJECTS_MAX`].
pub const DELAYS_MAX: usize = 65_536;
/// Effects on one unit, which every hit on it may have to scan. Past it, the applier with
/// the most on that unit loses its oldest.
pub const EFFECTS_PER_UNIT_MAX: usize = 1_024;
/// Abilities that a unit can hold down at once. Past it, the oldest is released.
pub const HELD_MAX: usize = 4;
/// Other units that one unit has a relation of its own with.
pub const PAIRS_MAX: usize = 64;
/// Entries in [`Settings::relations`](crate::Settings::relations).
pub const TEAM_RELATIONS_MAX: usize = 4_096;
/// Names from `let` that one effect, object or delay reads. They are stored inline, so that state
/// stays plain data. More is a load error.
pub const CAPTURES_MAX: usize = 8;

/// Named lanes in a pack. Every unit has room for a cast in each. More is an error at load.
pub const LANES_MAX: usize = 8;
/// Named values on one cue, host call or host event. More is a load error.
pub const VALUES_MAX: usize = 8;
/// Rays or objects from one step. A larger `count` is cut to this.
pub const FAN_MAX: u32 = 256;

/// Steps in one event chain: enough for a cast to run 24 on each of 4,096 units. At it the chain
/// stops, and [`Event::Overrun`](crate::Event::Overrun) names the loop.
pub const CHAIN_STEPS_MAX: u32 = 100_000;
/// Lists of steps inside one another at run time, which bounds the stack. Handled like
/// [`CHAIN_STEPS_MAX`].
pub(crate) const CHAIN_DEPTH_MAX: usize = 64;
/// Steps in one tick, beyond 64 for each unit, so that many runaway chains cannot stall the
/// server. At it, the tick's remaining chains do not run.
pub(crate) const TICK_STEPS_MAX: u32 = 500_000;
/// Barriers that an object is tested against for the price of one step. Out of steps, it passes
/// through them.
pub(crate) const BARRIERS_PER_STEP: u32 = 16;
/// Casts of one unit, or changes of one object's course, in one tick. The rest wait a tick.
pub(crate) const ROUNDS_PER_TICK_MAX: u32 = 64;

/// Metres from the origin on each axis, within which an `f32` still resolves a centimetre.
/// Positions are clamped to it.
pub const EXTENT_MAX: f32 = 65_000.0;
/// Ticks a second. A higher rate is refused.
pub const TICK_RATE_MAX: u32 = 240;
/// Walls in one world. More are refused.
pub const WALLS_MAX: usize = 65_536;
/// Triangles in [`Settings::level`](crate::Settings::level), and likewise vertices. More are refused.
pub const LEVEL_TRIANGLES_MAX: usize = 500_000;
/// Solid objects in one world, which every cast is tested against. Past it, the newest block nothing.
pub const SOLIDS_MAX: usize = 1_024;
/// Stops on one object's `path`. More is a load error.
pub const PATH_STOPS_MAX: usize = 256;
/// Units under one rider. A rider on a higher stack dismounts.
pub const RIDE_DEPTH_MAX: usize = 8;
/// Hit boxes of one kind of unit. More is a load error, as it is for the next two.
pub const PARTS_MAX: usize = 64;
/// Clips of one kind of unit. A pose names its clip in one byte.
pub const CLIPS_MAX: usize = 254;
/// Metres from a unit's feet to the ends of its parts.
pub const PART_REACH_MAX: f32 = 1_000.0;
/// Seconds of a cast and its effects that a preview adds up. What comes later is not counted.
pub const PREVIEW_SECONDS_MAX: u64 = 60;
/// Bytes of one saved unit: several times what a unit with every effect slot full needs. A longer
/// one is refused.
pub const SAVED_UNIT_BYTES_MAX: usize = 4 << 20;
/// Bytes in a saved world before compression. A unit in a fight takes about 1,000.
pub const SAVED_WORLD_BYTES_MAX: usize = 128 << 20;

/// Bytes in one datagram, which leaves a transport room inside the smallest usual MTU. A longer
/// one is dropped.
pub const DATAGRAM_BYTES_MAX: usize = 1_100;
/// Datagrams that one peer may send in a tick, on average over a second. Past it, the peer is
/// disconnected.
pub const DATAGRAMS_PER_TICK_MAX: u32 = 8;
/// Hits and cues that one peer has not acknowledged. Past it, the peer is disconnected: entries are
/// never dropped.
pub const BACKLOG_MAX: usize = 65_536;
/// Bytes in one reliable message. `send` refuses a longer one.
pub const MESSAGE_BYTES_MAX: usize = 2 << 20;
/// Bytes in one unreliable message. `send` refuses a longer one.
pub const UNRELIABLE_BYTES_MAX: usize = 1_000;
/// Bytes of messages that wait to be sent on one connection. `send` refuses more.
pub const MESSAGE_BACKLOG_BYTES_MAX: usize = 4 << 20;
/// The rate of a client's messages. A peer that keeps sending half as much again is disconnected.
pub const UPLOAD_BYTES_PER_SECOND_MAX: u32 = 64_000;
/// Keys in the game's data of one unit, or of the match. Setting another is refused.
pub const DATA_KEYS_MAX: usize = 32;
/// Bytes in one such key. A longer one is refused.
pub const DATA_KEY_BYTES_MAX: usize = 32;
/// Bytes in one such value. A longer one is refused.
pub const DATA_BYTES_MAX: usize = 16 << 10;
/// Seconds for which the server waits to hear that a peer knows of an object's end, since it must
/// remember the object until then. Past it, the peer is disconnected.
pub(crate) const UNACKNOWLEDGED_SECONDS_MAX: u64 = 30;
/// Units that one peer is told of, or has yet to acknowledge the leaving of. A peer that could pass
/// it in one more tick is disconnected.
pub(crate) const HANDLES_MAX: usize = 4 << 16;
/// Unreadable datagrams from one peer, less one for every 32 good ones: a transport may let a
/// damaged one through now and then. At it, the peer is disconnected.
pub(crate) const MALFORMED_MAX: u32 = 32;
/// Ticks that a client replays over the server's state. A client further ahead waits.
pub const ROLLBACK_TICKS_MAX: usize = 512;
/// 64-bit words of objects, delays and effects on others in a player's own state: 70 to 120 of
/// them. Past it, those at rest and then the oldest are left to the server and go unpredicted.
pub(crate) const OWNED_WORDS_MAX: usize = 4_096;
/// Bytes of scenery and content that a client downloads. A larger offer is refused.
pub(crate) const DOWNLOAD_BYTES_MAX: usize = 64 << 20;
/// Seconds of silence after which either side drops the other.
pub const SILENCE_SECONDS_MAX: u64 = 10;

/// Bytes of TOML in one pack or scenario: room for some 30,000 abilities. More is a load error, as
/// it is for each of the limits on content below.
pub const PACK_BYTES_MAX: usize = 16 << 20;
/// Memory that parsing one pack may take, estimated beforehand, so that a load fits in a gigabyte.
/// Content with few comments reaches it at about 13 MiB.
pub(crate) const PARSER_BYTES_MAX: usize = 768 << 20;
/// Files in one pack, overrides included.
pub const FILES_MAX: usize = 16_384;
/// Bytes of content once every `extends`, `run` and named formula is written out, so that a small file cannot take all
/// memory.
pub const EXPANDED_BYTES_MAX: usize = 32 << 20;
/// Names of one kind. Ids have 16 bits, and every resource takes a stat's id too.
pub const DEFINITIONS_MAX: usize = 32_000;
/// Bytes in a name.
pub const NAME_BYTES_MAX: usize = 128;
/// Tables and lists inside one another in a file, which bounds the stack. A `do` takes two.
pub const NESTING_MAX: usize = 48;
/// Bytes in one formula.
pub const FORMULA_BYTES_MAX: usize = 4_096;
/// Bytes of the named formulas that one formula calls, counted at each call. It bounds the time of
/// one evaluation.
pub(crate) const FORMULA_CALLS_BYTES_MAX: usize = 64 << 10;
/// Parameters of one named formula or list of steps.
pub(crate) const PARAMETERS_MAX: usize = 16;
/// Cells in all of a pack's tables: 5,000 rows of 100 columns. Every 32 bytes of a file count as
/// one more.
pub const TABLE_CELLS_MAX: usize = 500_000;
/// Columns of one table.
pub const TABLE_COLUMNS_MAX: usize = 1_024;
/// Tags above one tag along `parent`, each of which is added to every list that holds it.
pub(crate) const TAG_ANCESTORS_MAX: usize = 16;
/// Brackets, operations and arguments inside one another in a formula, which bounds the stack.
pub const FORMULA_DEPTH_MAX: usize = 128;
/// `let` steps in force at one place, which every name in a formula is compared with.
pub const LETS_MAX: usize = 64;
/// Errors from one load. Past it, the load stops looking and says so.
pub const ERRORS_MAX: usize = 200;
/// Warnings, and likewise notes, from one load. Past it, the list stops and says so.
pub(crate) const REMARKS_MAX: usize = 2_000;

// The limits of a recording are part of its format. Lowering one would shut out old files.

/// Orders, inputs, events and names in one tick of a recording: well above what a full world's
/// steps can cause. Past it, recording stops with an error, and a reader reports damage.
pub(crate) const RECORDED_TICK_ITEMS_MAX: usize = 1 << 20;
/// Bytes in one tick of a recording, before compression, with room for a level and the largest
/// pack. Handled like [`RECORDED_TICK_ITEMS_MAX`].
pub(crate) const RECORDED_TICK_BYTES_MAX: usize = 40 << 20;
/// Bytes in one chunk of a recording, before or after compression. A recorder starts another at
/// 1 MiB, but never splits a file of content. More is damage.
pub(crate) const RECORDED_CHUNK_BYTES_MAX: usize = 18 << 20;
const _: () = assert!(RECORDED_CHUNK_BYTES_MAX >= PACK_BYTES_MAX + (2 << 20));
/// Members of one list in a recording, such as walls or a spawn's stats. Handled like
/// [`RECORDED_TICK_ITEMS_MAX`].
pub(crate) const RECORDED_LIST_MAX: usize = 65_536;
/// Names of definitions in a recording between two changes of content: more than any pack has.
/// More is damage.
pub(crate) const RECORDED_NAMES_MAX: usize = 1 << 19;

/// Jobs that a tick's snapshots are split into. An executor with more threads leaves the rest idle.
pub const THREADS_MAX: usize = 256;
