//! The flags of `hunt`, its prompts, and what it prints.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use coderec_report::hunt::{HuntFile, Status, closing_line, listing};
use coderec_rules::hunt::{Finding, SignalStatus};
use coderec_session::{Answer, HuntOptions, Hunted, Layer, Reply as Said, User};
use coderec_source::redact;
use schemars::JsonSchema;
use serde::Serialize;

use crate::args::{FindingsFormat, Gravity, Source};
use crate::console::Console;
use crate::models::ModelArgs;
use crate::replies::{EMPTY, FAILED, Reply, SUCCESS, Style, json};

#[derive(Debug, Args)]
pub struct Hunt {
    /// Files or folders, from the source root or absolute inside it [default: all]
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Only files that changed since the branch left BASE, committed or not [default: the main
    /// branch]
    #[arg(long, value_name = "BASE")]
    diff: Option<Option<String>>,
    /// The folder that gets `hunt/`, outside the root [default: where a CID would go]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write the report as stage 3 of an outer workflow, and take the scope from the reports in DIR
    #[arg(long, value_name = "DIR")]
    run_dir: Option<PathBuf>,
    /// Show what a rule suspects, and only a judge could confirm
    #[arg(long)]
    candidates: bool,
    /// Answers to the questions of an earlier hunt
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// Run the repository's test and lint commands, in a scratch copy, without asking
    #[arg(long)]
    allow_commands: bool,
    /// How long each of those may take [default: 600]
    #[arg(long, value_name = "SECONDS")]
    command_timeout: Option<u64>,
    /// Exit with 1 if a confirmed finding is at least this grave
    #[arg(long, value_name = "SEVERITY", ignore_case = true)]
    fail_on: Option<Gravity>,
    /// Open the report in your browser
    #[arg(long)]
    pub open: bool,
    /// Exit with 1 on WARN too
    #[arg(long)]
    strict: bool,
    #[arg(long, value_enum, default_value_t = FindingsFormat::Text)]
    pub format: FindingsFormat,
    #[command(flatten)]
    source: Source,
    /// Logic, async code, error handling, structure and copies
    #[arg(long, help_heading = LAYERS)]
    bugs: bool,
    /// Queries and types
    #[arg(long, help_heading = LAYERS)]
    data: bool,
    /// Work that grows faster than it must
    #[arg(long, help_heading = LAYERS)]
    perf: bool,
    /// Secrets, injection and access
    #[arg(long, help_heading = LAYERS)]
    security: bool,
    /// React and its markup
    #[arg(long, help_heading = LAYERS)]
    frontend: bool,
    /// Load this page of the running application in Chromium, which reaches no other address
    #[arg(long, value_name = "URL", help_heading = LAYERS)]
    browser: Option<String>,
    #[command(flatten)]
    pub models: ModelArgs,
}

const LAYERS: &str = "Layers (with none, all but the browser)";

/// A person at the terminal.
struct Terminal(Arc<Console>);

impl Terminal {
    /// `None` at the end of the input.
    fn ask(&self, question: &str) -> Option<String> {
        self.0.clear();
        let _ = write!(io::stderr(), "{}", redact::clean(question));
        io::stdin()
            .lines()
            .next()?
            .ok()
            .map(|it| it.trim().to_owned())
    }
}

impl User for Terminal {
    fn approves(&self, command: &str, file: &str) -> bool {
        self.ask(&format!(
            "{file} names this command:\n  {command}\nRun it, with your rights, in a scratch copy? [y/N] "
        ))
        .is_some_and(|it| it.eq_ignore_ascii_case("y"))
    }

    fn answers(&self, questions: &[&Finding]) -> Option<Vec<Answer>> {
        if self
            .ask(&format!(
                "\nThe repository does not settle {} more. Answer now? [Y/n] ",
                questions.len()
            ))?
            .eq_ignore_ascii_case("n")
        {
            return None;
        }
        let answer = |it: &&Finding| {
            let judges: String = it
                .judgements
                .iter()
                .map(|it| format!("  {}: {}\n", it.argument.model, it.argument.text))
                .collect();
            let asked = format!(
                "\n{}\n  {}  {}\n  {}\n{judges}Is it a [b]ug, [i]ntended, or [w]rong? Enter skips it. ",
                it.title,
                it.anchor()?,
                it.evidence,
                it.impact
            );
            let answer = match self.ask(&asked)?.to_lowercase().chars().next()? {
                'b' => Said::Bug,
                'i' => Said::Intended,
                'w' => Said::Wrong,
                _ => return None,
            };
            Some(Answer::new(
                it,
                answer,
                self.ask("Why? ").unwrap_or_default(),
            ))
        };
        Some(questions.iter().filter_map(answer).collect())
    }
}

#[derive(Serialize, JsonSchema)]
pub struct HuntReply<'a> {
    /// `FAIL` if a finding reaches `--fail-on`. `WARN` if any needs action, or there is a gap.
    /// `EMPTY` if no file was in scope.
    result: &'a str,
    report: String,
    #[serde(flatten)]
    file: &'a HuntFile,
}

impl Hunt {
    pub fn options(&self, style: Style, console: &Arc<Console>) -> HuntOptions {
        let layers = [
            (self.bugs, Layer::Bugs),
            (self.data, Layer::Data),
            (self.perf, Layer::Perf),
            (self.security, Layer::Security),
            (self.frontend, Layer::Frontend),
            (self.browser.is_some(), Layer::Browser),
        ];
        let is_real = !self.models.dry_run;
        let can_ask = is_real
            && style == Style::Text
            && io::stdin().is_terminal()
            && io::stderr().is_terminal();
        HuntOptions {
            source: self.source.options(),
            out: self.out.clone(),
            paths: self.paths.clone(),
            diff: self.diff.clone(),
            layers: layers
                .into_iter()
                .filter(|it| it.0)
                .map(|it| it.1)
                .collect(),
            browser: self.browser.clone().filter(|_| is_real),
            allow_commands: self.allow_commands && is_real,
            command_limit: self.command_timeout.map(Duration::from_secs),
            answers: self.answers.clone().filter(|_| is_real),
            candidates: self.candidates,
            run_dir: self.run_dir.clone(),
            user: can_ask.then(|| Arc::new(Terminal(console.clone())) as _),
        }
    }

    pub fn reply(
        &self,
        Hunted {
            report,
            file,
            sarif,
        }: &Hunted,
        style: Style,
    ) -> Reply {
        let pending = || {
            file.hunt
                .findings
                .iter()
                .filter(|it| it.is_pending() && !file.hunt.deferred.contains(&it.fingerprint))
        };
        let (result, code) = if self.fail_on.is_some_and(|least| {
            pending().any(|it| it.is_confirmed() && it.severity <= least.into())
        }) {
            ("FAIL", FAILED)
        } else if file.status == Status::Skipped {
            ("EMPTY", EMPTY)
        } else if pending().next().is_some()
            || !file.gaps.is_empty()
            || file
                .signals
                .iter()
                .any(|it| it.status == SignalStatus::Failed)
        {
            ("WARN", if self.strict { FAILED } else { SUCCESS })
        } else {
            ("PASS", SUCCESS)
        };
        let text = match style {
            _ if self.format == FindingsFormat::Sarif => json(&sarif.json),
            Style::Json => json(&HuntReply {
                result,
                report: report.to_string_lossy().into_owned(),
                file,
            }),
            Style::Quiet => format!("RESULT={result}\n"),
            Style::Text => format!(
                "{}{}\nRESULT={result}\n",
                listing(file),
                closing_line(file, report)
            ),
        };
        Reply { text, code }
    }
}
