//! Includes, macros, namespaces, types, functions and variables.

use super::qualified;
use crate::Role::{
    Arg, Base, Body, Callee, Child, Name, Param, Receiver, Source, Target, Type, Value,
};
use crate::lower::builder::Lower;
use crate::lower::front::Front;
use crate::lower::sitter::Syntax;
use crate::{Flags, Kind, Role, Span, Tag};

/// In `Front::given`: what is declared now is local to a function.
const LOCAL: Flags = Flags::OPTIONAL;
/// It is a member of a type.
const MEMBER: Flags = Flags::DEFAULT;
/// It is private, or in a namespace with no name.
const HIDDEN: Flags = Flags::TYPE_ONLY;

/// What a declarator says of its name.
struct Declared<'c> {
    name: Option<Syntax<'c>>,
    /// The declarator with the parameters, if it declares a function and not a pointer to one.
    function: Option<Syntax<'c>>,
    is_array: bool,
}

fn declared(declarator: Syntax) -> Declared {
    let mut found = Declared {
        name: None,
        function: None,
        is_array: false,
    };
    let mut next = Some(declarator);
    while let Some(node) = next {
        next = node
            .field("declarator")
            .or(node.loose().last())
            .filter(|_| node.kind().ends_with("declarator"));
        match node.kind() {
            "function_declarator" => found.function = Some(node),
            "pointer_declarator" => found.function = None,
            "array_declarator" => found.is_array = true,
            kind if !kind.ends_with("declarator") && !kind.ends_with("qualifier") => {
                found.name = Some(node)
            }
            _ => {}
        }
    }
    found
}

pub(super) fn binding<'c>(f: &mut Front<'c>, declarator: Syntax<'c>) {
    match declarator
        .walk()
        .take(4)
        .find(|it| it.kind() == "structured_binding_declarator")
    {
        Some(names) => f.node(Kind::List, names, |f| {
            f.words(Child, Kind::Binding, names.children())
        }),
        None => declared(declarator)
            .name
            .into_iter()
            .for_each(|name| f.leaf(Kind::Binding, name)),
    }
}

/// Lowers `node` if it is a declaration, and says whether it was.
pub(super) fn lower<'c>(f: &mut Front<'c>, node: Syntax<'c>) -> bool {
    let name = node.field("name");
    match node.kind() {
        "preproc_include" => f.node(Kind::Import, node, |f| {
            let path = node.field("path").unwrap_or(node);
            // Only a name in quotes is looked for beside the file first.
            f.flag(Flags::STATIC.when(path.kind() == "string_literal"));
            f.leaf_as(
                Source,
                Kind::Text,
                Span::new(path.span().start + 1, path.span().end.saturating_sub(1)),
            );
        }),
        "preproc_def" | "preproc_function_def" if node.field("value").is_some() => {
            let line = Span::new(
                node.span().start,
                node.span().start + f.written(node).trim_end().len() as u32,
            );
            f.node(Kind::MacroDef, line, |f| {
                f.flag(Flags::PUBLIC);
                f.words(Name, Kind::Key, name);
                f.words(
                    if node.kind() == "preproc_def" {
                        Value
                    } else {
                        Body
                    },
                    Kind::Opaque,
                    node.field("value"),
                );
            });
        }
        "preproc_def" | "preproc_function_def" => {}
        "namespace_definition" if name.is_none() => {
            f.giving(HIDDEN, |f| f.field(Child, node, "body"))
        }
        "namespace_definition" => f.node(Kind::Namespace, node, |f| {
            f.flag(Flags::PUBLIC);
            f.words(Name, Kind::Key, name);
            f.body(node.field("body").unwrap_or(node), f.given, |f| {
                f.field(Child, node, "body")
            });
        }),
        "using_declaration" | "namespace_alias_definition" if !f.given.contains(MEMBER) => {
            let names = node
                .loose()
                .last()
                .map(|path| f.segments(path))
                .unwrap_or_default();
            f.import(
                node,
                &names,
                name.is_none() && node.has_token("namespace"),
                name.map(Syntax::span),
            );
        }
        "alias_declaration" => declare(f, Kind::Alias, Tag::None, node, name, |f| {
            f.field(Type, node, "type")
        }),
        "type_definition" => type_definition(f, node),
        "template_declaration" => {
            f.pending.push(node);
            f.all(Child, node.loose());
            f.pending.pop_if(|it| it.span() == node.span());
        }
        "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier" => {
            match node.field("body") {
                Some(_) => class(f, node, name),
                None => name.into_iter().for_each(|it| f.lower(it)),
            }
        }
        "enumerator" => declare(f, Kind::Variant, Tag::None, node, name, |f| {
            f.field(Value, node, "value")
        }),
        "access_specifier" => f.given.set(HIDDEN, f.written(node) == "private"),
        "function_definition" | "declaration" | "field_declaration" => {
            f.all(
                Child,
                node.field("type").filter(|it| it.field("body").is_some()),
            );
            for it in node.fields("declarator") {
                declarator(f, node, it);
            }
        }
        "parameter_declaration"
        | "optional_parameter_declaration"
        | "variadic_parameter_declaration" => {
            let is_variadic = node.kind().starts_with("variadic");
            if f.written(node) != "void" {
                f.tagged(
                    Kind::Param,
                    if is_variadic {
                        Tag::Variadic
                    } else {
                        Tag::None
                    },
                    node,
                    |f| {
                        f.field(Type, node, "type");
                        f.field(Value, node, "default_value");
                        f.each(Target, node.field("declarator"), binding);
                    },
                );
            }
        }
        _ => return false,
    }
    true
}

/// Starts a declaration with its flags, its name, and the parameters of a `template` before it.
fn declare<'c>(
    f: &mut Front<'c>,
    kind: Kind,
    tag: Tag,
    node: Syntax<'c>,
    name: Option<Syntax<'c>>,
    rest: impl FnOnce(&mut Front<'c>),
) {
    let template = f.pending.pop();
    f.tagged(
        kind,
        tag,
        Span::new(template.unwrap_or(node).span().start, node.span().end),
        |f| {
            let is_static = node
                .of_kind("storage_class_specifier")
                .any(|it| f.written(it) == "static");
            f.flag(
                Flags::STATIC.when(is_static)
                    | Flags::PUBLIC.when(
                        !f.given.contains(HIDDEN) && (!is_static || f.given.contains(MEMBER)),
                    ),
            );
            f.words(
                Name,
                if f.given.contains(LOCAL) && kind != Kind::Variant {
                    Kind::Binding
                } else {
                    Kind::Key
                },
                name,
            );
            let parameters = template
                .into_iter()
                .flat_map(|it| it.fields("parameters"))
                .flat_map(Syntax::children);
            f.each(
                Role::TypeParam,
                parameters.filter_map(|it| {
                    it.child("type_identifier")
                        .filter(|_| it.kind().contains("type_"))
                }),
                |f, name| {
                    f.node(Kind::TypeParam, name, |f| {
                        f.leaf_as(Name, Kind::Binding, name)
                    });
                },
            );
            rest(f);
        },
    );
}

fn class<'c>(f: &mut Front<'c>, node: Syntax<'c>, name: Option<Syntax<'c>>) {
    let tag = match node.kind() {
        "class_specifier" => Tag::None,
        "enum_specifier" => Tag::Enum,
        _ => Tag::Struct,
    };
    // A specialisation has the name of its template.
    let name = name.map(|it| {
        it.field("name")
            .filter(|_| it.kind() == "template_type")
            .unwrap_or(it)
    });
    declare(f, Kind::Class, tag, node, name, |f| {
        f.all(
            Base,
            node.of_kind("base_class_clause")
                .flat_map(Syntax::children)
                .filter(|it| it.kind() != "access_specifier"),
        );
        for body in node.fields("body") {
            f.body(body, MEMBER | HIDDEN.when(tag == Tag::None), |f| {
                f.children(body)
            });
        }
    });
}

fn type_definition<'c>(f: &mut Front<'c>, node: Syntax<'c>) {
    let Some(of) = node.field("type") else { return };
    let mut names = node
        .fields("declarator")
        .filter_map(|it| declared(it).name)
        .peekable();
    let own = of
        .field("name")
        .or(names.peek().copied())
        .filter(|_| of.kind().ends_with("_specifier"));
    if of.field("body").is_some() {
        f.pending.push(node);
        class(f, of, own);
    }
    for name in names {
        if own.is_none_or(|own| f.written(own) != f.written(name)) {
            let span = if of.field("body").is_some() {
                name
            } else {
                node
            };
            declare(f, Kind::Alias, Tag::None, span, Some(name), |f| {
                f.all(
                    Type,
                    own.filter(|_| of.field("body").is_some()).or(Some(of)),
                )
            });
        }
    }
}

/// One of the things that a declaration declares.
fn declarator<'c>(f: &mut Front<'c>, node: Syntax<'c>, it: Syntax<'c>) {
    let Declared {
        name: Some(name),
        function,
        is_array,
    } = declared(it)
    else {
        return;
    };
    let written = node
        .field("type")
        .map(|of| {
            if of.field("body").is_some() {
                of.field("name")
            } else {
                Some(of)
            }
        })
        .unwrap_or_default();
    let typed = |f: &mut Front<'c>| match is_array {
        true => f.role(Type, |f| {
            f.tagged(Kind::Type, Tag::Array, it, |f| f.all(Child, written))
        }),
        false => f.all(Type, written),
    };
    let value = it
        .field("value")
        .or(node.field("value"))
        .or(node.field("default_value"));
    match function {
        // In a function, `Lock guard(mutex);` declares a variable.
        Some(function) if !f.given.contains(LOCAL) || node.field("body").is_some() => {
            self::function(f, node, function, name)
        }
        _ if f.given.contains(LOCAL) => f.node(Kind::Var, node, |f| {
            typed(f);
            let is_plain = it.kind() == "identifier"
                || it
                    .field("declarator")
                    .is_some_and(|it| it.kind() == "identifier");
            match (
                value,
                written.filter(|of| {
                    is_plain && !of.kind().ends_with("specifier") && of.kind() != "primitive_type"
                }),
            ) {
                (Some(list), Some(of)) if list.kind() == "argument_list" => f.role(Value, |f| {
                    f.node(Kind::New, it, |f| {
                        f.all(Callee, [of]);
                        f.all(Arg, [list]);
                    });
                }),
                (None, Some(of)) if function.is_some() => {
                    f.role(Value, |f| f.node(Kind::New, it, |f| f.all(Callee, [of])))
                }
                _ => f.all(Value, value),
            }
            f.each(Target, [it], binding);
        }),
        _ => declare(
            f,
            Kind::Field,
            Tag::None,
            node,
            Some(name).filter(|it| it.kind() != "qualified_identifier"),
            |f| {
                typed(f);
                f.all(Value, value);
            },
        ),
    }
}

fn function<'c>(f: &mut Front<'c>, node: Syntax<'c>, declarator: Syntax<'c>, mut name: Syntax<'c>) {
    let mut scopes = Vec::new();
    while let Some(inner) = name.field("name") {
        scopes.extend((name.kind() == "qualified_identifier").then(|| name.field("scope")));
        name = inner;
    }
    // The body of `TEST_F(Fixture, Name)` is a method of the fixture.
    if ["TEST_F", "TEST_P", "TYPED_TEST"].contains(&f.written(name)) {
        scopes.push(
            declarator
                .field("parameters")
                .and_then(|list| list.children().next()?.field("type")),
        );
    }
    let is_constructor = node.field("type").is_none()
        && name.kind() == "identifier"
        && (f.given.contains(MEMBER) || !scopes.is_empty());
    declare(
        f,
        Kind::Function,
        if is_constructor {
            Tag::Constructor
        } else {
            Tag::None
        },
        node,
        Some(name),
        |f| {
            if let Some((Some(owner), before)) = scopes.split_last() {
                f.role(Receiver, |f| {
                    f.node(Kind::Param, *owner, |f| {
                        f.role(Type, |f| qualified(f, before, *owner))
                    })
                });
            }
            f.giving(LOCAL, |f| {
                f.field(Param, declarator, "parameters");
                if declarator.field("parameters").is_some_and(|list| {
                    list.has_token("...") || list.child("variadic_parameter").is_some()
                }) {
                    f.role(Param, |f| {
                        f.tagged(Kind::Param, Tag::Variadic, declarator, |_| {})
                    });
                }
                let trailing = declarator
                    .child("trailing_return_type")
                    .and_then(|it| it.children().next());
                f.all(
                    Type,
                    trailing.or(node.field("type").filter(|it| it.field("body").is_none())),
                );
                f.all(Role::Init, node.child("field_initializer_list"));
                f.field(Body, node, "body");
            });
        },
    );
}
