//! Parses what git prints. Nothing here runs git.

use super::{Change, ChangeKind, Commit, DiffLine, Hunk, fields};
use crate::{prose, redact};

/// The character that starts the header of a commit in our formats. No status letter starts with
/// it.
const HEADER: char = '\u{1}';
/// A commit's body is cut to this many bytes and lines, since only its start is ever quoted.
const MAX_BODY: usize = 900;
const MAX_BODY_LINES: usize = 40;

/// Joins and redacts the body of a message, without trailers such as `Signed-off-by`.
fn body<'l>(lines: impl Iterator<Item = &'l str>) -> String {
    let is_trailer = |line: &&str| {
        let key = line.split_once(": ").map_or("", |(key, _)| key);
        !key.contains(' ')
            && ["-by", "-By", "-Id", "-id", "-on", "cc"]
                .iter()
                .any(|end| key.ends_with(end))
    };
    let kept: Vec<&str> = lines
        .filter(|line| !is_trailer(line))
        .map(str::trim_end)
        .take(MAX_BODY_LINES)
        .collect();
    prose::cut(redact::clean(&kept.join("\n")).trim(), MAX_BODY)
}

/// Parses the output of `git log --name-status -z`, in the formats that this crate asks for.
pub fn commits(output: &[u8]) -> Vec<Commit> {
    let mut commits = Vec::<Commit>::new();
    let mut fields = fields(output).map(String::from_utf8_lossy);
    while let Some(field) = fields.next() {
        let field = field.trim_start_matches('\n');
        if let Some(header) = field.strip_prefix(HEADER) {
            let mut lines = header.split('\n');
            let [id, parents, date, time, author, subject] =
                [(); 6].map(|()| lines.next().unwrap_or_default());
            commits.push(Commit {
                id: id.to_owned(),
                is_root: parents.is_empty(),
                is_by_bot: author.ends_with("[bot]") || author.to_lowercase().ends_with(" bot"),
                date: date.to_owned(),
                time: time.parse().unwrap_or_default(),
                subject: redact::clean(subject).into_owned(),
                body: body(lines),
                author: redact::clean(author).into_owned(),
                changes: Vec::new(),
            });
            continue;
        }
        let mut path = || fields.next().unwrap_or_default().into_owned();
        let kind = match field.as_bytes().first() {
            Some(b'A') => ChangeKind::Added,
            Some(b'D') => ChangeKind::Deleted,
            Some(b'R') => ChangeKind::Renamed(path()),
            Some(_) => ChangeKind::Modified,
            None => continue,
        };
        let change = Change { path: path(), kind };
        if let Some(commit) = commits.last_mut() {
            commit.changes.push(change);
        }
    }
    commits
}

/// Parses the output of `git log -p` into the id and the hunks of each commit.
pub fn hunks(output: &[u8]) -> Vec<(String, Vec<Hunk>)> {
    let mut all = Vec::<(String, Vec<Hunk>)>::new();
    let mut is_inside = false;
    for line in String::from_utf8_lossy(output).split('\n') {
        match (line.chars().next(), all.last_mut()) {
            (Some(HEADER), _) => {
                all.push((line[1..].to_owned(), Vec::new()));
                is_inside = false;
            }
            // A `diff` line starts the header of the next file, whose `+++` is not an added line.
            (Some('d'), _) => is_inside = false,
            (Some('@'), Some((_, hunks))) => {
                hunks.push(Vec::new());
                is_inside = true;
            }
            (Some(mark @ ('+' | '-' | ' ')), Some((_, hunks))) if is_inside => {
                if let Some(hunk) = hunks.last_mut() {
                    hunk.push(DiffLine {
                        mark,
                        text: line[1..].trim_end().to_owned(),
                    });
                }
            }
            _ => {}
        }
    }
    all
}

/// Parses the output of `git status --porcelain=v2 -z` into the status words and the path of each
/// changed file.
pub fn status(output: &[u8]) -> Vec<(Vec<String>, String)> {
    let entry = |field: &[u8]| {
        // The number of fields depends on whether the file is changed, unmerged or untracked.
        let count = match field[0] {
            b'1' => 9,
            b'u' => 11,
            b'?' if !field.ends_with(b"/") => 2,
            _ => return None,
        };
        let mut words: Vec<String> = String::from_utf8_lossy(field)
            .splitn(count, ' ')
            .map(str::to_owned)
            .collect();
        if words.len() != count {
            return None;
        }
        let file = words.pop()?;
        Some((words, file))
    };
    fields(output).filter_map(entry).collect()
}
