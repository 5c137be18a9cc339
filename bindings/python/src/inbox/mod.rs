//! The core's inbox, as `hookstamp._inbox` drives it.

pub(crate) mod entry;
mod route;
mod store;
mod worker;

use hookstamp::inbox::{self, Mode, Options, RouteOptions, Status};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::arguments::{Argument, count, duration, optional_text, text};
use crate::errors::{OrRaise, wrong_type};
use crate::webhook::Webhook;
pub(crate) use entry::Entry;
pub(crate) use route::{Entries, InboxRoute};
pub(crate) use store::{Bulk, Filter, InboxFile, Query, Rows};
pub(crate) use worker::{InboxJob, Worker};

/// An inbox's settings, routes and patterns.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct InboxRules(inbox::Inbox);

#[pymethods]
impl InboxRules {
    #[new]
    #[pyo3(signature = (
        *, name, is_postgres, retry, lease, timeout, retention, concurrency, connections,
    ))]
    #[allow(clippy::too_many_arguments)]
    fn new(
        py: Python<'_>,
        name: Option<Argument>,
        is_postgres: bool,
        retry: Option<Argument>,
        lease: Option<Argument>,
        timeout: Option<Argument>,
        retention: Option<Argument>,
        concurrency: Option<Argument>,
        connections: Option<usize>,
    ) -> PyResult<Self> {
        let seconds =
            |name, value: Option<Argument>| value.map(|it| duration(name, it)).transpose();
        let retry = retry.map(waits).transpose()?;
        let options = Options {
            name: optional_text("name", name)?,
            is_postgres,
            retry: retry.as_deref(),
            lease: seconds("lease", lease)?,
            timeout: seconds("timeout", timeout)?,
            retention: seconds("retention", retention)?,
            concurrency: concurrency.map(|value| count("concurrency", value)).transpose()?,
            connections,
        };
        inbox::Inbox::new(&options).map(Self).or_raise(py)
    }

    /// Returns the number by which jobs name this handler.
    fn on(&self, source: Argument, patterns: Vec<Bound<'_, PyAny>>) -> PyResult<usize> {
        let patterns = patterns.iter().map(|it| text("a pattern", it).map(str::to_owned));
        let patterns = patterns.collect::<PyResult<Vec<_>>>()?;
        self.0.on(text("the source", source)?, &patterns).or_raise(source.py())
    }

    /// Without a Webhook, a tenant function chooses one for each request.
    fn route(
        &self,
        py: Python<'_>,
        webhook: Option<&Webhook>,
        source: Option<Argument>,
        has_scope: bool,
        trust_headers: Option<bool>,
    ) -> PyResult<InboxRoute> {
        let keyed = webhook.map(|webhook| webhook.keyed(py)).transpose()?;
        let scheme = keyed.map(|keyed| keyed.verifier.scheme());
        let source = optional_text("source", source)?;
        let options = RouteOptions { scheme, source, has_scope, trust_headers };
        self.0.route(&options).map(InboxRoute).or_raise(py)
    }

    /// With a file, the worker runs its own queries and hears of saves by itself.
    fn worker(&self, py: Python<'_>, drains: bool, file: Option<&InboxFile>) -> PyResult<Worker> {
        let mode = if drains { Mode::Drain } else { Mode::Serve };
        Worker::new(self.0.worker(mode).or_raise(py)?, mode, file.map(|file| file.0.clone()))
    }

    #[pyo3(signature = (
        *, status=None, source=None, scope=None, topic=None, id=None, number=None, cursor=None,
    ))]
    #[allow(clippy::too_many_arguments)]
    fn filter(
        &self,
        py: Python<'_>,
        status: Option<Argument>,
        source: Option<Argument>,
        scope: Option<Argument>,
        topic: Option<Argument>,
        id: Option<Argument>,
        number: Option<i64>,
        cursor: Option<Argument>,
    ) -> PyResult<Filter> {
        let owned = |name, value| optional_text(name, value).map(|it| it.map(str::to_owned));
        let (status, cursor) = (optional_text("status", status)?, optional_text("cursor", cursor)?);
        Ok(Filter(inbox::Filter {
            name: self.0.name().to_owned(),
            status: status.map(Status::parse).transpose().or_raise(py)?,
            source: owned("source", source)?,
            scope: owned("scope", scope)?,
            topic: owned("topic", topic)?,
            id: owned("id", id)?,
            number,
            before: cursor.map(inbox::Filter::cursor).transpose().or_raise(py)?,
        }))
    }
}

fn waits(retry: Argument) -> PyResult<Vec<f64>> {
    let is_text = retry.is_instance_of::<PyString>() || retry.is_instance_of::<PyBytes>();
    match retry.extract::<Vec<Bound<'_, PyAny>>>() {
        Ok(waits) if !is_text => waits.iter().map(|it| duration("a wait in retry", it)).collect(),
        _ => Err(wrong_type("retry", "a list of the seconds to wait after each failure", retry)),
    }
}
