//! Follows a world's notes, keeping a story for each open span and for whatever may act later.

use std::collections::{BTreeMap, BTreeSet};
use std::{mem, ptr};

use super::formula::{self, Printer, number};
use super::phrase::{self, Defences};
use super::story::{Line, Story, UnitName};
use crate::ledger::HitId;
use crate::query::context::ReadCx;
use crate::query::hooks::PendingHit;
use crate::query::scope::Scope;
use crate::query::trace::TraceEvent;
use crate::record::Tick;
use crate::rules::defs::Proc;
use crate::rules::formula::Formula;
use crate::rules::step::{Site, Verb};
use crate::state::effect::Effect;
use crate::state::frame::Frame;
use crate::state::ids::Branch;
use crate::state::units::UnitIndex;
use crate::{EffectTypeId, UnitId, World};

/// Lines in one explanation. A hit can set off a hundred thousand steps.
const LINES_MAX: usize = 400;

/// Something that runs steps some time after it was made, and so must keep its story.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    /// A unit's latest cast.
    Cast(UnitId),
    /// By serial.
    Object(u64),
    /// By bearer, type and applier.
    Effect(UnitId, EffectTypeId, Option<UnitId>),
    /// By the id of its path.
    Delay(u64),
}

#[derive(Debug)]
struct Span {
    story: Story,
    kind: SpanKind,
}

#[derive(Debug)]
enum SpanKind {
    /// The running step, and the formulas of its selector and its `if`: those that hold for every
    /// target, and those of one target with its path.
    List {
        site: Site,
        shared: Vec<Line>,
        own: (u64, Vec<Line>),
    },
    /// The object serials before it, and whether the rest of its list should know of it.
    Verb {
        serials: u64,
        binds: bool,
    },
    /// The value that a before-hook was given.
    Proc(Option<f64>),
    Hit(Defences),
}

#[derive(Debug)]
pub(super) struct Trace {
    pub wanted: HitId,
    pub found: Vec<Line>,
    /// While the wanted hit is open, how many spans lie outside it.
    inside: Option<usize>,
    spans: Vec<Span>,
    origins: BTreeMap<Origin, Story>,
    /// The tick and its time, as a heading.
    clock: String,
    /// How many formulas are being worked out inside one another, and what they have read.
    nesting: usize,
    inputs: Vec<String>,
    /// A step's place and text, which are slow to find.
    quotes: BTreeMap<(u16, u32), String>,
}

impl Trace {
    pub fn new(wanted: HitId) -> Self {
        Self {
            wanted,
            found: Vec::new(),
            inside: None,
            spans: Vec::new(),
            origins: BTreeMap::new(),
            clock: String::new(),
            nesting: 0,
            inputs: Vec::new(),
            quotes: BTreeMap::new(),
        }
    }

    pub fn begin_tick(&mut self, world: &World, tick: &Tick) {
        self.clock = format!("{:.3} s, tick {}", tick.seconds, tick.number);
        if !tick.items.packs.is_empty() {
            self.quotes.clear();
        }
        if tick.items.scene.is_some() {
            self.origins.clear();
        } else if tick.number.is_multiple_of(tick.rate.into()) {
            self.forget_the_ended(world);
        }
    }

    fn forget_the_ended(&mut self, world: &World) {
        let state = world.state();
        let objects = state.objects.iter().map(|it| Origin::Object(it.serial));
        let delays = state
            .delays
            .iter()
            .map(|it| Origin::Delay(it.frame.path.id));
        let live: BTreeSet<_> = objects.chain(delays).collect();
        self.origins.retain(|origin, _| match *origin {
            Origin::Cast(unit) => state.units.get(unit).is_some(),
            Origin::Effect(unit, id, _) => {
                state.units.get(unit).is_some_and(|it| it.stacks(id) > 0)
            }
            _ => live.contains(origin),
        });
    }

    pub fn note(&mut self, read: &ReadCx<'_>, note: TraceEvent<'_>) {
        match note {
            TraceEvent::Press(press, frame) => {
                let story = self.heading(Story::default(), phrase::press(read, press, frame));
                self.origins
                    .insert(Origin::Cast(frame.credit.source), story);
            }
            TraceEvent::List(frame) => {
                let kind = SpanKind::List {
                    site: Site::default(),
                    shared: Vec::new(),
                    own: (0, Vec::new()),
                };
                let story = self.story_of(read, frame);
                self.spans.push(Span { story, kind });
            }
            TraceEvent::Step(step) => self.step(read, step.site),
            TraceEvent::Verb(verb, scope) => self.verb(read, verb, scope),
            TraceEvent::Proc(proc, effect, frame) => self.proc(read, proc, effect, frame),
            TraceEvent::Hit(unit_index, attack, scope) => self.hit(read, unit_index, attack, scope),
            TraceEvent::End => self.end(read),
            TraceEvent::Apply(unit_index, effect, frame) => {
                let bearer = read.state.units[unit_index].id;
                let origin = Origin::Effect(bearer, effect, Some(frame.credit.source));
                let story = self.story_of(read, frame);
                self.origins.insert(origin, story);
            }
            TraceEvent::Landing(unit_index) => {
                if let Some(Span {
                    kind: SpanKind::Hit(before),
                    ..
                }) = self.spans.last_mut()
                {
                    *before = Defences::of(read, &read.state.units[unit_index]);
                }
            }
            TraceEvent::Landed(unit_index, hit) => {
                if let Some(Span {
                    kind: SpanKind::Hit(before),
                    ..
                }) = self.spans.last()
                {
                    let after = Defences::of(read, &read.state.units[unit_index]);
                    for text in before.landing(read.rules, hit, &after) {
                        self.add_line(Line { depth: 1, text });
                    }
                }
            }
            TraceEvent::Evaluating => self.nesting += 1,
            TraceEvent::Evaluated(formula, scope, value) => {
                self.evaluated(read, formula, scope, value)
            }
        }
    }

    fn heading(&self, mut story: Story, text: String) -> Story {
        let text = format!("{}: {text}", self.clock);
        story.push(Line { depth: 0, text });
        story
    }

    /// The story that steps in this frame carry on.
    fn story_of(&self, read: &ReadCx<'_>, frame: &Frame) -> Story {
        if let Some(span) = self.spans.last() {
            return span.story.clone();
        }
        let effect = frame.bearer.zip(frame.effect);
        let candidates = [
            Some(Origin::Delay(frame.path.id)),
            effect.map(|(bearer, id)| Origin::Effect(bearer, id, frame.applier)),
            object(read, frame),
            (effect.is_none() && frame.credit.ability.is_some())
                .then_some(Origin::Cast(frame.credit.source)),
        ];
        let story = candidates
            .iter()
            .flatten()
            .find_map(|it| self.origins.get(it));
        self.heading(
            story.cloned().unwrap_or_default(),
            phrase::owner(read.rules, frame),
        )
    }

    /// Adds a line to the open span's story, or inside the wanted hit to the explanation.
    fn add_line(&mut self, line: Line) {
        let Some(outside) = self.inside else {
            return self
                .spans
                .iter_mut()
                .rev()
                .take(1)
                .for_each(|it| it.story.push(line.clone()));
        };
        let indents = |span: &&Span| matches!(span.kind, SpanKind::Proc(_));
        let depth = line.depth + self.spans[outside..].iter().filter(indents).count();
        match self.found.len() {
            ..LINES_MAX => self.found.push(Line { depth, ..line }),
            LINES_MAX => self.found.push(Line {
                depth: 0,
                text: "...".into(),
            }),
            _ => {}
        }
    }

    fn quote(&mut self, read: &ReadCx<'_>, site: Site) -> Line {
        let written = || {
            format!(
                "{}  {}",
                phrase::place(read.rules, site),
                phrase::quote(read.rules, site)
            )
        };
        let text = self
            .quotes
            .entry((site.file, site.line))
            .or_insert_with(written);
        Line {
            depth: 1,
            text: text.trim_end().into(),
        }
    }

    /// Before the wanted hit, a step is quoted only once it acts. Inside the hit every step is, since
    /// a failed condition explains something too.
    fn step(&mut self, read: &ReadCx<'_>, next: Site) {
        if self.inside.is_some() {
            let line = self.quote(read, next);
            self.add_line(line);
        } else if let Some(Span {
            kind: SpanKind::List { site, shared, own },
            ..
        }) = self.spans.last_mut()
        {
            *site = next;
            shared.clear();
            own.1.clear();
        }
    }

    fn verb(&mut self, read: &ReadCx<'_>, verb: &Verb, scope: &Scope<'_>) {
        let mut story = self.story_of(read, scope.frame);
        if self.inside.is_none()
            && let Some(Span {
                kind: SpanKind::List { site, shared, own },
                ..
            }) = self.spans.last()
        {
            let own = own.1.iter().filter(|_| own.0 == scope.path.id);
            let workings: Vec<_> = shared.iter().chain(own).cloned().collect();
            story.push(self.quote(read, *site));
            workings.into_iter().for_each(|line| story.push(line));
        }
        let later = match verb {
            Verb::Delay { .. } => Some(Origin::Delay(scope.path.branch(Branch::Nested, 0u32).id)),
            Verb::Redirect { take: true, .. } => object(read, scope.frame),
            _ => None,
        };
        self.origins
            .extend(later.map(|origin| (origin, story.clone())));
        let kind = SpanKind::Verb {
            serials: read.state.objects.serials,
            binds: matches!(verb, Verb::Let(..)),
        };
        self.spans.push(Span { story, kind });
        if matches!(verb, Verb::Cancel(_)) {
            self.add_line(Line {
                depth: 2,
                text: "cancelled".into(),
            });
        }
    }

    fn proc(&mut self, read: &ReadCx<'_>, proc: Proc, effect: &Effect, frame: &Frame) {
        let text = phrase::proc(read.rules, proc, effect, frame);
        let cast = self.origins.get(&Origin::Cast(frame.credit.source));
        let story = match self.spans.last() {
            Some(span) => span.story.clone(),
            None => cast
                .filter(|_| proc == Proc::Ability)
                .cloned()
                .unwrap_or_default(),
        };
        if self.inside.is_some() {
            self.add_line(Line {
                depth: 1,
                text: text.clone(),
            });
        }
        self.spans.push(Span {
            story: self.heading(story, text),
            kind: SpanKind::Proc(frame.pending.map(|_| read.locals.pending)),
        });
    }

    fn hit(
        &mut self,
        read: &ReadCx<'_>,
        unit_index: UnitIndex,
        attack: &PendingHit,
        scope: &Scope<'_>,
    ) {
        let (target, story) = (
            &read.state.units[unit_index],
            self.story_of(read, scope.frame),
        );
        let wanted = self.inside.is_none()
            && (target.is_alive()
                || read
                    .overkill_capsule(target, scope.frame.viewpoint)
                    .is_some())
            && scope.path.to(target.id).hit_id(scope.source()) == self.wanted;
        if wanted {
            self.found = story.lines();
            self.inside = Some(self.spans.len());
        }
        self.spans.push(Span {
            story,
            kind: SpanKind::Hit(Defences::default()),
        });
        if wanted {
            let text = format!(
                "The hit on {} starts at {}",
                UnitName(target.id),
                number(attack.amount)
            );
            self.add_line(Line { depth: 0, text });
            self.add_line(Line {
                depth: 1,
                text: phrase::rewind(read, target, scope.frame),
            });
        }
        if let Some(id) = attack.damage_type.filter(|_| wanted) {
            let place = phrase::place(read.rules, read.rules.damage_types[id].site);
            self.add_line(Line {
                depth: 1,
                text: format!("{place}  [damage.{}]", read.rules.name(id)),
            });
        }
    }

    fn end(&mut self, read: &ReadCx<'_>) {
        if let Some(Span {
            kind: SpanKind::Proc(Some(given)),
            ..
        }) = self.spans.last()
        {
            let text = match (number(*given), number(read.locals.pending)) {
                (given, left) if given == left => format!("leaves it at {given}"),
                (given, left) => format!("changes it from {given} to {left}"),
            };
            self.add_line(Line { depth: 1, text });
        }
        let Some(span) = self.spans.pop() else { return };
        if self.inside == Some(self.spans.len()) {
            self.inside = None;
        }
        if let SpanKind::Verb { serials, binds } = span.kind {
            for serial in serials + 1..=read.state.objects.serials {
                self.origins
                    .entry(Origin::Object(serial))
                    .or_insert_with(|| span.story.clone());
            }
            if let Some(list) = self.spans.last_mut().filter(|_| binds) {
                list.story = span.story;
            }
        }
    }

    fn evaluated(&mut self, read: &ReadCx<'_>, formula: &Formula, scope: &Scope<'_>, value: f64) {
        self.nesting -= 1;
        if self.spans.is_empty() {
            return;
        }
        if self.nesting > 0 {
            if formula::is_input(formula) {
                let input = phrase::input(read, formula, scope, value);
                let is_roll = matches!(formula, Formula::Roll(..) | Formula::Chance(..));
                if is_roll || !self.inputs.contains(&input) {
                    self.inputs.push(input);
                }
            }
            return;
        }
        let text = match formula {
            Formula::Stat(..) => phrase::input(read, formula, scope, value),
            _ => format!(
                "{} = {}",
                Printer(read.rules).text(formula),
                formula::value(read.rules, formula, value)
            ),
        };
        let text = format!("{}{text}", purpose(read, formula, scope));
        let inputs = mem::take(&mut self.inputs)
            .into_iter()
            .map(|text| Line { depth: 3, text });
        self.add_workings([Line { depth: 2, text }].into_iter().chain(inputs), scope);
    }

    fn add_workings(&mut self, lines: impl Iterator<Item = Line>, scope: &Scope<'_>) {
        match self.spans.last_mut().filter(|_| self.inside.is_none()) {
            Some(Span {
                kind: SpanKind::List { shared, own, .. },
                ..
            }) => {
                if scope.selected.is_none() {
                    // A fan of rays has workings for each, which would bury the rest.
                    return shared.extend(lines.take(16usize.saturating_sub(shared.len())));
                }
                if own.0 != scope.path.id {
                    *own = (scope.path.id, Vec::new());
                }
                own.1.extend(lines);
            }
            _ => lines.for_each(|line| self.add_line(line)),
        }
    }
}

fn object(read: &ReadCx<'_>, frame: &Frame) -> Option<Origin> {
    let object = read.state.objects.iter().nth(frame.object? as usize)?;
    Some(Origin::Object(object.serial))
}

/// Tells a damage type's two formulas from a step's.
fn purpose(read: &ReadCx<'_>, formula: &Formula, scope: &Scope<'_>) -> &'static str {
    let is_it = |known: &Option<Formula>| known.as_ref().is_some_and(|it| ptr::eq(it, formula));
    match scope
        .frame
        .cause
        .damage_type
        .map(|id| &read.rules.damage_types[id])
    {
        Some(def) if is_it(&def.crit) => "crit: ",
        Some(def) if is_it(&def.formula) => "formula: ",
        _ => "",
    }
}
