//! Carries a running world over to new content.

use std::sync::Arc;

use super::World;
use crate::rules::Rules;
use crate::rules::formula::Type;
use crate::rules::table::{AbilityId, Definition, EffectTypeId, LetId, ResourceId, UnitTypeId};
use crate::state::State;
use crate::state::captures::Captures;
use crate::state::codec::{StateCodec, StateReader, StateWriter};
use crate::state::command::QueuedCommand;
use crate::state::credit::ProcChain;
use crate::state::effect::{Effect, Lifetime};
use crate::state::object::Object;
use crate::state::time::Quantity;
use crate::state::unit::{Body, Pool, Unit};
use crate::state::units::UnitIndex;

/// New content that a running world cannot take. The old content stays.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReloadError {
    /// A unit in the world is of a type that the new content lacks.
    #[error("`unit.{0}` is in the match, but not in the new content")]
    UnitTypeGone(String),
    /// A spawn or command has been given since the last step, with ids of the old content, or a
    /// spawn's effects wait for [`starts_at`](crate::Spawn::starts_at). Try again after a step.
    #[error("commands are waiting for the next step")]
    CommandsWaiting,
}

/// Turns ids of the old content into ids of the new, by their names.
#[derive(Clone, Copy)]
pub(crate) struct Translation<'a> {
    pub old: &'a Rules,
    pub new: &'a Rules,
}

/// Writes state with the new content's ids. Reading it back gives the translated value.
struct TranslatingWriter<'a>(Translation<'a>, Vec<u64>);

impl StateWriter for TranslatingWriter<'_> {
    fn word(&mut self, word: u64) {
        self.1.push(word);
    }

    fn definition<I: Definition>(&mut self, id: I) {
        self.word(self.0.id(id).map_or(u64::MAX, |id| id.index() as u64));
    }

    fn proc_chain(&mut self, proc_chain: ProcChain) {
        let moved = ProcChain::of(proc_chain.effects().filter_map(|id| self.0.id(id)));
        self.1.extend(moved.0);
    }
}

impl<'a> Translation<'a> {
    pub fn id<I: Definition>(&self, id: I) -> Option<I> {
        self.new.find(self.old.name(id))
    }

    fn words(self, put: impl FnOnce(&mut TranslatingWriter<'a>)) -> Vec<u64> {
        let mut writer = TranslatingWriter(self, Vec::new());
        put(&mut writer);
        writer.1
    }

    /// `None` if its definition has gone.
    fn value<T: StateCodec>(self, value: &T) -> Option<T> {
        let words = &self.words(|writer| value.put(writer));
        StateReader {
            words,
            rules: self.new,
        }
        .take()
        .ok()
    }

    /// Each list has the names and the types that a definition captures. A value whose type has
    /// changed is dropped.
    fn captures(
        &self,
        captures: &Captures,
        old: (&[LetId], &[Type]),
        new: (&[LetId], &[Type]),
    ) -> Captures {
        let mut moved = Captures {
            source_life: captures.source_life,
            ..Captures::default()
        };
        for (from, (name, value_type)) in old.0.iter().zip(old.1).enumerate() {
            let to = new.0.iter().position(|it| Some(*it) == self.id(*name));
            let Some(to) = to.filter(|to| new.1[*to] == *value_type) else {
                continue;
            };
            let mut value = captures.values[from];
            if *value_type == Type::Ability {
                let ability = AbilityId::from_value(value, self.old);
                value = AbilityId::to_value(ability.and_then(|id| self.id(id)));
            }
            (moved.values[to], moved.lives.0[to]) = (value, captures.lives.0[from]);
        }
        moved
    }

    fn effect(self, effect: &Effect) -> Option<Effect> {
        let mut moved = self.value(effect)?;
        let (old, new) = (
            &self.old.effects[effect.effect_type],
            &self.new.effects[moved.effect_type],
        );
        moved.captures = self.captures(
            &effect.captures,
            (&old.captures, &old.capture_types),
            (&new.captures, &new.capture_types),
        );
        Some(moved)
    }

    fn object(self, object: &Object) -> Option<Object> {
        let mut moved = self.value(object)?;
        let (old, new) = (
            &self.old.objects[object.object_type],
            &self.new.objects[moved.object_type],
        );
        moved.captures = self.captures(
            &object.captures,
            (&old.captures, &old.capture_types),
            (&new.captures, &new.capture_types),
        );
        Some(moved)
    }

    /// The passives that a unit type, given by its old id, has only in the new content.
    fn gained_passives(self, old_type: UnitTypeId) -> Vec<EffectTypeId> {
        let had = &self.old.units[old_type].effects;
        let is_gained = |id: &EffectTypeId| had.iter().all(|old| self.id(*old) != Some(*id));
        let new_type = self.id(old_type).into_iter();
        let has = new_type.flat_map(|id| &self.new.units[id].effects);
        has.copied().filter(is_gained).collect()
    }

    /// Adds the unit to `into` and gives its index there; `None` if its type has gone.
    fn unit(self, unit: &Unit, into: &mut State) -> Option<UnitIndex> {
        let words = &self.words(|writer| unit.put(writer));
        let mut source = StateReader {
            words,
            rules: self.new,
        };
        let body: Body = source.take().ok()?;
        let unit_index = into.units.insert(self.new, body);
        let moved = &mut into.units[unit_index];
        moved.take_lists(&mut source).ok()?;
        // The codec leaves these out, because a client has no use for them.
        moved.velocity = unit.velocity;
        moved.killing_blow = unit.killing_blow.and_then(|it| self.value(&it));
        moved.bases.sort_by_key(|base| base.0);
        for id in self.new.all::<ResourceId>() {
            let old = self.old.find::<ResourceId>(self.new.name(id));
            // A new resource starts full: deriving the stats cuts this down to its maximum.
            let full = Pool {
                value: Quantity(i64::MAX),
                ..Pool::default()
            };
            moved.pools[id.index()] = old.map_or(full, |old| unit.pools[old.index()]);
        }
        let passives = &self.new.units[body.unit_type].effects;
        // A summoned copy has passives that its type never listed, and keeps them.
        let had = &self.old.units[unit.unit_type].effects;
        let was_listed = |id| had.iter().any(|old| self.id(*old) == Some(id));
        let stays = |it: &Effect| {
            it.lifetime != Lifetime::Passive
                || passives.contains(&it.effect_type)
                || !was_listed(it.effect_type)
        };
        moved.effects.extend(
            unit.effects
                .iter()
                .filter_map(|it| self.effect(it))
                .filter(stays),
        );
        Some(unit_index)
    }
}

impl World {
    /// Goes on under new content, from the next step.
    ///
    /// Everything is matched by name. Units keep their resources, cooldowns and casts, and gain or
    /// lose passives, but a passive that was used up is not given back. Live effects and objects
    /// keep the stacks, timers and sizes that they were made with, and run the new steps and
    /// modifiers. Whatever has lost its definition vanishes without running a hook, and so do
    /// waiting delays.
    pub fn reload(&mut self, rules: Arc<Rules>) -> Result<(), ReloadError> {
        if self
            .commands
            .iter()
            .chain(&self.waiting)
            .any(|it| matches!(it.1, QueuedCommand::Arrive(_) | QueuedCommand::Command(_)))
        {
            return Err(ReloadError::CommandsWaiting);
        }
        let translation = Translation {
            old: &self.rules,
            new: &rules,
        };
        let old = &self.state;
        let mut state = State {
            tick: old.tick,
            events: old.events,
            id_allocator: old.id_allocator.clone(),
            ..State::default()
        };
        for unit in old.units.iter() {
            let gone = || ReloadError::UnitTypeGone(self.rules.name(unit.unit_type).into());
            translation.unit(unit, &mut state).ok_or_else(gone)?;
        }
        for unit_index in state.units.indices() {
            state.derive(&rules, &self.config, unit_index);
        }
        for unit in old.departed.iter() {
            let mut alone = State::default();
            if let Some(index) = translation.unit(unit, &mut alone) {
                alone.derive(&rules, &self.config, index);
                state.departed.insert(&alone.units[index]);
            }
        }
        state.objects.serials = old.objects.serials;
        for (index, object) in old.objects.iter().enumerate() {
            if let Some(object) = translation.object(object) {
                let moved = state.objects.push(object);
                state
                    .objects
                    .hit_records_mut(moved)
                    .extend(old.objects.hit_records(index));
            }
        }
        for (_, stamped) in &mut self.inputs {
            let input = &mut stamped.input;
            input.press = input.press.and_then(|it| translation.id(it));
            input.held = input
                .held
                .iter()
                .filter_map(|it| translation.id(it))
                .collect();
        }
        // An earlier reload since the last step has left ids of the old content.
        for (unit, queued) in &mut self.commands {
            if let (QueuedCommand::GainPassives(gained), Some(unit)) =
                (queued, state.units.get(*unit))
            {
                let passives = &rules.units[unit.unit_type].effects;
                let moved = gained.iter().filter_map(|id| translation.id(*id));
                *gained = moved.filter(|id| passives.contains(id)).collect();
            }
        }
        for unit in old.units.iter() {
            let gained = translation.gained_passives(unit.unit_type);
            self.commands
                .push((unit.id, QueuedCommand::GainPassives(gained)));
        }
        // A replay reloads before it queues any command, so these must come first here too.
        self.commands
            .sort_by_key(|it| !matches!(it.1, QueuedCommand::GainPassives(_)));
        self.journal.reload(rules.clone());
        (self.state, self.rules) = (state, rules);
        self.scratch.events.clear();
        self.scratch.broad_phase.invalidate();
        Ok(())
    }
}
