//! Random events, crashes, stalls, restarts and lost replies. Each seed is one history.

use hookstamp::inbox::{Mode, Options, Status};

use crate::stores::{Store, on_both_stores};
use crate::world::{Conduct, SECOND, World, one};

on_both_stores!(every_event_ends_as_its_handler_deserves);

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) % limit
    }
}

fn every_event_ends_as_its_handler_deserves(store: fn() -> Store) {
    let seeds = std::env::var("MODEL_SEEDS").map_or(3, |count| count.parse().unwrap());
    for seed in 0..seeds {
        history(store(), seed);
    }
}

fn history(store: Store, seed: u64) {
    let mut dice = Dice(seed);
    let options = Options {
        retry: Some(&[0.0, 0.05, 0.1, 0.1, 0.2, 0.5]),
        lease: Some(2.0),
        timeout: Some(6.0),
        concurrency: Some(1 + dice.below(8) as usize),
        ..Options::default()
    };
    let mut world = World::new(store, options);
    world.start(Mode::Serve, &[("a", "*"), ("b", "paid")]);
    world.start(Mode::Serve, &[("a", "*"), ("b", "paid"), ("b", "new")]);

    let mut expected = Vec::new();
    for number in 0..120 {
        let (conduct, status) = match dice.below(60) {
            0 => (Conduct::Kill(dice.below(300)), Status::Dead),
            1 if number % 3 == 0 => (Conduct::Hang, Status::Dead),
            2 => (Conduct::GiveUp, Status::Dead),
            3 => (Conduct::FailTimes(usize::MAX), Status::Dead),
            4..10 => (Conduct::FailTimes(2), Status::Done),
            10..14 => (Conduct::Succeed(dice.below(1500)), Status::Done),
            _ => (Conduct::Succeed(dice.below(10)), Status::Done),
        };
        let (source, topic, status) = match dice.below(10) {
            0 => ("nobody's", "paid", Status::Waiting),
            1 => ("b", "unwanted", Status::Ignored),
            2 => ("b", "new", status),
            3..6 => ("b", "paid", status),
            _ => ("a", "paid", status),
        };
        let id = format!("evt_{number}");
        for _ in 0..=dice.below(2) {
            world.save(source, topic, &one(&id, conduct));
            world.pass(dice.below(60));
        }
        expected.push((id, status));
        disturb(&mut world, &mut dice);
    }
    let left_waiting = expected.iter().filter(|(_, status)| *status == Status::Waiting).count();
    let is_settled = |world: &mut World| {
        world.count(Status::Waiting) + world.count(Status::Running) == left_waiting as i64
    };
    for round in 0.. {
        assert!(round < 200, "seed {seed} does not settle");
        restart_the_stopped(&mut world);
        world.pass(3 * SECOND);
        if round > 2 && is_settled(&mut world) && (world.pass(SECOND), is_settled(&mut world)).1 {
            break;
        }
    }

    assert_eq!(world.list(world.filter()).len(), expected.len(), "seed {seed}");
    for (id, status) in expected {
        let entry = world.entry(&id);
        assert_eq!(entry.status, status, "seed {seed}: {entry:?}");
        assert_eq!(entry.error.is_some(), status == Status::Dead, "seed {seed}: {entry:?}");
        let runs = world.runs.remove(&id).unwrap_or_default();
        assert_eq!(runs.is_empty(), matches!(status, Status::Waiting | Status::Ignored));
        let keys: Vec<_> = runs.iter().map(|run| run.job.ticket().unwrap().key()).collect();
        assert!(keys.iter().all(|key| *key == keys[0]), "seed {seed}: {id} changed its key");
        let burials = world.buried.iter().filter(|dead| dead.number == entry.number).count();
        assert!(burials <= usize::from(status == Status::Dead), "seed {seed}: {entry:?}");
    }
}

fn disturb(world: &mut World, dice: &mut Dice) {
    restart_the_stopped(world);
    let position = dice.below(2) as usize;
    match dice.below(40) {
        0 | 1 => world.kill(position),
        2 => world.processes[position].stalled_until = world.now + dice.below(4 * SECOND),
        3 => world.processes[position].worker.stop(),
        4..8 => world.processes[position].faults.push(dice.below(2) == 0),
        _ => {}
    }
}

fn restart_the_stopped(world: &mut World) {
    for position in 0..world.processes.len() {
        if world.processes[position].end.is_some() {
            world.kill(position);
        }
    }
}
