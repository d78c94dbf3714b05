//! Builds a world from the tables that `save.rs` writes, under content that may have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::SavedWorldError::{self, Damaged, UnitTypeGone};
use super::save::CaptureRow;
use super::tables::{StoredQueues, TableReader};
use super::{SavedWorld, validate};
use crate::limits::{CAPTURES_MAX, UNITS_MAX};
use crate::record::decode::{Decoder, UnitIds};
use crate::record::format;
use crate::record::names::{Labels, printable};
use crate::rules::formula::Type;
use crate::rules::step::DelayId;
use crate::rules::table::{LaneId, LetId};
use crate::state::State;
use crate::state::captures::Captures;
use crate::state::codec::{ABILITIES, StateCodec, UNIT_TYPES};
use crate::state::command::QueuedCommand;
use crate::state::delay::Delay;
use crate::state::effect::{Effect, Lifetime};
use crate::state::history::{History, Pose};
use crate::state::object::{HitRecord, Object};
use crate::state::settings::Config;
use crate::state::solid::Solid;
use crate::state::time::Quantity;
use crate::state::unit::{Body, Unit};
use crate::{AbilityId, Definition, EffectTypeId, ObjectTypeId, ResourceId, Rules, UnitId, World};

type Loaded<T> = Result<T, SavedWorldError>;

pub(super) fn load(rules: Arc<Rules>, saved: &SavedWorld) -> Loaded<World> {
    let mut world = World::new(rules.clone(), saved.settings.clone())?;
    let (mut tables, queues) = TableReader::new(&rules, &saved.parts)?;
    let given = BTreeSet::from_iter(tables.table("unit.passive")?);
    let mut loader = Loader {
        given: &given,
        rules: &rules,
        config: world.config(),
        tick: tables.value("tick")?,
        effect_captures: SavedCaptures::read(&mut tables, "effect.capture")?,
        tables,
    };
    let state = loader.state()?;
    let history = loader.history(&state)?;
    loader.tables.finish()?;
    restore(&mut world, state, history, &queues, &given)?;
    Ok(world)
}

struct Loader<'a> {
    rules: &'a Rules,
    config: &'a Config,
    tables: TableReader<'a>,
    tick: u64,
    /// The passives that each unit had from its type.
    given: &'a BTreeSet<(UnitId, EffectTypeId)>,
    effect_captures: SavedCaptures<EffectTypeId>,
}

impl Loader<'_> {
    fn state(&mut self) -> Loaded<State> {
        let mut state = State {
            tick: self.tick,
            events: self.tables.value("events")?,
            ..State::default()
        };
        state.id_allocator.slots =
            self.tables.value::<u64>("id_slots")?.min(UNITS_MAX as u64) as usize;
        state.id_allocator.free = self.tables.table("free_ids")?.into();
        self.require_unit_types()?;
        let (units, departed) = (self.units("unit")?, self.units("departed")?);
        validate::counters(&state)?;
        validate::ids(&state.id_allocator, &units, &departed)?;
        for unit in units {
            let index = state.units.insert(self.rules, unit.body);
            state.units[index] = unit;
        }
        for index in state.units.indices() {
            state.derive(self.rules, self.config, index);
        }
        let mut alone = State::default();
        for unit in departed {
            let (id, index) = (unit.id, alone.units.insert(self.rules, unit.body));
            alone.units[index] = unit;
            alone.derive(self.rules, self.config, index);
            state.departed.insert(&alone.units[index]);
            alone.units.remove(id);
        }
        state.last_pulses = self.effects("last_pulse")?;
        self.objects(&mut state)?;
        Solid::list(&state.objects, self.rules, &mut state.solids);
        self.delays(&mut state)?;
        Ok(state)
    }

    fn require_unit_types(&mut self) -> Loaded<()> {
        let ids = self.tables.translation(UNIT_TYPES);
        let count = self.rules.units.len() as u64;
        let is_gone = |saved: &u16| ids.get(usize::from(*saved)).is_none_or(|id| *id >= count);
        match self.tables.table("unit.type")?.into_iter().find(is_gone) {
            Some(saved) => Err(UnitTypeGone(printable(
                self.tables.saved_name(UNIT_TYPES, saved),
            ))),
            None => Ok(()),
        }
    }

    fn effects(&mut self, table: &str) -> Loaded<Vec<(UnitId, Effect)>> {
        let mut effects: Vec<(UnitId, Effect)> = self.tables.table(table)?;
        for (_, effect) in &mut effects {
            let def = &self.rules.effects[effect.effect_type];
            self.effect_captures.translate(
                effect.effect_type,
                &mut effect.captures,
                &def.captures,
                &def.capture_types,
            );
            validate::effect(effect, self.config)?;
        }
        Ok(effects)
    }

    fn units(&mut self, table: &str) -> Loaded<Vec<Unit>> {
        let (rules, bodies) = (self.rules, self.tables.table::<Body>(table)?);
        if bodies.len() > 2 * UNITS_MAX {
            return Err(Damaged("it has too many units"));
        }
        let places: BTreeMap<_, _> = bodies.iter().map(|it| it.id).zip(0..).collect();
        let new_unit = |body| {
            let mut unit = Unit::with_body(body);
            unit.reset(rules, body);
            // A new resource starts full: deriving the stats cuts this down to its maximum.
            unit.pools
                .iter_mut()
                .for_each(|it| it.value = Quantity(i64::MAX));
            unit
        };
        let mut units: Vec<_> = bodies.into_iter().map(new_unit).collect();
        macro_rules! lists {
            ($($rows:expr => |$unit:ident, $item:pat_param| $add:expr;)*) => {$(
                for (id, $item) in $rows {
                    if let Some($unit) = places.get(&id).map(|place: &usize| &mut units[*place]) {
                        $add;
                    }
                }
            )*};
        }
        let name = |list| format!("{table}.{list}");
        lists! {
            self.effects(&name("effect"))? => |unit, it| unit.effects.push(it);
            self.list::<(ResourceId, _)>(&name("pool"))? => |unit, (id, it)| unit.pools[id.index()] = it;
            self.list::<(LaneId, _)>(&name("lane"))? => |unit, (id, it)| unit.lanes[id.index()] = it;
            self.list(&name("motion"))? => |unit, it| ((unit.body.figure, unit.body.lead), unit.body.locomotion) = it;
            self.list(&name("velocity"))? => |unit, it| unit.body.velocity = it;
            self.list(&name("killing_blow"))? => |unit, it| unit.body.killing_blow = Some(it);
            self.list(&name("base"))? => |unit, it| unit.bases.push(it);
            self.list(&name("slot"))? => |unit, it| unit.slots.push(it);
            self.list(&name("group"))? => |unit, it| unit.groups.push(it);
            self.list(&name("press"))? => |unit, it| unit.presses.push(it);
            self.list(&name("pair"))? => |unit, it| unit.pairs.push(it);
            self.list(&name("remainder"))? => |unit, it| unit.remainders.push(it);
        }
        for unit in &mut units {
            let (id, passives) = (unit.id, &rules.units[unit.unit_type].effects);
            // A summoned copy has passives that its type never listed, and keeps them.
            unit.effects.retain(|it| {
                it.lifetime != Lifetime::Passive
                    || passives.contains(&it.effect_type)
                    || !self.given.contains(&(id, it.effect_type))
            });
            unit.bases.sort_by_key(|base| base.0);
            validate::unit(unit, self.tick, self.config)?;
        }
        Ok(units)
    }

    fn list<T: StateCodec>(&mut self, table: &str) -> Loaded<Vec<(UnitId, T)>> {
        self.tables.table(table)
    }

    fn objects(&mut self, state: &mut State) -> Loaded<()> {
        let captures = SavedCaptures::<ObjectTypeId>::read(&mut self.tables, "object.capture")?;
        let mut objects: Vec<Object> = self.tables.table("object")?;
        state.objects.serials = self.tables.value("object_serials")?;
        validate::objects(&objects, state.objects.serials, self.config)?;
        for object in &mut objects {
            let def = &self.rules.objects[object.object_type];
            captures.translate(
                object.object_type,
                &mut object.captures,
                &def.captures,
                &def.capture_types,
            );
            state.objects.push(*object);
        }
        for (serial, record) in self.tables.table::<(u64, HitRecord)>("object.hit")? {
            if let Ok(index) = objects.binary_search_by_key(&serial, |it| it.serial) {
                let records = state.objects.hit_records_mut(index);
                validate::hit_record(records.last(), &record)?;
                records.push(record);
            }
        }
        Ok(())
    }

    fn delays(&mut self, state: &mut State) -> Loaded<()> {
        let captures = SavedCaptures::<DelayId>::read(&mut self.tables, "delay.capture")?;
        let mut delays: Vec<Delay> = self.tables.table("delay")?;
        validate::delays(&delays)?;
        for delay in &mut delays {
            let def = &self.rules.delays[delay.body.0 as usize];
            captures.translate(
                delay.body,
                &mut delay.captures,
                &def.captures,
                &def.capture_types,
            );
        }
        state.delays = delays.into();
        Ok(())
    }

    fn history(&mut self, state: &State) -> Loaded<History> {
        let mut history = History::new(self.config.rewind_ticks);
        for (unit, (tick, pose)) in self.list::<(u64, Pose)>("pose")? {
            if tick > self.tick || state.units.get(unit).is_none() {
                return Err(Damaged("a past pose belongs to no unit or tick"));
            }
            history.insert(unit, tick, pose);
        }
        for (unit, first) in self.list("first_seen")? {
            history.backdate(unit, first);
        }
        for (tick, metres) in self.tables.table::<(u64, f32)>("largest_move")? {
            history.set_largest_move(tick, metres.max(0.0));
        }
        for leg in self.tables.table("solid_leg")? {
            validate::leg(&leg, self.tick)?;
            history.solids.restore(leg);
        }
        Ok(history)
    }
}

/// Where each holder's `let` values were when the world was saved.
struct SavedCaptures<I> {
    places: BTreeMap<(I, LetId), (usize, Type)>,
    abilities: Arc<[u64]>,
}

impl<I: StateCodec + Copy + Ord> SavedCaptures<I> {
    fn read(tables: &mut TableReader, table: &str) -> Loaded<Self> {
        let rows = tables.table::<CaptureRow<I>>(table)?.into_iter();
        let places = rows.map(|(id, (place, (name, value_type)))| {
            ((id, name), (usize::from(place), value_type))
        });
        Ok(Self {
            places: places.filter(|it| it.1.0 < CAPTURES_MAX).collect(),
            abilities: tables.translation(ABILITIES),
        })
    }

    /// Puts the values in the order of `names`. One whose type has changed is dropped.
    fn translate(&self, holder: I, captures: &mut Captures, names: &[LetId], types: &[Type]) {
        let saved = *captures;
        (captures.values, captures.lives) = Default::default();
        for (to, (name, value_type)) in names.iter().zip(types).enumerate() {
            let Some(&(from, _)) = self
                .places
                .get(&(holder, *name))
                .filter(|it| it.1 == *value_type)
            else {
                continue;
            };
            captures.lives.0[to] = saved.lives.0[from];
            captures.values[to] = match value_type {
                Type::Ability => AbilityId::to_value(self.ability(saved.values[from])),
                _ => saved.values[from],
            };
        }
    }

    fn ability(&self, value: f64) -> Option<AbilityId> {
        let id = self.abilities.get((value as usize).checked_sub(1)?)?;
        u16::try_from(*id).ok().map(AbilityId::from_index)
    }
}

/// Puts the state in the world, and queues what waited and the passives that are new.
fn restore(
    world: &mut World,
    state: State,
    history: History,
    queues: &StoredQueues,
    given: &BTreeSet<(UnitId, EffectTypeId)>,
) -> Loaded<()> {
    let (rules, labels) = (world.rules().clone(), Labels::default());
    let mut ids = UnitIds::unchanged(state.units.iter().map(|it| it.id));
    let mut decoder = Decoder {
        rules: &rules,
        names: &queues.names,
        labels: &labels,
        ids: &mut ids,
    };
    let (mut waiting, mut arriving) = (Vec::new(), BTreeSet::new());
    for (place, (unit, command)) in queues.waiting.iter().chain(&queues.commands).enumerate() {
        // A unit can be removed while it waits.
        let unit = decoder.ids.replayed(*unit);
        if let (Some(unit), format::Command::Spawn(spawn)) = (unit, command) {
            let spawn = decoder
                .spawn(spawn)
                .map_err(|_| Damaged("an arrival is not valid"))?;
            arriving.insert(unit);
            waiting.extend(
                (place < queues.waiting.len()).then_some((unit, QueuedCommand::Arrive(spawn))),
            );
        }
    }
    let gains = state
        .units
        .iter()
        .filter(|it| !arriving.contains(&it.id))
        .map(|unit| {
            let passives = rules.units[unit.unit_type].effects.iter().copied();
            (
                unit.id,
                Vec::from_iter(passives.filter(|it| !given.contains(&(unit.id, *it)))),
            )
        });
    let gains = Vec::from_iter(gains.filter(|it| !it.1.is_empty()));
    world.restore(state, history, waiting);
    for (unit, gained) in gains {
        world.queue_command(unit, QueuedCommand::GainPassives(gained));
    }
    for (unit, command) in &queues.commands {
        if decoder.ids.replayed(*unit).is_some() {
            decoder
                .command(*unit, command, world)
                .map_err(|_| Damaged("an arrival is not valid"))?;
        }
    }
    for (unit, input) in &queues.inputs {
        decoder.input(*unit, input, world);
    }
    Ok(())
}
