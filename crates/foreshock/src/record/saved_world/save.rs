//! Which tables a world is saved as. `load.rs` reads the same ones.
//!
//! The patterns here name every field on purpose. A list that is added to the state or to a unit
//! then fails to compile until it is saved too.

use std::collections::BTreeSet;

use super::SavedWorld;
use super::tables::{Part, TableWriter};
use crate::record::encode::Encoder;
use crate::record::names::Names;
use crate::rules::formula::Type;
use crate::rules::step::DelayId;
use crate::rules::table::{LaneId, LetId};
use crate::state::State;
use crate::state::codec::{ABILITIES, StateCodec};
use crate::state::command::QueuedCommand;
use crate::state::unit::Unit;
use crate::world::recording::Queues;
use crate::{EffectTypeId, ObjectTypeId, ResourceId, Rules, Vec3, World};

pub(super) fn save(world: &World, queues: Queues) -> SavedWorld {
    let (rules, mut out) = (&**world.rules(), TableWriter::new(world.rules()));
    let State {
        tick,
        units,
        objects,
        delays,
        events,
        id_allocator,
        departed,
        last_pulses,
        solids: _derived,
    } = world.state();
    out.table("tick", [*tick]);
    out.table("events", [*events]);
    out.table("object_serials", [objects.serials]);
    out.table("id_slots", [id_allocator.slots as u64]);
    out.table("free_ids", id_allocator.free.iter().copied());
    save_units(&mut out, "unit", units.iter(), rules);
    save_units(&mut out, "departed", departed.iter(), rules);
    // A unit's type is stored apart too, to name it if it has gone.
    out.table("unit.type", units.iter().map(|it| it.unit_type.0));
    out.table("last_pulse", last_pulses.iter().copied());
    out.table("object", objects.iter().copied());
    let hit_records = objects.iter().enumerate().flat_map(|(index, object)| {
        objects
            .hit_records(index)
            .iter()
            .map(|it| (object.serial, *it))
    });
    out.table("object.hit", hit_records);
    out.table("delay", delays.iter().copied());
    save_captures(&mut out, rules);
    save_passives(&mut out, world, queues);
    save_history(&mut out, world);
    save_queues(&mut out, world, queues);
    SavedWorld {
        game_data: Vec::new(),
        settings: world.settings().clone(),
        parts: out.parts,
        words: out.words,
    }
}

fn save_units<'a>(
    out: &mut TableWriter,
    name: &str,
    units: impl Iterator<Item = &'a Unit> + Clone,
    rules: &Rules,
) {
    let body = |unit: &Unit| {
        let Unit {
            body,
            stats: _derived,
            access: _,
            effects: _,
            pools: _,
            lanes: _,
            bases: _,
            slots: _,
            groups: _,
            presses: _,
            remainders: _,
            pairs: _,
        } = unit;
        *body
    };
    out.table(name, units.clone().map(body));
    macro_rules! lists {
        ($($list:literal: |$unit:ident| $items:expr;)*) => {$(
            let rows = units.clone().flat_map(|$unit| $items.map(|item| ($unit.id, item)));
            out.table(&format!("{name}.{}", $list), rows);
        )*};
    }
    lists! {
        "motion": |unit| Some(((unit.figure, unit.lead), unit.locomotion)).filter(|it| *it != Default::default()).into_iter();
        "velocity": |unit| Some(unit.velocity).filter(|it| *it != Vec3::ZERO).into_iter();
        "killing_blow": |unit| unit.killing_blow.into_iter();
        "effect": |unit| unit.effects.iter().copied();
        "pool": |unit| rules.all::<ResourceId>().zip(unit.pools.iter().copied());
        "lane": |unit| rules.all::<LaneId>().zip(unit.lanes.iter().copied());
        "base": |unit| unit.bases.iter().copied();
        "slot": |unit| unit.slots.iter().copied();
        "group": |unit| unit.groups.iter().copied();
        "press": |unit| unit.presses.iter().copied();
        "pair": |unit| unit.pairs.iter().copied();
        "remainder": |unit| unit.remainders.iter().copied();
    }
}

/// A holder of captures, then the place, name and type of one of them.
pub(super) type CaptureRow<I> = (I, (u8, (LetId, Type)));

fn save_captures(out: &mut TableWriter, rules: &Rules) {
    fn rows<'a, I: StateCodec + Copy + 'a>(
        id: I,
        names: &'a [LetId],
        types: &'a [Type],
    ) -> impl Iterator<Item = CaptureRow<I>> + 'a {
        let captures = names.iter().copied().zip(types.iter().copied());
        (0..).zip(captures).map(move |it| (id, it))
    }
    let effects = rules.all::<EffectTypeId>().zip(&rules.effects.defs);
    out.table(
        "effect.capture",
        effects.flat_map(|(id, def)| rows(id, &def.captures, &def.capture_types)),
    );
    let objects = rules.all::<ObjectTypeId>().zip(&rules.objects.defs);
    out.table(
        "object.capture",
        objects.flat_map(|(id, def)| rows(id, &def.captures, &def.capture_types)),
    );
    let delays = (0..).map(DelayId).zip(&rules.delays);
    out.table(
        "delay.capture",
        delays.flat_map(|(id, def)| rows(id, &def.captures, &def.capture_types)),
    );
    // A captured value may be an ability.
    out.catalogue(ABILITIES);
}

/// The passives that each unit has been given, so that a load gives only new ones.
fn save_passives(out: &mut TableWriter, world: &World, queues: Queues) {
    let mut owed = BTreeSet::new();
    for (unit, command) in queues.commands {
        if let QueuedCommand::GainPassives(gained) = command {
            owed.extend(gained.iter().map(|effect| (*unit, *effect)));
        }
    }
    let passives = world.state().units.iter().flat_map(|unit| {
        let effects = world.rules().units[unit.unit_type].effects.iter();
        effects.map(|effect| (unit.id, *effect))
    });
    out.table("unit.passive", passives.filter(|it| !owed.contains(it)));
}

fn save_history(out: &mut TableWriter, world: &World) {
    let (history, now) = (world.history(), world.tick());
    let tracks = || {
        world
            .state()
            .units
            .iter()
            .filter_map(|it| Some((it.id, history.track(it.id)?)))
    };
    out.table(
        "pose",
        tracks().flat_map(|(unit, track)| track.poses().map(move |it| (unit, it))),
    );
    out.table(
        "first_seen",
        tracks().map(|(unit, track)| (unit, track.first())),
    );
    out.table("solid_leg", history.solids.legs.iter().copied());
    let ticks = (now + 1).saturating_sub(history.ticks())..=now;
    out.table(
        "largest_move",
        ticks.map(|tick| (tick, history.largest_move(tick))),
    );
}

fn save_queues(out: &mut TableWriter, world: &World, queues: Queues) {
    let mut names = Names::default();
    let mut encoder = Encoder {
        rules: world.rules(),
        names: &mut names,
    };
    for (unit, command) in queues.waiting {
        out.part(&Part::Waiting(unit.to_bits(), encoder.command(command)));
    }
    for (unit, command) in queues.commands {
        out.part(&Part::Command(unit.to_bits(), encoder.command(command)));
    }
    for (unit, input) in queues.inputs {
        let input = encoder.input(input, world.tick() + 1);
        out.part(&Part::Input(
            unit.to_bits(),
            input,
            [input.jump, input.crouch],
        ));
    }
    names
        .list
        .iter()
        .for_each(|name| out.part(&Part::Name(name)));
}
