//! `ocl` asks the linker for libOpenCL. An empty archive answers it, and `src/opencl/loader.rs`
//! supplies the functions at run time, so raydiff builds and starts without OpenCL installed.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    for name in ["libOpenCL.a", "OpenCL.lib"] {
        fs::write(out_dir.join(name), "!<arch>\n")?;
    }
    println!("cargo:rustc-link-search=native={}", out_dir.display());
    println!("cargo:rerun-if-changed=build.rs");
    Ok(())
}
