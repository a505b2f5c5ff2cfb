//! The rules for warnings, one to a file. A rule is registered by its `pub(crate) mod` line.

pub(crate) mod backup_directory;
pub(crate) mod duplicate_basename;
pub(crate) mod near_duplicate;
pub(crate) mod orphan_file;
pub(crate) mod stale_copy;
pub(crate) mod suspicious_name;

use coderec_source::Anchor;

use super::Fields;
use crate::diagnostic::{Detail, Diagnostic};

const DELETE_IT: &str = "Delete it; git has the history.";

/// A warning about whole files, of medium severity. Its messages have no code spans.
fn warning<'a>(
    fields: Fields,
    subject: &str,
    files: impl IntoIterator<Item = &'a str>,
    concern: String,
    action: &str,
) -> Diagnostic {
    Diagnostic {
        subject: subject.to_owned(),
        title: concern,
        anchors: files
            .into_iter()
            .map(|file| Anchor::line(file, 1))
            .collect(),
        fix: action.to_owned(),
        detail: Detail::Warning(fields),
        ..Diagnostic::default()
    }
}
