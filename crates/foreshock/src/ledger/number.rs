/// Ties a number on screen to its later events. A ledger counts them from 1 and repeats none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle(pub(super) u64);

impl Handle {
    /// The handle as an integer, never 0.
    pub const fn get(self) -> u64 {
        self.0
    }
}

/// A name for one hit, which client and server each work out for themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HitId(pub u64);

/// Which way a number moves health.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Down.
    Damage,
    /// Up.
    Heal,
}

/// How a hit landed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// Nothing special.
    #[default]
    Normal,
    /// A critical hit.
    Crit,
    /// The target could not be affected.
    Immune,
}

/// A combat number, over the game's unit id `U` and damage type `D`.
///
/// This is for a game with its own netcode. `Client` has a ledger inside, and its events carry the
/// crate root's `Number`, which adds what the engine knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number<U, D> {
    /// Who dealt it, if that is anyone this client knows of.
    pub source: Option<U>,
    /// Whom it floats over.
    pub target: U,
    /// Damage or heal.
    pub kind: Kind,
    /// For its colour. Heals and untyped damage have none.
    pub damage_type: Option<D>,
    /// How much.
    pub amount: u32,
    /// How it landed.
    pub outcome: Outcome,
}

/// An instruction for the display.
///
/// A handle begins with `Predicted` and ends with exactly one of `Confirmed`, `Corrected` and
/// `Rejected`, unless the ledger is cleared first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NumberEvent<U, D> {
    /// This client's own hit connected: draw the number and keep the handle.
    Predicted {
        /// Names the number from now on.
        handle: Handle,
        /// What to draw.
        number: Number<U, D>,
    },
    /// The server agrees: leave the number as it is.
    Confirmed {
        /// The handle to release.
        handle: Handle,
    },
    /// The hit landed differently: rewrite the number.
    Corrected {
        /// The handle to release.
        handle: Handle,
        /// The server's version.
        number: Number<U, D>,
    },
    /// The hit did not land: grey the number out, since removing it would look like a glitch.
    Rejected {
        /// The handle to release.
        handle: Handle,
    },
    /// A hit with no prediction standing for it: draw the number, which is final.
    Reported {
        /// What to draw.
        number: Number<U, D>,
    },
}
