//! The outcome of checking one request, as `verify` and `listen` report it.

use std::fmt::Write;

use hookstamp::receipt::Answer;
use hookstamp::{Delivery, Diagnosis, ErrorCode};
use serde_json::{Value, json};

use crate::output::printable;

#[derive(Debug)]
pub(crate) struct Verdict {
    pub(crate) value: Value,
    pub(crate) text: String,
}

impl Verdict {
    pub(crate) fn genuine(delivery: &Delivery<'_>) -> Self {
        let value = json!({
            "ok": true,
            "id": delivery.id(),
            "timestamp": delivery.timestamp(),
            "event_type": delivery.event_type(),
            "topic": delivery.topic(),
            "secret_index": delivery.secret_index(),
        });
        let mut verdict = Self { value, text: "genuine".to_owned() };
        for field in ["event_type", "topic", "id", "timestamp", "secret_index"] {
            match verdict.value[field].clone() {
                Value::Null => {}
                topic if field == "topic" && topic == verdict.value["event_type"] => {}
                Value::String(text) => verdict.show(field, &text),
                number => verdict.show(field, &number.to_string()),
            }
        }
        verdict
    }

    pub(crate) fn rejected(code: ErrorCode, diagnosis: &Diagnosis) -> Self {
        let value = json!({ "ok": false, "code": code.as_str(), "skew": diagnosis.skew });
        let mut verdict = Self { value, text: format!("rejected: {code}") };
        verdict.add("cause", diagnosis.cause.as_str());
        verdict.add("message", &diagnosis.message);
        verdict
    }

    /// A request that was not verified: a provider's handshake, or a body that could not be read.
    pub(crate) fn unchecked(answer: &Answer) -> Self {
        let value = json!({ "ok": false, "code": answer.code.map(ErrorCode::as_str) });
        let mut verdict = Self { value, text: "not a delivery".to_owned() };
        verdict.add("message", &answer.log.message);
        verdict
    }

    pub(crate) fn add(&mut self, field: &str, text: &str) {
        self.value[field] = text.into();
        self.show(field, text);
    }

    fn show(&mut self, field: &str, text: &str) {
        let label = format!("{}:", field.replace('_', " "));
        let _ = write!(self.text, "\n  {label:<14}{}", printable(text.as_bytes()));
    }
}
