//! How the world's state gets from server to client.
//!
//! A player's own unit, with its objects, delays and effects, travels exactly as [`owner_state`].
//! Others' [`objects`] travel as trajectories. Another unit travels as a [`record`]: its [`pose`],
//! and each [`Component`] that has changed.
//!
//! To replicate one more field of other units, add it to `write` and `read` of the component that
//! it belongs with. For a new component, add a module and a line to the list below.

mod allied;
mod cast;
mod codec;
mod effects;
pub(super) mod objects;
pub(super) mod owner_state;
pub(super) mod pose;
pub(super) mod record;
mod resources;
mod seat;
pub(super) mod solids;
mod stats;
mod team;

pub(super) use codec::Codec;

use super::wire::bits::{BitReader, BitWriter};
use super::wire::{Decoded, within};
use crate::rules::Rules;
use crate::rules::defs::Visible;
use crate::state::unit::Unit;

/// A part of a unit that is sent whole when any of it changes.
///
/// The server writes each component of each unit on every tick, and finds changes by comparing the
/// bits. So the bits must stay the same for as long as the unit does.
trait Replicate {
    /// Who is sent it.
    const VISIBLE: Visible = Visible::All;

    /// Whether there is anything to send under these rules.
    fn is_used(_: &Rules) -> bool {
        true
    }

    /// Whether a client must work out the unit's stats and status again after reading it.
    fn affects_stats(_: &Rules) -> bool {
        false
    }

    /// Captures it from the server's unit.
    fn write(unit: &Unit, codec: &Codec<'_>, w: &mut BitWriter);

    /// Applies it to a client's copy of the unit.
    fn read(unit: &mut Unit, codec: &Codec<'_>, r: &mut BitReader<'_>) -> Decoded<()>;
}

macro_rules! components {
    ($($module:ident::$name:ident,)*) => {
        /// Names each type that implements [`Replicate`], in their order on the wire.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Component {
            $($name,)*
        }

        impl Component {
            pub const COUNT: usize = [$(Self::$name),*].len();
            pub const ALL: [Self; Self::COUNT] = [$(Self::$name),*];

            /// Visits each, with no loop that would keep the compiler from choosing its functions.
            #[inline(always)]
            pub fn each(mut visit: impl FnMut(Self)) {
                $(visit(Self::$name);)*
            }

            #[inline]
            pub fn visible(self) -> Visible {
                match self {
                    $(Self::$name => $module::$name::VISIBLE,)*
                }
            }

            #[inline(always)]
            pub fn is_used(self, rules: &Rules) -> bool {
                match self {
                    $(Self::$name => $module::$name::is_used(rules),)*
                }
            }

            pub fn affects_stats(self, rules: &Rules) -> bool {
                match self {
                    $(Self::$name => $module::$name::affects_stats(rules),)*
                }
            }

            #[inline(always)]
            pub fn write(self, unit: &Unit, codec: &Codec<'_>, w: &mut BitWriter) {
                match self {
                    $(Self::$name => $module::$name::write(unit, codec, w),)*
                }
            }

            pub fn read(
                self,
                unit: &mut Unit,
                codec: &Codec<'_>,
                r: &mut BitReader<'_>,
            ) -> Decoded<()> {
                match self {
                    $(Self::$name => $module::$name::read(unit, codec, r),)*
                }
            }
        }
    };
}

// The earlier a component is, the more often it changes and the shorter its code is.
components! {
    resources::Resources,
    cast::CastBar,
    effects::Effects,
    stats::Stats,
    allied::Allied,
    seat::Seat,
    team::OwnTeam,
}

/// The components that one record holds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ComponentSet(u32);

impl ComponentSet {
    #[inline]
    pub fn of(mut holds: impl FnMut(Component) -> bool) -> Self {
        let bits = Component::ALL.map(|it| u32::from(holds(it)) << it as u32);
        Self(bits.into_iter().sum())
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Component> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let component = Component::ALL.get(rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(*component)
        })
    }

    /// Writes a bit for the first component. Then, for as long as any is left, a set bit and how
    /// many it skips.
    #[inline(always)]
    pub fn write(self, w: &mut BitWriter) {
        w.flag(self.0 & 1 != 0);
        let mut rest = self.0 >> 1;
        while w.flag(rest != 0) {
            let count = rest.trailing_zeros() + 1;
            w.bits(rest.into(), count);
            rest >>= count;
        }
    }

    pub fn read(r: &mut BitReader<'_>) -> Decoded<Self> {
        let (mut set, mut last) = (r.bits(1)? as u32, 0);
        while r.flag()? {
            last += 1;
            while !r.flag()? {
                last += 1;
            }
            set |= 1 << within(last, ..Component::COUNT)?;
        }
        Ok(Self(set))
    }
}
