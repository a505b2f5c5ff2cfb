//! Reads files of JSON Lines that people edit: shared decisions, answers and claims.

use coderec_source::redact;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::TriageError;

/// Each `type` of entry, with a field that only it has.
const TYPES: [(&str, &str); 4] = [
    ("decision", "decision"),
    ("answer", "answer"),
    ("claim", "anchors"),
    ("downgrade", "measurement"),
];

/// `entry` with its keys and its type in small letters. A line with no type is known by its fields.
///
/// A type that we do not know is left for a later release to read, unless the fields show that it
/// is one of ours misspelled.
pub(crate) fn normalised(entry: Value) -> Result<Value, String> {
    let Value::Object(fields) = entry else {
        return Err("it is no JSON object; correct it, or take it out".to_owned());
    };
    let mut entry: Value = fields
        .into_iter()
        .map(|(key, value)| (key.to_lowercase(), value))
        .collect();
    let by_fields = TYPES
        .iter()
        .find(|(_, field)| entry.get(field).is_some())
        .map(|(kind, _)| *kind);
    let written = entry["type"]
        .as_str()
        .unwrap_or_default()
        .trim()
        .to_lowercase();
    entry["type"] = match by_fields {
        Some(kind) if written.is_empty() => kind.into(),
        Some(kind) if written != kind => {
            return Err(format!(
                "its type is \"{}\", and its fields are those of \"{kind}\"; correct it",
                redact::clean(&written)
            ));
        }
        _ => written.into(),
    };
    Ok(entry)
}

/// The entries of one `kind`, each with its line. A line that shows no type at all counts as that
/// kind, so that what it lacks is reported.
pub(crate) fn objects(text: &str, kind: &str) -> Result<Vec<(usize, Value)>, TriageError> {
    let mut entries = Vec::new();
    for (line, written) in (1..)
        .zip(text.lines())
        .filter(|(_, written)| !written.trim().is_empty())
    {
        if ["<<<<<<<", "=======", ">>>>>>>"]
            .iter()
            .any(|marker| written.starts_with(marker))
        {
            return Err(TriageError {
                line,
                cause: "a merge conflict; keep the lines of both sides".to_owned(),
            });
        }
        let entry = normalised(serde_json::from_str(written).unwrap_or_default());
        let entry = entry.map_err(|cause| TriageError { line, cause })?;
        if entry["type"] == kind || entry["type"] == "" {
            entries.push((line, entry));
        }
    }
    Ok(entries)
}

/// The entries of one `kind`.
pub fn entries<T: DeserializeOwned>(text: &str, kind: &str) -> Result<Vec<T>, TriageError> {
    let read = |(line, entry)| {
        serde_json::from_value(entry).map_err(|cause| TriageError {
            line,
            cause: format!("{}; correct it", redact::clean(&cause.to_string())),
        })
    };
    objects(text, kind)?.into_iter().map(read).collect()
}
