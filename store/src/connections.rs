//! Knows every connection of this process, so that none is open across a `fork`.
//!
//! Opening a new connection in the child would not be enough. SQLite notes its file locks in
//! global memory, which a child inherits without the locks themselves; another process would then
//! think itself the last user, and delete the log that the child is writing to.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, Weak};
use std::time::{Duration, Instant};

use hookstamp::receipt::STORE_TIMEOUT_SECONDS;

use crate::error::{Fault, StoreError};

// A write takes microseconds, so SQLite's own busy handler, which starts at a millisecond,
// sleeps far too long.
const FIRST_PAUSE: Duration = Duration::from_micros(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);

type Slots = Vec<Weak<dyn Close>>;

/// Held for reading while any connection is in use, and for writing across a fork.
static SLOTS: RwLock<Slots> = RwLock::new(Vec::new());

/// No fork happens while this is held. A thread must not hold two.
pub(crate) fn no_fork() -> RwLockReadGuard<'static, impl Sized> {
    SLOTS.read().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// When something that begins now has taken too long.
pub(crate) fn deadline() -> Instant {
    Instant::now() + Duration::from_secs(STORE_TIMEOUT_SECONDS)
}

trait Close: Send + Sync {
    fn close(&self);
}

impl<C: Send> Close for Mutex<Option<C>> {
    fn close(&self) {
        lock(self).take();
    }
}

/// The place of one connection. It is filled whenever it is found empty.
pub(crate) struct Slot<C: Send> {
    path: PathBuf,
    open: fn(&Path) -> Result<C, Fault>,
    connection: Arc<Mutex<Option<C>>>,
}

impl<C: Send + 'static> Slot<C> {
    pub(crate) fn new(
        path: &Path,
        open: fn(&Path) -> Result<C, Fault>,
    ) -> Result<Self, StoreError> {
        if path == Path::new("") || path == Path::new(":memory:") {
            return Err(StoreError::new(path, Fault::NotAFile));
        }
        if path.to_string_lossy().contains("://") {
            return Err(StoreError::new(Path::new("URL"), Fault::Url));
        }
        // Connections are reopened later, when the working directory may be another.
        let path = std::path::absolute(path).map_err(|io| StoreError::new(path, Fault::Io(io)))?;
        #[cfg(unix)]
        fork::watch();
        #[cfg(all(feature = "private-locks", target_os = "linux", target_pointer_width = "64"))]
        crate::locks::make_private();
        let connection = Arc::new(Mutex::new(None));
        let mut slots = SLOTS.write().unwrap_or_else(PoisonError::into_inner);
        slots.retain(|slot| slot.strong_count() > 0);
        slots.push(Arc::downgrade(&connection) as Weak<dyn Close>);
        Ok(Self { path, open, connection })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Does `work` once no other process holds the file's lock, unless `deadline` comes first.
    pub(crate) fn when_free<T>(
        &self,
        deadline: Instant,
        mut work: impl FnMut(&mut C) -> Result<T, Fault>,
    ) -> Result<T, StoreError> {
        let mut pause = FIRST_PAUSE;
        loop {
            match self.try_now(&mut work) {
                Err(fault) if fault.is_busy() && Instant::now() < deadline => {
                    std::thread::sleep(pause);
                    pause = LONGEST_PAUSE.min(pause * 2);
                }
                result => return result.map_err(|fault| StoreError::new(&self.path, fault)),
            }
        }
    }

    /// `work` must not wait for another process: it holds up this one's other threads.
    fn try_now<T>(&self, work: impl FnOnce(&mut C) -> Result<T, Fault>) -> Result<T, Fault> {
        let _no_fork = no_fork();
        let mut slot = lock(&self.connection);
        let result = match &mut *slot {
            Some(open) => work(open),
            None => work(slot.insert((self.open)(&self.path)?)),
        };
        // Start afresh after a fault, so that the store recovers once the disk does.
        if result.as_ref().is_err_and(|fault| !fault.is_busy()) {
            *slot = None;
        }
        result
    }
}

impl<C: Send> Drop for Slot<C> {
    fn drop(&mut self) {
        let _no_fork = no_fork();
        lock(&self.connection).take();
    }
}

impl<C: Send> fmt::Debug for Slot<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Slot").field(&self.path).finish()
    }
}

#[cfg(unix)]
mod fork {
    use std::cell::Cell;
    use std::sync::{Once, PoisonError, RwLockWriteGuard, Weak};

    use super::{SLOTS, Slots};

    thread_local! {
        static HELD: Cell<Option<RwLockWriteGuard<'static, Slots>>> = const { Cell::new(None) };
    }

    pub(super) fn watch() {
        static REGISTERED: Once = Once::new();
        REGISTERED.call_once(|| {
            // SAFETY: the handlers are plain functions that take no arguments and do not unwind.
            unsafe { libc::pthread_atfork(Some(close_and_hold), Some(let_go), Some(let_go)) };
        });
    }

    extern "C" fn close_and_hold() {
        let slots = SLOTS.write().unwrap_or_else(PoisonError::into_inner);
        slots.iter().filter_map(Weak::upgrade).for_each(|slot| slot.close());
        // This fails only while the thread is ending; the lock is then simply released.
        let _ = HELD.try_with(|held| held.set(Some(slots)));
    }

    extern "C" fn let_go() {
        let _ = HELD.try_with(Cell::take);
    }
}
