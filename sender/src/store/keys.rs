//! API keys. They are 256 random bits, so a plain SHA-256 is all that storing them needs.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use sqlx::Result;

use super::connection::{Row, integer, text};
use super::{Store, fetch};
use crate::space::{Scope, Space};
use crate::{clock, id};

#[derive(Debug)]
pub(crate) struct ApiKey {
    pub(crate) id: String,
    pub(crate) space: Space,
    /// Separated by commas.
    pub(crate) scopes: String,
    pub(crate) created_at: i64,
    pub(crate) revoked_at: Option<i64>,
}

impl ApiKey {
    pub(crate) fn hash(key: &str) -> String {
        hex::encode(Sha256::digest(key))
    }

    pub(crate) fn allows(&self, scope: Scope) -> bool {
        self.scopes.split(',').any(|held| held == scope.as_str())
    }

    pub(crate) fn describe(&self) -> Value {
        json!({
            "id": self.id,
            "tenant": self.space.tenant(),
            "mode": self.space.mode().as_str(),
            "scopes": self.scopes.split(',').collect::<Vec<_>>(),
            "createdAt": clock::iso(self.created_at),
            "revokedAt": self.revoked_at.map(clock::iso),
        })
    }

    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            space: Space::from_stored(row.get("space")?),
            scopes: row.get("scopes")?,
            created_at: row.get("created_at")?,
            revoked_at: row.get("revoked_at")?,
        })
    }
}

impl Store {
    /// Returns the key itself, which is kept nowhere.
    pub(crate) async fn create_key(
        &self,
        space: &Space,
        scopes: &[Scope],
    ) -> anyhow::Result<String> {
        let mut random = [0; 32];
        getrandom::fill(&mut random)?;
        let key = format!("hsk_{}_{}", space.mode().as_str(), hex::encode(random));
        let scopes: Vec<_> = scopes.iter().map(|scope| scope.as_str()).collect();
        let (id, hash, scopes) = (id::new("key"), ApiKey::hash(&key), scopes.join(","));
        let insert = "INSERT INTO hookstamp_api_keys (id, hash, space, scopes, created_at)
            VALUES ($1, $2, $3, $4, $5)";
        let [id, hash, space, scopes] = [&id, &hash, space.as_str(), &scopes].map(text);
        self.execute(insert, &[id, hash, space, scopes, integer(clock::now())]).await?;
        Ok(key)
    }

    pub(crate) async fn keys(&self) -> Result<Vec<ApiKey>> {
        let select = "SELECT * FROM hookstamp_api_keys ORDER BY id";
        fetch(&self.keys, select, &[], ApiKey::from_row).await
    }

    pub(crate) async fn key_by_hash(&self, hash: &str) -> Result<Option<ApiKey>> {
        let select = "SELECT * FROM hookstamp_api_keys WHERE hash = $1";
        Ok(fetch(&self.keys, select, &[text(hash)], ApiKey::from_row).await?.pop())
    }

    /// How many keys have been revoked. While that stays the same, a valid key is still valid.
    pub(crate) async fn revocations(&self) -> Result<i64> {
        let select = "SELECT COUNT(*) FROM hookstamp_api_keys WHERE revoked_at IS NOT NULL";
        Ok(fetch(&self.keys, select, &[], Row::integer).await?.pop().unwrap_or(0))
    }

    /// Whether there is such a key.
    pub(crate) async fn revoke_key(&self, id_or_key: &str) -> Result<bool> {
        let update = "UPDATE hookstamp_api_keys SET revoked_at = COALESCE(revoked_at, $3)
            WHERE id = $1 OR hash = $2";
        // The key itself stays out of the database server's query log.
        let id = if id_or_key.starts_with("key_") { id_or_key } else { "" };
        let hash = ApiKey::hash(id_or_key);
        Ok(self.execute(update, &[text(id), text(&*hash), integer(clock::now())]).await? > 0)
    }
}
