//! What a name means: in the types and namespaces around it, through imports, in its package, or at
//! the root.

use coderec_source::path;
use coderec_syntax::{DeclId, DeclKind, Family, Flags, ItemForm, Space};

use rustc_hash::FxHashSet;

use super::is_razor;
use crate::resolve::index::Definition;
use crate::resolve::{Scope, Search, Symbol, Target};
use crate::{FileId, FileRole};

/// Of the files that declare one name, only this many on each side of the asking file are weighed.
const NEIGHBOURS: usize = 32;
const MAX_INCLUDED: usize = 1000;

impl<'g> Search<'g> {
    pub(in crate::resolve) fn family(&self, file: FileId) -> Family {
        self.project[file].family().unwrap_or(Family::Template)
    }

    /// Whether `from` can name `symbol` at all.
    pub(in crate::resolve) fn is_visible(&self, symbol: Symbol, from: FileId) -> bool {
        let file = &self.project[symbol.file];
        let decl = symbol.get(self.project);
        let is_open = match self.family(symbol.file) {
            Family::C if path::extension(&file.path).starts_with('h') => true,
            // A class may declare a type in its header and define it elsewhere.
            Family::C
                if decl.kind.is_type()
                    && decl.subject.is_some()
                    && decl.kind != DeclKind::Alias =>
            {
                true
            }
            // What is not in a header is reached only through the linker.
            Family::C => {
                decl.flags.contains(Flags::PUBLIC)
                    && matches!(decl.kind, DeclKind::Function | DeclKind::Field)
            }
            Family::Ruby if decl.kind == DeclKind::Function && decl.parent.is_none() => {
                self.names.sources[from.index()]
                    .iter()
                    .any(|it| it.target() == Some(Target::File(symbol.file)))
            }
            Family::Kotlin => decl.flags.contains(Flags::PUBLIC),
            _ => true,
        };
        symbol.file == from
            || is_open && (file.role != FileRole::Test || self.project[from].role == FileRole::Test)
    }

    /// Those of `symbols` that `from` can name, the nearest first.
    pub(in crate::resolve) fn nearest(&self, symbols: &[Symbol], from: FileId) -> Vec<Symbol> {
        let is_ranked = self.family(from) == Family::Ruby;
        let at = if is_ranked {
            0
        } else {
            symbols.partition_point(|it| it.file < from)
        };
        let mut near =
            symbols[at.saturating_sub(NEIGHBOURS)..symbols.len().min(at + NEIGHBOURS)].to_vec();
        near.retain(|it| self.is_visible(*it, from));
        let here = self.project[from].path.split('/');
        let shared = |it: &Symbol| {
            self.project[it.file]
                .path
                .split('/')
                .zip(here.clone())
                .take_while(|(a, b)| a == b)
                .count()
        };
        if !is_ranked && near.len() > 1 {
            let is_header =
                |it: &&Symbol| path::extension(&self.project[it.file].path).starts_with('h');
            let included = if near
                .iter()
                .filter(is_header)
                .any(|it| it.file != near[0].file)
            {
                self.included(from)
            } else {
                FxHashSet::default()
            };
            near.sort_by_cached_key(|it| {
                std::cmp::Reverse((included.contains(&it.file), shared(it)))
            });
        }
        near
    }

    /// `file`, and the headers that it includes at any depth.
    fn included(&self, file: FileId) -> FxHashSet<FileId> {
        let mut all = FxHashSet::from_iter([file]);
        let mut waiting = vec![file];
        while let Some(next) = waiting.pop().filter(|_| all.len() < MAX_INCLUDED) {
            let headers = self.names.sources[next.index()].iter().filter_map(|it| {
                if let Some(Target::File(to)) = it.target() {
                    Some(to)
                } else {
                    None
                }
            });
            waiting.extend(headers.filter(|to| all.insert(*to)));
        }
        all
    }

    /// The child `name` of a node.
    fn below(&self, node: u32, name: &str, space: Space, from: FileId) -> Option<Target> {
        let namespaces = &self.names.nominal;
        let child = namespaces.child(node, name)?;
        let it = &namespaces.nodes[child as usize];
        let near = self.nearest(&it.symbols, from);
        let is_type = |symbol: &&Symbol| symbol.get(self.project).kind.is_type();
        let found = match (space, self.family(from)) {
            (Space::Type, Family::Ruby) => near.first(),
            (Space::Type, _) => near.iter().find(is_type),
            (_, Family::Php) => near.iter().find(|it| !is_type(it)),
            // C keeps the names of structs apart, and a function may share one.
            (_, Family::C) => near.iter().find(|it| !is_type(it)).or(near.first()),
            _ => near.first(),
        };
        let is_namespace =
            !it.children.is_empty() && (it.symbols.is_empty() || self.family(from) != Family::C);
        found
            .map(|it| Target::Decl(*it))
            .or(is_namespace.then_some(Target::Namespace(child)))
    }

    /// What the tree of names has directly below a type.
    pub fn nested(&self, owner: Symbol, name: &str, space: Space, from: FileId) -> Option<Target> {
        self.below(*self.names.nominal.of_decl.get(&owner)?, name, space, from)
    }

    /// The definitions, outside a C++ class, of one of its members.
    pub(in crate::resolve) fn defined_outside(&self, owner: Symbol, name: &str) -> &'g [Symbol] {
        let namespaces = &self.names.nominal;
        let node = namespaces
            .of_decl
            .get(&owner)
            .and_then(|node| namespaces.child(*node, name));
        node.map_or(&[], |node| &namespaces.nodes[node as usize].symbols)
    }

    /// The class of a C++ member that is defined outside it.
    pub(in crate::resolve) fn class_of(&self, member: Symbol) -> Option<Symbol> {
        let namespaces = &self.names.nominal;
        let owner = namespaces.nodes[*namespaces.of_decl.get(&member)? as usize].parent?;
        let near = self.nearest(&namespaces.nodes[owner as usize].symbols, member.file);
        near.into_iter()
            .find(|it| it.get(self.project).kind.is_type())
    }

    pub(in crate::resolve) fn nominal_member(
        &mut self,
        from: Scope,
        target: Target,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        let owner = match target {
            Target::Namespace(node) => return self.below(node, name, space, from.file),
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
        let suits = |it: &Symbol| space != Space::Type || it.get(self.project).kind.is_type();
        let own = self
            .declared_in(owner, name)
            .into_iter()
            .filter(suits)
            .min_by_key(|it| it.get(self.project).kind == DeclKind::Function);
        if let Some(own) = own {
            return Some(Target::Decl(own));
        }
        self.once(
            Scope {
                file: owner.file,
                inner: Some(owner.decl),
            },
            name,
            space,
            true,
            |this| {
                let bases = this.bases(owner);
                bases
                    .into_iter()
                    .find_map(|base| this.nominal_member(from, Target::Decl(base), name, space))
            },
        )
    }

    /// The types of the repository that `owner` inherits from, or is an alias of.
    fn bases(&mut self, owner: Symbol) -> Vec<Symbol> {
        let mut found = Vec::new();
        for part in self.parts(owner) {
            let decl = part.get(self.project);
            let inner = if self.family(part.file) == Family::Ruby {
                Some(part.decl)
            } else {
                decl.parent
            };
            for base in decl.bases.iter().chain(
                decl.subject
                    .as_ref()
                    .filter(|_| decl.kind == DeclKind::Alias),
            ) {
                let path: Vec<&str> = base.split('.').collect();
                // The question is asked under the path's own name, since it is the same for every
                // member.
                let scope = Scope {
                    file: part.file,
                    inner: Some(part.decl),
                };
                let target = self.once(scope, &format!("<{base}"), Space::Type, true, |this| {
                    this.path(Scope { inner, ..scope }, None, &path, Space::Type)
                        .filter(|(_, length)| *length == path.len())
                        .map(|it| it.0)
                });
                found.extend(target.and_then(|it| {
                    if let Target::Decl(base) = it {
                        Some(base)
                    } else {
                        None
                    }
                }));
            }
        }
        found
    }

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
            let is_attribute = space == Space::Type && this.family(scope.file) == Family::CSharp;
            this.in_scope(scope, name, space).or_else(|| {
                is_attribute.then(|| this.in_scope(scope, &format!("{name}Attribute"), space))?
            })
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
            if let Some(found) = self.inside(Symbol { file, decl }, name, space) {
                return Some(found);
            }
        }
        let innermost = summary
            .outward(scope.inner)
            .find(|id| summary.decl(*id).kind.is_type());
        let inherited = innermost
            .filter(|_| family == Family::Ruby)
            .and_then(|decl| {
                self.nominal_member(scope, Target::Decl(Symbol { file, decl }), name, space)
            });
        let in_namespace = summary
            .outward(scope.inner)
            .any(|id| summary.decl(id).kind == DeclKind::Namespace);
        let packages: Vec<u32> = match family {
            // In a namespace, only a function or a constant falls back on the root.
            Family::Php if in_namespace && space == Space::Type => Vec::new(),
            Family::Java | Family::Kotlin => vec![package],
            _ => namespaces.outward(package).collect(),
        };
        let is_complete = |it: &Target| {
            !matches!(family, Family::Java | Family::Kotlin) || matches!(it, Target::Decl(_))
        };
        let near = inherited.or_else(|| self.imported(Scope::top(file), name, space));
        near.or_else(|| {
            packages
                .iter()
                .find_map(|node| self.below(*node, name, space, file).filter(is_complete))
        })
        .or_else(|| self.globbed(Scope::top(file), file, name, space))
        .or_else(|| {
            self.shared_with(file)
                .into_iter()
                .find_map(|other| self.shared_name(other, file, name, space))
        })
        .or_else(|| {
            self.below(root, name, space, file)
                .filter(|it| !is_complete(it))
        })
    }

    /// What one declaration around a name makes of it.
    fn inside(&mut self, owner: Symbol, name: &str, space: Space) -> Option<Target> {
        let file = owner.file;
        let decl = owner.get(self.project);
        let namespaces = &self.names.nominal;
        let scope = Scope {
            file,
            inner: Some(owner.decl),
        };
        let node = namespaces.of_decl.get(&owner).copied();
        let own = match (decl.kind, self.family(file)) {
            (DeclKind::Namespace, Family::Php) => {
                return self.imported(scope, name, space).or_else(|| self.below(node?, name, space, file));
            }
            (DeclKind::Namespace, _) => namespaces
                .outward(node?)
                .take(1 + decl.subject.as_ref().map_or(0, |it| it.split('.').count()))
                .enumerate()
                .find_map(|(at, it)| {
                    self.below(it, name, space, file)
                        .or_else(|| (at == 0).then(|| self.imported(scope, name, space))?)
                }),
            (DeclKind::Function, _) if decl.is_attached() => {
                let member =
                    self.class_of(owner).and_then(|class| self.nominal_member(scope, Target::Decl(class), name, space));
                member.or_else(|| namespaces.outward(node?).skip(1).find_map(|it| self.below(it, name, space, file)))
            }
            (DeclKind::Function, _) | (_, Family::Php) => None,
            (_, Family::Ruby) => self.nested(owner, name, space, file),
            (_, Family::Elixir) => self.aliased(owner, name),
            // A Java method hides no constant of its name.
            (_, family) => self.nominal_member(scope, Target::Decl(owner), name, space).filter(|found| {
                family != Family::Java
                    || !matches!(found, Target::Decl(it) if it.get(self.project).kind == DeclKind::Function)
            }),
        };
        own.or_else(|| self.globbed(scope, file, name, space))
            .or_else(|| self.used(scope, name, space))
    }

    /// The module that an Elixir module knows by a short name: by an `alias`, or because it is
    /// written inside.
    fn aliased(&mut self, module: Symbol, name: &str) -> Option<Target> {
        let inside = self
            .index(module.file)
            .decls(Some(module.decl), name)
            .next();
        let alias = self.imported(
            Scope {
                file: module.file,
                inner: Some(module.decl),
            },
            name,
            Space::Type,
        );
        alias.or(inside.map(|decl| Target::Decl(Symbol { decl, ..module })))
    }

    /// What Elixir's `use` brings: the aliases and imports that the used module quotes.
    fn used(&mut self, scope: Scope, name: &str, space: Space) -> Option<Target> {
        let imports = self.summary(scope.file).imports.iter().enumerate();
        let mut uses = imports.filter(|(_, it)| {
            it.namespace == scope.inner && it.items.iter().any(|item| item.form == ItemForm::Macros)
        });
        uses.find_map(|(import, _)| {
            let Target::Decl(module) = self.nominal_import(scope.file, import, Space::Type)? else {
                return None;
            };
            let inside = Scope {
                file: module.file,
                inner: Some(module.decl),
            };
            self.once(inside, &format!("use {name}"), space, true, |this| {
                let quoted = this.summary(module.file).imports.iter().any(|it| {
                    it.flags.contains(Flags::STATIC)
                        && it.items.iter().any(|item| item.local == name)
                });
                let aliased = if quoted {
                    this.imported(inside, name, space)
                } else {
                    None
                };
                aliased
                    .or_else(|| this.globbed(inside, scope.file, name, space))
                    .or_else(|| this.used(inside, name, space))
            })
        })
    }

    /// What an import in `scope` calls `name`.
    fn imported(&mut self, scope: Scope, name: &str, space: Space) -> Option<Target> {
        let imports = self.index(scope.file).get(scope.inner, name);
        let mut imports = imports.filter_map(|it| {
            if let Definition::Item { import, .. } = it {
                Some(import as usize)
            } else {
                None
            }
        });
        imports.find_map(|import| self.nominal_import(scope.file, import, space))
    }

    /// What the imports of every name in `scope` bring to the file `to`.
    fn globbed(&mut self, scope: Scope, to: FileId, name: &str, space: Space) -> Option<Target> {
        let summary = self.summary(scope.file);
        let is_razor = is_razor(self.project, scope.file);
        let holds = |import: &usize| {
            scope.file == to || is_razor || summary.imports[*import].flags.contains(Flags::STATIC)
        };
        self.index(scope.file)
            .globs(scope.inner)
            .filter(holds)
            .find_map(|import| {
                let source = self
                    .nominal_import(scope.file, import, Space::Type)
                    .filter(|it| *it != Target::External)?;
                let found = self.nominal_member(Scope::top(to), source, name, space)?;
                // It brings types and members, and no namespaces. In Elixir it brings no modules
                // either.
                let is_module =
                    self.family(to) == Family::Elixir && name.starts_with(char::is_uppercase);
                (matches!(found, Target::Decl(_)) && !is_module || self.family(to) == Family::C)
                    .then_some(found)
            })
    }

    /// The other files whose `using` lines hold in `file`.
    fn shared_with(&self, file: FileId) -> Vec<FileId> {
        let all = path::ancestors(&self.project[file].path)
            .filter_map(|dir| self.names.nominal.shared.get(dir))
            .flatten();
        let holds = |other: &FileId| {
            self.family(file) == Family::CSharp
                && (is_razor(self.project, file) || !is_razor(self.project, *other))
        };
        all.copied().filter(holds).collect()
    }

    fn shared_name(
        &mut self,
        other: FileId,
        to: FileId,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        self.imported(Scope::top(other), name, space)
            .or_else(|| self.globbed(Scope::top(other), to, name, space))
    }

    /// What an import names. One that leads to nothing here leads outside.
    pub(in crate::resolve) fn nominal_import(
        &mut self,
        file: FileId,
        import: usize,
        space: Space,
    ) -> Option<Target> {
        self.once(
            Scope::top(file),
            &format!("*{import}"),
            space,
            false,
            |this| {
                let (targets, length) = this.import_steps(file, import, space);
                let other = if space == Space::Type {
                    Space::Value
                } else {
                    Space::Type
                };
                match targets.last() {
                    Some(last) if targets.len() == length => Some(*last),
                    _ if this.import_steps(file, import, other).0.len() == length => None,
                    _ => Some(Target::External),
                }
            },
        )
    }

    /// What each name of an import's path stands for, as far as it leads, and how many names it
    /// has.
    pub(in crate::resolve) fn import_steps(
        &mut self,
        file: FileId,
        import: usize,
        space: Space,
    ) -> (Vec<Target>, usize) {
        let it = &self.summary(file).imports[import];
        let namespaces = &self.names.nominal;
        let path: Vec<&str> = it.source.split('.').collect();
        let scope = Scope {
            file,
            inner: it.namespace,
        };
        let space_at = |at: usize| {
            if at + 1 == path.len() {
                space
            } else {
                Space::Type
            }
        };
        let around = it
            .namespace
            .and_then(|decl| namespaces.of_decl.get(&Symbol { file, decl }))
            .copied()
            .or(namespaces.root(file));
        let first = match self.family(file) {
            Family::Elixir if path[0] == "__MODULE__" => {
                it.namespace.map(|decl| Target::Decl(Symbol { file, decl }))
            }
            Family::Elixir if it.items.iter().all(|item| item.local != path[0]) => {
                let mut around = self.summary(file).outward(it.namespace);
                let aliased = around.find_map(|decl| self.aliased(Symbol { file, decl }, path[0]));
                aliased.or_else(|| self.below(namespaces.root(file)?, path[0], Space::Type, file))
            }
            Family::CSharp | Family::C => around.and_then(|node| {
                namespaces
                    .outward(node)
                    .find_map(|it| self.below(it, path[0], space_at(0), file))
            }),
            _ => namespaces
                .root(file)
                .and_then(|root| self.below(root, path[0], space_at(0), file)),
        };
        let mut steps: Vec<Target> = first.into_iter().collect();
        while let (Some(&last), Some(name)) = (steps.last(), path.get(steps.len())) {
            let Some(next) = self.nominal_member(scope, last, name, space_at(steps.len())) else {
                break;
            };
            steps.push(next);
        }
        (steps, path.len())
    }

    /// Whether an extension function is in scope in `from`.
    pub fn sees_extension(&mut self, from: FileId, function: Symbol) -> bool {
        let namespaces = &self.names.nominal;
        let decl = function.get(self.project);
        if function.file == from {
            return true;
        }
        if self.family(from) == Family::Kotlin && decl.parent.is_some() {
            let imports = self
                .summary(from)
                .imports
                .iter()
                .enumerate()
                .filter(|(_, it)| it.source.ends_with(decl.name.as_str()));
            return imports.into_iter().any(|(import, _)| {
                matches!(self.nominal_import(from, import, Space::Value), Some(Target::Decl(named)) if named.file == function.file)
            });
        }
        let holder = decl
            .parent
            .map_or(function, |decl| Symbol { decl, ..function });
        let Some(&node) = namespaces
            .of_decl
            .get(&holder)
            .filter(|_| self.is_visible(function, from))
        else {
            return false;
        };
        let home = namespaces.nodes[node as usize].parent;
        let own = self
            .summary(from)
            .declared()
            .filter(|(_, it)| it.kind == DeclKind::Namespace)
            .filter_map(|(decl, _)| namespaces.of_decl.get(&Symbol { file: from, decl }));
        let mut own = own.chain(namespaces.of_file.get(&from)).flat_map(|it| {
            namespaces
                .outward(*it)
                .take(if decl.parent.is_some() { usize::MAX } else { 1 })
        });
        own.any(|it| Some(it) == home)
            || [vec![from], self.shared_with(from)]
                .concat()
                .into_iter()
                .any(|file| {
                    (0..self.summary(file).imports.len()).any(|import| {
                        let is_glob = self.summary(file).imports[import]
                            .items
                            .iter()
                            .any(|it| it.form == ItemForm::Glob);
                        match self.nominal_import(file, import, Space::Value) {
                            Some(Target::Namespace(opened)) => is_glob && Some(opened) == home,
                            Some(Target::Decl(named)) => {
                                namespaces.of_decl.get(&named) == Some(&node)
                            }
                            _ => false,
                        }
                    })
                })
    }

    /// A name in a template: a tag or a filter of a library that it loads, or a template that one
    /// of them defines.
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
            // Each page may fill a layout's slot under the same name.
            let node = self
                .names
                .nominal
                .child(self.names.nominal.root(file)?, name)?;
            let all = &self.names.nominal.nodes[node as usize].symbols;
            all.iter()
                .find(|it| it.file == file || all.len() == 1)
                .map(|it| Target::Decl(*it))
        })
    }
}
