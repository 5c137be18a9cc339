use super::*;
use crate::space::Mode;

const NOW: i64 = 1_000_000;
const SLOTS: usize = 4096;
const ENDLESS: usize = 1 << 40;

fn schedule() -> Schedule {
    Schedule::new(SLOTS, 1024)
}

fn space(tenant: &str) -> Space {
    Space::new(Mode::Live, tenant)
}

fn publish(schedule: &mut Schedule, tenant: &str, endpoint: &str, count: usize) {
    schedule.published(endpoint, &space(tenant), false, count, NOW);
}

fn round(schedule: &mut Schedule, bytes: usize) -> Vec<Slot> {
    let mut started = Vec::new();
    for grant in schedule.plan(MOST_CLAIMS) {
        let slots: Vec<_> = (0..grant.limit).map_while(|_| schedule.admit(&grant, bytes)).collect();
        schedule.settle(&grant, Some(grant.due - slots.len()), NOW);
        started.extend(slots);
    }
    started
}

/// Starts all that can start. It would not return if the schedule could spin.
fn fill(schedule: &mut Schedule, bytes: usize) -> Vec<Slot> {
    let mut started = Vec::new();
    while schedule.has_work() {
        started.extend(round(schedule, bytes));
    }
    started
}

fn end(schedule: &mut Schedule, slots: Vec<Slot>, pace: Pace) {
    slots.into_iter().for_each(|slot| schedule.ended(slot, Some(pace), NOW));
}

/// How many of a quiet tenant's 20 new events start in the next round, and in the one after.
fn quiet_rounds(schedule: &mut Schedule) -> [usize; 2] {
    publish(schedule, "quiet", "quiet", 20);
    [(); 2].map(|()| {
        let mut started = round(schedule, 100);
        started.retain(|slot| &*slot.endpoint_id == "quiet");
        let count = started.len();
        end(schedule, started, Pace::Succeeded);
        count
    })
}

#[test]
fn an_endpoint_earns_concurrency_by_answering_and_loses_it_by_timing_out() {
    let mut schedule = schedule();
    publish(&mut schedule, "acme", "slow", ENDLESS);
    let mut answer = |pace| {
        let started = fill(&mut schedule, 100);
        let count = started.len();
        end(&mut schedule, started, pace);
        count
    };
    assert_eq!([Pace::Succeeded; 7].map(&mut answer), [4, 16, 52, 169, 550, 1024, 1024]);
    assert_eq!([Pace::TimedOut; 2].map(&mut answer), [1024, 1]);
    assert_eq!([Pace::Succeeded; 2].map(&mut answer), [1, 16]);
}

#[test]
fn a_cut_in_the_claims_spares_an_endpoint_that_answers() {
    let mut schedule = schedule();
    publish(&mut schedule, "quiet", "quiet", ENDLESS);
    for _ in 0..5 {
        let started = round(&mut schedule, 100);
        end(&mut schedule, started, Pace::Succeeded);
    }
    (0..500).for_each(|number| publish(&mut schedule, "other", &number.to_string(), ENDLESS));
    let grants = schedule.plan(80);
    let (quiet, others): (Vec<_>, _) = grants.iter().partition(|it| &*it.endpoint_id == "quiet");
    let claims = |grants: Vec<&Grant>| grants.iter().map(|it| it.limit).sum::<usize>();
    assert_eq!([quiet, others].map(claims), [336, 64]);
}

#[test]
fn an_endpoint_earns_no_more_than_it_uses() {
    let mut schedule = schedule();
    for _ in 0..1000 {
        publish(&mut schedule, "acme", "one", 1);
        let started = fill(&mut schedule, 100);
        end(&mut schedule, started, Pace::Succeeded);
    }
    publish(&mut schedule, "acme", "one", ENDLESS);
    assert_eq!(fill(&mut schedule, 100).len(), lane::PROVEN_WINDOW);
}

#[test]
fn hanging_endpoints_of_every_kind_together_leave_room_for_a_quiet_tenant() {
    let mut schedule = schedule();
    for number in 0..20_000 {
        let (old, down) = (format!("old {number}"), format!("down {number}"));
        schedule.found(&old, &space(&old), false, NOW);
        schedule.found(&down, &space(&down), true, NOW);
        publish(&mut schedule, "wide", &format!("wide {number}"), ENDLESS);
    }
    fill(&mut schedule, 100);
    for name in (0..400).map(|number| format!("new {number}")) {
        publish(&mut schedule, &name, &name, ENDLESS);
    }
    fill(&mut schedule, 100);
    assert_eq!(quiet_rounds(&mut schedule), [1, 16]);
}

#[test]
fn a_tenants_hanging_endpoints_leave_room_for_its_healthy_one() {
    let mut schedule = schedule();
    (0..500).for_each(|number| publish(&mut schedule, "quiet", &number.to_string(), ENDLESS));
    fill(&mut schedule, 100);
    assert_eq!(quiet_rounds(&mut schedule), [1, 16]);
}

#[test]
fn a_quiet_tenant_goes_before_a_thousand_healthy_backlogs() {
    let mut schedule = schedule();
    for name in (0..1000).map(|number| number.to_string()) {
        publish(&mut schedule, &name, &name, ENDLESS);
    }
    for _ in 0..50 {
        let started = round(&mut schedule, 100);
        end(&mut schedule, started, Pace::Succeeded);
    }
    assert_eq!(quiet_rounds(&mut schedule), [4, 16]);
}

#[test]
fn large_bodies_are_bounded_in_bytes_and_leave_room_for_small_ones() {
    let mut schedule = schedule();
    for name in (0..500).map(|number| number.to_string()) {
        publish(&mut schedule, &name, &name, ENDLESS);
    }
    for _ in 0..10 {
        let started = fill(&mut schedule, 1 << 20);
        assert!((1..=64).contains(&started.len()), "{}", started.len());
        end(&mut schedule, started, Pace::Succeeded);
    }
    fill(&mut schedule, 1 << 20);
    assert_eq!(quiet_rounds(&mut schedule), [1, 16]);
}

#[test]
fn the_total_is_never_exceeded_and_the_smallest_takes_any_body() {
    for capacity in [1, 2, 3, 5, 20] {
        let mut schedule = Schedule::new(capacity, 32);
        for name in (0..100).map(|number| number.to_string()) {
            publish(&mut schedule, &name, &name, ENDLESS);
        }
        for bytes in [1, 30_000_000, 1, 20_000, 1] {
            let started = fill(&mut schedule, bytes);
            assert!((1..=capacity).contains(&started.len()), "{capacity}: {}", started.len());
            end(&mut schedule, started, Pace::Succeeded);
        }
    }
}
