//! A client's frame: its ticks, and the signals and datagrams that follow them.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use foreshock::ledger::Handle;
use foreshock::{ClientEvent, Controls, Status, UnitId};
use foreshock_udp::ClientTransport;
use godot::prelude::*;

use crate::cue::ForeshockCue;
use crate::error::Answer;
use crate::hooks::ScriptHooks;
use crate::number::ForeshockNumber;
use crate::side::Side;

pub struct Running {
    pub side: Rc<Side>,
    udp: RefCell<Option<ClientTransport>>,
    /// The unit that `possessed` last told of.
    player: Cell<Option<UnitId>>,
    /// Predictions that the server has yet to settle, by handle and by id.
    numbers: RefCell<BTreeMap<u64, Gd<ForeshockNumber>>>,
    cues: RefCell<BTreeMap<u64, Gd<ForeshockCue>>>,
}

impl Running {
    pub fn new(side: Rc<Side>, udp: Option<ClientTransport>) -> Self {
        Self {
            side,
            udp: RefCell::new(udp),
            player: Cell::default(),
            numbers: RefCell::default(),
            cues: RefCell::default(),
        }
    }

    /// Runs one frame. Once the connection is over, it gives the reason.
    pub fn poll(&self, now: Duration) -> Answer<Option<String>> {
        let side = &self.side;
        side.run(|| {
            if let Some(udp) = &mut *self.udp.borrow_mut()
                && let Err(error) = udp.receive(now, &mut *side.client()?)
            {
                return Ok(Some(error.to_string()));
            }
            side.view_time.set(Some(now));
            loop {
                let due = side.client()?.poll_tick(now);
                // Events come first, because they may void ids that the controls hold.
                self.emit_events()?;
                let Some(tick) = due else { break };
                self.run_tick(tick, now)?;
            }
            self.send()?;
            side.update_nodes()?;
            self.emit_messages()?;
            Ok(match side.client()?.status() {
                Status::Disconnected(reason) => Some(reason.to_string()),
                _ => None,
            })
        })
    }

    pub fn close(&self) -> Answer<()> {
        self.send()?;
        self.udp.take();
        self.void_predictions();
        self.side.close();
        Ok(())
    }

    fn run_tick(&self, tick: u64, now: Duration) -> Answer<()> {
        let side = &self.side;
        side.view_time.set(None);
        side.emit("ticking", vslice![tick.cast_signed()]);
        side.view_time.set(Some(now));
        let input = side.player()?.and_then(|player| {
            let mut controls = side.controls.borrow_mut();
            controls.get_mut(&player).map(Controls::next_input)
        });
        (side.client()?).tick(input.unwrap_or_default(), &mut ScriptHooks::new(side));
        Ok(())
    }

    fn send(&self) -> Answer<()> {
        let mut client = self.side.client()?;
        if let Some(udp) = &mut *self.udp.borrow_mut() {
            udp.send(&mut client);
        }
        let next = || client.poll_transmit().map(PackedByteArray::from);
        let datagrams = Vec::from_iter(std::iter::from_fn(next));
        drop(client);
        for bytes in datagrams {
            self.side.emit("datagram_ready", vslice![bytes]);
        }
        Ok(())
    }

    fn emit_events(&self) -> Answer<()> {
        let side = &self.side;
        loop {
            let event = side.client()?.poll_event();
            let Some(event) = event else { break };
            self.emit_event(event)?;
        }
        if let Some(player) = side.player()?
            && self.player.get() != Some(player)
            && let Some(node) = side.unit(Some(player))?
        {
            self.player.set(Some(player));
            side.emit("possessed", vslice![node]);
        }
        Ok(())
    }

    fn emit_messages(&self) -> Answer<()> {
        loop {
            let Some(message) = self.side.client()?.poll_message() else {
                return Ok(());
            };
            let bytes = PackedByteArray::from(message.bytes);
            self.side.emit("message_received", vslice![bytes]);
        }
    }

    fn emit_event(&self, event: ClientEvent) -> Answer<()> {
        let side = &self.side;
        let Some(rules) = side.rules()? else {
            return Ok(());
        };
        let pending = |handle: Handle| self.numbers.borrow_mut().remove(&handle.get());
        let settle = |number: Option<_>, state, cause| {
            if let Some(number) = number {
                ForeshockNumber::settle(number, side, state, cause);
            }
        };
        match event {
            ClientEvent::Predicted { handle, number, .. } => {
                let state = ForeshockNumber::PREDICTED;
                let number = ForeshockNumber::of_number(side, &rules, &number, state)?;
                (self.numbers.borrow_mut()).insert(handle.get(), number.clone());
                side.emit("number_shown", vslice![number]);
            }
            ClientEvent::Reported { number } => {
                let state = ForeshockNumber::REPORTED;
                let number = ForeshockNumber::of_number(side, &rules, &number, state)?;
                side.emit("number_shown", vslice![number]);
            }
            ClientEvent::Confirmed { handle } => {
                settle(pending(handle), ForeshockNumber::CONFIRMED, "");
            }
            ClientEvent::Corrected {
                handle,
                number,
                cause,
                ..
            } => {
                let mut shown = pending(handle);
                if let Some(shown) = &mut shown {
                    shown.bind_mut().rewrite(&rules, &number);
                }
                settle(shown, ForeshockNumber::CORRECTED, cause.name());
            }
            ClientEvent::Rejected { handle, cause, .. } => {
                settle(pending(handle), ForeshockNumber::REJECTED, cause.name());
            }
            ClientEvent::Cue { cue, predicted, .. } => {
                let object = ForeshockCue::of(side, &rules, &cue, predicted)?;
                if predicted {
                    self.cues.borrow_mut().insert(cue.id.0, object.clone());
                }
                side.emit("cue_played", vslice![object]);
            }
            ClientEvent::CueConfirmed { id } => drop(self.cues.borrow_mut().remove(&id.0)),
            ClientEvent::CueCancelled { id } => {
                let cue = self.cues.borrow_mut().remove(&id.0);
                if let Some(mut cue) = cue {
                    cue.emit_signal("cancelled", &[]);
                }
            }
            ClientEvent::Cast { unit, ability, .. } => side.emit_cast(&rules, unit, ability)?,
            ClientEvent::Died { unit, killer, .. } => side.emit_death(unit, killer)?,
            ClientEvent::DataChanged { unit, .. } => match unit {
                Some(unit) => side.emit_for("unit_data_changed", unit, &[])?,
                None => side.emit("match_data_changed", &[]),
            },
            ClientEvent::Cleared => {
                self.player.set(None);
                self.void_predictions();
                side.remove_all_nodes();
            }
            ClientEvent::RulesChanged => {
                side.release_buttons();
                side.emit("rules_changed", &[]);
            }
            _ => {}
        }
        Ok(())
    }

    /// Ends what the server will now never settle, so that no script waits for ever.
    fn void_predictions(&self) {
        for number in self.numbers.take().into_values() {
            ForeshockNumber::settle(number, &self.side, ForeshockNumber::REJECTED, "cleared");
        }
        for mut cue in self.cues.take().into_values() {
            cue.emit_signal("cancelled", &[]);
        }
    }
}
