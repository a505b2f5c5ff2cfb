//! The answer of `show` as text.

use std::collections::HashSet;

use coderec_facts::snapshot::{SpecRef, SymbolKind};
use coderec_source::prose::{count, cut, some_of};

use super::sites::Site;
use super::strings::Spelling;
use super::{MAX_NAMED, Outlined, Shown};
use crate::endpoints::{Mentioned, details};
use crate::impact::{Reached, via_label};

/// A line names this many files or spec sections, and counts the others. JSON has all.
const MAX_FILES: usize = 12;

/// This many strings that spell a name are printed.
const MAX_STRINGS: usize = 20;

/// A purpose in a folder's listing, and a signature in an outline, are cut after this many bytes.
const MAX_PURPOSE: usize = 100;
const MAX_SIGNATURE: usize = 160;

impl Shown {
    pub fn lines(&self) -> Vec<String> {
        let mut out = Lines::default();
        match self {
            Self::Folder {
                path,
                briefing,
                entries,
            } => {
                for line in briefing.iter().flat_map(|briefing| briefing.lines()) {
                    out.push(line);
                }
                out.push(format!("In {path}"));
                for [name, about] in entries {
                    out.push(format!("  {name}  {}", cut(about, MAX_PURPOSE)));
                }
            }
            Self::File {
                file,
                purpose,
                lines,
                tags,
                spec_refs,
                cautions,
                routes: _,
                endpoints,
                symbols,
                imports,
                imported_by,
            } => {
                let length = count(*lines as usize, "line");
                out.push(format!("{file}, {length}. {purpose}"));
                out.cautions(cautions);
                out.list("Tags", tags, tags.len());
                out.sections(spec_refs);
                out.handled(endpoints);
                out.list("Imports", imports, MAX_FILES);
                out.list("Imported by", imported_by, MAX_FILES);
                for symbol in symbols {
                    out.push(symbol.row());
                }
            }
            Self::Symbol {
                file,
                symbol,
                line,
                end_line,
                spec_refs,
                cautions,
                routes: _,
                endpoints,
                callers,
                sites,
                strings,
                callees,
                unresolved,
                source,
            } => {
                out.push(format!(
                    "{file}:{line}-{end_line}  {symbol}; {}, {}",
                    count(callers.len(), "known user"),
                    count(callees.len(), "callee")
                ));
                out.cautions(cautions);
                out.sections(spec_refs);
                out.handled(endpoints);
                for (number, text) in (*line..).zip(source.lines()) {
                    out.push(format!("{number:>5}  {text}"));
                }
                out.users(sites, callers);
                let label = "Unresolved uses of this name, which may be more";
                out.list(label, unresolved, MAX_NAMED);
                out.strings(strings);
                out.callees(callees);
            }
            Self::Endpoint {
                endpoints,
                handlers,
            } => {
                out.0.extend(endpoints.iter().flat_map(details));
                for handler in handlers {
                    out.push("Handled by");
                    out.0.extend(handler.lines());
                }
            }
        }
        out.0
    }
}

impl Outlined {
    fn row(&self) -> String {
        // The name of a closure may have dots of its own, which do not nest it.
        let declared_part = match self.kind {
            SymbolKind::Closure => self.name.split('<').next().unwrap_or_default(),
            _ => &self.name,
        };
        let depth = declared_part.matches('.').count();
        let text = if self.kind == SymbolKind::Closure || self.signature.is_empty() {
            &self.name
        } else {
            &self.signature
        };
        let indent = "  ".repeat(depth);
        format!("{:>5}  {indent}{}", self.line, cut(text, MAX_SIGNATURE))
    }
}

#[derive(Default)]
struct Lines(Vec<String>);

impl Lines {
    fn push(&mut self, line: impl Into<String>) {
        self.0.push(line.into());
    }

    /// A line with the first `limit` of `items`, unless there are none.
    fn list(&mut self, label: &str, items: &[String], limit: usize) {
        if !items.is_empty() {
            self.push(format!(
                "{label}: {}",
                some_of(items.iter().cloned(), limit)
            ));
        }
    }

    fn handled(&mut self, endpoints: &[Mentioned]) {
        let names = endpoints.iter().map(|endpoint| endpoint.with_remarks(&[]));
        self.list("Handles", &names.collect::<Vec<_>>(), MAX_NAMED);
    }

    fn cautions(&mut self, cautions: &[String]) {
        for caution in cautions {
            self.push(format!("Caution: {caution}"));
        }
    }

    fn sections(&mut self, references: &[SpecRef]) {
        let sections = references.iter().map(|reference| reference.section.clone());
        self.list("Implements", &sections.collect::<Vec<_>>(), MAX_FILES);
    }

    /// Those who name the symbol, and then those who use only its members.
    fn users(&mut self, sites: &[Site], callers: &[Reached]) {
        if sites.is_empty() && callers.is_empty() {
            self.push(
                "Used by nothing that the graph shows. Reflection, templates and frameworks may still use it.",
            );
            return;
        }
        self.push("Used by");
        self.0.extend(Site::lines(sites));
        let listed: HashSet<_> = sites
            .iter()
            .map(|site| (&site.file, &site.symbol))
            .collect();
        for caller in callers {
            if !listed.contains(&(&caller.file, &caller.symbol)) {
                let Reached { file, line, .. } = caller;
                let user = caller.symbol.as_deref().unwrap_or("top level");
                let via = via_label(caller.via);
                self.push(format!("  {file}:{line}  {user}  ({via} to a member)"));
            }
        }
    }

    fn strings(&mut self, strings: &[Spelling]) {
        if strings.is_empty() {
            return;
        }
        self.push("Strings that spell its name, and may mean something else");
        for Spelling { file, line, text } in strings.iter().take(MAX_STRINGS) {
            self.push(format!("  {file}:{line}  {text}"));
        }
        if strings.len() > MAX_STRINGS {
            self.push(format!("  and {} more", strings.len() - MAX_STRINGS));
        }
    }

    fn callees(&mut self, callees: &[Reached]) {
        if callees.is_empty() {
            return;
        }
        self.push("Uses");
        for callee in callees {
            let via = via_label(callee.via);
            self.push(format!(
                "  {}  ({via} on line {})",
                callee.name(),
                callee.line
            ));
        }
    }
}
