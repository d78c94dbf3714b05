//! Teams that change, the table of teams and pairs of units, on the server and as predicted.

use foreshock::limits::PAIRS_MAX;
use foreshock::{ClientEvent, Command, CommandError, Relation, StatId, Team, UnitId};

use crate::link::Link;
use crate::rig::Rig;

const CONTENT: &str = r#"
[stat.morale]
default = 7
visible = "allies"
[unit.hero]
abilities = ["blast", "charm", "call"]
[unit.pet]
[ability.blast]
on_cast = [{ damage = 1, to = { area = 20 } }, { damage = 10, to = { area = 20, who = "allies" } }]
[ability.charm]
aim = "unit"
on_cast = [{ apply = "charmed" }]
[ability.call]
on_cast = [{ summon = "pet" }]
[effect.charmed]
duration = "3s"
team = "applier"
[effect.cloak]
tags = ["hidden"]
"#;

/// The player and one more of team 1, then one each of teams 2, 3 and 4. Team 1 is allied with 3, and
/// neutral to 4.
fn factions() -> (Rig, [UnitId; 5]) {
    let mut rig = Rig::with(CONTENT, |settings| {
        settings.relations = vec![
            (Team(3), Team(1), Relation::Allies),
            (Team(1), Team(4), Relation::Neutral),
        ];
    });
    let units = [1, 1, 2, 3, 4].map(|team| rig.spawn("hero", team, [team as f32, 0.0]));
    rig.join(units[0], Link::rtt(150));
    rig.run(15);
    (rig, units)
}

/// How the player's blast treats each unit. All of its numbers must have been predicted.
fn blast<const N: usize>(rig: &mut Rig, units: [UnitId; N]) -> [Relation; N] {
    rig.run(15);
    let before = units.map(|it| rig.unit(it).health());
    rig.players[0].events.clear();
    rig.players[0].tap("blast");
    rig.run(20);
    let is_surprise = |it: &&ClientEvent| {
        matches!(
            it,
            ClientEvent::Corrected { .. }
                | ClientEvent::Rejected { .. }
                | ClientEvent::Reported { .. }
        )
    };
    assert_eq!(rig.players[0].events.iter().filter(is_surprise).count(), 0);
    std::array::from_fn(
        |place| match before[place] - rig.unit(units[place]).health() {
            1.0 => Relation::Enemies,
            10.0 => Relation::Allies,
            _ => Relation::Neutral,
        },
    )
}

#[test]
fn the_table_a_change_of_team_and_a_pair_are_predicted() {
    use Relation::{Allies, Enemies, Neutral};
    let (mut rig, [me, others @ ..]) = factions();
    assert_eq!(blast(&mut rig, others), [Allies, Enemies, Allies, Neutral]);
    rig.command(others[0], Command::SetRelation(me, Some(Enemies)));
    rig.command(me, Command::SetRelation(others[1], Some(Neutral)));
    rig.command(others[3], Command::SetTeam(Team(2)));
    assert_eq!(blast(&mut rig, others), [Enemies, Neutral, Allies, Enemies]);
    let [mine, rival] = [me, others[0]].map(|it| rig.players[0].sees(it).unwrap());
    assert_eq!(rival.relation(&mine), Enemies);
    rig.command(me, Command::SetRelation(others[1], None));
    rig.command(me, Command::SetTeam(Team(2)));
    assert_eq!(blast(&mut rig, others), [Enemies, Allies, Enemies, Allies]);
}

#[test]
fn a_pair_covers_summons() {
    let (mut rig, [me, rival, ..]) = factions();
    let mut input = foreshock::Input::default();
    input.press = Some(rig.id("call"));
    rig.server.world_mut().set_input(rival, input);
    rig.command(me, Command::SetRelation(rival, Some(Relation::Enemies)));
    rig.run(2);
    let pet = rig.server.world().view().units().last().unwrap().id();
    assert_eq!(blast(&mut rig, [pet]), [Relation::Enemies]);
    let refused = rig
        .server
        .world_mut()
        .command(me, Command::SetRelation(pet, Some(Relation::Allies)));
    assert_eq!(refused, Err(CommandError::NotAPair));
}

#[test]
fn a_charm_is_predicted_and_ends() {
    let (mut rig, [_, _, enemy, ..]) = factions();
    rig.players[0].controls.target = Some(enemy);
    rig.players[0].tap("charm");
    rig.run(1);
    assert_eq!(rig.players[0].sees(enemy).unwrap().team(), Team(1));
    assert_eq!(rig.unit(enemy).team(), Team(2));
    assert_eq!(blast(&mut rig, [enemy]), [Relation::Allies]);
    rig.run(60);
    assert_eq!(blast(&mut rig, [enemy]), [Relation::Enemies]);
}

#[test]
fn only_present_allies_are_seen_when_hidden_and_tell_their_values() {
    let (mut rig, [me, _, enemy, ally, neutral]) = factions();
    let morale: StatId = rig.id("morale");
    for unit in [ally, neutral] {
        let cloak = Command::Apply {
            effect: rig.id("cloak"),
            stacks: 1,
            duration: None,
            applier: None,
        };
        rig.command(unit, cloak);
    }
    let told = |rig: &mut Rig| {
        rig.run(15);
        [enemy, ally, neutral].map(|it| rig.players[0].sees(it).map(|it| it.known_stat(morale)))
    };
    assert_eq!(told(&mut rig), [Some(None), Some(Some(7.0)), None]);
    rig.command(me, Command::SetRelation(enemy, Some(Relation::Allies)));
    assert_eq!(told(&mut rig)[0], Some(Some(7.0)));
    rig.command(me, Command::SetRelation(enemy, None));
    rig.command(me, Command::SetTeam(Team(4)));
    assert_eq!(told(&mut rig), [Some(None), None, Some(Some(7.0))]);
}

#[test]
fn a_unit_has_only_so_many_pairs_and_loses_those_that_leave() {
    let (mut rig, [me, ..]) = factions();
    let others = Vec::from_iter((0..=PAIRS_MAX).map(|_| rig.spawn("hero", 2, [9.0, 0.0])));
    let ally = |rig: &mut Rig, other| {
        rig.server
            .world_mut()
            .command(other, Command::SetRelation(me, Some(Relation::Allies)))
    };
    others[1..]
        .iter()
        .for_each(|it| ally(&mut rig, *it).unwrap());
    assert_eq!(ally(&mut rig, others[0]), Err(CommandError::TooManyPairs));
    rig.command(others[1], Command::Remove);
    rig.run(1);
    assert_eq!(ally(&mut rig, others[0]), Ok(()));
}
