use std::collections::BTreeSet;

use coderec_syntax::Span;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "unchecked-file",
    Kind::TypeGap,
    Check::Repository(check),
)
.finds(
    "A file for which the type checker is switched off, and whose declarations checked files \
         rely on.",
)
.spares(
    "Generated files, and files that nothing imports. One whose comment gives a reason is \
         DOWNGRADED.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    let switch =
        pattern!(r"^(?://|/\*)\s*(@ts-nocheck)(.*)|^#\s*(mypy: ignore-errors|type: ignore)\s*()$");
    context.in_units(|unit| {
        let first = unit.body.root().children().next().map_or(0, |it| it.span().start);
        let diagnostic = |span: &Span| {
            let found = switch
                .captures(span.of(unit.body.text()).lines().next()?)
                .filter(|_| span.start < first && path::extension(&unit.path) != "js")?;
            let at = context.at(unit.id, unit.line(*span));
            let mark = code(found.get(1).or(found.get(3))?.as_str());
            let uses = context.graph.imports.references_into(unit.id).iter().filter(|it| !it.is_auxiliary);
            let assumed: BTreeSet<Anchor> = uses.map(|it| context.at(it.file, it.line)).collect();
            let steelman = format!(
                "The file could be left over or stand alone, but {} trusts the types that it declares.",
                code(assumed.first()?)
            );
            let impact = format!(
                "A function of {} returns what its signature rules out, and the build still passes.",
                code(&unit.path)
            );
            let reason = found
                .get(2)
                .filter(|it| it.as_str().split_whitespace().count() > 2)
                .map(|_| format!("The comment at {} gives a reason.", code(&at)));
            let diagnostic = Diagnostic::new(
                path::stem(&unit.path),
                format!("Type checking is off in {}", code(&unit.path)),
                at.clone(),
                Judgement::confirmed(Severity::Medium, steelman, impact).unless(reason),
            );
            let seen = [
                format!("{mark} at {} lifts what would enforce its types.", code(at)),
                format!("They are assumed at {}.", listed(&assumed)),
            ];
            Some(diagnostic.evidence(seen).related(assumed).group("files in which type checking is off".to_owned()))
        };
        unit.body.comments().iter().take(4).filter_map(diagnostic).take(1).collect()
    })
}
