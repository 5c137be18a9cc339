//! The core's worker, shared by the thread that schedules and the threads that run handlers.
//!
//! The lock is never held while the GIL is waited for.

use std::mem::take;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use hookstamp::inbox::{self, Mode, Outcome, Step};
use hookstamp_store::{SqliteInbox, Watch};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};

use super::{Entry, Query, Rows};
use crate::answer::log_record;
use crate::delivery::Delivery;
use crate::errors::OrRaise;
use crate::store::{Ticket, os_error};

/// While handlers have jobs to go on with, the scheduler is left to sleep for up to this long.
const UNDISTURBED_MS: u64 = 10;

/// One worker.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct Worker {
    shared: Arc<Shared>,
    file: Option<SqliteInbox>,
    watch: Mutex<Option<Watch>>,
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    epoch: Instant,
}

struct State {
    machine: inbox::Worker,
    sleeps_until: u64,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn now(&self) -> u64 {
        self.epoch.elapsed().as_millis() as u64
    }

    fn tell(&self, news: impl FnOnce(&mut inbox::Worker)) {
        news(&mut self.lock().machine);
        self.changed.notify_one();
    }
}

impl State {
    fn take_jobs(&mut self, now: u64) -> Vec<InboxJob> {
        std::iter::from_fn(|| self.machine.take(now)).map(InboxJob).collect()
    }
}

#[expect(clippy::large_enum_variant, reason = "there is only ever one")]
enum Need {
    Jobs(Vec<InboxJob>),
    Step(Step),
}

impl Worker {
    pub(super) fn new(
        mut machine: inbox::Worker,
        mode: Mode,
        file: Option<SqliteInbox>,
    ) -> PyResult<Self> {
        machine.set_listening(file.is_some());
        let state = Mutex::new(State { machine, sleeps_until: 0 });
        let shared = Arc::new(Shared { state, changed: Condvar::new(), epoch: Instant::now() });
        let heard = Arc::clone(&shared);
        let watch = (file.as_ref().filter(|_| mode == Mode::Serve))
            .map(|file| file.watch(move || heard.tell(inbox::Worker::wake)));
        Ok(Self { shared, file, watch: Mutex::new(watch.transpose().map_err(os_error)?) })
    }

    /// Sleeps and runs the file's queries, until there is something that only Python can do.
    fn next_need(&self) -> Need {
        let shared = &*self.shared;
        let mut state = shared.lock();
        loop {
            let now = shared.now();
            let jobs = state.take_jobs(now);
            if !jobs.is_empty() {
                return Need::Jobs(jobs);
            }
            match (state.machine.step(now), &self.file) {
                (Step::Sleep(_), _) if state.machine.has_job(now) => {}
                (Step::Sleep(milliseconds), _) => {
                    state.sleeps_until = now + milliseconds;
                    let woken =
                        shared.changed.wait_timeout(state, Duration::from_millis(milliseconds));
                    state = woken.unwrap_or_else(PoisonError::into_inner).0;
                }
                (Step::Run(query), Some(file)) => {
                    drop(state);
                    let reply = file.run(&query).map_err(|error| error.to_string());
                    state = shared.lock();
                    state.machine.replied(reply, shared.now());
                }
                (step, _) => return Need::Step(step),
            }
        }
    }
}

#[pymethods]
impl Worker {
    /// Blocks until there is something to do, and returns its name and its argument.
    fn next<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        match py.detach(|| self.next_need()) {
            Need::Jobs(jobs) => ("start", jobs).into_pyobject(py),
            Need::Step(Step::Run(query)) => ("run", Query(query)).into_pyobject(py),
            Need::Step(Step::Log(log)) => ("log", log_record(&log)).into_pyobject(py),
            Need::Step(Step::Dead(entry)) => ("dead", Entry(entry)).into_pyobject(py),
            Need::Step(Step::Abandon(id)) => ("abandon", id).into_pyobject(py),
            Need::Step(Step::Sleep(_)) => unreachable!("next_need does the sleeping"),
            Need::Step(Step::Stopped(end)) => {
                self.watch.lock().unwrap_or_else(PoisonError::into_inner).take();
                ("stopped", end.err()).into_pyobject(py)
            }
        }
    }

    fn replied(&self, rows: &mut Rows) {
        self.shared.lock().machine.replied(Ok(take(&mut rows.0)), self.shared.now());
    }

    fn query_failed(&self, detail: &Bound<'_, PyString>) {
        let detail = detail.to_string_lossy().into_owned();
        self.shared.lock().machine.replied(Err(detail), self.shared.now());
    }

    /// Takes a job's outcome, and returns the jobs that can now start.
    fn finish(&self, id: u64, outcome: &str, error: &Bound<'_, PyString>) -> Vec<InboxJob> {
        let outcome = Outcome::named(outcome, error.to_string_lossy().into_owned());
        let mut state = self.shared.lock();
        let now = self.shared.now();
        state.machine.finish(id, outcome, now);
        let jobs = state.take_jobs(now);
        if jobs.is_empty() || state.sleeps_until > now + UNDISTURBED_MS {
            self.shared.changed.notify_one();
        }
        jobs
    }

    fn wake(&self) {
        self.shared.tell(inbox::Worker::wake);
    }

    fn set_listening(&self, is_listening: bool) {
        self.shared.tell(|machine| machine.set_listening(is_listening));
    }

    fn stop(&self) {
        self.shared.tell(inbox::Worker::stop);
    }

    /// How many handlers have ended.
    #[getter]
    fn handled(&self) -> u64 {
        self.shared.lock().machine.handled()
    }
}

/// One run of a handler.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct InboxJob(inbox::Job);

#[pymethods]
impl InboxJob {
    #[getter]
    fn id(&self) -> u64 {
        self.0.id
    }

    #[getter]
    fn handler(&self) -> usize {
        self.0.handler
    }

    /// Its entry, as the log names it.
    #[getter]
    fn subject(&self) -> String {
        self.0.entry.subject()
    }

    fn delivery(&self, py: Python<'_>) -> PyResult<Delivery> {
        Delivery::of_entry(py, &self.0.entry)
    }

    fn ticket(&self, py: Python<'_>) -> PyResult<Ticket> {
        self.0.ticket().map(Ticket).or_raise(py)
    }
}
