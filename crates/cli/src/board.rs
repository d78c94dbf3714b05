//! Names, chat and the score, for the matches that `serve` and `play` host.

use std::collections::BTreeMap;

use foreshock::{Delivery, Event, PeerId, Server, UnitId, Visible, World};

/// The key of a unit's name.
pub const NAME: &str = "name";
/// The key of the match's score: JSON that gives each team's kills.
pub const SCORE: &str = "score";
/// What a message starts with that names its sender's unit.
pub const NAMING: &str = "/name ";

const NAME_CHARS_MAX: usize = 24;
const LINE_BYTES_MAX: usize = 256;
/// Each line goes to every player, so one player's are limited to this many in a second.
const LINES_PER_SECOND_MAX: u32 = 3;
/// Each score costs a datagram to and from every player, so no more than this many go in a second.
const SCORES_PER_SECOND_MAX: usize = 2;
/// It goes whole, so a long one also waits a tick for each so many of its bytes.
const SCORE_BYTES_PER_TICK: usize = 32;

#[derive(Default)]
pub struct Board {
    /// By team.
    kills: BTreeMap<u32, u64>,
    has_news: bool,
    /// Until the score may be posted again.
    ticks_to_wait: usize,
    /// The present second of the match, and how many lines each peer has sent in it.
    lines: (u64, BTreeMap<PeerId, u32>),
}

impl Board {
    /// Counts the kills of the world's last tick. A summon is no point.
    pub fn count(&mut self, world: &World) {
        let view = world.view();
        for event in world.events() {
            if let Event::Died { unit, killer, .. } = *event
                && let Some((unit, killer)) =
                    view.unit(unit).zip(killer.and_then(|it| view.unit(it)))
                && unit.owner().is_none()
                && unit.team() != killer.team()
            {
                *self.kills.entry(killer.team().0).or_default() += 1;
                self.has_news = true;
            }
        }
    }

    /// Posts the score, and acts on what players have sent. Call it on every tick.
    pub fn update(&mut self, server: &mut Server) {
        self.ticks_to_wait = self.ticks_to_wait.saturating_sub(1);
        if self.ticks_to_wait == 0 && std::mem::take(&mut self.has_news) {
            let score = serde_json::to_vec(&self.kills).unwrap_or_default();
            let least = server.world().settings().tick_rate as usize / SCORES_PER_SECOND_MAX;
            self.ticks_to_wait = least.max(score.len() / SCORE_BYTES_PER_TICK);
            // With thousands of teams it is too long, and stays as it was.
            _ = server.set_match_data(SCORE, &score);
        }
        while let Some((peer, message)) = server.poll_message() {
            let text = String::from_utf8(message.bytes).ok();
            let text =
                text.filter(|it| it.len() <= LINE_BYTES_MAX && !it.contains(char::is_control));
            let unit = server.peer_stats(peer).and_then(|it| it.unit);
            if let Some((text, unit)) = text.zip(unit) {
                match text.strip_prefix(NAMING) {
                    Some(name) => rename(server, unit, name),
                    None if self.allows_line(server.world(), peer) => relay(server, unit, &text),
                    None => {}
                }
            }
        }
    }

    fn allows_line(&mut self, world: &World, peer: PeerId) -> bool {
        let second = world.tick() / u64::from(world.settings().tick_rate);
        if self.lines.0 != second {
            self.lines = (second, BTreeMap::new());
        }
        let lines = self.lines.1.entry(peer).or_default();
        *lines += 1;
        *lines <= LINES_PER_SECOND_MAX
    }
}

/// An empty name removes it.
pub fn rename(server: &mut Server, unit: UnitId, name: &str) {
    let name: String = name.trim().chars().take(NAME_CHARS_MAX).collect();
    // It can only fail for a unit that is gone.
    _ = server.set_unit_data(unit, NAME, Visible::All, name.as_bytes());
}

fn relay(server: &mut Server, unit: UnitId, text: &str) {
    let name = server.unit_data(unit).and_then(|it| it.text(NAME));
    let line = format!("{}: {text}", name.unwrap_or("Someone"));
    for peer in server.peers().collect::<Vec<_>>() {
        // A player who has left megabytes unread misses it.
        _ = server.send(peer, line.as_bytes(), Delivery::Reliable);
    }
}
