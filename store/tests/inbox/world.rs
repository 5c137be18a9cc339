//! Worker processes that run, stall and die on a simulated clock.

use std::collections::BTreeMap;

use hookstamp::inbox::{
    Entry, Filter, Inbox, Job, Mode, Options, Outcome, Query, Status, Step, Worker, read,
};
use hookstamp::sql::Row;

use crate::stores::{Store, event};

pub(crate) const SECOND: u64 = 1000;
pub(crate) const HOUR: u64 = 3600 * SECOND;
const EPOCH: i64 = 1_800_000_000_000;

/// What a handler does with an event, and after how many milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Conduct {
    Succeed(u64),
    FailTimes(usize),
    GiveUp,
    Kill(u64),
    Hang,
}

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) at: u64,
    pub(crate) job: Job,
}

pub(crate) struct Process {
    pub(crate) inbox: Inbox,
    pub(crate) worker: Worker,
    /// Each job, when it ends, and how. No outcome kills the process.
    pub(crate) running: BTreeMap<u64, (u64, Option<Outcome>)>,
    pub(crate) stalled_until: u64,
    /// Whether each query takes effect, for those whose replies will be lost.
    pub(crate) faults: Vec<bool>,
    pub(crate) end: Option<Result<(), String>>,
}

pub(crate) struct World {
    store: Store,
    options: Options<'static>,
    conduct: BTreeMap<String, Conduct>,
    seeds: u64,
    pub(crate) now: u64,
    pub(crate) processes: Vec<Process>,
    pub(crate) runs: BTreeMap<String, Vec<Run>>,
    pub(crate) buried: Vec<Entry>,
    pub(crate) deaths: usize,
    pub(crate) queries: usize,
}

impl World {
    pub(crate) fn new(store: Store, options: Options<'static>) -> Self {
        Self {
            store,
            options,
            conduct: BTreeMap::new(),
            seeds: 0,
            now: 0,
            processes: Vec::new(),
            runs: BTreeMap::new(),
            buried: Vec::new(),
            deaths: 0,
            queries: 0,
        }
    }

    pub(crate) fn inbox(&self) -> Inbox {
        Inbox::new(&self.options).unwrap()
    }

    /// Starts a process with a handler for each source and pattern.
    pub(crate) fn start(&mut self, mode: Mode, handlers: &[(&str, &str)]) {
        let inbox = self.inbox();
        for (source, pattern) in handlers {
            inbox.on(source, &[(*pattern).to_owned()]).unwrap();
        }
        let worker = self.worker(&inbox, mode);
        let (running, faults) = (BTreeMap::new(), Vec::new());
        self.processes.push(Process {
            inbox,
            worker,
            running,
            faults,
            stalled_until: 0,
            end: None,
        });
    }

    /// Kills a process. Its supervisor starts it again at once.
    pub(crate) fn kill(&mut self, position: usize) {
        let worker = self.worker(&self.processes[position].inbox.clone(), Mode::Serve);
        let process = &mut self.processes[position];
        (process.worker, process.end) = (worker, None);
        process.running.clear();
        self.deaths += 1;
    }

    fn worker(&mut self, inbox: &Inbox, mode: Mode) -> Worker {
        self.seeds += 1;
        let mut worker = Worker::new(inbox, mode, self.seeds << 32);
        worker.set_listening(true);
        worker
    }

    pub(crate) fn save(&mut self, source: &str, topic: &str, events: &[(String, Conduct)]) {
        let inbox = self.inbox();
        let entries = events.iter().flat_map(|(id, _)| event(&inbox, source, id, topic));
        self.query(&Query::save(entries.collect()));
        self.conduct.extend(events.iter().cloned());
        self.processes.iter_mut().for_each(|process| process.worker.wake());
    }

    pub(crate) fn query(&mut self, query: &Query) -> Vec<Row> {
        (self.store)(query, EPOCH + self.now.cast_signed())
    }

    pub(crate) fn filter(&self) -> Filter {
        Filter { name: self.inbox().name().to_owned(), ..Filter::default() }
    }

    pub(crate) fn list(&mut self, filter: Filter) -> Vec<Entry> {
        read::entries(self.query(&Query::list(filter, Some(100_000)).unwrap())).unwrap()
    }

    pub(crate) fn entry(&mut self, id: &str) -> Entry {
        self.list(Filter { id: Some(id.to_owned()), ..self.filter() }).remove(0)
    }

    pub(crate) fn count(&mut self, status: Status) -> i64 {
        read::counts(self.query(&Query::counts(self.filter()))).unwrap()[status as usize].1
    }

    pub(crate) fn started(&self, id: &str) -> Vec<u64> {
        self.runs.get(id).into_iter().flatten().map(|run| run.at).collect()
    }

    /// Lets this many milliseconds pass.
    pub(crate) fn pass(&mut self, milliseconds: u64) {
        let end = self.now + milliseconds;
        while self.now < end {
            let wakes = (0..self.processes.len()).map(|position| self.drive(position));
            self.now = wakes.fold(end, u64::min).max(self.now + 1);
        }
    }

    /// Does all that a process has to do now, and gives when it next has something.
    fn drive(&mut self, position: usize) -> u64 {
        let now = self.now;
        loop {
            let process = &mut self.processes[position];
            if process.end.is_some() {
                return u64::MAX;
            }
            if now < process.stalled_until {
                return process.stalled_until;
            }
            let ended = process.running.extract_if(.., |_, (at, _)| *at <= now).next();
            if let Some((id, (_, outcome))) = ended {
                match outcome {
                    Some(outcome) => process.worker.finish(id, outcome, now),
                    None => self.kill(position),
                }
            } else if let Some(job) = process.worker.take(now) {
                self.begin(position, job);
            } else if let Some(wake) = self.step(position) {
                return wake;
            }
        }
    }

    fn step(&mut self, position: usize) -> Option<u64> {
        let (process, now) = (&mut self.processes[position], self.now);
        match process.worker.step(now) {
            Step::Run(query) => {
                self.queries += 1;
                let fault = process.faults.pop();
                let rows = if fault == Some(false) { Vec::new() } else { self.query(&query) };
                let reply = fault.map_or(Ok(rows), |_| Err("connection lost".to_owned()));
                self.processes[position].worker.replied(reply, now);
            }
            Step::Log(_) => {}
            Step::Dead(entry) => self.buried.push(entry),
            Step::Abandon(id) => drop(process.running.remove(&id)),
            Step::Stopped(end) => process.end = Some(end),
            Step::Sleep(_) if process.worker.has_job(now) => {}
            Step::Sleep(pause) => {
                return Some(
                    process.running.values().fold(now + pause, |wake, run| wake.min(run.0)),
                );
            }
        }
        None
    }

    fn begin(&mut self, position: usize, job: Job) {
        let id = job.entry.id.clone().unwrap();
        let (after, outcome) = match self.conduct[&id] {
            Conduct::FailTimes(times) if self.started(&id).len() < times => {
                (1, Some(Outcome::Failed("out of\nstock\0".to_owned())))
            }
            Conduct::FailTimes(_) => (1, Some(Outcome::Done)),
            Conduct::Succeed(after) => (after, Some(Outcome::Done)),
            Conduct::GiveUp => (1, Some(Outcome::GaveUp("no such customer".to_owned()))),
            Conduct::Kill(after) => (after, None),
            Conduct::Hang => (1000 * HOUR, Some(Outcome::Done)),
        };
        let process = &mut self.processes[position];
        process.running.insert(job.id, (self.now + after, outcome));
        assert!(process.running.len() <= process.inbox.concurrency());
        self.runs.entry(id).or_default().push(Run { at: self.now, job });
    }
}

pub(crate) fn one(id: &str, conduct: Conduct) -> Vec<(String, Conduct)> {
    vec![(id.to_owned(), conduct)]
}

pub(crate) fn many(prefix: &str, count: usize, conduct: Conduct) -> Vec<(String, Conduct)> {
    (0..count).map(|number| (format!("{prefix}{number}"), conduct)).collect()
}
