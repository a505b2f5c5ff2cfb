//! The format of a case: a small repository as a txtar archive, with all that must be found in it.
//!
//! ```text
//! # A comment says what the case is about, and what in it must be spared.
//! commit a.py b.py                      (set-up)
//! GET /rooms list_rooms                 (an expected row that has no place)
//! -- a.py --
//! def old(): pass  <<CONFIRMED ...      (an expected row at this line)
//! ```
//!
//! Whatever is found and not expected fails the case too. Inside a file, `…` is dropped: it splits
//! a made-up token in a provider's format, so that no scanner takes it for a leak.

use std::fmt;

use libtest_mimic::Failed;

const MARK: &str = "  <<";

/// The first words of the lines that set a case up.
const SETUP: [&str; 3] = ["commit", "encode", "partial"];

/// A file and a line.
type Place = (String, u32);

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub place: Option<Place>,
    pub text: String,
}

pub struct Fixture {
    /// The files, without marks.
    pub archive: String,
    pub expected: Vec<Row>,
    header: Vec<String>,
    /// Each line after the header, without marks, and with its place unless it starts a file.
    body: Vec<(Option<Place>, String)>,
}

impl Row {
    pub fn new(text: String) -> Self {
        Self { place: None, text }
    }

    pub fn at(file: &str, line: u32, text: String) -> Self {
        Self {
            place: Some((file.to_owned(), line)),
            text,
        }
    }

    /// A line of the header. It starts with `file:line` if the archive has no such line to mark.
    fn parse(line: &str) -> Self {
        if let Some((place, text)) = line.split_once(' ')
            && let Some((file, number)) = place.rsplit_once(':')
            && let Ok(number) = number.parse()
        {
            return Self::at(file, number, text.to_owned());
        }
        Self::new(line.to_owned())
    }
}

impl fmt::Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some((file, line)) => write!(out, "{file}:{line} {}", self.text),
            None => out.write_str(&self.text),
        }
    }
}

fn is_row(line: &str) -> bool {
    line.split_whitespace()
        .next()
        .is_some_and(|word| !word.starts_with('#') && !SETUP.contains(&word))
}

/// Removes one `row` from `rows`, and says whether there was one.
fn take(rows: &mut Vec<Row>, row: &Row) -> bool {
    let position = rows.iter().position(|other| other == row);
    position.map(|position| rows.remove(position)).is_some()
}

impl Fixture {
    pub fn parse(text: &str) -> Self {
        let mut fixture = Self {
            archive: String::new(),
            expected: Vec::new(),
            header: Vec::new(),
            body: Vec::new(),
        };
        let mut place: Option<Place> = None;
        for line in text.lines() {
            if let Some(file) = line
                .strip_prefix("-- ")
                .and_then(|rest| rest.strip_suffix(" --"))
            {
                place = Some((file.to_owned(), 0));
                fixture.body.push((None, line.to_owned()));
            } else if let Some((file, number)) = &mut place {
                *number += 1;
                let mut parts = line.split(MARK);
                fixture.body.push((
                    Some((file.clone(), *number)),
                    parts.next().unwrap().to_owned(),
                ));
                fixture
                    .expected
                    .extend(parts.map(|mark| Row::at(file, *number, mark.to_owned())));
            } else {
                if is_row(line) {
                    fixture.expected.push(Row::parse(line));
                }
                fixture.header.push(line.to_owned());
            }
        }
        fixture.archive = fixture
            .body
            .iter()
            .map(|(_, line)| line.replace('…', "") + "\n")
            .collect();
        fixture
    }

    /// What follows `word` on each line of set-up that starts with it.
    pub fn setup(&self, word: &str) -> Vec<&str> {
        self.header
            .iter()
            .filter_map(|line| line.strip_prefix(word)?.strip_prefix(' '))
            .collect()
    }

    pub fn differences(&self, found: &[Row]) -> Vec<String> {
        let mut unexpected = found.to_vec();
        let mut differences = Vec::new();
        for row in &self.expected {
            if !take(&mut unexpected, row) {
                differences.push(format!("missed: {row}"));
            }
        }
        differences.extend(unexpected.iter().map(|row| format!("unexpected: {row}")));
        differences
    }

    /// The text of this case with `found` for its expectations. Rows that stay keep their position
    /// among the comments.
    pub fn expecting(&self, found: &[Row]) -> String {
        let mut rows = found.to_vec();
        let mut body = String::new();
        for (place, line) in &self.body {
            body += line;
            for row in rows.extract_if(.., |row| place.is_some() && row.place == *place) {
                body += MARK;
                body += &row.text;
            }
            body.push('\n');
        }
        let mut header = self.header.clone();
        header.retain(|line| !is_row(line) || take(&mut rows, &Row::parse(line)));
        header.extend(rows.iter().map(Row::to_string));
        header
            .iter()
            .map(|line| format!("{line}\n"))
            .collect::<String>()
            + &body
    }
}

pub fn an_update_changes_only_the_expectations() -> Result<(), Failed> {
    let fixture = Fixture::parse(
        "# About.\nkept\ncommit a.py\ngone\n-- a.py --\nk = 'a…b'  <<old\nx = 1\n-- b.py --\n",
    );
    assert_eq!(fixture.archive, "-- a.py --\nk = 'ab'\nx = 1\n-- b.py --\n");
    assert_eq!(fixture.setup("commit"), ["a.py"]);

    let found = [
        Row::new("kept".into()),
        Row::at("a.py", 2, "new".into()),
        Row::at("b.py", 1, "empty".into()),
    ];
    let differences = [
        "missed: gone",
        "missed: a.py:1 old",
        "unexpected: a.py:2 new",
        "unexpected: b.py:1 empty",
    ];
    assert_eq!(fixture.differences(&found), differences);

    let updated = fixture.expecting(&found);
    assert_eq!(
        updated,
        "# About.\nkept\ncommit a.py\nb.py:1 empty\n-- a.py --\nk = 'a…b'\nx = 1  <<new\n-- b.py --\n"
    );
    assert!(Fixture::parse(&updated).differences(&found).is_empty());
    Ok(())
}
