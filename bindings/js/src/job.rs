//! One request's state machine, which `node/src/receiving/life.ts` drives.

use hookstamp::handled::Ending;
use hookstamp::receipt::{self, Action, Level, Report};
use hookstamp_js_export::{export, record};

use crate::error::{Result, must_be};
use crate::signing::{Header, header_list};
use crate::ticket::Ticket;
use crate::verifier::Verdict;

#[record]
#[derive(Debug)]
pub struct Log {
    /// The logger's method: `info`, `warn` or `error`.
    pub level: String,
    pub message: String,
}

impl Log {
    pub(crate) fn of(log: receipt::Log) -> Option<Self> {
        let level = match log.level {
            Level::Off => return None,
            Level::Info => "info",
            Level::Warning => "warn",
            Level::Error => "error",
        };
        Some(Self { level: level.to_owned(), message: log.message })
    }
}

/// A whole response, and the line to log about it.
#[record]
#[expect(missing_debug_implementations, reason = "it may hold a secret")]
pub struct Answer {
    pub status: u16,
    pub headers: Vec<Header>,
    pub body: String,
    pub log: Option<Log>,
    pub verification_token: Option<String>,
}

impl From<receipt::Answer> for Answer {
    fn from(answer: receipt::Answer) -> Self {
        let receipt::Answer { status, headers, body, log, verification_token, .. } = answer;
        Self { status, headers: header_list(headers), body, log: Log::of(log), verification_token }
    }
}

/// What to do next: log, and then take the `step`, send the `answer`, or else go on.
#[record]
#[expect(missing_debug_implementations, reason = "it may hold a secret")]
pub struct Next {
    pub log: Option<Log>,
    pub step: Option<String>,
    pub answer: Option<Answer>,
    /// A step that nobody waits for, to take once the step in flight has ended.
    pub afterwards: Option<String>,
}

impl Next {
    /// None stands for "go on", which is most replies and needs no object.
    fn of(next: receipt::Next) -> Option<Self> {
        let (step, answer) = match next.action {
            Action::Step(step) => (Some(step.as_str().to_owned()), None),
            Action::Send(answer) => (None, Some(Answer { log: None, ..answer.into() })),
            // The route knows whether it has a handler, a database or an inbox.
            Action::Handle | Action::Transact | Action::Save | Action::Continue => (None, None),
        };
        let afterwards = next.afterwards.map(|step| step.as_str().to_owned());
        let log = next.log.and_then(Log::of);
        let has_news = log.is_some() || step.is_some() || answer.is_some() || afterwards.is_some();
        has_news.then_some(Self { log, step, answer, afterwards })
    }
}

/// An `answer` to send at once, or else the `verdict` on an event for the handler at this index.
#[record]
#[expect(missing_debug_implementations, reason = "it may hold a secret")]
pub struct Decision {
    pub answer: Option<Answer>,
    pub verdict: Option<Verdict>,
    pub handler: u32,
    pub wants_final_status: bool,
}

/// What to send in place of a 500 that would end the provider's retries.
#[record]
#[derive(Debug)]
pub struct Amendment {
    pub status: u16,
    pub retry_after: String,
}

#[export]
#[expect(missing_debug_implementations, reason = "it may hold a secret")]
pub struct Job {
    decision: Option<Decision>,
    job: Option<receipt::Job>,
}

impl Job {
    pub(crate) fn following(decision: receipt::Decision<'_>, wants_final_status: bool) -> Self {
        let (answer, verdict, job) = match decision {
            receipt::Decision::Answer(answer) => (Some(answer.into()), None, None),
            receipt::Decision::Handle(delivery, job) => (None, Some((&delivery).into()), Some(job)),
        };
        let handler = job.as_ref().map_or(0, |job| job.handler as u32);
        Self { decision: Some(Decision { answer, verdict, handler, wants_final_status }), job }
    }

    fn machine(&mut self) -> Result<&mut receipt::Job> {
        self.job.as_mut().ok_or_else(|| must_be("the request", "one that is to be handled"))
    }

    fn advance(&mut self, report: Report<'_>) -> Result<Option<Next>> {
        Ok(Next::of(self.machine()?.advance(report)))
    }
}

#[export]
impl Job {
    pub fn take_decision(&mut self) -> Result<Decision> {
        self.decision.take().ok_or_else(|| must_be("the decision", "taken only once"))
    }

    pub fn start(&mut self, scope: Option<String>, key: Option<String>) -> Result<Option<Next>> {
        Ok(Next::of(self.machine()?.start(scope.as_deref(), key.as_deref())?))
    }

    pub fn ticket(&self) -> Option<Ticket> {
        self.job.as_ref()?.ticket().cloned().map(Ticket::from)
    }

    pub fn amend(&self, status: u16) -> Option<Amendment> {
        let (status, retry_after) = self.job.as_ref()?.amend(status)?;
        Some(Amendment { status, retry_after })
    }

    pub fn replied(&mut self, reply: String) -> Result<Option<Next>> {
        self.advance(Report::Replied(reply.as_bytes()))
    }

    pub fn step_failed(&mut self, detail: String) -> Result<Option<Next>> {
        self.advance(Report::StepFailed(&detail))
    }

    pub fn returned(&mut self, status: Option<u16>) -> Result<Option<Next>> {
        self.advance(Report::Returned(status))
    }

    pub fn transacted(
        &mut self,
        ending: String,
        detail: Option<String>,
        status: Option<u16>,
    ) -> Result<Option<Next>> {
        let ending = Ending::parse(&ending)?;
        Ok(Next::of(self.machine()?.transacted(ending, detail.as_deref(), status)))
    }

    pub fn failed(&mut self) -> Result<Option<Next>> {
        self.advance(Report::Failed)
    }

    pub fn sending(&mut self, status: u16) -> Result<Option<Next>> {
        self.advance(Report::Sending(status))
    }
}

#[export]
pub fn is_success(status: u16) -> bool {
    receipt::is_success(status)
}
