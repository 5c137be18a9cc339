//! What is refused when a verifier is built, and what it is told.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hookstamp::ErrorCode::{InvalidArgument, InvalidSecret};
use hookstamp::scheme::{Algorithm, KeyFormat};
use hookstamp::{Options, Scheme, Secret, Verifier, Window};
use hookstamp_model::Case;
use hookstamp_model::case::{NOW, SCHEMES};
use hookstamp_model::keys::{Credential, Key};

use crate::{assert_fails, genuine, scheme, verifier};

#[test]
fn an_unset_secret_is_refused_in_every_scheme() {
    for scheme in SCHEMES.iter() {
        assert_fails(verifier(scheme.name(), &[]), InvalidSecret, "no secret");
        for text in ["", " \n", "undefined", "null", "None\n", "whsec_"] {
            for secret in [Secret::Text(text), Secret::Raw(text.as_bytes())] {
                let built = Verifier::with_options(scheme, [secret], &Options::default());
                assert_fails(built, InvalidSecret, "unset variable");
            }
        }
    }
}

#[test]
fn a_key_of_nul_bytes_is_refused_in_every_scheme() {
    for scheme in SCHEMES.iter() {
        for zeros in [1, 16, 32, 64, 200].map(|length| vec![0; length]) {
            let text = match scheme.description().key {
                KeyFormat::Hex => "00".repeat(zeros.len()),
                KeyFormat::Text | KeyFormat::HtmlText => "\0".repeat(zeros.len()),
                _ if zeros.len() < 16 => continue,
                _ => format!("whsec_{}", STANDARD.encode(&zeros)),
            };
            for secret in [Secret::Text(&text), Secret::Raw(&zeros)] {
                let built = Verifier::with_options(scheme, [secret], &Options::default());
                assert_fails(built, InvalidSecret, "");
            }
        }
    }
    let zero_seed = format!("whsk_{}", STANDARD.encode([0; 32]));
    assert_fails(verifier("standard", &[&zero_seed]), InvalidSecret, "only NUL bytes");
}

#[test]
fn a_key_pair_is_never_an_hmac_key() {
    let pair = Credential::key_pair(0);
    for text in [pair.secret, pair.signing_secret] {
        assert_fails(verifier("stripe", &[&text]), InvalidSecret, "never a shared secret");
        assert_fails(Verifier::new(text.as_bytes()), InvalidSecret, "never a shared secret");
        assert!(verifier("discord", &[&text]).is_ok());
    }
}

#[test]
fn a_refusal_names_the_fix() {
    let mismatched_halves = format!("whsk_{}", STANDARD.encode([7; 64]));
    for (name, secret, hint) in [
        ("standard", "changeme", "6 bytes and needs at least 16"),
        ("standard", "whsec_AAAAAAAAAAAAAAAAAAAA", "15 bytes"),
        ("standard", "\"whsec_AAAAAAAAAAAAAAAAAAAAAA\"", "remove the quotes"),
        ("standard", "whsec_AAAA,whsec_AAAA", "as a list"),
        ("standard", "whsec_xyz!", "not valid base64: copy it again"),
        ("standard", "whsk_AAAA", "seed of 32 bytes"),
        ("standard", &mismatched_halves, "second half"),
        ("standard", "whpk_AAAA", "Ed25519 public key of 32 bytes"),
        ("adyen", "0g", "not valid hex"),
        ("sendgrid", "AAAA", "P-256"),
    ] {
        let error = assert_fails(verifier(name, &[secret]), InvalidSecret, hint);
        assert!(error.message().starts_with(&format!("the secret does not suit scheme '{name}'")));
    }
    assert_fails(verifier("stripe", &["good", ""]), InvalidSecret, "the secret at index 1");
}

#[test]
fn a_weak_ed25519_key_is_refused() {
    for key in ["00".repeat(32), format!("01{}", "00".repeat(31))] {
        assert_fails(verifier("discord", &[&key]), InvalidSecret, "not a usable Ed25519");
    }
}

#[test]
fn bytes_are_the_key_itself() {
    for name in ["standard", "polar", "woocommerce", "adyen"] {
        let (mut case, raw) =
            (Case::unsigned(&scheme(name)), b" whsec_&amp; is not read as text\n");
        let key = Key::Hmac(Algorithm::HmacSha256, raw.into());
        case.sign(&Credential { key, ..case.credentials[0].clone() }, b"a", b"1790140891");
        let verifier = Verifier::with_options(&case.scheme, [&raw[..]], &Options::default());
        verifier.unwrap().verify_request(&case.request(), NOW).unwrap();
    }
}

#[test]
fn only_twilio_may_sign_with_sha_256_in_place_of_sha_1() {
    for name in ["twilio", "vercel"] {
        let mut case = Case::unsigned(&scheme(name));
        let credential = case.credentials[0].clone();
        let key = Key::Hmac(Algorithm::HmacSha256, credential.secret.clone().into());
        case.sign(&Credential { key, ..credential }, b"", b"");
        assert_eq!(case.verdict().is_ok(), name == "twilio");
    }
}

#[test]
fn a_p256_key_may_be_pem() {
    let mut case = genuine("sendgrid");
    let (first, second) = case.credentials[0].secret.split_at(64);
    case.credentials[0].secret = format!(
        "-----BEGIN PUBLIC KEY-----\r\n{first}\r\n{second}\r\n-----END PUBLIC KEY-----\r\n"
    );
    assert!(case.verdict().is_ok());
}

#[test]
fn a_tolerance_is_zero_or_more_and_never_means_off() {
    let window = |name, tolerance| {
        let options = Options { tolerance: Some(tolerance), ..Options::default() };
        Verifier::with_options(&scheme(name), ["secret"], &options).map(|built| built.window())
    };
    assert_eq!(window("stripe", 0.0), Ok(Some(Window { past: 0, future: 0 })));
    assert_eq!(window("zoom", 900.9), Ok(Some(Window { past: 900, future: 900 })));
    assert_eq!(window("github", 300.0), Ok(None));
    for tolerance in [-0.1, f64::NAN, f64::NEG_INFINITY] {
        assert_fails(window("stripe", tolerance), InvalidArgument, "zero or more");
    }
}

#[test]
fn an_endpoint_id_is_not_empty_and_has_no_dot() {
    for endpoint_id in [Some(""), Some("ep.1")] {
        let options = Options { endpoint_id, ..Options::default() };
        let built =
            Verifier::with_options(&Scheme::default(), [&Credential::key_pair(0).secret], &options);
        assert_fails(built, InvalidArgument, "`endpoint_id`");
    }
}
