//! Reads the declarations of flags from the tree of one file, as a pack describes them.

use coderec_packs::{Dashes, FlagDeclaration, FlagParser, Names, Pick, Selector};
use coderec_semantic::value::Units;
use coderec_semantic::{Body, FileId, Framework, Graph, Lookup, Resolution, Value, value_of};
use coderec_syntax::{Kind, Node, Role, Space};
use heck::ToKebabCase;
use rustc_hash::FxHashMap;

use super::flags::Flags;

/// Calls count only if the file `may_hold_parser`. Attributes and macros always do.
pub(super) fn read(
    graph: &Graph,
    file: FileId,
    parser: &FlagParser,
    may_hold_parser: bool,
    flags: &mut Flags,
) {
    let Some(body) = graph.project.body(file) else {
        flags.is_open = true;
        return;
    };
    let mut rules = FxHashMap::default();
    for rule in &parser.declare {
        rules.extend(rule.call.iter().map(|name| (name, rule)));
    }
    let mut reader = Reader {
        file,
        body: &body,
        parser,
        rules,
        lookup: Lookup::new(graph),
        graph,
        units: Units::new(&graph.project),
        flags,
    };
    reader.behaviour();
    for node in body.root().walk() {
        match node.kind() {
            Kind::Call | Kind::New if may_hold_parser => reader.call(node),
            Kind::Macro => reader.macro_call(node),
            Kind::Field | Kind::Variant | Kind::Class => reader.attributes(node),
            _ => {}
        }
    }
}

struct Reader<'r> {
    file: FileId,
    body: &'r Body,
    parser: &'r FlagParser,
    /// By the last name of what is called.
    rules: FxHashMap<&'r str, &'r FlagDeclaration>,
    lookup: Lookup<'r>,
    graph: &'r Graph,
    units: Units,
    flags: &'r mut Flags,
}

impl<'r> Reader<'r> {
    /// Finds the identifiers that change which flags the parser takes.
    fn behaviour(&mut self) {
        let parser = self.parser;
        let mut takes_prefixes = false;
        let mut refuses_prefixes = false;
        let mut reads_raw_arguments = false;
        for node in self.body.root().walk() {
            let word = match node.kind() {
                Kind::Name | Kind::Key => node.identifier().into(),
                // A setting may be the key of a table.
                Kind::Str => node.string().unwrap_or_default(),
                Kind::Pair if node.name().is_some() => {
                    let is_off = || self.value(node.get(Role::Value)) == Value::Bool(false);
                    refuses_prefixes |= node.name() == parser.prefixes_key.as_deref() && is_off();
                    continue;
                }
                _ => continue,
            };
            let is_in = |markers: &[String]| markers.iter().any(|marker| *marker == word);
            self.flags.is_open |= is_in(&parser.open);
            self.flags.takes_negations |= is_in(&parser.negations);
            takes_prefixes |= is_in(&parser.prefixes);
            reads_raw_arguments |= is_in(&parser.raw_arguments);
        }
        self.flags.takes_prefixes |= takes_prefixes && !refuses_prefixes;
        if reads_raw_arguments {
            for text in self.body.root().walk().filter_map(Node::string) {
                if written_flags(&text).next() == Some(&text) {
                    self.flags.names.insert(text.into_owned());
                }
            }
        }
    }

    fn value(&self, node: Option<Node>) -> Value {
        node.map_or(Value::Unknown, |node| {
            value_of(self.graph, &self.units, self.file, node.id())
        })
    }

    /// The full name of `callee`, if it starts at an import of an outside package.
    fn external_name(&mut self, callee: Node) -> Option<String> {
        let path = callee.path()?;
        let first = callee.walk().find(|node| node.kind() == Kind::Name)?;
        let bound = self.body.scopes.get(first.id());
        if bound.is_some_and(|bound| first.at(bound.declarer).kind() != Kind::Import) {
            return None;
        }
        // An import inside a function counts from its line on, and here any such import will do.
        let resolution = self
            .lookup
            .name(self.file, None, u32::MAX, path[0], Space::Value);
        let Resolution::External(mut name) = resolution else {
            return None;
        };
        for member in &path[1..] {
            name.push('.');
            name.push_str(member);
        }
        Some(name)
    }

    fn call(&mut self, call: Node) {
        let Some(callee) = call.get(Role::Callee) else {
            return;
        };
        // Only a bare name can be an alias, so no other callee needs resolving to find its rule.
        let written = last_name(callee);
        if callee.kind() != Kind::Name && !self.rules.contains_key(written) {
            return;
        }
        let external = self.external_name(callee);
        let name = external.as_deref().map_or(written, Names::last);
        let Some(rule) = self.rules.get(name).copied() else {
            return;
        };
        // The type of a receiver is not known, so a method of this name is taken for the parser's.
        // A namesake from another package proves nothing. If it is given dashes, it wraps the parser.
        let is_namesake =
            external.is_some_and(|name| !Framework::names_package(&self.parser.library, &name));
        if is_namesake && rule.dashes != Dashes::Written {
            return;
        }
        for argument in selected(call, &rule.names) {
            let value = self.value(Some(argument));
            let is_list = matches!(value, Value::List(_));
            let items = if is_list {
                value.items()
            } else {
                std::slice::from_ref(&value)
            };
            for item in items {
                match item {
                    Value::Text(name) => {
                        self.add(name, rule.dashes);
                        self.flags.has_parser |= !is_namesake;
                    }
                    Value::Unknown => self.flags.is_open |= !is_namesake,
                    _ => {}
                }
            }
        }
    }

    fn macro_call(&mut self, call: Node) {
        let callee = call.get(Role::Callee);
        if callee.is_some_and(|callee| self.parser.macros.has(last_name(callee))) {
            // The tokens of a macro are its own syntax, in which a name may be quoted.
            self.add(&call.text().replace('"', ""), Dashes::Written);
            self.flags.has_parser = true;
        }
    }

    fn attributes(&mut self, declaration: Node) {
        for attribute in declaration.all(Role::Decorator).flat_map(Node::walk) {
            // The tree does not look into a conditional attribute.
            if attribute.kind() == Kind::Opaque {
                let mut names = self.parser.attributes.iter();
                self.flags.is_open |=
                    names.any(|name| attribute.text().contains(&format!("{name}(")));
            }
            let callee = attribute.get(Role::Callee);
            if callee.is_some_and(|callee| self.parser.attributes.has(last_name(callee))) {
                self.flags.has_parser = true;
                self.attribute(attribute, declaration.name().unwrap_or_default());
            }
        }
    }

    /// The tree has the tokens of an attribute in a row: a key, then the strings of its value.
    fn attribute(&mut self, attribute: Node, field: &str) {
        let mut tokens = attribute.all(Role::Arg).peekable();
        while let Some(token) = tokens.next() {
            let mut values = Vec::new();
            while let Some(literal) = tokens.next_if(|next| next.kind() == Kind::Str) {
                values.extend(literal.string());
            }
            if !matches!(token.kind(), Kind::Key | Kind::Name) {
                continue;
            }
            if Some(token.identifier()) == self.parser.case_key.as_deref() {
                self.flags.is_open |= !values.iter().any(|case| case.starts_with("kebab"));
            }
            let Some(rule) = self.rules.get(token.identifier()).copied() else {
                continue;
            };
            if token.kind() == Kind::Name {
                self.add(&field.to_kebab_case(), rule.dashes);
            } else if values.is_empty() {
                self.flags.is_open = true;
            }
            for value in values {
                self.add(&value, rule.dashes);
            }
        }
    }

    fn add(&mut self, name: &str, dashes: Dashes) {
        let names = &mut self.flags.names;
        match dashes {
            Dashes::Written => names.extend(written_flags(name).map(str::to_owned)),
            _ if name.is_empty() => {}
            Dashes::One => names.extend(name.chars().next().map(|letter| format!("-{letter}"))),
            Dashes::Two => names.extend([format!("--{name}")]),
            Dashes::Either => names.extend([format!("-{name}"), format!("--{name}")]),
        }
    }
}

fn last_name(callee: Node<'_>) -> &str {
    match callee.kind() {
        Kind::Name | Kind::Key => callee.identifier(),
        _ => callee.name().unwrap_or_default(),
    }
}

/// The arguments of `call` that `selector` picks, by position or by name.
fn selected<'t>(call: Node<'t>, selector: &Selector) -> Vec<Node<'t>> {
    let (named, positional): (Vec<Node>, Vec<Node>) = call
        .all(Role::Arg)
        // `**options` spreads named arguments, which no position picks.
        .partition(|argument| argument.kind() == Kind::Pair || argument.text().starts_with("**"));
    let index = |position: isize| {
        let from_end = positional.len().saturating_sub(position.unsigned_abs());
        usize::try_from(position).unwrap_or(from_end)
    };
    let mut arguments = Vec::new();
    for pick in &selector.0 {
        match pick {
            Pick::At(position) => arguments.extend(positional.get(index(*position))),
            Pick::Range(from, to) => {
                let end = to.map_or(positional.len(), index);
                arguments.extend(positional.iter().take(end).skip(index(*from)));
            }
            Pick::Named(name) => {
                let pair = named.iter().find(|pair| pair.name() == Some(name));
                arguments.extend(pair.and_then(|pair| pair.get(Role::Value)));
            }
            _ => {}
        }
    }
    arguments
}

/// The flags in a text such as `-p, --port <number>` or `--color/--no-color`.
fn written_flags(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_');
    words.filter(|word| word.starts_with('-') && word.contains(char::is_alphanumeric))
}
