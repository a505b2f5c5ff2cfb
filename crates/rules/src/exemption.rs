//! Exemptions and suppressions, for the outputs that have no place to list what they leave out.

use coderec_facts::Facts;

use crate::Rule;
use crate::diagnostic::Diagnostic;
use crate::findings::suppressions;

/// Whether the config or a comment excuses `diagnostic` at one of its places.
///
/// It must name `rule` and give a reason. One that names no rule was written for findings and bugs.
pub(crate) fn names(facts: &Facts, rule: &Rule, diagnostic: &Diagnostic) -> bool {
    diagnostic.anchors.iter().any(|anchor| {
        let is_exempt = facts.graph.policy.exemptions.iter().any(|(exemption, _)| {
            exemption.rule.is_some()
                && exemption.is_for(rule.name, &[], &anchor.file, diagnostic.symbol.as_deref())
        });
        let Some(file) = facts.project().id(&anchor.file) else {
            return is_exempt;
        };
        let unit = facts.unit(file);
        let text = unit.map_or("", |unit| unit.body.text());
        is_exempt
            || suppressions(text, unit).iter().any(|found| {
                let comment = &found.comment;
                // A warning is about a whole file, above which no comment can stand.
                let is_here =
                    rule.output == crate::Output::Warning || found.covered.contains(&anchor.line);
                is_here
                    && !comment.names.is_empty()
                    && !comment.reason.is_empty()
                    && comment.is_for(rule.name, &[])
            })
    })
}
