//! A match on a server elsewhere, over encrypted UDP.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use foreshock::{Client, ClientSettings, Controls, Delivery};
use foreshock_udp::{ClientTransport, ConnectionError, Grant, Token};

use super::message::Frame;
use super::player_client::PlayerClient;
use super::request::Request;
use super::scene::Scene;
use super::session::{Notices, Source};
use crate::failure::Failure;
use crate::{access, board};

/// How long a server that answers may take to give the player a unit.
const JOIN_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
#[group(id = "remote", conflicts_with_all = ["path", "record", "Overrides"])]
#[command(next_help_heading = "Joining a server")]
pub struct Args {
    /// Play on the `foreshock serve` at this address
    #[arg(long, value_name = "HOST:PORT", value_parser = access::address, requires = "pass")]
    connect: Option<SocketAddr>,
    /// Make a token with the server's key, which is in this file
    #[arg(long, value_name = "FILE", group = "pass", requires = "connect")]
    key: Option<PathBuf>,
    /// Use the token in this file, from `foreshock token`
    #[arg(long, value_name = "FILE", group = "pass")]
    token: Option<PathBuf>,
    /// What other players see you as
    #[arg(long, requires = "pass")]
    pub name: Option<String>,
}

impl Args {
    /// The token to connect with, if the flags ask for a server.
    pub fn token(&self) -> Result<Option<Token>, Failure> {
        match (self.connect, &self.key, &self.token) {
            (Some(server), Some(key), _) => {
                let grant = Grant::new(server, access::random_player());
                let token = Token::issue(&access::read_key(key)?, &grant);
                token.map(Some).map_err(Failure::input)
            }
            (server, _, Some(path)) => read_token(path, server).map(Some),
            _ => Ok(None),
        }
    }
}

fn read_token(path: &Path, wanted: Option<SocketAddr>) -> Result<Token, Failure> {
    let token = access::read_token(path)?;
    match wanted.filter(|wanted| *wanted != token.server()) {
        Some(wanted) => Err(Failure::Input(format!(
            "{}: this token is for {}, not {wanted}",
            path.display(),
            token.server()
        ))),
        None => Ok(token),
    }
}

pub struct Remote {
    server: SocketAddr,
    client: Client,
    transport: ClientTransport,
    now: Duration,
    controls: Controls,
    player_client: PlayerClient,
    ended: Option<ConnectionError>,
}

impl Remote {
    /// Returns once the server has sent its rules and given the player a unit.
    pub fn join(token: Token, name: Option<&str>) -> Result<Self, Failure> {
        let server = token.server();
        let failure = |reason: String| Failure::Input(format!("cannot join {server}: {reason}"));
        let mut remote = Self {
            server,
            client: Client::new(None, ClientSettings::default()),
            transport: ClientTransport::connect(token)
                .map_err(|error| failure(error.to_string()))?,
            now: Duration::ZERO,
            controls: Controls::default(),
            player_client: PlayerClient::new(),
            ended: None,
        };
        let started = std::time::Instant::now();
        while remote.client.view().is_none() {
            if remote.now > JOIN_TIMEOUT {
                return Err(failure("it gave this player no unit".to_owned()));
            }
            std::thread::sleep(Duration::from_millis(2));
            remote.now = started.elapsed();
            remote
                .exchange()
                .map_err(|error| failure(error.to_string()))?;
        }
        if let Some(name) = name {
            let naming = format!("{}{name}", board::NAMING);
            (remote.client.send(naming.as_bytes(), Delivery::Reliable)).map_err(Failure::input)?;
        }
        Ok(remote)
    }

    fn exchange(&mut self) -> Result<(), ConnectionError> {
        let received = self.transport.receive(self.now, &mut self.client);
        while self.client.poll_tick(self.now).is_some() {
            self.client.tick(self.controls.next_input(), &mut ());
        }
        self.transport.send(&mut self.client);
        // The page has no chat.
        while self.client.poll_message().is_some() {}
        while let Some(event) = self.client.poll_event() {
            self.player_client
                .feed
                .on_client_event(self.now, &self.client, &event);
        }
        received
    }
}

impl Source for Remote {
    fn advance(&mut self, elapsed: Duration, watched: bool, notices: &mut Notices) {
        self.now += elapsed;
        if self.ended.is_none()
            && let Err(error) = self.exchange()
        {
            notices.tell(format!("Disconnected: {error}"));
            self.ended = Some(error);
            self.player_client.feed.clear();
        }
        if !watched {
            self.player_client.mapper.release_all(&mut self.controls);
            self.player_client.feed.drop_news();
        }
    }

    fn handle(&mut self, request: &Request, _: &mut Notices) {
        self.player_client
            .handle(request, &mut self.client, &mut self.controls);
    }

    fn scene(&mut self, again: bool) -> Option<Scene> {
        let view = self.client.view()?;
        let due = self
            .player_client
            .take_scene_request(again, &mut self.controls);
        due.then(|| Scene::new(&format!("on {}", self.server), &view))
    }

    fn frame(&mut self) -> Frame {
        let view = self.client.view_at(self.now);
        let silence = self
            .now
            .saturating_sub(self.client.last_heard().unwrap_or(self.now));
        let mut frame = self
            .player_client
            .frame(self.now, silence, &self.client, view, None);
        if let Some(error) = self.ended {
            frame.status = Some(format!("Disconnected: {error}"));
        }
        frame
    }
}
