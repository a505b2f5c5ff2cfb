//! The lines that use a symbol.

use coderec_facts::snapshot::{Edge, Snapshot, Via};
use coderec_syntax::Usage;
use schemars::JsonSchema;
use serde::Serialize;

use crate::impact::via_label;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Site {
    pub(crate) file: String,
    line: u32,
    /// The symbol that it stands in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) symbol: Option<String>,
    usage: Usage,
    via: Via,
    is_test: bool,
}

impl Site {
    /// One site for each line and usage, sorted by file and line, with those of tests last.
    pub(crate) fn list(snapshot: &Snapshot, mut edges: Vec<Edge>) -> Vec<Self> {
        edges.sort_by_key(|edge| {
            (
                snapshot.is_test(edge.from),
                edge.from.file,
                edge.line,
                edge.usage,
                edge.via,
                snapshot.owner(edge.from),
            )
        });
        edges.dedup_by_key(|edge| (edge.from.file, edge.line, edge.usage));
        let site = |edge: &Edge| Self {
            file: snapshot.path(edge.from.file).to_owned(),
            line: edge.line,
            symbol: snapshot
                .symbol(snapshot.owner(edge.from))
                .map(|symbol| symbol.name.clone()),
            usage: edge.usage,
            via: edge.via,
            is_test: snapshot.is_test(edge.from),
        };
        edges.iter().map(site).collect()
    }

    fn label(&self) -> &'static str {
        match (self.via, self.usage) {
            (Via::Reference, Usage::Read) => "read",
            (Via::Reference, Usage::Write) => "write",
            (Via::Reference, Usage::Type) => "type",
            (Via::Reference, Usage::Import) => "import",
            (Via::Dispatch, Usage::Read) => "possible read",
            (Via::Dispatch, Usage::Write) => "possible write",
            (via, _) => via_label(via),
        }
    }

    /// One line of text for each user and way of using, with all its line numbers.
    pub(crate) fn lines(sites: &[Self]) -> Vec<String> {
        let mut rows = Vec::new();
        for in_file in sites.chunk_by(|left, right| left.file == right.file) {
            let mut groups: Vec<(&Self, Vec<String>)> = Vec::new();
            for site in in_file {
                let group = groups.iter_mut().find(|(first, _)| {
                    first.symbol == site.symbol && first.label() == site.label()
                });
                match group {
                    Some((_, lines)) => lines.push(site.line.to_string()),
                    None => groups.push((site, vec![site.line.to_string()])),
                }
            }
            for (site, lines) in groups {
                let user = site.symbol.as_deref().unwrap_or("top level");
                rows.push(format!(
                    "  {}:{}  {user}  ({})",
                    site.file,
                    lines.join(", "),
                    site.label()
                ));
            }
        }
        rows
    }
}
