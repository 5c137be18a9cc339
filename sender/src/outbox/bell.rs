//! How an idle relay learns of a new row.
//!
//! The table's trigger notifies only while a relay holds the sleep lock, so a busy application's
//! commits never queue for PostgreSQL's one lock on notifications. Through a pooler, the relay polls.

use std::time::Duration;

use anyhow::{Context, Result};
use hookstamp::outbox::{CHANNEL, SLEEP_LOCK};
use sqlx::postgres::{PgConnectOptions, PgListener, PgPoolOptions};
use sqlx::{AssertSqlSafe, PgConnection, Row, raw_sql};
use tokio::time::{sleep, timeout};

pub(super) const APPLICATION_NAME: &str = "hookstamp outbox";
const POLL_EVERY: Duration = Duration::from_millis(10);
/// Some rows come unannounced, such as those of a relay that has died.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

pub(super) struct Bell {
    listener: Option<PgListener>,
    holds_lock: bool,
}

impl Bell {
    pub(super) async fn new(
        connection: &mut PgConnection,
        options: &PgConnectOptions,
    ) -> Result<Self> {
        // A pooler passes our name on with SET, and a lock would stay behind on its shared server.
        // A transaction that has notified cannot be prepared for a two-phase commit.
        let can_listen = format!(
            "SELECT source = 'client' AND setting = '{APPLICATION_NAME}'
                 AND current_setting('max_prepared_transactions') = '0'
             FROM pg_settings WHERE name = 'application_name'"
        );
        if !raw_sql(AssertSqlSafe(can_listen)).fetch_one(connection).await?.try_get(0)? {
            tracing::info!("polling the outbox every {POLL_EVERY:?}");
            return Ok(Self { listener: None, holds_lock: false });
        }
        let pool = PgPoolOptions::new().max_lifetime(None).idle_timeout(None);
        let mut listener =
            PgListener::connect_with(&pool.connect_lazy_with(options.clone())).await?;
        listener.eager_reconnect(false);
        listener.listen(CHANNEL).await?;
        tracing::info!("listening to the outbox");
        Ok(Self { listener: Some(listener), holds_lock: false })
    }

    /// Call it after finding no row. It returns when the table is worth another look.
    pub(super) async fn wait(&mut self) -> Result<()> {
        let Some(listener) = &mut self.listener else {
            sleep(POLL_EVERY).await;
            return Ok(());
        };
        if !self.holds_lock {
            let lock = format!("{SLEEP_LOCK}, 'hookstamp_outbox'::regclass::integer");
            let holder = format!(
                "SELECT CASE WHEN pg_try_advisory_lock({lock}) THEN 'this relay'
                     WHEN pg_try_advisory_xact_lock_shared({lock}) THEN 'writers'
                     ELSE 'another relay' END"
            );
            match raw_sql(AssertSqlSafe(holder)).fetch_one(&mut *listener).await?.try_get(0)? {
                // A writer that kept quiet may have committed since the last look.
                "this relay" => {
                    self.holds_lock = true;
                    return Ok(());
                }
                "writers" => {
                    while listener.next_buffered().is_some() {}
                    sleep(POLL_EVERY).await;
                    return Ok(());
                }
                _ => {}
            }
        }
        // Using the connection now and then shows whether it is still there.
        let Ok(news) = timeout(LONGEST_SLEEP, listener.try_recv()).await else {
            return self.silence().await;
        };
        news?.context("the connection was lost")?;
        while listener.next_buffered().is_some() {}
        Ok(())
    }

    /// Lets writers commit without notifying.
    pub(super) async fn silence(&mut self) -> Result<()> {
        if let Some(listener) = &mut self.listener
            && std::mem::take(&mut self.holds_lock)
        {
            raw_sql("SELECT pg_advisory_unlock_all()").execute(listener).await?;
        }
        Ok(())
    }
}
