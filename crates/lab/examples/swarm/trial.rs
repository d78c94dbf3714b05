//! Plays one seed, and says what went wrong in it.

use std::error::Error;
use std::panic::catch_unwind;
use std::path::Path;
use std::time::Duration;

use foreshock::limits::BACKLOG_MAX;
use foreshock::{
    ClientEvent, Command, Controls, DisconnectReason, Limit, ReloadError, ResourceId, Server,
    ServerEvent, StatId, Team, Vec3, View,
};
use foreshock_lab::{Loader, Match, Observer, Options, Player, Report, Scenario};

use crate::plan::{Incident, Plan};
use crate::resumed::Resumed;
use crate::rules::{Checker, Verdicts};
use crate::stopwatch::Stopwatch;
use crate::{offline, pings, twins};

/// A tick of a handful of units that takes this long has run away, on any machine.
const TICK_TIME_MAX: Duration = Duration::from_secs(5);

/// The effects that a unit starts with reach its client a round trip after time 0. In a
/// predictable match the player waits this long for them.
const OPENING: Duration = Duration::from_millis(500);

/// Plays the matches that `seed` stands for. With `verbose`, prints every event.
pub fn trial(seed: u64, verbose: bool) -> Result<(Report, Verdicts), String> {
    let played = catch_unwind(|| play_all(seed, verbose).map_err(|e| e.to_string()));
    let played = played.unwrap_or_else(|_| Err("panicked".to_owned()));
    played.map_err(|problem| failure(seed, &problem))
}

fn play_all(seed: u64, verbose: bool) -> Result<(Report, Verdicts), Box<dyn Error>> {
    let (report, mut verdicts) = play(seed, &Plan::draw(seed), verbose)?;
    verdicts += offline::play(seed, verbose)?;
    verdicts += twins::play(seed, verbose)?;
    verdicts += pings::play(seed, verbose)?;
    let broken = verdicts.broken.iter();
    let broken = Vec::from_iter(broken.map(|(it, detail)| format!("\n  untrue: {it}: {detail}")));
    match broken.is_empty() {
        true => Ok((report, verdicts)),
        false => Err(broken.concat().into()),
    }
}

pub fn failure(seed: u64, problem: &str) -> String {
    let command = "cargo run --release -p foreshock-lab --example swarm --";
    format!("seed {seed}: {problem}\n  repeat it with: {command} --from {seed} --count 1 --verbose")
}

fn load(text: &str) -> Result<Scenario, Box<dyn Error>> {
    Ok(Loader::new().parse(Path::new("swarm.toml"), text)?)
}

fn checker(plan: &Plan, game: &Match) -> Checker {
    let rewind = game.scenario().settings.max_rewind;
    Checker::new(&plan.probes, Vec::new(), rewind.as_millis() as i32)
}

fn play(seed: u64, plan: &Plan, verbose: bool) -> Result<(Report, Verdicts), Box<dyn Error>> {
    if verbose {
        println!("{}", plan.scenario);
    }
    let mut scenario = load(&plan.scenario)?;
    scenario.settings.first_tick = plan.first_tick;
    let mut options = Options::default();
    options.download = plan.download;
    let mut game = Match::new(&scenario, options)?;
    let mut checks = MatchChecks {
        verbose,
        stopwatch: Stopwatch::start(),
        content_changed: false,
        backlog: 0,
        overflowed: false,
        predictable: plan.predictable,
        problem: None,
        rules: checker(plan, &game),
        resumed: Resumed::new(seed, 3 * u64::from(scenario.settings.tick_rate))?,
        verdicts: Verdicts::default(),
    };
    if plan.predictable {
        game.players_mut()[0].controls = Some(Controls::default());
        game.advance_to(OPENING, &mut checks);
        game.players_mut()[0].controls = None;
    }
    for (time, incident) in &plan.incidents {
        game.advance_to(scenario.duration.min(*time), &mut checks);
        if verbose {
            println!(
                "{time:?} {}",
                format!("{incident:?}")
                    .replace("\\n", "\n")
                    .replace('\\', "")
            );
        }
        checks.content_changed |= matches!(incident, Incident::Reload(_) | Incident::Scene(_));
        apply(&mut game, incident)?;
        match incident {
            Incident::Reload(_) => checks.rules.reloaded(),
            Incident::Scene(_) => checks.rules = checker(plan, &game),
            _ => {}
        }
    }
    let report = game.finish(&mut checks);
    checks.resumed.judge(&mut (), &mut checks.verdicts)?;
    match checks
        .problem
        .or(report.violations.first().map(ToString::to_string))
    {
        Some(problem) => Err(problem.into()),
        None => Ok((report, checks.verdicts)),
    }
}

fn apply(game: &mut Match, incident: &Incident) -> Result<(), Box<dyn Error>> {
    let count = game.players().len();
    match *incident {
        Incident::Join => _ = game.join(&game.scenario().groups[0].clone())?,
        Incident::Leave(player) => game.leave(player % count),
        Incident::Reconnect(player) => game.reconnect(player % count),
        Incident::Remove(player) => {
            let unit = game.players()[player % count].unit();
            // It may be gone already.
            _ = game.server_mut().world_mut().command(unit, Command::Remove);
        }
        Incident::Defect(player, team) => {
            let unit = game.players()[player % count].unit();
            _ = game
                .server_mut()
                .world_mut()
                .command(unit, Command::SetTeam(Team(team)));
        }
        Incident::Relate(players, relation) => {
            let [a, b] = players.map(|player| game.players()[player % count].unit());
            // They may be the same unit.
            _ = game
                .server_mut()
                .world_mut()
                .command(a, Command::SetRelation(b, Some(relation)));
        }
        Incident::Freeze(player, frozen) => game.players_mut()[player % count].frozen = frozen,
        Incident::Reroute(player, rtt) => {
            game.players_mut()[player % count].link.settings.rtt = rtt
        }
        Incident::Reload(ref text) => match game.reload(load(text)?.rules) {
            Err(ReloadError::CommandsWaiting) => {}
            result => result?,
        },
        Incident::Scene(ref text) => game.change_scene(&load(text)?)?,
    }
    Ok(())
}

/// Looks for what the match's own invariants leave out.
struct MatchChecks {
    verbose: bool,
    stopwatch: Stopwatch,
    /// A client that was on its way in with the old pack is then rightly refused.
    content_changed: bool,
    /// The longest of the peers' backlogs after the last tick.
    backlog: usize,
    /// Whether this tick dropped a peer for its backlog. Some packs do land that many hits.
    overflowed: bool,
    predictable: bool,
    problem: Option<String>,
    rules: Checker,
    resumed: Resumed,
    verdicts: Verdicts,
}

impl MatchChecks {
    fn require(&mut self, holds: bool, time: Duration, problem: impl std::fmt::Display) {
        if !holds {
            self.problem
                .get_or_insert_with(|| format!("at {time:?}, {problem}"));
        }
    }
}

impl Observer for MatchChecks {
    fn server_tick(&mut self, time: Duration, server: &Server) {
        let world = server.world();
        for event in world.events().iter().filter(|_| self.verbose) {
            println!("{time:?} server, tick {}: {event:?}", world.tick());
        }
        self.rules.after_tick(world, &mut self.verdicts);
        self.resumed.after_tick(world);
        let took = self.stopwatch.lap();
        self.require(
            self.verbose || took < TICK_TIME_MAX,
            time,
            "a tick ran away",
        );
        self.require(
            is_finite(&world.view()),
            time,
            "the server's state is not finite",
        );
        let overflowed = std::mem::take(&mut self.overflowed);
        self.require(
            !overflowed || self.backlog + world.events().len() > BACKLOG_MAX,
            time,
            "a client was dropped with room in its backlog",
        );
        let peers = server.peers().filter_map(|peer| server.peer_stats(peer));
        self.backlog = peers.map(|peer| peer.backlog).max().unwrap_or(0);
    }

    fn server_event(&mut self, time: Duration, event: &ServerEvent) {
        if self.verbose {
            println!("{time:?} server: {event:?}");
        }
        // Past this limit some of a player's objects are left to the server, as documented.
        if let ServerEvent::LimitReached {
            limit: Limit::OwnState,
            ..
        } = event
        {
            self.predictable = false;
        }
        if let ServerEvent::Left { reason, .. } = event {
            use DisconnectReason::{Backlog, ContentMismatch, Kicked, Left, TimedOut};
            self.overflowed |= *reason == Backlog;
            let fair = matches!(reason, Backlog | Kicked | Left | TimedOut)
                || (self.content_changed && *reason == ContentMismatch);
            self.require(
                fair,
                time,
                format_args!("an honest client was dropped: {reason}"),
            );
        }
    }

    fn client_event(&mut self, time: Duration, player: &Player, event: &ClientEvent) {
        if self.verbose {
            println!("{time:?} player {}: {event:?}", player.index());
        }
        let is_expected = match event {
            ClientEvent::Corrected { .. } | ClientEvent::Rejected { .. } => false,
            ClientEvent::Reported { .. } => time < OPENING,
            _ => true,
        };
        self.require(
            is_expected || !self.predictable,
            time,
            format_args!("a predictable match had a surprise: {event:?}"),
        );
        if let ClientEvent::Predicted { .. } | ClientEvent::Rejected { .. } = event {
            let finite = player.client.view().is_none_or(|view| is_finite(&view));
            self.require(finite, time, "a client's view is not finite");
        }
    }
}

fn is_finite(view: &View) -> bool {
    let sound = |Vec3 { x, y, z }| x.is_finite() && y.is_finite() && z.is_finite();
    let rules = view.rules();
    view.objects().all(|object| sound(object.position))
        && view.units().all(|unit| {
            sound(unit.position())
                && sound(unit.facing())
                && rules
                    .all::<StatId>()
                    .all(|stat| unit.stat(stat).is_finite())
                && rules
                    .all::<ResourceId>()
                    .all(|pool| unit.resource(pool).is_finite())
        })
}
