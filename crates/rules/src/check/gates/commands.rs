//! A command in a document can be run.

use std::sync::{Arc, Mutex, PoisonError};

use coderec_semantic::FileId;
use rustc_hash::FxHashMap;

use super::prelude::*;
use crate::check::Tasks;
use crate::check::programs::{self, Flags};

pub(crate) const RULE: Rule = Rule::gate("commands", 2, look)
    .finds(
        "A documented command names a script, a package script, a Make target or a just recipe \
         that exists, with flags that its parser declares: argparse, click, commander, clap, \
         cobra or Go's `flag`.",
    )
    .spares(
        "Programs from outside, parsers that take unknown flags, and commands that may be for the \
         reader's own project.",
    );

const INTERPRETERS: [&str; 13] = [
    "python", "python3", "py", "node", "tsx", "ts-node", "bash", "sh", "zsh", "ruby", "php",
    "perl", "pwsh",
];

/// Each command of a document as its words, with its line.
fn commands(document: &Document) -> Vec<(u32, Vec<String>)> {
    let mut lines: Vec<(u32, String)> = Vec::new();
    let is_shell = |language: &str| {
        [
            "",
            "sh",
            "bash",
            "zsh",
            "shell",
            "console",
            "shell-session",
            "sh-session",
            "terminal",
            "powershell",
        ]
        .contains(&language)
    };
    for block in document.blocks.iter().filter(|it| is_shell(&it.language)) {
        let has_prompts = block.text.lines().any(|it| it.starts_with("$ "));
        let mut goes_on = false;
        for (number, line) in (block.line..).zip(block.text.lines().map(str::trim)) {
            match lines.last_mut().filter(|_| goes_on) {
                Some(last) => last.1 += &format!(" {}", line.trim_end_matches('\\')),
                None if has_prompts && !line.starts_with("$ ") => continue,
                None => lines.push((
                    number,
                    line.trim_start_matches("$ ")
                        .trim_end_matches('\\')
                        .to_owned(),
                )),
            }
            goes_on = line.ends_with('\\');
        }
    }
    let inline = document.spans.iter().filter(|it| {
        it.text.contains(' ')
            && !pattern!(
                r"(?i-u)\be\.g\b|\b(example|such as|like|not|no|never|instead|was|removed)\b"
            )
            .is_match(document.words(it))
    });
    lines.extend(inline.map(|it| (it.line, it.text.clone())));
    let mut all = Vec::new();
    for (line, text) in lines {
        // A placeholder is one word, and no redirection.
        let words =
            shlex::split(&pattern!(r"<[\w .|/-]+>").replace_all(&text, "<>")).unwrap_or_default();
        let parts = words.split_inclusive(|it| {
            it.ends_with(';') || ["&&", "||", "|", "&"].contains(&it.as_str())
        });
        let plain = parts.map(|it| {
            it.iter()
                .map(|it| it.trim_end_matches(';').to_owned())
                .take_while(|it| it == "<>" || !pattern!(r"^[0-9]?[<>|&]").is_match(it))
                .collect::<Vec<_>>()
        });
        all.extend(plain.filter(|it| !it.is_empty()).map(|it| (line, it)));
    }
    all
}

struct Checker<'c> {
    context: &'c Context<'c>,
    tasks: Tasks,
    programs: FxHashMap<String, FileId>,
    flags: Mutex<FxHashMap<FileId, Arc<Flags>>>,
}

/// A command in its document.
struct Command<'d> {
    document: &'d Document,
    line: u32,
    /// Whether it may be for another project than this.
    is_foreign: bool,
}

impl Checker<'_> {
    fn flags(&self, command: &Command, name: &str, entry: FileId, words: &[String]) -> Vec<Look> {
        let given = words.iter().take_while(|it| *it != "--").filter_map(|it| {
            pattern!(r"^\[?(--?[A-Za-z][\w-]*)(?:[=\]]|$)")
                .captures(it)?
                .get(1)
        });
        let look = |flag: &str| {
            let flags = self
                .flags
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(entry)
                .or_insert_with(|| Flags::of(self.context.graph, entry).into())
                .clone();
            match flags.has(flag) {
                Some(true) => Holds,
                None => Unchecked("a flag whose parser cannot be read in full"),
                Some(false) => {
                    let message = format!(
                        "gives {} the flag {}, which its parser does not declare",
                        code(name),
                        code(flag)
                    );
                    let hint = flags
                        .nearest(flag)
                        .map(|it| format!("It has {}.", code(it)))
                        .unwrap_or_default();
                    Wrong(
                        Diagnostic::in_document(
                            &command.document.path,
                            command.line,
                            Kind::Flag,
                            &format!("{name} {flag}"),
                            message,
                        )
                        .detail(hint),
                    )
                }
            }
        };
        given.map(|it| look(it.as_str())).collect()
    }

    fn task(&self, command: &Command, runner: &str, name: &str) -> Look {
        // These also run the programs of dependencies.
        let is_program = ["pnpm", "yarn", "bun"].contains(&runner)
            && self
                .context
                .graph
                .packages
                .dependencies
                .iter()
                .any(|it| it.name.contains(name));
        match self.tasks.has(runner, name) {
            Some((true, _)) => Holds,
            _ if is_placeholder(name) || !pattern!(r"^[a-z][\w:-]*\w$").is_match(name) => {
                Unchecked("an example")
            }
            None => Unchecked("a task whose runner cannot be read in full"),
            Some(_) if command.is_foreign || is_program => {
                Unchecked("a command that may be for another project")
            }
            Some((_, place)) => Wrong(Diagnostic::in_document(
                &command.document.path,
                command.line,
                Kind::Script,
                name,
                format!("runs {}, which no {place} defines", code(name)),
            )),
        }
    }

    fn script(&self, command: &Command, written: &str, words: &[String]) -> Vec<Look> {
        let context = self.context;
        let document = command.document;
        let paths = &self.context.paths;
        // A skill may start a path with a variable for its own folder.
        let written =
            &*pattern!(r"^\$\{?\w*(?:SKILL|PLUGIN)\w*\}?/|^\{baseDir\}/").replace(written, "");
        let targets = context.targets(document, written);
        let skill = context.skill_of(&document.path);
        let near = targets.iter().find_map(|it| context.project.id(it));
        let mut elsewhere = paths
            .ending_in(written)
            .filter(|it| skill.is_none_or(|dir| path::is_within(it, dir)))
            .filter_map(|it| context.project.id(it));
        match (near, elsewhere.next(), elsewhere.next()) {
            (Some(file), ..) | (_, Some(file), None) => {
                return [Holds]
                    .into_iter()
                    .chain(self.flags(command, written, file, words))
                    .collect();
            }
            _ if targets.iter().any(|it| paths.exists(it))
                || paths.ending_in(written).next().is_some() =>
            {
                return vec![Holds];
            }
            _ => {}
        }
        let has_folder = written.trim_start_matches("./").contains('/');
        let is_own = |it: &String| {
            skill.is_none_or(|dir| path::is_within(it, dir))
                && context.project.listing().has_folder(path::parent(it))
        };
        let is_generic = pattern!(
            r"^(app|main|script|test|server|index|run|demo|hello|client|install|setup)[._-]"
        )
        .is_match(path::name(written));
        // A script that the document names once more may be one that it tells the reader to write
        // or to fetch.
        let is_introduced = document.text.lines().any(|it| {
            it.contains(path::name(written))
                && pattern!(r"(?i-u)\b(create|save|write|curl|wget|download|cat|touch|chmod|cp|named|called)\b")
                    .is_match(it)
        });
        let is_sure = targets.iter().any(|it| paths.departure(it).is_some()) && !command.is_foreign
            || !is_introduced
                && if has_folder {
                    targets.iter().any(is_own) && (!command.is_foreign || skill.is_some())
                } else {
                    !command.is_foreign && !is_generic
                };
        vec![if is_placeholder(written) {
            Unchecked("an example")
        } else if targets.is_empty() || !targets.iter().all(|it| paths.is_absent(it)) {
            Unchecked("a file that a build or the reader makes")
        } else if !is_sure {
            Unchecked("a command that may be for another project")
        } else {
            Wrong(
                Diagnostic::in_document(
                    &document.path,
                    command.line,
                    Kind::Script,
                    written,
                    format!("runs {}, which does not exist", code(written)),
                )
                .detail(paths.whereabouts(&targets)),
            )
        }]
    }

    fn command(&self, command: &Command, words: &[String]) -> Vec<Look> {
        let texts: Vec<&str> = words.iter().map(String::as_str).collect();
        let plain = |from: usize| {
            words[from..]
                .iter()
                .position(|it| !it.starts_with('-') && !it.contains('='))
                .map(|at| from + at)
        };
        let is_script =
            |word: &str| pattern!(r"\.(py|sh|bash|[mc]?[jt]s|rb|php|pl|ps1)$").is_match(word);
        match texts[..] {
            [first, _, ..]
                if ["sudo", "env", "time", "npx"].contains(&first)
                    || pattern!(r"^[A-Z_]+=").is_match(first) =>
            {
                self.command(command, &words[1..])
            }
            ["uv" | "poetry" | "pipenv" | "pdm", "run", _, ..] | ["bundle", "exec", _, ..] => {
                self.command(command, &words[2..])
            }
            _ if texts.contains(&"--if-present") => Vec::new(),
            ["bun", "run", file, ..] if is_script(file) => self.script(command, file, &words[3..]),
            [
                runner @ ("npm" | "pnpm" | "yarn" | "bun" | "composer"),
                "run" | "run-script",
                name,
                ..,
            ] => {
                vec![self.task(command, runner, name)]
            }
            ["npm", "test", ..] => vec![self.task(command, "npm", "test")],
            [runner @ ("pnpm" | "yarn" | "composer"), name, ..]
                if name.contains(':') || self.tasks.has(runner, name).is_some_and(|it| it.0) =>
            {
                vec![self.task(command, runner, name)]
            }
            ["make", ..]
                if texts.iter().any(|it| ["-C", "-f", "sure"].contains(it)) || words.len() > 5 =>
            {
                vec![Unchecked("a task whose runner cannot be read in full")]
            }
            ["make", ..] => texts[1..]
                .iter()
                .filter(|it| it.starts_with(char::is_alphabetic) && !it.contains('='))
                .map(|it| self.task(command, "make", it))
                .collect(),
            ["just", name, ..] if !name.starts_with('-') => {
                vec![self.task(command, "just", name.split("::").next().unwrap_or(name))]
            }
            ["python" | "python3", "-m", module, ..] => {
                let name = module.replace('.', "/");
                let entry = ["/__main__.py", ".py"]
                    .iter()
                    .flat_map(|end| ["", "src/"].map(|dir| format!("{dir}{name}{end}")))
                    .find_map(|it| self.context.project.id(&it));
                entry
                    .map(|it| self.flags(command, module, it, &words[3..]))
                    .unwrap_or_default()
            }
            ["cargo", "run", ..] => {
                let at = texts
                    .iter()
                    .position(|it| *it == "--")
                    .unwrap_or(texts.len() - 1);
                let named = texts[..at]
                    .windows(2)
                    .find(|it| ["--bin", "-p", "--package", "--example"].contains(&it[0]))
                    .map(|it| it[1]);
                let mut rust = self.programs.iter().filter(|(name, file)| {
                    self.context.project[**file].path.ends_with(".rs")
                        && named.is_none_or(|it| it == *name)
                });
                rust.next()
                    .filter(|_| rust.next().is_none())
                    .map(|(name, file)| self.flags(command, name, *file, &words[at + 1..]))
                    .unwrap_or_default()
            }
            ["go", "run", place, ..] if place.starts_with('.') || place.ends_with(".go") => self
                .script(
                    command,
                    &if place.ends_with(".go") {
                        place.to_owned()
                    } else {
                        format!("{}/main.go", place.trim_end_matches('/'))
                    },
                    &words[3..],
                ),
            [first, ..]
                if INTERPRETERS.contains(&first)
                    && !texts
                        .iter()
                        .take(2)
                        .any(|it| ["-c", "-e", "-m"].contains(it)) =>
            {
                plain(1)
                    .filter(|at| is_script(texts[*at]))
                    .map(|at| self.script(command, texts[at], &words[at + 1..]))
                    .unwrap_or_default()
            }
            [first, ..]
                if let Some(entry) = self
                    .programs
                    .get(path::name(first))
                    .filter(|_| !first.contains("://")) =>
            {
                self.flags(command, path::name(first), *entry, &words[1..])
            }
            [first, ..]
                if first.starts_with("./")
                    && (is_script(first)
                        || first.matches('/').count() > 1 && !path::name(first).contains('.'))
                    && (words.len() > 1 || is_script(first)) =>
            {
                self.script(command, first, &words[1..])
            }
            [first, _, ..] if is_script(first) => self
                .script(command, first, &words[1..])
                .into_iter()
                .filter(|it| !matches!(it, Wrong(it) if matches!(it.detail, crate::diagnostic::Detail::Document(Kind::Script))))
                .collect(),
            _ => Vec::new(),
        }
    }
}

fn look(context: &Context) -> Vec<Look> {
    let checker = Checker {
        context,
        tasks: Tasks::of(context.graph),
        programs: programs::entries(context.graph),
        flags: Mutex::default(),
    };
    context.each(|document| {
        let is_guide = context.is_guide(document)
            && !pattern!(r"(^|/)(examples?|docs?)/").is_match(&document.path)
            || pattern!(r"(?i-u)contribut|develop").is_match(&document.path);
        let is_elsewhere =
            pattern!(r"(npm|yarn|pnpm|bun) (create|init)\b|npx create").is_match(&document.text);
        let looks = commands(document).into_iter().flat_map(|(line, words)| {
            checker.command(
                &Command {
                    document,
                    line,
                    is_foreign: is_elsewhere || !is_guide,
                },
                &words,
            )
        });
        looks.map(|look| context.excused(document, look)).collect()
    })
}
