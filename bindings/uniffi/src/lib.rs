//! The glue between the core and the Swift and Kotlin packages. It converts values and errors.
//!
//! Nothing here is public API: `swift/` and `kotlin/` wrap all of it. After a change, run
//! `make generate-bindings`.

mod diagnosis;
mod event;
mod failure;
mod functions;
mod json;
mod packed;
mod request;
mod retry;
mod signing;
mod webhook;

uniffi::setup_scaffolding!();
