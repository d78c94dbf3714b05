//! The game's own values on units and on the match.

use foreshock::limits::{DATA_BYTES_MAX, DATA_KEYS_MAX};
use foreshock::{ClientEvent, DataError, Settings, UnitId, Visible, World};

use crate::duel::CONTENT;
use crate::link::Link;
use crate::rig::{Rig, rules};

fn keys(rig: &Rig, player: usize, unit: UnitId) -> String {
    let data = rig.players[player].client.unit_data(unit);
    let keys = data.into_iter().flat_map(|it| it.iter().map(|it| it.0));
    keys.collect::<Vec<_>>().join(" ")
}

fn changes(rig: &Rig, player: usize) -> usize {
    let events = rig.players[player].events.iter();
    (events.filter(|it| matches!(it, ClientEvent::DataChanged { .. }))).count()
}

#[test]
fn each_value_reaches_its_audience_however_late_it_joins() {
    let mut rig = Rig::new(CONTENT);
    let units = [(1, 0.0), (1, 2.0), (2, 4.0), (1, 900.0)];
    let units = units.map(|(team, x)| rig.spawn("dummy", team, [x, 0.0]));
    let set = |rig: &mut Rig, key, visible, value: &str| {
        (rig.server).set_unit_data(units[0], key, visible, value.as_bytes())
    };
    set(&mut rig, "bag", Visible::Owner, "sword").unwrap();
    set(&mut rig, "plan", Visible::Allies, "left").unwrap();
    set(&mut rig, "name", Visible::All, "Ada").unwrap();
    rig.server.set_match_data("score", b"1:0").unwrap();
    for unit in units {
        rig.join(unit, Link::ordinary());
    }
    let all = |rig: &Rig| [0, 1, 2, 3].map(|player| keys(rig, player, units[0]));
    assert_eq!(all(&rig), ["bag name plan", "name plan", "name", ""]);
    assert_eq!(
        rig.players[3].client.match_data().text("score"),
        Some("1:0")
    );

    let before = changes(&rig, 2);
    set(&mut rig, "bag", Visible::Owner, "axe").unwrap();
    set(&mut rig, "plan", Visible::Allies, "").unwrap();
    set(&mut rig, "name", Visible::All, "Ada").unwrap();
    rig.run(30);
    assert_eq!(all(&rig), ["bag name", "name", "name", ""]);
    assert_eq!(changes(&rig, 2), before, "an enemy cannot tell of a change");
    let data = rig.players[0].client.unit_data(units[0]).unwrap();
    assert_eq!(
        [data.text("bag"), data.text("name")],
        ["axe", "Ada"].map(Some)
    );

    set(&mut rig, "name", Visible::Owner, "Ada").unwrap();
    rig.run(30);
    assert_eq!(all(&rig), ["bag name", "", "", ""]);
}

#[test]
fn a_value_that_changes_faster_than_the_link_ends_up_right() {
    let mut rig = Rig::new(CONTENT);
    let unit = rig.spawn("dummy", 1, [0.0, 0.0]);
    rig.join(unit, Link::ordinary());
    for round in 0..100 {
        let value = [round; DATA_BYTES_MAX];
        rig.server.set_match_data("map", &value).unwrap();
        rig.run(1);
    }
    rig.run(60);
    let value = rig.players[0].client.match_data().get("map");
    assert_eq!(value, Some(&[99; DATA_BYTES_MAX][..]));
    assert!(changes(&rig, 0) < 30);
}

#[test]
fn a_new_scene_drops_the_units_data_and_keeps_the_matchs() {
    let mut rig = Rig::new(CONTENT);
    let unit = rig.spawn("dummy", 1, [0.0, 0.0]);
    (rig.server.set_unit_data(unit, "old", Visible::All, b"x")).unwrap();
    rig.server.set_match_data("round", b"1").unwrap();
    rig.join(unit, Link::ordinary());
    let world = World::new(rules(CONTENT), Settings::seeded(2)).unwrap();
    rig.server.change_scene(world);
    let unit = rig.spawn("dummy", 1, [0.0, 0.0]);
    (rig.server.set_unit_data(unit, "new", Visible::All, b"x")).unwrap();
    rig.server.possess(rig.players[0].peer, unit).unwrap();
    rig.run(60);
    assert_eq!(keys(&rig, 0, unit), "new");
    assert_eq!(rig.players[0].client.match_data().text("round"), Some("1"));
}

#[test]
fn past_a_limit_it_is_refused() {
    let server = &mut Rig::new(CONTENT).server;
    let too_long = server.set_match_data("key", &[0; DATA_BYTES_MAX + 1]);
    assert_eq!(too_long, Err(DataError::TooLong));
    for key in 0..DATA_KEYS_MAX {
        server.set_match_data(&key.to_string(), b"x").unwrap();
    }
    let one_more = server.set_match_data("key", b"x");
    assert_eq!(one_more, Err(DataError::TooManyKeys));
    let nobody = server.set_unit_data(UnitId::from_bits(1).unwrap(), "key", Visible::All, b"x");
    assert_eq!(nobody, Err(DataError::UnknownUnit));
}
