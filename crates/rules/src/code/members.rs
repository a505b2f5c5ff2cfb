//! The members that a class has, with those that it inherits.

use coderec_facts::{Lineage, Unit};
use coderec_packs::KnownKind;
use coderec_semantic::{Lookup, Symbol};
use coderec_syntax::{Family, Flags, Kind, Name, Node, Role};
use rustc_hash::FxHashSet;

use crate::code::tree::Syntax;
use crate::code::words::identifiers;
use crate::code::{Code, Repo};

/// What methods call the object that they work on or build.
const INSTANCE_NAMES: &[&str] = &["self", "cls", "instance", "obj", "that"];

#[derive(Default)]
pub(crate) struct Members {
    /// It errs towards more: it has every word that could declare a member.
    pub names: FxHashSet<Name>,
    /// Whether the class can have no member but these, and those that a pack gives every model.
    pub is_closed: bool,
    /// Whether its instances are the rows of a table.
    pub is_model: bool,
    /// The fields that refer to one row of another model.
    pub relations: FxHashSet<Name>,
}

impl Members {
    pub fn of(repo: &Repo, class: Symbol) -> Self {
        let lineage = Lineage::of(&repo.facts, class);
        let family = repo.project[class.file].family();
        let mut members = Self {
            is_closed: true,
            is_model: lineage
                .outside
                .iter()
                .any(|base| repo.known.has(KnownKind::ModelBase, family, base)),
            ..Self::default()
        };
        let lookup = Lookup::new(repo.facts.graph);
        let classes = [class].into_iter().chain(lineage.own.iter().copied());
        for part in classes.flat_map(|class| lookup.parts(class)) {
            let (Some(node), Some(unit)) = (repo.node(part), repo.unit(part.file)) else {
                return Self::default();
            };
            members.is_closed &= has_plain_header(repo, part, node, &lineage);
            // A doc comment can declare members, or take all of another class with `@mixin`.
            let doc = part
                .get(repo.project)
                .doc
                .map_or("", |doc| doc.of(unit.body.text()));
            members.is_closed &= !doc.contains("@mixin");
            members.names.extend(identifiers(doc).map(Name::from));
            for inner in node.walk() {
                members.add(repo, unit, inner);
            }
        }
        members
    }

    fn declare(&mut self, name: &str) {
        self.names.insert(name.trim_matches([':', '@', '=']).into());
    }

    fn add(&mut self, repo: &Repo, unit: &Unit, node: Node) {
        match node.kind() {
            Kind::Function | Kind::Field | Kind::Class | Kind::Variant => {
                if let Some(name) = node.name() {
                    self.declare(name);
                }
            }
            // A parameter of a constructor that is promoted to a field.
            Kind::Param if node.has(Flags::PUBLIC) => {
                if let Some(name) = node.binding() {
                    self.declare(name.text().trim_start_matches('$'));
                }
            }
            // A macro such as `delegate :name` declares by a string or a symbol.
            Kind::Str | Kind::Key if node.role() != Role::Name => self.declare(node.identifier()),
            _ => {}
        }
        for target in node.all(Role::Target).flat_map(Node::walk) {
            if target.is(Kind::Member) && is_instance(target.root()) {
                self.names.extend(target.name().map(Name::from));
            }
        }
        if matches!(node.kind(), Kind::Name | Kind::Key | Kind::Binding)
            && repo
                .known
                .has(KnownKind::DynamicMember, Some(unit.family), node.text())
        {
            self.is_closed = false;
        }
        if node.is(Kind::Class)
            && let Some(body) = node.get(Role::Body)
        {
            self.add_class_variables(repo, unit, body);
        }
    }

    fn add_class_variables(&mut self, repo: &Repo, unit: &Unit, body: Node) {
        for statement in body
            .walk_scope()
            .filter(|statement| !statement.is_function())
        {
            let targets = statement.all(Role::Target).flat_map(Node::walk);
            for binding in targets.filter(|target| target.is(Kind::Binding)) {
                self.names.insert(binding.text().into());
            }
            if let (Some(field), Some(value)) = (statement.binding(), statement.value())
                && repo
                    .known
                    .is_spelling(KnownKind::RelationField, unit.family, value)
            {
                self.relations.insert(field.text().into());
            }
        }
    }

    /// Whether the class may have the member `name`, for `code` that asks for it.
    pub fn has(&self, code: &Code, name: &str) -> bool {
        if self.names.contains(name) || name.starts_with("__") {
            return true;
        }
        // Only a model that is closed has its implicit members listed in a pack.
        let is_foreign_key = name
            .strip_suffix("_id")
            .is_some_and(|field| self.names.contains(field));
        self.is_model
            && self.is_closed
            && (is_foreign_key || code.is_known_name(KnownKind::ModelMember, name))
    }
}

fn is_instance(node: Node) -> bool {
    node.is(Kind::This) || INSTANCE_NAMES.contains(&node.text())
}

/// Whether the bases and the decorators of a class add no member that we cannot see.
fn has_plain_header(repo: &Repo, class: Symbol, node: Node, lineage: &Lineage) -> bool {
    let file = &repo.project[class.file];
    let family = file.family();
    let is_readable = |base: &Name| {
        if repo.known.has(KnownKind::PlainBase, family, base) {
            return true;
        }
        // A Ruby base with a path may be a library's class that the repository only adds to.
        if family == Some(Family::Ruby) && base.contains('.') {
            return false;
        }
        let last = base.rsplit('.').next().unwrap_or_default();
        lineage
            .own
            .iter()
            .any(|own| own.get(repo.project).name == last)
            && !lineage
                .outside
                .iter()
                .any(|outside| outside == base.as_str())
    };
    let is_plain = |decorator: Node| {
        let named = decorator.value().unwrap_or(decorator);
        repo.known
            .has(KnownKind::PlainDecorator, family, &named.written_path())
    };
    let bases = &class.get(repo.project).bases;
    // A base that is computed has a node, but no name.
    node.all(Role::Base).count() == bases.len()
        && bases.iter().all(is_readable)
        && node.all(Role::Decorator).all(is_plain)
        && file
            .summary()
            .is_some_and(|summary| summary.error_line.is_none())
}
