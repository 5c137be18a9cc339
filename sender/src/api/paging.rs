//! Lists, which run from newest to oldest and are paged by a cursor.

use axum::extract::{FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::middleware::Next;
use serde::{Deserialize, Serialize};

use super::Shared;
use super::reply::{self, ApiError, Reply};
use crate::id;
use crate::store::Page;

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 250;
/// Sorts after every id, in any collation.
const NEWEST: &str = "x";

/// Unknown parameters are refused: a list with a misspelt filter would come back whole.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct ListQuery<const BY_ENDPOINT: bool = false> {
    limit: Option<usize>,
    cursor: Option<String>,
    pub(super) endpoint_id: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct List<'a, T> {
    data: &'a [T],
    has_more: bool,
    next_cursor: Option<&'a str>,
}

impl<const BY_ENDPOINT: bool> ListQuery<BY_ENDPOINT> {
    /// Asks for one more than the limit, to learn whether there is another page.
    pub(super) fn page(&self) -> Page {
        let before = self.cursor.as_deref().filter(|cursor| !cursor.is_empty()).unwrap_or(NEWEST);
        Page { before: before.to_owned(), limit: self.limit() as i64 + 1 }
    }

    pub(super) fn reply<T: Serialize>(&self, items: &[T], id_of: fn(&T) -> &str) -> Reply {
        let has_more = items.len() > self.limit();
        let data = &items[..items.len().min(self.limit())];
        let next_cursor = data.last().filter(|_| has_more).map(id_of);
        reply::json(StatusCode::OK, &List { data, has_more, next_cursor })
    }

    fn limit(&self) -> usize {
        self.limit.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT)
    }
}

impl<const BY_ENDPOINT: bool> FromRequestParts<Shared> for ListQuery<BY_ENDPOINT> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &Shared) -> Result<Self, ApiError> {
        let pairs = url::form_urlencoded::parse(parts.uri.query().unwrap_or("").as_bytes());
        let query: Self =
            serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(pairs))
                .map_err(|error| ApiError::invalid(error.to_string()))?;
        if query.endpoint_id.is_some() && !BY_ENDPOINT {
            return Err(ApiError::invalid("endpointId narrows only the list of dead letters"));
        }
        if query.limit == Some(0) {
            return Err(ApiError::invalid("limit must be 1 or more"));
        }
        if !query.cursor.as_deref().is_none_or(id::is_plausible) {
            return Err(ApiError::invalid("cursor must be the nextCursor of an earlier page"));
        }
        Ok(query)
    }
}

/// For the routes that are not lists.
pub(super) async fn refuse_query(request: Request, next: Next) -> Reply {
    let query = request.uri().query().unwrap_or("");
    if let Some((name, _)) = url::form_urlencoded::parse(query.as_bytes()).next() {
        return Err(ApiError::invalid(format!(
            "unknown query parameter `{name}`; this request takes none"
        )));
    }
    Ok(next.run(request).await)
}
