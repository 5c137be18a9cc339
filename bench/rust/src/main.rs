//! Prints the Rust rows of the performance report. Takes the folder of benchmark payloads.

mod timing;

use std::hint::black_box;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use hmac::{Hmac, KeyInit, Mac};
use hookstamp::{Message, Options, Request, Scheme, Verifier};
use http::{HeaderMap, HeaderName};
use sha2::{Digest, Sha256};
use standardwebhooks::Webhook;
use timing::{Case, Report};

const SECRET: &str = "whsec_C7uOXnhBY3fS0Zb1kJm5dQwR8aLpT2vE";
const OTHER_SECRET: &str = "whsec_Hn4Wq9ZcV1xK6sMbY0eJtD3gU8oLfA5r";
const EVENT_TYPE: &str = "envelope.completed";
const PEER: &str = "standardwebhooks";
const URL: Option<&str> = Some("https://app.example.com/hooks?tenant=1");

const OTHER_HEADERS: [(&str, &str); 7] = [
    ("host", "app.example.com"),
    ("user-agent", "BonaFide-Webhooks/1"),
    ("content-type", "application/json"),
    ("content-length", "512"),
    ("accept-encoding", "gzip"),
    ("x-forwarded-for", "203.0.113.7"),
    ("x-forwarded-proto", "https"),
];

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome {
    let folder = std::env::args().nth(1).ok_or("pass the folder of payloads")?;
    let payload = |shape: &str, size: usize| {
        std::fs::read(Path::new(&folder).join(format!("{shape}-{size}.json")))
    };
    let mut report = Report::default();
    for (size, target) in [(100, 1.0), (512, 1.0), (8192, 5.0), (1 << 20, 4.5), (25_000_000, 1.0)] {
        verifying(&mut report, &payload("envelope", size)?, target)?;
    }
    let small = payload("envelope", 512)?;
    other_calls(&mut report, &small)?;
    for size in [512, 1 << 20] {
        for shape in ["envelope", "type-last"] {
            routing(&mut report, shape, &payload(shape, size)?)?;
        }
        families(&mut report, &payload("envelope", size)?)?;
    }
    println!("{}", serde_json::to_string_pretty(&report)?);
    Ok(())
}

/// The peer reads the clock on each call, so we do too.
fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64)
}

fn header_map(signed: Vec<(String, String)>) -> Outcome<HeaderMap> {
    let others = OTHER_HEADERS.map(|(name, value)| (name.to_owned(), value.to_owned()));
    let pairs = others.into_iter().chain(signed);
    pairs.map(|(name, value)| Ok((name.parse::<HeaderName>()?, value.parse()?))).collect()
}

fn signed_headers(secret: &str, body: &[u8]) -> Outcome<HeaderMap> {
    header_map(Verifier::new(secret)?.signer()?.sign_headers(&Message::new(body, now()))?)
}

fn hash(body: &[u8]) -> bool {
    black_box(Sha256::digest(black_box(body))).len() == 32
}

fn verifying(report: &mut Report, body: &[u8], target: f64) -> Outcome {
    let (ours, theirs) = (Verifier::new(SECRET)?, Webhook::new(SECRET)?);
    let headers = signed_headers(SECRET, body)?;
    let verify = || ours.verify(body, &headers, now()).is_ok();
    let case = Case {
        case: "verify, signature only",
        bytes: body.len(),
        peer: PEER,
        target: Some(target),
    };
    report.compare(case, verify, || theirs.verify(body, &headers).is_ok());
    let keyed = Hmac::<Sha256>::new_from_slice(SECRET.as_bytes())?;
    report.compare(
        Case { peer: "HMAC alone, its key prepared", target: None, ..case },
        verify,
        || {
            let mut mac = keyed.clone();
            for piece in black_box([headers["webhook-id"].as_bytes(), b".1790140891.", body]) {
                mac.update(piece);
            }
            black_box(mac.finalize()).as_bytes().len() == 32
        },
    );
    if body.len() >= 1 << 20 {
        report.compare(Case { peer: "SHA-256 alone", target: Some(0.95), ..case }, verify, || {
            hash(body)
        });
    }
    Ok(())
}

fn other_calls(report: &mut Report, body: &[u8]) -> Outcome {
    let (ours, theirs) = (Verifier::new(SECRET)?, Webhook::new(SECRET)?);
    let (genuine, forged) = (signed_headers(SECRET, body)?, signed_headers(OTHER_SECRET, body)?);
    let case = |case| Case { case, bytes: body.len(), peer: PEER, target: Some(1.0) };
    report.compare(
        case("reject a forgery"),
        || ours.verify(body, &forged, now()).is_err(),
        || theirs.verify(body, &forged).is_err(),
    );
    report.compare(
        case("build, then verify"),
        || Verifier::new(SECRET).is_ok_and(|new| new.verify(body, &genuine, now()).is_ok()),
        || Webhook::new(SECRET).is_ok_and(|new| new.verify(body, &genuine).is_ok()),
    );
    let both =
        Verifier::with_options(&Scheme::default(), [OTHER_SECRET, SECRET], &Options::default())?;
    let their_both = [Webhook::new(OTHER_SECRET)?, Webhook::new(SECRET)?];
    report.compare(
        case("verify, second of two secrets"),
        || both.verify(body, &genuine, now()).is_ok(),
        || their_both.iter().any(|webhook| webhook.verify(body, &genuine).is_ok()),
    );
    let (signer, message) =
        (ours.signer()?, Message { id: Some("msg_1"), ..Message::new(body, now()) });
    let expected = theirs.sign("msg_1", message.timestamp, body)?;
    report.compare(
        case("sign"),
        || signer.sign(&message).is_ok_and(|signature| signature == expected),
        || theirs.sign("msg_1", message.timestamp, body).is_ok_and(|made| made == expected),
    );
    Ok(())
}

fn routing(report: &mut Report, shape: &str, body: &[u8]) -> Outcome {
    #[derive(serde::Deserialize)]
    struct Event<'a> {
        r#type: &'a str,
    }
    let (ours, theirs) = (Verifier::new(SECRET)?, Webhook::new(SECRET)?);
    let headers = signed_headers(SECRET, body)?;
    let case = if shape == "type-last" { "event type, last in the body" } else { "event type" };
    report.compare(
        Case { case, bytes: body.len(), peer: "standardwebhooks + serde_json", target: Some(2.0) },
        || {
            let delivery = ours.verify(body, &headers, now());
            delivery.is_ok_and(|delivery| delivery.event_type().as_deref() == Some(EVENT_TYPE))
        },
        || {
            theirs.verify(body, &headers).is_ok()
                && serde_json::from_slice(body).is_ok_and(|event: Event| event.r#type == EVENT_TYPE)
        },
    );
    Ok(())
}

/// One scheme of each grammar and algorithm, against the cost of hashing the body once.
fn families(report: &mut Report, body: &[u8]) -> Outcome {
    // A throwaway P-256 key in PKCS #8.
    let p256_key = "MEECAQAwEwYHKoZIzj0CAQYIKoZIzj0DAQcEJzAlAgEBBCABAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQ==";
    let ed25519_key = hookstamp::generate_key_pair()?.secret_key;
    for (name, algorithm, secret) in [
        ("stripe", "HMAC-SHA256", SECRET),
        ("github", "HMAC-SHA256", SECRET),
        ("box", "HMAC-SHA256", SECRET),
        ("docusign", "HMAC-SHA256", SECRET),
        ("hubspot", "HMAC-SHA256", SECRET),
        ("twilio", "HMAC-SHA1", SECRET),
        ("paystack", "HMAC-SHA512", SECRET),
        ("standard", "v2a", &ed25519_key),
        ("discord", "Ed25519", &ed25519_key),
        ("sendgrid", "ECDSA P-256", p256_key),
    ] {
        let options = Options { endpoint_id: Some("ep_1"), ..Options::default() };
        let verifier = Verifier::with_options(&Scheme::named(name)?, [secret], &options)?;
        let message = Message { url: URL, ..Message::new(body, now()) };
        let signed = verifier.signer()?.sign_request(&message)?;
        let headers = header_map(signed.headers)?;
        let request = Request { url: signed.url.as_deref(), ..Request::new(body, &headers) };
        let case = format!("verify {name} ({algorithm})");
        report.compare(
            Case { case: &case, bytes: body.len(), peer: "SHA-256 alone", target: None },
            || verifier.verify_request(&request, now()).is_ok(),
            || hash(body),
        );
    }
    Ok(())
}
