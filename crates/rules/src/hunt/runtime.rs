//! What the browser saw, as findings.

use crate::findings::Severity::{High, Low, Medium};
use coderec_assist::browser::{Fault, FaultKind};

use crate::hunt::{Finder, Finding, Grade, Locus, Verdict};

pub(crate) fn finding(fault: &Fault, has_blocked: bool) -> Finding {
    let (rule, severity, texts) = match fault.kind {
        FaultKind::Exception => (
            "uncaught-exception",
            High,
            [
                "An exception is thrown as the page loads",
                "The rest of that script does not run.",
                "Follow the stack to its cause.",
            ],
        ),
        FaultKind::ConsoleError => (
            "console-error",
            Medium,
            [
                "The page logs an error as it loads",
                "Something that the page does has failed.",
                "Find where it is logged, and remove the cause.",
            ],
        ),
        FaultKind::ServerError => (
            "failed-request",
            High,
            [
                "The server fails a request of the page",
                "The visitor does not get what was asked for.",
                "Read the server's log for this address.",
            ],
        ),
        FaultKind::FailedRequest => (
            "failed-request",
            Medium,
            [
                "A request of the page fails",
                "The page lacks what it asked for.",
                "Correct the address, or serve it.",
            ],
        ),
        FaultKind::Unnamed => (
            "unnamed-element",
            Low,
            [
                "An image or a control has no accessible name",
                "A screen reader cannot say what it is.",
                "Give it `alt`, a label or `aria-label`.",
            ],
        ),
        FaultKind::Undescribed => (
            "undescribed-page",
            Low,
            [
                "The page does not describe itself",
                "A screen reader cannot announce it properly.",
                "Set `<title>` and `<html lang>`.",
            ],
        ),
    };
    let mut it = Finding::new(
        rule,
        Finder::Browser,
        severity,
        "browser",
        texts.map(str::to_owned),
    );
    // A development server takes another port in each run.
    let key = coderec_source::pattern!(r"://[^/ ]+").replace_all(&fault.evidence, "");
    (it.locus, it.grade, it.fingerprint, it.evidence) = (
        Locus::Runtime,
        Grade::Observed,
        crate::findings::id("H", &[rule, &key]),
        fault.evidence.clone(),
    );
    it.settle(Verdict::Confirmed, "The browser saw it.");
    if has_blocked && fault.kind <= FaultKind::ConsoleError {
        it.severity = Low;
        it.verification += " Its severity is lowered, since it may follow from a request to another origin that was blocked.";
    }
    it
}
