//! Exactly once: a handler's writes and its event's key, committed together on the application's
//! own database. A [`Transaction`] says what to do next, and a driver does it.
//!
//! The key's row goes in first, marked unfinished, so a concurrent repeat waits on it. The mark is
//! cleared with the commit. A handler that rolls back takes the row with it, and the commit is
//! refused. One that commits early leaves the mark, and a marked row counts for nothing.

mod failure;
mod statements;
mod transaction;
mod upkeep;

pub use statements::schema;
pub use transaction::{Action, Ending, Report, Transaction};
pub use upkeep::Upkeep;

/// The version of the tables' format.
pub const FORMAT_VERSION: i64 = 1;
