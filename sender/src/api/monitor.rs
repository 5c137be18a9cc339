//! `/healthz` and `/metrics`. They need no key, so asking often must not cost the database more.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use serde_json::json;
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use super::reply::{self, ApiError, Reply};
use crate::dispatch::Dispatcher;
use crate::metrics::Metrics;
use crate::store::{Backlog, Store};
use crate::vault::Vault;

const HEALTH_TIMEOUT: Duration = Duration::from_secs(8);
const COUNT_TIMEOUT: Duration = Duration::from_secs(5);
/// A count of the backlog is shown again for this many times as long as it took.
const COUNT_REST: u32 = 10;
const CHECK_KEY_EVERY: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub(crate) struct Monitor {
    store: Store,
    dispatcher: Dispatcher,
    metrics: Arc<Metrics>,
    has_master_key: AtomicBool,
    /// The last count, if it worked, and until when it is shown.
    backlog: Mutex<(Option<Backlog>, Instant)>,
}

impl Monitor {
    pub(crate) fn new(store: Store, dispatcher: Dispatcher, metrics: Arc<Metrics>) -> Self {
        let backlog = Mutex::new((None, Instant::now()));
        Self { store, dispatcher, metrics, has_master_key: true.into(), backlog }
    }

    pub(crate) fn router(self: Arc<Self>, with_metrics: bool) -> Router {
        let router = Router::new().route("/healthz", get(healthz));
        if with_metrics { router.route("/metrics", get(metrics)) } else { router }.with_state(self)
    }

    /// Notices a rotation to a key that this server was not given.
    pub(crate) async fn watch_master_key(self: Arc<Self>, vault: Arc<Vault>) {
        loop {
            sleep(CHECK_KEY_EVERY).await;
            if let Ok(has_key) = vault.has_keys_of(&self.store).await
                && self.has_master_key.swap(has_key, Ordering::Relaxed)
                && !has_key
            {
                tracing::error!("the master key was rotated to one that this server does not have");
            }
        }
    }

    async fn backlog(&self) -> Option<Backlog> {
        let mut last = self.backlog.lock().await;
        let began = Instant::now();
        if began >= last.1 {
            let counted = timeout(COUNT_TIMEOUT, self.store.backlog()).await;
            *last = (counted.ok().and_then(Result::ok), began + began.elapsed() * COUNT_REST);
        }
        last.0
    }
}

async fn healthz(State(monitor): State<Arc<Monitor>>) -> Reply {
    let unavailable = |code, message| ApiError::new(StatusCode::SERVICE_UNAVAILABLE, code, message);
    if !monitor.has_master_key.load(Ordering::Relaxed) {
        return Err(unavailable("master_key_missing", "this server lacks the master key in use"));
    }
    if timeout(HEALTH_TIMEOUT, monitor.dispatcher.can_store()).await != Ok(true) {
        return Err(unavailable(
            "database_unavailable",
            "events cannot be stored; the log has the cause",
        ));
    }
    reply::json(StatusCode::OK, &json!({ "status": "ok" }))
}

async fn metrics(State(monitor): State<Arc<Monitor>>) -> impl IntoResponse {
    let backlog = monitor.backlog().await.map(|it| it.to_string()).unwrap_or_default();
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], format!("{}{backlog}", monitor.metrics))
}
