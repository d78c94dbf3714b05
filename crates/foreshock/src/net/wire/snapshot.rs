//! The server's datagrams for one tick: a header, then sections of items. Each datagram can be
//! read without the others.

use super::bits::{BitReader, BitWriter, expand};
use super::values::SlotBits;
use super::{Decoded, Epoch, Malformed, Packet, TICK_BITS, within};
use crate::limits::DATAGRAM_BYTES_MAX;

/// The kinds of item in a snapshot, in order of priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Feedback = 1,
    OwnerState,
    Stream,
    Units,
    Objects,
    Numbers,
    Cues,
    /// Goes with [`Units`](Self::Units), for a record that is too long for one datagram.
    UnitFragments,
    /// Goes before [`Units`](Self::Units).
    Solids,
    /// An observer has it in place of [`OwnerState`](Self::OwnerState).
    Camera,
}

impl Section {
    const BITS: u32 = 4;
    const ALL: [Self; 10] = [
        Self::Feedback,
        Self::OwnerState,
        Self::Stream,
        Self::Units,
        Self::Objects,
        Self::Numbers,
        Self::Cues,
        Self::UnitFragments,
        Self::Solids,
        Self::Camera,
    ];

    /// `None` ends the sections.
    pub fn read(r: &mut BitReader<'_>) -> Decoded<Option<Self>> {
        let number = within(r.bits(Self::BITS)? as usize, ..=Self::ALL.len())?;
        Ok(number.checked_sub(1).map(|index| Self::ALL[index]))
    }
}

/// Reads the items of a section. There is at least one, and a bit after each says whether another
/// follows.
pub(crate) fn read_items<'a>(
    r: &mut BitReader<'a>,
    mut read: impl FnMut(&mut BitReader<'a>) -> Decoded<()>,
) -> Decoded<()> {
    loop {
        read(r)?;
        if !r.flag()? {
            return Ok(());
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Header {
    pub epoch: Epoch,
    pub tick: u64,
    /// Which of the tick's datagrams this is.
    pub part: u16,
    pub slot_bits: SlotBits,
}

impl Header {
    fn write(&self, w: &mut BitWriter) {
        Packet::Tick.write(w);
        self.epoch.write(w);
        w.bits(self.tick, TICK_BITS);
        w.small(self.part);
        w.bits((self.slot_bits.0 - 1).into(), 4);
    }

    pub fn read(r: &mut BitReader<'_>, near: u64) -> Decoded<Self> {
        Ok(Self {
            epoch: Epoch::read(r)?,
            tick: expand(r.bits(TICK_BITS)?, TICK_BITS, near),
            part: r.small()?,
            slot_bits: SlotBits(r.bits(4)? as u32 + 1),
        })
    }
}

/// Follows the sections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    MoreFollow,
    /// The tick's last datagram. A unit that was not mentioned has not changed.
    Whole,
    /// The tick's last datagram, and some units were left out for the budget's sake.
    Cut,
}

impl Ending {
    pub fn read(r: &mut BitReader<'_>) -> Decoded<Self> {
        [Self::MoreFollow, Self::Whole, Self::Cut]
            .get(r.bits(2)? as usize)
            .copied()
            .ok_or(Malformed::OutOfRange)
    }
}

/// How a client's inputs are arriving.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Feedback {
    /// The stamp of the newest input that the server has.
    pub received: u64,
    /// The input that came with least time to spare since the last tick.
    pub tightest: Option<Arrival>,
    /// The most ticks that an input may look back.
    pub lag_limit: u16,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Arrival {
    pub stamp: u64,
    /// How long before its tick it came, in [`SUBTICKS`](crate::state::history::SUBTICKS).
    pub slack: i32,
}

impl Feedback {
    pub const BITS_MAX: usize = 320;

    pub fn write(&self, w: &mut BitWriter, tick: u64) {
        let ahead = self.received as i64 - tick as i64;
        w.signed(ahead.max(i32::MIN.into()), 2);
        w.flag(self.tightest.is_some());
        if let Some(arrival) = self.tightest {
            w.small(self.received - arrival.stamp);
            w.signed(arrival.slack, 5);
        }
        w.code(self.lag_limit.into(), 3);
    }

    pub fn read(r: &mut BitReader<'_>, tick: u64) -> Decoded<Self> {
        let received = tick.saturating_add_signed(r.signed(2)?.into());
        let arrival = |r: &mut BitReader<'_>| {
            Ok(Arrival {
                stamp: received - within(r.small::<u64>()?, ..=received)?,
                slack: r.signed(5)?,
            })
        };
        Ok(Self {
            received,
            tightest: r.maybe(arrival)?,
            lag_limit: within(r.code(3)?, ..1 << 10)? as u16,
        })
    }
}

/// One peer's datagrams for one tick.
#[derive(Debug, Default)]
pub(crate) struct Datagrams {
    /// All but the last, and then spare ones that keep their memory.
    earlier: Vec<BitWriter>,
    count: usize,
    last: BitWriter,
}

impl Datagrams {
    pub fn iter(&self) -> impl Iterator<Item = &BitWriter> {
        self.earlier[..self.count].iter().chain([&self.last])
    }
}

/// Splits one peer's items for one tick into datagrams.
pub(crate) struct Packer<'a> {
    pub w: &'a mut BitWriter,
    pub header: Header,
    earlier: (&'a mut Vec<BitWriter>, &'a mut usize),
    section: Option<Section>,
    /// The bits in the earlier datagrams.
    earlier_bits: usize,
}

impl<'a> Packer<'a> {
    pub fn new(datagrams: &'a mut Datagrams, header: Header) -> Self {
        datagrams.count = 0;
        header.write(&mut datagrams.last);
        Self {
            w: &mut datagrams.last,
            header,
            earlier: (&mut datagrams.earlier, &mut datagrams.count),
            section: None,
            earlier_bits: 0,
        }
    }

    /// The bits written so far, over all of the tick's datagrams.
    pub fn bits(&self) -> usize {
        self.earlier_bits + self.w.len()
    }

    /// Starts an item of at most `bits`. True if it is the first of its section in its datagram,
    /// and so cannot refer to the item before.
    #[inline]
    pub fn item(&mut self, section: Section, bits: usize) -> bool {
        if self.section == Some(section) && bits <= self.room() {
            return !self.w.flag(true);
        }
        self.open(section, bits);
        true
    }

    /// How many more bits the open datagram can take.
    #[inline]
    pub fn room(&self) -> usize {
        const CLOSING_BITS: usize = 12;
        (DATAGRAM_BYTES_MAX * 8 - CLOSING_BITS).saturating_sub(self.w.len())
    }

    #[inline(never)]
    fn open(&mut self, section: Section, bits: usize) {
        if bits > self.room() {
            self.begin_datagram();
        }
        if self.section.replace(section).is_some() {
            self.w.flag(false);
        }
        self.w.bits(section as u64, Section::BITS);
    }

    #[cold]
    fn begin_datagram(&mut self) {
        self.close(Ending::MoreFollow);
        self.earlier_bits += self.w.len();
        let (earlier, count) = &mut self.earlier;
        earlier.resize_with(earlier.len().max(**count + 1), BitWriter::default);
        std::mem::swap(&mut earlier[**count], self.w);
        **count += 1;
        self.header.part += 1;
        self.header.write(self.w);
    }

    pub fn close(&mut self, ending: Ending) {
        if self.section.take().is_some() {
            self.w.flag(false);
        }
        self.w.bits(0, Section::BITS);
        self.w.bits(ending as u64, 2);
        debug_assert!(self.w.len() <= DATAGRAM_BYTES_MAX * 8);
    }
}
