//! What a unit's tags and effects add up to.

/// A summary of a unit's tags and effects, so that the usual hit or move scans neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Status {
    pub cannot_move: bool,
    pub cannot_cast: bool,
    /// Whether a tag blocks abilities by their tags.
    pub cannot_cast_some: bool,
    pub invulnerable: bool,
    pub hidden: bool,
    pub shielded: bool,
    pub has_immunities: bool,
    pub compelled: bool,
    pub charmed: bool,
    pub has_pairs: bool,
    pub modifies_abilities: bool,
    /// Whether a zone holds one of its effects.
    pub in_zone: bool,
    /// The [`Proc::bit`](crate::rules::defs::Proc::bit) of each hook that an effect has.
    pub procs: u16,
}
