//! A request together with the receiver that it is sent to.

use std::sync::LazyLock;

use hookstamp::scheme::{TimestampFormat, Variant};
use hookstamp::{ErrorCode, Options, Request, Scheme, Verifier};
use sha2::{Digest, Sha256};

use crate::Choices;
use crate::keys::Credential;
use crate::reference::{self, content};

/// When the requests are signed: 2026-09-23T05:21:31Z.
pub const NOW: i64 = 1_790_140_891;
pub const ID: &str = "msg_2KWPBgLlAfxdpx2AI54pPJ85f4W";
pub const URL: &str = "https://hooks.example/in?to=a%40b";
/// It has Linear's timestamp, so that it suits every scheme.
pub const BODY: &str =
    r#"{"webhookTimestamp":1790140891000,"event":"署名","type":"a.b","data":{"type":1}}"#;

/// Every built-in scheme.
pub static SCHEMES: LazyLock<Vec<Scheme>> =
    LazyLock::new(|| Scheme::names().map(|name| Scheme::named(name).unwrap()).collect());

#[derive(Clone, Debug)]
pub struct Case {
    pub scheme: Scheme,
    pub credentials: Vec<Credential>,
    pub tolerance: Option<u32>,
    pub max_body_bytes: Option<usize>,
    pub endpoint_id: Option<&'static str>,
    pub headers: Vec<(String, Vec<u8>)>,
    pub body: Vec<u8>,
    pub url: Option<String>,
    pub method: Option<&'static str>,
    pub now: i64,
}

/// What an accepted request is known to be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Accepted {
    pub id: Option<String>,
    pub timestamp: Option<i64>,
    pub secret_index: usize,
}

pub type Verdict = Result<Accepted, ErrorCode>;

impl Case {
    /// A request with no headers yet, to a receiver that has one secret.
    pub fn unsigned(scheme: &Scheme) -> Self {
        Self {
            scheme: scheme.clone(),
            credentials: vec![Credential::for_scheme(scheme.description(), 0)],
            tolerance: None,
            max_body_bytes: None,
            endpoint_id: None,
            headers: Vec::new(),
            body: BODY.into(),
            url: scheme.needs_url().then(|| URL.to_owned()),
            method: None,
            now: NOW,
        }
    }

    /// A request that must be accepted.
    pub fn genuine(scheme: &Scheme) -> Self {
        let mut case = Self::unsigned(scheme);
        case.sign(&case.credentials[0].clone(), ID.as_bytes(), case.timestamp().as_bytes());
        case
    }

    /// A request in any built-in scheme, which was signed and then tampered with.
    pub fn mutated(choices: &mut Choices) -> Self {
        crate::mutate::case(choices)
    }

    /// [`NOW`], as the scheme writes it.
    pub fn timestamp(&self) -> &'static str {
        match self.scheme.description().timestamp_format {
            TimestampFormat::Seconds => "1790140891",
            TimestampFormat::Milliseconds => "1790140891000",
            TimestampFormat::Rfc3339 => "2026-09-23T05:21:31Z",
        }
    }

    /// Signs as the provider would, without the core, and returns the encoded signature.
    pub fn sign(&mut self, credential: &Credential, id: &[u8], timestamp: &[u8]) -> String {
        let scheme = self.scheme.clone();
        let scheme = scheme.description();
        if scheme.variant == Some(Variant::Twilio) && content::form(&self.body).is_none() {
            let hash = hex::encode(Sha256::digest(&self.body));
            self.url.as_mut().unwrap().extend(["&bodySHA256=", &hash]);
        }
        let tag = reference::tag(self, credential);
        let contents = content::candidates(self, tag, id, timestamp);
        let signature = credential.key.sign(contents.first().map_or(&[], Vec::as_slice));
        let signature = reference::encode(scheme.encoding, &signature);
        // A format may have room for a second key's signature.
        let first = scheme.signature_format.split_inclusive("{signature}").next().unwrap();
        let format = tag.map_or(first.to_owned(), |tag| format!("{tag},{{signature}}"));
        let value = content::fill(
            &format,
            &[("{timestamp}", timestamp), ("{signature}", signature.as_bytes())],
        );
        let names = &scheme.headers;
        for (name, value) in
            [(&names.id, id), (&names.timestamp, timestamp), (&names.signature, &value)]
        {
            self.headers.extend(name.iter().map(|name| (name.replace("{n}", "1"), value.to_vec())));
        }
        if let Some(name) = &scheme.signature_parameter {
            self.url.as_mut().unwrap().extend(["&", name, "=", &signature]);
        }
        signature
    }

    pub fn verifier(&self) -> Verifier {
        let options = Options {
            tolerance: self.tolerance.map(f64::from),
            max_body_bytes: self.max_body_bytes,
            endpoint_id: self.endpoint_id,
        };
        let secrets = self.credentials.iter().map(|credential| &credential.secret);
        Verifier::with_options(&self.scheme, secrets, &options).unwrap()
    }

    pub fn request(&self) -> Request<'_, Vec<(String, Vec<u8>)>> {
        let Self { body, headers, url, method, .. } = self;
        Request { body, headers, url: url.as_deref(), method: *method }
    }

    /// What the core makes of the request.
    pub fn verify(&self) -> hookstamp::Result<Accepted> {
        let verifier = self.verifier();
        let delivery = verifier.verify_request(&self.request(), self.now)?;
        assert_eq!(delivery.body(), self.body);
        Ok(Accepted {
            id: delivery.header_id().map(str::to_owned),
            timestamp: delivery.timestamp(),
            secret_index: delivery.secret_index(),
        })
    }

    /// The core's verdict. Panics unless it is the reference's too, with a message fit for a log.
    #[track_caller]
    pub fn verdict(&self) -> Verdict {
        let outcome = self.verify();
        if let Err(error) = &outcome {
            let message = error.message();
            assert!(message.bytes().all(|byte| matches!(byte, b' '..=b'~')), "{message:?}");
            assert!(message.len() < 1000, "{message}");
        }
        let verdict = outcome.map_err(|error| error.code());
        assert_eq!(verdict, reference::verify(self), "core and reference on\n{}", self.show());
        verdict
    }

    fn show(&self) -> String {
        let Self { scheme, tolerance, endpoint_id, url, method, now, .. } = self;
        let mut text = format!("{}\n", scheme.to_json());
        text += &format!("{method:?} {url:?} at {now}, {tolerance:?}, {endpoint_id:?}\n");
        for (name, value) in &self.headers {
            text += &format!("{name}: {}\n", value.escape_ascii());
        }
        text + &self.body.escape_ascii().to_string()
    }
}
