//! The events that wait to be stored. A round takes them from each tenant in turn.

use std::sync::Arc;

use tokio::sync::oneshot;

use super::turns::Turns;
use crate::event::{Event, SMALL_BYTES};
use crate::gates::Pass;
use crate::store::Published;

const MAX_WAITING: usize = 8192;
const ROUND_EVENTS: usize = 256;
/// A round takes small events until it has passed this, and large ones likewise.
const ROUND_BYTES: usize = 1 << 20;

#[derive(Debug)]
pub(super) struct Arrival {
    pub(super) event: Arc<Event>,
    pub(super) reply: oneshot::Sender<Published>,
    /// The memory that the event was let in with, which it holds even if its publisher hangs up.
    pub(super) _room: Vec<Pass>,
}

#[derive(Debug, Default)]
pub(super) struct Intake {
    small: Turns<Arrival>,
    large: Turns<Arrival>,
    count: usize,
}

impl Intake {
    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub(super) fn is_full(&self) -> bool {
        self.count >= MAX_WAITING
    }

    pub(super) fn push(&mut self, arrival: Arrival) {
        let is_small = arrival.event.data.len() <= SMALL_BYTES;
        let turns = if is_small { &mut self.small } else { &mut self.large };
        turns.push(&arrival.event.space.clone(), arrival);
        self.count += 1;
    }

    pub(super) fn take(&mut self) -> Vec<Arrival> {
        let mut taken = Vec::new();
        for turns in [&mut self.small, &mut self.large] {
            let (mut count, mut bytes) = (0, 0);
            while count < ROUND_EVENTS
                && bytes < ROUND_BYTES
                && let Some(arrival) = turns.turn(|_, queue| queue.pop_front()).flatten()
            {
                count += 1;
                bytes += arrival.event.data.len();
                taken.push(arrival);
            }
        }
        self.count -= taken.len();
        taken
    }
}
