//! The generator's sequences, ranges and edges.

use foreshock::rng::{DeterministicRng, derive_seed};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A generator whose next 32 bits are `raw`, found by undoing the output function.
fn about_to_draw(raw: u32) -> DeterministicRng {
    let (ninth, fifth) = (0x38E3_8E39_u32, 0xCCCC_CCCD_u32);
    let word = raw.wrapping_mul(ninth).rotate_right(7).wrapping_mul(fifth);
    let rng = DeterministicRng::from_state([1, word, 2, 3]);
    assert_eq!({ rng }.next_u32(), raw);
    rng
}

#[test]
fn seed_zero_gives_the_sequence_that_fishmmo_gives() {
    let mut rng = DeterministicRng::from_seed(0);
    assert_eq!(rng.state(), [4079132893, 1111149910, 801133704, 3594023410]);
    assert_eq!(rng.double().to_bits(), 4595226364365242368);
    assert_eq!(rng.next_below(1064278750), 194054451);
    assert_eq!(rng.float().to_bits(), 1037578417);
    assert_eq!(rng.range(10, 21), 18);
    let (min, max) = (f32::from_bits(1633973053), f32::from_bits(1671012410));
    assert_eq!(rng.range_float(min, max).to_bits(), 1644348833);
    assert_eq!(rng.next(), 813830304);
}

#[test]
fn a_derived_seed_depends_on_identity_tick_and_salt() {
    assert_eq!(derive_seed(0, 0, 0), 1253111735);
    assert_eq!(derive_seed(1, 0, 0), 197805164);
    assert_eq!(derive_seed(0, 1, 0), 615415118);
    assert_eq!(derive_seed(7, 100, -1), 1241182619);
}

#[test]
fn a_key_is_expanded_by_splitmix64() {
    let state = DeterministicRng::from_key(0).state();
    assert_eq!(state, [0x7B1D_CDAF, 0xE220_A839, 0xA1B9_65F4, 0x6E78_9E6A]);
}

#[test]
fn every_bit_of_a_key_flips_about_half_of_the_first_draw() {
    let first = |key| DeterministicRng::from_key(key).next_u32();
    for bit in 0..64 {
        let flips = (0..1000).map(|key| (first(key) ^ first(key ^ (1 << bit))).count_ones());
        assert!((15_000..17_000).contains(&flips.sum::<u32>()), "bit {bit}");
    }
}

#[test]
fn a_state_of_zeros_is_replaced() {
    assert_eq!(DeterministicRng::from_state([0; 4]).state(), [1, 0, 0, 0]);
}

#[test]
fn an_empty_range_spends_no_draw() {
    let mut rng = DeterministicRng::from_seed(3);
    assert_eq!([rng.next_below(0), rng.next_below(i32::MIN)], [0, 0]);
    assert_eq!([rng.range(5, 5), rng.range(9, -9)], [5, 9]);
    for max in [2.0, 1.0, f32::NAN, f32::INFINITY] {
        assert_eq!(rng.range_float(2.0, max), 2.0);
    }
    assert_eq!(rng, DeterministicRng::from_seed(3));
}

#[test]
fn only_draws_that_would_bias_a_range_are_redrawn() {
    // 2^32 mod 100 is 96.
    assert_eq!(about_to_draw(96).next_below(100), 96);
    let (mut biased, mut skipped) = (about_to_draw(95), about_to_draw(95));
    skipped.next_u32();
    assert_eq!(biased.next_below(100), skipped.next_below(100));
    assert_eq!(biased, skipped);
    assert_eq!(about_to_draw(3).next_below(64), 3);
}

#[test]
fn the_highest_draw_stays_below_the_upper_bound() {
    assert!(about_to_draw(u32::MAX).float() < 1.0);
    assert!(about_to_draw(u32::MAX).double() < 1.0);
    assert!(about_to_draw(u32::MAX).range_float(100.0, 101.0) < 101.0);
}

#[test]
fn spans_wider_than_their_type_are_uniform() {
    let mut rng = DeterministicRng::from_seed(1);
    let (mut thirds, mut negative) = ([0; 3], 0);
    for _ in 0..30_000 {
        thirds[((rng.range(i32::MIN, 1 << 30) >> 30) + 2) as usize] += 1;
        negative += i32::from(rng.range_float(f32::MIN, f32::MAX) < 0.0);
    }
    assert!(
        thirds.iter().all(|n| (9_600..10_400).contains(n)),
        "{thirds:?}"
    );
    assert!((14_500..15_500).contains(&negative), "{negative}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_restored_state_repeats_the_draws(seed: i32) {
        let mut rng = DeterministicRng::from_seed(seed);
        rng.next();
        let mut restored = DeterministicRng::from_state(rng.state());
        for _ in 0..8 {
            prop_assert_eq!(restored.next(), rng.next());
        }
    }

    #[test]
    fn draws_stay_in_range(key: u64, a: i32, b: i32, x: f32, y: f32) {
        let mut rng = DeterministicRng::from_key(key);
        let (ints, floats) = (a.min(b)..a.max(b), x.min(y)..x.max(y));
        prop_assert!(rng.next() >= 0);
        prop_assert!(ints.contains(&rng.range(ints.start, ints.end)) || a == b);
        prop_assert!(floats.contains(&rng.range_float(floats.start, floats.end)) || x == y);
    }
}
