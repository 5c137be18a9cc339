//! The embedded store, and the ticket that any store works from.

use std::path::PathBuf;

use hookstamp::receipt::{self, ClaimState, Step};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arguments::Argument;
use crate::errors::{OrRaise, invalid_argument};

pub(crate) fn parse_step(py: Python<'_>, step: &str) -> PyResult<Step> {
    Step::parse(step).or_raise(py)
}

/// A store's reply, whether its client gives bytes or text.
pub(crate) fn reply_bytes(reply: Argument) -> PyResult<Vec<u8>> {
    match reply.cast::<PyBytes>() {
        Ok(bytes) => Ok(bytes.as_bytes().to_vec()),
        Err(_) => Ok(reply.str()?.to_string().into_bytes()),
    }
}

/// Checks a store's reply to a claim.
#[pyfunction]
pub(crate) fn claim_state(reply: Argument) -> PyResult<&'static str> {
    ClaimState::parse(&reply_bytes(reply)?).map(|state| state.as_str()).or_raise(reply.py())
}

/// One attempt's right to one event.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct Ticket(pub(crate) receipt::Ticket);

#[pymethods]
impl Ticket {
    #[getter]
    fn key(&self) -> String {
        self.0.key()
    }

    #[getter]
    fn token(&self) -> String {
        self.0.token()
    }

    #[getter]
    fn lease_ms(&self) -> u64 {
        self.0.lease_ms()
    }

    #[getter]
    fn retention_ms(&self) -> u64 {
        self.0.retention_ms()
    }

    /// Returns the script, the key and the arguments of a step's EVAL.
    fn redis(&self, py: Python<'_>, step: &str) -> PyResult<(&'static str, String, Vec<String>)> {
        let call = self.0.redis(parse_step(py, step)?);
        Ok((call.script, call.key, call.args))
    }
}

/// A failing step raises OSError.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct SqliteStore(hookstamp_store::SqliteStore);

#[pymethods]
impl SqliteStore {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let store = py.detach(|| hookstamp_store::SqliteStore::open(&path));
        store.map(Self).map_err(|error| invalid_argument(py, error.to_string()))
    }

    fn run(&self, py: Python<'_>, step: &str, ticket: &Ticket) -> PyResult<Option<&'static str>> {
        let step = parse_step(py, step)?;
        let state = py.detach(|| self.0.run(step, &ticket.0)).map_err(os_error)?;
        Ok(state.map(|state| state.as_str()))
    }

    /// Runs the steps in one transaction.
    fn run_all(
        &self,
        py: Python<'_>,
        steps: Vec<(String, Py<Ticket>)>,
    ) -> PyResult<Vec<Option<&'static str>>> {
        let steps = steps
            .iter()
            .map(|(step, ticket)| Ok((parse_step(py, step)?, ticket.get().0.clone())))
            .collect::<PyResult<Vec<_>>>()?;
        let states = py.detach(|| self.0.run_all(&steps)).map_err(os_error)?;
        Ok(states.into_iter().map(|state| state.map(|state| state.as_str())).collect())
    }
}

pub(crate) fn os_error(error: hookstamp_store::StoreError) -> PyErr {
    PyOSError::new_err(error.to_string())
}
