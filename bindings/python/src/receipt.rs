//! The core's receiving rules, as the adapters in `hookstamp._route` use them.

use hookstamp::Scheme;
use hookstamp::receipt::{self, Decision, Incoming, ReceiverOptions, StoreKind};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::answer::{Answer, Refusal};
use crate::arguments::{Argument, duration, instant_or_now, optional_text, text};
use crate::delivery::Delivery;
use crate::errors::{OrRaise, wrong_type};
use crate::headers;
use crate::job::Job;
use crate::store::Ticket;
use crate::webhook::Webhook;

/// A request without its body: the Webhook for it, its headers, method, target and origin.
#[derive(FromPyObject)]
struct Head<'py>(
    Bound<'py, Webhook>,
    Bound<'py, PyAny>,
    Bound<'py, PyString>,
    Bound<'py, PyString>,
    Option<Bound<'py, PyString>>,
);

impl Head<'_> {
    fn with_request<T>(
        &self,
        body: &[u8],
        decide: impl FnOnce(&hookstamp::Verifier, &Incoming<'_, headers::Pairs<'_>>, i64) -> PyResult<T>,
    ) -> PyResult<T> {
        let Self(webhook, headers, method, target, origin) = self;
        let verifier = &webhook.get().keyed(webhook.py())?.verifier;
        let incoming = Incoming {
            method: method.to_str()?,
            target: target.to_str()?,
            origin: origin.as_ref().map(|origin| origin.to_str()).transpose()?,
            headers: &headers::wanted(headers, verifier.scheme())?,
            body,
        };
        decide(verifier, &incoming, instant_or_now(webhook.py(), "now", None)?)
    }
}

/// One route's settings.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct Receiver(receipt::Receiver);

#[pymethods]
impl Receiver {
    #[new]
    #[pyo3(signature = (
        *, store, has_scope, has_key, lease, retention,
        has_tenants=false, events=None, trust_headers=None, public_url=None, verify_token=None,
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
        trust_headers: Option<Argument>,
        public_url: Option<Argument>,
        verify_token: Option<Argument>,
    ) -> PyResult<Self> {
        let patterns = |events: Argument| {
            let patterns = events.extract::<Vec<String>>();
            patterns.map_err(|_| wrong_type("events", "a list of event types", events))
        };
        let events = events.map(patterns).transpose()?;
        let flag = |value: Argument| {
            value.extract().map_err(|_| wrong_type("trust_headers", "True or False", value))
        };
        let options = ReceiverOptions {
            events: events.as_deref(),
            trust_headers: trust_headers.map(flag).transpose()?,
            store: match store {
                None => StoreKind::None,
                Some("embedded") => StoreKind::Embedded,
                Some("sqlite") => StoreKind::Database { is_shared: false },
                Some("postgresql") => StoreKind::Database { is_shared: true },
                Some("inbox") => StoreKind::Inbox,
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

    /// Whether an adapter must be ready to report the status that is really sent.
    fn may_want_final_status(&self, py: Python<'_>, webhook: Option<&Webhook>) -> PyResult<bool> {
        let keyed = webhook.map(|webhook| webhook.keyed(py)).transpose()?;
        Ok(self.0.may_want_final_status(keyed.map(|keyed| &keyed.verifier)))
    }

    /// Returns the Answer to a request whose body need not be read, or None.
    fn admit(&self, py: Python<'_>, head: Head, length: Option<u64>) -> PyResult<Option<Answer>> {
        head.with_request(&[], |verifier, incoming, now| {
            Ok(self.0.admit(verifier, incoming, length, now).or_raise(py)?.map(Answer))
        })
    }

    fn refuse(
        &self,
        py: Python<'_>,
        webhook: Option<&Webhook>,
        refusal: &Refusal,
    ) -> PyResult<Answer> {
        let keyed = webhook.map(|webhook| webhook.keyed(py)).transpose()?;
        let now = instant_or_now(py, "now", None)?;
        Ok(Answer(self.0.refuse(keyed.map(|keyed| &keyed.verifier), refusal.0.clone(), now)))
    }

    /// Verifies a request, and returns the Answer to send or the Job to run. `shown` becomes the
    /// delivery's headers.
    fn receive<'py>(
        &self,
        head: Head<'py>,
        body: Argument<'_, 'py>,
        shown: Argument,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = body.py();
        let body = crate::body::Body::borrow(body)?.freeze()?;
        head.with_request(body.as_bytes(), |verifier, incoming, now| {
            match body.run(|| self.0.receive(verifier, incoming, now)).or_raise(py)? {
                Decision::Answer(answer) => Answer(answer).into_bound_py_any(py),
                Decision::Handle(checked, job) => {
                    let delivery = Delivery::new(&checked, &body, verifier.scheme());
                    let Head(webhook, _, _, target, _) = &head;
                    Job::new(job, delivery.with_headers(shown), webhook, target)?
                        .into_bound_py_any(py)
                }
            }
        })
    }

    fn ticket(&self, webhook: &Webhook, scope: Argument, key: Argument) -> PyResult<Ticket> {
        let py = scope.py();
        let verifier = &webhook.keyed(py)?.verifier;
        self.0.ticket(verifier, text("scope", scope)?, text("key", key)?).map(Ticket).or_raise(py)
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
