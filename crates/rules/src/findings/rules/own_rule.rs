//! Runs the rules that a repository defines in its own config.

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

/// Matched text is cut to this length. It is also the subject, so ids depend on it.
const MAX_QUOTE_BYTES: usize = 80;

/// One place that breaks a rule.
struct Breach {
    at: Anchor,
    /// The imported path or the matched text.
    forbidden: String,
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for (rule, line) in &context.graph.policy.rules {
        let files = context.project().par_files();
        let breaches = files
            .filter(|(_, file)| applies_to(context, rule, file))
            .flat_map_iter(|(file, _)| breaches(context, rule, file));
        diagnostics.par_extend(breaches.map(|breach| diagnostic(context, rule, *line, breach)));
    }
    diagnostics
}

fn applies_to(context: &Context, rule: &OwnRule, file: &File) -> bool {
    if rule.files.is_empty() {
        file.is_product()
    } else {
        // The config itself has the forbidden text, in the rule.
        rule.files.has(&file.path) && file.path != context.graph.policy.file
    }
}

fn breaches(context: &Context, rule: &OwnRule, file: FileId) -> Vec<Breach> {
    let mut breaches = Vec::new();
    for edge in context.graph.imports.from(file) {
        let imported = context.path(edge.to);
        if rule.imports.has(imported) {
            breaches.push(Breach {
                at: context.anchor(edge),
                forbidden: imported.to_owned(),
            });
        }
    }
    if let Some(pattern) = &rule.pattern
        && let Some(text) = context.project().text(file)
    {
        for found in pattern.0.find_iter(text.raw()) {
            let span = Span::new(found.start() as u32, found.end() as u32);
            let unit = context.unit(file);
            if found.is_empty() || unit.is_some_and(|unit| unit.is_comment(span.start)) {
                continue;
            }
            breaches.push(Breach {
                at: context.at(file, text.anchor(span).line),
                forbidden: cut(&text.flat(span).text, MAX_QUOTE_BYTES),
            });
        }
    }
    breaches
}

/// `rule_line` is the line of the config at which `rule` is defined.
fn diagnostic(context: &Context, rule: &OwnRule, rule_line: u32, breach: Breach) -> Diagnostic {
    let policy = &context.graph.policy;
    let name = shown(&rule.name);
    let place = code(&breach.at);
    let severity = match rule.severity {
        Level::Critical => Severity::Critical,
        Level::High => Severity::High,
        Level::Medium => Severity::Medium,
        Level::Low => Severity::Low,
    };
    let config = if policy.is_inside {
        code(Anchor::line(&policy.file, rule_line))
    } else {
        "The config".to_owned()
    };
    let title = format!("{} breaks the rule {name}", code(&breach.at.file));
    let steelman = format!("This could be an exception, but no exemption covers {place}.");
    let impact = format!("The rule's reason is {}.", shown(&flat_code(&rule.reason)));
    let evidence = format!(
        "{config} forbids {}, which is at {place}.",
        code(&breach.forbidden)
    );
    let judgement = Judgement::confirmed(severity, steelman, impact);
    Diagnostic {
        own_rule: Some(rule.name.clone()),
        ..Diagnostic::new(breach.forbidden, title, breach.at, judgement)
            .evidence([evidence])
            .group(format!("breaches of the rule {name}"))
    }
}
