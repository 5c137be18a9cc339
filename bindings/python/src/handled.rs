//! The exactly-once transaction, as `hookstamp._database` drives it.

use std::sync::{Arc, LazyLock};
use std::time::Instant;

use hookstamp::handled::{self, Action, Report};
use hookstamp::sql::Dialect;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arguments::{Argument, text};
use crate::errors::OrRaise;
use crate::sql::{self, Statement};
use crate::store::Ticket;

/// Returns the SQL that makes the tables of `database=`, for "postgresql" or "sqlite".
#[pyfunction]
pub(crate) fn database_schema(dialect: Argument) -> PyResult<&'static str> {
    Dialect::parse(text("dialect", dialect)?).map(handled::schema).or_raise(dialect.py())
}

/// What a process remembers of one database.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct Upkeep(Arc<handled::Upkeep>);

/// An action's name and its argument.
type Step<'py> = PyResult<Bound<'py, PyTuple>>;

#[pymethods]
impl Upkeep {
    #[new]
    fn new() -> Self {
        Self(Arc::default())
    }

    /// Returns a transaction and its first action.
    fn start<'py>(
        &self,
        py: Python<'py>,
        ticket: Option<&Ticket>,
    ) -> PyResult<(Transaction, Bound<'py, PyTuple>)> {
        let ticket = ticket.map(|Ticket(ticket)| (ticket.digest(), ticket.retention_ms()));
        let (started, action) =
            handled::Transaction::start(&self.0, ticket, now_ms()).or_raise(py)?;
        Ok((Transaction(started), step(py, action)?))
    }
}

/// Each method reports on an action, and returns the next.
#[pyclass(module = "hookstamp._native")]
pub(crate) struct Transaction(handled::Transaction);

#[pymethods]
impl Transaction {
    fn connected<'py>(&mut self, py: Python<'py>, dialect: &str) -> Step<'py> {
        self.advance(py, Report::Connected(Dialect::parse(dialect).or_raise(py)?))
    }

    fn replied<'py>(&mut self, rows: &Bound<'py, PyAny>) -> Step<'py> {
        self.advance(rows.py(), Report::Rows(&sql::rows(rows)?))
    }

    fn handled<'py>(&mut self, py: Python<'py>, succeeded: bool) -> Step<'py> {
        self.advance(py, Report::Handled(succeeded))
    }

    fn failed<'py>(&mut self, py: Python<'py>, code: Option<&str>, message: &str) -> Step<'py> {
        self.advance(py, Report::Failed { code, message })
    }
}

impl Transaction {
    fn advance<'py>(&mut self, py: Python<'py>, report: Report<'_>) -> Step<'py> {
        step(py, self.0.advance(report, now_ms()))
    }
}

fn step(py: Python<'_>, action: Action) -> Step<'_> {
    let seconds = |milliseconds: u32| f64::from(milliseconds) / 1000.0;
    match action {
        Action::Connect { after_ms, within_ms } => {
            (intern!(py, "connect"), (seconds(after_ms), seconds(within_ms))).into_pyobject(py)
        }
        Action::Begin(first) => (intern!(py, "begin"), Statement(first)).into_pyobject(py),
        Action::Run(next) => (intern!(py, "run"), Statement(next)).into_pyobject(py),
        Action::Handle => (intern!(py, "handle"), py.None()).into_pyobject(py),
        Action::Commit(last) => (intern!(py, "commit"), last.map(Statement)).into_pyobject(py),
        Action::Rollback => (intern!(py, "rollback"), py.None()).into_pyobject(py),
        Action::End(ending, note) => {
            (intern!(py, "end"), (ending.as_str(), note)).into_pyobject(py)
        }
    }
}

fn now_ms() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_millis() as u64
}
