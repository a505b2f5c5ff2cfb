//! Which declarations of live files are used: top-level ones by resolved references and names,
//! methods by names.

mod excuses;
mod exports;
mod methods;
mod top_level;

use coderec_packs::EntryKind;
use coderec_semantic::{Ecosystem, FileId, Symbol, Via};
use coderec_source::{Anchor, path, pattern};
use coderec_syntax::{
    CompilationUnit, Decl, Family, Flags, LanguageSpec, Modifiers, Role, Summary, Visibility,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lookups::Lookups;
use super::{Audience, Liveness, Reach, is_outermost};
use crate::words::{Mention, Words};
use crate::{Facts, GuardCode, Unit};

/// More unused methods in one file are the work of a generator, or an API that is offered whole.
const MAX_IDLE_METHODS: usize = 20;

/// A name that more files have counts as used. To rule each out for each declaration would be
/// quadratic.
const MAX_MENTIONS: usize = 1000;

pub enum Usage {
    None,
    /// With the first test that uses it.
    Tests(Anchor),
    /// It is exported, and used in its own file alone.
    OwnFile,
}

/// A declaration that the product does not use, or not from outside its file.
pub struct Idle {
    pub symbol: Symbol,
    /// The name under which it is exported.
    pub name: String,
    /// The type or module that it is a method of.
    pub owner: Option<String>,
    pub usage: Usage,
}

/// Whether a name or a path says that it is there for tests.
pub fn is_for_tests(name: &str) -> bool {
    pattern!(r"(?i)test|mock|fake|stub|fixture|factor(y|ies)|dummy|reset|^_*clear|spec/|debug|sample|example")
        .is_match(name)
}

/// The search of one file.
struct Search<'s> {
    facts: &'s Facts<'s>,
    words: &'s Words,
    lookups: &'s Lookups<'s>,
    liveness: &'s Liveness,
    /// What frameworks take declarations for.
    entries: &'s FxHashMap<Symbol, EntryKind>,
    /// What endpoints run, whether or not any code names it.
    served: &'s FxHashSet<Symbol>,
    unit: &'s Unit,
    summary: &'s Summary,
    language: &'static LanguageSpec,
}

/// The uses of one declaration that were seen so far.
#[derive(Default)]
struct Uses {
    by_product: bool,
    by_test: Option<Anchor>,
}

impl Uses {
    /// The declaration as idle, unless the product uses it.
    fn into_idle(self, symbol: Symbol, name: &str, owner: Option<&str>) -> Option<Idle> {
        if self.by_product {
            return None;
        }
        Some(Idle {
            symbol,
            name: name.to_owned(),
            owner: owner.map(str::to_owned),
            usage: self.by_test.map_or(Usage::None, Usage::Tests),
        })
    }
}

pub(super) fn idle(
    facts: &Facts,
    words: &Words,
    lookups: &Lookups,
    liveness: &Liveness,
) -> Vec<Idle> {
    let mut entries = FxHashMap::default();
    for entry in &facts.wiring.registered {
        if let Some(symbol) = entry.symbol {
            entries.insert(symbol, entry.kind);
        }
    }
    for handler in facts.wiring.routes.own().filter_map(|route| route.symbol) {
        entries.insert(handler, EntryKind::Operation);
    }
    let served = run_by_endpoints(facts);
    facts
        .project()
        .par_files()
        .filter(|(id, file)| file.is_core() && liveness.reach(*id) == Reach::Product)
        .filter_map(|(id, file)| {
            let unit = facts.unit(id)?;
            let search = Search {
                facts,
                words,
                lookups,
                liveness,
                entries: &entries,
                served: &served,
                unit,
                summary: file.summary()?,
                language: unit.family.spec(),
            };
            search.can_judge().then(|| search.idle())
        })
        .flatten_iter()
        .collect()
}

/// The handlers and the guards of endpoints, and the types that they are declared in.
fn run_by_endpoints(facts: &Facts) -> FxHashSet<Symbol> {
    let mut served = FxHashSet::default();
    for route in facts.wiring.routes.all() {
        let guards = route.guards.iter().filter_map(|guard| match guard.runs {
            GuardCode::Class(class) => Some(class),
            GuardCode::Method { method, .. } | GuardCode::Call { method, .. } => Some(method),
            _ => None,
        });
        for Symbol { file, decl } in route.symbol.into_iter().chain(guards) {
            if let Some(summary) = facts.project()[file].summary() {
                let around = summary.outward(Some(decl));
                served.extend(around.map(|decl| Symbol { file, decl }));
            }
        }
    }
    served
}

/// The identifier in a name such as `valid?` or `$store`.
fn identifier(name: &str) -> &str {
    name.trim_matches(['?', '!', '=', '$', '#'])
}

fn is_identifier_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// How often `word` stands in `text` as a whole identifier.
fn occurrences(text: &str, word: &str) -> u32 {
    let whole_words = text.match_indices(word).filter(|(at, _)| {
        !text[..*at].ends_with(is_identifier_char)
            && !text[at + word.len()..].starts_with(is_identifier_char)
    });
    whole_words.count() as u32
}

impl Search<'_> {
    /// Whether all uses of the file's declarations can be seen. A preprocessor hides them, as do
    /// Elixir's macros and behaviours, and a stub only describes code elsewhere.
    fn can_judge(&self) -> bool {
        self.summary.error_line.is_none()
            && self.language.unit != CompilationUnit::Linked
            && self.language.family != Family::Elixir
            && path::extension(&self.unit.path) != "pyi"
    }

    fn idle(&self) -> Vec<Idle> {
        let summary = self.summary;
        let mut all: Vec<Idle> = Vec::new();
        for (id, decl) in summary.declared() {
            let symbol = Symbol {
                file: self.unit.id,
                decl: id,
            };
            let is_test = summary
                .outward(Some(id))
                .any(|outer| summary.decl(outer).flags.contains(Flags::TEST));
            let is_inside_unused = summary.outward(decl.parent).any(|outer| {
                all.iter()
                    .any(|idle| idle.symbol.decl == outer && !matches!(idle.usage, Usage::OwnFile))
            });
            // The index of words cannot find an operator or a quoted name.
            let name = identifier(&decl.name);
            let is_searchable = !name.is_empty() && name.chars().all(is_identifier_char);
            if is_test
                || is_inside_unused
                || !is_searchable
                || decl.name.starts_with("__")
                || self.entries.contains_key(&symbol)
                || self.served.contains(&symbol)
            {
                continue;
            }
            let Some(idle) = self.judge(symbol, decl) else {
                continue;
            };
            let is_overload = all
                .iter()
                .any(|known| known.name == idle.name && known.owner == idle.owner);
            if !is_overload && !self.is_excused(symbol) {
                all.push(idle);
            }
        }
        if all.iter().filter(|idle| idle.owner.is_some()).count() > MAX_IDLE_METHODS {
            all.retain(|idle| idle.owner.is_none());
        }
        all
    }

    fn judge(&self, symbol: Symbol, decl: &Decl) -> Option<Idle> {
        // A namespace of a dynamic language is an object, and its functions are methods.
        let is_top_level = !decl.is_attached()
            && (decl.parent.is_none()
                || (!self.language.is_dynamic && is_outermost(self.summary, decl)));
        if !is_top_level {
            self.method(symbol)
        } else if self.language.lists_exports() {
            self.export(symbol)
        } else if self.language.autoloads() {
            // Such a class is used if its file is.
            None
        } else {
            self.top_level(symbol)
        }
    }

    fn note(&self, uses: &mut Uses, file: FileId, line: u32, is_auxiliary: bool) {
        // An auxiliary use in a file of the product stands in a test within that file.
        let is_inline_test = is_auxiliary && self.facts.project()[file].role.ships();
        let reach = self.liveness.reach(file);
        if reach == Reach::Tests || is_inline_test {
            uses.by_test
                .get_or_insert_with(|| self.facts.at(file, line));
        } else if reach == Reach::Product {
            uses.by_product = true;
        }
    }

    /// The resolved uses in other files, and those mentions there that `counts` accepts.
    fn uses(&self, symbol: Symbol, counts: impl Fn(&Mention) -> bool) -> Uses {
        let graph = self.facts.graph;
        let mut uses = Uses::default();
        for reference in graph.imports.references_to(symbol) {
            self.note(
                &mut uses,
                reference.file,
                reference.line,
                reference.is_auxiliary,
            );
        }
        for call in self.facts.calls.to(graph, symbol) {
            if call.from != symbol.file && call.via != Via::Name {
                self.note(&mut uses, call.from, call.line, call.is_auxiliary);
            }
        }
        let name = identifier(&symbol.get(&graph.project).name);
        uses.by_product |= self.words.all(name).len() > MAX_MENTIONS;
        for mention in self.words.active(name) {
            if uses.by_product {
                break;
            }
            if mention.file != symbol.file && counts(mention) {
                self.note(&mut uses, mention.file, mention.line, false);
            }
        }
        uses
    }

    /// Whether its own file has the name outside the declaration.
    fn is_used_in_own_file(&self, decl: &Decl) -> bool {
        let name = identifier(&decl.name);
        let in_file: u32 = self
            .words
            .in_file(name, self.unit.id)
            .map(|mention| mention.count)
            .sum();
        // Variables that are declared together share a span, and a function may name its namesake,
        // so only a type is allowed to name itself.
        if in_file <= 1 || !decl.kind.is_type() {
            return in_file > 1;
        }
        let body = &self.unit.body;
        let docstring = body
            .node(decl.node)
            .get(Role::Body)
            .and_then(|block| block.get(Role::Doc));
        let in_comments: u32 = body
            .comments()
            .iter()
            .copied()
            .chain(docstring.map(|node| node.span()))
            .filter(|comment| decl.span.contains(*comment))
            .map(|comment| occurrences(comment.of(body.text()), name))
            .sum();
        in_file > occurrences(decl.span.of(body.text()), name).saturating_sub(in_comments)
    }

    /// Whether the language lets code in another package use a declaration.
    fn is_public(&self, decl: &Decl) -> bool {
        match self.language.visibility {
            Visibility::Convention => !decl.name.starts_with('_'),
            Visibility::Capital => decl.name.starts_with(char::is_uppercase),
            Visibility::PrivateByDefault => {
                decl.flags.contains(Flags::PUBLIC)
                    && !decl.modifiers.contains(Modifiers::RESTRICTED)
            }
            Visibility::Exports | Visibility::PublicByDefault => {
                !decl.modifiers.contains(Modifiers::PRIVATE) && !decl.name.starts_with('#')
            }
        }
    }

    /// Whether strangers may use a declaration.
    fn is_offered(&self, decl: &Decl) -> bool {
        if !self.is_public(decl) {
            return false;
        }
        match self.liveness.audience(self.unit.id) {
            Audience::World => true,
            // In a Go module these are the packages of its program.
            Audience::Trespassers => self.language.ecosystem != Some(Ecosystem::Go),
            // A public module may hand out objects of a private one.
            Audience::Repository => {
                let is_member = decl.is_attached() || !is_outermost(self.summary, decl);
                is_member && self.is_behind_api()
            }
        }
    }

    /// Whether code that strangers call may return the objects of this file.
    fn is_behind_api(&self) -> bool {
        if self.language.ecosystem == Some(Ecosystem::Npm) {
            let packages = self.facts.graph.packages.all.iter();
            return packages
                .filter(|package| path::is_within(&self.unit.path, &package.dir))
                .max_by_key(|package| package.dir.len())
                .is_some_and(|package| {
                    package.data["exports"].exists() && !package.data["private"].is_true()
                });
        }
        self.liveness.users(self.unit.id).iter().any(|user| {
            self.liveness.audience(*user) == Audience::World && !self.liveness.tests.contains(user)
        })
    }

    fn is_file_exposed(&self) -> bool {
        self.liveness.exposed.contains(&self.unit.id)
    }
}
