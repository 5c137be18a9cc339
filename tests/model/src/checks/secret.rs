use hookstamp::scheme::KeyFormat;
use hookstamp::{ErrorCode, Message, Options, Scheme, Verifier};

use crate::case::{ID, NOW};
use crate::keys::{Credential, Key};
use crate::reference::secret::{base64, hmac_keys, trim};
use crate::{Case, Choices};

/// One for each key format and algorithm.
const SCHEMES: &[&str] = &[
    "standard",
    "stripe",
    "adyen",
    "openai",
    "polar",
    "woocommerce",
    "paystack",
    "vercel",
    "discord",
    "telnyx",
    "sendgrid",
];
const SAMPLES: &[&str] = &[
    "",
    "null",
    "None",
    "undefined",
    "whsec_",
    "changeme",
    "AAAAAAAAAAAAAAAAAAAAAA==",
    "-_-_-_-_-_-_-_-_-_-_",
    "a&amp;b&lt;&#039;",
    "000102030405060708090a0b0c0d0e0F",
];
const TOKENS: &[&str] = &[
    " ",
    "\n",
    "\r\n",
    "\u{feff}",
    "\u{a0}",
    "\0",
    "=",
    "-",
    "_",
    "+",
    "/",
    "A",
    "00",
    "0x",
    "AAAA",
    "\"",
    ",",
    "whsec_",
    "v1,",
    "whpk_",
    "whsk_",
    "&amp;",
    "&quot;",
    "&gt;",
    "é",
    "-----BEGIN PUBLIC KEY-----\n",
];

/// A secret is refused, or becomes exactly the keys that the reference derives.
pub fn secret(choices: &mut Choices) -> bool {
    let scheme = Scheme::named(choices.pick(SCHEMES)).unwrap();
    let (description, case) = (scheme.description(), Case::unsigned(&scheme));
    let sample = match choices.below(8) {
        0..=2 => case.credentials[0].secret.clone(),
        3 => case.credentials[0].signing_secret.clone(),
        4 => Credential::key_pair(0).secret,
        5 => Credential::key_pair(0).signing_secret,
        _ => choices.pick(SAMPLES).to_owned(),
    };
    let text = choices.edited_text(&sample, 3, TOKENS);
    let options = Options { endpoint_id: Some("ep_1"), ..Options::default() };
    let built = Verifier::with_options(&scheme, [&text], &options);
    if let Err(error) = &built {
        assert_eq!(error.code(), ErrorCode::InvalidSecret, "{text:?}");
        assert!(error.message().len() < 300 && error.message().is_ascii(), "{text:?}: {error}");
    }
    let is_key_pair = ["whpk_", "whsk_"].iter().any(|prefix| trim(&text).starts_with(prefix));
    if description.algorithm.is_public_key()
        || (is_key_pair && description.key == KeyFormat::Standard)
    {
        if let Ok(verifier) = &built {
            check_public_key(verifier, trim(&text));
        }
        return built.is_ok();
    }
    let keys = hmac_keys(description.key, &text);
    assert_eq!(built.is_ok(), !keys.is_empty(), "{scheme:?} {text:?}");
    let Ok(verifier) = built else { return false };
    for (index, key) in keys.into_iter().enumerate() {
        let mut case = case.clone();
        let key = Key::Hmac(description.algorithm, key);
        let credential = Credential { key, ..case.credentials[0].clone() };
        let signature = case.sign(&credential, ID.as_bytes(), case.timestamp().as_bytes());
        assert!(verifier.verify_request(&case.request(), NOW).is_ok(), "{scheme:?} {text:?}");
        let message = Message { id: Some(ID), ..Message::new(&case.body, NOW) };
        let ours = verifier.signer().unwrap().sign(&message).unwrap();
        assert!(index > 0 || ours.ends_with(&signature), "{scheme:?} {text:?}");
    }
    true
}

/// An accepted key has a key's length, trusts no stranger, and verifies whatever it can sign.
fn check_public_key(verifier: &Verifier, text: &str) {
    for (prefix, lengths) in [("whpk_", [32, 32]), ("whsk_", [32, 64])] {
        if let Some(encoded) = text.strip_prefix(prefix) {
            assert!(lengths.contains(&base64(encoded).unwrap().len()), "{text:?}");
        }
    }
    let mut forged = Case { endpoint_id: Some("ep_1"), ..Case::unsigned(verifier.scheme()) };
    let stranger = match verifier.scheme().description() {
        scheme if scheme.key == KeyFormat::Standard => Credential::key_pair(1),
        scheme => Credential::for_scheme(scheme, 1),
    };
    forged.sign(&stranger, ID.as_bytes(), forged.timestamp().as_bytes());
    assert!(verifier.verify_request(&forged.request(), NOW).is_err(), "{text:?}");
    if let Ok(signer) = verifier.signer() {
        let headers = signer.sign_headers(&Message::new(b"{}", NOW)).unwrap();
        assert!(verifier.verify(b"{}", &headers, NOW).is_ok(), "{text:?}");
    }
}
