//! What a player or bot asks of its unit.

use foreshock::{Controls, Input};
use std::mem::MaybeUninit;

use crate::arguments::{check_reserved, required};
use crate::context::{FsContext, Object, answer, guard};
use crate::status::{Error, FsStatus, Result};
use crate::values::{
    FsHandle, FsId, FsUnitId, FsVec3, id_in, id_out, optional_id_in, optional_unit_in, unit_out,
};

/// The most abilities that a unit can hold down at once.
pub const FS_HELD_MAX: usize = 4;
const _: () = assert!(foreshock::limits::HELD_MAX == FS_HELD_MAX);

/// One tick's controls for one unit.
#[repr(C)]
pub struct FsInput {
    /// With `move_z`, a fraction of `move_speed`. A length above 1 is cut to 1.
    pub move_x: f32,
    pub move_z: f32,
    /// The point in the world that the unit faces and fires at.
    pub aim: FsVec3,
    /// Without it, the unit keeps its facing and fires along that.
    pub has_aim: bool,
    /// The unit that an ability with `aim = "unit"` is cast on.
    pub target: FsUnitId,
    /// An ability pressed on this tick. Unless it is also held, it is released at once.
    pub press: FsId,
    /// The abilities whose buttons are down.
    pub held: [FsId; FS_HELD_MAX],
    /// For the game's own mover: sprint, climb and the like.
    pub host: [u8; 4],
    /// Whether jump was pressed on this tick.
    pub jump: bool,
    /// Whether crouch is held.
    pub crouch: bool,
    pub reserved: [u64; 2],
}

/// What happened to an ability's button.
pub type FsButton = u32;
/// It went down, and stays down.
pub const FS_BUTTON_PRESS: FsButton = 0;
/// It went down and up at once.
pub const FS_BUTTON_TAP: FsButton = 1;
pub const FS_BUTTON_RELEASE: FsButton = 2;
/// Every button went up and waiting presses are forgotten, as on a loss of focus.
pub const FS_BUTTON_RELEASE_ALL: FsButton = 3;
/// Jump went down. It takes no ability.
pub const FS_BUTTON_JUMP: FsButton = 4;

pub(crate) fn input_in(given: Option<&FsInput>) -> Result<Input> {
    let given = required(given, "input")?;
    check_reserved(&given.reserved, "FsInput")?;
    let held = given.held.into_iter().filter(|id| *id != 0);
    let mut input = Input::default();
    input.movement = [given.move_x, given.move_z];
    input.aim = given.has_aim.then(|| given.aim.into());
    input.target = optional_unit_in(given.target)?;
    input.press = optional_id_in(given.press)?;
    input.held = held.map(id_in).collect::<Result<_>>()?;
    input.host = given.host;
    (input.jump, input.crouch) = (given.jump, given.crouch);
    Ok(input)
}

impl From<Input> for FsInput {
    fn from(input: Input) -> Self {
        let mut held = input.held.iter();
        Self {
            move_x: input.movement[0],
            move_z: input.movement[1],
            aim: input.aim.unwrap_or_default().into(),
            has_aim: input.aim.is_some(),
            target: unit_out(input.target),
            press: input.press.map_or(0, id_out),
            held: std::array::from_fn(|_| held.next().map_or(0, id_out)),
            host: input.host,
            jump: input.jump,
            crouch: input.crouch,
            reserved: [0; _],
        }
    }
}

impl Object for Controls {
    const NAME: &str = "controls";
}

/// Makes controls, which keep the presses that come between ticks and give out one a tick.
#[unsafe(no_mangle)]
pub extern "C" fn fs_controls_create(
    context: Option<&FsContext>,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        Ok(context.insert(Controls::default()))
    })
}

/// Notes a button event.
#[unsafe(no_mangle)]
pub extern "C" fn fs_controls_button(
    context: Option<&FsContext>,
    controls: FsHandle,
    button: FsButton,
    ability: FsId,
) -> FsStatus {
    guard(context, |context| {
        context.with(controls, |controls: &mut Controls| {
            match button {
                FS_BUTTON_PRESS => controls.press(id_in(ability)?),
                FS_BUTTON_TAP => controls.tap(id_in(ability)?),
                FS_BUTTON_RELEASE => controls.release(id_in(ability)?),
                FS_BUTTON_RELEASE_ALL => controls.release_all(),
                FS_BUTTON_JUMP => controls.jump(),
                other => return Err(Error::unknown_constant("FsButton", other)),
            }
            Ok(())
        })
    })
}

/// Keeps bits for the next input's `host`, lowest byte first, so that a tap between ticks is not lost.
#[unsafe(no_mangle)]
pub extern "C" fn fs_controls_tap_host(
    context: Option<&FsContext>,
    controls: FsHandle,
    bits: u32,
) -> FsStatus {
    guard(context, |context| {
        context.with(controls, |controls: &mut Controls| {
            controls.tap_host(bits.to_le_bytes());
            Ok(())
        })
    })
}

/// Sets `press`, `held` and `jump` for the next tick, adds any tapped bits to `host`, and leaves the
/// rest of `input` alone.
#[unsafe(no_mangle)]
pub extern "C" fn fs_controls_next(
    context: Option<&FsContext>,
    controls: FsHandle,
    input: Option<&mut FsInput>,
) -> FsStatus {
    guard(context, |context| {
        let input = required(input, "input")?;
        let next = context.with(controls, |it: &mut Controls| Ok(it.next_input()))?;
        let next = FsInput::from(next);
        (input.press, input.held, input.jump) = (next.press, next.held, next.jump);
        input.host = std::array::from_fn(|byte| input.host[byte] | next.host[byte]);
        Ok(())
    })
}
