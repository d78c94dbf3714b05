//! A match on this machine: a server, its bots, and the player's client behind a simulated link.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use foreshock::{ClientEvent, Command, Server, ServerEvent, Status};
use foreshock_lab::limits::{DELAY_MAX, DURATION_MAX, RTT_MAX};
use foreshock_lab::{Group, LinkSettings, Loader, Match, Observer, Options, Player, Scenario};

use super::feed::Feed;
use super::message::{Frame, Problem};
use super::player_client::{PlayerClient, Simulation};
use super::request::{LinkControls, Request};
use super::scene::{self, Class, Scene};
use super::session::{Notices, Source};
use super::watch::Watch;
use crate::board::Board;
use crate::failure::Failure;
use crate::recording::Recording;
use crate::starter;
use crate::warnings::WarnOnce;

/// The most match time that one step plays. On a machine that cannot keep up, the match slows.
const STEP_MAX: Duration = Duration::from_millis(100);

pub struct Local {
    /// As its files last loaded.
    scenario: Scenario,
    /// `None` for the built-in arena.
    watch: Option<Watch>,
    game: Match,
    /// The user's index among the match's players.
    player_index: usize,
    /// The player's spawn, with the class and link chosen on the page.
    group: Group,
    /// While the player chooses a class.
    paused: bool,
    player_client: PlayerClient,
    recording: Option<Recording>,
    warned: WarnOnce,
    board: Board,
}

/// Passes the events of one player's client to the feed, and the server's ticks to the recording.
struct Listener<'a> {
    player_index: usize,
    feed: &'a mut Feed,
    recording: &'a mut Option<Recording>,
    warned: &'a mut WarnOnce,
    board: &'a mut Board,
}

impl Observer for Listener<'_> {
    fn server_tick(&mut self, _: Duration, server: &Server) {
        self.warned.after_step(server.world());
        self.board.count(server.world());
        if let Some(recording) = self.recording {
            recording.record(server.world());
        }
    }

    fn server_event(&mut self, _: Duration, event: &ServerEvent) {
        if let ServerEvent::LimitReached { limit, .. } = *event {
            self.warned.limit_reached(limit);
        }
    }

    fn client_event(&mut self, time: Duration, player: &Player, event: &ClientEvent) {
        if player.index() == self.player_index {
            self.feed.on_client_event(time, &player.client, event);
        }
    }
}

impl Local {
    /// Starts the scenario at `path`, or else the built-in arena.
    pub fn new(
        loader: Loader,
        path: Option<PathBuf>,
        record: Option<&Path>,
    ) -> Result<Self, Failure> {
        let scenario = starter::scenario(loader.clone(), path.as_deref(), "arena.toml")?;
        let group = scenario.groups[own_group(&scenario)?].clone();
        let mut local = Self {
            game: endless_match(&scenario, &group)?,
            watch: path.map(|path| Watch::new(loader, path, &scenario)),
            scenario,
            player_index: 0,
            group,
            paused: false,
            player_client: PlayerClient::new(),
            recording: record.map(Recording::create).transpose()?,
            warned: WarnOnce::default(),
            board: Board::default(),
        };
        local.warm_up();
        Ok(local)
    }

    /// Takes control of a new match's first player, and skips the wait while its players join.
    fn warm_up(&mut self) {
        if let Some(recording) = &mut self.recording {
            recording.describe(self.game.scenario(), self.game.roster());
        }
        self.board = Board::default();
        self.take_control(0);
        self.play_to(Duration::ZERO);
    }

    /// Takes control of a player whose client is new.
    fn take_control(&mut self, player_index: usize) {
        self.player_index = player_index;
        let Player {
            client, controls, ..
        } = &mut self.game.players_mut()[player_index];
        client.set_predict(self.player_client.predict);
        self.player_client
            .mapper
            .release_all(controls.get_or_insert_default());
        self.player_client.feed.clear();
    }

    fn play_to(&mut self, time: Duration) {
        let mut listener = Listener {
            player_index: self.player_index,
            feed: &mut self.player_client.feed,
            recording: &mut self.recording,
            warned: &mut self.warned,
            board: &mut self.board,
        };
        self.game.advance_to(time, &mut listener);
        self.board.update(self.game.server_mut());
    }

    fn player(&mut self) -> &mut Player {
        &mut self.game.players_mut()[self.player_index]
    }

    /// Swaps the player's unit for a fresh one, unless it is alive and of that class already.
    fn change_class(&mut self, class: &str) -> Result<(), Failure> {
        let (old, view) = (self.player().unit(), self.game.server().world().view());
        if class == self.group.unit && view.unit(old).is_some_and(|unit| unit.is_alive()) {
            return Ok(());
        }
        let mut group = self.group.clone();
        group.unit = class.to_owned();
        let player_index = self.game.join(&group)?;
        self.game.leave(self.player_index);
        // It can only fail for a unit that is gone already.
        _ = self
            .game
            .server_mut()
            .world_mut()
            .command(old, Command::Remove);
        self.group = group;
        self.take_control(player_index);
        let unit = self.player().unit();
        if let Some(recording) = &mut self.recording {
            recording.label(unit, self.group.name.as_deref().unwrap_or("you"));
        }
        Ok(())
    }

    /// Applies a scenario that was saved. New rules go into the running match, and any other change
    /// starts a new one. Returns what to tell the user, if anything differs.
    fn reload(&mut self, scenario: Scenario) -> Result<Option<String>, Failure> {
        let Some(file) = changed_file(&self.scenario, &scenario) else {
            return Ok(None);
        };
        let class_is_gone = !scene::classes(&scenario.rules).contains(&self.group.unit)
            && self.group.unit != scenario.groups[own_group(&scenario)?].unit;
        let news = if is_same_match(&self.scenario, &scenario) && !class_is_gone {
            let reloaded = self.game.reload(Arc::clone(&scenario.rules));
            reloaded.map_err(|error| Failure::Input(error.to_string()))?;
            format!("Reloaded {file}")
        } else {
            self.restart(&scenario)?;
            format!("Reloaded {file}, and started a new match")
        };
        self.scenario = scenario;
        self.player_client.feed.scene_changed = true;
        Ok(Some(news))
    }

    /// Keeps the class and the link that were chosen on the page, unless the file changed them.
    fn restart(&mut self, scenario: &Scenario) -> Result<(), Failure> {
        let before = &self.scenario.groups[own_group(&self.scenario)?];
        let mut group = scenario.groups[own_group(scenario)?].clone();
        if group.unit == before.unit && scene::classes(&scenario.rules).contains(&self.group.unit) {
            group.unit.clone_from(&self.group.unit);
        }
        if group.link == before.link {
            group.link.clone_from(&self.group.link);
        }
        (self.game, self.group) = (endless_match(scenario, &group)?, group);
        self.warm_up();
        Ok(())
    }

    fn follow_files(&mut self, elapsed: Duration, notices: &mut Notices) {
        let Some(loaded) = self.watch.as_mut().and_then(|watch| watch.poll(elapsed)) else {
            return;
        };
        match loaded.map_err(Failure::from).and_then(|it| self.reload(it)) {
            Ok(news) => {
                notices.set_problem(None);
                news.into_iter().for_each(|news| notices.tell(news));
            }
            Err(failure) => {
                let heading = "That change did not load. The old rules are still running.";
                notices.set_problem(Some(Problem::new(heading, failure.to_string())));
            }
        }
    }
}

impl Source for Local {
    /// The match waits while nobody watches it.
    fn advance(&mut self, elapsed: Duration, watched: bool, notices: &mut Notices) {
        self.follow_files(elapsed, notices);
        if !watched || self.paused {
            let controls = &mut self.game.players_mut()[self.player_index].controls;
            return self
                .player_client
                .mapper
                .release_all(controls.get_or_insert_default());
        }
        self.play_to(self.game.time() + elapsed.min(STEP_MAX));
        if let Status::Disconnected(reason) = self.player().client.status() {
            notices.tell(format!("Disconnected ({reason}). Joining again."));
            self.game.reconnect(self.player_index);
            self.take_control(self.player_index);
        }
    }

    fn handle(&mut self, request: &Request, notices: &mut Notices) {
        match request {
            Request::Class { name } => {
                if let Err(failure) = self.change_class(name) {
                    notices.tell(format!("Cannot change class: {failure}"));
                }
            }
            Request::Pause { on } => self.paused = *on,
            Request::Link(controls) => {
                controls.apply(&mut self.group.link);
                self.player().link.settings = self.group.link.clone();
            }
            _ => {
                let Player {
                    client, controls, ..
                } = &mut self.game.players_mut()[self.player_index];
                self.player_client
                    .handle(request, client, controls.get_or_insert_default());
            }
        }
    }

    fn scene(&mut self, again: bool) -> Option<Scene> {
        // A new page knows nothing of the last one's pause.
        self.paused &= !again;
        let controls = &mut self.game.players_mut()[self.player_index].controls;
        if !self
            .player_client
            .take_scene_request(again, controls.get_or_insert_default())
        {
            return None;
        }
        let mut scene = Scene::new(&self.scenario.name, &self.game.server().world().view());
        scene.classes = Class::all(&self.scenario.rules);
        scene.class = Some(self.group.unit.clone());
        let usual = own_group(&self.scenario)
            .ok()
            .map(|it| &self.scenario.groups[it].unit);
        scene
            .classes
            .sort_by_key(|class| Some(&class.kind) != usual);
        scene.hint = match self.watch {
            Some(_) => "Save a content file, and it reloads here.",
            None => "To change these rules as you play, run “foreshock new mine”, then “foreshock play mine”.",
        }
        .to_owned();
        Some(scene)
    }

    fn frame(&mut self) -> Frame {
        let victims = self.game.players()[self.player_index].victims();
        let simulation = Simulation {
            dodging: [victims.hits, victims.touched],
            server_view: self.game.server().world().view(),
            link: LinkControls::of(&self.group.link),
        };
        let (client, view) = (
            &self.game.players()[self.player_index].client,
            self.game.view_of(self.player_index),
        );
        self.player_client.frame(
            self.game.time(),
            self.game.silence_of(self.player_index),
            client,
            view,
            Some(simulation),
        )
    }

    fn close(self: Box<Self>) -> Result<(), Failure> {
        self.recording.map_or(Ok(()), Recording::finish)
    }
}

impl LinkControls {
    fn of(link: &LinkSettings) -> Self {
        Self {
            rtt: link.rtt.as_secs_f64() * 1e3,
            jitter: link.jitter.as_secs_f64() * 1e3,
            loss: link.loss * 100.0,
        }
    }

    fn apply(self, link: &mut LinkSettings) {
        let time = |millis: f64, max: Duration| {
            Duration::from_secs_f64((millis / 1e3).clamp(0.0, max.as_secs_f64()))
        };
        link.rtt = time(self.rtt, RTT_MAX);
        link.jitter = time(self.jitter, DELAY_MAX);
        link.loss = (self.loss / 100.0).clamp(0.0, 1.0);
    }
}

/// The spawn that the user plays: the first player, or without one the first of all.
fn own_group(scenario: &Scenario) -> Result<usize, Failure> {
    let groups = &scenario.groups;
    let first = groups
        .iter()
        .position(|group| group.player && group.count > 0);
    let first = first.or_else(|| groups.iter().position(|group| group.count > 0));
    first.ok_or_else(|| {
        Failure::Input(format!(
            "{} has no [[spawn]], so there is no unit to play",
            scenario.name
        ))
    })
}

/// A match that runs until it is stopped, and whose first player is the user.
fn endless_match(scenario: &Scenario, own: &Group) -> Result<Match, Failure> {
    let mut scenario = scenario.clone();
    let index = own_group(&scenario)?;
    let mut rest = std::mem::replace(&mut scenario.groups[index], own.clone());
    let own = &mut scenario.groups[index];
    (own.player, own.count) = (true, 1);
    // The others of that spawn keep their class, their link and their side of the network.
    if rest.count > 1 {
        own.name = Some("you".to_owned());
        rest.count -= 1;
        scenario.groups.push(rest);
    }
    scenario.duration = 365 * DURATION_MAX;
    Ok(Match::new(&scenario, Options::default())?)
}

/// The name of a file that differs between two loads.
fn changed_file(old: &Scenario, new: &Scenario) -> Option<String> {
    let only_in = |one: &Scenario, other: &Scenario| {
        let others: BTreeSet<_> = other.pack.files().collect();
        let (name, _) = one.pack.files().find(|file| !others.contains(file))?;
        Some(Path::new(name).file_name()?.to_string_lossy().into_owned())
    };
    only_in(new, old).or_else(|| only_in(old, new))
}

/// Whether two scenarios differ in their content at most.
fn is_same_match(old: &Scenario, new: &Scenario) -> bool {
    let spawns = |scenario: &Scenario| format!("{:?}", scenario.groups);
    old.seed == new.seed && old.settings == new.settings && spawns(old) == spawns(new)
}
