//! `coderec why`: the comments, commits, documents and tests that explain a line, a symbol or a
//! file.

use coderec_facts::snapshot::{FileKind, Node, Snapshot};
use coderec_query::Target;
use coderec_rules::findings::gives_reason;
use coderec_source::history::{Log, Part, message};
use coderec_source::prose::{count, cut, flatten, sentences, uncomment};
use coderec_source::{Anchor, Commit, path, pattern, redact};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Error, Workspace, map};

const MAX_QUOTE: usize = 500;
const MAX_EACH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ClueKind {
    Comment,
    Commit,
    Doc,
    Test,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Clue {
    pub kind: ClueKind,
    /// A quotation or, for a test, its name.
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Anchor>,
    /// How it bears on the target.
    pub relation: String,
    pub gives_reason: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Why {
    pub target: Anchor,
    /// `documented` if some evidence gives a reason, `inferred` if there is only other evidence,
    /// and else `unknown`.
    pub confidence: &'static str,
    /// The best first.
    pub evidence: Vec<Clue>,
    /// `present`, or `absent (reason)`.
    pub history: String,
    /// What was left out, and why.
    pub coverage: Vec<String>,
}

impl Clue {
    fn quoting(kind: ClueKind, words: &str, relation: impl Into<String>) -> Self {
        let text = flatten(words);
        let gives_reason = sentences(&text)
            .into_iter()
            .any(|it| gives_reason(&text[it]));
        Self {
            kind,
            text: cut(&text, MAX_QUOTE),
            commit: None,
            anchor: None,
            relation: relation.into(),
            gives_reason,
        }
    }
}

/// The comment that ends just above `line`, past any decorators, or else the docstring that opens
/// its body.
fn comment(file: &str, text: &str, line: u32) -> Option<Clue> {
    let lines: Vec<&str> = text.lines().collect();
    let is = |at: u32, form: &pattern::Regex| {
        lines
            .get(at as usize - 1)
            .is_some_and(|it| form.is_match(it))
    };
    let is_comment = |at: &u32| is(*at, pattern!(r"^\s*(//|#($|[ #])|/\*|\*($|[ /])|-- )"));
    // A comment may stand above the few lines of a paragraph of code.
    let last = (1..=line)
        .rev()
        .take(4)
        .take_while(|at| !is(*at, pattern!(r"^\s*$|^\s*[}\]]\s*$")))
        .find(is_comment);
    let above = last.and_then(|last| Some(((1..=last).rev().take_while(is_comment).last()?, last)));
    let opening = || {
        let first = Some(line + 1).filter(|at| is(*at, pattern!(r#"^\s*""""#)))?;
        Some((
            first,
            (first..first + 30).find(|at| {
                is(*at, pattern!(r#"(\S.*|^\s*)"""\s*$"#))
                    && (*at > first || lines[first as usize - 1].trim().len() > 3)
            })?,
        ))
    };
    let (first, last) = opening().or(above)?;
    let quoted = redact::lines_in(file, text, first, last)?;
    let clue = Clue::quoting(
        ClueKind::Comment,
        &quoted.lines().map(uncomment).collect::<Vec<_>>().join(" "),
        "stands beside it",
    );
    Some(Clue {
        anchor: Some(Anchor::new(file, first, last)),
        ..clue
    })
    .filter(|it| !it.text.is_empty())
}

impl Workspace<'_> {
    pub fn why(&mut self, written: &str) -> Result<Why, Error> {
        let (snapshot, target) = self.target(written)?;
        let node = match &target {
            Target::File(file) => Node {
                file: *file,
                symbol: None,
            },
            Target::Symbols(all) => snapshot.node(all[0]),
            Target::Folder(_) => return Err(Error::WhyFolder(redact::clean(written).into_owned())),
        };
        let given = written
            .rsplit_once(':')
            .and_then(|(_, line)| line.trim_start_matches('L').split('-').next()?.parse().ok());
        let file = snapshot.path(node.file);
        let line = given.or(snapshot.symbol(node).map(|it| it.line));
        let text = self.source.listed_text(file).unwrap_or_default();
        let mut why = Why {
            target: Anchor::line(file, line.unwrap_or(1)),
            confidence: "unknown",
            evidence: Vec::new(),
            history: "present".to_owned(),
            coverage: Vec::new(),
        };
        why.evidence.extend(comment(file, &text, line.unwrap_or(1)));
        if let Err(error) = self
            .session
            .run(|| self.commits(file, &text, line, &mut why))
        {
            why.coverage
                .push(format!("History could not be read in full: {error}"));
        }
        // What names a whole function says little of one line in it.
        why.evidence
            .extend(self.documents(&snapshot, node).into_iter().map(|it| Clue {
                gives_reason: it.gives_reason && given.is_none(),
                ..it
            }));
        let tests = snapshot
            .edges_to(node)
            .iter()
            .filter(|it| snapshot.is_test(it.from))
            .take(MAX_EACH);
        why.evidence.extend(tests.map(|it| Clue {
            anchor: Some(Anchor::line(snapshot.path(it.from.file), it.line)),
            ..Clue::quoting(ClueKind::Test, &snapshot.name(it.from), "uses it")
        }));
        why.evidence.sort_by_key(|it| {
            (
                it.kind > ClueKind::Commit && !it.gives_reason,
                it.kind == ClueKind::Comment && !it.gives_reason,
                it.kind,
            )
        });
        why.confidence = match why.evidence.iter().any(|it| it.gives_reason) {
            true => "documented",
            false if why.evidence.is_empty() => "unknown",
            false => "inferred",
        };
        Ok(why)
    }

    fn commits(
        &self,
        file: &str,
        text: &str,
        line: Option<u32>,
        why: &mut Why,
    ) -> Result<(), coderec_source::Error> {
        let source = &self.source;
        let mut absent = |reason: &str| {
            why.history = format!("absent ({reason})");
            Ok(())
        };
        let Ok(head) = source.commit("HEAD") else {
            return absent(source.snapshot_reason().unwrap_or("there is no commit"));
        };
        if source.is_shallow() {
            return absent("the clone is shallow");
        }
        let log = Log::read(
            source,
            &head,
            map::COMMITS,
            self.session.cache(source).as_ref().map(|it| it.dir()),
        )?;
        if let Some(reason) = log.absence() {
            return absent(&reason);
        }
        // The file may have changed since, so the line is looked for by its text.
        let committed = source.tree_at(&head)?.read_text(file).unwrap_or_default();
        let same = |line: u32| {
            (1..)
                .zip(committed.lines())
                .filter(|it| Some(it.1) == text.lines().nth(line as usize - 1))
                .map(|it| it.0)
                .min_by_key(|at: &u32| at.abs_diff(line))
        };
        let found: Vec<(&Commit, Part)> = match line.map(same) {
            Some(Some(line)) => log.trace(source, &head, file, &committed, line)?,
            Some(None) => Vec::new(),
            None => log.first_of(file).into_iter().collect(),
        };
        why.coverage
            .extend(found.is_empty().then(|| "No commit has it yet.".to_owned()));
        let first = found
            .iter()
            .filter(|it| it.1 != Part::Changed)
            .map(|it| it.0.time)
            .min();
        for (commit, part) in found.into_iter().take(MAX_EACH + 1) {
            let verb = match part {
                Part::Introduced if first < Some(commit.time) => "added it, or a part of it,",
                Part::Introduced => "introduced it",
                Part::Changed => "last changed it",
                Part::Bulk => {
                    why.coverage.push(format!(
                        "Commit {} has it among {}, and is no evidence.",
                        &commit.id[..8],
                        count(commit.changes.len(), "file")
                    ));
                    continue;
                }
            };
            let clue = Clue::quoting(
                ClueKind::Commit,
                &message(commit),
                format!("{verb} on {}", commit.date),
            );
            why.evidence.push(Clue {
                commit: Some(commit.id.clone()),
                gives_reason: clue.gives_reason && !commit.is_by_bot,
                ..clue
            });
        }
        Ok(())
    }

    /// The lines of documents that have the file's path or, in a code span, the symbol's name.
    fn documents(&self, snapshot: &Snapshot, node: Node) -> Vec<Clue> {
        let names = match snapshot.symbol(node) {
            Some(it) => vec![format!("`{}`", it.name), format!("`{}()`", it.name)],
            None => vec![snapshot.path(node.file).to_owned()],
        };
        let documents = snapshot.files.iter().filter(|it| {
            it.kind == FileKind::Documentation
                && !path::name(&it.path).to_lowercase().starts_with("change")
        });
        let clue = |it: &coderec_facts::snapshot::FileEntry| {
            let text = self.source.file(&it.path).ok()??;
            let (line, _) = (1..)
                .zip(text.lines())
                .find(|(_, line)| names.iter().any(|name| line.contains(name)))?;
            let quoted = redact::lines_in(&it.path, &text, line, line)?;
            Some(Clue {
                anchor: Some(Anchor::line(&it.path, line)),
                ..Clue::quoting(ClueKind::Doc, &quoted, "names it")
            })
        };
        documents.filter_map(clue).take(MAX_EACH).collect()
    }
}

impl Why {
    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!(
            "{}:{}: {}",
            self.target.file, self.target.line, self.confidence
        )];
        for it in &self.evidence {
            let place = it
                .anchor
                .as_ref()
                .map(|at| format!("at {}:{}", at.file, at.line))
                .or(it.commit.as_ref().map(|id| id[..8].to_owned()));
            lines.extend([
                format!(
                    "{:?} {} {}:",
                    it.kind,
                    place.unwrap_or_default(),
                    it.relation
                ),
                format!("  {}", it.text),
            ]);
        }
        lines.extend(
            (self.history != "present")
                .then(|| format!("history: {}", self.history))
                .into_iter()
                .chain(self.coverage.iter().cloned()),
        );
        lines
    }
}
