//! What a successful check returns.

use std::borrow::Cow;

use hookstamp::{Event, Scheme, escape, inbox};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString, PyTuple, PyType};
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit};

use crate::arguments::{self, Argument};
use crate::body::Body;
use crate::errors::{OrRaise, no_database};
use crate::inbox::entry;
use crate::json;

/// An authentic, fresh request. Its body is parsed only when asked for.
#[pyclass(frozen, weakref, module = "hookstamp")]
#[derive(Debug)]
pub(crate) struct Delivery {
    /// The id in the signed header.
    header_id: Option<String>,
    /// The unsigned headers that the topic and the key rest on, as they were when it was verified.
    event_headers: Vec<(String, Vec<u8>)>,
    /// What an inbox stored, which its body alone may not give.
    stored: Option<Stored>,
    /// When it was signed, in Unix seconds, or None if the scheme signs no time.
    #[pyo3(get)]
    timestamp: Option<i64>,
    /// The position of the secret that matched.
    #[pyo3(get)]
    secret_index: usize,
    /// A `bytes` or a `str`, so it cannot change.
    source: Py<PyAny>,
    scheme: Scheme,
    /// In a receiver, the request's headers. They are not signed.
    #[pyo3(get)]
    headers: Option<Py<PyAny>>,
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
    /// In an inbox, the route's parameters.
    #[pyo3(get)]
    params: Option<Py<PyAny>>,
    /// In an inbox, the request's query as it was sent, without credentials.
    #[pyo3(get)]
    query: Option<String>,
}

#[derive(Clone, Debug, FromPyObject, IntoPyObject, IntoPyObjectRef)]
#[pyo3(from_item_all)]
struct Stored {
    id: Option<String>,
    event_type: Option<String>,
    topic: Option<String>,
}

impl Delivery {
    /// `body` must be frozen, and the one that was checked.
    pub(crate) fn new(checked: &hookstamp::Delivery<'_>, body: &Body, scheme: &Scheme) -> Self {
        Self {
            header_id: checked.header_id().map(str::to_owned),
            event_headers: (checked.event_headers())
                .map(|(name, value)| (name.to_owned(), value.to_vec()))
                .collect(),
            timestamp: checked.timestamp(),
            secret_index: checked.secret_index(),
            ..Self::of(body.object().clone().unbind(), scheme.clone())
        }
    }

    /// The delivery in an inbox's entry.
    pub(crate) fn of_entry(py: Python<'_>, entry: &inbox::Entry) -> PyResult<Self> {
        let request = entry.stored().or_raise(py)?;
        let inbox::Entry { id, event_type, topic, .. } = entry;
        let body = PyBytes::new(py, &entry.body).into_any().unbind();
        let bare = Self::of(body, request.scheme().or_raise(py)?);
        Ok(Self {
            stored: Some(Stored {
                id: id.clone(),
                event_type: event_type.clone(),
                topic: topic.clone(),
            }),
            timestamp: request.timestamp,
            secret_index: request.secret_index,
            headers: Some(entry::headers(py, &request)?.unbind()),
            attempt: Some(entry.attempts.into_py_any(py)?),
            received_at: Some(entry::datetime(py, entry.received_at)?.unbind()),
            scope: entry.scope.as_deref().map(|scope| scope.into_py_any(py)).transpose()?,
            params: Some(entry::params(py, &request)?.unbind()),
            query: Some(request.query),
            ..bare
        })
    }

    /// What an inbox's route needs of the check: the signed id, the time and the secret's position.
    pub(crate) fn signed(&self) -> (Option<&str>, Option<i64>, usize) {
        (self.header_id.as_deref(), self.timestamp, self.secret_index)
    }

    pub(crate) fn with_headers(self, headers: Argument) -> Self {
        Self { headers: Some(headers.clone().unbind()), ..self }
    }

    fn of(source: Py<PyAny>, scheme: Scheme) -> Self {
        Self {
            header_id: None,
            event_headers: Vec::new(),
            stored: None,
            timestamp: None,
            secret_index: 0,
            source,
            scheme,
            headers: None,
            db: None,
            attempt: None,
            received_at: None,
            scope: None,
            params: None,
            query: None,
        }
    }

    /// Scans the body for one of the event's names.
    fn read<'py>(
        &self,
        py: Python<'py>,
        name: impl for<'a> FnOnce(&Event<'a>) -> Option<Cow<'a, str>>,
    ) -> PyResult<Text<'py>> {
        let body = Body::borrow(self.source.bind(py))?;
        let event =
            self.scheme.event(self.header_id.as_deref(), body.as_bytes(), &self.event_headers);
        Ok(name(&event).map(|name| PyString::new(py, &name)))
    }

    /// The arguments of `_restore` that make the same event.
    fn fields<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Self { header_id, timestamp, secret_index, event_headers, stored, .. } = self;
        let (body, scheme) = (self.body(py)?, arguments::scheme_source(&self.scheme));
        (header_id, timestamp, secret_index, body, scheme, event_headers, stored).into_pyobject(py)
    }
}

type Text<'py> = Option<Bound<'py, PyString>>;

#[pymethods]
impl Delivery {
    /// The bytes that were signed.
    #[getter]
    pub(crate) fn body<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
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

    /// The provider's id for the event, if it is signed, or None.
    #[getter]
    fn id<'py>(&self, py: Python<'py>) -> PyResult<Text<'py>> {
        match &self.stored {
            Some(Stored { id, .. }) => Ok(id.as_ref().map(|id| PyString::new(py, id))),
            None => self.read(py, |event| event.id()),
        }
    }

    /// The event's type, found without parsing the rest of the body, or None.
    #[getter]
    fn event_type<'py>(&self, py: Python<'py>) -> PyResult<Text<'py>> {
        match &self.stored {
            Some(Stored { event_type: Some(name), .. }) => Ok(Some(PyString::new(py, name))),
            _ => self.read(py, |event| event.event_type()),
        }
    }

    /// The provider's full name for the event, or None. It may rest on an unsigned header.
    #[getter]
    fn topic<'py>(&self, py: Python<'py>) -> PyResult<Text<'py>> {
        match &self.stored {
            Some(Stored { topic, .. }) => Ok(topic.as_ref().map(|name| PyString::new(py, name))),
            None => self.read(py, |event| event.topic()),
        }
    }

    /// With `database=`, the transaction that also records the event. Without, it raises.
    #[getter]
    fn db(&self, py: Python<'_>) -> PyResult<&Py<PyAny>> {
        self.db.as_ref().ok_or_else(|| no_database(py))
    }

    /// What identifies the event in a duplicate store. An inbox's entry has been through one.
    #[getter]
    fn _key<'py>(&self, py: Python<'py>) -> PyResult<Text<'py>> {
        match self.stored {
            Some(_) => Ok(None),
            None => self.read(py, |event| event.key().map(Cow::from)),
        }
    }

    /// Parses the body, or its form's payload. Raises WebhookPayloadError if that is not JSON.
    pub(crate) fn json<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        json::parse(py, &self.scheme.payload(Body::borrow(self.source.bind(py))?.as_bytes()))
    }

    /// A copy that also holds the transaction.
    #[pyo3(signature = (*, db))]
    fn _with(&self, py: Python<'_>, db: Py<PyAny>) -> Self {
        let held = |value: &Option<Py<PyAny>>| value.as_ref().map(|value| value.clone_ref(py));
        Self {
            header_id: self.header_id.clone(),
            event_headers: self.event_headers.clone(),
            stored: self.stored.clone(),
            source: self.source.clone_ref(py),
            scheme: self.scheme.clone(),
            headers: held(&self.headers),
            db: Some(db),
            attempt: held(&self.attempt),
            received_at: held(&self.received_at),
            scope: held(&self.scope),
            params: held(&self.params),
            query: self.query.clone(),
            ..*self
        }
    }

    /// The delivery in a pickle.
    #[classmethod]
    #[pyo3(signature = (
        header_id, timestamp, secret_index, body, scheme,
        event_headers=Vec::new(), stored=None, attempt=None, received_at=None, scope=None,
        params=None, query=None,
    ))]
    #[allow(clippy::too_many_arguments)]
    fn _restore(
        _class: &Bound<'_, PyType>,
        header_id: Option<String>,
        timestamp: Option<i64>,
        secret_index: usize,
        body: Py<PyBytes>,
        scheme: Argument,
        event_headers: Vec<(String, Vec<u8>)>,
        stored: Option<Stored>,
        attempt: Option<Py<PyAny>>,
        received_at: Option<Py<PyAny>>,
        scope: Option<Py<PyAny>>,
        params: Option<Py<PyAny>>,
        query: Option<String>,
    ) -> PyResult<Self> {
        let bare = Self::of(body.into_any(), arguments::scheme(Some(scheme))?);
        let event = Self { header_id, timestamp, secret_index, event_headers, stored, ..bare };
        Ok(Self { attempt, received_at, scope, params, query, ..event })
    }

    /// The headers stay behind, since they may hold credentials, and so does the transaction.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Self { attempt, received_at, scope, params, query, .. } = self;
        let arguments = self.fields(py)?.add((attempt, received_at, scope, params, query))?;
        (py.get_type::<Self>().getattr("_restore")?, arguments).into_pyobject(py)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let none = || "None".to_owned();
        Ok(format!(
            "<Delivery scheme={} id={} timestamp={} secret_index={} body={} bytes>",
            escape(self.scheme.name().as_bytes()),
            self.id(py)?.map_or_else(none, |id| escape(id.to_string().as_bytes())),
            self.timestamp.map_or_else(none, |seconds| seconds.to_string()),
            self.secret_index,
            Body::borrow(self.source.bind(py))?.as_bytes().len(),
        ))
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        self.fields(py)?.eq(other.fields(py)?)
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        (&self.header_id, self.timestamp, self.body(py)?).into_pyobject(py)?.hash()
    }

    /// A framework's headers can lead back to the request, and so to the delivery.
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        [&self.headers, &self.db, &self.attempt, &self.received_at, &self.scope, &self.params]
            .into_iter()
            .try_for_each(|held| visit.call(held))
    }
}
