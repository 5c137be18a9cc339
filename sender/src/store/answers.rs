//! The answers to requests that had an `Idempotency-Key`.

use sqlx::Result;

use super::connection::text;
use super::{Store, Transaction, fetch};
use crate::space::Space;

impl Store {
    /// The answer's id, and the answer as it was sealed.
    pub(crate) async fn answer(
        &self,
        space: &Space,
        key: &str,
    ) -> Result<Option<(String, String)>> {
        let select = "SELECT id, sealed_answer FROM hookstamp_answers
            WHERE space = $1 AND idempotency_key = $2";
        let values = [text(space.as_str()), text(key)];
        Ok(fetch(&self.reads, select, &values, |row| Ok((row.get(0)?, row.get(1)?))).await?.pop())
    }
}

impl Transaction {
    /// Whether it was saved: it is not if the key has an answer.
    pub(crate) async fn save_answer(
        &mut self,
        id: &str,
        space: &Space,
        key: &str,
        sealed: &str,
    ) -> Result<bool> {
        let insert = "INSERT INTO hookstamp_answers VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        let values = [id, space.as_str(), key, sealed].map(text);
        Ok(self.execute(insert, &values).await? > 0)
    }
}
