//! Finds the code that serves a service: by a call that registers it, a base or an annotation.

use std::rc::Rc;

use coderec_packs::{Names, ServiceRule};
use coderec_semantic::value::{Invocation, Item, Site, UNKNOWN, Unit, Val};
use coderec_semantic::{FileId, Resolution, Symbol, Target};
use coderec_syntax::{DeclKind, Flags, Role};

use super::Finder;
use super::catalog::is_same_name;
use crate::wiring::routes::handled_by::{bases_of, class_of, exports_of, lineage, resolve_type};
use crate::wiring::routes::trace::{Traced, annotations, callee_of, result_of};

#[derive(Clone)]
pub(super) enum Implementation<'g> {
    Class(Symbol),
    /// Functions, by the names of the methods that they answer.
    Table(Rc<[Item<'g>]>),
    /// A function that answers one method, while others may answer the rest.
    Method(String, Symbol),
    Library(Rc<str>),
    Unknown,
}

/// A service that is served.
#[derive(Clone)]
pub(super) struct Served<'g> {
    pub rule: &'g ServiceRule,
    pub service: String,
    /// The name of the generated code, which tells services of one name apart.
    pub qualifier: String,
    pub site: Site<'g>,
    pub implementation: Implementation<'g>,
    pub registration: Option<Traced<'g>>,
}

impl Served<'_> {
    pub fn class(&self) -> Option<Symbol> {
        match self.implementation {
            Implementation::Class(class) => Some(class),
            _ => None,
        }
    }

    pub fn is_proxy(&self) -> bool {
        self.rule.gateway && self.rule.implementation.is_empty()
    }
}

/// Where a name comes from that has the form of generated code.
struct Origin {
    /// Its full name, and then its written one.
    name: String,
    file: Option<FileId>,
}

impl<'g> Finder<'g> {
    pub fn is_generated(&self, file: FileId) -> bool {
        let file = &self.world.project[file];
        file.role.is_foreign() || self.rules.generated.has(&file.path)
    }

    fn origin(&self, val: &Val<'g>, written: Site<'g>) -> Origin {
        let (full, file) = match val {
            Val::Function(function) => (&*function.site.unit.path, Some(function.site.unit.id)),
            Val::Type(class) => (&*self.world.project[class.file].path, Some(class.file)),
            Val::Map(entries) => ("", entries.first().map(|entry| entry.site.unit.id)),
            Val::Opaque(made) if made.args.is_some() => (&*made.name, Some(made.site.unit.id)),
            other => (other.name().unwrap_or_default(), None),
        };
        let written = written.node.path().unwrap_or_default().join(".");
        Origin {
            name: format!("{full} {written}"),
            file,
        }
    }

    /// Whether `service` is one, and no namesake of generated code.
    fn is_service(&self, rule: &ServiceRule, service: &str, origin: &Origin) -> bool {
        origin.file.is_some_and(|file| self.is_generated(file))
            || self.catalog.has(service)
            || (rule.origin.as_ref()).is_none_or(|pattern| pattern.0.is_match(&origin.name))
    }

    /// The service that an argument names, with where the argument comes from.
    fn service_in(&self, rule: &ServiceRule, item: &Item<'g>) -> Option<(String, Origin)> {
        let mut node = item.site.node;
        while node.path().is_none()
            && let Some(inner) = node.get(Role::Value)
        {
            node = inner;
        }
        let written = node.path().map(|path| path.join("."));
        let names = [item.val.known(), written.as_deref(), item.val.name()];
        let mut services: Vec<&str> = Vec::new();
        for name in names.into_iter().flatten() {
            services.extend(rule.named.services(name));
        }
        services.retain(|service| service.starts_with(char::is_alphabetic));
        let defined = services.iter().find(|service| self.catalog.has(service));
        let service = defined.or(services.first())?;
        Some((
            service.to_string(),
            self.origin(&item.val, item.site.with(node)),
        ))
    }

    /// The service that a call registers.
    pub fn registered(&mut self, traced: &Traced<'g>) -> Option<Served<'g>> {
        let call = &traced.call;
        let callee = call.site.with(callee_of(call.site.node)?);
        for rule in &self.rules.service {
            let Some(in_name) = rule.call.services(call.method).next() else {
                continue;
            };
            let mut origin = self.origin(&traced.callee, callee);
            let given = call.one(&rule.implementation);
            if origin.file.is_some_and(|file| !self.is_generated(file))
                || given.is_none() && !rule.implementation.is_empty()
            {
                continue;
            }
            let mut service = in_name.to_owned();
            if let Some(item) = call.one(&rule.service) {
                let Some((named, of_argument)) = self.service_in(rule, item) else {
                    continue;
                };
                service = named;
                origin.name += &of_argument.name;
                origin.file = of_argument.file;
            }
            if service.is_empty() || !self.is_service(rule, &service, &origin) {
                continue;
            }
            return Some(Served {
                rule,
                service,
                qualifier: origin.name,
                site: call.site,
                implementation: match given {
                    Some(item) => self.implementation(&item.val),
                    None => Implementation::Unknown,
                },
                registration: Some(traced.clone()),
            });
        }
        None
    }

    fn implementation(&mut self, val: &Val<'g>) -> Implementation<'g> {
        if let Some(class) = class_of(&mut self.tracer, val) {
            let is_abstract = class.get(self.world.project).kind == DeclKind::Interface;
            return if is_abstract || self.is_generated(class.file) {
                Implementation::Unknown
            } else {
                Implementation::Class(class)
            };
        }
        match result_of(&mut self.tracer, val).as_ref().unwrap_or(val) {
            Val::Map(entries) => Implementation::Table(entries.clone()),
            Val::Module(Target::File(file)) => {
                Implementation::Table(exports_of(&mut self.tracer, *file))
            }
            Val::Opaque(made)
                if made.args.is_some()
                    && made.name.contains('.')
                    && !made.name.starts_with(UNKNOWN) =>
            {
                let mut given = made.arguments().iter();
                match given
                    .any(|arg| matches!(arg.val, Val::Object(_) | Val::Type(_) | Val::Map(_)))
                {
                    // It may wrap, or look up, the repository's own.
                    true => Implementation::Unknown,
                    false => Implementation::Library(made.name.clone()),
                }
            }
            _ => Implementation::Unknown,
        }
    }

    /// The services that the classes and the methods of a file implement by their bases and
    /// annotations.
    pub fn implemented(&mut self, unit: &'g Unit) -> Vec<Served<'g>> {
        let Some(summary) = self.world.summary(unit.id) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for (id, decl) in summary.declared_anywhere() {
            let symbol = Symbol {
                file: unit.id,
                decl: id,
            };
            let site = unit.site(decl.node);
            let is_class = matches!(
                decl.kind,
                DeclKind::Class | DeclKind::Struct | DeclKind::Impl
            );
            if decl.flags.contains(Flags::TEST) {
                continue;
            }
            if is_class {
                for owner in lineage(&mut self.tracer, symbol) {
                    found.extend(self.by_bases(symbol, owner, site));
                }
            }
            if is_class || decl.kind == DeclKind::Function {
                for (name, call) in annotations(&mut self.tracer, site) {
                    found.extend(self.by_annotation(symbol, &name, &call));
                }
            }
        }
        found
    }

    /// The services that `class` implements by the bases which `owner` lists.
    fn by_bases(&mut self, class: Symbol, owner: Symbol, site: Site<'g>) -> Vec<Served<'g>> {
        let mut found = Vec::new();
        let Some(owner_site) = self
            .world
            .site(owner)
            .filter(|_| !self.is_generated(owner.file))
        else {
            return found;
        };
        for base in &bases_of(self.world, owner) {
            let mut rules = self.rules.service.iter();
            let Some((rule, service)) =
                rules.find_map(|rule| Some((rule, rule.base.services(base).next()?)))
            else {
                continue;
            };
            let origin = self.origin_of_base(owner_site, base);
            if origin.file.is_none_or(|file| self.is_generated(file))
                && self.is_service(rule, service, &origin)
            {
                found.push(Served {
                    rule,
                    service: service.to_owned(),
                    qualifier: origin.name,
                    site,
                    implementation: Implementation::Class(class),
                    registration: None,
                });
            }
        }
        found
    }

    fn origin_of_base(&mut self, site: Site<'g>, base: &str) -> Origin {
        let found = resolve_type(&mut self.tracer, site, base);
        let (full, file) = match &found {
            Resolution::Own(Target::Decl(own)) => {
                (&*self.world.project[own.file].path, Some(own.file))
            }
            Resolution::External(name) => (name.as_str(), None),
            _ => ("", None),
        };
        Origin {
            name: format!("{full} {base}"),
            file,
        }
    }

    fn by_annotation(
        &mut self,
        symbol: Symbol,
        name: &str,
        call: &Invocation<'g>,
    ) -> Option<Served<'g>> {
        let project = self.world.project;
        let mut rules = self.rules.service.iter();
        let (rule, in_name) =
            rules.find_map(|rule| Some((rule, rule.annotation.services(name).next()?)))?;
        let decl = symbol.get(project);
        let service = match call.one(&rule.service) {
            Some(item) => self.service_in(rule, item)?.0,
            // With no argument, the class has the name of its service.
            None if in_name.is_empty() => {
                let class = self.world.class_around(symbol)?;
                Names::last(&class.get(project).name).to_owned()
            }
            None => in_name.to_owned(),
        };
        let implementation = if decl.kind == DeclKind::Function {
            let method = call.one(&rule.method).and_then(|item| item.val.known());
            Implementation::Method(method.unwrap_or(&decl.name).to_owned(), symbol)
        } else {
            Implementation::Class(symbol)
        };
        let named = call.one(&rule.service).map(|item| item.site.node.text());
        Some(Served {
            rule,
            service,
            qualifier: named.unwrap_or_default().to_owned(),
            site: call.site,
            implementation,
            registration: None,
        })
    }

    /// Puts the two kinds of evidence together. A registration says which of several classes is
    /// served, and a class says what a registration was given.
    pub fn merge(
        &mut self,
        registered: Vec<Served<'g>>,
        classes: &[Served<'g>],
    ) -> Vec<Served<'g>> {
        let world = self.world;
        let is_rival = |one: &Served, other: &Served| {
            is_same_name(&one.service, &other.service)
                && world.is_same_package(&one.site.unit.path, &other.site.unit.path)
        };
        let mut inherited = Vec::new();
        for served in classes {
            let lineage = served.class().map(|class| lineage(&mut self.tracer, class));
            let bases = lineage.into_iter().flatten().skip(1);
            inherited.extend(bases.map(|base| (Some(base), &served.service)));
        }
        let leaves = classes
            .iter()
            .filter(|served| !inherited.contains(&(served.class(), &served.service)));
        let mut all = Vec::new();
        for served in &registered {
            let is_open = matches!(served.implementation, Implementation::Unknown);
            let mut rivals = leaves.clone().filter(|class| is_rival(class, served));
            let mut served = served.clone();
            if let (true, Some(only), None) = (is_open, rivals.next(), rivals.next()) {
                served.implementation = only.implementation.clone();
            }
            all.push(served);
        }
        for class in leaves {
            let mut serving = all.iter().filter(|served| served.registration.is_some());
            let is_settled = serving.any(|served| {
                !served.is_proxy()
                    && (is_rival(served, class)
                        || served.class() == class.class() && served.service == class.service)
            });
            if !is_settled {
                all.push(class.clone());
            }
        }
        all
    }
}
