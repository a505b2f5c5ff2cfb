use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule =
    Rule::bug("unpinned-import", Finder::Security, Low, Check::File(check))
        .finds("A module or a script that is loaded from a package CDN with no version.")
        .spares("Addresses with a version.");

fn check(repo: &Repo, file: FileId, text: &str) -> Vec<Diagnostic> {
    let form = pattern!(
        r#"(?:from|import|<script[^<>]* src=)\s*\(?["'](?:https:)?//(?:unpkg\.com|esm\.sh|cdn\.skypack\.dev|cdn\.jsdelivr\.net/npm|deno\.land/(?:x|std))(/[^"']*|@[^"']*)["']"#
    );
    if repo.project[file].summary().is_none() && path::extension(&repo.project[file].path) != "html"
    {
        return Vec::new();
    }
    let unpinned = form
        .captures_iter(text)
        .filter_map(|it| it.get(1))
        .filter(|it| !pattern!(r"@[v^~]?[0-9]|[{$]").is_match(it.as_str()));
    let diagnostic = |at: usize| {
        let impact = "Whatever is published next runs here unreviewed, and may break the page.";
        Diagnostic::bug(
            repo.facts
                .at(file, text[..at].matches('\n').count() as u32 + 1),
            "Code is loaded from a CDN with no version",
            impact,
            "Put an exact version in the address.",
        )
    };
    unpinned.map(|it| diagnostic(it.start())).collect()
}
