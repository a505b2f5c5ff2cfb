//! Ruby, through tree-sitter. Every message is a call, and an instance variable is a member of
//! `self`.

use super::builder::{Builder, Lower};
use super::front::{self, Front, start_of};
use super::sitter::{self, Syntax};
use crate::Role::{
    Arg, Base, Body, Callee, Child, Cond, Else, Name, Param, Receiver, Target, Then, Type, Value,
};
use crate::{Flags, Kind, Role, Span, Tag};

/// `code` is `text`, or else the Ruby in it with all else blanked.
pub(crate) fn lower(text: &str, code: &str) -> Builder {
    let parse = |code: &str| sitter::parse(code, tree_sitter_ruby::LANGUAGE.into());
    // The grammar lacks the anonymous `&` at the end of a line.
    front::file(
        text,
        sitter::or_else(parse(code), || parse(&code.replace(" &\n", " _\n"))),
        rules,
    )
}

fn rules<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    if !(declaration(f, node) || control(f, node) || expression(f, node)) {
        match node.kind() {
            "program" => f.giving(Flags::PUBLIC, |f| f.children(node)),
            "ERROR" | "argument_list" | "superclass" | "pattern" | "in" | "interpolation"
            | "exceptions" | "heredoc_body" => f.children(node),
            "alias" | "undef" | "empty_statement" | "heredoc_content" | "heredoc_end"
            | "uninterpreted" => {}
            _ => f.opaque(node),
        }
    }
}

/// The name of a call that has no receiver.
fn command<'c>(f: &Front<'c>, node: Syntax<'c>) -> &'c str {
    match (node.kind(), node.field("receiver"), node.field("method")) {
        ("call", None, Some(name)) => f.written(name),
        ("identifier", ..) => f.written(node),
        _ => "",
    }
}

fn arguments(call: Syntax) -> impl Iterator<Item = Syntax> + Clone {
    call.field("arguments")
        .into_iter()
        .flat_map(Syntax::children)
}

fn is_mixin<'c>(f: &Front<'c>, node: Syntax<'c>) -> bool {
    ["include", "prepend", "extend"].contains(&command(f, node))
        && arguments(node).all(|it| matches!(it.kind(), "constant" | "scope_resolution"))
}

fn declaration<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    let name = node.field("name");
    // The body starts after the last part of the header.
    let header = ["superclass", "parameters", "name"]
        .into_iter()
        .find_map(|it| node.field(it));
    let rest = Span::new(header.unwrap_or(node).span().end, node.span().end);
    match node.kind() {
        "class" | "module" => {
            f.tagged(
                Kind::Class,
                if node.kind() == "module" {
                    Tag::Interface
                } else {
                    Tag::None
                },
                node,
                |f| {
                    f.flag(Flags::PUBLIC);
                    f.words(Name, Kind::Key, name);
                    f.all(Role::TypeArg, name.and_then(|it| it.field("scope")));
                    f.field(Base, node, "superclass");
                    f.body(rest, Flags::PUBLIC, |f| members(f, node));
                    // A mixin is looked up from inside the body.
                    let mixins = node
                        .fields("body")
                        .flat_map(Syntax::children)
                        .filter(|it| is_mixin(f, *it));
                    f.all(Base, mixins.flat_map(arguments).collect::<Vec<_>>());
                },
            )
        }
        "singleton_class" => f.giving(Flags::PUBLIC | Flags::STATIC, |f| members(f, node)),
        "method" | "singleton_method" => {
            let is_initializer = name.is_some_and(|it| f.written(it) == "initialize");
            f.tagged(
                Kind::Function,
                if is_initializer {
                    Tag::Constructor
                } else {
                    Tag::None
                },
                node,
                |f| {
                    f.flag(
                        f.given
                            | (Flags::PUBLIC | Flags::STATIC)
                                .when(node.kind() == "singleton_method"),
                    );
                    f.words(Name, Kind::Key, name);
                    parameters(f, node);
                    let outer = std::mem::replace(&mut f.pending, name.into_iter().collect());
                    f.body(rest, Flags::PUBLIC, |f| f.all(Value, node.field("body")));
                    f.pending = outer;
                },
            );
        }
        "call" => return directive(f, node),
        _ => return false,
    }
    true
}

fn members<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    for member in node.fields("body").flat_map(Syntax::children) {
        match (member.kind(), command(f, member)) {
            ("identifier", "private") => f.given -= Flags::PUBLIC,
            ("identifier", "public" | "protected") => f.given |= Flags::PUBLIC,
            _ if is_mixin(f, member) => {}
            _ => f.lower(member),
        }
    }
}

/// Lowers a call that declares or loads something, and says whether it was one.
fn directive<'c>(f: &mut Front<'c>, call: Syntax<'c>) -> bool {
    let first = arguments(call).next();
    match (command(f, call), first.map_or("", Syntax::kind)) {
        (name @ ("require" | "require_relative"), "string") => {
            let tag = if name == "require" {
                Tag::None
            } else {
                Tag::Module
            };
            f.tagged(Kind::Import, tag, call, |f| f.all(Role::Source, first));
        }
        (
            name
            @ ("private" | "protected" | "public" | "private_class_method" | "module_function"),
            "method" | "singleton_method",
        ) => {
            f.giving(
                f.given - Flags::PUBLIC.when(name.starts_with("private")),
                |f| f.all(Child, first),
            );
        }
        ("attr_reader" | "attr_accessor", "simple_symbol") => arguments(call).for_each(|symbol| {
            f.node(Kind::Field, call, |f| {
                f.flag(f.given);
                f.leaf_as(
                    Name,
                    Kind::Key,
                    Span::new(symbol.span().start + 1, symbol.span().end),
                );
            });
        }),
        ("class_methods", "") => f.giving(Flags::PUBLIC | Flags::STATIC, |f| {
            call.fields("block").for_each(|block| members(f, block))
        }),
        _ => return false,
    }
    true
}

fn parameters<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    f.each(
        Param,
        node.fields("parameters").flat_map(Syntax::children),
        |f, it| {
            f.tagged(
                Kind::Param,
                if it.kind().contains("splat") {
                    Tag::Variadic
                } else {
                    Tag::None
                },
                it,
                |f| {
                    f.field(Value, it, "value");
                    f.each(Target, Some(it.field("name").unwrap_or(it)), target);
                },
            );
        },
    );
}

/// What is assigned to.
fn target<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    match node.kind() {
        "identifier" => f.leaf(Kind::Binding, node),
        "constant" => f.leaf(Kind::Key, node),
        "left_assignment_list" | "destructured_parameter" | "destructured_left_assignment" => {
            f.node(Kind::List, node, |f| f.each(Child, node.children(), target));
        }
        "rest_assignment" | "exception_variable" => node.children().for_each(|it| target(f, it)),
        "call" => f.member(
            Tag::None,
            node.field("receiver"),
            node.field("method").unwrap_or(node),
        ),
        _ => f.lower(node),
    }
}

/// Statements, with the clauses that rescue them.
fn sequence<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    let plain = node
        .children()
        .filter(|it| !matches!(it.kind(), "rescue" | "else" | "ensure"));
    if node.child("rescue").or(node.child("ensure")).is_none() {
        return f.node(Kind::Block, node, |f| f.valued(plain));
    }
    f.node(Kind::Try, node, |f| {
        f.role(Body, |f| f.node(Kind::Block, node, |f| f.valued(plain)));
        f.all(Child, node.of_kind("rescue"));
        f.all(Else, node.child("else"));
        f.all(Role::Finally, node.child("ensure"));
    });
}

fn control<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    match node.kind() {
        "body_statement"
        | "block_body"
        | "begin"
        | "then"
        | "else"
        | "ensure"
        | "do"
        | "parenthesized_statements" => sequence(f, node),
        "if" | "elsif" | "conditional" => f.conditional(node),
        "if_modifier" => f.shape(
            Kind::If,
            Tag::None,
            node,
            &[(Cond, "condition"), (Then, "body")],
        ),
        "unless" | "unless_modifier" | "until" | "until_modifier" => {
            let (kind, role) = if node.kind().starts_with("unless") {
                (Kind::If, Then)
            } else {
                (Kind::Loop, Body)
            };
            f.node(kind, node, |f| {
                f.each(Cond, node.field("condition"), |f, test| {
                    f.tagged(Kind::Unary, Tag::Not, test, |f| f.all(Value, [test]))
                });
                f.all(role, node.field("consequence").or(node.field("body")));
                f.field(Else, node, "alternative");
            });
        }
        "while" | "while_modifier" => f.shape(
            Kind::Loop,
            Tag::None,
            node,
            &[(Cond, "condition"), (Body, "body")],
        ),
        "for" => f.tagged(Kind::Loop, Tag::Each, node, |f| {
            f.field(Value, node, "value");
            f.each(Target, node.field("pattern"), target);
            f.field(Body, node, "body");
        }),
        "case" | "case_match" => f.tagged(Kind::Switch, Tag::Match, node, |f| {
            f.field(Value, node, "value");
            f.all(Child, node.of_kind("when").chain(node.of_kind("in_clause")));
            for rest in node.of_kind("else") {
                f.node(Kind::Case, rest, |f| {
                    f.flag(Flags::DEFAULT);
                    f.all(Body, [rest]);
                });
            }
        }),
        "when" => f.shape(
            Kind::Case,
            Tag::None,
            node,
            &[(Value, "pattern"), (Body, "body")],
        ),
        "in_clause" => f.node(Kind::Case, node, |f| {
            for part in node.fields("pattern").flat_map(Syntax::walk) {
                match part.kind() {
                    "identifier" | "hash_key_symbol" => f.role(Target, |f| {
                        f.node(Kind::Pair, part, |f| f.leaf(Kind::Binding, part))
                    }),
                    "constant" => f.all(Value, [part]),
                    _ => {}
                }
            }
            f.field(Cond, node, "guard");
            f.field(Body, node, "body");
        }),
        "rescue" => f.node(Kind::Catch, node, |f| {
            f.field(Type, node, "exceptions");
            f.each(Target, node.field("variable"), target);
            f.field(Body, node, "body");
        }),
        "rescue_modifier" => f.node(Kind::Try, node, |f| {
            f.field(Body, node, "body");
            f.shape(Kind::Catch, Tag::None, node, &[(Body, "handler")]);
        }),
        "return" => f.holding(Kind::Return, Tag::None, Value, node),
        "break" => f.holding(Kind::Break, Tag::None, Value, node),
        "next" => f.holding(Kind::Continue, Tag::None, Value, node),
        "yield" => f.holding(Kind::Yield, Tag::None, Value, node),
        "call" if command(f, node) == "raise" => {
            f.shape(Kind::Throw, Tag::None, node, &[(Value, "arguments")])
        }
        _ => return false,
    }
    true
}

fn expression<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    match node.kind() {
        "identifier" | "constant" => f.leaf(Kind::Name, node),
        "scope_resolution" if node.field("scope").is_none() => f.path(node),
        "scope_resolution" => f.member(
            Tag::Path,
            node.field("scope"),
            node.field("name").unwrap_or(node),
        ),
        "self" => f.leaf(Kind::This, node),
        "instance_variable" | "class_variable" => {
            own_member(f, Kind::This, node.span(), node.span())
        }
        "integer" | "float" => f.leaf(Kind::Number, node),
        "true" | "false" => f.leaf(Kind::Bool, node),
        "nil" => f.leaf(Kind::Null, node),
        "simple_symbol" | "hash_key_symbol" => f.leaf(Kind::Key, node),
        "string_content" | "escape_sequence" | "bare_string" | "bare_symbol" => {
            f.leaf(Kind::Text, node)
        }
        "string" if node.child("interpolation").is_none() => f.leaf(Kind::Str, node),
        "string" | "chained_string" | "heredoc_beginning" => {
            f.holding(Kind::Template, Tag::None, Child, node)
        }
        "array" | "string_array" | "symbol_array" => f.holding(Kind::List, Tag::None, Child, node),
        "right_assignment_list" => f.holding(Kind::List, Tag::Tuple, Child, node),
        "hash" => f.holding(Kind::Map, Tag::None, Child, node),
        // `name:` alone stands for `name: name`.
        "pair" if node.field("value").is_none() => f.node(Kind::Pair, node, |f| {
            f.field(Name, node, "key");
            f.words(Value, Kind::Name, node.field("key"));
        }),
        "pair" => f.shape(
            Kind::Pair,
            Tag::None,
            node,
            &[(Name, "key"), (Value, "value")],
        ),
        "splat_argument" | "hash_splat_argument" => f.holding(Kind::Spread, Tag::None, Value, node),
        "element_reference" => f.in_roles(Kind::Index, Tag::None, node, &[Receiver, Value]),
        "call" | "super" => f.node(Kind::Call, node, |f| {
            f.role(Callee, |f| {
                match (
                    node.field("method").unwrap_or(node),
                    f.pending.last().copied(),
                ) {
                    (name, Some(around)) if name.kind() == "super" => {
                        own_member(f, Kind::Super, name.span(), around.span())
                    }
                    (name, _) if name.span() == node.span() => {
                        f.all(Callee, node.field("receiver"))
                    }
                    (name, _) => f.member(Tag::None, node.field("receiver"), name),
                }
            });
            f.field(Arg, node, "arguments");
            f.field(Arg, node, "block");
        }),
        "block" | "do_block" | "lambda" => f.node(Kind::Lambda, node, |f| {
            parameters(f, node);
            let block = node
                .field("body")
                .filter(|_| node.kind() == "lambda")
                .unwrap_or(node);
            let implicit = block
                .walk()
                .take(200)
                .find(|it| it.kind() == "identifier" && ["it", "_1"].contains(&f.written(*it)));
            if let Some(it) = implicit
                .filter(|_| node.field("parameters").is_none() && block.span().range().len() < 400)
            {
                f.bare_parameter(it);
            }
            f.field(Body, block, "body");
        }),
        "assignment" | "operator_assignment" => {
            let left = node.field("left");
            let declares = left.is_some_and(|it| {
                matches!(
                    it.kind(),
                    "identifier" | "constant" | "left_assignment_list"
                )
            });
            let (kind, tag) = match Tag::of_assignment(f.operator(node)) {
                Tag::None | Tag::Or if declares => (Kind::Var, Tag::Hoisted),
                tag => (Kind::Assign, tag),
            };
            f.tagged(kind, tag, node, |f| {
                f.flag(
                    (Flags::PUBLIC | Flags::CONST | Flags::STATIC)
                        .when(left.is_some_and(|it| it.kind() == "constant")),
                );
                f.field(Value, node, "right");
                if kind == Kind::Assign && declares {
                    f.all(Target, left)
                } else {
                    f.each(Target, left, target)
                }
            });
        }
        "binary" => f.binary(node),
        "unary" => f.tagged(Kind::Unary, Tag::of_prefix(f.operator(node)), node, |f| {
            f.field(Value, node, "operand")
        }),
        _ => return false,
    }
    true
}

/// The member `name` of `self` or of its ancestors, where no receiver is written.
fn own_member(f: &mut Front, receiver: Kind, span: Span, name: Span) {
    f.node(Kind::Member, span, |f| {
        f.leaf_as(Receiver, receiver, start_of(span));
        f.leaf_as(Name, Kind::Key, name);
    });
}
