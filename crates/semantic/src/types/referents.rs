//! Finds the declaration that a name or a member access refers to, including fields that exist only
//! because they are assigned.

use coderec_syntax::{DeclId, DeclKind, List, Shape, Term, TermId};

use super::{Found, Ty, Types};
use crate::resolve::Scope;
use crate::{FileId, Referent, Symbol, run_of};

/// What a term refers to.
#[derive(Default)]
pub(crate) struct Referents {
    /// One referent for each type that the receiver may have.
    pub found: Vec<Referent>,
    /// Whether the receiver may also have a type that is not known.
    pub is_open: bool,
}

impl<'g> Types<'g> {
    pub fn referents(&mut self, file: FileId, id: TermId) -> Referents {
        let mut referents = Referents::default();
        for found in self.denoted(file, id) {
            match found {
                Found::Members(members) => referents.found.push(Referent::Decl(members[0].symbol)),
                Found::Nothing => referents.is_open = true,
                Found::Library(receiver, _) => referents.is_open |= is_opaque(&receiver),
                Found::Value(_) => {}
            }
        }
        // For an assigned attribute or a member of an object type, the evaluator returns only a
        // value, or an interface's declaration of it. So look for the field itself.
        if referents
            .found
            .iter()
            .all(|found| matches!(found, Referent::Decl(symbol) if self.is_in_interface(*symbol)))
        {
            let fields = self.fields(file, id);
            if !fields.is_empty() {
                referents.found = fields;
            }
        }
        referents
    }

    fn fields(&mut self, file: FileId, id: TermId) -> Vec<Referent> {
        let terms = self.terms(file);
        match terms.get(id) {
            Term::Member { of, name, .. } => {
                let receiver = self.of(file, of);
                receiver
                    .options()
                    .iter()
                    .filter_map(|option| self.field(option, terms.word(name)))
                    .collect()
            }
            Term::Free { name, scope, .. } if self.family(file).has_implicit_receiver() => {
                let receivers = self.implicit_receivers(Scope { file, inner: scope });
                receivers
                    .iter()
                    .find_map(|receiver| self.field(receiver, terms.word(name)))
                    .into_iter()
                    .collect()
            }
            Term::Implicit { member, otherwise } => {
                let found = self.fields(file, member);
                if found.is_empty() {
                    self.fields(file, otherwise)
                } else {
                    found
                }
            }
            _ => Vec::new(),
        }
    }

    /// Finds the field `name` of a value. A subclass that assigns to a field of its base does not
    /// create a new one.
    pub fn field(&mut self, receiver: &Ty<'g>, name: &str) -> Option<Referent> {
        let mut attribute = None;
        for ancestor in self.lineage(receiver).iter() {
            let declared = match ancestor {
                Ty::Own(owner, _) => {
                    attribute = self.attribute(*owner, name).or(attribute);
                    self.search
                        .declared_in(*owner, name)
                        .into_iter()
                        .find(|member| self.is_field(*member))
                }
                Ty::Object(file, members, _) => self.field_of_alias(*file, *members, name),
                _ => None,
            };
            // An interface only promises that the field exists. The assignment creates it.
            if let Some(symbol) =
                declared.filter(|symbol| attribute.is_none() || !self.is_in_interface(*symbol))
            {
                return Some(Referent::Decl(symbol));
            }
        }
        attribute
    }

    /// Finds the fields called `name` in every type that `owner` inherits from or implements.
    pub fn inherited_fields(&mut self, owner: Symbol, name: &str) -> Vec<Referent> {
        let mut found = Vec::new();
        for ancestor in self.lineage(&Ty::Own(owner, [].into())).iter().skip(1) {
            if let Ty::Own(base, _) = ancestor {
                let declared = self
                    .search
                    .declared_in(*base, name)
                    .into_iter()
                    .find(|member| self.is_field(*member));
                found.extend(
                    declared
                        .map(Referent::Decl)
                        .or_else(|| self.attribute(*base, name)),
                );
            }
        }
        found
    }

    fn is_in_interface(&self, member: Symbol) -> bool {
        let owner = member
            .get(self.project)
            .parent
            .map(|decl| Symbol { decl, ..member });
        owner.is_some_and(|owner| owner.get(self.project).kind == DeclKind::Interface)
            && self.is_field(member)
    }

    fn is_field(&self, member: Symbol) -> bool {
        member.get(self.project).kind == DeclKind::Field
            || self
                .signature(member)
                .is_some_and(|signature| signature.is_accessor)
    }

    fn attribute(&mut self, owner: Symbol, name: &str) -> Option<Referent> {
        self.search.parts(owner).into_iter().find_map(|part| {
            let terms = self.terms(part.file);
            let own = run_of(&terms.attributes, part.decl, |attribute| attribute.owner);
            let found = own
                .iter()
                .find(|attribute| terms.word(attribute.name) == name)?;
            Some(Referent::Attribute(part.file, found.node))
        })
    }

    /// Finds a field in the alias of an object type, as in `type Props = { title: string }`.
    fn field_of_alias(&mut self, file: FileId, members: List, name: &str) -> Option<Symbol> {
        let summary = self.search.summary(file);
        let aliases = self.object_aliases.entry(file).or_insert_with(|| {
            let mut aliases: Vec<(List, DeclId)> = Vec::new();
            for (id, decl) in summary
                .declared_anywhere()
                .filter(|(_, decl)| decl.kind == DeclKind::Alias)
            {
                let Term::Class { subject, .. } = summary.terms.get(decl.term) else {
                    continue;
                };
                let parts = match summary.terms.get(subject) {
                    Term::Intersection(parts) => summary.terms.list(parts),
                    _ => &[subject],
                };
                for part in parts {
                    if let Term::Object(members) = summary.terms.get(*part) {
                        aliases.push((members, id));
                    }
                }
            }
            aliases.sort_unstable();
            aliases
        });
        // Equal terms are stored once, so two aliases with the same members cannot be told apart.
        let [(_, alias)] = run_of(aliases, members, |(members, _)| *members) else {
            return None;
        };
        let (decl, _) = summary
            .members(*alias)
            .find(|(_, member)| member.name == name)?;
        Some(Symbol { file, decl })
    }
}

/// Whether a value is external and has no known type. It may be an object of the repository that a
/// library handed back.
fn is_opaque(receiver: &Ty) -> bool {
    match receiver {
        Ty::Static(inner) => is_opaque(inner),
        _ => matches!(receiver, Ty::External(Shape::Other, "", _)),
    }
}
