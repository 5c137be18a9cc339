//! Building a verifier, and verifying.

use hookstamp::{Error, ErrorCode, Options, Result, Scheme, Secret, Verifier, unix_seconds};
use zeroize::Zeroizing;

use crate::event::Accepted;
use crate::failure::Outcome;
use crate::request::Head;

/// A verifier, which also signs unless it holds only public keys.
#[derive(Debug, uniffi::Object)]
pub(crate) struct Engine(pub(crate) Verifier);

#[derive(uniffi::Record)]
pub(crate) struct Settings {
    secrets: Vec<KeyMaterial>,
    /// A name, or a description in JSON.
    scheme: String,
    tolerance: Option<f64>,
    max_body_bytes: Option<i64>,
    endpoint_id: Option<String>,
}

#[derive(uniffi::Enum)]
pub(crate) enum KeyMaterial {
    Text { text: SecretText },
    Raw { key: SecretBytes },
}

type SecretText = Zeroizing<String>;
type SecretBytes = Zeroizing<Vec<u8>>;

uniffi::custom_type!(SecretText, String, {
    remote,
    lower: |text| text.to_string(),
    try_lift: |text| Ok(text.into()),
});
uniffi::custom_type!(SecretBytes, Vec<u8>, {
    remote,
    lower: |key| key.to_vec(),
    try_lift: |key| Ok(key.into()),
});

#[uniffi::export]
impl Engine {
    #[uniffi::constructor]
    fn new(settings: Settings) -> Outcome<Self> {
        let scheme = match settings.scheme.as_str() {
            description if description.contains('{') => Scheme::from_json(description)?,
            name => Scheme::named(name)?,
        };
        let secrets = settings.secrets.iter().map(|secret| match secret {
            KeyMaterial::Text { text } => Secret::Text(text),
            KeyMaterial::Raw { key } => Secret::Raw(key),
        });
        let options = Options {
            tolerance: settings.tolerance,
            max_body_bytes: settings.max_body_bytes.map(body_limit).transpose()?,
            endpoint_id: settings.endpoint_id.as_deref(),
        };
        Ok(Self(Verifier::with_options(&scheme, secrets, &options)?))
    }

    fn verify(&self, body: &[u8], head: Head, now: f64) -> Outcome<Accepted> {
        Ok(self.accepted(&self.0.verify_request(&head.with(body), unix_seconds(now)?)?))
    }

    /// Lets Kotlin refuse a body before it copies it out of the heap.
    fn check_body_size(&self, length: u32) -> Outcome<()> {
        Ok(self.0.check_body_size(length as usize)?)
    }

    /// In lower case, the headers that matter. A package need not pass the others.
    fn wanted_headers(&self) -> Vec<String> {
        self.0.scheme().wanted_headers().map(str::to_owned).collect()
    }

    fn scheme_name(&self) -> String {
        self.0.scheme().name().to_owned()
    }
}

fn body_limit(bytes: i64) -> Result<usize> {
    usize::try_from(bytes)
        .map_err(|_| Error::new(ErrorCode::InvalidArgument, "maxBodyBytes must not be negative"))
}
