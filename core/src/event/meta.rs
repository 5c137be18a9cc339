//! Meta's events lie two lists deep: each `entry` is an account's, and holds its `changes`.

use std::borrow::Cow;

use super::Event;
use crate::json;

/// The only change's `field`. Where an entry has no changes, as Messenger's, it is the product.
pub(super) fn topic<'a>(event: &Event<'a>) -> Option<Cow<'a, str>> {
    let Some((_, entries)) = list(event.body, "entry") else { return event.event_type() };
    let [entry] = entries[..] else { return None };
    match list(entry, "changes").map(|(_, changes)| changes).as_deref() {
        None | Some([]) => event.event_type(),
        Some([change]) => json::string_member(change, "field"),
        Some(_) => None,
    }
}

/// For each change, the body that Meta would have sent had it been the only one.
pub(super) fn split(body: &[u8]) -> Option<Vec<Vec<u8>>> {
    let entries = one_at_a_time(body, "entry", |entry| {
        let changes = one_at_a_time(entry, "changes", |change| vec![change.to_vec()]);
        changes.unwrap_or_else(|| vec![entry.to_vec()])
    });
    entries.filter(|bodies| bodies.len() > 1)
}

/// Copies of `object` whose list `name` holds a single one of the `versions` of an element.
fn one_at_a_time(
    object: &[u8],
    name: &str,
    versions: impl Fn(&[u8]) -> Vec<Vec<u8>>,
) -> Option<Vec<Vec<u8>>> {
    let (whole, elements) = list(object, name).filter(|(_, elements)| !elements.is_empty())?;
    let [before, after] = json::around(object, whole);
    let alone = |element: Vec<u8>| [before, b"[", &element, b"]", after].concat();
    Some(elements.into_iter().flat_map(versions).map(alone).collect())
}

/// The text of the member `name`, and its elements, if it is an array.
fn list<'a>(object: &'a [u8], name: &str) -> Option<(&'a [u8], Vec<&'a [u8]>)> {
    let (whole, _) = json::split_value(json::find(object, &[name])?)?;
    Some((whole, json::split_array(whole)?.0))
}
