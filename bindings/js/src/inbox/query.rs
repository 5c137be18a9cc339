//! Queries, their replies, and the entries in them.

use std::borrow::Cow;
use std::mem::take;

use hookstamp::inbox::{Bulk, Entry, Filter, Query, postgres, read};
use hookstamp::sql::{Dialect, Row};
use hookstamp_js_export::{export, record};

use crate::error::{Result, must_be};
use crate::schemes;
use crate::sql::{Argument, Rows, Statement, read_rows};
use crate::values::{Uint8Array, count, to_js};

/// What sets up PostgreSQL, and wakes its workers.
#[record]
#[derive(Debug)]
pub struct InboxUpkeep {
    pub create: String,
    pub version: String,
    pub notify: String,
    pub channel: String,
    pub notify_every_ms: f64,
}

#[export]
pub fn inbox_upkeep() -> InboxUpkeep {
    InboxUpkeep {
        create: postgres::CREATE.clone(),
        version: postgres::VERSION.to_owned(),
        notify: postgres::NOTIFY.to_owned(),
        channel: postgres::CHANNEL.to_owned(),
        notify_every_ms: postgres::NOTIFY_EVERY_MS as f64,
    }
}

/// One operation on an inbox's store. It can be run once.
#[export]
#[derive(Debug)]
pub struct InboxQuery {
    query: Option<Query>,
    statement: Option<Statement>,
}

impl From<Query> for InboxQuery {
    fn from(query: Query) -> Self {
        Self { query: Some(query), statement: None }
    }
}

impl InboxQuery {
    pub fn take(&mut self) -> Option<Query> {
        self.query.take()
    }
}

#[export]
impl InboxQuery {
    /// Whether it may give workers something to do.
    pub fn is_news(&self) -> bool {
        self.query.as_ref().is_some_and(Query::is_promised)
    }

    /// The statement for PostgreSQL. Take its values next.
    pub fn take_text(&mut self) -> Result<String> {
        let query = self.take().ok_or_else(|| must_be("a query", "run only once"))?;
        Ok(self.statement.insert(Statement::of(query.postgres(), Dialect::Postgres)).text())
    }

    pub fn take_values(&mut self) -> Vec<Argument> {
        self.statement.take().map(|statement| statement.values()).unwrap_or_default()
    }
}

#[record]
#[derive(Debug)]
pub struct Counts {
    pub waiting: f64,
    pub running: f64,
    pub done: f64,
    pub dead: f64,
    pub ignored: f64,
}

/// What a query gave. It can be read once.
#[export]
#[derive(Debug)]
pub struct InboxReply(pub(super) Vec<Row>);

impl From<Vec<Row>> for InboxReply {
    fn from(rows: Vec<Row>) -> Self {
        Self(rows)
    }
}

#[export]
impl InboxReply {
    pub fn new(rows: Rows) -> Self {
        Self(read_rows(rows))
    }

    pub fn check_version(&self) -> Result<()> {
        Ok(postgres::check_version(&self.0)?)
    }

    pub fn counts(&mut self) -> Result<Counts> {
        let [waiting, running, done, dead, ignored] =
            read::counts(take(&mut self.0))?.map(|(_, count)| count as f64);
        Ok(Counts { waiting, running, done, dead, ignored })
    }

    pub fn lag(&mut self) -> Result<f64> {
        Ok(read::lag(take(&mut self.0))?)
    }

    pub fn entries(&mut self) -> Result<Vec<InboxEntry>> {
        Ok(read::entries(take(&mut self.0))?.into_iter().map(InboxEntry).collect())
    }
}

#[export]
#[derive(Debug)]
pub struct InboxEntry(pub(super) Entry);

#[export]
impl InboxEntry {
    /// Everything but the body, as JSON.
    pub fn facts(&self) -> Result<String> {
        Ok(self.0.facts()?)
    }

    pub fn take_body(&mut self) -> Uint8Array {
        to_js(&take(&mut self.0.body))
    }
}

/// An entry's JSON, if that is a form's field and not the whole body.
#[export]
pub fn stored_form_payload(scheme: String, body: &[u8]) -> Result<Option<Uint8Array>> {
    Ok(match schemes::parse(&scheme)?.payload(body) {
        Cow::Borrowed(_) => None,
        Cow::Owned(json) => Some(to_js(&json)),
    })
}

/// Which entries are meant.
#[export]
#[derive(Debug)]
pub struct InboxFilter(pub(super) Filter);

#[export]
impl InboxFilter {
    pub fn counts(&self) -> InboxQuery {
        Query::counts(self.0.clone()).into()
    }

    pub fn lag(&self) -> InboxQuery {
        Query::lag(self.0.clone()).into()
    }

    pub fn list(&self, limit: Option<f64>) -> Result<InboxQuery> {
        let limit = limit.map(|limit| count("limit", limit)).transpose()?;
        let limit = limit.map(|limit| limit.try_into().unwrap_or(u32::MAX));
        Ok(Query::list(self.0.clone(), limit)?.into())
    }

    pub fn retry(&self) -> Result<InboxBulk> {
        Ok(InboxBulk(Bulk::retry(self.0.clone())?))
    }

    pub fn delete(&self) -> Result<InboxBulk> {
        Ok(InboxBulk(Bulk::delete(self.0.clone())?))
    }
}

/// A retry or a deletion, a page at a time.
#[export]
#[derive(Debug)]
pub struct InboxBulk(Bulk);

#[export]
impl InboxBulk {
    pub fn query(&self) -> Option<InboxQuery> {
        self.0.query().map(InboxQuery::from)
    }

    pub fn replied(&mut self, reply: &mut InboxReply) -> Result<()> {
        Ok(self.0.replied(take(&mut reply.0))?)
    }

    pub fn changed(&self) -> f64 {
        self.0.changed() as f64
    }
}
