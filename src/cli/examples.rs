use std::path::PathBuf;

use super::{Error, Outcome, terminal};
use crate::document::{EXAMPLES, copy_examples, copy_shaders};
use crate::words::columns;

#[derive(clap::Args)]
pub(crate) struct Examples {
    /// Where to put them. Files that are already there are kept.
    #[arg(default_value = "raydiff-examples")]
    folder: PathBuf,
}

impl Examples {
    pub(super) fn run(self) -> Result<Outcome, Error> {
        copy_examples(&self.folder)?;
        copy_shaders(&self.folder.join("shaders"))?;
        let entries = EXAMPLES
            .iter()
            .map(|(name, _, what)| (*name, *what))
            .chain([("shaders", "The built-in tracer, for --shaders")]);
        let rows: Vec<_> =
            entries.map(|(name, what)| [self.folder.join(name).display().to_string(), what.into()]).collect();
        terminal::print(&columns(&rows)).map(|()| Outcome::Fine)
    }
}
