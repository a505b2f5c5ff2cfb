//! `docs/rules.md`, from the rules themselves.

use coderec_rules::findings::Kind;
use coderec_rules::{RULES, Rule};

/// The manual's page on the rules.
pub fn rules_page() -> String {
    let mut page = "# Rules\n\n<!-- Generated from the rules. Write it again with `coderec rules > docs/rules.md`. -->\n\n\
        What each rule finds, and what its steelman spares. [Findings](findings.md) explains verdicts, triage and exemptions.\n"
        .to_owned();
    let mut kinds: Vec<Kind> = RULES.iter().filter_map(Rule::kind).collect();
    kinds.sort_unstable();
    kinds.dedup();
    for kind in kinds {
        page += &format!(
            "\n## {} (`{}-`)\n\n| Rule | Finds | Spares |\n|---|---|---|\n",
            kind.label(),
            kind.prefix()
        );
        page.extend(
            RULES
                .iter()
                .filter(|it| it.kind() == Some(kind))
                .map(|it| format!("| `{}` | {} | {} |\n", it.name, it.finds, it.spares)),
        );
    }
    page += "\n# Rules of `hunt`\n\nBy finder, with the severity that a rule gives unless it says otherwise. [Hunt](hunt.md) explains the rest.\n";
    for finder in coderec_rules::hunt::Finder::of_source() {
        page += &format!(
            "\n## {}\n\n| Rule | Severity | Languages | Finds | Spares |\n|---|---|---|---|---|\n",
            finder.name()
        );
        let (shared, own): (Vec<_>, Vec<_>) = RULES
            .iter()
            .filter_map(|rule| Some((rule, rule.in_hunt()?)))
            .filter(|(_, bug)| bug.finder == finder)
            .partition(|(rule, _)| rule.kind().is_some());
        for (it, bug) in own {
            let names: Vec<String> = it
                .languages
                .iter()
                .map(|it| {
                    format!("{it:?}")
                        .replace("Script", "JS, TS")
                        .replace("Php", "PHP")
                        .replace("CSharp", "C#")
                })
                .collect();
            let languages = if names.is_empty() {
                "any".to_owned()
            } else {
                names.join(", ")
            };
            page += &format!(
                "| `{}` | {} | {languages} | {} | {} |\n",
                it.name,
                crate::names::word(bug.severity),
                it.finds.replace('|', "\\|"),
                it.spares
            );
        }
        if !shared.is_empty() {
            page += &format!(
                "\nAnd from above: {}.\n",
                shared
                    .iter()
                    .map(|(rule, _)| format!("`{}`", rule.name))
                    .collect::<Vec<_>>()
                    .join(", ")
            );
        }
    }
    page
}
