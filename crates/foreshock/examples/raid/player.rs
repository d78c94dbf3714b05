//! The client's side of the game, with a link of 100 ms in place of a transport.

use std::collections::VecDeque;
use std::time::Duration;

use foreshock::{Client, ClientEvent, ClientSettings, Controls, Delivery, PeerId, UnitView};

use crate::zone::{HEROES, Zone};
use crate::{Outcome, Request};

/// Datagrams on their way in one direction, each with its time of arrival.
#[derive(Default)]
pub struct Wire(VecDeque<(Duration, Vec<u8>)>);

impl Wire {
    pub fn send(&mut self, now: Duration, bytes: &[u8]) {
        (self.0).push_back((now + Duration::from_millis(50), bytes.to_vec()));
    }

    pub fn receive(&mut self, now: Duration) -> Option<Vec<u8>> {
        self.0.pop_front_if(|it| it.0 <= now).map(|it| it.1)
    }
}

pub struct Player {
    pub client: Client,
    pub peer: PeerId,
    pub up: Wire,
    pub down: Wire,
    controls: Controls,
    pub chat: Vec<String>,
    /// Numbers that it showed at once, and that the server agreed with.
    pub confirmed: u32,
}

impl Player {
    /// The client downloads the rules. Its first message waits for the handshake.
    pub fn connect(zone: &mut Zone, now: Duration, first: Request) -> Outcome<Self> {
        let mut player = Self {
            client: Client::new(None, ClientSettings::default()),
            peer: zone.server.connect(now),
            up: Wire::default(),
            down: Wire::default(),
            controls: Controls::default(),
            chat: Vec::new(),
            confirmed: 0,
        };
        player.send(&first)?;
        Ok(player)
    }

    pub fn send(&mut self, request: &Request) -> Outcome {
        let bytes = serde_json::to_vec(request)?;
        Ok(self.client.send(&bytes, Delivery::Reliable)?)
    }

    pub fn frame(&mut self, now: Duration) {
        while let Some(bytes) = self.down.receive(now) {
            self.client.handle_packet(now, &bytes);
        }
        while self.client.poll_tick(now).is_some() {
            if let Some(aim) = self.nearest_enemy().map(|it| it.centre()) {
                self.controls.aim = Some(aim);
                self.tap("bolt");
            }
            self.client.tick(self.controls.next_input(), &mut ());
        }
        while let Some(bytes) = self.client.poll_transmit() {
            self.up.send(now, bytes);
        }
        while let Some(event) = self.client.poll_event() {
            self.confirmed += u32::from(matches!(event, ClientEvent::Confirmed { .. }));
        }
        while let Some(message) = self.client.poll_message() {
            (self.chat).push(String::from_utf8_lossy(&message.bytes).into_owned());
        }
    }

    fn tap(&mut self, ability: &str) {
        if let Some(ability) = self.client.rules().and_then(|it| it.find(ability)) {
            self.controls.tap(ability);
        }
    }

    pub fn own_unit(&self) -> Option<UnitView<'_>> {
        self.client.view()?.unit(self.client.unit()?)
    }

    fn nearest_enemy(&self) -> Option<UnitView<'_>> {
        let enemies = self.client.view()?.units();
        let enemies = enemies.filter(|it| it.team() != HEROES && it.is_alive());
        enemies.min_by(|a, b| a.position().x.total_cmp(&b.position().x))
    }

    /// The first unit of a type that it is told of.
    pub fn sees(&self, name: &str) -> Option<UnitView<'_>> {
        let view = self.client.view()?;
        view.units()
            .find(|it| view.rules().name(it.unit_type()) == name)
    }

    /// That value of each unit in its view, where it is told one.
    pub fn values(&self, key: &str) -> Vec<&str> {
        let units = self.client.view().into_iter().flat_map(|it| it.units());
        let values = units.filter_map(|it| self.client.unit_data(it.id())?.text(key));
        let mut values: Vec<_> = values.collect();
        values.sort_unstable();
        values
    }
}
