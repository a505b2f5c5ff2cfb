//! The helpers that the tree-sitter front ends share. Each front end supplies its [`Rules`], and by
//! convention calls its [`Front`] `f`.

use super::builder::{Builder, Lower};
use super::sitter::{self, Syntax};
use crate::{Flags, Kind, Role, Span, Tag};

/// Lowers one node of a grammar's tree.
pub(super) type Rules = for<'c> fn(&mut Front<'c>, Syntax<'c>);

bitflags::bitflags! {
    /// What the surroundings of a node imply for the way that it is lowered.
    #[derive(Clone, Copy)]
    pub(super) struct Context: u8 {
        /// Declarations are public unless they say otherwise.
        const PUBLIC = 1;
        /// Declarations are private, or are in a C++ namespace with no name.
        const PRIVATE = 1 << 1;
        /// Members belong to the type rather than to its instances, and imports apply beyond their
        /// own file.
        const STATIC = 1 << 2;
        /// Declarations are local to a function.
        const LOCAL = 1 << 3;
        /// Declarations are members of a type.
        const MEMBER = 1 << 4;
        /// Names bind variables, because they are in a pattern.
        const PATTERN = 1 << 5;
    }
}

impl Context {
    /// Returns this context if `condition` holds, and otherwise an empty one.
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }

    /// Returns the flags that a declaration takes from this context.
    pub fn flags(self) -> Flags {
        Flags::PUBLIC.when(self.contains(Self::PUBLIC))
            | Flags::STATIC.when(self.contains(Self::STATIC))
    }
}

/// The state of a tree-sitter front end while it lowers one file.
pub(super) struct Front<'c> {
    builder: Builder,
    pub text: &'c str,
    rules: Rules,
    pub context: Context,
    /// A stack of nodes that a descendant will need, such as the receiver of `?.`, or the method
    /// around a `super`.
    pub pending: Vec<Syntax<'c>>,
}

impl Lower for Front<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

/// Lowers a whole file. The offsets in `tree` must match `text`.
pub(super) fn file(text: &str, tree: Option<tree_sitter::Tree>, rules: Rules) -> Builder {
    piece(Builder::default(), text, tree, rules, |f, root| {
        f.node(Kind::File, Span::new(0, f.text.len() as u32), |f| {
            f.lower(root)
        })
    })
}

/// Calls `add` with the root of `tree`, so that it can add a piece of a file to `builder`.
pub(super) fn piece(
    builder: Builder,
    text: &str,
    tree: Option<tree_sitter::Tree>,
    rules: Rules,
    add: impl for<'c> FnOnce(&mut Front<'c>, Syntax<'c>),
) -> Builder {
    sitter::walk(builder, tree, |builder, root| {
        let mut front = Front {
            builder,
            text,
            rules,
            context: Context::empty(),
            pending: Vec::new(),
        };
        add(&mut front, root);
        front.builder
    })
}

/// Returns the empty span at the start of `span`.
pub(super) fn start_of(span: impl Into<Span>) -> Span {
    let start = span.into().start;
    Span::new(start, start)
}

impl<'c> Front<'c> {
    pub fn lower(&mut self, node: Syntax<'c>) {
        (self.rules)(self, node);
    }

    /// Returns the source text of a node or a span.
    pub fn text_of(&self, span: impl Into<Span>) -> &'c str {
        span.into().of(self.text)
    }

    /// Lowers the children of `node` without adding a node for it.
    pub fn children(&mut self, node: Syntax<'c>) {
        for child in node.children() {
            self.lower(child);
        }
    }

    /// Lowers each of `nodes` in the given role.
    pub fn all(&mut self, role: Role, nodes: impl IntoIterator<Item = Syntax<'c>>) {
        self.each(role, nodes, Self::lower);
    }

    /// Lowers the children of `node` that are in the grammar's `field`, in the given role.
    pub fn field(&mut self, role: Role, node: Syntax<'c>, field: &'static str) {
        self.all(role, node.fields(field));
    }

    /// Adds each of `nodes` as a leaf.
    pub fn leaves(
        &mut self,
        role: Role,
        kind: Kind,
        nodes: impl IntoIterator<Item = impl Into<Span>>,
    ) {
        self.each(role, nodes, |this, node| this.leaf(kind, node));
    }

    /// Adds a node whose children are the listed fields of `node`, each in its role.
    pub fn with_fields(
        &mut self,
        kind: Kind,
        tag: Tag,
        node: Syntax<'c>,
        fields: &[(Role, &'static str)],
    ) {
        self.tagged(kind, tag, node, |this| {
            for (role, field) in fields.iter() {
                this.field(*role, node, field);
            }
        });
    }

    /// Adds a node whose children are those of `node`, all in one role.
    pub fn with_children(&mut self, kind: Kind, tag: Tag, role: Role, node: Syntax<'c>) {
        self.tagged(kind, tag, node, |this| this.all(role, node.children()));
    }

    /// Adds a node whose children take `roles` in order. Any further children take the last role.
    pub fn with_roles(&mut self, kind: Kind, tag: Tag, node: Syntax<'c>, roles: &[Role]) {
        self.tagged(kind, tag, node, |this| {
            for (at, child) in node.children().enumerate() {
                this.all(roles[at.min(roles.len() - 1)], [child]);
            }
        });
    }

    pub fn opaque(&mut self, node: Syntax<'c>) {
        self.with_children(Kind::Opaque, Tag::None, Role::Child, node);
    }

    pub fn operator(&self, node: Syntax) -> &'c str {
        node.field("operator")
            .map_or("", |operator| self.text_of(operator))
    }

    pub fn binary(&mut self, node: Syntax<'c>) {
        let tag = Tag::of_operator(self.operator(node));
        self.with_fields(
            Kind::Binary,
            tag,
            node,
            &[
                (Role::Child, "left"),
                (
                    if tag == Tag::Is {
                        Role::Type
                    } else {
                        Role::Child
                    },
                    "right",
                ),
            ],
        );
    }

    pub fn assignment(&mut self, node: Syntax<'c>) {
        self.with_fields(
            Kind::Assign,
            Tag::of_assignment(self.operator(node)),
            node,
            &[(Role::Value, "right"), (Role::Target, "left")],
        );
    }

    /// Lowers an operator with one operand. `++` and `--` become assignments.
    pub fn unary(&mut self, node: Syntax<'c>) {
        match node
            .parts()
            .map(Syntax::kind)
            .find(|part| !part.starts_with(char::is_alphabetic))
            .unwrap_or("not")
        {
            step @ ("++" | "--") => self.with_children(
                Kind::Assign,
                Tag::of_operator(&step[1..]),
                Role::Target,
                node,
            ),
            // A `!` after its operand asserts that the operand is not null.
            "!" | "!!" if !self.text_of(node).starts_with('!') => {
                self.with_children(Kind::Cast, Tag::Check, Role::Value, node)
            }
            operator => {
                self.with_children(Kind::Unary, Tag::of_prefix(operator), Role::Value, node)
            }
        }
    }

    pub fn conditional(&mut self, node: Syntax<'c>) {
        self.with_fields(
            Kind::If,
            Tag::None,
            node,
            &[
                (Role::Cond, "condition"),
                (Role::Then, "consequence"),
                (Role::Else, "alternative"),
            ],
        );
    }

    /// Lowers `while`, `do` and the three-part `for`, which the grammars of the C family name
    /// alike.
    pub fn c_loop(&mut self, node: Syntax<'c>) {
        let body = (Role::Body, "body");
        let test = (Role::Cond, "condition");
        let [short, long, php] =
            ["init", "initializer", "initialize"].map(|field| (Role::Init, field));
        match node.kind() {
            "do_statement" => self.with_fields(Kind::Loop, Tag::DoWhile, node, &[body, test]),
            _ => self.with_fields(
                Kind::Loop,
                Tag::None,
                node,
                &[short, long, php, test, (Role::Step, "update"), body],
            ),
        }
    }

    /// Adds `receiver.name`, or a bare `name` if there is no receiver.
    pub fn member(&mut self, tag: Tag, receiver: Option<Syntax<'c>>, name: impl Into<Span>) {
        let name = name.into();
        let Some(receiver) = receiver else {
            return self.leaf(Kind::Name, name);
        };
        self.tagged(
            Kind::Member,
            tag,
            Span::new(receiver.span().start.min(name.start), name.end),
            |this| {
                this.all(Role::Receiver, [receiver]);
                this.leaf_as(Role::Name, Kind::Key, name);
            },
        );
    }

    /// Returns the spans of the names in `a.b`, `a::b` or `a\b`. A path from the root starts with
    /// an empty span.
    pub fn segments(&self, span: impl Into<Span>) -> Vec<Span> {
        let span = span.into();
        let text = self.text_of(span);
        let mut start = span.start;
        let parts = text.split(['.', ':', '\\']).map(|part| {
            let from = start + (part.len() - part.trim_start().len()) as u32;
            let name = part.trim();
            start += part.len() as u32 + 1;
            Span::new(from, from + name.len() as u32)
        });
        parts
            .enumerate()
            .filter(|(at, name)| *at == 0 || name.start < name.end)
            .map(|(_, name)| name)
            .collect()
    }

    /// Adds a path from its text, which must consist of plain names.
    pub fn path(&mut self, span: impl Into<Span>) {
        let names = self.segments(span);
        self.chain(&names);
    }

    fn chain(&mut self, names: &[Span]) {
        match names {
            [only] => self.leaf(Kind::Name, *only),
            [first, .., last] => self.tagged(
                Kind::Member,
                Tag::Path,
                Span::new(first.start, last.end),
                |this| {
                    this.role(Role::Receiver, |this| this.chain(&names[..names.len() - 1]));
                    this.leaf_as(Role::Name, Kind::Key, *last);
                },
            ),
            [] => {}
        }
    }

    /// Calls `name`, and wraps what it adds in an `Apply` if there are type arguments.
    pub fn with_type_args(
        &mut self,
        span: impl Into<Span>,
        arguments: Option<Syntax<'c>>,
        name: impl FnOnce(&mut Self),
    ) {
        let Some(list) = arguments else {
            return name(self);
        };
        self.tagged(Kind::Type, Tag::Apply, span, |this| {
            this.role(Role::Callee, name);
            this.all(Role::TypeArg, list.children());
        });
    }

    /// Adds an import of the path `names`. A glob imports everything in it. Otherwise the path
    /// itself is imported, as `alias` or under its last name.
    pub fn import(
        &mut self,
        span: impl Into<Span>,
        names: &[Span],
        is_glob: bool,
        alias: Option<Span>,
    ) {
        let span = span.into();
        self.node(Kind::Import, span, |this| {
            this.flag(this.context.flags() & Flags::STATIC);
            this.leaves(
                Role::Source,
                Kind::Key,
                names.iter().copied().filter(|name| name.start < name.end),
            );
            this.tagged(
                Kind::ImportItem,
                if is_glob { Tag::Glob } else { Tag::Whole },
                span,
                |this| {
                    if !is_glob {
                        this.leaves(Role::Target, Kind::Key, alias.or(names.last().copied()));
                    }
                },
            );
        });
    }

    /// Adds the body of a type or a function. `members` adds its contents, in the given context.
    pub fn body(
        &mut self,
        span: impl Into<Span>,
        context: Context,
        members: impl FnOnce(&mut Self),
    ) {
        self.role(Role::Body, |this| {
            this.node(Kind::Block, span, |this| this.in_context(context, members))
        });
    }

    /// Runs `lower` in another context, and then restores the present one.
    pub fn in_context(&mut self, context: Context, lower: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.context, context);
        lower(self);
        self.context = outer;
    }

    /// Returns the span of a declaration without the annotations that it starts with.
    pub fn undecorated(&self, node: Syntax, decorators: impl Iterator<Item = Syntax<'c>>) -> Span {
        decorators.fold(node.span(), |span, decorator| {
            let rest = self
                .text_of(Span::new(decorator.span().end, span.end))
                .trim_start();
            if decorator.span().start <= span.start {
                Span::new(span.end - rest.len() as u32, span.end)
            } else {
                span
            }
        })
    }

    /// Adds an annotation or an attribute. With arguments it becomes a call of its type.
    pub fn decorator(
        &mut self,
        node: Syntax<'c>,
        name: Option<Syntax<'c>>,
        arguments: Option<Syntax<'c>>,
    ) {
        self.node(Kind::Decorator, node, |this| match arguments {
            None => this.all(Role::Value, name),
            Some(list) => this.role(Role::Value, |this| {
                this.node(Kind::Call, node, |this| {
                    this.all(Role::Callee, name);
                    this.all(Role::Arg, list.children());
                });
            }),
        });
    }

    /// Adds a parameter that is only a name.
    pub fn bare_parameter(&mut self, name: impl Into<Span>) {
        let name = name.into();
        self.role(Role::Param, |this| {
            this.node(Kind::Param, name, |this| {
                this.leaf_as(Role::Target, Kind::Binding, name)
            })
        });
    }

    /// Lowers statements of which the last is the block's value.
    pub fn statements_with_value(&mut self, statements: impl Iterator<Item = Syntax<'c>>) {
        let mut statements = statements.peekable();
        while let Some(statement) = statements.next() {
            let role = if statements.peek().is_some() {
                Role::Child
            } else {
                Role::Value
            };
            self.all(role, [statement]);
        }
    }
}
