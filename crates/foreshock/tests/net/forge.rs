//! Datagrams that no honest peer would send. They are written from `docs/wire.md`, with none of the
//! library's code.

/// A string of bits, least significant first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bits(pub Vec<bool>);

impl Bits {
    pub fn of(bytes: &[u8]) -> Self {
        let mut bits = Self::default();
        for byte in bytes {
            bits.put(u64::from(*byte), 8);
        }
        bits
    }

    pub fn bytes(&self) -> Vec<u8> {
        let byte = |bits: &[bool]| number(bits) as u8;
        self.0.chunks(8).map(byte).collect()
    }

    pub fn get(&self, start: usize, count: usize) -> u64 {
        number(&self.0[start..start + count])
    }

    /// Where the code that begins at `start` ends.
    fn after_code(&self, start: usize, order: usize) -> usize {
        let zeros = self.0.iter().skip(start).take_while(|bit| !**bit);
        start + 2 * zeros.count() + 1 + order
    }

    pub fn put(&mut self, value: u64, count: u32) -> &mut Self {
        self.0.extend((0..count).map(|bit| value >> bit & 1 != 0));
        self
    }

    pub fn flag(&mut self, flag: bool) -> &mut Self {
        self.put(flag.into(), 1)
    }

    pub fn code(&mut self, value: u64, order: u32) -> &mut Self {
        let shifted = value + (1 << order);
        let width = shifted.ilog2();
        self.put(0, width - order).flag(true).put(shifted, width)
    }

    pub fn signed(&mut self, value: i64, order: u32) -> &mut Self {
        self.code((value << 1 ^ value >> 63) as u64, order)
    }

    pub fn wide(&mut self, value: u64) -> &mut Self {
        let width = (value | 1).ilog2();
        self.put(width.into(), 6).put(value, width.max(1))
    }
}

fn number(bits: &[bool]) -> u64 {
    bits.iter().rfold(0, |sum, bit| sum << 1 | u64::from(*bit))
}

/// One input, with whatever a cheater cares to claim.
#[derive(Clone, Copy, Debug, Default)]
pub struct Claim {
    pub stamp: u64,
    /// In sixteenths of a tick.
    pub lag: u16,
    pub movement: [i8; 2],
    /// An ability's index.
    pub press: Option<u64>,
}

/// An honest client's datagram, with other inputs after its acknowledgements. They have no aim, so
/// the unit fires along its facing.
pub fn inputs(honest: &[u8], claims: &[Claim]) -> Vec<u8> {
    let mut bits = Bits::of(honest);
    let acks = bits.after_code(2, 0);
    assert_eq!((bits.get(0, 2), bits.0[acks]), (1, true));
    let (heard, has_gaps) = (bits.get(acks + 1, 16) as u16, bits.0[acks + 17]);
    let owned = acks + 18 + 16 * usize::from(has_gaps);
    let end = bits.after_code(bits.after_code(owned, 0), 3) + 16 + 19;
    bits.0.truncate(end);
    // No runs in the receipt, and no forecast.
    bits.flag(false).flag(false);
    let mut last: Option<&Claim> = None;
    for claim in claims.iter().rev() {
        let ahead = (claim.stamp as u16).wrapping_sub(heard) as i16;
        match last {
            Some(last) => bits.flag(true).code(last.stamp - claim.stamp - 1, 0),
            None => bits.flag(true).signed(ahead.into(), 4),
        };
        let [x, z] = claim.movement.map(|axis| axis as u64);
        bits.flag(true).put(x, 8).put(z, 8).flag(false).flag(true);
        let last_lag = last.map_or(0, |it| it.lag);
        let order = if last_lag == 0 { 8 } else { 0 };
        bits.signed(i64::from(claim.lag) - i64::from(last_lag), order);
        bits.flag(false).flag(claim.press.is_some());
        if let Some(ability) = claim.press {
            bits.code(ability, 1);
        }
        bits.code(0, 0).flag(false);
        last = Some(claim);
    }
    bits.flag(false).bytes()
}

/// A change to one word of a player's own state.
#[derive(Clone, Copy, Debug)]
pub struct Lie {
    /// How many ticks old the state is that it starts from.
    pub age: u8,
    pub record: u8,
    pub word: u8,
    /// 0 for the word as it was, 1 for the time now, 2 for zero, 3 for never.
    pub anchor: u8,
    pub offset: u64,
}

/// In place of an honest snapshot: an earlier own state, up to the record that the lie
/// changes. `None` for any other datagram.
pub fn own_state(honest: &[u8], lie: Lie) -> Option<Vec<u8>> {
    let mut bits = Bits::of(honest);
    let part = bits.after_code(2, 0) + 16;
    if bits.0.len() < part + 5 || bits.get(0, 2) != 1 || !bits.0[part] {
        return None;
    }
    // The unit's health is in a later record than the rest of it.
    let (mut state, last) = (Bits::default(), lie.record.max(1));
    state
        .code(lie.age.into(), 2)
        .flag(false)
        .code(u64::from(last) + 1, 0);
    for record in 0..=last {
        state.flag(true).code(0, 0).signed(0, 0);
        if record == lie.record {
            state.code(u64::from(lie.word) + 1, 0);
            state.put(lie.anchor.into(), 2).wide(lie.offset);
        }
        state.code(0, 0);
    }
    bits.0.truncate(part + 5);
    bits.put(2, 4).code(0, 0).code(0, 0);
    bits.code(state.0.len() as u64, 8).0.extend(state.0);
    Some(bits.flag(false).put(0, 4).put(2, 2).bytes())
}
