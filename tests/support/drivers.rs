//! The three real drivers that need no GPU, and faulty ones made from PoCL.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{ROOT, Sandbox, require};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Driver {
    Pocl,
    Intel,
    Oclgrind,
}

impl Driver {
    pub(crate) const ALL: [Self; 3] = [Self::Pocl, Self::Intel, Self::Oclgrind];

    /// As `--device` takes it.
    pub(crate) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// What its `.icd` file would say, if it is installed.
    pub(crate) fn library(self) -> Option<String> {
        let registered = |icd: PathBuf| Some(std::fs::read_to_string(icd).ok()?.trim().to_owned());
        let found = match self {
            Self::Pocl => registered("/etc/OpenCL/vendors/pocl.icd".into()),
            Self::Intel => registered(cache().join("raydiff/intel/etc/OpenCL/vendors/intel-ocl-cpu.icd")),
            Self::Oclgrind => Some("/usr/lib/oclgrind/liboclgrind-rt-icd.so".to_owned())
                .filter(|library| Path::new(library).exists()),
        };
        require(&format!("the {self:?} driver"), found)
    }
}

fn cache() -> PathBuf {
    env::var_os("XDG_CACHE_HOME").map_or_else(|| env::home_dir().unwrap().join(".cache"), PathBuf::from)
}

impl Sandbox {
    pub(crate) fn register(&self, name: &str, library: &str) {
        self.write(&format!("../vendors/{name}.icd"), library);
    }

    /// Adds a platform `name` that is PoCL, but for doing `fault` in place of `call`.
    /// `faulty_driver.c` lists the faults.
    pub(crate) fn add_faulty_driver(&self, name: &str, call: &str, fault: &str) -> Option<()> {
        let pocl = Driver::Pocl.library()?;
        require("opencl-c-headers", Path::new("/usr/include/CL/cl_icd.h").exists().then_some(()))?;
        let library = self.path(&format!("../vendors/lib{name}.so"));
        let compiler = Command::new("cc")
            .args(["-shared", "-fPIC"])
            .args([format!("-DNAME={name:?}"), format!("-DREAL_DRIVER={pocl:?}")])
            .args([format!("-DCALL={call}"), format!("-DFAULT={fault}")])
            .arg(format!("{ROOT}/tests/support/faulty_driver.c"))
            .args(["-ldl", "-o"])
            .arg(&library)
            .output()
            .unwrap();
        assert!(compiler.status.success(), "{}", String::from_utf8_lossy(&compiler.stderr));
        self.register(name, library.to_str().unwrap());
        Some(())
    }
}
