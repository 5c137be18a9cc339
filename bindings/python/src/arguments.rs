//! Plain arguments. They arrive untyped, so that a wrong one raises our error and not pyo3's.

use hookstamp::{Scheme, unix_seconds};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDateTime, PyDelta, PyDict, PyFloat, PyInt, PyString};

use crate::errors::{OrRaise, invalid_argument, wrong_type};

pub(crate) type Argument<'a, 'py> = &'a Bound<'py, PyAny>;

pub(crate) fn text<'a>(name: &str, value: Argument<'a, '_>) -> PyResult<&'a str> {
    let string = value.cast::<PyString>().map_err(|_| wrong_type(name, "a str", value))?;
    string.to_str().map_err(|_| {
        invalid_argument(value.py(), format!("{name} holds a lone surrogate, so it is not text"))
    })
}

#[inline]
pub(crate) fn optional_text<'a>(
    name: &str,
    value: Option<Argument<'a, '_>>,
) -> PyResult<Option<&'a str>> {
    value.map(|value| text(name, value)).transpose()
}

pub(crate) fn count(name: &str, value: Argument) -> PyResult<usize> {
    if !value.is_instance_of::<PyInt>() || value.is_instance_of::<PyBool>() {
        return Err(wrong_type(name, "an int", value));
    }
    value.extract().map_err(|_| {
        invalid_argument(value.py(), format!("{name} must be from 0 to {}", usize::MAX))
    })
}

fn number(name: &str, wanted: &str, value: Argument) -> PyResult<f64> {
    if value.is_instance_of::<PyBool>() {
        return Err(wrong_type(name, wanted, value));
    }
    value.extract().map_err(|_| match value.is_instance_of::<PyInt>() {
        true => invalid_argument(value.py(), format!("{name} is out of range")),
        false => wrong_type(name, wanted, value),
    })
}

/// Checked before the `datetime` types, which would import that module.
fn is_number(value: Argument) -> bool {
    value.is_instance_of::<PyInt>() || value.is_instance_of::<PyFloat>()
}

/// A length of time in seconds, from a number or a `timedelta`.
pub(crate) fn duration(name: &str, value: Argument) -> PyResult<f64> {
    if !is_number(value) && value.is_instance_of::<PyDelta>() {
        return value.call_method0(intern!(value.py(), "total_seconds"))?.extract();
    }
    number(name, "seconds or a timedelta", value)
}

/// Unix seconds, from a number or an aware `datetime`.
pub(crate) fn instant(name: &str, value: Argument) -> PyResult<i64> {
    let py = value.py();
    if is_number(value) || !value.is_instance_of::<PyDateTime>() {
        return unix_seconds(number(name, "Unix seconds or an aware datetime", value)?)
            .or_raise(py);
    }
    if value.call_method0(intern!(py, "utcoffset"))?.is_none() {
        return Err(invalid_argument(
            py,
            format!(
                "{name} is a naive datetime, which could be any of several instants: \
                 give it a time zone, as in datetime.now(UTC)"
            ),
        ));
    }
    unix_seconds(value.call_method0(intern!(py, "timestamp"))?.extract()?).or_raise(py)
}

#[inline]
pub(crate) fn instant_or_now(py: Python<'_>, name: &str, value: Option<Argument>) -> PyResult<i64> {
    value.map_or_else(|| Ok(clock(py)? as i64), |value| instant(name, value))
}

/// Asks `time.time`, not the system, so that tests which freeze Python's clock freeze ours.
#[inline]
pub(crate) fn clock(py: Python<'_>) -> PyResult<f64> {
    static TIME: PyOnceLock<Py<PyDict>> = PyOnceLock::new();
    let members =
        TIME.get_or_try_init(py, || py.import("time").map(|time| time.dict().unbind()))?;
    members.bind(py).as_any().get_item(intern!(py, "time"))?.call0()?.extract()
}

/// A scheme from its name, or from a description given as a dict or as JSON text.
pub(crate) fn scheme(value: Option<Argument>) -> PyResult<Scheme> {
    let Some(value) = value else { return Ok(Scheme::default()) };
    let py = value.py();
    if value.is_instance_of::<PyDict>() {
        let json = py.import("json")?.call_method1("dumps", (value,)).map_err(|_| {
            invalid_argument(py, "a scheme description may hold only what JSON can hold")
        })?;
        return Scheme::from_json(text("scheme", &json)?).or_raise(py);
    }
    if !value.is_instance_of::<PyString>() {
        return Err(wrong_type("scheme", "a name or a description", value));
    }
    let name_or_json = text("scheme", value)?;
    match name_or_json.contains('{') {
        true => Scheme::from_json(name_or_json).or_raise(py),
        false => Scheme::named(name_or_json).or_raise(py),
    }
}

/// The text from which [`scheme`] builds the same scheme again, for pickles.
pub(crate) fn scheme_source(scheme: &Scheme) -> String {
    let json = scheme.to_json();
    match Scheme::named(scheme.name()) {
        Ok(built_in) if built_in.to_json() == json => scheme.name().to_owned(),
        _ => json,
    }
}
