//! The uses that no call or name shows: what a framework joins, and the closures that code hands over.

use coderec_packs::{CallbackRule, EntryKind, MarkKind};
use coderec_semantic::{FileId, Framework};
use coderec_syntax::{Kind, Node as TreeNode, Role, Usage};
use rustc_hash::FxHashMap;

use super::sites::Sites;
use super::surface::role_name;
use super::{Detail, closures};
use crate::Subject;
use crate::snapshot::{Edge, Node, SymbolKind, Via};

/// A name that more methods than this could answer to leads to none.
const MAX_NAMESAKES: usize = 3;

pub(super) fn add(sites: &mut Sites) {
    add_links(sites);
    add_enqueued_jobs(sites);
    // These stay within a file or match by name alone, so the codemap has no use for them.
    if sites.context.detail == Detail::Uses {
        add_closures(sites);
        for framework in &sites.context.facts.graph.frameworks {
            if !framework.pack.callback.is_empty() {
                add_callbacks(sites, framework);
            }
        }
    }
}

/// From a string that a framework resolves to the file or the symbol that it names.
fn add_links(sites: &mut Sites) {
    let places = sites.places;
    for link in &sites.context.facts.wiring.links {
        if let Some(to) = places.node(link.to, link.symbol.map(|symbol| symbol.decl))
            && let Some(from) = places.user(sites.snapshot, link.from, link.caller, None)
        {
            sites.add_on_line(from, link.line, to, Via::Convention, Usage::Read);
        }
    }
}

/// From where a job is enqueued to the method that does its work, or else to the job itself.
fn add_enqueued_jobs(sites: &mut Sites) {
    let facts = sites.context.facts;
    let snapshot = sites.snapshot;
    let marks = facts.wiring.marks.iter();
    for mark in marks.filter(|mark| mark.kind == MarkKind::Enqueue) {
        let Some(Subject::Declared(declared)) = mark.subject else {
            continue;
        };
        let Some(job) = sites.places.symbol(declared) else {
            continue;
        };
        let Some(file) = sites.places.file(mark.file) else {
            continue;
        };
        let family = facts.project()[declared.file].family();
        let is_work =
            |method: &str| {
                facts.graph.frameworks.iter().any(|framework| {
                    framework.speaks(family) && framework.pack.job_method.has(method)
                })
            };
        let work = snapshot.symbols_in(job.file).find(|(_, method)| {
            method.parent == job.symbol && method.owns_code() && is_work(method.bare())
        });
        sites.found.push(Edge {
            to: work.map_or(job, |(position, _)| snapshot.node(position)),
            from: snapshot.around(file, mark.line),
            line: mark.line,
            via: Via::Convention,
            usage: Usage::Call,
            span: mark.span,
        });
    }
}

/// From a function, a type or a value to each closure in it that is reported on its own. An inline
/// closure needs no site, since it is merged into its owner.
fn add_closures(sites: &mut Sites) {
    let snapshot = sites.snapshot;
    let handlers = closures::handlers(sites.context, sites.places);
    let test_role = role_name(EntryKind::Test);
    for (position, closure) in (0..).zip(&snapshot.symbols) {
        if closure.kind != SymbolKind::Closure || closure.is_inline {
            continue;
        }
        // A closure that only groups others, as that of `describe` does, does not depend on them.
        let is_group = |outer: u32| {
            let symbol = &snapshot.symbols[outer as usize];
            symbol.kind == SymbolKind::Closure
                && symbol.role.is_none()
                && !handlers.contains(&snapshot.node(outer))
        };
        let to = snapshot.node(position);
        let Some(holder) = snapshot.outward(to).skip(1).find(|outer| !is_group(*outer)) else {
            continue;
        };
        // Nor does a class depend on its tests.
        let is_in_type = snapshot.symbols[holder as usize].kind == SymbolKind::Type;
        if is_in_type && closure.role.as_ref() == Some(&test_role) {
            continue;
        }
        sites.found.push(Edge {
            to,
            from: snapshot.node(holder),
            line: closure.line,
            via: Via::Reference,
            usage: Usage::Read,
            span: closure.span,
        });
    }
}

/// From an argument such as that of `before_action :sign_in` to the methods of that name: the
/// file's own, or else the few that there are.
fn add_callbacks(sites: &mut Sites, framework: &Framework) {
    let facts = sites.context.facts;
    let snapshot = sites.snapshot;
    let mut methods: FxHashMap<&str, Vec<Node>> = FxHashMap::default();
    let mut product: Vec<(FileId, u32)> = Vec::new();
    for (id, source) in facts.project().files() {
        if source.summary().is_none() || !framework.speaks(source.family()) {
            continue;
        }
        let Some(file) = sites.places.file(id) else {
            continue;
        };
        if source.is_product() {
            product.push((id, file));
        }
        for (position, symbol) in snapshot.symbols_in(file) {
            let node = snapshot.node(position);
            if symbol.kind == SymbolKind::Function && !snapshot.is_test(node) {
                methods.entry(symbol.bare()).or_default().push(node);
            }
        }
    }

    for (id, file) in product {
        let Some(unit) = facts.unit(id) else {
            continue;
        };
        for (literal, name) in method_names(unit.body.root(), &framework.pack.callback) {
            let Some(namesakes) = methods.get(name) else {
                continue;
            };
            let (targets, via) = match namesakes.iter().find(|method| method.file == file) {
                Some(own) => (std::slice::from_ref(own), Via::Convention),
                None if namesakes.len() <= MAX_NAMESAKES => (&namesakes[..], Via::Name),
                None => continue,
            };
            let line = unit.line(literal.span());
            for &to in targets {
                sites.found.push(Edge {
                    to,
                    from: snapshot.around(file, line),
                    line,
                    via,
                    usage: Usage::Call,
                    span: literal.span(),
                });
            }
        }
    }
}

/// The symbol literals that name a method in the calls that `rules` describe, each with that name.
fn method_names<'t>(root: TreeNode<'t>, rules: &[CallbackRule]) -> Vec<(TreeNode<'t>, &'t str)> {
    let mut names = Vec::new();
    for call in root.walk().filter(|node| node.kind() == Kind::Call) {
        let Some(callee) = call.get(Role::Callee) else {
            continue;
        };
        let called = callee.name().unwrap_or(callee.text());
        let Some(rule) = rules.iter().find(|rule| rule.applies_to(called)) else {
            continue;
        };
        for argument in call.all(Role::Arg) {
            let is_excepted = argument.kind() == Kind::Pair
                && argument.name().is_some_and(|key| rule.except.has(key));
            if is_excepted {
                continue;
            }
            for literal in argument.walk().filter(|node| node.kind() == Kind::Key) {
                if let Some(name) = literal.text().strip_prefix(':') {
                    names.push((literal, name));
                }
            }
        }
    }
    names
}
