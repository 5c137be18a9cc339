//! Brings each platform's JSON parser to the same verdict as the other languages'.

use std::borrow::Cow;

use hookstamp::{Error, Result, json::strip_bom};
use serde::de::IgnoredAny;

use crate::failure::Outcome;
use crate::webhook::Engine;

#[uniffi::export]
impl Engine {
    /// The event's JSON, or none if that is the body as it stands.
    ///
    /// Foundation refuses a lone surrogate, which no Swift string can hold, so each becomes U+FFFD.
    fn json_for_swift(&self, body: &[u8]) -> Outcome<Option<String>> {
        let payload = self.0.scheme().payload(body);
        let mut json = Cow::from(checked(&payload)?);
        for digits in lone_surrogates(&json) {
            json.to_mut().replace_range(digits..digits + 4, "fffd");
        }
        Ok((!std::ptr::eq(json.as_bytes(), body)).then(|| json.into_owned()))
    }

    /// The event's JSON.
    fn json(&self, body: &[u8]) -> Outcome<String> {
        Ok(checked(&self.0.scheme().payload(body))?.to_owned())
    }

    /// Whether `json` would give the body back unchanged, which JNA is slow to carry.
    fn is_plain_json(&self, body: &[u8]) -> bool {
        checked(&self.0.scheme().payload(body))
            .is_ok_and(|json| std::ptr::eq(json.as_bytes(), body))
    }
}

/// Foundation and kotlinx.serialization each accept some text that is not JSON, such as a trailing
/// comma or a bare word.
fn checked(payload: &[u8]) -> Result<&str> {
    let text = str::from_utf8(strip_bom(payload)).map_err(Error::invalid_payload)?;
    serde_json::from_str::<IgnoredAny>(text).map_err(Error::invalid_payload)?;
    Ok(text)
}

/// Where the four digits of each unpaired `\uD800` to `\uDFFF` start, in valid JSON.
fn lone_surrogates(json: &str) -> Vec<usize> {
    const ESCAPE_BYTES: usize = r"\u0000".len();
    let unit_at = |start: usize| {
        let digits = json.get(start..start + ESCAPE_BYTES)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok()
    };

    let mut offsets = Vec::new();
    let mut position = 0;
    while let Some(distance) = memchr::memchr(b'\\', &json.as_bytes()[position..]) {
        let start = position + distance;
        position = start + 2;
        match (unit_at(start), unit_at(start + ESCAPE_BYTES)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => position = start + 2 * ESCAPE_BYTES,
            (Some(0xD800..=0xDFFF), _) => offsets.push(position),
            _ => {}
        }
    }
    offsets
}
