//! Fields, root types and schemas that an annotation, a base or the name of a class declares.

use coderec_packs::{FieldRule, Names};
use coderec_semantic::value::{Invocation, Site};
use coderec_semantic::{File, Framework, Symbol};
use coderec_syntax::{DeclKind, Family, Flags, Kind, Modifiers, Role};

use super::super::values::text_of;
use super::classes::members;
use super::{Reader, Standing, predicate};
use crate::wiring::routes::class_guards::GuardQuery;
use crate::wiring::routes::tree::Handler;
use coderec_source::path;

impl<'g> Reader<'_, '_, 'g> {
    pub fn read_declarations(&mut self) {
        let (world, rules) = (self.world, self.rules);
        let is_annotated =
            |rule: &FieldRule| !rule.annotation.is_empty() && !self.is_for_root_classes(rule);
        let has_classes = rules.fields.iter().any(is_annotated)
            || rules.schemas.iter().any(|rule| !rule.base.is_empty())
            || !rules.types.is_empty()
            || rules.resolver_class.is_some();
        if !has_classes {
            return;
        }
        for (file, held) in world.project.files() {
            let Some(summary) = held.summary().filter(|_| self.may_declare(held)) else {
                continue;
            };
            for (id, decl) in summary.declared() {
                let class = Symbol { file, decl: id };
                if matches!(decl.kind, DeclKind::Class | DeclKind::Struct)
                    && let Some(site) = world.site(class)
                {
                    self.with_fuel_at(site, |this| this.read_declared_class(class, site));
                }
            }
        }
    }

    fn may_declare(&self, file: &File) -> bool {
        let framework = self.kind.framework;
        let imports = file
            .summary()
            .into_iter()
            .flat_map(|summary| &summary.imports);
        let mut sources = imports.map(|import| import.source.as_str());
        file.is_core()
            && framework.speaks(file.family())
            // A script must import what it is annotated with.
            && (file.family() != Some(Family::Script)
                || sources.any(|source| Framework::names_package(&framework.pack.needs, source)))
    }

    /// Whether an annotation leaves it to its class to say which type its field belongs to.
    fn is_for_root_classes(&self, rule: &FieldRule) -> bool {
        self.rules.attributes.is_some() && rule.root.is_none() && rule.owner.is_empty()
    }

    fn read_declared_class(&mut self, class: Symbol, site: Site<'g>) {
        let (world, rules) = (self.world, self.rules);
        let decl = class.get(world.project);
        let bases = self.external_lineage(class);
        let has_base = |names: &Names| bases.iter().any(|base| names.has(base));
        if let Some(rule) = rules.schemas.iter().find(|rule| has_base(&rule.base)) {
            let call = self.as_arguments(site, members(site));
            self.read_schema(rule, &call);
        }
        if let Some(pattern) = &rules.resolver_class {
            let is_meant = |root: &&String| {
                pattern
                    .replace("{type}", root)
                    .eq_ignore_ascii_case(&decl.name)
            };
            if let Some(root) = self.roots.iter().find(is_meant) {
                self.read_methods(root, class, Standing::MayResolve, &Names::default());
            }
        }
        // What a base declares is read with the guards of each class that inherits it.
        if decl.modifiers.contains(Modifiers::ABSTRACT) {
            return;
        }
        let annotations = self.decorators(site);
        for rule in &rules.types {
            if let (Some(folder), Some(root)) = (&rule.folder, &rule.root)
                && path::parent(&site.unit.path).ends_with(folder.as_str())
            {
                let route = self.resolved_by_class(site, class, Vec::new());
                self.add(root, &decl.name, Standing::MayResolve, site, route);
            }
            let mut all = annotations.iter();
            let annotation = all.find(|(name, _)| {
                name.as_deref()
                    .is_some_and(|name| rule.annotation.has(name))
            });
            let owner = match annotation.and_then(|(_, call)| call.one(&rule.owner)) {
                Some(picked) => self.root_named(picked),
                None if annotation.is_some() || has_base(&rule.base) => rule.root.clone(),
                None => None,
            };
            if let Some(owner) = owner {
                self.read_class(&owner, class);
            }
        }
        if rules.fields.iter().any(|rule| !rule.annotation.is_empty()) {
            for method in self.methods_of(class) {
                if let Some(function) = world.site(method) {
                    self.read_annotated(function, Some(class), None);
                }
            }
        }
    }

    /// Adds the fields that the annotations of a function make, and tells whether there are any.
    /// `root` is the type that its class is.
    pub fn read_annotated(
        &mut self,
        function: Site<'g>,
        class: Option<Symbol>,
        root: Option<&str>,
    ) -> bool {
        if function.node.get(Role::Decorator).is_none() || function.node.has(Flags::TEST) {
            return false;
        }
        let rules = self.rules;
        let mut is_field = false;
        for (name, call) in self.decorators(function) {
            let name = name.unwrap_or_default();
            let Some(rule) = rules.fields.iter().find(|rule| rule.annotation.has(&name)) else {
                continue;
            };
            let owner = match root {
                Some(root) => Some(root.to_owned()),
                None if self.is_for_root_classes(rule) => None,
                None => {
                    let of_class = || {
                        self.class_annotation(rule, class?)?
                            .one(&rule.owner)
                            .cloned()
                    };
                    let picked = call.one(&rule.owner).cloned().or_else(of_class);
                    self.owner_of(rule, &name, picked.as_ref())
                }
            };
            if let Some(owner) = owner {
                self.add_annotated(&owner, rule, &call, function, class);
                is_field = true;
            }
        }
        is_field
    }

    /// The same annotation on the class, which says what its methods leave out.
    fn class_annotation(&mut self, rule: &FieldRule, class: Symbol) -> Option<Invocation<'g>> {
        let site = self.world.site(class)?;
        let mut all = self.decorators(site).into_iter();
        let (_, call) = all.find(|(name, _)| {
            name.as_deref()
                .is_some_and(|name| rule.annotation.has(name))
        })?;
        Some(call)
    }

    fn add_annotated(
        &mut self,
        owner: &str,
        rule: &FieldRule,
        call: &Invocation<'g>,
        function: Site<'g>,
        class: Option<Symbol>,
    ) {
        let mut standing = self.standing();
        let constant = call
            .one(&rule.name)
            .filter(|picked| picked.site.node.kind() == Kind::Member);
        let name = match (text_of(call, &rule.name), constant) {
            (Some(name), _) => name.to_owned(),
            // A constant that is generated from the schema is named after its field.
            (None, Some(constant)) if self.rules.sdl => {
                standing = Standing::MayResolve;
                constant.site.node.name().unwrap_or_default().to_owned()
            }
            _ => self.schema_name(function.node.name().unwrap_or_default()),
        };
        let mut guards = class
            .map(|class| self.guards_of_class(class, function))
            .unwrap_or_default();
        guards.extend(call.all(&rule.guards).into_iter().map(predicate));
        let route = self.route(call.site, &Handler::Function(function), guards);
        self.add(owner, &name, standing, function, route);
    }

    pub fn guards_of_class(&mut self, class: Symbol, method: Site<'g>) -> Vec<crate::Guard> {
        let query = GuardQuery {
            method: Some(method),
            ..GuardQuery::default()
        };
        let router = self.kind.router;
        self.class_guards(router, class, query)
    }
}
