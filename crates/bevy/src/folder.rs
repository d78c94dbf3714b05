//! Lists a pack's folder through the asset server.
//!
//! Bevy's own `load_folder` fails as a whole on one file that has no loader, such as a README or an
//! editor's backup.

use std::path::Path;

use bevy_asset::{AssetPath, AssetServer, AssetServerMode};
use bevy_tasks::futures_lite::StreamExt;

/// Every `.toml`, `.csv` and `.tsv` file in and below `folder` that is not hidden, sorted.
pub(crate) async fn list(
    assets: AssetServer,
    folder: AssetPath<'static>,
) -> Result<Vec<AssetPath<'static>>, String> {
    let source = assets.get_source(folder.source()).map_err(text)?;
    let reader = match assets.mode() {
        AssetServerMode::Unprocessed => source.reader(),
        AssetServerMode::Processed => source.processed_reader().map_err(text)?,
    };
    let (mut folders, mut files) = (vec![folder.path().to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        let mut entries = reader.read_directory(&folder).await.map_err(text)?;
        while let Some(path) = entries.next().await {
            if is_hidden(&path) {
                continue;
            }
            if reader.is_directory(&path).await.unwrap_or(false) {
                folders.push(path);
            } else if has_extension(&path, "toml") || is_table(&path) {
                files.push(path);
            }
        }
    }
    if files.iter().all(|file| is_table(file)) {
        return Err(format!("`{folder}` has no `.toml` file"));
    }
    files.sort();
    let locate = |path| AssetPath::from_path_buf(path).with_source(source.id());
    Ok(files.into_iter().map(locate).collect())
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

pub(crate) fn is_table(path: &Path) -> bool {
    has_extension(path, "csv") || has_extension(path, "tsv")
}

fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn text(error: impl ToString) -> String {
    error.to_string()
}
