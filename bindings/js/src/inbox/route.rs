//! From verified requests to the query that saves them.

use hookstamp::inbox::{self, COMMIT_BYTES, NewEntry, Query, Verified};
use hookstamp_js_export::export;

use super::query::InboxQuery;
use crate::error::{Result, must_be};
use crate::values::{RawHeaders, TextOrBytes};
use crate::verifier::Verifier;

/// A route that saves into an inbox.
#[export]
#[derive(Debug)]
pub struct InboxRoute(pub(super) inbox::Route);

/// The requests that will share one commit.
#[export]
#[derive(Debug, Default)]
pub struct InboxCommit {
    entries: Vec<NewEntry>,
    bytes: usize,
}

#[export]
impl InboxCommit {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a request's events, and says whether there is room for more. `params` is JSON.
    #[allow(clippy::too_many_arguments, reason = "the generated types check each one")]
    pub fn add(
        &mut self,
        route: &InboxRoute,
        verifier: &Verifier,
        header_id: Option<String>,
        timestamp: Option<f64>,
        secret_index: u32,
        body: &[u8],
        headers: Vec<TextOrBytes>,
        target: String,
        params: String,
        scope: Option<String>,
        key: Option<String>,
    ) -> Result<bool> {
        let lines = RawHeaders::from(headers);
        let entries = route.0.entries(Verified {
            scheme: verifier.0.scheme(),
            signed_id: header_id.as_deref(),
            timestamp: timestamp.map(|seconds| seconds as i64),
            secret_index: secret_index as usize,
            body,
            headers: &lines.pairs()[..],
            query: target.split_once('?').map_or("", |(_, query)| query),
            params: serde_json::from_str(&params)
                .map_err(|_| must_be("a route's parameters", "an object that JSON can hold"))?,
            scope: scope.as_deref(),
            key: key.as_deref(),
        })?;
        self.bytes += entries.iter().map(NewEntry::size).sum::<usize>();
        self.entries.extend(entries);
        Ok(self.bytes < COMMIT_BYTES)
    }

    pub fn take_query(&mut self) -> InboxQuery {
        Query::save(std::mem::take(self).entries).into()
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }
}
