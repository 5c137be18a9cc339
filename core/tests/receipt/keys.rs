use hookstamp::receipt::{Receiver, ReceiverOptions, default_scope};
use hookstamp::{Options, Scheme, Verifier};

use crate::{Call, NOW, SECRET, with_store};

fn key_of(call: &Call) -> String {
    call.ticket(&with_store(), None, None).unwrap().unwrap().key()
}

/// Stores outlive releases, so a change here needs a new format version. The digest is from
/// Python's hashlib.
#[test]
fn the_stored_key_is_stable() {
    let key = key_of(&Call::signed("bona-fide", "{}"));
    assert_eq!(key, "hookstamp:1:4a7ca5e9c1f47ace42a00f227fe91d60a5d33d06");
}

#[test]
fn a_signed_id_is_the_key() {
    let first = Call::signed("bona-fide", "{}");
    assert_eq!(key_of(&first), key_of(&first.clone().sign("evt_1", NOW + 5, None)));
    assert_ne!(key_of(&first), key_of(&first.clone().sign("evt_2", NOW, None)));
}

#[test]
fn without_a_signed_id_the_body_is_the_key() {
    let call = |body, id| Call::signed("razorpay", body).with_header("X-Razorpay-Event-Id", id);
    assert_eq!(key_of(&call("{}", "d1")), key_of(&call("{}", "d2")));
    assert_ne!(key_of(&call("{}", "d1")), key_of(&call("[]", "d1")));
}

#[test]
fn empty_bodies_with_no_id_are_never_taken_for_repeats() {
    assert!(Call::signed("endorsed-sign", "").ticket(&with_store(), None, None).unwrap().is_none());
}

#[test]
fn there_is_no_ticket_without_a_store() {
    assert!(
        Call::signed("bona-fide", "{}").ticket(&Default::default(), None, None).unwrap().is_none()
    );
}

#[test]
fn every_spelling_of_a_path_has_one_scope() {
    for path in [
        "/hooks/bona-fide",
        "/hooks/bona-fide/",
        "/HOOKS/Bona-Fide",
        "//hooks///bona-fide",
        "/hooks/%62ona%2Dfide",
        "/hooks%2F%2562ona-fide",
        "/x/../hooks/./bona-fide",
        "/../hooks/%2e/bona-fide",
        "/hooks\\bona-fide#x",
        "/hooks/bona-fide?next=http://x/y",
        "/hooks/bona-fide;a=1/2",
        "/hooks/bona-fide%3Ba",
        "/hooks/bona-fide%0A",
        "http://other.example:81/hooks/bona-fide",
    ] {
        assert_eq!(default_scope(&Scheme::default(), path), "standard:/hooks/bona-fide", "{path}");
    }
}

#[test]
fn each_path_and_scheme_has_its_own_scope() {
    let call = Call::signed("bona-fide", "{}");
    assert_eq!(key_of(&call), key_of(&call.clone().to("/Hooks/?x=1")));
    assert_ne!(key_of(&call), key_of(&call.clone().to("/hooks/2")));
    assert_ne!(key_of(&call), key_of(&Call::signed("standard", "{}")));
}

#[test]
fn the_users_scope_and_key_replace_the_defaults() {
    let options = ReceiverOptions { has_scope: true, has_key: true, ..with_store() };
    let call = Call::signed("bona-fide", "{}");
    let key = |scope, key| call.ticket(&options, scope, key).map(|ticket| ticket.unwrap().key());

    let by_hand = Receiver::new(&options).unwrap().ticket(&call.verifier, "ab", "c").unwrap();
    assert_eq!(key(Some("ab"), Some("c")), Ok(by_hand.key()));
    assert_ne!(key(Some("a"), Some("bc")), Ok(by_hand.key()));
    for useless in [None, Some(""), Some("None"), Some("null"), Some("undefined")] {
        assert!(key(Some("a"), useless).is_err(), "{useless:?}");
    }
    assert!(key(None, Some("c")).is_err());
    assert!(key(Some(""), Some("c")).is_err());
}

#[test]
fn each_attempt_has_its_own_token() {
    let call = Call::signed("bona-fide", "{}");
    let token = || call.ticket(&with_store(), None, None).unwrap().unwrap().token();
    assert_ne!(token(), token());
}

#[test]
fn records_last_a_week_and_never_less_than_twice_the_window() {
    let terms = |tolerance, retention| {
        let options = Options { tolerance, ..Default::default() };
        let verifier = Verifier::with_options(&Scheme::default(), [SECRET], &options).unwrap();
        let call = Call::unsigned(&verifier, "{}").sign("evt_1", NOW, None);
        let options = ReceiverOptions { retention, ..with_store() };
        let ticket = call.ticket(&options, None, None).unwrap().unwrap();
        (ticket.lease_ms(), ticket.retention_ms())
    };
    assert_eq!(terms(None, None), (120_000, 604_800_000));
    assert_eq!(terms(None, Some(3600.0)).1, 3_600_000);
    assert_eq!(terms(None, Some(1.0)).1, 600_000);
    assert_eq!(terms(Some(864_000.0), None).1, 1_728_000_000);
    assert_eq!(terms(None, Some(f64::INFINITY)).1, 3_153_600_000_000);
}

#[test]
fn records_outlast_the_providers_retries() {
    let days = |scheme, retention| {
        let options = ReceiverOptions { retention, ..with_store() };
        let (scheme, secret) = (Scheme::named(scheme).unwrap(), "ab".repeat(32));
        let verifier = Verifier::with_options(&scheme, [&secret], &Options::default());
        let ticket = Receiver::new(&options).unwrap().ticket(&verifier.unwrap(), "a", "b").unwrap();
        ticket.retention_ms() as f64 / 86_400_000.0
    };
    assert_eq!(
        [days("adyen", None), days("docusign", None), days("stripe", None)],
        [33.0, 16.5, 7.0]
    );
    assert_eq!(days("stripe", Some(60.0)), 3.3);
}
