//! Packages, imports, functions, variables and types.

use super::Go;
use crate::lower::builder::Lower;
use crate::lower::sitter::Syntax;
use crate::{Flags, Kind, Role, Tag};

impl Go<'_> {
    /// Lowers `node` if it is a declaration. Returns whether it was.
    pub(super) fn declaration(&mut self, node: Syntax) -> bool {
        match node.kind() {
            "package_clause" => self.each(Role::Name, node.children(), |this, name| {
                this.leaf(Kind::Key, name)
            }),
            "import_spec" => self.import(node),
            "function_declaration" => self.function(Kind::Function, Kind::Binding, node),
            "method_declaration" | "method_elem" => self.function(Kind::Function, Kind::Key, node),
            "func_literal" => self.function(Kind::Lambda, Kind::Key, node),
            "const_declaration" | "var_declaration" | "type_declaration" => {
                // The span of a declaration without parentheses includes its keyword.
                let mut add = |spec: Syntax| {
                    let is_alone = spec.span().end == node.span().end;
                    self.spec(spec, if is_alone { node } else { spec });
                };
                for child in node.children() {
                    if child.kind() == "var_spec_list" {
                        child.children().for_each(&mut add);
                    } else {
                        add(child);
                    }
                }
            }
            "field_declaration" => self.struct_field(node),
            "parameter_declaration" | "variadic_parameter_declaration" => self.parameter(node),
            "type_parameter_declaration" => {
                for name in node.fields("name") {
                    self.node(Kind::TypeParam, node, |this| {
                        this.leaf_as(Role::Name, Kind::Binding, name);
                        this.field(Role::Base, node, "type");
                    });
                }
            }
            "parameter_list" | "type_parameter_list" => self.children(node),
            _ => return false,
        }
        true
    }

    fn import(&mut self, node: Syntax) {
        self.node(Kind::Import, node, |this| {
            this.field(Role::Source, node, "path");
            match node.field("name") {
                Some(name) if name.kind() == "blank_identifier" => {}
                Some(name) if name.kind() == "dot" => {
                    this.tagged(Kind::ImportItem, Tag::Glob, name, |_| {})
                }
                name => this.tagged(Kind::ImportItem, Tag::Whole, node, |this| {
                    this.each(Role::Target, name, |this, name| {
                        this.leaf(Kind::Binding, name)
                    });
                }),
            }
        });
    }

    /// Adds the name of a declaration, which is public if it starts with a capital.
    fn declared(&mut self, role: Role, kind: Kind, name: Syntax) {
        self.flag(Flags::PUBLIC.when(self.text_of(name).starts_with(char::is_uppercase)));
        self.leaf_as(role, kind, name);
    }

    fn function(&mut self, kind: Kind, name_kind: Kind, node: Syntax) {
        self.node(kind, node, |this| {
            for name in node.fields("name") {
                this.declared(Role::Name, name_kind, name);
            }
            this.field(Role::TypeParam, node, "type_parameters");
            this.field(Role::Receiver, node, "receiver");
            this.signature(node);
            this.field(Role::Body, node, "body");
        });
    }

    pub(super) fn signature(&mut self, node: Syntax) {
        self.field(Role::Param, node, "parameters");
        self.each(
            Role::Type,
            node.fields("result"),
            |this, result| match result.kind() {
                "parameter_list" => {
                    this.tagged(Kind::Type, Tag::Tuple, result, |this| this.children(result))
                }
                _ => this.lower(result),
            },
        );
    }

    fn parameter(&mut self, node: Syntax) {
        let tag = if node.kind() == "parameter_declaration" {
            Tag::None
        } else {
            Tag::Variadic
        };
        // `a, b int` declares two parameters, and a bare type declares one with no name.
        let unnamed = node.field("name").is_none().then_some(None);
        for name in node.fields("name").map(Some).chain(unnamed) {
            self.tagged(Kind::Param, tag, node, |this| {
                this.field(Role::Type, node, "type");
                this.each(Role::Target, name, |this, name| {
                    this.leaf(Kind::Binding, name)
                });
            });
        }
    }

    fn struct_field(&mut self, node: Syntax) {
        let rest = |this: &mut Self| {
            this.field(Role::Type, node, "type");
            this.field(Role::Decorator, node, "tag");
        };
        for name in node.fields("name") {
            self.node(Kind::Field, node, |this| {
                this.declared(Role::Name, Kind::Key, name);
                rest(this);
            });
        }
        // An embedded field is named after its type, without any package or pointer.
        if let (None, Some(mut name)) = (node.field("name"), node.field("type")) {
            while let Some(inner) = name.field("name").or(name.field("type")) {
                name = inner;
            }
            self.tagged(Kind::Field, Tag::Embedded, node, |this| {
                this.declared(Role::Name, Kind::Key, name);
                rest(this);
            });
        }
    }

    fn spec(&mut self, spec: Syntax, whole: Syntax) {
        let (kind, tag) = match (spec.kind(), spec.field("type").map(Syntax::kind)) {
            ("const_spec" | "var_spec", _) => {
                return self.node(Kind::Var, whole, |this| {
                    this.flag(Flags::CONST.when(spec.kind() == "const_spec"));
                    this.field(Role::Type, spec, "type");
                    this.field(Role::Value, spec, "value");
                    for name in spec.fields("name") {
                        this.declared(Role::Target, Kind::Binding, name);
                    }
                });
            }
            ("type_spec", Some("struct_type")) => (Kind::Class, Tag::Struct),
            ("type_spec", Some("interface_type")) => (Kind::Class, Tag::Interface),
            ("type_spec", _) => (Kind::Alias, Tag::Distinct),
            ("type_alias", _) => (Kind::Alias, Tag::None),
            _ => return self.lower(spec),
        };
        self.tagged(kind, tag, whole, |this| {
            for name in spec.fields("name") {
                this.declared(Role::Name, Kind::Binding, name);
            }
            this.field(Role::TypeParam, spec, "type_parameters");
            match spec.field("type") {
                Some(body) if kind == Kind::Class => this.members(body),
                _ => this.field(Role::Type, spec, "type"),
            }
        });
    }

    /// Adds the bases and the body of a struct or an interface.
    pub(super) fn members(&mut self, node: Syntax) {
        let list = node
            .children()
            .find(|child| child.kind() == "field_declaration_list")
            .unwrap_or(node);
        let is_base = |member: &Syntax| member.kind() == "type_elem";
        self.each(Role::Base, list.children().filter(is_base), Self::lower);
        let mut span = node.span();
        span.start += self.text_of(node).find('{').unwrap_or(0) as u32;
        self.role(Role::Body, |this| {
            this.node(Kind::Block, span, |this| {
                this.each(
                    Role::Child,
                    list.children().filter(|member| !is_base(member)),
                    Self::lower,
                )
            });
        });
    }
}
