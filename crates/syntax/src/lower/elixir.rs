//! Lowers Elixir through tree-sitter. To the grammar nearly everything is a call, so special forms
//! are recognised by their names.

use super::builder::{Builder, Lower};
use super::front::{self, Context, Front};
use super::sitter::{self, Syntax};
use crate::Role::{
    Arg, Body, Callee, Child, Cond, Else, Name, Param, Receiver, Target, Then, Type, Value,
};
use crate::{Flags, Kind, Role, Span, Tag};

pub(crate) fn lower(text: &str) -> Builder {
    front::file(
        text,
        sitter::parse(text, tree_sitter_elixir::LANGUAGE.into()),
        rules,
    )
}

fn arguments(call: Syntax) -> impl Iterator<Item = Syntax> + Clone {
    call.of_kind("arguments").flat_map(Syntax::children)
}

/// Finds the value of the keyword argument `name:`.
fn option<'c>(f: &Front<'c>, call: Syntax<'c>, name: &str) -> Option<Syntax<'c>> {
    let mut pairs = arguments(call)
        .filter(|argument| argument.kind() == "keywords")
        .flat_map(Syntax::children);
    pairs
        .find(|pair| {
            pair.field("key")
                .is_some_and(|key| f.text_of(key).trim_end().strip_suffix(':') == Some(name))
        })?
        .field("value")
}

/// Whether a pattern is being lowered, in which a name binds a variable.
fn is_pattern(f: &Front) -> bool {
    f.context.contains(Context::PATTERN)
}

fn pattern<'c>(f: &mut Front<'c>, role: Role, node: Option<Syntax<'c>>) {
    f.in_context(Context::PATTERN, |f| f.all(role, node));
}

fn rules<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    match node.kind() {
        "source" | "ERROR" | "arguments" | "interpolation" | "map_content" | "struct" => {
            f.children(node)
        }
        "identifier" if f.text_of(node) == "__MODULE__" => f.leaf(Kind::This, node),
        "identifier" => {
            let kind = if is_pattern(f) {
                Kind::Binding
            } else {
                Kind::Name
            };
            f.leaf(kind, node)
        }
        "alias" => f.path(node),
        "atom" | "keyword" => f.leaf(Kind::Key, node),
        "integer" | "float" | "char" => f.leaf(Kind::Number, node),
        "boolean" => f.leaf(Kind::Bool, node),
        "nil" => f.leaf(Kind::Null, node),
        "quoted_content" | "escape_sequence" => f.leaf(Kind::Text, node),
        "string" if node.child("interpolation").is_none() => f.leaf(Kind::Str, node),
        "sigil" if f.text_of(node).starts_with("~w") && node.child("interpolation").is_none() => {
            words(f, node)
        }
        "string" | "sigil" | "charlist" => f.with_children(Kind::Template, Tag::None, Child, node),
        "list" => f.with_children(Kind::List, Tag::None, Child, node),
        "tuple" => f.with_children(Kind::List, Tag::Tuple, Child, node),
        "map" if node.child("struct").is_some() => {
            f.with_roles(Kind::Record, Tag::None, node, &[Type, Child])
        }
        "map" | "keywords" => f.with_children(Kind::Map, Tag::None, Child, node),
        "pair" => f.with_fields(
            Kind::Pair,
            Tag::None,
            node,
            &[(Name, "key"), (Value, "value")],
        ),
        "access_call" => f.with_fields(
            Kind::Index,
            Tag::None,
            node,
            &[(Receiver, "target"), (Value, "key")],
        ),
        "dot" => match node.field("right") {
            Some(name) if name.kind() != "tuple" => f.member(Tag::None, node.field("left"), name),
            _ => f.opaque(node),
        },
        "block" | "body" | "else_block" | "after_block" => f.node(Kind::Block, node, |f| {
            f.statements_with_value(node.children())
        }),
        "do_block" => block(f, node),
        "rescue_block" | "catch_block" => f.with_children(Kind::Catch, Tag::None, Body, node),
        "stab_clause" => f.node(Kind::Case, node, |f| {
            let (left, guard) = unguarded(f, node.field("left"));
            pattern(f, Target, left);
            f.all(Cond, guard);
            f.field(Body, node, "right");
        }),
        "anonymous_function" => f.with_children(Kind::Lambda, Tag::None, Body, node),
        "call" => call(f, node, None),
        "binary_operator" => binary(f, node),
        "unary_operator" => unary(f, node),
        _ => f.opaque(node),
    }
}

/// Lowers `~w(one two)` as the list that it is.
fn words<'c>(f: &mut Front<'c>, sigil: Syntax<'c>) {
    f.node(Kind::List, sigil, |f| {
        for content in sigil.of_kind("quoted_content") {
            let mut start = content.span().start;
            for part in f.text_of(content).split_inclusive(char::is_whitespace) {
                let word = part.trim_end();
                if !word.is_empty() {
                    f.leaf(Kind::Text, Span::new(start, start + word.len() as u32));
                }
                start += part.len() as u32;
            }
        }
    });
}

/// Splits `head when guard` into its head and its guard.
fn unguarded<'c>(
    f: &Front<'c>,
    node: Option<Syntax<'c>>,
) -> (Option<Syntax<'c>>, Option<Syntax<'c>>) {
    match node {
        Some(node) if f.operator(node) == "when" => (node.field("left"), node.field("right")),
        _ => (node, None),
    }
}

fn block<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    let (clauses, plain): (Vec<_>, Vec<_>) = node
        .children()
        .partition(|child| child.kind().ends_with("_block"));
    if clauses.is_empty() {
        return f.node(Kind::Block, node, |f| {
            f.statements_with_value(plain.into_iter())
        });
    }
    f.node(Kind::Try, node, |f| {
        f.role(Body, |f| {
            f.node(Kind::Block, node, |f| {
                f.statements_with_value(plain.into_iter())
            })
        });
        for clause in clauses {
            let role = match clause.kind() {
                "after_block" => Role::Finally,
                "else_block" => Else,
                _ => Child,
            };
            f.all(role, [clause]);
        }
    });
}

fn binary<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    match (f.operator(node), node.field("right")) {
        ("|>", Some(next)) if matches!(next.kind(), "call" | "identifier") => {
            call(f, next, node.field("left"))
        }
        ("=" | "<-", _) if !is_pattern(f) => f.node(Kind::Var, node, |f| {
            f.field(Value, node, "right");
            pattern(f, Target, node.field("left"));
        }),
        _ if is_pattern(f) => f.opaque(node),
        _ => f.binary(node),
    }
}

fn unary<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    let operand = node.children().next().unwrap_or(node);
    match (
        f.operator(node),
        operand.field("target").map_or("", |name| f.text_of(name)),
    ) {
        ("@", "moduledoc" | "doc") => f.leaves(
            Role::Doc,
            Kind::Str,
            arguments(operand).filter(|argument| argument.kind() == "string"),
        ),
        // In a typespec, only the modules that it names matter.
        ("@", "spec" | "type" | "typep" | "opaque" | "callback" | "macrocallback") => {
            f.node(Kind::Type, node, |f| {
                f.all(Type, operand.walk().filter(|part| part.kind() == "alias"))
            });
        }
        ("@", _) => f.node(Kind::Opaque, node, |f| {
            f.in_context(Context::empty(), |f| f.all(Child, arguments(operand)))
        }),
        ("&", _) if f.operator(operand) == "/" => f.tagged(Kind::Unary, Tag::Ref, node, |f| {
            f.all(
                Value,
                operand
                    .field("left")
                    .map(|function| function.field("target").unwrap_or(function)),
            );
        }),
        ("&", _) if operand.kind() != "integer" => {
            f.with_children(Kind::Lambda, Tag::None, Body, node)
        }
        (operator, _) => f.in_context(Context::empty(), |f| {
            f.with_children(Kind::Unary, Tag::of_prefix(operator), Value, node)
        }),
    }
}

/// Lowers a call or a special form. `piped` is the first argument, if it comes from before a `|>`.
fn call<'c>(f: &mut Front<'c>, node: Syntax<'c>, piped: Option<Syntax<'c>>) {
    let target = node.field("target").unwrap_or(node);
    let first = piped.or(arguments(node).next());
    let body = node.child("do_block").or(option(f, node, "do"));
    let name = if target.kind() == "identifier" {
        f.text_of(target)
    } else {
        ""
    };
    match (name, body) {
        ("defmodule" | "defprotocol" | "defimpl", Some(body)) => module(f, node, body),
        (
            "def" | "defp" | "defmacro" | "defmacrop" | "defguard" | "defguardp" | "defdelegate",
            _,
        ) if first.is_some() => function(f, node, body),
        (verb @ ("alias" | "import" | "require"), _)
            if first.is_some_and(|module| {
                f.text_of(module)
                    .starts_with(|c: char| c.is_uppercase() || c == '_')
            }) =>
        {
            directive(f, node, first.unwrap_or(node), verb == "import");
        }
        ("use", _) if first.is_some_and(|module| module.kind() == "alias") => {
            f.node(Kind::Import, node, |f| {
                f.leaves(
                    Role::Source,
                    Kind::Key,
                    first.map(|module| f.segments(module)).unwrap_or_default(),
                );
                f.tagged(Kind::ImportItem, Tag::Macros, node, |_| {});
            });
            f.all(Child, arguments(node).skip(1));
        }
        ("quote", Some(_)) => f.node(Kind::Lambda, node, |f| {
            f.in_context(Context::STATIC, |f| f.all(Body, node.outside_fields()))
        }),
        ("case", Some(body)) => f.tagged(Kind::Switch, Tag::Match, node, |f| {
            f.all(Value, first);
            f.all(Child, body.children());
        }),
        ("cond", Some(body)) => f.tagged(Kind::Switch, Tag::Match, node, |f| {
            for clause in body.children() {
                f.with_fields(
                    Kind::Case,
                    Tag::None,
                    clause,
                    &[(Cond, "left"), (Body, "right")],
                );
            }
        }),
        (verb @ ("if" | "unless"), Some(body)) => f.node(Kind::If, node, |f| {
            let (then, otherwise) = if verb == "if" {
                (Then, Else)
            } else {
                (Else, Then)
            };
            f.all(Cond, first);
            match body.kind() {
                "do_block" => f.role(then, |f| {
                    f.node(Kind::Block, body, |f| {
                        f.statements_with_value(
                            body.children().filter(|child| child.kind() != "else_block"),
                        )
                    })
                }),
                _ => f.all(then, [body]),
            }
            f.all(
                otherwise,
                body.child("else_block").or(option(f, node, "else")),
            );
        }),
        ("for", Some(body))
            if arguments(node).count() == 1
                && body.kind() == "do_block"
                && first.is_some_and(|generator| f.operator(generator) == "<-") =>
        {
            f.tagged(Kind::Loop, Tag::Each, node, |f| {
                f.all(Value, first.and_then(|generator| generator.field("right")));
                pattern(
                    f,
                    Target,
                    first.and_then(|generator| generator.field("left")),
                );
                f.all(Body, [body]);
            })
        }
        ("with" | "for" | "try" | "receive", Some(_)) => f.node(Kind::Block, node, |f| {
            f.all(Child, piped.into_iter().chain(node.outside_fields()))
        }),
        ("raise" | "throw", _) => f.node(Kind::Throw, node, |f| {
            f.all(Value, piped.into_iter().chain(node.outside_fields()))
        }),
        // `map.field` reads a field, whereas `Module.function` is a call even without parentheses.
        _ if piped.is_none()
            && node.outside_fields().next().is_none()
            && !f.text_of(target).starts_with(char::is_uppercase) =>
        {
            f.lower(target)
        }
        _ => f.node(Kind::Call, node, |f| {
            f.in_context(Context::empty(), |f| f.all(Callee, [target]));
            f.all(Arg, piped.into_iter().chain(node.outside_fields()));
        }),
    }
}

fn module<'c>(f: &mut Front<'c>, node: Syntax<'c>, body: Syntax<'c>) {
    let verb = node
        .field("target")
        .map_or("", |keyword| f.text_of(keyword));
    let name = arguments(node).next();
    f.node(Kind::Class, node, |f| {
        f.flag(Flags::PUBLIC);
        match verb {
            "defimpl" => f.all(
                Role::TypeArg,
                name.into_iter().chain(option(f, node, "for")),
            ),
            _ => f.leaves(Name, Kind::Key, name),
        }
        f.body(body, Context::empty(), |f| f.children(body));
        // A behaviour's callbacks, and a protocol's functions, are implemented here.
        let attributes = body
            .children()
            .filter_map(|statement| statement.field("operand"));
        let behaviours = attributes.filter(|attribute| {
            attribute
                .field("target")
                .is_some_and(|name| f.text_of(name) == "behaviour")
        });
        f.all(
            Role::TypeArg,
            behaviours.flat_map(arguments).collect::<Vec<_>>(),
        );
    });
}

fn function<'c>(f: &mut Front<'c>, node: Syntax<'c>, body: Option<Syntax<'c>>) {
    let (head, guard) = unguarded(f, arguments(node).next());
    let Some(head) = head else { return };
    let name =
        Some(head.field("target").unwrap_or(head)).filter(|name| name.kind() == "identifier");
    f.node(Kind::Function, node, |f| {
        f.flag(
            Flags::STATIC
                | Flags::PUBLIC.when(
                    node.field("target")
                        .is_some_and(|verb| !f.text_of(verb).ends_with('p')),
                ),
        );
        f.leaves(Name, Kind::Key, name);
        f.each(Param, arguments(head), |f, parameter| {
            // A default is written `name \\ value`.
            let (target, default) = if f.operator(parameter) == "\\\\" {
                (parameter.field("left"), parameter.field("right"))
            } else {
                (Some(parameter), None)
            };
            f.node(Kind::Param, parameter, |f| {
                f.all(Value, default);
                pattern(f, Target, target);
            });
        });
        f.all(Cond, guard);
        let rest = Span::new(guard.unwrap_or(head).span().end, node.span().end);
        match (option(f, node, "to"), name) {
            // `defdelegate` has no body, so it is given the call that it stands for.
            (Some(to), Some(name)) => f.body(rest, Context::empty(), |f| {
                let renamed = option(f, node, "as")
                    .map(|atom| Span::new(atom.span().start + 1, atom.span().end));
                f.node(Kind::Call, node, |f| {
                    f.role(Callee, |f| {
                        f.member(Tag::None, Some(to), renamed.unwrap_or(name.span()))
                    });
                    f.leaves(Arg, Kind::Opaque, arguments(head));
                });
            }),
            _ => {
                if let Some(body) = body {
                    f.body(rest, Context::empty(), |f| f.all(Value, [body]));
                }
            }
        }
    });
}

/// Lowers `alias A.B`, `alias A.{B, C}`, `alias A.B, as: C` and `import A`.
fn directive<'c>(f: &mut Front<'c>, node: Syntax<'c>, path: Syntax<'c>, is_glob: bool) {
    match (
        path.field("left"),
        path.field("right").filter(|right| right.kind() == "tuple"),
    ) {
        (Some(prefix), Some(group)) => {
            for name in group.children() {
                f.import(
                    name,
                    &[f.segments(prefix), f.segments(name)].concat(),
                    is_glob,
                    None,
                )
            }
        }
        // A plain `require` gives the module no shorter name.
        _ if f.text_of(node).starts_with("require") && option(f, node, "as").is_none() => {
            f.lower(path)
        }
        _ => f.import(
            node,
            &f.segments(path),
            is_glob,
            option(f, node, "as").map(Syntax::span),
        ),
    }
}
