//! Gate 5: each CSS token has its value.

use coderec_source::prose::code;

use super::Context;
use super::excerpts::{holds, row};
use super::tally::{GateId, Tallies};
use crate::documents::Page;

/// Whether `text` gives `value`, and no longer one, to the last name of `name`.
fn states(text: &str, name: &str, value: &str) -> bool {
    // A token of a Tailwind theme is named by its path, but the source has only the last key before
    // the value.
    let last = name
        .strip_prefix("theme.")
        .map_or(name, |path| path.rsplit('.').next().unwrap_or(path));
    let mut rests = text.match_indices(last).filter_map(|(at, _)| {
        text[at + last.len()..]
            .trim_start_matches(['"', '\'', ' ', '\t'])
            .strip_prefix(':')
    });
    // The value ends after as many visible characters as the claimed one has, and a delimiter must
    // follow.
    let length = value.chars().filter(|c| !c.is_whitespace()).count();
    rests.any(|rest| {
        let end = rest
            .char_indices()
            .filter(|(_, c)| !c.is_whitespace())
            .nth(length)
            .map_or(rest.len(), |(at, _)| at);
        holds(&rest[..end], value)
            && rest[end..]
                .chars()
                .next()
                .is_none_or(|next| ";,}/".contains(next))
    })
}

pub(super) fn check_page(context: &Context, page: &Page, tallies: &mut Tallies) {
    for statement in page.section("CSS tokens") {
        let Some((name, (value, anchor))) = statement.cell("Token").zip(row(statement, "Value"))
        else {
            continue;
        };
        let Some(file) = context.sources.get(&anchor.file) else {
            tallies[GateId::Css].not_checked += 1;
            continue;
        };
        let subject = format!(
            "{}: {} at {}",
            page.place(statement),
            code(&name),
            code(&anchor)
        );
        let is_at_anchor = file
            .at(&anchor)
            .is_some_and(|lines| states(lines, &name, &value));
        let is_there = is_at_anchor || states(&file.text, &name, &value);
        tallies[GateId::Css].check(is_there, || {
            format!("{subject} does not have the value {}.", code(&value))
        });
        let is_live = !context.can_compare(&anchor.file)
            || context.analysis.has_token(&anchor.file, &name, &value);
        if is_there {
            tallies[GateId::Css].compare(is_live, || {
                format!("{subject} is not what the source sets.")
            });
        }
        if is_there && is_live && !is_at_anchor {
            context.moved(
                tallies,
                GateId::Css,
                &page.name,
                &anchor.file,
                format!("{subject} is on another line."),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_value_must_stand_whole() {
        assert!(super::states("--ink: 0 0%\n  10%;", "--ink", "0 0% 10%"));
        assert!(
            !super::states("--ink: 0 0% 10% 5%;", "--ink", "0 0% 10%")
                && !super::states("--ink: #1234;", "--ink", "#123")
        );
    }
}
