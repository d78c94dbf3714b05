//! Identities, payloads and random streams of events and their forks.

use std::any::{Any, TypeId};

use foreshock::event::{Chain, EventData, Payload, Salt, Stream, Targetable};
use foreshock::rng::{DeterministicRng, derive_seed};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Thing {
    Body(u8),
    Door,
}

impl Targetable<u8> for Thing {
    fn unit(&self) -> Option<u8> {
        match *self {
            Thing::Body(unit) => Some(unit),
            Thing::Door => None,
        }
    }
}

/// Each `N` is a payload type of its own.
#[derive(Debug, PartialEq)]
struct Plain<const N: u8>(i32);

impl<const N: u8> Payload for Plain<N> {}

struct Extended<const N: u8>(Plain<0>);

impl<const N: u8> Payload for Extended<N> {
    fn offer(&self, wanted: TypeId) -> Option<&dyn Any> {
        (wanted == TypeId::of::<Plain<0>>()).then_some(&self.0)
    }
}

fn chain() -> Chain {
    Chain::new(7, Some(100))
}

fn root(chain: &Chain) -> EventData<'_, u8, Thing> {
    EventData::new(chain, 7)
}

fn derived(salt: i32) -> DeterministicRng {
    DeterministicRng::from_seed(derive_seed(7, 100, salt))
}

fn aim(event: &EventData<u8, Thing>) -> (Option<Thing>, Option<u8>) {
    (event.target(), event.target_unit())
}

#[test]
fn a_new_event_has_only_its_initiator() {
    let chain = chain();
    let event = root(&chain);
    assert_eq!((event.initiator(), aim(&event)), (7, (None, None)));
    assert!(!event.contains::<Plain<0>>() && !event.has_explicit_rng());
    assert!(event.condition_filter().is_none());
    assert!(format!("{event:?}").starts_with("EventData { initiator: 7"));
}

#[test]
fn the_targets_unit_is_inferred_unless_given() {
    let chain = chain();
    let mut event = root(&chain).with_target(Thing::Body(2));
    assert_eq!(aim(&event), (Some(Thing::Body(2)), Some(2)));
    event.set_target(Some(Thing::Door));
    assert_eq!(aim(&event), (Some(Thing::Door), None));
    event.set_target_unit(Some(9));
    assert_eq!(aim(&event), (Some(Thing::Door), Some(9)));
    event.set_target(None);
    assert_eq!(aim(&event), (None, None));
}

#[test]
fn a_fork_changes_the_target_and_keeps_the_rest() {
    let chain = chain();
    let mut event = root(&chain)
        .with_target(Thing::Body(2))
        .with(&Plain::<0>(5));
    event.set_condition_filter(Some(&|condition| condition.is::<bool>()));
    let fork = event.fork(Some(Thing::Body(3)));
    assert_eq!(aim(&fork), (Some(Thing::Body(3)), Some(3)));
    assert_eq!((fork.initiator(), fork.get()), (7, Some(&Plain::<0>(5))));
    let filter = fork.condition_filter().unwrap();
    assert!(filter(&true) && !filter(&1));
    assert_eq!(aim(&event.fork(None)), (None, None));
    assert_eq!(event.target_unit(), Some(2));
}

#[test]
fn a_fork_takes_shorter_lived_payloads_that_its_parent_never_sees() {
    let chain = chain();
    let event = root(&chain).with(&Plain::<0>(1));
    {
        let local = Plain::<0>(2);
        let found = event.fork(None).with(&local).get();
        assert_eq!(found, Some(&Plain::<0>(2)));
    }
    assert_eq!(event.get(), Some(&Plain::<0>(1)));
}

#[test]
fn a_payload_replaces_the_one_of_its_type_however_many_there_are() {
    let chain = chain();
    let mut event = root(&chain).with(&Plain::<0>(0)).with(&Plain::<1>(0));
    event.add_all([
        &Plain::<2>(0) as _,
        &Plain::<3>(0) as _,
        &Plain::<4>(0) as _,
    ]);
    let fork = event.with(&Plain::<1>(1)).with(&Plain::<4>(4)).fork(None);
    assert_eq!(fork.get(), Some(&Plain::<0>(0)));
    assert_eq!(fork.get(), Some(&Plain::<1>(1)));
    assert_eq!(fork.get(), Some(&Plain::<4>(4)));
    assert!(!fork.contains::<Plain<5>>());
}

#[test]
fn missing_payloads_can_be_skipped_when_adding_several() {
    let chain = chain();
    let mut event = root(&chain);
    let optional: [Option<&dyn Payload>; 2] = [None, Some(&Plain::<1>(1))];
    event.add_all(optional.into_iter().flatten());
    assert!(event.contains::<Plain<1>>());
}

#[test]
fn merging_copies_payloads_and_nothing_else() {
    let (chain, rng) = (chain(), Stream::new(derived(1)));
    let source = EventData::new(&chain, 1)
        .with_target(Thing::Door)
        .with_rng(&rng);
    let mut event = root(&chain).with(&Plain::<0>(0)).with(&Plain::<1>(0));
    event.merge(&source.with(&Plain::<1>(1)).with(&Plain::<2>(2)));
    assert_eq!(event.get(), Some(&Plain::<0>(0)));
    assert_eq!(event.get(), Some(&Plain::<1>(1)));
    assert_eq!(event.get(), Some(&Plain::<2>(2)));
    assert_eq!((event.initiator(), event.target()), (7, None));
    assert!(!event.has_explicit_rng());
}

#[test]
fn the_exact_type_wins_and_otherwise_the_first_offer() {
    let chain = chain();
    let mut event = root(&chain)
        .with(&Extended::<1>(Plain(1)))
        .with(&Extended::<2>(Plain(2)));
    assert_eq!(event.get(), Some(&Plain::<0>(1)));
    assert!(event.contains::<Plain<0>>() && !event.contains::<Plain<1>>());
    event.add(&Extended::<1>(Plain(3)));
    assert_eq!(event.get(), Some(&Plain::<0>(3)));
    event.add(&Plain::<0>(4));
    assert_eq!(event.get(), Some(&Plain::<0>(4)));
}

#[test]
fn streams_roll_what_fishmmo_rolls() {
    let chain = Chain::new(7, Some(u32::MAX));
    let event = root(&chain);
    assert_eq!(event.rng().next(), 1670042734);
    assert_eq!(event.fork(None).rng().next(), 1580447463);
    assert_eq!(event.derive_rng(-830713).next(), 292987945);
    assert_eq!(event.independent_rng(Salt::RANDOM_PICK).next(), 823350310);
    assert_eq!(event.independent_rng(Salt::DISPEL).next(), 1248446661);
}

#[test]
fn rolls_depend_on_identity_and_tick_and_no_tick_is_tick_zero() {
    let roll = |identity, tick| root(&Chain::new(identity, tick)).rng().next();
    assert_eq!(roll(7, Some(1)), roll(7, Some(1)));
    assert_ne!(roll(7, Some(1)), roll(7, Some(2)));
    assert_ne!(roll(7, Some(1)), roll(8, Some(1)));
    assert_eq!(roll(7, None), roll(7, Some(0)));
}

#[test]
fn forks_taken_before_the_first_draw_share_one_stream() {
    let (chain, mut expected) = (chain(), derived(0));
    let event = root(&chain);
    for event in [event.fork(None), event.fork(None), event] {
        assert_eq!(event.rng().next(), expected.next());
        assert!(!event.has_explicit_rng());
    }
}

#[test]
fn an_explicit_stream_advances_for_its_owner_and_can_be_removed() {
    let (chain, mut expected) = (chain(), DeterministicRng::from_seed(5));
    let stream = Stream::new(expected);
    let mut event = root(&chain).with_rng(&stream);
    assert_eq!(event.rng().next(), expected.next());
    assert_eq!(event.fork(None).rng().next(), expected.next());
    assert!(event.fork(None).has_explicit_rng());
    assert_eq!(stream.get(), expected);
    event.set_rng(None);
    assert_eq!(event.rng().get(), derived(0));
}

#[test]
fn a_stream_draws_as_its_generator_does() {
    let (stream, mut rng) = (Stream::new(derived(0)), derived(0));
    assert_eq!(stream.next_u32(), rng.next_u32());
    assert_eq!(stream.next_below(77), rng.next_below(77));
    assert_eq!(stream.range(-5, 90), rng.range(-5, 90));
    assert_eq!(stream.float(), rng.float());
    assert_eq!(stream.double(), rng.double());
    assert_eq!(stream.range_float(2.0, 9.0), rng.range_float(2.0, 9.0));
}

#[test]
fn a_derived_generator_starts_over_on_every_call() {
    let chain = chain();
    let event = root(&chain);
    event.rng().next();
    event.derive_rng(3).next();
    assert_eq!(
        [event.derive_rng(0), event.derive_rng(3)],
        [derived(0), derived(3)]
    );
}

#[test]
fn each_salt_has_one_stream_per_chain_apart_from_the_ordinary_rolls() {
    let (chain, explicit) = (chain(), Stream::new(derived(99)));
    let event = root(&chain).with_rng(&explicit);
    let mut expected: Vec<_> = (1..12)
        .map(|n| (Salt::new(n).unwrap(), derived(n)))
        .collect();
    for event in [event.fork(None), event] {
        for (salt, rng) in &mut expected {
            assert_eq!(event.independent_rng(*salt).next(), rng.next());
        }
    }
    assert_eq!(
        [explicit.get(), root(&chain).rng().get()],
        [derived(99), derived(0)]
    );
}

#[test]
fn zero_is_not_a_salt() {
    assert_eq!(Salt::new(0), None);
    assert_eq!(
        [Salt::RANDOM_PICK.get(), Salt::DISPEL.get()],
        [0x5241_4E44, 0x4453_504C]
    );
}

#[test]
fn a_keyed_chain_uses_its_whole_key_and_keeps_its_streams_apart() {
    let rolls = |key| {
        let chain = Chain::from_key(key);
        let event = root(&chain);
        [
            DeterministicRng::from_key(key).next(),
            event.rng().next(),
            event.independent_rng(Salt::RANDOM_PICK).next(),
            event.independent_rng(Salt::DISPEL).next(),
        ]
    };
    assert_eq!(rolls(5), rolls(5));
    let mut all = [0, 1, 1 << 32, 1 << 63].map(rolls).concat();
    all.sort_unstable();
    all.dedup();
    assert_eq!(all.len(), 16);
}
