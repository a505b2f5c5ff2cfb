//! The flags of `check`, and what it prints.

use clap::Args;
use coderec_report::check;
use coderec_rules::check::{Outcome, Verdict};
use coderec_session::{BUILD, Checked, sarif};
use schemars::JsonSchema;
use serde::Serialize;

use crate::args::{FindingsFormat, Source};
use crate::console::Console;
use crate::replies::{self, Reply, Style};

#[derive(Debug, Args)]
pub struct Check {
    /// The gates to run [default: all]
    #[arg(value_name = "GATE", value_parser = gate_names())]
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

fn gate_names() -> Vec<&'static str> {
    coderec_rules::check::gates()
        .iter()
        .map(|gate| gate.name)
        .collect()
}

impl Check {
    pub fn reply(&self, checked: &Checked, style: Style, console: &Console) -> Reply {
        let outcome = checked.outcome();
        let gates = &checked.gates;
        let text = if self.format == FindingsFormat::Sarif {
            replies::sarif(&sarif::check_log(gates, &checked.root, BUILD), console)
        } else {
            let data = CheckReply {
                result: checked.result,
                gates,
            };
            style.render(outcome.token(), &data, || check::text(gates))
        };
        Reply::of(outcome, self.strict, text)
    }
}
