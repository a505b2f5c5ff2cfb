//! What is known of a file as a whole.

use coderec_syntax::Span;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Reach;
use crate::snapshot::{Fact, Key, Location, Snapshot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    Source,
    Test,
    Config,
    Documentation,
    Generated,
    Asset,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DocClass {
    Spec,
    Operational,
    Informational,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Doc {
    pub doc_class: DocClass,
    pub is_canonical_spec: bool,
    pub spec_version: Option<String>,
    pub section_count: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SpecRef {
    /// Such as `§8.1`.
    #[serde(rename = "ref")]
    pub section: String,
    /// `explicit` or `inferred`.
    pub source: String,
    pub confidence: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileEntry {
    pub path: String,
    pub kind: FileKind,
    pub language: Option<String>,
    pub lines: u32,
    pub bytes: usize,
    /// All of its decoded text. Empty for a binary file.
    pub span: Span,
    pub purpose: String,
    pub tags: Vec<String>,
    pub spec_refs: Vec<SpecRef>,
    pub is_entry: bool,
    pub is_parsed: bool,
    /// Whether it is an example, a build step or a maintenance script.
    pub is_sample: bool,
    pub reach: Reach,
    /// The path of the module that it belongs to.
    pub module: Option<String>,
    /// Its name as code would import it, with dots: `shop.orders.cart`. Empty unless it is parsed.
    pub module_name: String,
    pub doc: Option<Doc>,
    /// A hash of its text outside its symbols. That text may hold secrets, so it is never shown.
    pub own_hash: u64,
}

impl Fact for FileEntry {
    fn key<'s>(&'s self, _: &'s Snapshot) -> Key<'s> {
        Key::in_file(&self.path, "")
    }

    fn location(&self, snapshot: &Snapshot) -> Location {
        let position = snapshot.files.partition_point(|file| file.path < self.path);
        Location {
            file: position as u32,
            line: 1,
            span: self.span,
        }
    }
}
