//! The quality flags of a module's card: what is worth a second look, with no claim that it is wrong.

pub(crate) mod rules;

use coderec_facts::Facts;
use coderec_semantic::{FileId, Quote};
use coderec_syntax::Span;
use rustc_hash::FxHashMap;

use crate::code::Repo;
use crate::diagnostic::Detail;
use crate::{Output, RULES, Rule, exemption, runner};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlagKind {
    Security,
    Inconsistency,
    Smell,
    Debt,
}

/// What a card quotes to show a flag.
#[derive(Clone, Debug)]
pub enum Shown {
    Line(u32),
    /// The first line of this code.
    Code(Span),
    /// A sentence of a comment.
    Sentence(Quote),
}

#[derive(Debug)]
pub struct Flag {
    pub kind: FlagKind,
    /// What the quotation shows. It is empty for a comment, which speaks for itself.
    pub statement: String,
    pub shown: Shown,
}

/// The flags of each file of the product that has any, in the order of their lines.
pub fn by_file(facts: Facts) -> FxHashMap<FileId, Vec<Flag>> {
    let project = facts.project();
    let rules: Vec<&Rule> = RULES
        .iter()
        .filter(|rule| matches!(rule.output, Output::Flag(_)))
        .collect();
    let parsed = project
        .files()
        .filter(|(_, file)| file.is_product() && file.summary().is_some());
    let files: Vec<FileId> = parsed.map(|(id, _)| id).collect();
    let mut fired = runner::on_files(&Repo::of(facts), &files, &rules);
    fired.retain(|(rule, diagnostic)| !exemption::names(&facts, rule, diagnostic));
    fired.sort_by_key(|(_, diagnostic)| diagnostic.anchor().line);

    let mut flags: FxHashMap<FileId, Vec<Flag>> = FxHashMap::default();
    for (rule, diagnostic) in fired {
        let (Output::Flag(kind), Some(file)) = (rule.output, project.id(&diagnostic.anchor().file))
        else {
            continue;
        };
        let line = diagnostic.anchor().line;
        let shown = match diagnostic.detail {
            Detail::Flag(shown) => shown,
            _ => Shown::Line(line),
        };
        flags.entry(file).or_default().push(Flag {
            kind,
            statement: diagnostic.title,
            shown,
        });
    }
    flags
}
