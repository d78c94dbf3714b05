//! Who is whose enemy, and who can see whom. Steps, aiming, bots and replication all ask here.

use super::context::ReadCx;
use crate::rules::step::Who;
use crate::state::credit::Credit;
use crate::state::relation::{Relation, Side};
use crate::state::unit::Body;

impl ReadCx<'_> {
    /// What a unit has made is on the side that the unit is on now, or else was on when it left.
    #[inline]
    pub fn side_of(&self, credit: &Credit) -> Side {
        match self.state.units.get(credit.source) {
            Some(source) => source.side(),
            None => Side {
                team: credit.team,
                principal: None,
                may_have_pairs: false,
            },
        }
    }

    /// A pair comes before the table of teams, and that before the default.
    #[inline]
    pub fn relation(&self, a: Side, b: Side) -> Relation {
        let pair = (a.may_have_pairs || b.may_have_pairs).then(|| self.pair(a, b));
        pair.flatten()
            .unwrap_or_else(|| self.config.relation(a.team, b.team))
    }

    pub fn relation_of(&self, a: &Credit, b: &Credit) -> Relation {
        self.relation(self.side_of(a), self.side_of(b))
    }

    /// Both units hold their pair, but a client is told only its own unit's.
    fn pair(&self, a: Side, b: Side) -> Option<Relation> {
        let (a, b) = (a.principal?, b.principal?);
        let held_by = |holder, other| {
            let mut pairs = self.state.units.get(holder)?.pairs.iter();
            pairs.find(|it| it.0 == other).map(|it| it.1)
        };
        held_by(a, b).or_else(|| held_by(b, a))
    }

    /// Whether `unit` is one of `who`, from the point of view of `side`.
    #[inline]
    pub fn is_among(&self, unit: &Body, who: Who, side: Side) -> bool {
        self.relation(side, unit.side()).is_among(who)
    }

    /// Whether the `hidden` tag keeps `unit` from a side.
    pub fn is_hidden_from(&self, unit: &Body, side: Side) -> bool {
        unit.status.hidden && !self.is_among(unit, Who::Allies, side)
    }

    /// Whether `viewer` may aim at `other`, and its player be told of it.
    pub fn sees(&self, viewer: &Body, other: &Body) -> bool {
        !self.is_hidden_from(other, viewer.side())
            && viewer.has_in_range(other, self.config.settings.interest)
    }
}
