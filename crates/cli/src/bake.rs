//! `foreshock bake`: hit boxes from a skinned model.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use foreshock::limits::PARTS_MAX;
use foreshock_gltf::{BakeOptions, Baked, Forward};

use crate::failure::Failure;
use crate::output::{stdout, tell};
use crate::style::{NOTABLE, plural};

/// A character outside these heights was probably not modelled in metres.
const USUAL_HEIGHTS: std::ops::Range<f32> = 0.1..20.0;
/// The first line of the picture, by which a later bake knows that it may replace it.
const PICTURE_HEADER: &str = "<!-- Written by `foreshock bake`, which replaces this file. -->";

#[derive(clap::Args)]
pub struct Args {
    /// A character, as a .glb or .gltf file
    model: PathBuf,
    /// The content to write. The picture goes beside it, as .svg [default: MODEL_body.toml, here]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The name of the unit to write [default: that of the file]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
    /// Scale the model to this height [default: its units are metres]
    #[arg(long, value_name = "METRES", value_parser = metres)]
    height: Option<f32>,
    /// The way that the model looks
    #[arg(
        long,
        value_name = "AXIS",
        default_value = "+z",
        ignore_case = true,
        allow_hyphen_values = true
    )]
    forward: Axis,
    /// The most capsules. Smaller bones are merged into their parents
    #[arg(long, value_name = "N", default_value_t = 12)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=PARTS_MAX as i64))]
    parts: u8,
    /// Frames for each second of a clip
    #[arg(long, value_name = "N", default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..=60))]
    frame_rate: u32,
    /// Keep only this clip. May be repeated [default: all]
    #[arg(long, value_name = "NAME")]
    clip: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Axis {
    #[value(name = "+z", alias = "z")]
    PlusZ,
    #[value(name = "-z")]
    MinusZ,
    #[value(name = "+x", alias = "x")]
    PlusX,
    #[value(name = "-x")]
    MinusX,
}

fn metres(text: &str) -> Result<f32, &'static str> {
    let metres = text.trim().trim_end_matches('m').parse().ok();
    (metres.filter(|it| (0.01..=1_000.0).contains(it))).ok_or("expected 0.01 to 1000 metres")
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let stem = |path: &Path| {
        path.file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let default = || format!("{}_body.toml", stem(&args.model).to_lowercase()).into();
    let content = args.out.clone().unwrap_or_else(default);
    let picture = content.with_extension("svg");
    if !(content.extension()).is_some_and(|it| it.eq_ignore_ascii_case("toml")) {
        return Err(Failure::input("--out takes the name of a .toml file"));
    }
    check_replaceable(&content, Baked::HEADER)?;
    check_replaceable(&picture, PICTURE_HEADER)?;

    let baked = foreshock_gltf::bake(&args.model, &options(args));
    let baked =
        baked.map_err(|error| Failure::Input(format!("{}: {error}", args.model.display())))?;
    let name = args.name.clone().unwrap_or_else(|| stem(&content));
    write_whole(&picture, &format!("{PICTURE_HEADER}\n{}", baked.to_svg()))?;
    write_whole(&content, &baked.to_toml(&name))?;

    let mut out = stdout();
    for (noun, names) in [
        ("part", Vec::from_iter(baked.parts())),
        ("clip", baked.clips().collect()),
    ] {
        writeln!(
            out,
            "{}: {}",
            plural(names.len() as u64, noun),
            names.join(", ")
        )?;
    }
    writeln!(
        out,
        "Wrote {}. Check the fit in {}.",
        content.display(),
        picture.display()
    )?;
    if args.height.is_none() && !USUAL_HEIGHTS.contains(&baked.height()) {
        let height = baked.height();
        tell!(
            "{NOTABLE}warning{NOTABLE:#}: the model is {height:.2} metres high; --height scales it"
        );
    }
    Ok(())
}

fn options(args: &Args) -> BakeOptions {
    let mut options = BakeOptions::default();
    (options.parts, options.frame_rate) = (args.parts.into(), args.frame_rate);
    (options.height, options.clips) = (args.height, args.clip.clone());
    options.forward = match args.forward {
        Axis::PlusZ => Forward::PlusZ,
        Axis::MinusZ => Forward::MinusZ,
        Axis::PlusX => Forward::PlusX,
        Axis::MinusX => Forward::MinusX,
    };
    options
}

/// Only an earlier bake is replaced.
fn check_replaceable(path: &Path, header: &str) -> Result<(), Failure> {
    let mut start = vec![0; header.len()];
    let mut is_ours = || {
        let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
        read.is_ok() && start == header.as_bytes()
    };
    if !path.exists() || (path.is_file() && is_ours()) {
        return Ok(());
    }
    Err(Failure::Input(format!(
        "{} exists, and `bake` did not write it: choose another name with --out",
        path.display()
    )))
}

fn write_whole(path: &Path, text: &str) -> Result<(), Failure> {
    let write = || -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        Ok(draft.persist(path).map(drop)?)
    };
    write().map_err(|error| {
        Failure::Input(format!("cannot write {}: {}", path.display(), error.kind()))
    })
}
