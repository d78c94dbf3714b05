//! The fight on lightyear, with nothing that it can do without.
//!
//! Each client predicts its own unit and interpolates the others. The server replicates pose and
//! health on every tick, and sends no message about a shot or a hit. Links are raw connections
//! whose queues the rig fills and drains, so there is no socket and no encryption.

mod client;
mod game;
mod server;

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use bevy::app::MainScheduleOrder;
use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_replicon::bytes::BytesMut;
use lightyear::prelude::*;
use mock_instant::global::MockClock;

pub use lightyear::prelude::CompressionConfig as Compression;
pub use server::Lightyear;

use super::components::{Body, Health};
use crate::clock::TICK_RATE;
use crate::link::Packet;

const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICK_RATE as u64);

/// An app, and the memory that its incoming packets are cut from, as a socket's would be.
struct Endpoint {
    app: App,
    buffer: BytesMut,
}

impl Endpoint {
    /// Takes an app that has its lightyear plugins and its inputs, and adds the components.
    fn new<B: Body>(mut app: App) -> Self {
        app.component::<B>()
            .replicate()
            .add_interpolation_with(game::between::<B>)
            .predict()
            // Being hit is no reason to replay a walk.
            .with_rollback_condition(|a, b| a.pose() != b.pose());
        if !B::HAS_HEALTH {
            app.component::<Health>().replicate();
        }
        app.insert_resource(TimeUpdateStrategy::ManualDuration(TICK));
        app.finish();
        app.cleanup();
        Self {
            app,
            buffer: BytesMut::new(),
        }
    }

    fn receive(&mut self, link: Entity, packet: &Packet) {
        if self.buffer.capacity() < packet.bytes.len() {
            self.buffer.reserve(16 * 1024);
        }
        self.buffer.extend_from_slice(&packet.bytes);
        let mut link = self.app.world_mut().get_mut::<Link>(link).unwrap();
        link.recv.push_raw(self.buffer.split());
    }

    /// Runs one frame, which is one tick long.
    fn update(&mut self, now: Duration) {
        MockClock::set_time(now);
        self.app.update();
    }

    fn transmit(&mut self, link: Entity, mut send: impl FnMut(&[u8])) {
        let mut link = self.app.world_mut().get_mut::<Link>(link).unwrap();
        link.send.drain().for_each(|bytes| send(&bytes));
    }

    /// Stops running the schedules that a connected app does not need, and `others`.
    fn skip_schedules(&mut self, others: &[InternedScheduleLabel]) {
        let idle = [StateTransition.intern(), SpawnScene.intern()];
        let mut order = self.app.world_mut().resource_mut::<MainScheduleOrder>();
        order
            .labels
            .retain(|it| !idle.contains(it) && !others.contains(it));
    }
}

/// A raw connection is named by an address. Nothing binds it or sends to it.
fn address(client: usize) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, 1 + client as u16).into()
}
