//! A queue in which tenants take turns, however much each has waiting.

use std::collections::{HashMap, VecDeque};

use crate::space::Space;

#[derive(Debug)]
pub(super) struct Turns<T> {
    order: VecDeque<Space>,
    waiting: HashMap<Space, VecDeque<T>>,
}

impl<T> Default for Turns<T> {
    fn default() -> Self {
        Self { order: VecDeque::new(), waiting: HashMap::new() }
    }
}

impl<T> Turns<T> {
    /// How many tenants have something waiting.
    pub(super) fn tenants(&self) -> usize {
        self.order.len()
    }

    pub(super) fn has(&self, space: &Space) -> bool {
        self.waiting.contains_key(space)
    }

    pub(super) fn push(&mut self, space: &Space, item: T) {
        let queue = self.waiting.entry(space.clone()).or_insert_with(|| {
            self.order.push_back(space.clone());
            VecDeque::new()
        });
        queue.push_back(item);
    }

    /// Gives the next tenant its turn, in which `take` takes from its queue.
    pub(super) fn turn<R>(
        &mut self,
        take: impl FnOnce(&Space, &mut VecDeque<T>) -> R,
    ) -> Option<R> {
        let space = self.order.pop_front()?;
        let queue = self.waiting.get_mut(&space)?;
        let taken = take(&space, queue);
        if queue.is_empty() {
            self.waiting.remove(&space);
        } else {
            self.order.push_back(space);
        }
        Some(taken)
    }
}
