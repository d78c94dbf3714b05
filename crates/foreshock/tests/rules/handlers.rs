//! Actions, conditions and selectors registered by name.

use std::time::Duration;

use foreshock::{Handlers, Hooks, Rules, UnitId};

use crate::rig::Rig;

const CONTENT: &str = r#"
[host]
actions = ["curse"]
conditions = [{ name = "deeper_than", with = ["metres"], predictable = true }]
selectors = ["everyone"]
events = ["drank"]

[unit.witch]
abilities = ["hex"]

[[ability.hex.on_cast]]
call = "curse"
with = { by = "source", lasts = "1.5s", might = 6.5, wet = "deeper_than(2)" }
to = { host = "everyone" }
"#;

type Curse = (u32, Duration, bool, Option<UnitId>);

/// It borrows, as a game's state for one frame often does.
struct Game<'a> {
    depth: f32,
    curses: &'a mut Vec<Curse>,
}

impl Hooks for Game<'_> {}

fn predictable<'a>() -> Handlers<Game<'a>> {
    Handlers::<Game>::new().condition("deeper_than", ["metres"], |game, (metres,), _| {
        game.depth > metres
    })
}

fn all<'a>() -> Handlers<Game<'a>> {
    let with = ["might", "lasts", "wet", "by"];
    predictable()
        .action("curse", with, |game, curse: Curse, call, deeds| {
            game.curses.push(curse);
            deeds.damage(call.target().unwrap(), curse.0.into(), None);
        })
        .selector("everyone", [], |_, (), call, found| {
            found.extend(call.view().units().map(|unit| unit.id()));
        })
}

#[test]
fn handlers_get_their_values_typed_and_in_the_order_they_asked_for() {
    let mut rig = Rig::new(CONTENT);
    let (witch, victim) = (rig.spawn("witch", 1, 0.0), rig.spawn("witch", 2, 5.0));
    let mut seen = Vec::new();
    for depth in [1.0, 3.0] {
        let curses = &mut seen;
        rig.press(witch, "hex", victim);
        rig.step(&mut all().with(&mut Game { depth, curses }));
    }
    let curse = |wet| (7, Duration::from_millis(1500), wet, Some(witch));
    assert_eq!(seen, [curse(false), curse(true)]);
    assert_eq!(rig.taken(victim), [7, 7]);
}

#[test]
fn a_server_needs_every_handler_and_a_client_only_the_predictable() {
    let rules = Rules::from_toml(CONTENT).unwrap();
    assert_eq!(all().check(&rules), Ok(()));
    assert_eq!(predictable().check_predictable(&rules), Ok(()));
    assert!(Handlers::<Game>::new().check_predictable(&rules).is_err());
    assert_eq!(
        predictable().check(&rules).unwrap_err().to_string(),
        "the game registers no action named `curse`\n\
         the game registers no selector named `everyone`"
    );
}

#[test]
fn a_handler_of_another_kind_or_with_other_values_fails_the_check() {
    let rules = Rules::from_toml(CONTENT).unwrap();
    let fault = |handlers: Handlers<Game>| handlers.check(&rules).unwrap_err().to_string();
    assert_eq!(
        fault(all().condition("curse", [], |_, (), _| true)),
        "the game registers no action named `curse`"
    );
    assert_eq!(
        fault(all().condition("deeper_than", ["feet"], |_, _: (f32,), _| true)),
        r#"the condition `deeper_than` has ["metres"] in the pack but ["feet"] in the game"#
    );
    assert!(fault(all().action("curse", [], |_, (), _, _| {})).contains("but [] in the game"));
}
