//! The headers that an endpoint's owner has us send. Their values are secrets.

use std::collections::BTreeMap;

use hookstamp::Scheme;
use hyper::header::HeaderName;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

/// What stands for a value in an attempt's record.
pub(crate) const HIDDEN: &str = "[hidden]";
const MAX_HEADERS: usize = 20;
const MAX_BYTES: usize = 8 * 1024;
/// Anything shorter is no secret, and turns up in answers by chance.
const SHORTEST_SECRET: usize = 6;
/// The headers that address or frame a request, or that every request has.
const RESERVED: [&str; 12] = [
    "connection",
    "content-encoding",
    "content-length",
    "content-type",
    "expect",
    "host",
    "keep-alive",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "x-correlation-id",
];
/// Whatever the scheme, many receivers would take these for a signature.
const STANDARD: [&str; 3] = ["webhook-id", "webhook-signature", "webhook-timestamp"];

#[derive(Clone, Default, Deserialize, Serialize)]
pub(crate) struct CustomHeaders(BTreeMap<String, Zeroizing<String>>);

impl CustomHeaders {
    /// No message shows a value.
    pub(crate) fn check(&self, scheme: &Scheme) -> Result<(), String> {
        let bytes: usize = self.iter().map(|(name, value)| name.len() + value.len()).sum();
        if self.0.len() > MAX_HEADERS || bytes > MAX_BYTES {
            return Err(format!(
                "headers holds at most {MAX_HEADERS}, of {MAX_BYTES} bytes in all"
            ));
        }
        let constants = &scheme.description().constant_headers;
        for (name, value) in self.iter() {
            let is_same = |other: &str| other.eq_ignore_ascii_case(name);
            let fault = if HeaderName::try_from(name).is_err() {
                "is not a header's name"
            } else if is_reserved(name)
                || STANDARD.into_iter().any(is_same)
                || scheme.header_names().iter().any(|it| is_same(it))
                || constants.iter().any(|(it, _)| is_same(it))
            {
                "is the sender's to set, as are all that address, frame or sign a request"
            } else if self.0.keys().filter(|it| is_same(it)).count() > 1 {
                "is given twice"
            } else if !value.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic()) {
                "must have a value of printable ASCII, on one line"
            } else {
                continue;
            };
            return Err(format!("headers: {name:?} {fault}"));
        }
        Ok(())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.trim_ascii()))
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.keys().any(|it| it.eq_ignore_ascii_case(name))
    }

    /// Takes the values out of an answer that repeats them, with or without a word such as `Bearer`.
    pub(crate) fn hide_in(&self, text: &mut String, was_cut: bool) {
        let forms = self.iter().flat_map(|(_, it)| [Some(it), it.split_once(' ').map(|it| it.1)]);
        let mut secrets: Vec<_> =
            forms.flatten().filter(|it| it.len() >= SHORTEST_SECRET).collect();
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        for secret in secrets {
            *text = text.replace(secret, HIDDEN);
            let mut lengths = (SHORTEST_SECRET..secret.len()).rev();
            if was_cut && let Some(length) = lengths.find(|it| text.ends_with(&secret[..*it])) {
                text.replace_range(text.len() - length.., HIDDEN);
            }
        }
    }
}

/// A description must not set what custom headers may not.
pub(crate) fn check_scheme(scheme: &Scheme) -> Result<(), String> {
    let constants = scheme.description().constant_headers.iter().map(|(name, _)| name);
    let mut names =
        scheme.header_names().iter().chain(scheme.event_header_names()).chain(constants);
    // Twilio's scheme reads the content type, and does not set it.
    let reads_only = |name: &str| name == "content-type" && scheme.description().variant.is_some();
    match names.find(|name| is_reserved(name) && !reads_only(name)) {
        Some(name) => Err(format!("the header {name:?} is the sender's to set")),
        None => Ok(()),
    }
}

fn is_reserved(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    RESERVED.contains(&name.as_str()) || name.starts_with("proxy-")
}

impl std::fmt::Debug for CustomHeaders {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(self.0.keys()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_hidden_whole_bare_or_cut_short() {
        let headers: CustomHeaders =
            serde_json::from_str(r#"{"Authorization": "Bearer 0123456789", "V": "1"}"#).unwrap();
        let mut text = "1: Bearer 0123456789, 0123456789, 01234567".to_owned();
        headers.hide_in(&mut text, true);
        assert_eq!(text, "1: [hidden], [hidden], [hidden]");
    }
}
