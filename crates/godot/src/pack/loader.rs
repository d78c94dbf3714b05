//! Loads a `pack.toml` and its folder. Nothing is cached, so a pack is never older than its files.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use foreshock::Rules;
use foreshock::content::{Diagnostic, Diagnostics, Pack, Severity};
use godot::classes::file_access::ModeFlags;
use godot::classes::{Engine, FileAccess, IResourceFormatLoader, ResourceLoader};
use godot::prelude::*;

use super::ForeshockPack;

const FILE_NAME: &str = "pack.toml";

/// Starts a `pack.toml` that holds its whole folder, as in an exported game.
pub const EXPORTED: &str = "# A whole pack, compiled for export.\n";

pub fn is_pack(path: &str) -> bool {
    path.rsplit('/').next() == Some(FILE_NAME)
}

/// A pack's files and what they compiled to.
#[derive(Default)]
pub struct Loaded {
    pub rules: Option<Arc<Rules>>,
    pub problems: Diagnostics,
    files: Vec<(String, String)>,
    /// The pack's folder on disk, and as Godot names it.
    folder: Option<(String, String)>,
}

impl Loaded {
    pub fn from_rules(rules: Arc<Rules>) -> Self {
        let rules = Some(rules);
        Self {
            rules,
            ..Self::default()
        }
    }

    pub fn from_text(name: &str, text: &str) -> Self {
        Self::compile(Ok(document(name, text)), None)
    }

    pub fn read(path: &str) -> Self {
        let (pack, folder) = read_files(path);
        Self::compile(pack, folder)
    }

    pub fn read_if_changed(path: &str, old: &Self) -> Option<Self> {
        let (pack, folder) = read_files(path);
        let is_same = pack.as_ref().is_ok_and(|pack| files(pack) == old.files);
        (!is_same).then(|| Self::compile(pack, folder))
    }

    fn compile(pack: Result<Pack, Diagnostics>, folder: Option<(String, String)>) -> Self {
        let (rules, problems, files) = match pack {
            Ok(pack) => (pack.compile().ok(), pack.check(), files(&pack)),
            Err(problems) => (None, problems, Vec::new()),
        };
        let problems = problems.into_iter();
        Self {
            rules: rules.map(Arc::new),
            problems: (problems.filter(|it| it.severity() != Severity::Note)).collect(),
            files,
            folder,
        }
    }

    /// Turns the paths in a text into `res://` ones.
    pub fn localize(&self, text: &str) -> String {
        match &self.folder {
            Some((on_disk, in_godot)) => text.replace(on_disk, in_godot),
            None => text.to_owned(),
        }
    }

    /// Each error on one line.
    pub fn summaries(&self) -> impl Iterator<Item = String> {
        let errors = self.problems.iter();
        errors
            .filter(|it| it.severity() == Severity::Error)
            .map(|it| {
                let line = it.line().map_or(String::new(), |line| format!(":{line}"));
                format!("{}{line}: {}", self.localize(it.file()), it.message())
            })
    }

    pub fn errors(&self) -> String {
        Vec::from_iter(self.summaries()).join("\n")
    }

    /// Warnings are for the editor, and would only repeat in each run of the game.
    pub fn print_problems(&self) {
        for problem in &self.problems {
            let text = self.localize(&problem.to_string());
            match problem.severity() {
                Severity::Error => godot_error!("Foreshock: {text}"),
                _ if Engine::singleton().is_editor_hint() => godot_warn!("Foreshock: {text}"),
                _ => {}
            }
        }
    }
}

fn files(pack: &Pack) -> Vec<(String, String)> {
    let own = |(name, text): (&str, &str)| (name.to_owned(), text.to_owned());
    pack.files().map(own).collect()
}

fn document(name: &str, text: &str) -> Pack {
    let mut pack = Pack::new();
    pack.add_file(name, text);
    pack
}

fn read_files(path: &str) -> (Result<Pack, Diagnostics>, Option<(String, String)>) {
    let Some(mut file) = FileAccess::open(path, ModeFlags::READ) else {
        let problem = Diagnostic::of_file(path, "this file cannot be read");
        return (Err(problem.into()), None);
    };
    if file.get_buffer(EXPORTED.len() as i64).as_slice() == EXPORTED.as_bytes() {
        let text = FileAccess::get_file_as_string(path).to_string();
        return (Ok(document(path, &text)), None);
    }
    let on_disk = file.get_path_absolute().to_string();
    let [on_disk, in_godot] = [&on_disk, path].map(|it| it.trim_end_matches(FILE_NAME).to_owned());
    (Pack::read(Path::new(&on_disk)), Some((on_disk, in_godot)))
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = ResourceFormatLoader)]
struct ForeshockPackLoader;

#[godot_api]
impl IResourceFormatLoader for ForeshockPackLoader {
    fn get_recognized_extensions(&self) -> PackedStringArray {
        PackedStringArray::from([GString::from("toml")])
    }

    fn recognize_path(&self, path: GString, _type: StringName) -> bool {
        is_pack(&path.to_string())
    }

    fn handles_type(&self, type_: StringName) -> bool {
        type_ == "ForeshockPack" || type_ == "Resource"
    }

    fn get_resource_type(&self, path: GString) -> GString {
        let is_pack = is_pack(&path.to_string());
        GString::from(if is_pack { "ForeshockPack" } else { "" })
    }

    fn load(&self, path: GString, _original: GString, _threads: bool, _cache: i32) -> Variant {
        ForeshockPack::of(Loaded::read(&path.to_string())).to_variant()
    }
}

thread_local! {
    static LOADER: RefCell<Option<Gd<ForeshockPackLoader>>> = const { RefCell::new(None) };
}

pub fn register() {
    let loader = ForeshockPackLoader::new_gd();
    ResourceLoader::singleton().add_resource_format_loader(&loader);
    LOADER.set(Some(loader));
}

pub fn unregister() {
    if let Some(loader) = LOADER.take() {
        ResourceLoader::singleton().remove_resource_format_loader(&loader);
    }
}
