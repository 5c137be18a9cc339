//! `Idempotency-Key` for every POST but publishing. The answer is saved in the transaction that
//! makes the change, so there is never one without the other.

use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::input::{Upload, label_header};
use super::reply::{self, ApiError, Reply};
use super::{App, Shared};
use crate::id;
use crate::space::Space;
use crate::store::Transaction;

pub(super) const HEADER: &str = "idempotency-key";

/// A request's JSON body, and the means to act on it once.
#[derive(Debug)]
pub(super) struct Change<T>(pub(super) T, pub(super) Once);

#[derive(Debug)]
pub(super) struct Once {
    key: Option<String>,
    /// Of the path and the body.
    digest: String,
}

/// A change that is ready to be committed.
#[derive(Debug)]
pub(super) struct Ready {
    transaction: Transaction,
    status: StatusCode,
    body: Box<RawValue>,
    due_endpoint_ids: Vec<String>,
}

/// The body of a POST that takes none, or the filter of a list that has none.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Nothing {}

#[derive(Deserialize, Serialize)]
struct Saved {
    digest: String,
    status: u16,
    body: Box<RawValue>,
}

impl<T: DeserializeOwned> FromRequest<Shared> for Change<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &Shared) -> Result<Self, ApiError> {
        let key = label_header(request.headers(), HEADER)?;
        let digest = Sha256::new_with_prefix(request.uri().path()).chain_update([0]);
        let upload = Upload::from_request(request, app).await?;
        let digest = hex::encode(digest.chain_update(&upload.bytes).finalize());
        Ok(Self(upload.parse()?.0, Once { key, digest }))
    }
}

impl Ready {
    pub(super) fn new(
        transaction: Transaction,
        status: StatusCode,
        body: &impl Serialize,
    ) -> Result<Self, ApiError> {
        let body = to_raw_value(body).map_err(anyhow::Error::from)?;
        Ok(Self { transaction, status, body, due_endpoint_ids: Vec::new() })
    }

    /// The change gives these endpoints deliveries.
    pub(super) fn waking(self, due_endpoint_ids: Vec<String>) -> Self {
        Self { due_endpoint_ids, ..self }
    }
}

impl Once {
    /// Makes the change, or repeats the answer that the key was given before.
    pub(super) async fn run(
        self,
        app: &App,
        space: &Space,
        change: impl Future<Output = Result<Ready, ApiError>>,
    ) -> Reply {
        let Some(key) = &self.key else { return commit(app, space, change.await?).await };
        let _alone = app.idempotency_keys.enter((space.clone(), key.clone()), 1).await;
        if let Some(reply) = self.earlier_answer(app, space, key).await? {
            return reply;
        }
        let mut ready = match change.await {
            Ok(ready) => ready,
            // It may have failed because another server has just made the same change.
            Err(error) => return self.earlier_answer(app, space, key).await?.unwrap_or(Err(error)),
        };
        let saved = Saved {
            digest: self.digest.clone(),
            status: ready.status.as_u16(),
            body: ready.body.clone(),
        };
        let plain = Zeroizing::new(serde_json::to_vec(&saved).map_err(anyhow::Error::from)?);
        let id = id::new("ans");
        let sealed = app.vault.sealer(&mut ready.transaction).await?.seal(&id, &plain)?;
        if ready.transaction.save_answer(&id, space, key, &sealed).await? {
            return commit(app, space, ready).await;
        }
        // Another server was quicker.
        ready.transaction.roll_back().await?;
        self.earlier_answer(app, space, key).await?.ok_or_else(ApiError::unavailable)?
    }

    async fn earlier_answer(
        &self,
        app: &App,
        space: &Space,
        key: &str,
    ) -> Result<Option<Reply>, ApiError> {
        let Some((id, sealed)) = app.store.answer(space, key).await? else { return Ok(None) };
        let read = || -> anyhow::Result<_> {
            let saved: Saved = serde_json::from_slice(&app.vault.unseal(&id, &sealed)?)?;
            Ok((StatusCode::from_u16(saved.status)?, saved))
        };
        let (status, saved) = read()?;
        if saved.digest != self.digest {
            return Err(ApiError::conflict(
                "this Idempotency-Key was used for a request with another path or body",
            ));
        }
        Ok(Some(reply::json(status, &saved.body)))
    }
}

async fn commit(app: &App, space: &Space, ready: Ready) -> Reply {
    ready.transaction.commit().await?;
    if !ready.due_endpoint_ids.is_empty() {
        app.dispatcher.wake(space, ready.due_endpoint_ids).await;
    }
    reply::json(ready.status, &ready.body)
}
