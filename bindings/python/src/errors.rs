//! The exception classes, and the one path from a core error to a raised exception.

use hookstamp::{Error, ErrorClass, ErrorCode};
use pyo3::exceptions::{PyAttributeError, PyException, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyTuple, PyType};
use pyo3::{PyTypeInfo, intern};

/// Made once for the process, so `except` still matches after the package is imported again.
struct Classes {
    base: Py<PyType>,
    verification: Py<PyType>,
    payload: Py<PyType>,
    config: Py<PyType>,
    body_not_raw: Py<PyType>,
    empty_secret: Py<PyType>,
    no_database: Py<PyType>,
}

fn classes(py: Python<'_>) -> PyResult<&'static Classes> {
    static CLASSES: PyOnceLock<Classes> = PyOnceLock::new();
    CLASSES.get_or_try_init(py, || {
        let base = define(
            py,
            "WebhookError",
            "Any failure. `code` is stable; the message names the cause and the fix.",
            &[&builtin::<PyException>(py)],
            None,
        )?;
        // The second bases are what standardwebhooks raises in the same situations.
        let verification = define(
            py,
            "WebhookVerificationError",
            "The request is not authentic, or not fresh.",
            &[&base],
            Some(ErrorCode::SignatureMismatch),
        )?;
        let payload = define(
            py,
            "WebhookPayloadError",
            "The request is authentic, but its body is not JSON.",
            &[&base, &builtin::<PyValueError>(py)],
            Some(ErrorCode::InvalidPayload),
        )?;
        let config = define(
            py,
            "WebhookConfigError",
            "The caller's mistake, not the sender's.",
            &[&base, &builtin::<PyRuntimeError>(py)],
            Some(ErrorCode::InvalidArgument),
        )?;
        let body_not_raw = define(
            py,
            "BodyNotRawError",
            "The body is a parsed object, not the bytes that were signed.",
            &[&config, &builtin::<PyTypeError>(py)],
            Some(ErrorCode::BodyNotRaw),
        )?;
        let empty_secret = define(
            py,
            "EmptyWebhookSecretError",
            "The secret is empty or missing.",
            &[&config],
            Some(ErrorCode::InvalidSecret),
        )?;
        // As an AttributeError it lets `hasattr` and `inspect.getmembers` pass over `db`.
        let no_database = define(
            py,
            "NoDatabaseError",
            "`delivery.db` was read, but no `database` was given.",
            &[&config, &builtin::<PyAttributeError>(py)],
            None,
        )?;
        Ok(Classes { base, verification, payload, config, body_not_raw, empty_secret, no_database })
    })
}

fn builtin<T: PyTypeInfo>(py: Python<'_>) -> Py<PyType> {
    py.get_type::<T>().unbind()
}

/// `code` is what an instance has when users raise the class themselves, as test doubles do.
fn define(
    py: Python<'_>,
    name: &str,
    doc: &str,
    bases: &[&Py<PyType>],
    code: Option<ErrorCode>,
) -> PyResult<Py<PyType>> {
    let members = PyDict::new(py);
    members.set_item("__module__", "hookstamp")?;
    members.set_item("__doc__", doc)?;
    members.set_item("code", code.unwrap_or(ErrorCode::InvalidArgument).as_str())?;
    members.set_item("skew", py.None())?;
    let class = py.get_type::<PyType>().call1((name, PyTuple::new(py, bases)?, members))?;
    Ok(class.cast_into::<PyType>()?.unbind())
}

pub(crate) fn add_classes(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let Classes { base, verification, payload, config, body_not_raw, empty_secret, no_database } =
        classes(module.py())?;
    for class in [base, verification, payload, config, body_not_raw, empty_secret, no_database] {
        module.add(class.bind(module.py()).name()?, class)?;
    }
    Ok(())
}

fn instantiate(
    py: Python<'_>,
    error: &Error,
    choose: impl FnOnce(&Classes) -> &Py<PyType>,
) -> PyErr {
    let build = || {
        let exception = choose(classes(py)?).bind(py).call1((error.message(),))?;
        exception.setattr(intern!(py, "code"), error.code().as_str())?;
        if let Some(skew) = error.skew() {
            exception.setattr(intern!(py, "skew"), skew)?;
        }
        Ok(PyErr::from_value(exception))
    };
    build().unwrap_or_else(|failure: PyErr| failure)
}

pub(crate) fn exception(py: Python<'_>, error: &Error) -> PyErr {
    instantiate(py, error, |classes| match (error.code(), error.code().class()) {
        (ErrorCode::BodyNotRaw, _) => &classes.body_not_raw,
        (_, ErrorClass::Verification) => &classes.verification,
        (_, ErrorClass::Payload) => &classes.payload,
        (_, ErrorClass::Config) => &classes.config,
    })
}

pub(crate) fn empty_secret(py: Python<'_>, error: &Error) -> PyErr {
    instantiate(py, error, |classes| &classes.empty_secret)
}

pub(crate) fn no_database(py: Python<'_>) -> PyErr {
    let fix = "delivery.db needs the database= option: pass it to webhook(...), or to Inbox(...) \
               for an inbox's handlers";
    instantiate(py, &Error::new(ErrorCode::InvalidArgument, fix), |classes| &classes.no_database)
}

pub(crate) fn invalid_argument(py: Python<'_>, message: impl Into<String>) -> PyErr {
    exception(py, &Error::new(ErrorCode::InvalidArgument, message.into()))
}

/// Says what `name` should have been. It names the value's type, never the value.
pub(crate) fn wrong_type(name: &str, wanted: &str, value: &Bound<'_, PyAny>) -> PyErr {
    invalid_argument(value.py(), format!("{name} must be {wanted}, not {}", type_name(value)))
}

pub(crate) fn type_name(value: &Bound<'_, PyAny>) -> String {
    value.get_type().name().map_or_else(|_| "object".to_owned(), |name| name.to_string())
}

/// Turns a core result into a Python one.
pub(crate) trait OrRaise<T> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T, Error> {
    #[inline]
    fn or_raise(self, py: Python<'_>) -> PyResult<T> {
        self.map_err(|error| exception(py, &error))
    }
}
