//! Part of gate 3: no secret is anywhere in the CID.

use coderec_source::redact;
use serde_json::Value;

use super::Context;
use super::tally::{GateId, Tallies};
use crate::JSON_FILE;
use crate::documents::Page;
use crate::markdown::Inline;

/// A piece of a CID has lost the file and the line that made it harmless, so only an evident secret
/// counts.
fn has_secret(text: &str) -> bool {
    !redact::evident(text).is_empty()
}

pub(super) fn check_page(_: &Context, page: &Page, tallies: &mut Tallies) {
    for statement in &page.statements {
        // Each piece is taken alone, since a name beside an anchor would look like a name and its
        // value.
        let mut pieces = statement
            .cells
            .iter()
            .flatten()
            .map(|(Inline::Text(text) | Inline::Code(text) | Inline::Link(text))| text);
        if pieces.any(|piece| has_secret(piece)) {
            tallies[GateId::Contracts].check(false, || {
                format!("{}: an unredacted secret.", page.place(statement))
            });
        }
    }
}

fn json_has_secret(value: &Value) -> bool {
    match value {
        Value::String(text) => has_secret(text),
        Value::Array(items) => items.iter().any(json_has_secret),
        Value::Object(entries) => entries.values().any(json_has_secret),
        _ => false,
    }
}

pub(super) fn check(context: &Context, tallies: &mut Tallies) {
    if json_has_secret(&context.cid.json) {
        tallies[GateId::Contracts].check(false, || format!("{JSON_FILE}: an unredacted secret."));
    }
}
