//! The core's worker. `now` is milliseconds on a steady clock.

use std::mem::take;

use hookstamp::inbox::{Job, Outcome, Step, Worker};
use hookstamp_js_export::{export, record};

use super::query::{InboxEntry, InboxQuery, InboxReply};
use crate::error::{Result, must_be};
use crate::job::Log;
use crate::ticket::Ticket;
use crate::values::{Uint8Array, to_js};

/// What a worker wants done.
#[record]
#[derive(Debug, Default)]
pub struct InboxStep {
    /// `run`, `log`, `dead`, `abandon`, `sleep` or `stopped`.
    pub kind: String,
    /// The job to abandon, or the milliseconds to sleep.
    pub number: f64,
    pub log: Option<Log>,
    /// Why it stopped, if its store failed.
    pub failure: Option<String>,
}

#[export]
#[derive(Debug)]
pub struct InboxWorker {
    machine: Worker,
    /// What goes with the last step, or the last job.
    query: Option<InboxQuery>,
    dead: Option<InboxEntry>,
    job: Option<Job>,
}

impl From<Worker> for InboxWorker {
    fn from(machine: Worker) -> Self {
        Self { machine, query: None, dead: None, job: None }
    }
}

impl InboxWorker {
    fn job(&self) -> Result<&Job> {
        self.job.as_ref().ok_or_else(|| must_be("a job", "taken first"))
    }
}

#[export]
impl InboxWorker {
    pub fn step(&mut self, now: f64) -> InboxStep {
        let step = |kind: &str| InboxStep { kind: kind.to_owned(), ..InboxStep::default() };
        match self.machine.step(now as u64) {
            Step::Run(query) => {
                self.query = Some(query.into());
                step("run")
            }
            Step::Dead(entry) => {
                self.dead = Some(InboxEntry(entry));
                step("dead")
            }
            Step::Log(log) => InboxStep { log: Log::of(log), ..step("log") },
            Step::Abandon(id) => InboxStep { number: id as f64, ..step("abandon") },
            Step::Sleep(milliseconds) => InboxStep { number: milliseconds as f64, ..step("sleep") },
            Step::Stopped(end) => InboxStep { failure: end.err(), ..step("stopped") },
        }
    }

    pub fn take_query(&mut self) -> Option<InboxQuery> {
        self.query.take()
    }

    pub fn take_dead(&mut self) -> Option<InboxEntry> {
        self.dead.take()
    }

    pub fn replied(&mut self, reply: &mut InboxReply, now: f64) {
        self.machine.replied(Ok(take(&mut reply.0)), now as u64);
    }

    pub fn query_failed(&mut self, detail: String, now: f64) {
        self.machine.replied(Err(detail), now as u64);
    }

    /// The id of the next job to start. The methods that begin with `job` then describe it.
    pub fn take_job(&mut self, now: f64) -> Option<f64> {
        self.job = self.machine.take(now as u64);
        self.job.as_ref().map(|job| job.id as f64)
    }

    pub fn job_handler(&self) -> Result<u32> {
        Ok(self.job()?.handler as u32)
    }

    pub fn job_facts(&self) -> Result<String> {
        Ok(self.job()?.entry.facts()?)
    }

    pub fn job_body(&self) -> Result<Uint8Array> {
        Ok(to_js(&self.job()?.entry.body))
    }

    pub fn job_ticket(&self) -> Result<Ticket> {
        Ok(self.job()?.ticket()?.into())
    }

    /// `outcome` is `done`, `failed`, `gave_up` or `unstarted`.
    pub fn finish(&mut self, id: f64, outcome: String, error: String, now: f64) {
        self.machine.finish(id as u64, Outcome::named(&outcome, error), now as u64);
    }

    pub fn wake(&mut self) {
        self.machine.wake();
    }

    pub fn set_listening(&mut self, is_listening: bool) {
        self.machine.set_listening(is_listening);
    }

    pub fn stop(&mut self) {
        self.machine.stop();
    }

    /// How many handlers have ended.
    pub fn handled(&self) -> f64 {
        self.machine.handled() as f64
    }
}
