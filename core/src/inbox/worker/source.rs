//! One source's share of a worker: what it may start, and how much to claim for it.

use std::collections::VecDeque;

use crate::inbox::query::{Kind, Lane};
use crate::inbox::registry::Handlers;
use crate::inbox::terms::SECOND;

/// Entries are claimed ahead only as far as the handlers will get in this long,
const AHEAD_MS: f64 = 50.0;
/// and never further than this.
const MOST_AHEAD: usize = 256;
const MOST_BYTES_AHEAD: usize = 8 << 20;

/// Commits can become visible out of order, so a floor stays this far behind the last entry seen.
const FLOOR_MARGIN: i64 = SECOND as i64 / 4;

#[derive(Debug)]
pub(super) struct Source {
    pub(super) handlers: Handlers,
    /// Claimed and not started, oldest first.
    pub(super) ready: VecDeque<u64>,
    pub(super) running: usize,
    /// When it last started a job, in the worker's ticks.
    pub(super) turn: u64,
    pub(super) has_waiting: bool,
    pub(super) has_lapsed: bool,
    /// Topics that another worker ignored and this one handles, each with its floor.
    pub(super) ignored: Vec<(Kind, i64)>,
    pub(super) floor: i64,
    /// Earned by finishing jobs, so that a worker with stuck handlers hoards nothing.
    pub(super) credit: usize,
    mean_ms: f64,
    largest_body: usize,
}

impl Source {
    pub(super) fn new(handlers: Handlers) -> Self {
        Self {
            handlers,
            ready: VecDeque::new(),
            running: 0,
            turn: 0,
            has_waiting: true,
            has_lapsed: true,
            ignored: Vec::new(),
            floor: 0,
            credit: 0,
            mean_ms: 0.0,
            largest_body: 0,
        }
    }

    pub(super) fn may_have_more(&self) -> bool {
        self.has_waiting || self.has_lapsed || !self.ignored.is_empty()
    }

    pub(super) fn note_finished(&mut self, milliseconds: u64, body_bytes: usize) {
        let weight = 1.0 / (self.credit + 1).min(16) as f64;
        self.mean_ms += (milliseconds as f64 - self.mean_ms) * weight;
        self.credit = MOST_AHEAD.min(self.credit + 1);
        self.largest_body = body_bytes.max(self.largest_body - self.largest_body / 64);
    }

    /// How many entries to claim beyond those that can start at once.
    pub(super) fn ahead(&self, concurrency: usize) -> usize {
        let by_time = concurrency as f64 * AHEAD_MS / self.mean_ms.max(0.01);
        self.credit.min(by_time as usize).min(MOST_BYTES_AHEAD / self.largest_body.max(1))
    }

    /// Where to look next. That place counts as empty until [`Source::found`] says otherwise.
    pub(super) fn next_lane(&mut self, limit: usize) -> Option<Lane> {
        let (kind, floor) = if std::mem::take(&mut self.has_lapsed) {
            (Kind::Lapsed, 0)
        } else if let Some(ignored) = self.ignored.pop() {
            ignored
        } else {
            std::mem::take(&mut self.has_waiting).then_some((Kind::Waiting, self.floor))?
        };
        Some(Lane { source: self.handlers.source.clone(), kind, floor, limit })
    }

    /// A claim on `lane` gave `count` entries, of which the last was due at `latest`.
    pub(super) fn found(&mut self, lane: &Lane, count: usize, latest: i64) {
        let (is_full, floor) = (count >= lane.limit, latest - FLOOR_MARGIN);
        match lane.kind {
            Kind::Waiting => {
                self.has_waiting |= is_full;
                self.floor = self.floor.max(floor);
            }
            Kind::Lapsed => self.has_lapsed |= is_full,
            Kind::Ignored { .. } if is_full => self.note_ignored(lane.kind.clone(), floor),
            Kind::Ignored { .. } => {}
        }
    }

    pub(super) fn note_ignored(&mut self, kind: Kind, floor: i64) {
        if self.ignored.iter().all(|(known, _)| *known != kind) {
            self.ignored.push((kind, floor));
        }
    }
}

/// How many more jobs a source may start now. A slot stays free for each other source that has
/// nothing running, up to half of them, since slow handlers cannot be made to give one back.
pub(super) fn room(sources: &[Source], position: usize, concurrency: usize) -> usize {
    let free = concurrency.saturating_sub(sources.iter().map(|it| it.running).sum());
    let is_idle = usize::from(sources[position].running == 0);
    let idle_others = sources.iter().filter(|it| it.running == 0).count() - is_idle;
    free.saturating_sub(idle_others.min(concurrency / 2)).max(free.min(is_idle))
}

/// Of the sources that can start a job, the one with the fewest running, and then the longest wait.
pub(super) fn fairest(sources: &[Source], concurrency: usize) -> Option<usize> {
    (0..sources.len())
        .filter(|&at| !sources[at].ready.is_empty() && room(sources, at, concurrency) > 0)
        .min_by_key(|&at| (sources[at].running, sources[at].turn))
}
