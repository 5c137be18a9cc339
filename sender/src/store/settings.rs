//! Named values that all servers on a database share.

use sqlx::Result;

use super::connection::{Row, text};
use super::{Store, Transaction, fetch};

const SELECT: &str = "SELECT value FROM hookstamp_settings WHERE name = $1";

impl Store {
    pub(crate) async fn setting(&self, name: &str) -> Result<Option<String>> {
        Ok(fetch(&self.scans, SELECT, &[text(name)], Row::text).await?.pop())
    }

    /// Stores `value` unless the setting has one.
    pub(crate) async fn set_once(&self, name: &str, value: &str) -> Result<()> {
        let insert = "INSERT INTO hookstamp_settings VALUES ($1, $2) ON CONFLICT DO NOTHING";
        self.execute(insert, &[text(name), text(value)]).await.map(drop)
    }
}

impl Transaction {
    /// Reads a setting, and keeps it from changing until the transaction ends.
    pub(crate) async fn hold_setting(&mut self, name: &str) -> Result<Option<String>> {
        let select = format!("{SELECT} {}", self.dialect().lock("FOR SHARE"));
        Ok(self.fetch(&select, &[text(name)], Row::text).await?.pop())
    }

    pub(crate) async fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let upsert = "INSERT INTO hookstamp_settings VALUES ($1, $2)
            ON CONFLICT (name) DO UPDATE SET value = excluded.value";
        self.execute(upsert, &[text(name), text(value)]).await.map(drop)
    }

    pub(crate) async fn unset(&mut self, name: &str) -> Result<()> {
        let delete = "DELETE FROM hookstamp_settings WHERE name = $1";
        self.execute(delete, &[text(name)]).await.map(drop)
    }
}
