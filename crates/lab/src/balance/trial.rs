//! Plays one match with no network, and measures it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foreshock::ledger::Kind;
use foreshock::{
    AbilityId, EffectTypeId, Event, Hit, Limit, Rules, Team, UnitId, UnitTypeId, View,
};
use rustc_hash::FxHashMap;

use super::results::Subject;
use super::series::Sample;
use super::sides::Sides;
use super::upkeep::Upkeep;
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

/// Identifies a figure.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub side: usize,
    pub subject: Subject,
    pub measure: Measure,
}

pub struct Trial {
    sums: BTreeMap<Key, f64>,
    /// The seconds that each kill took, by side.
    kill_times: Vec<Vec<f64>>,
    /// By side, whether nothing drove it and it dealt no damage.
    pub dummies: Vec<bool>,
    /// Whether there was a win to be had, which there is not against dummies alone.
    is_contest: bool,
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
        let mut scorer = Scorer::new(scenario, &stage, sides);
        let mut upkeep = Upkeep::new(&mut stage, sides);
        let mut ticks = 0;
        while !stage.is_over() {
            upkeep.before_tick(&stage.world.view());
            stage.step();
            upkeep.after_tick(&stage.world);
            for event in stage.world.events() {
                scorer.note(event, &stage.world.view());
            }
            ticks += 1;
            if ticks % STRIDE == 0 {
                played(STRIDE);
            }
        }
        played(ticks % STRIDE);
        Ok(scorer.conclude(&stage.world.view(), &upkeep))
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
                Measure::WinRate | Measure::DrawRate => {
                    f64::from(self.is_contest && !self.dummies[key.side])
                }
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
    fn name(self, rules: &Rules) -> Subject {
        let (name, credit) = match self {
            Self::Ability(id) => (rules.name(id), Credit::Ability),
            Self::Summon(id) => (rules.name(id), Credit::Summon),
            Self::Effect(id) => (rules.name(id), Credit::Effect),
            Self::Other => ("other", Credit::Other),
        };
        Subject::Ability(name.to_owned(), credit)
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
    fn new(scenario: &Scenario, stage: &Stage, sides: &Sides) -> Self {
        let mut scorer = Self {
            fighters: FxHashMap::default(),
            scores: BTreeMap::new(),
            uses: BTreeMap::new(),
            trial: Trial {
                sums: BTreeMap::new(),
                kill_times: vec![Vec::new(); sides.list.len()],
                dummies: vec![true; sides.list.len()],
                is_contest: true,
                overrun: None,
                limits: BTreeSet::new(),
            },
        };
        let view = stage.world.view();
        for (group, &side) in sides.by_group.iter().enumerate() {
            let units = stage.roster.units(group).iter();
            let group = &scenario.groups[group];
            let is_driven = group.bot.is_some() || !group.script.is_empty();
            for unit in units.filter_map(|&unit| view.unit(unit)) {
                let fighter = Fighter {
                    side,
                    team: unit.team(),
                    summoned: None,
                    hurt_at: None,
                    died_at: 0,
                };
                scorer.fighters.insert(unit.id(), fighter);
                scorer.trial.dummies[side] &= !is_driven && unit.bot().is_none();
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
            self.trial.dummies[source.side] = false;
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

    fn conclude(mut self, view: &View, upkeep: &Upkeep) -> Trial {
        for (&id, fighter) in self.fighters.iter().filter(|it| it.1.summoned.is_none()) {
            let stands =
                (view.unit(id)).is_some_and(|it| it.is_alive() || it.respawn_in().is_some());
            let until = if stands { u64::MAX } else { fighter.died_at };
            let score = self.scores.entry(fighter.team).or_default();
            score.stood_until = score.stood_until.max(until);
        }
        let sides = self.trial.kill_times.len();
        let is_rival = |score: &&Score| !self.trial.dummies[score.side];
        let mut rivals: Vec<_> = self.scores.values().filter(is_rival).collect();
        self.trial.is_contest = rivals.len() > 1 || rivals.len() == self.scores.len();
        rivals.retain(|_| self.trial.is_contest);
        let (shares, drawn) = shares_of_win(&rivals, sides);

        let mut add = |side, subject, measure, amount| {
            let key = Key {
                side,
                subject,
                measure,
            };
            *self.trial.sums.entry(key).or_default() += amount;
        };
        for (side, share) in shares.into_iter().enumerate() {
            let seconds = self.trial.kill_times[side].iter().fold(0.0, |a, b| a + b);
            let mut add = |measure, amount| add(side, Subject::Side, measure, amount);
            add(Measure::WinRate, share);
            add(Measure::DrawRate, f64::from(drawn && share > 0.0));
            add(Measure::TimeToKill, seconds);
            add(Measure::Dps, 0.0);
            USES[1..].iter().for_each(|&measure| add(measure, 0.0));
        }
        for score in self.scores.values() {
            add(
                score.side,
                Subject::Side,
                Measure::Kills,
                score.kills as f64,
            );
            add(
                score.side,
                Subject::Side,
                Measure::Deaths,
                score.deaths as f64,
            );
        }
        for ((side, origin), it) in self.uses {
            let amounts = [it.casts, it.damage, it.friendly_fire, it.healing];
            for (measure, amount) in USES.into_iter().zip(amounts) {
                add(side, origin.name(view.rules()), measure, amount);
                if measure != Measure::Casts {
                    add(side, Subject::Side, measure, amount);
                }
            }
            let dps = upkeep.per_second(side, it.damage);
            add(side, Subject::Side, Measure::Dps, dps);
        }
        upkeep.report(view.rules(), add);
        self.trial
    }
}

/// Each side's share of the win, and whether more than one has any.
fn shares_of_win(scores: &[&Score], sides: usize) -> (Vec<f64>, bool) {
    let rank = |score: &Score| {
        let stands = score.stood_until == u64::MAX;
        let points = stands.then_some((score.kills, Reverse(score.deaths)));
        (score.stood_until, points)
    };
    let best = scores.iter().map(|score| rank(score)).max();
    let mut leaders = vec![0.0; sides];
    for score in scores.iter().filter(|score| Some(rank(score)) == best) {
        leaders[score.side] += 1.0;
    }
    let total = leaders.iter().sum::<f64>().max(1.0);
    let drawn = !leaders.contains(&total);
    (leaders.iter().map(|teams| teams / total).collect(), drawn)
}
