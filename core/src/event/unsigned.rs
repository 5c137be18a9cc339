//! The headers that describe an event but that no signature covers.

use crate::scheme::is_same_name;
use crate::{Headers, MAX_HEADER_BYTES, Scheme};

/// The first value of each, not yet trimmed or decoded.
#[derive(Clone, Copy, Default)]
pub(crate) struct Unsigned<'a> {
    topic: Option<&'a [u8]>,
    delivery_id: Option<&'a [u8]>,
}

impl<'a> Unsigned<'a> {
    #[inline]
    pub(crate) fn find<H: Headers + ?Sized>(scheme: &Scheme, headers: &'a H) -> Self {
        let (mut found, names) = (Self::default(), scheme.event_header_names());
        if names.is_empty() {
            return found;
        }
        let topic_names = scheme.description().topic_headers.len();
        for (given, value) in headers.pairs() {
            match names.iter().position(|name| is_same_name(name.as_bytes(), given)) {
                Some(index) if index < topic_names => found.topic.get_or_insert(value),
                Some(_) => found.delivery_id.get_or_insert(value),
                None => continue,
            };
        }
        found
    }

    /// Pairs in which `find` finds the same again.
    pub(crate) fn pairs(self, scheme: &Scheme) -> impl Iterator<Item = (&str, &'a [u8])> {
        let names = scheme.event_header_names();
        let first_id_name = names.get(scheme.description().topic_headers.len());
        let pairs = [names.first().zip(trimmed(self.topic)), first_id_name.zip(self.delivery_id())];
        pairs.into_iter().flatten().map(|(name, value)| (name.as_str(), value))
    }

    pub(super) fn topic(&self) -> Option<&'a str> {
        str::from_utf8(trimmed(self.topic)?).ok()
    }

    pub(super) fn delivery_id(&self) -> Option<&'a [u8]> {
        trimmed(self.delivery_id)
    }
}

/// A bridge may have cut a longer value, so none counts.
fn trimmed(value: Option<&[u8]>) -> Option<&[u8]> {
    value
        .filter(|value| value.len() <= MAX_HEADER_BYTES)
        .map(<[u8]>::trim_ascii)
        .filter(|value| !value.is_empty())
}
