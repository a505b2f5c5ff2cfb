//! Parses a script, and recovers as much as possible if oxc gives up on it.

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::SourceType;

use crate::Dialect;

/// Words with which a top-level statement usually starts.
const OPENERS: [&str; 14] = [
    "import ",
    "export ",
    "function ",
    "async ",
    "class ",
    "const ",
    "let ",
    "var ",
    "type ",
    "interface ",
    "enum ",
    "declare ",
    "module.",
    "exports.",
];

/// Returns the program and the offsets of its syntax errors. Its spans are valid for `text`.
pub(super) fn parse<'a>(
    allocator: &'a Allocator,
    text: &'a str,
    dialect: Dialect,
) -> (Program<'a>, Vec<u32>) {
    let grammar = match dialect {
        Dialect::TypeScript => SourceType::ts(),
        Dialect::Tsx => SourceType::tsx(),
        Dialect::Declarations => SourceType::d_ts(),
        _ => SourceType::unambiguous().with_jsx(true),
    };
    let first = attempt(allocator, text, grammar);
    let labels = first
        .diagnostics
        .iter()
        .map(|error| error.labels.iter().next().map_or(0, |label| label.offset()));
    let errors: Vec<u32> = labels.collect();
    if !first.panicked {
        return (first.program, errors);
    }
    // Flow's annotations are mostly valid TypeScript.
    let grammar = if dialect == Dialect::JavaScript {
        SourceType::tsx()
    } else {
        grammar
    };
    if dialect == Dialect::JavaScript {
        let typed = attempt(allocator, text, grammar);
        if !typed.panicked {
            return (
                typed.program,
                if first.is_flow_language {
                    Vec::new()
                } else {
                    errors
                },
            );
        }
    }
    let mended = allocator.alloc_str(&without_broken_statements(text, grammar));
    (attempt(allocator, mended, grammar).program, errors)
}

fn attempt<'a>(allocator: &'a Allocator, text: &'a str, grammar: SourceType) -> ParserReturn<'a> {
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..ParseOptions::default()
    };
    Parser::new(allocator, text, grammar)
        .with_options(options)
        .parse()
}

/// Blanks out each top-level statement of `text` that does not parse on its own.
fn without_broken_statements(text: &str, grammar: SourceType) -> String {
    let line_starts = text.match_indices('\n').map(|(at, _)| at + 1);
    let cuts =
        line_starts.filter(|&at| OPENERS.iter().any(|opener| text[at..].starts_with(opener)));
    let mut scratch = Allocator::default();
    let mut mended = String::with_capacity(text.len());
    for end in cuts.chain([text.len()]) {
        let statement = &text[mended.len()..end];
        let mut parses = |part: &str| {
            scratch.reset();
            !attempt(&scratch, part, grammar).panicked
        };
        // If broken code follows an import and starts with none of the openers, keep the import's
        // line.
        let first_line = statement.split_inclusive('\n').next().unwrap_or_default();
        let kept = [statement, first_line]
            .into_iter()
            .find(|part| parses(part))
            .unwrap_or_default();
        mended.push_str(kept);
        mended.extend(
            statement[kept.len()..]
                .bytes()
                .map(|byte| if byte == b'\n' { '\n' } else { ' ' }),
        );
    }
    mended
}
