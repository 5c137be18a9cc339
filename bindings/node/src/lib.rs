//! The Node addon: everything in `hookstamp-js`, and the SQLite files that only it can open.

#![deny(unsafe_code)]

pub mod inbox;
pub mod sqlite;
