//! What a command line runs, by what the packs say of its program.

use coderec_formats::shell::{self, Command, Word};
use coderec_packs::{Form, Runs, Tool};
use coderec_semantic::Graph;
use coderec_source::path;
use rustc_hash::FxHashMap;

/// Wrappers such as `sudo env uv run` are followed this far.
const MAX_WRAPPERS: usize = 8;

/// A line of prose may start with "make". A command seldom names more tasks than this.
const MAX_TASKS: usize = 4;

/// One thing that a command runs.
#[derive(Debug)]
pub enum Invocation<'c> {
    Task {
        /// The program, as [`Tasks::has`](crate::check::Tasks::has) takes it.
        runner: &'c str,
        name: &'c str,
        line: u32,
        /// Whether `name` may be a subcommand of the runner, as in `yarn install`.
        may_be_subcommand: bool,
        /// Whether `name` may be the program of a dependency, as in `pnpm run tsc`.
        may_be_dependency: bool,
    },
    /// A task that need not be in the repository, as that of `make -C vendor`.
    UnknownTask,
    /// A file that is given to an interpreter, or that is run as `./name.sh`.
    Script {
        path: &'c Word,
        arguments: &'c [Word],
    },
    /// `python -m name`.
    Module {
        name: &'c Word,
        arguments: &'c [Word],
    },
    /// `go run ./path`.
    Folder {
        path: &'c Word,
        arguments: &'c [Word],
    },
    /// `cargo run`, with the program that its options name.
    Binary {
        name: Option<&'c str>,
        arguments: &'c [Word],
    },
    /// It makes a new project, as `npm create` does.
    NewProject,
    /// A program of which the packs know nothing.
    Program {
        name: &'c Word,
        arguments: &'c [Word],
    },
}

pub struct Tools<'g> {
    by_program: FxHashMap<&'g str, &'g Tool>,
}

impl<'g> Tools<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let mut by_program = FxHashMap::default();
        for framework in &graph.frameworks {
            for tool in &framework.pack.tool {
                by_program.extend(tool.program.iter().map(|program| (program, tool)));
            }
        }
        Self { by_program }
    }

    pub(crate) fn named(&self, program: &str) -> Option<&'g Tool> {
        self.by_program.get(program).copied()
    }

    /// Whether some tool runs files with the extension of `file`.
    pub fn is_script(&self, file: &str) -> bool {
        self.by_program.values().any(|tool| runs_file(tool, file))
    }

    /// What `command` runs, seen through wrappers such as `sudo` and `uv run`. Only a runner that
    /// takes several tasks gives more than one.
    pub fn invocations<'c>(&self, command: &'c Command) -> Vec<Invocation<'c>> {
        self.of_words(&command.words, 0)
    }

    fn of_words<'c>(&self, words: &'c [Word], wrappers: usize) -> Vec<Invocation<'c>> {
        let Some((name, arguments)) = words.split_first() else {
            return Vec::new();
        };
        // By npm's convention, `npx create-x` is `npm create x`.
        if wrappers > 0 && name.text.starts_with("create-") {
            return vec![Invocation::NewProject];
        }
        if let Some(tool) = self.named(&name.text)
            && wrappers < MAX_WRAPPERS
        {
            for form in &tool.forms {
                let call = Call {
                    tool,
                    program: &name.text,
                    arguments,
                };
                if let Some(invocations) = self.by_form(&call, form, wrappers) {
                    return invocations;
                }
            }
        }
        if name.text.starts_with("./") && self.is_script(&name.text) {
            let path = name;
            return vec![Invocation::Script { path, arguments }];
        }
        vec![Invocation::Program { name, arguments }]
    }

    /// Returns `None` if the call does not have this form.
    fn by_form<'c>(
        &self,
        call: &Call<'_, 'c>,
        form: &Form,
        wrappers: usize,
    ) -> Option<Vec<Invocation<'c>>> {
        let (subcommand, rest) = call.split_at_subcommand(form)?;
        let invocation = match form.runs {
            Runs::Command => {
                let start = rest.iter().position(|word| !is_assignment(word))?;
                // The wrapper's own options are not known, nor whether they take a value.
                if is_option(&rest[start]) {
                    return None;
                }
                return Some(self.of_words(&rest[start..], wrappers + 1));
            }
            Runs::Task | Runs::Tasks | Runs::TaskOrSubcommand | Runs::SubcommandAsTask => {
                return call.tasks(form.runs, subcommand, rest);
            }
            Runs::Script | Runs::Folder | Runs::Module => {
                let (operand, arguments) = call.first_operand(rest)?;
                let own_options = &call.arguments[..call.arguments.len() - arguments.len()];
                if call.has_unchecked_option(own_options) {
                    return None;
                }
                match form.runs {
                    Runs::Script if runs_file(call.tool, &operand.text) => Invocation::Script {
                        path: operand,
                        arguments,
                    },
                    Runs::Folder if operand.text.starts_with('.') => Invocation::Folder {
                        path: operand,
                        arguments,
                    },
                    Runs::Module => Invocation::Module {
                        name: operand,
                        arguments,
                    },
                    _ => return None,
                }
            }
            Runs::Binary => {
                let (options, arguments) = split_at_double_dash(rest);
                let name = call.first_option_value(options);
                Invocation::Binary { name, arguments }
            }
            Runs::NewProject => Invocation::NewProject,
        };
        Some(vec![invocation])
    }
}

/// A tool with its arguments.
struct Call<'t, 'c> {
    tool: &'t Tool,
    program: &'c str,
    arguments: &'c [Word],
}

impl<'c> Call<'_, 'c> {
    /// How many words the option at the start of `words` takes up, with its value.
    fn option_length(&self, words: &[Word]) -> Option<usize> {
        let option = words.first().filter(|word| is_option(word))?;
        let has_value = self.tool.value_options.contains(&option.text)
            || self.tool.unchecked_options.contains(&option.text) && words.len() > 2;
        Some(if has_value { 2 } else { 1 }.min(words.len()))
    }

    /// The first word that is no option, and the words after it.
    fn first_operand(&self, mut words: &'c [Word]) -> Option<(&'c Word, &'c [Word])> {
        while let Some(length) = self.option_length(words) {
            words = &words[length..];
        }
        words.split_first()
    }

    /// The word that chooses `form`, if it needs one, and the words after that.
    fn split_at_subcommand(&self, form: &Form) -> Option<(Option<&'c Word>, &'c [Word])> {
        if form.after.is_empty() {
            return Some((None, self.arguments));
        }
        let mut words = self.arguments;
        loop {
            let (first, rest) = words.split_first()?;
            if form.after.contains(&first.text) {
                return Some((Some(first), rest));
            }
            words = &words[self.option_length(words)?..];
        }
    }

    /// The value of the first of the tool's `value_options`, in their order, that `words` has.
    fn first_option_value(&self, words: &'c [Word]) -> Option<&'c str> {
        self.tool.value_options.iter().find_map(|option| {
            words.iter().enumerate().find_map(|(index, word)| {
                match word.text.strip_prefix(option.as_str())? {
                    "" => Some(words.get(index + 1)?.text.as_str()),
                    attached => attached.strip_prefix('='),
                }
            })
        })
    }

    fn has_unchecked_option(&self, words: &[Word]) -> bool {
        words.iter().any(|word| {
            let option = word.text.split('=').next().unwrap_or_default();
            self.tool.unchecked_options.iter().any(|unchecked| {
                // A short option may have its value attached, as in `-Cdocs`.
                let is_short = !unchecked.starts_with("--");
                option == unchecked || is_short && option.starts_with(unchecked.as_str())
            })
        })
    }

    fn tasks(
        &self,
        runs: Runs,
        subcommand: Option<&'c Word>,
        mut rest: &'c [Word],
    ) -> Option<Vec<Invocation<'c>>> {
        let mut names = Vec::new();
        if runs == Runs::SubcommandAsTask {
            names.extend(subcommand);
        }
        while (names.is_empty() || runs == Runs::Tasks)
            && let Some((operand, after)) = self.first_operand(rest)
        {
            // The number of `make -j 4`, and `NAME=value`, are no tasks.
            if operand.text.parse::<u32>().is_err() && !operand.text.contains('=') {
                names.push(operand);
            }
            rest = after;
        }
        let is_prose = names.len() > MAX_TASKS || names.iter().any(|name| name.text == "sure");
        if is_prose || self.has_unchecked_option(split_at_double_dash(self.arguments).0) {
            return Some(vec![Invocation::UnknownTask]);
        }
        let task = |name: &'c Word| Invocation::Task {
            runner: self.program,
            // `just web::build` runs a recipe of the module `web`.
            name: name.text.split("::").next().unwrap_or_default(),
            line: name.line,
            may_be_subcommand: runs == Runs::TaskOrSubcommand,
            may_be_dependency: self.tool.runs_dependencies,
        };
        (!names.is_empty()).then(|| names.into_iter().map(task).collect())
    }
}

fn runs_file(tool: &Tool, file: &str) -> bool {
    let mut extensions = tool.extensions.iter();
    // A word with spaces is a script given inline, as after `bash -lc`.
    !file.contains(' ') && extensions.any(|extension| extension == path::extension(file))
}

fn is_option(word: &Word) -> bool {
    word.text.starts_with('-')
}

fn is_assignment(word: &Word) -> bool {
    let name = word.text.split_once('=').map(|(name, _)| name);
    name.is_some_and(shell::is_name)
}

/// The words before the first `--`, and those after it.
pub(crate) fn split_at_double_dash(words: &[Word]) -> (&[Word], &[Word]) {
    match words.iter().position(|word| word.text == "--") {
        Some(index) => (&words[..index], &words[index + 1..]),
        None => (words, &[]),
    }
}
