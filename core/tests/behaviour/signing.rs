//! The signer's rules.

use hookstamp::ErrorCode::{InvalidArgument, InvalidSecret};
use hookstamp::{Message, Options, Result, Scheme, Signer, unix_seconds};
use hookstamp_model::case::{ID, NOW, SCHEMES, URL};
use hookstamp_model::keys::Credential;
use hookstamp_model::{Case, Choices};

use crate::{assert_fails, genuine, scheme};

const MESSAGE: Message =
    Message { body: b"{}", id: Some(ID), timestamp: NOW, url: Some(URL), method: None };

fn signer_of(name: &str, credentials: &[Credential], endpoint_id: Option<&str>) -> Result<Signer> {
    let secrets = credentials.iter().map(|credential| &credential.signing_secret);
    Signer::with_options(&scheme(name), secrets, &Options { endpoint_id, ..Options::default() })
}

fn credentials(name: &str, count: u8) -> Vec<Credential> {
    (0..count).map(|number| Credential::for_scheme(scheme(name).description(), number)).collect()
}

fn signer(name: &str) -> Signer {
    signer_of(name, &credentials(name, 1), None).unwrap()
}

#[test]
fn every_scheme_writes_the_reference_headers() {
    for scheme in SCHEMES.iter() {
        let case = Case::genuine(scheme);
        let signed =
            signer(scheme.name()).sign_request(&Message { body: &case.body, ..MESSAGE }).unwrap();
        let expected = (case.headers.into_iter())
            .map(|(name, value)| (name, String::from_utf8(value).unwrap()))
            .chain(scheme.description().constant_headers.clone());
        assert_eq!(signed.headers, Vec::from_iter(expected));
        assert_eq!(signed.url.as_deref(), case.url.as_deref().or(Some(URL)));
    }
}

#[test]
fn several_secrets_sign_in_the_order_that_receivers_expect() {
    for (name, expected) in [
        ("standard", "v1,{new} v1,{old}"),
        ("endorsed-sign", "t=1790140891,v1={old},v1={new}"),
        ("boldsign", "t=1790140891, s0={new}, s1={old}"),
        ("pagerduty", "v1={new},v1={old}"),
        ("github", "sha256={new}"),
        ("docusign", "{new}\n{old}"),
        ("box", "{new}\n{old}"),
    ] {
        let credentials = credentials(name, 2);
        let mut case = Case { body: b"{}".into(), ..Case::unsigned(&scheme(name)) };
        let timestamp = case.timestamp().as_bytes();
        let [new, old] = [0, 1].map(|age| case.sign(&credentials[age], ID.as_bytes(), timestamp));
        let expected = expected.replace("{new}", &new).replace("{old}", &old);

        let signer = signer_of(name, &credentials, None).unwrap();
        let headers = signer.sign_headers(&MESSAGE).unwrap();
        let values = Vec::from_iter(headers.into_iter().map(|(_, value)| value)).join("\n");
        assert!(values.contains(&expected), "{values}");
        assert_eq!(signer.sign(&MESSAGE).unwrap(), expected.lines().next().unwrap());
    }
}

#[test]
fn the_newest_secret_signs_when_there_are_more_secrets_than_headers() {
    let scheme = Scheme::from_json(
        r#"{"headers": {"signature": "a", "second_signature": "b"},
            "signed_content": "{body}", "rotation": "newest-last"}"#,
    )
    .unwrap();
    let sign = |secrets: &[&str]| {
        let signer = Signer::with_options(&scheme, secrets.iter().copied(), &Options::default());
        signer.unwrap().sign_headers(&MESSAGE).unwrap()
    };
    assert_eq!(sign(&["new", "old", "oldest"]), sign(&["new", "old"]));
}

#[test]
fn an_id_must_be_a_header_value_with_no_dot() {
    let sign = |id| signer("standard").sign(&Message { id: Some(id), ..MESSAGE });
    assert_fails(sign("a.b"), InvalidArgument, "must not contain '.'");
    for id in ["", " a", "a ", "a\r\nSet-Cookie: b", "a\0", "é", "a\x7f"] {
        assert_fails(sign(id), InvalidArgument, "header value");
    }
}

#[test]
fn every_id_that_is_signed_arrives_as_it_was() {
    let verifier = genuine("standard").verifier();
    let choices = &mut Choices::seeded(5);
    let generated = (0..500).map(|_| choices.edited_text("a", 3, &["a", ",", ", ", " ", ";"]));
    for id in generated.chain(["a,a".into(), "a,b".into()]) {
        let message = Message { id: Some(&id), ..MESSAGE };
        if let Ok(headers) = verifier.signer().unwrap().sign_headers(&message) {
            assert_eq!(
                verifier.verify(b"{}", &headers, NOW).map(|sent| sent.header_id()),
                Ok(Some(&*id))
            );
        }
    }
}

#[test]
fn an_id_is_fresh_unless_given_and_never_lost() {
    let message = Message { id: None, ..MESSAGE };
    let [first, second] = [(); 2].map(|()| signer("standard").sign_headers(&message).unwrap());
    assert_ne!(first[0], second[0]);
    assert_fails(signer("standard").sign(&message), InvalidArgument, "signs an id");
    assert!(signer("stripe").sign(&message).is_ok());
}

#[test]
fn a_time_to_sign_is_unix_seconds() {
    let sign = |timestamp| signer("box").sign_headers(&Message { timestamp, ..MESSAGE });
    assert_eq!(sign(0).unwrap()[0].1, "1970-01-01T00:00:00Z");
    assert_eq!(sign(99_999_999_999).unwrap()[0].1, "5138-11-16T09:46:39Z");
    assert_fails(sign(-1), InvalidArgument, "before 1970");
    assert_fails(sign(100_000_000_000), InvalidArgument, "milliseconds");

    assert_eq!(unix_seconds(1_790_140_891.9), Ok(NOW));
    for (seconds, hint) in [(f64::NAN, "not a number"), (-0.5, "1970"), (f64::INFINITY, "milli")] {
        assert_fails(unix_seconds(seconds), InvalidArgument, hint);
    }
}

#[test]
fn a_url_that_must_change_is_never_dropped() {
    for name in ["pandadoc", "twilio"] {
        assert_fails(signer(name).sign_headers(&MESSAGE), InvalidArgument, "`sign_request`");
    }
    assert_fails(signer("twilio").sign(&MESSAGE), InvalidArgument, "`sign_request`");
    assert_fails(
        signer("square").sign(&Message { url: None, ..MESSAGE }),
        InvalidArgument,
        "`url`",
    );
    let stale = Message { url: Some("https://hooks.example/?bodySHA256=00"), ..MESSAGE };
    assert_fails(signer("twilio").sign_request(&stale), InvalidArgument, "not the hash");
}

#[test]
fn a_public_key_does_not_sign() {
    let pair = Credential::key_pair(0);
    assert_fails(Signer::new(&pair.secret), InvalidSecret, "only verifies");
    assert_fails(Signer::new(&pair.signing_secret), InvalidArgument, "`endpoint_id`");
    for name in ["discord", "sendgrid"] {
        assert_fails(genuine(name).verifier().signer(), InvalidSecret, "only verifies");
    }
}

#[test]
fn a_v2a_signature_is_for_one_endpoint() {
    let credentials = vec![Credential::key_pair(0)];
    let signer = signer_of("standard", &credentials, Some("ep_1")).unwrap();
    let mut case = Case { credentials, body: b"{}".into(), ..Case::unsigned(&Scheme::default()) };
    let headers = signer.sign_headers(&MESSAGE).unwrap();
    case.headers = headers.into_iter().map(|(name, value)| (name, value.into())).collect();
    for endpoint_id in [Some("ep_1"), Some("ep_2"), None] {
        let verdict = Case { endpoint_id, ..case.clone() }.verdict();
        assert_eq!(verdict.is_ok(), endpoint_id == Some("ep_1"));
    }
}

#[test]
fn a_signer_stays_within_what_receivers_accept() {
    let pairs = Vec::from_iter((0..5).map(Credential::key_pair));
    for (credentials, most) in [(credentials("standard", 33), 32), (pairs, 4)] {
        assert!(signer_of("standard", &credentials[..most], Some("ep_1")).is_ok());
        assert_fails(signer_of("standard", &credentials, Some("ep_1")), InvalidSecret, "fewer");
    }
}
