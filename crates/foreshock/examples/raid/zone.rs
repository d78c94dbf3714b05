//! The server's side of the game: who is who, chat, loot and saving.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use foreshock::{
    Camera, Command, Delivery, Fog, Handlers, Hooks, PeerId, Relevance, Rules, SavedUnit,
    SavedWorld, Server, ServerSettings, Settings, Spawn, Team, UnitId, Vec3, Visible, Wall, World,
};
use serde::{Deserialize, Serialize};

use crate::{Outcome, Request};

pub const HEROES: Team = Team(1);
const MONSTERS: Team = Team(2);

/// What the game keeps, and the engine knows nothing of.
#[derive(Default, Serialize, Deserialize)]
struct Game {
    /// By name.
    party: BTreeMap<String, Member>,
    /// Dropped, and not yet shared out.
    loot: u32,
}

#[derive(Serialize, Deserialize)]
struct Member {
    unit: u32,
    gold: u32,
}

impl Member {
    fn unit(&self) -> UnitId {
        UnitId::from_bits(self.unit).expect("it was a unit's")
    }
}

impl Hooks for Game {
    /// The party's frames show every member, however far away.
    fn relevance(&self, relevance: &mut Relevance<'_>) {
        self.party.values().for_each(|it| relevance.show(it.unit()));
    }
}

/// All that a restart needs.
pub struct Save {
    world: Vec<u8>,
    game: String,
}

/// A hero on its way to another server.
pub struct Traveller {
    name: String,
    unit: String,
    gold: u32,
}

pub struct Zone {
    pub server: Server,
    game: Game,
    handlers: Handlers<Game>,
    names: BTreeMap<PeerId, String>,
}

impl Zone {
    fn new(world: World, game: Game) -> Outcome<Self> {
        let handlers =
            Handlers::<Game>::new().action("loot", ["gold"], |game, (gold,): (u32,), _, _| {
                game.loot += gold
            });
        handlers.check(world.rules())?;
        let mut settings = ServerSettings::default();
        settings.fog = Fog::Team;
        let mut zone = Self {
            server: Server::new(world, settings),
            game,
            handlers,
            names: BTreeMap::new(),
        };
        zone.publish_party()?;
        Ok(zone)
    }

    pub fn town(rules: Arc<Rules>) -> Outcome<Self> {
        Self::new(World::new(rules, Settings::seeded(2))?, Game::default())
    }

    /// A dragon behind a wall with a door in it.
    pub fn lair(rules: Arc<Rules>) -> Outcome<Self> {
        // A real server takes its secret from the operating system.
        let mut settings = Settings::seeded(1);
        let wall = |z: f32| Wall::new(Vec3::new(5.0, 0.0, 2.0 * z), Vec3::new(6.0, 4.0, 30.0 * z));
        settings.walls = vec![wall(1.0), wall(-1.0)];
        let mut world = World::new(rules, settings)?;
        spawn(&mut world, "dragon", MONSTERS, Vec3::X * 20.0)?;
        Self::new(world, Game::default())
    }

    pub fn save(&self) -> Outcome<Save> {
        Ok(Save {
            world: self.server.world().save().to_bytes()?,
            game: serde_json::to_string(&self.game)?,
        })
    }

    /// Units keep their ids, so the game's own save can refer to them.
    pub fn load(rules: Arc<Rules>, save: &Save) -> Outcome<Self> {
        let world = World::load(rules, &SavedWorld::from_bytes(&save.world)?)?;
        Self::new(world, serde_json::from_str(&save.game)?)
    }

    pub fn tick(&mut self, now: Duration) -> Outcome {
        // A peer gets its unit when it logs in, so joining and leaving need no answer.
        while self.server.poll_event().is_some() {}
        while let Some((peer, message)) = self.server.poll_message() {
            if let Ok(request) = serde_json::from_slice(&message.bytes) {
                self.answer(peer, request)?;
            }
        }
        (self.server).tick(now, &mut self.handlers.with(&mut self.game));
        self.share_loot()
    }

    fn answer(&mut self, peer: PeerId, request: Request) -> Outcome {
        match request {
            // A real game takes the name from the transport's token, which a player cannot forge.
            Request::LogIn(name) => {
                if !self.game.party.contains_key(&name) {
                    self.enlist(&name, 0)?;
                }
                self.server.possess(peer, self.game.party[&name].unit())?;
                self.names.insert(peer, name);
            }
            Request::Watch(name) => {
                if let Some(member) = self.game.party.get(&name) {
                    self.server.observe(peer, Camera::Follow(member.unit()))?;
                }
            }
            Request::PullLever if self.names.contains_key(&peer) => self.pull_lever()?,
            Request::PullLever => {}
            Request::Say(text) => {
                if let Some(name) = self.names.get(&peer) {
                    self.announce(&format!("{name}: {text}"));
                }
            }
        }
        Ok(())
    }

    fn pull_lever(&mut self) -> Outcome {
        let world = self.server.world_mut();
        let keeper = world
            .view()
            .units()
            .find(|it| it.team() == MONSTERS && it.owner().is_none());
        if let Some(keeper) = keeper.map(|it| it.id()) {
            let (event, target, values) = ("lever".into(), None, Vec::new());
            world.command(
                keeper,
                Command::Fire {
                    event,
                    target,
                    values,
                },
            )?;
        }
        Ok(())
    }

    fn enlist(&mut self, name: &str, gold: u32) -> Outcome<UnitId> {
        let place = Vec3::new(0.0, 0.0, self.game.party.len() as f32 - 0.5);
        let id = spawn(self.server.world_mut(), "hero", HEROES, place)?;
        let unit = id.to_bits();
        self.game.party.insert(name.into(), Member { unit, gold });
        self.publish_party()?;
        Ok(id)
    }

    /// Only what has changed is sent, so it is simplest to set everything.
    fn publish_party(&mut self) -> Outcome {
        for (name, member) in &self.game.party {
            let (unit, gold) = (member.unit(), member.gold.to_string());
            (self.server).set_unit_data(unit, "name", Visible::All, name.as_bytes())?;
            (self.server).set_unit_data(unit, "gold", Visible::Owner, gold.as_bytes())?;
        }
        Ok(())
    }

    fn announce(&mut self, line: &str) {
        for peer in self.server.peers().collect::<Vec<_>>() {
            // A peer that is megabytes behind misses it.
            _ = self.server.send(peer, line.as_bytes(), Delivery::Reliable);
        }
    }

    fn share_loot(&mut self) -> Outcome {
        let share = std::mem::take(&mut self.game.loot) / self.game.party.len().max(1) as u32;
        if share > 0 {
            self.game.party.values_mut().for_each(|it| it.gold += share);
            self.publish_party()?;
            self.server.set_match_data("dragon", b"slain")?;
            self.announce(&format!("Everyone gets {share} gold"));
        }
        Ok(())
    }

    pub fn depart(&mut self, name: &str) -> Outcome<Traveller> {
        let (name, member) = self.game.party.remove_entry(name).ok_or("not here")?;
        let world = self.server.world_mut();
        let unit = world.export(member.unit()).ok_or("gone")?.to_json();
        world.command(member.unit(), Command::Remove)?;
        let gold = member.gold;
        Ok(Traveller { name, unit, gold })
    }

    pub fn arrive(&mut self, traveller: &Traveller) -> Outcome {
        let unit = self.enlist(&traveller.name, traveller.gold)?;
        let import = Command::Import(SavedUnit::from_json(&traveller.unit)?);
        Ok(self.server.world_mut().command(unit, import)?)
    }
}

fn spawn(world: &mut World, name: &str, team: Team, position: Vec3) -> Outcome<UnitId> {
    let unit_type = world.rules().find(name).ok_or("it is not in the pack")?;
    Ok(world.spawn(Spawn::new(unit_type, team, position))?)
}
