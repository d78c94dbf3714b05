//! The game's messages and data, at a client.

use std::collections::VecDeque;
use std::time::Duration;

use super::events::ClientEvent;
use super::{Client, Phase};
use crate::limits::UPLOAD_BYTES_PER_SECOND_MAX;
use crate::net::channel::{Channel, Letter};
use crate::net::game_data::{GameData, PerUnit};
use crate::net::message::{Delivery, Message, SendError};
use crate::net::wire::Decoded;
use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::messages::Postmark;
use crate::net::wire::values::SlotBits;
use crate::state::ids::UnitId;

/// Messages are gathered for this long, however high the frame rate.
const SEND_INTERVAL: Duration = Duration::from_millis(15);

#[derive(Debug, Default)]
pub(super) struct Mail {
    pub channel: Channel,
    /// Whether the server has accepted the hello, and so reads messages.
    pub is_welcome: bool,
    /// When the next round of datagrams may begin, or `None` in the middle of one.
    send_at: Option<Duration>,
    letters: VecDeque<Letter>,
    match_data: GameData,
    pub unit_data: PerUnit<GameData>,
}

impl Mail {
    /// Writes the next datagram, if one is due.
    pub fn write(&mut self, now: Duration, w: &mut BitWriter) -> bool {
        if !self.is_welcome || self.send_at.is_some_and(|at| now < at) {
            return false;
        }
        (self.channel).begin_sending(now, UPLOAD_BYTES_PER_SECOND_MAX.into());
        let has_written = self.channel.write(now, w);
        self.send_at = (!has_written).then(|| now.saturating_add(SEND_INTERVAL));
        has_written
    }
}

impl Client {
    /// Sends the game's own bytes to the server. It may be called while joining.
    pub fn send(&mut self, bytes: &[u8], delivery: Delivery) -> Result<(), SendError> {
        match self.phase {
            Phase::Closed { .. } => Err(SendError::Disconnected),
            _ => (self.mail.channel).send(Postmark::default(), bytes, delivery),
        }
    }

    /// The next message from the server. While playing, it waits until the view has the state of
    /// its tick, and [`poll_event`](Self::poll_event) has been given the player's hits up to there.
    pub fn poll_message(&mut self) -> Option<Message> {
        let scene = self.scene.map(|it| it.epoch);
        let complete = self.playing().map(|_| self.settlement.complete_tick);
        let letter = self.mail.letters.pop_front_if(|letter| {
            let (postmark, playing) = (letter.postmark, scene.zip(complete));
            playing.is_none_or(|(scene, complete)| match postmark.scene == scene {
                true => postmark.tick <= complete,
                false => scene.is_after(postmark.scene),
            })
        })?;
        self.mail.channel.note_read(&letter);
        self.collect_messages();
        Some(Message {
            bytes: letter.bytes,
            tick: letter.postmark.tick,
            delivery: letter.delivery,
        })
    }

    /// What the server has told of a unit's [data](crate::Server::set_unit_data). It is kept while
    /// the unit is out of sight, until the scene changes.
    pub fn unit_data(&self, unit: UnitId) -> Option<&GameData> {
        self.mail.unit_data.get(unit)
    }

    /// What the server has told of the match's [data](crate::Server::set_match_data).
    pub fn match_data(&self) -> &GameData {
        &self.mail.match_data
    }

    /// Takes what has come whole. A reliable stream cannot go on past a fault.
    pub(super) fn collect_messages(&mut self) {
        if let Err(fault) = self.try_collect_messages() {
            self.fail(fault);
        }
    }

    fn try_collect_messages(&mut self) -> Decoded<()> {
        let mail = &mut self.mail;
        while let Some((postmark, update)) = mail.channel.pop_data()? {
            let r = &mut BitReader::new(&update);
            let unit = SlotBits::ALL.read(r)?;
            let data = match unit {
                None => &mut mail.match_data,
                Some(_) if self.scene.is_none_or(|it| it.epoch != postmark.scene) => continue,
                Some(unit) => mail.unit_data.get_or_default(unit),
            };
            *data = data.updated(r)?;
            (self.settlement.events).push_back(ClientEvent::DataChanged { unit });
        }
        while let Some(letter) = mail.channel.pop()? {
            mail.letters.push_back(letter);
        }
        Ok(())
    }
}
