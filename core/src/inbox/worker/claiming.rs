//! Finding work: claims, polls, the entries that others ignored, and pruning.

use super::held::Held;
use super::source::room;
use super::{Asked, Mode, Worker};
use crate::Result;
use crate::escape;
use crate::inbox::entry::Cells;
use crate::inbox::query::{Change, Claim, Kind, Lane, Operation, PAGE, Shared};
use crate::inbox::terms::SECOND;
use crate::inbox::{Query, Status, portable_number};
use crate::receipt::Log;
use crate::sql::Row;

/// After a claim that found all there was, the next waits this long, so that a stream of saves is
/// claimed in batches.
const CLAIM_GAP: u64 = 3;

/// With nothing to wake it, a worker polls at these intervals, from busy to idle.
const FIRST_POLL: u64 = 5;
const LONGEST_POLL: u64 = 250;

/// How often it looks for everything: lapsed claims, others' retries and ignored entries.
const SWEEP: u64 = SECOND;

/// Surveys overlap by this much, for commits that become visible late.
const SURVEY_OVERLAP: i64 = 5 * SECOND as i64;

const PRUNE: u64 = 60 * SECOND;
const PRUNE_GAP: u64 = 20;

impl Worker {
    /// The query that is due, or else when one will be.
    pub(super) fn look_for_work(&mut self, now: u64) -> Result<(Query, Asked), u64> {
        self.note_time(now);
        if now >= self.times.prune {
            let (inbox, sources) = self.place();
            let retention = self.inbox.terms().retention;
            self.times.prune = now + retention.clamp(SECOND, PRUNE);
            return Ok((Shared::Prune { inbox, sources, retention }.into(), Asked::Prune));
        }
        if std::mem::take(&mut self.times.wants_survey) {
            let ((inbox, sources), since) = (self.place(), self.times.surveyed_until);
            return Ok((Shared::Survey { inbox, sources, since }.into(), Asked::Survey));
        }
        let times = &self.times;
        let retry = times.retries.first().copied().unwrap_or(u64::MAX);
        let due = times.sweep.min(times.poll).min(times.prune).min(retry);
        let claim = times.claim.max(times.rest);
        if now < claim && self.sources.iter().any(|source| source.may_have_more()) {
            return Err(due.min(claim));
        }
        self.claim().ok_or(due)
    }

    fn note_time(&mut self, now: u64) {
        let is_idle = self.held.is_empty() && !self.sources.iter().any(|it| it.may_have_more());
        let is_last_look = self.mode == Mode::Drain && is_idle && !self.times.is_quiet;
        let times = &mut self.times;
        let mut is_due = false;
        if now >= times.sweep || is_last_look {
            times.sweep = now + SWEEP.min(self.inbox.terms().lease.div_ceil(2)).max(50);
            (times.wants_survey, times.is_quiet, is_due) = (true, true, true);
            for source in &mut self.sources {
                (source.has_lapsed, source.floor) = (true, 0);
            }
        }
        if now >= times.poll {
            times.poll_pause = (times.poll_pause * 2).clamp(FIRST_POLL, LONGEST_POLL);
            let needs_polls = !self.is_listening && self.mode == Mode::Serve;
            times.poll = if needs_polls { now + times.poll_pause } else { u64::MAX };
            is_due = true;
        }
        while times.retries.first().is_some_and(|&at| at <= now) {
            times.retries.pop_first();
            is_due = true;
        }
        if is_due {
            self.wake();
        }
    }

    fn claim(&mut self) -> Option<(Query, Asked)> {
        if self.trial.is_some() || self.next_suspect().is_some() {
            return None;
        }
        let concurrency = self.inbox.concurrency();
        let is_brisk =
            self.sources.iter().any(|it| !it.ready.is_empty() && it.ahead(concurrency) > 0);
        let mut lanes = Vec::new();
        for position in 0..self.sources.len() {
            let room = room(&self.sources, position, concurrency);
            let suspects =
                self.suspects.iter().filter(|id| self.held[id].source == position).count();
            let source = &mut self.sources[position];
            // Where others fill each slot as it comes free, it needs an entry in hand to get its turn.
            let ahead = source.ahead(concurrency).max(usize::from(is_brisk && source.running == 0));
            let in_hand = source.ready.len() + suspects;
            if in_hand < room + ahead.div_ceil(2) {
                lanes.extend(source.next_lane(room + ahead - in_hand).map(|lane| (position, lane)));
            }
        }
        if lanes.is_empty() {
            return None;
        }
        let token = portable_number(self.next_random());
        let claim = Claim {
            inbox: self.inbox.name().to_owned(),
            token,
            lease: self.inbox.terms().lease,
            lanes: lanes.iter().map(|(_, lane)| lane.clone()).collect(),
        };
        Some((Query(Operation::Claim(claim)), Asked::Claim { token, lanes }))
    }

    pub(super) fn claimed(
        &mut self,
        rows: Vec<Row>,
        token: i64,
        lanes: &[(usize, Lane)],
        asked_at: u64,
        now: u64,
    ) -> Result<()> {
        let read = |row| Held::read(row, token, asked_at, now);
        let mut claimed = rows.into_iter().map(read).collect::<Result<Vec<_>>>()?;
        claimed.sort_unstable_by_key(|held| (held.entry.due_at, held.entry.number));
        if self.held.is_empty() {
            self.times.renew = asked_at + self.inbox.terms().lease / 3;
        }
        let has_found = !claimed.is_empty();
        let mut is_any_full = false;
        for (position, lane) in lanes {
            let own: Vec<_> = claimed.extract_if(.., |it| it.entry.source == lane.source).collect();
            let latest = own.last().map_or(0, |held| held.entry.due_at);
            self.sources[*position].found(lane, own.len(), latest);
            is_any_full |= own.len() >= lane.limit;
            if lane.kind == Kind::Lapsed && !own.is_empty() {
                let (source, count) = (&lane.source, own.len());
                self.log(Log::warning(format!(
                    "{source} inbox entries taken from a worker that died or stalled: {count}"
                )));
            }
            own.into_iter().for_each(|held| self.admit(Held { source: *position, ..held }));
        }
        if has_found {
            (self.times.is_quiet, self.times.poll_pause) = (false, 0);
            if !self.is_listening {
                self.times.poll = self.times.poll.min(now + FIRST_POLL);
            }
            if !is_any_full && self.mode == Mode::Serve {
                self.times.claim = asked_at + CLAIM_GAP;
            }
        }
        Ok(())
    }

    fn admit(&mut self, held: Held) {
        let (topic, event_type) = (held.entry.topic.as_deref(), held.entry.event_type.as_deref());
        let Some(handler) = self.sources[held.source].handlers.select(topic, event_type) else {
            let log = match topic.map(|topic| escape(topic.as_bytes())) {
                Some(topic) => {
                    Log::info(held.entry.about(format!("ignored: no handler for {topic}")))
                }
                None => Log::warning(
                    held.entry.about("ignored: it has no topic, and there is no handler for \"*\""),
                ),
            };
            self.log(log);
            // Passing over an entry is quick work, and a flood of them must be claimed in batches.
            self.sources[held.source].note_finished(0, held.entry.body.len());
            return self.push_ending(Change { due_in: Some(0), ..held.unstarted(Status::Ignored) });
        };
        if self.is_convicted(&held) {
            return self.convict(&held);
        }
        self.ticks += 1;
        if held.is_suspect() {
            self.suspects.push_back(self.ticks);
        } else {
            self.sources[held.source].ready.push_back(self.ticks);
        }
        self.held.insert(self.ticks, Held { handler, ..held });
    }

    pub(super) fn surveyed(&mut self, rows: Vec<Row>) -> Result<()> {
        let since = self.times.surveyed_until;
        for mut cells in rows.into_iter().map(Cells::of) {
            let (name, topic, event_type) =
                (cells.text()?, cells.optional_text()?, cells.optional_text()?);
            self.times.surveyed_until = cells.int()? - SURVEY_OVERLAP;
            if let Some(source) = self.sources.iter_mut().find(|it| it.handlers.source == name)
                && source.handlers.select(topic.as_deref(), event_type.as_deref()).is_some()
            {
                source.note_ignored(Kind::Ignored { topic, event_type }, since);
            }
        }
        Ok(())
    }

    pub(super) fn pruned(&mut self, count: usize, now: u64) {
        if count >= PAGE {
            self.times.prune = if self.mode == Mode::Drain { now } else { now + PRUNE_GAP };
        }
    }

    fn place(&self) -> (String, Vec<String>) {
        let sources = self.sources.iter().map(|source| source.handlers.source.clone());
        (self.inbox.name().to_owned(), sources.collect())
    }
}
