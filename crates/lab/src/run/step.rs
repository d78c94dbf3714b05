//! Moves a match forward.

use std::time::{Duration, Instant};

use foreshock::ledger::Kind;
use foreshock::{Event, ServerEvent, Status};
use rustc_hash::FxHashMap;

use super::player::timed;
use super::{Match, Observer};
use crate::check::{Fact, HitFact};
use crate::{Report, Way, time};

/// How long a healed link gets to settle everything, on top of the time that joining takes.
const DRAIN: Duration = Duration::from_secs(20);

impl Match {
    /// Runs everything that happens up to and at a match time. 0 runs the warm-up.
    pub fn advance_to(&mut self, time: Duration, observer: &mut dyn Observer) {
        let until = self.origin.saturating_add(time);
        while self.next_tick_at() <= until {
            self.step(observer);
        }
        self.exchange(until.max(self.now), observer);
    }

    /// Runs everything up to and including the server's next tick.
    pub fn step(&mut self, observer: &mut dyn Observer) {
        self.exchange(self.next_tick_at(), observer);
        let (tick, timeline) = (self.server.world().tick() + 1, self.timeline());
        self.crew.drive(self.server.world_mut());
        timed(&mut self.work, || self.server.tick(self.now, &mut ()));
        self.follow_peers(observer);
        self.update_links(tick);
        self.transmit();
        self.feed_checkers(tick);
        self.feed_witnesses(tick);

        let (world, work) = (self.server.world(), std::mem::take(&mut self.work));
        if timeline.contains(tick) {
            self.meter.server_tick.record(work);
            self.meter.count(world.events());
            for player in &mut self.players {
                if let Some(position) = self.server.played_position(player.peer) {
                    player.trail.confirm(tick, position);
                }
                while let Some(error) = player.trail.next_error() {
                    self.meter.movement.record(error);
                }
            }
            self.expectations
                .after_tick(&self.scenario, &self.roster, world);
        }
        // A passive can reach a limit in the warm-up, and the match then starts without its work.
        if tick <= timeline.end {
            self.meter.count_limits(timeline.time_of(tick), world);
        }
        if tick == timeline.end {
            self.state_hash = world.hash();
        }
        observer.server_tick(self.time(), &self.server);
    }

    /// Plays to the end, heals the links, lets all that was predicted settle, and judges the match.
    pub fn finish(&mut self, observer: &mut dyn Observer) -> Report {
        while self.server.world().tick() < self.timeline().end {
            self.step(observer);
        }
        let deadline = self.now + DRAIN + super::warm_up(&self.scenario);
        let waits = |player: &super::Player| player.is_in_play() && !player.checker.is_drained();
        while self.now < deadline && self.players.iter().any(waits) {
            self.step(observer);
        }
        for player in &mut self.players {
            if player.is_in_play() {
                player.checker.conclude();
                player.window.conclude(self.now);
            } else {
                player.tally.clear();
            }
        }
        let mut report = self.report();
        report.expectations = self.expectations.conclude(&self.scenario, |group, count| {
            let players = self
                .roster
                .units(group)
                .iter()
                .filter_map(|unit| self.by_unit.get(unit));
            players
                .map(|&player| self.players[player].count(count))
                .sum()
        });
        report.vain_presses = self.vain_presses();
        report
    }

    /// Only the first unit of each spawn is reported, since they all follow one script.
    fn vain_presses(&self) -> Vec<String> {
        let players = self.players.iter().map(|it| (it.unit, &it.driver));
        let drivers: FxHashMap<_, _> = players.chain(self.crew.drivers()).collect();
        let groups = self.scenario.groups.iter().enumerate();
        let scripted = groups.filter_map(|(index, group)| {
            let driver = drivers.get(self.roster.units(index).first()?)?;
            let name = group.name.as_deref()?;
            Some(
                driver
                    .vain_presses()
                    .map(move |press| format!("{name} {press}")),
            )
        });
        scripted.flatten().collect()
    }

    /// Runs the clients until a time before the server's next tick, and delivers what they sent.
    /// Clients cannot affect one another in between, so each runs that whole span in turn.
    fn exchange(&mut self, until: Duration, observer: &mut dyn Observer) {
        for (index, player) in self.players.iter_mut().enumerate() {
            player.advance([self.origin, self.now, until], &mut self.meter, observer);
            while let Some((arrival, packet)) = player.link.receive(Way::Up, until) {
                self.inbox.push((arrival, index, packet));
            }
        }
        self.now = until;
        self.inbox.sort_by_key(|&(arrival, ..)| arrival);
        timed(&mut self.work, || {
            for (arrival, index, packet) in &self.inbox {
                self.server
                    .handle_packet(*arrival, self.players[*index].peer, packet);
            }
        });
        for (arrival, index, packet) in self.inbox.drain(..) {
            observer.server_packet(arrival, self.players[index].peer, &packet);
        }
    }

    fn follow_peers(&mut self, observer: &mut dyn Observer) {
        while let Some(event) = self.server.poll_event() {
            match &event {
                ServerEvent::Joined { peer, .. } => {
                    if let Some(&index) = self.by_peer.get(peer) {
                        self.players[index].joined = true;
                    }
                }
                ServerEvent::Left { peer, reason, .. } => {
                    if let Some(&index) = self.by_peer.get(peer) {
                        let player = &mut self.players[index];
                        if !player.left {
                            self.disconnects.push(format!("player {index}: {reason}"));
                        }
                        (player.joined, player.left) = (false, true);
                    }
                }
                &ServerEvent::LimitReached { limit, unit, .. } => {
                    let (world, timeline) = (self.server.world(), self.timeline());
                    if world.tick() <= timeline.end {
                        let time = timeline.time_of(world.tick());
                        self.meter.count_limit(time, world, limit, Some(unit));
                    }
                }
                _ => {}
            }
            observer.server_event(self.time(), &event);
        }
    }

    /// A link loses nothing in the warm-up until its client is in, nor after the match.
    fn update_links(&mut self, tick: u64) {
        let timeline = self.timeline();
        self.meter.running = (timeline.start..timeline.end).contains(&tick);
        let period = time::span(1, timeline.rate);
        for player in &mut self.players {
            if tick >= timeline.end {
                (player.link.healed, player.frozen) = (true, false);
            } else if tick <= timeline.start {
                player.link.healed =
                    tick < timeline.start && player.client.status() != Status::Playing;
            }
            if self.meter.running && player.is_connected() {
                self.meter.client_time += period;
            }
        }
    }

    fn transmit(&mut self) {
        loop {
            let started = Instant::now();
            let Some((peer, packet)) = self.server.poll_transmit() else {
                return;
            };
            self.work += started.elapsed();
            if let Some(&index) = self.by_peer.get(&peer) {
                self.players[index].link.send(Way::Down, self.now, packet);
                if self.meter.running {
                    self.meter.bytes[Way::Down as usize] += packet.len() as u64;
                }
            }
        }
    }

    /// Tells each player's witness what hit its unit on the server in a tick.
    fn feed_witnesses(&mut self, tick: u64) {
        if self.players.is_empty() {
            return;
        }
        for (unit, object) in self.server.contacts() {
            if let Some(&index) = self.by_unit.get(&unit) {
                self.players[index].witness.note_contact(object, true, tick);
            }
        }
        for event in self.server.world().events() {
            if let Event::Hit(hit) = event
                && hit.kind == Kind::Damage
                && hit.effect.is_none()
                && hit.source != hit.target
                && let Some(&index) = self.by_unit.get(&hit.target)
                && self.players[index].is_connected()
                && let Some(caught) = self.server.caught_at(hit)
            {
                self.players[index].witness.note_hit(hit.id.0, caught);
            }
        }
    }

    /// Tells each player's checker what the server did in a tick.
    fn feed_checkers(&mut self, tick: u64) {
        if self.players.is_empty() {
            return;
        }
        for player in &mut self.players {
            let hash = self.server.owner_hash(player.peer);
            player.checker.feed(Fact::Ticked { tick, hash });
        }
        for event in self.server.world().events() {
            let (source, target) = match event {
                Event::Hit(hit) => (Some(hit.source), Some(hit.target)),
                Event::Overkill(hit) => (Some(hit.source), None),
                Event::Cue(cue) => (cue.source, cue.target),
                Event::Removed { unit, .. } => (Some(*unit), None),
                _ => continue,
            };
            let units = source
                .into_iter()
                .chain(target.filter(|_| target != source));
            for &index in units.filter_map(|unit| self.by_unit.get(&unit)) {
                let player = &mut self.players[index];
                let owed = player.joined;
                match event {
                    Event::Hit(hit) | Event::Overkill(hit) => player.checker.feed(Fact::Landed {
                        hit_fact: HitFact::of_hit(hit, tick),
                        owed,
                    }),
                    Event::Cue(cue) => player.checker.feed(Fact::Cued { id: cue.id.0 }),
                    _ => player.has_unit = false,
                }
            }
        }
    }
}
