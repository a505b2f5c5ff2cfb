//! `inventory.md`.

use coderec_explain::mechanisms::Inventory;
use coderec_source::prose::{code, some_of};

use super::Header;
use crate::markdown::{Page, quote, said, text};
use crate::names::word;

const MAX_COMMENTS: usize = 60;

pub(super) fn render(header: &Header, inventory: &Inventory) -> String {
    let mut page = Page::new(&format!("Inventory of {}", text(&header.project_name)));
    page.paragraph(format!(
        "Where to start reading. history: {}.",
        text(&inventory.history)
    ));
    let hints = inventory.mechanism_hints.iter().map(|(category, hints)| {
        format!(
            "**{}:** {}",
            word(category),
            some_of(
                hints
                    .iter()
                    .map(|it| format!("{} ({})", code(&it.file), it.places)),
                usize::MAX
            )
        )
    });
    page.list_section("Mechanism hints", hints);
    let hotspots = inventory.hotspots.iter().map(|it| {
        [
            code(&it.file),
            it.commits.to_string(),
            it.fix_commits.to_string(),
            it.race_fixes.to_string(),
        ]
    });
    let note = "A file with several fixes of races holds an invariant: read it first.";
    page.table_section(
        "Hotspots",
        note,
        ["File", ">Commits", ">Fixes", ">Of races"],
        hotspots,
    );
    page.list_section(
        "Fix subjects",
        inventory
            .fix_subjects_sample
            .iter()
            .map(|it| said(&it.subject, &it.commit, &it.date)),
    );
    let all = &inventory.why_comments;
    let rest = (all.len() > MAX_COMMENTS)
        .then(|| format!("`inventory.json` has {} more.", all.len() - MAX_COMMENTS));
    page.list_section(
        "Comments that say why",
        all.iter().take(MAX_COMMENTS).map(quote).chain(rest),
    );
    page.finish()
}
