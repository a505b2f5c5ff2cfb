//! What the front ends over tree-sitter grammars share. Each supplies its [`Rules`].

use super::builder::{Builder, Lower};
use super::sitter::{self, Syntax};
use crate::{Flags, Kind, Role, Span, Tag};

/// Lowers one node of a grammar's tree.
pub(super) type Rules = for<'c> fn(&mut Front<'c>, Syntax<'c>);

pub(super) struct Front<'c> {
    builder: Builder,
    pub text: &'c str,
    rules: Rules,
    /// Flags for the declarations that are lowered now, from what stands around or before them.
    pub given: Flags,
    /// Nodes that a node below needs: the receiver of `?.`, the value of a pattern, the method
    /// around `super`.
    pub pending: Vec<Syntax<'c>>,
}

impl Lower for Front<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

/// Lowers a whole file, whose offsets in `tree` are those of `text`.
pub(super) fn file(text: &str, tree: Option<tree_sitter::Tree>, rules: Rules) -> Builder {
    piece(Builder::default(), text, tree, rules, |f, root| {
        f.node(Kind::File, Span::new(0, f.text.len() as u32), |f| {
            f.lower(root)
        })
    })
}

/// Adds to `builder` what `add` makes of the root of `tree`.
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
            given: Flags::empty(),
            pending: Vec::new(),
        };
        add(&mut front, root);
        front.builder
    })
}

/// The span of no text at the start of `span`.
pub(super) fn start_of(span: impl Into<Span>) -> Span {
    let start = span.into().start;
    Span::new(start, start)
}

impl<'c> Front<'c> {
    pub fn lower(&mut self, node: Syntax<'c>) {
        (self.rules)(self, node);
    }

    pub fn written(&self, span: impl Into<Span>) -> &'c str {
        span.into().of(self.text)
    }

    pub fn children(&mut self, node: Syntax<'c>) {
        for child in node.children() {
            self.lower(child);
        }
    }

    /// Lowers each of `nodes` under `role`.
    pub fn all(&mut self, role: Role, nodes: impl IntoIterator<Item = Syntax<'c>>) {
        self.each(role, nodes, Self::lower);
    }

    pub fn field(&mut self, role: Role, node: Syntax<'c>, field: &'static str) {
        self.all(role, node.fields(field));
    }

    /// Adds each of `nodes` as a leaf.
    pub fn words(
        &mut self,
        role: Role,
        kind: Kind,
        nodes: impl IntoIterator<Item = impl Into<Span>>,
    ) {
        self.each(role, nodes, |this, node| this.leaf(kind, node));
    }

    /// A node whose children are the fields of `node`, each under its role.
    pub fn shape(
        &mut self,
        kind: Kind,
        tag: Tag,
        node: Syntax<'c>,
        fields: &[(Role, &'static str)],
    ) {
        self.tagged(kind, tag, node, |this| {
            fields
                .iter()
                .for_each(|(role, field)| this.field(*role, node, field))
        });
    }

    /// A node whose children all have one role.
    pub fn holding(&mut self, kind: Kind, tag: Tag, role: Role, node: Syntax<'c>) {
        self.tagged(kind, tag, node, |this| this.all(role, node.children()));
    }

    /// A node whose children take `roles` in order. Any further ones take the last.
    pub fn in_roles(&mut self, kind: Kind, tag: Tag, node: Syntax<'c>, roles: &[Role]) {
        self.tagged(kind, tag, node, |this| {
            for (at, child) in node.children().enumerate() {
                this.all(roles[at.min(roles.len() - 1)], [child]);
            }
        });
    }

    pub fn opaque(&mut self, node: Syntax<'c>) {
        self.holding(Kind::Opaque, Tag::None, Role::Child, node);
    }

    pub fn operator(&self, node: Syntax) -> &'c str {
        node.field("operator").map_or("", |it| self.written(it))
    }

    pub fn binary(&mut self, node: Syntax<'c>) {
        let tag = Tag::of_operator(self.operator(node));
        self.shape(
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
        self.shape(
            Kind::Assign,
            Tag::of_assignment(self.operator(node)),
            node,
            &[(Role::Value, "right"), (Role::Target, "left")],
        );
    }

    /// An operator with one operand. `++` and `--` assign to it.
    pub fn unary(&mut self, node: Syntax<'c>) {
        match node
            .parts()
            .map(Syntax::kind)
            .find(|part| !part.starts_with(char::is_alphabetic))
            .unwrap_or("not")
        {
            step @ ("++" | "--") => self.holding(
                Kind::Assign,
                Tag::of_operator(&step[1..]),
                Role::Target,
                node,
            ),
            // After its operand, `!` says that it is not null.
            "!" | "!!" if !self.written(node).starts_with('!') => {
                self.holding(Kind::Cast, Tag::Check, Role::Value, node)
            }
            operator => self.holding(Kind::Unary, Tag::of_prefix(operator), Role::Value, node),
        }
    }

    pub fn conditional(&mut self, node: Syntax<'c>) {
        self.shape(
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

    /// `while`, `do` or the `for` of three parts, which the grammars of C's family name alike.
    pub fn c_loop(&mut self, node: Syntax<'c>) {
        let body = (Role::Body, "body");
        let test = (Role::Cond, "condition");
        let [short, long, php] =
            ["init", "initializer", "initialize"].map(|field| (Role::Init, field));
        match node.kind() {
            "do_statement" => self.shape(Kind::Loop, Tag::DoWhile, node, &[body, test]),
            _ => self.shape(
                Kind::Loop,
                Tag::None,
                node,
                &[short, long, php, test, (Role::Step, "update"), body],
            ),
        }
    }

    /// `receiver.name`, or a bare `name` if there is no receiver.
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

    /// The spans of the names in `a.b`, `a::b` or `a\b`. A path from the root starts with an empty
    /// one.
    pub fn segments(&self, span: impl Into<Span>) -> Vec<Span> {
        let span = span.into();
        let text = self.written(span);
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

    /// A path that is one token, or whose parts are plain names.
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

    /// What `name` adds, inside an `Apply` if there is a list of type arguments.
    pub fn applied(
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

    /// An import of the path that `names` make up: of all that it holds, or of itself under `alias`
    /// or its last name.
    pub fn import(
        &mut self,
        span: impl Into<Span>,
        names: &[Span],
        is_glob: bool,
        alias: Option<Span>,
    ) {
        let span = span.into();
        self.node(Kind::Import, span, |this| {
            this.flag(this.given & Flags::STATIC);
            this.words(
                Role::Source,
                Kind::Key,
                names.iter().copied().filter(|name| name.start < name.end),
            );
            this.tagged(
                Kind::ImportItem,
                if is_glob { Tag::Glob } else { Tag::Whole },
                span,
                |this| {
                    this.words(
                        Role::Target,
                        Kind::Key,
                        alias.or(names.last().copied()).filter(|_| !is_glob),
                    );
                },
            );
        });
    }

    /// The body of a type or a function, with what `members` adds under the flags that it gives
    /// them.
    pub fn body(&mut self, span: impl Into<Span>, given: Flags, members: impl FnOnce(&mut Self)) {
        self.role(Role::Body, |this| {
            this.node(Kind::Block, span, |this| this.giving(given, members))
        });
    }

    pub fn giving(&mut self, given: Flags, lower: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.given, given);
        lower(self);
        self.given = outer;
    }

    /// The span of a declaration without the annotations that it starts with.
    pub fn undecorated(&self, node: Syntax, decorators: impl Iterator<Item = Syntax<'c>>) -> Span {
        decorators.fold(node.span(), |span, decorator| {
            let rest = self
                .written(Span::new(decorator.span().end, span.end))
                .trim_start();
            if decorator.span().start <= span.start {
                Span::new(span.end - rest.len() as u32, span.end)
            } else {
                span
            }
        })
    }

    /// An annotation or an attribute: its type, called with its arguments if it has any.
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

    /// A parameter that is only a name.
    pub fn bare_parameter(&mut self, name: impl Into<Span>) {
        let name = name.into();
        self.role(Role::Param, |this| {
            this.node(Kind::Param, name, |this| {
                this.leaf_as(Role::Target, Kind::Binding, name)
            })
        });
    }

    /// Statements of which the last is the value.
    pub fn valued(&mut self, statements: impl Iterator<Item = Syntax<'c>>) {
        let mut statements = statements.peekable();
        while let Some(statement) = statements.next() {
            self.all(
                if statements.peek().is_some() {
                    Role::Child
                } else {
                    Role::Value
                },
                [statement],
            );
        }
    }
}
