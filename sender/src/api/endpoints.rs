//! `/v1/webhook-endpoints`

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::auth::Manager;
use super::input::{Ids, Upload, check_event_type};
use super::once::{Change, Ready};
use super::paging::ListQuery;
use super::reply::{self, ApiError, Reply};
use super::{App, Shared};
use crate::event::WireScheme;
use crate::secrets::Secrets;
use crate::space::{Mode, Space};
use crate::store::{Endpoint, EndpointChange};
use crate::{clock, id};

const MAX_DESCRIPTION_CHARS: usize = 1000;
const MAX_EVENT_TYPES: usize = 500;
const ROTATION_OVERLAP_SECONDS: i64 = clock::DAY / clock::SECOND;

/// Unknown fields are refused: a misspelt `events` would otherwise subscribe to everything.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fields {
    url: Option<String>,
    description: Option<String>,
    events: Option<Vec<String>>,
    scheme: Option<WireScheme>,
    enabled: Option<bool>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Rotation {
    overlap_seconds: Option<i64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct View<'a> {
    id: &'a str,
    url: &'a str,
    description: &'a str,
    events: &'a [String],
    scheme: WireScheme,
    enabled: bool,
    paused_reason: Option<&'a str>,
    test_mode: bool,
    health: Option<f64>,
    created_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    secret: Option<&'a str>,
}

pub(super) async fn create(
    State(app): State<Shared>,
    Manager { ref space, .. }: Manager,
    Change(fields, once): Change<Fields>,
) -> Reply {
    let change = async {
        let scheme = fields.scheme.unwrap_or_default();
        let fields = fields.check(&app)?;
        let endpoint = Endpoint {
            id: id::new("ep"),
            space: space.clone(),
            url: fields.url.ok_or_else(|| ApiError::invalid("url is required"))?,
            description: fields.description.unwrap_or_default(),
            event_types: fields.event_types.unwrap_or_default(),
            scheme,
            created_at: clock::now(),
            paused_reason: (fields.enabled == Some(false)).then(|| "manual".into()),
        };
        let secrets = Secrets::generate()?;
        let mut transaction = app.store.write().await?;
        let sealed = secrets.seal(&app.vault.sealer(&mut transaction).await?, &endpoint.id)?;
        transaction.create_endpoint(&endpoint, &sealed).await?;
        let view = View { secret: Some(secrets.current()), ..View::new(&endpoint, None) };
        Ready::new(transaction, StatusCode::CREATED, &view)
    };
    once.run(&app, space, change).await
}

pub(super) async fn list(
    State(app): State<Shared>,
    Manager { ref space, .. }: Manager,
    query: ListQuery,
) -> Reply {
    let endpoints = app.store.endpoints(space, &query.page()).await?;
    let ids: Vec<_> = endpoints.iter().map(|endpoint| endpoint.id.as_str()).collect();
    let health = app.store.health(&ids).await?;
    let views: Vec<_> =
        endpoints.iter().map(|it| View::new(it, health.get(&it.id).copied())).collect();
    query.reply(&views, |view| view.id)
}

pub(super) async fn get(
    State(app): State<Shared>,
    Manager { ref space, .. }: Manager,
    Ids([id]): Ids<1>,
) -> Reply {
    show(&app, space, &id).await
}

pub(super) async fn change(
    State(app): State<Shared>,
    Manager { ref space, .. }: Manager,
    Ids([id]): Ids<1>,
    upload: Upload,
) -> Reply {
    let (fields, _room) = upload.parse::<Fields>()?;
    let endpoint = find(&app, space, &id).await?;
    if fields.scheme.is_some_and(|scheme| scheme != endpoint.scheme) {
        return Err(ApiError::invalid(
            "scheme cannot change, because a retry must have the same bytes; add another endpoint",
        ));
    }
    app.store.change_endpoint(&id, &fields.check(&app)?).await?;
    app.dispatcher.wake(space, vec![endpoint.id]).await;
    show(&app, space, &id).await
}

pub(super) async fn delete(
    State(app): State<Shared>,
    Manager { ref space, .. }: Manager,
    Ids([id]): Ids<1>,
) -> Reply {
    app.store.delete_endpoint(&find(&app, space, &id).await?.id).await?;
    app.endpoint_deleted.notify_one();
    Ok(StatusCode::NO_CONTENT.into_response())
}

pub(super) async fn rotate(
    State(app): State<Shared>,
    Manager { ref space, .. }: Manager,
    Ids([id]): Ids<1>,
    Change(rotation, once): Change<Rotation>,
) -> Reply {
    once.run(&app, space, rotate_secret(&app, space, &id, rotation)).await
}

async fn rotate_secret(
    app: &App,
    space: &Space,
    id: &str,
    rotation: Rotation,
) -> Result<Ready, ApiError> {
    find(app, space, id).await?;
    let overlap = rotation.overlap_seconds.unwrap_or(ROTATION_OVERLAP_SECONDS);
    if !(0..=ROTATION_OVERLAP_SECONDS).contains(&overlap) {
        return Err(ApiError::invalid(format!(
            "overlapSeconds is 0 to {ROTATION_OVERLAP_SECONDS}"
        )));
    }
    let mut transaction = app.store.write().await?;
    let key = app.vault.sealer(&mut transaction).await?;
    let sealed =
        transaction.lock_endpoint(id).await?.ok_or_else(|| ApiError::not_found("endpoint"))?;
    let now = clock::now();
    let overlap_end = now + overlap * clock::SECOND;
    let secrets = Secrets::unseal(&app.vault, id, &sealed)?.rotate(now, overlap_end)?;
    if secrets.active(now).count() > Secrets::MAX_ACTIVE {
        transaction.roll_back().await?;
        return Err(ApiError::conflict(format!(
            "{} secrets are signing already; wait for one to expire, or end them with overlapSeconds 0",
            Secrets::MAX_ACTIVE
        )));
    }
    transaction.replace_secrets(id, &secrets.seal(&key, id)?).await?;
    let expires_at = clock::iso(overlap_end);
    let answer =
        json!({ "id": id, "secret": secrets.current(), "previousSecretExpiresAt": expires_at });
    Ready::new(transaction, StatusCode::OK, &answer)
}

async fn show(app: &App, space: &Space, id: &str) -> Reply {
    let endpoint = find(app, space, id).await?;
    let health = app.store.health(&[id]).await?.remove(id);
    reply::json(StatusCode::OK, &View::new(&endpoint, health))
}

/// The one way from an id in a request to an endpoint, and so where spaces are kept apart.
pub(super) async fn find(app: &App, space: &Space, id: &str) -> Result<Endpoint, ApiError> {
    let found = if id::is_plausible(id) { app.store.endpoint(space, id).await? } else { None };
    found.ok_or_else(|| ApiError::not_found("endpoint"))
}

impl Fields {
    fn check(self, app: &App) -> Result<EndpointChange, ApiError> {
        let url = self.url.map(|url| app.guard.check_url(&url)).transpose();
        let url = url.map_err(|why| ApiError::new(StatusCode::BAD_REQUEST, "invalid_url", why))?;
        let unfit =
            |text: &str| text.chars().count() > MAX_DESCRIPTION_CHARS || text.contains('\0');
        if self.description.as_deref().is_some_and(unfit) {
            return Err(ApiError::invalid(format!(
                "description is at most {MAX_DESCRIPTION_CHARS} characters, none of them NUL"
            )));
        }
        let events = self.events.as_deref().unwrap_or_default();
        if events.len() > MAX_EVENT_TYPES {
            return Err(ApiError::invalid(format!("events holds at most {MAX_EVENT_TYPES} types")));
        }
        events.iter().try_for_each(|name| check_event_type("events (empty means all)", name))?;
        Ok(EndpointChange {
            url: url.map(String::from),
            description: self.description,
            event_types: self.events,
            enabled: self.enabled,
        })
    }
}

impl<'a> View<'a> {
    fn new(endpoint: &'a Endpoint, health: Option<f64>) -> Self {
        Self {
            id: &endpoint.id,
            url: &endpoint.url,
            description: &endpoint.description,
            events: &endpoint.event_types,
            scheme: endpoint.scheme,
            enabled: endpoint.paused_reason.is_none(),
            paused_reason: endpoint.paused_reason.as_deref(),
            test_mode: endpoint.space.mode() == Mode::Test,
            health,
            created_at: clock::iso(endpoint.created_at),
            secret: None,
        }
    }
}
