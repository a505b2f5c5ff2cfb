//! Which declarations of live files are used: top-level ones by resolved references and names,
//! methods by names.

mod exports;
mod methods;

use crate::Unit;
use coderec_packs::EntryKind;
use coderec_semantic::{FileId, Symbol, Via};
use coderec_source::{Anchor, path};
use coderec_syntax::{Decl, DeclKind, Family, Flags, Summary};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::is_namesake;
use super::{Audience, Lineage, Liveness, Reach};
use crate::Facts;
use crate::is_core;
use crate::words::{Mention, Words};
use coderec_source::pattern;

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

struct Search<'s> {
    facts: &'s Facts<'s>,
    words: &'s Words,
    liveness: &'s Liveness,
    tests: &'s FxHashSet<FileId>,
    registered: FxHashMap<Symbol, EntryKind>,
}

/// The uses of one declaration that were seen so far.
#[derive(Default)]
struct Uses {
    by_product: bool,
    by_test: Option<Anchor>,
}

pub(super) fn idle(
    facts: &Facts,
    words: &Words,
    liveness: &Liveness,
    tests: &FxHashSet<FileId>,
) -> Vec<Idle> {
    let routes = facts
        .wiring
        .routes
        .known
        .iter()
        .chain(&facts.wiring.routes.unknown)
        .filter_map(|it| Some((it.symbol?, EntryKind::Operation)));
    let registered = facts
        .wiring
        .registered
        .iter()
        .filter_map(|it| Some((it.symbol?, it.kind)))
        .chain(routes)
        .collect();
    let search = Search {
        facts,
        words,
        liveness,
        tests,
        registered,
    };
    let files = facts
        .project()
        .par_files()
        .filter(|(id, it)| is_core(it) && liveness.reach(*id) == Reach::Product);
    files
        .filter_map(|(id, file)| Some(search.in_file(facts.unit(id)?, file.summary()?)))
        .flatten_iter()
        .collect()
}

/// The identifier in a name such as `valid?` or `$store`.
fn word(name: &str) -> &str {
    name.trim_matches(['?', '!', '=', '$', '#'])
}

fn occurrences(text: &str, word: &str) -> u32 {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word)
        .filter(|(at, _)| {
            !text[..*at].ends_with(is_part) && !text[at + word.len()..].starts_with(is_part)
        })
        .count() as u32
}

impl Search<'_> {
    fn in_file(&self, unit: &Unit, summary: &Summary) -> Vec<Idle> {
        if summary.error_line.is_some() || unit.family == Family::C || unit.path.ends_with(".pyi") {
            return Vec::new();
        }
        let mut all: Vec<Idle> = Vec::new();
        for (id, decl) in summary.declared().filter(|(id, _)| {
            !summary
                .outward(Some(*id))
                .any(|it| summary.decl(it).flags.contains(Flags::TEST))
        }) {
            let symbol = Symbol {
                file: unit.id,
                decl: id,
            };
            let is_inner = summary.outward(decl.parent).any(|it| {
                all.iter()
                    .any(|idle| idle.symbol.decl == it && !matches!(idle.usage, Usage::OwnFile))
            });
            let is_odd = word(&decl.name).is_empty()
                || !word(&decl.name)
                    .chars()
                    .all(|c| c.is_alphanumeric() || c == '_');
            if is_inner
                || is_odd
                || self.registered.contains_key(&symbol)
                || decl.name.starts_with("__")
            {
                continue;
            }
            let is_top = !decl.is_attached()
                && decl.parent.is_none_or(|it| {
                    summary.decl(it).kind == DeclKind::Namespace
                        && !unit.family.is_dynamic()
                        && unit.family != Family::Elixir
                });
            let found = match (is_top, unit.family) {
                (true, Family::Script) => self.export(unit, summary, symbol),
                (true, Family::Ruby | Family::Elixir | Family::Php) => None,
                (true, _) => self.top_level(unit, summary, symbol),
                (false, _) => self.method(unit, summary, symbol),
            };
            let is_new = |it: &Idle| {
                !all.iter()
                    .any(|known| (&known.name, &known.owner) == (&it.name, &it.owner))
            };
            let found = found.filter(|it| is_new(it) && !self.is_excused(unit, symbol));
            all.extend(found);
        }
        // So many are the work of a generator, or an API that is offered whole.
        if all.iter().filter(|it| it.owner.is_some()).count() > MAX_IDLE_METHODS {
            all.retain(|it| it.owner.is_none());
        }
        all
    }

    /// Whether a decorator may register the declaration, a comment keeps it on purpose, or its name
    /// may be assembled.
    fn is_excused(&self, unit: &Unit, symbol: Symbol) -> bool {
        let decl = symbol.get(self.facts.project());
        let text = unit.body.text();
        let line_end = text[decl.span.start as usize..]
            .find('\n')
            .map_or(text.len(), |it| decl.span.start as usize + it);
        let before = text[..decl.span.start as usize]
            .trim_end_matches(|c| c != '\n')
            .trim_end()
            .rfind('\n')
            .unwrap_or(0);
        let head = &text[decl.doc.map_or(before, |it| before.min(it.start as usize))..line_end];
        let is_kept = pattern!(r"@public|@api\b|@lintignore|//export |go:linkname|nolint|lint:ignore|noqa|no-unused|allow\((dead_code|unused)").is_match(head);
        let is_near = |file: FileId| {
            file == unit.id
                || self.liveness.users(unit.id).contains(&file)
                || self.liveness.users(file).contains(&unit.id)
        };
        let reflection = pattern!(
            r"attr\(|globals\(|send\b|respond_to|method\(|method_exists|call_user_func|[gG]etMethod|MethodByName|->[{$]|::\$|\w\[[^\]]*[`+]"
        );
        let may_call = |it: &crate::words::Phrase| {
            let is_dispatch = !self.tests.contains(&it.file)
                && self.facts.project()[it.file].family() == Some(unit.family);
            let is_own = it.file == unit.id && matches!(unit.family, Family::Script | Family::Php);
            is_dispatch
                && (is_own
                    || (is_near(it.file) || decl.parent.is_some())
                        && self.facts.is_near(it.file, it.line, reflection))
        };
        let snake = crate::snake_case(&decl.name);
        let mut affixes = self
            .words
            .starts_of(word(&decl.name))
            .chain(self.words.starts_of(&snake))
            .chain(self.words.ends_of(word(&decl.name)));
        let is_assembled =
            (decl.parent.is_some() || unit.family != Family::Script) && affixes.any(may_call);
        is_kept
            || unit.family == Family::Rust
                && decl.kind == DeclKind::Variable
                && (head.contains("#[") || decl.span.of(text).starts_with("#["))
            || is_assembled
            || (unit.family != Family::Script || decl.parent.is_some())
                && !self.facts.decorators(symbol).is_empty()
    }

    fn note(&self, uses: &mut Uses, file: FileId, line: u32, is_auxiliary: bool) {
        let is_test = self.liveness.reach(file) == Reach::Tests
            || is_auxiliary && self.facts.project()[file].family() == Some(Family::Rust);
        if is_test {
            uses.by_test
                .get_or_insert_with(|| self.facts.at(file, line));
        } else {
            uses.by_product |= self.liveness.reach(file) == Reach::Product;
        }
    }

    /// The resolved uses in other files, and those mentions there that `counts`.
    fn uses(&self, symbol: Symbol, counts: impl Fn(&Mention) -> bool) -> Uses {
        let graph = self.facts.graph;
        let mut uses = Uses::default();
        for it in graph.imports.references_to(symbol).iter() {
            self.note(&mut uses, it.file, it.line, it.is_auxiliary);
        }
        let calls = self
            .facts
            .calls
            .to(graph, symbol)
            .filter(|it| it.from != symbol.file && it.via != Via::Name);
        for it in calls {
            self.note(&mut uses, it.from, it.line, it.is_auxiliary);
        }
        let name = word(&symbol.get(&graph.project).name);
        uses.by_product |= self.words.all(name).len() > MAX_MENTIONS;
        for it in self.words.active(name) {
            if uses.by_product {
                break;
            }
            if it.file != symbol.file && counts(it) {
                self.note(&mut uses, it.file, it.line, false);
            }
        }
        uses
    }

    /// Whether its own file has the name outside the declaration.
    fn is_used_at_home(&self, unit: &Unit, decl: &Decl) -> bool {
        let name = word(&decl.name);
        let text = unit.body.text();
        let all: u32 = self.words.in_file(name, unit.id).map(|it| it.count).sum();
        let comments = unit
            .body
            .comments()
            .iter()
            .copied()
            .chain(decl.doc.filter(|_| unit.family == Family::Python));
        let quiet: u32 = comments
            .filter(|it| decl.span.contains(*it))
            .map(|it| occurrences(it.of(text), name))
            .sum();
        let inside = occurrences(decl.span.of(text), name).saturating_sub(quiet);
        // Variables that are declared together share a span, and a function may name its namesake.
        all > if decl.kind.is_type() {
            inside.max(1)
        } else {
            1
        }
    }

    fn verdict(
        &self,
        symbol: Symbol,
        name: &str,
        owner: Option<String>,
        uses: Uses,
    ) -> Option<Idle> {
        let usage = uses.by_test.map_or(Usage::None, Usage::Tests);
        (!uses.by_product).then(|| Idle {
            symbol,
            name: name.to_owned(),
            owner,
            usage,
        })
    }

    fn is_offered(&self, unit: &Unit, summary: &Summary, symbol: Symbol) -> bool {
        let decl = symbol.get(self.facts.project());
        let signature = decl.signature.of(unit.body.text());
        let is_public = match unit.family {
            Family::Python => !decl.name.starts_with('_'),
            Family::Rust => decl.flags.contains(Flags::PUBLIC) && !signature.contains("pub("),
            Family::Go => decl.name.starts_with(char::is_uppercase),
            Family::Ruby => true,
            _ => !signature.contains("private ") && !decl.name.starts_with('#'),
        };
        let is_member = decl.is_attached()
            || decl
                .parent
                .is_some_and(|it| summary.decl(it).kind != DeclKind::Namespace);
        is_public
            && match self.liveness.audience(unit.id) {
                Audience::World => true,
                Audience::Trespassers => unit.family != Family::Go,
                // A public module may hand out objects of a private one.
                Audience::Repository => is_member && self.has_library(unit),
            }
    }

    /// Whether code that strangers call may return the objects of `unit`.
    fn has_library(&self, unit: &Unit) -> bool {
        let homes = self
            .facts
            .graph
            .packages
            .all
            .iter()
            .filter(|it| path::is_within(&unit.path, &it.dir));
        match unit.family {
            Family::Script => homes
                .max_by_key(|it| it.dir.len())
                .is_some_and(|it| it.data["exports"].exists() && !it.data["private"].is_true()),
            _ => self.liveness.users(unit.id).iter().any(|it| {
                self.liveness.audience(*it) == Audience::World && !self.tests.contains(it)
            }),
        }
    }

    fn top_level(&self, unit: &Unit, summary: &Summary, symbol: Symbol) -> Option<Idle> {
        const READ_BY_TOOLS: [&str; 22] = [
            "main",
            "init",
            "_",
            "Main",
            "Program",
            "Startup",
            "app",
            "application",
            "urlpatterns",
            "app_name",
            "register",
            "default_app_config",
            "handler",
            "lambda_handler",
            "logger",
            "log",
            "create_app",
            "setup",
            "handler400",
            "handler403",
            "handler404",
            "handler500",
        ];
        let decl = symbol.get(self.facts.project());
        let is_kind = decl.kind.is_type()
            || matches!(
                decl.kind,
                DeclKind::Function | DeclKind::Variable | DeclKind::Field
            );
        let is_exposed = self.liveness.exposed.contains(&unit.id)
            && matches!(unit.family, Family::Python | Family::Go)
            || self.liveness.exposed_symbols.contains(&symbol);
        if !is_kind
            || is_exposed
            || READ_BY_TOOLS.contains(&decl.name.as_str())
            || self.is_offered(unit, summary, symbol)
            || self.is_used_at_home(unit, decl)
        {
            return None;
        }
        let uses = self.uses(symbol, |it| {
            unit.family != Family::Go && !is_namesake(self.facts, it, symbol)
        });
        let text = decl.span.of(unit.body.text());
        let may_act = match decl.kind {
            // A call may register its result, and a constant may hold a place in a sequence.
            DeclKind::Variable => {
                unit.family == Family::Python
                    && text.contains('(')
                    && !text.contains("compile(")
                    && !decl.name.chars().all(|c| !c.is_lowercase())
                    || unit.family == Family::Go
                        && (!text.contains('=') || text.contains("iota") || text.contains('('))
            }
            kind if kind.is_type() && !uses.by_product => {
                let lineage = Lineage::of(self.facts, symbol);
                let registers = |it: &Symbol| {
                    ["__subclasses__", "__init_subclass__", "metaclass"]
                        .iter()
                        .any(|word| self.words.has(word, it.file))
                };
                let has_used_member = unit.family.is_nominal()
                    && summary
                        .members(symbol.decl)
                        .any(|(_, it)| it.flags.contains(Flags::STATIC));
                !lineage.outside.is_empty() && unit.family != Family::Python
                    || lineage.own.iter().any(registers)
                    || has_used_member
                    || unit.family.is_nominal()
                        && (!lineage.own.is_empty()
                            || text.contains("partial ")
                            || decl.name == path::stem(&unit.path))
                    || lineage.outside.iter().any(|it| {
                        pattern!(r"Model|Base$|Admin|Config|Plugin|Test|Command|Table|Document")
                            .is_match(it)
                    })
            }
            _ => false,
        };
        self.verdict(symbol, &decl.name, None, uses)
            .filter(|_| !may_act)
    }
}
