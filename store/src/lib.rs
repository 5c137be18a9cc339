//! Hookstamp's embedded stores: the duplicate store and the inbox. Each is one SQLite file, shared
//! by the threads and processes of one host, and safe to open before a `fork`.
//!
//! ```
//! use hookstamp::Verifier;
//! use hookstamp::receipt::{ClaimState, Receiver, ReceiverOptions, Step};
//! use hookstamp_store::SqliteStore;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("hooks.db");
//! let store = SqliteStore::open(path)?;
//! let verifier = Verifier::new(hookstamp::generate_secret()?.as_str())?;
//! let ticket = Receiver::new(&ReceiverOptions::default())?.ticket(&verifier, "billing", "evt_1")?;
//!
//! assert_eq!(store.run(Step::Claim, &ticket)?, Some(ClaimState::New));
//! store.run(Step::Done, &ticket)?;
//! assert_eq!(store.run(Step::Claim, &ticket)?, Some(ClaimState::Done));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod connections;
mod database;
mod error;
mod file;
mod inbox;
#[cfg(all(feature = "private-locks", target_os = "linux", target_pointer_width = "64"))]
mod locks;
mod pruning;

use std::path::Path;
use std::sync::Arc;

use hookstamp::receipt::{ClaimState, Step, Ticket};

use connections::{Slot, deadline};
use database::Database;
pub use error::StoreError;
#[cfg(feature = "postgres")]
pub use inbox::PostgresInbox;
pub use inbox::{SqliteInbox, Watch};

/// An open store. Clones share one connection.
#[derive(Clone, Debug)]
pub struct SqliteStore {
    slot: Arc<Slot<Database>>,
}

impl SqliteStore {
    /// Opens the store, creating the file if need be. It must be on a local disk.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        let slot = Slot::new(path.as_ref(), Database::open)?;
        slot.when_free(deadline(), |_| Ok(()))?;
        Ok(Self { slot: Arc::new(slot) })
    }

    /// Takes one step, and gives the state if it is a claim.
    ///
    /// This blocks while another process writes, for the store's timeout at most.
    pub fn run(&self, step: Step, ticket: &Ticket) -> Result<Option<ClaimState>, StoreError> {
        self.slot
            .when_free(deadline(), |database| database.write(|writer| writer.run(step, ticket)))
    }

    /// Takes the steps in order in one transaction, which costs less than one for each.
    pub fn run_all(&self, steps: &[(Step, Ticket)]) -> Result<Vec<Option<ClaimState>>, StoreError> {
        self.slot.when_free(deadline(), |database| {
            database.write(|writer| {
                steps.iter().map(|(step, ticket)| writer.run(*step, ticket)).collect()
            })
        })
    }
}
