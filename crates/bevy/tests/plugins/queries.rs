//! What a client's interface can ask, also of a unit that came from another zone.

use std::sync::Arc;
use std::time::Duration;

use bevy_app::App;
use foreshock::{
    ClientEvent, Command, Input, Refusal, Rules, SavedUnit, Spawn, Team, UnitView, Vec3,
};
use foreshock_bevy::*;

use crate::rig::{Rig, app, play, world};

const PACK: &str = r#"
[stat.armour]
[damage.steel]
formula = "amount - target.armour"

[unit.hero]
abilities = ["gamble"]
[unit.dummy]
stats = { armour = 5 }

[ability.gamble]
cooldown = "9s"
on_cast = [{ to = { ray = 30 }, do = [{ damage = "secret_roll(10, 20)", type = "steel" }, { apply = "bleeding" }] }]

[effect.bleeding]
duration = "2s"
every = "1s"
on_pulse = [{ damage = 3 }]
"#;

fn hero(app: &App) -> UnitView<'_> {
    let client = app.world().resource::<ForeshockClient>();
    client.view().unwrap().unit(client.unit().unwrap()).unwrap()
}

fn start() -> (App, Arc<Rules>) {
    let (mut app, rules) = (app(), Arc::new(Rules::from_toml(PACK).unwrap()));
    app.add_plugins((
        ServerPlugin::default(),
        ClientPlugin::default(),
        LoopbackPlugin,
    ));
    play(&mut app, rules.clone());
    (app, rules)
}

/// A hero that has just hit another, and been hit.
fn veteran(rules: Arc<Rules>) -> SavedUnit {
    let mut input = Input::default();
    (input.press, input.aim) = (rules.find("gamble"), Some(Vec3::Y));
    let mut zone = world(rules.clone());
    let heroes = [(1, -3.0), (2, 3.0)].map(|(team, x)| {
        let spawn = Spawn::new(rules.find("hero").unwrap(), Team(team), Vec3::X * x);
        zone.spawn(spawn).unwrap()
    });
    heroes.iter().for_each(|hero| zone.set_input(*hero, input));
    zone.step(&mut ());
    zone.export(heroes[0]).unwrap()
}

#[test]
fn a_client_previews_a_secret_roll_through_the_armour_of_a_unit_that_it_sees() {
    let (app, rules) = start();
    let view = app.world().resource::<ForeshockClient>().view().unwrap();
    let dummy = view.units().find(|unit| unit.team() == Team(2)).unwrap();
    let preview = hero(&app).preview(rules.find("gamble").unwrap(), Some(dummy.id()));
    let preview = preview.unwrap();
    assert_eq!((preview.damage, preview.effect_damage), (5..=15, 6..=6));
}

#[test]
fn an_imported_cooldown_and_an_absent_enemys_effect_reach_the_client() {
    let (mut app, rules) = start();
    let (unit, gamble) = (hero(&app).id(), rules.find("gamble").unwrap());
    let import = Command::Import(veteran(rules));
    app.server().world_mut().command(unit, import).unwrap();
    app.frames(300);

    assert_eq!(
        hero(&app).can_cast(gamble, &Input::default()),
        Err(Refusal::OnCooldown)
    );
    let left = hero(&app).ability(gamble).unwrap().cooldown_left;
    assert!(left.abs_diff(Duration::from_secs(6)) < Duration::from_millis(200));
    let reported = app
        .heard::<ClientMessage>()
        .iter()
        .filter_map(|it| match it.0 {
            ClientEvent::Reported { number } => Some((number.source, number.amount)),
            _ => None,
        });
    assert_eq!(reported.collect::<Vec<_>>(), [(None, 3); 2]);
}
