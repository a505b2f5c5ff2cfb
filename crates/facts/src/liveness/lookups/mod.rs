//! Finds where a program looks code up by a computed name: it lists a folder, loads a module, or
//! uses reflection.

mod flow;

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use coderec_packs::{Globs, LivenessRules, MarkKind};
use coderec_semantic::{FileId, Symbol};
use coderec_source::path;
use coderec_syntax::{Kind, Node, NodeId, Role, Span};
use rustc_hash::FxHashMap;

use super::conventions::Conventions;
use crate::{Facts, Unit};

/// The answers for each file, worked out when they are first asked for.
pub(super) struct Lookups<'g> {
    facts: Facts<'g>,
    /// The lines whose strings may flow into a lookup of files.
    of_files: Vec<OnceLock<Vec<RangeInclusive<u32>>>>,
    /// The same for a lookup of methods or functions.
    of_members: Vec<OnceLock<Vec<RangeInclusive<u32>>>>,
}

impl<'g> Lookups<'g> {
    pub fn new(facts: Facts<'g>) -> Self {
        let count = facts.project().listing().files().len();
        Self {
            facts,
            of_files: vec![OnceLock::new(); count],
            of_members: vec![OnceLock::new(); count],
        }
    }

    fn file_lookups(&self, file: FileId) -> &[RangeInclusive<u32>] {
        self.of_files[file.index()].get_or_init(|| {
            self.lines_feeding(
                file,
                &[|rules| &rules.listing, |rules| &rules.loading],
                is_computed_import,
            )
        })
    }

    /// Whether `file` lists any folder, or loads any module by a computed name.
    pub fn finds_files(&self, file: FileId) -> bool {
        !self.file_lookups(file).is_empty()
    }

    /// Whether a string on `line` may say which files are listed or loaded.
    pub fn may_find_files(&self, file: FileId, line: u32) -> bool {
        self.file_lookups(file)
            .iter()
            .any(|lines| lines.contains(&line))
    }

    /// Whether a string on `line` may be part of the name of a method that is looked up.
    pub fn may_find_member(&self, file: FileId, line: u32) -> bool {
        self.of_members[file.index()]
            .get_or_init(|| {
                self.lines_feeding(file, &[|rules| &rules.reflection], is_computed_member)
            })
            .iter()
            .any(|lines| lines.contains(&line))
    }

    /// The lines that feed the lookups of `file`: the names under `keys`, the syntax that
    /// `is_lookup` accepts, and the calls that a pack marks as reflection.
    fn lines_feeding(
        &self,
        file: FileId,
        keys: &[fn(&LivenessRules) -> &Globs],
        is_lookup: fn(Node) -> bool,
    ) -> Vec<RangeInclusive<u32>> {
        let (Some(unit), Some(summary)) =
            (self.facts.unit(file), self.facts.project()[file].summary())
        else {
            return Vec::new();
        };
        let marks = self.facts.marks(file).iter();
        let marked: Vec<Span> = marks
            .filter(|mark| mark.kind == MarkKind::Reflection)
            .map(|mark| mark.span)
            .collect();
        let mut names = NameMatcher::new(&self.facts, file, keys);
        let lookups: Vec<NodeId> = unit
            .body
            .root()
            .walk()
            .filter(|node| {
                names.matches(*node) || is_lookup(*node) || marked.contains(&node.span())
            })
            .map(Node::id)
            .collect();
        flow::lines_feeding(unit, summary, &lookups)
    }
}

/// Matches the identifiers of one file against globs of the packs, and sees through imports.
struct NameMatcher<'g> {
    globs: Vec<&'g Globs>,
    /// A file repeats its names, and a glob costs far more than a hash.
    known: FxHashMap<&'g str, bool>,
}

impl<'g> NameMatcher<'g> {
    fn new(facts: &Facts<'g>, file: FileId, keys: &[fn(&LivenessRules) -> &Globs]) -> Self {
        let globs: Vec<&Globs> = Conventions::of(facts, file)
            .rules()
            .flat_map(|rules| keys.iter().map(move |key| key(rules)))
            .filter(|globs| !globs.is_empty())
            .collect();
        let matches = |name: &str| globs.iter().any(|globs| globs.has(name));
        let mut known = FxHashMap::default();
        let summary = facts.project()[file].summary();
        for import in summary.into_iter().flat_map(|summary| &summary.imports) {
            let is_package_known = matches(path::name(&import.source));
            for item in &import.items {
                if is_package_known || matches(&item.name) {
                    known.insert(item.local.as_str(), true);
                }
            }
        }
        Self { globs, known }
    }

    fn matches(&mut self, node: Node<'g>) -> bool {
        if !matches!(node.kind(), Kind::Name | Kind::Key) || self.globs.is_empty() {
            return false;
        }
        let name = node.text();
        *self
            .known
            .entry(name)
            .or_insert_with(|| self.globs.iter().any(|globs| globs.has(name)))
    }
}

fn is_computed_import(node: Node) -> bool {
    node.kind() == Kind::Import
        && node
            .get(Role::Source)
            .is_some_and(|source| !matches!(source.kind(), Kind::Str | Kind::Key))
}

/// Whether a node selects by a name that is assembled, or calls what has no fixed name.
fn is_computed_member(node: Node) -> bool {
    match node.kind() {
        Kind::Index | Kind::Opaque if node.role() == Role::Callee => true,
        Kind::Index => node
            .get(Role::Value)
            .is_some_and(|key| matches!(key.kind(), Kind::Template | Kind::Binary)),
        _ => false,
    }
}

/// The last name of what a call calls.
pub(super) fn callee_name(call: Node<'_>) -> Option<&str> {
    let callee = call.get(Role::Callee)?;
    match callee.kind() {
        Kind::Name => Some(callee.identifier()),
        Kind::Type => callee_name(callee),
        _ => callee.name(),
    }
}

/// Whether a file lists or loads the files that lie beside it.
pub(super) fn lists_own_folder(facts: &Facts, unit: &Unit) -> bool {
    let conventions = Conventions::of(facts, unit.id);
    let own_names: Vec<&str> = conventions
        .list(|rules| &rules.own_folder)
        .filter(|name| unit.body.text().contains(name))
        .collect();
    if own_names.is_empty() {
        return false;
    }
    let names_own_folder = |node: Node| own_names.iter().any(|name| node.text().contains(name));
    let mut listers = NameMatcher::new(facts, unit.id, &[|rules| &rules.listing]);
    for call in unit.body.root().walk() {
        if !matches!(call.kind(), Kind::Call | Kind::New | Kind::Index) {
            continue;
        }
        // A block that goes through the result is no argument of the listing.
        let mut parts = call.children().filter(|part| part.kind() != Kind::Lambda);
        if !parts.any(names_own_folder) {
            continue;
        }
        let Some(callee) = call.get(Role::Callee).or(call.get(Role::Receiver)) else {
            continue;
        };
        let is_lister =
            listers.matches(callee) || callee.children().any(|name| listers.matches(name));
        let starts_with_own_folder = call.get(Role::Arg).is_some_and(|argument| {
            own_names
                .iter()
                .any(|name| argument.text().starts_with(name))
        });
        let is_loader = starts_with_own_folder
            && callee_name(call)
                .is_some_and(|name| conventions.matches(|rules| &rules.folder_loaders, name));
        if is_lister || is_loader {
            return true;
        }
    }
    false
}

/// Whether a class picks one of its own methods by a name that is known only at run time.
pub(super) fn dispatches_on_itself(facts: &Facts, class: Symbol) -> bool {
    let Some(unit) = facts.unit(class.file) else {
        return false;
    };
    let conventions = Conventions::of(facts, class.file);
    let has_computed_members = unit.family.spec().has_computed_members;
    let is_computed = |name: Node| !matches!(name.kind(), Kind::Str | Kind::Key);
    let body = unit.body.node(class.get(facts.project()).node);
    body.walk().any(|node| match node.kind() {
        // PHP's `$this->$name` has no kind of its own.
        Kind::Index | Kind::Opaque if has_computed_members => {
            let mut parts = node.children();
            parts.next().is_some_and(is_this) && parts.next().is_some_and(is_computed)
        }
        Kind::Call => {
            let receiver = node
                .get(Role::Callee)
                .and_then(|callee| callee.get(Role::Receiver));
            let name = callee_name(node);
            let mut dispatchers = conventions.rules().flat_map(|rules| &rules.dispatch);
            dispatchers.any(|dispatcher| {
                let mut arguments = node.all(Role::Arg);
                let is_on_itself = if dispatcher.receivers.is_empty() {
                    receiver.is_none_or(is_this)
                } else {
                    arguments.next().is_some_and(|object| {
                        dispatcher.receivers.iter().any(|own| own == object.text())
                    })
                };
                name == Some(&dispatcher.call)
                    && is_on_itself
                    && arguments.next().is_some_and(is_computed)
            })
        }
        _ => false,
    })
}

fn is_this(node: Node) -> bool {
    match node.kind() {
        Kind::Cast => node.get(Role::Value).is_some_and(is_this),
        kind => kind == Kind::This,
    }
}
