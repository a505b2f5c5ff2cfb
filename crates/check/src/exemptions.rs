//! Exemptions in the config, and suppressions in a document. Neither counts without its reason.

use coderec_source::prose::flat_code;
use coderec_source::{path, pattern};

use crate::{Context, Problem};

/// `<!-- coderec-ignore refs: the reader makes this file -->`.
struct Suppression<'d> {
    /// It covers its own line and the block after it, or else the file.
    lines: std::ops::RangeInclusive<u32>,
    reason: &'d str,
}

fn suppressions<'d>(context: &'d Context, file: &str, gate: &str) -> Vec<Suppression<'d>> {
    let Some(document) = context.document(file) else { return Vec::new() };
    let read = |it: &'d crate::document::Piece| {
        let found = pattern!(r"^<!--\s*coderec-ignore(-file)?\s*([\w, -]*?)\s*(?::(.*?))?\s*-->").captures(&it.text)?;
        let is_named = found[2].is_empty() || found[2].split([',', ' ']).any(|it| it == gate);
        let after = (it.line + 1..).zip(document.text.lines().skip(it.line as usize));
        let block: Vec<u32> = after
            .skip_while(|it| it.1.trim().is_empty())
            .take_while(|it| !it.1.trim().is_empty())
            .map(|it| it.0)
            .collect();
        let code = document
            .blocks
            .iter()
            .find(|code| block.first() == Some(&(code.line - 1)))
            .map(|it| it.line + it.text.lines().count() as u32);
        let stands_alone = document.words(it).trim_start().starts_with("<!--");
        let last = code.or(block.last().copied()).filter(|_| stands_alone).unwrap_or(it.line);
        let lines = if found.get(1).is_some() { 1..=u32::MAX } else { it.line..=last };
        is_named.then(|| Suppression { lines, reason: found.get(3).map_or("", |it| it.as_str().trim()) })
    };
    document.comments.iter().filter_map(read).collect()
}

/// Why `problem` does not count, if it does not. A suppression of it that has no reason is told in its detail.
pub(crate) fn reason(context: &Context, gate: &str, problem: &mut Problem) -> Option<String> {
    let exemption = context.graph.policy.exemptions.iter().map(|it| &it.0).find(|it| {
        it.rule.as_deref() == Some(gate)
            && it.symbol.as_ref().is_none_or(|symbol| *symbol == problem.subject)
            && (it.paths.is_empty() || path::ancestors(&problem.file).any(|path| it.paths.has(path)))
    });
    let inline = suppressions(context, &problem.file, gate)
        .into_iter()
        .filter(|it| it.lines.contains(&problem.line))
        .max_by_key(|it| it.reason.len());
    match exemption.map(|it| it.reason.as_str()).or(inline.map(|it| it.reason))? {
        "" => {
            problem.detail =
                format!("{} Its suppression gives no reason, and does not count.", problem.detail).trim().to_owned();
            None
        }
        reason => Some(flat_code(reason)),
    }
}
