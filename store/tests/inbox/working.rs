//! What workers do with entries.

use hookstamp::Scheme;
use hookstamp::inbox::{Bulk, Filter, Mode, Options, Query, Status, Verified, read};

use crate::stores::{Store, on_both_stores, request, route};
use crate::world::Conduct::{FailTimes, GiveUp, Hang, Kill, Succeed};
use crate::world::{HOUR, SECOND, World, many, one};

on_both_stores!(
    a_failure_climbs_the_ladder_and_dies,
    the_default_ladder_is_bona_fides_with_jitter,
    a_claim_is_renewed_until_the_timeout,
    a_stalled_worker_is_fenced,
    a_killer_dies_alone,
    a_hung_handler_does_not_shield_a_killer,
    no_source_takes_every_slot,
    sources_take_turns_at_one_slot,
    an_ignored_entry_is_taken_over_for_an_hour,
    stopping_finishes_and_hands_back,
    draining_ends_when_nothing_is_due,
    only_finished_entries_are_pruned,
    a_key_is_kept_while_its_provider_retries,
    work_is_done_in_batches_and_idling_is_cheap,
    a_deliberate_retry_renews_the_key,
);

const ALL: &[(&str, &str)] = &[("a", "*")];

fn serving(store: fn() -> Store, options: Options<'static>, handlers: &[(&str, &str)]) -> World {
    let mut world = World::new(store(), options);
    world.start(Mode::Serve, handlers);
    world
}

fn brief(retry: &'static [f64], concurrency: usize) -> Options<'static> {
    let (retry, concurrency) = (Some(retry), Some(concurrency));
    Options { retry, concurrency, lease: Some(3.0), ..Options::default() }
}

fn a_failure_climbs_the_ladder_and_dies(store: fn() -> Store) {
    let mut world = serving(store, brief(&[0.5, 20.0], 4), ALL);
    world.save("a", "paid", &[one("bad", FailTimes(9)), one("hopeless", GiveUp)].concat());
    world.pass(30 * SECOND);
    let [first, second, third] = world.started("bad")[..] else { panic!("three attempts") };
    assert!((500..550).contains(&(second - first)) && (20_000..21_100).contains(&(third - second)));
    let dead: Vec<_> = world.buried.iter().map(|it| (it.attempts, it.error.as_deref())).collect();
    assert_eq!(dead, [(1, Some("no such customer")), (3, Some("out of\nstock\u{fffd}"))]);
    assert_eq!(world.entry("bad").error, world.buried[1].error);
    assert_eq!(world.count(Status::Dead), 2);
}

fn the_default_ladder_is_bona_fides_with_jitter(store: fn() -> Store) {
    let mut world = serving(store, Options::default(), ALL);
    world.save("a", "paid", &many("e", 2, FailTimes(99)));
    let mut waits = Vec::new();
    loop {
        world.pass(100);
        let (entry, now) = (world.entry("e0"), world.now.cast_signed());
        if entry.status == Status::Dead {
            break;
        }
        assert_ne!(entry.due_at, world.entry("e1").due_at);
        let wait = entry.due_at - entry.received_at - now;
        waits.push(wait as f64 / 1000.0);
        world.now += wait.cast_unsigned();
    }
    let ladder = [5.0, 300.0, 1800.0, 7200.0, 18_000.0, 36_000.0, 50_400.0, 72_000.0, 73_495.0];
    assert_eq!(waits.len(), ladder.len());
    assert!(waits.iter().zip(ladder).all(|(wait, rung)| (wait / rung - 1.0).abs() < 0.13));
    assert!(world.runs["e0"][0].job.ticket().unwrap().retention_ms() > world.now + 29 * 24 * HOUR);
}

fn a_claim_is_renewed_until_the_timeout(store: fn() -> Store) {
    let mut world = serving(store, Options { timeout: Some(20.0), ..brief(&[600.0], 2) }, ALL);
    world.start(Mode::Serve, ALL);
    world.save("a", "paid", &[one("slow", Succeed(15 * SECOND)), one("hung", Hang)].concat());
    world.pass(50 * SECOND);
    assert_eq!((world.started("slow").len(), world.entry("slow").status), (1, Status::Done));
    assert!((23_000..23_100).contains(&world.started("hung")[1]));
    assert_eq!(world.entry("hung").error.unwrap(), "the handler timed out after 20 s");
    assert_eq!(world.buried.len(), 1);
}

fn a_stalled_worker_is_fenced(store: fn() -> Store) {
    let mut world = serving(store, brief(&[], 2), ALL);
    world.save("a", "paid", &one("e", FailTimes(1)));
    world.pass(1);
    world.processes[0].stalled_until = 10 * SECOND;
    world.start(Mode::Serve, ALL);
    world.pass(20 * SECOND);
    let entry = world.entry("e");
    assert_eq!((entry.status, entry.attempts, entry.error), (Status::Done, 2, None));
    assert!(world.started("e")[1] >= 3 * SECOND && world.buried.is_empty());
}

fn a_killer_dies_alone(store: fn() -> Store) {
    let cases: [(&[f64], u64, u64, usize); 4] = [
        (&[], 0, 50, 3),
        (&[1.0, 1.0], 500, 1000, 3),
        (&[1.0; 9], 10, 100, 6),
        (&[], 5000, 7000, 7),
    ];
    for (retry, kills_after, others_take, deaths) in cases {
        let mut world = serving(store, brief(retry, 4), ALL);
        let others = |prefix| many(prefix, 5, Succeed(others_take));
        world.save(
            "a",
            "paid",
            &[others("x"), one("killer", Kill(kills_after)), others("y")].concat(),
        );
        world.pass(120 * SECOND);
        assert_eq!((world.count(Status::Done), world.count(Status::Dead)), (10, 1));
        assert_eq!((world.deaths, world.buried[0].id.as_deref()), (deaths, Some("killer")));
    }
}

fn a_hung_handler_does_not_shield_a_killer(store: fn() -> Store) {
    let mut world = serving(store, brief(&[], 4), ALL);
    let events = [one("hung", Hang), one("killer", Kill(5)), many("e", 50, Succeed(10))];
    world.save("a", "paid", &events.concat());
    world.pass(40 * SECOND);
    assert_eq!(world.count(Status::Done), 50);
    assert_eq!(world.entry("killer").status, Status::Dead);
    assert_eq!(world.entry("hung").status, Status::Running);
}

fn no_source_takes_every_slot(store: fn() -> Store) {
    let mut world = serving(store, brief(&[], 4), &[("a", "*"), ("b", "*")]);
    world.save("a", "paid", &many("flood", 50, Hang));
    world.pass(2 * SECOND);
    assert_eq!(world.count(Status::Running), 3);
    world.save("b", "paid", &many("e", 5, Succeed(10)));
    world.pass(100);
    assert_eq!(world.count(Status::Done), 5);

    let mut alone = serving(store, brief(&[], 4), ALL);
    alone.save("a", "paid", &many("flood", 50, Hang));
    alone.pass(SECOND);
    assert_eq!(alone.count(Status::Running), 4);
}

fn sources_take_turns_at_one_slot(store: fn() -> Store) {
    for takes in [1, 200] {
        let mut world = serving(store, brief(&[], 1), &[("a", "*"), ("b", "*")]);
        world.save("a", "paid", &many("flood", 300, Succeed(takes)));
        world.pass(50 * takes);
        world.save("b", "paid", &one("e", Succeed(1)));
        world.pass(2 * takes + 5);
        assert_eq!(world.started("e").len(), 1);
    }
}

fn an_ignored_entry_is_taken_over_for_an_hour(store: fn() -> Store) {
    let mut world = serving(store, brief(&[], 2), &[("a", "paid")]);
    world.save("a", "refund.made", &one("old", Succeed(1)));
    world.save("b", "paid", &one("unclaimed", Succeed(1)));
    world.pass(SECOND);
    world.now += HOUR;
    world.save("a", "refund.made", &many("e", 30, Succeed(1)));
    world.save("a", "other", &one("other", Succeed(1)));
    world.pass(SECOND);
    assert_eq!((world.count(Status::Ignored), world.entry("e0").attempts), (32, 0));
    world.now += HOUR / 2;
    world.start(Mode::Serve, &[("a", "refund.*")]);
    world.pass(SECOND);
    assert_eq!((world.count(Status::Done), world.count(Status::Ignored)), (30, 2));
    assert_eq!(world.entry("unclaimed").status, Status::Waiting);
}

fn stopping_finishes_and_hands_back(store: fn() -> Store) {
    let mut world = serving(store, brief(&[], 2), ALL);
    let events = [many("quick", 40, Succeed(1)), many("slow", 40, Succeed(5 * SECOND))];
    world.save("a", "paid", &events.concat());
    world.pass(200);
    assert!(world.count(Status::Running) > 2, "it has claimed ahead");
    world.processes[0].worker.stop();
    world.pass(10);
    assert_eq!((world.count(Status::Running), world.processes[0].end.clone()), (2, None));
    world.pass(5 * SECOND);
    assert_eq!((world.count(Status::Done), world.count(Status::Waiting)), (42, 38));
    assert_eq!((world.processes[0].end.clone(), world.entry("slow2").attempts), (Some(Ok(())), 0));
}

fn draining_ends_when_nothing_is_due(store: fn() -> Store) {
    let mut world = World::new(store(), brief(&[0.0, 60.0], 3));
    world.save("a", "paid", &[many("e", 500, Succeed(1)), one("bad", FailTimes(9))].concat());
    world.start(Mode::Drain, ALL);
    world.start(Mode::Drain, &[]);
    world.start(Mode::Drain, &[("b", "*")]);
    world.processes[2].faults = vec![false; 100];
    world.pass(SECOND / 2);
    assert!(world.processes[..2].iter().all(|process| process.end == Some(Ok(()))));
    assert_eq!((world.count(Status::Done), world.entry("bad").attempts), (500, 2));
    world.pass(5 * SECOND);
    assert_eq!(world.processes[2].end, Some(Err("connection lost".to_owned())));
}

fn only_finished_entries_are_pruned(store: fn() -> Store) {
    let mut world =
        serving(store, Options { retention: Some(60.0), ..brief(&[9e9], 50) }, &[("a", "paid")]);
    let events = [many("e", 1200, Succeed(0)), one("dead", GiveUp), one("waits", FailTimes(9))];
    world.save("a", "paid", &events.concat());
    world.save("a", "other", &one("ignored", Succeed(0)));
    let stripe = Scheme::named("stripe").unwrap();
    let unreadable = route(&world.inbox(), &stripe, "a").entries(request(&stripe, b"\x1f\x8b"));
    world.query(&Query::save(unreadable.unwrap()));
    world.pass(59 * SECOND);
    assert_eq!(world.list(world.filter()).len(), 1204);
    world.pass(65 * SECOND);
    let left: Vec<_> = world.list(world.filter()).iter().map(|entry| entry.status).collect();
    assert_eq!(left, [Status::Ignored, Status::Waiting, Status::Dead]);
}

fn a_key_is_kept_while_its_provider_retries(store: fn() -> Store) {
    let mut world = serving(store, Options::default(), ALL);
    let adyen = Scheme::named("adyen").unwrap();
    let route = route(&world.inbox(), &adyen, "a");
    world.save("a", "paid", &one("stripe's", Succeed(0)));
    world.pass(10);
    let signed = Verified { signed_id: Some("stripe's"), ..request(&adyen, b"{}") };
    world.query(&Query::save(route.entries(Verified { key: Some("k"), ..signed }).unwrap()));
    for (days, left) in [(0, 2), (6, 2), (2, 1), (21, 1), (2, 0)] {
        world.now += days * 24 * HOUR;
        world.pass(2 * SECOND);
        assert_eq!(world.count(Status::Done), left);
    }
}

fn work_is_done_in_batches_and_idling_is_cheap(store: fn() -> Store) {
    let mut world = serving(store, Options::default(), ALL);
    world.save("a", "paid", &many("e", 2000, Succeed(1)));
    assert_eq!(read::lag(world.query(&Query::lag(world.filter()))), Ok(0.0));
    world.now += 1500;
    assert_eq!(read::lag(world.query(&Query::lag(world.filter()))), Ok(1.5));
    world.pass(SECOND / 2);
    assert_eq!(world.count(Status::Done), 2000);
    assert!(std::mem::take(&mut world.queries) < 60);
    world.pass(10 * SECOND);
    assert!(world.queries <= 30);
    world.save("a", "paid", &one("next", Succeed(1)));
    world.pass(1);
    assert_eq!(world.started("next").len(), 1);
}

fn a_deliberate_retry_renews_the_key(store: fn() -> Store) {
    let mut world = serving(store, brief(&[600.0], 4), ALL);
    let events = [one("done", Succeed(1)), one("waits", FailTimes(1)), one("runs", Hang)];
    world.save("a", "paid", &events.concat());
    world.pass(100);
    let changed = [None, Some(Status::Done)].map(|status| {
        let filter = Filter { source: Some("a".to_owned()), status, ..world.filter() };
        let mut retry = Bulk::retry(filter).unwrap();
        while let Some(query) = retry.query() {
            retry.replied(world.query(&query)).unwrap();
        }
        retry.changed()
    });
    world.pass(2 * SECOND);
    let second_run = |id: &str| {
        let [first, second] = &world.runs[id][..] else { panic!("two runs of {id}") };
        let is_same = first.job.ticket().unwrap().key() == second.job.ticket().unwrap().key();
        (second.job.entry.attempts, is_same)
    };
    assert_eq!((changed, second_run("done"), second_run("waits")), ([1, 1], (1, false), (2, true)));
}
