//! Tells a worker that some process has saved an entry.
//!
//! On Linux the saver touches the file's times, and inotify wakes each worker. Elsewhere, or when
//! the user's inotify instances are used up, a worker asks SQLite every few milliseconds.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::time::{Duration, Instant};

use super::connection::Connection;
use crate::StoreError;
use crate::connections::Slot;
use crate::error::Fault;
pub(super) use bell::ring;

const POLL: Duration = Duration::from_millis(5);

/// How long a watch's thread may outlive it, if the ring that should end it fails.
const LINGER: Duration = Duration::from_secs(2);

/// A thread that reports saves, until this is dropped.
#[derive(Debug)]
pub struct Watch(Arc<Listener>);

impl Watch {
    pub(super) fn new(path: &Path, report: impl Fn() + Send + 'static) -> Result<Self, StoreError> {
        let listener = Arc::new(Listener::new(path)?);
        let watched = Arc::clone(&listener);
        let listen = move || {
            while !watched.is_closed.load(Ordering::Relaxed) {
                if watched.wait(LINGER) {
                    report();
                }
            }
        };
        let thread = std::thread::Builder::new().name("hookstamp-watch".to_owned()).spawn(listen);
        thread.map_err(|io| StoreError::new(path, Fault::Io(io)))?;
        Ok(Self(listener))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.is_closed.store(true, Ordering::Relaxed);
        ring(self.0.slot.path());
    }
}

#[derive(Debug)]
struct Listener {
    bell: Option<bell::Bell>,
    slot: Slot<Connection>,
    version: AtomicI64,
    is_closed: AtomicBool,
}

impl Listener {
    fn new(path: &Path) -> Result<Self, StoreError> {
        let slot = Slot::new(path, |path| Connection::open(path, false))?;
        let (version, is_closed) = (AtomicI64::new(-1), AtomicBool::new(false));
        Ok(Self { bell: bell::Bell::new(path), slot, version, is_closed })
    }

    /// Blocks until there may be something new since the last call, or `timeout` has passed.
    /// Says which.
    fn wait(&self, timeout: Duration) -> bool {
        if let Some(bell) = &self.bell {
            return bell.wait(timeout);
        }
        let deadline = Instant::now() + timeout;
        while Instant::now() < deadline {
            std::thread::sleep(POLL);
            // A fault is the worker's to report, when its own queries meet it.
            if let Ok(version) = self.slot.when_free(deadline, |it| it.data_version())
                && self.version.swap(version, Ordering::Relaxed) != version
            {
                return true;
            }
        }
        false
    }
}

#[cfg(target_os = "linux")]
mod bell {
    use std::os::fd::OwnedFd;
    use std::path::Path;
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
    use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW, utimensat};

    /// By path: closing a descriptor of the file would drop this process's locks on it.
    pub(in crate::inbox) fn ring(path: &Path) {
        let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
        let times = Timestamps { last_access: now, last_modification: now };
        // Workers poll as well, so a ring that fails only delays them.
        let _ = utimensat(CWD, path, &times, AtFlags::empty());
    }

    #[derive(Debug)]
    pub(super) struct Bell(OwnedFd);

    impl Bell {
        pub(super) fn new(path: &Path) -> Option<Self> {
            let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
            inotify::add_watch(&events, path, WatchFlags::ATTRIB).ok()?;
            Some(Self(events))
        }

        pub(super) fn wait(&self, timeout: Duration) -> bool {
            let timeout = Timespec::try_from(timeout).ok();
            let _ = poll(&mut [PollFd::new(&self.0, PollFlags::IN)], timeout.as_ref());
            rustix::io::read(&self.0, &mut [0; 1024]).is_ok()
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod bell {
    use std::path::Path;
    use std::time::Duration;

    pub(in crate::inbox) fn ring(_path: &Path) {}

    #[derive(Debug)]
    pub(super) enum Bell {}

    impl Bell {
        pub(super) fn new(_path: &Path) -> Option<Self> {
            None
        }

        pub(super) fn wait(&self, _timeout: Duration) -> bool {
            match *self {}
        }
    }
}

#[cfg(test)]
mod tests {
    use hookstamp::inbox::Query;

    use super::*;
    use crate::SqliteInbox;

    #[test]
    fn a_listener_hears_a_save_once_with_or_without_inotify() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("inbox.db");
        let inbox = SqliteInbox::open(&path).unwrap();
        let polling = Listener { bell: None, ..Listener::new(&path).unwrap() };
        for listener in [polling, Listener::new(&path).unwrap()] {
            while listener.wait(POLL * 4) {}
            inbox.run(&Query::save(Vec::new())).unwrap();
            assert!(listener.wait(Duration::from_secs(30)));
            assert!(!listener.wait(POLL * 4));
        }
    }
}
