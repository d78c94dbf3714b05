//! A match on this machine: a server, its bots, and the player's client behind a simulated link.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use foreshock::{ClientEvent, Command, Server, ServerEvent, Status};
use foreshock_lab::limits::{DELAY_MAX, DURATION_MAX, RTT_MAX};
use foreshock_lab::{Group, LinkSettings, Loader, Match, Observer, Options, Player, Scenario};

use super::cockpit::{Cockpit, Simulation};
use super::feed::Feed;
use super::message::{Dials, Frame, Order, Problem};
use super::scene::{self, Class, Scene};
use super::session::{Notes, Source};
use super::watch::Watch;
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
    /// The player's place among the match's.
    seat: usize,
    /// The player's spawn, with the class and link chosen on the page.
    group: Group,
    /// While the player chooses a class.
    paused: bool,
    cockpit: Cockpit,
    recording: Option<Recording>,
    warned: WarnOnce,
}

/// Passes the events of one player's client to the feed, and the server's ticks to the recording.
struct Listener<'a> {
    seat: usize,
    feed: &'a mut Feed,
    recording: &'a mut Option<Recording>,
    warned: &'a mut WarnOnce,
}

impl Observer for Listener<'_> {
    fn server_tick(&mut self, _: Duration, server: &Server) {
        self.warned.after_step(server.world());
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
        if player.index() == self.seat {
            self.feed.hear(time, &player.client, event);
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
            game: endless(&scenario, &group)?,
            watch: path.map(|path| Watch::new(loader, path, &scenario)),
            scenario,
            seat: 0,
            group,
            paused: false,
            cockpit: Cockpit::new(),
            recording: record.map(Recording::create).transpose()?,
            warned: WarnOnce::default(),
        };
        local.warm_up();
        Ok(local)
    }

    /// Takes the first seat of a new match, and skips the wait while its players join.
    fn warm_up(&mut self) {
        if let Some(recording) = &mut self.recording {
            recording.describe(self.game.scenario(), self.game.roster());
        }
        self.sit(0);
        self.play_to(Duration::ZERO);
    }

    /// Takes over a seat whose client is new.
    fn sit(&mut self, seat: usize) {
        self.seat = seat;
        let Player {
            client, controls, ..
        } = &mut self.game.players_mut()[seat];
        client.set_predict(self.cockpit.predict);
        self.cockpit.pilot.let_go(controls.get_or_insert_default());
        self.cockpit.feed.clear();
    }

    fn play_to(&mut self, time: Duration) {
        let mut listener = Listener {
            seat: self.seat,
            feed: &mut self.cockpit.feed,
            recording: &mut self.recording,
            warned: &mut self.warned,
        };
        self.game.advance_to(time, &mut listener);
    }

    fn player(&mut self) -> &mut Player {
        &mut self.game.players_mut()[self.seat]
    }

    /// Swaps the player's unit for a fresh one, unless it is alive and of that class already.
    fn change_class(&mut self, class: &str) -> Result<(), Failure> {
        let (old, view) = (self.player().unit(), self.game.server().world().view());
        if class == self.group.unit && view.unit(old).is_some_and(|unit| unit.is_alive()) {
            return Ok(());
        }
        let mut group = self.group.clone();
        group.unit = class.to_owned();
        let seat = self.game.join(&group)?;
        self.game.leave(self.seat);
        // It can only fail for a unit that is gone already.
        _ = self
            .game
            .server_mut()
            .world_mut()
            .command(old, Command::Remove);
        self.group = group;
        self.sit(seat);
        let unit = self.player().unit();
        if let Some(recording) = &mut self.recording {
            recording.label(unit, self.group.name.as_deref().unwrap_or("you"));
        }
        Ok(())
    }

    /// Takes over what was saved. New rules go into the running match, and anything else that has
    /// changed starts it afresh. Returns what to tell the user, if anything differs.
    fn adopt(&mut self, scenario: Scenario) -> Result<Option<String>, Failure> {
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
        self.cockpit.feed.restaged = true;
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
        (self.game, self.group) = (endless(scenario, &group)?, group);
        self.warm_up();
        Ok(())
    }

    fn follow_files(&mut self, elapsed: Duration, notes: &mut Notes) {
        let Some(loaded) = self.watch.as_mut().and_then(|watch| watch.poll(elapsed)) else {
            return;
        };
        match loaded.map_err(Failure::from).and_then(|it| self.adopt(it)) {
            Ok(news) => {
                notes.set_problem(None);
                news.into_iter().for_each(|news| notes.tell(news));
            }
            Err(failure) => {
                let heading = "That change did not load. The old rules are still running.";
                notes.set_problem(Some(Problem::new(heading, failure.to_string())));
            }
        }
    }
}

impl Source for Local {
    /// The match waits while nobody watches it.
    fn advance(&mut self, elapsed: Duration, watched: bool, notes: &mut Notes) {
        self.follow_files(elapsed, notes);
        if !watched || self.paused {
            let controls = &mut self.game.players_mut()[self.seat].controls;
            return self.cockpit.pilot.let_go(controls.get_or_insert_default());
        }
        self.play_to(self.game.time() + elapsed.min(STEP_MAX));
        if let Status::Disconnected(reason) = self.player().client.status() {
            notes.tell(format!("Disconnected ({reason}). Joining again."));
            self.game.reconnect(self.seat);
            self.sit(self.seat);
        }
    }

    fn obey(&mut self, order: &Order, notes: &mut Notes) {
        match order {
            Order::Class { name } => {
                if let Err(failure) = self.change_class(name) {
                    notes.tell(format!("Cannot change class: {failure}"));
                }
            }
            Order::Pause { on } => self.paused = *on,
            Order::Link(dials) => {
                dials.apply(&mut self.group.link);
                self.player().link.settings = self.group.link.clone();
            }
            _ => {
                let Player {
                    client, controls, ..
                } = &mut self.game.players_mut()[self.seat];
                self.cockpit
                    .obey(order, client, controls.get_or_insert_default());
            }
        }
    }

    fn scene(&mut self, again: bool) -> Option<Scene> {
        // A new page knows nothing of the last one's pause.
        self.paused &= !again;
        let controls = &mut self.game.players_mut()[self.seat].controls;
        if !self
            .cockpit
            .restage(again, controls.get_or_insert_default())
        {
            return None;
        }
        let mut scene = Scene::new(&self.scenario.name, &self.game.server().world().view());
        scene.classes = Class::all(&self.scenario.rules);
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
        let simulation = Simulation {
            truth: self.game.server().world().view(),
            link: Dials::of(&self.group.link),
        };
        let (client, view) = (
            &self.game.players()[self.seat].client,
            self.game.view_of(self.seat),
        );
        self.cockpit
            .frame(self.game.time(), client, view, Some(simulation))
    }

    fn close(self: Box<Self>) -> Result<(), Failure> {
        self.recording.map_or(Ok(()), Recording::finish)
    }
}

impl Dials {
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

/// A match with no end in sight, whose first player is the user.
fn endless(scenario: &Scenario, own: &Group) -> Result<Match, Failure> {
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
