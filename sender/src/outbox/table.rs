//! The relay's SQL. Nothing outlives a transaction, as PgBouncer's transaction mode needs.

use anyhow::{Result, anyhow};
use hookstamp::outbox::{self, PROBE, SCHEMA};
use sqlx::postgres::{PgConnectOptions, PgRow};
use sqlx::{AssertSqlSafe, Connection, PgConnection, Row as _, raw_sql};

const BATCH_ROWS: usize = 1024;
/// A batch takes rows until their data has passed this.
const BATCH_BYTES: usize = 4 << 20;
/// Sorts before every tenant's turn.
const FIRST_TURN: i64 = i32::MIN as i64 - 1;

/// A queue fills faster than its statistics follow, so the planner is held to the indexes.
/// The timeout frees the rows of a relay that has frozen.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL jit = off; \
    SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off; \
    SET LOCAL idle_in_transaction_session_timeout = '30s'";

pub(super) struct Table {
    connection: PgConnection,
    /// Tenants take turns, in the order of their names' hashes. A batch starts after this one, so
    /// a tenant with a backlog holds up the others for one batch.
    last_turn: i64,
}

pub(super) struct Row {
    pub(super) number: i64,
    pub(super) token: String,
    pub(super) tenant: String,
    pub(super) mode: String,
    pub(super) event_type: String,
    pub(super) id: Option<String>,
    /// None if it is too large.
    pub(super) data: Option<String>,
    turn: i32,
}

pub(super) struct SetAside {
    pub(super) number: i64,
    pub(super) reason: String,
}

impl Table {
    /// Makes the table if there is none, and fails unless this role can relay it.
    pub(super) async fn open(options: &PgConnectOptions) -> Result<Self> {
        let mut connection = PgConnection::connect_with(options).await?;
        let comment: Option<String> =
            raw_sql(PROBE).fetch_one(&mut connection).await?.try_get(0)?;
        if outbox::preparation(&[vec![comment.into()]])?.is_some() {
            raw_sql(SCHEMA).execute(&mut connection).await.map_err(|error| {
                let fix = "run the SQL from outbox_schema (in Node, outboxSchema)";
                anyhow!("hookstamp_outbox cannot be made, so {fix}: {error}")
            })?;
        }
        let rehearsal = "UPDATE hookstamp_outbox SET error = error WHERE false; \
            DELETE FROM hookstamp_outbox WHERE false";
        raw_sql(rehearsal).execute(&mut connection).await?;
        Ok(Self { connection, last_turn: FIRST_TURN })
    }

    pub(super) fn connection(&mut self) -> &mut PgConnection {
        &mut self.connection
    }

    /// The rows stay locked until `finish_batch`. None means that no row waits for this relay.
    pub(super) async fn lock_batch(&mut self, max_data_bytes: u32) -> Result<Vec<Row>> {
        loop {
            let after = std::mem::replace(&mut self.last_turn, FIRST_TURN);
            let found =
                raw_sql(lock(after, max_data_bytes)).fetch_all(&mut self.connection).await?;
            let rows = found.iter().map(read).collect::<sqlx::Result<Vec<_>>>()?;
            if let Some(last) = rows.iter().map(|row| row.turn).max() {
                let bytes: usize = rows.iter().flat_map(|row| &row.data).map(String::len).sum();
                if rows.len() == BATCH_ROWS || bytes >= BATCH_BYTES {
                    self.last_turn = last.into();
                }
                return Ok(rows);
            }
            raw_sql("COMMIT").execute(&mut self.connection).await?;
            if after == FIRST_TURN {
                return Ok(rows);
            }
        }
    }

    pub(super) async fn finish_batch(
        &mut self,
        done: &[i64],
        set_aside: &[SetAside],
    ) -> Result<()> {
        if !set_aside.is_empty() {
            let (numbers, reasons): (Vec<_>, Vec<_>) =
                set_aside.iter().map(|it| (it.number, it.reason.as_str())).unzip();
            let update = "UPDATE hookstamp_outbox SET error = $2[array_position($1, number)] \
                WHERE number = ANY ($1)";
            let update = sqlx::query(update).bind(numbers).bind(reasons).persistent(false);
            update.execute(&mut self.connection).await?;
        }
        let numbers = done.iter().map(i64::to_string).collect::<Vec<_>>().join(",");
        let delete =
            format!("DELETE FROM hookstamp_outbox WHERE number = ANY ('{{{numbers}}}'); COMMIT");
        raw_sql(AssertSqlSafe(delete)).execute(&mut self.connection).await?;
        Ok(())
    }
}

/// Only numbers are written in, so that it shares a round trip with BEGIN. Names are cut to a
/// length that is still too long, so that no row can fill the memory.
fn lock(after_turn: i64, max_data_bytes: u32) -> AssertSqlSafe<String> {
    AssertSqlSafe(format!(
        "{BEGIN};
         SELECT number, token::text, left(tenant, 256), left(mode, 256), left(type, 256),
             left(id, 256), data, turn
         FROM (
             SELECT *, sum(octet_length(data)) OVER earlier AS bytes_before
             FROM (
                 SELECT number, token, tenant, mode, type, id, hashtext(tenant) AS turn,
                     CASE WHEN octet_length(data) <= {max_data_bytes} THEN data END AS data
                 FROM hookstamp_outbox WHERE error IS NULL AND hashtext(tenant) > {after_turn}
                 ORDER BY hashtext(tenant), number LIMIT {BATCH_ROWS} FOR UPDATE SKIP LOCKED
             ) AS locked
             WINDOW earlier AS (ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
         ) AS measured
         WHERE coalesce(bytes_before, 0) < {BATCH_BYTES}"
    ))
}

fn read(row: &PgRow) -> sqlx::Result<Row> {
    Ok(Row {
        number: row.try_get(0)?,
        token: row.try_get(1)?,
        tenant: row.try_get(2)?,
        mode: row.try_get(3)?,
        event_type: row.try_get(4)?,
        id: row.try_get(5)?,
        data: row.try_get(6)?,
        turn: row.try_get(7)?,
    })
}
