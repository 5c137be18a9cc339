//! A worker's scheduling. A language runs its queries and handlers, and decides nothing.
//!
//! After anything happens, start each job that [`Worker::take`] gives, and act on
//! [`Worker::step`] until it says to sleep. `now` is milliseconds on any steady clock.

mod claiming;
mod ending;
mod held;
mod source;
mod trial;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

pub use held::Job;

use super::query::Lane;
use super::terms::SECOND;
use super::{Entry, Inbox, Query};
use crate::generate::random;
use crate::receipt::{Log, STORE_TIMEOUT_SECONDS};
use crate::sql::Row;
use crate::{Result, escape};
use ending::Ending;
use held::Held;
use source::Source;
use trial::Trial;

const FIRST_PAUSE: u64 = 50;
const LONGEST_PAUSE: u64 = SECOND;

/// Until when a worker works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Until it is stopped.
    Serve,
    /// Until nothing is due.
    Drain,
}

/// How a handler ended. The text is its error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It returned, and its transaction, if any, is committed.
    Done,
    /// It raised.
    Failed(String),
    /// It raised `GiveUp`.
    GaveUp(String),
    /// It was never called, since its database gave no transaction.
    Unstarted(String),
}

impl Outcome {
    /// `done`, `gave_up` or `unstarted`. Anything else is a failure.
    pub fn named(name: &str, error: String) -> Self {
        match name {
            "done" => Self::Done,
            "gave_up" => Self::GaveUp(error),
            "unstarted" => Self::Unstarted(error),
            _ => Self::Failed(error),
        }
    }
}

/// What a worker's driver does next.
#[derive(Debug)]
pub enum Step {
    /// Run this, and give the result to [`Worker::replied`]. There is only one at a time.
    Run(Query),
    /// Write this to the log.
    Log(Log),
    /// Call `on_dead`.
    Dead(Entry),
    /// This job's claim is gone. Cancel it if that can be done, and do not commit its work.
    Abandon(u64),
    /// Step again after this many milliseconds, or as soon as anything happens.
    Sleep(u64),
    /// The end. With an error, the store failed, and what was not recorded will lapse.
    Stopped(Result<(), String>),
}

/// The query in flight.
#[derive(Debug)]
enum Asked {
    Claim { token: i64, lanes: Vec<(usize, Lane)> },
    Record { endings: Vec<Ending>, renewed: Vec<u64>, marks: u64 },
    Survey,
    Prune,
}

#[derive(Debug)]
struct Outage {
    since: u64,
    pause: u64,
    until: u64,
    detail: String,
}

/// One worker's state.
#[derive(Debug)]
pub struct Worker {
    inbox: Inbox,
    mode: Mode,
    is_stopping: bool,
    is_listening: bool,
    random: u64,
    /// How many of the inbox's handlers `sources` knows.
    handlers: usize,
    sources: Vec<Source>,
    /// Every entry that it has claimed and not finished, by the id of its job.
    held: BTreeMap<u64, Held>,
    /// Counts claimed entries and started jobs, for ids and for turns.
    ticks: u64,
    handled: u64,
    suspects: VecDeque<u64>,
    trial: Option<Trial>,
    /// A trial changes what is written of every held entry. No job starts until these are equal.
    marks_wanted: u64,
    marks_written: u64,
    endings: Vec<Ending>,
    notices: VecDeque<Step>,
    asked: Option<(Asked, u64)>,
    outage: Option<Outage>,
    times: Times,
}

/// When each kind of query is next due. All are at first.
#[derive(Debug, Default)]
struct Times {
    renew: u64,
    record: u64,
    claim: u64,
    /// Nothing is claimed before this, since the handlers' database has failed.
    rest: u64,
    poll: u64,
    poll_pause: u64,
    sweep: u64,
    prune: u64,
    /// The retries that this worker set for soon, which it need not poll for.
    retries: BTreeSet<u64>,
    wants_survey: bool,
    /// On the store's clock.
    surveyed_until: i64,
    /// Whether no entry was claimed or recorded since the last sweep began.
    is_quiet: bool,
}

impl Inbox {
    /// A worker with a seed from the system.
    pub fn worker(&self, mode: Mode) -> Result<Worker> {
        Ok(Worker::new(self, mode, u64::from_be_bytes(*random()?)))
    }
}

impl Worker {
    /// No two workers may have the same `seed`: their claims' tokens come from it.
    pub fn new(inbox: &Inbox, mode: Mode, seed: u64) -> Self {
        let warning = |doubt| {
            let name = escape(inbox.name().as_bytes());
            Step::Log(Log::warning(format!("the inbox \"{name}\" {doubt}")))
        };
        Self {
            inbox: inbox.clone(),
            mode,
            is_stopping: false,
            is_listening: false,
            random: seed,
            handlers: 0,
            sources: Vec::new(),
            held: BTreeMap::new(),
            ticks: 0,
            handled: 0,
            suspects: VecDeque::new(),
            trial: None,
            marks_wanted: 0,
            marks_written: 0,
            endings: Vec::new(),
            notices: inbox.registry().doubt().map(warning).into_iter().collect(),
            asked: None,
            outage: None,
            times: Times::default(),
        }
    }

    /// There may be new entries.
    pub fn wake(&mut self) {
        self.sources.iter_mut().for_each(|source| source.has_waiting = true);
    }

    /// Says whether [`Worker::wake`] will be called for every save. If not, it polls more often.
    pub fn set_listening(&mut self, is_listening: bool) {
        self.is_listening = is_listening;
        self.times.poll = 0;
    }

    /// Lets the running handlers finish, and hands back the other entries.
    pub fn stop(&mut self) {
        self.is_stopping = true;
    }

    /// How many handlers have ended.
    pub fn handled(&self) -> u64 {
        self.handled
    }

    /// Whether [`Worker::take`] would give a job.
    pub fn has_job(&self, now: u64) -> bool {
        self.next_job(now).is_some()
    }

    /// The next job to start. Tell [`Worker::finish`] how it ends.
    pub fn take(&mut self, now: u64) -> Option<Job> {
        let id = self.next_job(now)?;
        let held = self.held.get_mut(&id)?;
        let source = &mut self.sources[held.source];
        match &mut self.trial {
            Some(trial) => trial.begin(now),
            None => drop(source.ready.pop_front()),
        }
        self.ticks += 1;
        source.running += 1;
        source.turn = self.ticks;
        held.started_at = Some(now);
        Some(held.job(id, self.inbox.terms()))
    }

    /// What to do next.
    pub fn step(&mut self, now: u64) -> Step {
        self.learn_handlers();
        self.end_overdue(now);
        if let Some(notice) = self.notices.pop_front() {
            return notice;
        }
        let mut next = self.next_deadline().unwrap_or(u64::MAX).min(now + LONGEST_PAUSE);
        if self.asked.is_none() {
            if let Some(end) = self.end(now) {
                return Step::Stopped(end);
            }
            match self.next_query(now) {
                Ok((query, asked)) => {
                    self.asked = Some((asked, now));
                    return Step::Run(query);
                }
                Err(_) if self.is_drained() => return Step::Stopped(Ok(())),
                Err(due) => next = next.min(due),
            }
        }
        Step::Sleep(next.saturating_sub(now).max(1))
    }

    /// Takes the rows of the last query, or why it failed.
    pub fn replied(&mut self, reply: Result<Vec<Row>, String>, now: u64) {
        let Some((mut asked, asked_at)) = self.asked.take() else { return };
        let result = reply.and_then(|rows| {
            match &mut asked {
                Asked::Claim { token, lanes } => self.claimed(rows, *token, lanes, asked_at, now),
                Asked::Record { endings, renewed, marks } => {
                    self.recorded(rows, endings, renewed, *marks, asked_at, now)
                }
                Asked::Survey => self.surveyed(rows),
                Asked::Prune => {
                    self.pruned(rows.len(), now);
                    Ok(())
                }
            }
            .map_err(|error| error.to_string())
        });
        match result {
            Ok(()) if self.outage.take().is_some() => {
                self.log(Log::info("the inbox's store is back"))
            }
            Ok(()) => {}
            Err(detail) => self.failed(asked, &detail, now),
        }
    }

    fn failed(&mut self, asked: Asked, detail: &str, now: u64) {
        if let Asked::Record { endings, .. } = asked {
            self.endings.extend(endings);
        }
        (self.times.sweep, self.times.is_quiet) = (0, false);
        let detail = ending::one_line(detail);
        let (since, pause) = match self.outage.take() {
            Some(outage) => (outage.since, LONGEST_PAUSE.min(outage.pause * 2)),
            None => {
                self.log(Log::error(format!("the inbox's store failed ({detail}); trying again")));
                (now, FIRST_PAUSE)
            }
        };
        self.outage = Some(Outage { since, pause, until: now + pause, detail });
    }

    /// The query that is due, or else when one will be.
    fn next_query(&mut self, now: u64) -> Result<(Query, Asked), u64> {
        if let Some(outage) = self.outage.as_ref().filter(|outage| now < outage.until) {
            return Err(outage.until);
        }
        let trial_at = self.open_trial(now).unwrap_or(u64::MAX);
        let record_at = match self.record(now) {
            Ok(record) => return Ok(record),
            Err(due) => due.min(trial_at),
        };
        if self.is_stopping || self.sources.is_empty() {
            return Err(record_at);
        }
        self.look_for_work(now).map_err(|due| due.min(record_at))
    }

    fn end(&self, now: u64) -> Option<Result<(), String>> {
        if !self.held.is_empty() || !(self.is_stopping || self.mode == Mode::Drain) {
            return None;
        }
        if self.is_stopping && self.endings.is_empty() {
            return Some(Ok(()));
        }
        let outage = self.outage.as_ref()?;
        (now >= outage.since + STORE_TIMEOUT_SECONDS * SECOND).then(|| Err(outage.detail.clone()))
    }

    fn is_drained(&self) -> bool {
        let is_idle = self.held.is_empty() && self.endings.is_empty() && self.outage.is_none();
        let has_looked = self.times.is_quiet && !self.sources.iter().any(Source::may_have_more);
        self.mode == Mode::Drain && is_idle && (has_looked || self.sources.is_empty())
    }

    fn learn_handlers(&mut self) {
        let registry = self.inbox.registry();
        if registry.handlers == self.handlers {
            return;
        }
        self.handlers = registry.handlers;
        for (position, handlers) in registry.sources.iter().cloned().enumerate() {
            match self.sources.get_mut(position) {
                Some(source) => source.handlers = handlers,
                None => self.sources.push(Source::new(handlers)),
            }
        }
        (self.times.sweep, self.times.surveyed_until) = (0, 0);
    }

    fn next_job(&self, now: u64) -> Option<u64> {
        if self.is_stopping || self.marks_wanted != self.marks_written {
            return None;
        }
        let id = match &self.trial {
            Some(trial) => trial.waiting_defendant()?,
            None if self.next_suspect().is_some() => return None,
            None => *self.sources[source::fairest(&self.sources, self.inbox.concurrency())?]
                .ready
                .front()?,
        };
        // Another worker may have an entry whose claim could not be renewed.
        (now < self.held[&id].renewed_at + self.inbox.terms().lease).then_some(id)
    }

    fn log(&mut self, log: Log) {
        self.notices.push_back(Step::Log(log));
    }

    /// SplitMix64.
    fn next_random(&mut self) -> u64 {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.random ^ (self.random >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }
}
