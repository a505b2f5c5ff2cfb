use std::ops::Range;

use coderec_graph::FileRole;
use coderec_source::text::Lines;
use pulldown_cmark::{Event, Parser, Tag};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::absent::{departure, is_absent};
use crate::words::is_chronicle;

use super::prelude::*;

pub(super) const RULE: Rule = Rule::new("stale-doc-path", Kind::Contradiction, check)
.finds("A Markdown document that links to a file which is not there, or names one that history shows to be moved or removed.")
.spares("Changelogs, plans and decision records; links that a site generator resolves; what git ignores; and a name in a code span that the repository never had, which may be the reader's own file.")
.reading_docs();

fn check(context: &Context) -> Vec<Draft> {
    let documents = context.project().par_files().filter(|(_, it)| {
        it.path.ends_with(".md")
            && it.role == FileRole::Product
            && !is_chronicle(&it.path)
            && !it.path.to_lowercase().contains("template")
    });
    documents.flat_map_iter(|(id, _)| of_document(context, id)).collect()
}

fn of_document(context: &Context, file: FileId) -> Vec<Draft> {
    let (text, name) = (context.read(file).unwrap_or_default(), context.path(file));
    let (lines, dir, mut seen) = (Lines::new(&text), path::parent(name), FxHashSet::default());
    // A site has rules of its own for links. What a forge shows does not.
    let is_plain = dir.is_empty()
        || dir == ".github"
        || path::name(name).eq_ignore_ascii_case("README.md") && !dir.contains("doc");
    let draft = |(event, range): (Event, Range<usize>)| {
        let (written, is_link) = match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                (dest_url.split(['#', '?']).next()?.to_owned(), true)
            }
            Event::Code(span) => (span.to_string(), false),
            _ => return None,
        };
        if !pattern!(r"^[\w./@-]+\.[A-Za-z]\w{0,5}$").is_match(&written)
            || !is_link && !written.contains('/')
            || written.starts_with("www.")
            || written.contains('@') && !written.contains('/')
        {
            return None;
        }
        let targets: Vec<String> =
            path::ancestors(dir).filter_map(|dir| path::join(dir, written.trim_start_matches('/'))).collect();
        let gone = targets.iter().find_map(|it| departure(context, it));
        let suffix = format!("/{}", written.trim_start_matches(['.', '/']));
        let is_elsewhere =
            || (!is_link || !is_plain) && context.project().listing().files().iter().any(|it| it.ends_with(&suffix));
        let is_sure = gone.is_some() || is_link && is_plain && !written.starts_with('/') && !written.ends_with(".html");
        if targets.is_empty()
            || !is_sure
            || !targets.iter().all(|it| is_absent(context, it))
            || is_elsewhere()
            || !seen.insert((lines.line_of(range.start), path::name(&written).to_owned()))
        {
            return None;
        }
        let at = context.at(file, lines.line_of(range.start));
        let steelman = format!(
            "It could be an output or the reader's own file, but no `.gitignore` covers {}, and it is found from no folder above {}.",
            shown(&written),
            code(name)
        );
        let judgement = Judgement::confirmed(
            Severity::Low,
            steelman,
            format!("A reader of {} looks for a file that is not there.", code(&at)),
        );
        let judgement = judgement.unless((!is_link).then(|| "It is named in passing, and not linked.".to_owned()));
        let draft = Draft::new(
            &written,
            format!("{} points to {}, which does not exist", code(name), shown(&written)),
            at,
            judgement,
        );
        Some(
            draft
                .evidence(gone.or_else(|| Some(format!("The tree has no {}.", shown(&targets[0])))))
                .group("paths in documents that do not exist".to_owned()),
        )
    };
    Parser::new(&text).into_offset_iter().filter_map(draft).collect()
}
