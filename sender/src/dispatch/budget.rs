//! How many claims a round may make. Everyone waits for a round, so a busy machine makes fewer.

use std::time::Duration;

/// How much longer than the shortest one a round should take.
const ALLOWANCE: Duration = Duration::from_millis(50);
const FEWEST_CLAIMS: usize = 80;
pub(super) const MOST_CLAIMS: usize = 400;

#[derive(Debug)]
pub(super) struct Budget {
    claims: usize,
    /// What a slow disk or a distant database costs every round. Fewer claims would not save it.
    shortest: Duration,
}

impl Budget {
    pub(super) fn new() -> Self {
        Self { claims: FEWEST_CLAIMS, shortest: Duration::MAX }
    }

    pub(super) fn claims(&self) -> usize {
        self.claims
    }

    /// A round that made claims took this long.
    pub(super) fn adapt(&mut self, took: Duration) {
        self.shortest = self.shortest.min(took);
        let is_long = took - self.shortest > ALLOWANCE;
        let claims = if is_long { self.claims * 3 / 4 } else { self.claims * 9 / 8 };
        self.claims = claims.clamp(FEWEST_CLAIMS, MOST_CLAIMS);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settle(budget: &mut Budget, milliseconds: u64) -> usize {
        (0..20).for_each(|_| budget.adapt(Duration::from_millis(milliseconds)));
        budget.claims()
    }

    #[test]
    fn a_busy_spell_cuts_the_claims_until_it_ends() {
        let mut budget = Budget::new();
        let claims = [5, 200, 20].map(|took| settle(&mut budget, took));
        assert_eq!(claims, [MOST_CLAIMS, FEWEST_CLAIMS, MOST_CLAIMS]);
    }

    #[test]
    fn a_distant_database_does_not_cut_them() {
        assert_eq!(settle(&mut Budget::new(), 200), MOST_CLAIMS);
    }
}
