//! Judges a scenario's `[[expect]]` tables.

use std::collections::VecDeque;
use std::fmt;

use foreshock::content::Query;
use foreshock::{UnitId, World};
use serde::Serialize;

use crate::scenario::{Claim, Count};
use crate::{Roster, Scenario};

/// How one `[[expect]]` came out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Its line in the scenario.
    pub line: usize,
    /// What it expects.
    pub claim: String,
    /// Whether that held.
    pub passed: bool,
    /// If not, what was found: one operand or count each.
    pub found: Vec<String>,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "expected {}", self.claim)?;
        (self.found.iter()).try_for_each(|found| write!(f, "\n    {found}"))
    }
}

#[derive(Debug)]
pub(crate) struct Expectations {
    /// The tick and index of each `that` still to come, in order.
    agenda: VecDeque<(u64, usize)>,
    verdicts: Vec<Verdict>,
}

impl Expectations {
    pub fn new(scenario: &Scenario, roster: &Roster) -> Self {
        let expectations = scenario.expectations.iter().enumerate();
        let due = expectations.filter_map(|(index, expectation)| match expectation.claim {
            Claim::That { time, .. } => Some((
                roster.timeline().tick_at(time.unwrap_or(scenario.duration)),
                index,
            )),
            Claim::Seen { .. } => None,
        });
        let mut agenda: Vec<_> = due.collect();
        agenda.sort_unstable();
        Self {
            agenda: agenda.into(),
            verdicts: Vec::new(),
        }
    }

    /// Judges what is due after the tick that has just run.
    pub fn after_tick(&mut self, scenario: &Scenario, roster: &Roster, world: &World) {
        let now = world.tick().min(roster.timeline().end);
        while let Some((_, index)) = self.agenda.pop_front_if(|due| due.0 <= now) {
            self.rule(scenario, index, |formula, groups| {
                evaluate(formula, groups, scenario, roster, world)
            });
        }
    }

    fn rule(
        &mut self,
        scenario: &Scenario,
        index: usize,
        test: impl Fn(&str, &[usize]) -> Result<(), Vec<String>>,
    ) {
        let expectation = &scenario.expectations[index];
        if let Claim::That {
            formula,
            groups,
            time,
        } = &expectation.claim
        {
            let result = test(formula, groups);
            self.verdicts.push(Verdict {
                line: expectation.line,
                claim: format!("`{formula}` at {:?}", time.unwrap_or(scenario.duration)),
                passed: result.is_ok(),
                found: result.err().unwrap_or_default(),
            });
        }
    }

    /// Judges the rest. `seen` gives what the players of a group were shown.
    pub fn conclude(
        &mut self,
        scenario: &Scenario,
        seen: impl Fn(usize, &Count) -> u64,
    ) -> Vec<Verdict> {
        while let Some((_, index)) = self.agenda.pop_front() {
            let ended = format!("the match ended at {:?}", scenario.duration);
            self.rule(scenario, index, |_, _| Err(vec![ended.clone()]));
        }
        for expectation in &scenario.expectations {
            let Claim::Seen { group, counts } = &expectation.claim else {
                continue;
            };
            let show = |count: &Count, value| match count {
                Count::Cue(name) => format!("cues.{name} = {value}"),
                _ => format!("{} = {value}", count.key()),
            };
            let wrong = |(count, value): &&(Count, u64)| seen(*group, count) != *value;
            let wrong: Vec<_> = counts.iter().filter(wrong).collect();
            let passed = wrong.is_empty();
            let claimed = if passed {
                counts.iter().collect()
            } else {
                wrong
            };
            let cues = claimed
                .iter()
                .map(|c| &c.0)
                .filter(|c| matches!(c, Count::Cue(_)));
            let found = Count::NUMBERS
                .iter()
                .chain(cues)
                .map(|c| show(c, seen(*group, c)));
            let found = found.collect::<Vec<_>>().join(", ");
            let claims: Vec<_> = claimed.iter().map(|(count, n)| show(count, *n)).collect();
            let name = scenario.groups[*group].name.as_deref().unwrap_or_default();
            self.verdicts.push(Verdict {
                line: expectation.line,
                claim: format!("{name} to see {}", claims.join(", ")),
                passed,
                found: if passed { Vec::new() } else { vec![found] },
            });
        }
        self.verdicts.sort_by_key(|verdict| verdict.line);
        std::mem::take(&mut self.verdicts)
    }
}

/// Compiles the formula afresh, as the rules may have been reloaded. It fails with its operands.
fn evaluate(
    formula: &str,
    groups: &[usize],
    scenario: &Scenario,
    roster: &Roster,
    world: &World,
) -> Result<(), Vec<String>> {
    let named = (groups.iter())
        .filter_map(|&group| Some((scenario.groups[group].unit_name()?, roster.units(group)[0])));
    let (names, units): (Vec<&str>, Vec<UnitId>) = named.unzip();
    let query =
        Query::compile(world.rules(), formula, &names).map_err(|error| vec![error.message])?;
    if world.evaluate(&query, &units) != 0.0 {
        return Ok(());
    }
    let show = |(text, operand): (&str, &Query)| match world.evaluate(operand, &units) {
        value if operand.is_condition() => format!("{text} = {}", value != 0.0),
        value => format!("{text} = {value}"),
    };
    Err(query.operands().map(show).collect())
}
