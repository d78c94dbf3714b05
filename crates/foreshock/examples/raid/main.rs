//! A party with names and chat fights a dragon behind a door, watched by a spectator. The server
//! restarts in mid-fight, and afterwards a hero takes its gold to a second server.
//!
//! `zone` is the server's side of the game and `player` the client's. This file only tells the story
//! and checks it. Run it with `cargo run -p foreshock --example raid`.

mod player;
mod zone;

use std::sync::Arc;
use std::time::Duration;

use foreshock::Rules;
use player::Player;
use serde::{Deserialize, Serialize};
use zone::Zone;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// What a client sends. The server sends lines of text.
#[derive(Serialize, Deserialize)]
enum Request {
    LogIn(String),
    Watch(String),
    Say(String),
    PullLever,
}

/// One server and its players, on a clock that runs as fast as it can.
struct Session {
    zone: Zone,
    players: Vec<Player>,
    now: Duration,
}

impl Session {
    fn new(zone: Zone) -> Self {
        let (players, now) = (Vec::new(), Duration::ZERO);
        Self { zone, players, now }
    }

    fn join(&mut self, first: Request) -> Outcome {
        let player = Player::connect(&mut self.zone, self.now, first)?;
        self.players.push(player);
        self.run_until("a join", |it| {
            it.iter().all(|it| it.client.view().is_some())
        })
    }

    fn gather_party(&mut self) -> Outcome {
        self.join(Request::LogIn("Ada".into()))?;
        self.join(Request::LogIn("Bo".into()))?;
        self.join(Request::Watch("Ada".into()))?;
        self.run_until("names", |it| {
            it.iter().all(|it| it.values("name") == ["Ada", "Bo"])
        })
    }

    fn run_until(&mut self, what: &str, is_done: impl Fn(&[Player]) -> bool) -> Outcome {
        for _ in 0..2_000 {
            if is_done(&self.players) {
                return Ok(());
            }
            self.tick()?;
        }
        Err(format!("waited in vain for {what}").into())
    }

    fn tick(&mut self) -> Outcome {
        self.now += Duration::from_secs(1) / self.zone.server.world().settings().tick_rate;
        for player in &mut self.players {
            player.frame(self.now);
            while let Some(bytes) = player.up.receive(self.now) {
                (self.zone.server).handle_packet(self.now, player.peer, &bytes);
            }
        }
        self.zone.tick(self.now)?;
        while let Some((peer, bytes)) = self.zone.server.poll_transmit() {
            let players = self.players.iter_mut().filter(|it| it.peer == peer);
            players.for_each(|it| it.down.send(self.now, bytes));
        }
        Ok(())
    }
}

fn main() -> Outcome {
    let rules = Arc::new(Rules::from_toml(include_str!("raid.toml"))?);
    let mut lair = Session::new(Zone::lair(rules.clone())?);
    lair.gather_party()?;
    open_the_door(&mut lair)?;

    let (hash, save) = (lair.zone.server.world().hash(), lair.zone.save()?);
    let mut lair = Session::new(Zone::load(rules.clone(), &save)?);
    assert_eq!(lair.zone.server.world().hash(), hash);
    println!("the server has restarted in mid-fight");
    lair.gather_party()?;
    slay_the_dragon(&mut lair)?;

    go_to_town(&mut lair, Session::new(Zone::town(rules)?))
}

fn open_the_door(lair: &mut Session) -> Outcome {
    lair.players[0].send(&Request::Say("ready?".into()))?;
    lair.run_until("chat", |it| it.iter().all(|it| it.chat == ["Ada: ready?"]))?;
    let is_hidden = lair.players.iter().all(|it| it.sees("dragon").is_none());
    assert!(is_hidden, "no client is told what is behind the door");

    lair.players[1].send(&Request::PullLever)?;
    lair.run_until("a whelp", |it| it[2].sees("whelp").is_some())?;
    println!("the door is open, and the spectator sees a whelp");
    let is_wounded = |it: &[Player]| it[2].sees("dragon").is_some_and(|it| it.health() < 600.0);
    lair.run_until("the dragon's wounds", is_wounded)
}

fn slay_the_dragon(lair: &mut Session) -> Outcome {
    let dragon = lair.players[2].sees("dragon").ok_or("the door has shut")?;
    assert!(dragon.health() < 600.0);
    lair.run_until("loot", |it| {
        it.iter().all(|it| it.chat == ["Everyone gets 150 gold"])
    })?;
    for player in &lair.players {
        let is_dead = player.sees("dragon").is_some_and(|it| !it.is_alive());
        assert!(is_dead, "a message never comes before its tick");
        assert_eq!(player.client.match_data().text("dragon"), Some("slain"));
    }
    let [ada, _, spectator] = &lair.players[..] else {
        return Err("somebody is missing".into());
    };
    assert_eq!(ada.values("gold"), ["150"]);
    assert!(spectator.values("gold").is_empty());
    assert!(ada.confirmed > 10);
    println!(
        "the dragon is slain, with {} numbers confirmed for Ada",
        ada.confirmed
    );
    Ok(())
}

fn go_to_town(lair: &mut Session, mut town: Session) -> Outcome {
    let health = lair.players[1].own_unit().ok_or("no Bo")?.health();
    lair.players[1].client.leave();
    town.zone.arrive(&lair.zone.depart("Bo")?)?;
    town.join(Request::LogIn("Bo".into()))?;
    town.run_until("Bo's gold", |it| it[0].values("gold") == ["150"])?;
    lair.run_until("Bo to go", |it| it[0].values("name") == ["Ada"])?;
    let bo = town.players[0].own_unit().ok_or("no Bo")?;
    println!("Bo is in town with 150 gold and {} health", bo.health());
    assert!(bo.health() <= health && health < 400.0);
    Ok(())
}
