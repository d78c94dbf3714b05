//! `sim --log`: one player's numbers, line by line.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use anstyle::Style;
use foreshock::ledger::{Handle, Kind, Outcome};
use foreshock::{ClientEvent, Number, UnitId};
use foreshock_lab::{Match, Player};

use crate::failure::Failure;
use crate::recording::unit_names;
use crate::style::{FAINT, GOOD, HEADING, NOTABLE};

pub struct Log {
    unit: UnitId,
    names: BTreeMap<UnitId, String>,
    /// When each unsettled number was drawn, and its amount.
    open: BTreeMap<Handle, (Duration, u32)>,
    /// Lines not yet written. An observer cannot fail, and writing can.
    text: String,
    out: Box<dyn Write>,
}

impl Log {
    /// Follows the player of this name, or else the first.
    pub fn new(game: &Match, name: Option<&str>, out: Box<dyn Write>) -> Result<Self, Failure> {
        let names = unit_names(game.scenario(), game.roster());
        let players: Vec<_> = game.players().iter().map(Player::unit).collect();
        let chosen = players
            .iter()
            .find(|unit| name.is_none_or(|name| names[unit] == name));
        let Some(&unit) = chosen else {
            let known: Vec<_> = players
                .iter()
                .take(16)
                .map(|unit| names[unit].as_str())
                .collect();
            return Err(Failure::Input(match name.filter(|_| !known.is_empty()) {
                Some(name) => format!("--player {name}: the players are {}", known.join(", ")),
                None => "--log needs a spawn with `player = true`".to_owned(),
            }));
        };
        Ok(Self {
            text: format!(
                "{HEADING}The numbers that {} dealt{HEADING:#}\n",
                names[&unit]
            ),
            unit,
            names,
            open: BTreeMap::new(),
            out,
        })
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out
            .write_all(std::mem::take(&mut self.text).as_bytes())
    }

    pub fn close(mut self) -> io::Result<()> {
        self.text.push('\n');
        self.flush()
    }

    /// Such as "23 fire damage to wolf, a crit".
    fn describe(&self, player: &Player, number: &Number) -> String {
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
            self.names
                .get(&unit)
                .map(String::as_str)
                .or_else(|| summoned(unit))
        };
        let target = number.target.and_then(name).unwrap_or("someone unseen");
        let outcome = match number.outcome {
            Outcome::Crit => ", a crit",
            Outcome::Immune => ", who is immune",
            _ => "",
        };
        format!("{} {kind} to {target}{outcome}", number.amount)
    }

    /// Ends a handle, and returns its amount and how long it waited.
    fn settle(&mut self, handle: Handle, time: Duration) -> Option<(u32, String)> {
        let (drawn, amount) = self.open.remove(&handle)?;
        Some((amount, format!("after {} ms", (time - drawn).as_millis())))
    }

    fn line(&mut self, time: Duration, player: &Player, event: &ClientEvent) -> Option<String> {
        let counts = |number: &Number| {
            number.source == Some(self.unit) && player.tally().timeline.contains(number.tick)
        };
        let (handle, style, word, rest) = match *event {
            ClientEvent::Predicted { handle, number, .. } if counts(&number) => {
                self.open.insert(handle, (time, number.amount));
                (
                    Some(handle),
                    Style::new(),
                    "predicted",
                    self.describe(player, &number),
                )
            }
            ClientEvent::Reported { number, .. } if counts(&number) => (
                None,
                Style::new(),
                "reported",
                self.describe(player, &number),
            ),
            ClientEvent::Confirmed { handle, .. } => (
                Some(handle),
                GOOD,
                "confirmed",
                self.settle(handle, time)?.1,
            ),
            ClientEvent::Corrected {
                handle,
                number,
                cause,
                ..
            } => {
                let (guess, wait) = self.settle(handle, time)?;
                let rest = format!(
                    "{wait}, from {guess} to {}: {}",
                    number.amount,
                    cause.name()
                );
                (Some(handle), NOTABLE, "corrected", rest.replace('_', " "))
            }
            ClientEvent::Rejected { handle, cause, .. } => {
                let rest = format!("{}: {}", self.settle(handle, time)?.1, cause.name());
                (Some(handle), FAINT, "greyed", rest.replace('_', " "))
            }
            _ => return None,
        };
        let (seconds, handle) = (time.as_secs_f64(), handle.map(|h| format!("#{}", h.get())));
        let handle = handle.unwrap_or_default();
        Some(format!(
            "{seconds:8.3}s  {handle:<6} {style}{word:<9}{style:#}  {rest}\n"
        ))
    }

    pub fn note(&mut self, time: Duration, player: &Player, event: &ClientEvent) {
        if player.unit() == self.unit
            && let Some(line) = self.line(time, player, event)
        {
            self.text.push_str(&line);
        }
    }
}
