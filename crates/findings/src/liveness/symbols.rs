//! Which declarations of live files are used: top-level ones by resolved references and names, methods by names.

use coderec_graph::{FileId, Symbol, Via};
use coderec_packs::EntryKind;
use coderec_source::{Anchor, path};
use coderec_syntax::{Decl, DeclKind, Family, Flags, Kind, Summary, Tag};
use coderec_wiring::Unit;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::is_namesake;
use super::{Audience, Lineage, Liveness, Reach};
use crate::Inputs;
use crate::context::{is_core, pattern};
use crate::words::{Mention, Place, Words};

pub(crate) enum Usage {
    None,
    /// With the first test that uses it.
    Tests(Anchor),
    /// It is exported, and used in its own file alone.
    OwnFile,
}

pub(crate) struct Idle {
    pub symbol: Symbol,
    /// The name under which it is exported.
    pub name: String,
    /// The type or module that it is a method of.
    pub owner: Option<String>,
    pub usage: Usage,
}

/// Whether a name or a path says that it is there for tests.
pub(crate) fn is_for_tests(name: &str) -> bool {
    pattern!(r"(?i)test|mock|fake|stub|fixture|factor(y|ies)|dummy|reset|^_*clear|spec/|debug|sample|example")
        .is_match(name)
}

struct Search<'s> {
    inputs: &'s Inputs<'s>,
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

pub(super) fn idle(inputs: &Inputs, words: &Words, liveness: &Liveness, tests: &FxHashSet<FileId>) -> Vec<Idle> {
    let routes = inputs
        .wiring
        .routes
        .known
        .iter()
        .chain(&inputs.wiring.routes.unknown)
        .filter_map(|it| Some((it.symbol?, EntryKind::Operation)));
    let registered =
        inputs.wiring.registered.iter().filter_map(|it| Some((it.symbol?, it.kind))).chain(routes).collect();
    let search = Search { inputs, words, liveness, tests, registered };
    let files = inputs.project().par_files().filter(|(id, it)| is_core(it) && liveness.reach(*id) == Reach::Product);
    files.filter_map(|(id, file)| Some(search.in_file(inputs.unit(id)?, file.summary()?))).flatten_iter().collect()
}

/// The identifier in a name such as `valid?` or `$store`.
fn word(name: &str) -> &str {
    name.trim_matches(['?', '!', '=', '$', '#'])
}

fn occurrences(text: &str, word: &str) -> u32 {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word)
        .filter(|(at, _)| !text[..*at].ends_with(is_part) && !text[at + word.len()..].starts_with(is_part))
        .count() as u32
}

impl Search<'_> {
    fn in_file(&self, unit: &Unit, summary: &Summary) -> Vec<Idle> {
        if summary.error_line.is_some() || unit.family == Family::C || unit.path.ends_with(".pyi") {
            return Vec::new();
        }
        let mut all: Vec<Idle> = Vec::new();
        for (id, decl) in summary
            .declared()
            .filter(|(id, _)| !summary.outward(Some(*id)).any(|it| summary.decl(it).flags.contains(Flags::TEST)))
        {
            let symbol = Symbol { file: unit.id, decl: id };
            let is_inner = summary
                .outward(decl.parent)
                .any(|it| all.iter().any(|idle| idle.symbol.decl == it && !matches!(idle.usage, Usage::OwnFile)));
            let is_odd =
                word(&decl.name).is_empty() || !word(&decl.name).chars().all(|c| c.is_alphanumeric() || c == '_');
            if is_inner || is_odd || self.registered.contains_key(&symbol) || decl.name.starts_with("__") {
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
            let is_new = |it: &Idle| !all.iter().any(|known| (&known.name, &known.owner) == (&it.name, &it.owner));
            let found = found.filter(|it| is_new(it) && !self.is_excused(unit, symbol));
            all.extend(found);
        }
        all
    }

    /// Whether a decorator may register the declaration, a comment keeps it on purpose, or its name may be assembled.
    fn is_excused(&self, unit: &Unit, symbol: Symbol) -> bool {
        let (decl, text) = (symbol.get(self.inputs.project()), unit.body.text());
        let line_end =
            text[decl.span.start as usize..].find('\n').map_or(text.len(), |it| decl.span.start as usize + it);
        let before =
            text[..decl.span.start as usize].trim_end_matches(|c| c != '\n').trim_end().rfind('\n').unwrap_or(0);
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
            let is_dispatch =
                !self.tests.contains(&it.file) && self.inputs.project()[it.file].family() == Some(unit.family);
            let is_own = it.file == unit.id && matches!(unit.family, Family::Script | Family::Php);
            is_dispatch
                && (is_own
                    || (is_near(it.file) || decl.parent.is_some()) && self.inputs.is_near(it.file, it.line, reflection))
        };
        let snake = coderec_wiring::snake_case(&decl.name);
        let mut affixes = self
            .words
            .starts_of(word(&decl.name))
            .chain(self.words.starts_of(&snake))
            .chain(self.words.ends_of(word(&decl.name)));
        let is_assembled = (decl.parent.is_some() || unit.family != Family::Script) && affixes.any(may_call);
        is_kept
            || unit.family == Family::Rust
                && decl.kind == DeclKind::Variable
                && (head.contains("#[") || decl.span.of(text).starts_with("#["))
            || is_assembled
            || unit.family != Family::Script && !self.inputs.decorators(symbol).is_empty()
    }

    fn note(&self, uses: &mut Uses, file: FileId, line: u32, is_aside: bool) {
        let is_test = self.liveness.reach(file) == Reach::Tests
            || is_aside && self.inputs.project()[file].family() == Some(Family::Rust);
        if is_test {
            uses.by_test.get_or_insert_with(|| self.inputs.at(file, line));
        } else {
            uses.by_product |= self.liveness.reach(file) == Reach::Product;
        }
    }

    /// The resolved uses in other files, and those mentions there that `counts`.
    fn uses(&self, symbol: Symbol, counts: impl Fn(&Mention) -> bool) -> Uses {
        let (graph, mut uses) = (self.inputs.graph, Uses::default());
        graph.imports.references_to(symbol).iter().for_each(|it| self.note(&mut uses, it.file, it.line, it.is_aside));
        let calls = self.inputs.calls.to(graph, symbol).filter(|it| it.from != symbol.file && it.via != Via::Name);
        calls.for_each(|it| self.note(&mut uses, it.from, it.line, it.is_aside));
        for it in self.words.active(word(&symbol.get(&graph.project).name)) {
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
        let (name, text) = (word(&decl.name), unit.body.text());
        let all: u32 = self.words.in_file(name, unit.id).map(|it| it.count).sum();
        let comments = unit.body.comments().iter().copied().chain(decl.doc.filter(|_| unit.family == Family::Python));
        let quiet: u32 = comments.filter(|it| decl.span.contains(*it)).map(|it| occurrences(it.of(text), name)).sum();
        let inside = occurrences(decl.span.of(text), name).saturating_sub(quiet);
        // Variables that are declared together share a span, and a function may name its namesake.
        all > if decl.kind.is_type() { inside.max(1) } else { 1 }
    }

    fn verdict(&self, symbol: Symbol, name: &str, owner: Option<String>, uses: Uses) -> Option<Idle> {
        let usage = uses.by_test.map_or(Usage::None, Usage::Tests);
        (!uses.by_product).then(|| Idle { symbol, name: name.to_owned(), owner, usage })
    }

    fn export(&self, unit: &Unit, summary: &Summary, symbol: Symbol) -> Option<Idle> {
        let (project, decl) = (self.inputs.project(), symbol.get(self.inputs.project()));
        let exports: Vec<_> = summary.exports.iter().filter(|it| it.local == decl.name).collect();
        let is_component = matches!(path::extension(&unit.path), "vue" | "svelte" | "astro");
        if exports.is_empty() || is_component || self.liveness.exposed.contains(&unit.id) {
            return None;
        }
        // A type and a value may share the name, and so may the overloads of a function.
        let twins = summary
            .declared()
            .filter(|(_, it)| it.name == decl.name && it.parent.is_none())
            .map(|(decl, _)| Symbol { decl, ..symbol });
        let is_wrapped = summary.exports.iter().any(|it| it.name == "default") && !unit.body.text().contains("export ");
        let may_take = |it: &Mention| {
            let Some(other) = project[it.file].summary() else {
                return project[it.file].language.is_some() && self.liveness.users(unit.id).contains(&it.file);
            };
            let is_on_line = |line| {
                self.inputs.graph.imports.from(it.file).iter().any(|edge| edge.line == line && edge.to == unit.id)
            };
            // Members that are taken from a whole module, or from an import that was not resolved.
            let takes_whole = other.imports.iter().any(|import| {
                is_on_line(import.line)
                    && !import.flags.contains(Flags::PUBLIC)
                    && import.items.iter().any(|item| {
                        item.form != coderec_syntax::ItemForm::Named
                            || item.name == "default" && !summary.exports.iter().any(|it| it.name == "default")
                            || item.name == "default" && is_wrapped
                    })
            });
            let is_lost = other.imports.iter().any(|import| {
                import.items.iter().any(|item| item.name == decl.name)
                    && !self.inputs.graph.imports.from(it.file).iter().any(|edge| edge.line == import.line)
                    && !self.is_package(it.file, import)
            });
            takes_whole
                || is_lost
                || other.error_line.is_some()
                || self.liveness.users(unit.id).contains(&it.file)
                    && !self.inputs.graph.imports.from(it.file).iter().any(|edge| edge.to == unit.id)
        };
        let mut uses = Uses::default();
        for twin in twins {
            let own = self.uses(twin, may_take);
            uses.by_product |=
                own.by_product || self.liveness.exposed_symbols.contains(&twin) || self.registered.contains_key(&twin);
            uses.by_test = uses.by_test.or(own.by_test);
        }
        // An import that was not resolved may give a default export any name.
        let is_linked = |user: &FileId| self.inputs.graph.imports.from(*user).iter().any(|it| it.to == unit.id);
        let is_guessed =
            exports.iter().any(|it| it.name == "default") && !self.liveness.users(unit.id).iter().all(is_linked);
        if uses.by_product
            || is_guessed
            || is_wrapped && exports.len() < summary.exports.len() && exports[0].name == "default"
        {
            return None;
        }
        let name = &exports.iter().find(|it| it.name != "default").unwrap_or(&exports[0]).name;
        if !self.is_read_at_home(unit, decl) {
            return self.verdict(symbol, name, None, uses);
        }
        uses.by_test.is_none().then(|| Idle { symbol, name: name.to_string(), owner: None, usage: Usage::OwnFile })
    }

    /// Whether an import is of a package that is declared or built in.
    fn is_package(&self, file: FileId, import: &coderec_syntax::Import) -> bool {
        let graph = self.inputs.graph;
        let mut named = graph
            .imports
            .externals_of(file)
            .iter()
            .filter(|it| import.source.starts_with(it.package.as_str()))
            .peekable();
        let is_lost = graph.imports.unresolved.iter().any(|it| it.file == file && it.line == import.line);
        !is_lost
            && (named.peek().is_none()
                || named.any(|it| graph.packages.dependencies.iter().any(|own| own.is_imported_as(&it.package))))
    }

    /// Whether a script reads its own declaration, other than to export it or to set a property on it.
    fn is_read_at_home(&self, unit: &Unit, decl: &Decl) -> bool {
        let root = unit.body.root();
        let names = |node: coderec_syntax::Node| match node.kind() {
            Kind::Name => {
                node.identifier() == decl.name && unit.body.scopes.get(node.id()).is_none_or(|it| it.scope == root.id())
            }
            Kind::Member => {
                node.name() == Some(&decl.name)
                    && node.path().is_some_and(|it| ["exports", "module", "this"].contains(&it[0]))
            }
            _ => false,
        };
        let is_bare_export = |node: coderec_syntax::Node| {
            node.kind() == Kind::Export && node.children().all(|it| matches!(it.kind(), Kind::Name | Kind::Key))
        };
        let is_label = |node: coderec_syntax::Node| {
            node.kind() == Kind::Assign
                && node
                    .get(coderec_syntax::Role::Target)
                    .and_then(|it| it.path())
                    .is_some_and(|it| it[0] == decl.name && it.len() > 1)
        };
        let statements = root.children().filter(|it| !is_bare_export(*it) && !is_label(*it));
        statements.flat_map(|it| it.walk()).any(|it| names(it) && !decl.span.contains(it.span()))
    }

    fn is_offered(&self, unit: &Unit, summary: &Summary, symbol: Symbol) -> bool {
        let decl = symbol.get(self.inputs.project());
        let signature = decl.signature.of(unit.body.text());
        let is_public = match unit.family {
            Family::Python => !decl.name.starts_with('_'),
            Family::Rust => decl.flags.contains(Flags::PUBLIC) && !signature.contains("pub("),
            Family::Go => decl.name.starts_with(char::is_uppercase),
            Family::Ruby => true,
            _ => !signature.contains("private ") && !decl.name.starts_with('#'),
        };
        let is_member =
            decl.is_attached() || decl.parent.is_some_and(|it| summary.decl(it).kind != DeclKind::Namespace);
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
        let homes = self.inputs.graph.packages.all.iter().filter(|it| path::is_within(&unit.path, &it.dir));
        match unit.family {
            Family::Script => homes
                .max_by_key(|it| it.dir.len())
                .is_some_and(|it| it.data["exports"].exists() && !it.data["private"].is_true()),
            _ => self
                .liveness
                .users(unit.id)
                .iter()
                .any(|it| self.liveness.audience(*it) == Audience::World && !self.tests.contains(it)),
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
        let decl = symbol.get(self.inputs.project());
        let is_kind =
            decl.kind.is_type() || matches!(decl.kind, DeclKind::Function | DeclKind::Variable | DeclKind::Field);
        let is_exposed = self.liveness.exposed.contains(&unit.id) && matches!(unit.family, Family::Python | Family::Go)
            || self.liveness.exposed_symbols.contains(&symbol);
        if !is_kind
            || is_exposed
            || READ_BY_TOOLS.contains(&decl.name.as_str())
            || self.is_offered(unit, summary, symbol)
            || self.is_used_at_home(unit, decl)
        {
            return None;
        }
        let uses = self.uses(symbol, |it| unit.family != Family::Go && !is_namesake(self.inputs, it, symbol));
        let text = decl.span.of(unit.body.text());
        let may_act = match decl.kind {
            // A call may register its result, and a constant may hold a place in a sequence.
            DeclKind::Variable => {
                unit.family == Family::Python
                    && text.contains('(')
                    && !text.contains("compile(")
                    && !decl.name.chars().all(|c| !c.is_lowercase())
                    || unit.family == Family::Go && (!text.contains('=') || text.contains("iota") || text.contains('('))
            }
            kind if kind.is_type() && !uses.by_product => {
                let lineage = Lineage::of(self.inputs, symbol);
                let registers = |it: &Symbol| {
                    ["__subclasses__", "__init_subclass__", "metaclass"]
                        .iter()
                        .any(|word| self.words.has(word, it.file))
                };
                let has_used_member = unit.family.is_nominal()
                    && summary.members(symbol.decl).any(|(_, it)| it.flags.contains(Flags::STATIC));
                !lineage.outside.is_empty() && unit.family != Family::Python
                    || lineage.own.iter().any(registers)
                    || has_used_member
                    || unit.family.is_nominal()
                        && (!lineage.own.is_empty() || text.contains("partial ") || decl.name == path::stem(&unit.path))
                    || lineage
                        .outside
                        .iter()
                        .any(|it| pattern!(r"Model|Base$|Admin|Config|Plugin|Test|Command|Table|Document").is_match(it))
            }
            _ => false,
        };
        self.verdict(symbol, &decl.name, None, uses).filter(|_| !may_act)
    }

    /// Whether a Go file has `name` only as a function of a package, which no method is.
    fn is_function_of_package(&self, mention: &Mention, name: &str) -> bool {
        let file = &self.inputs.project()[mention.file];
        let Some((summary, unit)) = file
            .summary()
            .filter(|_| file.family() == Some(Family::Go) && mention.place == Place::Code)
            .and_then(|it| Some((it, self.inputs.unit(mention.file)?)))
        else {
            return false;
        };
        let is_package = |it: coderec_syntax::Node| {
            unit.body.scopes.get(it.id()).is_none_or(|it| it.scope == unit.body.root().id())
                && summary.imports.iter().any(|import| path::name(&import.source) == it.text())
        };
        let mut members = unit.body.root().walk().filter(|it| it.kind() == Kind::Member && it.name() == Some(name));
        !summary.decls.iter().any(|it| it.name == name && it.parent.is_some())
            && members.all(|it| it.get(coderec_syntax::Role::Receiver).is_some_and(is_package))
    }

    fn method(&self, unit: &Unit, summary: &Summary, symbol: Symbol) -> Option<Idle> {
        let (project, decl) = (self.inputs.project(), symbol.get(self.inputs.project()));
        let is_plain = decl.kind == DeclKind::Function
            && summary.has_body(symbol.decl)
            && unit.body.node(decl.node).tag() != Tag::Constructor;
        if !is_plain
            || unit.family == Family::Elixir
            || self.is_used_at_home(unit, decl)
            || self.is_offered(unit, summary, symbol)
            || super::hooks::is_hook(unit, decl)
        {
            return None;
        }
        let uses = self.uses(symbol, |it| it.place != Place::Import && !self.is_function_of_package(it, &decl.name));
        if uses.by_product {
            return None;
        }
        let holder = decl.parent.map(|decl| Symbol { decl, ..symbol });
        let is_impl = holder.is_some_and(|it| it.get(project).kind == DeclKind::Impl);
        let owner = if is_impl || decl.is_attached() {
            self.inputs.graph.names.subject(project, holder.filter(|_| is_impl).unwrap_or(symbol))?
        } else {
            holder?
        };
        let kind = self.registered.get(&owner).copied();
        let may_be_called = is_impl && !holder?.get(project).bases.is_empty()
            || self.liveness.exposed_symbols.contains(&owner)
            || self.liveness.exposed.contains(&unit.id)
                && (unit.family == Family::Script
                    || self.liveness.users(unit.id).iter().all(|it| !project[*it].is_product())
                        && unit.family != Family::Ruby)
            || super::hooks::may_be_called(self.inputs, self.words, owner, kind, decl);
        self.verdict(symbol, &decl.name, Some(owner.get(project).name.to_string()), uses).filter(|_| !may_be_called)
    }
}
