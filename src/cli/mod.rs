//! The command line. The commands need no display.

mod bench;
mod check;
mod compare;
mod completions;
mod devices;
mod examples;
mod render;
mod terminal;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};

use crate::device::{Catalog, Device};
use crate::document::{JobOptions, Opened};
use crate::files::{self, InputError, SaveError};

#[derive(Parser)]
#[command(version, about, args_conflicts_with_subcommands = true, max_term_width = 110, after_help = AFTER_HELP)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    #[command(flatten)]
    pub(crate) window: Target,
}

const AFTER_HELP: &str = "With no command, raydiff opens its window, with a pane for each --device.

Exit status: 0 nothing differs or is wrong; 1 a difference, a warning or error finding, or a compared device failed; 2 nothing could be done.";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List the devices, and the drivers that do not work
    Devices(devices::Devices),
    /// Draw one picture on one device
    Render(render::Render),
    /// Draw on several devices and measure each against the first
    Compare(compare::Compare),
    /// Say what is wrong with a kernel, or would be on another vendor's device
    Check(check::Check),
    /// Time the devices, one at a time
    Bench(bench::Bench),
    /// Copy the example kernels and the tracer's shaders into a folder
    Examples(examples::Examples),
    /// Print a shell's completions for raydiff
    Completions(completions::Completions),
}

/// What to draw, and where.
#[derive(Args)]
pub(crate) struct Target {
    /// A built-in scene (studio, field, cornell, overlap), a scene file (.toml, .csv, .scn), a kernel (.cl) or a capture (.exr)
    pub(crate) file: Option<PathBuf>,
    /// cpu, auto, an id from `raydiff devices`, part of a platform's or a device's name, or a capture
    #[arg(long = "device", short, value_name = "DEVICE")]
    pub(crate) devices: Vec<String>,
    #[command(flatten)]
    pub(crate) options: JobOptions,
}

/// Why nothing could be done.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Save(#[from] SaveError),
    #[error("{0}")]
    Other(String),
}

/// How a command that did its work ends.
enum Outcome {
    Fine,
    Differs,
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode, Error> {
        let outcome = match self {
            Self::Devices(command) => command.run(),
            Self::Render(command) => command.run(),
            Self::Compare(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Bench(command) => command.run(),
            Self::Examples(command) => command.run(),
            Self::Completions(command) => command.run(),
        };
        outcome.map(|outcome| ExitCode::from(outcome as u8))
    }
}

impl Error {
    pub(crate) fn report(&self) -> ExitCode {
        terminal::tell(&format!("error: {self}"));
        ExitCode::from(2)
    }
}

/// Asks the drivers only once a name needs them.
#[derive(Default)]
struct LazyCatalog(std::cell::OnceCell<Catalog>);

impl LazyCatalog {
    fn get(&self) -> &Catalog {
        self.0.get_or_init(Catalog::discover)
    }

    fn choose(&self, wanted: &str) -> Result<Device, InputError> {
        if Catalog::needs_no_driver(wanted) {
            return Catalog::default().choose(wanted);
        }
        let device = self.get().choose(wanted)?;
        if wanted.eq_ignore_ascii_case("auto") {
            if device == Device::Cpu {
                self.tell_problems();
            }
            terminal::tell(&format!("using {}", device.title()));
        }
        Ok(device)
    }

    fn tell_problems(&self) {
        for problem in &self.get().problems {
            terminal::tell(&format!("warning: {}: {}", problem.driver, problem.message));
        }
    }
}

impl Target {
    /// Opens the file, and finds the named devices.
    pub(crate) fn resolve(&self) -> Result<(Opened, Vec<Device>), Error> {
        self.resolve_in(&LazyCatalog::default())
    }

    fn resolve_in(&self, catalog: &LazyCatalog) -> Result<(Opened, Vec<Device>), Error> {
        let named =
            self.devices.iter().map(|wanted| catalog.choose(wanted)).collect::<Result<Vec<_>, _>>()?;
        let opened = Opened::new(self.file.as_deref(), &self.options, &named)?;
        for note in &opened.document.scene.notes {
            terminal::tell(&format!("note: {}: {note}", opened.document.name()));
        }
        Ok((opened, named))
    }
}

/// Refuses an output that could not be written, before the work is done for nothing.
fn check_output(path: &Path, extensions: &[&str]) -> Result<(), SaveError> {
    if !extensions.is_empty() && !extensions.contains(&files::extension_of(path).as_str()) {
        return Err(SaveError::new(path, format!("its name must end in .{}", extensions.join(" or ."))));
    }
    files::check_writable(path)
}
