//! The database. Every query runs on both SQLite and PostgreSQL; `Dialect` holds what differs.
//!
//! Each kind of work has connections of its own, so that none can starve another.

mod answers;
mod connection;
mod dead_letters;
mod dialect;
mod due;
mod endpoints;
mod erase;
mod events;
mod fan_out;
mod history;
mod keys;
mod location;
mod migrate;
mod notices;
mod prune;
mod publish;
mod queue;
mod rates;
mod recovery;
mod sealed;
mod settings;
mod tenants;
mod totals;

use std::fs::OpenOptions;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Connection, PgConnection, Result, SqliteConnection};
use tokio::sync::Semaphore;

pub(crate) use connection::Transaction;
use connection::{Access, Pool, Row, Value};
use dialect::Dialect;
pub(crate) use due::{Backlog, DueEndpoint};
pub(crate) use endpoints::{Endpoint, EndpointChange, EndpointState, Route};
pub(crate) use events::{DeliveryState, EventSummary};
pub(crate) use fan_out::Audience;
pub(crate) use history::{AttemptRecord, Report};
pub(crate) use keys::ApiKey;
pub(crate) use location::{DatabaseArgs, Location};
pub(crate) use migrate::IfNew;
pub(crate) use publish::Published;
pub(crate) use queue::{Delivery, Finished, Next};
pub(crate) use rates::Rate;
pub(crate) use recovery::Recovery;
pub(crate) use sealed::Sealed;
pub(crate) use totals::Owed;

/// The size to which SQLite cuts its log when it starts it again.
const SQLITE_LOG_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Store {
    dialect: Dialect,
    /// The dispatcher's rounds.
    rounds: Pool,
    /// Every other write. On SQLite it is the same single connection as `rounds`.
    writes: Pool,
    /// Lets one of those writes at a time ask for SQLite's connection, so that a round never waits
    /// for more than one.
    write_turns: Option<Arc<Semaphore>>,
    /// API keys, which publishing waits for.
    keys: Pool,
    /// The searches for due deliveries, counting and pruning.
    scans: Pool,
    /// What the API reads.
    reads: Pool,
}

/// One page of a list that runs from newest to oldest.
#[derive(Debug)]
pub(crate) struct Page {
    /// Only ids that sort before this one.
    pub(crate) before: String,
    pub(crate) limit: i64,
}

impl Store {
    /// Connects, and brings the schema up to date.
    pub(crate) async fn open(location: &Location, if_new: IfNew) -> anyhow::Result<Self> {
        let open = async {
            let store = match location {
                Location::Sqlite(path) => Self::open_sqlite(path, if_new).await?,
                Location::Postgres(url) => Self::open_postgres(url).await?,
            };
            if store.migrate(if_new).await? {
                tracing::warn!("set up {location} as a new, empty store; --db names another");
            }
            anyhow::Ok(store)
        };
        // sqlx repeats an error's cause in its own message.
        open.await.map_err(|error| anyhow::anyhow!("cannot open {location}: {error}"))
    }

    async fn open_sqlite(path: &Path, if_new: IfNew) -> anyhow::Result<Self> {
        if !path.exists() {
            anyhow::ensure!(if_new == IfNew::Create, "there is no database at that path");
            // Payloads are private, and SQLite would make the file readable by everyone.
            let mut options = OpenOptions::new();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            options.create(true).append(true).open(path)?;
        }
        let options = SqliteConnectOptions::new().filename(path).row_buffer_size(1024);
        let mut first = SqliteConnection::connect_with(&options).await?;
        switch_to_wal(&mut first).await?;
        first.close().await?;
        let pool = |size| Pool::sqlite(&options, size);
        let writer = pool(1);
        Ok(Self {
            dialect: Dialect::Sqlite,
            rounds: writer.clone(),
            writes: writer,
            write_turns: Some(Arc::new(Semaphore::new(1))),
            keys: pool(2),
            scans: pool(2),
            reads: pool(3),
        })
    }

    async fn open_postgres(url: &str) -> anyhow::Result<Self> {
        // PgBouncer refuses a client that sends this setting.
        let options = url.parse::<PgConnectOptions>()?.extra_float_digits(None);
        // A pool would keep trying, and report a timeout in place of the cause.
        PgConnection::connect_with(&options).await?.close().await?;
        let failover = Arc::default();
        let pool = |size| Pool::postgres(&options, size, &failover);
        let store = Self {
            dialect: Dialect::Postgres,
            rounds: pool(1),
            writes: pool(2),
            write_turns: None,
            keys: pool(2),
            scans: pool(2),
            reads: pool(3),
        };
        let select = "SELECT current_setting('server_encoding')";
        let encoding = fetch(&store.writes, select, &[], Row::text).await?.concat();
        anyhow::ensure!(
            matches!(encoding.as_str(), "UTF8" | "SQL_ASCII"),
            "its encoding, {encoding}, cannot hold every payload; create it with ENCODING 'UTF8'"
        );
        Ok(store)
    }

    pub(crate) async fn close(&self) {
        for pool in [&self.reads, &self.scans, &self.keys, &self.writes, &self.rounds] {
            pool.close().await;
        }
    }

    /// Begins one of the dispatcher's rounds.
    pub(crate) async fn round(&self) -> Result<Transaction> {
        self.rounds.begin(Access::Write, None).await
    }

    /// Begins any other write. It must be short: on SQLite, publishing waits for it.
    pub(crate) async fn write(&self) -> Result<Transaction> {
        let turn = match &self.write_turns {
            Some(turns) => Arc::clone(turns).acquire_owned().await.ok(),
            None => None,
        };
        self.writes.begin(Access::Write, turn).await
    }

    /// SQLite starts its log again only at a moment when nobody reads. Lists that overlap without
    /// end would let it grow without end, so once it is long this waits a little for such a moment.
    pub(crate) async fn keep_log_short(self, database: PathBuf) {
        const RESTART: &str = "PRAGMA busy_timeout = 100; PRAGMA wal_checkpoint(RESTART); \
            PRAGMA busy_timeout = 15000";
        let mut log = std::fs::canonicalize(&database).unwrap_or(database).into_os_string();
        log.push("-wal");
        loop {
            tokio::time::sleep(Duration::from_secs(2)).await;
            if std::fs::metadata(&log).is_ok_and(|file| file.len() > SQLITE_LOG_BYTES) {
                let restart =
                    async { self.writes.begin(Access::Read, None).await?.script(RESTART).await };
                if let Err(error) = restart.await {
                    tracing::warn!(%error, "cannot restart the database's log");
                }
            }
        }
    }

    /// One statement as a transaction. Returns the number of rows changed.
    async fn execute(&self, sql: &str, values: &[Value<'_>]) -> Result<u64> {
        let mut transaction = self.write().await?;
        let changed = transaction.execute(sql, values).await?;
        transaction.commit().await.map(|()| changed)
    }
}

/// One query as a transaction.
async fn fetch<T>(
    pool: &Pool,
    sql: &str,
    values: &[Value<'_>],
    read: impl Fn(&Row) -> Result<T>,
) -> Result<Vec<T>> {
    let mut transaction = pool.begin(Access::Read, None).await?;
    let rows = transaction.fetch(sql, values, read).await?;
    transaction.commit().await.map(|()| rows)
}

/// SQLite does not wait for its lock here, so two processes creating the file at once must.
async fn switch_to_wal(connection: &mut SqliteConnection) -> Result<()> {
    const BUSY: &str = "5";
    let mut tries_left = 100;
    loop {
        match sqlx::raw_sql("PRAGMA journal_mode = WAL").execute(&mut *connection).await {
            Err(sqlx::Error::Database(error))
                if tries_left > 0 && error.code().as_deref() == Some(BUSY) =>
            {
                tries_left -= 1;
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
            result => return result.map(drop),
        }
    }
}
