//! `cargo xtask compare`: what two builds say differently about the same repositories.

mod difference;
mod rows;
mod run;

use std::path::PathBuf;

use clap::Args;

use crate::Result;

#[derive(Args)]
pub struct Compare {
    /// The program to compare with
    old: PathBuf,
    /// The program under test
    new: PathBuf,
    #[arg(required = true)]
    repository: Vec<PathBuf>,
    /// Run only these commands
    #[arg(long, value_enum, value_delimiter = ',')]
    only: Vec<run::Task>,
    /// How many rows to print for each group that differs
    #[arg(long, default_value_t = 3)]
    show: usize,
}

impl Compare {
    /// Fails if anything differs, as `diff` does.
    pub fn run(&self) -> Result<()> {
        let mut differing = 0;
        for repository in &self.repository {
            let root = repository
                .canonicalize()
                .map_err(|cause| format!("{}: {cause}", repository.display()))?;
            let [old, new] = run::both([&self.old, &self.new], &root, &self.only)?;
            let groups = difference::between(&old, &new);
            println!(
                "{}: {} rows, {} groups differ",
                repository.display(),
                new.len(),
                groups.len()
            );
            for (name, group) in &groups {
                print!("{}", group.describe(name, self.show));
            }
            differing += groups.len();
        }
        match differing {
            0 => Ok(()),
            count => Err(format!("{count} groups differ").into()),
        }
    }
}
