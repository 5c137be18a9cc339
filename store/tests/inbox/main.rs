//! The inbox's rules, on the real SQL, with simulated workers and a simulated clock.

mod entries;
mod file;
mod model;
mod stores;
mod working;
mod world;
