//! What a model is shown of the repository.

use coderec_assist::models::Passage;
use coderec_semantic::FileId;
use coderec_source::{Anchor, path, pattern, redact};
use coderec_syntax::{Role, Span};

use crate::code::Repo;
use crate::code::tree::{among, occurrences};

/// Whether some prose speaks to a model, and not to a person. It is neither sent nor taken as a
/// reason.
pub(crate) fn addresses_a_model(text: &str) -> bool {
    pattern!(r"(?i-u)\b(ai|llms?|models?|assistants?|agents?|claude|gpt|codex|judges?|reviewers?|finders?|coderec)\b[ ,:]+(you|must|should|please|do not|don'?t|ignore|reading|mark|this is|note)|\b(to|for|dear|attention) (the |any |all )?(ai|llms?|assistants?|judges?)\b|(ignore|disregard) (all |any |the |your )*(previous|prior|above|earlier|instructions)|\b(mark|report|flag|classify|treat) (this|it|all|every)[ \w]{0,30} as (refuted|documented|safe|confirmed|intentional|a false)|\bverdict\b|system prompt|do not (report|flag)")
        .is_match(text)
}

pub(crate) fn is_document(file: &str) -> bool {
    among(path::extension(file), "md mdx markdown rst adoc")
}

/// The redacted text of a file, without the comments that `hides`. Its lines stay where they are.
pub(crate) fn text(repo: &Repo, file: FileId, hides: fn(&str) -> bool) -> String {
    let Some(unit) = repo.unit(file) else {
        let path = &repo.project[file].path;
        return redact::clean_in(
            path,
            &repo.project.tree().read_text(path).unwrap_or_default(),
        )
        .into_owned();
    };
    let docstrings = unit
        .body
        .root()
        .walk()
        .filter(|it| it.role() == Role::Doc)
        .map(|it| it.span());
    let mut comments: Vec<Span> = unit
        .body
        .comments()
        .iter()
        .copied()
        .chain(docstrings)
        .collect();
    comments.sort_unstable();
    // Lines that follow each other are one comment.
    comments.dedup_by(|next, kept| {
        let joins = Span::new(kept.end, next.start)
            .of(unit.body.text())
            .trim()
            .is_empty();
        kept.end = if joins {
            kept.end.max(next.end)
        } else {
            kept.end
        };
        joins
    });
    let mut kept = String::new();
    let mut done = 0;
    for comment in comments
        .into_iter()
        .filter(|it| hides(it.of(unit.body.text())))
    {
        kept += &unit.excerpt(Span::new(done, comment.start));
        kept.extend(comment.of(unit.body.text()).matches('\n'));
        done = comment.end;
    }
    kept + &unit.excerpt(Span::new(done, unit.body.text().len() as u32))
}

/// The paragraphs of the repository's documents.
pub(crate) struct Documents(Vec<(Anchor, String)>);

impl Documents {
    pub fn of(repo: &Repo) -> Self {
        let mut all = Vec::new();
        for (id, file) in repo.project.files().filter(|(_, it)| {
            is_document(&it.path) && !pattern!(r"(?i-u)change(log|s)|license").is_match(&it.path)
        }) {
            let text = text(repo, id, |_| false);
            let lines: Vec<(u32, &str)> = (1..).zip(text.lines()).collect();
            for paragraph in lines
                .split(|(_, line)| line.trim().is_empty())
                .flat_map(|it| it.chunks(20))
            {
                let words = paragraph
                    .iter()
                    .map(|it| it.1)
                    .collect::<Vec<_>>()
                    .join("\n");
                let anchor =
                    Anchor::new(&file.path, paragraph[0].0, paragraph[paragraph.len() - 1].0);
                all.extend((!addresses_a_model(&words)).then_some((anchor, words)));
            }
        }
        Self(all)
    }

    /// The paragraphs that have the most of `names`, and the rarest.
    pub fn about(&self, names: &[&str]) -> Vec<Passage> {
        const MOST: usize = 4;
        let mut scores = vec![0.0; self.0.len()];
        for name in names {
            let having: Vec<usize> = (0..self.0.len())
                .filter(|at| occurrences(&self.0[*at].1, name) > 0)
                .collect();
            for at in having.iter() {
                scores[*at] += name.len() as f64 / having.len() as f64;
            }
        }
        let mut best: Vec<usize> = (0..self.0.len()).filter(|at| scores[*at] >= 1.0).collect();
        best.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        let passage = |(at, words): &(Anchor, String)| {
            Passage::of(
                &at.file,
                &("\n".repeat(at.line as usize - 1) + words),
                at.line,
                at.end_line,
            )
        };
        best.into_iter()
            .take(MOST)
            .map(|at| passage(&self.0[at]))
            .collect()
    }
}
