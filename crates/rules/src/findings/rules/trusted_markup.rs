use std::collections::{BTreeMap, BTreeSet};

use coderec_semantic::FileRole;
use coderec_syntax::Span;

use super::prelude::*;

pub(crate) const RULE: Rule =
    Rule::finding("trusted-markup", Kind::Invariant, Check::Repository(check))
        .also_a_candidate(
            Finder::Security,
            Severity::High,
            "Escape the value, or sanitise it.",
        )
        .finds(
            "A field that a template or a component emits without escaping, and that other code \
         sanitises as it writes it.",
        )
        .spares(
            "Output that is sanitised in the same expression, and fields that nothing is seen to \
         sanitise, of which nothing can be said here. It is SPECULATIVE, since the field is \
         matched by its name.",
        );

fn check(context: &Context) -> Vec<Diagnostic> {
    let cleaning = pattern!(
        r"(?i)(?:\.|->)(\w+) *= *[^=\n]*(?:saniti[sz]e|bleach\.clean|nh3\.clean|purify)\w*[.(]"
    );
    let cleaned = context.in_units(|unit| {
        let site = |it: regex::Captures| {
            Some((
                it[1].to_owned(),
                context.at(
                    unit.id,
                    unit.line(Span::new(
                        it.get(0)?.start() as u32,
                        it.get(0)?.end() as u32,
                    )),
                ),
            ))
        };
        let text = unit.body.text();
        if ["aniti", "bleach", "nh3", "urify"]
            .iter()
            .any(|it| text.contains(it))
        {
            cleaning.captures_iter(text).filter_map(site).collect()
        } else {
            Vec::new()
        }
    });
    let mut fields: BTreeMap<String, Vec<Anchor>> = BTreeMap::new();
    for (field, at) in cleaned
        .into_iter()
        .filter(|(field, _)| field != "innerHTML")
    {
        fields.entry(field).or_default().push(at);
    }
    let raw = pattern!(
        r"\|\s*(safe|raw)\b|safeHTML|noescape|\.html_safe|\braw[ (]|\{!!|v-html|\{@html|dangerouslySetInnerHTML|Html\.Raw|th:utext"
    );
    let diagnostic = |(field, enforced): (String, Vec<Anchor>)| {
        let files: BTreeSet<FileId> = context
            .words
            .active(&field)
            .map(|it| it.file)
            .filter(|it| {
                context.project()[*it].role == FileRole::Product
                    && context.project()[*it].language.is_some()
            })
            .collect();
        let names = |line: &str| {
            [".", "->"].iter().any(|mark| {
                line.split(&format!("{mark}{field}"))
                    .skip(1)
                    .any(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
            })
        };
        let emits = |file: FileId| {
            let text = context.read(file).unwrap_or_default();
            let lines = (1..).zip(text.lines()).filter(|(_, it)| {
                raw.is_match(it)
                    && names(it)
                    && !pattern!(r"(?i)saniti|purify|escape\(").is_match(it)
            });
            lines
                .map(|(line, _)| context.at(file, line))
                .collect::<Vec<_>>()
        };
        let assumed: Vec<Anchor> = files.into_iter().flat_map(emits).collect();
        let at = assumed
            .iter()
            .find(|it| enforced.iter().all(|own| own.file != it.file))?
            .clone();
        let name = shown(&field);
        let steelman = format!(
            "Every path that writes {name} may sanitise it today, as {} does. No type tells clean text from raw.",
            code(&enforced[0])
        );
        let judgement = Judgement::downgraded(
            steelman,
            format!(
                "A new path that stores {name} as it came lets a script run in the page of {}.",
                code(&at)
            ),
        )
        .at(Severity::Medium);
        let diagnostic = Diagnostic::new(
            &field,
            format!("{name} is emitted unescaped, so whatever writes it must sanitise it"),
            at,
            judgement,
        )
        .speculative();
        let diagnostic = diagnostic.evidence([
            format!("It is enforced at {}.", listed(&enforced)),
            format!("It is assumed at {}.", listed(&assumed)),
        ]);
        Some(diagnostic.related(enforced).related(assumed).symbol(field))
    };
    fields.into_iter().filter_map(diagnostic).collect()
}
