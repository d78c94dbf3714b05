//! What the checker is told: the server's and the client's events as plain values, which a test
//! can also make up.

use foreshock::ledger::Outcome;
use foreshock::{ClientEvent, Hit, Number, UnitId};

/// A hit as one side has it. Ids are given by their bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HitFact {
    pub id: u64,
    pub tick: u64,
    pub source: Option<u64>,
    pub target: Option<u64>,
    pub amount: u32,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fact {
    /// The server ran a tick, after which the player's state had this hash.
    Ticked {
        tick: u64,
        hash: Option<u64>,
    },
    /// The server landed a hit by or on the player. It is not `owed` to a client still joining.
    Landed {
        hit_fact: HitFact,
        owed: bool,
    },
    /// The server played a cue by or on the player.
    Cued {
        id: u64,
    },
    /// The client restored its state for a tick.
    Restored {
        tick: u64,
        hash: u64,
    },
    Predicted {
        handle: u64,
        hit_fact: HitFact,
    },
    /// A handle was confirmed or, with the new number, corrected.
    Settled {
        handle: u64,
        to: Option<HitFact>,
    },
    Rejected {
        handle: u64,
    },
    Reported {
        hit_fact: HitFact,
    },
    /// The client played a cue: the server's, or its own prediction for a tick.
    CueShown {
        id: u64,
        predicted: Option<u64>,
    },
    CueConfirmed {
        id: u64,
    },
    CueCancelled {
        id: u64,
    },
    /// The client dropped all its handles and cues for a new scene.
    Cleared,
}

impl HitFact {
    pub fn of_hit(hit: &Hit, tick: u64) -> Self {
        Self {
            id: hit.id.0,
            tick,
            source: Some(hit.source.to_bits().into()),
            target: Some(hit.target.to_bits().into()),
            amount: hit.amount,
            outcome: hit.outcome,
        }
    }

    /// `None` for a bystander's merged report, which names no hit.
    pub fn of_number(number: &Number) -> Option<Self> {
        let bits = |unit: UnitId| unit.to_bits().into();
        Some(Self {
            id: number.id?.0,
            tick: number.tick,
            source: number.source.map(bits),
            target: number.target.map(bits),
            amount: number.amount,
            outcome: number.outcome,
        })
    }
}

impl Fact {
    /// `stamp` is the last tick that the client has predicted.
    pub fn of_event(event: &ClientEvent, stamp: u64) -> Option<Self> {
        Some(match event {
            ClientEvent::Predicted { handle, number, .. } => Self::Predicted {
                handle: handle.get(),
                hit_fact: HitFact::of_number(number)?,
            },
            ClientEvent::Confirmed { handle, .. } => Self::Settled {
                handle: handle.get(),
                to: None,
            },
            ClientEvent::Corrected { handle, number, .. } => Self::Settled {
                handle: handle.get(),
                to: HitFact::of_number(number),
            },
            ClientEvent::Rejected { handle, .. } => Self::Rejected {
                handle: handle.get(),
            },
            ClientEvent::Reported { number, .. } => Self::Reported {
                hit_fact: HitFact::of_number(number)?,
            },
            // A cue that a bystander overhears has no id.
            ClientEvent::Cue { cue, predicted, .. } if cue.id.0 != 0 => Self::CueShown {
                id: cue.id.0,
                predicted: predicted.then_some(stamp),
            },
            ClientEvent::CueConfirmed { id, .. } => Self::CueConfirmed { id: id.0 },
            ClientEvent::CueCancelled { id, .. } => Self::CueCancelled { id: id.0 },
            ClientEvent::Cleared => Self::Cleared,
            _ => return None,
        })
    }
}
