//! Accepts HTTP connections, with the limits that `axum::serve` does not have.
//!
//! When there are too many, a new one is still accepted. Room is made by closing the oldest idle one
//! of whoever has most: a tenant, or all who have shown no key.

use std::collections::{BTreeMap, HashMap};
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use axum::Router;
use futures_util::FutureExt;
use hyper::Request;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::space::Space;

const MAX_HEAD_BYTES: usize = 64 * 1024;
/// Also how long an idle connection is kept: longer than the 60 s of common proxies, so that they
/// never send a request into a connection that is closing.
const HEAD_TIMEOUT: Duration = Duration::from_secs(75);
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);
/// The time that a new connection is given to send a request, however many come after it.
const GRACE: Duration = Duration::from_millis(250);

/// A request's connection, which it finds among its extensions.
#[derive(Debug)]
pub(crate) struct Connection {
    number: u64,
    owner: OnceLock<Space>,
    register: Arc<Mutex<Register>>,
}

/// The open connections by owner and age.
#[derive(Debug, Default)]
struct Register {
    owners: HashMap<Option<Space>, BTreeMap<u64, Entry>>,
    count: usize,
}

/// Dropping it closes its connection.
#[derive(Debug)]
struct Entry {
    opened_at: Instant,
    /// A request holds a clone until it is answered.
    requests: Arc<()>,
    _keep_open: oneshot::Sender<()>,
}

/// Serves until `stop` completes and the requests under way have been answered.
pub(crate) async fn serve(
    socket: TcpListener,
    router: Router,
    max_connections: usize,
    stop: impl Future<Output = ()>,
) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT).max_buf_size(MAX_HEAD_BYTES);
    let register = Arc::<Mutex<Register>>::default();
    let connections = GracefulShutdown::new();
    let mut stop = pin!(stop);
    for number in 0.. {
        let accepted = tokio::select! {
            accepted = socket.accept() => accepted,
            () = &mut stop => break,
        };
        let stream =
            match accepted.and_then(|(stream, _)| stream.set_nodelay(true).map(|()| stream)) {
                Ok(stream) => stream,
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    sleep(Duration::from_millis(100)).await;
                    continue;
                }
            };
        let (keep_open, closed) = oneshot::channel();
        let connection = Arc::new(Connection {
            number,
            owner: OnceLock::new(),
            register: Arc::clone(&register),
        });
        let requests = Arc::new(());
        let held = Arc::downgrade(&requests);
        let entry = Entry { opened_at: Instant::now(), requests, _keep_open: keep_open };
        connection.register().insert(None, number, entry);
        let router = TowerToHyperService::new(router.clone());
        let service = service_fn(move |mut request: Request<_>| {
            request.extensions_mut().insert(Arc::clone(&connection));
            let under_way = held.upgrade();
            router.call(request).inspect(|_| drop(under_way))
        });
        let serving = connections.watch(http.serve_connection(TokioIo::new(stream), service));
        tokio::spawn(async move {
            // A client that hangs up or speaks no HTTP is its own concern.
            tokio::select! {
                _ = serving => {}
                _ = closed => {}
            }
        });
        let make_room = || lock(&register).make_room(max_connections);
        while let Err(later) = make_room() {
            sleep_until(later).await;
        }
    }
    drop(socket);
    if timeout(DRAIN_TIMEOUT, connections.shutdown()).await.is_err() {
        tracing::warn!("some requests did not end in time");
    }
}

impl Connection {
    /// A connection counts as the tenant's whose key it showed first.
    pub(crate) fn showed_key(&self, space: &Space) {
        if self.owner.get().is_none() && self.owner.set(space.clone()).is_ok() {
            let mut register = self.register();
            if let Some(entry) = register.remove(&None, self.number) {
                register.insert(Some(space.clone()), self.number, entry);
            }
        }
    }

    fn register(&self) -> MutexGuard<'_, Register> {
        lock(&self.register)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.register().remove(&self.owner.get().cloned(), self.number);
    }
}

impl Register {
    /// Closes one connection if there are too many. The error is when it can, if it cannot yet.
    fn make_room(&mut self, max_connections: usize) -> Result<(), Instant> {
        if self.count > max_connections
            && let Some((owner, held)) = self.owners.iter().max_by_key(|(_, held)| held.len())
            // A busy one goes only if the older half are all busy.
            && let mut older = held.iter().take(held.len().div_ceil(2))
            && let idle = older.find(|(_, it)| Arc::strong_count(&it.requests) == 1)
            && let Some((&number, entry)) = idle.or(held.first_key_value())
        {
            if entry.opened_at.elapsed() < GRACE {
                return Err(entry.opened_at + GRACE);
            }
            self.remove(&owner.clone(), number);
        }
        Ok(())
    }

    fn insert(&mut self, owner: Option<Space>, number: u64, entry: Entry) {
        self.owners.entry(owner).or_default().insert(number, entry);
        self.count += 1;
    }

    fn remove(&mut self, owner: &Option<Space>, number: u64) -> Option<Entry> {
        let held = self.owners.get_mut(owner)?;
        let entry = held.remove(&number)?;
        self.count -= 1;
        if held.is_empty() {
            self.owners.remove(owner);
        }
        Some(entry)
    }
}

fn lock(register: &Mutex<Register>) -> MutexGuard<'_, Register> {
    register.lock().unwrap_or_else(PoisonError::into_inner)
}
