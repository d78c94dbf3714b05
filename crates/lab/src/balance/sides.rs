//! Sorts a scenario's spawns into the sides that results are given for.

use std::collections::BTreeMap;

use super::{Figures, Side};
use crate::Group;

#[derive(Debug, Default, PartialEq)]
pub struct Sides {
    /// With no figures yet.
    pub list: Vec<Side>,
    /// The side of each group.
    pub by_group: Vec<usize>,
}

impl Sides {
    pub fn of(groups: &[Group]) -> Self {
        let mut members: Vec<Vec<&Group>> = Vec::new();
        let (mut by_team, mut by_group) = (BTreeMap::new(), Vec::new());
        for group in groups {
            let next = members.len();
            let side = (group.team).map_or(next, |team| *by_team.entry(team).or_insert(next));
            members.resize(next.max(side + 1), Vec::new());
            members[side].push(group);
            by_group.push(side);
        }
        let teams = |side: &[&Group]| side[0].team.map_or(side[0].count, |_| 1);
        let all_teams: usize = members.iter().map(|side| teams(side)).sum();
        let mut uses = BTreeMap::<_, usize>::new();
        (members.iter()).for_each(|side| *uses.entry(name(side)).or_default() += 1);
        let describe = |(side, number): (&Vec<&Group>, usize)| Side {
            name: match (name(side), side[0].team) {
                (name, _) if uses[&name] == 1 => name,
                (name, Some(team)) => format!("{name} (team {team})"),
                (name, None) => format!("{name} (side {number})"),
            },
            units: side.iter().map(|group| group.count).sum(),
            dummy: false,
            even_rate: teams(side) as f64 / all_teams as f64,
            figures: Figures::new(),
            abilities: Vec::new(),
            effects: Vec::new(),
            resources: Vec::new(),
        };
        let list = members.iter().zip(1..).map(describe).collect();
        Self { list, by_group }
    }

    /// The list with its dummies marked, and their even share of the wins given to the rest.
    pub fn with_dummies(&self, dummies: &[bool]) -> Vec<Side> {
        let mut list = self.list.clone();
        let idle = list.iter().zip(dummies).filter(|it| *it.1);
        let rest = 1.0 - idle.map(|it| it.0.even_rate).sum::<f64>();
        for (side, &dummy) in list.iter_mut().zip(dummies) {
            (side.dummy, side.even_rate) = (dummy, if dummy { 0.0 } else { side.even_rate / rest });
        }
        list
    }
}

fn name(side: &[&Group]) -> String {
    match (side, side[0].team) {
        ([_, _, ..], Some(team)) => format!("team {team}"),
        _ => side[0].name.as_ref().unwrap_or(&side[0].unit).clone(),
    }
}
