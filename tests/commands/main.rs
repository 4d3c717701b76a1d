//! raydiff without its window: the real binary on real drivers.

#![allow(clippy::unwrap_used)]

mod captures;
mod drivers;
mod exactness;
mod faulty_drivers;
mod interface;
mod known_answers;
mod limits;
mod project;
mod saving;
mod scenes;
#[path = "../support/mod.rs"]
mod support;
mod trace_and_report;
