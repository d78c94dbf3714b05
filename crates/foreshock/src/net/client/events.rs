//! What a client tells its game.

use crate::ledger::Handle;
use crate::net::Number;
use crate::rules::table::AbilityId;
use crate::rules::table::ObjectTypeId;
use crate::space::Vec3;
use crate::state::events::Cue;
use crate::state::ids::{CueId, ObjectId, UnitId};

/// A one-off for the display. Each comes once, however often its tick is replayed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientEvent {
    /// The player's own hit connects. Draw the number and keep the handle: exactly one of the next
    /// three events ends it, unless [`Cleared`](Self::Cleared) comes first.
    #[non_exhaustive]
    Predicted {
        /// Names the number until it is settled.
        handle: Handle,
        /// What the server is expected to report.
        number: Number,
        /// Whether it appeared only when the past was replayed.
        late: bool,
    },
    /// The server reported the same hit, amount and outcome.
    Confirmed {
        /// The number that was right.
        handle: Handle,
    },
    /// The server reported the same hit with another amount or outcome. Rewrite the number.
    #[non_exhaustive]
    Corrected {
        /// The number to rewrite.
        handle: Handle,
        /// What the server rolled.
        number: Number,
        /// The likeliest reason.
        cause: Cause,
    },
    /// No report of the hit can come any more. Grey the number out.
    #[non_exhaustive]
    Rejected {
        /// The number to grey out.
        handle: Handle,
        /// The likeliest reason.
        cause: Cause,
    },
    /// A hit that this client did not predict. Draw the server's number.
    Reported {
        /// What the server rolled.
        number: Number,
    },
    /// With [`Settings::overkill`](crate::Settings::overkill): the player's number that the last event
    /// confirmed, corrected or reported hit a unit that was dead already. Leave it out of damage meters.
    #[non_exhaustive]
    Overkill {
        /// What the server rolled.
        number: Number,
    },
    /// Play a cue. One that would start long after its moment, as after a freeze, is left out.
    #[non_exhaustive]
    Cue {
        /// What to play.
        cue: Cue,
        /// Whether [`CueConfirmed`](Self::CueConfirmed) or [`CueCancelled`](Self::CueCancelled)
        /// will follow.
        predicted: bool,
        /// Whether it appeared only when the past was replayed.
        late: bool,
    },
    /// A predicted cue happened on the server too.
    CueConfirmed {
        /// The cue's id.
        id: CueId,
    },
    /// A predicted cue did not happen. Stop it, if it is still playing.
    CueCancelled {
        /// The cue's id.
        id: CueId,
    },
    /// Another's moving object has touched the player's unit on this screen, and left the view if
    /// that ends it. Play the impact now: what it does comes from the server, about two round trips
    /// later. The server nearly always agrees, unless the object was fired from close by.
    #[non_exhaustive]
    Touched {
        /// Its id in the view.
        object: ObjectId,
        /// Its definition.
        object_type: ObjectTypeId,
        /// Where its centre was.
        point: Vec3,
    },
    /// A unit that this client could see has died, of whatever cause. It comes once for each death,
    /// however lossy the link.
    #[non_exhaustive]
    Died {
        /// Who died.
        unit: UnitId,
        /// The source of what took its last health, if this client can see it.
        killer: Option<UnitId>,
    },
    /// A unit that is `animated` has completed a cast. Of others that this client sees, none is
    /// missed. The player's own come as they are first predicted.
    #[non_exhaustive]
    Cast {
        /// Who cast it.
        unit: UnitId,
        /// What it cast.
        ability: AbilityId,
        /// When. Another unit is drawn there once [`View::seen_tick`](crate::View::seen_tick) is.
        tick: u64,
    },
    /// The server has changed the game's data, or told of it for the first time.
    DataChanged {
        /// Whose [`unit_data`](crate::Client::unit_data); `None` for the match's.
        unit: Option<UnitId>,
    },
    /// The scene or the player's unit has changed, or the connection has ended. Every handle and
    /// predicted cue is void, and no event will end them.
    Cleared,
    /// The server's content is now in force. Look up every id again.
    RulesChanged,
}

macro_rules! causes {
    ($($(#[$doc:meta])* $cause:ident = $name:literal,)*) => {
        /// Why a prediction was wrong, as far as the client can tell from what it has since heard.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Cause {
            $($(#[$doc])* $cause,)*
        }

        impl Cause {
            /// A name for logs and JSON, such as `target_died`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$cause => $name,)*
                }
            }
        }
    };
}

causes! {
    /// The target died on the server first.
    TargetDied = "target_died",
    /// The target hid, left the match or went out of range.
    TargetLost = "target_lost",
    /// The target teleported first.
    TargetTeleported = "target_teleported",
    /// The player's unit died first.
    SourceDied = "source_died",
    /// The player's unit was stunned or otherwise kept from casting.
    SourceStunned = "source_stunned",
    /// The player's unit was not where it was predicted to be.
    SourceMoved = "source_moved",
    /// The server did not complete a cast that the client did, or the reverse. That also shifts
    /// the rolls of the ability's next few casts.
    CastDiffered = "cast_differed",
    /// Inputs had not reached the server by their tick.
    InputLate = "input_late",
    /// A snapshot was missing, so the client had guessed where someone stood.
    PoseMissing = "pose_missing",
    /// A stat, resource, shield or effect of either side had changed.
    StatChanged = "stat_changed",
    /// The effect that was to deal it had ended, or never began.
    EffectEnded = "effect_ended",
    /// An enemy's barrier was up.
    Intercepted = "intercepted",
    /// Another unit died, came back, appeared or vanished, which changes whom a shape picks.
    OthersChanged = "others_changed",
    /// None of the above.
    Unknown = "unknown",
}
