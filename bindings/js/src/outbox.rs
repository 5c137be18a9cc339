//! The outbox's statements, which `node/src/client/outbox.ts` runs.

use hookstamp::outbox::{self, Entry};
use hookstamp::sql::Dialect::Postgres;
use hookstamp_js_export::export;

use crate::error::Result;
use crate::sql::{Rows, Statement, read_rows};

#[export]
pub fn outbox_schema() -> String {
    outbox::SCHEMA.to_owned()
}

/// The statement that looks for the table.
#[export]
pub fn outbox_probe() -> Statement {
    Statement::of(outbox::probe(), Postgres)
}

/// What must run before the insert, given the probe's rows.
#[export]
pub fn outbox_preparation(rows: Rows) -> Result<Option<Statement>> {
    Ok(outbox::preparation(&read_rows(rows))?.map(|it| Statement::of(it, Postgres)))
}

/// Checks an event, and gives the statement that writes it.
#[export]
pub fn outbox_insert(
    tenant: String,
    mode: String,
    event_type: String,
    data: String,
    id: Option<String>,
) -> Result<Statement> {
    let (tenant, mode, event_type, data) = (&*tenant, &*mode, &*event_type, &*data);
    let entry = Entry { tenant, mode, event_type, data, id: id.as_deref() };
    Ok(Statement::of(entry.insert()?, Postgres))
}
