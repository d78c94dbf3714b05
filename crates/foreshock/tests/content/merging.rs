use foreshock::{ResourceId, StatId};

use crate::{load, pack};

const BASE: &str = "
[unit.base]
stats = { max_health = 50, move_speed = 2 }
[unit.child]
extends = 'base'
[ability.jab]
aim = 'unit'
cooldown = '1s'
on_cast = [{ damage = 4 }]
";

#[test]
fn a_name_defined_in_two_files_is_an_error_that_names_both() {
    let errors = pack(&["[tag.a]", "\n[tag.a]"]).compile().unwrap_err();
    assert_eq!((errors[0].file(), errors[0].line()), ("1.toml", Some(2)));
    assert!(errors[0].help().unwrap().contains("0.toml:1"));
}

#[test]
fn an_overlay_replaces_the_keys_that_it_names() {
    let mut files = pack(&[BASE]);
    files.add_overlay(
        "duel.toml",
        "[match]\n[ability.jab]\ncooldown = '2s'\n[[spawn]]\nany = 1",
    );
    assert_eq!(
        files.compile().unwrap().hash(),
        load(&BASE.replace("1s", "2s")).hash()
    );
    assert_eq!(
        files.files().map(|(name, _)| name).collect::<Vec<_>>(),
        ["0.toml", "duel.toml"]
    );
}

#[test]
fn set_reaches_into_lists_and_inherited_tables() {
    let mut files = pack(&[BASE]);
    files.set("ability.jab.cooldown", "2s");
    files.set("ability.jab.on_cast[0].damage", "9");
    files.set("unit.child.stats.max_health", "70");
    let expected = BASE.replace("1s", "2s").replace("= 4", "= 9").replace(
        "extends = 'base'",
        "extends = 'base'\nstats = { max_health = 70, move_speed = 2 }",
    );
    assert_eq!(files.compile().unwrap().hash(), load(&expected).hash());
}

#[test]
fn a_mistake_in_set_is_blamed_on_it() {
    for (key, value, words) in [
        ("ability.jbb.cooldown", "1s", "did you mean `jab`"),
        ("ability.jab.coldown", "1s", "did you mean `cooldown`"),
        ("ability.jab.cooldown", "5", "5ms"),
        ("ability.jab.on_cast.3.damage", "1", "no item `3`"),
        ("ability.jab", "1", "not the path"),
    ] {
        let mut files = pack(&[BASE]);
        files.set(key, value);
        let errors = files.compile().unwrap_err();
        assert!(
            errors[0].file() == "--set" && errors.to_string().contains(words),
            "{errors}"
        );
    }
}

#[test]
fn built_ins_keep_their_ids_and_other_keys_when_a_pack_defines_them() {
    let rules = load(
        "[stat.armour]\n[stat.move_speed]\nmax = 9\n[resource.energy]\n[resource.health]\nregen = 1",
    );
    let stats: Vec<_> = rules.all::<StatId>().map(|id| rules.name(id)).collect();
    assert_eq!(
        stats,
        [
            "move_speed",
            "cast_speed",
            "cooldown_speed",
            "max_health",
            "armour",
            "max_energy"
        ]
    );
    assert_eq!(rules.find("health"), Some(ResourceId::HEALTH));
    assert!(
        rules
            .to_toml()
            .contains("[stat.move_speed]\ndefault = 5.0\nmax = 9.0")
    );
}

#[test]
fn a_box_replaces_an_inherited_radius() {
    load("[object.ball]\nradius = 1\n[object.wall]\nextends = 'ball'\nbox = [4, 3, 1]");
}
