//! Random numbers that come out the same on every machine.

/// A xoshiro128** generator: sixteen bytes of plain data, fit to be saved and rolled back.
///
/// A copy repeats the original's draws. The output is predictable, so keep secrets out of it.
///
/// ```
/// use foreshock::rng::DeterministicRng;
///
/// let mut server = DeterministicRng::from_seed(7);
/// let mut client = DeterministicRng::from_state(server.state());
/// assert_eq!(client.range(10, 21), server.range(10, 21));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeterministicRng {
    state: [u32; 4],
}

/// 2^-32, which scales a raw draw into the unit interval.
const UNIT: f64 = 1.0 / (1u64 << 32) as f64;

impl DeterministicRng {
    /// Starts the sequence that belongs to a 32-bit seed.
    #[inline]
    pub fn from_seed(seed: i32) -> Self {
        let mut z = seed.cast_unsigned();
        let mut word = || {
            z = z.wrapping_add(0x9E37_79B9);
            z = (z ^ (z >> 15)).wrapping_mul(0x85EB_CA6B);
            z = (z ^ (z >> 13)).wrapping_mul(0xC2B2_AE35);
            z ^= z >> 16;
            z
        };
        Self::from_state([word(), word(), word(), word()])
    }

    /// Starts the sequence that belongs to a 64-bit key. Neighbouring keys give unrelated draws.
    #[inline]
    pub fn from_key(key: u64) -> Self {
        // Two outputs of SplitMix64. Its mix is a bijection, so they are never both zero.
        let [a, b] = [1u64, 2].map(|n| {
            let mut z = key.wrapping_add(n.wrapping_mul(0x9E37_79B9_7F4A_7C15));
            z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
            z ^ (z >> 31)
        });
        Self {
            state: [a as u32, (a >> 32) as u32, b as u32, (b >> 32) as u32],
        }
    }

    /// Resumes from a saved [`state`](Self::state).
    ///
    /// Four zeros would yield zero for ever, so they are read as `[1, 0, 0, 0]`.
    #[inline]
    pub fn from_state([a, b, c, d]: [u32; 4]) -> Self {
        let a = if a | b | c | d == 0 { 1 } else { a };
        Self {
            state: [a, b, c, d],
        }
    }

    /// The four words that decide every later draw.
    #[inline]
    pub fn state(&self) -> [u32; 4] {
        self.state
    }

    /// Draws 32 bits.
    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        let [a, b, c, d] = self.state;
        let (c, d) = (c ^ a, d ^ b);
        self.state = [a ^ d, b ^ c, c ^ (b << 9), d.rotate_left(11)];
        b.wrapping_mul(5).rotate_left(7).wrapping_mul(9)
    }

    /// Draws from `0..=i32::MAX`.
    #[inline]
    #[expect(clippy::should_implement_trait, reason = "a generator never ends")]
    pub fn next(&mut self) -> i32 {
        self.next_u32().cast_signed() & i32::MAX
    }

    /// Draws evenly from `0..max`. Gives 0 without drawing if that is empty.
    #[inline]
    pub fn next_below(&mut self, max: i32) -> i32 {
        self.range(0, max)
    }

    /// Draws evenly from `min..max`, however wide. Gives `min` without drawing if that is empty.
    #[inline]
    pub fn range(&mut self, min: i32, max: i32) -> i32 {
        if min >= max {
            return min;
        }
        let span = max.abs_diff(min);
        loop {
            // The lowest 2^32 mod span draws would favour small results. That remainder is below
            // span, so nearly every draw is accepted without working it out.
            let raw = self.next_u32();
            if raw >= span || raw >= span.wrapping_neg() % span {
                return min.wrapping_add_unsigned(raw % span);
            }
        }
    }

    /// Draws from `0.0..1.0`.
    #[inline]
    pub fn float(&mut self) -> f32 {
        // The highest 128 draws round up to 1.
        (self.next_u32() as f32 * UNIT as f32).min(1f32.next_down())
    }

    /// Draws from `0.0..1.0`, keeping all 32 bits.
    #[inline]
    pub fn double(&mut self) -> f64 {
        f64::from(self.next_u32()) * UNIT
    }

    /// Draws from `min..max`. Gives `min` without drawing if that is empty or a bound is not finite.
    #[inline]
    pub fn range_float(&mut self, min: f32, max: f32) -> f32 {
        if !(min < max && min.is_finite() && max.is_finite()) {
            return min;
        }
        let (fraction, span) = (self.float(), max - min);
        let value = if span.is_finite() {
            min + fraction * span
        } else {
            min * (1.0 - fraction) + max * fraction
        };
        if value < max { value } else { max.next_down() }
    }
}

/// Folds who, when and what for into a seed: FNV-1a, a whole 32-bit word at a time.
#[inline]
pub fn derive_seed(identity: i32, tick: u32, salt: i32) -> i32 {
    [identity.cast_unsigned(), tick, salt.cast_unsigned()]
        .into_iter()
        .fold(0x811C_9DC5_u32, |hash, word| {
            (hash ^ word).wrapping_mul(0x0100_0193)
        })
        .cast_signed()
}
