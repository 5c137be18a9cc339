use hookstamp::handled::Ending;
use hookstamp::receipt::Report::{
    Cancelled, Failed, Replied, Returned, Sending, StepFailed, StepTimedOut,
};
use hookstamp::receipt::{Action, Job, Next, Receiver, ReceiverOptions, Report, Step, StoreKind};

use crate::{Call, header, verifier};

const NEW: Report = Replied(b"new");
const STORED: Report = Replied(b"1");
const DOWN: Report = StepFailed("refused\r\nforged line");
const DATABASE: StoreKind = StoreKind::Database { is_shared: false };

fn job(scheme: &str, store: StoreKind) -> Job {
    let options =
        ReceiverOptions { store, has_scope: true, lease: Some(1.5), ..Default::default() };
    Call::signed(scheme, r#"{"id":"evt_1"}"#).job_with(&options)
}

/// The first action, and then the one after each report.
fn live(scheme: &str, store: StoreKind, reports: &[Report]) -> Vec<Next> {
    let mut job = job(scheme, store);
    let first = job.start(Some("billing"), None).unwrap();
    [first].into_iter().chain(reports.iter().map(|&report| job.advance(report))).collect()
}

fn actions(store: StoreKind, reports: &[Report]) -> String {
    let word = |next: &Next| {
        let action = match &next.action {
            Action::Step(step) => step.as_str().to_owned(),
            Action::Send(answer) => answer.status.to_string(),
            other => format!("{other:?}").to_lowercase(),
        };
        next.afterwards.map_or(action.clone(), |step| format!("{action}+{}", step.as_str()))
    };
    live("bona-fide", store, reports).iter().map(word).collect::<Vec<_>>().join(" ")
}

fn last_log(scheme: &str, store: StoreKind, reports: &[Report]) -> String {
    live(scheme, store, reports).pop().unwrap().log.map(|log| log.message).unwrap_or_default()
}

#[test]
fn a_stores_record_follows_the_status_that_is_sent() {
    for (reports, expected) in [
        (&[NEW, Returned(None), Sending(204), STORED][..], "claim handle 204 done continue"),
        (&[NEW, Returned(Some(202)), Sending(202)], "claim handle continue done"),
        (
            &[NEW, Returned(Some(429)), STORED, Sending(200)],
            "claim handle release continue continue",
        ),
        (&[NEW, Failed, STORED, Failed], "claim handle release continue continue"),
        (&[NEW, Returned(None), Failed], "claim handle 204 release"),
        (&[NEW, Returned(None), Sending(500)], "claim handle 204 release"),
        // The handler answers for itself, before it returns.
        (&[NEW, Sending(500)], "claim handle release"),
        (&[NEW, Sending(200), STORED, Returned(None)], "claim handle done continue continue"),
        (&[NEW, Sending(200), STORED, Failed], "claim handle done continue forget"),
        (&[NEW, Sending(200), Failed, STORED], "claim handle done continue+forget continue"),
        (&[NEW, Sending(200), DOWN, Failed], "claim handle done continue forget"),
        (&[NEW, Failed, DOWN, Failed], "claim handle release continue continue"),
        (&[Replied(b"done"), Sending(500), Failed], "claim 204 continue continue"),
        (&[Replied(b"busy"), Cancelled], "claim 409 continue"),
    ] {
        assert_eq!(actions(StoreKind::Embedded, reports), expected, "{reports:?}");
    }
}

#[test]
fn a_step_that_has_replied_cannot_fail_later() {
    assert_eq!(last_log("stripe", StoreKind::Embedded, &[NEW, Failed, STORED, DOWN]), "");
}

#[test]
fn the_answer_follows_how_the_transaction_ended() {
    let end = |ending, note, status| {
        let mut job = job("bona-fide", DATABASE);
        job.start(Some("billing"), None).unwrap();
        let next = job.transacted(ending, note, status);
        assert!(matches!(job.transacted(Ending::Down, None, None).action, Action::Continue));
        next
    };
    for (ending, handlers, ours) in [
        (Ending::Committed, None, Some(204)),
        (Ending::Committed, Some(202), None),
        (Ending::Done, None, Some(204)),
        (Ending::Busy, None, Some(409)),
        (Ending::Down, Some(200), Some(503)),
        (Ending::RolledBack, Some(429), None),
        (Ending::RolledBack, Some(200), Some(500)),
        (Ending::RolledBack, None, Some(500)),
    ] {
        let sent = match end(ending, None, handlers).action {
            Action::Send(answer) => Some(answer.status),
            _ => None,
        };
        assert_eq!(sent, ours, "{ending:?} after {handlers:?}");
    }
    let log = end(Ending::Committed, Some("not pruned"), None).log.unwrap();
    assert!(log.message.contains("not pruned"));
}

#[test]
fn a_claim_that_may_have_been_granted_is_released() {
    for report in [DOWN, StepTimedOut, Replied(b"OK")] {
        assert_eq!(actions(StoreKind::Shared, &[report]), "claim 503+release");
        assert_eq!(actions(StoreKind::Embedded, &[report]), "claim 503");
    }
}

#[test]
fn a_cancelled_request_takes_back_what_the_store_holds_without_waiting() {
    for (reports, expected) in [
        (&[Cancelled][..], "continue+release"),
        (&[NEW, Cancelled], "continue+release"),
        (&[NEW, Returned(None), Cancelled], "continue+release"),
        (&[NEW, Sending(204), Cancelled], "continue+forget"),
        (&[NEW, Sending(204), STORED, Cancelled], "continue+forget"),
        (&[NEW, Failed, Cancelled], "release continue"),
    ] {
        let found = actions(StoreKind::Embedded, reports);
        assert!(found.ends_with(expected), "{reports:?}: {found}");
    }
}

#[test]
fn without_a_store_there_is_no_step() {
    let reports = [Returned(None), Sending(204), Failed];
    assert_eq!(actions(StoreKind::None, &reports), "handle 204 continue continue");
    assert_eq!(actions(StoreKind::None, &[Failed]), "handle continue");
}

#[test]
fn a_committed_key_is_never_dropped() {
    for (reports, expected) in [
        (&[Returned(None), Sending(500), Failed][..], "transact 204 continue continue"),
        (&[Returned(Some(200)), Cancelled], "transact continue continue"),
        (&[Returned(Some(400))], "transact continue"),
        (&[Failed], "transact continue"),
        (&[Replied(b"done")], "transact 204"),
        (&[Replied(b"busy")], "transact 409"),
        (&[DOWN], "transact 503"),
    ] {
        assert_eq!(actions(DATABASE, reports), expected, "{reports:?}");
    }
}

#[test]
fn an_inbox_answers_2xx_only_once_it_has_saved() {
    assert_eq!(actions(StoreKind::Inbox, &[Replied(b"")]), "save 204");
    assert_eq!(actions(StoreKind::Inbox, &[DOWN]), "save 503");
    assert_eq!(
        actions(StoreKind::Inbox, &[Sending(204), Returned(None)]),
        "save continue continue"
    );
}

#[test]
fn a_busy_sender_waits_out_a_lease_but_not_a_transaction() {
    for (store, wait) in [(StoreKind::Embedded, "2"), (DATABASE, "1")] {
        let Action::Send(answer) = &live("bona-fide", store, &[Replied(b"busy")])[1].action else {
            panic!("no answer");
        };
        assert_eq!(header(answer, "retry-after"), Some(wait));
    }
}

#[test]
fn the_log_says_what_became_of_the_event() {
    let store = StoreKind::Embedded;
    for (store, reports, expected) in [
        (store, &[Replied(b"done")][..], "is a duplicate: it was handled before"),
        (store, &[Replied(b"busy")], "is being handled elsewhere"),
        (store, &[DOWN], "was not handled, and got 503: the store failed (refused  forged line)"),
        (DATABASE, &[DOWN], "was not handled, and got 503: the database failed (refused"),
        (StoreKind::Inbox, &[StepTimedOut], "was not handled, and got 503: the inbox failed (no"),
        (store, &[NEW, Failed], "failed in its handler: a retry will run it again"),
        (DATABASE, &[Returned(Some(400))], "failed in its handler"),
        (store, &[NEW, Returned(None), Failed], "failed after its handler"),
        (store, &[NEW, Sending(200), STORED, Failed], "failed after its 2xx was sent"),
        (store, &[Cancelled], "was cancelled"),
        (store, &[NEW, Sending(200), DOWN], "was handled but not recorded"),
        (store, &[NEW, Failed, DOWN], "stays claimed until its lease lapses"),
        (store, &[NEW, Sending(200), STORED, Failed, DOWN], "is still recorded"),
    ] {
        let log = last_log("bona-fide", store, reports);
        assert!(log.starts_with(&format!("bona-fide webhook evt_1 {expected}")), "{log}");
    }
    for quiet in
        [&[NEW, Returned(None)][..], &[NEW, Failed, Cancelled], &[Replied(b"done"), Cancelled]]
    {
        assert_eq!(last_log("bona-fide", store, quiet), "");
    }
    let log = last_log("github", StoreKind::None, &[Failed]);
    assert!(log.starts_with("github webhook failed in its handler; github never retries"), "{log}");
    assert!(last_log("bona-fide", store, &[StepFailed(&"x".repeat(9999))]).len() < 500);
}

#[test]
fn the_final_status_is_wanted_only_where_something_depends_on_it() {
    for (scheme, store, is_wanted) in [
        ("stripe", StoreKind::None, false),
        ("stripe", DATABASE, false),
        ("stripe", StoreKind::Embedded, true),
        ("stripe", StoreKind::Shared, true),
        ("zendesk", StoreKind::None, true),
    ] {
        let mut job = job(scheme, store);
        job.start(Some("billing"), None).unwrap();
        assert_eq!(job.wants_final_status(), is_wanted, "{scheme} {store:?}");
        let options = ReceiverOptions { store, has_scope: true, ..Default::default() };
        let receiver = Receiver::new(&options).unwrap();
        assert_eq!(receiver.may_want_final_status(Some(&verifier(scheme))), is_wanted);
        assert!(receiver.may_want_final_status(None));
    }
}

#[test]
fn a_500_is_amended_only_where_it_would_end_the_retries() {
    let amend = |scheme, status| job(scheme, StoreKind::None).amend(status);
    assert_eq!(amend("supabase", 500), Some((503, "1".to_owned())));
    assert_eq!((amend("supabase", 400), amend("stripe", 500)), (None, None));
}

/// Whatever order the reports come in, "done" is asked for only once a claim is held and a 2xx is
/// final, and a request that has failed is left with nothing in the store.
#[test]
fn no_order_of_reports_records_a_failure() {
    const REPORTS: [Report; 9] = [
        NEW,
        Replied(b"done"),
        DOWN,
        Returned(None),
        Returned(Some(500)),
        Failed,
        Cancelled,
        Sending(200),
        Sending(500),
    ];
    fn explore(job: &Job, last_step: Step, has_run: bool, depth: u32) {
        for report in REPORTS {
            let mut job = job.clone();
            let next = job.advance(report);
            let step = if let Action::Step(step) = next.action { Some(step) } else { None };
            if step == Some(Step::Done) {
                assert!(has_run && last_step == Step::Claim && report == Sending(200));
            }
            let last_step = next.afterwards.or(step).unwrap_or(last_step);
            if has_run && matches!(report, Failed | Cancelled) {
                assert!(matches!(last_step, Step::Release | Step::Forget), "{report:?}");
            }
            let runs = matches!(next.action, Action::Handle);
            assert!(!(runs && (has_run || report != NEW)));
            if depth > 0 {
                explore(&job, last_step, has_run || runs, depth - 1);
            }
        }
    }
    let mut job = job("bona-fide", StoreKind::Shared);
    job.start(Some("billing"), None).unwrap();
    explore(&job, Step::Claim, false, 4);
}
