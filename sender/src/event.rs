//! An event, and how each scheme puts it on the wire.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::space::{Mode, Space};
use crate::{clock, id};

/// Up to this size, a body is covered by the limits on connections and attempts. Larger ones are
/// counted in bytes too, and never hold up small ones.
pub(crate) const SMALL_BYTES: usize = 16 * 1024;

#[derive(Debug)]
pub(crate) struct Event {
    pub(crate) id: String,
    pub(crate) space: Space,
    pub(crate) event_type: String,
    /// JSON, exactly as it was published.
    pub(crate) data: String,
    pub(crate) created_at: i64,
    pub(crate) correlation_id: String,
    pub(crate) idempotency_key: Option<String>,
    pub(crate) only_endpoint_id: Option<String>,
}

/// The schemes that an endpoint can have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum WireScheme {
    #[default]
    BonaFide,
    Standard,
    EndorsedSign,
}

impl Event {
    pub(crate) fn new(
        space: Space,
        event_type: String,
        data: String,
        correlation_id: String,
    ) -> Self {
        Self {
            id: id::new("evt"),
            space,
            event_type,
            data,
            created_at: clock::now(),
            correlation_id,
            idempotency_key: None,
            only_endpoint_id: None,
        }
    }
}

impl WireScheme {
    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::BonaFide, Self::Standard, Self::EndorsedSign]
            .into_iter()
            .find(|it| it.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::BonaFide => "bona-fide",
            Self::Standard => "standard",
            Self::EndorsedSign => "endorsed-sign",
        }
    }

    pub(crate) fn user_agent(self) -> &'static str {
        match self {
            Self::BonaFide => "BonaFide-Webhooks/1",
            Self::Standard | Self::EndorsedSign => "Hookstamp-Webhooks/1",
        }
    }

    /// The request body. It is rendered for each attempt and a retry must have the same bytes,
    /// so changing this needs a migration for the events that are waiting.
    pub(crate) fn body(self, event: &Event) -> String {
        let Event { id, data, .. } = event;
        let kind = Value::from(event.event_type.as_str());
        let time = clock::iso(event.created_at);
        match self {
            Self::BonaFide => {
                let test = event.space.mode() == Mode::Test;
                format!(
                    r#"{{"id":"{id}","type":{kind},"createdAt":"{time}","testMode":{test},"data":{data}}}"#
                )
            }
            Self::Standard => {
                format!(r#"{{"id":"{id}","type":{kind},"timestamp":"{time}","data":{data}}}"#)
            }
            Self::EndorsedSign => {
                let tenant = Value::from(event.space.tenant());
                format!(
                    r#"{{"id":"{id}","event":{kind},"tenantId":{tenant},"timestamp":"{time}","data":{data}}}"#
                )
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bodies_keep_their_bytes() {
        let event = Event {
            id: "evt_1".into(),
            space: Space::new(Mode::Test, "a\"b"),
            event_type: "a.b".into(),
            data: r#"{"n": 1.0}"#.into(),
            created_at: 1_800_000_000_004,
            correlation_id: "req_1".into(),
            idempotency_key: None,
            only_endpoint_id: None,
        };
        assert_eq!(
            WireScheme::BonaFide.body(&event),
            r#"{"id":"evt_1","type":"a.b","createdAt":"2027-01-15T08:00:00.004Z","testMode":true,"data":{"n": 1.0}}"#
        );
        assert_eq!(
            WireScheme::Standard.body(&event),
            r#"{"id":"evt_1","type":"a.b","timestamp":"2027-01-15T08:00:00.004Z","data":{"n": 1.0}}"#
        );
        assert_eq!(
            WireScheme::EndorsedSign.body(&event),
            r#"{"id":"evt_1","event":"a.b","tenantId":"a\"b","timestamp":"2027-01-15T08:00:00.004Z","data":{"n": 1.0}}"#
        );
    }
}
