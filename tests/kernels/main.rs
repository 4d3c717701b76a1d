//! Users' kernels through the real binary and real drivers: binding them, and finding their faults.
#![allow(clippy::unwrap_used)]

mod binding;
mod faults;
mod inputs;
mod stories;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;
use support::{Driver, Sandbox};

fn on_all_drivers() -> Option<Sandbox> {
    Sandbox::with(&Driver::ALL)
}

/// The exit status and the findings of `raydiff check`. A busy machine is not a slow kernel, hence the time-out.
fn check(sandbox: &Sandbox, arguments: &str) -> (i32, Vec<Value>) {
    let patience = if arguments.contains("--timeout") { "" } else { "--timeout 100" };
    let finished = sandbox.run(&format!("check {arguments} {patience} --json"));
    (finished.status.code().unwrap(), finished.json()["findings"].as_array().unwrap().clone())
}

#[track_caller]
fn find<'a>(findings: &'a [Value], code: &str) -> &'a Value {
    let found = findings.iter().take(3).find(|finding| finding["code"] == code);
    found.unwrap_or_else(|| panic!("{code} is not among the first three of {findings:#?}"))
}
