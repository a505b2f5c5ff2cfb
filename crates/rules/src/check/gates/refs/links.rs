//! Links, the anchors in them, and the imports of agent files.

use coderec_formats::Format;
use coderec_formats::markdown::Destination;
use coderec_source::prose::letters;

use super::{does_not_exist, past_the_end};
use crate::check::document::README_FILE;
use crate::check::gates::prelude::*;
use crate::check::mentions::leading_number;

/// GitHub gives every page these.
const BUILT_IN_ANCHORS: [&str; 2] = ["top", "readme"];

pub(super) fn look(context: &Context, document: &Document) -> Vec<Look> {
    let links = document.links.iter();
    let mut looks: Vec<Look> = links
        .map(|link| check_link(context, document, link))
        .collect();
    if document.traits.is_agent_file {
        for (line, written) in document.imports() {
            looks.push(check_import(context, document, line, &written));
        }
    }
    looks
}

fn check_import(context: &Context, document: &Document, line: u32, written: &str) -> Look {
    let paths = &context.paths;
    let target = path::join(document.dir(), written);
    let Some(target) = target.filter(|_| !written.starts_with('~')) else {
        return Unchecked("a link that leaves the repository");
    };
    if paths.exists(&target) {
        Holds
    } else if is_placeholder(written) {
        Unchecked("an example")
    } else if !paths.is_absent(&target) {
        Unchecked("a file that a build or the reader makes")
    } else if !paths.has_parent(&target) && !written.starts_with('.') {
        // `@scope/package/README.md` has the same shape.
        Unchecked("a path of another project")
    } else {
        let message = format!("imports {}, which does not exist", code(written));
        let problem = document.problem(line, Kind::Link, written, message);
        Wrong(problem.detail(paths.whereabouts(&[target])))
    }
}

fn check_link(context: &Context, document: &Document, link: &Inline) -> Look {
    let Some(Destination {
        path: written,
        fragment,
    }) = Destination::parse(&link.text)
    else {
        return Unchecked("an address on the web");
    };
    let paths = &context.paths;
    let target = match written.strip_prefix('/') {
        _ if written.is_empty() => Some(document.path.clone()),
        Some(from_root) => path::join("", from_root),
        None => path::join(document.dir(), &written),
    };
    let Some(target) = target else {
        return Unchecked("a link that leaves the repository");
    };
    if paths.exists(&target) {
        return check_fragment(context, document, link, &target, &fragment);
    }

    let was_removed = paths.was_removed(&target);
    let is_page_link = document.traits.is_site_page
        && (!Format::Markdown.matches(&written) || !paths.ending_in(&written).is_empty());
    // `[text](url)` and `[Vec](std::vec)` name no file.
    let is_word = !written.contains(['/', '.']) && !written.starts_with(char::is_uppercase)
        || written.contains("::");
    if is_page_link || !was_removed && is_address_on_site(document, &written) {
        Unchecked("a link that a site generator resolves")
    } else if is_word
        || !was_removed && is_placeholder(&written) && paths.namesakes(&written).is_empty()
    {
        Unchecked("an example")
    } else if !paths.is_absent(&target) {
        Unchecked("a file that a build or the reader makes")
    } else {
        let hint = if pattern!(r"^[a-z0-9.-]+\.(com|org|net|io|dev)/").is_match(&written) {
            "An address needs its `https://`.".to_owned()
        } else {
            paths.whereabouts(&[target])
        };
        let problem = document.problem(link.line, Kind::Link, &written, does_not_exist(&written));
        Wrong(problem.detail(hint))
    }
}

/// Whether `written` looks like the address of a page that is served, and not like a file's path.
fn is_address_on_site(document: &Document, written: &str) -> bool {
    // A text that an application shows may lead to one of its routes, such as `../../admin`.
    let name = written.trim_start_matches("../");
    let is_route = !document.traits.is_guide
        && name.len() < written.len()
        && name.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    is_route || written.starts_with('/') || written.ends_with(".html")
}

/// Checks what follows the `#` of a link to `file`, which exists.
fn check_fragment(
    context: &Context,
    document: &Document,
    link: &Inline,
    file: &str,
    fragment: &str,
) -> Look {
    let problem = |message| document.problem(link.line, Kind::Anchor, &link.text, message);
    if fragment.is_empty() {
        return Holds;
    }
    if let Some(line) = fragment.strip_prefix('L').and_then(leading_number) {
        let text = context.project.tree().read_text(file);
        return match text.map(|text| text.lines().count()) {
            Ok(length) if line > length => Wrong(problem(past_the_end(&link.text, length))),
            _ => Holds,
        };
    }
    let readme = || context.document(&path::child(file, README_FILE));
    let Some(target) = context.document(file).or_else(readme) else {
        return Unchecked("an anchor in a file that is no Markdown");
    };

    let wanted = fragment.trim_start_matches("user-content-").to_lowercase();
    if target.anchors().contains(&wanted) || BUILT_IN_ANCHORS.contains(&wanted.as_str()) {
        return Holds;
    }
    // Generators differ in what they do with the punctuation of a heading.
    let is_page = target.traits.is_site_page;
    let wanted_letters = letters(&wanted);
    let mut anchors = target.anchors().iter();
    let similar = anchors.find(|anchor| letters(anchor) == wanted_letters);
    if is_page && similar.is_some() {
        return Holds;
    }
    // These are the routes of a single-page site, and GitHub's switches for an image's theme.
    let is_no_anchor = wanted.starts_with(['/', '!']) || wanted.starts_with("gh-");
    if is_no_anchor || is_page && has_generated_parts(target) {
        return Unchecked("an anchor that a site generator may add");
    }
    let place = if target.path == document.path {
        "this file".to_owned()
    } else {
        code(&target.path)
    };
    let hint = match similar {
        Some(anchor) => format!("The heading's anchor is {}.", code(format!("#{anchor}"))),
        None => String::new(),
    };
    let anchor = code(format!("#{wanted}"));
    let message = format!("points to {anchor}, which is no heading of {place}");
    Wrong(problem(message).detail(hint).sure_if(!is_page))
}

/// Whether a page has a directive, a template tag or a component, any of which may add headings.
fn has_generated_parts(page: &Document) -> bool {
    pattern!(r"(?m)^:::|\{%|\{\{|--8<--|^import |<[A-Z]").is_match(&page.text)
}
