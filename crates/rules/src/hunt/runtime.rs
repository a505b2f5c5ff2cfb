//! What the browser saw, as findings.

use coderec_assist::browser::{Fault, FaultKind};
use coderec_source::pattern;

use crate::diagnostic::Severity::{High, Low, Medium};
use crate::hunt::finding::Message;
use crate::hunt::{Finder, Finding, Grade, Locus, Verdict};

/// `has_blocked` says whether a request of the page to another origin was blocked.
pub(crate) fn finding(fault: &Fault, has_blocked: bool) -> Finding {
    let (rule, severity) = match fault.kind {
        FaultKind::Exception => ("uncaught-exception", High),
        FaultKind::ConsoleError => ("console-error", Medium),
        FaultKind::ServerError => ("failed-request", High),
        FaultKind::FailedRequest => ("failed-request", Medium),
        FaultKind::Unnamed => ("unnamed-element", Low),
        FaultKind::Undescribed => ("undescribed-page", Low),
    };
    let mut finding = Finding::new(
        rule,
        Finder::Browser,
        severity,
        "browser",
        message(fault.kind),
    );
    // A development server takes another port in each run.
    let without_hosts = pattern!(r"://[^/ ]+").replace_all(&fault.evidence, "");
    finding.fingerprint = crate::findings::id("H", &[rule, &without_hosts]);
    finding.locus = Locus::Runtime;
    finding.grade = Grade::Observed;
    finding.evidence = fault.evidence.clone();
    finding.settle(Verdict::Confirmed, "The browser saw it.");
    if has_blocked && matches!(fault.kind, FaultKind::Exception | FaultKind::ConsoleError) {
        finding.severity = Low;
        finding.verification += " Its severity is lowered, since it may follow from a request to another origin that was blocked.";
    }
    finding
}

fn message(kind: FaultKind) -> Message {
    let (title, impact, fix) = match kind {
        FaultKind::Exception => (
            "An exception is thrown as the page loads",
            "The rest of that script does not run.",
            "Follow the stack to its cause.",
        ),
        FaultKind::ConsoleError => (
            "The page logs an error as it loads",
            "Something that the page does has failed.",
            "Find where it is logged, and remove the cause.",
        ),
        FaultKind::ServerError => (
            "The server fails a request of the page",
            "The visitor does not get what was asked for.",
            "Read the server's log for this address.",
        ),
        FaultKind::FailedRequest => (
            "A request of the page fails",
            "The page lacks what it asked for.",
            "Correct the address, or serve it.",
        ),
        FaultKind::Unnamed => (
            "An image or a control has no accessible name",
            "A screen reader cannot say what it is.",
            "Give it `alt`, a label or `aria-label`.",
        ),
        FaultKind::Undescribed => (
            "The page does not describe itself",
            "A screen reader cannot announce it properly.",
            "Set `<title>` and `<html lang>`.",
        ),
    };
    Message {
        title: title.to_owned(),
        impact: impact.to_owned(),
        fix: fix.to_owned(),
    }
}
