//! What the inbox keeps of an event.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::sql::{Row, Value};
use crate::{Error, Result, Scheme, escape, json};

/// Where an entry is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Saved, or to be tried again.
    Waiting,
    /// Claimed by a worker.
    Running,
    /// Handled.
    Done,
    /// Given up. Only a deliberate retry runs it again.
    Dead,
    /// Its source has handlers, but none for its topic.
    Ignored,
}

impl Status {
    /// Every status.
    pub const ALL: [Self; 5] =
        [Self::Waiting, Self::Running, Self::Done, Self::Dead, Self::Ignored];

    /// The status with this name.
    pub fn parse(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|status| status.as_str() == name).ok_or_else(|| {
            Error::argument(format!(
                "status must be waiting, running, done, dead or ignored; got \"{}\"",
                escape(name.as_bytes())
            ))
        })
    }

    /// Its name, as stored.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Running => "running",
            Self::Done => "done",
            Self::Dead => "dead",
            Self::Ignored => "ignored",
        }
    }
}

/// An event to save.
#[derive(Clone, Debug)]
pub struct NewEntry {
    pub(super) inbox: super::Inbox,
    pub(super) source: String,
    /// None if nothing tells a repeat from a new event.
    pub(super) key: Option<[u8; 16]>,
    /// Random. It sets the entry apart from one with the same number in another store.
    pub(super) nonce: i64,
    pub(super) scope: Option<String>,
    pub(super) id: Option<String>,
    pub(super) topic: Option<String>,
    pub(super) event_type: Option<String>,
    /// [`Stored`] as JSON, which the items of a batch share.
    pub(super) request: Arc<str>,
    pub(super) body: Vec<u8>,
}

impl NewEntry {
    /// Roughly the bytes that it adds to a commit.
    pub fn size(&self) -> usize {
        self.request.len() + self.body.len()
    }
}

/// What an entry keeps of its request, apart from the body. It holds no credential or signature.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stored {
    /// For how many seconds the provider may send the event again. It comes first, to be read alone.
    pub repeats_for: u64,
    /// A built-in scheme's name, or a custom scheme's description in JSON.
    pub scheme: String,
    /// When the request was signed, in Unix seconds.
    pub timestamp: Option<i64>,
    /// The position of the secret that matched.
    pub secret_index: usize,
    /// Names in lower case, and values with a character for each byte.
    pub headers: Vec<(String, String)>,
    /// The query, as it was sent, without the question mark.
    pub query: String,
    /// The route's parameters.
    pub params: serde_json::Map<String, serde_json::Value>,
}

impl Stored {
    /// The scheme that the request was verified under.
    pub fn scheme(&self) -> Result<Scheme> {
        match self.scheme.starts_with('{') {
            true => Scheme::from_json(&self.scheme),
            false => Scheme::named(&self.scheme),
        }
    }

    /// The headers, with the lines of a repeated one joined.
    pub fn joined_headers(&self) -> BTreeMap<&str, String> {
        let mut joined = BTreeMap::<_, String>::new();
        for (name, value) in &self.headers {
            let add = |known: &mut String| known.extend([", ", value]);
            joined.entry(name.as_str()).and_modify(add).or_insert_with(|| value.clone());
        }
        joined
    }
}

/// A saved event. Times are Unix milliseconds, on the store's clock.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Entry {
    /// Its place in the store. Numbers rise, and none is used twice.
    pub number: i64,
    /// The route or routes that it came by.
    pub source: String,
    /// The route's scope, if it has one.
    pub scope: Option<String>,
    /// The provider's signed id for the event.
    pub id: Option<String>,
    /// The provider's full name for the event.
    pub topic: Option<String>,
    /// The type in the signed body.
    pub event_type: Option<String>,
    /// Where it is in its life.
    pub status: Status,
    /// How many times a worker has taken it since it was saved or deliberately retried.
    pub attempts: i64,
    /// Why it last failed.
    pub error: Option<String>,
    /// When it was saved.
    #[serde(skip)]
    pub received_at: i64,
    /// When it is or was due. Once it is finished: from when its retention counts.
    #[serde(skip)]
    pub due_at: i64,
    /// [`Stored`] as JSON. See [`Entry::stored`].
    #[serde(skip)]
    pub request: String,
    /// The event's bytes: the whole body, or one item of a batch.
    #[serde(skip)]
    pub body: Vec<u8>,
}

#[derive(Serialize)]
struct Facts<'a> {
    #[serde(flatten)]
    entry: &'a Entry,
    received_at: f64,
    due_at: Option<f64>,
    scheme: &'a str,
    timestamp: Option<i64>,
    secret_index: usize,
    headers: BTreeMap<&'a str, String>,
    query: &'a str,
    params: &'a serde_json::Map<String, serde_json::Value>,
}

impl Entry {
    /// The columns that [`Entry::read`] takes, before `request` and `body`.
    pub(super) const COLUMNS: &str = "number, source, scope, event_id, topic, event_type, status, \
        attempts, error, received_at, due_at";

    pub(super) fn read(cells: &mut Cells) -> Result<Self> {
        Ok(Self {
            number: cells.int()?,
            source: cells.text()?,
            scope: cells.optional_text()?,
            id: cells.optional_text()?,
            topic: cells.optional_text()?,
            event_type: cells.optional_text()?,
            status: Status::parse(&cells.text()?)?,
            attempts: cells.int()?,
            error: cells.optional_text()?,
            received_at: cells.int()?,
            due_at: cells.int()?,
            request: cells.text()?,
            body: cells.bytes()?,
        })
    }

    /// The rest of its request.
    pub fn stored(&self) -> Result<Stored> {
        serde_json::from_str(&self.request).map_err(|_| damaged())
    }

    /// Everything but the body, as a JSON object.
    pub fn facts(&self) -> Result<String> {
        let stored = self.stored()?;
        let seconds = |milliseconds: i64| milliseconds as f64 / 1000.0;
        let facts = Facts {
            entry: self,
            received_at: seconds(self.received_at),
            due_at: (self.status == Status::Waiting).then(|| seconds(self.due_at)),
            scheme: &stored.scheme,
            timestamp: stored.timestamp,
            secret_index: stored.secret_index,
            headers: stored.joined_headers(),
            query: &stored.query,
            params: &stored.params,
        };
        Ok(serde_json::to_string(&facts).expect("it has only text keys"))
    }

    pub(super) fn repeats_for(&self) -> u64 {
        let digits = json::scalar_member(self.request.as_bytes(), "repeats_for");
        digits.and_then(|digits| str::from_utf8(digits).ok()?.parse().ok()).unwrap_or(0)
    }

    /// What the log calls it.
    pub fn subject(&self) -> String {
        let id = self.id.as_ref().map(|id| format!(" ({})", escape(id.as_bytes())));
        format!("{} inbox entry {}{}", self.source, self.number, id.unwrap_or_default())
    }

    /// A sentence for the log.
    pub(super) fn about(&self, what: impl std::fmt::Display) -> String {
        format!("{} {what}", self.subject())
    }
}

/// Text that PostgreSQL can hold. One NUL would fail every request that shares the commit.
pub(super) fn storable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

/// Reads a row from left to right.
pub(super) struct Cells(std::vec::IntoIter<Value>);

impl Cells {
    pub(super) fn of(row: Row) -> Self {
        Self(row.into_iter())
    }

    pub(super) fn int(&mut self) -> Result<i64> {
        self.0.next().and_then(|cell| cell.as_int()).ok_or_else(damaged)
    }

    pub(super) fn text(&mut self) -> Result<String> {
        self.optional_text()?.ok_or_else(damaged)
    }

    pub(super) fn optional_text(&mut self) -> Result<Option<String>> {
        match self.0.next() {
            Some(Value::Text(text)) => Ok(Some(text)),
            Some(Value::Null) => Ok(None),
            _ => Err(damaged()),
        }
    }

    fn bytes(&mut self) -> Result<Vec<u8>> {
        if let Some(Value::Bytes(bytes)) = self.0.next() { Ok(bytes) } else { Err(damaged()) }
    }
}

fn damaged() -> Error {
    Error::argument("the inbox's store gave a row that is not in the inbox's format")
}
