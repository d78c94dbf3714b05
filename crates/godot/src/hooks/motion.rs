//! The argument of a script's mover.

use foreshock::{Contact, Hooks, Motion, Vec3};
use godot::prelude::*;
use scoped_tls_hkt::scoped_thread_local;

use crate::convert::{self, record};
use crate::error::{Answer, Done};

/// Hides the lifetime inside a `Motion`, which a mutable reference could not shorten.
trait Lent {
    fn visit(&mut self, visitor: &mut dyn FnMut(&mut Motion<'_>));
}

impl Lent for Motion<'_> {
    fn visit(&mut self, visitor: &mut dyn FnMut(&mut Motion<'_>)) {
        visitor(self);
    }
}

scoped_thread_local!(static mut CURRENT: for<'a> &'a mut (dyn Lent + 'a));

pub fn lend(motion: &mut Motion<'_>, hook: impl FnOnce(Gd<ForeshockMotion>)) -> Answer<()> {
    let argument = Gd::from_object(ForeshockMotion {
        unit_id: motion.unit.to_bits().into(),
        delta: motion.seconds,
        host_input: u32::from_le_bytes(motion.input).into(),
        can_move: motion.can_move,
        jump: motion.jump,
        crouch: motion.crouch,
        teleported: motion.teleported,
        shove: convert::vector(motion.shove),
        position: PhantomVar::default(),
        walk: PhantomVar::default(),
        state: PhantomVar::default(),
    });
    CURRENT.set(motion, || hook(argument));
    Ok(())
}

fn with<T>(act: impl FnOnce(&mut Motion<'_>) -> T) -> Answer<T> {
    let (mut act, mut result) = (Some(act), None);
    if CURRENT.is_set() {
        CURRENT.with(|lent| lent.visit(&mut |motion| result = act.take().map(|act| act(motion))));
    }
    Ok(result.ok_or("a ForeshockMotion can be used only inside `_move_unit`")?)
}

fn get(field: impl FnOnce(&Motion<'_>) -> Vec3) -> Vector3 {
    let value = with(|motion| convert::vector(field(motion)));
    value.map_err(|error| error.report()).unwrap_or_default()
}

fn set(value: Vector3, field: impl FnOnce(&mut Motion<'_>, Vec3)) {
    if let Err(error) = convert::vec3(value).and_then(|it| with(|motion| field(motion, it))) {
        error.report();
    }
}

/// One unit's movement through one tick.
///
/// It is valid only inside `ForeshockHooks._move_unit`. Keep all that your mover remembers in
/// `state`, because the server sends that and a rollback restores it.
#[derive(GodotClass)]
#[class(no_init)]
pub struct ForeshockMotion {
    /// The `id` of the unit that moves.
    #[var(no_set)]
    unit_id: i64,
    /// The length of a tick, in seconds.
    #[var(no_set)]
    delta: f32,
    /// What `ForeshockUnit.set_host_input` gave.
    #[var(no_set)]
    host_input: i64,
    /// False while a tag or a cast holds it in place.
    #[var(no_set)]
    can_move: bool,
    /// Whether jump was pressed on this tick.
    #[var(no_set)]
    jump: bool,
    /// Whether crouch is held.
    #[var(no_set)]
    crouch: bool,
    /// Whether it has teleported or respawned since the last tick, which should end a fall.
    #[var(no_set)]
    teleported: bool,
    /// How far a push or dash takes it.
    #[var(no_set)]
    shove: Vector3,
    /// Where its feet are.
    #[var(get, set)]
    position: PhantomVar<Vector3>,
    /// How far its input would take it, after slows and roots.
    #[var(get, set)]
    walk: PhantomVar<Vector3>,
    /// Four numbers of your own, such as a vertical speed. They start as zeros.
    #[var(get, set)]
    state: PhantomVar<Vector4>,
}

#[godot_api]
impl ForeshockMotion {
    /// Moves it as the built-in mover would, by `walk` and `shove`.
    #[func]
    fn move_and_slide(&self) -> Done {
        Ok(with(|motion| ().move_unit(motion))?)
    }

    /// Moves it until just short of the first scenery in the way. Gives that contact's `fraction`
    /// and `normal`, or nothing.
    #[func]
    fn move_and_collide(&self, displacement: Vector3) -> Answer<VarDictionary> {
        let displacement = convert::vec3(displacement)?;
        let describe =
            |it: Contact| record! { fraction: it.fraction, normal: convert::vector(it.normal) };
        let contact = with(|motion| motion.advance(displacement))?;
        Ok(contact.map(describe).unwrap_or_default())
    }

    #[func]
    fn get_position(&self) -> Vector3 {
        get(|motion| motion.position)
    }

    #[func]
    fn set_position(&mut self, position: Vector3) {
        set(position, |motion, it| motion.position = it);
    }

    #[func]
    fn get_walk(&self) -> Vector3 {
        get(|motion| motion.walk)
    }

    #[func]
    fn set_walk(&mut self, walk: Vector3) {
        set(walk, |motion, it| motion.walk = it);
    }

    #[func]
    fn get_state(&self) -> Vector4 {
        let state = with(|motion| motion.state).map_err(|error| error.report());
        let state = state.unwrap_or_default();
        let (numbers, _) = state.as_chunks();
        Vector4::from_array(std::array::from_fn(|i| f32::from_le_bytes(numbers[i])))
    }

    #[func]
    fn set_state(&mut self, state: Vector4) {
        let bytes = state.to_array().map(f32::to_le_bytes);
        if let Err(error) = with(|motion| motion.state.copy_from_slice(bytes.as_flattened())) {
            error.report();
        }
    }
}
