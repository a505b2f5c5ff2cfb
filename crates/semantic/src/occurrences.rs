//! Each place that reads, writes or names a declaration. Calls of functions are bound by
//! [`Calls`](crate::Calls).

use coderec_syntax::{
    Access, DeclId, DeclKind, Family, Mention, MentionForm, NodeId, SiteKind, Term, Terms, Usage,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::calls::FILES_PER_TASK;
use crate::types::{Found, Ty, Types};
use crate::{FileId, Graph, Symbol};

/// What an occurrence refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Decl(Symbol),
    /// A field with no declaration of its own, by the [node](coderec_syntax::Attribute::node) that
    /// makes it.
    Attribute(FileId, NodeId),
}

#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    pub referent: Referent,
    pub usage: Usage,
    pub file: FileId,
    /// The innermost declaration around it.
    pub within: Option<DeclId>,
    pub node: NodeId,
    pub line: u32,
}

/// A member of a value whose type is not known, where the repository has a field of that name.
#[derive(Clone, Copy, Debug)]
pub struct UnresolvedField<'g> {
    pub name: &'g str,
    pub file: FileId,
    pub line: u32,
}

/// Each list is in the order of files.
#[derive(Debug, Default)]
pub struct Occurrences<'g> {
    pub resolved: Vec<Occurrence>,
    pub unresolved: Vec<UnresolvedField<'g>>,
    /// The attributes that are fields of their own, and not those of a base or of a declaration.
    pub attributes: FxHashSet<Referent>,
    /// Each field that a base or an interface has too, and that other field. A value has one field
    /// for both.
    pub redeclared: Vec<(Referent, Referent)>,
}

/// The names that the repository declares. Most members in a file have none of them, and need no
/// evaluation.
#[derive(Default)]
struct DeclaredNames<'g> {
    /// With the names under which imports and exports pass declarations on.
    all: FxHashSet<&'g str>,
    fields: FxHashSet<&'g str>,
    aliases: FxHashSet<&'g str>,
    /// The members of the enums of C, which are named without their enum.
    enumerators: FxHashMap<&'g str, Vec<Symbol>>,
}

impl<'g> DeclaredNames<'g> {
    fn of(graph: &'g Graph) -> Self {
        let mut names = Self::default();
        for summary in graph.project.files().filter_map(|(_, file)| file.summary()) {
            for decl in &summary.decls {
                if matches!(decl.kind, DeclKind::Field | DeclKind::Variant) {
                    names.fields.insert(&decl.name);
                } else if decl.kind == DeclKind::Alias {
                    names.aliases.insert(&decl.name);
                }
            }
            names.all.extend(summary.names());
            names.fields.extend(
                summary
                    .terms
                    .attributes
                    .iter()
                    .map(|attribute| summary.terms.word(attribute.name)),
            );
        }
        for (file, summary) in graph.project.summaries(Family::C) {
            for (decl, variant) in summary
                .declared()
                .filter(|(_, decl)| decl.kind == DeclKind::Variant)
            {
                names
                    .enumerators
                    .entry(&variant.name)
                    .or_default()
                    .push(Symbol { file, decl });
            }
        }
        names.all.extend(&names.fields);
        names
    }

    /// The enumerator that `name` means in `file`: that file's own, or else the only one there is.
    fn enumerator(&self, file: FileId, name: &str) -> Option<Symbol> {
        let all = self.enumerators.get(name)?;
        let own = all.iter().find(|symbol| symbol.file == file);
        own.or(all.first().filter(|_| all.len() == 1)).copied()
    }
}

impl<'g> Occurrences<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let names = DeclaredNames::of(graph);
        let parsed = graph
            .project
            .files()
            .filter_map(|(id, file)| Some((id, &file.summary()?.terms)));
        let files: Vec<(FileId, &Terms)> = parsed.collect();
        let resolve = |files: &[(FileId, &'g Terms)]| {
            let mut found = Self::default();
            let mut types = Types::new(graph, graph.extensions());
            for &(file, terms) in files {
                found.add_attributes(graph, &mut types, file, terms);
                found.add_redeclared(graph, &mut types, file);
                for mention in terms
                    .mentions
                    .iter()
                    .copied()
                    .chain(called_fields(graph, file, terms, &names))
                {
                    found.add(graph, &mut types, &names, (file, terms), mention);
                }
            }
            found
        };
        let parts: Vec<Self> = files.par_chunks(FILES_PER_TASK).map(resolve).collect();

        let mut all = Self::default();
        for part in parts {
            all.resolved.extend(part.resolved);
            all.unresolved.extend(part.unresolved);
            all.attributes.extend(part.attributes);
            all.redeclared.extend(part.redeclared);
        }
        all
    }

    fn add_attributes<'t>(
        &mut self,
        graph: &Graph,
        types: &mut Types<'t>,
        file: FileId,
        terms: &'t Terms,
    ) {
        for attribute in &terms.attributes {
            let own = Referent::Attribute(file, attribute.node);
            let owner = Symbol {
                file,
                decl: attribute.owner,
            };
            let instance = Ty::Own(owner, [].into());
            let name = terms.word(attribute.name);
            // `this.save = this.save.bind(this)` makes no field beside the method.
            let is_method = match types.member(file, &instance, name, Access::Value) {
                Found::Members(members) => {
                    members[0].symbol.get(&graph.project).kind == DeclKind::Function
                }
                _ => false,
            };
            if !is_method && types.field(&instance, name) == Some(own) {
                self.attributes.insert(own);
                let inherited = types.inherited_fields(owner, name);
                self.redeclared
                    .extend(inherited.into_iter().map(|base| (own, base)));
            }
        }
    }

    fn add_redeclared(&mut self, graph: &Graph, types: &mut Types, file: FileId) {
        // In the other languages a field of the same name hides that of the base, and is another.
        let overrides = |family: Family| {
            family.is_dynamic() || matches!(family, Family::Kotlin | Family::CSharp)
        };
        let source = &graph.project[file];
        let Some(summary) = source
            .summary()
            .filter(|_| source.family().is_some_and(overrides))
        else {
            return;
        };
        for (decl, field) in summary
            .declared()
            .filter(|(_, decl)| decl.kind == DeclKind::Field)
        {
            if let Some(owner) = field
                .parent
                .filter(|owner| !summary.decl(*owner).bases.is_empty())
            {
                let own = Referent::Decl(Symbol { file, decl });
                let inherited = types.inherited_fields(Symbol { file, decl: owner }, &field.name);
                self.redeclared
                    .extend(inherited.into_iter().map(|base| (own, base)));
            }
        }
    }

    fn add(
        &mut self,
        graph: &Graph,
        types: &mut Types,
        names: &DeclaredNames,
        (file, terms): (FileId, &'g Terms),
        mention: Mention,
    ) {
        let name = terms.word(mention.name);
        if !names.all.contains(name) {
            return;
        }
        let mut referents = types.referents(file, mention.term);
        let is_free = matches!(terms.get(mention.term), Term::Free { .. });
        if referents.found.is_empty() && is_free && graph.project[file].family() == Some(Family::C)
        {
            referents
                .found
                .extend(names.enumerator(file, name).map(Referent::Decl));
        }
        let is_access = matches!(terms.get(mention.term), Term::Member { .. })
            && mention.form == MentionForm::Access;
        if referents.found.is_empty()
            && referents.is_open
            && is_access
            && names.fields.contains(name)
        {
            self.unresolved.push(UnresolvedField {
                name,
                file,
                line: mention.line,
            });
        }
        let is_nominal = graph.project[file].family().is_some_and(Family::is_nominal);
        for referent in referents.found {
            if mention.form == MentionForm::Argument && !is_set_by_argument(graph, referent) {
                continue;
            }
            let (kind, is_accessor) = match referent {
                Referent::Decl(symbol) => (
                    symbol.get(&graph.project).kind,
                    types.signature(symbol).is_some_and(|it| it.is_accessor),
                ),
                Referent::Attribute(..) => (DeclKind::Field, false),
            };
            let usage = match (mention.usage, kind) {
                // `Calls` chooses among overloads, and knows constructors.
                (Usage::Call, DeclKind::Function | DeclKind::Macro) => continue,
                // A call of an alias is a conversion, which calls nothing.
                (Usage::Call, DeclKind::Alias) => Usage::Type,
                (Usage::Call, _) if kind.is_type() => continue,
                // Ruby has no syntax for reading a field other than a call.
                (Usage::Call, _) if graph.project[file].family() == Some(Family::Ruby) => {
                    Usage::Read
                }
                (Usage::Import, _) => Usage::Import,
                // These languages pass a function by a syntax of its own, so a bare name that
                // matches one is a variable.
                (Usage::Read | Usage::Write, DeclKind::Function) if is_nominal && !is_accessor => {
                    continue;
                }
                // A pattern that names a variant or a type assigns nothing to it.
                (Usage::Type | Usage::Write, DeclKind::Variant) => Usage::Read,
                _ if kind.is_type() || kind == DeclKind::Namespace => Usage::Type,
                (usage, _) => usage,
            };
            let Mention {
                within, node, line, ..
            } = mention;
            self.resolved.push(Occurrence {
                referent,
                usage,
                file,
                within,
                node,
                line,
            });
        }
    }
}

/// Whether an argument of a field's name is that field, and not a parameter of a constructor that
/// is written by hand.
fn is_set_by_argument(graph: &Graph, field: Referent) -> bool {
    let is_python = |file: FileId| graph.project[file].family() == Some(Family::Python);
    match field {
        // In Python an attribute is assigned by a constructor that is written by hand. Elsewhere a
        // named argument can only match an attribute that its own parameter declares.
        Referent::Attribute(file, _) => !is_python(file),
        Referent::Decl(symbol) => {
            let field = symbol.get(&graph.project);
            let Some((summary, class)) = graph.project[symbol.file].summary().zip(field.parent)
            else {
                return false;
            };
            if is_python(symbol.file) {
                summary
                    .members(class)
                    .all(|(_, member)| member.name != "__init__")
            } else {
                summary.decl(class).signature.contains(field.span)
            }
        }
    }
}

/// The calls of a file that may call what a field holds, construct a variant, or convert to a type.
fn called_fields(
    graph: &Graph,
    file: FileId,
    terms: &Terms,
    names: &DeclaredNames,
) -> Vec<Mention> {
    let is_ruby = graph.project[file].family() == Some(Family::Ruby);
    let calls = terms
        .sites
        .iter()
        .filter(|site| site.kind != SiteKind::Value);
    calls
        .filter(|site| {
            [&names.fields, &names.aliases]
                .iter()
                .any(|names| names.contains(terms.word(site.name)))
        })
        .map(|site| Mention {
            term: site.callee,
            name: site.name,
            usage: Usage::Call,
            // In other languages, a call on an unknown receiver is far more likely that of a
            // method.
            form: if is_ruby {
                MentionForm::Access
            } else {
                MentionForm::Name
            },
            within: site.caller,
            node: site.node,
            line: site.line,
        })
        .collect()
}
