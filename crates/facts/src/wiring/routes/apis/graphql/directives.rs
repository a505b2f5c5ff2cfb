//! The directives of a field in SDL: the guards that they are, and the resolvers that they name.

use coderec_formats::graphql::Directive;
use coderec_packs::{GuardKind, Names, Pick, Selector};
use coderec_semantic::value::{FunctionId, RouterKind, Site, Unit, Val};
use coderec_source::{Anchor, redact};
use coderec_syntax::{Kind, Node, Role};
use rustc_hash::FxHashMap;

use super::super::package_of;
use super::documents::{Document, RootField};
use super::loose;
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::flatten::Inherited;
use crate::wiring::routes::tree::{Branch, Handler};
use crate::wiring::routes::{Guard, GuardCode, Route};

/// The code of each directive that was looked for, by its package and its name.
#[derive(Default)]
pub(super) struct Directives(FxHashMap<(String, String), Option<FunctionId>>);

impl Directives {
    /// The directives of a field and of its type, but for those that only describe it.
    pub fn guards<'g>(
        &mut self,
        builder: &mut RouteBuilder<'_, 'g>,
        kind: RouterKind<'g>,
        document: &Document<'g>,
        root: &RootField,
    ) -> Vec<Guard> {
        let mut guards = Vec::new();
        for directive in root.owner.directives.iter().chain(&root.field.directives) {
            let name = format!("@{}", directive.name);
            let frameworks = builder.world.graph.frameworks.iter();
            let packs = frameworks.filter(|framework| {
                framework.pack.language.is_none() || std::ptr::eq(*framework, kind.framework)
            });
            let mut known = packs.flat_map(|framework| &framework.pack.guard);
            let runs = match known.find(|known| known.name.has(&name)) {
                Some(known) if known.kind == GuardKind::Middleware => continue,
                Some(known) => GuardCode::Stated(known.kind, rights(directive, &known.requires)),
                None => {
                    let key = (document.package.to_owned(), directive.name.clone());
                    let code = self.0.entry(key).or_insert_with(|| {
                        implementation(builder, kind, document.package, &directive.name)
                    });
                    code.map_or(
                        GuardCode::Stated(GuardKind::Unknown, Vec::new()),
                        GuardCode::Function,
                    )
                }
            };
            let anchor = Anchor::line(&document.file.path, document.offset + directive.line);
            guards.push(Guard::at(shown(&name, directive), anchor, runs));
        }
        guards
    }
}

/// The words in the arguments that `selector` names.
fn rights(directive: &Directive, selector: &Selector) -> Vec<String> {
    let is_picked = |key: &String| selector.0.contains(&Pick::Named(key.clone()));
    let picked = directive.arguments.iter().filter(|(key, _)| is_picked(key));
    let words = picked.flat_map(|(_, words)| words);
    words.map(|word| redact::clean(word).into_owned()).collect()
}

fn shown(name: &str, directive: &Directive) -> String {
    let words = directive.arguments.iter().flat_map(|(_, words)| words);
    let words: Vec<&str> = words.map(String::as_str).collect();
    let written = match words[..] {
        [] => name.to_owned(),
        _ => format!("{name}({})", words.join(", ")),
    };
    redact::clean(&written).replace(['\n', '\r', '\t'], " ")
}

/// The one function that runs for the directive `name`.
fn implementation<'g>(
    builder: &mut RouteBuilder<'_, 'g>,
    kind: RouterKind<'g>,
    package: &str,
    name: &str,
) -> Option<FunctionId> {
    let world = builder.world;
    let tables = &kind.router.graphql.as_ref()?.directive_tables;
    let mut found = Vec::new();
    for (id, file) in world.project.files_under(package) {
        if file.is_core()
            && kind.framework.speaks(file.family())
            && package_of(world, &file.path) == package
            && let Some(unit) = world.unit(id)
            && unit.body.text().contains("irective")
        {
            for value in candidates(builder, unit, tables, name) {
                let at = builder.beside(value);
                let mut val = builder.eval(value.node, at);
                if let Val::Opaque(made) = &val
                    && made.args.is_some()
                    && let Val::Function(maker) = made.from.clone()
                {
                    val = builder.invoke(&maker, None);
                }
                found.push(val.as_function().map(|function| function.site.key()));
            }
        }
    }
    found.dedup();
    match found[..] {
        [only] => only,
        _ => None,
    }
}

/// What is put into one of `tables` under the name of a directive, and the resolvers that are put
/// in the place of a field's own by a declaration which is about that directive.
fn candidates<'g>(
    builder: &RouteBuilder<'_, 'g>,
    unit: &'g Unit,
    tables: &Names,
    name: &str,
) -> Vec<Site<'g>> {
    let wanted = loose(name);
    let is_table = |node: Option<Node>| {
        let path = node.and_then(Node::path).unwrap_or_default();
        path.last().is_some_and(|last| tables.has(last))
    };
    let is_table_or_holder = |node: Option<Node>| {
        let bound = node.and_then(|name| unit.body.scopes.get(name.id()));
        let declared = bound.map(|bound| unit.site(bound.declarer).node);
        let made = declared.and_then(|declared| declared.get(Role::Value));
        let types = [declared, made].map(|holder| holder.and_then(|holder| holder.get(Role::Type)));
        is_table(node) || types.into_iter().any(is_table)
    };
    let is_wanted = |node: Node| node.name().is_some_and(|key| loose(key) == wanted);
    let mut values = Vec::new();
    for node in unit.body.root().walk() {
        match (node.kind(), node.get(Role::Target)) {
            (Kind::Record, _) if is_table(node.get(Role::Type)) => {
                let entries = node
                    .children()
                    .filter(|entry| entry.kind() == Kind::Pair && is_wanted(*entry));
                values.extend(entries.filter_map(|entry| entry.get(Role::Value)));
            }
            (Kind::Assign, Some(target)) if target.kind() == Kind::Member => {
                let is_entry = is_table_or_holder(target.get(Role::Receiver)) && is_wanted(target);
                if is_entry
                    || target.name() == Some("resolve")
                        && is_about(builder, Site { unit, node }, name)
                {
                    values.extend(node.get(Role::Value));
                }
            }
            _ => {}
        }
    }
    values.into_iter().map(|node| Site { unit, node }).collect()
}

/// Whether the outermost declaration around `site` is named after a directive, or has its name in
/// a string.
fn is_about(builder: &RouteBuilder, site: Site, directive: &str) -> bool {
    let Some(summary) = builder.world.summary(site.unit.id) else {
        return false;
    };
    let Some(outermost) = summary.outward(summary.around(site.node.span())).last() else {
        return false;
    };
    let decl = summary.decl(outermost);
    let nodes = site.unit.body.root().walk();
    let mut inside =
        nodes.filter(|node| node.kind() == Kind::Str && decl.span.contains(node.span()));
    loose(&decl.name).starts_with(&format!("{}directive", loose(directive)))
        || inside.any(|node| node.string().is_some_and(|text| text == directive))
}

/// The route of a field whose directive names its resolver, as `Class@method`.
pub(super) fn named_resolver<'g>(
    builder: &mut RouteBuilder<'_, 'g>,
    kind: RouterKind<'g>,
    root: &RootField,
) -> Option<Route> {
    let world = builder.world;
    let rules = kind.router.graphql.as_ref()?;
    let mut directives = root.field.directives.iter();
    let directive = directives.find(|directive| rules.resolver_directives.has(&directive.name))?;
    let written = directive.arguments.first()?.1.first()?;
    let (class, method) = match written.split_once('@') {
        Some((class, method)) => (class, Some(method)),
        None => (written.as_str(), None),
    };
    let parts: Vec<&str> = class.split('\\').filter(|part| !part.is_empty()).collect();
    // The first name of a namespace need not be that of its folder.
    let tail = format!("/{}", parts[usize::from(parts.len() > 1)..].join("/"));
    let mut files = world.project.files().filter(|(_, file)| {
        let stem = file.path.rsplit_once('.').map_or("", |(stem, _)| stem);
        file.is_core() && kind.framework.speaks(file.family()) && stem.ends_with(&tail)
    });
    let (file, _) = files.next().filter(|_| files.next().is_none())?;
    let class = builder.first_type(file)?;
    let function = world.site(builder.action(class, method)?)?;
    let branch = Branch::new(kind, function);
    builder
        .emit(&branch, &Handler::Function(function), &Inherited::default())
        .pop()
}
