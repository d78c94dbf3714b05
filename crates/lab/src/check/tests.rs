use std::time::Duration;

use foreshock::ledger::Outcome;

use super::*;

const ME: u64 = 1;
const FOE: u64 = 2;
const HIT: HitFact = HitFact {
    id: 7,
    tick: 5,
    source: Some(ME),
    target: Some(FOE),
    amount: 10,
    outcome: Outcome::Normal,
};
const PREDICT: Fact = Fact::Predicted {
    handle: 1,
    hit_fact: HIT,
};
const CONFIRM: Fact = Fact::Settled {
    handle: 1,
    to: None,
};
const REJECT: Fact = Fact::Rejected { handle: 1 };
const REPORT: Fact = Fact::Reported { hit_fact: HIT };
const LAND: Fact = land(HIT);
const SHOW_CUE: Fact = Fact::CueShown {
    id: 3,
    predicted: Some(5),
};

const fn land(hit_fact: HitFact) -> Fact {
    Fact::Landed {
        hit_fact,
        owed: true,
    }
}

fn checker(seconds: u64) -> Checker {
    Checker::new(0, ME, Timeline::new(30, 0, Duration::from_secs(seconds)))
}

fn conclude(mut checker: Checker) -> Vec<Invariant> {
    checker.conclude();
    checker.violations.iter().map(|v| v.invariant).collect()
}

/// What a match of these facts breaks, if its client catches up in the end.
fn broken(facts: &[Fact]) -> Vec<Invariant> {
    let mut checker = checker(1);
    let end = [
        Fact::Ticked {
            tick: 30,
            hash: Some(9),
        },
        Fact::Restored { tick: 30, hash: 9 },
    ];
    facts
        .iter()
        .chain(&end)
        .for_each(|&fact| checker.feed(fact));
    conclude(checker)
}

#[test]
fn every_honest_ending_passes() {
    let weaker = HitFact { amount: 6, ..HIT };
    let correct = Fact::Settled {
        handle: 1,
        to: Some(weaker),
    };
    for facts in [
        &[PREDICT, LAND, CONFIRM][..],
        &[PREDICT, land(weaker), correct],
        &[PREDICT, REJECT],
        &[PREDICT, REJECT, LAND, REPORT],
        &[LAND, REPORT],
        &[PREDICT, SHOW_CUE, Fact::Cleared],
        &[Fact::Landed {
            hit_fact: HIT,
            owed: false,
        }],
        &[land(HitFact { tick: 31, ..HIT })],
        &[SHOW_CUE, Fact::CueCancelled { id: 3 }],
        &[SHOW_CUE, Fact::Cued { id: 3 }, Fact::CueConfirmed { id: 3 }],
    ] {
        assert_eq!(broken(facts), [], "{facts:?}");
    }
}

#[test]
fn a_handle_that_ends_or_begins_twice_is_caught() {
    assert_eq!(
        broken(&[PREDICT, LAND, CONFIRM, REJECT]),
        [Invariant::HandleEndsOnce]
    );
    assert_eq!(
        broken(&[PREDICT, REJECT, PREDICT, REJECT]),
        [Invariant::HandleEndsOnce]
    );
}

#[test]
fn a_hit_that_stands_twice_is_caught() {
    for facts in [
        &[PREDICT, LAND, CONFIRM, REPORT][..],
        &[PREDICT, LAND, REPORT, REJECT],
        &[LAND, REPORT, PREDICT, REJECT],
        &[LAND, REPORT, REPORT],
    ] {
        assert_eq!(broken(facts), [Invariant::HitStandsOnce], "{facts:?}");
    }
}

#[test]
fn two_hits_with_one_id_are_caught() {
    assert_eq!(broken(&[LAND, LAND, REPORT]), [Invariant::HitIdsDiffer]);
}

#[test]
fn a_number_settled_by_anothers_hit_is_caught() {
    let theirs = HitFact {
        source: Some(FOE),
        target: Some(ME),
        ..HIT
    };
    assert_eq!(
        broken(&[PREDICT, land(theirs), CONFIRM]),
        [Invariant::SettledByOwnHit]
    );
    assert_eq!(broken(&[PREDICT, CONFIRM]), [Invariant::SettledByOwnHit]);
}

#[test]
fn a_number_that_is_not_the_servers_is_caught() {
    for facts in [
        &[PREDICT, land(HitFact { amount: 11, ..HIT }), CONFIRM][..],
        &[
            land(HitFact {
                outcome: Outcome::Crit,
                ..HIT
            }),
            REPORT,
        ],
        &[REPORT],
    ] {
        assert_eq!(broken(facts), [Invariant::ServersAmount], "{facts:?}");
    }
}

#[test]
fn a_cue_that_plays_twice_is_caught() {
    let reported = Fact::CueShown {
        id: 3,
        predicted: None,
    };
    assert_eq!(
        broken(&[SHOW_CUE, Fact::Cued { id: 3 }, reported]),
        [Invariant::CuePlaysOnce]
    );
}

#[test]
fn a_handle_that_never_ends_is_caught() {
    assert_eq!(broken(&[PREDICT]), [Invariant::HandleEnds]);
}

#[test]
fn a_hit_dealt_or_taken_and_never_shown_is_caught() {
    assert_eq!(broken(&[PREDICT, LAND, REJECT]), [Invariant::HitStands]);
    let taken = HitFact {
        source: Some(FOE),
        target: Some(ME),
        ..HIT
    };
    assert_eq!(broken(&[land(taken)]), [Invariant::HitStands]);
}

#[test]
fn a_false_cue_that_is_not_cancelled_is_caught() {
    assert_eq!(broken(&[SHOW_CUE]), [Invariant::CueCancelled]);
    assert_eq!(
        broken(&[SHOW_CUE, Fact::CueConfirmed { id: 3 }]),
        [Invariant::CueCancelled]
    );
}

#[test]
fn a_restored_state_that_is_not_the_servers_is_caught() {
    let ticked = Fact::Ticked {
        tick: 4,
        hash: Some(1),
    };
    assert_eq!(
        broken(&[ticked, Fact::Restored { tick: 4, hash: 2 }]),
        [Invariant::StateMatches]
    );
    assert_eq!(
        broken(&[ticked, Fact::Restored { tick: 5, hash: 1 }]),
        [Invariant::StateMatches]
    );
}

#[test]
fn a_client_that_stays_behind_is_caught() {
    assert_eq!(conclude(checker(1)), [Invariant::ClientCatchesUp]);
}

#[test]
fn memory_is_flat_over_an_hour() {
    let mut checker = checker(3600);
    let mut peaks = [0; 60];
    for tick in 0..30 * 3600 {
        let (id, handle, hit_fact) = (
            tick,
            tick + 1,
            HitFact {
                id: tick,
                tick,
                ..HIT
            },
        );
        for fact in [
            Fact::Predicted { handle, hit_fact },
            Fact::CueShown {
                id,
                predicted: Some(tick),
            },
            Fact::Ticked {
                tick,
                hash: Some(tick),
            },
            land(hit_fact),
            Fact::Cued { id },
            Fact::Settled { handle, to: None },
            Fact::CueConfirmed { id },
            Fact::Restored { tick, hash: tick },
        ] {
            checker.feed(fact);
        }
        let peak = &mut peaks[tick as usize / 1800];
        *peak = checker.remembered().max(*peak);
    }
    assert_eq!(checker.violations, []);
    assert_eq!(peaks[59], peaks[1]);
}
