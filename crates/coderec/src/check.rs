//! The flags of `check`, and what it prints.

use clap::Args;
use coderec_report::check;
use coderec_rules::check::{Outcome, Verdict};
use coderec_session::{BUILD, Checked, sarif};
use schemars::JsonSchema;
use serde::Serialize;

use crate::args::{FindingsFormat, Source};
use crate::console::Console;
use crate::replies::{self, EMPTY, FAILED, Reply, SUCCESS, Style, json};

#[derive(Debug, Args)]
pub struct Check {
    /// The gates to run [default: all]
    #[arg(value_name = "GATE", value_parser = coderec_rules::check::gates().iter().map(|it| it.name).collect::<Vec<_>>())]
    pub gates: Vec<String>,
    /// Exit with 1 on a warning too
    #[arg(long)]
    strict: bool,
    #[arg(long, value_enum, default_value_t = FindingsFormat::Text)]
    pub format: FindingsFormat,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Serialize, JsonSchema)]
pub struct CheckReply<'a> {
    result: Verdict,
    gates: &'a [Outcome],
}

impl Check {
    pub fn reply(
        &self,
        Checked {
            result,
            gates,
            root,
        }: &Checked,
        style: Style,
        console: &Console,
    ) -> Reply {
        let (token, code) = match result {
            Verdict::Empty => ("EMPTY", EMPTY),
            Verdict::Pass => ("PASS", SUCCESS),
            Verdict::Warn => ("WARN", if self.strict { FAILED } else { SUCCESS }),
            Verdict::Fail => ("FAIL", FAILED),
        };
        let text = match style {
            _ if self.format == FindingsFormat::Sarif => {
                replies::sarif(&sarif::check_log(gates, root, BUILD), console)
            }
            Style::Json => json(&CheckReply {
                result: *result,
                gates,
            }),
            Style::Quiet => format!("RESULT={token}\n"),
            Style::Text => format!("{}RESULT={token}\n", check::text(gates)),
        };
        Reply { text, code }
    }
}
