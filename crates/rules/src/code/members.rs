//! The members that a class has, with those that it inherits.

use coderec_facts::Lineage;
use coderec_semantic::{Lookup, Symbol};
use coderec_source::pattern;
use coderec_syntax::{Family, Flags, Kind, Name, Node, Role};
use rustc_hash::FxHashSet;

use crate::code::Repo;
use crate::code::tree::{Syntax, among};

/// What every model of Django has.
const DJANGO_MODEL: &str = "id pk objects save asave save_base delete adelete clean clean_fields full_clean validate_unique
    validate_constraints refresh_from_db arefresh_from_db get_deferred_fields serializable_value check from_db DoesNotExist
    MultipleObjectsReturned NotUpdated get_constraints prepare_database_save date_error_message unique_error_message";

/// A class that has one of these may answer to any name.
const DYNAMIC: &str =
    "__getattr__ __getattribute__ __dict__ setattr __setattr__ vars metaclass __get __call __callStatic __set
    method_missing define_method delegate_missing_to assign defineProperty defineProperties Proxy prototype";

#[derive(Default)]
pub(crate) struct Members {
    /// Errs towards more: it has every word that could declare one.
    pub names: FxHashSet<Name>,
    /// Whether it can have no member but these.
    pub is_closed: bool,
    pub is_django_model: bool,
    /// The fields that refer to one row of another model.
    pub relations: FxHashSet<Name>,
}

impl Members {
    pub fn of(repo: &Repo, class: Symbol) -> Self {
        let lineage = Lineage::of(&repo.facts, class);
        let lookup = Lookup::new(repo.facts.graph);
        let is_django_model = lineage.outside.iter().any(|it| it == "models.Model");
        let mut all = Self {
            is_closed: true,
            is_django_model,
            ..Self::default()
        };
        let classes: Vec<Symbol> = [class]
            .iter()
            .chain(&lineage.own)
            .flat_map(|it| lookup.parts(*it))
            .collect();
        let is_known = |base: &Name| {
            let last = base.rsplit('.').next().unwrap_or_default();
            among(base, "object ABC abc.ABC Generic models.Model")
                || lineage
                    .own
                    .iter()
                    .any(|it| it.get(repo.project).name == last)
                    && !lineage.outside.contains(&base.to_string())
        };
        for symbol in classes {
            let decl = symbol.get(repo.project);
            let Some((node, unit)) = repo.node(symbol).zip(repo.unit(symbol.file)) else {
                return Self::default();
            };
            all.is_closed &= decl.bases.iter().all(is_known)
                && node.all(Role::Base).count() == decl.bases.len()
                && node
                    .all(Role::Decorator)
                    .all(|it| it.text().contains("dataclass"))
                && repo.project[symbol.file]
                    .summary()
                    .is_some_and(|it| it.error_line.is_none());
            let doc = decl.doc.map_or("", |it| it.of(unit.body.text()));
            // A Ruby base with a path may be a library's class that the repository only adds to.
            all.is_closed &= !doc.contains("@mixin")
                && (unit.family != Family::Ruby || decl.bases.iter().all(|it| !it.contains('.')));
            all.names
                .extend(pattern!(r"\w+").find_iter(doc).map(|it| it.as_str().into()));
            for it in node.walk() {
                all.add(it);
            }
        }
        if is_django_model {
            all.names
                .extend(DJANGO_MODEL.split_ascii_whitespace().map(Name::from));
        }
        all
    }

    fn add(&mut self, node: Node) {
        let mut declare =
            |name: &str| _ = self.names.insert(name.trim_matches([':', '@', '=']).into());
        match node.kind() {
            Kind::Function | Kind::Field | Kind::Class | Kind::Variant => {
                node.name().into_iter().for_each(declare)
            }
            Kind::Param if node.has(Flags::PUBLIC) => node
                .binding()
                .into_iter()
                .for_each(|it| declare(it.text().trim_start_matches('$'))),
            Kind::Str | Kind::Key if node.role() != Role::Name => declare(node.identifier()),
            _ => {}
        }
        let is_own = |it: Node| it.is(Kind::This) || among(it.text(), "self cls instance obj that");
        let targets = node
            .all(Role::Target)
            .flat_map(Node::walk)
            .filter(|it| it.is(Kind::Member) && is_own(it.root()));
        self.names
            .extend(targets.filter_map(Node::name).map(Name::from));
        if matches!(node.kind(), Kind::Name | Kind::Key | Kind::Binding)
            && among(node.text(), DYNAMIC)
        {
            self.is_closed = false;
        }
        for statement in node
            .of(Kind::Class)
            .and_then(|it| it.get(Role::Body))
            .into_iter()
            .flat_map(Syntax::own)
        {
            let targets = statement
                .all(Role::Target)
                .flat_map(Node::walk)
                .filter(|it| it.is(Kind::Binding));
            self.names.extend(
                targets
                    .filter(|_| !statement.is_function())
                    .map(|it| it.text().into()),
            );
            let is_relation = statement
                .value()
                .and_then(Syntax::called)
                .is_some_and(|it| among(it, "ForeignKey OneToOneField"));
            self.relations.extend(
                statement
                    .binding()
                    .filter(|_| is_relation)
                    .map(|it| it.text().into()),
            );
        }
    }

    pub fn has(&self, name: &str) -> bool {
        let is_derived = || {
            name.strip_suffix("_id")
                .is_some_and(|it| self.names.contains(it))
                || pattern!(r"^_|_set$|_ptr(_id)?$|^get_\w+_(display|order)$|^get_(next|previous)_")
                    .is_match(name)
        };
        self.names.contains(name) || name.starts_with("__") || self.is_django_model && is_derived()
    }
}
