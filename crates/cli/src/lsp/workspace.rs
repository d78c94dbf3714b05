//! The open documents, and which pack each file belongs to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foreshock::content::editor::{fatal_syntax_errors, pack_of_scenario};
use foreshock::content::{
    Diagnostics, FileKind, Listing, Pack, is_table_file, is_tool_file, read_text,
};

use super::protocol::to_uri;
use crate::paths::resolve;
use crate::starter::SCHEMA_FILE;

struct Document {
    uri: String,
    text: String,
    /// Why none of it loads, if that is so.
    fatal_errors: Option<Diagnostics>,
    /// Its latest text that did load. The other files are checked against this meanwhile.
    last_sound_text: Option<String>,
}

/// What a file is compiled with.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    /// A folder, or one file.
    Pack(PathBuf),
    /// A scenario that builds on the starter pack, on none, or on one that does not exist.
    Scenario(PathBuf),
}

pub struct Workspace {
    /// The folders that the editor has open.
    pub folders: Vec<PathBuf>,
    /// The pack that was named on the command line.
    given: Option<PathBuf>,
    documents: BTreeMap<PathBuf, Document>,
    /// The pack of each folder that has been asked about.
    roots: BTreeMap<PathBuf, PathBuf>,
}

impl Workspace {
    pub fn new(folders: Vec<PathBuf>, pack: Option<&Path>) -> Self {
        Self {
            folders,
            given: pack.map(resolve),
            documents: BTreeMap::new(),
            roots: BTreeMap::new(),
        }
    }

    pub fn set_text(&mut self, path: &Path, uri: &str, text: &str) {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let name = path.to_string_lossy();
        let fatal_errors = (!is_table_file(&name))
            .then(|| fatal_syntax_errors(&name, &text))
            .flatten();
        let earlier = self
            .documents
            .remove(path)
            .and_then(|it| it.last_sound_text);
        let last_sound_text = if fatal_errors.is_none() {
            Some(text.clone())
        } else {
            earlier
        };
        let document = Document {
            uri: uri.to_owned(),
            text,
            fatal_errors,
            last_sound_text,
        };
        self.documents.insert(path.to_owned(), document);
    }

    pub fn close(&mut self, path: &Path) {
        self.documents.remove(path);
    }

    pub fn open_paths(&self) -> Vec<PathBuf> {
        self.documents.keys().cloned().collect()
    }

    /// The editor's own spelling, if it has the file open.
    pub fn uri(&self, path: &Path) -> String {
        (self.documents.get(path)).map_or_else(|| to_uri(path), |it| it.uri.clone())
    }

    /// A file as the editor has it, or else as it is on disk.
    pub fn text(&self, path: &Path) -> Result<String, Diagnostics> {
        (self.documents.get(path)).map_or_else(|| read_text(path), |it| Ok(it.text.clone()))
    }

    /// For a document that does not load now, its errors and its latest text that did.
    pub fn broken(&self, path: &Path) -> Option<(&Diagnostics, Option<&str>)> {
        let document = self.documents.get(path)?;
        Some((
            document.fatal_errors.as_ref()?,
            document.last_sound_text.as_deref(),
        ))
    }

    /// `None` for a well-known tool's file, of which nothing is said.
    pub fn home(&mut self, path: &Path) -> Option<Home> {
        let text = self.text(path).unwrap_or_default();
        let name = path.to_string_lossy();
        match (!is_table_file(&name)).then(|| FileKind::of(&name, &text)) {
            Some(FileKind::Foreign) if is_tool_file(&name) => None,
            Some(FileKind::Scenario) => Some(home_of_scenario(path, &text)),
            _ => Some(Home::Pack(self.root(path.parent()?))),
        }
    }

    /// The pack that a folder is part of. It is the folder with the schema that `new` writes, or
    /// else the highest one in the workspace below which nothing is defined twice.
    fn root(&mut self, folder: &Path) -> PathBuf {
        if let Some(given) = self.given.as_ref().filter(|it| folder.starts_with(it)) {
            return given.clone();
        }
        if let Some(marked) = folder.ancestors().find(|it| it.join(SCHEMA_FILE).is_file()) {
            return marked.to_owned();
        }
        let folders = &self.folders;
        let root = self.roots.entry(folder.to_owned()).or_insert_with(|| {
            let above = folder.ancestors().skip(1);
            let above = above.take_while(|it| folders.iter().any(|open| it.starts_with(open)));
            // A folder that adds no file is passed, but is no better a root.
            let (mut root, mut count) = (folder, file_count(folder).unwrap_or(0));
            for (parent, files) in above.map_while(|it| Some((it, file_count(it)?))) {
                if files > count {
                    (root, count) = (parent, files);
                }
            }
            root.to_owned()
        });
        root.clone()
    }

    /// The `.toml` files of a pack or folder, with those that are open but not yet saved.
    pub fn files_in(&self, root: &Path) -> Vec<PathBuf> {
        let listed = Listing::of(root).map(|it| it.files).unwrap_or_default();
        let open = self
            .documents
            .keys()
            .filter(|it| it.starts_with(root))
            .cloned();
        let mut files: Vec<_> = listed.iter().map(|it| resolve(it)).chain(open).collect();
        files.sort();
        files.dedup();
        files
    }
}

/// How many files a folder has as one pack, or `None` if it holds several packs.
fn file_count(folder: &Path) -> Option<usize> {
    let Ok(pack) = Pack::read(folder) else {
        return Some(0);
    };
    let is_mixed = pack
        .check()
        .iter()
        .any(|it| it.message().ends_with("is defined twice"));
    (!is_mixed).then(|| pack.files().count())
}

pub fn home_of_scenario(path: &Path, text: &str) -> Home {
    let named = pack_of_scenario(text).filter(|pack| pack != "starter");
    let pack = named.map(|pack| resolve(&path.with_file_name("").join(pack.replace('\\', "/"))));
    (pack.filter(|it| it.exists())).map_or_else(|| Home::Scenario(path.to_owned()), Home::Pack)
}
