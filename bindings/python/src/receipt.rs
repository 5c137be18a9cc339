//! The core's receiving rules, as the adapters in `hookstamp._route` use them.

use hookstamp::Scheme;
use hookstamp::receipt::{
    self, ClaimState, Decision, Incoming, Level, Log, ReceiverOptions, StoreKind,
};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arguments::{Argument, duration, instant_or_now, optional_text, text};
use crate::delivery::Delivery;
use crate::errors::{OrRaise, wrong_type};
use crate::store::{Ticket, parse_step};
use crate::webhook::Webhook;

/// One route's settings.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct Receiver(receipt::Receiver);

#[pymethods]
impl Receiver {
    #[new]
    #[pyo3(signature = (
        *, store, has_scope, has_key, lease, retention,
        has_tenants=false, events=None, public_url=None, verify_token=None,
    ))]
    #[allow(clippy::too_many_arguments)]
    fn new(
        py: Python<'_>,
        store: Option<&str>,
        has_scope: bool,
        has_key: bool,
        lease: Option<Argument>,
        retention: Option<Argument>,
        has_tenants: bool,
        events: Option<Argument>,
        public_url: Option<Argument>,
        verify_token: Option<Argument>,
    ) -> PyResult<Self> {
        let patterns = |events: Argument| {
            let patterns = events.extract::<Vec<String>>();
            patterns.map_err(|_| wrong_type("events", "a list of event types", events))
        };
        let events = events.map(patterns).transpose()?;
        let options = ReceiverOptions {
            events: events.as_deref(),
            store: match store {
                None => StoreKind::None,
                Some("embedded") => StoreKind::Embedded,
                Some(_) => StoreKind::Shared,
            },
            has_scope,
            has_key,
            has_tenants,
            lease: lease.map(|value| duration("lease", value)).transpose()?,
            retention: retention.map(|value| duration("retention", value)).transpose()?,
            public_url: optional_text("public_url", public_url)?,
            verify_token: optional_text("verify_token", verify_token)?,
        };
        receipt::Receiver::new(&options).map(Self).or_raise(py)
    }

    /// Refuses a Webhook that these settings do not suit.
    fn check(&self, py: Python<'_>, webhook: &Webhook) -> PyResult<()> {
        self.0.check(&webhook.keyed(py)?.verifier).or_raise(py)
    }

    /// Verifies a request, and returns the Answer to send or the Job to run.
    fn receive<'py>(
        &self,
        webhook: &Webhook,
        body: Argument<'_, 'py>,
        headers: Argument,
        method: &str,
        target: &str,
        origin: Option<&str>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = body.py();
        let keyed = webhook.keyed(py)?;
        let body = crate::body::Body::borrow(body)?.freeze()?;
        let (bytes, now) = (body.as_bytes(), instant_or_now(py, "now", None)?);
        let wanted = crate::headers::wanted(headers, keyed.verifier.scheme())?;
        let incoming = Incoming { method, target, origin, headers: &wanted[..], body: bytes };
        match body.run(|| self.0.receive(&keyed.verifier, &incoming, now)).or_raise(py)? {
            Decision::Answer(answer) => Answer(answer).into_bound_py_any(py),
            Decision::Handle(checked, job) => {
                let scheme = keyed.verifier.scheme();
                let delivery = Delivery::new(&checked, &body, scheme).with_headers(headers);
                Job { delivery: Py::new(py, delivery)?, job }.into_bound_py_any(py)
            }
        }
    }

    fn ticket(&self, webhook: &Webhook, scope: Argument, key: Argument) -> PyResult<Ticket> {
        let py = scope.py();
        let verifier = &webhook.keyed(py)?.verifier;
        self.0.ticket(verifier, text("scope", scope)?, text("key", key)?).map(Ticket).or_raise(py)
    }
}

/// A delivery that a handler has asked for.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct Job {
    #[pyo3(get)]
    delivery: Py<Delivery>,
    job: receipt::Job,
}

#[pymethods]
impl Job {
    #[getter]
    fn handler(&self) -> usize {
        self.job.handler
    }

    #[getter]
    fn success_status(&self) -> u16 {
        self.job.success_status
    }

    fn ticket(
        &self,
        py: Python<'_>,
        scope: Option<&str>,
        key: Option<&str>,
    ) -> PyResult<Option<Ticket>> {
        Ok(self.job.ticket(scope, key).or_raise(py)?.map(Ticket))
    }

    /// Returns None if the handler should run.
    fn claimed(&self, py: Python<'_>, state: &str) -> PyResult<Option<Answer>> {
        Ok(self.job.claimed(ClaimState::parse(state.as_bytes()).or_raise(py)?).map(Answer))
    }

    fn store_down(&self, detail: &str) -> Answer {
        Answer(self.job.store_down(detail))
    }

    fn handler_failed(&self) -> (u8, String) {
        log_record(&self.job.handler_failed())
    }

    fn store_failed(&self, py: Python<'_>, step: &str, detail: &str) -> PyResult<(u8, String)> {
        Ok(log_record(&self.job.store_failed(parse_step(py, step)?, detail)))
    }
}

/// A level of the `logging` module, and the message.
fn log_record(log: &Log) -> (u8, String) {
    let level = match log.level {
        Level::Info => 20,
        Level::Warning => 30,
        Level::Error => 40,
    };
    (level, log.message.clone())
}

/// A response that needs no handler.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct Answer(receipt::Answer);

#[pymethods]
impl Answer {
    #[staticmethod]
    fn too_large(py: Python<'_>, webhook: &Webhook) -> PyResult<Self> {
        Ok(Self(receipt::Answer::too_large(&webhook.keyed(py)?.verifier)))
    }

    #[staticmethod]
    fn unknown_tenant() -> Self {
        Self(receipt::Answer::unknown_tenant())
    }

    #[staticmethod]
    fn body_consumed(fix: &str) -> Self {
        Self(receipt::Answer::body_consumed(fix))
    }

    #[staticmethod]
    fn body_incomplete() -> Self {
        Self(receipt::Answer::body_incomplete())
    }

    #[staticmethod]
    fn body_timed_out() -> Self {
        Self(receipt::Answer::body_timed_out())
    }

    #[getter]
    fn status(&self) -> u16 {
        self.0.status
    }

    #[getter]
    fn headers(&self) -> Vec<(&str, &str)> {
        self.0.headers.iter().map(|(name, value)| (*name, value.as_str())).collect()
    }

    #[getter]
    fn body<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, self.0.body.as_bytes())
    }

    #[getter]
    fn log(&self) -> (u8, String) {
        log_record(&self.0.log)
    }

    #[getter]
    fn verification_token(&self) -> Option<&str> {
        self.0.verification_token.as_deref()
    }
}

#[pyfunction]
pub(crate) fn default_scope(webhook: &Webhook, path: Argument) -> PyResult<String> {
    let scheme: &Scheme = webhook.keyed(path.py())?.verifier.scheme();
    Ok(receipt::default_scope(scheme, text("path", path)?))
}

#[pyfunction]
pub(crate) fn is_success(status: i64) -> bool {
    u16::try_from(status).is_ok_and(receipt::is_success)
}

/// Returns the id and the body of a sample event.
#[pyfunction]
pub(crate) fn sample_event(
    scheme: &str,
    event_type: Argument,
    id: Option<Argument>,
    data: Option<&str>,
    timestamp: Option<Argument>,
) -> PyResult<(String, String)> {
    let py = event_type.py();
    let (event_type, id) = (text("event_type", event_type)?, optional_text("id", id)?);
    let now = instant_or_now(py, "timestamp", timestamp)?;
    let sample = hookstamp::samples::event(scheme, event_type, id, data, now).or_raise(py)?;
    Ok((sample.id, sample.body))
}

#[pyfunction]
pub(crate) fn sample_event_types(scheme: &str) -> Vec<&'static str> {
    hookstamp::samples::event_types(scheme)
}
