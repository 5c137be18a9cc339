//! Publishing, pinging and redelivering.

use std::sync::Arc;

use axum::Extension;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::auth::{Caller, Manager, Publisher};
use super::input::{Ids, Upload, label_header};
use super::once::{self, Change, Nothing, Ready};
use super::reply::{self, ApiError, Reply};
use super::{CorrelationId, Shared, endpoints, search};
use crate::event::{self, Event};
use crate::store::{EventSummary, Published};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewEvent {
    id: Option<String>,
    #[serde(rename = "type")]
    event_type: String,
    /// Never parsed into values, so that big numbers and the order of members survive.
    data: Box<RawValue>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Redelivery {
    endpoint_id: Option<String>,
}

pub(super) async fn publish(
    State(app): State<Shared>,
    Publisher(space): Publisher,
    Extension(CorrelationId(correlation_id)): Extension<CorrelationId>,
    headers: HeaderMap,
    upload: Upload,
) -> Reply {
    let (NewEvent { id, event_type, data }, room) = upload.parse()?;
    event::check_type(&event_type).map_err(ApiError::invalid)?;
    id.as_deref().map(event::check_own_id).transpose().map_err(ApiError::invalid)?;
    let event = Arc::new(Event {
        own_id: id,
        idempotency_key: label_header(&headers, once::HEADER)?,
        ..Event::new(space, event_type, Box::<str>::from(data).into(), correlation_id)
    });
    let outcome = app.dispatcher.publish(Arc::clone(&event), room).await;
    let outcome = outcome.ok_or_else(ApiError::unavailable)?;
    let (id, created_at) = match &outcome {
        Published::New => (event.public_id(), event.created_at),
        Published::Repeat { id, created_at } => (id.as_str(), *created_at),
        Published::Conflict => {
            return Err(ApiError::conflict(
                "this id or Idempotency-Key was used for an event with another id, type or data",
            ));
        }
    };
    reply::json(StatusCode::ACCEPTED, &EventSummary::new(id, &event.event_type, created_at))
}

pub(super) async fn ping(
    State(app): State<Shared>,
    Manager { ref space, .. }: Manager,
    Extension(CorrelationId(correlation_id)): Extension<CorrelationId>,
    Ids([endpoint_id]): Ids<1>,
    Change(Nothing {}, once): Change<Nothing>,
) -> Reply {
    let change = async {
        let endpoint = endpoints::find(&app, space, &endpoint_id).await?;
        let data = json!({ "endpointId": endpoint.id }).to_string();
        let event = Event {
            only_endpoint_id: Some(endpoint.id.clone()),
            ..Event::new(space.clone(), event::PING.into(), data, correlation_id)
        };
        let mut transaction = app.store.write().await?;
        transaction.publish(&[&event]).await?;
        let reached =
            transaction.start_ladders(&event, &[endpoint.id], &event.correlation_id).await?;
        app.metrics.events.add(1);
        let accepted = EventSummary::new(&event.id, &event.event_type, event.created_at);
        Ok(Ready::new(transaction, StatusCode::ACCEPTED, &accepted)?.waking(reached))
    };
    once.run(&app, space, change).await
}

/// Either scope may redeliver: a publisher could send the event again anyway.
pub(super) async fn redeliver(
    State(app): State<Shared>,
    Caller { ref space, .. }: Caller,
    Extension(CorrelationId(correlation_id)): Extension<CorrelationId>,
    Ids([id]): Ids<1>,
    Change(Redelivery { endpoint_id }, once): Change<Redelivery>,
) -> Reply {
    let _turn = app.managing.enter(space.clone(), 1).await;
    let change = async {
        let event = search::find(&app, space, &id).await?;
        if let Some(endpoint_id) = &endpoint_id {
            endpoints::find(&app, space, endpoint_id).await?;
        }
        let (reached, transaction) =
            app.store.redeliver(&event, endpoint_id.as_deref(), &correlation_id).await?;
        let answer = json!({ "id": id, "endpointIds": reached });
        Ok(Ready::new(transaction, StatusCode::ACCEPTED, &answer)?.waking(reached))
    };
    once.run(&app, space, change).await
}
