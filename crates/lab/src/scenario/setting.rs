//! Reads `[match]`, `[link]` and `[[wall]]`.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use foreshock::limits::{EXTENT_MAX, TEAM_RELATIONS_MAX, TICK_RATE_MAX};
use foreshock::{Mesh, Vec3, Wall};
use foreshock::{Relation, Team};

use super::Scenario;
use super::field::Field;
use crate::LinkSettings;
use crate::limits::{
    BANDWIDTH, BURST_MAX, DELAY_MAX, DRIFT_MAX, DURATION_MAX, OUTAGES_MAX, QUEUE_MAX, RTT_MAX,
};

const EXTENT: f64 = EXTENT_MAX as f64;

fn read_teams(field: Field<'_>) -> Option<[Team; 2]> {
    let teams = field
        .list(2)
        .into_iter()
        .map(|it| Some(Team(it.whole(0..=u32::MAX.into())? as u32)));
    match teams.collect::<Option<Vec<_>>>()?[..] {
        [a, b] if a != b => Some([a, b]),
        _ => field.expected("two different teams, such as `[1, 2]`"),
    }
}

/// Applies a `[match]` table, and returns its `pack` if it has one. Paths start from `folder`.
pub fn read_match<'a>(
    field: Field<'a>,
    folder: &Path,
    scenario: &mut Scenario,
) -> Option<Field<'a>> {
    let table = field.table(&[
        "pack",
        "duration",
        "tick_rate",
        "seed",
        "size",
        "level",
        "interest",
        "max_rewind",
        "input_buffer",
        "allies",
        "neutral",
        "overkill",
        "trade_window",
    ])?;
    table.update("duration", &mut scenario.duration, |f| {
        f.period(DURATION_MAX)
    });
    table.update("seed", &mut scenario.seed, |f| f.whole(0..=u64::MAX));
    let settings = &mut scenario.settings;
    table.update("tick_rate", &mut settings.tick_rate, |f| {
        Some(f.whole(1..=TICK_RATE_MAX.into())? as u32)
    });
    table.update("size", &mut settings.size, |f| {
        f.numbers("[width, depth]", 1.0..=2.0 * EXTENT).map(Some)
    });
    table.update("level", &mut settings.level, |f| {
        read_level(f, folder).map(Some)
    });
    table.update("interest", &mut settings.interest, |f| {
        Some(f.number(1.0..=4.0 * EXTENT)? as f32)
    });
    table.update("max_rewind", &mut settings.max_rewind, |f| {
        f.duration(DELAY_MAX)
    });
    table.update("overkill", &mut settings.overkill, |f| f.switch());
    table.update("trade_window", &mut settings.trade_window, |f| {
        f.duration(DELAY_MAX)
    });
    table.update("input_buffer", &mut settings.input_buffer, |f| {
        f.duration(DELAY_MAX)
    });
    for (key, relation) in [("allies", Relation::Allies), ("neutral", Relation::Neutral)] {
        if let Some(field) = table.get(key) {
            settings.relations.retain(|it| it.2 != relation);
            let pairs = field
                .list(TEAM_RELATIONS_MAX / 2)
                .into_iter()
                .filter_map(read_teams);
            settings
                .relations
                .extend(pairs.map(|[a, b]| (a, b, relation)));
        }
    }
    table.get("pack")
}

fn read_level(field: Field, folder: &Path) -> Option<Arc<Mesh>> {
    let path = field.path(folder)?;
    match foreshock_gltf::read_level(&path) {
        Ok(level) => Some(level.into()),
        Err(error) => field.fail(format!("`{}` is no level: {error}", path.display())),
    }
}

/// Applies the keys that a link's table has, and leaves the rest as they are.
pub fn read_link(field: Field, link: &mut LinkSettings) {
    let keys = [
        "rtt",
        "jitter",
        "loss",
        "duplicate",
        "burst",
        "drift",
        "bandwidth",
        "queue",
        "outages",
    ];
    let Some(table) = field.table(&keys) else {
        return;
    };
    table.update("rtt", &mut link.rtt, |f| f.duration(RTT_MAX));
    table.update("jitter", &mut link.jitter, |f| f.duration(DELAY_MAX));
    table.update("loss", &mut link.loss, |f| f.share(0.0..=1.0));
    table.update("duplicate", &mut link.duplicate, |f| f.share(0.0..=1.0));
    table.update("burst", &mut link.burst, |f| {
        Some(f.whole(1..=BURST_MAX)? as u32)
    });
    table.update("drift", &mut link.drift, |f| {
        f.share(-DRIFT_MAX..=DRIFT_MAX)
    });
    table.update("bandwidth", &mut link.bandwidth, |f| {
        f.whole(BANDWIDTH).map(Some)
    });
    table.update("queue", &mut link.queue, |f| {
        f.duration(QUEUE_MAX).map(Some)
    });
    table.update("outages", &mut link.outages, |f| {
        Some(
            f.list(OUTAGES_MAX)
                .into_iter()
                .filter_map(read_outage)
                .collect(),
        )
    });
}

fn read_outage(field: Field) -> Option<Range<Duration>> {
    let table = field.table(&["from", "to"])?;
    let [from, to] = ["from", "to"].map(|key| table.need(key)?.duration(DURATION_MAX));
    let outage = Some(from?..to?).filter(|outage| !outage.is_empty());
    outage.or_else(|| field.fail("an outage's `to` must be later than its `from`"))
}

pub fn read_point(field: Field) -> Option<Vec3> {
    let [x, y, z] = field.numbers("[x, y, z]", -EXTENT..=EXTENT)?;
    Some(Vec3 { x, y, z })
}

pub fn read_wall(field: Field) -> Option<Wall> {
    let table = field.table(&["min", "max"])?;
    let [min, max] = ["min", "max"].map(|key| read_point(table.need(key)?));
    let (min, max) = (min?, max?);
    if min.x > max.x || min.y > max.y || min.z > max.z {
        return table.get("max")?.expected("at least `min` on every axis");
    }
    Some(Wall::new(min, max))
}
