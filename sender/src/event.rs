//! An event, and the rules for its names.

use hookstamp::outbox;

use crate::space::Space;
use crate::{clock, id};

/// Up to this size, a body is covered by the limits on connections and attempts. Larger ones are
/// counted in bytes too, and never hold up small ones.
pub(crate) const SMALL_BYTES: usize = 16 * 1024;
/// The type of a test ping.
pub(crate) const PING: &str = "webhook.test";

#[derive(Debug)]
pub(crate) struct Event {
    /// Ours, which sorts by time. Others see `public_id`.
    pub(crate) id: String,
    pub(crate) own_id: Option<String>,
    pub(crate) space: Space,
    pub(crate) event_type: String,
    /// JSON, exactly as it was published.
    pub(crate) data: String,
    pub(crate) created_at: i64,
    pub(crate) correlation_id: String,
    pub(crate) idempotency_key: Option<String>,
    pub(crate) only_endpoint_id: Option<String>,
    /// The tenant that a notice tells of.
    pub(crate) about: Option<Space>,
}

impl Event {
    pub(crate) fn new(
        space: Space,
        event_type: String,
        data: String,
        correlation_id: String,
    ) -> Self {
        let id = id::new("evt");
        Self {
            // Searches by time go through ids, so the two must agree.
            created_at: id::time(&id).unwrap_or_else(clock::now),
            id,
            own_id: None,
            space,
            event_type,
            data,
            correlation_id,
            idempotency_key: None,
            only_endpoint_id: None,
            about: None,
        }
    }

    pub(crate) fn public_id(&self) -> &str {
        self.own_id.as_deref().unwrap_or(&self.id)
    }
}

pub(crate) fn check_type(name: &str) -> Result<(), String> {
    outbox::check_event_type(name).map_err(|rule| format!("type: {rule}"))
}

pub(crate) fn check_own_id(own_id: &str) -> Result<(), String> {
    outbox::check_event_id(own_id).map_err(|rule| format!("id: {rule}"))
}
