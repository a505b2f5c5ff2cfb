//! `docs/rules.md`, from the rules themselves.

use coderec_findings::{Kind, RULES};

/// The manual's page on the rules.
pub fn rules_page() -> String {
    let mut page = "# Rules\n\n<!-- Generated from the rules. Write it again with `coderec rules > docs/rules.md`. -->\n\n\
        What each rule finds, and what its steelman spares. [Findings](findings.md) explains verdicts, triage and exemptions.\n"
        .to_owned();
    let mut kinds: Vec<Kind> = RULES.iter().map(|it| it.kind).collect();
    kinds.sort_unstable();
    kinds.dedup();
    for kind in kinds {
        page += &format!("\n## {} (`{}-`)\n\n| Rule | Finds | Spares |\n|---|---|---|\n", kind.label(), kind.prefix());
        page.extend(
            RULES
                .iter()
                .filter(|it| it.kind == kind)
                .map(|it| format!("| `{}` | {} | {} |\n", it.name, it.finds, it.spares)),
        );
    }
    page
}
