//! Logs in SARIF 2.1.0, written for what GitHub code scanning reads of it.
//!
//! GitHub ignores `suppressions` and would open an alert for a waived finding, so a log holds only
//! what needs action.

mod regions;
mod results;

use std::path::PathBuf;

use coderec_rules::findings::Severity;
use coderec_source::prose::{cut, thousands};
use coderec_source::{Anchor, Source, path};
use serde::Serialize;
use serde_json::{Value, json};

use self::regions::Regions;
pub use self::results::{check_log, findings_log, hunt_log, verify_log};
use crate::document::{markdown, message};

/// GitHub keeps this many results of a run, and refuses a log with five times as many.
const MAX_RESULTS: usize = 5000;
/// GitHub keeps 100 locations of a result, of which one is the result's own.
const MAX_RELATED_LOCATIONS: usize = 99;
/// GitHub allows 1,024 characters in a rule's description. This leaves room for the mark that ends
/// a cut one.
const MAX_DESCRIPTION_BYTES: usize = 1000;

/// The source root that a log is about.
#[derive(Clone, Debug)]
pub struct Root {
    pub dir: PathBuf,
    /// Where it lies in its repository; empty at the top.
    pub prefix: String,
}

impl Root {
    pub fn of(source: &Source) -> Self {
        Self {
            dir: source.root().to_owned(),
            prefix: source.prefix(),
        }
    }
}

#[derive(Debug)]
pub struct Log {
    pub json: Value,
    /// Says how many results were left out, if the limit was passed.
    pub warning: Option<String>,
}

/// The gravest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Error,
    Warning,
    Note,
}

/// One result of a log.
struct Alert<'a> {
    rule: &'a str,
    level: Level,
    /// Orders the results of one level.
    severity: Option<Severity>,
    /// Names in it are code spans.
    message: String,
    anchor: Anchor,
    related: &'a [Anchor],
    fingerprint: String,
    properties: Value,
}

struct Description {
    finds: &'static str,
    spares: &'static str,
}

/// What a log is of.
struct Run<'a> {
    /// The command, and the parts of it that were chosen, if not all ran.
    command: &'static str,
    selection: Vec<String>,
    root: &'a Root,
    /// The folder of a CID, if the results are in its files and not in the source.
    cid: Option<&'a std::path::Path>,
    version: &'a str,
}

/// A path as part of a URI, with every byte encoded that would mean something there.
fn encode(path: &str) -> String {
    let mut encoded = String::new();
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
            encoded.push(char::from(byte));
        } else {
            encoded.push_str(&format!("%{byte:02X}"));
        }
    }
    encoded
}

/// The `file:` URI of an absolute folder, with the final slash that SARIF requires of a base.
fn folder_uri(dir: &std::path::Path) -> String {
    let path = dir
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    // The colon of a drive stays as it is.
    let encoded = encode(path.trim_end_matches('/')).replace("%3A", ":");
    match encoded.strip_prefix("//") {
        Some(share) => format!("file://{share}/"),
        None => format!("file:///{}/", encoded.trim_start_matches('/')),
    }
}

/// Braces in a message would make a placeholder.
fn escape_braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

/// Brackets in the plain text of a message would make a link.
fn plain(text: &str) -> String {
    escape_braces(
        &text
            .replace('`', "'")
            .replace('[', "\\[")
            .replace(']', "\\]"),
    )
}

fn rule(name: &str, Description { finds, spares }: Description) -> Value {
    let full = plain(&format!("{finds} Spared: {spares}"));
    json!({
        "id": name,
        "shortDescription": {"text": cut(&plain(finds), MAX_DESCRIPTION_BYTES)},
        "fullDescription": {"text": cut(&full, MAX_DESCRIPTION_BYTES)},
        "help": {"text": full},
    })
}

impl Run<'_> {
    /// GitHub takes all before the last slash as the category. An upload closes the alerts of its
    /// category that it lacks, so runs that look for different things or in different folders must
    /// not share one.
    fn id(&self) -> String {
        let mut id = format!("coderec/{}", self.command);
        for part in &self.selection {
            id.push_str(&format!("+{}", encode(part).replace('/', "%2F")));
        }
        for folder in self
            .root
            .prefix
            .split('/')
            .filter(|folder| !folder.is_empty())
        {
            id.push_str(&format!("/{}", encode(folder)));
        }
        id + "/"
    }

    fn location(&self, anchor: &Anchor, regions: &mut Regions) -> Value {
        let file = match self.cid {
            Some(_) => json!({"uri": encode(&anchor.file), "uriBaseId": "CID"}),
            None => {
                let path = path::child(&self.root.prefix, &anchor.file);
                json!({"uri": encode(&path), "uriBaseId": "%SRCROOT%"})
            }
        };
        json!({"artifactLocation": file, "region": regions.of(anchor)})
    }

    fn result(&self, alert: &Alert, rules: &[&str], regions: &mut Regions) -> Value {
        let mut related = Vec::new();
        for (id, anchor) in alert.related.iter().take(MAX_RELATED_LOCATIONS).enumerate() {
            related.push(json!({"id": id, "physicalLocation": self.location(anchor, regions)}));
        }
        let markdown = markdown::inline(&message(&alert.message));
        json!({
            "ruleId": alert.rule,
            "ruleIndex": rules.binary_search(&alert.rule).unwrap_or_default(),
            "level": alert.level,
            "message": {"text": plain(&alert.message), "markdown": escape_braces(&markdown)},
            "locations": [{"physicalLocation": self.location(&alert.anchor, regions)}],
            "relatedLocations": related,
            "partialFingerprints": {"coderecId/v1": alert.fingerprint},
            "suppressions": [],
            "properties": alert.properties,
        })
    }

    fn log(&self, mut alerts: Vec<Alert>, describe: impl Fn(&str) -> Description) -> Log {
        let omitted = alerts.len().saturating_sub(MAX_RESULTS);
        alerts.sort_by_key(|alert| (alert.level, alert.severity));
        alerts.truncate(MAX_RESULTS);

        let mut names: Vec<&str> = alerts.iter().map(|alert| alert.rule).collect();
        names.sort_unstable();
        names.dedup();
        let rules: Vec<Value> = names
            .iter()
            .map(|name| rule(name, describe(name)))
            .collect();
        let mut regions = Regions::in_folder(self.cid.unwrap_or(&self.root.dir));
        let results: Vec<Value> = alerts
            .iter()
            .map(|alert| self.result(alert, &names, &mut regions))
            .collect();
        let mut run = json!({
            "tool": {"driver": {"name": "coderec", "version": self.version, "rules": rules}},
            "automationDetails": {"id": self.id()},
            "columnKind": "utf16CodeUnits",
            "results": results,
        });
        if let Some(dir) = self.cid {
            let base =
                json!({"uri": folder_uri(dir), "description": {"text": "The folder of the CID."}});
            run["originalUriBaseIds"] = json!({"CID": base});
        }
        let mut warning = None;
        if omitted > 0 {
            let text = format!(
                "The SARIF log has the {} gravest results, which is all that GitHub keeps, \
                 and leaves out {}; --json gives every one.",
                thousands(MAX_RESULTS),
                thousands(omitted)
            );
            let notification = json!({"level": "warning", "message": {"text": text}});
            run["invocations"] = json!([{
                "executionSuccessful": true,
                "toolExecutionNotifications": [notification],
            }]);
            run["properties"] = json!({"omittedResults": omitted});
            warning = Some(text);
        }
        let json = json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [run],
        });
        Log { json, warning }
    }
}
