//! Codes an owner state as its difference from a baseline that the client holds.

use super::forecast::is_foreseeable;
use super::{Forecasts, OwnerState};
use crate::net::wire::bits::{BitReader, BitWriter, golomb, unzigzag, zigzag};
use crate::net::wire::{Decoded, Malformed, within};
use crate::state::time::Time;

/// More than a unit takes that has every list at its limit.
const WORDS_MAX: usize = 1 << 17;

impl OwnerState {
    /// Each record is coded against a template. That is the baseline's record with the same key, if
    /// one lies ahead; else the record before, if it is of the same kind; else zeros.
    ///
    /// The first records are left out if the client has foreseen them.
    pub fn write(&self, baseline: &Self, is_foreseen: bool, w: &mut BitWriter) {
        let now = Time::of_tick(self.tick.unwrap_or(0));
        let ((start, known), (baseline_start, _)) = match w.flag(is_foreseen) {
            true => (self.foreseeable, baseline.foreseeable),
            false => Default::default(),
        };
        let (mut ahead, mut before) = (baseline.keyed_records(baseline_start), [].as_slice());
        w.small((self.records - known) as u64);
        for (key, words) in self.keyed_records(start) {
            let mut search = ahead.clone();
            let found = (0u64..).zip(&mut search).find(|(_, it)| it.0 == key);
            w.flag(found.is_some());
            let template = match found {
                Some((skipped, (_, template))) => {
                    w.small(skipped);
                    ahead = search;
                    template
                }
                None if w.flag(before.first() == words.first()) => before,
                None => &[],
            };
            write_record(words, template, now, w);
            before = words;
        }
    }

    pub fn read(
        &mut self,
        tick: u64,
        baseline: &Self,
        forecasts: &Forecasts,
        r: &mut BitReader<'_>,
    ) -> Decoded<()> {
        self.clear();
        let is_right = r.flag()?;
        if is_right {
            let forecast = forecasts.of_tick(tick).ok_or(Malformed::MissingBaseline)?;
            self.words.extend(&forecast.words);
            self.records = forecast.records;
        }
        let is_known = |it: &&[u64]| is_right && is_foreseeable(it);
        let (mut ahead, mut before) = (baseline.each_record().skip_while(is_known), None);
        for _ in 0..r.small::<usize>()? {
            self.words.push(0);
            let start = self.words.len();
            if r.flag()? {
                let template = ahead.nth(r.small()?).ok_or(Malformed::MissingBaseline)?;
                self.words.extend(template);
            } else if r.flag()? {
                let before = before.ok_or(Malformed::MissingBaseline)?;
                self.words.extend_from_within(before..start - 1);
            }
            let end = (self.words.len()).saturating_add_signed(r.signed(0)? as isize);
            self.words.resize(within(end, start + 1..WORDS_MAX)?, 0);
            read_record(&mut self.words[start..], Time::of_tick(tick), r)?;
            self.close_record(start - 1, 0);
            before = Some(start);
        }
        self.tick = Some(tick);
        Ok(())
    }
}

/// A changed word is sent as an offset from the nearest of these. Most words are times, or did not
/// move far.
fn anchors(old: u64, now: Time) -> [u64; 4] {
    [old, now.0 as u64, 0, Time::NEVER.0 as u64]
}

fn write_record(words: &[u64], template: &[u64], now: Time, w: &mut BitWriter) {
    w.signed(words.len() as i64 - template.len() as i64, 0);
    let mut from = 0;
    for start in (0..words.len()).step_by(64) {
        let chunk = &words[start..words.len().min(start + 64)];
        let mut changes = differences(chunk, template.get(start..).unwrap_or(&[]));
        while changes != 0 {
            let index = start + changes.trailing_zeros() as usize;
            let (word, old) = (words[index], template.get(index).copied().unwrap_or(0));
            let offsets = anchors(old, now).map(|anchor| zigzag(word.wrapping_sub(anchor) as i64));
            let offset = offsets.into_iter().fold(u64::MAX, u64::min);
            // The index of the first anchor that gives this offset, found without a branch.
            let misses = |sum, it: &u64| (sum + 1) * u64::from(*it != offset);
            let anchor = offsets.iter().rfold(0, misses);
            let (gap, count) = golomb((index - from + 1) as u64, 0);
            w.exact(gap | anchor << count, count + 2);
            w.wide(offset);
            (from, changes) = (index + 1, changes & (changes - 1));
        }
    }
    w.small(0u8);
}

/// Gives a bit for each of up to 64 words that differs from the template. A template that is too
/// short counts as zeros.
fn differences(words: &[u64], template: &[u64]) -> u64 {
    let (shared, beyond) = words.split_at(words.len().min(template.len()));
    let pairs = shared.iter().zip(&template[..shared.len()]);
    // Most records have not changed, and the compiler vectorises this test.
    if beyond.is_empty() && pairs.clone().fold(0, |any, (word, old)| any | word ^ old) == 0 {
        return 0;
    }
    let mark = |changes: u64, differs: bool| changes << 1 | u64::from(differs);
    let changes = beyond.iter().map(|word| *word != 0).rfold(0, mark);
    pairs.map(|(word, old)| word != old).rfold(changes, mark)
}

fn read_record(mut words: &mut [u64], now: Time, r: &mut BitReader<'_>) -> Decoded<()> {
    while let Some(unchanged) = r.small::<usize>()?.checked_sub(1) {
        let (word, rest) = words
            .get_mut(unchanged..)
            .and_then(<[u64]>::split_first_mut)
            .ok_or(Malformed::OutOfRange)?;
        let anchor = anchors(*word, now)[r.bits(2)? as usize];
        *word = anchor.wrapping_add(unzigzag(r.wide()?) as u64);
        words = rest;
    }
    Ok(())
}
