//! What each command prints, as text or as JSON, and its exit code.

use coderec_report::codemap::store::{Headed, State};
use coderec_report::codemap::{Dependencies, Functions, Structure, WarningsFile};
use coderec_session::{
    CallGraph, Cid, Error, ImportGraph, Listener, Metadata, ModuleGraph, Printable, Status,
    Verification, Verified, Written, terminal,
};
use coderec_source::prose::{count, some_of};
use coderec_source::redact;
use schemars::transform::{RestrictFormats, Transform};
use schemars::{JsonSchema, schema_for};
use serde::Serialize;

use crate::args::{Document, Format};
use crate::console::Console;
use crate::findings::{ExportReply, FindingsReply, TriageReply};

pub const SUCCESS: u8 = 0;
pub const FAILED: u8 = 1;
pub const COULD_NOT_RUN: u8 = 2;
pub const EMPTY: u8 = 3;
const STALE: u8 = 4;

/// Standard output, and the exit code.
pub struct Reply {
    pub text: String,
    pub code: u8,
}

impl Reply {
    pub fn plain(text: String) -> Self {
        Self {
            text,
            code: SUCCESS,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Text,
    /// The line `RESULT=` alone.
    Quiet,
    Json,
}

#[derive(Serialize, JsonSchema)]
struct FullReply<'a> {
    result: Status,
    /// The folder of the CID.
    out: String,
    metadata: &'a Metadata,
    verification: &'a Verification,
    /// How many modules have a current card.
    modules: usize,
    /// How many findings are CONFIRMED or DOWNGRADED.
    findings: usize,
    decisions: usize,
    /// The modules whose stale cards `gc` deleted.
    deleted: &'a [String],
    /// The files that were not read in full.
    gaps: &'a [coderec_semantic::Gap],
}

#[derive(Serialize, JsonSchema)]
struct VerifyReply<'a> {
    result: Status,
    verification: &'a Verification,
}

#[derive(Serialize, JsonSchema)]
struct ErrorReply<'a> {
    /// `ERROR`, or `EMPTY` for a folder with no source.
    result: &'a str,
    error: &'a str,
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("a reply has only strings for keys") + "\n"
}

fn verdict(
    status: Status,
    strict: bool,
    style: Style,
    text: impl FnOnce() -> String,
    reply: &impl Serialize,
) -> Reply {
    let result = format!("RESULT={}\n", terminal::token(status));
    let text = match style {
        Style::Text => text() + &result,
        Style::Quiet => result,
        Style::Json => json(reply),
    };
    let code = match status {
        Status::Invalid => FAILED,
        Status::Degraded if strict => FAILED,
        Status::Stale => STALE,
        Status::Valid | Status::Degraded => SUCCESS,
    };
    Reply { text, code }
}

impl<'a> FullReply<'a> {
    fn of(
        Written {
            dir, cid, deleted, ..
        }: &'a Written,
    ) -> Self {
        Self {
            result: cid.verification.status,
            out: dir.to_string_lossy().into_owned(),
            metadata: &cid.metadata,
            verification: &cid.verification,
            modules: cid.artifacts.modules.len(),
            findings: cid.findings.iter().filter(|it| it.is_open()).count(),
            decisions: cid.decisions.len(),
            deleted,
            gaps: &cid.gaps,
        }
    }
}

pub fn full(written: &Written, strict: bool, style: Style) -> Reply {
    let Written {
        dir,
        cid:
            Cid {
                metadata,
                verification,
                artifacts,
                ..
            },
        first_screen,
        ..
    } = written;
    let text = || {
        let status = terminal::verdict(verification, metadata.state.dirty_at_start, false);
        let first = if metadata.extent.as_ref().is_some_and(|it| it.map_only) {
            &artifacts.system_map
        } else {
            "README.md"
        };
        format!(
            "{}\nRead {}, or open report.html beside it\n{status}",
            terminal::first_screen(first_screen),
            redact::clean(&dir.join(first).to_string_lossy())
        )
    };
    verdict(
        verification.status,
        strict,
        style,
        text,
        &FullReply::of(written),
    )
}

pub fn gc(written: &Written, style: Style) -> Reply {
    let Written {
        cid: Cid {
            metadata,
            verification,
            ..
        },
        deleted,
        ..
    } = written;
    let text = || {
        let names = if deleted.is_empty() {
            String::new()
        } else {
            format!(": {}", some_of(deleted.iter().cloned(), 12))
        };
        let status = terminal::verdict(verification, metadata.state.dirty_at_start, false);
        format!(
            "Deleted {}{names}\n{status}",
            count(deleted.len(), "stale card")
        )
    };
    verdict(
        verification.status,
        false,
        style,
        text,
        &FullReply::of(written),
    )
}

pub fn verify(
    Verified {
        dir,
        metadata,
        verification,
    }: &Verified,
    strict: bool,
    style: Style,
) -> Reply {
    let text = || {
        format!(
            "{}\n{}",
            redact::clean(&dir.to_string_lossy()),
            terminal::verdict(verification, metadata.state.dirty_at_start, true)
        )
    };
    verdict(
        verification.status,
        strict,
        style,
        text,
        &VerifyReply {
            result: verification.status,
            verification,
        },
    )
}

pub fn graph(graph: &impl Printable, format: Format) -> Reply {
    let text = match format {
        Format::Json => json(graph),
        Format::Tsv => graph.tsv(),
        Format::Dot => graph.diagram().dot(),
        Format::Mermaid => graph.diagram().mermaid(),
    };
    Reply::plain(text)
}

/// The text of a SARIF log. If results were left out of it, standard error says so.
pub fn sarif(log: &coderec_session::sarif::Log, console: &Console) -> String {
    if let Some(warning) = &log.warning {
        console.warn(warning);
    }
    json(&log.json)
}

pub fn schema(document: Document) -> Reply {
    let mut schema = match document {
        Document::Cid => schema_for!(Cid),
        Document::Full => schema_for!(FullReply),
        Document::Verify => schema_for!(VerifyReply),
        Document::Findings => schema_for!(FindingsReply),
        Document::Triage => schema_for!(TriageReply),
        Document::Export => schema_for!(ExportReply),
        Document::Mechanisms => schema_for!(coderec_session::ledger::LedgerFile),
        Document::Inventory => schema_for!(coderec_session::ledger::InventoryFile),
        Document::Hunt => schema_for!(crate::hunt::HuntReply),
        Document::Check => schema_for!(crate::check::CheckReply),
        Document::Claims => schema_for!(crate::claims::ClaimsReply),
        Document::Map => schema_for!(coderec_session::Mapped),
        Document::Structure => schema_for!(Headed<Structure>),
        Document::Dependencies => schema_for!(Headed<Dependencies>),
        Document::Functions => schema_for!(Headed<Functions>),
        Document::Warnings => schema_for!(Headed<WarningsFile>),
        Document::State => schema_for!(Headed<State>),
        Document::Find => schema_for!(coderec_session::Answered<coderec_session::Matches>),
        Document::Show => schema_for!(coderec_session::Answered<coderec_session::Shown>),
        Document::Impact => schema_for!(coderec_session::Answered<coderec_session::Impact>),
        Document::Why => schema_for!(coderec_session::Why),
        Document::Imports => schema_for!(ImportGraph),
        Document::Calls => schema_for!(CallGraph),
        Document::Modules => schema_for!(ModuleGraph),
        Document::Error => schema_for!(ErrorReply),
    };
    // Formats such as `uint` are the generator's own, and a strict validator refuses them.
    RestrictFormats::default().transform(&mut schema);
    Reply::plain(json(&schema))
}

pub fn error(error: &Error, style: Style) -> Reply {
    match (error, style) {
        (Error::NoSource(_), Style::Json) => Reply {
            text: json(&ErrorReply {
                result: "EMPTY",
                error: &error.to_string(),
            }),
            code: EMPTY,
        },
        (Error::NoSource(_), _) => Reply {
            text: "RESULT=EMPTY\n".to_owned(),
            code: EMPTY,
        },
        _ => refusal(&error.to_string(), style),
    }
}

/// The reply of a command that could not run. The message itself goes to standard error.
pub fn refusal(message: &str, style: Style) -> Reply {
    let text = if style == Style::Json {
        json(&ErrorReply {
            result: "ERROR",
            error: &redact::clean(message),
        })
    } else {
        String::new()
    };
    Reply {
        text,
        code: COULD_NOT_RUN,
    }
}
