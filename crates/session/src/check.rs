//! `coderec check`: the gates on the repository's own documents. It writes nothing.

use std::path::Path;

use coderec_rules::check::{self, Context, Outcome, Verdict};
use coderec_source::{Source, redact};
use rayon::prelude::*;

use crate::{Error, Session, SourceOptions, sarif};

#[derive(Debug)]
pub struct Checked {
    /// The worst result of any gate. It is EMPTY only if every gate's result is.
    pub result: Verdict,
    pub gates: Vec<Outcome>,
    pub root: sarif::Root,
}

impl Session {
    /// Runs the gates in `names`, or all of them if it is empty, on the tree as it is. The root
    /// need not have source files.
    pub fn check(
        &self,
        root: &Path,
        options: &SourceOptions,
        names: &[String],
    ) -> Result<Checked, Error> {
        if let Some(unknown) = names
            .iter()
            .find(|name| check::gates().iter().all(|gate| gate.name != *name))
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
                .filter(|gate| names.is_empty() || names.iter().any(|name| name == gate.name))
                .map(|gate| check::run(&context, gate))
                .collect();
            Ok(Checked {
                result: gates
                    .iter()
                    .map(|gate| gate.result)
                    .max()
                    .unwrap_or_default(),
                gates,
                root: sarif::Root::of(&source),
            })
        })
    }
}
