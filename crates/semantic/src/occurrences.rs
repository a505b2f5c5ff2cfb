//! Each place that reads, writes or names a declaration. Calls of functions are bound by
//! [`Calls`](crate::Calls).

use coderec_syntax::{
    Access, DeclId, DeclKind, Family, Flags, Mention, MentionForm, NodeId, SiteKind, Span, Summary,
    Term, Usage,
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
    pub span: Span,
    pub line: u32,
}

/// A member of a value whose type is not known, where the repository has a field of that name.
#[derive(Clone, Copy, Debug)]
pub struct UnresolvedField<'g> {
    pub name: &'g str,
    pub file: FileId,
    pub span: Span,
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
    /// This also has the names under which imports and exports pass declarations on.
    all: FxHashSet<&'g str>,
    fields: FxHashSet<&'g str>,
    aliases: FxHashSet<&'g str>,
    /// The members of enums that are named without their enum, as those of C are.
    unscoped_variants: FxHashMap<(Family, &'g str), Vec<Symbol>>,
}

impl<'g> DeclaredNames<'g> {
    fn of(files: &[ParsedFile<'g>]) -> Self {
        let mut names = Self::default();
        for file in files {
            let summary = file.summary;
            for (id, decl) in summary.declared_anywhere() {
                if matches!(decl.kind, DeclKind::Field | DeclKind::Variant) {
                    names.fields.insert(&decl.name);
                } else if decl.kind == DeclKind::Alias {
                    names.aliases.insert(&decl.name);
                }
                if decl.kind == DeclKind::Variant
                    && decl.flags.contains(Flags::STATIC)
                    && !decl.is_local
                {
                    let namesakes = names.unscoped_variants.entry((file.family, &decl.name));
                    namesakes.or_default().push(file.symbol(id));
                }
            }
            names.all.extend(summary.names());
            for attribute in &summary.terms.attributes {
                names.fields.insert(summary.terms.word(attribute.name));
            }
        }
        names.all.extend(&names.fields);
        names
    }

    /// The variant that a bare `name` means in `file`: that file's own, or else the only one there
    /// is.
    fn unscoped_variant(&self, file: ParsedFile, name: &str) -> Option<Symbol> {
        match self.unscoped_variants.get(&(file.family, name))?.as_slice() {
            [only] => Some(*only),
            several => several
                .iter()
                .find(|symbol| symbol.file == file.id)
                .copied(),
        }
    }
}

#[derive(Clone, Copy)]
struct ParsedFile<'g> {
    id: FileId,
    family: Family,
    summary: &'g Summary,
}

impl ParsedFile<'_> {
    fn symbol(self, decl: DeclId) -> Symbol {
        Symbol {
            file: self.id,
            decl,
        }
    }
}

impl<'g> Occurrences<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let mut files = Vec::new();
        for (id, file) in graph.project.files() {
            if let Some(summary) = file.summary()
                && let Some(family) = file.family()
            {
                files.push(ParsedFile {
                    id,
                    family,
                    summary,
                });
            }
        }
        let names = DeclaredNames::of(&files);
        let resolve = |files: &[ParsedFile<'g>]| {
            let mut resolver = Resolver {
                graph,
                names: &names,
                types: Types::new(graph, graph.extensions()),
                found: Self::default(),
            };
            for &file in files {
                resolver.add_file(file);
            }
            resolver.found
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
}

struct Resolver<'g, 'n> {
    graph: &'g Graph,
    names: &'n DeclaredNames<'g>,
    types: Types<'g>,
    found: Occurrences<'g>,
}

impl<'g> Resolver<'g, '_> {
    fn add_file(&mut self, file: ParsedFile<'g>) {
        self.add_attributes(file);
        self.add_redeclared_fields(file);
        for mention in &file.summary.terms.mentions {
            self.add_mention(file, mention);
        }
        self.add_called_fields(file);
    }

    fn add_attributes(&mut self, file: ParsedFile<'g>) {
        let terms = &file.summary.terms;
        for attribute in &terms.attributes {
            let own = Referent::Attribute(file.id, attribute.node);
            let owner = file.symbol(attribute.owner);
            let instance = Ty::Own(owner, [].into());
            let name = terms.word(attribute.name);
            // `this.save = this.save.bind(this)` makes no field beside the method.
            let is_method = match self.types.member(file.id, &instance, name, Access::Value) {
                Found::Members(members) => {
                    members[0].symbol.get(&self.graph.project).kind == DeclKind::Function
                }
                _ => false,
            };
            if !is_method && self.types.field(&instance, name) == Some(own) {
                self.found.attributes.insert(own);
                self.add_inherited(own, owner, name);
            }
        }
    }

    fn add_redeclared_fields(&mut self, file: ParsedFile<'g>) {
        // In the other languages a field of the same name hides that of the base, and is another.
        if !file.family.is_dynamic() && !matches!(file.family, Family::Kotlin | Family::CSharp) {
            return;
        }
        for (id, field) in file.summary.declared() {
            if field.kind == DeclKind::Field
                && let Some(owner) = field.parent
                && !file.summary.decl(owner).bases.is_empty()
            {
                let own = Referent::Decl(file.symbol(id));
                self.add_inherited(own, file.symbol(owner), &field.name);
            }
        }
    }

    /// Records the fields called `name` that `owner` inherits as being the same as its `own`.
    fn add_inherited(&mut self, own: Referent, owner: Symbol, name: &str) {
        for inherited in self.types.inherited_fields(owner, name) {
            self.found.redeclared.push((own, inherited));
        }
    }

    /// Adds the calls that may call what a field holds, construct a variant, or convert to a type.
    fn add_called_fields(&mut self, file: ParsedFile<'g>) {
        // Outside Ruby, a call on an unknown receiver is far more likely that of a method.
        let form = if file.family == Family::Ruby {
            MentionForm::Access
        } else {
            MentionForm::Name
        };
        let terms = &file.summary.terms;
        for site in terms
            .sites
            .iter()
            .filter(|site| site.kind != SiteKind::Value)
        {
            let name = terms.word(site.name);
            if self.names.fields.contains(name) || self.names.aliases.contains(name) {
                let mention = Mention {
                    term: site.callee,
                    name: site.name,
                    usage: Usage::Call,
                    form,
                    within: site.caller,
                    node: site.node,
                    span: site.span,
                    line: site.line,
                };
                self.add_mention(file, &mention);
            }
        }
    }

    fn add_mention(&mut self, file: ParsedFile<'g>, mention: &Mention) {
        let terms = &file.summary.terms;
        let name = terms.word(mention.name);
        if !self.names.all.contains(name) {
            return;
        }
        let mut referents = self.types.referents(file.id, mention.term);
        if referents.found.is_empty() {
            match terms.get(mention.term) {
                Term::Free { .. } => {
                    if let Some(variant) = self.names.unscoped_variant(file, name) {
                        referents.found.push(Referent::Decl(variant));
                    }
                }
                Term::Member { .. }
                    if referents.is_open
                        && mention.form == MentionForm::Access
                        && self.names.fields.contains(name) =>
                {
                    self.found.unresolved.push(UnresolvedField {
                        name,
                        file: file.id,
                        span: mention.span,
                        line: mention.line,
                    });
                }
                _ => {}
            }
        }

        for referent in referents.found {
            if mention.form == MentionForm::Argument && !self.is_set_by_argument(referent) {
                continue;
            }
            if let Some(usage) = self.usage(file.family, mention.usage, referent) {
                self.found.resolved.push(Occurrence {
                    referent,
                    usage,
                    file: file.id,
                    within: mention.within,
                    node: mention.node,
                    span: mention.span,
                    line: mention.line,
                });
            }
        }
    }

    /// What a mention that is `written` as some usage does with `referent`, unless it is no
    /// occurrence of it.
    fn usage(&self, family: Family, written: Usage, referent: Referent) -> Option<Usage> {
        let (kind, signature) = match referent {
            Referent::Decl(symbol) => (
                symbol.get(&self.graph.project).kind,
                self.types.signature(symbol),
            ),
            Referent::Attribute(..) => (DeclKind::Field, None),
        };
        let is_accessor = signature.is_some_and(|signature| signature.is_accessor);
        match (written, kind) {
            // `Calls` chooses among overloads, and knows constructors.
            (Usage::Call, DeclKind::Function | DeclKind::Macro) => None,
            // A call of an alias is a conversion, which calls nothing.
            (Usage::Call, DeclKind::Alias) => Some(Usage::Type),
            (Usage::Call, _) if kind.is_type() => None,
            // Ruby has no syntax for reading a field other than a call.
            (Usage::Call, _) if family == Family::Ruby => Some(Usage::Read),
            (Usage::Import, _) => Some(Usage::Import),
            // These languages pass a function by a syntax of its own, so a bare name that matches
            // one is a variable.
            (Usage::Read | Usage::Write, DeclKind::Function)
                if family.is_nominal() && !is_accessor =>
            {
                None
            }
            // A pattern that names a variant or a type assigns nothing to it.
            (Usage::Type | Usage::Write, DeclKind::Variant) => Some(Usage::Read),
            _ if kind.is_type() || kind == DeclKind::Namespace => Some(Usage::Type),
            (usage, _) => Some(usage),
        }
    }

    /// Whether an argument of a field's name is that field, and not a parameter of a constructor that
    /// is written by hand.
    fn is_set_by_argument(&self, field: Referent) -> bool {
        let project = &self.graph.project;
        let is_python = |file: FileId| project[file].family() == Some(Family::Python);
        let symbol = match field {
            // In Python an attribute is assigned by a constructor that is written by hand. Elsewhere
            // a named argument can only match an attribute that its own parameter declares.
            Referent::Attribute(file, _) => return !is_python(file),
            Referent::Decl(symbol) => symbol,
        };
        let field = symbol.get(project);
        let (Some(summary), Some(class)) = (project[symbol.file].summary(), field.parent) else {
            return false;
        };
        if is_python(symbol.file) {
            let mut members = summary.members(class);
            members.all(|(_, member)| member.name != "__init__")
        } else {
            summary.decl(class).signature.contains(field.span)
        }
    }
}
