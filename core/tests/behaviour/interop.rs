//! The `standardwebhooks` crate as the other party, and each kind of header container.

use std::collections::{BTreeMap, HashMap};
use std::time::UNIX_EPOCH;

use hookstamp::{ErrorCode, Message, Options, Scheme, Signer, Verifier};
use hookstamp_model::case::NOW;
use standardwebhooks::Webhook;

use crate::{assert_fails, genuine};

const BODIES: [&str; 4] = ["{}", "", "{\"署名\": \"🖋\"}\r\n", "\u{feff}a=1"];

#[test]
fn standardwebhooks_verifies_what_we_sign() {
    let secrets = [(); 2].map(|()| hookstamp::generate_secret().unwrap());
    let signer = Signer::with_options(&Scheme::default(), &secrets, &Options::default()).unwrap();
    // That crate reads the clock itself.
    let now = UNIX_EPOCH.elapsed().unwrap().as_secs() as i64;
    for body in BODIES.map(str::as_bytes) {
        let headers = signer.sign_headers(&Message::new(body, now)).unwrap();
        let headers = http::HeaderMap::try_from(&HashMap::<_, _>::from_iter(headers)).unwrap();
        for theirs in secrets.iter().map(|secret| Webhook::new(secret).unwrap()) {
            theirs.verify(body, &headers).unwrap();
            assert!(theirs.verify(b"[]", &headers).is_err());
        }
    }
}

#[test]
fn we_verify_what_standardwebhooks_signs() {
    let secret = hookstamp::generate_secret().unwrap();
    let ours = Verifier::new(&secret).unwrap();
    for body in BODIES.map(str::as_bytes) {
        let signature = Webhook::new(&secret).unwrap().sign("msg_1", NOW, body).unwrap();
        let message = Message { id: Some("msg_1"), ..Message::new(body, NOW) };
        assert_eq!(Signer::new(&secret).unwrap().sign(&message).unwrap(), signature);
        let headers = [
            ("webhook-id", "msg_1"),
            ("webhook-timestamp", &NOW.to_string()),
            ("webhook-signature", &signature),
        ];
        assert_eq!(ours.verify(body, &headers, NOW).unwrap().header_id(), Some("msg_1"));
        assert_fails(ours.verify(b"[]", &headers, NOW), ErrorCode::SignatureMismatch, "raw bytes");
    }
}

#[test]
fn the_standard_maps_are_headers() {
    let case = genuine("standard");
    let (verifier, pairs) = (case.verifier(), case.headers.as_slice());
    verifier.verify(&case.body, pairs, NOW).unwrap();
    verifier.verify(&case.body, &HashMap::<_, _>::from_iter(pairs.to_vec()), NOW).unwrap();
    verifier.verify(&case.body, &BTreeMap::from_iter(pairs.to_vec()), NOW).unwrap();
}

#[cfg(feature = "http")]
#[test]
fn a_header_map_gives_every_repeated_line() {
    let case = genuine("standard");
    let mut headers = http::HeaderMap::new();
    headers.append("webhook-signature", http::HeaderValue::from_bytes(b"v1,\xff").unwrap());
    for (name, value) in &case.headers {
        headers.append(
            name.parse::<http::HeaderName>().unwrap(),
            value.as_slice().try_into().unwrap(),
        );
    }
    let verifier = case.verifier();
    verifier.verify(&case.body, &headers, NOW).unwrap();

    headers.append("webhook-id", http::HeaderValue::from_static("another"));
    assert_fails(verifier.verify(&case.body, &headers, NOW), ErrorCode::MalformedHeader, "twice");
}
