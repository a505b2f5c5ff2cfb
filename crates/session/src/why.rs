//! `coderec why`: the comments, commits, documents and tests that explain a line, a symbol, a file
//! or an endpoint.

use coderec_facts::Endpoint;
use coderec_facts::snapshot::{FileEntry, FileKind, Node, Snapshot};
use coderec_query::{Target, access_sentence};
use coderec_rules::findings::gives_reason;
use coderec_source::history::{Log, Part, message};
use coderec_source::prose::{count, cut, flatten, sentences, uncomment};
use coderec_source::text::Lines;
use coderec_source::{Anchor, Commit, path, pattern, redact};
use coderec_syntax::{Dialect, Role};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Error, Workspace, map};

/// A quotation is cut to this many bytes, so that one long message cannot bury the other clues.
const MAX_QUOTE_BYTES: usize = 500;
/// How many documents, and how many tests, are given as evidence.
const MAX_PER_KIND: usize = 3;
/// How many lines are searched upwards for a comment, counting the target's own. A comment may
/// stand above a short paragraph of code, or above decorators.
const COMMENT_REACH: usize = 4;
/// A longer docstring is a manual rather than a remark on one line.
const MAX_DOCSTRING_LINES: u32 = 30;
/// How many hex digits of a commit's id are shown.
const SHORT_COMMIT_LENGTH: usize = 8;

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
    /// If an endpoint was asked for. The `target` is then its handler, or else its declaration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub endpoint: Option<Endpoint>,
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
            .any(|sentence| gives_reason(&text[sentence]));
        Self {
            kind,
            text: cut(&text, MAX_QUOTE_BYTES),
            commit: None,
            anchor: None,
            relation: relation.into(),
            gives_reason,
        }
    }
}

/// The first and last line of the comment that ends just above `line`.
///
/// This goes by the markers, and not by a syntax tree, so that it works in every kind of file.
fn comment_above(text: &str, line: u32) -> Option<(u32, u32)> {
    let lines: Vec<&str> = text.lines().collect();
    let line_at = |number: u32| lines.get(number as usize - 1);
    let marker = pattern!(r"^\s*(//|#($|[ #])|/\*|\*($|[ /])|-- )");
    let is_comment = |number: &u32| line_at(*number).is_some_and(|line| marker.is_match(line));
    // A comment above a blank line, or above the end of a block, is about something else.
    let ends_paragraph =
        |number: &u32| line_at(*number).is_some_and(|line| matches!(line.trim(), "" | "}" | "]"));
    let last = (1..=line)
        .rev()
        .take(COMMENT_REACH)
        .take_while(|number| !ends_paragraph(number))
        .find(is_comment)?;
    let first = (1..=last).rev().take_while(is_comment).last()?;
    Some((first, last))
}

/// The first and last line of the docstring that starts just below `line`.
fn docstring_below(file: &str, text: &str, line: u32) -> Option<(u32, u32)> {
    let tree = coderec_syntax::lower(text, Dialect::of(file)?).ok()?;
    let lines = Lines::new(text);
    let docstrings = tree
        .root(text)
        .walk()
        .filter(|node| node.role() == Role::Doc);
    for docstring in docstrings {
        let bytes = docstring.span().range();
        let first = lines.line_of(bytes.start);
        // Elixir's `@doc` has the same role, but it describes what follows it.
        let opens_line = text[..bytes.start]
            .trim_end_matches([' ', '\t'])
            .ends_with('\n');
        if first - 1 == line && opens_line {
            let last = lines.line_of(bytes.end - 1);
            return (last - first < MAX_DOCSTRING_LINES).then_some((first, last));
        }
    }
    None
}

/// Quotes the docstring below `line`, or else the comment above it.
fn comment(file: &str, text: &str, line: u32) -> Option<Clue> {
    let (first, last) = docstring_below(file, text, line).or_else(|| comment_above(text, line))?;
    let quoted = redact::lines_in(file, text, first, last)?;
    let words = quoted.lines().map(uncomment).collect::<Vec<_>>().join(" ");
    let mut clue = Clue::quoting(ClueKind::Comment, &words, "stands beside it");
    if clue.text.is_empty() {
        return None;
    }
    clue.anchor = Some(Anchor::new(file, first, last));
    Some(clue)
}

impl Workspace<'_> {
    /// Gathers the evidence for `written`, which names a file, a symbol, a line or an endpoint.
    pub fn why(&mut self, written: &str) -> Result<Why, Error> {
        let (snapshot, target) = self.target(written)?;
        let node = match &target {
            Target::File(file) => Node {
                file: *file,
                symbol: None,
            },
            Target::Symbols(all) => snapshot.node(all[0]),
            Target::Endpoints(positions) => {
                let entry = &snapshot.endpoints[positions[0] as usize];
                entry
                    .handler
                    .unwrap_or(Node::top_level(entry.declared.file))
            }
            Target::Folder(_) => return Err(Error::WhyFolder(redact::clean(written).into_owned())),
        };
        let endpoint = target.endpoints(&snapshot).next();
        let given_line = match endpoint {
            Some((entry, _)) if entry.handler.is_none() => Some(entry.declared.line),
            Some(_) => None,
            None => written
                .rsplit_once(':')
                .and_then(|(_, line)| line.trim_start_matches('L').split('-').next()?.parse().ok()),
        };
        let endpoint = endpoint.map(|(_, endpoint)| endpoint);
        let file = snapshot.path(node.file);
        let line = given_line.or(snapshot.symbol(node).map(|symbol| symbol.line));
        let text = self.source.listed_text(file).unwrap_or_default();
        let mut why = Why {
            target: Anchor::line(file, line.unwrap_or(1)),
            endpoint: endpoint.cloned(),
            confidence: "unknown",
            evidence: Vec::new(),
            history: "present".to_owned(),
            coverage: Vec::new(),
        };
        why.evidence.extend(comment(file, &text, line.unwrap_or(1)));
        if let Some(endpoint) = endpoint {
            self.add_endpoint_comments(endpoint, &mut why.evidence);
        }
        if let Err(error) = self
            .session
            .run(|| self.commits(file, &text, line, &mut why))
        {
            why.coverage
                .push(format!("History could not be read in full: {error}"));
        }
        // What names a whole function says little of one line in it.
        why.evidence.extend(
            self.documents(&snapshot, node, endpoint)
                .into_iter()
                .map(|clue| Clue {
                    gives_reason: clue.gives_reason && given_line.is_none(),
                    ..clue
                }),
        );
        let tests = snapshot
            .edges_to(node)
            .iter()
            .filter(|edge| snapshot.is_test(edge.from))
            .take(MAX_PER_KIND);
        why.evidence.extend(tests.map(|edge| Clue {
            anchor: Some(Anchor::line(snapshot.path(edge.from.file), edge.line)),
            ..Clue::quoting(ClueKind::Test, &snapshot.name(edge.from), "uses it")
        }));
        // Commits, and whatever gives a reason, come first. Comments that give none follow, and
        // then the documents and tests that give none.
        why.evidence.sort_by_key(|clue| {
            (
                clue.kind > ClueKind::Commit && !clue.gives_reason,
                clue.kind == ClueKind::Comment && !clue.gives_reason,
                clue.kind,
            )
        });
        why.confidence = if why.evidence.iter().any(|clue| clue.gives_reason) {
            "documented"
        } else if why.evidence.is_empty() {
            "unknown"
        } else {
            "inferred"
        };
        Ok(why)
    }

    /// Adds the comments beside the declaration of an endpoint, and beside the guards that decide
    /// its access.
    fn add_endpoint_comments(&self, endpoint: &Endpoint, evidence: &mut Vec<Clue>) {
        let mut places = vec![(
            &endpoint.declared,
            "stands beside its declaration".to_owned(),
        )];
        for guard in endpoint.deciding_guards() {
            places.push((
                &guard.anchor,
                format!("stands beside its guard {}", guard.name),
            ));
        }
        for (place, relation) in places {
            let text = self.source.listed_text(&place.file).unwrap_or_default();
            if let Some(clue) = comment(&place.file, &text, place.line)
                && evidence.iter().all(|known| known.anchor != clue.anchor)
            {
                evidence.push(Clue { relation, ..clue });
            }
        }
    }

    /// Adds the commits that introduced and last changed `line`, or the one that added the file.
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
            self.session.cache(source).as_ref().map(|cache| cache.dir()),
        )?;
        if let Some(reason) = log.absence() {
            return absent(&reason);
        }
        // The file may have changed since, so the line is looked for by its text.
        let committed = source.tree_at(&head)?.read_text(file).unwrap_or_default();
        let same = |line: u32| {
            let wanted = text.lines().nth(line as usize - 1);
            (1..)
                .zip(committed.lines())
                .filter(|(_, candidate)| Some(*candidate) == wanted)
                .map(|(number, _)| number)
                .min_by_key(|at: &u32| at.abs_diff(line))
        };
        let found: Vec<(&Commit, Part)> = match line.map(same) {
            Some(Some(line)) => log.trace(source, &head, file, &committed, line)?,
            Some(None) => Vec::new(),
            None => log.first_of(file).into_iter().collect(),
        };
        if found.is_empty() {
            why.coverage.push("No commit has it yet.".to_owned());
        }
        let first = found
            .iter()
            .filter(|(_, part)| *part != Part::Changed)
            .map(|(commit, _)| commit.time)
            .min();
        for (commit, part) in found.into_iter().take(MAX_PER_KIND + 1) {
            let verb = match part {
                Part::Introduced if first < Some(commit.time) => "added it, or a part of it,",
                Part::Introduced => "introduced it",
                Part::Changed => "last changed it",
                Part::Bulk => {
                    why.coverage.push(format!(
                        "Commit {} has it among {}, and is no evidence.",
                        &commit.id[..SHORT_COMMIT_LENGTH],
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

    /// The lines of documents that have the file's path or, in a code span, the name of the symbol
    /// or the endpoint.
    fn documents(&self, snapshot: &Snapshot, node: Node, endpoint: Option<&Endpoint>) -> Vec<Clue> {
        let mut names = match snapshot.symbol(node) {
            Some(symbol) => vec![format!("`{}`", symbol.name), format!("`{}()`", symbol.name)],
            None => vec![snapshot.path(node.file).to_owned()],
        };
        names.extend(endpoint.map(|endpoint| format!("`{}`", endpoint.name)));
        // A changelog names everything, and explains little.
        let documents = snapshot.files.iter().filter(|file| {
            file.kind == FileKind::Documentation
                && !path::name(&file.path).to_lowercase().starts_with("change")
        });
        let clue = |document: &FileEntry| {
            let text = self.source.file(&document.path).ok()??;
            let (line, _) = (1..)
                .zip(text.lines())
                .find(|(_, line)| names.iter().any(|name| line.contains(name)))?;
            let quoted = redact::lines_in(&document.path, &text, line, line)?;
            Some(Clue {
                anchor: Some(Anchor::line(&document.path, line)),
                ..Clue::quoting(ClueKind::Doc, &quoted, "names it")
            })
        };
        documents.filter_map(clue).take(MAX_PER_KIND).collect()
    }
}

impl Why {
    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!(
            "{}:{}: {}",
            self.target.file, self.target.line, self.confidence
        )];
        lines.extend(self.endpoint.as_ref().map(access_sentence));
        for clue in &self.evidence {
            let place = clue
                .anchor
                .as_ref()
                .map(|at| format!("at {}:{}", at.file, at.line))
                .or(clue
                    .commit
                    .as_ref()
                    .map(|id| id[..SHORT_COMMIT_LENGTH].to_owned()));
            lines.extend([
                format!(
                    "{:?} {} {}:",
                    clue.kind,
                    place.unwrap_or_default(),
                    clue.relation
                ),
                format!("  {}", clue.text),
            ]);
        }
        if self.history != "present" {
            lines.push(format!("history: {}", self.history));
        }
        lines.extend(self.coverage.iter().cloned());
        lines
    }
}
