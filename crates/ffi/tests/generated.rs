//! Keeps the committed C header, C# imports and Unity `.meta` files equal to what the source generates.

use std::path::Path;
use std::{env, fs};

use cbindgen::ir::{Function, FunctionArgument, Type};
use cbindgen::{Bindings, Builder, Config};
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_128;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const UPDATE: &str = "run `UPDATE_BINDINGS=1 cargo test --workspace --test generated`";

/// The wrapper's name for each type that it does not call the same.
const CSHARP_TYPES: &[(&str, &str)] = &[
    ("c_char", "byte"),
    ("f32", "float"),
    ("f64", "double"),
    ("u8", "byte"),
    ("u32", "uint"),
    ("u64", "ulong"),
    ("usize", "nuint"),
    ("FsAbility", "AbilityView"),
    ("FsAmount", "Cost"),
    ("FsButton", "ButtonChange"),
    ("FsCamera", "Viewpoint"),
    ("FsCast", "CastView"),
    ("FsClientInfo", "ClientInfo"),
    ("FsContact", "Contact"),
    ("FsDelivery", "Delivery"),
    ("FsEffect", "EffectView"),
    ("FsHandle", "ulong"),
    ("FsId", "uint"),
    ("FsInput", "UnitInput"),
    ("FsLevelInfo", "LevelInfo"),
    ("FsNumberHandle", "NumberHandle"),
    ("FsObject", "ObjectView"),
    ("FsPart", "PartView"),
    ("FsPeerId", "PeerId"),
    ("FsPeerInfo", "PeerInfo"),
    ("FsPreview", "Preview"),
    ("FsReason", "DisconnectReason"),
    ("FsRefusal", "Refusal"),
    ("FsRelation", "Relation"),
    ("FsStatus", "Status"),
    ("FsSweep", "Sweep"),
    ("FsTable", "Table"),
    ("FsTraffic", "Traffic"),
    ("FsUnit", "UnitView"),
    ("FsUnitId", "UnitId"),
    ("FsVec3", "Vec3"),
    ("FsViewInfo", "ViewInfo"),
    ("FsVisible", "Visible"),
    ("FsWall", "Wall"),
];

/// Parameters that are plain integers in C, and have a type of their own in the wrapper.
const CSHARP_PARAMETERS: &[(&str, &str)] =
    &[("ability", "AbilityId"), ("bot", "BotId"), ("hit", "HitId")];

fn bindings() -> Bindings {
    let config = Config::from_file(Path::new(ROOT).join("cbindgen.toml")).unwrap();
    let builder = Builder::new().with_config(config);
    let builder = builder.with_src(Path::new(ROOT).join("src/lib.rs"));
    builder.generate().unwrap()
}

#[track_caller]
fn assert_current(file: &str, generated: &str) {
    let path = Path::new(ROOT).join(file);
    if env::var_os("UPDATE_BINDINGS").is_some() {
        fs::write(&path, generated).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap();
    assert!(
        committed.lines().eq(generated.lines()),
        "{file} is out of date: {UPDATE}"
    );
}

#[test]
fn the_header_is_current() {
    let mut header = Vec::new();
    bindings().write(&mut header);
    assert_current("include/foreshock.h", &String::from_utf8(header).unwrap());
}

#[test]
fn the_csharp_imports_are_current() {
    let bindings = bindings();
    let imports = bindings.functions.iter().map(|it| import(&bindings, it));
    let imports: String = imports.collect();
    let file = format!(
        "// Generated from the crate's source: do not edit.
using System;
using System.Runtime.InteropServices;

namespace Foreshock
{{
    static unsafe partial class Native
    {{
{imports}    }}
}}
"
    );
    assert_current("unity/Runtime/Native.g.cs", &file);
}

/// Unity ignores a file of a git package that has no `.meta`, and games refer to a file by the GUID
/// in it. So one is made when it is missing, and never rewritten: move it with its file.
#[test]
fn each_file_of_the_unity_package_has_a_meta() {
    let package = Path::new(ROOT).join("unity");
    let entries = WalkDir::new(&package)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    let entries = entries.filter_entry(|it| !it.file_name().to_string_lossy().ends_with('~'));
    for path in entries.map(|it| it.unwrap().into_path()) {
        if path.extension().is_some_and(|it| it == "meta") {
            assert!(
                path.with_extension("").exists(),
                "{} has no file",
                path.display()
            );
            continue;
        }
        let meta = path.with_added_extension("meta");
        if !meta.exists() && env::var_os("UPDATE_BINDINGS").is_some() {
            let name = path.strip_prefix(&package).unwrap().display();
            let guid = xxh3_128(format!("dev.foreshock.combat/{name}").as_bytes());
            let folder = if path.is_dir() {
                "folderAsset: yes\n"
            } else {
                ""
            };
            fs::write(
                &meta,
                format!("fileFormatVersion: 2\nguid: {guid:032x}\n{folder}"),
            )
            .unwrap();
        }
        assert!(meta.exists(), "{} is missing: {UPDATE}", meta.display());
    }
}

fn import(bindings: &Bindings, function: &Function) -> String {
    let parameters = function.args.iter().map(|it| parameter(bindings, it));
    format!(
        "        [DllImport(Library, CallingConvention = C)] public static extern {} {}({});\n",
        csharp_type(&function.ret),
        function.path.name(),
        parameters.collect::<Vec<_>>().join(", "),
    )
}

/// Text goes in as a byte array, and one number comes back through `out`. Structs, lists and bools
/// go by pointer, because the runtime would otherwise copy them and widen each bool.
fn parameter(bindings: &Bindings, argument: &FunctionArgument) -> String {
    let name = argument.name.as_deref().unwrap();
    let is_number = |ty: &Type| match ty {
        Type::Path(path) => path.name() != "FsContext" && !bindings.struct_exists(path.path()),
        other => csharp_type(other) != "bool",
    };
    let ty = match &argument.ty {
        Type::Ptr { ty, is_const, .. } if name != "items" => match (rust_name(ty), is_const) {
            (Some("c_char"), true) => "byte[]".to_owned(),
            (_, false) if is_number(ty) => format!("out {}", csharp_type(ty)),
            _ => csharp_type(&argument.ty),
        },
        other if csharp_type(other) == "bool" => "[MarshalAs(UnmanagedType.U1)] bool".to_owned(),
        other => lookup(CSHARP_PARAMETERS, name).map_or_else(|| csharp_type(other), str::to_owned),
    };
    format!("{ty} {}", if name == "out" { "result" } else { name })
}

fn csharp_type(ty: &Type) -> String {
    match ty {
        Type::Ptr { ty, is_const, .. } => match (rust_name(ty), is_const) {
            (Some("FsContext"), _) | (Some("c_char"), true) => "IntPtr".to_owned(),
            _ => format!("{}*", csharp_type(ty)),
        },
        _ => {
            let name = rust_name(ty).expect("no function takes an array or a function");
            lookup(CSHARP_TYPES, name).unwrap_or(name).to_owned()
        }
    }
}

fn rust_name(ty: &Type) -> Option<&str> {
    match ty {
        Type::Path(path) => Some(path.name()),
        Type::Primitive(primitive) => Some(primitive.to_repr_rust()),
        _ => None,
    }
}

fn lookup(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|it| it.0 == name).map(|it| it.1)
}
