//! A stand-in for the Agones sidecar, generated from the SDK's own .proto files.
#![cfg(feature = "server")]

#[allow(clippy::all, missing_docs)]
mod api {
    tonic::include_proto!("agones.dev.sdk");
}

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};

use api::game_server::{Status, status::Port};
use api::sdk_server::{Sdk, SdkServer};
use api::{Empty, GameServer};
use tokio::runtime::Runtime;
use tonic::transport::{Server, server::TcpIncoming};
use tonic::{Request, Response, Streaming};

/// The looks at its game server that a pod gets before that has an address.
const UNSCHEDULED_LOOKS: u32 = 2;

/// What a game server has reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    /// It can take players.
    Ready,
    /// One ping.
    Health,
    /// It has ended.
    Shutdown,
}

/// Listens on loopback until it is dropped.
pub struct Sidecar {
    /// The value for `AGONES_SDK_GRPC_PORT`.
    pub port: u16,
    /// The reports, in order of arrival.
    pub calls: Receiver<Call>,
    is_allocated: Arc<AtomicBool>,
    _runtime: Runtime,
}

impl Sidecar {
    /// Starts a sidecar whose game server is reached at `public`.
    pub fn start(public: SocketAddr) -> Self {
        let runtime = Runtime::new().unwrap();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let port = listener.local_addr().unwrap().port();
        let (sender, calls) = mpsc::channel();
        let is_allocated = Arc::default();
        let service = SdkServer::new(Service {
            is_allocated: Arc::clone(&is_allocated),
            public,
            calls: sender,
            looks: AtomicU32::new(0),
        });
        let incoming = TcpIncoming::from_listener(listener, true, None).unwrap();
        runtime.spawn(
            Server::builder()
                .add_service(service)
                .serve_with_incoming(incoming),
        );
        Self {
            port,
            calls,
            is_allocated,
            _runtime: runtime,
        }
    }

    /// Gives the game server to a match, as a matchmaker does.
    pub fn allocate(&self) {
        self.is_allocated.store(true, Ordering::Relaxed);
    }
}

struct Service {
    public: SocketAddr,
    calls: Sender<Call>,
    looks: AtomicU32,
    is_allocated: Arc<AtomicBool>,
}

type Answer<T> = Result<Response<T>, tonic::Status>;

impl Service {
    fn note(&self, call: Call) -> Response<Empty> {
        self.calls.send(call).ok();
        Response::new(Empty {})
    }
}

#[tonic::async_trait]
impl Sdk for Service {
    async fn ready(&self, _: Request<Empty>) -> Answer<Empty> {
        Ok(self.note(Call::Ready))
    }

    async fn shutdown(&self, _: Request<Empty>) -> Answer<Empty> {
        Ok(self.note(Call::Shutdown))
    }

    async fn health(&self, mut pings: Request<Streaming<Empty>>) -> Answer<Empty> {
        while pings.get_mut().message().await?.is_some() {
            self.note(Call::Health);
        }
        Ok(Response::new(Empty {}))
    }

    async fn get_game_server(&self, _: Request<Empty>) -> Answer<GameServer> {
        let mut status = Status::default();
        status.ports.push(Port {
            name: "game".into(),
            port: self.public.port().into(),
        });
        if self.looks.fetch_add(1, Ordering::Relaxed) >= UNSCHEDULED_LOOKS {
            status.address = self.public.ip().to_string();
        }
        let is_allocated = self.is_allocated.load(Ordering::Relaxed);
        status.state = if is_allocated { "Allocated" } else { "Ready" }.into();
        Ok(Response::new(GameServer {
            status: Some(status),
            ..GameServer::default()
        }))
    }
}
