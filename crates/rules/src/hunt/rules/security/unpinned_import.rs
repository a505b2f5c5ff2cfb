//! Code that is loaded from a CDN at whatever version is the latest.

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule =
    Rule::bug("unpinned-import", Finder::Security, Low, Check::File(check))
        .finds("A module or a script that is loaded from a package CDN with no version.")
        .spares("Addresses with a version.");

fn check(repo: &Repo, file: FileId, text: &str) -> Vec<Diagnostic> {
    let source = &repo.project[file];
    if source.summary().is_none() && path::extension(&source.path) != "html" {
        return Vec::new();
    }
    // The text is searched, because neither the tags of a page nor its inline scripts are lowered.
    let loads =
        pattern!(r#"(?:from|import|<script[^<>]* src=)\s*\(?["'](?:https:)?//([^"']*)["']"#);
    let mut diagnostics = Vec::new();
    for address in loads.captures_iter(text).filter_map(|load| load.get(1)) {
        if package_in(repo, address.as_str()).is_none_or(has_version) {
            continue;
        }
        let line = text[..address.start()].matches('\n').count() as u32 + 1;
        diagnostics.push(Diagnostic::bug(
            Anchor::line(&source.path, line),
            "Code is loaded from a CDN with no version",
            "Whatever is published next runs here unreviewed, and may break the page.",
            "Put an exact version in the address.",
        ));
    }
    diagnostics
}

/// The part of `address` after a known CDN.
fn package_in<'a>(repo: &Repo, address: &'a str) -> Option<&'a str> {
    let cuts = address.match_indices(['/', '@']);
    cuts.map(|(at, _)| address.split_at(at))
        .find(|(cdn, _)| repo.known.has(KnownKind::PackageCdn, None, cdn))
        .map(|(_, package)| package)
}

/// A placeholder of a template may stand for a version.
fn has_version(package: &str) -> bool {
    let is_version = |text: &str| {
        text.trim_start_matches(['v', '^', '~'])
            .starts_with(|c: char| c.is_ascii_digit())
    };
    package.contains(['{', '$']) || package.split('@').skip(1).any(is_version)
}
