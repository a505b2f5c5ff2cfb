//! Python's requirements: one in the form of PEP 508, and pip's files of them.
//!
//! Only the name and the specifier are wanted, as they are written. `pep508_rs` normalises both,
//! and brings a parser of URLs with its tables of Unicode.

use crate::{Malformed, Parsed};

#[derive(Debug, PartialEq, Eq)]
pub struct Requirement {
    pub name: String,
    /// Such as `>=1,<2` or `@ https://…`. It is empty if any version will do.
    pub specifier: String,
}

impl Requirement {
    /// Reads `name[extras] specifier ; markers`. Gives `None` for anything else.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.split(';').next()?.trim();
        let name_end = text
            .find(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c))
            .unwrap_or(text.len());
        let (name, rest) = text.split_at(name_end);
        let mut rest = rest.trim_start();
        if rest.starts_with('[') {
            rest = rest.split_once(']')?.1;
        }
        let specifier = rest.trim_matches([' ', '\t', '(', ')']);
        let is_valid = name.starts_with(char::is_alphanumeric)
            && (specifier.is_empty() || specifier.starts_with(['=', '<', '>', '~', '!', '@']));
        is_valid.then(|| Self {
            name: name.to_owned(),
            specifier: specifier.to_owned(),
        })
    }
}

/// A requirement in a file.
#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    pub requirement: Requirement,
    pub line: u32,
    /// The last line of its name and specifier.
    pub end_line: u32,
    /// What the `# via` comment of a compiled file names: packages, and inputs such as
    /// `-r requirements.in`.
    pub via: Vec<String>,
}

impl Entry {
    /// Whether it is in a compiled file only because other packages need it.
    pub fn is_transitive(&self) -> bool {
        // An input is `-r requirements.in` or `shop (pyproject.toml)`. A file of constraints asks
        // for nothing.
        let is_input = |source: &String| source.starts_with("-r") || source.ends_with(')');
        let is_package = |source: &String| !source.starts_with('-');
        !self.via.iter().any(is_input) && self.via.iter().any(is_package)
    }
}

/// Splits a line at its comment, which starts at a `#` that no other character touches on the left.
pub fn split_comment(line: &str) -> (&str, &str) {
    for (offset, _) in line.match_indices('#') {
        if offset == 0 || line[..offset].ends_with(char::is_whitespace) {
            return (line[..offset].trim(), line[offset + 1..].trim());
        }
    }
    (line.trim(), "")
}

pub fn parse(text: &str) -> Parsed<Vec<Entry>> {
    let mut parsed = Parsed::<Vec<Entry>>::default();
    let mut lines = (1..).zip(text.lines()).peekable();
    while let Some((line, written)) = lines.next() {
        let (code, mut comment) = split_comment(written);
        let mut code = code.to_owned();
        let mut end_line = line;
        while code.ends_with('\\') {
            code.pop();
            let Some((number, next)) = lines.next() else {
                break;
            };
            let (more, next_comment) = split_comment(next);
            if !more.is_empty() && !more.starts_with(['-', ';']) {
                end_line = number;
            }
            code.push(' ');
            code.push_str(more);
            comment = next_comment;
        }
        let without_options = code.split(" --").next().unwrap_or_default();
        let Some(requirement) = Requirement::parse(without_options) else {
            // Options, paths and URLs name no version.
            if !code.is_empty()
                && !code.starts_with(['-', '.', '/', '$', ';'])
                && !code.contains('/')
            {
                parsed.faults.push(Malformed::at(line, "not a requirement"));
            }
            continue;
        };
        let mut comments = vec![comment];
        while let Some((_, next)) = lines.next_if(|(_, next)| is_indented_comment(next)) {
            comments.push(split_comment(next).1);
        }
        parsed.value.push(Entry {
            requirement,
            line,
            end_line,
            via: via(&comments),
        });
    }
    parsed
}

fn is_indented_comment(line: &str) -> bool {
    line.starts_with([' ', '\t']) && line.trim_start().starts_with('#')
}

/// The sources follow `via` on its own line, with commas between them, or else one to a line below
/// it.
fn via(comments: &[&str]) -> Vec<String> {
    for (index, comment) in comments.iter().enumerate() {
        if let Some(sources) = comment.strip_prefix("via ") {
            return sources
                .split(',')
                .map(|source| source.trim().to_owned())
                .collect();
        }
        if *comment == "via" {
            return comments[index + 1..]
                .iter()
                .map(|source| (*source).to_owned())
                .collect();
        }
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_requirement_may_be_wrapped_and_a_bad_line_costs_only_itself() {
        let parsed = parse(
            "My_Lib[x] \\\n  ==1.0 \\\n  --hash=sha256:00\nnot one\n-r other.txt\nb ; os_name == 'nt'  # why\n",
        );
        let shown = |entry: &Entry| {
            format!(
                "{}-{} {} {}",
                entry.line, entry.end_line, entry.requirement.name, entry.requirement.specifier
            )
        };
        assert_eq!(
            parsed.value.iter().map(shown).collect::<Vec<_>>(),
            ["1-2 My_Lib ==1.0", "6-6 b "]
        );
        assert_eq!(parsed.faults, [Malformed::at(4, "not a requirement")]);
    }

    #[test]
    fn a_pin_is_transitive_if_only_packages_ask_for_it() {
        let text = "\
a==1
    # via -r requirements.in
b==1 \\
    --hash=sha256:00
    # via a
c==1
    # via
    #   -r requirements.in
    #   a
d==1
    # via
    #   -c constraints.txt
    #   a
e==1  # via a, b
f==1
    # via shop (pyproject.toml)
g==1
# via a
";
        let entries = parse(text).value;
        let transitive = entries.iter().filter(|entry| entry.is_transitive());
        assert_eq!(
            transitive
                .map(|entry| &entry.requirement.name)
                .collect::<Vec<_>>(),
            ["b", "d", "e"]
        );
    }
}
