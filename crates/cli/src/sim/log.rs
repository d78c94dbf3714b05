//! `sim --log`: one player's numbers, line by line.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use anstyle::Style;
use foreshock::ledger::Handle;
use foreshock::{ClientEvent, Number, UnitId};
use foreshock_lab::{Match, Player};

use super::names::Names;
use crate::failure::Failure;
use crate::style::{FAINT, GOOD, HEADING, NOTABLE};

pub struct Log {
    unit: UnitId,
    names: Names,
    /// When each unsettled number was drawn, and its amount.
    open: BTreeMap<Handle, (Duration, u32)>,
    /// Lines not yet written. An observer cannot fail, and writing can.
    text: String,
    out: Box<dyn Write>,
}

impl Log {
    /// Follows the player of this name, or else the first.
    pub fn new(game: &Match, name: Option<&str>, out: Box<dyn Write>) -> Result<Self, Failure> {
        let names = Names::of(game);
        let unit = match name {
            Some(name) => names.player(game, name)?,
            None => (game.players().first().map(Player::unit))
                .ok_or_else(|| Failure::input("--log needs a spawn with `player = true`"))?,
        };
        Ok(Self {
            text: format!(
                "{HEADING}The numbers that {} dealt{HEADING:#}\n",
                names.name(unit)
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
                    self.names.describe(player, &number),
                )
            }
            ClientEvent::Reported { number, .. } if counts(&number) => (
                None,
                Style::new(),
                "reported",
                self.names.describe(player, &number),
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
