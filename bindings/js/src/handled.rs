//! The exactly-once transaction, which `node/src/database/transaction.ts` drives. Each `now` is in
//! milliseconds, on a steady clock.

use std::sync::Arc;

use hookstamp::handled::{self, Action, Report};
use hookstamp::sql::Dialect;
use hookstamp_js_export::{export, record};

use crate::error::Result;
use crate::sql::{Rows, Statement, read_rows};
use crate::ticket::Ticket;

#[export]
pub fn database_schema(dialect: String) -> Result<String> {
    Ok(handled::schema(Dialect::parse(&dialect)?).to_owned())
}

/// What a process remembers of one database.
#[export]
#[derive(Debug)]
pub struct Upkeep {
    upkeep: Arc<handled::Upkeep>,
    dialect: Dialect,
}

impl Upkeep {
    fn transaction(&self, ticket: Option<(&[u8], u64)>, now: f64) -> Result<Transaction> {
        let (machine, action) = handled::Transaction::start(&self.upkeep, ticket, now as u64)?;
        Ok(Transaction { machine, action, dialect: self.dialect })
    }
}

#[export]
impl Upkeep {
    pub fn new(dialect: String) -> Result<Self> {
        Ok(Self { upkeep: Arc::default(), dialect: Dialect::parse(&dialect)? })
    }

    pub fn start(&self, ticket: &Ticket, now: f64) -> Result<Transaction> {
        let ticket = ticket.as_ref();
        self.transaction(Some((ticket.digest(), ticket.retention_ms())), now)
    }

    pub fn start_keyless(&self, now: f64) -> Result<Transaction> {
        self.transaction(None, now)
    }
}

/// The pause before taking a connection, and how long to wait for one.
#[record]
#[derive(Debug)]
pub struct Waits {
    pub after_ms: u32,
    pub within_ms: u32,
}

#[record]
#[derive(Debug)]
pub struct Ending {
    /// `committed`, `done`, `busy`, `rolled_back` or `down`.
    pub kind: String,
    /// What went wrong, unless the handler chose to fail. After a commit, a warning.
    pub detail: Option<String>,
}

/// Take its `action`, report how that went, and go on until it has an `ending`.
#[export]
#[derive(Debug)]
pub struct Transaction {
    machine: handled::Transaction,
    action: Action,
    dialect: Dialect,
}

impl Transaction {
    fn advance(&mut self, report: Report<'_>, now: f64) {
        self.action = self.machine.advance(report, now as u64);
    }
}

#[export]
impl Transaction {
    pub fn action(&self) -> String {
        let name = match self.action {
            Action::Connect { .. } => "connect",
            Action::Begin(_) => "begin",
            Action::Run(_) => "run",
            Action::Handle => "handle",
            Action::Commit(_) => "commit",
            Action::Rollback => "rollback",
            Action::End(..) => "end",
        };
        name.to_owned()
    }

    pub fn waits(&self) -> Option<Waits> {
        let Action::Connect { after_ms, within_ms } = self.action else { return None };
        Some(Waits { after_ms, within_ms })
    }

    pub fn statement(&self) -> Option<Statement> {
        let (Action::Begin(it) | Action::Run(it) | Action::Commit(Some(it))) = &self.action else {
            return None;
        };
        Some(Statement::of(it.clone(), self.dialect))
    }

    pub fn ending(&self) -> Option<Ending> {
        let Action::End(ending, detail) = &self.action else { return None };
        Some(Ending { kind: ending.as_str().to_owned(), detail: detail.clone() })
    }

    pub fn connected(&mut self, now: f64) {
        self.advance(Report::Connected(self.dialect), now);
    }

    pub fn replied(&mut self, rows: Rows, now: f64) {
        self.advance(Report::Rows(&read_rows(rows)), now);
    }

    pub fn handled(&mut self, succeeded: bool, now: f64) {
        self.advance(Report::Handled(succeeded), now);
    }

    pub fn failed(&mut self, code: Option<String>, message: String, now: f64) {
        self.advance(Report::Failed { code: code.as_deref(), message: &message }, now);
    }
}
