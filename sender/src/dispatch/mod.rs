//! Moves events from the API to the disk, and deliveries from the disk to their endpoints.
//!
//! The `pump` runs one `round` after another. The `intake` and the `schedule` decide whose work goes
//! into each, and `scan` finds the work that nobody announced.

mod attempt;
mod budget;
mod intake;
mod ladder;
mod pump;
mod round;
mod scan;
mod schedule;
mod turns;

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;

use crate::clock;
use crate::event::Event;
use crate::gates::Pass;
use crate::metrics::Metrics;
use crate::space::Space;
use crate::store::{DueEndpoint, Published, Store};

pub(crate) use attempt::Courier;
use intake::Arrival;
pub(crate) use ladder::Ladder;
use pump::Pump;
use schedule::Schedule;

/// Retries due sooner than this get a timer; later ones are left for a scan to find.
const TIMER_HORIZON: i64 = 2 * clock::SECOND;
const INBOX_SIZE: usize = 4096;

/// The API's handle on the running dispatcher.
#[derive(Clone, Debug)]
pub(crate) struct Dispatcher(mpsc::Sender<Command>);

#[derive(Debug)]
enum Command {
    Publish(Arrival),
    CheckHealth(oneshot::Sender<()>),
    Wake(Space, Vec<String>),
    /// The sender is dropped once the endpoints are in the schedule.
    Found(Vec<DueEndpoint>, oneshot::Sender<()>),
    FanningOut(Vec<Space>),
    StopClaiming,
    Finish,
}

pub(crate) fn start(
    store: Store,
    courier: Courier,
    metrics: Arc<Metrics>,
    concurrency: usize,
    endpoint_concurrency: usize,
) -> (Dispatcher, JoinHandle<()>) {
    let schedule = Schedule::new(concurrency, endpoint_concurrency);
    let (commands, inbox) = mpsc::channel(INBOX_SIZE);
    let dispatcher = Dispatcher(commands);
    tokio::spawn(scan::follow_retries(dispatcher.clone(), store.clone()));
    tokio::spawn(scan::sweep(dispatcher.clone(), store.clone(), Arc::clone(&metrics)));
    (dispatcher, tokio::spawn(Pump::new(store, courier, schedule, metrics, inbox).run()))
}

impl Dispatcher {
    /// Returns once the event is on disk, or `None` if that cannot be confirmed.
    pub(crate) async fn publish(&self, event: Arc<Event>, room: Vec<Pass>) -> Option<Published> {
        let (reply, outcome) = oneshot::channel();
        self.send(Command::Publish(Arrival { event, reply, _room: room })).await;
        outcome.await.ok()
    }

    /// Whether a round can write to the disk now. Checks that come together share one.
    pub(crate) async fn can_store(&self) -> bool {
        let (reply, outcome) = oneshot::channel();
        self.send(Command::CheckHealth(reply)).await;
        outcome.await.is_ok()
    }

    /// Says that these endpoints have deliveries due now.
    pub(crate) async fn wake(&self, space: &Space, endpoint_ids: Vec<String>) {
        self.send(Command::Wake(space.clone(), endpoint_ids)).await;
    }

    /// Starts no more attempts. Events are still accepted.
    pub(crate) async fn stop_claiming(&self) {
        self.send(Command::StopClaiming).await;
    }

    /// Lets the dispatcher end once the attempts in flight have been recorded.
    pub(crate) async fn finish(&self) {
        self.send(Command::Finish).await;
    }

    fn is_running(&self) -> bool {
        !self.0.is_closed()
    }

    async fn send(&self, command: Command) {
        // Once the dispatcher has ended, a publisher learns it from the dropped reply.
        let _ = self.0.send(command).await;
    }
}
