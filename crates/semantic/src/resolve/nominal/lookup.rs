//! Looks a name up in the types and namespaces around it, then in the file's imports, its package
//! and the root namespace.

use coderec_syntax::{DeclId, DeclKind, Family, Space};

use crate::FileId;
use crate::resolve::{Scope, Search, Symbol, Target};

impl<'g> Search<'g> {
    pub(in crate::resolve) fn family(&self, file: FileId) -> Family {
        self.project[file].family().unwrap_or(Family::Template)
    }

    /// Resolves the child `name` of a node in the tree of qualified names.
    pub(super) fn child_of(
        &self,
        node: u32,
        name: &str,
        space: Space,
        from: FileId,
    ) -> Option<Target> {
        let namespaces = &self.names.nominal;
        let child = namespaces.child(node, name)?;
        let entry = &namespaces.nodes[child as usize];
        let near = self.nearest(&entry.symbols, from);
        let is_type = |symbol: &&Symbol| symbol.get(self.project).kind.is_type();
        let found = match (space, self.family(from)) {
            (Space::Type, Family::Ruby) => near.first(),
            (Space::Type, _) => near.iter().find(is_type),
            (_, Family::Php) => near.iter().find(|symbol| !is_type(symbol)),
            // C keeps the names of structs apart from others, so a function may have the same name.
            (_, Family::C) => near.iter().find(|symbol| !is_type(symbol)).or(near.first()),
            _ => near.first(),
        };
        let is_namespace = !entry.children.is_empty()
            && (entry.symbols.is_empty() || self.family(from) != Family::C);
        found
            .map(|symbol| Target::Decl(*symbol))
            .or(is_namespace.then_some(Target::Namespace(child)))
    }

    /// Resolves a name that is nested directly in the type `owner`.
    pub fn nested(&self, owner: Symbol, name: &str, space: Space, from: FileId) -> Option<Target> {
        self.child_of(*self.names.nominal.of_decl.get(&owner)?, name, space, from)
    }

    /// Returns the definitions of a C++ member that are written outside the class.
    pub(in crate::resolve) fn defined_outside(&self, owner: Symbol, name: &str) -> &'g [Symbol] {
        let namespaces = &self.names.nominal;
        let node = namespaces
            .of_decl
            .get(&owner)
            .and_then(|node| namespaces.child(*node, name));
        node.map_or(&[], |node| &namespaces.nodes[node as usize].symbols)
    }

    /// Returns the class of a C++ member that is defined outside it.
    pub(in crate::resolve) fn class_of(&self, member: Symbol) -> Option<Symbol> {
        let namespaces = &self.names.nominal;
        let owner = namespaces.nodes[*namespaces.of_decl.get(&member)? as usize].parent?;
        let near = self.nearest(&namespaces.nodes[owner as usize].symbols, member.file);
        near.into_iter()
            .find(|symbol| symbol.get(self.project).kind.is_type())
    }

    /// Resolves a member of a namespace or a type, including an inherited one.
    pub(in crate::resolve) fn nominal_member(
        &mut self,
        from: Scope,
        target: Target,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        let owner = match target {
            Target::Namespace(node) => return self.child_of(node, name, space, from.file),
            Target::Decl(owner) => owner,
            _ => return None,
        };
        // What a Kotlin companion declares counts as declared by the type around it.
        if let Some(nested) = self
            .nested(owner, name, space, from.file)
            .or((name == "Companion").then_some(target))
        {
            return Some(nested);
        }
        let suits =
            |member: &Symbol| space != Space::Type || member.get(self.project).kind.is_type();
        let own = self
            .declared_in(owner, name)
            .into_iter()
            .filter(suits)
            // A field or a nested type wins over a method of the same name.
            .min_by_key(|member| member.get(self.project).kind == DeclKind::Function);
        if let Some(own) = own {
            return Some(Target::Decl(own));
        }
        self.once(Scope::inside(owner), name, space, true, |this| {
            let bases = this.bases(owner);
            bases
                .into_iter()
                .find_map(|base| this.nominal_member(from, Target::Decl(base), name, space))
        })
    }

    /// Returns the types of the repository that `owner` inherits from, or is an alias of.
    fn bases(&mut self, owner: Symbol) -> Vec<Symbol> {
        let mut found = Vec::new();
        for part in self.parts(owner) {
            let decl = part.get(self.project);
            let inner = if self.family(part.file) == Family::Ruby {
                Some(part.decl)
            } else {
                decl.parent
            };
            let aliased = if decl.kind == DeclKind::Alias {
                decl.subject.as_ref()
            } else {
                None
            };
            for base in decl.bases.iter().chain(aliased) {
                let path: Vec<&str> = base.split('.').collect();
                // The base is the same for every member, so it is cached under a key of its own.
                // The `<` keeps that key apart from real names.
                let scope = Scope::inside(part);
                let target = self.once(scope, &format!("<{base}"), Space::Type, true, |this| {
                    this.path(Scope { inner, ..scope }, None, &path, Space::Type)
                        .filter(|(_, length)| *length == path.len())
                        .map(|(target, _)| target)
                });
                found.extend(target.and_then(Target::symbol));
            }
        }
        found
    }

    /// Resolves the first name of a path. An empty name is the root, as in `::Name`.
    pub(in crate::resolve) fn nominal_first(
        &mut self,
        scope: Scope,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        if name.is_empty() {
            return self.names.nominal.root(scope.file).map(Target::Namespace);
        }
        self.once(scope, name, space, false, |this| {
            // C# lets `[Obsolete]` stand for `ObsoleteAttribute`.
            let may_be_attribute =
                space == Space::Type && this.family(scope.file) == Family::CSharp;
            match this.in_scope(scope, name, space) {
                None if may_be_attribute => {
                    this.in_scope(scope, &format!("{name}Attribute"), space)
                }
                found => found,
            }
        })
    }

    fn in_scope(&mut self, scope: Scope, name: &str, space: Space) -> Option<Target> {
        let file = scope.file;
        let family = self.family(scope.file);
        let namespaces = &self.names.nominal;
        let summary = self.summary(file);
        let package = *namespaces.of_file.get(&file)?;
        let root = namespaces.root(file)?;
        for decl in summary.outward(scope.inner) {
            if let Some(found) = self.in_declaration(Symbol { file, decl }, name, space) {
                return Some(found);
            }
        }
        let innermost = summary
            .outward(scope.inner)
            .find(|id| summary.decl(*id).kind.is_type());
        // Ruby searches the ancestors of the innermost class only after all enclosing scopes.
        let inherited = match innermost {
            Some(decl) if family == Family::Ruby => {
                self.nominal_member(scope, Target::Decl(Symbol { file, decl }), name, space)
            }
            _ => None,
        };
        let in_namespace = summary
            .outward(scope.inner)
            .any(|id| summary.decl(id).kind == DeclKind::Namespace);
        let packages: Vec<u32> = match family {
            // Inside a namespace, only a function or a constant falls back to the root.
            Family::Php if in_namespace && space == Space::Type => Vec::new(),
            Family::Java | Family::Kotlin => vec![package],
            _ => namespaces.outward(package).collect(),
        };
        // On the JVM, a subpackage cannot be named relative to its parent.
        let is_complete = |target: &Target| {
            !matches!(family, Family::Java | Family::Kotlin) || matches!(target, Target::Decl(_))
        };
        let near = inherited.or_else(|| self.imported(Scope::top(file), name, space));
        near.or_else(|| {
            packages
                .iter()
                .find_map(|node| self.child_of(*node, name, space, file).filter(is_complete))
        })
        .or_else(|| self.glob_imported(Scope::top(file), file, name, space))
        .or_else(|| {
            self.shared_with(file)
                .into_iter()
                .find_map(|other| self.shared_name(other, file, name, space))
        })
        .or_else(|| {
            self.child_of(root, name, space, file)
                .filter(|target| !is_complete(target))
        })
    }

    /// Looks `name` up in one of the declarations that enclose it.
    fn in_declaration(&mut self, owner: Symbol, name: &str, space: Space) -> Option<Target> {
        let file = owner.file;
        let decl = owner.get(self.project);
        let namespaces = &self.names.nominal;
        let scope = Scope::inside(owner);
        let node = namespaces.of_decl.get(&owner).copied();
        let own = match (decl.kind, self.family(file)) {
            (DeclKind::Namespace, Family::Php) => {
                return self
                    .imported(scope, name, space)
                    .or_else(|| self.child_of(node?, name, space, file));
            }
            (DeclKind::Namespace, _) => {
                // `namespace A.B.C` opens three namespaces. Its imports rank after the innermost.
                let qualifiers = decl
                    .subject
                    .as_ref()
                    .map_or(0, |qualifier| qualifier.split('.').count());
                let node = node?;
                self.child_of(node, name, space, file)
                    .or_else(|| self.imported(scope, name, space))
                    .or_else(|| {
                        let mut outer = namespaces.outward(node).skip(1).take(qualifiers);
                        outer.find_map(|outer| self.child_of(outer, name, space, file))
                    })
            }
            // A C++ method that is defined outside its class still sees the class's members.
            (DeclKind::Function, _) if decl.is_attached() => {
                let member = self
                    .class_of(owner)
                    .and_then(|class| self.nominal_member(scope, Target::Decl(class), name, space));
                member.or_else(|| {
                    let mut outer = namespaces.outward(node?).skip(1);
                    outer.find_map(|outer| self.child_of(outer, name, space, file))
                })
            }
            (DeclKind::Function, _) | (_, Family::Php) => None,
            (_, Family::Ruby) => self.nested(owner, name, space, file),
            (_, Family::Elixir) => self.aliased(owner, name),
            (_, family) => {
                // A Java method does not hide a constant of the same name.
                let member = self.nominal_member(scope, Target::Decl(owner), name, space);
                match member.and_then(Target::symbol) {
                    Some(symbol)
                        if family == Family::Java
                            && symbol.get(self.project).kind == DeclKind::Function =>
                    {
                        None
                    }
                    _ => member,
                }
            }
        };
        own.or_else(|| self.glob_imported(scope, file, name, space))
            .or_else(|| self.brought_by_use(scope, name, space))
    }

    /// Resolves a name in a template. It is a tag or a filter from a library that the template
    /// loads, or a template that some file defines.
    pub(in crate::resolve) fn template_name(&mut self, file: FileId, name: &str) -> Option<Target> {
        let mut loaded = self.index(file).globs(None::<DeclId>).filter_map(|import| {
            match self.source(file, import).target()? {
                Target::File(library) => Some(library),
                _ => None,
            }
        });
        let own = loaded.find_map(|library| {
            self.index(library)
                .decls(None, name)
                .next()
                .map(|decl| Symbol {
                    file: library,
                    decl,
                })
        });
        own.map(Target::Decl).or_else(|| {
            // Every page may fill a layout's slot under the same name, so a name from another file
            // counts only if it is unique.
            let node = self
                .names
                .nominal
                .child(self.names.nominal.root(file)?, name)?;
            let all = &self.names.nominal.nodes[node as usize].symbols;
            all.iter()
                .find(|symbol| symbol.file == file || all.len() == 1)
                .map(|symbol| Target::Decl(*symbol))
        })
    }
}
