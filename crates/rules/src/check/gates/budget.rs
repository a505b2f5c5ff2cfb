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

const ROW: [usize; 2] = [250, 400];
const LONG_REFERENCE: usize = 100;
const HEAD: usize = 40;
const CORPUS: (usize, usize) = (110, 26_000);

fn problem(document: &Document, line: u32, subject: &str, level: Level, message: String) -> Look {
    Wrong(Diagnostic::in_document(&document.path, line, Kind::Size, subject, message).level(level))
}

/// The document, and those that are loaded with it.
fn with_imports<'c>(context: &'c Context, document: &'c Document) -> Vec<&'c Document> {
    let mut all = vec![document];
    let mut done = 0;
    while let Some(&next) = all.get(done).filter(|_| !document.is_skill()) {
        done += 1;
        let imports = pattern!(r"(?:^|\s)@([\w./-]+\.md)")
            .captures_iter(&next.text)
            .filter_map(|it| context.document(&path::join(next.dir(), &it[1])?));
        for import in imports {
            all.extend((!all.iter().any(|it| it.path == import.path)).then_some(import));
        }
    }
    all
}

fn size(context: &Context, document: &Document) -> [Look; 2] {
    let all = with_imports(context, document);
    let limits = &context.graph.policy.thresholds;
    let lines = all.iter().map(|it| it.text.lines().count()).sum();
    // The tokenizer is slow on one long run, and no text that size could pass.
    let tokens = |text: &str| {
        if text.len() > 1 << 20 {
            text.len() / 4
        } else {
            tiktoken_rs::cl100k_base_singleton()
                .encode_ordinary(text)
                .len()
        }
    };
    let bytes: usize = all.iter().map(|it| it.text.len()).sum();
    // A token has at least one byte, so a short file needs no count.
    let tokens = if bytes <= limits.budget_tokens[0] {
        0
    } else {
        all.iter().map(|it| tokens(&it.text)).sum()
    };
    let imported = if all.len() > 1 {
        " with what it imports"
    } else {
        ""
    };
    [
        (lines, "line", limits.budget_lines),
        (tokens, "token", limits.budget_tokens),
    ]
    .map(|(size, unit, [soft, hard])| {
        let over = |level, which: &str, limit| {
            problem(
                document,
                1,
                unit,
                level,
                format!(
                    "has {}{imported}, over the {which} limit of {}",
                    count(size, unit),
                    thousands(limit)
                ),
            )
        };
        if size > hard {
            over(Level::Fail, "hard", hard)
        } else if size > soft {
            over(Level::Warn, "soft", soft)
        } else {
            Holds
        }
    })
}

fn index_rows(document: &Document) -> impl Iterator<Item = Look> {
    let rows = document
        .listings
        .iter()
        .filter(|it| it.head.is_some())
        .flat_map(|it| &it.rows);
    rows.filter(|it| pattern!(r"[\w-]\.(md|py|js|sh)\b").is_match(&document.text[it.bytes.clone()]))
        .map(|row| {
            let longest = row
                .cells
                .iter()
                .map(|it| {
                    pattern!(r"\]\([^()]*\)")
                        .replace_all(it, "")
                        .chars()
                        .count()
                })
                .max()
                .unwrap_or(0);
            let limit = ROW.iter().rfind(|it| longest > **it);
            limit.map_or(Holds, |limit| {
                problem(
                    document,
                    row.line,
                    "row",
                    Level::Warn,
                    format!(
                        "has a row of an index with {}, over {limit}",
                        count(longest, "character")
                    ),
                )
            })
        })
}

fn head(reference: &Document) -> Option<Look> {
    let lines = Some(reference.text.lines().count()).filter(|it| *it > LONG_REFERENCE)?;
    let is_early = |it: &&Piece| it.line as usize <= HEAD;
    let is_navigable = reference.links.iter().filter(is_early).filter(|it| it.text.starts_with('#')).count() > 2
        || reference.text.lines().take(HEAD).any(|it| pattern!(r"(?i-u)^[#*\s]+(table of )?(contents|toc|index|when to (load|use|read)|quick reference|sections|in this)").is_match(it));
    Some(if is_navigable {
        Holds
    } else {
        problem(
            reference,
            1,
            "head",
            Level::Warn,
            format!(
                "has {}, and no contents in its first {HEAD}",
                count(lines, "line")
            ),
        )
    })
}

fn of_skill(context: &Context, skill: &Document) -> Vec<Look> {
    let files = context
        .project
        .files_under(skill.dir())
        .map(|it| it.1)
        .filter(|it| {
            path::below(&it.path, skill.dir())
                .is_some_and(|it| pattern!(r"^(references?/.*\.md$|scripts/)").is_match(it))
        });
    let lines: Vec<usize> = files
        .clone()
        .map(|it| {
            context
                .project
                .tree()
                .read_text(&it.path)
                .map_or(0, |it| it.lines().count())
        })
        .collect();
    let references: Vec<&Document> = files.filter_map(|it| context.document(&it.path)).collect();
    let mut looks: Vec<Look> = references.iter().filter_map(|it| head(it)).collect();
    looks.extend(
        references
            .iter()
            .filter(|it| path::stem(&it.path) == "routing")
            .flat_map(|it| index_rows(it)),
    );
    let number = lines.len();
    let total = lines.iter().sum();
    if number >= CORPUS.0 || total >= CORPUS.1 {
        looks.push(problem(
            skill,
            1,
            "corpus",
            Level::Note,
            format!(
                "has references and scripts of {} in {}",
                count(total, "line"),
                count(number, "file")
            ),
        ));
    }
    let restated = (1..)
        .zip(skill.text.lines())
        .filter(|(_, it)| it.len() > 100 && !it.starts_with('|'))
        .find_map(|(line, text)| {
            Some((
                line,
                references.iter().find(|it| it.text.contains(text.trim()))?,
            ))
        });
    looks.extend(restated.map(|(line, it)| {
        problem(
            skill,
            line,
            "restated",
            Level::Note,
            format!("repeats a line of {}", code(&it.path)),
        )
    }));
    looks
}

fn look(context: &Context) -> Vec<Look> {
    context.each(|document| {
        if ![
            "SKILL.md",
            "AGENTS.md",
            "CLAUDE.md",
            "GEMINI.md",
            "copilot-instructions.md",
        ]
        .contains(&path::name(&document.path))
        {
            return Vec::new();
        }
        let hedges = pattern!(
            r"(?i-u)\b(probably|perhaps|maybe|hopefully|might want to|if possible|should work)\b"
        );
        let hedged: Vec<u32> = (1..)
            .zip(document.text.lines())
            .filter(|it| hedges.is_match(it.1))
            .map(|it| it.0)
            .collect();
        let note = (hedged.len() > 2).then(|| {
            problem(
                document,
                hedged[0],
                "hedges",
                Level::Note,
                format!("hedges on {}", count(hedged.len(), "line")),
            )
        });
        let own = if document.is_skill() {
            of_skill(context, document)
        } else {
            Vec::new()
        };
        size(context, document)
            .into_iter()
            .chain(index_rows(document))
            .chain(note)
            .chain(own)
            .collect()
    })
}
