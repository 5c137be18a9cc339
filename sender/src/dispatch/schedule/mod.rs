//! Which endpoints to claim for next, and how much. This is only a hint of where the work is:
//! the database holds the truth, and regular scans of it fill in whatever was missed.

mod lane;
mod slots;

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

pub(super) use lane::Pace;
use lane::{FEW, FIRST_WINDOW, Lane, Line};
use slots::{Pool, Slots};

use super::budget::MOST_CLAIMS;
use super::turns::Turns;
use crate::clock::SECOND;
use crate::space::Space;

/// The least that a tenant may claim in its turn.
const SMALLEST_TURN: usize = 8;
const FORGET_AFTER: i64 = 30 * SECOND;

type EndpointId = Arc<str>;

#[derive(Debug)]
pub(super) struct Schedule {
    slots: Slots,
    max_window: usize,
    lanes: HashMap<EndpointId, Lane>,
    /// An entry counts only while its lane names that line.
    lines: [Turns<EndpointId>; Line::ALL.len()],
    timers: BTreeSet<(i64, EndpointId)>,
    in_flight: usize,
    has_news: bool,
    tidied_at: i64,
}

/// An endpoint's turn in a round.
#[derive(Debug)]
pub(super) struct Grant {
    pub(super) endpoint_id: EndpointId,
    pub(super) limit: usize,
    /// How many of its deliveries are thought to be due.
    pub(super) due: usize,
    pool: Pool,
}

/// What an attempt holds while it is in flight.
#[derive(Debug)]
pub(super) struct Slot {
    endpoint_id: EndpointId,
    pool: Pool,
    weight: usize,
    depth: usize,
}

impl Schedule {
    pub(super) fn new(concurrency: usize, endpoint_concurrency: usize) -> Self {
        Self {
            slots: Slots::new(concurrency),
            max_window: endpoint_concurrency,
            lanes: HashMap::new(),
            lines: Default::default(),
            timers: BTreeSet::new(),
            in_flight: 0,
            has_news: false,
            tidied_at: 0,
        }
    }

    pub(super) fn in_flight(&self) -> usize {
        self.in_flight
    }

    /// Whether a round may find something to claim.
    pub(super) fn has_work(&self) -> bool {
        self.has_news
    }

    /// This round has made `count` deliveries for the endpoint.
    pub(super) fn published(
        &mut self,
        id: &str,
        space: &Space,
        is_down: bool,
        count: usize,
        now: i64,
    ) {
        let lane = self.lane(id, space, is_down);
        lane.due += count;
        lane.freshen(now);
        self.line_up(id, now);
    }

    /// The database has due deliveries for the endpoint.
    pub(super) fn found(&mut self, id: &str, space: &Space, is_down: bool, now: i64) {
        self.lane(id, space, is_down).is_down = is_down;
        self.wake(id, now);
    }

    /// Like `found`, for an endpoint that has just had an attempt.
    pub(super) fn wake(&mut self, id: &str, now: i64) {
        if let Some(lane) = self.lanes.get_mut(id) {
            lane.due = lane.due.max(FIRST_WINDOW);
            self.line_up(id, now);
        }
    }

    pub(super) fn wake_at(&mut self, time: i64, id: &str) {
        self.timers.insert((time, id.into()));
    }

    /// Gives an endpoint that has a grant no other before `time`.
    pub(super) fn hold_until(&mut self, time: i64, id: &str) {
        if let Some(lane) = self.lanes.get_mut(id) {
            lane.held_until = time;
            self.wake_at(time, id);
        }
    }

    pub(super) fn next_timer(&self) -> Option<i64> {
        self.timers.first().map(|(time, _)| *time)
    }

    /// Fires the timers, and forgets the endpoints that have long had nothing to do.
    pub(super) fn tick(&mut self, now: i64) {
        while self.next_timer().is_some_and(|time| time <= now)
            && let Some((_, id)) = self.timers.pop_first()
        {
            self.wake(&id, now);
        }
        if (now - self.tidied_at).abs() > FORGET_AFTER {
            self.tidied_at = now;
            self.lanes.retain(|_, it| {
                it.in_flight > 0 || it.line.is_some() || it.touched_at > now - FORGET_AFTER
            });
        }
    }

    pub(super) fn is_failing(&self, id: &str) -> bool {
        self.lanes.get(id).is_some_and(|lane| lane.is_failing)
    }

    pub(super) fn set_standing(&mut self, id: &str, is_failing: bool, is_down: bool, now: i64) {
        if let Some(lane) = self.lanes.get_mut(id) {
            (lane.is_failing, lane.is_down) = (is_failing, is_down);
            if lane.line.is_some() {
                self.line_up(id, now);
            }
        }
    }

    /// Chooses a round's endpoints, for `budget` claims. Each must be given to `settle` afterwards.
    pub(super) fn plan(&mut self, budget: usize) -> Vec<Grant> {
        let mut grants = Vec::new();
        // A cut spares the endpoints that answer, or they would fall behind on a busy machine.
        let (mut left, mut spared) = (budget, MOST_CLAIMS.saturating_sub(budget));
        // Each line is sure of an equal part, and the most urgent have the first use of the rest.
        for (index, line) in Line::ALL.into_iter().enumerate() {
            let later = self.lines[index + 1..].iter().filter(|it| it.tenants() > 0).count();
            let kept = later * budget / Line::ALL.len();
            let extra = if line.pool() == Pool::Answering { spared } else { 0 };
            let used = self.plan_line(line, left.saturating_sub(kept) + extra, &mut grants);
            spared -= used.min(extra);
            left -= used.saturating_sub(extra);
        }
        // The slots were taken only to see how far they go. `admit` knows the bodies' sizes.
        for grant in &grants {
            let lane = &self.lanes[&grant.endpoint_id];
            self.slots.give_back(grant.pool, &lane.space, grant.limit * lane.weight);
        }
        self.has_news = !grants.is_empty() && self.lines.iter().any(|line| line.tenants() > 0);
        grants
    }

    /// Takes the slots for one of a grant's deliveries, if there is room for its body.
    pub(super) fn admit(&mut self, grant: &Grant, bytes: usize) -> Option<Slot> {
        let lane = self.lanes.get_mut(&grant.endpoint_id)?;
        lane.weight = self.slots.weight(bytes);
        let (pool, weight) = (grant.pool, lane.weight);
        self.slots.take(pool, &lane.space, weight, lane.in_flight == 0).then(|| {
            lane.in_flight += 1;
            self.in_flight += 1;
            Slot {
                endpoint_id: Arc::clone(&grant.endpoint_id),
                pool,
                weight,
                depth: lane.in_flight,
            }
        })
    }

    /// Ends a grant. `left` is how many due deliveries remain, or `None` if there are more than
    /// the round has seen.
    pub(super) fn settle(&mut self, grant: &Grant, left: Option<usize>, now: i64) {
        if let Some(lane) = self.lanes.get_mut(&grant.endpoint_id) {
            lane.due = left.unwrap_or((4 * grant.limit).max(2 * FEW));
            self.line_up(&grant.endpoint_id, now);
        }
    }

    /// `pace` is `None` for an attempt that was never made.
    pub(super) fn ended(&mut self, slot: Slot, pace: Option<Pace>, now: i64) {
        let Some(lane) = self.lanes.get_mut(&slot.endpoint_id) else { return };
        lane.in_flight -= 1;
        self.in_flight -= 1;
        self.slots.give_back(slot.pool, &lane.space, slot.weight);
        if let Some(pace) = pace {
            lane.adapt(pace, slot.depth, self.max_window, now);
        }
        self.has_news = true;
        self.line_up(&slot.endpoint_id, now);
    }

    fn lane(&mut self, id: &str, space: &Space, is_down: bool) -> &mut Lane {
        let max_window = self.max_window;
        self.lanes.entry(id.into()).or_insert_with(|| Lane::new(space.clone(), is_down, max_window))
    }

    fn line_up(&mut self, id: &str, now: i64) {
        let Some(lane) = self.lanes.get_mut(id) else { return };
        lane.touched_at = now;
        let line = lane.line_at(now);
        if std::mem::replace(&mut lane.line, line) != line
            && let Some(line) = line
        {
            self.lines[line as usize].push(&lane.space, id.into());
            self.has_news = true;
        }
    }

    /// Gives each tenant in the line one turn at most. Returns how much of `budget` they used.
    fn plan_line(&mut self, line: Line, budget: usize, grants: &mut Vec<Grant>) -> usize {
        let Self { lines, lanes, slots, .. } = self;
        let turns = &mut lines[line as usize];
        let mut left = budget;
        for tenants in (1..=turns.tenants()).rev() {
            if left == 0 || slots.free(line.pool()) == 0 {
                break;
            }
            let share = (left / tenants).max(SMALLEST_TURN).min(left);
            let turn =
                |_: &Space, queue: &mut _| plan_turn(line, share, queue, lanes, slots, grants);
            left -= turns.turn(turn).unwrap_or(0);
        }
        budget - left
    }
}

/// One tenant's turn. Returns how much of `share` it used.
fn plan_turn(
    line: Line,
    share: usize,
    queue: &mut VecDeque<EndpointId>,
    lanes: &mut HashMap<EndpointId, Lane>,
    slots: &mut Slots,
    grants: &mut Vec<Grant>,
) -> usize {
    let (pool, mut used) = (line.pool(), 0);
    while used < share
        && let Some(endpoint_id) = queue.pop_front()
    {
        let Some(lane) = lanes.get_mut(&endpoint_id).filter(|lane| lane.line == Some(line)) else {
            continue;
        };
        let limit = (lane.in_flight..)
            .take(lane.room().min(share - used))
            .take_while(|others| slots.take(pool, &lane.space, lane.weight, *others == 0))
            .count();
        if limit == 0 && lane.in_flight == 0 {
            queue.push_back(endpoint_id);
            break;
        }
        // With no slot but an attempt in flight, it lines up again when that ends.
        lane.line = None;
        if limit > 0 {
            used += limit;
            grants.push(Grant { endpoint_id, limit, due: lane.due, pool });
        }
    }
    used
}

#[cfg(test)]
mod tests;
