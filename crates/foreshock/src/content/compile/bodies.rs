//! The keys of a unit for its mover and its hit boxes, and those of an object for being scenery.

use super::Compiler;
use crate::content::diagnostics::suggest::one_of;
use crate::content::document::fields::{Fields, expect_list, expect_name, mismatch};
use crate::content::formula::scope::{Has, Scope};
use crate::content::keys::{CLIP, PART};
use crate::content::names::check_name;
use crate::content::source::tree::{Node, Value};
use crate::limits::{CLIPS_MAX, EXTENT_MAX, PART_REACH_MAX, PARTS_MAX, PATH_STOPS_MAX};
use crate::rules::body::{Activity, BodyDef, Clip, ClipNumber, ObjectPath, Rig};
use crate::rules::defs::HostKind;
use crate::rules::formula::Formula;
use crate::rules::table::{AbilityId, PartId};
use crate::space::{Gait, Vec3};

/// A steeper slope would let one step rise without bound.
const SLOPE_DEGREES_MAX: f64 = 85.0;

/// The keys that only the character mover reads.
const NEED_GRAVITY: [&str; 6] = [
    "jump",
    "step",
    "slope",
    "acceleration",
    "air_acceleration",
    "land_event",
];

impl Compiler<'_> {
    pub(super) fn body(&mut self, fields: &Fields<'_>, height: f32) -> BodyDef {
        let scope = Scope::new("a unit", Has::SELF);
        let gravity = self.formula(fields, "gravity", scope);
        for key in NEED_GRAVITY
            .into_iter()
            .filter(|key| fields.get(key).is_some())
        {
            if gravity.is_none() {
                let message = format!("`{key}` does nothing without `gravity`");
                self.report
                    .warn(fields.span_of(key), message, "add `gravity = 20`");
            }
        }
        let crouch_height = self.constant(fields, "crouch_height", height.into());
        let slope = self
            .constant(fields, "slope", SLOPE_DEGREES_MAX)
            .unwrap_or(45.0);
        let land_event = fields.get("land_event").and_then(|node| {
            let name = expect_name(node, self.report)?;
            self.host(name, node.span, HostKind::Event)
        });
        let rig = self.rig(fields);
        let is_animated = gravity.is_some() || crouch_height.is_some() || rig.is_some();
        let body = BodyDef {
            gravity,
            jump: self.formula_or(fields, "jump", scope, 0.0),
            gait: Gait {
                step: self
                    .constant(fields, "step", height.into())
                    .map_or(height * 0.2, |it| it as f32),
                // A little is added, so that a slope of just this angle counts.
                slope_cos: libm::cos((slope + 0.1).to_radians()) as f32,
            },
            acceleration: self.formula(fields, "acceleration", scope),
            air_acceleration: self.formula(fields, "air_acceleration", scope),
            crouch_height: crouch_height.map(|it| it as f32),
            crouch_speed: self.formula_or(fields, "crouch_speed", scope, 0.5),
            faces_its_walk: fields
                .word("face", &[false, true], self.report)
                .unwrap_or(false),
            land_event,
            is_solid: fields.flag("solid", self.report).unwrap_or(false),
            is_animated: fields.flag("animated", self.report).unwrap_or(is_animated),
            rig: rig.map(Box::new),
        };
        self.rules.features.animated_units |= body.is_animated;
        self.rules.features.solid_units |= body.is_solid;
        body
    }

    fn constant(&mut self, fields: &Fields<'_>, key: &str, max: f64) -> Option<f64> {
        let scope = Scope::new("this key, which is a constant", Has::empty());
        let Formula::Const(value) = self.formula(fields, key, scope)? else {
            return None;
        };
        if value > max {
            let message = format!("`{key}` may be at most {} here", max as f32);
            self.report.error(fields.span_of(key), message, ());
        }
        Some(value)
    }

    fn rig(&mut self, fields: &Fields<'_>) -> Option<Rig> {
        let nodes = fields.list("parts", self.report);
        let parts = nodes.iter().filter_map(|node| self.part(node));
        let (parts, rest): (Vec<_>, Vec<_>) = parts.unzip();
        let mut clips = Vec::new();
        for (name, entry) in fields.map("clips", self.report) {
            check_name(name, entry.key, self.report);
            clips.push(self.clip(name, &entry.node, nodes.len()));
        }
        for (key, count, max) in [
            ("parts", nodes.len(), PARTS_MAX),
            ("clips", clips.len(), CLIPS_MAX),
        ] {
            if count > max {
                let message = format!("a unit may have at most {max} {key}");
                self.report.error(fields.span_of(key), message, ());
            }
        }
        let frames = clips.iter().flat_map(|clip| &clip.frames);
        let frames = frames.map(|frame| &frame[..]).chain([&rest[..]]);
        let reaches = frames.flat_map(|frame| frame.iter().zip(&parts));
        let reaches = reaches.flat_map(|(ends, part)| ends.map(|end| end.flat().length() + part.1));
        let mut rig = Rig {
            reach: reaches.fold(0.0, f32::max),
            parts: parts.into(),
            rest: rest.into(),
            clips: clips.into(),
            ..Rig::default()
        };
        self.stance_clips(fields, &mut rig);
        rig.cast_clips = self.cast_clips(fields, &rig.clips);
        (!rig.parts.is_empty() || !rig.clips.is_empty()).then_some(rig)
    }

    fn part(&mut self, node: &Node) -> Option<((PartId, f32), [Vec3; 2])> {
        let fields = Fields::read(&PART, node, self.report);
        let [_, _, ends] = ["name", "radius", "ends"].map(|key| fields.require(key, self.report));
        let name = self.implicit(&fields, "name");
        let radius = self.constant(&fields, "radius", PART_REACH_MAX.into());
        let ends = self.points(ends?, 2, PART_REACH_MAX)?;
        Some(((name?, radius? as f32), [ends[0], ends[1]]))
    }

    fn clip(&mut self, name: &str, node: &Node, parts: usize) -> Clip {
        let fields = Fields::read(&CLIP, node, self.report);
        fields.require("duration", self.report);
        let seconds = self.constant(&fields, "duration", 600.0).unwrap_or(1.0);
        let nodes = fields.list("frames", self.report);
        if nodes.is_empty() && parts > 0 {
            let message = "a clip of a unit with `parts` needs `frames`";
            self.report.error(
                fields.span_of("frames"),
                message,
                "`foreshock bake` writes them",
            );
        }
        let frames = nodes
            .iter()
            .map_while(|node| self.points(node, 2 * parts, PART_REACH_MAX));
        let mut frames: Vec<Box<[_]>> = frames.map(|it| it.as_chunks().0.into()).collect();
        frames.resize(frames.len().max(1), Box::default());
        Clip {
            name: name.into(),
            seconds: seconds.max(1e-3) as f32,
            loops: false,
            frames: frames.into(),
        }
    }

    /// Reads a list of the x, y and z of so many points.
    fn points(&mut self, node: &Node, count: usize, max: f32) -> Option<Vec<Vec3>> {
        let mut numbers = Vec::new();
        for item in expect_list(node, self.report) {
            match item.value {
                Value::Number(number) if number.abs() <= max.into() => numbers.push(number as f32),
                _ => {
                    let expected = format!("a number from -{max} to {max}");
                    self.report.error(item.span, mismatch(&expected, item), ());
                    return None;
                }
            }
        }
        if numbers.len() != 3 * count {
            let message = format!("expected {} numbers, found {}", 3 * count, numbers.len());
            self.report.error(node.span, message, ());
            return None;
        }
        Some(
            numbers
                .as_chunks()
                .0
                .iter()
                .map(|it| Vec3::from(*it))
                .collect(),
        )
    }

    fn clip_number(&mut self, node: &Node, clips: &[Clip]) -> Option<ClipNumber> {
        let name = expect_name(node, self.report)?;
        let index = clips.iter().position(|clip| &*clip.name == name);
        if index.is_none() {
            let help = || one_of(name, clips.iter().map(|clip| &*clip.name));
            self.report
                .error(node.span, format!("this unit has no clip `{name}`"), help);
        }
        ClipNumber::try_from(index? + 1).ok()
    }

    fn stance_clips(&mut self, fields: &Fields<'_>, rig: &mut Rig) {
        let table = fields.nested("stance_clips", self.report);
        let keys = [
            "idle",
            "walk",
            "crouch",
            "crouch_walk",
            "jump",
            "fall",
            "ride",
        ];
        let named = keys.map(|key| self.clip_number(table.as_ref()?.get(key)?, &rig.clips));
        for (place, number) in named.into_iter().enumerate() {
            if let Some(number) = number.filter(|_| place != Activity::Jump as usize) {
                rig.clips[usize::from(number) - 1].loops = true;
            }
        }
        let [idle, walk, crouch, crouch_walk, jump, fall, ride] = named;
        let crouch = crouch.or(crouch_walk);
        let chosen = [
            idle,
            walk,
            crouch,
            crouch_walk.or(crouch).or(walk),
            jump,
            fall.or(jump),
            ride,
        ];
        rig.stance_clips = chosen.map(|number| number.or(idle).unwrap_or(0));
        rig.flattens = crouch.is_none();
    }

    fn cast_clips(
        &mut self,
        fields: &Fields<'_>,
        clips: &[Clip],
    ) -> Box<[(AbilityId, ClipNumber)]> {
        let entries = fields.map("cast_clips", self.report);
        entries
            .filter_map(|(name, entry)| {
                self.find(name, entry.key)
                    .zip(self.clip_number(&entry.node, clips))
            })
            .collect()
    }

    /// Reads an object's `solid`, and its `path` with `pause`.
    pub(super) fn solid_and_path(&mut self, fields: &Fields<'_>) -> (bool, Option<ObjectPath>) {
        let is_solid = fields.flag("solid", self.report).unwrap_or(false);
        let nodes = fields.list("path", self.report);
        let stops = nodes
            .iter()
            .filter_map(|node| Some(self.points(node, 1, EXTENT_MAX)?[0]));
        let path = ObjectPath {
            stops: stops.collect(),
            pause: self.constant(fields, "pause", 1e6).unwrap_or(0.0),
        };
        let has_path = !nodes.is_empty();
        if nodes.len() > PATH_STOPS_MAX {
            let message = format!("a path may have at most {PATH_STOPS_MAX} stops");
            self.report.error(fields.span_of("path"), message, ());
        }
        if has_path && fields.get("speed").is_none() {
            self.report.error(
                fields.span_of("path"),
                "an object with a `path` needs a `speed`",
                (),
            );
        }
        if !has_path && fields.get("pause").is_some() {
            self.report.warn(
                fields.span_of("pause"),
                "`pause` does nothing without `path`",
                (),
            );
        }
        for key in ["attach", "homing", "gravity", "scenery"] {
            if (is_solid || has_path) && fields.get(key).is_some() {
                let message =
                    format!("an object that is `solid` or has a `path` cannot have `{key}`");
                self.report.error(fields.span_of(key), message, ());
            }
        }
        self.rules.features.solid_objects |= is_solid;
        self.rules.features.paths |= has_path;
        (is_solid, has_path.then_some(path))
    }
}
