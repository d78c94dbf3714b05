//! Puts a match's units and numbers into words.

use std::collections::BTreeMap;

use foreshock::ledger::{Kind, Outcome};
use foreshock::{Number, UnitId};
use foreshock_lab::{Match, Player};

use crate::failure::Failure;
use crate::recording::unit_names;

pub struct Names(BTreeMap<UnitId, String>);

impl Names {
    pub fn of(game: &Match) -> Self {
        Self(unit_names(game.scenario(), game.roster()))
    }

    /// The name of one of the scenario's units.
    pub fn name(&self, unit: UnitId) -> &str {
        &self.0[&unit]
    }

    /// The unit of the player that `--player` names.
    pub fn player(&self, game: &Match, name: &str) -> Result<UnitId, Failure> {
        let players = || game.players().iter().map(Player::unit);
        let found = players().find(|&unit| self.name(unit) == name);
        found.ok_or_else(|| {
            let known: Vec<_> = players().take(16).map(|unit| self.name(unit)).collect();
            Failure::Input(match known.is_empty() {
                true => "--player needs a spawn with `player = true`".to_owned(),
                false => format!("--player {name}: the players are {}", known.join(", ")),
            })
        })
    }

    /// Such as "23 fire damage to wolf, a crit".
    pub fn describe(&self, player: &Player, number: &Number) -> String {
        let view = player.client.view();
        let kind = match (number.kind, view.as_ref().zip(number.damage_type)) {
            (Kind::Heal, _) => "healing".to_owned(),
            (_, Some((view, id))) => format!("{} damage", view.rules().name(id)),
            _ => "damage".to_owned(),
        };
        let summoned = |unit| {
            let view = view.as_ref()?;
            Some(view.rules().name(view.unit(unit)?.unit_type()))
        };
        let name = |unit| {
            self.0
                .get(&unit)
                .map(String::as_str)
                .or_else(|| summoned(unit))
        };
        let target = number.target.and_then(name).unwrap_or("someone unseen");
        let outcome = match (number.outcome, number.cancelled_as.zip(view)) {
            (_, Some((id, view))) => format!(", {}", view.rules().name(id)),
            (Outcome::Crit, _) => ", a crit".into(),
            (Outcome::Immune, _) => ", who is immune".into(),
            _ => String::new(),
        };
        format!("{} {kind} to {target}{outcome}", number.amount)
    }
}
