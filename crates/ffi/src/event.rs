//! One-off things, from whatever raises them.

use std::ffi::c_char;
use std::iter;
use std::mem::MaybeUninit;

use foreshock::ledger::{Handle, NumberEvent};
use foreshock::{Client, ClientEvent, Cue, Event, Hit, Number, Rules, ServerEvent, World};

use crate::arguments::Buffer;
use crate::body::FsImpact;
use crate::context::{FsContext, guard};
use crate::handles::{HeldClient, HeldReplayer, HeldServer, HeldWorld};
use crate::ledger::{FsNumber, FsNumberHandle, Ledger, kind_out, outcome_out};
use crate::server::{FsPeerId, FsReason, malformed_out, reason_out};
use crate::status::{Error, FsStatus};
use crate::values::{FsHandle, FsId, FsUnitId, FsValues, FsVec3, id_out, unit_out};

/// What happened, and which fields of `FsEvent` are set. A ledger raises the first five.
pub type FsEventType = u32;
/// The client's own hit connected: draw `number` and keep `handle`. Sets `is_late`.
pub const FS_EVENT_PREDICTED: FsEventType = 1;
/// The server agrees: release `handle`.
pub const FS_EVENT_CONFIRMED: FsEventType = 2;
/// The hit landed as `number`: rewrite it and release `handle`. A client gives the cause in `text`.
pub const FS_EVENT_CORRECTED: FsEventType = 3;
/// The hit did not land: grey it out and release `handle`. A client gives the cause in `text`.
pub const FS_EVENT_REJECTED: FsEventType = 4;
/// A hit that was not predicted: draw `number`.
pub const FS_EVENT_REPORTED: FsEventType = 5;
/// Play `cue`. A client sets `is_predicted` and `is_late`.
pub const FS_EVENT_CUE: FsEventType = 6;
/// Client: the predicted cue `cue.id` did happen.
pub const FS_EVENT_CUE_CONFIRMED: FsEventType = 7;
/// Client: the predicted cue `cue.id` did not happen.
pub const FS_EVENT_CUE_CANCELLED: FsEventType = 8;
/// `unit` died, killed by `other`.
pub const FS_EVENT_DIED: FsEventType = 9;
/// Client: the scene or unit has changed, or the connection has ended. No event will end the handles
/// and predicted cues so far.
pub const FS_EVENT_CLEARED: FsEventType = 10;
/// Client: other rules are in force. Look ids up again.
pub const FS_EVENT_RULES_CHANGED: FsEventType = 11;
/// World or server: `number` landed, by way of `ability` and `effect`.
pub const FS_EVENT_HIT: FsEventType = 12;
/// `unit` completed a cast of `ability`. A client tells of the units that are `animated`, and gives the
/// time in `number.tick`.
pub const FS_EVENT_CAST: FsEventType = 13;
/// World or server: `unit` respawned or was revived.
pub const FS_EVENT_REVIVED: FsEventType = 14;
/// World or server: `other` summoned `unit` by way of `ability`. Without a bot it is the game's to drive.
pub const FS_EVENT_SUMMONED: FsEventType = 15;
/// World or server: `unit` left the world.
pub const FS_EVENT_REMOVED: FsEventType = 16;
/// World or server: a chain of steps was stopped at its limit. `text` names the rules that looped.
pub const FS_EVENT_OVERRUN: FsEventType = 17;
/// Server: `peer` has joined, and can be given a unit.
pub const FS_EVENT_JOINED: FsEventType = 18;
/// Server: `peer` has gone for `reason`, and left `unit` behind. `text` says what was wrong with its
/// last unreadable datagram, or is empty.
pub const FS_EVENT_LEFT: FsEventType = 19;
/// World or server: the match reached the limit that `text` names, such as `objects`. Sets `unit` if
/// one unit reached it, and `peer` if it is a limit on what that peer is sent.
pub const FS_EVENT_LIMIT_REACHED: FsEventType = 20;
/// Client: another's moving object, of `object_type`, has touched the player on this screen. Play the
/// impact now, at `cue.point`. `cue.id` is the object's id.
pub const FS_EVENT_TOUCHED: FsEventType = 21;
/// With the setting `overkill`: `number` hit a unit that was dead already, and changed nothing. On a
/// client it follows the event that settled or reported that number. Leave it out of damage meters.
pub const FS_EVENT_OVERKILL: FsEventType = 22;
/// Client: the server has changed the data of `unit`, or with 0 that of the match.
pub const FS_EVENT_DATA_CHANGED: FsEventType = 23;

/// Something for the display to play once.
#[repr(C)]
#[derive(Default)]
pub struct FsCue {
    /// The name that client and server both give it; 0 for one that a client only overheard.
    pub id: u64,
    pub source: FsUnitId,
    pub target: FsUnitId,
    pub cue_type: FsId,
    /// The step's `point`, or where a ray ended.
    pub point: FsVec3,
    pub direction: FsVec3,
    pub values: FsValues,
    pub reserved: [u64; 2],
}

/// One event. The fields that its type does not name are zero.
#[repr(C)]
#[derive(Default)]
pub struct FsEvent {
    pub event_type: FsEventType,
    pub reason: FsReason,
    pub handle: FsNumberHandle,
    pub peer: FsPeerId,
    pub unit: FsUnitId,
    pub other: FsUnitId,
    pub ability: FsId,
    pub effect: FsId,
    pub text: *const c_char,
    pub is_predicted: bool,
    /// It came out of a replay, after its tick had been shown.
    pub is_late: bool,
    pub number: FsNumber,
    pub cue: FsCue,
    /// Where the hit or the cue struck its target.
    pub impact: FsImpact,
    pub object_type: FsId,
}

/// An [`FsEvent`] of one type, with the fields given and the rest zero.
macro_rules! event {
    ($event_type:expr $(, $field:ident: $value:expr)* $(,)?) => {
        FsEvent { event_type: $event_type, $($field: $value,)* ..FsEvent::default() }
    };
}

impl From<&Hit> for FsNumber {
    fn from(hit: &Hit) -> Self {
        Self {
            hit: hit.id.0,
            source: unit_out(hit.source),
            target: unit_out(hit.target),
            kind: kind_out(hit.kind),
            damage_type: hit.damage_type.map_or(0, id_out),
            amount: hit.amount,
            outcome: outcome_out(hit.outcome),
            occurrences: 1,
            tick: 0,
            is_fatal: hit.fatal,
            is_overkill: false,
            cancelled_as: hit.cancelled_as.map_or(0, id_out),
        }
    }
}

impl From<Number> for FsNumber {
    fn from(number: Number) -> Self {
        Self {
            hit: number.id.map_or(0, |id| id.0),
            source: unit_out(number.source),
            target: unit_out(number.target),
            kind: kind_out(number.kind),
            damage_type: number.damage_type.map_or(0, id_out),
            amount: number.amount,
            outcome: outcome_out(number.outcome),
            occurrences: number.occurrences,
            tick: number.tick,
            is_fatal: number.fatal,
            is_overkill: number.overkill,
            cancelled_as: number.cancelled_as.map_or(0, id_out),
        }
    }
}

impl FsCue {
    fn new(context: &FsContext, rules: Option<&Rules>, cue: &Cue) -> Self {
        let values = rules.into_iter().flat_map(|rules| cue.values(rules));
        Self {
            id: cue.id.0,
            source: unit_out(cue.source),
            target: unit_out(cue.target),
            cue_type: id_out(cue.cue_type),
            point: cue.point.into(),
            direction: cue.direction.into(),
            values: context.values(values.map(|(name, value)| (name, value.into()))),
            reserved: [0; _],
        }
    }

    fn named(id: foreshock::CueId) -> Self {
        let id = id.0;
        Self {
            id,
            ..Self::default()
        }
    }
}

fn of_ledger(event: NumberEvent<FsUnitId, FsId>) -> Option<FsEvent> {
    Some(match event {
        NumberEvent::Predicted { handle, number } => numbered(FS_EVENT_PREDICTED, handle, number),
        NumberEvent::Confirmed { handle } => event!(FS_EVENT_CONFIRMED, handle: handle.get()),
        NumberEvent::Corrected { handle, number } => numbered(FS_EVENT_CORRECTED, handle, number),
        NumberEvent::Rejected { handle } => event!(FS_EVENT_REJECTED, handle: handle.get()),
        NumberEvent::Reported { number } => event!(FS_EVENT_REPORTED, number: number.into()),
        _ => return None,
    })
}

fn numbered(event_type: FsEventType, handle: Handle, number: impl Into<FsNumber>) -> FsEvent {
    event!(event_type, handle: handle.get(), number: number.into())
}

fn of_hit(event_type: FsEventType, hit: &Hit) -> FsEvent {
    event!(
        event_type,
        number: FsNumber { is_overkill: event_type == FS_EVENT_OVERKILL, ..hit.into() },
        impact: hit.impact.into(),
        ability: hit.ability.map_or(0, id_out),
        effect: hit.effect.map_or(0, id_out),
    )
}

fn of_world(context: &FsContext, rules: &Rules, event: &Event) -> Option<FsEvent> {
    Some(match *event {
        Event::Hit(ref hit) => of_hit(FS_EVENT_HIT, hit),
        Event::Overkill(ref hit) => of_hit(FS_EVENT_OVERKILL, hit),
        Event::Cue(ref cue) => {
            event!(FS_EVENT_CUE, cue: FsCue::new(context, Some(rules), cue), impact: cue.impact.into())
        }
        Event::Cast { unit, ability, .. } => {
            event!(FS_EVENT_CAST, unit: unit_out(unit), ability: id_out(ability))
        }
        Event::Died { unit, killer, .. } => {
            event!(FS_EVENT_DIED, unit: unit_out(unit), other: unit_out(killer))
        }
        Event::Revived { unit, .. } => event!(FS_EVENT_REVIVED, unit: unit_out(unit)),
        Event::Summoned {
            unit, by, ability, ..
        } => {
            event!(FS_EVENT_SUMMONED, unit: unit_out(unit), other: unit_out(by), ability: ability.map_or(0, id_out))
        }
        Event::Removed { unit, .. } => event!(FS_EVENT_REMOVED, unit: unit_out(unit)),
        Event::Overrun(ref overrun) => {
            event!(FS_EVENT_OVERRUN, text: context.intern(&overrun.to_string()))
        }
        Event::LimitReached { limit, unit, .. } => {
            event!(FS_EVENT_LIMIT_REACHED, unit: unit_out(unit), text: context.intern(limit.name()))
        }
        _ => return None,
    })
}

fn of_server(context: &FsContext, event: ServerEvent) -> Option<FsEvent> {
    Some(match event {
        ServerEvent::Joined { peer, .. } => event!(FS_EVENT_JOINED, peer: peer.to_bits()),
        ServerEvent::Left {
            peer,
            unit,
            reason,
            malformed,
            ..
        } => event!(
            FS_EVENT_LEFT,
            peer: peer.to_bits(),
            unit: unit_out(unit),
            reason: reason_out(reason),
            text: malformed_out(context, malformed),
        ),
        ServerEvent::LimitReached {
            peer, unit, limit, ..
        } => event!(
            FS_EVENT_LIMIT_REACHED,
            peer: peer.to_bits(),
            unit: unit_out(unit),
            text: context.intern(limit.name()),
        ),
        _ => return None,
    })
}

fn of_client(context: &FsContext, client: &Client, event: ClientEvent) -> Option<FsEvent> {
    Some(match event {
        ClientEvent::Predicted {
            handle,
            number,
            late,
            ..
        } => FsEvent {
            is_late: late,
            impact: number.impact.into(),
            ..numbered(FS_EVENT_PREDICTED, handle, number)
        },
        ClientEvent::Confirmed { handle, .. } => event!(FS_EVENT_CONFIRMED, handle: handle.get()),
        ClientEvent::Corrected {
            handle,
            number,
            cause,
            ..
        } => FsEvent {
            text: context.intern(cause.name()),
            impact: number.impact.into(),
            ..numbered(FS_EVENT_CORRECTED, handle, number)
        },
        ClientEvent::Rejected { handle, cause, .. } => {
            event!(FS_EVENT_REJECTED, handle: handle.get(), text: context.intern(cause.name()))
        }
        ClientEvent::Reported { number, .. } => {
            event!(FS_EVENT_REPORTED, number: number.into(), impact: number.impact.into())
        }
        ClientEvent::Cue {
            cue,
            predicted,
            late,
            ..
        } => event!(
            FS_EVENT_CUE,
            cue: FsCue::new(context, client.rules().map(|rules| &**rules), &cue),
            impact: cue.impact.into(),
            is_predicted: predicted,
            is_late: late,
        ),
        ClientEvent::CueConfirmed { id, .. } => {
            event!(FS_EVENT_CUE_CONFIRMED, cue: FsCue::named(id))
        }
        ClientEvent::CueCancelled { id, .. } => {
            event!(FS_EVENT_CUE_CANCELLED, cue: FsCue::named(id))
        }
        ClientEvent::Died { unit, killer, .. } => {
            event!(FS_EVENT_DIED, unit: unit_out(unit), other: unit_out(killer))
        }
        ClientEvent::Cast {
            unit,
            ability,
            tick,
            ..
        } => event!(
            FS_EVENT_CAST,
            unit: unit_out(unit),
            ability: id_out(ability),
            number: FsNumber { tick, ..FsNumber::default() },
        ),
        ClientEvent::Touched {
            object,
            object_type,
            point,
            ..
        } => event!(
            FS_EVENT_TOUCHED,
            object_type: id_out(object_type),
            cue: FsCue { id: object.0, point: point.into(), ..FsCue::default() },
        ),
        ClientEvent::Overkill { number, .. } => {
            event!(FS_EVENT_OVERKILL, number: number.into(), impact: number.impact.into())
        }
        ClientEvent::DataChanged { unit, .. } => {
            event!(FS_EVENT_DATA_CHANGED, unit: unit_out(unit))
        }
        ClientEvent::Cleared => event!(FS_EVENT_CLEARED),
        ClientEvent::RulesChanged => event!(FS_EVENT_RULES_CHANGED),
        _ => return None,
    })
}

fn next_of_step(context: &FsContext, world: &World, polled: &mut usize) -> Option<Option<FsEvent>> {
    let event = world.events().get(*polled)?;
    *polled += 1;
    Some(of_world(context, world.rules(), event))
}

/// Takes up to `capacity` events, oldest first, from a ledger, a world, a server, a client or a
/// replayer. Call it until `count` is less than `capacity`. A step's events last until the next step,
/// and all others until they are taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_poll_events(
    context: Option<&FsContext>,
    source: FsHandle,
    items: *mut FsEvent,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        // An event that has no C form is an inner `None`, and is skipped.
        let drain = |next: &mut dyn FnMut() -> _| buffer.drain(iter::from_fn(next).flatten());
        context.with_any(source, |object| {
            if let Some(ledger) = object.downcast_mut::<Ledger>() {
                drain(&mut || ledger.poll().map(of_ledger))
            } else if let Some(HeldWorld { world, polled }) = object.downcast_mut() {
                drain(&mut || next_of_step(context, world, polled))
            } else if let Some(HeldServer { server, polled }) = object.downcast_mut() {
                drain(&mut || {
                    let own = server.poll_event().map(|it| of_server(context, it));
                    own.or_else(|| next_of_step(context, server.world(), polled))
                })
            } else if let Some(HeldReplayer {
                replayer, polled, ..
            }) = object.downcast_mut()
            {
                drain(&mut || next_of_step(context, replayer.world(), polled))
            } else if let Some(HeldClient { client, .. }) = object.downcast_mut() {
                drain(&mut || client.poll_event().map(|it| of_client(context, client, it)))
            } else {
                Err(Error::wrong_handle(
                    "a ledger, a world, a server, a client or a replayer",
                ))
            }
        })
    })
}
