//! The names that the product's code uses anywhere, by how it uses them. A rule asks here before it
//! says that a member or a variable does not exist, or that nothing reads one.

use coderec_facts::{Facts, Unit};
use coderec_packs::KnownKind;
use coderec_semantic::FileId;
use coderec_source::path;
use coderec_syntax::{Kind, Name, Node, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::tree::Syntax;
use crate::code::words::identifiers;
use crate::known::Known;

/// Markup that reads members in ways that no front end lowers in full.
const TEMPLATE_EXTENSIONS: &[&str] = &[
    "html", "tmpl", "gohtml", "tpl", "vue", "svelte", "jsp", "ftl", "hbs", "ejs", "astro",
];
/// A longer string is data, and names nothing.
const MAX_QUOTED_BYTES: usize = 63;
/// The binding of a pattern is among the first nodes of its value, even with a default.
const PATTERN_DEPTH: usize = 4;

#[derive(Default)]
pub(crate) struct Vocabulary {
    /// Members that are read or destructured, and every word of a template.
    pub read: FxHashSet<Name>,
    /// Keys of literals, named arguments and members that are assigned.
    pub written: FxHashSet<Name>,
    /// Strings and symbols that are one word.
    pub quoted: FxHashSet<Name>,
    /// The names that a query adds to its rows.
    pub annotated: FxHashSet<Name>,
    /// The names by which models are reached from those that they refer to.
    pub related: FxHashSet<Name>,
    /// For a member that is assigned from outside its object, the names of such objects.
    pub attached: FxHashMap<Name, FxHashSet<Name>>,
    /// In how many files a name is used with no declaration.
    pub undeclared: FxHashMap<Name, usize>,
}

impl Vocabulary {
    pub(super) fn with_file(mut self, facts: Facts, known: &Known, id: FileId) -> Self {
        let file = &facts.project()[id];
        if !file.role.ships() {
            return self;
        }
        if TEMPLATE_EXTENSIONS.contains(&path::extension(&file.path)) {
            let text = facts
                .project()
                .tree()
                .read_text(&file.path)
                .unwrap_or_default();
            self.read.extend(identifiers(&text).map(Name::from));
        }
        if let Some(unit) = facts.unit(id) {
            self.add_unit(unit, known);
        }
        self
    }

    fn add_unit(&mut self, unit: &Unit, known: &Known) {
        let is_reverse_name = |option: Option<&str>| {
            option
                .is_some_and(|option| known.has(KnownKind::ReverseName, Some(unit.family), option))
        };
        let mut undeclared = FxHashSet::default();
        for node in unit.body.root().walk() {
            match node.kind() {
                Kind::Member if node.role() == Role::Target => self.add_assigned_member(node),
                Kind::Member => self.read.extend(node.name().map(Name::from)),
                Kind::Pair if is_reverse_name(node.key()) => self.add_reverse_name(node),
                Kind::Var if is_reverse_name(node.binding().map(Node::text)) => {
                    self.add_reverse_name(node)
                }
                Kind::Pair => self.add_key(node),
                Kind::Str => self.add_quoted(node),
                Kind::Key | Kind::Text if node.role() != Role::Name => self.add_quoted(node),
                Kind::Call if known.is_spelling(KnownKind::QueryAnnotation, unit.family, node) => {
                    self.annotated
                        .extend(node.pairs().filter_map(Syntax::key).map(Name::from));
                }
                Kind::Name
                    if unit.family.is_dynamic() && unit.body.scopes.get(node.id()).is_none() =>
                {
                    undeclared.insert(node.text());
                }
                _ => {}
            }
        }
        for name in undeclared {
            *self.undeclared.entry(name.into()).or_default() += 1;
        }
    }

    fn add_assigned_member(&mut self, member: Node) {
        let (Some(name), Some(object)) = (member.name(), member.get(Role::Receiver)) else {
            return;
        };
        self.written.insert(name.into());
        if !object.is(Kind::This) && object.text() != "self" {
            let objects = self.attached.entry(name.into()).or_default();
            objects.insert(object.last_name().unwrap_or_default().into());
        }
    }

    fn add_reverse_name(&mut self, option: Node) {
        if let Some(name) = option.value() {
            self.related.insert(name.identifier().into());
        }
    }

    /// A key of a pattern reads a member, and that of a literal writes one.
    fn add_key(&mut self, pair: Node) {
        let Some(key) = pair.key() else {
            return;
        };
        let is_pattern = pair.value().is_some_and(|value| {
            value
                .walk()
                .take(PATTERN_DEPTH)
                .any(|node| node.is(Kind::Binding))
        });
        if is_pattern {
            self.read.insert(key.into());
        } else {
            self.written.insert(key.into());
        }
    }

    fn add_quoted(&mut self, literal: Node) {
        let word = literal.text().trim_matches(['"', '\'', ':']);
        if word.len() <= MAX_QUOTED_BYTES
            && word
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        {
            self.quoted.insert(word.into());
        }
    }

    pub(super) fn merge(mut self, other: Self) -> Self {
        self.read.extend(other.read);
        self.written.extend(other.written);
        self.quoted.extend(other.quoted);
        self.annotated.extend(other.annotated);
        self.related.extend(other.related);
        for (name, objects) in other.attached {
            self.attached.entry(name).or_default().extend(objects);
        }
        for (name, files) in other.undeclared {
            *self.undeclared.entry(name).or_default() += files;
        }
        self
    }
}
