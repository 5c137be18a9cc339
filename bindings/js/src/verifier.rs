//! The verifying side of the `Webhook` class.

use std::borrow::Cow;

use hookstamp::{Delivery, Options, Request, Secret, unix_seconds};
use hookstamp_js_export::{export, record};
use zeroize::Zeroizing;

use crate::error::{Failure, Result};
use crate::schemes;
use crate::values::{Owned, Pairs, RawHeaders, TextOrBytes, Uint8Array, count, to_js};

const NO_HEADERS: &Pairs = &[];

/// A scheme and its keys, which are wiped when JavaScript collects the object.
#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(custom_finalize))]
#[cfg_attr(target_family = "wasm", wasm_bindgen::prelude::wasm_bindgen)]
#[derive(Debug)]
pub struct Verifier(pub(crate) hookstamp::Verifier);

/// What JavaScript needs to know of a scheme.
#[record]
#[derive(Debug)]
pub struct SchemeFacts {
    pub name: String,
    pub needs_url: bool,
    /// Whether an event's id may have to be read from the body.
    pub has_body_id: bool,
    /// Whether the JSON may be in a form's field.
    pub has_form: bool,
    /// In lower case, the headers that can change a verdict or its message.
    pub wanted_headers: Vec<String>,
    /// The scheme's own among them.
    pub own_headers: Vec<String>,
    /// Those that say what the event is.
    pub event_headers: Vec<String>,
    /// A header's value may be cut to this length.
    pub cut_at: u32,
}

/// Why a request was refused, or else what its signature covers.
#[record]
#[derive(Debug, Default)]
pub struct Verdict {
    pub failure: Option<Failure>,
    pub header_id: Option<String>,
    pub timestamp: Option<f64>,
    pub secret_index: u32,
}

impl From<&Delivery<'_>> for Verdict {
    fn from(delivery: &Delivery<'_>) -> Self {
        Self {
            failure: None,
            header_id: delivery.header_id().map(str::to_owned),
            timestamp: delivery.timestamp().map(|seconds| seconds as f64),
            secret_index: delivery.secret_index() as u32,
        }
    }
}

#[record]
#[derive(Debug)]
pub struct Diagnosis {
    pub cause: String,
    pub code: Option<String>,
    pub message: String,
    pub skew: Option<f64>,
}

#[export]
impl Verifier {
    /// `scheme` is a name, or a description as JSON.
    pub fn new(
        scheme: String,
        secrets: Vec<TextOrBytes>,
        tolerance: Option<f64>,
        max_body_bytes: Option<f64>,
        endpoint_id: Option<String>,
    ) -> Result<Self> {
        let secrets = Zeroizing::new(Vec::from_iter(secrets.into_iter().map(Owned::from)));
        let secrets = secrets.iter().map(|secret| match secret {
            Owned::Text(text) => Secret::Text(text),
            Owned::Bytes(key) => Secret::Raw(key),
        });
        let options = Options {
            tolerance,
            max_body_bytes: max_body_bytes.map(|limit| count("maxBodyBytes", limit)).transpose()?,
            endpoint_id: endpoint_id.as_deref(),
        };
        Ok(Self(hookstamp::Verifier::with_options(&schemes::parse(&scheme)?, secrets, &options)?))
    }

    pub fn scheme_facts(&self) -> SchemeFacts {
        let scheme = self.0.scheme();
        SchemeFacts {
            name: scheme.name().to_owned(),
            needs_url: scheme.needs_url(),
            has_body_id: scheme.description().event_id_field.is_some(),
            has_form: scheme.description().form_field.is_some(),
            wanted_headers: scheme.wanted_headers().map(str::to_owned).collect(),
            own_headers: scheme.header_names().to_vec(),
            event_headers: scheme.event_header_names().to_vec(),
            cut_at: hookstamp::headers::CUT_AT as u32,
        }
    }

    pub fn max_body_bytes(&self) -> f64 {
        self.0.max_body_bytes() as f64
    }

    pub fn check_body_size(&self, length: f64) -> Result<()> {
        Ok(self.0.check_body_size(length as usize)?)
    }

    /// An authentic request gets a verdict only if `describe` is set, since making one takes time.
    pub fn verify(
        &self,
        describe: bool,
        body: &[u8],
        now: f64,
        headers: Vec<TextOrBytes>,
        url: Option<String>,
        method: Option<String>,
    ) -> Option<Verdict> {
        let (headers, url, method) = (RawHeaders::from(headers), url.as_deref(), method.as_deref());
        self.judge(describe, &Request { body, headers: &headers.pairs()[..], url, method }, now)
    }

    /// As `verify`, given the values of the first three of `own_headers` and nothing else.
    pub fn verify_values(
        &self,
        describe: bool,
        body: &[u8],
        now: f64,
        first: Option<String>,
        second: Option<String>,
        third: Option<String>,
    ) -> Option<Verdict> {
        let (names, values) = (self.0.scheme().header_names(), [first, second, third]);
        let pairs: [_; 3] = std::array::from_fn(|place| match (names.get(place), &values[place]) {
            (Some(name), Some(value)) => (name.as_bytes(), value.as_bytes()),
            // No scheme reads a header with an empty name.
            _ => Default::default(),
        });
        self.judge(describe, &Request::new(body, &pairs), now)
    }

    pub fn event_id(&self, body: &[u8], header_id: Option<String>) -> Option<String> {
        let event = self.0.scheme().event(header_id.as_deref(), body, NO_HEADERS);
        event.id().map(Into::into)
    }

    pub fn topic(&self, body: &[u8], headers: Vec<TextOrBytes>) -> Option<String> {
        let headers = RawHeaders::from(headers);
        self.0.scheme().event(None, body, &headers.pairs()[..]).topic().map(Into::into)
    }

    /// The event's JSON, if that is a form's field and not the whole body.
    pub fn form_payload(&self, body: &[u8]) -> Option<Uint8Array> {
        match self.0.scheme().payload(body) {
            Cow::Borrowed(_) => None,
            Cow::Owned(json) => Some(to_js(&json)),
        }
    }

    pub fn event_type(&self, body: &[u8]) -> Option<String> {
        self.0.scheme().event_type(body).map(Into::into)
    }

    pub fn diagnose(
        &self,
        body: &[u8],
        now: f64,
        headers: Vec<TextOrBytes>,
        url: Option<String>,
        method: Option<String>,
    ) -> Result<Diagnosis> {
        let (headers, url, method) = (RawHeaders::from(headers), url.as_deref(), method.as_deref());
        let pairs = headers.pairs();
        let request = Request { body, headers: &pairs[..], url, method };
        let found = self.0.diagnose(&request, unix_seconds(now)?);
        Ok(Diagnosis {
            cause: found.cause.as_str().to_owned(),
            code: found.code.map(|code| code.as_str().to_owned()),
            message: found.message,
            skew: found.skew.map(|seconds| seconds as f64),
        })
    }
}

impl Verifier {
    fn judge(&self, describe: bool, request: &Request<Pairs>, now: f64) -> Option<Verdict> {
        match unix_seconds(now).and_then(|now| self.0.verify_request(request, now)) {
            Ok(delivery) => describe.then(|| Verdict::from(&delivery)),
            Err(error) => Some(Verdict { failure: Some(error.into()), ..Verdict::default() }),
        }
    }
}
