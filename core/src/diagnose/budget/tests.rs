//! Counts what a diagnosis really hashes and sorts, apart from what its budget supposes.

use std::cell::Cell;

use crate::{Cause, Message, Options, Request, Scheme, Verifier};

const SECRET: &str = "00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff";
const URL: &str = "https://hooks.example:8443/in?a=%27&b='";
const MIB: usize = 1 << 20;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) hashed_bytes: usize,
    pub(crate) curve_checks: usize,
    pub(crate) sorted_fields: usize,
}

thread_local!(static TALLY: Cell<Tally> = Cell::default());

pub(crate) fn record(add: impl FnOnce(&mut Tally)) {
    let mut tally = TALLY.get();
    add(&mut tally);
    TALLY.set(tally);
}

fn tally(work: impl FnOnce()) -> Tally {
    TALLY.take();
    work();
    TALLY.take()
}

fn verifier(scheme: &str, secret: &str) -> Option<Verifier> {
    Verifier::with_options(&Scheme::named(scheme).unwrap(), [secret], &Options::default()).ok()
}

/// Well-formed headers whose signature is another body's.
fn forged(scheme: &str, secret: &str) -> Option<Vec<(String, String)>> {
    let message = Message { url: Some(URL), ..Message::new(b"a=b", 0) };
    verifier(scheme, secret)?.signer().ok()?.sign_headers(&message).ok()
}

/// The work of a check, and of a diagnosis.
fn compare(verifier: &Verifier, body: &[u8], headers: &[(String, String)]) -> (Tally, Tally) {
    let request = Request { url: Some(URL), ..Request::new(body, headers) };
    let check = tally(|| assert!(verifier.verify_request(&request, 0).is_err()));
    (check, tally(|| assert_ne!(verifier.diagnose(&request, 0).cause, Cause::Valid)))
}

/// JSON that grows sixty times when it is indented, and that every serialiser escapes otherwise.
fn nested(length: usize) -> Vec<u8> {
    let (open, items, close) = ("[".repeat(31), "[0],".repeat(length / 4), "]".repeat(31));
    format!("{open}{items}\"é</\\n+%20\"{close}\r\n").into_bytes()
}

#[test]
fn a_forgery_is_hashed_nine_times_and_a_mebibyte_at_most() {
    let every_scheme = Vec::from_iter(Scheme::names().filter_map(|name| forged(name, SECRET)));
    for scheme in ["github", "standard", "hubspot", "square"] {
        let (verifier, own) = (verifier(scheme, SECRET).unwrap(), forged(scheme, SECRET).unwrap());
        let is_other = |(name, _): &(String, _)| !own.iter().any(|(ours, _)| ours == name);
        let others = Vec::from_iter(every_scheme.concat().into_iter().filter(is_other));
        for body in [100, 8 * 1024, 128 * 1024, 2 * MIB].map(nested) {
            let one_check = compare(&verifier, &body, &own).0.hashed_bytes;
            assert!(one_check > body.len() - 1);
            for headers in [&own, &others, &[own.clone(), others.clone()].concat()] {
                let hashed = compare(&verifier, &body, headers).1.hashed_bytes;
                assert!(hashed <= 9 * one_check + MIB, "{scheme}, {}: {hashed}", body.len());
            }
        }
    }
}

#[test]
fn more_public_key_signatures_buy_no_more_attempts() {
    let pair = crate::generate_key_pair().unwrap();
    let verifier = verifier("discord", &pair.public_key).unwrap();
    for (signatures, length) in [(1, 100), (4, 100), (4, 128 * 1024)] {
        let mut headers = forged("discord", &pair.secret_key).unwrap();
        let signature = headers.iter().find(|(name, _)| name.ends_with("25519")).unwrap().clone();
        headers.extend(vec![signature; signatures - 1]);
        let (check, diagnosis) = compare(&verifier, &nested(length), &headers);
        assert_eq!(check.curve_checks, signatures);
        assert!(diagnosis.curve_checks <= signatures + 18, "{diagnosis:?}");
    }
}

#[test]
fn a_form_is_sorted_nine_times_at_most_and_never_for_another_scheme() {
    let form = Vec::from_iter((0..10_000).map(|n| format!("{}=+", n * 7919 % 10_000))).join("&");
    let mut headers = forged("twilio", SECRET).unwrap();
    headers.push(("x-forwarded-host".into(), "other.example".into()));
    let (check, diagnosis) =
        compare(&verifier("twilio", SECRET).unwrap(), form.as_bytes(), &headers);
    assert_eq!(check.sorted_fields, 10_000);
    assert!(diagnosis.sorted_fields <= 9 * 10_000, "{diagnosis:?}");

    let (_, diagnosis) = compare(&verifier("github", SECRET).unwrap(), form.as_bytes(), &headers);
    assert_eq!(diagnosis.sorted_fields, 0);
}
