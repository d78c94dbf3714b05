//! What steps say to the game, and what they ask of it.

use foreshock::{Call, Command, Deeds, Event, Hooks, UnitId, Vec3};

use crate::rig::Rig;

const CONTENT: &str = r#"
[host]
actions = ["plunder"]
conditions = [{ name = "is_night" }]
selectors = ["party"]
events = [{ name = "drank", with = ["potency"] }]

[unit.rogue]
abilities = ["rob", "signal"]
effects = ["thirst"]

[ability.rob]
on_cast = [{ call = "plunder", with = { gold = "10 + index" }, to = { host = "party" }, if = "is_night()" }]

[ability.signal]
aim = "unit"
on_cast = [
  { cue = "flare", with = { size = "target.health / 4" } },
  { damage = 1, to = { ray = 20, cue = "tracer" } },
  { damage = 1, to = { ray = 20, cue = "tracer", who = "allies" } },
]

[effect.thirst]
on_event.drank = [{ damage = "2 * potency" }]
"#;

struct Game {
    night: bool,
    party: Vec<UnitId>,
}

impl Hooks for Game {
    fn action(&mut self, call: &Call<'_>, deeds: &mut Deeds<'_>) {
        deeds.damage(call.target().unwrap(), call.value("gold").unwrap(), None);
    }

    fn condition(&self, call: &Call<'_>) -> bool {
        call.name() == "is_night" && self.night
    }

    fn select(&self, _: &Call<'_>, found: &mut Vec<UnitId>) {
        found.extend(&self.party);
    }
}

#[test]
fn a_step_can_use_the_hosts_selector_condition_and_action() {
    let mut rig = Rig::new(CONTENT);
    let rogue = rig.spawn("rogue", 1, 0.0);
    let [far, near, stranger] = [9.0, 5.0, 2.0].map(|x| rig.spawn("rogue", 2, x));
    for night in [false, true] {
        let party = vec![far, rogue, near];
        rig.press(rogue, "rob", rogue);
        rig.step(&mut Game { night, party });
    }
    let taken = [near, far, stranger, rogue].map(|unit| rig.taken(unit));
    assert_eq!(taken, [vec![10], vec![11], vec![], vec![]]);
}

#[test]
fn a_hosts_event_reaches_effects_with_its_values() {
    let mut rig = Rig::new(CONTENT);
    let rogue = rig.spawn("rogue", 1, 0.0);
    let drink = Command::Fire {
        event: "drank".into(),
        target: None,
        values: vec![("potency".into(), 4.0)],
    };
    rig.world.command(rogue, drink).unwrap();
    rig.run(1);
    assert_eq!(rig.taken(rogue), [8]);
}

#[test]
fn a_cue_says_who_where_and_how_much_and_a_rays_says_where_it_ended() {
    let mut rig = Rig::new(CONTENT);
    let (rogue, mark) = (rig.spawn("rogue", 1, 0.0), rig.spawn("rogue", 2, 8.0));
    rig.cast(rogue, "signal", mark);
    let cues = rig.events.iter().filter_map(|event| match event {
        Event::Cue(cue) => Some(cue),
        _ => None,
    });
    let expected = [
        (Some(mark), 8.0, Some(25.0)),
        (Some(mark), 7.5, None),
        (None, 20.0, None),
    ];
    assert_eq!(cues.clone().count(), expected.len());
    for (cue, (target, x, size)) in cues.zip(expected) {
        assert_eq!((cue.source, cue.target), (Some(rogue), target));
        assert!(cue.point.distance(Vec3::new(x, 1.0, 0.0)) < 1e-4);
        assert_eq!(cue.direction, Vec3::X);
        assert_eq!(cue.value(rig.world.rules(), "size"), size);
    }
}
