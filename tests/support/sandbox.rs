use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{BINARY, Driver, Exr, Finished, Png, Running};

/// A home, a working folder and a list of drivers, all of one test alone. It has no display.
pub(crate) struct Sandbox {
    root: tempfile::TempDir,
    variables: Vec<(&'static str, String)>,
}

impl Sandbox {
    /// With no driver, so only the CPU path draws.
    pub(crate) fn new() -> Self {
        let root = tempfile::Builder::new().prefix("raydiff-test-").tempdir().unwrap();
        for folder in ["home", "tmp", "vendors", "work"] {
            fs::create_dir(root.path().join(folder)).unwrap();
        }
        Self { root, variables: Vec::new() }
    }

    /// `None` if a driver is missing, which has then been reported.
    pub(crate) fn with(drivers: &[Driver]) -> Option<Self> {
        let sandbox = Self::new();
        for driver in drivers {
            sandbox.register(&driver.name(), &driver.library()?);
        }
        Some(sandbox)
    }

    /// For everything that is started in here from now on.
    pub(crate) fn set_variable(&mut self, name: &'static str, value: &str) {
        self.variables.push((name, value.into()));
    }

    /// A path from the working folder, which lies beside `../home`, `../tmp` and `../vendors`.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        match name.strip_prefix("../") {
            Some(beside) => self.root.path().join(beside),
            None => self.root.path().join("work").join(name),
        }
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[track_caller]
    pub(crate) fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn png(&self, name: &str) -> Png {
        Png::read(&self.path(name))
    }

    pub(crate) fn exr(&self, name: &str) -> Exr {
        Exr::read(&self.path(name))
    }

    /// The names in a folder, sorted.
    pub(crate) fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().display().to_string()).collect();
        names.sort();
        names
    }

    /// Any program, set up to run in here.
    pub(crate) fn program(&self, program: &str) -> Command {
        // Compiled kernels and shaders are shared between tests, which saves minutes.
        let caches = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let mut command = Command::new(program);
        command.current_dir(self.path(".")).stdin(Stdio::null()).env_clear();
        command.envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "RUST_BACKTRACE"));
        command.env("HOME", self.path("../home")).env("TMPDIR", self.path("../tmp"));
        command.env("OCL_ICD_VENDORS", self.path("../vendors"));
        command.env("POCL_CACHE_DIR", caches.join("pocl")).env("MESA_SHADER_CACHE_DIR", caches.join("mesa"));
        // A busy machine is not a hanging driver.
        command.env("RAYDIFF_DRIVER_TIMEOUT", "60").envs(self.variables.clone());
        command
    }

    /// raydiff, with `arguments` split as a shell would.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub(crate) fn start(&self, arguments: &str) -> Running {
        Running::start(&mut self.command(arguments))
    }

    #[track_caller]
    pub(crate) fn run(&self, arguments: &str) -> Finished {
        self.start(arguments).finish()
    }

    #[track_caller]
    pub(crate) fn run_with(&self, variables: &[(&str, &str)], arguments: &str) -> Finished {
        Running::start(self.command(arguments).envs(variables.iter().copied())).finish()
    }

    /// Runs a Bash script that has `raydiff` on its path.
    #[track_caller]
    pub(crate) fn shell(&self, script: &str) -> Finished {
        let script = format!("PATH={:?}:$PATH\n{script}", Path::new(BINARY).parent().unwrap());
        Running::start(self.program("bash").args(["-o", "pipefail", "-c", &script])).finish()
    }

    /// What `raydiff render ARGUMENTS` draws, as floats.
    #[track_caller]
    pub(crate) fn render(&self, arguments: &str) -> Exr {
        self.run(&format!("render {arguments} -o rendered.exr")).expect_status(0);
        self.exr("rendered.exr")
    }

    /// The ids of the workers that were started in here and still run.
    pub(crate) fn workers(&self) -> Vec<u32> {
        let home = format!("HOME={}\0", self.path("../home").display());
        let has = |process: &u32, file: &str, part: &str| {
            let bytes = fs::read(format!("/proc/{process}/{file}")).unwrap_or_default();
            String::from_utf8_lossy(&bytes).contains(part)
        };
        let processes = fs::read_dir("/proc").unwrap().flatten();
        let ids = processes.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        ids.filter(|id| has(id, "cmdline", "--internal-worker") && has(id, "environ", &home)).collect()
    }
}
