//! Connections and transactions, alike for SQLite and PostgreSQL.
//!
//! Nothing outlives a transaction on PostgreSQL: no setting and no prepared statement. That is
//! what PgBouncer's transaction mode needs, and no plan can outlive the table it was made for.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;
use sqlx::pool::{PoolConnection, PoolOptions};
use sqlx::postgres::{PgConnectOptions, PgRow};
use sqlx::query::Query;
use sqlx::sqlite::{SqliteConnectOptions, SqliteRow};
use sqlx::{
    AssertSqlSafe, ColumnIndex, Connection as _, Database, Decode, Encode, Postgres, Result,
    Row as _, Sqlite, Type,
};
use tokio::sync::OwnedSemaphorePermit;

use super::dialect::Dialect;

const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(15);
/// A connection that has rested this long is checked before it is used.
const CHECK_AFTER: Duration = Duration::from_millis(100);

/// `synchronous = FULL` is what makes an accepted event survive a power cut.
const SQLITE_SESSION: &str = "PRAGMA busy_timeout = 15000; PRAGMA synchronous = FULL; \
    PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 67108864";

/// Compiling a query would take longer than any of ours runs.
const POSTGRES_READ: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL jit = off";
/// Commits are durable even where the server's default is otherwise.
const POSTGRES_WRITE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL jit = off; \
    SET LOCAL idle_in_transaction_session_timeout = '60s'; \
    SELECT set_config('synchronous_commit', 'on', true) \
    WHERE current_setting('synchronous_commit') = 'off'";
const READ_ONLY: &str = "25006";

#[derive(Clone, Debug)]
pub(super) enum Pool {
    Sqlite(sqlx::Pool<Sqlite>),
    Postgres(sqlx::Pool<Postgres>, Arc<Failover>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
}

/// Notices that PostgreSQL has become read-only, and retires the connections that may lead to the
/// demoted node: when a write is refused, and once more when writing works again.
#[derive(Debug, Default)]
pub(super) struct Failover(Mutex<FailoverState>);

#[derive(Debug, Default)]
struct FailoverState {
    read_only: bool,
    retired_at: Option<Instant>,
}

/// Dropped before its end, it closes its connection, which may be the thing that is broken.
#[derive(Debug)]
pub(crate) struct Transaction {
    connection: Connection,
    has_written: bool,
    ended: bool,
    _turn: Option<OwnedSemaphorePermit>,
}

#[derive(Debug)]
enum Connection {
    Sqlite(PoolConnection<Sqlite>),
    Postgres(PoolConnection<Postgres>, Arc<Failover>),
}

#[derive(Debug)]
pub(super) enum Value<'a> {
    Integer(Option<i64>),
    Text(Option<Cow<'a, str>>),
}

pub(super) enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

impl Pool {
    pub(super) fn sqlite(options: &SqliteConnectOptions, size: u32) -> Self {
        let pool = pool_options::<Sqlite>(size).after_connect(|connection, _| {
            Box::pin(async { sqlx::raw_sql(SQLITE_SESSION).execute(connection).await.map(drop) })
        });
        Self::Sqlite(pool.connect_lazy_with(options.clone()))
    }

    pub(super) fn postgres(
        options: &PgConnectOptions,
        size: u32,
        failover: &Arc<Failover>,
    ) -> Self {
        let shared = Arc::clone(failover);
        let pool = pool_options::<Postgres>(size).before_acquire(move |connection, metadata| {
            let retired = shared.has_retired(metadata.age);
            Box::pin(async move {
                if !retired && metadata.idle_for > CHECK_AFTER {
                    connection.ping().await?;
                }
                Ok(!retired)
            })
        });
        Self::Postgres(pool.connect_lazy_with(options.clone()), Arc::clone(failover))
    }

    /// The transaction holds `turn` until it ends.
    pub(super) async fn begin(
        &self,
        access: Access,
        turn: Option<OwnedSemaphorePermit>,
    ) -> Result<Transaction> {
        let connection = match self {
            Self::Sqlite(pool) => Connection::Sqlite(pool.acquire().await?),
            Self::Postgres(pool, failover) => {
                Connection::Postgres(pool.acquire().await?, Arc::clone(failover))
            }
        };
        let mut transaction =
            Transaction { connection, has_written: false, ended: false, _turn: turn };
        match (transaction.dialect(), access) {
            (Dialect::Sqlite, Access::Read) => transaction.ended = true,
            (Dialect::Sqlite, Access::Write) => transaction.script("BEGIN IMMEDIATE").await?,
            (Dialect::Postgres, Access::Read) => transaction.script(POSTGRES_READ).await?,
            (Dialect::Postgres, Access::Write) => transaction.script(POSTGRES_WRITE).await?,
        }
        Ok(transaction)
    }

    pub(super) async fn close(&self) {
        match self {
            Self::Sqlite(pool) => pool.close().await,
            Self::Postgres(pool, _) => pool.close().await,
        }
    }
}

fn pool_options<D: Database>(size: u32) -> PoolOptions<D> {
    let options = PoolOptions::new().max_connections(size);
    options.acquire_timeout(ACQUIRE_TIMEOUT).test_before_acquire(false)
}

impl Failover {
    fn has_retired(&self, age: Duration) -> bool {
        let state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        state.retired_at.is_some_and(|time| age > time.elapsed())
    }

    fn note(&self, read_only: bool) {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if read_only || state.read_only {
            *state = FailoverState { read_only, retired_at: Some(Instant::now()) };
        }
    }

    fn inspect(&self, error: &sqlx::Error) {
        if error.as_database_error().and_then(|error| error.code()).as_deref() == Some(READ_ONLY) {
            self.note(true);
        }
    }
}

impl Transaction {
    pub(super) fn dialect(&self) -> Dialect {
        match self.connection {
            Connection::Sqlite(_) => Dialect::Sqlite,
            Connection::Postgres(..) => Dialect::Postgres,
        }
    }

    pub(crate) async fn commit(mut self) -> Result<()> {
        self.end("COMMIT").await?;
        if let Connection::Postgres(_, failover) = &self.connection
            && self.has_written
        {
            failover.note(false);
        }
        Ok(())
    }

    pub(crate) async fn roll_back(mut self) -> Result<()> {
        self.end("ROLLBACK").await
    }

    async fn end(&mut self, how: &'static str) -> Result<()> {
        if !self.ended {
            self.script(how).await?;
            self.ended = true;
        }
        Ok(())
    }

    /// Runs statements that take no values.
    pub(super) async fn script(&mut self, sql: &'static str) -> Result<()> {
        let script = sqlx::raw_sql(sql);
        match &mut self.connection {
            Connection::Sqlite(it) => script.execute(&mut **it).await.map(drop),
            Connection::Postgres(it, _) => script.execute(&mut **it).await.map(drop),
        }
    }

    /// Returns the number of rows changed.
    pub(super) async fn execute(&mut self, sql: &str, values: &[Value<'_>]) -> Result<u64> {
        match &mut self.connection {
            Connection::Sqlite(it) => {
                Ok(query(sql, values).execute(&mut **it).await?.rows_affected())
            }
            Connection::Postgres(it, failover) => {
                let done = query(sql, values).persistent(false).execute(&mut **it).await;
                let changed = done.inspect_err(|error| failover.inspect(error))?.rows_affected();
                self.has_written |= changed > 0;
                Ok(changed)
            }
        }
    }

    pub(super) async fn fetch<T>(
        &mut self,
        sql: &str,
        values: &[Value<'_>],
        read: impl Fn(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        match &mut self.connection {
            Connection::Sqlite(it) => {
                let rows = query(sql, values).fetch_all(&mut **it).await?;
                rows.into_iter().map(|row| read(&Row::Sqlite(row))).collect()
            }
            Connection::Postgres(it, failover) => {
                let rows = query(sql, values).persistent(false).fetch_all(&mut **it).await;
                let rows = rows.inspect_err(|error| failover.inspect(error))?;
                rows.into_iter().map(|row| read(&Row::Postgres(row))).collect()
            }
        }
    }

    /// Runs `sql` with `list` as the JSON array `$1`, unless it is empty.
    pub(super) async fn execute_for(&mut self, sql: &str, list: &[impl Serialize]) -> Result<u64> {
        if list.is_empty() { Ok(0) } else { self.execute(sql, &[json(list)?]).await }
    }

    /// Runs `sql` with `list` as the JSON array `$1`, unless it is empty.
    pub(super) async fn fetch_for<T>(
        &mut self,
        sql: &str,
        list: &[impl Serialize],
        read: impl Fn(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        if list.is_empty() { Ok(Vec::new()) } else { self.fetch(sql, &[json(list)?], read).await }
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        match &mut self.connection {
            _ if self.ended => {}
            Connection::Sqlite(connection) => connection.close_on_drop(),
            Connection::Postgres(connection, _) => connection.close_on_drop(),
        }
    }
}

/// `sql` is put together from the store's own fragments. Values are always bound.
fn query<'q, D: Database>(sql: &str, values: &[Value<'_>]) -> Query<'q, D, D::Arguments>
where
    Option<i64>: for<'a> Encode<'a, D> + Type<D>,
    for<'a> Option<&'a str>: Encode<'a, D> + Type<D>,
{
    values.iter().fold(sqlx::query(AssertSqlSafe(sql)), |query, value| match value {
        Value::Integer(number) => query.bind(*number),
        Value::Text(text) => query.bind(text.as_deref()),
    })
}

impl Row {
    pub(super) fn get<T, I>(&self, column: I) -> Result<T>
    where
        T: for<'r> Decode<'r, Sqlite>
            + Type<Sqlite>
            + for<'r> Decode<'r, Postgres>
            + Type<Postgres>,
        I: ColumnIndex<SqliteRow> + ColumnIndex<PgRow>,
    {
        match self {
            Self::Sqlite(row) => row.try_get(column),
            Self::Postgres(row) => row.try_get(column),
        }
    }

    /// The first column.
    pub(super) fn text(&self) -> Result<String> {
        self.get(0)
    }

    /// The first column.
    pub(super) fn integer(&self) -> Result<i64> {
        self.get(0)
    }

    pub(super) fn json<T: serde::de::DeserializeOwned>(&self, column: &str) -> Result<T> {
        let text: String = self.get(column)?;
        serde_json::from_str(&text).map_err(|error| sqlx::Error::Decode(error.into()))
    }
}

pub(super) fn to_json(value: &(impl Serialize + ?Sized)) -> Result<String> {
    serde_json::to_string(value).map_err(|error| sqlx::Error::Encode(error.into()))
}

pub(super) fn json(value: &(impl Serialize + ?Sized)) -> Result<Value<'static>> {
    Ok(Value::Text(Some(to_json(value)?.into())))
}

pub(super) fn text<'a>(value: impl Into<Option<&'a str>>) -> Value<'a> {
    Value::Text(value.into().map(Cow::Borrowed))
}

pub(super) fn integer(value: impl Into<Option<i64>>) -> Value<'static> {
    Value::Integer(value.into())
}
