//! Beginning a recovery, and reading its progress.

use axum::Extension;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::auth::Manager;
use super::input::{self, Ids};
use super::once::{Change, Ready};
use super::reply::{self, ApiError, Reply};
use super::{CorrelationId, Shared, endpoints};
use crate::clock;
use crate::store::Recovery;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Since {
    since: String,
}

pub(super) async fn begin(
    State(app): State<Shared>,
    Manager { ref space, .. }: Manager,
    Extension(CorrelationId(correlation_id)): Extension<CorrelationId>,
    Ids([id]): Ids<1>,
    Change(Since { since }, once): Change<Since>,
) -> Reply {
    let change = async {
        endpoints::find(&app, space, &id).await?;
        let since = input::time("since", &since)?;
        // A minute allows for the caller's clock. More is the wrong time zone, and would send nothing.
        if since > clock::now() + clock::MINUTE {
            return Err(ApiError::invalid("since is in the future; check its time zone"));
        }
        let mut transaction = app.store.write().await?;
        let recovery = transaction.begin_recovery(space, &id, since, &correlation_id).await?;
        Ready::new(transaction, StatusCode::ACCEPTED, &view(&recovery))
    };
    once.run(&app, space, change).await.inspect(|_| app.recovery_begun.notify_one())
}

pub(super) async fn get(
    State(app): State<Shared>,
    Manager { ref space, .. }: Manager,
    Ids([id]): Ids<1>,
) -> Reply {
    let recovery = app.store.recovery(&endpoints::find(&app, space, &id).await?.id).await?;
    reply::json(StatusCode::OK, &view(&recovery.ok_or_else(|| ApiError::not_found("recovery"))?))
}

fn view(recovery: &Recovery) -> Value {
    json!({
        "endpointId": recovery.endpoint_id,
        "since": clock::iso(recovery.since),
        "startedAt": clock::iso(recovery.started_at),
        "finishedAt": recovery.finished_at.map(clock::iso),
        "queued": recovery.queued,
        "progress": recovery.progress(),
    })
}
