//! A reply and its exit code, the replies for errors, and the schemas of all JSON replies.

use coderec_report::codemap::store::{Headed, State};
use coderec_report::codemap::{Dependencies, Functions, Structure, WarningsFile};
use coderec_session::{CallGraph, Cid, Error, ImportGraph, Listener, ModuleGraph, Outcome, sarif};
use coderec_source::{Redacted, redact};
use schemars::transform::{RestrictFormats, Transform};
use schemars::{JsonSchema, schema_for};
use serde::Serialize;

use crate::args::Document;
use crate::cid::{FullReply, VerifyReply};
use crate::console::Console;
use crate::findings::{ExportReply, FindingsReply, TriageReply};

// The exit codes.
pub const SUCCESS: u8 = 0;
pub const FAILED: u8 = 1;
pub const COULD_NOT_RUN: u8 = 2;
pub const EMPTY: u8 = 3;
pub const STALE: u8 = 4;

/// Standard output, and the exit code.
pub struct Reply {
    pub text: Redacted,
    pub code: u8,
}

impl Reply {
    pub fn success(text: Redacted) -> Self {
        Self {
            text,
            code: SUCCESS,
        }
    }

    pub fn silent() -> Self {
        Self::success(Redacted::new())
    }

    /// With `strict`, a warning fails too.
    pub fn of(outcome: Outcome, strict: bool, text: Redacted) -> Self {
        let code = match outcome {
            Outcome::Empty => EMPTY,
            Outcome::Fail => FAILED,
            Outcome::Warn if strict => FAILED,
            Outcome::Warn | Outcome::Pass => SUCCESS,
        };
        Self { text, code }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Text,
    /// The line `RESULT=` alone.
    Quiet,
    Json,
}

impl Style {
    /// The output of a command that ends in a `result`: `data` as JSON, or `text` and that result.
    pub fn render(
        self,
        result: &str,
        data: &impl Serialize,
        text: impl FnOnce() -> Redacted,
    ) -> Redacted {
        let mut output = match self {
            Self::Json => return Redacted::json(data),
            Self::Quiet => Redacted::new(),
            Self::Text => text(),
        };
        output.push_piece(&format!("RESULT={result}\n"));
        output
    }
}

#[derive(Serialize, JsonSchema)]
struct ErrorReply<'a> {
    /// `ERROR`, or `EMPTY` for a folder with no source.
    result: &'a str,
    error: &'a str,
}

/// The text of a SARIF log. If results were left out of it, standard error says so.
pub fn sarif(log: &sarif::Log, console: &Console) -> Redacted {
    if let Some(warning) = &log.warning {
        console.warn(warning);
    }
    Redacted::json(&log.json)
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
        Document::Endpoints => {
            schema_for!(coderec_session::Answered<coderec_session::EndpointList>)
        }
        Document::Why => schema_for!(coderec_session::Why),
        Document::Imports => schema_for!(ImportGraph),
        Document::Calls => schema_for!(CallGraph),
        Document::Modules => schema_for!(ModuleGraph),
        Document::Error => schema_for!(ErrorReply),
    };
    // Formats such as `uint` are the generator's own, and a strict validator refuses them.
    RestrictFormats::default().transform(&mut schema);
    Reply::success(Redacted::json(&schema))
}

pub fn error(error: &Error, style: Style) -> Reply {
    let message = error.to_string();
    if !matches!(error, Error::NoSource(_)) {
        return refusal(&message, style);
    }
    let result = Outcome::Empty.token();
    let data = ErrorReply {
        result,
        error: &message,
    };
    Reply::of(
        Outcome::Empty,
        false,
        style.render(result, &data, Redacted::new),
    )
}

/// The reply of a command that could not run. The message itself goes to standard error.
pub fn refusal(message: &str, style: Style) -> Reply {
    let text = match style {
        Style::Json => Redacted::json(&ErrorReply {
            result: "ERROR",
            error: &redact::clean(message),
        }),
        Style::Text | Style::Quiet => Redacted::new(),
    };
    Reply {
        text,
        code: COULD_NOT_RUN,
    }
}
