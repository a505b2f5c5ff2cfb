//! Exemptions in the config, and suppressions in a document. Neither counts without its reason.

use coderec_packs::Suppression;
use coderec_source::prose::flat_code;

use crate::check::{Context, Problem};

/// `<!-- coderec-ignore refs: the reader makes this file -->`.
struct Suppressed<'d> {
    /// It covers its own line and the block after it, or else the file.
    lines: std::ops::RangeInclusive<u32>,
    reason: &'d str,
}

fn suppressions<'d>(context: &'d Context, file: &str, gate: &str) -> Vec<Suppressed<'d>> {
    let Some(document) = context.document(file) else {
        return Vec::new();
    };
    let read = |it: &'d coderec_formats::markdown::Inline| {
        let found = Suppression::parse(it.text.lines().next()?)?;
        let after = (it.line + 1..).zip(document.text.lines().skip(it.line as usize));
        let block: Vec<u32> = after
            .skip_while(|it| it.1.trim().is_empty())
            .take_while(|it| !it.1.trim().is_empty())
            .map(|it| it.0)
            .collect();
        let code = document
            .code_blocks
            .iter()
            .find(|code| block.first() == Some(&(code.line - 1)))
            .map(|it| it.line + it.text.lines().count() as u32);
        let stands_alone = document.block_of(it).trim_start().starts_with("<!--");
        let last = code
            .or(block.last().copied())
            .filter(|_| stands_alone)
            .unwrap_or(it.line);
        let lines = if found.is_for_file {
            1..=u32::MAX
        } else {
            it.line..=last
        };
        found.is_for(gate, &[]).then_some(Suppressed {
            lines,
            reason: found.reason,
        })
    };
    document.comments.iter().filter_map(read).collect()
}

/// Why `problem` does not count, if it does not. A suppression of it that has no reason is told in
/// its detail.
pub(crate) fn reason(context: &Context, gate: &str, problem: &mut Problem) -> Option<String> {
    let exemption = context
        .graph
        .policy
        .exemptions
        .iter()
        .map(|it| &it.0)
        .find(|it| {
            // An exemption that names no rule is for findings, and does not turn a gate off.
            it.rule.is_some() && it.is_for(gate, &[], &problem.file, Some(&problem.subject))
        });
    let inline = suppressions(context, &problem.file, gate)
        .into_iter()
        .filter(|it| it.lines.contains(&problem.line))
        .max_by_key(|it| it.reason.len());
    match exemption
        .map(|it| it.reason.as_str())
        .or(inline.map(|it| it.reason))?
    {
        "" => {
            problem.detail = format!(
                "{} Its suppression gives no reason, and does not count.",
                problem.detail
            )
            .trim()
            .to_owned();
            None
        }
        reason => Some(flat_code(reason)),
    }
}
