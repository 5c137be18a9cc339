//! Attempts and dead letters.

use axum::Extension;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Serialize;
use serde_json::json;

use super::auth::Manager;
use super::input::Ids;
use super::once::{Change, Nothing, Ready};
use super::paging::ListQuery;
use super::reply::{self, ApiError, Reply};
use super::{CorrelationId, Shared, endpoints};
use crate::store::{AttemptRecord, Transaction};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AttemptWithBody {
    #[serde(flatten)]
    attempt: AttemptRecord,
    request_body: String,
}

pub(super) async fn attempts(
    State(app): State<Shared>,
    Manager { ref space, .. }: Manager,
    Ids([id]): Ids<1>,
    query: ListQuery,
) -> Reply {
    let endpoint = endpoints::find(&app, space, &id).await?;
    query.reply(&app.store.attempts(&endpoint.id, &query.page()).await?, |attempt| &attempt.id)
}

pub(super) async fn attempt(
    State(app): State<Shared>,
    Manager { ref space, .. }: Manager,
    Ids([endpoint_id, id]): Ids<2>,
) -> Reply {
    let endpoint = endpoints::find(&app, space, &endpoint_id).await?;
    let missing = || ApiError::not_found("attempt");
    let attempt = app.store.attempt(&endpoint.id, &id).await?.ok_or_else(missing)?;
    let event = app.store.event(space, &attempt.event_id).await?.ok_or_else(missing)?;
    let request_body = endpoint.scheme.body(&event);
    reply::json(StatusCode::OK, &AttemptWithBody { attempt, request_body })
}

pub(super) async fn dead_letters(
    State(app): State<Shared>,
    Manager { ref space, .. }: Manager,
    query: ListQuery<true>,
) -> Reply {
    let endpoint_id = query.endpoint_id.as_deref();
    if let Some(id) = endpoint_id {
        endpoints::find(&app, space, id).await?;
    }
    query.reply(&app.store.dead_letters(space, endpoint_id, &query.page()).await?, |it| &it.id)
}

pub(super) async fn replay_one(
    State(app): State<Shared>,
    Manager { ref space, .. }: Manager,
    Extension(CorrelationId(correlation_id)): Extension<CorrelationId>,
    Ids([id]): Ids<1>,
    Change(Nothing {}, once): Change<Nothing>,
) -> Reply {
    let change = async {
        let missing = || ApiError::not_found("dead letter");
        let (event_id, endpoint_id) = id.split_once('.').ok_or_else(missing)?;
        let endpoint = endpoints::find(&app, space, endpoint_id).await?;
        let (count, transaction) =
            app.store.replay(&endpoint.id, Some(event_id), &correlation_id).await?;
        if count == 0 {
            transaction.roll_back().await?;
            return Err(missing());
        }
        replayed(transaction, endpoint.id, count)
    };
    once.run(&app, space, change).await
}

pub(super) async fn replay_all(
    State(app): State<Shared>,
    Manager { ref space, .. }: Manager,
    Extension(CorrelationId(correlation_id)): Extension<CorrelationId>,
    Ids([id]): Ids<1>,
    Change(Nothing {}, once): Change<Nothing>,
) -> Reply {
    let change = async {
        let endpoint = endpoints::find(&app, space, &id).await?;
        let (count, transaction) = app.store.replay(&endpoint.id, None, &correlation_id).await?;
        replayed(transaction, endpoint.id, count)
    };
    once.run(&app, space, change).await
}

fn replayed(
    transaction: Transaction,
    endpoint_id: String,
    count: usize,
) -> Result<Ready, ApiError> {
    let ready = Ready::new(transaction, StatusCode::ACCEPTED, &json!({ "replayed": count }))?;
    Ok(ready.waking(vec![endpoint_id]))
}
