//! A saved event, as `Inbox.list` and `on_dead` give it.

use hookstamp::escape;
use hookstamp::inbox::{self, Stored};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDateTime, PyDict, PyType, PyTzInfo};

use crate::delivery::Delivery;
use crate::errors::OrRaise;
use crate::json;

/// An event in an inbox, as it was when it was read.
#[pyclass(frozen, module = "hookstamp")]
pub(crate) struct Entry(pub(crate) inbox::Entry);

#[pymethods]
impl Entry {
    /// Its place in the inbox's store, by which logs and `hookstamp inbox` name it.
    #[getter]
    fn number(&self) -> i64 {
        self.0.number
    }

    /// Pass it to `list` for the entries that follow this one.
    #[getter]
    fn cursor(&self) -> String {
        self.0.number.to_string()
    }

    /// The provider's signed id for the event, or None.
    #[getter]
    fn id(&self) -> Option<&str> {
        self.0.id.as_deref()
    }

    #[getter]
    fn source(&self) -> &str {
        &self.0.source
    }

    #[getter]
    fn scope(&self) -> Option<&str> {
        self.0.scope.as_deref()
    }

    #[getter]
    fn topic(&self) -> Option<&str> {
        self.0.topic.as_deref()
    }

    #[getter]
    fn status(&self) -> &'static str {
        self.0.status.as_str()
    }

    #[getter]
    fn attempts(&self) -> i64 {
        self.0.attempts
    }

    /// Why it last failed, or None.
    #[getter]
    fn error(&self) -> Option<&str> {
        self.0.error.as_deref()
    }

    #[getter]
    fn received_at<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        datetime(py, self.0.received_at)
    }

    /// When a waiting entry is due. Otherwise None.
    #[getter]
    fn due_at<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        (self.0.status == inbox::Status::Waiting).then(|| datetime(py, self.0.due_at)).transpose()
    }

    #[getter]
    fn body(&self) -> &[u8] {
        &self.0.body
    }

    #[getter]
    fn headers<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        headers(py, &self.0.stored().or_raise(py)?)
    }

    #[getter]
    fn params<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        params(py, &self.0.stored().or_raise(py)?)
    }

    #[getter]
    fn query(&self, py: Python<'_>) -> PyResult<String> {
        Ok(self.0.stored().or_raise(py)?.query)
    }

    /// Parses the body, or its form's payload.
    fn json<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Delivery::of_entry(py, &self.0)?.json(py)
    }

    fn __repr__(&self) -> String {
        let shown = |text: &Option<String>| escape(text.as_deref().unwrap_or("None").as_bytes());
        let inbox::Entry { number, source, id, topic, status, attempts, .. } = &self.0;
        let (id, topic, status) = (shown(id), shown(topic), status.as_str());
        format!(
            "<Entry {number} source={source} id={id} topic={topic} {status} attempts={attempts}>"
        )
    }
}

pub(crate) fn datetime(py: Python<'_>, unix_milliseconds: i64) -> PyResult<Bound<'_, PyAny>> {
    let utc = PyTzInfo::utc(py)?;
    PyDateTime::from_timestamp(py, unix_milliseconds as f64 / 1000.0, Some(&utc))
        .map(Bound::into_any)
}

pub(crate) fn headers<'py>(py: Python<'py>, request: &Stored) -> PyResult<Bound<'py, PyAny>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    CLASS.import(py, "hookstamp._inbox.headers", "Headers")?.call1((request.joined_headers(),))
}

pub(crate) fn params<'py>(py: Python<'py>, request: &Stored) -> PyResult<Bound<'py, PyAny>> {
    if request.params.is_empty() {
        return Ok(PyDict::new(py).into_any());
    }
    json::parse(py, &serde_json::to_vec(&request.params).expect("its keys are text"))
}
