use hookstamp::{Event, Scheme};
use serde_json::Value;
use serde_json::value::RawValue;

use super::event_type::{Member, TOKENS, first_member, object};
use crate::Choices;

/// A batch splits as serde_json splits it, a path leads where serde_json's does, and no scheme
/// panics on any body.
pub(super) fn event(choices: &mut Choices) {
    let inner = Vec::from_iter((0..choices.below(4)).map(|_| object(choices, 1))).join(",");
    let wrappers = [("[", "]"), (r#"{"events":["#, "]}"), (r#"{"entry":[{"changes":["#, "]}]}")];
    let (before, after) =
        choices.pick(&[&wrappers[..], &[(r#"{"event":"#, "}"), ("payload=", "")]].concat());
    let edits = choices.pick(&[0, 3]);
    let body = choices.edited([before, &inner, after].concat(), edits, TOKENS);

    for name in ["docuseal", "github", "hubspot", "line", "meta", "slack", "xero"] {
        with_event(name, &body, |event| {
            let _ = (event.id(), event.topic(), event.key());
            assert!(!event.items().is_empty() || event.is_ping(), "{}", body.escape_ascii());
        });
    }
    if let Ok(elements) = serde_json::from_slice::<Vec<&RawValue>>(&body) {
        with_event("sendgrid", &body, |event| {
            let items = event.items();
            let expected = elements.iter().map(|element| element.get().as_bytes());
            assert!(items.iter().map(|item| &*item.body).eq(expected), "{}", body.escape_ascii());
        });
    }
    if edits == 0
        && before == r#"{"event":"#
        && let Member::Found(Value::String(expected)) = first_member(inner.as_bytes(), "type")
    {
        with_event("discord", &body, |event| assert_eq!(event.event_type().unwrap(), expected));
    }
}

fn with_event(scheme: &str, body: &[u8], check: impl Fn(Event<'_>)) {
    let headers = [("x-github-event", "push"), ("x-github-delivery", "1")];
    check(Scheme::named(scheme).unwrap().event(None, body, &headers));
}
