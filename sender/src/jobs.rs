//! Long jobs that a request begins. They are kept in the database, so any server can finish them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use crate::dispatch::Dispatcher;
use crate::store::Store;

/// How often a server looks for the jobs that others have left.
const LOOK_EVERY: Duration = Duration::from_secs(2);

pub(crate) async fn erase(store: Store, asked: Arc<Notify>) {
    let step = async || {
        let erasures = store.erasures().await?;
        let mut has_more = false;
        for erasure in &erasures {
            has_more |= store.erase_some(erasure).await?;
        }
        if !has_more && !erasures.is_empty() {
            sleep(Duration::from_millis(100)).await;
        }
        Ok(!erasures.is_empty())
    };
    loop {
        rest(Instant::now(), step().await, &asked, "erase a tenant").await;
    }
}

pub(crate) async fn recover(store: Store, dispatcher: Dispatcher, asked: Arc<Notify>) {
    let step = async || {
        let recoveries = store.running_recoveries().await?;
        for recovery in &recoveries {
            if store.recover_some(recovery).await? > 0 {
                dispatcher.wake(&recovery.space, vec![recovery.endpoint_id.clone()]).await;
            }
        }
        Ok(!recoveries.is_empty())
    };
    loop {
        rest(Instant::now(), step().await, &asked, "recover an endpoint").await;
    }
}

/// A job rests for as long as it works, which leaves the database to everyone else.
async fn rest(began: Instant, was_busy: sqlx::Result<bool>, asked: &Notify, job: &str) {
    match was_busy {
        Ok(true) => sleep(began.elapsed().min(LOOK_EVERY)).await,
        Ok(false) => drop(timeout(LOOK_EVERY, asked.notified()).await),
        Err(error) => {
            tracing::warn!(%error, "cannot {job} now; it will be tried again");
            sleep(LOOK_EVERY).await;
        }
    }
}
