//! What tells a repeat from a new event. In doubt the key is finer, so that the repeat runs.
//!
//! Stores outlive releases: a key that changes lets every event in them run once more.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

use super::Event;
use crate::{Error, Result, Scheme, json};

impl Scheme {
    /// Refuses a store with the default key, if no request of this scheme can have one.
    pub fn require_keys(&self) -> Result<()> {
        let description = self.description();
        let has_ids = description.headers.id.is_some()
            || description.event_id_field.is_some()
            || !description.delivery_id_headers.is_empty();
        if has_ids || !description.identical_events {
            return Ok(());
        }
        Err(Error::argument(format!(
            "distinct {} events can be byte-identical, so a store would take new events for \
             repeats: give key, a function of the delivery, or use no store",
            self.name()
        )))
    }
}

impl Event<'_> {
    /// The duplicate key, or none if nothing tells this request from a new one.
    ///
    /// It is the signed id, or all the ids of a batch. Failing that, where distinct events can
    /// have the same bytes, it joins the body with the unsigned delivery id. Otherwise it is a
    /// digest of the body, without the parts that a retry changes.
    pub fn key(&self) -> Option<String> {
        let header_id = || self.header_id.filter(|id| tells_apart(id)).map(str::to_owned);
        if let Some(key) = self.ids_key().or_else(header_id) {
            return Some(key);
        }
        if self.body.is_empty() {
            return None;
        }
        if self.description().identical_events {
            return Some(joined("delivery", [self.unsigned.delivery_id()?, self.body]));
        }
        self.fields_key()
            .or_else(|| self.key_without_attempts())
            .or_else(|| Some(hex::encode(Sha256::digest(self.body))))
    }

    /// From the ids in the body, if every event has one.
    pub(super) fn ids_key(&self) -> Option<String> {
        self.description().event_id_field.as_ref()?;
        let id_of = |event: Self| event.body_id().filter(|id| tells_apart(id));
        let Some(batch) = self.batch() else { return id_of(*self).map(Cow::into_owned) };
        let mut ids =
            batch.into_iter().map(|body| id_of(self.part(body))).collect::<Option<Vec<_>>>()?;
        if ids.len() < 2 {
            return ids.pop().map(Cow::into_owned);
        }
        ids.sort_unstable();
        Some(joined("ids", ids.iter().map(|id| id.as_bytes())))
    }

    fn fields_key(&self) -> Option<String> {
        let fields = &self.description().key_fields;
        if fields.is_empty() {
            return None;
        }
        let read = |field| self.read(field, json::string_or_number);
        let values = fields.iter().map(|field| read(field).filter(|value| tells_apart(value)));
        let values = values.collect::<Option<Vec<_>>>()?;
        Some(joined("fields", values.iter().map(|value| value.as_bytes())))
    }

    /// Every byte counts but the value of the attempt's own field, in each event that has it.
    fn key_without_attempts(&self) -> Option<String> {
        let path = self.description().attempt_field.as_ref()?.names();
        let payload = self.payload();
        let (mut kept, mut rest) = (Vec::new(), &*payload);
        for event in self.batch().unwrap_or_else(|| vec![&payload]) {
            if let Some((attempt, _)) = json::find(event, path).and_then(json::split_value) {
                let [before, after] = json::around(rest, attempt);
                kept.push(before);
                rest = after;
            }
        }
        (!kept.is_empty()).then(|| joined("body", kept.into_iter().chain([rest])))
    }
}

/// The key of the item at `place` among those of one request that share `key`.
pub(super) fn numbered(key: String, place: usize) -> String {
    if place == 0 { key } else { joined("item", [key.as_bytes(), place.to_string().as_bytes()]) }
}

/// A missing value often turns into one of these words, which would make all such events one.
pub(crate) fn tells_apart(key: &str) -> bool {
    !matches!(key.trim(), "" | "None" | "null" | "undefined")
}

/// Each part goes in with its length, so that no byte can pass from one to the next.
fn joined<'a>(kind: &str, parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_be_bytes());
        hash.update(part);
    }
    format!("{kind}:{}", hex::encode(hash.finalize()))
}
