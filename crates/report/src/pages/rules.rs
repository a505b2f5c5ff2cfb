//! `docs/rules.md`, from the rules themselves.

use std::collections::BTreeMap;

use coderec_rules::findings::Kind;
use coderec_rules::hunt::Finder;
use coderec_rules::{Output, RULES, Rule};
use coderec_source::Redacted;

use crate::document::{Document, Spans, Table, code, join, link, markdown, message};
use crate::names::word;
use crate::{row, spans};

/// The manual's page on the rules.
pub fn rules_page() -> Redacted {
    let mut page = Document::titled("Rules");
    page.comment(
        "<!-- Generated from the rules. Write it again with `coderec rules > docs/rules.md`. -->",
    );
    page.paragraph(spans![
        "What each rule finds, and what its steelman spares. ",
        link("Findings", "findings.md"),
        " explains verdicts, triage and exemptions, and ",
        link("Check", "check.md"),
        " the gates.",
    ]);
    finding_sections(&mut page);

    page.title(message("Rules of `hunt`"));
    page.paragraph(spans![
        "By finder, with the severity that a rule gives unless it says otherwise. ",
        link("Hunt", "hunt.md"),
        " explains the rest.",
    ]);
    for finder in Finder::of_source() {
        finder_section(&mut page, finder);
    }

    page.title("Other rules");
    page.paragraph("An exemption or a comment leaves one of these out only if it names the rule.");
    plain_section(&mut page, "Warnings of a codemap", |output| {
        output == Output::Warning
    });
    plain_section(&mut page, "Quality flags of a card", |output| {
        matches!(output, Output::Flag(_))
    });
    markdown::unsigned_page(&page)
}

fn finding_sections(page: &mut Document) {
    let mut tables: BTreeMap<Kind, Table> = BTreeMap::new();
    for rule in RULES.iter() {
        if let Some(kind) = rule.kind() {
            let table = tables
                .entry(kind)
                .or_insert_with(|| Table::new(["Rule", "Finds", "Spares"]));
            table.push(row![
                code(rule.name),
                message(rule.finds),
                message(rule.spares)
            ]);
        }
    }
    for (kind, table) in tables {
        page.section(spans![
            kind.label(),
            " (",
            code(format!("{}-", kind.prefix())),
            ")"
        ]);
        page.table(table);
    }
}

fn finder_section(page: &mut Document, finder: Finder) {
    let mut table = Table::new(["Rule", "Severity", "Languages", "Finds", "Spares"]);
    let mut listed_above = Vec::new();
    for rule in RULES.iter() {
        let Some(bug) = rule.in_hunt().filter(|bug| bug.finder == finder) else {
            continue;
        };
        if rule.kind().is_some() {
            listed_above.push(code(rule.name));
        } else {
            table.push(row![
                code(rule.name),
                word(bug.severity),
                languages(rule),
                message(rule.finds),
                message(rule.spares),
            ]);
        }
    }
    page.section(finder.name());
    page.table(table);
    if !listed_above.is_empty() {
        page.paragraph(spans!["And from above: ", join(listed_above, ", "), "."]);
    }
}

fn plain_section(page: &mut Document, title: &str, is_listed: fn(Output) -> bool) {
    let mut table = Table::new(["Rule", "Finds", "Spares"]);
    for rule in RULES.iter().filter(|rule| is_listed(rule.output)) {
        table.push(row![
            code(rule.name),
            message(rule.finds),
            message(rule.spares)
        ]);
    }
    page.section(title);
    page.table(table);
}

fn languages(rule: &Rule) -> Spans {
    let names = rule.languages.iter().map(|family| {
        format!("{family:?}")
            .replace("Script", "JS, TS")
            .replace("Php", "PHP")
            .replace("CSharp", "C#")
    });
    join(names, ", ").or("any")
}
