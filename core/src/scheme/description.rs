//! A scheme as data: the form of the built-in table and of custom schemes.

use serde::{Deserialize, Serialize};

use super::{EventVariant, Field, Retries};

/// Everything that tells one signature scheme from another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Description {
    /// Letters, digits, hyphens and underscores. Duplicate records are kept under it.
    #[serde(default = "default_name")]
    pub name: String,
    /// Where the signature, id and timestamp travel.
    pub headers: HeaderNames,
    /// Read instead of `headers` when the request has none of those. The two are never mixed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fallback_headers: Option<HeaderNames>,
    /// The query parameter that holds the signature, where no header does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature_parameter: Option<String>,
    /// How the signature is written, such as `sha256={signature}` or
    /// `t={timestamp},v1={signature}`.
    #[serde(default = "default_signature_format")]
    pub signature_format: String,
    /// What is signed: text with `{body}` and any of `{id}`, `{timestamp}`, `{url}` and `{method}`.
    pub signed_content: String,
    /// The algorithm; HMAC-SHA256 by default.
    #[serde(default)]
    pub algorithm: Algorithm,
    /// How a signature's bytes become text; hex by default.
    #[serde(default)]
    pub encoding: Encoding,
    /// How a secret becomes a key; its text by default.
    #[serde(default)]
    pub key: KeyFormat,
    /// How the timestamp is written; Unix seconds by default.
    #[serde(default)]
    pub timestamp_format: TimestampFormat,
    /// How old a request may be, in seconds; 300 by default.
    #[serde(default = "default_tolerance")]
    pub tolerance: u64,
    /// How far ahead of the clock a request may be, where that is not `tolerance`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub future_tolerance: Option<u64>,
    /// Which of several secrets sign.
    #[serde(default)]
    pub rotation: Rotation,
    /// Where the body names the event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event_type_field: Option<Field>,
    /// Where the body has an id that no other event shares. It goes before a header's id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event_id_field: Option<Field>,
    /// The unsigned header that names the event, in each of its spellings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub topic_headers: Vec<String>,
    /// Where the body has a finer name than the type. It is joined to a header's with a dot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub topic_field: Option<Field>,
    /// Where the body has a list of events. The other fields are then those of each event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch_field: Option<Field>,
    /// The field that holds the JSON when the body is a form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub form_field: Option<String>,
    /// What a receiver answers to a delivery that it has handled; 200 by default.
    #[serde(default = "default_success_status")]
    pub success_status: u16,
    /// What a receiver answers to a request that fails verification; 400 by default.
    #[serde(default = "default_rejection_status")]
    pub rejection_status: u16,
    /// Whether distinct events can have the same bytes, so that the body is no duplicate key.
    #[serde(default)]
    pub identical_events: bool,
    /// The unsigned header that tells identical events apart, in each of its spellings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub delivery_id_headers: Vec<String>,
    /// The fields that together identify an event with no id.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub key_fields: Vec<Field>,
    /// The field that a retry changes, which the duplicate key leaves out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempt_field: Option<Field>,
    /// How the provider retries; by default, after any failure.
    #[serde(default, skip_serializing_if = "Retries::is_default")]
    pub retries: Retries,
    /// The exchange with which the provider checks a new endpoint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handshake: Option<Handshake>,
    /// Names and values of headers that a signer always adds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub constant_headers: Vec<(String, String)>,
    /// A weaker signature header of the provider's. It is never accepted, only named in the error.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deprecated_header: Option<String>,
    /// The rules of a provider that data cannot describe.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<Variant>,
    /// The same for the provider's events.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event_variant: Option<EventVariant>,
}

fn default_name() -> String {
    "custom".to_owned()
}

fn default_signature_format() -> String {
    "{signature}".to_owned()
}

fn default_tolerance() -> u64 {
    300
}

fn default_success_status() -> u16 {
    200
}

fn default_rejection_status() -> u16 {
    400
}

/// One set of header names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct HeaderNames {
    /// The signature's header. With `{n}` in it there is one for each key, numbered from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
    /// The header for a second key's signature.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub second_signature: Option<String>,
    /// The signed id's header.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The signed timestamp's header, unless the signature's header holds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timestamp: Option<String>,
}

/// A signature algorithm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Algorithm {
    /// HMAC with SHA-256.
    #[default]
    HmacSha256,
    /// HMAC with SHA-1.
    HmacSha1,
    /// HMAC with SHA-512.
    HmacSha512,
    /// Ed25519.
    Ed25519,
    /// ECDSA on P-256 with SHA-256, with signatures in DER.
    EcdsaP256,
}

impl Algorithm {
    /// Whether verifying takes a public key and not a shared secret.
    pub fn is_public_key(self) -> bool {
        matches!(self, Self::Ed25519 | Self::EcdsaP256)
    }
}

/// How a signature's bytes become text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    /// Written in lower case, and read in either.
    #[default]
    Hex,
    /// The standard alphabet, padded.
    Base64,
}

/// How a secret's text becomes a key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum KeyFormat {
    /// The text itself, prefix and all.
    #[default]
    Text,
    /// Hex-decoded.
    Hex,
    /// Base64-decoded, after any `whsec_`.
    Base64,
    /// As `Base64`, or else a `whpk_` or `whsk_` key for `v2a` and `v1a` signatures.
    Standard,
    /// As `Base64` if it starts with `whsec_`, and otherwise as `Text`.
    Base64IfPrefixed,
    /// Both `Base64` and `Text` are tried.
    Base64OrText,
    /// The text, tried both with HTML escapes such as `&amp;` undone and as it is.
    HtmlText,
}

/// How a timestamp is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TimestampFormat {
    /// Unix seconds.
    #[default]
    Seconds,
    /// Unix milliseconds.
    Milliseconds,
    /// An RFC 3339 time with any offset.
    Rfc3339,
}

/// Which of several secrets sign, given the newest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rotation {
    /// Only the newest, because the provider's receivers expect one signature.
    #[default]
    NewestOnly,
    /// Each, in the order given.
    NewestFirst,
    /// Each, in reverse, for receivers that read only the last signature.
    NewestLast,
}

/// The exchange with which a provider checks a new endpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "each is named after its provider")]
pub enum Handshake {
    Standard,
    Slack,
    Zoom,
    Twitch,
    Discord,
    Meta,
    Dropbox,
    Notion,
    BoldSign,
    WooCommerce,
    Intercom,
    Xero,
}

/// A provider with rules that data cannot describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Variant {
    /// Signs the URL with a form's sorted fields, or with the body's hash in its query.
    Twilio,
    /// The timestamp is the body's `webhookTimestamp`.
    Linear,
    /// Signs the URL with some percent escapes decoded.
    HubSpot,
}
