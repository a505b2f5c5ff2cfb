//! The methods of a class, and how a route that no router made gets its handler.

use std::rc::Rc;

use coderec_packs::Names;
use coderec_semantic::value::{Item, Site, Val};
use coderec_semantic::{FileId, Resolution, Symbol, Target};
use coderec_source::path;
use coderec_syntax::{DeclKind, Export, Family, Role, Space, Tag};

use super::guards::wrapper;
use super::trace::{Tracer, result_of};
use super::{Closure, Guard, Route};
use crate::wiring::world::World;

/// An instance is followed through this many functions that make it.
const MAX_FACTORIES: usize = 4;
/// No real type of Go embeds more of the repository's own.
const MAX_EMBEDDED: usize = 64;
/// Functions of the standard libraries that give a pointer to their argument.
const POINTERS: [&str; 5] = [
    "new",
    "Box.new",
    "Arc.new",
    "std.sync.Arc.new",
    "std.make_unique",
];

impl Route {
    /// Makes the function at `site` its handler.
    pub(super) fn handle_with(&mut self, world: &World, site: Site) {
        self.handler = site.anchor();
        self.symbol = world.around(site);
        let decl = self.symbol.map(|symbol| symbol.get(world.project));
        // The signature of `const show = () => …` runs up to the body of its function.
        let is_declared = decl.is_some_and(|decl| {
            let body = site.node.get(Role::Body);
            decl.node == site.node.id()
                || decl.signature.end > site.node.span().start
                    && body.is_some_and(|body| decl.signature.end <= body.span().start)
        });
        match self.symbol {
            Some(symbol) if is_declared => {
                let name = symbol.qualified(world.project);
                if name != "default" {
                    self.handler_name = name;
                }
            }
            _ => {
                self.closure = Some(Closure {
                    file: site.unit.id,
                    nodes: site.node.id()..site.node.after(),
                    span: site.node.span(),
                });
            }
        }
    }
}

/// The written names of what a type inherits from or, in Go, embeds.
pub(super) fn bases_of(world: &World, class: Symbol) -> Vec<String> {
    let listed = class.get(world.project).bases.iter();
    let mut bases: Vec<String> = listed.map(ToString::to_string).collect();
    if let Some(site) = world.site(class) {
        let fields = site.node.get(Role::Body).unwrap_or(site.node).children();
        let embedded = fields.filter(|field| field.tag() == Tag::Embedded);
        bases.extend(embedded.filter_map(|field| Some(field.get(Role::Type)?.path()?.join("."))));
    }
    bases
}

/// What the dotted name of a type means at `site`.
pub(super) fn resolve_type<'g>(tracer: &mut Tracer<'g>, site: Site<'g>, path: &str) -> Resolution {
    let mut names = path.split('.').filter(|name| !name.is_empty());
    let mut found = tracer.look_up_name(site, names.next().unwrap_or_default(), Space::Type);
    for name in names {
        found = match found {
            Resolution::Own(target) => tracer.look_up(site.unit.id, target, name, Space::Type),
            Resolution::External(owner) => Resolution::External(format!("{owner}.{name}")),
            Resolution::Nothing => break,
        };
    }
    found
}

/// A type and those of the repository that it has methods from, the nearest first.
pub(super) fn lineage(tracer: &mut Tracer, class: Symbol) -> Vec<Symbol> {
    let world = tracer.host.world;
    let mut lineage = tracer.own_lineage(class);
    let mut next = 0;
    while let Some(&owner) = lineage.get(next).filter(|_| next < MAX_EMBEDDED)
        && let Some(site) = world
            .site(owner)
            .filter(|site| site.unit.family == Family::Go)
    {
        for base in bases_of(world, owner) {
            if let Resolution::Own(Target::Decl(embedded)) = resolve_type(tracer, site, &base)
                && !lineage.contains(&embedded)
            {
                lineage.push(embedded);
            }
        }
        next += 1;
    }
    lineage
}

/// The methods that a class has from the product's own code, the nearest first.
pub(super) fn methods_of(tracer: &mut Tracer, class: Symbol) -> Vec<Symbol> {
    let world = tracer.host.world;
    let project = world.project;
    let mut methods = Vec::new();
    for owner in lineage(tracer, class) {
        let file = &project[owner.file];
        let Some(summary) = file.summary().filter(|_| file.is_product()) else {
            continue;
        };
        let members = summary.members(owner.decl);
        methods.extend(members.map(|(decl, _)| Symbol { decl, ..owner }));
        // Go, Rust and C++ define methods outside their type.
        let folder = match file.family() {
            Some(Family::Go | Family::Rust) => path::parent(&file.path),
            Some(Family::C) => "",
            _ => continue,
        };
        let name = owner.get(project).name.as_str();
        for (file, other) in project.files_under(folder) {
            let summary = other.summary().filter(|_| other.is_product());
            for (decl, method) in summary.into_iter().flat_map(|summary| summary.declared()) {
                let symbol = Symbol { file, decl };
                let parent = method.parent.map(|decl| Symbol { file, decl }.get(project));
                let subject = method.subject.as_ref();
                let subject = subject.or_else(|| parent?.subject.as_ref());
                if subject.is_some_and(|subject| Names::last(subject) == name)
                    && world.class_around(symbol) == Some(owner)
                {
                    methods.push(symbol);
                }
            }
        }
    }
    methods.retain(|method| {
        world
            .summary(method.file)
            .is_some_and(|summary| match summary.decl(method.decl).kind {
                DeclKind::Function => summary.has_body(method.decl),
                _ => summary.is_function_field(method.decl),
            })
    });
    methods
}

/// The class of the repository that a value is, or is an instance of.
pub(super) fn class_of<'g>(tracer: &mut Tracer<'g>, val: &Val<'g>) -> Option<Symbol> {
    let mut val = val.clone();
    for _ in 0..MAX_FACTORIES {
        val = match &val {
            Val::Type(class) => return Some(*class),
            Val::Object(object) => return Some(tracer.objects[*object].class),
            Val::Opaque(made) if POINTERS.contains(&&*made.name) => {
                made.arguments().first()?.val.clone()
            }
            // A class's own method that it inherits or derives, such as `default`, makes one.
            Val::Opaque(made) => match made.from.as_opaque().map(|callee| &callee.from) {
                Some(Val::Type(class)) => return Some(*class),
                _ => result_of(tracer, &val)?,
            },
            _ => return None,
        };
    }
    None
}

/// The function that a value is, and the calls that are wrapped around it, the outermost first.
pub(super) fn unwrapped<'g>(mut val: &Val<'g>) -> (Option<Site<'g>>, Vec<Guard>) {
    let is_code = |val: &&Val| {
        let mut inner = val
            .as_opaque()
            .into_iter()
            .flat_map(|made| made.arguments());
        val.as_function().is_some() || inner.any(|arg| arg.val.as_function().is_some())
    };
    let mut wrappers = Vec::new();
    while let Val::Opaque(made) = val {
        let Some(inner) = made.arguments().iter().map(|arg| &arg.val).rfind(is_code) else {
            // What makes the handler stands for it.
            let maker = made.from.as_function().filter(|_| made.args.is_some());
            return (maker.map(|maker| maker.site), wrappers);
        };
        wrappers.push(wrapper(made));
        val = inner;
    }
    (val.as_function().map(|function| function.site), wrappers)
}

/// What a script exports, as the entries of a table.
pub(super) fn exports_of<'g>(tracer: &mut Tracer<'g>, file: FileId) -> Rc<[Item<'g>]> {
    let world = tracer.host.world;
    let (Some(unit), Some(summary)) = (world.unit(file), world.summary(file)) else {
        return Rc::default();
    };
    let site = unit.site(unit.body.root().id());
    let entry = |export: &Export| Item {
        key: Some(export.name.as_str().into()),
        val: tracer.member(Val::Module(Target::File(file)), &export.name, site, false),
        site,
    };
    summary.exports.iter().map(entry).collect()
}
