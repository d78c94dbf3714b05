//! The tables within a unit that describe its hit boxes.

use super::spec::Kind::{List, Name, Plain, Tuple};
use super::spec::{Bound, Key, Kind, PERIOD, TableSpec};

pub(in crate::content) const PART: TableSpec = TableSpec {
    name: "part",
    noun: "a part",
    about: "One hit box of a unit: a capsule that lies in any direction.",
    shared: &[],
    keys: keys! {
        "name": Name("part"), "What `part(name)` calls it. Several parts may share a name.";
        "radius": Kind::Number(Bound::Positive), "In metres. A constant.";
        "ends": Tuple(6, &Plain), "The x, y and z of its two ends at rest, from the unit's feet: forward, up and to the right.";
    },
};

pub(in crate::content) const CLIP: TableSpec = TableSpec {
    name: "clip",
    noun: "a clip",
    about: "An animation of a unit's parts.",
    shared: &[],
    keys: keys! {
        "duration": PERIOD, "Its length. A constant.";
        "frames": List(&List(&Plain)), "Evenly spaced from its start to its end. Each has the `ends` of every part, in order.";
    },
};

pub(in crate::content) const STANCE_CLIPS: TableSpec = TableSpec {
    name: "stance_clips",
    noun: "`stance_clips`",
    about: "The clip that a unit plays while it is not casting.",
    shared: &[],
    keys: keys! {
        "idle": Name("clip"), "Standing still. Default: the parts at rest.";
        "walk": Name("clip"), "Walking. Default: `idle`.";
        "crouch": Name("clip"), "Crouching. Default: `idle`, flattened to `crouch_height`.";
        "crouch_walk": Name("clip"), "Walking while crouched. Default: `crouch`, or else `walk`, flattened.";
        "jump": Name("clip"), "Rising through the air. It plays once. Default: `idle`.";
        "fall": Name("clip"), "Falling. Default: `jump`.";
        "ride": Name("clip"), "Riding another unit. Default: `idle`.";
    },
};
