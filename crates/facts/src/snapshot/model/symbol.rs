//! What is known of a function, a type, a value, a field or a closure.

use coderec_syntax::Span;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::snapshot::{Fact, Key, Location, Snapshot, SpecRef};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SymbolKind {
    Function,
    Type,
    /// A variable or a constant outside any type.
    #[default]
    Value,
    /// A field, a property or a constant of a type.
    Field,
    /// A member of an enum.
    Variant,
    /// A function with no declaration: a callback, a block or a lambda.
    Closure,
}

impl SymbolKind {
    /// Whether it is data of a type.
    pub fn is_member(self) -> bool {
        matches!(self, Self::Field | Self::Variant)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SymbolEntry {
    pub file: u32,
    /// Its name after those of the types and functions around it. No two symbols of a file have the
    /// same, since a second namesake has `#2` after it.
    pub name: String,
    /// The same with its package and namespaces, where its language has them and they add anything.
    pub namespaced: Option<String>,
    pub kind: SymbolKind,
    /// The symbol around it. Only an inline closure has another inline closure here.
    pub parent: Option<u32>,
    /// The line of its name.
    pub line: u32,
    /// Its first line and its last.
    pub lines: (u32, u32),
    /// All of it, with its decorators and its doc.
    pub span: Span,
    pub signature: String,
    /// The first sentence of its doc.
    pub summary: Option<String>,
    pub is_exported: bool,
    pub is_test: bool,
    pub is_constructor: bool,
    /// Whether it is a closure that a reader takes for a part of the code around it, as the one in
    /// `items.map(item => price(item))`. Answers name its [owner](Snapshot::owner) instead.
    pub is_inline: bool,
    /// What a framework takes it for, such as `job`.
    pub role: Option<String>,
    pub spec_refs: Vec<SpecRef>,
    /// A hash of its text outside the symbols in it, other than fields and inline closures. That
    /// text may hold secrets, so it is never shown.
    pub own_hash: u64,
}

impl SymbolEntry {
    /// Its name without the mark that tells it from a namesake in its file.
    pub fn plain(&self) -> &str {
        match self.name.rsplit_once('#') {
            Some((name, order)) if order.parse::<u32>().is_ok() => name,
            _ => &self.name,
        }
    }

    /// Its own name, without those of the symbols around it.
    pub fn bare(&self) -> &str {
        let plain = self.plain();
        // The name of a closure stands between angle brackets, and may have dots in it.
        let last_dot = match self.kind {
            SymbolKind::Closure => plain.rfind(".<"),
            _ => plain.rfind('.'),
        };
        last_dot.map_or(plain, |dot| &plain[dot + 1..])
    }

    /// Whether it is declared by its name at the top of its file.
    pub fn is_top_level(&self) -> bool {
        self.parent.is_none() && !self.kind.is_member() && self.kind != SymbolKind::Closure
    }

    /// Whether the code in it is reported under its name. That of a field or an inline closure is
    /// reported under the symbol around it.
    pub fn owns_code(&self) -> bool {
        !self.kind.is_member() && !self.is_inline
    }

    pub fn has_line(&self, line: u32) -> bool {
        (self.lines.0..=self.lines.1).contains(&line)
    }
}

impl Fact for SymbolEntry {
    fn key<'s>(&'s self, snapshot: &'s Snapshot) -> Key<'s> {
        Key::in_file(snapshot.path(self.file), &self.name)
    }

    fn location(&self, _: &Snapshot) -> Location {
        Location {
            file: self.file,
            line: self.line,
            span: self.span,
        }
    }
}
