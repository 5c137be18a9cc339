//! Requests that hold several events.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use super::{Event, key, meta};
use crate::json;
use crate::scheme::EventVariant;

/// One event of a request, to be stored and handled on its own.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Item<'a> {
    /// The event's own JSON, or the whole body of a request that is no batch.
    /// [`Scheme::item`](crate::Scheme::item) reads the id, type and topic from it again.
    pub body: Cow<'a, [u8]>,
    /// As [`Event::id`].
    pub id: Option<String>,
    /// As [`Event::event_type`].
    pub event_type: Option<String>,
    /// As [`Event::topic`].
    pub topic: Option<String>,
    /// As [`Event::signed_topic`].
    pub signed_topic: Option<String>,
    /// What tells a repeat of this event from every other event, if anything does.
    pub key: Option<String>,
}

impl<'a> Event<'a> {
    /// Each event of a batch, of which a provider's test has none. Any other request is one item.
    pub fn items(&self) -> Vec<Item<'a>> {
        let Some(bodies) = self.split() else {
            return vec![self.item(self.body.into(), self.key())];
        };
        // Where the batch has a wrapper or an id, that may be all that tells two events apart.
        let batch_field = self.description().batch_field.as_ref();
        let stands_alone = batch_field.is_none_or(|field| field.names().is_empty())
            && self.header_id.is_none()
            && !self.description().identical_events;
        let request_key = if stands_alone { None } else { self.key() };
        let mut seen = HashMap::<String, usize>::new();
        let item = |body: Cow<'a, [u8]>| {
            let alone = self.part(&body);
            let key = alone.ids_key().or_else(|| {
                let shared = if stands_alone { alone.key() } else { request_key.clone() }?;
                let place = *seen.entry(shared.clone()).and_modify(|n| *n += 1).or_default();
                Some(key::numbered(shared, place))
            });
            self.item(body, key)
        };
        bodies.into_iter().map(item).collect()
    }

    /// The JSON of each event, if the body is a whole batch.
    pub(super) fn batch(&self) -> Option<Vec<&'a [u8]>> {
        let path = self.description().batch_field.as_ref().filter(|_| !self.is_item)?.names();
        let (events, rest) = json::split_array(json::find(self.body, path)?)?;
        (rest.is_empty() || !path.is_empty()).then_some(events)
    }

    /// The JSON of the body's event, unless it has several or none.
    pub(super) fn only_event(&self) -> Option<&'a [u8]> {
        if self.is_item || self.description().batch_field.is_none() {
            return Some(self.body);
        }
        let [event] = self.batch()?[..] else { return None };
        Some(event)
    }

    fn split(&self) -> Option<Vec<Cow<'a, [u8]>>> {
        if self.description().event_variant == Some(EventVariant::Meta) {
            return Some(meta::split(self.body)?.into_iter().map(Cow::Owned).collect());
        }
        Some(self.batch()?.into_iter().map(Cow::Borrowed).collect())
    }

    fn item(&self, body: Cow<'a, [u8]>, key: Option<String>) -> Item<'a> {
        let event = self.part(&body);
        let [id, event_type, topic, signed_topic] =
            [event.id(), event.event_type(), event.topic(), event.signed_topic()]
                .map(|text| text.map(Cow::into_owned));
        Item { body, id, event_type, topic, signed_topic, key }
    }
}

// The body can hold personal data, so it stays out.
impl fmt::Debug for Item<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, topic, .. } = self;
        f.debug_struct("Item").field("id", id).field("topic", topic).finish_non_exhaustive()
    }
}
