//! The flags of `claims`, and what it prints.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueEnum};
use coderec_session::claims::{Grade, Graded, listing};
use coderec_session::{Error, NewClaim, NewDowngrade, Session, TriageOptions};
use coderec_source::Redacted;
use schemars::JsonSchema;
use serde::Serialize;

use crate::replies::{Reply, Style};

#[derive(Debug, Args)]
pub struct Claims {
    #[command(subcommand)]
    action: Action,
    /// The CID's folder [default: ./CID, or else the one for this root in your data directory]
    #[arg(long, global = true, value_name = "DIR")]
    cid: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum GradeArg {
    Observed,
    Inferred,
    Unverified,
}

impl From<GradeArg> for Grade {
    fn from(grade: GradeArg) -> Self {
        match grade {
            GradeArg::Observed => Self::Observed,
            GradeArg::Inferred => Self::Inferred,
            GradeArg::Unverified => Self::Unverified,
        }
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
        grade: GradeArg,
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
    Downgrade(DowngradeArgs),
    /// Print the claims, each with its grade as it is now
    #[command(after_help = "Example:\n  coderec claims list --json")]
    List,
}

#[derive(Debug, Args)]
struct DowngradeArgs {
    id: String,
    /// The new grade [default: unverified]
    #[arg(long, value_name = "GRADE", ignore_case = true)]
    to: Option<GradeArg>,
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

/// The text of `file`, or with `-` of standard input.
fn read_output(file: &Path) -> Result<String, Error> {
    let refuse = |cause: String| Error::Input {
        file: file.to_owned(),
        cause: format!("{cause}; give the file that has the command's output"),
    };
    let bytes = if file == Path::new("-") {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        std::fs::read(file)
    };
    let bytes = bytes.map_err(|error| refuse(error.to_string()))?;
    coderec_source::text::decode(bytes).ok_or_else(|| refuse("it is not text".to_owned()))
}

impl DowngradeArgs {
    fn to_downgrade(&self) -> Result<NewDowngrade, Error> {
        let output = match &self.output_file {
            Some(file) => read_output(file)?,
            None => self.output.clone().unwrap_or_default(),
        };
        Ok(NewDowngrade {
            id: self.id.clone(),
            to: self.to.map(Grade::from),
            weak_link: self.weak_link.clone(),
            command: self.command.clone(),
            output,
            tool_version: self.tool_version.clone(),
            artifact: self.artifact.clone(),
            text: self.text.clone(),
            by: self.by.clone(),
        })
    }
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
                let claim = NewClaim {
                    text: text.clone(),
                    grade: Grade::from(*grade),
                    anchors: anchor.clone(),
                    quotes: quote.clone(),
                    rests_on: rests_on.clone(),
                    by: by.clone(),
                };
                session.add_claim(&options, &claim)?
            }
            Action::Downgrade(args) => session.downgrade(&options, &args.to_downgrade()?)?,
            Action::List => session.claims(&options)?,
        };
        Ok(Reply::success(match style {
            Style::Json => Redacted::json(&ClaimsReply { claims }),
            Style::Quiet => Redacted::lines(claims.iter().map(|claim| &claim.id)),
            Style::Text => listing(&claims),
        }))
    }
}
