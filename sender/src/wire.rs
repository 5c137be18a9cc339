//! How an endpoint's events go on the wire: the scheme that signs them, and their envelope.

use hookstamp::Scheme;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::clock;
use crate::event::Event;
use crate::space::Mode;

#[derive(Clone, Debug)]
pub(crate) struct Wire {
    /// A built-in scheme's name, or a description in JSON.
    pub(crate) scheme: String,
    pub(crate) envelope: Envelope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Envelope {
    BonaFide,
    Standard,
    EndorsedSign,
    None,
}

impl Wire {
    /// By default a scheme has its own envelope, if there is one.
    pub(crate) fn new(scheme: String, envelope: Option<Envelope>) -> Self {
        let envelope = envelope.or_else(|| Envelope::named(&scheme)).unwrap_or(Envelope::Standard);
        Self { scheme, envelope }
    }

    pub(crate) fn compile(&self) -> hookstamp::Result<Scheme> {
        let read = if self.scheme.starts_with('{') { Scheme::from_json } else { Scheme::named };
        read(&self.scheme)
    }

    /// The scheme as it was given.
    pub(crate) fn shown_scheme(&self) -> Value {
        serde_json::from_str(&self.scheme).unwrap_or_else(|_| self.scheme.as_str().into())
    }

    /// The scheme whose retry ladder it climbs.
    pub(crate) fn ladder(&self) -> &str {
        match self.scheme.as_str() {
            own @ ("bona-fide" | "endorsed-sign") => own,
            _ => "standard",
        }
    }

    pub(crate) fn user_agent(&self) -> &'static str {
        if self.scheme == "bona-fide" { "BonaFide-Webhooks/1" } else { "Hookstamp-Webhooks/1" }
    }
}

impl Envelope {
    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::BonaFide, Self::Standard, Self::EndorsedSign, Self::None]
            .into_iter()
            .find(|it| it.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::BonaFide => "bona-fide",
            Self::Standard => "standard",
            Self::EndorsedSign => "endorsed-sign",
            Self::None => "none",
        }
    }

    /// The request body. It is rendered for each attempt and a retry must have the same bytes,
    /// so changing this needs a migration for the events that are waiting.
    pub(crate) fn body(self, event: &Event) -> String {
        let (id, data) = (event.public_id(), &event.data);
        let kind = Value::from(event.event_type.as_str());
        let time = clock::iso(event.created_at);
        match self {
            Self::None => data.clone(),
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
    use crate::space::Space;

    #[test]
    fn bodies_keep_their_bytes() {
        let data = r#"{"n": 1.0}"#;
        let event = Event {
            id: "evt_1".into(),
            created_at: 1_800_000_000_004,
            ..Event::new(Space::new(Mode::Test, "a\"b"), "a.b".into(), data.into(), "req_1".into())
        };
        assert_eq!(Envelope::None.body(&event), data);
        assert_eq!(
            Envelope::BonaFide.body(&event),
            r#"{"id":"evt_1","type":"a.b","createdAt":"2027-01-15T08:00:00.004Z","testMode":true,"data":{"n": 1.0}}"#
        );
        assert_eq!(
            Envelope::Standard.body(&event),
            r#"{"id":"evt_1","type":"a.b","timestamp":"2027-01-15T08:00:00.004Z","data":{"n": 1.0}}"#
        );
        assert_eq!(
            Envelope::EndorsedSign.body(&event),
            r#"{"id":"evt_1","event":"a.b","tenantId":"a\"b","timestamp":"2027-01-15T08:00:00.004Z","data":{"n": 1.0}}"#
        );
    }
}
