//! API keys and portal links. They are 256 random bits, so a plain SHA-256 is all that storing them needs.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use sqlx::Result;

use super::connection::{Row, integer, text};
use super::{Store, Transaction, fetch};
use crate::space::{Scope, Space};
use crate::{clock, id};

/// A setting that counts the times that keys have been revoked or erased.
const REVOCATIONS: &str = "revocations";

#[derive(Debug)]
pub(crate) struct ApiKey {
    pub(crate) id: String,
    pub(crate) space: Space,
    /// Separated by commas.
    pub(crate) scopes: String,
    pub(crate) created_at: i64,
    pub(crate) revoked_at: Option<i64>,
    /// Only a portal link has one.
    pub(crate) expires_at: Option<i64>,
}

impl ApiKey {
    pub(crate) const LINK_PREFIX: &str = "hsp_";

    pub(crate) fn is_link(&self) -> bool {
        self.expires_at.is_some()
    }

    pub(crate) fn hash(key: &str) -> String {
        hex::encode(Sha256::digest(key))
    }

    pub(crate) fn allows(&self, scope: Scope) -> bool {
        self.scopes.split(',').any(|held| held == scope.as_str())
    }

    /// As it is when it acts for `space`.
    pub(crate) fn describe(&self, space: &Space) -> Value {
        let kind = match (self.is_link(), self.space.is_operator()) {
            (true, _) => "portal",
            (false, true) => "operator",
            (false, false) => "tenant",
        };
        json!({
            "id": self.id,
            "kind": kind,
            "tenant": (!space.is_operator()).then(|| space.tenant()),
            "mode": self.space.mode().as_str(),
            "scopes": self.scopes.split(',').collect::<Vec<_>>(),
            "createdAt": clock::iso(self.created_at),
            "revokedAt": self.revoked_at.map(clock::iso),
            "expiresAt": self.expires_at.map(clock::iso),
        })
    }

    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            space: Space::from_stored(row.get("space")?),
            scopes: row.get("scopes")?,
            created_at: row.get("created_at")?,
            revoked_at: row.get("revoked_at")?,
            expires_at: row.get("expires_at")?,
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
        let mut transaction = self.write().await?;
        let key = transaction.add_key(space, scopes, None).await?;
        transaction.commit().await?;
        Ok(key)
    }

    pub(crate) async fn keys(&self) -> Result<Vec<ApiKey>> {
        let select = "SELECT * FROM hookstamp_api_keys WHERE expires_at IS NULL ORDER BY id";
        fetch(&self.keys, select, &[], ApiKey::from_row).await
    }

    pub(crate) async fn key_by_hash(&self, hash: &str) -> Result<Option<ApiKey>> {
        let select = "SELECT id, space, scopes, created_at, expires_at, COALESCE(revoked_at, (
                SELECT m.revoked_at FROM hookstamp_api_keys m WHERE m.id = k.maker_id)) AS revoked_at
            FROM hookstamp_api_keys k WHERE hash = $1";
        Ok(fetch(&self.keys, select, &[text(hash)], ApiKey::from_row).await?.pop())
    }

    /// While this count stays the same, a valid key is still valid.
    pub(crate) async fn revocations(&self) -> Result<i64> {
        let select = "SELECT CAST(value AS BIGINT) FROM hookstamp_settings WHERE name = $1";
        Ok(fetch(&self.keys, select, &[text(REVOCATIONS)], Row::integer).await?.pop().unwrap_or(0))
    }

    /// Whether there is such a key.
    pub(crate) async fn revoke_key(&self, id_or_key: &str) -> Result<bool> {
        let update = "UPDATE hookstamp_api_keys SET revoked_at = COALESCE(revoked_at, $3)
            WHERE id = $1 OR hash = $2";
        // The key itself stays out of the database server's query log.
        let id = if id_or_key.starts_with("key_") { id_or_key } else { "" };
        let hash = ApiKey::hash(id_or_key);
        let mut transaction = self.write().await?;
        let values = [text(id), text(&*hash), integer(clock::now())];
        let exists = transaction.execute(update, &values).await? > 0;
        transaction.count_revocation().await?;
        transaction.commit().await.map(|()| exists)
    }
}

impl Transaction {
    /// Returns the link's token, which is kept nowhere.
    pub(crate) async fn create_link(
        &mut self,
        space: &Space,
        maker: &ApiKey,
        expires_at: i64,
    ) -> anyhow::Result<String> {
        self.add_key(space, &[Scope::Manage], Some((&maker.id, expires_at))).await
    }

    /// Makes every server read its keys again.
    pub(super) async fn count_revocation(&mut self) -> Result<()> {
        let upsert = "INSERT INTO hookstamp_settings AS s VALUES ($1, '1') ON CONFLICT (name)
            DO UPDATE SET value = CAST(CAST(s.value AS BIGINT) + 1 AS TEXT)";
        self.execute(upsert, &[text(REVOCATIONS)]).await.map(drop)
    }

    async fn add_key(
        &mut self,
        space: &Space,
        scopes: &[Scope],
        link: Option<(&str, i64)>,
    ) -> anyhow::Result<String> {
        let mut random = [0; 32];
        getrandom::fill(&mut random)?;
        let prefix = if link.is_some() { ApiKey::LINK_PREFIX } else { "hsk_" };
        let key = format!("{prefix}{}_{}", space.mode().as_str(), hex::encode(random));
        let scopes: Vec<_> = scopes.iter().map(|scope| scope.as_str()).collect();
        let (id, hash, scopes) = (id::new("key"), ApiKey::hash(&key), scopes.join(","));
        let insert = "INSERT INTO hookstamp_api_keys (id, hash, space, scopes, created_at,
                maker_id, expires_at)
            VALUES ($1, $2, $3, $4, $5, $6, $7)";
        let mut values = Vec::from([&id, &hash, space.as_str(), &scopes].map(text));
        let (maker_id, expires_at) = link.unzip();
        values.extend([integer(clock::now()), text(maker_id), integer(expires_at)]);
        self.add_tenants(vec![space]).await?;
        self.execute(insert, &values).await?;
        Ok(key)
    }
}
