//! Binds each name in a file to the identifier that declares it.

use rustc_hash::FxHashMap;

use crate::{Family, Flags, Kind, Node, NodeId, Role, Tag};

/// Where a name is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bound {
    /// The `Binding` node. If a scope declares a name several times, this is the first.
    pub binding: NodeId,
    /// The node that creates the binding, such as a variable, a parameter, a loop or an import.
    pub declarer: NodeId,
    /// The `File`, function, block or other node in which the name is visible.
    pub scope: NodeId,
    /// Whether the name is given a value more than once.
    pub is_reassigned: bool,
}

/// The lexical scopes of one file.
#[derive(Debug)]
pub struct Scopes {
    bindings: Vec<ScopedBinding>,
    /// For each node, the index of its binding plus one, or zero if it has none.
    of_node: Vec<u32>,
}

#[derive(Debug)]
struct ScopedBinding {
    bound: Bound,
    /// The binding is visible to the nodes from this one up to, but not including, `to`.
    from: NodeId,
    to: NodeId,
    /// Whether it is a variable or a function. Some languages keep those apart from types and
    /// modules.
    is_value: bool,
}

impl Scopes {
    pub fn of(root: Node, family: Family) -> Self {
        let mut collector = Collector {
            family,
            bindings: Vec::new(),
            outer: Vec::new(),
            repeats: Vec::new(),
            seen: FxHashMap::default(),
        };
        collector.collect(
            root,
            Enclosing {
                scope: root,
                function: root,
                declarer: root,
            },
        );
        let mut scopes = Self {
            bindings: collector.bindings,
            of_node: vec![0; root.after().index()],
        };
        for (index, entry) in scopes.bindings.iter().enumerate() {
            scopes.of_node[entry.bound.binding.index()] = index as u32 + 1;
        }
        for (node, index) in collector.repeats {
            scopes.of_node[node.index()] = index as u32 + 1;
            scopes.bindings[index].bound.is_reassigned = true;
        }
        scopes.resolve(root, family);
        scopes
    }

    /// Returns the declaration of a `Name` or a `Binding`, if the file has one in scope.
    pub fn get(&self, node: NodeId) -> Option<Bound> {
        Some(self.bindings[self.of_node.get(node.index())?.checked_sub(1)? as usize].bound)
    }

    /// Resolves every name in one preorder sweep, keeping a stack of the visible bindings of each
    /// name.
    fn resolve(&mut self, root: Node, family: Family) {
        let mut waiting: Vec<usize> = (0..self.bindings.len()).collect();
        waiting.sort_by_key(|&index| {
            std::cmp::Reverse((
                self.bindings[index].from,
                self.bindings[index].bound.scope,
                index,
            ))
        });
        let mut visible: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        let mut ancestors: Vec<Node> = Vec::new();
        for node in root.walk() {
            while ancestors
                .pop_if(|parent| parent.after() <= node.id())
                .is_some()
            {}
            while let Some(index) = waiting.pop_if(|index| self.bindings[*index].from <= node.id())
            {
                visible
                    .entry(root.at(self.bindings[index].bound.binding).identifier())
                    .or_default()
                    .push(index);
            }
            let is_unbound = node.kind() == Kind::Name
                || (node.kind() == Kind::Binding && self.of_node[node.id().index()] == 0);
            if is_unbound && let Some(stack) = visible.get_mut(node.identifier()) {
                while stack
                    .pop_if(|index| self.bindings[*index].to <= node.id())
                    .is_some()
                {}
                let found = stack
                    .iter()
                    .rev()
                    .find(|&&index| self.bindings[index].is_visible_to(node, &ancestors, family));
                if let Some(&index) = found {
                    self.of_node[node.id().index()] = index as u32 + 1;
                    self.bindings[index].bound.is_reassigned |=
                        node.role() == Role::Target && is_assigned(node, &ancestors);
                }
            }
            if node.after().index() > node.id().index() + 1 {
                ancestors.push(node);
            }
        }
    }
}

fn is_assigned(target: Node, ancestors: &[Node]) -> bool {
    target.kind() == Kind::Binding
        || ancestors
            .last()
            .is_some_and(|parent| matches!(parent.kind(), Kind::Assign | Kind::Loop | Kind::Opaque))
}

impl ScopedBinding {
    fn is_visible_to(&self, name: Node, ancestors: &[Node], family: Family) -> bool {
        let parent = ancestors.last().map(|parent| (parent.kind(), parent.tag()));
        self.to > name.id()
            && match family {
                // A method does not see the names in the body of its class.
                Family::Python if name.at(self.bound.scope).kind() == Kind::Class => {
                    !(ancestors.iter().rev())
                        .take_while(|outer| outer.id() != self.bound.scope)
                        .any(|outer| {
                            matches!(outer.kind(), Kind::Function | Kind::Lambda)
                                && outer
                                    .get(Role::Body)
                                    .is_some_and(|body| body.id() <= name.id())
                        })
                }
                // The first name of a path, and the name of a macro, never refer to a variable.
                Family::Rust if self.is_value => !matches!(
                    (name.role(), parent),
                    (Role::Receiver, Some((Kind::Member, Tag::Path)))
                        | (Role::Callee, Some((Kind::Macro | Kind::Throw, _)))
                ),
                // These languages keep methods apart from variables, so a call never refers to a
                // variable.
                Family::Java | Family::Ruby | Family::Elixir if self.is_value => {
                    name.role() != Role::Callee || parent.is_some_and(|(kind, _)| kind == Kind::New)
                }
                _ => true,
            }
    }
}

#[derive(Clone, Copy)]
struct Enclosing<'t> {
    scope: Node<'t>,
    /// The scope of hoisted variables, which blocks do not confine.
    function: Node<'t>,
    declarer: Node<'t>,
}

struct Collector<'t> {
    family: Family,
    bindings: Vec<ScopedBinding>,
    /// The names that a function declares to belong to an outer scope, as with `global`.
    outer: Vec<(NodeId, &'t str)>,
    /// The bindings of a name that their scope already has, each with the index of the first.
    repeats: Vec<(NodeId, usize)>,
    seen: FxHashMap<(NodeId, &'t str), usize>,
}

impl<'t> Collector<'t> {
    fn collect(&mut self, node: Node<'t>, outside: Enclosing<'t>) {
        let mut inside = outside;
        // In Ruby and PHP only a named function has variables of its own.
        let is_flat = matches!(self.family, Family::Ruby | Family::Php);
        let is_function = matches!(node.kind(), Kind::Function | Kind::Class | Kind::Namespace)
            || node.kind() == Kind::Lambda && !is_flat;
        let is_block = match node.kind() {
            Kind::Comprehension | Kind::Alias | Kind::Impl | Kind::Type | Kind::Lambda => true,
            _ if is_flat => false,
            // A variable that a pattern in the condition declares is still visible after the `if`.
            Kind::If if matches!(self.family, Family::Java | Family::CSharp) => false,
            // A function's parameters and the top of its body are one scope.
            Kind::Block
                if node.role() == Role::Body
                    && outside.scope.id() == outside.function.id()
                    && outside.declarer.id() == outside.scope.id() =>
            {
                false
            }
            Kind::Block | Kind::If | Kind::Loop | Kind::Switch | Kind::Catch => {
                self.family != Family::Python
            }
            Kind::Case => !matches!(self.family, Family::Python | Family::Script),
            _ => false,
        };
        if is_function {
            inside.function = node;
        }
        if is_function || is_block {
            inside.scope = node;
        }
        // Inside a destructuring pattern, the declarer is still the statement around it.
        if !matches!(
            node.kind(),
            Kind::List
                | Kind::Map
                | Kind::Pair
                | Kind::Spread
                | Kind::Record
                | Kind::Opaque
                | Kind::ImportItem
        ) {
            inside.declarer = node;
        }
        if node.kind() == Kind::Var && node.tag() == Tag::Hoisted {
            inside.scope = outside.function;
        }
        for child in node.children() {
            match child.kind() {
                // A declaration's own name belongs to the scope around it.
                Kind::Binding
                    if child.role() == Role::Name && !matches!(node.kind(), Kind::Lambda) =>
                {
                    self.bind(child, outside.scope, node);
                }
                Kind::Binding => self.bind(child, inside.scope, inside.declarer),
                Kind::Outer => self.outer.extend(
                    child
                        .children()
                        .map(|name| (inside.function.id(), name.identifier())),
                ),
                Kind::Name | Kind::Key | Kind::Str | Kind::Number => {}
                _ => self.collect(child, inside),
            }
        }
    }

    fn bind(&mut self, binding: Node<'t>, scope: Node<'t>, declarer: Node<'t>) {
        let name = binding.identifier();
        if name == "_" && self.family == Family::Go
            || scope.kind() != Kind::File && self.outer.contains(&(scope.id(), name))
        {
            return;
        }
        let is_variable = match declarer.kind() {
            Kind::Var => !declarer.has(Flags::STATIC),
            kind => matches!(
                kind,
                Kind::Param | Kind::Loop | Kind::Case | Kind::Switch | Kind::Catch
            ),
        };
        // In these languages, a second declaration in a scope is the same variable. In the others
        // it is a new one.
        if self.family.is_dynamic() || self.family == Family::Go {
            let first = *self
                .seen
                .entry((scope.id(), name))
                .or_insert(self.bindings.len());
            if first < self.bindings.len() {
                return self.repeats.push((binding.id(), first));
            }
        }
        let from = match (self.family, scope.kind()) {
            (family, _) if family.is_nominal() && is_variable => binding.id(),
            (_, Kind::File) => scope.id(),
            (Family::Python, Kind::Function | Kind::Lambda)
                if declarer.kind() != Kind::TypeParam =>
            {
                scope.get(Role::Body).map_or(scope.id(), Node::id)
            }
            (Family::Python, Kind::Class | Kind::Comprehension) => binding.id(),
            // Parameters are visible only in the body, as `func f(url string) *url.URL` shows.
            (Family::Go | Family::Rust, _) if declarer.kind() == Kind::Param => {
                scope.get(Role::Body).map_or(scope.after(), Node::id)
            }
            (Family::Go | Family::Rust, _) if is_variable => binding.id(),
            _ => scope.id(),
        };
        let bound = Bound {
            binding: binding.id(),
            declarer: declarer.id(),
            scope: scope.id(),
            is_reassigned: false,
        };
        let is_value = matches!(declarer.kind(), Kind::Var | Kind::Function) || is_variable;
        self.bindings.push(ScopedBinding {
            bound,
            from,
            to: scope.after(),
            is_value,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dialect, lower};

    /// For each use of `x`, in order, the line of its declaration, or 0 if it has none.
    fn declared_on(dialect: Dialect, text: &str) -> Vec<usize> {
        let tree = lower(text, dialect).unwrap();
        assert_eq!(tree.errors, [0u32; 0]);
        let root = tree.root(text);
        let scopes = Scopes::of(root, dialect.family());
        let line = |bound: Bound| {
            text[..root.at(bound.binding).span().start as usize]
                .matches('\n')
                .count()
                + 1
        };
        let uses = root
            .walk()
            .filter(|node| node.kind() == Kind::Name && node.text() == "x");
        uses.map(|node| scopes.get(node.id()).map_or(0, line))
            .collect()
    }

    #[test]
    fn script_blocks_hold_let_but_not_var() {
        let text = "import x from 'x'\nfunction f() { g(x); { let x; g(x) } }\nfunction h() { g(x)\n if (a) { var x } }";
        assert_eq!(declared_on(Dialect::TypeScript, text), [1, 2, 4]);
    }

    #[test]
    fn python_hoists_locals_and_hides_class_names_from_methods() {
        let text = "x = 1\ndef f(a=x):\n  g(x)\n  x = 2\nclass C:\n  x = x\n  def m(self): return x\n  y = x\ndef h():\n  global x\n  x = 3\n  g(x)\n[x for x in x]";
        assert_eq!(
            declared_on(Dialect::Python, text),
            [1, 4, 1, 1, 6, 1, 1, 13]
        );
    }

    #[test]
    fn go_variables_start_after_their_declaration() {
        let text = "package p\nfunc f() {\n x := x.New()\n g(x)\n if x := 1; x > 0 {}\n}\nfunc h(x int) x.T { return x }";
        assert_eq!(declared_on(Dialect::Go, text), [0, 3, 5, 0, 7]);
    }

    #[test]
    fn rust_variables_hide_neither_modules_nor_macros() {
        let text = "fn f() {\n let x = x::new();\n let x = x + 1;\n x!(x, x::y());\n match a { Some(x) => x,\n _ => x } }";
        assert_eq!(declared_on(Dialect::Rust, text), [0, 2, 0, 3, 0, 5, 3]);
    }
}
