//! Runs the inbox's statements on PostgreSQL, for programs that have no driver of the user's.

use std::time::Duration;

use hookstamp::inbox::postgres::{EXISTS, VERSION, check_version};
use hookstamp::sql::{Row, Statement, Style, Value};
use sqlx::postgres::{PgConnection, PgRow};
use sqlx::{AssertSqlSafe, Connection, Executor, Row as _};
use tokio::runtime::Runtime;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// One blocking connection. Errors are text, and never show the URL.
#[derive(Debug)]
pub struct PostgresInbox {
    connection: PgConnection,
    runtime: Runtime,
}

impl PostgresInbox {
    /// Connects, and runs nothing.
    pub fn connect(url: &str) -> Result<Self, String> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| error.to_string())?;
        let connecting =
            async { tokio::time::timeout(CONNECT_TIMEOUT, PgConnection::connect(url)).await };
        match runtime.block_on(connecting) {
            Ok(Ok(connection)) => Ok(Self { connection, runtime }),
            Ok(Err(error)) => Err(format!("cannot connect to PostgreSQL: {error}")),
            Err(_) => Err("cannot connect to PostgreSQL: it did not answer in time".to_owned()),
        }
    }

    /// Refuses a database that has no inbox, or one of another format.
    pub fn check(&mut self) -> Result<(), String> {
        if self.run(&Statement::new(EXISTS, Vec::new()))?.is_empty() {
            return Err("there is no inbox in that database".to_owned());
        }
        check_version(&self.run(&Statement::new(VERSION, Vec::new()))?).map_err(|it| it.to_string())
    }

    /// Runs one statement, and gives its rows.
    pub fn run(&mut self, statement: &Statement) -> Result<Vec<Row>, String> {
        let (text, values) = statement.render(Style::Dollar);
        let mut query = sqlx::query(AssertSqlSafe(text.into_owned())).persistent(false);
        for value in values {
            query = match value {
                Value::Int(number) => query.bind(number),
                Value::Text(text) => query.bind(text),
                Value::Bytes(bytes) => query.bind(bytes),
                Value::Null | Value::Array(_) => query.bind(None::<&str>),
            };
        }
        // sqlx prepares and runs in two trips, which only a transaction keeps together in PgBouncer.
        let rows = self.runtime.block_on(async {
            let mut transaction = self.connection.begin().await?;
            let rows = transaction.fetch_all(query).await?;
            transaction.commit().await.map(|()| rows)
        });
        let rows = rows.map_err(|error| error.to_string())?;
        Ok(rows
            .iter()
            .map(|row| (0..row.len()).map(|column| cell(row, column)).collect())
            .collect())
    }
}

fn cell(row: &PgRow, column: usize) -> Value {
    (row.try_get::<i64, _>(column).map(Value::Int))
        .or_else(|_| row.try_get::<i32, _>(column).map(|number| Value::Int(number.into())))
        .or_else(|_| row.try_get(column).map(Value::Text))
        .or_else(|_| row.try_get(column).map(Value::Bytes))
        .unwrap_or(Value::Null)
}
