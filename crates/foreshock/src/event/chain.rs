use core::cell::{Cell, OnceCell};
use core::num::NonZeroI32;

use crate::rng::{DeterministicRng, derive_seed};

/// A [`DeterministicRng`] that several events can draw from through shared references.
#[derive(Debug)]
pub struct Stream(Cell<DeterministicRng>);

impl Stream {
    /// Shares `rng`, from its present position.
    #[inline]
    pub fn new(rng: DeterministicRng) -> Self {
        Self(Cell::new(rng))
    }

    /// A copy of the generator as the draws so far have left it.
    #[inline]
    pub fn get(&self) -> DeterministicRng {
        self.0.get()
    }

    /// See [`DeterministicRng::next_u32`].
    #[inline]
    pub fn next_u32(&self) -> u32 {
        self.draw(DeterministicRng::next_u32)
    }

    /// See [`DeterministicRng::next`].
    #[inline]
    pub fn next(&self) -> i32 {
        self.draw(DeterministicRng::next)
    }

    /// See [`DeterministicRng::next_below`].
    #[inline]
    pub fn next_below(&self, max: i32) -> i32 {
        self.draw(|rng| rng.next_below(max))
    }

    /// See [`DeterministicRng::range`].
    #[inline]
    pub fn range(&self, min: i32, max: i32) -> i32 {
        self.draw(|rng| rng.range(min, max))
    }

    /// See [`DeterministicRng::float`].
    #[inline]
    pub fn float(&self) -> f32 {
        self.draw(DeterministicRng::float)
    }

    /// See [`DeterministicRng::double`].
    #[inline]
    pub fn double(&self) -> f64 {
        self.draw(DeterministicRng::double)
    }

    /// See [`DeterministicRng::range_float`].
    #[inline]
    pub fn range_float(&self, min: f32, max: f32) -> f32 {
        self.draw(|rng| rng.range_float(min, max))
    }

    #[inline]
    fn draw<T>(&self, draw: impl FnOnce(&mut DeterministicRng) -> T) -> T {
        let mut rng = self.0.get();
        let value = draw(&mut rng);
        self.0.set(rng);
        value
    }
}

/// Names one of a chain's independent streams. Give each purpose a constant of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Salt(NonZeroI32);

impl Salt {
    /// "RAND", for picking targets at random.
    pub const RANDOM_PICK: Self = Self::new(i32::from_be_bytes(*b"RAND")).unwrap();
    /// "DSPL", for choosing what a dispel removes.
    pub const DISPEL: Self = Self::new(i32::from_be_bytes(*b"DSPL")).unwrap();

    /// `None` for 0, which seeds the chain's main stream and would only echo it.
    pub const fn new(salt: i32) -> Option<Self> {
        match NonZeroI32::new(salt) {
            Some(salt) => Some(Self(salt)),
            None => None,
        }
    }

    /// The number, as [`derive_rng`](super::EventData::derive_rng) takes it.
    pub const fn get(self) -> i32 {
        self.0.get()
    }
}

/// The random streams that an event has in common with all of its forks.
///
/// Keep one on the stack for each thing that happens. A stream is seeded when first used, from
/// values that every peer knows. Up to four independent streams need no allocation.
#[derive(Debug)]
pub struct Chain {
    origin: Origin,
    main: OnceCell<Stream>,
    independent: Streams,
}

#[derive(Clone, Copy, Debug)]
enum Origin {
    Initiator { identity: i32, tick: u32 },
    Key(u64),
}

impl Chain {
    /// A chain seeded by its initiator's network identity and its tick. No tick counts as 0.
    ///
    /// Two chains with the same identity and tick roll the same numbers.
    #[inline]
    pub fn new(identity: i32, tick: Option<u32>) -> Self {
        let tick = tick.unwrap_or(0);
        Self::from_origin(Origin::Initiator { identity, tick })
    }

    /// A chain seeded by a 64-bit identity alone, such as the roll key of a cast.
    #[inline]
    pub fn from_key(key: u64) -> Self {
        Self::from_origin(Origin::Key(key))
    }

    #[inline]
    fn from_origin(origin: Origin) -> Self {
        Self {
            origin,
            main: OnceCell::new(),
            independent: Streams::default(),
        }
    }

    #[inline]
    pub(super) fn derive(&self, salt: i32) -> DeterministicRng {
        match self.origin {
            Origin::Initiator { identity, tick } => {
                DeterministicRng::from_seed(derive_seed(identity, tick, salt))
            }
            Origin::Key(key) => {
                // Never zero, so no salt repeats a generator that the host made from the bare key.
                let salt = u64::from(salt.cast_unsigned()) + 1;
                DeterministicRng::from_key(key ^ salt.wrapping_mul(0xD6E8_FEB8_6659_FD93))
            }
        }
    }

    #[inline]
    pub(super) fn main(&self) -> &Stream {
        self.main.get_or_init(|| Stream::new(self.derive(0)))
    }

    pub(super) fn independent(&self, salt: Salt) -> &Stream {
        let mut streams = &self.independent;
        loop {
            for slot in &streams.slots {
                let (owner, stream) =
                    slot.get_or_init(|| (salt, Stream::new(self.derive(salt.get()))));
                if *owner == salt {
                    return stream;
                }
            }
            streams = streams.more.get_or_init(Box::default);
        }
    }
}

/// A list that grows behind a shared reference and never moves what it has lent.
#[derive(Debug, Default)]
struct Streams {
    slots: [OnceCell<(Salt, Stream)>; 4],
    more: OnceCell<Box<Streams>>,
}
