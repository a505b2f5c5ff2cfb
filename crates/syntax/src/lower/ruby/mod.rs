//! Lowers Ruby through tree-sitter. Every message becomes a call, and an instance variable a member
//! of `self`.

mod declarations;

use self::declarations::{declaration, parameters};
use super::builder::{Builder, Lower};
use super::front::{self, Context, Front, start_of};
use super::sitter::{self, Syntax};
use crate::Role::{
    Arg, Body, Callee, Child, Cond, Else, Name, Receiver, Target, Then, Type, Value,
};
use crate::{Flags, Kind, Role, Span, Tag};

/// The implicit parameters `it` and `_1` are looked for only in a block of fewer bytes than this,
/// and only in its first nodes. In a long block, `it` is more likely RSpec's method.
const MAX_IMPLICIT_BLOCK: usize = 400;
const MAX_IMPLICIT_SEARCH: usize = 200;

/// Lowers `code`, which is either `text` or a copy of it with everything but the Ruby blanked out.
pub(crate) fn lower(text: &str, code: &str) -> Builder {
    let parse = |code: &str| sitter::parse(code, tree_sitter_ruby::LANGUAGE.into());
    // The grammar cannot parse an anonymous `&` at the end of a line.
    front::file(
        text,
        sitter::or_else(parse(code), || parse(&code.replace(" &\n", " _\n"))),
        rules,
    )
}

fn rules<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    if !(declaration(f, node) || control(f, node) || expression(f, node)) {
        match node.kind() {
            "program" => f.in_context(Context::PUBLIC, |f| f.children(node)),
            "ERROR" | "argument_list" | "superclass" | "pattern" | "in" | "interpolation"
            | "exceptions" | "heredoc_body" => f.children(node),
            "alias" | "undef" | "empty_statement" | "heredoc_content" | "heredoc_end"
            | "uninterpreted" => {}
            _ => f.opaque(node),
        }
    }
}

/// Returns the name of a call that has no receiver, or else an empty string.
fn command<'c>(f: &Front<'c>, node: Syntax<'c>) -> &'c str {
    match (node.kind(), node.field("receiver"), node.field("method")) {
        ("call", None, Some(name)) => f.text_of(name),
        ("identifier", ..) => f.text_of(node),
        _ => "",
    }
}

/// Lowers the target of an assignment.
fn target<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    match node.kind() {
        "identifier" => f.leaf(Kind::Binding, node),
        "constant" => f.leaf(Kind::Key, node),
        "left_assignment_list" | "destructured_parameter" | "destructured_left_assignment" => {
            f.node(Kind::List, node, |f| f.each(Child, node.children(), target));
        }
        "rest_assignment" | "exception_variable" => {
            for child in node.children() {
                target(f, child);
            }
        }
        "call" => f.member(
            Tag::None,
            node.field("receiver"),
            node.field("method").unwrap_or(node),
        ),
        _ => f.lower(node),
    }
}

/// Lowers a sequence of statements, with any `rescue` and `ensure` clauses.
fn sequence<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    let plain = node
        .children()
        .filter(|child| !matches!(child.kind(), "rescue" | "else" | "ensure"));
    if node.child("rescue").or(node.child("ensure")).is_none() {
        return f.node(Kind::Block, node, |f| f.statements_with_value(plain));
    }
    f.node(Kind::Try, node, |f| {
        f.role(Body, |f| {
            f.node(Kind::Block, node, |f| f.statements_with_value(plain))
        });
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
        "if_modifier" => f.with_fields(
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
        "while" | "while_modifier" => f.with_fields(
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
        "when" => f.with_fields(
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
            f.with_fields(Kind::Catch, Tag::None, node, &[(Body, "handler")]);
        }),
        "return" => f.with_children(Kind::Return, Tag::None, Value, node),
        "break" => f.with_children(Kind::Break, Tag::None, Value, node),
        "next" => f.with_children(Kind::Continue, Tag::None, Value, node),
        "yield" => f.with_children(Kind::Yield, Tag::None, Value, node),
        "call" if command(f, node) == "raise" => {
            f.with_fields(Kind::Throw, Tag::None, node, &[(Value, "arguments")])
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
            f.with_children(Kind::Template, Tag::None, Child, node)
        }
        "array" | "string_array" | "symbol_array" => {
            f.with_children(Kind::List, Tag::None, Child, node)
        }
        "right_assignment_list" => f.with_children(Kind::List, Tag::Tuple, Child, node),
        "hash" => f.with_children(Kind::Map, Tag::None, Child, node),
        // `name:` alone stands for `name: name`.
        "pair" if node.field("value").is_none() => f.node(Kind::Pair, node, |f| {
            f.field(Name, node, "key");
            f.leaves(Value, Kind::Name, node.field("key"));
        }),
        "pair" => f.with_fields(
            Kind::Pair,
            Tag::None,
            node,
            &[(Name, "key"), (Value, "value")],
        ),
        "splat_argument" | "hash_splat_argument" => {
            f.with_children(Kind::Spread, Tag::None, Value, node)
        }
        "element_reference" => f.with_roles(Kind::Index, Tag::None, node, &[Receiver, Value]),
        "call" | "super" => f.node(Kind::Call, node, |f| {
            f.role(Callee, |f| {
                match (
                    node.field("method").unwrap_or(node),
                    f.pending.last().copied(),
                ) {
                    (name, Some(around)) if name.kind() == "super" => {
                        own_member(f, Kind::Super, name.span(), around.span())
                    }
                    // `function.()` has no method, and calls its receiver.
                    _ if node.field("method").is_none() => f.all(Callee, node.field("receiver")),
                    (name, _) => f.member(Tag::None, node.field("receiver"), name),
                }
            });
            f.field(Arg, node, "arguments");
            f.field(Arg, node, "block");
        }),
        "block" | "do_block" | "lambda" => f.node(Kind::Lambda, node, |f| {
            parameters(f, node);
            // The body of `-> { ... }` is itself a block.
            let block = match node.kind() {
                "lambda" => node.field("body").unwrap_or(node),
                _ => node,
            };
            if node.field("parameters").is_none() && block.span().range().len() < MAX_IMPLICIT_BLOCK
            {
                let is_implicit = |name: &Syntax| {
                    name.kind() == "identifier" && ["it", "_1"].contains(&f.text_of(*name))
                };
                if let Some(name) = block.walk().take(MAX_IMPLICIT_SEARCH).find(is_implicit) {
                    f.bare_parameter(name);
                }
            }
            f.field(Body, block, "body");
        }),
        "assignment" | "operator_assignment" => {
            let left = node.field("left");
            let declares = left.is_some_and(|left| {
                matches!(
                    left.kind(),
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
                        .when(left.is_some_and(|left| left.kind() == "constant")),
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

/// Adds the member `name` of `self` or of `super`, where the source has no explicit receiver.
fn own_member(f: &mut Front, receiver: Kind, span: Span, name: Span) {
    f.node(Kind::Member, span, |f| {
        f.leaf_as(Receiver, receiver, start_of(span));
        f.leaf_as(Name, Kind::Key, name);
    });
}
