//! Lets the requests that arrive during one commit share the next.
//!
//! There is no writer thread, which a fork would lose. The first to arrive commits for everyone
//! who is waiting, and then passes that duty to the oldest of those who came meanwhile.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::mpsc::{SyncSender, sync_channel};

use hookstamp::inbox::{COMMIT_BYTES, NewEntry};

use crate::StoreError;
use crate::connections::{lock, no_fork};

#[derive(Debug, Default)]
pub(super) struct Commits(Mutex<Queue>);

#[derive(Debug, Default)]
struct Queue {
    /// The process in which a thread is committing. A forked child has no such thread.
    leader: Option<u32>,
    waiting: VecDeque<(Vec<NewEntry>, SyncSender<Turn>)>,
}

#[derive(Debug)]
enum Turn {
    Saved(Result<(), StoreError>),
    Lead(Vec<NewEntry>),
}

impl Commits {
    pub(super) fn join(
        &self,
        entries: Vec<NewEntry>,
        commit: impl FnOnce(Vec<NewEntry>) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let process = Some(std::process::id());
        let (sender, receiver) = sync_channel(1);
        let first = self.with_queue(|queue| {
            if queue.leader == process {
                queue.waiting.push_back((entries, sender));
                return None;
            }
            *queue = Queue { leader: process, waiting: VecDeque::new() };
            Some(Turn::Lead(entries))
        });
        match first.unwrap_or_else(|| receiver.recv().expect("a leader answers all who wait")) {
            Turn::Saved(result) => result,
            Turn::Lead(entries) => self.lead(entries, commit),
        }
    }

    fn lead(
        &self,
        mut all: Vec<NewEntry>,
        commit: impl FnOnce(Vec<NewEntry>) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let size = |entries: &[NewEntry]| entries.iter().map(NewEntry::size).sum::<usize>();
        let mut followers = Vec::new();
        self.with_queue(|queue| {
            let mut bytes = size(&all);
            while bytes < COMMIT_BYTES
                && let Some((entries, sender)) = queue.waiting.pop_front()
            {
                bytes += size(&entries);
                all.extend(entries);
                followers.push(sender);
            }
        });
        let result = commit(all);
        // Sending cannot fail: each receiver waits until it has its turn.
        self.with_queue(|queue| match queue.waiting.pop_front() {
            Some((entries, next)) => drop(next.send(Turn::Lead(entries))),
            None => queue.leader = None,
        });
        for follower in followers {
            let _ = follower.send(Turn::Saved(result.clone()));
        }
        result
    }

    fn with_queue<T>(&self, work: impl FnOnce(&mut Queue) -> T) -> T {
        let _no_fork = no_fork();
        work(&mut lock(&self.0))
    }
}
