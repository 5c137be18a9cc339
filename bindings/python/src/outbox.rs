//! The outbox's statements, which `hookstamp.client.enqueue` runs.

use hookstamp::outbox::{self, Entry};
use pyo3::prelude::*;

use crate::arguments::{Argument, text};
use crate::errors::OrRaise;
use crate::sql::{self, Statement};

/// Returns the SQL that makes `hookstamp_outbox`, for those who migrate by hand.
#[pyfunction]
pub(crate) fn outbox_schema() -> &'static str {
    outbox::SCHEMA
}

/// Returns the statement that looks for the table.
#[pyfunction]
pub(crate) fn outbox_probe() -> Statement {
    Statement(outbox::probe())
}

/// Returns what must run before the insert, given the probe's rows.
#[pyfunction]
pub(crate) fn outbox_preparation(rows: &Bound<'_, PyAny>) -> PyResult<Option<Statement>> {
    Ok(outbox::preparation(&sql::rows(rows)?).or_raise(rows.py())?.map(Statement))
}

/// Checks an event, and returns the statement that writes it.
#[pyfunction]
pub(crate) fn outbox_insert(
    tenant: Argument,
    mode: Argument,
    event_type: Argument,
    data: &str,
    id: Option<Argument>,
) -> PyResult<Statement> {
    let entry = Entry {
        tenant: text("tenant", tenant)?,
        mode: text("mode", mode)?,
        event_type: text("type", event_type)?,
        data,
        id: id.map(|id| text("id", id)).transpose()?,
    };
    entry.insert().map(Statement).or_raise(tenant.py())
}
