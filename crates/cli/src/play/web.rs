//! Serves the page and its socket, on loopback and to the page alone.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};

use axum::Router;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use rust_embed::Embed;

use super::session::WebEvent;
use crate::failure::Failure;
use crate::signals;

const USUAL_PORT: u16 = 7460;
/// The longest request holds a class's name.
const REQUEST_BYTES_MAX: usize = 4_096;
/// Messages queued in either direction. The page sends three a frame at most, and awaits two.
const QUEUE_MAX: usize = 256;
/// Should a pack's text ever become markup, it could still neither run nor fetch anything.
const POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

#[derive(Embed)]
#[folder = "page"]
struct Page;

/// A bound port that is not served yet.
pub struct WebServer {
    listener: TcpListener,
    address: SocketAddr,
}

impl WebServer {
    /// Binds `port`, or without one the usual port if it is free and otherwise any.
    pub fn bind(port: Option<u16>) -> Result<Self, Failure> {
        let bind = |port| {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
            listener.set_nonblocking(true)?;
            let address = listener.local_addr()?;
            io::Result::Ok(Self { listener, address })
        };
        let web_server = port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind);
        web_server.map_err(|error| {
            let port = port.unwrap_or(USUAL_PORT);
            Failure::Input(format!(
                "cannot listen on port {port}: {error}; choose another with --port"
            ))
        })
    }

    pub fn address(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// Serves on a thread of its own, and returns what pages ask for. Ctrl-C asks to quit.
    pub fn serve(self) -> Result<Receiver<WebEvent>, Failure> {
        self.start()
            .map_err(|error| Failure::Input(format!("cannot serve the page: {error}")))
    }

    fn start(self) -> io::Result<Receiver<WebEvent>> {
        let (events, received) = mpsc::sync_channel(QUEUE_MAX);
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let listener =
            runtime.block_on(async { tokio::net::TcpListener::from_std(self.listener) })?;
        // Small messages must not wait to be joined into larger ones.
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        let router = Router::new()
            .route("/socket", get(upgrade))
            .fallback(get(file))
            .layer(middleware::from_fn_with_state(self.address.port(), guard))
            .with_state(events.clone());
        runtime.spawn(axum::serve(listener, router).into_future());
        runtime.block_on(async {
            // The queue may be full, and this thread must stay free to serve the page meanwhile.
            signals::on_stop(move || {
                let events = events.clone();
                tokio::task::spawn_blocking(move || events.send(WebEvent::Quit).is_ok());
            })
        })?;
        std::thread::Builder::new()
            .name("web".into())
            .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
        Ok(received)
    }
}

/// Refuses a request for another host name, as after DNS rebinding, or from another site's page.
async fn guard(State(port): State<u16>, request: Request, next: Next) -> Response {
    if is_ours(request.headers(), port) {
        next.run(request).await
    } else {
        let reason = format!("The arena answers only its own page, at http://127.0.0.1:{port}/\n");
        (StatusCode::FORBIDDEN, reason).into_response()
    }
}

fn is_ours(headers: &HeaderMap, port: u16) -> bool {
    let host = headers
        .get(header::HOST)
        .and_then(|host| host.to_str().ok());
    let host = host.unwrap_or_default().to_ascii_lowercase();
    let (name, given) = host.split_once(':').unwrap_or((&host, "80"));
    // A browser names the origin of every socket, and of no page that is simply opened.
    let same_origin = match headers.get(header::ORIGIN) {
        Some(origin) => *origin == format!("http://{host}"),
        None => !headers.contains_key(header::UPGRADE),
    };
    matches!(name, "127.0.0.1" | "localhost") && given == port.to_string() && same_origin
}

async fn file(uri: Uri) -> Response {
    let name = match uri.path() {
        "/" => "index.html",
        path => path.trim_start_matches('/'),
    };
    let Some(file) = Page::get(name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    };
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, file.data).into_response()
}

async fn upgrade(
    State(events): State<SyncSender<WebEvent>>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let upgrade = upgrade
        .max_message_size(REQUEST_BYTES_MAX)
        .max_frame_size(REQUEST_BYTES_MAX);
    upgrade.on_upgrade(async move |socket| _ = relay(socket, events).await)
}

/// Why a page's socket was given up.
enum Hangup {
    /// The page has gone, or its socket failed.
    Page,
    /// The session has ended.
    Session,
    /// The page sent something that is not a request.
    Malformed,
}

/// Carries one page's messages until the session drops the page, which is the normal end.
async fn relay(mut socket: WebSocket, events: SyncSender<WebEvent>) -> Result<(), Hangup> {
    static PAGES: AtomicU64 = AtomicU64::new(0);
    let page = PAGES.fetch_add(1, Ordering::Relaxed);
    let (outbox, mut messages) = tokio::sync::mpsc::channel(QUEUE_MAX);
    // Blocks this thread while the match is behind, which holds the page back too.
    let forward = |event| events.send(event).map_err(|_| Hangup::Session);
    forward(WebEvent::Opened { page, outbox })?;
    loop {
        tokio::select! {
            biased;
            text = messages.recv() => match text {
                Some(text) => socket.send(Message::text(text)).await.map_err(|_| Hangup::Page)?,
                None => return socket.send(Message::Close(None)).await.map_err(|_| Hangup::Page),
            },
            message = socket.recv() => match message {
                Some(Ok(Message::Text(text))) => {
                    let request = serde_json::from_str(&text).map_err(|_| Hangup::Malformed)?;
                    forward(WebEvent::Requested { page, request })?;
                }
                Some(Ok(_)) => {}
                Some(Err(_)) | None => return Err(Hangup::Page),
            },
        }
    }
}
