use std::collections::BTreeSet;

use coderec_facts::{Unit, Variable};
use coderec_syntax::DeclKind;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "shared-secret",
    Kind::Coupling,
    Check::Repository(check),
)
.project_wide()
.finds("One secret from the environment with which several modules sign, hash or encrypt.")
.spares(
    "Secrets that are only passed to a client or compared, and readers in one module. It is \
         at most DOWNGRADED.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    let is_keying = |text: &str| {
        pattern!(r"(?i)hmac|sha\d|digest|sign\w*\(|encrypt|fernet|hash|jwt\.(encode|decode|verify)")
            .is_match(text)
    };
    let diagnostic = |variable: &Variable| {
        let files: BTreeSet<FileId> = context
            .words
            .active(&variable.name)
            .map(|it| it.file)
            .filter(|it| is_core(&context.project()[*it]))
            .collect();
        let in_file = |unit: &Unit| {
            let summary = context.project()[unit.id].summary()?;
            let reads = unit.body.root().walk().filter(|it| {
                it.children().next().is_none()
                    && it.text().trim_matches(['"', '\'']) == variable.name
            });
            let inside =
                reads.filter_map(|it| Some((it, summary.decl(summary.around(it.span())?))));
            let keyed = inside.filter(|(_, decl)| {
                decl.kind == DeclKind::Function && is_keying(decl.span.of(unit.body.text()))
            });
            Some(
                keyed
                    .map(|(it, _)| context.at(unit.id, unit.line(it.span())))
                    .collect::<Vec<_>>(),
            )
        };
        let sites: Vec<Anchor> = files
            .into_iter()
            .filter_map(|it| in_file(context.unit(it)?))
            .flatten()
            .collect();
        let modules: BTreeSet<String> =
            sites.iter().map(|it| context.module_of(&it.file)).collect();
        let name = shown(&variable.name);
        let first = sites.first().filter(|_| modules.len() > 1)?;
        let steelman = format!(
            "One key is simpler to keep than several, and whoever rotates {name} may expect this. But it is read apart in {}.",
            some_of(modules.iter().cloned(), 4)
        );
        let impact = format!(
            "Rotating {name} for one purpose also voids what was made at {}.",
            listed(&sites)
        );
        let diagnostic = Diagnostic::new(
            &variable.name,
            format!(
                "{name} is the key for separate things in {}",
                count(modules.len(), "module")
            ),
            first.clone(),
            Judgement::downgraded(steelman, impact).at(Severity::Medium),
        );
        Some(
            diagnostic
                .evidence([format!(
                    "Functions that sign, hash or encrypt read it at {}.",
                    listed(&sites)
                )])
                .related(sites.clone())
                .symbol(&variable.name),
        )
    };
    context
        .wiring
        .env
        .variables
        .iter()
        .filter(|it| {
            it.secret
                && pattern!(r"SECRET(_KEY\w*)?$|APP_KEY|SIGNING|ENCRYPTION").is_match(&it.name)
                && !pattern!("CLIENT|WEBHOOK|S3|AWS").is_match(&it.name)
        })
        .filter_map(diagnostic)
        .collect()
}
