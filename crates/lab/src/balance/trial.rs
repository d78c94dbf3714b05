//! Plays one match with no network, and measures it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foreshock::ledger::Kind;
use foreshock::{
    AbilityId, EffectTypeId, Event, Hit, Limit, Rules, Team, UnitId, UnitTypeId, View,
};
use rustc_hash::FxHashMap;

use super::series::Sample;
use super::sides::Sides;
use super::{Credit, Measure};
use crate::{Scenario, SetupError, Stage};

/// Ticks between reports of progress.
const STRIDE: u64 = 256;
/// What [`Use`] counts, in its order.
const USES: [Measure; 4] = [
    Measure::Casts,
    Measure::Damage,
    Measure::FriendlyFire,
    Measure::Healing,
];

/// Identifies a figure. It holds names and not ids, which differ between packs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub side: usize,
    /// `None` for the side as a whole.
    pub ability: Option<(String, Credit)>,
    pub measure: Measure,
}

pub struct Trial {
    sums: BTreeMap<Key, f64>,
    /// The seconds that each kill took, by side.
    kill_times: Vec<Vec<f64>>,
    pub overrun: Option<String>,
    pub limits: BTreeSet<Limit>,
}

impl Trial {
    /// Plays to the end even when one team is left, since content can revive the dead.
    pub fn play(
        scenario: &Scenario,
        sides: &Sides,
        played: &(dyn Fn(u64) + Sync),
    ) -> Result<Self, SetupError> {
        let mut stage = Stage::offline(scenario)?;
        let mut scorer = Scorer::new(&stage, sides);
        let mut ticks = 0;
        while stage.step() {
            for event in stage.world.events() {
                scorer.note(event, &stage.world.view());
            }
            ticks += 1;
            if ticks % STRIDE == 0 {
                played(STRIDE);
            }
        }
        played(ticks % STRIDE);
        Ok(scorer.conclude(&stage.world.view()))
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.sums.keys()
    }

    pub fn kill_times(&self, side: usize) -> &[f64] {
        &self.kill_times[side]
    }

    pub fn sample(&self, key: &Key) -> Sample {
        Sample {
            sum: self.sums.get(key).copied().unwrap_or(0.0),
            count: match key.measure {
                Measure::TimeToKill => self.kill_times[key.side].len() as f64,
                _ => 1.0,
            },
        }
    }
}

/// A [`Credit`] by id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Ability(AbilityId),
    Summon(UnitTypeId),
    Effect(EffectTypeId),
    Other,
}

impl Origin {
    fn name(self, rules: &Rules) -> (String, Credit) {
        let (name, credit) = match self {
            Self::Ability(id) => (rules.name(id), Credit::Ability),
            Self::Summon(id) => (rules.name(id), Credit::Summon),
            Self::Effect(id) => (rules.name(id), Credit::Effect),
            Self::Other => ("other", Credit::Other),
        };
        (name.to_owned(), credit)
    }
}

#[derive(Default)]
struct Use {
    casts: f64,
    damage: f64,
    friendly_fire: f64,
    healing: f64,
}

#[derive(Clone, Copy)]
struct Fighter {
    side: usize,
    team: Team,
    /// For a summon, what gets the credit for all its hits.
    summoned: Option<Origin>,
    /// The tick on which an enemy first hurt it in this life.
    hurt_at: Option<u64>,
    died_at: u64,
}

#[derive(Default)]
struct Score {
    side: usize,
    kills: u64,
    deaths: u64,
    /// The last tick on which one of the team stood.
    stood_until: u64,
}

struct Scorer {
    /// A summon stays here after it has left, because its objects and effects outlive it.
    fighters: FxHashMap<UnitId, Fighter>,
    scores: BTreeMap<Team, Score>,
    uses: BTreeMap<(usize, Origin), Use>,
    trial: Trial,
}

impl Scorer {
    fn new(stage: &Stage, sides: &Sides) -> Self {
        let mut scorer = Self {
            fighters: FxHashMap::default(),
            scores: BTreeMap::new(),
            uses: BTreeMap::new(),
            trial: Trial {
                sums: BTreeMap::new(),
                kill_times: vec![Vec::new(); sides.list.len()],
                overrun: None,
                limits: BTreeSet::new(),
            },
        };
        let view = stage.world.view();
        for (group, &side) in sides.by_group.iter().enumerate() {
            let units = stage.roster.units(group).iter();
            for unit in units.filter_map(|&unit| view.unit(unit)) {
                let fighter = Fighter {
                    side,
                    team: unit.team(),
                    summoned: None,
                    hurt_at: None,
                    died_at: 0,
                };
                scorer.fighters.insert(unit.id(), fighter);
                scorer.scores.entry(unit.team()).or_default().side = side;
                // An ability that is never used must still be listed, with 0 casts.
                for ability in unit.abilities() {
                    scorer.use_of(side, Origin::Ability(ability));
                }
            }
        }
        scorer
    }

    fn use_of(&mut self, side: usize, origin: Origin) -> &mut Use {
        self.uses.entry((side, origin)).or_default()
    }

    fn note(&mut self, event: &Event, view: &View) {
        match *event {
            Event::Hit(ref hit) => self.hit(hit, view.tick()),
            Event::Cast { unit, ability, .. } => {
                let caster = self.fighters.get(&unit).filter(|it| it.summoned.is_none());
                if let Some(side) = caster.map(|it| it.side) {
                    self.use_of(side, Origin::Ability(ability)).casts += 1.0;
                }
            }
            Event::Died { unit, killer, .. } => self.death(unit, killer, view),
            Event::Summoned {
                unit, by, ability, ..
            } => {
                let Some(&summoner) = self.fighters.get(&by) else {
                    return;
                };
                let origin = (summoner.summoned.or(ability.map(Origin::Ability)))
                    .or_else(|| Some(Origin::Summon(view.unit(unit)?.unit_type())));
                let summoned = origin.or(Some(Origin::Other));
                self.fighters.insert(
                    unit,
                    Fighter {
                        summoned,
                        ..summoner
                    },
                );
            }
            Event::Overrun(ref overrun) if self.trial.overrun.is_none() => {
                self.trial.overrun = Some(overrun.to_string());
            }
            Event::LimitReached { limit, .. } => _ = self.trial.limits.insert(limit),
            _ => {}
        }
    }

    fn hit(&mut self, hit: &Hit, tick: u64) {
        let source = self.fighters.get(&hit.source).copied();
        let Some((source, target)) = source.zip(self.fighters.get_mut(&hit.target)) else {
            return;
        };
        let hostile = target.team != source.team;
        if hostile && hit.kind == Kind::Damage && hit.amount > 0 {
            target.hurt_at.get_or_insert(tick);
        }
        let origin = (source.summoned.or(hit.ability.map(Origin::Ability)))
            .or(hit.effect.map(Origin::Effect));
        let counts = self.use_of(source.side, origin.unwrap_or(Origin::Other));
        *match hit.kind {
            Kind::Heal => &mut counts.healing,
            _ if hostile => &mut counts.damage,
            _ => &mut counts.friendly_fire,
        } += f64::from(hit.amount);
    }

    fn death(&mut self, unit: UnitId, killer: Option<UnitId>, view: &View) {
        let victim = self.fighters.get_mut(&unit);
        let Some(victim) = victim.filter(|it| it.summoned.is_none()) else {
            return;
        };
        victim.died_at = view.tick();
        let ticks = victim.hurt_at.take().map_or(0, |hurt| view.tick() - hurt);
        let team = victim.team;
        self.scores.entry(team).or_default().deaths += 1;
        let killer = killer.and_then(|id| self.fighters.get(&id));
        if let Some(killer) = killer.filter(|it| it.team != team) {
            self.scores.entry(killer.team).or_default().kills += 1;
            self.trial.kill_times[killer.side].push(ticks as f64 / f64::from(view.tick_rate()));
        }
    }

    fn conclude(mut self, view: &View) -> Trial {
        for (&id, fighter) in self.fighters.iter().filter(|it| it.1.summoned.is_none()) {
            let stands =
                (view.unit(id)).is_some_and(|it| it.is_alive() || it.respawn_in().is_some());
            let until = if stands { u64::MAX } else { fighter.died_at };
            let score = self.scores.entry(fighter.team).or_default();
            score.stood_until = score.stood_until.max(until);
        }
        let mut add = |side, ability, measure, amount| {
            let key = Key {
                side,
                ability,
                measure,
            };
            *self.trial.sums.entry(key).or_default() += amount;
        };
        let (shares, drawn) = shares_of_win(&self.scores, self.trial.kill_times.len());
        for (side, share) in shares.into_iter().enumerate() {
            let seconds = self.trial.kill_times[side].iter().fold(0.0, |a, b| a + b);
            add(side, None, Measure::WinRate, share);
            add(
                side,
                None,
                Measure::DrawRate,
                f64::from(drawn && share > 0.0),
            );
            add(side, None, Measure::TimeToKill, seconds);
            (USES[1..].iter()).for_each(|&measure| add(side, None, measure, 0.0));
        }
        for score in self.scores.values() {
            add(score.side, None, Measure::Kills, score.kills as f64);
            add(score.side, None, Measure::Deaths, score.deaths as f64);
        }
        for ((side, origin), it) in self.uses {
            let amounts = [it.casts, it.damage, it.friendly_fire, it.healing];
            for (measure, amount) in USES.into_iter().zip(amounts) {
                add(side, Some(origin.name(view.rules())), measure, amount);
                if measure != Measure::Casts {
                    add(side, None, measure, amount);
                }
            }
        }
        self.trial
    }
}

/// Each side's share of the win, and whether more than one has any.
fn shares_of_win(scores: &BTreeMap<Team, Score>, sides: usize) -> (Vec<f64>, bool) {
    let rank = |score: &Score| {
        let stands = score.stood_until == u64::MAX;
        let points = stands.then_some((score.kills, Reverse(score.deaths)));
        (score.stood_until, points)
    };
    let best = scores.values().map(rank).max();
    let mut leaders = vec![0.0; sides];
    for score in scores.values().filter(|score| Some(rank(score)) == best) {
        leaders[score.side] += 1.0;
    }
    let total: f64 = leaders.iter().sum();
    let drawn = !leaders.contains(&total);
    (leaders.iter().map(|teams| teams / total).collect(), drawn)
}
