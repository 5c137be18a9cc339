//! The rules of a receiver that never loses an event, free of any framework and of I/O.
//!
//! An adapter reads the body and calls [`Receiver::receive`]. It gets either an [`Answer`] to
//! send, or a [`Job`]: claim the job's [`Ticket`] in the store, run the handler, and then record
//! the event as done or release the claim, before answering.
//!
//! ```
//! use hookstamp::receipt::{ClaimState, Decision, Incoming, Receiver, ReceiverOptions, StoreKind};
//! use hookstamp::{Message, Verifier};
//!
//! let verifier = Verifier::new(hookstamp::generate_secret()?.as_str())?;
//! let options = ReceiverOptions { store: StoreKind::Embedded, ..Default::default() };
//! let receiver = Receiver::new(&options)?;
//!
//! let (body, now) = (br#"{"type":"envelope.sealed"}"#, 1_800_000_000);
//! let headers = verifier.signer()?.sign_headers(&Message::new(body, now))?;
//! let incoming = Incoming { method: "POST", target: "/hooks", origin: None, headers: &headers, body };
//!
//! let Decision::Handle(_delivery, job) = receiver.receive(&verifier, &incoming, now)? else {
//!     panic!("an authentic event is to be handled");
//! };
//! assert!(job.ticket(None, None)?.is_some());
//! // Had the store answered that another worker holds the claim:
//! assert_eq!(job.claimed(ClaimState::Busy).map(|answer| answer.status), Some(409));
//! # Ok::<(), hookstamp::Error>(())
//! ```

mod address;
mod answer;
mod handshake;
mod job;
mod patterns;
mod receiver;
mod redis;
mod ticket;

pub use address::default_scope;
pub use answer::{Answer, Level, Log, is_success};
pub use job::Job;
pub use patterns::{Patterns, Selection};
pub use receiver::{Decision, Incoming, Receiver, ReceiverOptions, StoreKind, header_names};
pub use redis::RedisCall;
pub use ticket::{ClaimState, FORMAT_VERSION, Step, Ticket, event_key, event_key_of};

pub(crate) use ticket::check_names;

/// How long a store may take over one step before it counts as down. A claim and its record
/// both fit in the 10 seconds that senders commonly wait.
pub const STORE_TIMEOUT_SECONDS: u64 = 3;

/// How long a body may take to arrive, by default.
pub const BODY_TIMEOUT_SECONDS: u64 = 10;
