//! Dockerfiles, as stages.

use std::ops::Range;

use coderec_source::text::Lines;
use parse_dockerfile::{Instruction, Source, UnescapedString};

use crate::shell::Snippet;
use crate::{Malformed, Parsed};

/// Each part that is left out costs one more pass over the file, so the reader gives up after this
/// many.
const MAX_PASSES: usize = 64;

#[derive(Debug, Default)]
pub struct Dockerfile {
    /// Every `ARG`, inside a stage or before the first.
    pub arguments: Vec<Variable>,
    pub stages: Vec<Stage>,
}

#[derive(Debug, Default)]
pub struct Stage {
    /// An image, or the name of an earlier stage.
    pub base: String,
    pub name: Option<String>,
    /// The line of `base`.
    pub line: u32,
    pub environment: Vec<Variable>,
    /// What `COPY` takes from the build's context, and not from another stage or a heredoc.
    pub copied: Vec<Located>,
    /// The argument of each `USER`.
    pub users: Vec<String>,
    /// What each `RUN` gives to a shell. One that feeds a heredoc to a program is left out.
    pub scripts: Vec<Snippet>,
    /// Its own, or that of the stage which it starts from.
    pub entrypoint: Option<Located>,
    /// The same for `CMD`.
    pub command: Option<Located>,
}

/// A path or a command, on one line, and the line where it starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Located {
    pub text: String,
    pub line: u32,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    pub value: Option<String>,
    pub line: u32,
}

/// Reads what it can. A line that is no instruction is left out.
pub fn parse(text: &str) -> Parsed<Dockerfile> {
    // The parser would skip a byte-order mark, and count its offsets from after it.
    let text = text.trim_start_matches('\u{feff}');
    let lines = Lines::new(text);
    let mut text = text.to_owned();
    let mut faults = Vec::new();
    let mut passes = 0;
    loop {
        passes += 1;
        let mut reader = Reader {
            text: &text,
            lines: &lines,
            file: Dockerfile::default(),
            has_own_command: false,
        };
        let outcome = reader.read();
        let value = reader.file;
        let obstacle = match outcome {
            Ok(Some(heredocs)) => heredocs,
            // An empty file has no stage, which is an error with no line.
            Err(error) if error.line() > 0 => {
                let line = lines.count().min(error.line() as u32);
                faults.push(Malformed::at(line, "not an instruction of a Dockerfile"));
                lines.bytes_of(line, line).unwrap_or_default()
            }
            _ => return Parsed { value, faults },
        };
        if passes == MAX_PASSES || text[obstacle.clone()].trim().is_empty() {
            if faults.is_empty() {
                faults.push(Malformed::at(
                    lines.line_of(obstacle.start),
                    "too many heredocs",
                ));
            }
            return Parsed { value, faults };
        }
        // The parser cannot go on from the middle. Blanks in place of the obstacle keep every
        // offset as it was.
        let blanks: String = text[obstacle.clone()]
            .bytes()
            .map(|byte| if byte == b'\n' { '\n' } else { ' ' })
            .collect();
        text.replace_range(obstacle, &blanks);
    }
}

struct Reader<'t> {
    text: &'t str,
    lines: &'t Lines,
    file: Dockerfile,
    /// Whether the current stage has had a `CMD`.
    has_own_command: bool,
}

impl Reader<'_> {
    /// Stops at a `RUN` whose heredocs the parser would take for instructions, and gives its bytes.
    fn read(&mut self) -> Result<Option<Range<usize>>, parse_dockerfile::Error> {
        for instruction in parse_dockerfile::parse_iter(self.text)? {
            match instruction? {
                Instruction::Arg(arg) => self.file.arguments.extend(self.variables(&arg.arguments)),
                Instruction::From(from) => self.start_stage(&from),
                Instruction::Run(run) => {
                    if let Some(end) = self.end_of_missed_heredocs(&run) {
                        return Ok(Some(run.run.span.start..end));
                    }
                    let script = self.script(&run);
                    if let Some(stage) = self.file.stages.last_mut() {
                        stage.scripts.extend(script);
                    }
                }
                other => {
                    if let Some(mut stage) = self.file.stages.pop() {
                        self.apply(&other, &mut stage);
                        self.file.stages.push(stage);
                    }
                }
            }
        }
        Ok(None)
    }

    /// The parser knows only a heredoc that directly follows `RUN`, and so misses that of
    /// `RUN cat <<END`.
    fn end_of_missed_heredocs(&self, run: &parse_dockerfile::RunInstruction) -> Option<usize> {
        let parse_dockerfile::Command::Shell(script) = &run.arguments else {
            return None;
        };
        let mut delimiters = Vec::new();
        for (offset, mark) in script.value.match_indices("<<") {
            let word = script.value[offset + mark.len()..]
                .trim_start_matches('-')
                .split_whitespace()
                .next();
            let delimiter = word.unwrap_or_default().trim_matches(['"', '\'']);
            let starts_word = offset == 0 || script.value[..offset].ends_with(char::is_whitespace);
            if starts_word && delimiter.starts_with(|c: char| c.is_alphabetic() || c == '_') {
                delimiters.push(delimiter);
            }
        }
        if delimiters.len() <= run.here_docs.len() {
            return None;
        }
        let mut end = script.span.end;
        let mut lines = self.text[end..]
            .split_inclusive('\n')
            .inspect(|line| end += line.len());
        // Without a line that ends it, `<<` was a shift or a part of a string.
        for delimiter in delimiters {
            lines.find(|line| line.trim() == delimiter)?;
        }
        Some(end)
    }

    fn start_stage(&mut self, from: &parse_dockerfile::FromInstruction) {
        let base = from.image.value.to_string();
        let is_base = |stage: &&Stage| {
            stage
                .name
                .as_ref()
                .is_some_and(|name| name.eq_ignore_ascii_case(&base))
        };
        let earlier = self.file.stages.iter().find(is_base);
        let stage = Stage {
            name: from.as_.as_ref().map(|(_, name)| name.value.to_string()),
            line: self.lines.line_of(from.image.span.start),
            entrypoint: earlier.and_then(|stage| stage.entrypoint.clone()),
            command: earlier.and_then(|stage| stage.command.clone()),
            base,
            ..Stage::default()
        };
        self.file.stages.push(stage);
        self.has_own_command = false;
    }

    fn apply(&mut self, instruction: &Instruction, stage: &mut Stage) {
        match instruction {
            Instruction::Env(env) => stage.environment.extend(self.variables(&env.arguments)),
            Instruction::Copy(copy)
                if !copy.options.iter().any(|flag| flag.name.value == "from") =>
            {
                for source in &copy.src {
                    if let Source::Path(path) = source {
                        let line = self.lines.line_of(path.span.start);
                        stage.copied.push(Located {
                            text: path.value.to_string(),
                            line,
                        });
                    }
                }
            }
            Instruction::User(user) => stage.users.push(user.arguments.value.to_string()),
            Instruction::Cmd(cmd) => {
                stage.command = Some(self.command(&cmd.cmd.span, &cmd.arguments));
                self.has_own_command = true;
            }
            Instruction::Entrypoint(entrypoint) => {
                stage.entrypoint =
                    Some(self.command(&entrypoint.entrypoint.span, &entrypoint.arguments));
                // Docker clears the command that the stage inherited.
                if !self.has_own_command {
                    stage.command = None;
                }
            }
            _ => {}
        }
    }

    fn command(&self, keyword: &Range<usize>, command: &parse_dockerfile::Command) -> Located {
        let parts: Vec<&str> = match command {
            parse_dockerfile::Command::Exec(words) => {
                words.value.iter().map(|word| &*word.value).collect()
            }
            parse_dockerfile::Command::Shell(script) => {
                let lines = script
                    .value
                    .lines()
                    .map(|line| line.trim().trim_end_matches('\\').trim_end());
                lines
                    .filter(|line| !line.is_empty() && !line.starts_with('#'))
                    .collect()
            }
            _ => Vec::new(),
        };
        Located {
            text: parts.join(" "),
            line: self.lines.line_of(keyword.start),
        }
    }

    /// Returns `None` for `RUN ["program"]`, which starts no shell.
    fn script(&self, run: &parse_dockerfile::RunInstruction) -> Option<Snippet> {
        let parse_dockerfile::Command::Shell(script) = &run.arguments else {
            return None;
        };
        if let (true, [heredoc]) = (script.value.trim().is_empty(), &run.here_docs[..]) {
            return Some(Snippet {
                text: heredoc.value.to_string(),
                line: self.lines.line_of(heredoc.span.start),
            });
        }
        // Docker drops comments and empty lines, and the command goes on after them.
        let lines = script.value.lines().map(|line| {
            let is_dropped = line.trim().is_empty() || line.trim_start().starts_with('#');
            if is_dropped { "\\" } else { line.trim_end() }
        });
        Some(Snippet {
            text: lines.collect::<Vec<_>>().join("\n"),
            line: self.lines.line_of(script.span.start),
        })
    }

    /// Reads `A=1 B="2 3"`, or a name alone. The older form `ENV A 1` gives the name without its
    /// value.
    fn variables(&self, arguments: &UnescapedString) -> Vec<Variable> {
        let split_plainly = || {
            arguments
                .value
                .split_whitespace()
                .map(str::to_owned)
                .collect()
        };
        let words: Vec<String> = shlex::split(&arguments.value).unwrap_or_else(split_plainly);
        let mut variables = Vec::new();
        let mut offset = arguments.span.start;
        for word in &words {
            let Some((name, value)) = word.split_once('=') else {
                if variables.is_empty() {
                    return vec![Variable {
                        name: word.clone(),
                        value: None,
                        line: self.lines.line_of(offset),
                    }];
                }
                continue;
            };
            // The parser has joined the lines, so the name is looked for again in the text.
            let written = self
                .text
                .get(offset..arguments.span.end)
                .unwrap_or_default();
            if let Some(found) = written.find(&format!("{name}=")) {
                offset += found + name.len();
            }
            let line = self.lines.line_of(offset);
            variables.push(Variable {
                name: name.to_owned(),
                value: Some(value.to_owned()),
                line,
            });
        }
        variables
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn located(text: &str, line: u32) -> Located {
        Located {
            text: text.to_owned(),
            line,
        }
    }

    #[test]
    fn the_commands_of_a_run_keep_their_lines() {
        let text = "FROM a\nRUN --network=none b \\\n # c\n && d\nRUN <<E\ne\nE\nRUN [\"f\"]\n";
        let stages = parse(text).value.stages;
        let commands: Vec<_> = stages[0]
            .scripts
            .iter()
            .flat_map(|script| script.parse().value.commands)
            .map(|command| format!("{} {}", command.line, command.words[0].text))
            .collect();
        assert_eq!(commands, ["2 b", "4 d", "6 e"]);
    }

    #[test]
    fn instructions_may_be_wrapped_and_a_heredoc_holds_none() {
        let text = r#"from node:20 as build
env A=1 \
    # A comment does not end it.
    B="x C=2"
COPY package.json \
     start.sh /app/
COPY --from=other /bin/tool /bin/
CMD node server.js \
    --port 80
RUN <<END
CMD wrong
END
RUN echo $((1 << 2)) && cat <<-'ONE' > a && cat <<TWO
ONE
CMD wrong
TWO
FROM build
"#;
        let Parsed {
            value: file,
            faults,
        } = parse(text);
        assert_eq!(faults, []);
        let names: Vec<_> = file.stages[0]
            .environment
            .iter()
            .map(|variable| (&*variable.name, variable.line))
            .collect();
        assert_eq!(names, [("A", 2), ("B", 4)]);
        assert_eq!(
            file.stages[0].copied,
            [located("package.json", 5), located("start.sh", 6)]
        );
        assert_eq!(
            file.stages[1].command,
            Some(located("node server.js --port 80", 8))
        );
    }

    #[test]
    fn a_line_that_is_no_instruction_costs_only_itself() {
        let Parsed {
            value: file,
            faults,
        } = parse("FROM node\n{% if café %}\nCMD [\"node\", \\\n \"a.js\"]\n");
        assert_eq!(
            faults,
            [Malformed::at(2, "not an instruction of a Dockerfile")]
        );
        assert_eq!(file.stages[0].command, Some(located("node a.js", 3)));
        assert_eq!(parse("").faults, []);
    }
}
