//! The combat log: what happened, in names that need no rules to read.

use std::fmt;
use std::sync::Arc;

use super::format::{self, Command, Event, Point, Unit};
use super::names::{Labels, Names, printable};
use crate::ledger::{HitId, Outcome};

/// One line of the log. `Display` gives it as a sentence, whose wording may change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// What happened.
    pub kind: EntryKind,
    /// The label of the unit that did it.
    pub source: Option<Arc<str>>,
    /// The label of the unit that it happened to.
    pub target: Option<Arc<str>>,
    /// The ability that was pressed or cast, or that a hit goes back to.
    pub ability: Option<Arc<str>>,
    /// The effect whose hook dealt a hit.
    pub effect: Option<Arc<str>>,
    /// For damage and healing.
    pub hit: Option<LoggedHit>,
    /// Whatever else there is to say, in words.
    pub detail: Option<Box<str>>,
}

/// The number of an [`Entry`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoggedHit {
    /// The id that the players' clients knew it by.
    pub id: HitId,
    /// What reached the shields, overkill included.
    pub amount: u32,
    /// The step's `type`.
    pub damage_type: Option<Arc<str>>,
    /// Whether it was a crit, or the target immune.
    pub outcome: Outcome,
    /// The name that a `cancel` step gave it, such as `dodged`.
    pub cancelled_as: Option<Arc<str>>,
    /// Whether it took the target's last health.
    pub fatal: bool,
}

/// The kinds of [`Entry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum EntryKind {
    /// A new world began.
    Scene,
    /// The content changed.
    Reload,
    /// The host made `target`.
    Spawn,
    /// The host changed `target`. Poses are left out.
    Command,
    /// `source` pressed `ability`, whether or not a cast came of it.
    Press,
    /// `source` completed a cast of `ability`.
    Cast,
    /// `source` damaged `target`.
    Damage,
    /// `source` healed `target`.
    Heal,
    /// `target` died, and `source` is the killer.
    Death,
    /// `target` lives again.
    Revival,
    /// `source` summoned `target`.
    Summon,
    /// `target` left the world.
    Removal,
    /// A chain of steps was stopped at its limit.
    Overrun,
    /// One of the engine's limits was reached, by `source` if there is one. `detail` is its name.
    Limit,
    /// `source` hit `target`, which was alive on its screen but dead already. Nothing changed.
    Overkill,
}

impl EntryKind {
    /// The variant's name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scene => "scene",
            Self::Reload => "reload",
            Self::Spawn => "spawn",
            Self::Command => "command",
            Self::Press => "press",
            Self::Cast => "cast",
            Self::Damage => "damage",
            Self::Heal => "heal",
            Self::Death => "death",
            Self::Revival => "revival",
            Self::Summon => "summon",
            Self::Removal => "removal",
            Self::Overrun => "overrun",
            Self::Limit => "limit",
            Self::Overkill => "overkill",
        }
    }
}

impl Entry {
    pub(super) fn new(kind: EntryKind) -> Self {
        Self {
            kind,
            source: None,
            target: None,
            ability: None,
            effect: None,
            hit: None,
            detail: None,
        }
    }

    pub(super) fn with_detail(mut self, detail: String) -> Self {
        self.detail = Some(detail.into());
        self
    }

    fn write_hit(&self, hit: &LoggedHit, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match (self.kind, hit.outcome) {
            (EntryKind::Heal, _) => "heals",
            (_, Outcome::Crit) => "crits",
            _ => "hits",
        };
        write!(
            f,
            "{} {verb} {} for {}",
            text(&self.source),
            text(&self.target),
            hit.amount
        )?;
        if let Some(damage_type) = &hit.damage_type {
            write!(f, " {damage_type}")?;
        }
        match (&self.ability, &self.effect) {
            (Some(ability), Some(effect)) if ability != effect => {
                write!(f, " with {effect} from {ability}")?
            }
            (Some(cause), _) | (_, Some(cause)) => write!(f, " with {cause}")?,
            (None, None) => {}
        }
        let remarks = [
            (
                self.kind == EntryKind::Heal && hit.outcome == Outcome::Crit,
                "a crit",
            ),
            (
                hit.outcome == Outcome::Immune,
                hit.cancelled_as.as_deref().unwrap_or("immune"),
            ),
            (hit.fatal, "fatal"),
            (self.kind == EntryKind::Overkill, "overkill"),
        ];
        remarks
            .iter()
            .filter(|it| it.0)
            .try_for_each(|it| write!(f, ", {}", it.1))
    }
}

fn text(name: &Option<Arc<str>>) -> &str {
    name.as_deref().unwrap_or_default()
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (source, target, ability) =
            (text(&self.source), text(&self.target), text(&self.ability));
        let detail = self.detail.as_deref().unwrap_or_default();
        match self.kind {
            EntryKind::Scene => write!(f, "a scene begins: {detail}"),
            EntryKind::Reload => write!(f, "the content is reloaded"),
            EntryKind::Spawn => write!(f, "{target} enters: {detail}"),
            EntryKind::Command => write!(f, "the host, on {target}: {detail}"),
            EntryKind::Press if detail.is_empty() => write!(f, "{source} presses {ability}"),
            EntryKind::Press => write!(f, "{source} presses {ability}, {detail}"),
            EntryKind::Cast => write!(f, "{source} casts {ability}"),
            EntryKind::Damage | EntryKind::Heal | EntryKind::Overkill => {
                self.hit.iter().try_for_each(|hit| self.write_hit(hit, f))
            }
            EntryKind::Death if self.source.is_none() => write!(f, "{target} dies"),
            EntryKind::Death => write!(f, "{target} dies, killed by {source}"),
            EntryKind::Revival => write!(f, "{target} lives again"),
            EntryKind::Summon => write!(f, "{source} summons {target}"),
            EntryKind::Removal => write!(f, "{target} leaves"),
            EntryKind::Overrun => f.write_str(detail),
            EntryKind::Limit if self.source.is_none() => {
                write!(f, "the limit `{detail}` is reached")
            }
            EntryKind::Limit => write!(f, "{source} reaches the limit `{detail}`"),
        }
    }
}

/// A point, to the centimetre.
pub(super) struct PointText(pub Point);

impl fmt::Display for PointText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.0;
        write!(f, "({x:.2}, {y:.2}, {z:.2})")
    }
}

pub(super) fn ticks(count: u64) -> String {
    format!("{count} tick{}", if count == 1 { "" } else { "s" })
}

pub(super) fn event(event: &Event, names: &Names, label: impl Fn(Unit) -> Arc<str>) -> Entry {
    let between = |kind, source: Option<Unit>, target: Option<Unit>| Entry {
        source: source.map(&label),
        target: target.map(&label),
        ..Entry::new(kind)
    };
    let number = |kind, hit: &format::Hit| Entry {
        ability: hit.ability.map(|it| names.get(it)),
        effect: hit.effect.map(|it| names.get(it)),
        hit: Some(LoggedHit {
            id: HitId(hit.id),
            amount: hit.amount,
            damage_type: hit.damage_type.map(|it| names.get(it)),
            outcome: match hit.outcome {
                format::Outcome::Normal => Outcome::Normal,
                format::Outcome::Crit => Outcome::Crit,
                format::Outcome::Immune | format::Outcome::Cancelled(_) => Outcome::Immune,
            },
            cancelled_as: match hit.outcome {
                format::Outcome::Cancelled(name) => Some(names.get(name)),
                _ => None,
            },
            fatal: hit.fatal,
        }),
        ..between(kind, Some(hit.source), Some(hit.target))
    };
    match *event {
        Event::Damage(ref hit) => number(EntryKind::Damage, hit),
        Event::Overkill(ref hit) => number(EntryKind::Overkill, hit),
        Event::Heal(ref hit) => number(EntryKind::Heal, hit),
        Event::Cast(unit, ability) => Entry {
            ability: Some(names.get(ability)),
            ..between(EntryKind::Cast, Some(unit), None)
        },
        Event::Died(unit, killer) => between(EntryKind::Death, killer, Some(unit)),
        Event::Revived(unit) => between(EntryKind::Revival, None, Some(unit)),
        Event::Summoned { unit, by, .. } => between(EntryKind::Summon, Some(by), Some(unit)),
        Event::Removed(unit) => between(EntryKind::Removal, None, Some(unit)),
        Event::Overrun(ref text) => Entry::new(EntryKind::Overrun).with_detail(printable(text)),
        Event::LimitReached(limit, unit) => {
            between(EntryKind::Limit, unit, None).with_detail(names.get(limit).to_string())
        }
    }
}

pub(super) fn press(
    unit: Unit,
    input: &format::Input,
    names: &Names,
    labels: &Labels,
) -> Option<Entry> {
    Some(Entry {
        ability: Some(names.get(input.press?)),
        source: Some(labels.get(unit)),
        detail: (input.late > 0).then(|| format!("{} late", ticks(input.late)).into()),
        ..Entry::new(EntryKind::Press)
    })
}

/// `None` for a command that is too frequent to list, or that an event reports anyway.
pub(super) fn command(
    unit: Unit,
    command: &Command,
    names: &Names,
    labels: &Labels,
) -> Option<Entry> {
    let name = |name| names.get(name);
    let detail = match *command {
        Command::Adapt | Command::Pose(..) | Command::Unpose | Command::Remove => return None,
        Command::Spawn(ref spawn) => {
            let (unit_type, at) = (name(spawn.unit_type), PointText(spawn.position));
            format!("{unit_type}, team {}, at {at}", spawn.team)
        }
        Command::Possess(true) => "hands it to a player".into(),
        Command::Possess(false) => "takes it back from its player".into(),
        Command::SetStat(stat, None) => format!("resets {}", name(stat)),
        Command::SetStat(what, Some(value)) | Command::SetResource(what, value) => {
            format!("sets {} to {value}", name(what))
        }
        Command::Learn(ability) => format!("grants {}", name(ability)),
        Command::Forget(ability) => format!("takes away {}", name(ability)),
        Command::Apply { effect, stacks, .. } => format!("applies {} x{stacks}", name(effect)),
        Command::RemoveEffect(effect) => format!("removes {}", name(effect)),
        Command::Teleport(feet) => format!("teleports it to {}", PointText(feet)),
        Command::Ride(carrier, _) => format!("seats it on {}", labels.get(carrier)),
        Command::SetTeam(team) => format!("moves it to team {team}"),
        Command::SetRelation(other, relation) => {
            let relation = relation.map_or("as their teams are".into(), |it| {
                format!("{it:?}").to_lowercase()
            });
            format!("makes it and {} {relation}", labels.get(other))
        }
        Command::Dismount => "ends its ride".into(),
        Command::SetHome(feet) => format!("moves its home to {}", PointText(feet)),
        Command::Import(_) => "restores a saved unit".into(),
        Command::Fire { event, .. } => format!("fires {}", name(event)),
    };
    let kind = match command {
        Command::Spawn(_) => EntryKind::Spawn,
        _ => EntryKind::Command,
    };
    let target = Some(labels.get(unit));
    Some(
        Entry {
            target,
            ..Entry::new(kind)
        }
        .with_detail(detail),
    )
}
