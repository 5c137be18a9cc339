use hookstamp::receipt::{
    ClaimState, Decision, Level, Receiver, ReceiverOptions, Step, StoreKind, is_success,
};
use hookstamp::{ErrorCode, Options, Scheme, Verifier};

use crate::{Call, NOW, SECRET, verifier, with_store};

fn patterns(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

#[test]
fn a_rejection_holds_only_the_code_and_logs_the_cause() {
    for (scheme, status, success) in [("bona-fide", 400, 204), ("endorsed-sign", 401, 200)] {
        let genuine = Call::signed(scheme, "{}");
        assert_eq!(genuine.job().success().status, success);
        for (call, code) in [
            (Call { body: "{ }".to_owned(), ..genuine.clone() }, "signature_mismatch"),
            (Call { headers: Vec::new(), ..genuine.clone() }, "missing_header"),
            (genuine.clone().sign("evt_1", NOW - 301, None), "timestamp_too_old"),
        ] {
            let answer = call.answer();
            assert_eq!((answer.status, answer.body.as_str()), (status, code));
            assert_eq!(answer.log.level, Level::Warning);
            let cause = call.verifier.verify(call.body.as_bytes(), &call.headers, NOW).unwrap_err();
            assert!(answer.log.message.contains(cause.message()));
        }
    }
}

#[test]
fn success_is_2xx_alone() {
    assert_eq!([199, 200, 299, 300].map(is_success), [false, true, true, false]);
}

#[test]
fn a_stores_reply_is_one_of_three_words() {
    assert_eq!(ClaimState::parse(b"busy"), Ok(ClaimState::Busy));
    for reply in ["", "OK", "True", "Done"] {
        assert!(ClaimState::parse(reply.as_bytes()).is_err());
    }
}

#[test]
fn the_closest_pattern_takes_the_event() {
    let events = patterns(&["envelope.*", "envelope.sealed", "*", "envelope.seal.*"]);
    let options = ReceiverOptions { events: Some(&events), ..Default::default() };
    for (body, handler) in [
        (r#"{"type":"envelope.voided"}"#, 0),
        (r#"{"type":"envelope.sealed"}"#, 1),
        (r#"{"type":"envelope.seal.failed"}"#, 3),
        (r#"{"type":"envelopes.moved"}"#, 2),
        ("not JSON", 2),
    ] {
        assert_eq!(Call::signed("bona-fide", body).job_with(&options).handler, handler, "{body}");
    }
}

#[test]
fn an_event_that_nobody_asked_for_is_acknowledged_and_logged() {
    let events = patterns(&["envelope.*"]);
    let options = ReceiverOptions { events: Some(&events), ..with_store() };
    let answer = Call::signed("bona-fide", r#"{"type":"a\nb"}"#).answer_with(&options);
    assert_eq!(answer.status, 204);
    assert!(answer.log.message.ends_with(r"no handler for its type a\nb"));
    assert_eq!(Call::signed("bona-fide", "{}").answer_with(&options).status, 503);
}

#[test]
fn settings_that_would_lose_events_are_refused() {
    let refusal = |scheme: &str, options: ReceiverOptions<'_>| {
        let error = Call::unsigned(&verifier(scheme), "{}").decide(&options).unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidArgument);
        error.message().to_owned()
    };
    let shared = ReceiverOptions { store: StoreKind::Shared, ..Default::default() };
    assert!(refusal("standard", shared).contains("scope"));
    let postgres = ReceiverOptions { store: StoreKind::Database { is_shared: true }, ..shared };
    assert!(refusal("standard", postgres).contains("scope"));
    let inbox = ReceiverOptions { store: StoreKind::Inbox, has_tenants: true, ..shared };
    assert_eq!(Receiver::new(&inbox).unwrap().check(&verifier("dropbox")), Ok(()));
    assert!(
        refusal("standard", ReceiverOptions { has_tenants: true, ..with_store() })
            .contains("scope")
    );
    for scheme in ["dropbox", "woocommerce"] {
        assert!(refusal(scheme, with_store()).contains("key"));
        let keyed = Receiver::new(&ReceiverOptions { has_key: true, ..with_store() }).unwrap();
        assert_eq!(keyed.check(&verifier(scheme)), Ok(()));
    }
    for seconds in [Some(0.0), Some(-1.0), Some(f64::NAN)] {
        assert!(
            refusal("standard", ReceiverOptions { lease: seconds, ..with_store() })
                .contains("lease")
        );
        let options = ReceiverOptions { retention: seconds, ..with_store() };
        assert!(refusal("standard", options).contains("retention"));
    }
    for texts in [&[][..], &[""], &["*.signed"], &["a, b"], &["a "], &["a", "a"]] {
        let events = patterns(texts);
        refusal("standard", ReceiverOptions { events: Some(&events), ..Default::default() });
    }
    let events = patterns(&["push"]);
    let options = ReceiverOptions { events: Some(&events), ..Default::default() };
    for name in ["replicate", "twilio"] {
        assert!(refusal(name, options).contains("no event type"));
    }
    for url in ["hooks.example/sms", "https:///sms", "ftp://hooks.example"] {
        let options = ReceiverOptions { public_url: Some(url), ..Default::default() };
        assert!(refusal("twilio", options).contains("public URL"));
    }
}

#[test]
fn the_public_url_replaces_what_a_proxy_changed() {
    for (public_url, target, signed) in [
        (Some("https://a.example/sms"), "/inner", "https://a.example/sms"),
        (Some("https://a.example/sms"), "/inner?n=O'Hara", "https://a.example/sms?n=O'Hara"),
        (Some("https://a.example/sms?k=1"), "/inner", "https://a.example/sms?k=1"),
        (Some("https://a.example:4433"), "/sms/7?x=%41", "https://a.example:4433/sms/7?x=%41"),
        (Some("https://a.example"), "/", "https://a.example"),
        (Some("https://a/sms"), "/inner", "https://a/sms"),
        (None, "/sms?to=http://b/", "http://127.0.0.1:8000/sms?to=http://b/"),
    ] {
        let call = Call::unsigned(&verifier("square"), "{}").to(target);
        let options = ReceiverOptions { public_url, ..Default::default() };
        call.clone().sign("evt_1", NOW, Some(signed)).job_with(&options);
        let elsewhere = call.sign("evt_1", NOW, Some("https://b.example/sms"));
        assert_eq!(elsewhere.answer_with(&options).body, "signature_mismatch");
    }
}

#[test]
fn a_scheme_that_signs_both_url_and_id_keeps_its_id() {
    let description =
        r#"{"headers":{"signature":"x-mac","id":"x-id"},"signed_content":"{id}.{url}.{body}"}"#;
    let scheme = Scheme::from_json(description).unwrap();
    let verifier = Verifier::with_options(&scheme, [SECRET], &Options::default()).unwrap();
    let call =
        Call::unsigned(&verifier, "{}").sign("evt_9", NOW, Some("http://127.0.0.1:8000/hooks"));
    let Ok(Decision::Handle(delivery, _)) = call.decide(&with_store()) else { panic!("refused") };
    assert_eq!(delivery.header_id(), Some("evt_9"));
}

#[test]
fn a_url_that_cannot_be_known_is_our_fault_and_not_the_senders() {
    let call = Call { origin: None, ..Call::unsigned(&verifier("square"), "{}") };
    let error = call.decide(&ReceiverOptions::default()).unwrap_err();
    assert_eq!(error.code(), ErrorCode::InvalidArgument);
}

#[test]
fn a_ticket_gives_every_store_the_same_record_and_owner() {
    let ticket = Call::signed("standard", "{}").ticket(&with_store(), None, None).unwrap().unwrap();
    assert_eq!(ticket.key(), format!("hookstamp:1:{}", hex::encode(ticket.digest())));
    assert_eq!(ticket.token(), format!("{:016x}", ticket.owner()));
    for step in [Step::Claim, Step::Done, Step::Release, Step::Forget] {
        assert_eq!(Step::parse(step.as_str()), Ok(step));
    }
}
