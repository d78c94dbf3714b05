//! Settling predicted numbers, by order and by id.

use std::time::Duration;

use foreshock::ledger::Kind::{Damage, Heal};
use foreshock::ledger::NumberEvent::{self, Confirmed, Corrected, Predicted, Rejected, Reported};
use foreshock::ledger::{Handle, HitId, Number, Outcome};
use foreshock::rng::DeterministicRng;

type Ledger = foreshock::ledger::Ledger<i32, &'static str>;
type Event = NumberEvent<i32, &'static str>;

const ID: HitId = HitId(77);
const HIT: Number<i32, &str> = Number {
    source: Some(1),
    target: 2,
    kind: Damage,
    damage_type: Some("fire"),
    amount: 20,
    outcome: Outcome::Normal,
};

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn drain(ledger: &mut Ledger) -> Vec<Event> {
    std::iter::from_fn(|| ledger.poll()).collect()
}

/// A ledger with `HIT` predicted by order at each time, and those events already polled.
fn predicted_at<const N: usize>(times: [u64; N]) -> (Ledger, [Handle; N]) {
    let mut ledger = Ledger::new();
    let handles = times.map(|time| ledger.predict(HIT, ms(time)).unwrap());
    drain(&mut ledger);
    (ledger, handles)
}

/// A ledger with `HIT` predicted under `ID`, and that event already polled.
fn predicted_by_id() -> (Ledger, Handle) {
    let mut ledger = Ledger::new();
    let handle = ledger.predict_hit(ID, HIT).unwrap();
    assert_eq!(
        drain(&mut ledger),
        [Predicted {
            handle,
            number: HIT
        }]
    );
    (ledger, handle)
}

fn sweep(ledger: &mut Ledger, time: u64) -> Vec<Event> {
    ledger.sweep(ms(time));
    drain(ledger)
}

#[test]
fn a_prediction_is_announced_in_full_and_confirmed_once() {
    let mut ledger = Ledger::new();
    let handle = ledger.predict(HIT, ms(0)).unwrap();
    assert_eq!((handle.get(), ledger.pending_count()), (1, 1));
    assert!(ledger.confirm(Some(1), 2, Damage, 1));
    assert!(!ledger.confirm(Some(1), 2, Damage, 1));
    assert_eq!(
        sweep(&mut ledger, 5000),
        [
            Predicted {
                handle,
                number: HIT
            },
            Confirmed { handle }
        ]
    );
    assert_eq!(ledger.pending_count(), 0);
}

#[test]
fn an_amount_of_zero_is_ignored_and_uses_no_handle() {
    let mut ledger = Ledger::new();
    assert_eq!(ledger.predict(Number { amount: 0, ..HIT }, ms(0)), None);
    assert_eq!((ledger.poll(), ledger.pending_count()), (None, 0));
    assert_eq!(ledger.predict(HIT, ms(0)).map(Handle::get), Some(1));
}

#[test]
fn source_target_and_kind_must_all_match() {
    let (mut ledger, _) = predicted_at([0]);
    assert!(!ledger.confirm(Some(3), 2, Damage, 1));
    assert!(!ledger.confirm(Some(1), 3, Damage, 1));
    assert!(!ledger.confirm(Some(1), 2, Heal, 1));
    assert_eq!((ledger.poll(), ledger.pending_count()), (None, 1));
}

#[test]
fn a_report_without_a_source_matches_nothing() {
    let (mut ledger, _) = predicted_at([0]);
    ledger.predict(
        Number {
            source: None,
            ..HIT
        },
        ms(0),
    );
    assert!(!ledger.confirm(None, 2, Damage, 1));
    assert_eq!(ledger.pending_count(), 2);
}

#[test]
fn a_merged_report_confirms_the_oldest_and_at_least_one() {
    let (mut ledger, handles) = predicted_at([0, 1, 2, 3]);
    for (occurrences, left) in [(2, 2), (0, 1), (u32::MAX, 0)] {
        assert!(ledger.confirm(Some(1), 2, Damage, occurrences));
        assert_eq!(ledger.pending_count(), left);
    }
    assert_eq!(
        drain(&mut ledger),
        handles.map(|handle| Confirmed { handle })
    );
}

#[test]
fn a_prediction_is_rejected_once_it_is_a_second_old() {
    let (mut ledger, [handle, _]) = predicted_at([500, 501]);
    assert_eq!(ledger.window(), ms(1000));
    assert_eq!(sweep(&mut ledger, 1499), []);
    assert_eq!(sweep(&mut ledger, 1500), [Rejected { handle }]);
    assert_eq!(sweep(&mut ledger, 1500), []);
}

#[test]
fn a_new_window_applies_to_what_is_pending() {
    let (mut ledger, [handle]) = predicted_at([100]);
    ledger.set_window(Duration::MAX);
    assert_eq!(sweep(&mut ledger, 9000), []);
    ledger.set_window(ms(8900));
    assert_eq!(sweep(&mut ledger, 9000), [Rejected { handle }]);
}

#[test]
fn a_clock_that_steps_back_is_held() {
    let (mut ledger, handles) = predicted_at([5000, 0]);
    assert_eq!(sweep(&mut ledger, 5999), []);
    ledger.set_window(ms(999));
    assert_eq!(
        sweep(&mut ledger, 0),
        handles.map(|handle| Rejected { handle })
    );
}

#[test]
fn clearing_is_silent_and_reuses_no_handle() {
    let (mut ledger, _) = predicted_at([0]);
    ledger.predict_hit(ID, HIT);
    ledger.clear();
    assert!(!ledger.confirm(Some(1), 2, Damage, 1));
    assert_eq!(
        (sweep(&mut ledger, 5000), ledger.pending_count()),
        (vec![], 0)
    );
    assert_eq!(ledger.predict_hit(ID, HIT).map(Handle::get), Some(3));
}

#[test]
fn settling_by_order_agrees_with_a_plain_list() {
    let (mut ledger, mut rng) = (Ledger::new(), DeterministicRng::from_seed(1));
    let mut list = Vec::new();
    ledger.set_window(ms(150));
    for now in 0..20_000 {
        let target = rng.next_below(6);
        let expected = match rng.next_below(8) {
            0..5 => {
                let number = Number {
                    target,
                    amount: now as u32 + 1,
                    ..HIT
                };
                let handle = ledger.predict(number, ms(now)).unwrap();
                list.push((handle, target, now));
                vec![Predicted { handle, number }]
            }
            5..7 => {
                ledger.confirm(Some(1), target, Damage, 2);
                let matching = list.extract_if(.., |entry| entry.1 == target).take(2);
                matching.map(|(handle, ..)| Confirmed { handle }).collect()
            }
            _ => {
                ledger.sweep(ms(now));
                let expired = list.extract_if(.., |entry| now - entry.2 >= 150);
                expired.map(|(handle, ..)| Rejected { handle }).collect()
            }
        };
        assert_eq!(
            (drain(&mut ledger), ledger.pending_count()),
            (expected, list.len())
        );
    }
}

#[test]
fn an_equal_report_confirms_and_repeats_do_nothing() {
    let (mut ledger, handle) = predicted_by_id();
    assert_eq!(ledger.predict_hit(ID, Number { amount: 5, ..HIT }), None);
    assert!(ledger.is_pending(ID));
    assert_eq!(ledger.report_hit(ID, HIT), Some(Confirmed { handle }));
    assert_eq!(ledger.report_hit(ID, HIT), None);
    assert_eq!(ledger.predict_hit(ID, HIT), None);
    assert_eq!(ledger.reject_hit(ID), None);
    assert_eq!(drain(&mut ledger), [Confirmed { handle }]);
    assert_eq!((ledger.is_pending(ID), ledger.pending_count()), (false, 0));
}

#[test]
fn a_report_that_would_be_drawn_differently_corrects() {
    for number in [
        Number { amount: 21, ..HIT },
        Number {
            outcome: Outcome::Crit,
            ..HIT
        },
        Number {
            damage_type: None,
            ..HIT
        },
    ] {
        let (mut ledger, handle) = predicted_by_id();
        assert_eq!(
            ledger.report_hit(ID, number),
            Some(Corrected { handle, number })
        );
        assert_eq!(ledger.pending_count(), 0);
    }
}

#[test]
fn a_report_that_comes_first_suppresses_the_prediction() {
    let mut ledger = Ledger::new();
    ledger.report_hit(ID, HIT);
    assert_eq!(ledger.predict_hit(ID, HIT), None);
    assert_eq!(drain(&mut ledger), [Reported { number: HIT }]);
}

#[test]
fn a_hit_reported_after_its_rejection_stands_once() {
    let (mut ledger, handle) = predicted_by_id();
    assert_eq!(ledger.reject_hit(ID), Some(Rejected { handle }));
    assert_eq!(ledger.reject_hit(ID), None);
    assert_eq!(ledger.predict_hit(ID, HIT), None);
    ledger.report_hit(ID, HIT);
    ledger.report_hit(ID, HIT);
    assert_eq!(
        drain(&mut ledger),
        [Rejected { handle }, Reported { number: HIT }]
    );
    assert_eq!(ledger.pending_count(), 0);
}

#[test]
fn anothers_hit_under_the_same_id_never_settles_mine() {
    for number in [
        Number {
            source: Some(9),
            ..HIT
        },
        Number {
            source: None,
            ..HIT
        },
        Number { target: 9, ..HIT },
    ] {
        let (mut ledger, handle) = predicted_by_id();
        for report in [number, number, HIT] {
            ledger.report_hit(ID, report);
        }
        assert_eq!(
            drain(&mut ledger),
            [Reported { number }, Confirmed { handle }]
        );
    }
}

#[test]
fn only_a_settled_id_can_be_forgotten() {
    let (mut ledger, handle) = predicted_by_id();
    ledger.forget_hit(ID);
    assert_eq!(ledger.reject_hit(ID), Some(Rejected { handle }));
    ledger.forget_hit(ID);
    assert_eq!(ledger.predict_hit(ID, HIT).map(Handle::get), Some(2));
}

#[test]
fn a_hit_with_an_id_may_be_zero_and_is_never_swept_or_confirmed_by_order() {
    let mut ledger = Ledger::new();
    let number = Number {
        amount: 0,
        outcome: Outcome::Immune,
        ..HIT
    };
    let handle = ledger.predict_hit(ID, number).unwrap();
    assert!(!ledger.confirm(Some(1), 2, Damage, 1));
    assert_eq!(sweep(&mut ledger, 60_000), [Predicted { handle, number }]);
    assert_eq!(ledger.predict(HIT, ms(0)).map(Handle::get), Some(2));
    assert_eq!(ledger.pending_count(), 2);
}

#[test]
fn a_note_stays_with_its_id_until_the_id_is_forgotten() {
    let mut ledger = foreshock::ledger::Ledger::with_notes();
    let [pending, confirmed, reported] = [1, 2, 3].map(HitId);
    ledger.predict_hit_with(pending, HIT, 10);
    ledger.predict_hit_with(confirmed, HIT, 20);
    ledger.predict_hit_with(confirmed, HIT, 21);
    ledger.report_hit_with(confirmed, HIT, 22);
    ledger.report_hit_with(reported, HIT, 30);

    let mut visited = Vec::new();
    ledger.retain_hits(|id, is_pending, note| {
        visited.push((*note, is_pending));
        id == reported
    });
    visited.sort_unstable();
    assert_eq!(visited, [(10, true), (20, false), (30, false)]);
    let notes = [pending, confirmed, reported].map(|id| ledger.note_mut(id).copied());
    assert_eq!(notes, [Some(10), None, Some(30)]);
}
