//! A cue, for a script to play.

use std::rc::Rc;

use foreshock::{Cue, Rules};
use godot::prelude::*;

use crate::convert::{self, Weak};
use crate::error::Answer;
use crate::side::Side;
use crate::unit::ForeshockUnit;

/// Something to show or play once, from a `cue` step of the pack.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct ForeshockCue {
    /// Its name in the pack.
    #[var(no_set)]
    name: StringName,
    /// The step's `point`, or where a ray ended.
    #[var(no_set)]
    point: Vector3,
    /// The aim, the object's heading or the ray's direction.
    #[var(no_set)]
    direction: Vector3,
    /// The numbers of the step's `with`, by name.
    #[var(no_set)]
    values: VarDictionary,
    /// Whether it plays ahead of the server, and so may yet be `cancelled`.
    #[var(no_set)]
    predicted: bool,
    /// Whom the step acted for, or null if that unit is out of sight.
    #[var(get, no_set)]
    source: PhantomVar<Option<Gd<ForeshockUnit>>>,
    /// The step's target, the last unit that a ray hit, or null.
    #[var(get, no_set)]
    target: PhantomVar<Option<Gd<ForeshockUnit>>>,
    source_node: Weak<ForeshockUnit>,
    target_node: Weak<ForeshockUnit>,
    base: Base<RefCounted>,
}

#[godot_api]
impl ForeshockCue {
    /// The predicted cue did not happen on the server. Stop it, if it is still playing.
    #[signal]
    fn cancelled();

    #[func]
    fn get_source(&self) -> Option<Gd<ForeshockUnit>> {
        self.source_node.get()
    }

    #[func]
    fn get_target(&self) -> Option<Gd<ForeshockUnit>> {
        self.target_node.get()
    }

    pub fn of(side: &Rc<Side>, rules: &Rules, cue: &Cue, predicted: bool) -> Answer<Gd<Self>> {
        let source_node = Weak::new(side.unit(cue.source)?.as_ref());
        let target_node = Weak::new(side.unit(cue.target)?.as_ref());
        Ok(Gd::from_init_fn(|base| Self {
            name: convert::name(rules, cue.cue_type),
            point: convert::vector(cue.point),
            direction: convert::vector(cue.direction),
            values: convert::dictionary(cue.values(rules)),
            predicted,
            source: PhantomVar::default(),
            target: PhantomVar::default(),
            source_node,
            target_node,
            base,
        }))
    }
}
