//! The valid keys in use, so that a request does not cost a query however many tenants there are.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::reply::ApiError;
use crate::store::{ApiKey, Store};

/// How often the database is asked whether any key has been revoked.
const TRUST_FOR: Duration = Duration::from_millis(250);
/// A key whose row was changed by other means is noticed after this long.
const READ_AGAIN_AFTER: Duration = Duration::from_secs(60);

#[derive(Debug, Default)]
pub(super) struct KnownKeys {
    by_hash: Mutex<HashMap<String, Known>>,
    last_count: tokio::sync::Mutex<Option<Count>>,
    /// Keys never seen are looked up one at a time, so that made-up ones hold up no key in use.
    strangers: tokio::sync::Mutex<()>,
}

#[derive(Clone, Debug)]
struct Known {
    key: Arc<ApiKey>,
    /// The count of revocations before this one was read.
    revocations: i64,
    read_at: Instant,
}

#[derive(Clone, Copy, Debug)]
struct Count {
    /// `None` if the database did not answer.
    revocations: Option<i64>,
    began: Instant,
    ended: Instant,
}

impl KnownKeys {
    /// The key with this hash, which may be a revoked one.
    pub(super) async fn find(
        &self,
        store: &Store,
        hash: String,
    ) -> Result<Option<Arc<ApiKey>>, ApiError> {
        let revocations = self.revocations(store).await.ok_or_else(ApiError::unavailable)?;
        let is_stranger = !self.lock().contains_key(&hash);
        let _turn = if is_stranger { Some(self.strangers.lock().await) } else { None };
        if let Some(known) = self.lock().get(&hash)
            && known.revocations == revocations
            && known.read_at.elapsed() < READ_AGAIN_AFTER
        {
            return Ok(Some(Arc::clone(&known.key)));
        }
        let read_at = Instant::now();
        let key = store.key_by_hash(&hash).await?.map(Arc::new);
        match &key {
            Some(key) => {
                let mut known = self.lock();
                // Portal links come and go without end.
                if known.len() == known.capacity() {
                    known.retain(|_, it| it.read_at.elapsed() < 2 * READ_AGAIN_AFTER);
                }
                known.insert(hash, Known { key: Arc::clone(key), revocations, read_at })
            }
            None => self.lock().remove(&hash),
        };
        Ok(key)
    }

    /// Requests that come during a count share its result.
    async fn revocations(&self, store: &Store) -> Option<i64> {
        let asked = Instant::now();
        let mut last = self.last_count.lock().await;
        if let Some(Count { revocations, began, ended }) = *last
            && (ended > asked || revocations.is_some() && began.elapsed() < TRUST_FOR)
        {
            return revocations;
        }
        let began = Instant::now();
        let revocations = store.revocations().await.map_err(ApiError::from).ok();
        *last = Some(Count { revocations, began, ended: Instant::now() });
        revocations
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<String, Known>> {
        self.by_hash.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
