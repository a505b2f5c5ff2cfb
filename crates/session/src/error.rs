//! Why a command could not run.

use std::path::PathBuf;

/// Each message names the cause and the way out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Source(#[from] coderec_source::Error),
    #[error(transparent)]
    Store(#[from] coderec_report::StoreError),
    #[error(transparent)]
    Config(#[from] coderec_packs::ConfigError),
    #[error("cannot read the config file {}: {cause}; restore it, or give another with --config", .file.display())]
    NoConfig {
        file: PathBuf,
        cause: std::io::Error,
    },
    #[error("{file}: {0}", file = coderec_report::TEAM_FILE)]
    Team(String),
    #[error(
        "{0} is no open finding or group of the CID; `coderec triage` lists them, and `coderec full` brings the CID up to date"
    )]
    UnknownFinding(String),
    #[error(
        "whether the check fails cannot be known: something in {0} seems unused or missing, and the rest of the repository could not be read to settle it; use a clone that has every file"
    )]
    Unsettled(String),
    #[error("{cause}. {caveats}")]
    TargetUnread {
        cause: coderec_query::TargetError,
        caveats: String,
    },
    #[error(transparent)]
    Probe(#[from] coderec_explain::mechanisms::UnknownKind),
    #[error(
        "cannot read the target {given}: {cause}; give `elixir`, or the file of a knowledge base"
    )]
    NoTarget { given: String, cause: String },
    #[error(transparent)]
    Model(#[from] coderec_assist::models::SpecError),
    #[error("nothing was written, since tasks wait for their answers; answer them, and run again")]
    Waiting,
    #[error("cannot use {}: {cause}", .file.display())]
    Input { file: PathBuf, cause: String },
    #[error(transparent)]
    Browser(#[from] coderec_assist::browser::Error),
    #[error("there is no gate {0}; the gates are {names}", names = coderec_rules::check::gates().iter().map(|gate| gate.name).collect::<Vec<_>>().join(", "))]
    UnknownGate(String),
    #[error("{0}")]
    Claim(String),
    #[error("the MCP server stopped: {0}; start it from an MCP client")]
    Server(String),
    #[error("{0} is a folder, which has no one reason; give a file, file:line or a symbol")]
    WhyFolder(String),
    #[error(transparent)]
    Target(#[from] coderec_query::TargetError),
    #[error(transparent)]
    SpecConfig(#[from] coderec_facts::snapshot::SpecConfigError),
    #[error("cannot read {}: {cause}; restore it, or take it out", .file.display())]
    NoSpecConfig {
        file: PathBuf,
        cause: std::io::Error,
    },
    #[error(transparent)]
    Map(#[from] coderec_report::codemap::store::Unwritable),
    #[error("{} is a link, and could lead anywhere; delete it, or give a folder with --out", .0.display())]
    LinkedMap(PathBuf),
    #[error("{} is a home directory, lies above one or is the root of a file system; give a project's folder with --sot", .0.display())]
    WideRoot(PathBuf),
    #[error("{path} is no file or folder with source in it; the nearest is {nearest}")]
    UnknownScope { path: String, nearest: String },
    #[error("{0} is outside the source root; give a path inside it, or another root with --sot")]
    ScopeOutside(String),
    #[error(
        "the scope and its neighbours are {closure} of {all} modules, which is over half; narrow it, lower --depth, run `coderec full`, or add --force-scope"
    )]
    WideScope { closure: usize, all: usize },
    #[error("{} holds no source files; give the folder that holds the code", .0.display())]
    NoSource(PathBuf),
    #[error("{} is inside the source root {}, which coderec never changes; give a folder outside it", .out.display(), .root.display())]
    OutInsideRoot { out: PathBuf, root: PathBuf },
    #[error(
        "{} holds the output of another repository, {other}; check --sot, or give another folder. If it is this repository's after all, `coderec full --adopt` takes it over",
        .dir.display()
    )]
    OtherRepository { dir: PathBuf, other: String },
    #[error("there is no CID in {0}; run `coderec full` first, or give its folder with --cid")]
    NoCid(String),
    #[error(
        "{0} names nothing in the source; give a file, a folder, file:line, file::symbol or a declared name"
    )]
    UnknownTarget(String),
    #[error("{target} may mean {} things; give one of {}", .candidates.len(), coderec_source::prose::some_of(.candidates.iter().cloned(), 12))]
    AmbiguousTarget {
        target: String,
        candidates: Vec<String>,
    },
    #[error("there is no data folder for this user; give a folder with --out")]
    NoDataFolder,
    #[error("SOURCE_DATE_EPOCH is \"{0}\"; set it to a number of seconds since 1970, or unset it")]
    BadEpoch(String),
    #[error("cannot start the worker threads: {0}; ask for fewer with --threads")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}
