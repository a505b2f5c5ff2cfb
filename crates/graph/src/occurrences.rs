//! Each place that reads, writes or names a declaration. Calls of functions are bound by [`Calls`](crate::Calls).

use coderec_syntax::{Access, DeclId, DeclKind, Family, Mention, NodeId, SiteKind, Term, Terms, Usage};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::calls::FILES_PER_TASK;
use crate::types::{Extensions, Found, Ty, Types};
use crate::{FileId, Graph, Symbol};

/// What an occurrence refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Decl(Symbol),
    /// A field with no declaration of its own, by the [node](coderec_syntax::Attribute::node) that makes it.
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
}

/// The names that the repository declares. Most members in a file have none of them, and need no evaluation.
#[derive(Default)]
struct DeclaredNames<'g> {
    /// With the names under which imports and exports pass declarations on.
    all: FxHashSet<&'g str>,
    fields: FxHashSet<&'g str>,
    /// The members of the enums of C, which are named without their enum.
    enumerators: FxHashMap<&'g str, Vec<Symbol>>,
}

impl<'g> DeclaredNames<'g> {
    fn of(graph: &'g Graph) -> Self {
        let mut names = Self::default();
        for summary in graph.project.files().filter_map(|(_, file)| file.summary()) {
            for decl in &summary.decls {
                names.all.insert(&decl.name);
                if matches!(decl.kind, DeclKind::Field | DeclKind::Variant) {
                    names.fields.insert(&decl.name);
                }
            }
            names.all.extend(summary.exports.iter().map(|export| export.name.as_str()));
            let items = summary.imports.iter().flat_map(|import| &import.items);
            names.all.extend(items.filter(|item| item.local != item.name).map(|item| item.local.as_str()));
            names.fields.extend(summary.terms.attributes.iter().map(|attribute| summary.terms.word(attribute.name)));
        }
        for (file, summary) in graph.project.summaries(Family::C) {
            for (decl, variant) in summary.declared().filter(|(_, decl)| decl.kind == DeclKind::Variant) {
                names.enumerators.entry(&variant.name).or_default().push(Symbol { file, decl });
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
        let extensions = Extensions::of(graph);
        let names = DeclaredNames::of(graph);
        let parsed = graph.project.files().filter_map(|(id, file)| Some((id, &file.summary()?.terms)));
        let files: Vec<(FileId, &Terms)> = parsed.collect();
        let resolve = |files: &[(FileId, &'g Terms)]| {
            let mut found = Self::default();
            let mut types = Types::new(graph, &extensions);
            for &(file, terms) in files {
                found.add_attributes(&mut types, file, terms);
                for mention in terms.mentions.iter().copied().chain(called_fields(graph, file, terms, &names)) {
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
        }
        all
    }

    fn add_attributes<'t>(&mut self, types: &mut Types<'t>, file: FileId, terms: &'t Terms) {
        for attribute in &terms.attributes {
            let own = Referent::Attribute(file, attribute.node);
            let instance = Ty::Own(Symbol { file, decl: attribute.owner }, [].into());
            let name = terms.word(attribute.name);
            // `this.save = this.save.bind(this)` makes no field beside the method.
            let is_declared = matches!(types.member(file, &instance, name, Access::Value), Found::Members(_));
            if !is_declared && types.field(&instance, name) == Some(own) {
                self.attributes.insert(own);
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
        if referents.found.is_empty() && is_free && graph.project[file].family() == Some(Family::C) {
            referents.found.extend(names.enumerator(file, name).map(Referent::Decl));
        }
        let is_access = matches!(terms.get(mention.term), Term::Member { .. }) && mention.is_access;
        if referents.found.is_empty() && referents.is_open && is_access && names.fields.contains(name) {
            self.unresolved.push(UnresolvedField { name, file, line: mention.line });
        }
        let is_nominal = graph.project[file].family().is_some_and(Family::is_nominal);
        for referent in referents.found {
            let (kind, is_accessor) = match referent {
                Referent::Decl(symbol) => {
                    (symbol.get(&graph.project).kind, types.signature(symbol).is_some_and(|it| it.is_accessor))
                }
                Referent::Attribute(..) => (DeclKind::Field, false),
            };
            let usage = match (mention.usage, kind) {
                // `Calls` chooses among overloads, and knows constructors.
                (Usage::Call, DeclKind::Function | DeclKind::Macro) => continue,
                (Usage::Call, _) if kind.is_type() => continue,
                // Ruby has no syntax for reading a field other than a call.
                (Usage::Call, _) if graph.project[file].family() == Some(Family::Ruby) => Usage::Read,
                (Usage::Import, _) => Usage::Import,
                // These languages pass a function by a syntax of its own, so a bare name that matches one is a variable.
                (Usage::Read | Usage::Write, DeclKind::Function) if is_nominal && !is_accessor => continue,
                // A pattern that names a variant or a type assigns nothing to it.
                (Usage::Type | Usage::Write, DeclKind::Variant) => Usage::Read,
                _ if kind.is_type() || kind == DeclKind::Namespace => Usage::Type,
                (usage, _) => usage,
            };
            let Mention { within, node, line, .. } = mention;
            self.resolved.push(Occurrence { referent, usage, file, within, node, line });
        }
    }
}

/// The calls of a file that may call what a field holds, or construct a variant.
fn called_fields(graph: &Graph, file: FileId, terms: &Terms, names: &DeclaredNames) -> Vec<Mention> {
    let is_ruby = graph.project[file].family() == Some(Family::Ruby);
    let calls = terms.sites.iter().filter(|site| site.kind != SiteKind::Value);
    calls
        .filter(|site| names.fields.contains(terms.word(site.name)))
        .map(|site| Mention {
            term: site.callee,
            name: site.name,
            usage: Usage::Call,
            // In other languages, a call on an unknown receiver is far more likely that of a method.
            is_access: is_ruby,
            within: site.caller,
            node: site.node,
            line: site.line,
        })
        .collect()
}
