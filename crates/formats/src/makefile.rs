//! Makefiles, as rules and includes. Nothing is expanded, and every branch of a conditional counts.

use coderec_source::text::Lines;

use crate::shell::Snippet;
use crate::{Malformed, Parsed};

/// The parser's time grows with the square of the references and quotes in one line.
const MAX_MARKS_IN_LINE: usize = 500;

#[derive(Debug, Default)]
pub struct Makefile {
    pub rules: Vec<Rule>,
    /// The commands of all recipes, without the `@`, `-` and `+` before them. Each runs in a shell
    /// of its own. Make's `$(NAME)` is written `${NAME}`, and its `$$` as `$`, so that the shell's
    /// reader understands them.
    pub commands: Vec<Snippet>,
    /// The values of its variables, written in the same way.
    pub values: Vec<Snippet>,
    pub includes: Vec<Include>,
    /// Whether it calls `$(eval ...)`, which can define any rule.
    pub has_eval: bool,
}

#[derive(Debug)]
pub struct Rule {
    /// As they are written, so perhaps with the `%` of a pattern or with a variable.
    pub targets: Vec<String>,
    pub prerequisites: Vec<String>,
    pub line: u32,
}

#[derive(Debug)]
pub struct Include {
    /// As it is written, so perhaps with a glob or a variable.
    pub path: String,
    pub line: u32,
}

pub fn parse(text: &str) -> Parsed<Makefile> {
    let text = text.trim_start_matches('\u{feff}');
    if let Some(line) = overloaded_line(text) {
        return Parsed {
            value: Makefile::default(),
            faults: vec![Malformed::at(
                line,
                "too many references and quotes in one line",
            )],
        };
    }
    let lines = Lines::new(text);
    let parsed = makefile_lossless::Makefile::parse(text);
    let tree = parsed.tree();
    let mut makefile = Makefile {
        has_eval: tree
            .variable_references()
            .any(|reference| reference.name().as_deref() == Some("eval")),
        ..Makefile::default()
    };
    for rule in tree.rules() {
        // `test: DEBUG = 1` sets a variable, and a line with no colon is a fault.
        if rule.scoped_assignment().is_none()
            && rule.operator().is_some()
            && let Some(first) = rule.target_ranges().next()
        {
            makefile.rules.push(Rule {
                targets: rule.targets().collect(),
                prerequisites: rule.prerequisites().collect(),
                line: lines.line_of(first.start().into()),
            });
        }
    }
    for recipe in tree.recipe_nodes() {
        if let Some(first) = recipe.line_ranges().next() {
            makefile.commands.push(Snippet {
                text: as_shell(recipe.shell_text().trim_start_matches(['@', '-', '+', ' '])),
                line: lines.line_of(first.start().into()),
            });
        }
    }
    for variable in tree.variable_definitions() {
        if let (Some(value), Some(range)) = (variable.raw_value(), variable.value_range()) {
            makefile.values.push(Snippet {
                text: as_shell(&value),
                line: lines.line_of(range.start().into()),
            });
        }
    }
    for include in tree.includes() {
        for (path, range) in include.paths().zip(include.path_ranges()) {
            let line = lines.line_of(range.start().into());
            makefile.includes.push(Include { path, line });
        }
    }
    let mut faults = Vec::new();
    for error in parsed.errors() {
        let line = (error.line as u32).min(lines.count());
        // People indent `$(error ...)` in a conditional, which the parser takes for a stray recipe.
        let bytes = lines.bytes_of(line, line).unwrap_or_default();
        if !text[bytes].trim_start().starts_with("$(error ") {
            let cause = format!("not valid for Make: {}", error.message);
            faults.push(Malformed::at(line, cause));
        }
    }
    Parsed {
        value: makefile,
        faults,
    }
}

/// The first line that, with those that it continues, has more marks than the parser can bear.
fn overloaded_line(text: &str) -> Option<u32> {
    let mut marks = 0;
    for (number, line) in (1..).zip(text.lines()) {
        marks += line.matches(['$', '"', '\'', '`']).count();
        if marks > MAX_MARKS_IN_LINE {
            return Some(number);
        }
        if !line.ends_with('\\') {
            marks = 0;
        }
    }
    None
}

/// Rewrites Make's references in a recipe as the shell's.
fn as_shell(recipe: &str) -> String {
    let mut shell = String::new();
    // For each open parenthesis, whether it is that of a reference.
    let mut open = Vec::new();
    let mut characters = recipe.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '$' if characters.next_if_eq(&'$').is_some() => shell.push('$'),
            '$' if characters.next_if_eq(&'(').is_some() => {
                open.push(true);
                shell.push_str("${");
            }
            // The automatic variables, such as `$<`, must not be taken for redirections.
            '$' if characters.next_if(|next| "<^+%|".contains(*next)).is_some() => {
                shell.push_str("$@");
            }
            '(' => {
                open.push(false);
                shell.push('(');
            }
            ')' if open.pop() == Some(true) => shell.push('}'),
            other => shell.push(other),
        }
    }
    shell
}

/// Whether `target`, which may be a pattern such as `docs-%`, stands for `name`.
pub fn is_match(target: &str, name: &str) -> bool {
    match target.split_once('%') {
        Some((prefix, suffix)) => name
            .strip_prefix(prefix)
            .and_then(|rest| rest.strip_suffix(suffix))
            .is_some_and(|stem| !stem.is_empty()),
        None => target == name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_may_be_wrapped_and_a_variable_holds_none() {
        let text = "\u{feff}URL := http://a\nlint \\\n  check: build\n\t@cd $(DIR) && \\\n\t  cc $< $$(pwd)\n\
            define HELP\nusage: make\nendef\nifeq ($(A),b:c)\n  export-db docs-%:\n\t-true\nendif\n\
            test: DEBUG = 1\n-include a.mk $(B)\n";
        for line_end in ["\n", "\r\n"] {
            let parsed = parse(&text.replace('\n', line_end));
            assert_eq!(parsed.faults, []);
            let makefile = parsed.value;
            let rules: Vec<_> = makefile
                .rules
                .iter()
                .map(|rule| format!("{} {}", rule.line, rule.targets.join(",")))
                .collect();
            assert_eq!(rules, ["2 lint,check", "10 export-db,docs-%"]);
            let commands: Vec<_> = makefile
                .commands
                .iter()
                .map(|command| format!("{} {}", command.line, command.text.replace('\r', "")))
                .collect();
            assert_eq!(commands, ["4 cd ${DIR} && \\\n  cc $@ $(pwd)", "11 true"]);
            let includes: Vec<_> = makefile
                .includes
                .iter()
                .map(|include| (include.line, include.path.as_str()))
                .collect();
            assert_eq!(includes, [(14, "a.mk"), (14, "$(B)")]);
            assert!(!makefile.has_eval);
        }
        assert!(
            parse("$(foreach t,a b,$(eval $(call RULE,$(t))))\n")
                .value
                .has_eval
        );
    }

    #[test]
    fn a_line_that_would_stall_the_parser_is_a_fault() {
        let parsed = parse(&format!("a:\n{}", "\"$(".repeat(20_000)));
        assert_eq!(parsed.faults[0].line, Some(2));
        assert_eq!(parse("ifndef A\n\t$(error no A)\nendif\n").faults, []);
    }

    #[test]
    fn a_pattern_needs_a_stem() {
        assert!(is_match("docs-%", "docs-html"));
        assert!(!is_match("docs-%", "docs-") && !is_match("a%a", "a"));
    }
}
