//! What an agent always loads stays small.

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::gate("budget", 5, look)
    .finds(
        "Each `SKILL.md`, `AGENTS.md` and `CLAUDE.md`, with the files that it imports by `@path`, \
         has at most 560 lines and 16,000 tokens of `cl100k_base`. Over 460 or 13,000 is a \
         warning. So is a row of an index that is over 250 characters, and a reference of over \
         100 lines with no contents in its first 40. A large skill, hedging and restated text are \
         notes.",
    )
    .spares("Files that are loaded on demand, but for those two warnings.");

/// A row of an index only has to say when to open its file. These are characters in one cell.
const ROW_LIMITS: [usize; 2] = [250, 400];

/// A row is that of an index if it names a file with one of these extensions.
const INDEXED_EXTENSIONS: [&str; 4] = ["md", "py", "js", "sh"];

/// An agent often reads only the head of a long reference, so its contents must stand there.
const LONG_REFERENCE_LINES: usize = 100;
const HEAD_LINES: usize = 40;
/// This many links to its own headings are a table of contents.
const MIN_CONTENTS_LINKS: usize = 3;

/// A skill of this size is worth a note, since it may be several.
const LARGE_SKILL_FILES: usize = 110;
const LARGE_SKILL_LINES: usize = 26_000;

/// A shorter line may be in two files by chance.
const MIN_RESTATED_BYTES: usize = 101;

/// One or two hedges are ordinary English.
const MIN_HEDGED_LINES: usize = 3;

/// The tokenizer is slow on one long run, and no text of this size could pass. Such a text is
/// estimated.
const MAX_TOKENIZED_BYTES: usize = 1 << 20;
const BYTES_PER_TOKEN: usize = 4;

fn look(context: &Context) -> Vec<Look> {
    context.each(|document| {
        if !document.is_skill() && !document.traits.is_agent_file {
            return Vec::new();
        }
        let mut looks = check_size(context, document);
        looks.extend(check_index_rows(document));
        looks.extend(note_hedges(document));
        if document.is_skill() {
            looks.extend(check_skill(context, document));
        }
        looks
    })
}

fn problem(document: &Document, line: u32, subject: &str, level: Level, message: String) -> Look {
    Wrong(
        document
            .problem(line, Kind::Size, subject, message)
            .level(level),
    )
}

/// The document, and those that are loaded with it. A skill imports nothing.
fn with_imports<'c>(context: &'c Context, document: &'c Document) -> Vec<&'c Document> {
    let mut loaded = vec![document];
    if document.is_skill() {
        return loaded;
    }
    let mut next = 0;
    while let Some(&importer) = loaded.get(next) {
        next += 1;
        for (_, written) in importer.imports() {
            if let Some(file) = path::join(importer.dir(), &written)
                && let Some(imported) = context.document(&file)
                && loaded.iter().all(|known| known.path != file)
            {
                loaded.push(imported);
            }
        }
    }
    loaded
}

fn count_tokens(text: &str) -> usize {
    if text.len() > MAX_TOKENIZED_BYTES {
        text.len() / BYTES_PER_TOKEN
    } else {
        tiktoken_rs::cl100k_base_singleton()
            .encode_ordinary(text)
            .len()
    }
}

fn check_size(context: &Context, document: &Document) -> Vec<Look> {
    let loaded = with_imports(context, document);
    let total = |measure: fn(&str) -> usize| -> usize {
        loaded.iter().map(|document| measure(&document.text)).sum()
    };
    let limits = &context.graph.policy.thresholds;
    let lines = total(|text| text.lines().count());
    // A token has at least one byte, so a short file need not wait for the tokenizer to load.
    let [soft_tokens, _] = limits.budget_tokens;
    let tokens = if total(str::len) <= soft_tokens {
        0
    } else {
        total(count_tokens)
    };

    let imported = if loaded.len() > 1 {
        " with what it imports"
    } else {
        ""
    };
    let check = |size: usize, unit: &str, [soft, hard]: [usize; 2]| {
        let (level, which, limit) = if size > hard {
            (Level::Fail, "hard", hard)
        } else if size > soft {
            (Level::Warn, "soft", soft)
        } else {
            return Holds;
        };
        let size = count(size, unit);
        let message = format!(
            "has {size}{imported}, over the {which} limit of {}",
            thousands(limit)
        );
        problem(document, 1, unit, level, message)
    };
    vec![
        check(lines, "line", limits.budget_lines),
        check(tokens, "token", limits.budget_tokens),
    ]
}

fn check_index_rows(document: &Document) -> Vec<Look> {
    let is_indexed_file = |word: &str| {
        let word = word.trim_end_matches('.');
        !path::stem(word).is_empty() && INDEXED_EXTENSIONS.contains(&path::extension(word))
    };
    let mut looks = Vec::new();
    for row in document.tables.iter().flat_map(|table| &table.rows) {
        let source = &document.text[row.bytes.clone()];
        let mut words = source.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
        if !words.any(is_indexed_file) {
            continue;
        }
        let lengths = row.cells.iter().map(|cell| cell.chars().count());
        let longest = lengths.max().unwrap_or(0);
        looks.push(match ROW_LIMITS.iter().rfind(|limit| longest > **limit) {
            Some(limit) => {
                let length = count(longest, "character");
                let message = format!("has a row of an index with {length}, over {limit}");
                problem(document, row.line, "row", Level::Warn, message)
            }
            None => Holds,
        });
    }
    looks
}

fn note_hedges(document: &Document) -> Option<Look> {
    let hedge = pattern!(
        r"(?i-u)\b(probably|perhaps|maybe|hopefully|might want to|if possible|should work)\b"
    );
    let hedged: Vec<u32> = (1..)
        .zip(document.text.lines())
        .filter(|(_, text)| hedge.is_match(text))
        .map(|(line, _)| line)
        .collect();
    if hedged.len() < MIN_HEDGED_LINES {
        return None;
    }
    let message = format!("hedges on {}", count(hedged.len(), "line"));
    Some(problem(document, hedged[0], "hedges", Level::Note, message))
}

fn check_skill(context: &Context, skill: &Document) -> Vec<Look> {
    let scripts = path::child(skill.dir(), "scripts");
    let mut file_count = 0;
    let mut line_count = 0;
    let mut references = Vec::new();
    for (id, file) in context.project.files_under(skill.dir()) {
        if skill.has_reference(&file.path) || path::is_within(&file.path, &scripts) {
            let text = context.project.read_text(id).unwrap_or_default();
            file_count += 1;
            line_count += text.lines().count();
            references.extend(context.document(&file.path));
        }
    }

    let mut looks = Vec::new();
    for reference in &references {
        looks.extend(check_contents(reference));
        if path::stem(&reference.path) == "routing" {
            looks.extend(check_index_rows(reference));
        }
    }
    if file_count >= LARGE_SKILL_FILES || line_count >= LARGE_SKILL_LINES {
        let lines = count(line_count, "line");
        let files = count(file_count, "file");
        let message = format!("has references and scripts of {lines} in {files}");
        looks.push(problem(skill, 1, "corpus", Level::Note, message));
    }
    looks.extend(note_restated(skill, &references));
    looks
}

/// Returns `None` for a reference that is too short to need a table of contents.
fn check_contents(reference: &Document) -> Option<Look> {
    let line_count = reference.text.lines().count();
    if line_count <= LONG_REFERENCE_LINES {
        return None;
    }
    let own_links = reference
        .links
        .iter()
        .filter(|link| link.line as usize <= HEAD_LINES && link.text.starts_with('#'));
    let title = pattern!(
        r"(?i-u)^[#*\s]+(table of )?(contents|toc|index|when to (load|use|read)|quick reference|sections|in this)"
    );
    let mut head = reference.text.lines().take(HEAD_LINES);
    if own_links.count() >= MIN_CONTENTS_LINKS || head.any(|line| title.is_match(line)) {
        return Some(Holds);
    }
    let length = count(line_count, "line");
    let message = format!("has {length}, and no contents in its first {HEAD_LINES}");
    Some(problem(reference, 1, "head", Level::Warn, message))
}

fn note_restated(skill: &Document, references: &[&Document]) -> Option<Look> {
    for (line, text) in (1..).zip(skill.text.lines()) {
        // A table may be a mirror, which is meant to be repeated.
        if text.len() < MIN_RESTATED_BYTES || text.starts_with('|') {
            continue;
        }
        if let Some(reference) = references
            .iter()
            .find(|other| other.text.contains(text.trim()))
        {
            let message = format!("repeats a line of {}", code(&reference.path));
            return Some(problem(skill, line, "restated", Level::Note, message));
        }
    }
    None
}
