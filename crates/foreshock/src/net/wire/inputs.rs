//! A client's datagram: what it has received, and every input that is not yet acknowledged.
//! The newest input comes first, so that the server can stop reading at one that it has.

use super::bits::{BitReader, BitWriter, expand};
use super::receipt::Receipt;
use super::values::{Quantiser, SlotBits, difference, read_definition, sum, write_definition};
use super::{Decoded, Epoch, Packet, TICK_BITS, narrow, within};
use crate::limits::HELD_MAX;
use crate::rules::Rules;
use crate::rules::table::AbilityId;
use crate::state::history::{dequantise, quantise};
use crate::state::ids::UnitId;
use crate::state::input::{Held, Input, StampedInput};

/// An aim moves by a few centimetres from one input to the next.
const AIM: Quantiser = Quantiser {
    steps: 128.0,
    order: 4,
};
/// For an aim that has none beside it to differ from.
const LONE_AIM: Quantiser = Quantiser { order: 12, ..AIM };
const MOVEMENT_STEPS: f32 = 127.0;
/// Bytes in one step of [`Acks::received`].
pub(crate) const RECEIVED_UNIT: u64 = 16;

/// What a client holds of the server's snapshots.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Acks {
    /// The newest tick of which anything has arrived.
    pub heard: u64,
    /// How long ago that tick arrived, in sixteenths of a tick.
    pub held: u16,
    /// Bit `n`: every datagram of tick `heard - n` was applied.
    pub whole: u16,
    /// The tick of its newest owner state.
    pub owned: Option<u64>,
    /// The bytes of snapshots that have come in this epoch, in [`RECEIVED_UNIT`]s. It wraps.
    pub received: u16,
    pub stream: Receipt,
}

impl Acks {
    /// Starts the datagram. `None` is a client that has heard nothing in this epoch, and ends it.
    pub fn write(acks: Option<&Self>, w: &mut BitWriter, epoch: Epoch) {
        Packet::Tick.write(w);
        epoch.write(w);
        w.flag(acks.is_some());
        if let Some(acks) = acks {
            w.bits(acks.heard, TICK_BITS);
            let whole = Some(acks.whole).filter(|it| *it != u16::MAX);
            w.maybe(whole, |w, whole| w.bits(whole.into(), 16));
            w.small(acks.owned.map_or(0, |tick| acks.heard - tick + 1));
            w.code(acks.held.into(), 3);
            w.bits(acks.received.into(), 16);
            acks.stream.write(w);
        }
    }

    /// Follows the epoch. `tick` and `stream` are the server's own counters.
    pub fn read(r: &mut BitReader<'_>, tick: u64, stream: u64) -> Decoded<Option<Self>> {
        r.maybe(|r| {
            let heard = expand(r.bits(TICK_BITS)?, TICK_BITS, tick);
            let whole = r.maybe(|r| r.bits(16))?.map_or(u16::MAX, |it| it as u16);
            let age = r.small::<u64>()?.checked_sub(1);
            Ok(Self {
                heard: within(heard, ..=tick)?,
                whole,
                owned: age.and_then(|age| heard.checked_sub(age)),
                held: narrow(r.code(3)?)?,
                received: r.bits(16)? as u16,
                stream: Receipt::read(r, stream)?,
            })
        })
    }
}

/// A hash of a player's unit and objects, as its client has predicted them for its newest input's tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Forecast(u64);

impl Forecast {
    /// A wrong match would go unnoticed. At this width, a server with thousands of players can expect
    /// one in decades.
    const BITS: u32 = 48;

    pub fn new(hash: u64) -> Self {
        Self(hash >> (u64::BITS - Self::BITS))
    }

    /// Follows the acknowledgements.
    pub fn write(forecast: Option<Self>, w: &mut BitWriter) {
        w.maybe(forecast, |w, it| w.exact(it.0, Self::BITS));
    }

    pub fn read(r: &mut BitReader<'_>) -> Decoded<Option<Self>> {
        r.maybe(|r| r.bits(Self::BITS).map(Self))
    }
}

/// An input rounded as it is for the wire. A client predicts with [`WireInput::stamped`], which is
/// exactly what the server will run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct WireInput {
    pub stamp: u64,
    pub lag: u16,
    movement: [i8; 2],
    aim: Option<[i32; 3]>,
    target: Option<UnitId>,
    press: Option<AbilityId>,
    held: Held,
    jump: bool,
    crouch: bool,
    host: [u8; 4],
}

impl WireInput {
    pub fn new(stamp: u64, lag: u16, input: Input, rules: &Rules) -> Self {
        let input = input.sanitised();
        let exists = |ability: &AbilityId| rules.abilities.get(*ability).is_some();
        Self {
            stamp,
            lag,
            movement: input
                .movement
                .map(|axis| (axis * MOVEMENT_STEPS).round() as i8),
            aim: input.aim.map(|aim| quantise(aim, AIM.steps)),
            target: input
                .target
                .filter(|id| *id != UnitId::UNKNOWN && id.generation() > 0),
            press: input.press.filter(exists),
            held: input.held.iter().filter(exists).collect(),
            host: input.host,
            jump: input.jump,
            crouch: input.crouch,
        }
    }

    pub fn stamped(&self) -> StampedInput {
        let input = Input {
            movement: self.movement.map(|axis| f32::from(axis) / MOVEMENT_STEPS),
            aim: self.aim.map(|aim| dequantise(aim, AIM.steps)),
            target: self.target,
            press: self.press,
            held: self.held,
            host: self.host,
            jump: self.jump,
            crouch: self.crouch,
        };
        StampedInput {
            stamp: self.stamp,
            lag: self.lag,
            input: input.sanitised(),
        }
    }

    /// Writes inputs that are given newest first, each as its difference from the one before it.
    /// `heard` is [`Acks::heard`].
    pub fn write_all<'a>(inputs: impl Iterator<Item = &'a Self>, heard: u64, w: &mut BitWriter) {
        let mut last: Option<&Self> = None;
        for input in inputs {
            w.flag(true);
            match last {
                Some(last) => w.small(last.stamp - input.stamp - 1),
                None => w.signed(input.stamp as i64 - heard as i64, 4),
            }
            input.write(last.unwrap_or(&Self::default()), w);
            last = Some(input);
        }
        w.flag(false);
    }

    /// Reads the inputs that are stamped later than `after`, newest first, for as long as `each`
    /// wants more. Returns the stamp of the newest, whether or not it is that late.
    #[inline]
    pub fn read_all(
        r: &mut BitReader<'_>,
        rules: &Rules,
        [heard, after]: [u64; 2],
        mut each: impl FnMut(&Self) -> bool,
    ) -> Decoded<Option<u64>> {
        let Some(newest) = r.maybe(|r| Ok(heard.saturating_add_signed(r.signed(4)?.into())))?
        else {
            return Ok(None);
        };
        let mut input = Self {
            stamp: newest,
            ..Self::default()
        };
        while input.stamp > after {
            input.update(r, rules)?;
            if !each(&input) || !r.flag()? {
                break;
            }
            input.stamp = (input.stamp - 1).saturating_sub(r.small::<u16>()?.into());
        }
        Ok(Some(newest))
    }

    /// The codes for a change of aim and of lag from this input. Most are small, unless it has none.
    fn codes(&self) -> (Quantiser, u32) {
        let lag_order = if self.lag == 0 { 8 } else { 0 };
        (self.aim.map_or(LONE_AIM, |_| AIM), lag_order)
    }

    fn for_mover(&self) -> (bool, bool, [u8; 4]) {
        (self.jump, self.crouch, self.host)
    }

    fn write(&self, last: &Self, w: &mut BitWriter) {
        let (aim_code, lag_order) = last.codes();
        if w.flag(self.movement != last.movement) {
            self.movement
                .iter()
                .for_each(|axis| w.bits(*axis as u64, 8));
        }
        if w.flag(self.aim != last.aim) {
            w.maybe(self.aim, |w, aim| {
                aim_code.write_steps(w, difference(aim, last.aim.unwrap_or_default()));
            });
        }
        let rare = |it: &Self| (it.lag, it.target, it.press, it.held, it.for_mover());
        if !w.flag(rare(self) != rare(last)) {
            return;
        }
        w.signed(i32::from(self.lag) - i32::from(last.lag), lag_order);
        if w.flag(self.target != last.target) {
            SlotBits::ALL.write(w, self.target);
        }
        w.maybe(self.press, write_definition);
        w.small(self.held.iter().count() as u64);
        self.held.iter().for_each(|it| write_definition(w, it));
        if w.flag(self.for_mover() != last.for_mover()) {
            w.flag(self.jump);
            w.flag(self.crouch);
            if w.flag(self.host != last.host) {
                w.bits(u32::from_le_bytes(self.host).into(), 32);
            }
        }
    }

    fn update(&mut self, r: &mut BitReader<'_>, rules: &Rules) -> Decoded<()> {
        let (aim_code, lag_order) = self.codes();
        if r.flag()? {
            self.movement = (r.bits(16)? as u16).to_le_bytes().map(|axis| axis as i8);
        }
        if r.flag()? {
            let change = r.maybe(|r| aim_code.read_steps(r))?;
            self.aim = change.map(|change| sum(self.aim.unwrap_or_default(), change));
        }
        if !r.flag()? {
            return Ok(());
        }
        self.lag = narrow(i64::from(self.lag) + i64::from(r.signed(lag_order)?))?;
        if r.flag()? {
            self.target = SlotBits::ALL.read(r)?;
        }
        self.press = r.maybe(|r| read_definition(r, rules))?;
        let held = within(r.small()?, ..=HELD_MAX)?;
        self.held = (0..held)
            .map(|_| read_definition(r, rules))
            .collect::<Decoded<_>>()?;
        if r.flag()? {
            (self.jump, self.crouch) = (r.flag()?, r.flag()?);
            if r.flag()? {
                self.host = (r.bits(32)? as u32).to_le_bytes();
            }
        }
        Ok(())
    }
}
