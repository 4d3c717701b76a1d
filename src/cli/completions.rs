use clap::CommandFactory;
use clap_complete::Shell;

use super::{Arguments, Error, Outcome, terminal};

#[derive(clap::Args)]
pub(crate) struct Completions {
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self) -> Result<Outcome, Error> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "raydiff", &mut script);
        terminal::print(&String::from_utf8_lossy(&script)).map(|()| Outcome::Fine)
    }
}
