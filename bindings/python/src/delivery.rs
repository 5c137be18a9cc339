//! What a successful check returns.

use hookstamp::{Scheme, escape, receipt};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString, PyTuple, PyType};
use pyo3::{PyTraverseError, PyVisit};

use crate::arguments::{self, Argument};
use crate::body::Body;
use crate::json;

/// An authentic, fresh request. Its body is parsed only when asked for.
#[pyclass(frozen, weakref, module = "hookstamp")]
#[derive(Debug)]
pub(crate) struct Delivery {
    /// The id that the signature covers, or None.
    #[pyo3(get)]
    id: Option<String>,
    /// When it was signed, in Unix seconds, or None if the scheme signs no time.
    #[pyo3(get)]
    timestamp: Option<i64>,
    /// The position of the secret that matched.
    #[pyo3(get)]
    secret_index: usize,
    topic: Option<String>,
    /// A `bytes` or a `str`, so it cannot change.
    source: Py<PyAny>,
    scheme: Scheme,
    /// In a receiver, the request's headers. They are not signed.
    #[pyo3(get)]
    headers: Option<Py<PyAny>>,
    /// With `database=`, the transaction that also records the event.
    #[pyo3(get)]
    db: Option<Py<PyAny>>,
    /// In an inbox, which attempt this is.
    #[pyo3(get)]
    attempt: Option<Py<PyAny>>,
    /// In an inbox, when the event was saved.
    #[pyo3(get)]
    received_at: Option<Py<PyAny>>,
    /// In an inbox, the scope that the event was saved under.
    #[pyo3(get)]
    scope: Option<Py<PyAny>>,
}

impl Delivery {
    /// `body` must be frozen, and the one that was checked.
    pub(crate) fn new(checked: &hookstamp::Delivery<'_>, body: &Body, scheme: &Scheme) -> Self {
        Self {
            id: checked.header_id().map(str::to_owned),
            timestamp: checked.timestamp(),
            secret_index: checked.secret_index(),
            ..Self::of(body.object().clone().unbind(), scheme.clone())
        }
    }

    pub(crate) fn with_headers(self, headers: Argument) -> Self {
        Self { headers: Some(headers.clone().unbind()), ..self }
    }

    fn of(source: Py<PyAny>, scheme: Scheme) -> Self {
        Self {
            id: None,
            timestamp: None,
            secret_index: 0,
            topic: None,
            source,
            scheme,
            headers: None,
            db: None,
            attempt: None,
            received_at: None,
            scope: None,
        }
    }

    /// The arguments of `_stored` that make the same event.
    fn event<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Self { id, timestamp, secret_index, .. } = self;
        (self._scheme_source(), self.body(py)?, id, self.topic(py)?, timestamp, secret_index)
            .into_pyobject(py)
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

    /// The provider's full name for the event, or None.
    #[getter]
    fn topic<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyString>>> {
        match &self.topic {
            Some(topic) => Ok(Some(PyString::new(py, topic))),
            None => self.event_type(py),
        }
    }

    /// What identifies the event in a duplicate store.
    #[getter]
    fn _key(&self, py: Python<'_>) -> PyResult<Option<String>> {
        let body = Body::borrow(self.source.bind(py))?;
        Ok(receipt::event_key_of(self.id.as_deref(), body.as_bytes()))
    }

    /// The scheme as `_stored` takes it.
    #[getter]
    fn _scheme_source(&self) -> String {
        arguments::scheme_source(&self.scheme)
    }

    /// Parses the body. Raises WebhookPayloadError if it is not JSON.
    fn json<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        json::parse(py, Body::borrow(self.source.bind(py))?.as_bytes())
    }

    /// A copy that also holds what is given.
    #[pyo3(signature = (*, headers=None, db=None, attempt=None, received_at=None, scope=None))]
    fn _with(
        &self,
        py: Python<'_>,
        headers: Option<Py<PyAny>>,
        db: Option<Py<PyAny>>,
        attempt: Option<Py<PyAny>>,
        received_at: Option<Py<PyAny>>,
        scope: Option<Py<PyAny>>,
    ) -> Self {
        let held = |value: &Option<Py<PyAny>>| value.as_ref().map(|value| value.clone_ref(py));
        Self {
            id: self.id.clone(),
            topic: self.topic.clone(),
            source: self.source.clone_ref(py),
            scheme: self.scheme.clone(),
            headers: headers.or_else(|| held(&self.headers)),
            db: db.or_else(|| held(&self.db)),
            attempt: attempt.or_else(|| held(&self.attempt)),
            received_at: received_at.or_else(|| held(&self.received_at)),
            scope: scope.or_else(|| held(&self.scope)),
            ..*self
        }
    }

    /// A delivery that was verified earlier, from an inbox's entry or a pickle.
    #[classmethod]
    #[pyo3(signature = (
        scheme, body, id, topic, timestamp=None, secret_index=0,
        attempt=None, received_at=None, scope=None,
    ))]
    #[allow(clippy::too_many_arguments)]
    fn _stored(
        _class: &Bound<'_, PyType>,
        scheme: Argument,
        body: Py<PyBytes>,
        id: Option<String>,
        topic: Option<String>,
        timestamp: Option<i64>,
        secret_index: usize,
        attempt: Option<Py<PyAny>>,
        received_at: Option<Py<PyAny>>,
        scope: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let bare = Self::of(body.into_any(), arguments::scheme(Some(scheme))?);
        Ok(Self { id, topic, timestamp, secret_index, attempt, received_at, scope, ..bare })
    }

    /// The headers stay behind, since they may hold credentials, and so does the transaction.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let arguments = self.event(py)?.add((&self.attempt, &self.received_at, &self.scope))?;
        (py.get_type::<Self>().getattr("_stored")?, arguments).into_pyobject(py)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let none = || "None".to_owned();
        Ok(format!(
            "<Delivery scheme={} id={} timestamp={} secret_index={} body={} bytes>",
            escape(self.scheme.name().as_bytes()),
            self.id.as_ref().map_or_else(none, |id| escape(id.as_bytes())),
            self.timestamp.map_or_else(none, |seconds| seconds.to_string()),
            self.secret_index,
            Body::borrow(self.source.bind(py))?.as_bytes().len(),
        ))
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        self.event(py)?.eq(other.event(py)?)
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        (self.timestamp, self.body(py)?).into_pyobject(py)?.hash()
    }

    /// A framework's headers can lead back to the request, and so to the delivery.
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        [&self.headers, &self.db, &self.attempt, &self.received_at, &self.scope]
            .into_iter()
            .try_for_each(|held| visit.call(held))
    }
}
