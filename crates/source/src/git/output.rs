//! Reads what git prints. Nothing here runs it.

use super::{Change, ChangeKind, Commit, Hunk, fields};
use crate::{prose, redact};

/// Starts the header of a commit. No status does.
const HEADER: char = '\u{1}';
const MAX_BODY: usize = 900;

fn body<'l>(lines: impl Iterator<Item = &'l str>) -> String {
    let is_trailer = |line: &&str| {
        let key = line.split_once(": ").map_or("", |it| it.0);
        !key.contains(' ')
            && ["-by", "-By", "-Id", "-id", "-on", "cc"]
                .iter()
                .any(|end| key.ends_with(end))
    };
    let kept: Vec<&str> = lines
        .filter(|it| !is_trailer(it))
        .map(str::trim_end)
        .take(40)
        .collect();
    prose::cut(redact::clean(&kept.join("\n")).trim(), MAX_BODY)
}

/// The output of `git log --name-status -z`, in the formats that this crate asks for.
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

/// The output of `git log -p`: each commit, with its hunks.
pub fn hunks(output: &[u8]) -> Vec<(String, Vec<Hunk>)> {
    let mut all = Vec::<(String, Vec<Hunk>)>::new();
    let mut is_inside = false;
    for line in String::from_utf8_lossy(output).split('\n') {
        match (line.chars().next(), all.last_mut()) {
            (Some(HEADER), _) => {
                all.push((line[1..].to_owned(), Vec::new()));
                is_inside = false;
            }
            (Some('d'), _) => is_inside = false,
            (Some('@'), Some((_, hunks))) => {
                hunks.push(Vec::new());
                is_inside = true;
            }
            (Some(mark @ ('+' | '-' | ' ')), Some((_, hunks))) if is_inside => hunks
                .last_mut()
                .into_iter()
                .for_each(|it| it.push((mark, line[1..].trim_end().to_owned()))),
            _ => {}
        }
    }
    all
}

/// The output of `git status --porcelain=v2 -z`: the words before each changed file, and its path.
pub fn status(output: &[u8]) -> Vec<(Vec<String>, String)> {
    let entry = |field: &[u8]| {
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
        words
            .pop()
            .filter(|_| words.len() + 1 == count)
            .map(|file| (words, file))
    };
    fields(output).filter_map(entry).collect()
}
