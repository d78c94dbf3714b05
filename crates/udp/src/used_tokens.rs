//! Remembers which tokens have been used, so that each opens one connection.
//!
//! A second connection on one token would repeat its keys and nonces.

use std::collections::HashMap;

use crate::filter::Tag;
use crate::limits::USED_TOKENS_MAX;
use crate::rejection::Rejection;

struct Dates {
    issued_second: u64,
    expiry_second: u64,
}

/// All times are seconds on the system clock.
pub(crate) struct UsedTokens {
    dates: HashMap<Tag, Dates>,
    /// An earlier server at this address may have used any token issued before this.
    started_second: u64,
    /// Tokens issued before this may have been used and forgotten.
    forgotten_second: u64,
}

impl UsedTokens {
    pub fn new(started_second: u64) -> Self {
        Self {
            dates: HashMap::new(),
            started_second,
            forgotten_second: 0,
        }
    }

    pub fn contains(&self, tag: &Tag) -> bool {
        self.dates.contains_key(tag)
    }

    /// Marks a genuine token as used, unless it is too old to be sure that this is its first use.
    pub fn insert(
        &mut self,
        tag: Tag,
        issued_second: u64,
        expiry_second: u64,
    ) -> Result<(), Rejection> {
        if issued_second < self.started_second {
            return Err(Rejection::PredatesServer);
        }
        if issued_second < self.forgotten_second {
            return Err(Rejection::Expired);
        }
        if self.dates.len() >= USED_TOKENS_MAX {
            self.forget_older_half();
        }
        let dates = Dates {
            issued_second,
            expiry_second,
        };
        self.dates.insert(tag, dates);
        Ok(())
    }

    pub fn remove_expired(&mut self, now_second: u64) {
        self.dates.retain(|_, it| it.expiry_second > now_second);
    }

    fn forget_older_half(&mut self) {
        let mut issued: Vec<u64> = self.dates.values().map(|it| it.issued_second).collect();
        let middle = issued.len() / 2;
        let (_, &mut median, _) = issued.select_nth_unstable(middle);
        self.forgotten_second = self.forgotten_second.max(median + 1);
        self.dates.retain(|_, it| it.issued_second > median);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limit_new_tokens_are_admitted_and_no_used_one_is() {
        let token = |number: u64| (u128::from(number).to_le_bytes(), number / 100);
        let numbers = 0..3 * USED_TOKENS_MAX as u64;
        let mut used = UsedTokens::new(0);
        for (tag, issued) in numbers.clone().map(token) {
            assert_eq!(used.insert(tag, issued, issued + 3600), Ok(()));
            assert!(used.dates.len() <= USED_TOKENS_MAX);
        }
        for (tag, issued) in numbers.map(token) {
            assert!(used.contains(&tag) || used.insert(tag, issued, issued + 3600).is_err());
        }
    }
}
