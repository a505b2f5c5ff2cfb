//! What the commands that write or verify a CID print.

use coderec_report::{FIRST_SCREEN_FILE, terminal};
use coderec_semantic::Gap;
use coderec_session::{BUILD, Metadata, Status, Verification, Verified, Written, sarif};
use coderec_source::prose::{count, some_of};
use coderec_source::{Redacted, redact};
use schemars::JsonSchema;
use serde::Serialize;

use crate::args::{FindingsFormat, Verify};
use crate::console::Console;
use crate::replies::{self, FAILED, Reply, STALE, SUCCESS, Style};

const MAX_DELETED_NAMES: usize = 12;

#[derive(Serialize, JsonSchema)]
pub struct FullReply<'a> {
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
    gaps: &'a [Gap],
}

#[derive(Serialize, JsonSchema)]
pub struct VerifyReply<'a> {
    result: Status,
    verification: &'a Verification,
}

impl<'a> FullReply<'a> {
    fn of(written: &'a Written) -> Self {
        let cid = &written.cid;
        Self {
            result: cid.verification.status,
            out: written.dir.to_string_lossy().into_owned(),
            metadata: &cid.metadata,
            verification: &cid.verification,
            modules: cid.artifacts.modules.len(),
            findings: cid
                .findings
                .iter()
                .filter(|finding| finding.is_open())
                .count(),
            decisions: cid.decisions.len(),
            deleted: &written.deleted,
            gaps: &cid.gaps,
        }
    }
}

fn exit_code(status: Status, strict: bool) -> u8 {
    match status {
        Status::Invalid => FAILED,
        Status::Degraded if strict => FAILED,
        Status::Stale => STALE,
        Status::Valid | Status::Degraded => SUCCESS,
    }
}

/// As text, the reply is `summary` and then the verdict of the gates.
fn written_reply(written: &Written, mut summary: Redacted, strict: bool, style: Style) -> Reply {
    let verification = &written.cid.verification;
    let was_dirty = written.cid.metadata.state.dirty_at_start;
    summary.push(&terminal::verdict(verification, was_dirty, false));
    let token = terminal::token(verification.status);
    Reply {
        text: style.render(&token, &FullReply::of(written), || summary),
        code: exit_code(verification.status, strict),
    }
}

pub fn full(written: &Written, strict: bool, style: Style) -> Reply {
    let cid = &written.cid;
    let first_file = if cid.metadata.is_map_only() {
        &cid.artifacts.system_map
    } else {
        FIRST_SCREEN_FILE
    };
    let mut summary = terminal::first_screen(&written.first_screen);
    summary.push_literal("\nRead ");
    summary.push_piece(&redact::clean(
        &written.dir.join(first_file).to_string_lossy(),
    ));
    summary.push_literal(", or open report.html beside it\n");
    written_reply(written, summary, strict, style)
}

pub fn gc(written: &Written, style: Style) -> Reply {
    let deleted = &written.deleted;
    let mut line = format!("Deleted {}", count(deleted.len(), "stale card"));
    if !deleted.is_empty() {
        line += &format!(": {}", some_of(deleted.iter().cloned(), MAX_DELETED_NAMES));
    }
    written_reply(written, Redacted::lines([line]), false, style)
}

pub fn verify(verified: &Verified, args: &Verify, style: Style, console: &Console) -> Reply {
    let Verified {
        dir,
        metadata,
        verification,
    } = verified;
    let text = if args.format == FindingsFormat::Sarif {
        replies::sarif(
            &sarif::verify_log(verification, metadata, dir, BUILD),
            console,
        )
    } else {
        let data = VerifyReply {
            result: verification.status,
            verification,
        };
        style.render(&terminal::token(verification.status), &data, || {
            let mut text = Redacted::lines([redact::clean(&dir.to_string_lossy())]);
            text.push(&terminal::verdict(
                verification,
                metadata.state.dirty_at_start,
                true,
            ));
            text
        })
    };
    Reply {
        text,
        code: exit_code(verification.status, args.strict),
    }
}
