//! Everything that the master key seals, for when that key changes.

use std::collections::BTreeMap;

use sqlx::Result;

use super::Transaction;
use super::connection::{json, text};

const BATCH: &str = "200";

/// A column of sealed values. Each is sealed for the `id` of its row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sealed {
    table: &'static str,
    column: &'static str,
}

impl Sealed {
    pub(crate) const ALL: [Self; 2] = [
        Self { table: "hookstamp_endpoints", column: "sealed_secrets" },
        Self { table: "hookstamp_answers", column: "sealed_answer" },
    ];
}

impl Transaction {
    /// Locks the next few rows, and returns their ids and sealed values.
    pub(crate) async fn sealed_after(
        &mut self,
        Sealed { table, column }: Sealed,
        id: &str,
    ) -> Result<Vec<(String, String)>> {
        let (limit, lock) = (self.dialect().limit(BATCH), self.dialect().lock("FOR UPDATE"));
        let select = format!(
            "SELECT id, {column} FROM {table} WHERE id > $1 AND {column} <> ''
             ORDER BY id {limit} {lock}"
        );
        self.fetch(&select, &[text(id)], |row| Ok((row.get(0)?, row.get(1)?))).await
    }

    pub(crate) async fn replace_sealed(
        &mut self,
        Sealed { table, column }: Sealed,
        values: &BTreeMap<String, String>,
    ) -> Result<()> {
        let (by_id, listed) = (self.dialect().json("$2"), self.dialect().listed());
        let update = format!("UPDATE {table} SET {column} = {by_id} ->> id WHERE id {listed}");
        let ids: Vec<_> = values.keys().collect();
        self.execute(&update, &[json(&ids)?, json(values)?]).await.map(drop)
    }
}
