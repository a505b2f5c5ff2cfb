//! Reads, classes and summarises one file.

use std::sync::{Mutex, OnceLock};

use coderec_source::hash::Digest;
use coderec_source::{Language, Tree, text};
use coderec_syntax::{Dialect, Summary};

use super::{Cache, File, FileRole, Gap, GapKind};

/// No larger file is parsed.
const MAX_PARSED_BYTES: usize = 8 << 20;

pub(super) fn file(
    tree: &dyn Tree,
    cache: Option<&Cache>,
    path: &str,
    role: FileRole,
) -> (File, Vec<Gap>) {
    let language = Language::of(path);
    let mut file = File {
        path: path.to_owned(),
        language,
        role,
        is_sample: super::role::is_sample_or_script(path),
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
    let gap = match language.map(|_| fill(&mut file, tree, cache, &mut gaps)) {
        Some(Err(cause)) => Some(gap(GapKind::Skipped, None, cause)),
        _ => (file.summary().and_then(|summary| summary.error_line)).map(|line| {
            gap(
                GapKind::SyntaxError,
                Some(line),
                "syntax that the parser does not accept; the rest of the file was read".to_owned(),
            )
        }),
    };
    gaps.extend(gap);
    (file, gaps)
}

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
    let kept = file.is_product().then_some(bytes);
    if text.starts_with("version https://git-lfs") {
        return Err("a Git LFS pointer".to_owned());
    }
    file.lines = text::count_lines(text.as_bytes());
    file.role = file.role.given_text(&file.path, &text, file.lines);
    let Some(dialect) = Dialect::of(&file.path).filter(|_| file.role != FileRole::Minified) else {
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
            let tree = (file.role == FileRole::Product).then_some(tree);
            cache.inspect(|cache| _ = cache.store(digest, dialect, &summary, tree.as_ref()));
            file.lowered = Mutex::new(tree);
            summary
        }
    };
    // A Razor file's class has the file's name, which its text does not hold.
    if let Some(class) = summary
        .decls
        .first_mut()
        .filter(|_| dialect == Dialect::Razor)
    {
        class.name = coderec_source::path::stem(&file.path).into();
    }
    if summary.is_test && file.role != FileRole::Vendored {
        file.role = FileRole::Test;
    }
    file.kept = kept.filter(|_| file.is_product());
    file.parsed = Some((dialect, summary));
    Ok(())
}
