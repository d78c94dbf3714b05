//! A random match: its scenario, and the incidents that happen during it.

use std::time::Duration;

use foreshock::{Relation, Vec3, Wall};

use crate::dice::{Dice, Table, list, quote};
use crate::pack::{ABILITIES, EFFECTS, FIGHTERS, PREDICTABLE_HEALTH, pack};
use crate::probes::Probes;

const MATCH_MS: i32 = 4_000;
/// How far a dividing wall goes up, down and along: nothing gets round it.
pub const DIVIDER_REACH: f32 = 500.0;

pub struct Plan {
    pub scenario: String,
    /// In order of time.
    pub incidents: Vec<(Duration, Incident)>,
    pub download: bool,
    pub first_tick: u64,
    /// One player, a steady link and targets that do nothing: every number must be predicted.
    pub predictable: bool,
    pub probes: Probes,
}

/// Where one names a player, the index wraps round.
#[derive(Debug)]
pub enum Incident {
    Join,
    Leave(usize),
    Reconnect(usize),
    /// The host takes a player's unit out of the world.
    Remove(usize),
    /// A client hangs, or comes back from that.
    Freeze(usize, bool),
    /// A link's round trip changes.
    Reroute(usize, Duration),
    /// The rules of this scenario replace the running ones.
    Reload(String),
    Scene(String),
    Defect(usize, u32),
    Relate([usize; 2], Relation),
}

impl Plan {
    pub fn draw(seed: u64) -> Self {
        let dice = &mut Dice::new(seed, seed % 5 == 4);
        let rate = dice.pick(&[10, 20, 20, 30, 30, 30, 60]);
        let probes = Probes::draw(dice);
        let scenario = match dice.predictable {
            true => predictable_scenario(dice, rate),
            false => scenario(dice, rate, &probes),
        };
        let mut incidents = Vec::new();
        for _ in 0..dice.roll(0, dice.unpredictable(4)) {
            let (time, player) = (millis(dice, MATCH_MS), dice.index(8));
            let incident = match dice.roll(0, 25) {
                20..=22 => Incident::Defect(player, dice.roll(0, 2) as u32),
                23..=25 => Incident::Relate(
                    [player, player + 1],
                    dice.pick(&[Relation::Enemies, Relation::Allies, Relation::Neutral]),
                ),
                0..=3 => Incident::Join,
                4..=6 => Incident::Leave(player),
                7..=10 => Incident::Reconnect(player),
                11 => Incident::Remove(player),
                12..=14 => {
                    incidents.push((time + millis(dice, 1_500), Incident::Freeze(player, false)));
                    Incident::Freeze(player, true)
                }
                15..=16 => Incident::Reroute(player, millis(dice, 500)),
                17..=18 => Incident::Reload(self::scenario(dice, rate, &probes)),
                _ => Incident::Scene(self::scenario(dice, rate, &probes)),
            };
            incidents.push((time, incident));
        }
        incidents.sort_by_key(|incident| incident.0);
        // Some matches cross the tick at which a counter of 16 or 32 bits would wrap.
        let wraps = [1 << 16, 1 << 32].map(|wrap: u64| wrap - dice.roll(1, 5 * rate) as u64);
        Self {
            scenario,
            incidents,
            predictable: dice.predictable,
            probes,
            download: dice.chance(15),
            first_tick: dice.pick(&[0, 0, wraps[0], wraps[1]]),
        }
    }
}

fn millis(dice: &mut Dice, max: i32) -> Duration {
    Duration::from_millis(dice.roll(1, max) as u64)
}

/// A thin wall across the whole world, with its western face at `x`.
pub fn divider(dice: &mut Dice, x: f32) -> Wall {
    let thickness = dice.pick(&[0.05, 0.25, 0.5]);
    Wall::new(
        Vec3::new(x, -DIVIDER_REACH, -DIVIDER_REACH),
        Vec3::new(x + thickness, DIVIDER_REACH, DIVIDER_REACH),
    )
}

fn scenario(dice: &mut Dice, rate: i32, probes: &Probes) -> String {
    let side = dice.roll(10, 30);
    let mut text = Table::default()
        .set("duration", quote(format!("{MATCH_MS}ms")))
        .set("tick_rate", rate)
        .set("seed", dice.roll(0, 1_000_000))
        .maybe(dice, 90, "size", |_| format!("[{side}, {side}]"))
        .maybe(dice, 25, "interest", |d| d.roll(4, 20))
        .maybe(dice, 15, "max_rewind", |d| d.time(0, 1_500))
        .maybe(dice, 15, "input_buffer", |d| d.time(0, 500))
        .maybe(dice, 20, "allies", |_| "[[1, 2]]")
        .maybe(dice, 20, "neutral", |_| "[[0, 2]]")
        .maybe(dice, 40, "overkill", |_| true)
        .maybe(dice, 40, "trade_window", |d| d.time(1, 400))
        .under("match");
    text += &link(dice).under("link");
    for _ in 0..dice.roll(0, 2) {
        let [x, z] = [(); 2].map(|()| dice.roll(-side / 2, side / 2));
        let [width, height, depth] = [(); 3].map(|()| dice.roll(1, 4));
        text += &Table::default()
            .set("min", format!("[{x}, 0, {z}]"))
            .set("max", format!("[{}, {height}, {}]", x + width, z + depth))
            .under("[wall]");
    }
    if dice.chance(15) {
        let Wall { min, max, .. } = divider(dice, 1.0);
        text += &Table::default()
            .set("min", format!("{:?}", <[f32; 3]>::from(min)))
            .set("max", format!("{:?}", <[f32; 3]>::from(max)))
            .under("[wall]");
    }
    let (players, units) = (dice.roll(1, 3), dice.roll(3, 5));
    for index in 0..units {
        text += &spawn(dice, index, index < players, units);
    }
    text + &pack(dice, Some((probes, 20)))
}

fn predictable_scenario(dice: &mut Dice, rate: i32) -> String {
    let mut text = Table::default()
        .set("duration", quote(format!("{MATCH_MS}ms")))
        .set("tick_rate", rate.max(20))
        .set("seed", dice.roll(0, 1_000_000))
        .set("size", "[12, 12]")
        .under("match");
    text += &Table::default().set("rtt", dice.time(0, 300)).under("link");
    text += &spawn(dice, 0, true, 4);
    for index in 1..4 {
        text += &Table::default()
            .set("name", quote(format!("u{index}")))
            .set("unit", quote("dummy"))
            .set("team", index % 2)
            .maybe(dice, 60, "bot", |_| quote("wander"))
            .under("[spawn]");
    }
    text + &format!("[unit.dummy]\nstats.max_health = {PREDICTABLE_HEALTH}\n\n") + &pack(dice, None)
}

fn link(dice: &mut Dice) -> Table {
    let outage = |dice: &mut Dice| {
        let from = dice.roll(0, MATCH_MS);
        format!(
            "{{ from = \"{from}ms\", to = {} }}",
            dice.time(from + 1, from + 2_000)
        )
    };
    let mut link = Table::default();
    link.maybe(dice, 90, "rtt", |d| d.time(0, 400))
        .maybe(dice, 70, "jitter", |d| d.time(0, 70))
        .maybe(dice, 70, "loss", |d| d.word(&["1%", "5%", "20%", "40%"]))
        .maybe(dice, 30, "duplicate", |d| d.word(&["5%", "50%"]))
        .maybe(dice, 30, "burst", |d| d.roll(1, 8))
        .maybe(dice, 30, "drift", |d| {
            d.word(&["-1%", "-0.1%", "0.1%", "1%"])
        })
        .maybe(dice, 30, "outages", |d| {
            list((0..d.roll(1, 2)).map(|_| outage(d)))
        });
    link
}

/// A unit and, unless it is a brawler, a script that presses at random, ready or not.
fn spawn(dice: &mut Dice, index: i32, player: bool, units: i32) -> String {
    let name = |index| quote(format!("u{index}"));
    let (frail, own_link) = (dice.unpredictable(20), dice.unpredictable(30));
    let mut spawn = Table::default();
    spawn
        .set("name", name(index))
        .set("unit", dice.word(&FIGHTERS))
        .set(
            "team",
            if dice.chance(20) {
                quote("own")
            } else {
                (index % 2).to_string()
            },
        )
        .maybe(dice, 20, "stats", |d| {
            format!("{{ power = {} }}", d.roll(0, 30))
        })
        .maybe(dice, frail, "resources", |d| {
            format!("{{ health = {} }}", d.roll(1, 40))
        })
        .maybe(dice, 20, "effects", |d| d.words(&EFFECTS));
    if player {
        spawn
            .set("player", true)
            .maybe(dice, own_link, "link", |d| link(d).inline());
    }
    if dice.chance(75) {
        return spawn.set("bot", quote("brawler")).under("[spawn]");
    }
    let mut text = spawn
        .maybe(dice, 60, "bot", |_| quote("wander"))
        .under("[spawn]");
    let jumps = if dice.has_bodies { 40 } else { 0 };
    for _ in 0..dice.roll(1, 4) {
        text += &Table::default()
            .set("time", dice.time(0, MATCH_MS / 2))
            .set("unit", name(index))
            .set("press", dice.word(&ABILITIES))
            .set("every", dice.time(30, 900))
            .set("times", dice.roll(1, 40))
            .maybe(dice, 40, "hold", |d| d.time(1, 1_200))
            .maybe(dice, jumps, "jump", |_| true)
            .maybe(dice, jumps, "crouch", |d| d.chance(60))
            .maybe(dice, 30, "move", |d| {
                format!("[{}, {}]", d.roll(-1, 1), d.roll(-1, 1))
            })
            .maybe(dice, 85, "aim", |d| match d.chance(80) {
                true => name(d.roll(0, units - 1)),
                false => format!("[{}, {}, 0]", d.roll(-9, 9), d.roll(-2, 9)),
            })
            .under("[input]");
    }
    text
}
