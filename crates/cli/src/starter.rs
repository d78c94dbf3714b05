//! The starter pack and its scenarios, built into the binary.

use std::path::Path;

use foreshock::content::{Diagnostics, Pack, read_text};
use foreshock_lab::{Loader, Scenario, is_scenario};
use rust_embed::Embed;

/// The schema that `new` writes beside the pack. It also marks the pack's folder for an editor.
pub const SCHEMA_FILE: &str = "foreshock.schema.json";

#[derive(Embed)]
#[folder = "starter"]
struct Folder;

/// The path and text of every file, scenarios and tests included.
pub fn files() -> impl Iterator<Item = (String, String)> {
    Folder::iter().filter_map(|path| {
        let text = String::from_utf8_lossy(&Folder::get(&path)?.data).into_owned();
        Some((path.into_owned(), text))
    })
}

/// The pack that `pack = "starter"` stands for.
pub fn pack() -> Pack {
    let mut pack = Pack::new();
    for (path, text) in
        files().filter(|(path, _)| path.ends_with(".toml") || path.ends_with(".csv"))
    {
        if !is_scenario(&text) {
            pack.add_file(format!("starter/{path}"), text);
        }
    }
    pack
}

/// The pack in a folder or file, or the content of a scenario, which may build on the starter.
pub fn read_pack(path: &Path) -> Result<Pack, Diagnostics> {
    if path.is_file() && is_scenario(&read_text(path)?) {
        return Ok(Loader::new().with_starter(pack()).read(path)?.pack);
    }
    Pack::read(path)
}

/// The scenario at `path`, or without one the built-in scenario in the file named `fallback`.
pub fn scenario(
    loader: Loader,
    path: Option<&Path>,
    fallback: &str,
) -> Result<Scenario, Diagnostics> {
    if let Some(path) = path {
        return loader.read(path);
    }
    let (name, text) = files()
        .find(|(name, _)| name == fallback)
        .unwrap_or_default();
    // Its pack is the folder that it lies in, which is not on disk.
    let text = text.replacen(r#"pack = ".""#, r#"pack = "starter""#, 1);
    (loader.with_starter(pack())).parse(&Path::new("starter").join(name), &text)
}
