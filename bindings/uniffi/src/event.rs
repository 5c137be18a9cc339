//! What a verified request says about its event.

use std::borrow::Cow;

use hookstamp::{Delivery, Event};

use crate::request::HeaderLine;
use crate::webhook::Engine;

/// A verified request without its body, which stays with the package.
#[derive(Debug, uniffi::Record)]
pub(crate) struct Accepted {
    header_id: Option<String>,
    /// If not, `header_id` is the event's id, and the body need not cross again.
    may_have_id_in_body: bool,
    timestamp: Option<i64>,
    secret_index: i32,
    /// The unsigned headers that the topic rests on.
    event_headers: Vec<HeaderLine>,
}

impl Engine {
    pub(crate) fn accepted(&self, delivery: &Delivery<'_>) -> Accepted {
        let line =
            |(name, value): (&str, &[u8])| HeaderLine { name: name.into(), value: value.into() };
        Accepted {
            header_id: delivery.header_id().map(str::to_owned),
            may_have_id_in_body: self.0.scheme().description().event_id_field.is_some(),
            timestamp: delivery.timestamp(),
            secret_index: delivery.secret_index() as i32,
            event_headers: delivery.event_headers().map(line).collect(),
        }
    }

    fn read(
        &self,
        body: &[u8],
        accepted: &Accepted,
        name: impl for<'a> FnOnce(&Event<'a>) -> Option<Cow<'a, str>>,
    ) -> Option<String> {
        let headers = Vec::from_iter(accepted.event_headers.iter().map(HeaderLine::pair));
        let event = self.0.scheme().event(accepted.header_id.as_deref(), body, &headers);
        name(&event).map(Cow::into_owned)
    }
}

#[uniffi::export]
impl Engine {
    fn event_id(&self, body: &[u8], accepted: Accepted) -> Option<String> {
        self.read(body, &accepted, |event| event.id())
    }

    fn event_type(&self, body: &[u8]) -> Option<String> {
        self.0.scheme().event_type(body).map(Cow::into_owned)
    }

    fn topic(&self, body: &[u8], accepted: Accepted) -> Option<String> {
        self.read(body, &accepted, |event| event.topic())
    }
}
