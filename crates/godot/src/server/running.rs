//! A server's loop: its ticks, and the signals and datagrams that follow them.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use foreshock::{DisconnectReason, Event, ReloadError, Rules, ServerEvent};
use foreshock_udp::ServerTransport;
use godot::prelude::*;

use crate::convert;
use crate::cue::ForeshockCue;
use crate::error::Answer;
use crate::hooks::ScriptHooks;
use crate::number::ForeshockNumber;
use crate::side::Side;

/// A server that is later than this skips the time, as `foreshock serve` does.
const CATCH_UP_MAX: Duration = Duration::from_millis(250);

pub struct Running {
    pub side: Rc<Side>,
    pub udp: RefCell<Option<ServerTransport>>,
    next_tick_at: Cell<Option<Duration>>,
    /// The last content that the match took or refused.
    offered: RefCell<Arc<Rules>>,
    /// How often each limit has been reached.
    limits: RefCell<BTreeMap<&'static str, u64>>,
}

impl Running {
    pub fn new(side: Rc<Side>, rules: Arc<Rules>) -> Self {
        Self {
            side,
            udp: RefCell::default(),
            next_tick_at: Cell::default(),
            offered: RefCell::new(rules),
            limits: RefCell::default(),
        }
    }

    pub fn run_due(&self, now: Duration, rules: Option<Arc<Rules>>) -> Answer<()> {
        let period = Duration::from_secs(1) / self.side.server()?.world().settings().tick_rate;
        let on_time = |at: &Duration| at.abs_diff(now) <= CATCH_UP_MAX + period;
        let mut due = self.next_tick_at.get().filter(on_time).unwrap_or(now);
        self.receive(now)?;
        while due <= now {
            due += period;
            self.next_tick_at.set(Some(due));
            self.run_one(now, rules.clone())?;
        }
        Ok(())
    }

    pub fn run_one(&self, now: Duration, rules: Option<Arc<Rules>>) -> Answer<()> {
        let side = &self.side;
        side.run(|| {
            self.receive(now)?;
            self.emit_peer_events()?;
            self.emit_messages()?;
            let tick = side.server()?.world().tick() + 1;
            side.emit("ticking", vslice![tick.cast_signed()]);
            for (unit, controls) in side.controls.borrow_mut().iter_mut() {
                (side.server()?.world_mut()).set_input(*unit, controls.next_input());
            }
            side.server()?.tick(now, &mut ScriptHooks::new(side));
            self.send(now)?;
            let (events, old_rules) = {
                let server = side.server()?;
                let world = server.world();
                (world.events().to_vec(), world.rules().clone())
            };
            // Straight after a tick, no waiting command holds ids of the old content.
            if let Some(rules) = rules {
                self.offer(rules)?;
            }
            side.update_nodes()?;
            (events.iter()).try_for_each(|event| self.emit_event(&old_rules, event))
        })
    }

    pub fn shut_down(&self, now: Duration) -> Answer<()> {
        let peers = Vec::from_iter(self.side.server()?.peers());
        for peer in peers {
            (self.side.server()?).disconnect(peer, DisconnectReason::Shutdown);
        }
        self.send(now)?;
        self.side.emit("stopped", &[]);
        self.side.close();
        Ok(())
    }

    fn receive(&self, now: Duration) -> Answer<()> {
        if let Some(udp) = &mut *self.udp.borrow_mut() {
            udp.receive(now, &mut *self.side.server()?);
        }
        Ok(())
    }

    fn send(&self, now: Duration) -> Answer<()> {
        let mut server = self.side.server()?;
        if let Some(udp) = &mut *self.udp.borrow_mut() {
            udp.send(now, &mut server);
        }
        let mut datagrams = Vec::new();
        while let Some((peer, bytes)) = server.poll_transmit() {
            datagrams.push((convert::peer_number(peer), PackedByteArray::from(bytes)));
        }
        drop(server);
        for (peer, bytes) in datagrams {
            self.side.emit("datagram_ready", vslice![peer, bytes]);
        }
        Ok(())
    }

    fn offer(&self, rules: Arc<Rules>) -> Answer<()> {
        if Arc::ptr_eq(&self.offered.borrow(), &rules) {
            return Ok(());
        }
        match self.side.server()?.reload(rules.clone()) {
            Ok(()) => self.side.release_buttons(),
            Err(ReloadError::CommandsWaiting) => return Ok(()),
            Err(error) => godot_error!("Foreshock: the match keeps its content: {error}"),
        }
        self.offered.replace(rules);
        Ok(())
    }

    fn emit_peer_events(&self) -> Answer<()> {
        let side = &self.side;
        loop {
            let Some(event) = side.server()?.poll_event() else {
                return Ok(());
            };
            match event {
                ServerEvent::Joined { peer } => {
                    side.emit("peer_joined", vslice![convert::peer_number(peer)]);
                }
                ServerEvent::Left {
                    peer, unit, reason, ..
                } => {
                    let (peer, unit) = (convert::peer_number(peer), side.unit(unit)?);
                    side.emit("peer_left", vslice![peer, unit, reason.to_string()]);
                }
                ServerEvent::LimitReached { limit, .. } => self.warn(limit.name(), limit),
                _ => {}
            }
        }
    }

    fn emit_messages(&self) -> Answer<()> {
        loop {
            let Some((peer, message)) = self.side.server()?.poll_message() else {
                return Ok(());
            };
            let (peer, bytes) = (
                convert::peer_number(peer),
                PackedByteArray::from(message.bytes),
            );
            self.side.emit("message_received", vslice![peer, bytes]);
        }
    }

    fn emit_event(&self, rules: &Rules, event: &Event) -> Answer<()> {
        let side = &self.side;
        match *event {
            Event::Hit(ref hit) => {
                let number = ForeshockNumber::of_hit(side, rules, hit)?;
                side.emit("hit_landed", vslice![number]);
            }
            Event::Cue(ref cue) => {
                let cue = ForeshockCue::of(side, rules, cue, false)?;
                side.emit("cue_played", vslice![cue]);
            }
            Event::Cast { unit, ability, .. } => side.emit_cast(rules, unit, ability)?,
            Event::Died { unit, killer, .. } => side.emit_death(unit, killer)?,
            Event::Revived { unit, .. } => side.emit_for("unit_revived", unit, &[])?,
            Event::Overrun(ref overrun) => self.warn("steps", overrun),
            Event::LimitReached { limit, .. } => self.warn(limit.name(), limit),
            _ => {}
        }
        Ok(())
    }

    /// Content may reach a limit on every tick, so this warns of the 1st, 2nd, 4th and so on.
    fn warn(&self, name: &'static str, outcome: impl Display) {
        let mut limits = self.limits.borrow_mut();
        let count = limits.entry(name).or_default();
        *count += 1;
        if count.is_power_of_two() {
            godot_warn!("Foreshock: limit `{name}`: {outcome} ({count} so far)");
        }
    }
}
