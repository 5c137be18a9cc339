//! What a successful check returns.

use hookstamp::{Scheme, escape, receipt};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString, PyTuple, PyType};

use crate::arguments::{self, Argument};
use crate::body::Body;
use crate::json;

/// An authentic, fresh request. Its body is parsed only when asked for.
#[pyclass(frozen, weakref, module = "hookstamp")]
#[derive(Debug)]
pub(crate) struct Delivery {
    /// The id that the signature covers, or None.
    #[pyo3(get)]
    id: Option<Py<PyString>>,
    /// When it was signed, in Unix seconds, or None if the scheme signs no time.
    #[pyo3(get)]
    timestamp: Option<i64>,
    /// The position of the secret that matched.
    #[pyo3(get)]
    secret_index: usize,
    /// A `bytes` or a `str`.
    source: Py<PyAny>,
    scheme: Scheme,
}

impl Delivery {
    /// `body` must be frozen, and the one that was checked.
    #[inline]
    pub(crate) fn new(checked: &hookstamp::Delivery<'_>, body: &Body, scheme: &Scheme) -> Self {
        let source = body.object();
        Self {
            id: checked.id().map(|id| PyString::new(source.py(), id).unbind()),
            timestamp: checked.timestamp(),
            secret_index: checked.secret_index(),
            source: source.clone().unbind(),
            scheme: scheme.clone(),
        }
    }

    fn fields<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let scheme = arguments::scheme_source(&self.scheme);
        (&self.id, self.timestamp, self.secret_index, self.body(py)?, scheme).into_pyobject(py)
    }
}

#[pymethods]
impl Delivery {
    /// The bytes that were signed.
    #[getter]
    fn body<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let source = self.source.bind(py);
        match source.cast::<PyBytes>() {
            Ok(bytes) => Ok(bytes.clone()),
            Err(_) => Ok(PyBytes::new(py, Body::borrow(source)?.as_bytes())),
        }
    }

    /// The name of the scheme that it was checked under.
    #[getter]
    fn scheme(&self) -> &str {
        self.scheme.name()
    }

    /// The event's type, found without parsing the rest of the body, or None.
    #[getter]
    fn event_type<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyString>>> {
        let body = Body::borrow(self.source.bind(py))?;
        Ok(self.scheme.event_type(body.as_bytes()).map(|name| PyString::new(py, &name)))
    }

    /// What identifies the event in a duplicate store.
    #[getter]
    fn _key(&self, py: Python<'_>) -> PyResult<Option<String>> {
        let id = self.id.as_ref().map(|id| id.to_str(py)).transpose()?;
        Ok(receipt::event_key_of(id, Body::borrow(self.source.bind(py))?.as_bytes()))
    }

    /// Parses the body. Raises WebhookPayloadError if it is not JSON.
    fn json<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        json::parse(py, Body::borrow(self.source.bind(py))?.as_bytes())
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let none = || "None".to_owned();
        let id = self.id.as_ref().map(|id| id.bind(py).to_string());
        Ok(format!(
            "<Delivery scheme={} id={} timestamp={} secret_index={} body={} bytes>",
            escape(self.scheme.name().as_bytes()),
            id.map_or_else(none, |id| escape(id.as_bytes())),
            self.timestamp.map_or_else(none, |seconds| seconds.to_string()),
            self.secret_index,
            Body::borrow(self.source.bind(py))?.as_bytes().len(),
        ))
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        self.fields(py)?.eq(other.fields(py)?)
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        (&self.id, self.timestamp, self.body(py)?).into_pyobject(py)?.hash()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>().getattr("_restore")?, self.fields(py)?).into_pyobject(py)
    }

    #[classmethod]
    fn _restore(
        _class: &Bound<'_, PyType>,
        id: Option<Py<PyString>>,
        timestamp: Option<i64>,
        secret_index: usize,
        body: Py<PyBytes>,
        scheme: Argument,
    ) -> PyResult<Self> {
        let scheme = arguments::scheme(Some(scheme))?;
        Ok(Self { id, timestamp, secret_index, source: body.into_any(), scheme })
    }
}

