//! Links, and the anchors in them.

use coderec_source::prose::letters;
use rustc_hash::FxHashMap;

use crate::check::gates::prelude::*;

fn decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text)
        .decode_utf8_lossy()
        .into_owned()
}

/// The path and the anchor of a link, unless it has a scheme or a host.
pub(crate) fn parts(link: &str) -> Option<(String, String)> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let is_remote = pattern!(r"^([a-zA-Z][\w+.-]*:|//|www\.|[\w.+-]+@[\w.-]+$)").is_match(link);
    (!is_remote).then(|| {
        (
            decoded(file.split('?').next().unwrap_or_default()),
            decoded(anchor),
        )
    })
}

/// The anchors of the documents that one document links to.
type Anchors<'c> = FxHashMap<&'c str, Vec<String>>;

fn anchor<'c>(
    context: &'c Context,
    from: &Document,
    link: &Piece,
    (file, wanted): (&str, &str),
    known: &mut Anchors<'c>,
) -> Look {
    let wrong = |message: String| {
        Diagnostic::in_document(&from.path, link.line, Kind::Anchor, &link.text, message)
    };
    if let Some(lines) = pattern!(r"^L([0-9]+)").captures(wanted) {
        let length = context
            .project
            .tree()
            .read_text(file)
            .map_or(usize::MAX, |it| it.lines().count());
        let is_there = lines[1].parse().is_ok_and(|line: usize| line <= length);
        return if is_there {
            Holds
        } else {
            Wrong(wrong(format!(
                "points to {}, past the end of its {}",
                code(&link.text),
                count(length, "line")
            )))
        };
    }
    let Some(target) = context
        .document(file)
        .or_else(|| context.document(&path::child(file, "README.md")))
    else {
        return Unchecked("an anchor in a file that is no Markdown");
    };
    let all = known
        .entry(&target.path)
        .or_insert_with(|| target.anchors());
    let wanted = wanted.trim_start_matches("user-content-").to_lowercase();
    let is_page = context.is_page(target);
    let alike = all.iter().find(|it| letters(it) == letters(&wanted));
    if all.contains(&wanted)
        || ["top", "readme"].contains(&wanted.as_str())
        || is_page && alike.is_some()
    {
        Holds
    } else if is_page
        && pattern!(r"(?m)^:::|\{%|\{\{|--8<--|^import |<[A-Z]").is_match(&target.text)
        || wanted.starts_with(['/', '!'])
        || wanted.starts_with("gh-")
    {
        Unchecked("an anchor that a site generator may add")
    } else {
        let place = if target.path == from.path {
            "this file".to_owned()
        } else {
            code(&target.path)
        };
        let hint = alike
            .map(|it| format!("The heading's anchor is {}.", code(format!("#{it}"))))
            .unwrap_or_default();
        Wrong(
            wrong(format!(
                "points to {}, which is no heading of {place}",
                code(format!("#{wanted}"))
            ))
            .detail(hint)
            .sure_if(!is_page),
        )
    }
}

fn link<'c>(
    context: &'c Context,
    document: &Document,
    link: &Piece,
    known: &mut Anchors<'c>,
) -> Look {
    let Some((written, wanted)) = parts(&link.text) else {
        return Unchecked("an address on the web");
    };
    let paths = &context.paths;
    let is_rooted = written.starts_with('/');
    let target = if written.is_empty() {
        Some(document.path.clone())
    } else {
        path::join(
            if is_rooted { "" } else { document.dir() },
            written.trim_start_matches('/'),
        )
    };
    let Some(target) = target else {
        return Unchecked("a link that leaves the repository");
    };
    if paths.exists(&target) {
        return if wanted.is_empty() {
            Holds
        } else {
            anchor(context, document, link, (&target, &wanted), known)
        };
    }
    let is_page_link = !written.ends_with(".md") && !written.ends_with(".mdx")
        || paths.ending_in(&written).next().is_some();
    let is_word = !written.contains(['/', '.']) && !written.starts_with(char::is_uppercase);
    // A text that an application shows may lead to one of its routes.
    let is_route = !context.is_guide(document) && pattern!(r"^(\.\./)+[a-z-]+$").is_match(&written);
    if (is_rooted || is_route) && paths.departure(&target).is_none()
        || context.is_page(document) && is_page_link
        || written.ends_with(".html") && paths.departure(&target).is_none()
    {
        Unchecked("a link that a site generator resolves")
    } else if is_word
        || is_placeholder(&written)
            && paths.departure(&target).is_none()
            && paths.namesakes(&written).is_empty()
        || written.contains("::")
    {
        Unchecked("an example")
    } else if !paths.is_absent(&target) {
        Unchecked("a file that a build or the reader makes")
    } else {
        let message = format!("points to {}, which does not exist", code(&written));
        let is_host = pattern!(r"^[a-z0-9.-]+\.(com|org|net|io|dev)/").is_match(&written);
        let hint = if is_host {
            "An address needs its `https://`.".to_owned()
        } else {
            paths.whereabouts(&[target])
        };
        Wrong(
            Diagnostic::in_document(&document.path, link.line, Kind::Link, &written, message)
                .detail(hint),
        )
    }
}

pub(super) fn look(context: &Context, document: &Document) -> Vec<Look> {
    let mut known = Anchors::default();
    document
        .links
        .iter()
        .map(|it| link(context, document, it, &mut known))
        .collect()
}
