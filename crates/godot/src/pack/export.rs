//! Puts each pack into an exported game as one compiled file, its tables included.

use godot::classes::{EditorExportPlugin, EditorPlugin, IEditorExportPlugin, IEditorPlugin};
use godot::prelude::*;

use super::loader::{self, Loaded};

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct ForeshockEditorPlugin {
    exporter: Option<Gd<ForeshockPackExporter>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for ForeshockEditorPlugin {
    fn enter_tree(&mut self) {
        let exporter = ForeshockPackExporter::new_gd();
        self.base_mut().add_export_plugin(&exporter);
        self.exporter = Some(exporter);
    }

    fn exit_tree(&mut self) {
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorExportPlugin)]
struct ForeshockPackExporter {
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for ForeshockPackExporter {
    fn get_name(&self) -> GString {
        "Foreshock".into()
    }

    fn export_file(&mut self, path: GString, _type: GString, _features: PackedStringArray) {
        if !loader::is_pack(&path.to_string()) {
            return;
        }
        let loaded = Loaded::read(&path.to_string());
        self.base_mut().skip();
        let Some(rules) = &loaded.rules else {
            return godot_error!("Foreshock: {path} is left out\n{}", loaded.errors());
        };
        let text = [loader::EXPORTED, rules.to_toml()].concat();
        self.base_mut()
            .add_file(&path, &text.as_bytes().into(), false);
    }

    // Godot asks for these only of a plugin that says it customises resources or scenes.
    fn customize_resource(&mut self, _: Gd<Resource>, _: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _: Gd<Node>, _: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}
