//! A command in a document can be run.

mod declarations;
mod flags;
mod programs;
mod scripts;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use coderec_formats::shell::{self, Command, Word};
use coderec_semantic::{Ecosystem, FileId};
use rustc_hash::FxHashMap;

use self::flags::Flags;
use self::programs::Program;
use super::prelude::*;
use crate::check::tools::split_at_double_dash;
use crate::check::{Invocation, Tasks, Tools};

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

const UNLISTED_TASK: Look = Unchecked("a task whose runner cannot be read in full");
const FOREIGN_COMMAND: Look = Unchecked("a command that may be for another project");

fn look(context: &Context) -> Vec<Look> {
    let checker = Checker {
        context,
        tools: Tools::of(context.graph),
        tasks: Tasks::of(context.graph),
        programs: programs::by_name(context.graph),
        flags: Mutex::default(),
    };
    context.each_unless_excused(|document| checker.document(document))
}

struct Checker<'c> {
    context: &'c Context<'c>,
    tools: Tools<'c>,
    tasks: Tasks<'c>,
    programs: FxHashMap<String, Program>,
    /// By the file in which a program starts. Each is read when a flag is first given to it.
    flags: Mutex<FxHashMap<FileId, Arc<OnceLock<Flags>>>>,
}

/// Where a command is written.
struct Place<'d> {
    document: &'d Document,
    /// Where earlier `cd` commands of its block have led. Empty if nowhere, or if that is unknown.
    directory: &'d str,
    /// Whether it may be for another project than this one.
    is_foreign: bool,
}

/// Whether a document's commands are for those who work on this repository.
fn is_for_contributors(document: &Document) -> bool {
    let file = document.path.to_lowercase();
    let mut folders = document.dir().split('/');
    let is_for_users = folders.any(|name| matches!(name, "doc" | "docs" | "example" | "examples"));
    document.traits.is_guide && !is_for_users
        || file.contains("contribut")
        || file.contains("develop")
}

/// Whether the words around a code span say that it is not to be run as it stands.
fn is_disclaimed(prose: &str) -> bool {
    pattern!(r"(?i-u)\be\.g\b|\b(example|such as|like|not|no|never|instead|was|removed)\b")
        .is_match(prose)
}

/// Whether `name` has the shape of a task, and not that of a variable or of a file.
fn is_task_name(name: &str) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    name.len() > 1
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.ends_with(is_word)
        && name.chars().all(|c| is_word(c) || c == ':' || c == '-')
}

/// The flag in an argument such as `--port=80` or `[--dry-run]`.
fn flag_in(argument: &str) -> Option<&str> {
    let flag = argument.trim_start_matches('[').split(['=', ']']).next()?;
    let name = flag.strip_prefix("--").or(flag.strip_prefix('-'))?;
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    is_name.then_some(flag)
}

impl Checker<'_> {
    fn document(&self, document: &Document) -> Vec<Look> {
        let mut commands: Vec<(Command, Option<&Inline>)> = Vec::new();
        for block in &document.code_blocks {
            if block.language.is_empty() || shell::is_language(&block.language) {
                let script = shell::parse_example(&block.text, block.line);
                commands.extend(script.commands.into_iter().map(|command| (command, None)));
            }
        }
        for span in document.body_spans().filter(|span| span.text.contains(' ')) {
            let script = shell::parse_example(&span.text, span.line);
            commands.extend(
                script
                    .commands
                    .into_iter()
                    .map(|command| (command, Some(span))),
            );
        }
        let invocations: Vec<Vec<Invocation>> = commands
            .iter()
            .map(|(command, _)| self.tools.invocations(command))
            .collect();
        let makes_project = invocations
            .iter()
            .flatten()
            .any(|invocation| matches!(invocation, Invocation::NewProject));
        let is_foreign = makes_project || !is_for_contributors(document);

        let mut looks = Vec::new();
        for ((command, span), invocations) in commands.iter().zip(invocations) {
            let place = Place {
                document,
                directory: command.directory.as_deref().unwrap_or_default(),
                is_foreign,
            };
            let found: Vec<Look> = invocations
                .into_iter()
                .flat_map(|invocation| self.invocation(&place, invocation))
                .collect();
            let is_disclaimed = |span: &Inline| is_disclaimed(&document.prose(&span.block));
            if !found.is_empty() && !span.is_some_and(is_disclaimed) {
                looks.extend(found);
            }
        }
        looks
    }

    fn invocation(&self, place: &Place, invocation: Invocation) -> Vec<Look> {
        match invocation {
            Invocation::Task {
                runner,
                name,
                line,
                may_be_subcommand,
                may_be_dependency,
            } => {
                let defined = self.tasks.has(runner, name);
                // No runner has a subcommand with a colon.
                if may_be_subcommand && !name.contains(':') && !matches!(defined, Some((true, _))) {
                    return Vec::new();
                }
                vec![self.task(place, name, line, defined, may_be_dependency)]
            }
            Invocation::UnknownTask => vec![UNLISTED_TASK],
            Invocation::Script { path, arguments } => self.script(place, path, arguments),
            Invocation::Folder { path, arguments } => self.folder(place, path, arguments),
            Invocation::Module { name, arguments } => {
                let project = self.context.project;
                match programs::module_file(project, "", &name.text, "__main__.py") {
                    Some(entry) => self.flags(place, &name.text, entry, arguments),
                    None => Vec::new(),
                }
            }
            Invocation::Binary { name, arguments } => {
                let mut binaries = self.programs.iter().filter(|(own_name, program)| {
                    program.ecosystem == Ecosystem::Cargo
                        && name.is_none_or(|name| name == *own_name)
                });
                match (binaries.next(), binaries.next()) {
                    (Some((name, only)), None) => self.flags(place, name, only.entry, arguments),
                    _ => Vec::new(),
                }
            }
            Invocation::Program { name, arguments } => self.program(place, name, arguments),
            Invocation::NewProject => Vec::new(),
        }
    }

    fn program(&self, place: &Place, program: &Word, arguments: &[Word]) -> Vec<Look> {
        let written = &program.text;
        let name = path::name(written);
        if arguments.is_empty() || written.contains("://") {
            return Vec::new();
        }
        if let Some(own) = self.programs.get(name) {
            return self.flags(place, name, own.entry, arguments);
        }
        // `./bin/setup` is a script, where `./server` is more often what a build has made.
        let is_in_folder = written
            .strip_prefix("./")
            .is_some_and(|rest| rest.contains('/'));
        if is_in_folder && !name.contains('.') {
            return self.script(place, program, arguments);
        }
        if !self.tools.is_script(written) {
            return Vec::new();
        }
        // A line that starts with a file's name may be a listing, so the file need not exist.
        let mut looks = self.script(place, program, arguments);
        if matches!(looks[..], [Wrong(_)]) {
            looks.clear();
        }
        looks
    }

    fn task(
        &self,
        place: &Place,
        name: &str,
        line: u32,
        defined: Option<(bool, &str)>,
        may_be_dependency: bool,
    ) -> Look {
        let mut dependencies = self.context.graph.packages.dependencies.iter();
        match defined {
            Some((true, _)) => Holds,
            _ if !is_task_name(name) || is_placeholder(name) => Unchecked("an example"),
            None => UNLISTED_TASK,
            _ if place.is_foreign => FOREIGN_COMMAND,
            _ if may_be_dependency && dependencies.any(|package| package.name.contains(name)) => {
                FOREIGN_COMMAND
            }
            Some((false, task_file)) => {
                let message = format!("runs {}, which no {task_file} defines", code(name));
                Wrong(place.document.problem(line, Kind::Script, name, message))
            }
        }
    }

    /// Checks each flag among `arguments` against the program `name`, which starts in `entry`.
    fn flags(&self, place: &Place, name: &str, entry: FileId, arguments: &[Word]) -> Vec<Look> {
        let mut looks = Vec::new();
        for argument in split_at_double_dash(arguments).0 {
            let Some(flag) = flag_in(&argument.text) else {
                continue;
            };
            let cell = self.flags_cell(entry);
            let flags = cell.get_or_init(|| Flags::of(self.context.graph, entry));
            looks.push(match flags.has(flag) {
                Some(true) => Holds,
                None => Unchecked("a flag whose parser cannot be read in full"),
                Some(false) => {
                    let subject = format!("{name} {flag}");
                    let message = format!(
                        "gives {} the flag {}, which its parser does not declare",
                        code(name),
                        code(flag)
                    );
                    let hint = match flags.nearest(flag) {
                        Some(nearest) => format!("It has {}.", code(nearest)),
                        None => String::new(),
                    };
                    let problem =
                        place
                            .document
                            .problem(argument.line, Kind::Flag, &subject, message);
                    Wrong(problem.detail(hint))
                }
            });
        }
        looks
    }

    /// The lock is held only to find the cell, so that reading one program keeps no other waiting.
    fn flags_cell(&self, entry: FileId) -> Arc<OnceLock<Flags>> {
        let mut cells = self.flags.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(cells.entry(entry).or_default())
    }
}
