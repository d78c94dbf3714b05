//! Completion, go to definition, references and rename.

use std::collections::BTreeMap;
use std::path::Path;

use foreshock::content::editor::{Completion, CompletionKind, Index, Location, Occurrence};
use serde_json::{Value, json};

use super::project::Project;
use super::protocol::{Lines, to_path};
use super::workspace::Workspace;

/// A request's place in its pack.
pub struct Query<'a> {
    workspace: &'a Workspace,
    pub project: Project,
    pub index: Index,
    pub file: usize,
    pub offset: usize,
}

impl<'a> Query<'a> {
    /// `None` for a file that is no part of a pack.
    pub fn new(workspace: &'a mut Workspace, params: &Value, every_scenario: bool) -> Option<Self> {
        let path = to_path(params["textDocument"]["uri"].as_str()?)?;
        let home = workspace.home(&path)?;
        let project = Project::load(workspace, &home, every_scenario);
        let index = project.index();
        let file = index
            .files()
            .iter()
            .position(|it| Path::new(&it.0) == path)?;
        let offset = Lines::new(&index.files()[file].1).offset_of(&params["position"])?;
        Some(Self {
            workspace,
            project,
            index,
            file,
            offset,
        })
    }

    pub fn file_name(&self) -> &str {
        &self.index.files()[self.file].0
    }

    fn occurrence(&self) -> Option<&Occurrence> {
        self.index.occurrence_at(self.file, self.offset)
    }

    /// The URI and range of each location. Those in the built-in starter pack have no file to open,
    /// and are left out.
    fn places<'l>(
        &self,
        locations: impl IntoIterator<Item = &'l Location>,
    ) -> Vec<(String, Value)> {
        let mut lines = BTreeMap::new();
        let place = |location: &Location| {
            let (name, text) = &self.index.files()[location.file];
            let lines = lines
                .entry(location.file)
                .or_insert_with(|| Lines::new(text));
            let path = Some(Path::new(name)).filter(|path| path.is_absolute())?;
            Some((self.workspace.uri(path), lines.range(&location.bytes)))
        };
        locations.into_iter().filter_map(place).collect()
    }

    fn locations(&self, keep: impl Fn(&Occurrence) -> bool) -> Value {
        let all = self
            .occurrence()
            .map(|it| self.index.occurrences_of(&it.symbols));
        let kept = all
            .into_iter()
            .flatten()
            .filter(|it| keep(it))
            .map(|it| &it.location);
        let places = self.places(kept).into_iter();
        places
            .map(|(uri, range)| json!({ "uri": uri, "range": range }))
            .collect()
    }
}

pub fn completion(query: &Query<'_>, _: &Value) -> Result<Value, String> {
    let item = |word: Completion| {
        // The protocol's numbers for a property, an enum's member, a class, a variable and a function.
        let kind = match word.kind {
            CompletionKind::Key => 10,
            CompletionKind::Keyword => 20,
            CompletionKind::Definition => 7,
            CompletionKind::Value => 6,
            CompletionKind::Function => 3,
        };
        let quote = if word.needs_quotes { "\"" } else { "" };
        let text = format!("{quote}{}{quote}", word.label);
        json!({ "label": word.label, "kind": kind, "detail": word.detail, "insertText": text })
    };
    let pack = query.project.pack_for(query.file_name());
    Ok(query
        .index
        .complete(query.file, query.offset, &pack)
        .into_iter()
        .map(item)
        .collect())
}

pub fn definition(query: &Query<'_>, _: &Value) -> Result<Value, String> {
    // Many abilities may each have a `let` of one name, so one in the same definition is the one.
    let owner = query.index.owner_at(query.file, query.offset);
    let is_near = |it: &Occurrence| {
        query
            .index
            .owner_at(it.location.file, it.location.bytes.start)
            == owner
    };
    let is_let = query
        .occurrence()
        .is_some_and(|it| it.symbols[0].kind == "let");
    Ok(
        match query.locations(|it| is_let && it.is_definition && is_near(it)) {
            Value::Array(near) if !near.is_empty() => near.into(),
            _ => query.locations(|it| it.is_definition),
        },
    )
}

pub fn references(query: &Query<'_>, params: &Value) -> Result<Value, String> {
    let with_definitions = params["context"]["includeDeclaration"] != false;
    Ok(query.locations(|it| with_definitions || !it.is_definition))
}

pub fn rename(query: &Query<'_>, params: &Value) -> Result<Value, String> {
    let new_name = params["newName"].as_str().unwrap_or_default().trim();
    let occurrence = query
        .occurrence()
        .ok_or("there is no name here to rename")?;
    let locations = query.index.rename(occurrence, new_name)?;
    let files = query.index.files().iter().map(|it| &it.0);
    if let Some(name) = files
        .into_iter()
        .find(|it| query.workspace.broken(Path::new(it)).is_some())
    {
        return Err(format!(
            "mend the syntax of {name} first: uses in it could be missed"
        ));
    }
    let places = query.places(locations.iter().copied());
    if places.len() < locations.len() {
        return Err("this name belongs to the built-in starter pack".to_owned());
    }
    let mut changes = BTreeMap::<_, Vec<_>>::new();
    for (uri, range) in places {
        changes
            .entry(uri)
            .or_default()
            .push(json!({ "range": range, "newText": new_name }));
    }
    Ok(json!({ "changes": changes }))
}
