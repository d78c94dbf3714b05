//! Fits capsules to a skinned model's bones, and follows them through its clips.
//!
//! [`skin`] scatters points over the model and gives each to a bone. [`fit`] merges bones until few
//! enough are left, and wraps a capsule around each one's points.

mod content;
mod fit;
mod picture;
mod skin;

use std::collections::BTreeSet;
use std::path::Path;

use foreshock::Vec3;

use crate::affine::Affine;
use crate::animation::Animation;
use crate::error::{Error, Result};
use crate::file::Model;
use crate::limits::{BAKED_FRAMES_MAX, BAKED_NODES_MAX, PARTS_MAX};
use crate::scene::Scene;

/// Moments of each clip that the picture shows, and that the choice of parts looks at.
const STILLS: usize = 4;

/// The way that a model looks, in its own file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Forward {
    /// As glTF asks.
    #[default]
    PlusZ,
    /// As is usual in Godot.
    MinusZ,
    /// As a unit does.
    PlusX,
    /// Against a unit's facing.
    MinusX,
}

/// How to bake a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BakeOptions {
    /// The most parts, from 1 to [`PARTS_MAX`]. 12 by default.
    pub parts: usize,
    /// Frames for each second of a clip, from 1 to 60. 15 by default.
    pub frame_rate: u32,
    /// Scales the model to this many metres. By default its units are taken for metres.
    pub height: Option<f32>,
    /// The way that it looks.
    pub forward: Forward,
    /// The clips to keep, by name. Empty keeps all.
    pub clips: Vec<String>,
}

impl Default for BakeOptions {
    fn default() -> Self {
        Self {
            parts: 12,
            frame_rate: 15,
            height: None,
            forward: Forward::default(),
            clips: Vec::new(),
        }
    }
}

/// A model's hit boxes. It faces +X, with its origin at its feet.
#[derive(Clone, Debug)]
pub struct Baked {
    height: f32,
    radius: f32,
    /// The name and radius of each part.
    parts: Vec<(String, f32)>,
    rest: Still,
    clips: Vec<Clip>,
}

/// The two ends of each part.
type Frame = Vec<[Vec3; 2]>;

/// One moment, with the points of the surface that the parts stand for.
#[derive(Clone, Debug)]
struct Still {
    frame: Frame,
    surface: Vec<Vec3>,
}

#[derive(Clone, Debug)]
struct Clip {
    name: String,
    duration: f32,
    /// Evenly spaced, from its start to its end.
    frames: Vec<Frame>,
    stills: Vec<Still>,
}

/// Fits capsules to a model's bones, and samples their movement in each of its clips.
pub fn bake(path: impl AsRef<Path>, options: &BakeOptions) -> std::result::Result<Baked, Error> {
    let model = Model::open(path.as_ref())?;
    if model.json.nodes.len() > BAKED_NODES_MAX {
        return Err(Error::TooLarge(format!(
            "a character may have {BAKED_NODES_MAX} nodes"
        )));
    }
    let scene = Scene::of(&model)?;
    let points = skin::scatter(&scene)?;
    let (root, height) = stand_up(&scene, &points, options)?;
    let animations = read_animations(&model, options)?;
    let at = |animation: &Animation, fraction: f32| {
        scene.places(root, |poses| {
            animation.apply(fraction * animation.duration, poses)
        })
    };
    let still_times = || (0..STILLS).map(|index| index as f32 / STILLS as f32);
    let rest = scene.places(root, |_| {});
    let poses = animations
        .iter()
        .flat_map(|it| still_times().map(|time| at(&it.1, time)));
    let poses: Vec<_> = [rest.clone()].into_iter().chain(poses.take(32)).collect();
    let bones = fit::choose_parts(&scene, &points, &poses, options.parts.clamp(1, PARTS_MAX));

    let frame = |places: &[Affine]| -> Frame {
        let ends = |bone: &fit::Bone| bone.ends.map(|end| places[bone.node].point(end));
        bones.iter().map(ends).collect()
    };
    let still = |places: &[Affine]| Still {
        frame: frame(places),
        surface: points.iter().step_by(8).map(|it| it.at(places)).collect(),
    };
    let clips = animations.iter().map(|(name, animation)| {
        let gaps = frame_gaps(animation, options);
        Clip {
            name: name.clone(),
            duration: animation.duration.max(0.001),
            frames: (0..=gaps)
                .map(|index| frame(&at(animation, index as f32 / gaps as f32)))
                .collect(),
            stills: still_times()
                .map(|time| still(&at(animation, time)))
                .collect(),
        }
    });
    let mut names = BTreeSet::new();
    let name = |bone: &fit::Bone| {
        model.json.nodes[bone.node]
            .name
            .as_deref()
            .unwrap_or("part")
    };
    let parts = bones.iter().map(|it| {
        (
            content::unique(&content::part_name(name(it)), &mut names),
            it.radius,
        )
    });
    let (parts, rest) = (parts.collect(), still(&rest));
    let mut spreads: Vec<f32> = rest.surface.iter().map(|it| it.x.hypot(it.z)).collect();
    let baked = Baked {
        height,
        radius: fit::quantile(&mut spreads, 0.75).clamp(height / 8.0, height / 2.0),
        parts,
        rest,
        clips: clips.collect(),
    };
    baked.check().map(|()| baked)
}

impl Baked {
    /// The model's height in metres, at rest.
    pub fn height(&self) -> f32 {
        self.height
    }

    /// The names of its parts.
    pub fn parts(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(|it| it.0.as_str())
    }

    /// The names of its clips.
    pub fn clips(&self) -> impl Iterator<Item = &str> {
        self.clips.iter().map(|it| it.name.as_str())
    }

    fn check(&self) -> Result<()> {
        let frames = self
            .clips
            .iter()
            .flat_map(|it| &it.frames)
            .chain([&self.rest.frame]);
        let lengths = frames.flatten().flatten().map(|end| end.length());
        let mut lengths = lengths.chain(self.parts.iter().map(|it| it.1));
        match lengths.all(|it| it <= foreshock::limits::PART_REACH_MAX) {
            true => Ok(()),
            false => Err(Error::TooLarge(
                "a bone is more than 1,000 metres from the origin: give the model a height".into(),
            )),
        }
    }
}

/// The transform that turns a model to face +X at its wanted size, and its height after that.
fn stand_up(scene: &Scene, points: &[skin::Point], options: &BakeOptions) -> Result<(Affine, f32)> {
    let places = scene.places(Affine::IDENTITY, |_| {});
    let top = points.iter().map(|it| it.at(&places).y).fold(0.0, f32::max);
    let scale = options.height.map_or(1.0, |height| height / top);
    if !(top * scale).is_normal() || scale <= 0.0 {
        return Err(Error::Unusable(
            "this model has no height: its feet must be at y = 0".into(),
        ));
    }
    let (cos, sin) = match options.forward {
        Forward::PlusX => (1.0, 0.0),
        Forward::PlusZ => (0.0, 1.0),
        Forward::MinusX => (-1.0, 0.0),
        Forward::MinusZ => (0.0, -1.0),
    };
    let axes = [Vec3::new(cos, 0.0, -sin), Vec3::Y, Vec3::new(sin, 0.0, cos)];
    let root = Affine {
        axes: axes.map(|axis| axis * scale),
        origin: Vec3::ZERO,
    };
    Ok((root, top * scale))
}

fn frame_gaps(animation: &Animation, options: &BakeOptions) -> usize {
    let gaps = (animation.duration * options.frame_rate.clamp(1, 60) as f32).ceil();
    (gaps as usize).clamp(1, BAKED_FRAMES_MAX)
}

fn read_animations(model: &Model, options: &BakeOptions) -> Result<Vec<(String, Animation)>> {
    let (mut names, mut kept, mut frames) = (BTreeSet::new(), Vec::new(), 0);
    let wanted: BTreeSet<_> = options
        .clips
        .iter()
        .map(|it| content::plain_name(it))
        .collect();
    if model.json.animations.len() > BAKED_FRAMES_MAX {
        return Err(Error::TooLarge(format!(
            "it may have {BAKED_FRAMES_MAX} clips"
        )));
    }
    for json in &model.json.animations {
        let name = content::plain_name(json.name.as_deref().unwrap_or("clip"));
        let name = content::unique(&name, &mut names);
        if !wanted.is_empty() && !wanted.contains(&name) {
            continue;
        }
        let animation = Animation::read(model, json)?;
        let count = frame_gaps(&animation, options) + 1;
        model.spend(count * animation.channel_count())?;
        frames += count;
        kept.push((name, animation));
        if frames > BAKED_FRAMES_MAX || kept.len() > foreshock::limits::CLIPS_MAX {
            return Err(Error::TooLarge(format!(
                "a bake may have {} clips and {BAKED_FRAMES_MAX} frames in all; keep fewer clips, or \
                 lower the frame rate",
                foreshock::limits::CLIPS_MAX
            )));
        }
    }
    match wanted.difference(&names).next().cloned() {
        None => Ok(kept),
        Some(missing) => Err(Error::Unusable(format!(
            "this model has no clip `{missing}`. It has: {}",
            Vec::from_iter(names).join(", ")
        ))),
    }
}
