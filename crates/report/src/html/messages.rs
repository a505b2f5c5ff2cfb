//! The records that the page lists, with their messages read into nodes.
//!
//! The script therefore never reads a message. A record's title stays as it is, since the page
//! searches and exports it, and its nodes are added as `heading`.

use coderec_explain::mechanisms::Mechanism;
use coderec_rules::findings::{Decision, Finding};
use coderec_rules::hunt;
use serde::Serialize;
use serde_json::{Value, json};

use crate::claims::Graded;
use crate::document::{html, message};

fn nodes(text: &str) -> Value {
    html::inline(&message(text))
}

/// `record` as an object in which each of `messages` takes the place of the field of that name.
fn with_nodes<const N: usize>(record: &impl Serialize, messages: [(&str, &str); N]) -> Value {
    let mut object = json!(record);
    for (field, text) in messages {
        object[field] = nodes(text);
    }
    object
}

pub(super) fn finding(finding: &Finding) -> Value {
    with_nodes(
        finding,
        [
            ("heading", &finding.title),
            ("evidence", &finding.evidence.join(" ")),
            ("impact", &finding.impact),
            ("steelman", &finding.steelman),
        ],
    )
}

pub(super) fn bug(finding: &hunt::Finding) -> Value {
    with_nodes(
        finding,
        [
            ("heading", &finding.title),
            ("impact", &finding.impact),
            ("fix", &finding.fix),
            ("verification", &finding.verification),
        ],
    )
}

pub(super) fn mechanism(mechanism: &Mechanism) -> Value {
    with_nodes(
        mechanism,
        [
            ("heading", &mechanism.name),
            ("does", &mechanism.does),
            ("purpose", &mechanism.purpose),
        ],
    )
}

pub(super) fn decision(decision: &Decision) -> Value {
    let mut object = with_nodes(decision, [("heading", &decision.title)]);
    object["evidence"] = decision
        .evidence
        .iter()
        .map(|evidence| with_nodes(evidence, [("text", &evidence.text)]))
        .collect();
    object
}

pub(super) fn claim(claim: &Graded) -> Value {
    with_nodes(claim, [("heading", &claim.text)])
}
