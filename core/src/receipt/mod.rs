//! The rules of a receiver that never loses an event, free of any framework and of I/O.
//!
//! An adapter shows a request's head to [`Receiver::admit`], reads the body within an
//! [`Allowance`], and calls [`Receiver::receive`]. It gets either an [`Answer`] to send, or a
//! [`Job`]: a state machine that says which [`Action`] to take after each [`Report`].
//!
//! ```
//! use hookstamp::receipt::{
//!     Action, Decision, Incoming, Receiver, ReceiverOptions, Report, Step, StoreKind,
//! };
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
//! let Decision::Handle(_delivery, mut job) = receiver.receive(&verifier, &incoming, now)? else {
//!     panic!("an authentic event is to be handled");
//! };
//! assert!(matches!(job.start(None, None)?.action, Action::Step(Step::Claim)));
//! assert!(matches!(job.advance(Report::Replied(b"new")).action, Action::Handle));
//! assert!(matches!(job.advance(Report::Returned(Some(202))).action, Action::Continue));
//! assert!(matches!(job.advance(Report::Sending(202)).action, Action::Step(Step::Done)));
//! # Ok::<(), hookstamp::Error>(())
//! ```

mod address;
mod admission;
mod allowance;
mod answer;
mod handshake;
mod job;
mod life;
mod log_limit;
mod patterns;
mod receiver;
mod redis;
mod ticket;

pub use address::default_scope;
pub use admission::Refusal;
pub use allowance::{Allowance, FREE_BODY_BYTES};
pub use answer::{Answer, Level, Log, is_success};
pub use job::Job;
pub use life::{Action, Next, Report};
pub use patterns::{Patterns, Selection};
pub use receiver::{Decision, Incoming, Receiver, ReceiverOptions, StoreKind};
pub use redis::RedisCall;
pub use ticket::{ClaimState, FORMAT_VERSION, Step, Ticket};

pub(crate) use ticket::check_names;

/// How long a store may take over one step before it counts as down. A claim and its record
/// both fit in the 10 seconds that senders commonly wait.
pub const STORE_TIMEOUT_SECONDS: u64 = 3;

/// How long a body may take to arrive, by default.
pub const BODY_TIMEOUT_SECONDS: u64 = 10;
