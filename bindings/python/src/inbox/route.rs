//! From a verified request to the entries that it adds to a commit.

use hookstamp::inbox::{self, NewEntry, Verified};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt};
use serde_json::{Map, Number, Value};

use crate::arguments::Argument;
use crate::body::Body;
use crate::errors::OrRaise;
use crate::headers;
use crate::job::Job;

/// A route that saves into an inbox.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct InboxRoute(pub(super) inbox::Route);

#[pymethods]
impl InboxRoute {
    fn entries(
        &self,
        job: &Job,
        headers: Argument,
        params: &Bound<'_, PyDict>,
        scope: Option<&str>,
        key: Option<&str>,
    ) -> PyResult<Entries> {
        let py = params.py();
        let delivery = job.delivery.get();
        let (signed_id, timestamp, secret_index) = delivery.signed();
        let body = delivery.body(py)?.into_any();
        let body = Body::borrow(&body)?;
        let request = Verified {
            scheme: job.webhook.get().keyed(py)?.verifier.scheme(),
            signed_id,
            timestamp,
            secret_index,
            body: body.as_bytes(),
            headers: &headers::all(headers)?,
            query: job.target.to_str(py)?.split_once('?').map_or("", |(_, query)| query),
            params: params.iter().map(parameter).collect::<PyResult<Map<_, _>>>()?,
            scope,
            key,
        };
        body.run(|| self.0.entries(request)).map(Entries).or_raise(py)
    }
}

/// A router's converter can give any object. What JSON cannot hold is kept as text.
fn parameter((name, value): (Bound<'_, PyAny>, Bound<'_, PyAny>)) -> PyResult<(String, Value)> {
    let text = |value: Argument| value.str().map(|text| text.to_string_lossy().into_owned());
    let plain = if value.is_none() {
        Some(Value::Null)
    } else if value.is_instance_of::<PyBool>() {
        value.extract().ok().map(Value::Bool)
    } else if value.is_instance_of::<PyInt>() {
        value.extract::<i64>().ok().map(Value::from)
    } else if value.is_instance_of::<PyFloat>() {
        value.extract().ok().and_then(Number::from_f64).map(Value::Number)
    } else {
        None
    };
    Ok((text(&name)?, plain.map_or_else(|| text(&value).map(Value::String), Ok)?))
}

/// The events of one request. Saving takes them out.
#[pyclass(module = "hookstamp._native")]
pub(crate) struct Entries(pub(super) Vec<NewEntry>);

#[pymethods]
impl Entries {
    /// Requests stop joining a commit once their sizes add up to this.
    #[classattr]
    const COMMIT_BYTES: usize = inbox::COMMIT_BYTES;

    #[getter]
    fn size(&self) -> usize {
        self.0.iter().map(NewEntry::size).sum()
    }
}
