//! raydiff runs a ray tracer on several OpenCL devices side by side, and shows which pixels differ
//! and why. docs/architecture.md is the map; each module imports only those listed before it there.

mod app;
mod bench;
mod capture;
mod check;
mod cli;
mod compare;
mod cpu;
mod device;
mod document;
mod export;
mod files;
mod job;
mod kernel;
mod lineup;
mod opencl;
mod scene;
mod words;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == device::WORKER_ARGUMENT) {
        device::serve();
    }
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("error,raydiff=warn")).init();
    let arguments = cli::Arguments::parse();
    let outcome = match arguments.command {
        Some(command) => command.run(),
        None => arguments.window.resolve().and_then(|(opened, devices)| {
            app::run(opened, devices).map(|()| ExitCode::SUCCESS).map_err(cli::Error::Other)
        }),
    };
    outcome.unwrap_or_else(|error| error.report())
}
