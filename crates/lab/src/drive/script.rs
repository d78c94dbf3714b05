//! Plays a unit's `[[input]]` tables.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};

use foreshock::{AbilityId, Controls, Input, PartView, Refusal, UnitId, View};

use crate::Timeline;
use crate::scenario::{Line, Mark};

#[derive(Clone, Debug)]
pub(crate) struct Script {
    timeline: Timeline,
    /// Each line of the script, with the unit that it aims at.
    lines: Vec<(Line, Option<UnitId>)>,
    /// The tick, line and repeat of what is next on each line.
    agenda: BinaryHeap<Reverse<(u64, usize, u32)>>,
    /// The line and repeat of presses that are due. An input carries one press, so they take turns,
    /// each with its own aim.
    presses: VecDeque<(usize, u32)>,
    releases: Vec<(AbilityId, u64)>,
    following: Option<UnitId>,
    /// The part of that unit which it aims at.
    part: Option<String>,
    /// The line, repeat and ability of the press in the input being made.
    pressed: Option<(usize, u32, AbilityId)>,
    /// For each line, the first repeat that came when its ability could not be cast.
    refused: BTreeMap<usize, (u32, Refusal)>,
}

impl Script {
    /// `unit_of` gives the unit of a group that a line aims at.
    pub fn new(lines: &[Line], timeline: Timeline, unit_of: impl Fn(usize) -> UnitId) -> Self {
        let target = |line: &Line| match line.aim {
            Some(Mark::Group(group)) => Some(unit_of(group)),
            _ => None,
        };
        let first = |(index, line): (_, &Line)| Reverse((timeline.tick_at(line.time), index, 0));
        Self {
            timeline,
            lines: lines
                .iter()
                .map(|line| (line.clone(), target(line)))
                .collect(),
            agenda: lines.iter().enumerate().map(first).collect(),
            presses: VecDeque::new(),
            releases: Vec::new(),
            following: None,
            part: None,
            pressed: None,
            refused: BTreeMap::new(),
        }
    }

    /// The same script, without the presses that were due by `tick`.
    pub fn after(mut self, tick: u64) -> Self {
        let next = |Reverse((due, index, _)): Reverse<(u64, usize, u32)>| {
            let line = &self.lines[index].0;
            if line.press.is_none() || due > tick {
                return Some(Reverse((due, index, 0)));
            };
            let repeats = (1..line.times).map(|repeat| {
                (
                    self.timeline.tick_at(line.time + line.every * repeat),
                    index,
                    repeat,
                )
            });
            repeats.map(Reverse).find(|it| it.0.0 > tick)
        };
        self.agenda = self.agenda.drain().filter_map(next).collect();
        self
    }

    pub fn drive(&mut self, view: &View, tick: u64, controls: &mut Controls) {
        for (ability, _) in self.releases.extract_if(.., |release| release.1 <= tick) {
            controls.release(ability);
        }
        while let Some(&Reverse((due, index, repeat))) = self.agenda.peek()
            && due <= tick
        {
            self.agenda.pop();
            let line = &self.lines[index].0;
            // A press repeats without its `move`, so that other lines can steer meanwhile.
            if repeat == 0 || line.press.is_none() {
                controls.movement = line.movement.unwrap_or(controls.movement);
                controls.crouch = line.crouch.unwrap_or(controls.crouch);
            }
            if line.jump {
                controls.jump();
            }
            match line.press {
                Some(_) => self.presses.push_back((index, repeat)),
                None => {
                    self.aim(index, controls);
                    // Repeats that fall in one tick would all do the same.
                    let skipped = (repeat..).find(|repeat| {
                        self.next_repeat(index, *repeat)
                            .is_none_or(|next| next > tick)
                    });
                    self.schedule(index, skipped.unwrap_or(repeat));
                }
            }
        }
        if let Some((index, repeat)) = self.presses.pop_front() {
            self.aim(index, controls);
            self.press(view, index, repeat, controls);
        }
        if let Some(unit) = self.following.and_then(|unit| view.unit(unit)) {
            let is_wanted =
                |it: &PartView| self.part.as_deref() == Some(view.rules().name(it.part));
            let part = unit.parts().find(is_wanted);
            controls.aim = Some(part.map_or(unit.centre(), |it| it.centre()));
        }
    }

    /// Takes note if the press in `input`, which follows a [`drive`](Self::drive), cannot be cast.
    pub fn review(&mut self, view: &View, unit: UnitId, input: &Input) {
        if let Some((index, repeat, ability)) = self.pressed.take()
            && let Some(Err(refusal)) = view.unit(unit).map(|me| me.can_cast(ability, input))
        {
            self.refused.entry(index).or_insert((repeat, refusal));
        }
    }

    /// Describes, for each line, the first press that was too late or could not be cast at once.
    pub fn vain_presses(&self) -> impl Iterator<Item = String> {
        let lines = self.lines.iter().enumerate();
        lines.filter_map(|(index, (line, _))| {
            let (press, mut time) = (line.press.as_ref()?, line.time);
            let reason = if self.timeline.tick_at(time) > self.timeline.end {
                "the match is over".to_owned()
            } else {
                let &(repeat, refusal) = self.refused.get(&index)?;
                time += line.every * repeat;
                refusal.to_string()
            };
            let (ability, seconds) = (&press.ability, time.as_secs_f64());
            Some(format!(
                "could not cast `{ability}` at {seconds}s: {reason}"
            ))
        })
    }

    fn aim(&mut self, index: usize, controls: &mut Controls) {
        let (line, target) = &self.lines[index];
        if let Some(mark) = line.aim {
            (self.following, controls.target) = (*target, *target);
            self.part.clone_from(&line.part);
            if let Mark::Point(point) = mark {
                controls.aim = Some(point);
            }
        }
    }

    /// The tick of the repeat after this one, if there is one.
    fn next_repeat(&self, index: usize, repeat: u32) -> Option<u64> {
        let line = &self.lines[index].0;
        (repeat + 1 < line.times)
            .then(|| self.timeline.tick_at(line.time + line.every * (repeat + 1)))
    }

    fn schedule(&mut self, index: usize, repeat: u32) {
        let next = self.next_repeat(index, repeat);
        self.agenda
            .extend(next.map(|tick| Reverse((tick, index, repeat + 1))));
    }

    fn press(&mut self, view: &View, index: usize, repeat: u32, controls: &mut Controls) {
        self.schedule(index, repeat);
        let line = &self.lines[index].0;
        let Some(press) = &line.press else { return };
        let time = line.time + line.every * repeat;
        // A reload may have taken the ability away.
        let Some(ability) = view.rules().find(&press.ability) else {
            return;
        };
        self.pressed = Some((index, repeat, ability));
        self.releases.retain(|release| release.0 != ability);
        if press.hold.is_zero() {
            controls.tap(ability);
        } else {
            controls.press(ability);
            (self.releases).push((ability, self.timeline.tick_at(time + press.hold)));
        }
    }
}
