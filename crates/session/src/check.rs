//! `coderec check`: the gates on the repository's own documents. It writes nothing.

use std::path::Path;

use coderec_rules::check::{self, Context, Outcome, Verdict};
use coderec_source::{Source, redact};
use rayon::prelude::*;

use crate::{Error, Session, SourceOptions, sarif};

#[derive(Debug)]
pub struct Checked {
    /// The worst of the gates'. It is EMPTY only if all of theirs are.
    pub result: Verdict,
    pub gates: Vec<Outcome>,
    pub root: sarif::Root,
}

impl Session {
    /// Runs the gates that are named, or else all, on the tree as it is. The root needs no source
    /// files.
    pub fn check(
        &self,
        root: &Path,
        options: &SourceOptions,
        names: &[String],
    ) -> Result<Checked, Error> {
        if let Some(unknown) = names
            .iter()
            .find(|name| check::gates().iter().all(|it| it.name != *name))
        {
            return Err(Error::UnknownGate(redact::clean(unknown).into_owned()));
        }
        self.run(|| {
            self.listener.phase("Listing files", 0);
            let source = Source::bind(root, options.clone())?;
            let (graph, log) = self.graph_and_log(
                &source,
                source.working_tree()?,
                None,
                source.commit("HEAD").ok().as_deref(),
            )?;
            self.listener.phase("Running the gates", 0);
            let context = Context::of(&graph, &log);
            let gates: Vec<Outcome> = check::gates()
                .par_iter()
                .filter(|it| names.is_empty() || names.iter().any(|name| name == it.name))
                .map(|it| check::run(&context, it))
                .collect();
            Ok(Checked {
                result: gates.iter().map(|it| it.result).max().unwrap_or_default(),
                gates,
                root: sarif::Root::of(&source),
            })
        })
    }
}
