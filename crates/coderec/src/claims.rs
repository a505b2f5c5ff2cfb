//! The flags of `claims`, and what it prints.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueEnum};
use coderec_session::claims::{Grade, Graded, listing};
use coderec_session::{Error, NewClaim, NewDowngrade, Session, TriageOptions};
use schemars::JsonSchema;
use serde::Serialize;

use crate::replies::{Reply, Style, json};

#[derive(Debug, Args)]
pub struct Claims {
    #[command(subcommand)]
    action: Action,
    /// The CID's folder [default: ./CID, or else the one for this root in your data directory]
    #[arg(long, global = true, value_name = "DIR")]
    cid: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Strength {
    Observed,
    Inferred,
    Unverified,
}

impl From<Strength> for Grade {
    fn from(it: Strength) -> Self {
        [Self::Observed, Self::Inferred, Self::Unverified][it as usize]
    }
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Record a claim, with the lines and the claims that it rests on
    #[command(
        after_help = "Example:\n  coderec claims add \"Totals are in cents\" --grade observed --anchor src/cart.ts:12-14"
    )]
    Add {
        text: String,
        #[arg(long, ignore_case = true)]
        grade: Strength,
        /// file:12 or file:12-30; may be repeated
        #[arg(long, value_name = "PLACE")]
        anchor: Vec<String>,
        /// Code or words that must stand at one of the anchors; may be repeated
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        quote: Vec<String>,
        /// A claim that this one follows from; may be repeated
        #[arg(long, value_name = "ID", value_delimiter = ',')]
        rests_on: Vec<String>,
        /// Who claims it
        #[arg(long, value_name = "NAME")]
        by: Option<String>,
    },
    /// Freeze a measurement that disagrees with a claim, and regrade all that rests on it
    #[command(
        after_help = "Example:\n  npm test | coderec claims downgrade CL-1a2b3c4d --weak-link \"refunds were assumed to be in cents\" \\\n    --command \"npm test\" --output-file - --tool-version \"vitest 3.2\""
    )]
    Downgrade(Lowering),
    /// Print the claims, each with its grade as it is now
    #[command(after_help = "Example:\n  coderec claims list --json")]
    List,
}

#[derive(Debug, Args)]
struct Lowering {
    id: String,
    /// The new grade [default: unverified]
    #[arg(long, value_name = "GRADE", ignore_case = true)]
    to: Option<Strength>,
    /// The step that was only assumed, in words, or the id of a claim that this one rests on
    #[arg(long, value_name = "TEXT")]
    weak_link: String,
    /// The command as it was run; coderec does not run it
    #[arg(long, value_name = "TEXT")]
    command: String,
    /// What it printed
    #[arg(
        long,
        value_name = "TEXT",
        required_unless_present = "output_file",
        allow_hyphen_values = true
    )]
    output: Option<String>,
    /// The same from a file, or with - from standard input
    #[arg(long, value_name = "FILE", conflicts_with = "output")]
    output_file: Option<PathBuf>,
    /// The tool that measured, with its version
    #[arg(long, value_name = "TEXT")]
    tool_version: String,
    /// The file that was measured, whose digest is kept [default: the digest of the output]
    #[arg(long, value_name = "FILE")]
    artifact: Option<PathBuf>,
    /// What can still be claimed; the old words stay beside it
    #[arg(long, value_name = "TEXT")]
    text: Option<String>,
    /// Who measured
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ClaimsReply {
    /// All of them, or those that were just added or regraded.
    claims: Vec<Graded>,
}

fn read(file: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read = if file == Path::new("-") {
        std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        std::fs::read(file)
    };
    let refuse = |cause: String| Error::Input {
        file: file.to_owned(),
        cause: format!("{cause}; give the file that has the command's output"),
    };
    coderec_source::text::decode(read.map_err(|it| refuse(it.to_string()))?)
        .ok_or_else(|| refuse("it is not text".to_owned()))
}

impl Claims {
    pub fn run(
        &self,
        session: &Session,
        root: Option<PathBuf>,
        style: Style,
    ) -> Result<Reply, Error> {
        let options = TriageOptions {
            root,
            cid: self.cid.clone(),
        };
        let claims = match &self.action {
            Action::Add {
                text,
                grade,
                anchor,
                quote,
                rests_on,
                by,
            } => {
                let text = text.clone();
                let anchors = anchor.clone();
                let quotes = quote.clone();
                let rests_on = rests_on.clone();
                let by = by.clone();
                session.add_claim(
                    &options,
                    &NewClaim {
                        text,
                        grade: (*grade).into(),
                        anchors,
                        quotes,
                        rests_on,
                        by,
                    },
                )?
            }
            Action::Downgrade(it) => session.downgrade(
                &options,
                &NewDowngrade {
                    id: it.id.clone(),
                    to: it.to.map(Grade::from),
                    weak_link: it.weak_link.clone(),
                    command: it.command.clone(),
                    output: it
                        .output_file
                        .as_deref()
                        .map(read)
                        .transpose()?
                        .or(it.output.clone())
                        .unwrap_or_default(),
                    tool_version: it.tool_version.clone(),
                    artifact: it.artifact.clone(),
                    text: it.text.clone(),
                    by: it.by.clone(),
                },
            )?,
            Action::List => session.claims(&options)?,
        };
        Ok(Reply::plain(match style {
            Style::Json => json(&ClaimsReply { claims }),
            Style::Quiet => claims.iter().map(|it| format!("{}\n", it.id)).collect(),
            Style::Text => listing(&claims),
        }))
    }
}
