//! Bearer keys and their scopes.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};

use super::Shared;
use super::reply::ApiError;
use crate::gates::Pass;
use crate::listener::Connection;
use crate::space::{Scope, Space};
use crate::store::ApiKey;

/// A request with a valid key, of any scope.
#[derive(Debug)]
pub(super) struct Caller(pub(super) Arc<ApiKey>);

/// A request whose key has `org:manage`, and whose turn it is among its tenant's.
#[derive(Debug)]
pub(super) struct Manager {
    pub(super) space: Space,
    _turn: Pass,
}

/// A request whose key has `events:write`.
#[derive(Debug)]
pub(super) struct Publisher(pub(super) Space);

impl Caller {
    fn require(self, scope: Scope) -> Result<Space, ApiError> {
        if !self.0.allows(scope) {
            let message = format!("this needs a key with the {} scope", scope.as_str());
            return Err(ApiError::new(StatusCode::FORBIDDEN, "missing_scope", message));
        }
        Ok(self.0.space.clone())
    }
}

impl FromRequestParts<Shared> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Result<Self, ApiError> {
        let refuse = |message| ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", message);
        let header = parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let hash = match header.and_then(|value| value.split_once(' ')) {
            Some((kind, key)) if kind.eq_ignore_ascii_case("bearer") => ApiKey::hash(key.trim()),
            _ => return Err(refuse("send an API key as `Authorization: Bearer KEY`")),
        };
        match app.known_keys.find(&app.store, hash).await? {
            None => Err(refuse("this API key is unknown; `hookstamp keys create` makes one")),
            Some(key) if key.revoked_at.is_some() => Err(refuse("this API key has been revoked")),
            Some(key) => {
                if let Some(connection) = parts.extensions.get::<Arc<Connection>>() {
                    connection.showed_key(&key.space);
                }
                parts.extensions.insert(key.space.clone());
                Ok(Self(key))
            }
        }
    }
}

impl FromRequestParts<Shared> for Manager {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Result<Self, ApiError> {
        let space = Caller::from_request_parts(parts, app).await?.require(Scope::Manage)?;
        Ok(Self { _turn: app.managing.enter(space.clone(), 1).await, space })
    }
}

impl FromRequestParts<Shared> for Publisher {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Result<Self, ApiError> {
        Caller::from_request_parts(parts, app).await?.require(Scope::Publish).map(Self)
    }
}
