//! The flags of `hunt`, its prompts, and what it prints.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use coderec_report::hunt::{HuntFile, listing};
use coderec_rules::hunt::Finding;
use coderec_session::{Answer, HuntOptions, Hunted, Layer, Reply as UserReply, User};
use coderec_source::{Redacted, redact};
use schemars::JsonSchema;
use serde::Serialize;

use crate::args::{FindingsFormat, Gravity, Source};
use crate::console::Console;
use crate::models::ModelArgs;
use crate::replies::{Reply, Style};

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
        let line = io::stdin().lines().next()?.ok()?;
        Some(line.trim().to_owned())
    }

    /// `None` if the user skips it.
    fn ask_about(&self, finding: &Finding) -> Option<Answer> {
        let mut question = format!(
            "\n{}\n  {}  {}\n  {}\n",
            finding.title,
            finding.anchor()?,
            finding.evidence,
            finding.impact
        );
        for judgement in &finding.judgements {
            question += &format!(
                "  {}: {}\n",
                judgement.argument.model, judgement.argument.text
            );
        }
        question += "Is it a [b]ug, [i]ntended, or [w]rong? Enter skips it. ";
        let reply = match self.ask(&question)?.to_lowercase().chars().next()? {
            'b' => UserReply::Bug,
            'i' => UserReply::Intended,
            'w' => UserReply::Wrong,
            _ => return None,
        };
        let why = self.ask("Why? ").unwrap_or_default();
        Some(Answer::new(finding, reply, why))
    }
}

impl User for Terminal {
    fn approves(&self, command: &str, file: &str) -> bool {
        let reply = self.ask(&format!(
            "{file} names this command:\n  {command}\n\
             Run it, with your rights, in a scratch copy? [y/N] "
        ));
        reply.is_some_and(|reply| reply.eq_ignore_ascii_case("y"))
    }

    fn answers(&self, questions: &[&Finding]) -> Option<Vec<Answer>> {
        let reply = self.ask(&format!(
            "\nThe repository does not settle {} more. Answer now? [Y/n] ",
            questions.len()
        ))?;
        if reply.eq_ignore_ascii_case("n") {
            return None;
        }
        Some(
            questions
                .iter()
                .filter_map(|finding| self.ask_about(finding))
                .collect(),
        )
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
        let mut options = HuntOptions {
            source: self.source.options(),
            out: self.out.clone(),
            paths: self.paths.clone(),
            diff: self.diff.clone(),
            layers: layers
                .into_iter()
                .filter(|(is_chosen, _)| *is_chosen)
                .map(|(_, layer)| layer)
                .collect(),
            command_limit: self.command_timeout.map(Duration::from_secs),
            candidates: self.candidates,
            run_dir: self.run_dir.clone(),
            ..HuntOptions::default()
        };
        // A dry run starts no program, records no answer and asks nothing.
        if self.models.dry_run {
            return options;
        }
        options.browser = self.browser.clone();
        options.allow_commands = self.allow_commands;
        options.answers = self.answers.clone();
        if style == Style::Text && io::stdin().is_terminal() && io::stderr().is_terminal() {
            options.user = Some(Arc::new(Terminal(console.clone())));
        }
        options
    }

    pub fn reply(&self, hunted: &Hunted, style: Style) -> Reply {
        let outcome = hunted.outcome(self.fail_on.map(Into::into));
        let text = if self.format == FindingsFormat::Sarif {
            Redacted::json(&hunted.sarif.json)
        } else {
            let data = HuntReply {
                result: outcome.token(),
                report: hunted.report.to_string_lossy().into_owned(),
                file: &hunted.file,
            };
            style.render(outcome.token(), &data, || {
                listing(&hunted.file, &hunted.report)
            })
        };
        Reply::of(outcome, self.strict, text)
    }
}
