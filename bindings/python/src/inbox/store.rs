//! Queries, their rows, and the SQLite file that can run them.

use std::collections::HashMap;
use std::mem::take;
use std::path::PathBuf;

use hookstamp::inbox::{self, postgres, read};
use hookstamp::sql::{self, Row};
use hookstamp_store::SqliteInbox;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use super::{Entries, Entry};
use crate::arguments::{Argument, count};
use crate::errors::{OrRaise, invalid_argument};
use crate::sql::Statement;
use crate::store::os_error;

/// One operation on an inbox's store.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct Query(pub(super) inbox::Query);

#[pymethods]
impl Query {
    #[classattr]
    const CHANNEL: &str = postgres::CHANNEL;
    #[classattr]
    const NOTIFY_EVERY_SECONDS: f64 = postgres::NOTIFY_EVERY_MS as f64 / 1000.0;

    /// The statements that set up PostgreSQL and wake its workers, by name.
    #[staticmethod]
    fn upkeep() -> HashMap<&'static str, Statement> {
        let texts = [
            ("create", postgres::CREATE.as_str()),
            ("version", postgres::VERSION),
            ("notify", postgres::NOTIFY),
        ];
        texts.map(|(name, text)| (name, Statement(sql::Statement::new(text, Vec::new())))).into()
    }

    #[staticmethod]
    fn save(mut requests: Vec<PyRefMut<'_, Entries>>) -> Self {
        Self(inbox::Query::save(requests.iter_mut().flat_map(|it| take(&mut it.0)).collect()))
    }

    /// Whether it may give workers something to do.
    #[getter]
    fn is_news(&self) -> bool {
        self.0.is_promised()
    }

    fn postgres(&self) -> Statement {
        Statement(self.0.postgres())
    }
}

/// What a query gave. It can be read once.
#[pyclass(module = "hookstamp._native")]
pub(crate) struct Rows(pub(super) Vec<Row>);

#[pymethods]
impl Rows {
    #[new]
    fn new(fetched: Argument) -> PyResult<Self> {
        crate::sql::rows(fetched).map(Self)
    }

    fn check_version(&self, py: Python<'_>) -> PyResult<()> {
        postgres::check_version(&self.0).or_raise(py)
    }

    fn counts<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let counts = read::counts(take(&mut self.0)).or_raise(py)?;
        counts.map(|(status, count)| (status.as_str(), count)).into_py_dict(py).map(Bound::into_any)
    }

    fn lag(&mut self, py: Python<'_>) -> PyResult<f64> {
        read::lag(take(&mut self.0)).or_raise(py)
    }

    fn entries(&mut self, py: Python<'_>) -> PyResult<Vec<Entry>> {
        Ok(read::entries(take(&mut self.0)).or_raise(py)?.into_iter().map(Entry).collect())
    }
}

/// Which entries are meant.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct Filter(pub(super) inbox::Filter);

#[pymethods]
impl Filter {
    fn counts(&self) -> Query {
        Query(inbox::Query::counts(self.0.clone()))
    }

    fn lag(&self) -> Query {
        Query(inbox::Query::lag(self.0.clone()))
    }

    fn list(&self, py: Python<'_>, limit: Option<Argument>) -> PyResult<Query> {
        let limit = limit.map(|limit| count("limit", limit)).transpose()?;
        let limit = limit.map(|limit| limit.try_into().unwrap_or(u32::MAX));
        inbox::Query::list(self.0.clone(), limit).map(Query).or_raise(py)
    }

    fn retry(&self, py: Python<'_>) -> PyResult<Bulk> {
        inbox::Bulk::retry(self.0.clone()).map(Bulk).or_raise(py)
    }

    fn delete(&self, py: Python<'_>) -> PyResult<Bulk> {
        inbox::Bulk::delete(self.0.clone()).map(Bulk).or_raise(py)
    }
}

/// A retry or a deletion, a page at a time.
#[pyclass(module = "hookstamp._native")]
pub(crate) struct Bulk(inbox::Bulk);

#[pymethods]
impl Bulk {
    fn query(&self) -> Option<Query> {
        self.0.query().map(Query)
    }

    fn replied(&mut self, py: Python<'_>, rows: &mut Rows) -> PyResult<()> {
        self.0.replied(take(&mut rows.0)).or_raise(py)
    }

    #[getter]
    fn changed(&self) -> u64 {
        self.0.changed()
    }
}

/// An inbox's SQLite file. A failure raises OSError.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct InboxFile(pub(super) SqliteInbox);

#[pymethods]
impl InboxFile {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let file = py.detach(|| SqliteInbox::open(&path));
        file.map(Self).map_err(|error| invalid_argument(py, error.to_string()))
    }

    /// Threads that call it together share a commit.
    fn save(&self, py: Python<'_>, mut entries: PyRefMut<'_, Entries>) -> PyResult<()> {
        let entries = take(&mut entries.0);
        py.detach(|| self.0.save(entries)).map_err(os_error)
    }

    fn run(&self, py: Python<'_>, query: &Query) -> PyResult<Rows> {
        py.detach(|| self.0.run(&query.0)).map(Rows).map_err(os_error)
    }
}
