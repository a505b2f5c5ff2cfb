//! Reads, classes and summarises one file.

use std::sync::{Mutex, OnceLock};

use coderec_source::hash::Digest;
use coderec_source::{Language, Tree, text};
use coderec_syntax::{Dialect, Summary};

use super::vendored::Vendored;
use super::{Cache, File, FileRole, Gap, GapKind, role};

/// No larger file is parsed.
const MAX_PARSED_BYTES: usize = 8 << 20;

pub(super) fn file(
    tree: &dyn Tree,
    cache: Option<&Cache>,
    path: &str,
    vendored: &Vendored,
) -> (File, Vec<Gap>) {
    let language = Language::of(path);
    let mut file = File {
        path: path.to_owned(),
        language,
        role: FileRole::of_path(path, vendored),
        is_sample: role::is_sample_or_script(path),
        lines: 0,
        parsed: None,
        digest: None,
        kept: None,
        lowered: Mutex::default(),
        secrets: OnceLock::new(),
        public_digest: OnceLock::new(),
    };
    let gap = |kind, line, cause| Gap {
        kind,
        file: path.to_owned(),
        line,
        cause,
    };
    let mut gaps = Vec::new();
    if language.is_none() {
        return (file, gaps);
    }
    if let Err(cause) = fill(&mut file, tree, cache, &mut gaps) {
        gaps.push(gap(GapKind::Skipped, None, cause));
    } else if let Some(line) = file.summary().and_then(|summary| summary.error_line) {
        let cause = "syntax that the parser does not accept; the rest of the file was read";
        gaps.push(gap(GapKind::SyntaxError, Some(line), cause.to_owned()));
    }
    (file, gaps)
}

/// Reads and parses a file that has a language. An error is why it gave nothing.
fn fill(
    file: &mut File,
    tree: &dyn Tree,
    cache: Option<&Cache>,
    gaps: &mut Vec<Gap>,
) -> Result<(), String> {
    let bytes = tree
        .read(&file.path)
        .map_err(|error| format!("unreadable: {error}"))?;
    let digest = *file.digest.insert(Digest::of(&bytes));
    let decoded = text::Decoded::of(&bytes).map_err(|cause| cause.to_string())?;
    gaps.extend(Gap::of_encoding(&file.path, &decoded));
    let text = decoded.text;
    if text.starts_with("version https://git-lfs") {
        return Err("a Git LFS pointer".to_owned());
    }
    file.lines = text::count_lines(text.as_bytes());
    file.role = file.role.given_text(&file.path, &text, file.lines);
    if file.role == FileRole::Minified {
        return Ok(());
    }
    let Some(dialect) = Dialect::of(&file.path) else {
        return Ok(());
    };
    if text.len() > MAX_PARSED_BYTES {
        return Err(format!("larger than {} MB", MAX_PARSED_BYTES >> 20));
    }
    let mut summary = match cache.and_then(|cache| cache.summary(digest, dialect)) {
        Some(summary) => summary,
        None => {
            let tree = coderec_syntax::lower(&text, dialect).map_err(|error| error.to_string())?;
            let summary = Summary::of(&tree, &text, dialect.family());
            // Only the trees of the product are likely to be asked for.
            let tree = (file.role == FileRole::Product).then_some(tree);
            if let Some(cache) = cache {
                cache.store(digest, dialect, &summary, tree.as_ref());
            }
            file.lowered = Mutex::new(tree);
            summary
        }
    };
    // A Razor file's class has the file's name, which its text does not hold.
    if dialect == Dialect::Razor
        && let Some(class) = summary.decls.first_mut()
    {
        class.name = coderec_source::path::stem(&file.path).into();
    }
    if summary.is_test && file.role != FileRole::Vendored {
        file.role = FileRole::Test;
    }
    if file.is_product() {
        file.kept = Some(bytes);
    }
    file.parsed = Some((dialect, summary));
    Ok(())
}
