//! A pack as assets, compiled again whenever one of its files changes.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use bevy_app::prelude::*;
use bevy_asset::io::Reader;
use bevy_asset::{
    Asset, AssetApp, AssetEvent, AssetLoadFailedEvent, AssetLoader, AssetPath, AssetServer,
    AssetServerMode, Assets, Handle, LoadContext,
};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use bevy_tasks::futures::{check_ready, now_or_never};
use bevy_tasks::{IoTaskPool, Task};
use bevy_time::{Real, Time};
use foreshock::content::{Diagnostics, Pack};
use foreshock::{ReloadError, Rules};

use crate::folder;

/// How often a watched folder is searched for files that have come or gone.
const LISTING_INTERVAL: Duration = Duration::from_secs(1);

/// Loads a pack through the asset server into [`LoadedRules`]. Add it after `AssetPlugin`.
///
/// With Bevy's `file_watcher` feature, saving a file puts the new content into the running match,
/// and the server sends it to its clients. A mistake gives a [`PackError`] and changes nothing.
#[derive(Clone, Debug)]
pub struct PackPlugin(Paths);

#[derive(Resource, Clone, Debug)]
enum Paths {
    Folder(AssetPath<'static>),
    Files(Vec<AssetPath<'static>>),
}

impl PackPlugin {
    /// Every `.toml` file in and below a folder, except scenarios, and the CSV files there.
    pub fn folder(path: impl Into<AssetPath<'static>>) -> Self {
        Self(Paths::Folder(path.into()))
    }

    /// Just these files, CSV tables included: for the web, where a folder cannot be listed.
    pub fn files(paths: impl IntoIterator<Item: Into<AssetPath<'static>>>) -> Self {
        Self(Paths::Files(paths.into_iter().map(Into::into).collect()))
    }
}

impl Plugin for PackPlugin {
    fn build(&self, app: &mut App) {
        let loader = PackFileLoader::new(app.world().resource());
        app.init_asset::<PackFile>()
            .register_asset_loader(loader)
            .add_message::<PackError>()
            .insert_resource(self.0.clone())
            .init_resource::<Handles>()
            .add_systems(First, (find_files, report_unreadable, compile).chain());
    }
}

/// The newest content that compiled. It appears once the pack has loaded.
///
/// A running server takes it up after its next tick, also if you insert it yourself. Ids belong to
/// one set of rules, so during a match look them up in the server's or the client's own.
#[derive(Resource, Clone, Debug)]
pub struct LoadedRules(pub Arc<Rules>);

/// Content that could not be used. It is logged too, and the last good content stays in force.
#[derive(Message, Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PackError {
    /// A file or the folder could not be read, or a file is neither UTF-8 nor marked as UTF-16.
    #[error("{0}")]
    Unreadable(String),
    /// The pack has mistakes, each given with its file and line.
    #[error("{0}")]
    Invalid(Diagnostics),
    /// The running match cannot take it.
    #[error("the match keeps its content: {0}")]
    Refused(ReloadError),
}

impl PackError {
    pub(crate) fn report(self, errors: &mut MessageWriter<Self>) {
        log::error!("{self}");
        errors.write(self);
    }
}

#[derive(Resource, Default)]
struct Handles(Vec<Handle<PackFile>>);

#[derive(Asset, TypePath)]
struct PackFile(String);

#[derive(TypePath)]
struct PackFileLoader {
    extensions: Vec<&'static str>,
}

impl PackFileLoader {
    /// The asset processor skips a file whose extension no loader claims. Otherwise files are loaded
    /// by type. So this claims only what it must, and never what a loader of the game's has.
    fn new(assets: &AssetServer) -> Self {
        let mut extensions = match assets.mode() {
            AssetServerMode::Unprocessed => Vec::new(),
            AssetServerMode::Processed => vec!["toml", "csv", "tsv", "TOML", "CSV", "TSV"],
        };
        extensions.retain(|it| {
            now_or_never(assets.get_asset_loader_with_extension(it)).is_some_and(|it| it.is_err())
        });
        Self { extensions }
    }
}

impl AssetLoader for PackFileLoader {
    type Asset = PackFile;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> io::Result<PackFile> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        // In a table, another encoding is an error only in a cell that matters.
        if is_malformed && !folder::is_table(context.path().path()) {
            return Err(io::Error::other("its encoding is not UTF-8"));
        }
        Ok(PackFile(text.into_owned()))
    }

    fn extensions(&self) -> &[&str] {
        &self.extensions
    }
}

type Listing = Result<Vec<AssetPath<'static>>, String>;

#[derive(Default)]
struct Search {
    task: Option<Task<Listing>>,
    /// The last one that finished, and when.
    last: Option<(Listing, Duration)>,
}

fn find_files(
    paths: Res<Paths>,
    assets: Res<AssetServer>,
    time: Res<Time<Real>>,
    mut search: Local<Search>,
    mut handles: ResMut<Handles>,
    mut errors: MessageWriter<PackError>,
) {
    let is_due = search.last.as_ref().is_none_or(|(_, at)| {
        assets.watching_for_changes() && time.elapsed() >= *at + LISTING_INTERVAL
    });
    let listing = match &*paths {
        _ if !is_due => return,
        Paths::Files(paths) => Ok(paths.clone()),
        Paths::Folder(path) => {
            let start = || IoTaskPool::get().spawn(folder::list(assets.clone(), path.clone()));
            let Some(listing) = check_ready(search.task.get_or_insert_with(start)) else {
                return;
            };
            search.task = None;
            listing
        }
    };
    match &listing {
        _ if search.last.as_ref().is_some_and(|last| last.0 == listing) => {}
        Ok(paths) => handles.0 = paths.iter().map(|path| assets.load(path)).collect(),
        Err(cause) => PackError::Unreadable(cause.clone()).report(&mut errors),
    }
    search.last = Some((listing, time.elapsed()));
}

/// Bevy has logged these already.
fn report_unreadable(
    mut failures: MessageReader<AssetLoadFailedEvent<PackFile>>,
    mut errors: MessageWriter<PackError>,
) {
    for failure in failures.read() {
        errors.write(PackError::Unreadable(failure.error.to_string()));
    }
}

fn compile(
    mut events: MessageReader<AssetEvent<PackFile>>,
    handles: Res<Handles>,
    files: Res<Assets<PackFile>>,
    mut compiled: Local<Vec<(String, String)>>,
    mut errors: MessageWriter<PackError>,
    mut commands: Commands,
) {
    if events.read().count() == 0 && !handles.is_changed() {
        return;
    }
    let source = |file: &Handle<_>| Some((file.path()?.to_string(), files.get(file)?.0.clone()));
    let sources: Option<Vec<_>> = handles.0.iter().map(source).collect();
    // One save raises several events, and each change of rules pauses the clients.
    let Some(sources) = sources.filter(|sources| *sources != *compiled) else {
        return;
    };
    let mut pack = Pack::new();
    for (name, text) in &sources {
        pack.add_file(name, text);
    }
    match pack.compile() {
        Ok(rules) => commands.insert_resource(LoadedRules(Arc::new(rules))),
        Err(problems) => PackError::Invalid(problems).report(&mut errors),
    }
    *compiled = sources;
}
