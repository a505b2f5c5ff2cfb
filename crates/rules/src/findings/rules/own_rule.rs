use coderec_packs::{Level, OwnRule};
use coderec_semantic::File;
use coderec_source::prose::{cut, flat_code};
use coderec_syntax::Span;
use rayon::prelude::*;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "own-rule",
    Kind::Contradiction,
    Check::Repository(check),
)
.finds(
    "Text or an import that a `[[rule]]` of the config forbids. Each finding has the name of \
         that rule.",
)
.spares("Comments, and tests unless the rule's `files` name them.");

fn check(context: &Context) -> Vec<Diagnostic> {
    context
        .graph
        .policy
        .rules
        .iter()
        .flat_map(|(rule, line)| breaches(context, rule, *line))
        .collect()
}

fn breaches(context: &Context, rule: &OwnRule, line: u32) -> Vec<Diagnostic> {
    let policy = &context.graph.policy;
    let name = shown(&rule.name);
    let severity = match rule.severity {
        Level::Critical => Severity::Critical,
        Level::High => Severity::High,
        Level::Medium => Severity::Medium,
        Level::Low => Severity::Low,
    };
    let source = if policy.is_inside {
        code(Anchor::line(&policy.file, line))
    } else {
        "The config".to_owned()
    };
    let diagnostic = |at: Anchor, what: String| {
        let steelman = format!(
            "This could be an exception, but no exemption covers {}.",
            code(&at)
        );
        let judgement = Judgement::confirmed(
            severity,
            steelman,
            format!("The rule's reason is {}.", shown(&flat_code(&rule.reason))),
        );
        let diagnostic = Diagnostic::new(
            &what,
            format!("{} breaks the rule {name}", code(&at.file)),
            at.clone(),
            judgement,
        );
        Diagnostic {
            own_rule: Some(rule.name.clone()),
            ..diagnostic
        }
        .evidence([format!(
            "{source} forbids {}, which is at {}.",
            code(what),
            code(at)
        )])
        .group(format!("breaches of the rule {name}"))
    };
    let of_file = |(id, _): (FileId, &File)| {
        let imports = context
            .graph
            .imports
            .from(id)
            .iter()
            .filter(|it| rule.imports.has(context.path(it.to)));
        let mut all: Vec<Diagnostic> = imports
            .map(|it| diagnostic(context.anchor(it), context.path(it.to).to_owned()))
            .collect();
        if let Some((pattern, text)) = rule
            .pattern
            .as_ref()
            .and_then(|it| Some((it, context.project().text(id)?)))
        {
            let found = pattern
                .0
                .find_iter(text.raw())
                .filter(|it| !it.is_empty())
                .map(|it| Span::new(it.start() as u32, it.end() as u32));
            let in_code = found.filter(|it| {
                context
                    .unit(id)
                    .is_none_or(|unit| !unit.is_comment(it.start))
            });
            all.extend(in_code.map(|it| {
                diagnostic(
                    context.at(id, text.anchor(it).line),
                    cut(&text.flat(it).text, 80),
                )
            }));
        }
        all
    };
    let files = context.project().par_files().filter(|(_, it)| {
        if rule.files.is_empty() {
            it.is_product()
        } else {
            rule.files.has(&it.path) && it.path != policy.file
        }
    });
    files.flat_map_iter(of_file).collect()
}
