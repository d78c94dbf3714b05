//! A pack as a resource.

mod export;
pub mod loader;

use std::sync::Arc;

use foreshock::content::{Diagnostic, Severity};
use foreshock::{AbilityId, DamageTypeId, Definition, EffectTypeId, ObjectTypeId, Rules};
use foreshock::{ResourceId, StatId, TagId, UnitTypeId};
use godot::prelude::*;

use crate::convert::{self, record};
use crate::error::{Answer, Done};
use loader::Loaded;

/// A game's abilities, effects and units, compiled from TOML.
///
/// A folder that holds a `pack.toml` is a pack, and that file is its resource. Every other TOML
/// file in and below the folder is part of it. A pack with mistakes still loads, and prints each
/// with its file and line.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct ForeshockPack {
    loaded: Loaded,
    base: Base<Resource>,
}

/// Calls a generic function for the kind of definition that a script names.
macro_rules! for_kind {
    ($kind:expr, $function:ident $arguments:tt) => {
        match $kind.to_string().as_str() {
            "ability" => $function::<AbilityId> $arguments,
            "damage" => $function::<DamageTypeId> $arguments,
            "effect" => $function::<EffectTypeId> $arguments,
            "object" => $function::<ObjectTypeId> $arguments,
            "resource" => $function::<ResourceId> $arguments,
            "stat" => $function::<StatId> $arguments,
            "tag" => $function::<TagId> $arguments,
            "unit" => $function::<UnitTypeId> $arguments,
            other => Err(format!("`{other}` is not a kind of definition, as `ability` is").into()),
        }
    };
}

#[godot_api]
impl ForeshockPack {
    /// A pack from one TOML document.
    #[func]
    fn from_text(toml: GString) -> Gd<ForeshockPack> {
        Self::of(Loaded::from_text("text", &toml.to_string()))
    }

    /// Whether it compiled.
    #[func]
    fn is_valid(&self) -> bool {
        self.loaded.rules.is_some()
    }

    /// Its errors and warnings. Each has a `file`, a `line` (0 for the whole file), a `message` and
    /// `is_error`.
    #[func]
    fn get_problems(&self) -> Array<VarDictionary> {
        let describe = |problem: &Diagnostic| {
            record! {
                file: self.loaded.localize(problem.file()),
                line: problem.line().unwrap_or(0) as i64,
                message: problem.message(),
                is_error: problem.severity() == Severity::Error,
            }
        };
        self.loaded.problems.iter().map(describe).collect()
    }

    /// Reads its files again. If they have changed it emits `changed`, and a running server takes
    /// the new content and sends it to its clients. A mistake changes nothing in the match.
    #[func(gd_self)]
    pub fn reload(mut this: Gd<Self>) -> Done {
        let path = this.get_path().to_string();
        if !loader::is_pack(&path) {
            return Err("only a pack that was loaded from a `pack.toml` can be reloaded".into());
        }
        let fresh = Loaded::read_if_changed(&path, &this.bind().loaded);
        if let Some(fresh) = fresh {
            fresh.print_problems();
            this.bind_mut().loaded = fresh;
            this.emit_changed();
        }
        Ok(())
    }

    /// The names of one kind of definition: `ability`, `damage`, `effect`, `object`, `resource`,
    /// `stat`, `tag` or `unit`.
    #[func]
    fn get_names(&self, kind: StringName) -> Answer<Array<StringName>> {
        fn names<I: Definition>(rules: &Rules) -> Answer<Array<StringName>> {
            let name = |id: I| StringName::from(rules.name(id));
            Ok(rules.all().map(name).collect())
        }
        let rules = self.rules()?;
        for_kind!(kind, names(&rules))
    }

    /// A definition's `meta` table, which is the place for its icon, colour or text.
    #[func]
    fn get_definition_meta(&self, kind: StringName, name: StringName) -> Answer<VarDictionary> {
        fn meta<I: Definition>(rules: &Rules, kind: &str, name: &StringName) -> Answer<Variant> {
            Ok(convert::meta(
                rules.meta::<I>(convert::find(rules, kind, name)?),
            ))
        }
        let rules = self.rules()?;
        let found: Answer<Variant> = for_kind!(kind, meta(&rules, &kind.to_string(), &name));
        Ok(found?.try_to().unwrap_or_default())
    }

    pub fn of_rules(rules: Arc<Rules>) -> Gd<Self> {
        Self::of(Loaded::from_rules(rules))
    }

    pub fn rules(&self) -> Answer<Arc<Rules>> {
        let error = || format!("the pack has errors\n{}", self.loaded.errors());
        Ok(self.loaded.rules.clone().ok_or_else(error)?)
    }

    pub fn rules_if_valid(&self) -> Option<&Arc<Rules>> {
        self.loaded.rules.as_ref()
    }

    /// The first line of each error, for a node's configuration warning.
    pub fn warnings(&self) -> PackedStringArray {
        self.loaded
            .summaries()
            .map(|it| GString::from(&it))
            .collect()
    }

    fn of(loaded: Loaded) -> Gd<Self> {
        loaded.print_problems();
        Gd::from_init_fn(|base| Self { loaded, base })
    }
}
