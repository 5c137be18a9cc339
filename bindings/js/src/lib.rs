//! The core for JavaScript. Each operation is written once, and built twice: with napi-rs into the
//! Node addon, and with wasm-bindgen into WebAssembly.
//!
//! To add one, mark a function or a method with `#[export]` and call it from `node/src`. The build
//! writes its declaration to `node/src/backend/addon.d.ts`, and checks the TypeScript against that.

#![deny(unsafe_code)]
// tsify frowns on `into_wasm_abi` because it cannot report a failure, and our records cannot fail.
#![cfg_attr(target_family = "wasm", allow(deprecated))]

pub mod error;
#[cfg(feature = "full")]
pub mod handled;
#[cfg(feature = "full")]
pub mod inbox;
#[cfg(feature = "full")]
pub mod job;
pub mod keys;
#[cfg(not(target_family = "wasm"))]
pub mod memory;
#[cfg(feature = "full")]
pub mod outbox;
#[cfg(feature = "full")]
pub mod receiving;
#[cfg(feature = "full")]
pub mod retry;
#[cfg(feature = "full")]
pub mod samples;
pub mod schemes;
pub mod signing;
#[cfg(feature = "full")]
pub mod sql;
#[cfg(feature = "full")]
pub mod ticket;
pub mod values;
pub mod verifier;

/// Smaller and faster than the default.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
