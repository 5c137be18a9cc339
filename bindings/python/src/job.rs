//! The core's state machine for one request, as `hookstamp._life` drives it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use hookstamp::handled::Ending;
use hookstamp::receipt::{self, Action, Report};
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3::{PyTraverseError, PyVisit};

use crate::answer::{Answer, log_record};
use crate::arguments::Argument;
use crate::delivery::Delivery;
use crate::errors::OrRaise;
use crate::store::{Ticket, reply_bytes};
use crate::webhook::Webhook;

/// A delivery that a handler has asked for. Each report gives what to do next.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct Job {
    #[pyo3(get)]
    pub(crate) delivery: Py<Delivery>,
    #[pyo3(get)]
    pub(crate) webhook: Py<Webhook>,
    /// The request's path and query.
    #[pyo3(get)]
    pub(crate) target: Py<PyString>,
    machine: Mutex<receipt::Job>,
}

impl Job {
    pub(crate) fn new(
        job: receipt::Job,
        delivery: Delivery,
        webhook: &Bound<'_, Webhook>,
        target: &Bound<'_, PyString>,
    ) -> PyResult<Self> {
        Ok(Self {
            delivery: Py::new(webhook.py(), delivery)?,
            webhook: webhook.clone().unbind(),
            target: target.clone().unbind(),
            machine: Mutex::new(job),
        })
    }

    fn machine(&self) -> MutexGuard<'_, receipt::Job> {
        self.machine.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn advance(&self, report: Report<'_>) -> Next {
        Next(self.machine().advance(report))
    }
}

#[pymethods]
impl Job {
    #[getter]
    fn handler(&self) -> usize {
        self.machine().handler
    }

    #[getter]
    fn ticket(&self) -> Option<Ticket> {
        self.machine().ticket().cloned().map(Ticket)
    }

    #[getter]
    fn success(&self) -> Answer {
        Answer(self.machine().success())
    }

    #[getter]
    fn wants_final_status(&self) -> bool {
        self.machine().wants_final_status()
    }

    /// Returns the status and Retry-After to send in place of this status, or None.
    fn amend(&self, status: u16) -> Option<(u16, String)> {
        self.machine().amend(status)
    }

    fn start(&self, py: Python<'_>, scope: Option<&str>, key: Option<&str>) -> PyResult<Next> {
        let next = self.machine().start(scope, key);
        next.map(Next).or_raise(py)
    }

    fn replied(&self, reply: Argument) -> PyResult<Next> {
        Ok(self.advance(Report::Replied(&reply_bytes(reply)?)))
    }

    fn step_failed(&self, detail: &Bound<'_, PyString>) -> Next {
        self.advance(Report::StepFailed(&detail.to_string_lossy()))
    }

    fn step_timed_out(&self) -> Next {
        self.advance(Report::StepTimedOut)
    }

    fn returned(&self, status: Option<u16>) -> Next {
        self.advance(Report::Returned(status))
    }

    fn transacted(
        &self,
        py: Python<'_>,
        ending: &str,
        note: Option<&str>,
        status: Option<u16>,
    ) -> PyResult<Next> {
        let ending = Ending::parse(ending).or_raise(py)?;
        Ok(Next(self.machine().transacted(ending, note, status)))
    }

    fn failed(&self) -> Next {
        self.advance(Report::Failed)
    }

    fn cancelled(&self) -> Next {
        self.advance(Report::Cancelled)
    }

    fn sending(&self, status: u16) -> Next {
        self.advance(Report::Sending(status))
    }

    // An adapter keeps the job on the request, whose headers the delivery holds.
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.delivery)
    }
}

/// What the machine wants done.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct Next(receipt::Next);

#[pymethods]
impl Next {
    #[getter]
    fn action(&self) -> &'static str {
        match self.0.action {
            Action::Step(_) => "step",
            Action::Handle => "handle",
            Action::Transact => "transact",
            Action::Save => "save",
            Action::Send(_) => "send",
            Action::Continue => "continue",
        }
    }

    #[getter]
    fn step(&self) -> Option<&'static str> {
        if let Action::Step(step) = self.0.action { Some(step.as_str()) } else { None }
    }

    #[getter]
    fn answer(&self) -> Option<Answer> {
        if let Action::Send(answer) = &self.0.action { Some(Answer(answer.clone())) } else { None }
    }

    #[getter]
    fn log(&self) -> Option<(u8, &str)> {
        log_record(self.0.log.as_ref()?)
    }

    /// A step that nobody waits for.
    #[getter]
    fn afterwards(&self) -> Option<&'static str> {
        self.0.afterwards.map(|step| step.as_str())
    }
}
