//! Decides whether a request is authentic and fresh.

use std::sync::Arc;

use crate::config::{Config, SchemeKey};
use crate::event::Unsigned;
use crate::irregular::{hubspot, linear, twilio};
use crate::key::Key;
use crate::presented::Presented;
use crate::scheme::{Values, Variant};
use crate::{
    Delivery, Error, ErrorCode, Headers, Options, Request, Result, Scheme, Secret, Signer, Window,
    compression,
};

/// Verifies requests for one endpoint. Build it once; it is cheap to clone and share.
///
/// Checks run in the order size, headers, signature, time, so a time error proves that the
/// signature was right. Checking an HMAC copies no body and allocates nothing.
///
/// ```
/// use hookstamp::{Options, Scheme, Verifier};
///
/// let secrets = ["the new secret", "the old secret"];
/// let github = Verifier::with_options(&Scheme::named("github")?, secrets, &Options::default())?;
///
/// let signature = "sha256=6bb0686c043acec1d8684ecfb24a2e19146848dbf24aba1dbd2219678697f3c5";
/// let headers = [("X-Hub-Signature-256", signature)];
/// let delivery = github.verify(b"{}", &headers, 1_790_140_891)?;
/// assert_eq!(delivery.secret_index(), 1);
/// # Ok::<(), hookstamp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Verifier(pub(crate) Arc<Config>);

impl Verifier {
    /// A verifier for Standard Webhooks with one secret.
    pub fn new<'s>(secret: impl Into<Secret<'s>>) -> Result<Self> {
        Self::with_options(&Scheme::default(), [secret], &Options::default())
    }

    /// A verifier that accepts a signature from any of `secrets`, given with the newest first.
    pub fn with_options<'s>(
        scheme: &Scheme,
        secrets: impl IntoIterator<Item: Into<Secret<'s>>>,
        options: &Options,
    ) -> Result<Self> {
        let secrets: Vec<_> = secrets.into_iter().map(Into::into).collect();
        Ok(Self(Arc::new(Config::new(scheme, &secrets, options)?)))
    }

    /// Verifies a raw body and its headers at the time `now`, in Unix seconds.
    pub fn verify<'a, H: Headers + ?Sized>(
        &'a self,
        body: &'a [u8],
        headers: &'a H,
        now: i64,
    ) -> Result<Delivery<'a>> {
        self.verify_request(&Request::new(body, headers), now)
    }

    /// As [`Verifier::verify`], with the URL and method that some schemes sign.
    pub fn verify_request<'a, H: Headers + ?Sized>(
        &'a self,
        request: &Request<'a, H>,
        now: i64,
    ) -> Result<Delivery<'a>> {
        let delivery =
            self.authenticate(request).map_err(|error| compression::explain(error, request))?;
        if let Some((window, timestamp)) = self.window().zip(delivery.timestamp) {
            window.check(timestamp, now)?;
        }
        Ok(delivery)
    }

    /// A signer with the same scheme and secrets. Fails if they are all public keys.
    pub fn signer(&self) -> Result<Signer> {
        Signer::from_config(Arc::clone(&self.0))
    }

    /// The scheme.
    pub fn scheme(&self) -> &Scheme {
        &self.0.scheme
    }

    /// The window in force, or none if the scheme signs no time.
    pub fn window(&self) -> Option<Window> {
        self.0.window
    }

    /// The longest body that is verified.
    pub fn max_body_bytes(&self) -> usize {
        self.0.max_body_bytes
    }

    /// Refuses a body of `length` bytes if it is over the limit, so that it need not be read.
    pub fn check_body_size(&self, length: usize) -> Result<()> {
        if length <= self.max_body_bytes() { Ok(()) } else { Err(self.too_large()) }
    }

    pub(crate) fn too_large(&self) -> Error {
        let limit = self.max_body_bytes();
        let message = format!(
            "the body is longer than the limit of {limit} bytes: raise `max_body_bytes` if the \
             sender's payloads are that large"
        );
        Error::new(ErrorCode::BodyTooLarge, message)
    }

    /// Every check but the clock's.
    pub(crate) fn authenticate<'a, H: Headers + ?Sized>(
        &'a self,
        request: &Request<'a, H>,
    ) -> Result<Delivery<'a>> {
        let scheme = self.scheme();
        self.check_body_size(request.body.len())?;
        let url = scheme.require_url(request.url)?;
        let mut presented = Presented::new(scheme);
        presented.read(request)?;
        let (id, timestamp) = (presented.id()?, presented.timestamp()?);
        let values = Values {
            id: id.unwrap_or_default().as_bytes(),
            timestamp: timestamp.map_or(&[], |(text, _)| text),
            body: request.body,
            url,
            method: request.method,
        };
        let matching = |values: &Values| self.matching_secret(&presented, values);
        let variant = scheme.description().variant;
        let secret_index = match variant {
            Some(Variant::Twilio) => {
                twilio::verify(&values, request.header(twilio::CONTENT_TYPE), &matching)?
            }
            Some(Variant::HubSpot) => hubspot::verify(&values, &matching),
            Some(Variant::Linear) | None => matching(&values),
        }
        .ok_or_else(|| presented.mismatch(self.0.keys.iter().map(|key| key.tag)))?;
        let timestamp = match variant {
            Some(Variant::Linear) => Some(linear::timestamp(request.body)?),
            _ => timestamp.map(|(_, seconds)| seconds),
        };
        let unsigned = Unsigned::find(scheme, request.headers);
        Ok(Delivery { scheme, id, timestamp, secret_index, body: request.body, unsigned })
    }

    fn matching_secret(&self, presented: &Presented, values: &Values) -> Option<usize> {
        let matches = |entry: &&SchemeKey| {
            let mut signatures = presented.signatures(entry.tag).peekable();
            signatures.peek().is_some()
                && self.0.with_content(entry.tag, values, |content| {
                    let mut check = entry.key.checker(content);
                    let mut buffer = [0; _];
                    signatures.any(|text| {
                        self.scheme().decode_signature(text, &mut buffer).is_some_and(&mut check)
                    })
                })
        };
        self.0.keys.iter().find(matches).map(|entry| entry.secret_index)
    }

    /// The HMAC of `data` under one of the secrets, for handshakes that ask for one.
    pub(crate) fn mac_with(&self, secret_index: usize, data: &[u8]) -> Option<Vec<u8>> {
        match &self.0.keys.iter().find(|entry| entry.secret_index == secret_index)?.key {
            Key::Hmac(key) => Some(key.mac(&[data]).as_bytes().to_vec()),
            _ => None,
        }
    }
}
