//! One predicting client with a bot at its controls.

use std::sync::Arc;
use std::time::Duration;

use foreshock::{Client, ClientEvent, ClientSettings, Input, Rules};
use foreshock_lab::{Bot as Style, Driver, Numbers, Tally, Timeline};
use foreshock_udp::{ClientTransport, ConnectionError, Grant, Key, Token};

use crate::failure::Failure;

/// After its last input, a bot waits this long for the reports of hits that it did not predict.
const REPORT_WAIT: Duration = Duration::from_secs(1);
/// How long a bot waits for a unit, and for its last numbers to settle.
const TIMEOUT: Duration = Duration::from_secs(30);

/// What all the bots of a run share.
pub struct Config {
    pub key: Key,
    pub rules: Option<Arc<Rules>>,
    /// The name of the bot that plays.
    pub style: String,
    pub duration: Duration,
    pub is_light: bool,
}

/// Why a bot's run failed.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum BotError {
    #[error(transparent)]
    Connection(#[from] ConnectionError),
    #[error("the server gave it no unit")]
    NoUnit,
    #[error("the server's pack has no bot of the name that `--bot` gives")]
    UnknownBot,
    #[error("it was still waiting for the server {} seconds after its last input", TIMEOUT.as_secs())]
    Stalled,
}

struct Playing {
    driver: Driver,
    tally: Tally,
    /// The sum of the amounts that the server has reported for the tally's hits.
    server_total: u64,
    began: Duration,
    stamp: u64,
}

pub struct Bot {
    grant: Grant,
    client: Client,
    transport: ClientTransport,
    play: Option<Playing>,
    outcome: Option<Result<(), BotError>>,
}

impl Bot {
    pub fn new(config: &Config, grant: Grant) -> Result<Self, Failure> {
        let token = Token::issue(&config.key, &grant).map_err(Failure::input)?;
        let transport = ClientTransport::connect(token).map_err(|error| {
            Failure::Input(format!("cannot open a socket for each bot: {error}"))
        })?;
        let mut settings = ClientSettings::default();
        settings.predict = !config.is_light;
        Ok(Self {
            grant,
            client: Client::new(config.rules.clone(), settings),
            transport,
            play: None,
            outcome: None,
        })
    }

    /// `None` while it has more to do. A bot that is done stays connected, as a target.
    pub fn outcome(&self) -> Option<Result<(), BotError>> {
        self.outcome
    }

    /// `None` if it never had a unit.
    pub fn tally(&self) -> Option<(&Tally, Numbers)> {
        let play = self.play.as_ref()?;
        let mut numbers = play.tally.numbers();
        numbers.server_total = play.server_total;
        Some((&play.tally, numbers))
    }

    /// Does what is due at `now`, which counts from the start of the run.
    pub fn advance(&mut self, now: Duration, config: &Config) {
        let received = self.transport.receive(now, &mut self.client);
        if received.is_ok() {
            while let Some(stamp) = self.client.poll_tick(now) {
                let input = self.input(now, stamp, config);
                self.client.tick(input, &mut ());
            }
            self.transport.send(&mut self.client);
        }
        self.count();
        match received {
            // Bots that are started together with their server may get ahead of it.
            Err(ConnectionError::TokenPredatesServer)
                if now < TIMEOUT
                    && let Ok(fresh) = Self::new(config, self.grant.clone()) =>
            {
                *self = fresh
            }
            _ if self.outcome.is_some() => {}
            Err(error) => self.outcome = Some(Err(error.into())),
            Ok(()) => self.outcome = self.verdict(now, config),
        }
    }

    fn input(&mut self, now: Duration, stamp: u64, config: &Config) -> Input {
        let (Some(view), Some(unit)) = (self.client.view(), self.client.unit()) else {
            return Input::default();
        };
        let style = Style::find(&config.style, view.rules());
        if style.is_none() {
            self.outcome = Some(Err(BotError::UnknownBot));
        }
        let play = self.play.get_or_insert_with(|| {
            let timeline = Timeline::new(view.tick_rate(), stamp, config.duration);
            Playing {
                driver: Driver::new(style, self.grant.player, timeline),
                tally: Tally::new(timeline),
                server_total: 0,
                began: now,
                stamp,
            }
        });
        play.stamp = stamp;
        play.driver.input(&view, unit, stamp)
    }

    fn count(&mut self) {
        while let Some(event) = self.client.poll_event() {
            if let (Some(play), Some(unit)) = (&mut self.play, self.client.unit())
                && let Some(drawn) = play.tally.observe(&event, unit)
            {
                play.server_total += u64::from(match event {
                    ClientEvent::Confirmed { .. } | ClientEvent::Reported { .. } => drawn.amount,
                    ClientEvent::Corrected { number, .. } => number.amount,
                    _ => 0,
                });
            }
        }
    }

    fn verdict(&self, now: Duration, config: &Config) -> Option<Result<(), BotError>> {
        let Some(play) = &self.play else {
            return (now > TIMEOUT).then_some(Err(BotError::NoUnit));
        };
        let played = play.tally.timeline.time_of(play.stamp);
        if played.saturating_sub(config.duration) >= REPORT_WAIT && play.tally.unsettled() == 0 {
            return Some(Ok(()));
        }
        ((now - play.began).saturating_sub(config.duration) > TIMEOUT)
            .then_some(Err(BotError::Stalled))
    }
}
