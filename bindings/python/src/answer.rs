//! Responses that need no handler, and the reasons why a body is not read.

use hookstamp::receipt::{self, Level, Log};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::webhook::Webhook;

/// A level of the `logging` module and the message, unless the line is not to be written.
pub(crate) fn log_record(log: &Log) -> Option<(u8, &str)> {
    let level = match log.level {
        Level::Off => return None,
        Level::Info => 20,
        Level::Warning => 30,
        Level::Error => 40,
    };
    Some((level, &log.message))
}

/// A whole response.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct Answer(pub(crate) receipt::Answer);

#[pymethods]
impl Answer {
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
    fn log(&self) -> Option<(u8, &str)> {
        log_record(&self.0.log)
    }

    #[getter]
    fn verification_token(&self) -> Option<&str> {
        self.0.verification_token.as_deref()
    }
}

/// Why a request cannot be verified at all.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct Refusal(pub(crate) receipt::Refusal);

#[pymethods]
impl Refusal {
    #[classattr]
    const UNKNOWN_TENANT: Self = Self(receipt::Refusal::UnknownTenant);
    #[classattr]
    const INCOMPLETE: Self = Self(receipt::Refusal::Incomplete);
    #[classattr]
    const TIMED_OUT: Self = Self(receipt::Refusal::TimedOut);

    #[staticmethod]
    fn consumed(fix: String) -> Self {
        Self(receipt::Refusal::Consumed(fix))
    }
}

/// One body's share of the memory that unverified bodies may hold, until it is dropped.
#[pyclass(module = "hookstamp._native")]
pub(crate) struct Allowance(receipt::Allowance);

#[pymethods]
impl Allowance {
    #[new]
    fn new(py: Python<'_>, webhook: &Webhook) -> PyResult<Self> {
        Ok(Self(receipt::Allowance::new(&webhook.keyed(py)?.verifier)))
    }

    /// Returns None if the body may be this long.
    fn hold(&mut self, length: usize) -> Option<Refusal> {
        self.0.hold(length).err().map(Refusal)
    }
}
