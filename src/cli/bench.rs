use super::{Error, Outcome, Target};

#[derive(clap::Args)]
pub(crate) struct Bench {
    #[command(flatten)]
    target: Target,
}

impl Bench {
    pub(super) fn run(self) -> Result<Outcome, Error> {
        self.target.resolve()?;
        Err(Error::Other("`bench` is not built yet".into()))
    }
}
