//! Signature schemes: the built-in ones by name, and your own from a [`Description`].

mod content;
mod description;
mod encoding;
mod events;
mod grammar;
mod header_set;
mod table;
mod validate;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub(crate) use content::{Piece, Template, Values};
pub use description::{
    Algorithm, Description, Encoding, Handshake, HeaderNames, KeyFormat, Rotation, TimestampFormat,
    Variant,
};
pub(crate) use encoding::SignatureBuffer;
pub use events::{EventVariant, Field, Retries, RetryOn, RetryWhen};
pub(crate) use grammar::{Entry, Grammar, Tag, holds_byte};
pub(crate) use header_set::{HeaderSet, Role, is_same_name};

use crate::headers::Wanted;
use crate::{Error, Result, Window, irregular, json};

const MAX_DESCRIPTION_BYTES: usize = 8 * 1024;

/// A way of signing webhooks, ready to use. Cloning one is cheap.
///
/// ```
/// use hookstamp::Scheme;
///
/// let stripe = Scheme::named("stripe")?;
/// assert_eq!(stripe.header_names(), ["stripe-signature"]);
///
/// let in_house = Scheme::from_json(
///     r#"{
///         "name": "acme",
///         "headers": {"signature": "Acme-Signature"},
///         "signature_format": "t={timestamp},v1={signature}",
///         "signed_content": "{timestamp}.{body}"
///     }"#,
/// )?;
/// assert_eq!(in_house.name(), "acme");
/// # Ok::<(), hookstamp::Error>(())
/// ```
#[derive(Clone)]
pub struct Scheme(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    pub(crate) description: Description,
    pub(crate) grammar: Grammar,
    pub(crate) template: Template,
    /// The scheme's headers, and then any fallback.
    pub(crate) header_sets: Vec<HeaderSet>,
    header_names: Vec<String>,
    /// The topic's headers, and then the delivery id's.
    event_header_names: Vec<String>,
    needs_url: bool,
    /// Made on first use, since it draws on the built-in schemes.
    pub(crate) wanted: OnceLock<Wanted>,
}

impl Scheme {
    /// The built-in scheme called `name`.
    pub fn named(name: &str) -> Result<Self> {
        let scheme = Self::built_in().iter().find(|scheme| scheme.name() == name);
        scheme.cloned().ok_or_else(|| table::unknown_scheme(name))
    }

    /// The names of the built-in schemes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::built_in().iter().map(Self::name)
    }

    /// A custom scheme, from a [`Description`] in JSON of at most 8 KiB.
    pub fn from_json(description: &str) -> Result<Self> {
        let refuse = |fault: &str| Error::argument(format!("invalid scheme description: {fault}"));
        if description.len() > MAX_DESCRIPTION_BYTES {
            return Err(refuse("it is longer than 8 KiB"));
        }
        let description =
            serde_json::from_slice(json::strip_bom(description.as_bytes())).map_err(|error| {
                let kind = if error.is_data() { "" } else { "it is not plain JSON: " };
                refuse(&format!("{kind}{error}").replace(char::is_control, " "))
            })?;
        Self::compile(description).map_err(refuse)
    }

    /// The scheme's description in JSON, which [`Scheme::from_json`] reads.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self.description()).expect("a description has only text keys")
    }

    /// The scheme as data.
    pub fn description(&self) -> &Description {
        &self.0.description
    }

    /// The scheme's name.
    pub fn name(&self) -> &str {
        &self.description().name
    }

    /// In lower case, the only headers whose values verifying reads.
    #[doc(hidden)]
    pub fn header_names(&self) -> &[String] {
        &self.0.header_names
    }

    /// Whether verifying needs the URL, because it is signed or holds the signature.
    pub fn needs_url(&self) -> bool {
        self.0.needs_url
    }

    /// The default window, or none if the scheme signs no time.
    pub fn window(&self) -> Option<Window> {
        let Description { tolerance, future_tolerance, variant, .. } = *self.description();
        (self.0.template.has(&Piece::Timestamp) || variant == Some(Variant::Linear))
            .then(|| Window { past: tolerance, future: future_tolerance.unwrap_or(tolerance) })
    }

    /// In lower case, the unsigned headers that an event's topic and key read. Most schemes have
    /// none.
    pub fn event_header_names(&self) -> &[String] {
        &self.0.event_header_names
    }

    /// Whether the topic rests on a header that is not signed.
    pub fn has_unsigned_topic(&self) -> bool {
        !self.description().topic_headers.is_empty()
    }

    /// Whether the provider names its events at all.
    pub fn has_topics(&self) -> bool {
        let Description { event_type_field, topic_field, .. } = self.description();
        event_type_field.is_some() || topic_field.is_some() || self.has_unsigned_topic()
    }

    /// For how long the provider retries an event, or 0 if it does not or that is not known.
    pub fn retry_seconds(&self) -> u64 {
        self.description().retries.seconds.unwrap_or(0)
    }

    /// Whether no answer brings a retry, whatever the provider's settings.
    pub fn never_retries(&self) -> bool {
        self.description().retries.when == RetryWhen::Never
    }

    /// The URL to work with, which is empty where the scheme needs none and none is given.
    pub(crate) fn require_url<'a>(&self, url: Option<&'a str>) -> Result<&'a str> {
        let url = url.unwrap_or_default();
        if url.is_empty() && self.needs_url() {
            return Err(Error::argument(format!(
                "scheme '{}' needs `url`: the public URL that the sender calls, with its query",
                self.name()
            )));
        }
        Ok(url)
    }

    pub(crate) fn built_in() -> &'static [Self] {
        &table::BUILT_IN
    }

    fn compile(description: Description) -> Result<Self, &'static str> {
        let grammar = Grammar::compile(&description.signature_format).ok_or(
            "`signature_format` must be like {signature}, sha256={signature}, v1,{signature}, \
             t={timestamp},v1={signature} or {timestamp}.{signature}",
        )?;
        let template =
            Template::compile(&description.signed_content, description.timestamp_format)?;
        let header_sets: Vec<_> = std::iter::once(&description.headers)
            .chain(&description.fallback_headers)
            .map(HeaderSet::new)
            .collect();
        let mut header_names = Vec::new();
        for name in header_sets.iter().flat_map(HeaderSet::lower_case_names) {
            if !header_names.contains(name) {
                header_names.push(name.clone());
            }
        }
        if description.variant == Some(Variant::Twilio) {
            header_names.push(irregular::twilio::CONTENT_TYPE.to_owned());
        }
        let needs_url = template.has(&Piece::Url) || description.signature_parameter.is_some();
        let event_headers =
            description.topic_headers.iter().chain(&description.delivery_id_headers);
        let event_header_names = event_headers.map(|name| name.to_ascii_lowercase()).collect();
        let compiled = Compiled {
            description,
            grammar,
            template,
            header_sets,
            header_names,
            event_header_names,
            needs_url,
            wanted: OnceLock::new(),
        };
        validate::validate(&compiled)?;
        Ok(Self(Arc::new(compiled)))
    }
}

impl Default for Scheme {
    /// Standard Webhooks.
    fn default() -> Self {
        Self::named("standard").expect("the table has the standard scheme")
    }
}

impl fmt::Debug for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scheme").field(&self.name()).finish()
    }
}
