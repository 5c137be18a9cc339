//! Runs every vector in `tests/vectors/`, and those in the folder `HOOKSTAMP_EXTRA_VECTORS`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hookstamp::{
    Attempt, Cause, ErrorCode, Message, Options, Request, Result, RetryPolicy, Scheme, Secret,
    Verifier, generate_secret,
};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

type Pairs = Vec<(String, String)>;

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Verify,
    Sign,
    Challenge,
    Diagnose,
    Json,
    Retry,
}

/// The fields of every kind: `schema.json` says which go together.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Vector {
    name: String,
    kind: Kind,
    expect: String,
    scheme: Value,
    secrets: Vec<Value>,
    tolerance: Option<f64>,
    max_body_bytes: Option<usize>,
    endpoint_id: Option<String>,
    headers: Pairs,
    body: String,
    body_base64: Option<String>,
    url: Option<String>,
    method: Option<String>,
    now: i64,
    delivery: Map<String, Value>,
    id: Option<String>,
    timestamp: i64,
    signature: Option<String>,
    signed_headers: Pairs,
    signed_url: Option<String>,
    challenge: String,
    response: String,
    cause: String,
    attempts: i64,
    status: Option<i64>,
    retry_after: Option<String>,
    started_at: i64,
    decision: String,
    retry_at: Option<i64>,
}

impl Vector {
    fn check(&self) {
        let outcome = match self.kind {
            Kind::Verify => self.verify(),
            Kind::Sign => self.sign(),
            Kind::Challenge => self.answer_challenge(),
            Kind::Diagnose => self.diagnose(),
            Kind::Json => self.parse_json(),
            Kind::Retry => self.decide(),
        };
        let code = outcome.as_ref().map_or_else(|error| error.code().as_str(), |()| "ok");
        assert_eq!(code, self.expect, "{}: {outcome:?}", self.name);
        if let Err(error) = outcome {
            self.assert_keeps_secrets(error.message());
        }
    }

    fn verifier(&self) -> Result<Verifier> {
        let scheme = match &self.scheme {
            Value::String(name) => Scheme::named(name)?,
            description => Scheme::from_json(&description.to_string())?,
        };
        let raw = |secret: &Value| decode(secret["base64"].as_str().unwrap_or_default());
        let raw: Vec<_> = self.secrets.iter().map(raw).collect();
        let secrets = (self.secrets.iter().zip(&raw))
            .map(|(secret, raw)| secret.as_str().map_or(Secret::Raw(raw), Secret::Text));
        let options = Options {
            tolerance: self.tolerance,
            max_body_bytes: self.max_body_bytes,
            endpoint_id: self.endpoint_id.as_deref(),
        };
        Verifier::with_options(&scheme, secrets, &options)
    }

    fn body(&self) -> Vec<u8> {
        self.body_base64.as_deref().map_or_else(|| self.body.clone().into_bytes(), decode)
    }

    fn request<'a>(&'a self, body: &'a [u8]) -> Request<'a, Pairs> {
        let (url, method) = (self.url.as_deref(), self.method.as_deref());
        Request { body, headers: &self.headers, url, method }
    }

    fn verify(&self) -> Result<()> {
        let (verifier, body) = (self.verifier()?, self.body());
        let delivery = verifier.verify_request(&self.request(&body), self.now)?;
        let found = json!({
            "id": delivery.id(),
            "timestamp": delivery.timestamp(),
            "secret_index": delivery.secret_index(),
            "event_type": delivery.event_type(),
            "topic": delivery.topic(),
        });
        for (field, expected) in &self.delivery {
            assert_eq!(found.get(field), Some(expected), "{}: {field}", self.name);
        }
        Ok(())
    }

    fn sign(&self) -> Result<()> {
        let signer = self.verifier()?.signer()?;
        let message = Message {
            body: &self.body(),
            id: self.id.as_deref(),
            timestamp: self.timestamp,
            url: self.url.as_deref(),
            method: self.method.as_deref(),
        };
        let signed = signer.sign_request(&message)?;
        assert_eq!(by_name(&signed.headers), by_name(&self.signed_headers), "{}", self.name);
        assert_eq!(signed.url, self.signed_url, "{}", self.name);
        assert_eq!(signer.sign(&message).ok(), self.signature, "{}", self.name);
        Ok(())
    }

    fn answer_challenge(&self) -> Result<()> {
        let verifier = self.verifier()?;
        assert_eq!(verifier.challenge_response(&self.challenge)?, self.response, "{}", self.name);
        let altered = self.response.replacen(',', ",A", 1);
        let refusal = verifier.verify_challenge_response(&self.challenge, &altered);
        assert_eq!(refusal.map_err(|error| error.code()), Err(ErrorCode::SignatureMismatch));
        verifier.verify_challenge_response(&self.challenge, &self.response)
    }

    fn diagnose(&self) -> Result<()> {
        let (verifier, body) = (self.verifier()?, self.body());
        let diagnosis = verifier.diagnose(&self.request(&body), self.now);
        assert_eq!(diagnosis.cause.as_str(), self.cause, "{}: {diagnosis:?}", self.name);
        assert_eq!(diagnosis.code.is_none(), self.cause == "valid", "{}", self.name);
        self.assert_keeps_secrets(&diagnosis.message);
        Ok(())
    }

    fn parse_json(&self) -> Result<()> {
        let (verifier, body) = (Verifier::new(&generate_secret()?)?, self.body());
        let headers = verifier.signer()?.sign_headers(&Message::new(&body, 0))?;
        // Unlike `Value`, this can hold any valid JSON, lone surrogate escapes included.
        verifier.verify(&body, &headers, 0)?.json::<&RawValue>().map(drop)
    }

    fn decide(&self) -> Result<()> {
        let &Self { attempts, status, started_at, now, .. } = self;
        let attempt =
            Attempt { attempts, status, retry_after: self.retry_after.as_deref(), started_at, now };
        let decision = RetryPolicy::named(self.scheme.as_str().unwrap())?.decide(&attempt)?;
        assert_eq!(decision.as_str(), self.decision, "{}", self.name);
        assert_eq!(decision.retry_at(), self.retry_at, "{}", self.name);
        Ok(())
    }

    fn assert_keeps_secrets(&self, message: &str) {
        let secrets = self.secrets.iter().filter_map(Value::as_str).map(str::trim);
        for secret in secrets.filter(|secret| secret.len() > 12) {
            assert!(!message.contains(secret), "{}: the message holds a secret", self.name);
        }
    }
}

fn decode(base64: &str) -> Vec<u8> {
    STANDARD.decode(base64).unwrap()
}

fn by_name(headers: &Pairs) -> BTreeMap<String, &str> {
    headers.iter().map(|(name, value)| (name.to_lowercase(), value.as_str())).collect()
}

fn load(folder: &Path) -> Vec<Vector> {
    let mut vectors = Vec::new();
    for entry in fs::read_dir(folder).unwrap_or_else(|error| panic!("{folder:?}: {error}")) {
        let path = entry.unwrap().path();
        if path.extension() == Some("json".as_ref()) && !path.ends_with("schema.json") {
            let file = serde_json::from_slice::<Vec<Vector>>(&fs::read(&path).unwrap());
            vectors.extend(file.unwrap_or_else(|error| panic!("{path:?}: {error}")));
        }
    }
    assert!(!vectors.is_empty(), "no vectors in {folder:?}");
    vectors
}

fn committed() -> Vec<Vector> {
    load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/vectors"))
}

#[test]
fn every_vector_passes() {
    let extra = env::var_os("HOOKSTAMP_EXTRA_VECTORS").map(PathBuf::from);
    for vector in committed().into_iter().chain(extra.iter().flat_map(|folder| load(folder))) {
        vector.check();
    }
}

#[test]
fn every_scheme_is_accepted_rejected_and_signed() {
    let vectors = committed();
    for (kind, expect) in
        [(Kind::Verify, "ok"), (Kind::Verify, "signature_mismatch"), (Kind::Sign, "ok")]
    {
        let matching = vectors.iter().filter(|it| it.kind == kind && it.expect == expect);
        let covered: BTreeSet<_> = matching.filter_map(|it| it.scheme.as_str()).collect();
        assert_eq!(covered, Scheme::names().collect());
    }
}

/// `tests/vectorgen/events.py` explains the names.
#[test]
fn a_retry_has_its_events_key_and_no_other_event_does() {
    let vectors = committed();
    let key = |vector: &Vector| {
        let (verifier, body) = (vector.verifier().unwrap(), vector.body());
        verifier.verify_request(&vector.request(&body), vector.now).unwrap().event().key()
    };
    let mut covered = BTreeSet::new();
    for vector in vectors.iter().filter(|vector| vector.name.contains(": event, ")) {
        covered.extend(vector.scheme.as_str());
        let (first, role) = vector.name.rsplit_once(", ").unwrap();
        if role == "sent again" || role.starts_with("another ") {
            let first = key(vectors.iter().find(|other| other.name == first).unwrap());
            let is_skipped = first.is_some() && first == key(vector);
            assert_eq!(is_skipped, role == "sent again", "{}", vector.name);
        }
    }
    assert_eq!(covered, Scheme::names().collect());
}

#[test]
fn every_cause_is_diagnosed() {
    let vectors = committed();
    for cause in Cause::ALL {
        assert!(vectors.iter().any(|vector| vector.cause == cause.as_str()), "{cause:?}");
    }
}

#[test]
fn a_built_in_description_behaves_alike_as_a_custom_scheme() {
    for mut vector in committed().into_iter().filter(|vector| vector.kind != Kind::Retry) {
        if let Some(Ok(scheme)) = vector.scheme.as_str().map(Scheme::named) {
            vector.scheme = serde_json::from_str(&scheme.to_json()).unwrap();
            vector.check();
        }
    }
}
