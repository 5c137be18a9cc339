//! Bearer keys, their scopes, and the tenant that a request acts for.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};

use super::Shared;
use super::reply::ApiError;
use crate::clock;
use crate::gates::Pass;
use crate::listener::Connection;
use crate::space::{Mode, Scope, Space};
use crate::store::ApiKey;

const TENANT_HEADER: &str = "hookstamp-tenant";

/// A request with a valid key, of any scope.
#[derive(Debug)]
pub(super) struct Caller {
    pub(super) key: Arc<ApiKey>,
    /// The key's own, unless it is an operator's and the request names a tenant.
    pub(super) space: Space,
}

/// A request whose key has `org:manage`, and whose turn it is among its tenant's.
#[derive(Debug)]
pub(super) struct Manager {
    pub(super) key: Arc<ApiKey>,
    pub(super) space: Space,
    _turn: Pass,
}

/// A request for a tenant, whose key has `events:write`.
#[derive(Debug)]
pub(super) struct Publisher(pub(super) Space);

/// A request whose key is an operator's, with `org:manage`.
#[derive(Debug)]
pub(super) struct Operator(pub(super) Mode);

impl Caller {
    fn require(self, scope: Scope) -> Result<Self, ApiError> {
        if !self.key.allows(scope) {
            let message = format!("this needs a key with the {} scope", scope.as_str());
            return Err(ApiError::new(StatusCode::FORBIDDEN, "missing_scope", message));
        }
        Ok(self)
    }
}

impl FromRequestParts<Shared> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Result<Self, ApiError> {
        let key = valid_key(&parts.headers, app).await?;
        if let Some(connection) = parts.extensions.get::<Arc<Connection>>() {
            connection.showed_key(&key.space);
        }
        let space = match named_tenant(&parts.headers, key.space.mode())? {
            Some(named) if key.space.is_operator() => named,
            Some(named) if named != key.space => {
                let message = "only an operator key may name another tenant in Hookstamp-Tenant";
                return Err(ApiError::forbidden(message));
            }
            _ => key.space.clone(),
        };
        parts.extensions.insert(space.clone());
        Ok(Self { key, space })
    }
}

impl FromRequestParts<Shared> for Manager {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Result<Self, ApiError> {
        let caller = Caller::from_request_parts(parts, app).await?;
        let Caller { key, space } = caller.require(Scope::Manage)?;
        Ok(Self { _turn: app.managing.enter(space.clone(), 1).await, key, space })
    }
}

impl FromRequestParts<Shared> for Publisher {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Result<Self, ApiError> {
        let caller = Caller::from_request_parts(parts, app).await?.require(Scope::Publish)?;
        require_tenant(&caller.space).map(|()| Self(caller.space))
    }
}

impl FromRequestParts<Shared> for Operator {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Result<Self, ApiError> {
        let caller = Caller::from_request_parts(parts, app).await?;
        if !caller.key.space.is_operator() {
            return Err(ApiError::forbidden("this needs a key from `keys create --operator`"));
        }
        caller.require(Scope::Manage).map(|caller| Self(caller.space.mode()))
    }
}

/// For what would be lost, or shown to the wrong people, in the operator's own space.
pub(super) fn require_tenant(space: &Space) -> Result<(), ApiError> {
    if space.is_operator() {
        return Err(ApiError::invalid("name the tenant in the Hookstamp-Tenant header"));
    }
    Ok(())
}

async fn valid_key(headers: &HeaderMap, app: &Shared) -> Result<Arc<ApiKey>, ApiError> {
    let refuse = |message| ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", message);
    let header = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let token = match header.and_then(|value| value.split_once(' ')) {
        Some((kind, token)) if kind.eq_ignore_ascii_case("bearer") => token.trim(),
        _ => return Err(refuse("send an API key as `Authorization: Bearer KEY`")),
    };
    let has_ended = |key: &ApiKey| key.expires_at.is_some_and(|end| end <= clock::now());
    match app.known_keys.find(&app.store, ApiKey::hash(token)).await? {
        Some(key) if key.revoked_at.is_none() && !has_ended(&key) => Ok(key),
        _ if token.starts_with(ApiKey::LINK_PREFIX) => {
            let message = "this link has expired; go back to where you found it for a new one";
            Err(ApiError::new(StatusCode::UNAUTHORIZED, "link_expired", message))
        }
        Some(_) => Err(refuse("this API key has been revoked")),
        None => Err(refuse("this API key is unknown; `hookstamp keys create` makes one")),
    }
}

fn named_tenant(headers: &HeaderMap, mode: Mode) -> Result<Option<Space>, ApiError> {
    let refuse = |why: &str| ApiError::invalid(format!("Hookstamp-Tenant: {why}"));
    let mut values = headers.get_all(TENANT_HEADER).iter();
    let Some(value) = values.next() else { return Ok(None) };
    if values.next().is_some() {
        return Err(refuse("send it once"));
    }
    let name = str::from_utf8(value.as_bytes()).map_err(|_| refuse("send it in UTF-8"))?;
    Space::of_tenant(mode, name).map(Some).map_err(|why| refuse(&why))
}
