//! The sentence of a README that says what its folder is.

use coderec_facts::is_telling;
use coderec_semantic::{Graph, Quote};

const FILE_NAMES: [&str; 6] = [
    "README.md",
    "readme.md",
    "Readme.md",
    "README.rst",
    "README.txt",
    "README",
];
/// Later paragraphs are about details.
const MAX_PARAGRAPHS: usize = 4;
/// A shorter sentence is a title or a slogan.
const MIN_WORDS: usize = 5;

/// How sentences start that call on the reader or have news.
const BANNERS: [&str; 16] = [
    "check out ",
    "join us",
    "join our ",
    "join the ",
    "follow us",
    "visit ",
    "try it",
    "please ",
    "note:",
    "we're hiring",
    "we are hiring",
    "looking for maintainers",
    "announcing ",
    "news:",
    "update:",
    "warning:",
];

/// The first sentence of prose in a folder's README.
pub(super) fn first_sentence(graph: &Graph, dir: &str) -> Option<Quote> {
    let file = FILE_NAMES
        .iter()
        .find_map(|name| graph.project.id_in(dir, name))?;
    let text = graph.project.text(file)?;
    // Past its introduction a README is about using the thing. That of a repository may give its
    // introduction a heading.
    let last_section = usize::from(dir.is_empty());
    let mut in_fence = false;
    let mut section = 0;
    let paragraphs = text.paragraphs(text.whole(), |line| {
        let line = without_paragraph_tag(line.trim());
        if line.starts_with("```") {
            in_fence = !in_fence;
        }
        if !in_fence && line.starts_with("## ") {
            section += 1;
        }
        if in_fence || section > last_section || is_markup(line) {
            ""
        } else {
            line
        }
    });
    let mut quote = paragraphs
        .into_iter()
        .take(MAX_PARAGRAPHS)
        .filter_map(|sentences| sentences.into_iter().next())
        .find(is_description)?;
    quote.text = quote.text.replace("**", "");
    Some(quote)
}

/// A centred tagline is a paragraph of HTML on one line.
fn without_paragraph_tag(line: &str) -> &str {
    let inside = line
        .strip_prefix("<p")
        .and_then(|rest| rest.strip_suffix("</p>")?.split_once('>'));
    inside.map_or(line, |(_, text)| text.trim())
}

/// Whether a line is a heading, a badge, a table, a list or a lone link.
fn is_markup(line: &str) -> bool {
    let is_link = line.starts_with('[') && line.contains("](") && line.ends_with(')');
    is_link
        || line.starts_with(['#', '<', '!', '|', '>', '`', '=', '~', ':'])
        || ["[!", "..", "--", "- ", "* "]
            .iter()
            .any(|mark| line.starts_with(mark))
}

fn is_description(sentence: &Quote) -> bool {
    let lower = sentence
        .text
        .trim_start_matches(|c: char| !c.is_alphabetic())
        .to_lowercase();
    !sentence.text.contains(['<', '|', '='])
        && !BANNERS.iter().any(|start| lower.starts_with(start))
        && is_telling(sentence)
        && sentence.text.split(' ').count() >= MIN_WORDS
}
