//! The cells that say what a scheme's events are.

use hookstamp::scheme::{EventVariant, Field, RetryWhen};
use hookstamp::{Description, Scheme};

use crate::code;

pub(crate) fn cells(scheme: &Scheme) -> Vec<String> {
    let description = scheme.description();
    let in_body = description.event_id_field.iter().map(|field| path(description, field));
    let in_header = description.headers.id.iter().map(|name| format!("header {}", code(name)));
    let id = Vec::from_iter(in_body.chain(in_header)).join(", else ");
    let event_type = description.event_type_field.as_ref().map(|field| path(description, field));
    let key = key(description, !id.is_empty());
    vec![id, event_type.unwrap_or_default(), topic(description), key]
}

pub(crate) fn retries(scheme: &Scheme) -> String {
    let length = match scheme.retry_seconds() {
        0 => "yes".to_owned(),
        seconds @ ..60 => format!("for {seconds} s"),
        seconds @ ..7200 => format!("for {} min", seconds.div_ceil(60)),
        seconds @ ..172_800 => format!("for {} h", seconds.div_ceil(3600)),
        seconds => format!("for {} days", seconds.div_ceil(86_400)),
    };
    match scheme.description().retries.when {
        RetryWhen::Always => length,
        RetryWhen::IfEnabled => format!("{length}, if enabled"),
        RetryWhen::Never => "never".to_owned(),
    }
}

fn path(description: &Description, field: &Field) -> String {
    let batch = description.batch_field.as_ref().map(|list| list.names().join(".") + "[].");
    code(&(batch.unwrap_or_default() + &field.names().join(".")))
}

fn topic(description: &Description) -> String {
    if description.event_variant == Some(EventVariant::Meta) {
        return code("entry[].changes[].field");
    }
    let field = description.topic_field.as_ref().map(|field| path(description, field));
    match (description.topic_headers.first(), field) {
        (Some(name), Some(field)) => format!("unsigned header {}, a dot and {field}", code(name)),
        (Some(name), None) => format!("unsigned header {}", code(name)),
        (None, field) => field.unwrap_or_default(),
    }
}

fn key(description: &Description, has_id: bool) -> String {
    let key_fields = description.key_fields.iter().map(|field| path(description, field));
    if has_id {
        let ids = if description.batch_field.is_some() { "all the ids" } else { "the id" };
        [ids, if description.identical_events { ", or none" } else { "" }].concat()
    } else if let Some(name) = description.delivery_id_headers.first() {
        format!("the body and the unsigned header {}", code(name))
    } else if description.identical_events {
        "none: a store needs your own `key`".to_owned()
    } else if let Some(field) = &description.attempt_field {
        format!("the body without {}", path(description, field))
    } else if key_fields.len() > 0 {
        Vec::from_iter(key_fields).join(", ")
    } else {
        "the body".to_owned()
    }
}
