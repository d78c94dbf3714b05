//! What an observer watches.

use super::wire::bits::{BitReader, BitWriter};
use super::wire::values::SlotBits;
use super::wire::{Decoded, narrow};
use crate::space::Vec3;
use crate::state::ids::{Team, UnitId};

/// What a peer without a unit is shown: all within `interest` of one spot.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Camera {
    /// What one of a unit's team would see from where the unit is. If the unit is removed, the
    /// camera stays at that place.
    Follow(UnitId),
    /// A fixed spot.
    Place {
        /// Where.
        position: Vec3,
        /// Whose hidden units it sees, and whose fog it has. With `None` it has neither.
        team: Option<Team>,
    },
}

impl Camera {
    /// The most that [`write`](Self::write) takes.
    pub(super) const BITS_MAX: usize = 192;

    pub(super) fn write(self, w: &mut BitWriter) {
        match self {
            Self::Follow(unit) => SlotBits::ALL.write(w, Some(unit)),
            Self::Place { position, team } => {
                SlotBits::ALL.write(w, None);
                for coordinate in <[f32; 3]>::from(position) {
                    w.float(coordinate);
                }
                w.maybe(team, |w, team| w.code(team.0.into(), 2));
            }
        }
    }

    pub(super) fn read(r: &mut BitReader<'_>) -> Decoded<Self> {
        Ok(match SlotBits::ALL.read(r)? {
            Some(unit) => Self::Follow(unit),
            None => Self::Place {
                position: Vec3::new(r.float()?, r.float()?, r.float()?),
                team: r.maybe(|r| Ok(Team(narrow(r.code(2)?)?)))?,
            },
        })
    }
}
