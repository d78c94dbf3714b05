//! Of other units' stats and resources, a client is told what it predicts with and what the pack
//! marks `visible`.

use foreshock::{Command, ResourceId, StatId, UnitId};

use crate::duel::Tally;
use crate::link::Link;
use crate::rig::Rig;

const CONTENT: &str = r#"
[stat.gold]
[stat.agility]
[stat.armour]
bonus = "self.agility"
[stat.rank]
visible = "all"
bonus = "floor(self.gold / 1e5)"
[stat.morale]
visible = "allies"

[resource.mana]
visible = "allies"
[resource.rage]
visible = "all"
[resource.luck]

[unit.hero]
abilities = ["strike", "sunder", "curse"]
effects = ["miser"]

[ability.strike]
aim = "unit"
cost = { luck = 1 }
on_cast = [{ damage = "50 - target.armour + min(source.gold, 0)" }]

[ability.sunder]
aim = "unit"
on_cast = [{ apply = "sundered" }]

[effect.sundered]
modifiers = [{ stat = "agility", multiply = 0.5 }]

# Each of these reads `gold` and `luck` only on the server, or of a client's own unit.
[effect.miser]
every = "1s"
on_pulse = [{ gain = "luck", amount = "bearer.gold / 1e6 + target.luck / 1e6" }]
on_kill = [{ heal = "target.gold + target.luck", to = "source" }]
before_dealt = [{ if = "source.gold < 0 or bearer.luck < 0", cancel = true }]
before_taken = [{ gain = "luck", amount = "source.gold / 1e6" }]

[ability.curse]
aim = "unit"
who = "all"
on_cast = [{ let = "wealth", value = "source.gold" }, { let = "bite", value = 3 }, { apply = "cursed" }]

[effect.cursed]
every = "60s"
modifiers = [{ stat = "armour", add = "0 - bite" }]
on_pulse = [{ damage = "wealth" }]
"#;

/// A player, its ally and its enemy.
fn trio(link: Link) -> (Rig, [UnitId; 3]) {
    let mut rig = Rig::new(CONTENT);
    let units = [(1, 0.0), (1, 3.0), (2, 6.0)].map(|(team, x)| rig.spawn("hero", team, [x, 0.0]));
    for unit in units {
        for (stat, value) in [("gold", 12_345.0), ("agility", 20.0), ("morale", 7.0)] {
            rig.command(unit, Command::SetStat(rig.id(stat), Some(value)));
        }
    }
    rig.join(units[0], link);
    (rig, units)
}

#[test]
fn a_view_tells_what_is_unknown_from_zero() {
    let (mut rig, units) = trio(Link::rtt(100));
    for unit in units {
        rig.command(unit, Command::SetResource(rig.id("mana"), 40.0));
        rig.command(unit, Command::SetResource(rig.id("rage"), 0.0));
        rig.command(unit, Command::SetStat(rig.id("rank"), Some(2.5)));
    }
    rig.run(10);
    let seen = units.map(|unit| rig.players[0].sees(unit).unwrap());
    let stat = |name| seen.map(|it| it.known_stat(rig.id::<StatId>(name)));
    let resource = |name| seen.map(|it| it.known_resource(rig.id::<ResourceId>(name)));

    assert_eq!(stat("gold"), [Some(12_345.0), None, None]);
    assert_eq!(stat("armour"), [Some(20.0); 3]);
    assert_eq!(stat("rank"), [Some(2.5); 3]);
    assert_eq!(stat("morale"), [Some(7.0), Some(7.0), None]);
    assert_eq!(stat("max_mana"), [Some(100.0), Some(100.0), None]);
    assert_eq!(stat("max_rage"), [Some(100.0); 3]);
    assert_eq!(resource("mana"), [Some(40.0), Some(40.0), None]);
    assert_eq!(resource("rage"), [Some(0.0); 3]);
    assert_eq!(resource("luck"), [Some(100.0), None, None]);
    assert_eq!(resource("health"), [Some(100.0); 3]);
    assert_eq!(seen[2].stat(rig.id("gold")), 0.0);
    assert_eq!(
        rig.unit(units[2]).known_stat(rig.id("gold")),
        Some(12_345.0)
    );
}

#[test]
fn a_prediction_has_all_that_the_stats_it_reads_are_made_of() {
    let (mut rig, [.., enemy]) = trio(Link::rtt(200));
    rig.press(enemy, "curse", enemy);
    rig.players[0].controls.target = Some(enemy);
    rig.run(10);
    for ability in ["sunder", "strike"] {
        rig.players[0].tap(ability);
        rig.run(1);
    }
    rig.run(20);
    assert_eq!(rig.players[0].tally(), Tally::confirmed(1));
    assert_eq!(
        rig.players[0].numbers().next().unwrap().amount,
        50 - (10 - 3)
    );
}

/// Every datagram that the player is sent after one of the others is given this amount, and then
/// curses itself and the player.
fn tape(other: usize, name: &str, amount: f64) -> Vec<Vec<u8>> {
    let (mut rig, units) = trio(Link::rtt(100));
    rig.players[0].down.tape = Some(Vec::new());
    let command = match rig.server.world().rules().find(name) {
        Some(stat) => Command::SetStat(stat, Some(amount)),
        None => Command::SetResource(rig.id(name), amount),
    };
    rig.command(units[other], command);
    for target in [units[other], units[0]] {
        rig.run(10);
        rig.press(units[other], "curse", target);
    }
    rig.run(10);
    let own = rig.players[0].sees(units[0]).unwrap();
    assert_eq!(own.stat(rig.id("armour")), 17.0);
    rig.players[0].down.tape.take().unwrap()
}

#[test]
fn no_datagram_depends_on_a_private_value() {
    // 100 leaves a resource as it was, so even the moment of a change must not show.
    let shows = |other, name| tape(other, name, 100.0) != tape(other, name, 33.0);
    let names = ["gold", "luck", "morale", "mana", "rank", "rage", "agility"];
    let (to_allies, to_enemies) = (names.map(|it| shows(1, it)), names.map(|it| shows(2, it)));
    assert_eq!(to_allies, [false, false, true, true, true, true, true]);
    assert_eq!(to_enemies, [false, false, false, false, true, true, true]);
}
