//! `coderec mechanisms`: writes the ledger and its inventory.

use std::path::{Path, PathBuf};

use coderec_explain::mechanisms::{Inventory, Ledger, Options, Sources, Target};
use coderec_report::ledger::{self, InventoryFile, LedgerFile};
use coderec_semantic::Modules;
use coderec_source::history::DEPTH;
use coderec_source::{Source, redact, text};

use crate::analysis::Wired;
use crate::session::{Reading, require_source};
use crate::{Error, Session, SourceOptions, full, inferred, scope};

#[derive(Clone, Debug, Default)]
pub struct MechanismsOptions {
    pub source: SourceOptions,
    /// The output folder. With `None`, it is the folder where a CID would go.
    pub out: Option<PathBuf>,
    /// The stack to port to: `elixir`, or the file of a knowledge base.
    pub target: Option<String>,
    /// The files or folders to look at, relative to the root or absolute inside it.
    pub scope: Vec<String>,
    pub max_files: Option<usize>,
    pub max_bytes: Option<u64>,
    pub max_rows: Option<usize>,
    pub history_depth: Option<usize>,
}

/// A ledger that is on disk.
#[derive(Debug)]
pub struct Mechanisms {
    /// The path of `mechanisms.md`. The other files lie beside it.
    pub page: PathBuf,
    pub file: LedgerFile,
    pub gaps: Vec<coderec_semantic::Gap>,
}

/// Loads the built-in knowledge base that `given` names, or else the file at that path.
fn target(given: &str) -> Result<Target, Error> {
    if let Some(built_in) = Target::built_in(given) {
        return Ok(built_in);
    }
    let unreadable = |cause: String| Error::NoTarget {
        given: redact::clean(given).into_owned(),
        cause,
    };
    let bytes = std::fs::read(given).map_err(|error| unreadable(error.to_string()))?;
    let text = text::decode_exactly(&bytes).map_err(|cause| unreadable(cause.to_string()))?;
    Ok(Target::parse(given, &text)?)
}

impl Session {
    /// Writes the ledger of mechanisms for the tree as it is, uncommitted changes included.
    pub fn mechanisms(
        &self,
        root: &Path,
        options: &MechanismsOptions,
    ) -> Result<Mechanisms, Error> {
        self.run(|| self.ledger(root, options))
    }

    fn ledger(&self, root: &Path, options: &MechanismsOptions) -> Result<Mechanisms, Error> {
        let target = options.target.as_deref().map(target).transpose()?;
        self.listener.phase("Listing files", 0);
        let source = Source::bind(root, options.source.clone())?;
        let store = self.output(&source, options.out.as_deref())?;
        let tree = source.working_tree()?;
        require_source(&source, &*tree)?;
        let metadata = full::metadata(&source, source.state()?, &*tree, &options.source)?;
        let owner = full::identity(&source, &metadata);
        let commit = metadata.state.commit_sha.as_deref();
        let reading = Reading::Deep(options.history_depth.unwrap_or(DEPTH));
        let (graph, log) = self.graph_and_commits(&source, tree, None, commit, reading)?;
        let scope = options
            .scope
            .iter()
            .map(|path| scope::existing(&graph.project, source.root(), path))
            .collect::<Result<_, _>>()?;
        let MechanismsOptions {
            max_files,
            max_bytes,
            max_rows,
            ..
        } = *options;
        let options = Options {
            scope,
            target,
            max_files,
            max_bytes,
            max_rows,
        };

        let wired = Wired::of(&graph, &*self.listener);
        let modules = Modules::draw(&graph);
        let layers = wired.facts(&graph, &modules, &log);
        let findings = self.examine(&source, layers, None).findings;
        self.listener.phase("Looking for mechanisms", 0);
        let tracer = self.tracer(&source, &graph, self.blame);
        let mut ledger = Ledger::of(
            Sources {
                layers,
                findings: &findings,
                tracer: Some(&tracer),
            },
            &options,
        );
        self.consult(|models| inferred::explain(models, &graph.project, &mut ledger))?;
        let inventory = Inventory::of(
            layers,
            &ledger,
            &coderec_rules::findings::decisions(&graph, &modules),
            &options,
        );
        let header = full::header(metadata);
        let file = LedgerFile {
            header: header.clone(),
            ledger,
        };
        let (page, kept) = ledger::write(
            store.dir(),
            &owner,
            &file,
            &InventoryFile { header, inventory },
        )?;
        self.warn_of_kept(kept);
        Ok(Mechanisms {
            page,
            file,
            gaps: graph.project.gaps(),
        })
    }
}
