//! Shares out the attempts in flight, and with them the memory that their bodies take.
//!
//! An attempt that hangs keeps its slot until the timeout, and nobody knows beforehand which will.
//! So endpoints that have not just answered are kept in pools that cannot fill the whole, and in
//! each pool a tenant may take less the less is left.

use std::collections::HashMap;

use crate::event::SMALL_BYTES;
use crate::space::Space;

/// Each but `Answering` has at most a quarter of the slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pool {
    /// Endpoints with a success a moment ago.
    Answering,
    /// Endpoints with an event that was just published.
    Fresh,
    /// Endpoints with older work, as after a restart.
    Backlog,
    /// Endpoints in an outage.
    Down,
}

#[derive(Debug)]
pub(super) struct Slots {
    capacity: usize,
    used: [usize; 4],
    held: [HashMap<Space, usize>; 4],
}

impl Slots {
    pub(super) fn new(capacity: usize) -> Self {
        Self { capacity, used: [0; 4], held: Default::default() }
    }

    /// How many slots a body takes.
    pub(super) fn weight(&self, bytes: usize) -> usize {
        bytes.div_ceil(SMALL_BYTES).min(self.capacity / 4).max(1)
    }

    pub(super) fn free(&self, pool: Pool) -> usize {
        let all = self.capacity - self.used.iter().sum::<usize>();
        match pool {
            Pool::Answering => all,
            _ => all.min(self.capacity.div_ceil(4) - self.used[pool as usize]),
        }
    }

    /// Takes slots for one attempt, if the tenant may. `is_first` says that its endpoint has no other.
    pub(super) fn take(
        &mut self,
        pool: Pool,
        space: &Space,
        weight: usize,
        is_first: bool,
    ) -> bool {
        let (free, used) = (self.free(pool), self.used[pool as usize]);
        let held = self.held[pool as usize].get(space).copied().unwrap_or(0);
        let size = free + used;
        // The last quarter goes out in small shares, and to small bodies, so that it lasts.
        let plenty = free.saturating_sub(size / 4);
        let fits = weight <= if weight == 1 || used == 0 { free } else { plenty };
        let is_fair = held < (3 * plenty).max(free.div_ceil(32));
        // A second attempt before the first is answered is a bet, made only while it is cheap.
        let is_safe = is_first
            || pool == Pool::Answering
            || used < size / 4 && held < size.div_ceil(16).max(4);
        let allowed = fits && is_fair && is_safe;
        if allowed {
            self.used[pool as usize] += weight;
            self.held[pool as usize].insert(space.clone(), held + weight);
        }
        allowed
    }

    pub(super) fn give_back(&mut self, pool: Pool, space: &Space, weight: usize) {
        self.used[pool as usize] -= weight;
        match self.held[pool as usize].get_mut(space) {
            Some(held) if *held > weight => *held -= weight,
            _ => drop(self.held[pool as usize].remove(space)),
        }
    }
}
