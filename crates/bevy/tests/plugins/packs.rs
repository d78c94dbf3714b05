//! Packs as assets, in a file system that lives in memory.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bevy_app::App;
use bevy_asset::io::memory::{Dir, MemoryAssetReader};
use bevy_asset::io::{AssetSourceBuilder, AssetSourceId};
use bevy_asset::processor::{AssetProcessor, FileTransactionLogFactory};
use bevy_asset::{AssetApp, AssetMode, AssetPlugin, AssetServer};
use bevy_ecs::prelude::*;
use foreshock::{Rules, Spawn, Team, Vec3};
use foreshock_bevy::*;

use crate::rig::{PACK, Rig, app, play};

fn load(plugin: PackPlugin, files: &[(&str, &[u8])]) -> (App, Dir) {
    let (mut app, dir) = (app(), Dir::default());
    for (path, bytes) in files {
        dir.insert_asset(Path::new(path), bytes.to_vec());
    }
    let assets = AssetPlugin {
        watch_for_changes_override: Some(true),
        ..AssetPlugin::default()
    };
    let root = dir.clone();
    let reader = move || Box::new(MemoryAssetReader { root: root.clone() }) as _;
    app.register_asset_source(AssetSourceId::Default, AssetSourceBuilder::new(reader))
        .add_plugins((assets, plugin, LoopbackPlugin))
        .add_plugins((ServerPlugin::default(), ClientPlugin::default()))
        .listen::<PackError>();
    until(&mut app, |app| {
        loaded(app).is_some() || !errors(app).is_empty()
    });
    (app, dir)
}

/// Assets load on other threads, in real time.
fn until(app: &mut App, is_done: impl Fn(&App) -> bool) {
    for _ in 0..10_000 {
        app.update();
        if is_done(app) {
            return;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    panic!("the pack never loaded");
}

fn loaded(app: &App) -> Option<u64> {
    Some(app.world().get_resource::<LoadedRules>()?.0.hash())
}

fn errors(app: &App) -> Vec<String> {
    app.heard::<PackError>()
        .iter()
        .map(ToString::to_string)
        .collect()
}

/// Does what the file watcher would.
fn save(app: &mut App, dir: &Dir, text: &str) {
    let before = (loaded(app), errors(app));
    dir.insert_asset_text(Path::new("combat/all.toml"), text);
    app.world()
        .resource::<AssetServer>()
        .reload("combat/all.toml");
    until(app, |app| (loaded(app), errors(app)) != before);
    app.frames(200);
}

fn shoot(app: &mut App) {
    app.tap("shoot");
    app.frames(50);
}

#[test]
fn the_asset_processor_passes_a_pack_on() {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("processed-pack");
    fs::remove_dir_all(&root).ok();
    fs::create_dir_all(root.join("source/combat")).unwrap();
    let toml = "table.ranks.file = 'ranks.csv'\n[unit.mage]";
    fs::write(root.join("source/combat/all.toml"), toml).unwrap();
    fs::write(root.join("source/combat/ranks.csv"), "rank,damage\n1,5\n").unwrap();
    let assets = AssetPlugin {
        mode: AssetMode::Processed,
        use_asset_processor_override: Some(true),
        file_path: root.join("source").display().to_string(),
        processed_file_path: root.join("processed").display().to_string(),
        ..AssetPlugin::default()
    };
    let mut app = app();
    app.add_plugins((assets, PackPlugin::folder("combat")))
        .listen::<PackError>();
    let log = Box::new(FileTransactionLogFactory {
        file_path: root.join("log"),
    });
    let processor = app.world().resource::<AssetProcessor>();
    processor.data().set_log_factory(log).unwrap();
    until(&mut app, |app| {
        loaded(app).is_some() || !errors(app).is_empty()
    });
    assert_eq!(errors(&app), [""; 0]);
}

#[test]
fn a_saved_file_changes_the_running_match_and_a_bad_one_changes_nothing() {
    let (mut app, dir) = load(
        PackPlugin::folder("combat"),
        &[("combat/all.toml", PACK.as_bytes())],
    );
    let rules = app.world().resource::<LoadedRules>().0.clone();
    play(&mut app, rules);
    let units = app.entities::<With<Unit>>();
    shoot(&mut app);

    // The new definitions sort first, and so renumber the old.
    let stronger = PACK.replace("damage = 10", "damage = 25") + "[unit.ant]\n[ability.abra]";
    save(&mut app, &dir, &stronger);
    shoot(&mut app);
    save(&mut app, &dir, &PACK.replace("damage = 10", "damgae = 1"));
    shoot(&mut app);
    save(&mut app, &dir, &PACK.replace("[unit.dummy]", ""));
    shoot(&mut app);

    assert_eq!(app.confirmed(), [10, 25, 25, 25]);
    assert_eq!(app.entities::<With<Unit>>(), units);
    let [typo, gone] = &errors(&app)[..] else {
        panic!("{:?}", errors(&app));
    };
    assert!(
        typo.contains("combat/all.toml:12") && typo.contains("damage"),
        "{typo}"
    );
    assert!(gone.contains("unit.dummy"), "{gone}");
}

#[test]
fn content_that_comes_during_a_countdown_is_in_force_after_it() {
    let pack = format!("{PACK}[effect.dazed]\nduration = '1s'\n");
    let rules = Arc::new(Rules::from_toml(&pack).unwrap());
    let mut app = app();
    app.add_plugins((
        LoopbackPlugin,
        ServerPlugin::default(),
        ClientPlugin::default(),
    ))
    .listen::<PackError>();
    play(&mut app, rules.clone());

    let mut spawn = Spawn::new(rules.find("dummy").unwrap(), Team(2), -Vec3::X);
    spawn.effects = vec![rules.find("dazed").unwrap()];
    spawn.starts_at = app.server().world().tick() + 15;
    app.server().world_mut().spawn(spawn).unwrap();
    let stronger = Rules::from_toml(&pack.replace("damage = 10", "damage = 25")).unwrap();
    app.insert_resource(LoadedRules(Arc::new(stronger)));
    app.frames(300);
    shoot(&mut app);

    assert_eq!((app.confirmed(), errors(&app)), (vec![25], vec![]));
}

#[test]
fn a_folder_as_people_keep_it_gives_the_same_rules_as_its_files_by_name() {
    let from_notepad = format!("\u{feff}{}", PACK.replace('\n', "\r\n"));
    let files: &[(&str, &[u8])] = &[
        ("combat/all.toml", from_notepad.as_bytes()),
        ("combat/more/WOLF.TOML", b"[unit.wolf]"),
        (
            "combat/tests/duel.toml",
            b"[match]\nduration = '1s'\n[unit.extra]",
        ),
        ("combat/.#all.toml", b"an editor's lock"),
        ("combat/notes.txt", b"not a pack"),
    ];
    let expected = Rules::from_toml(&format!("{PACK}[unit.wolf]")).unwrap();
    let by_name = PackPlugin::files(["combat/more/WOLF.TOML", "combat/all.toml"]);
    for plugin in [PackPlugin::folder("combat"), by_name] {
        assert_eq!(loaded(&load(plugin, files).0), Some(expected.hash()));
    }
}

#[test]
fn a_pack_that_is_missing_or_not_utf_8_says_so() {
    let files: &[(&str, &[u8])] = &[("combat/all.toml", b"# \xe9"), ("art/a.txt", b"")];
    let cases = [
        (PackPlugin::folder("combat"), "UTF-8"),
        (PackPlugin::folder("art"), "no `.toml` file"),
        (PackPlugin::folder("nowhere"), "nowhere"),
        (PackPlugin::files(["typo.toml"]), "typo.toml"),
    ];
    for (plugin, cause) in cases {
        let (app, _) = load(plugin, files);
        assert!(errors(&app)[0].contains(cause), "{:?}", errors(&app));
        assert_eq!(loaded(&app), None);
    }
}

#[test]
fn utf_16_loads_and_another_tools_file_is_left_out() {
    let marked = format!("\u{feff}{PACK}");
    let utf16: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: &[(&str, &[u8])] = &[
        ("combat/all.toml", &utf16),
        ("combat/tombi.toml", b"[lint]"),
    ];
    let (app, _) = load(PackPlugin::folder("combat"), files);
    assert_eq!(
        loaded(&app),
        Some(foreshock::Rules::from_toml(PACK).unwrap().hash())
    );
}

#[test]
fn a_file_that_comes_or_goes_changes_the_rules() {
    let (mut app, dir) = load(
        PackPlugin::folder("combat"),
        &[("combat/all.toml", PACK.as_bytes())],
    );
    let (first, wolf) = (loaded(&app), Path::new("combat/wolf.toml"));
    dir.insert_asset_text(wolf, "[unit.wolf]");
    until(&mut app, |app| loaded(app) != first);
    dir.remove_asset(wolf);
    until(&mut app, |app| loaded(app) == first);
    assert!(errors(&app).is_empty());
}
