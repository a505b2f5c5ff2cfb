//! What rules know of the repository as a whole.

use std::borrow::Cow;
use std::sync::OnceLock;

use coderec_facts::Facts;
use coderec_facts::Unit;
use coderec_semantic::{Call, FileId, FileRole, Project, Symbol, Via, run_of};
use coderec_source::{Anchor, path, pattern};
use coderec_syntax::{DeclKind, Family, Kind, Name, Node, Role};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::schema::Schemas;
use crate::code::tree::{Syntax, among, occurrences};
use crate::known::Known;

/// The names that the product's code uses, by how it uses them.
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
    /// The names by which models of Django are reached from others.
    pub related: FxHashSet<Name>,
    /// For a member that is assigned from outside its object, the names of such objects.
    pub attached: FxHashMap<Name, FxHashSet<Name>>,
    /// In how many files a name is used with no declaration.
    pub free: FxHashMap<Name, usize>,
}

impl Vocabulary {
    fn add(&mut self, unit: &Unit) {
        let mut free = FxHashSet::default();
        for node in unit.body.root().walk() {
            match node.kind() {
                Kind::Member if node.role() == Role::Target => {
                    let (Some(name), Some(of)) = (node.name(), node.get(Role::Receiver)) else {
                        continue;
                    };
                    self.written.insert(name.into());
                    if !of.is(Kind::This) && of.text() != "self" {
                        self.attached
                            .entry(name.into())
                            .or_default()
                            .insert(of.last_name().unwrap_or_default().into());
                    }
                }
                Kind::Member => self.read.extend(node.name().map(Name::from)),
                Kind::Pair
                    if node
                        .key()
                        .is_some_and(|it| among(it, "related_name related_query_name to_attr")) =>
                {
                    self.related
                        .extend(node.value().map(|it| it.identifier().into()));
                }
                Kind::Var
                    if node
                        .binding()
                        .is_some_and(|it| it.text() == "default_related_name") =>
                {
                    self.related
                        .extend(node.value().map(|it| it.identifier().into()));
                }
                Kind::Pair => {
                    let is_pattern = node
                        .value()
                        .is_some_and(|it| it.walk().take(4).any(|it| it.is(Kind::Binding)));
                    if is_pattern {
                        &mut self.read
                    } else {
                        &mut self.written
                    }
                    .extend(node.key().map(Name::from));
                }
                Kind::Str | Kind::Key | Kind::Text
                    if node.role() != Role::Name || node.is(Kind::Str) =>
                {
                    let word = node.text().trim_matches(['"', '\'', ':']);
                    if word.len() < 64
                        && word
                            .bytes()
                            .all(|it| it.is_ascii_alphanumeric() || it == b'_')
                    {
                        self.quoted.insert(word.into());
                    }
                }
                Kind::Call
                    if node
                        .called()
                        .is_some_and(|it| matches!(it, "annotate" | "alias")) =>
                {
                    self.annotated
                        .extend(node.pairs().filter_map(Syntax::key).map(Name::from));
                }
                Kind::Name
                    if unit.family.is_dynamic() && unit.body.scopes.get(node.id()).is_none() =>
                {
                    free.insert(node.text());
                }
                _ => {}
            }
        }
        for name in free {
            *self.free.entry(name.into()).or_default() += 1;
        }
    }

    fn merge(mut self, other: Self) -> Self {
        self.read.extend(other.read);
        self.written.extend(other.written);
        self.quoted.extend(other.quoted);
        self.annotated.extend(other.annotated);
        self.related.extend(other.related);
        for (name, all) in other.attached {
            self.attached.entry(name).or_default().extend(all);
        }
        for (name, files) in other.free {
            *self.free.entry(name).or_default() += files;
        }
        self
    }

    fn with_file(mut self, facts: Facts, id: FileId) -> Self {
        let file = &facts.project()[id];
        if !file.role.ships() {
            return self;
        }
        if among(
            path::extension(&file.path),
            "html tmpl gohtml tpl vue svelte jsp ftl hbs ejs astro",
        ) {
            let text = facts
                .project()
                .tree()
                .read_text(&file.path)
                .unwrap_or_default();
            self.read.extend(
                pattern!(r"[A-Za-z_]\w*")
                    .find_iter(&text)
                    .map(|word| word.as_str().into()),
            );
        }
        if let Some(unit) = facts.unit(id) {
            self.add(unit);
        }
        self
    }
}

/// The declarations of the repository, by name.
#[derive(Default)]
struct Declarations {
    /// Every declaration outside the tests.
    by_name: FxHashMap<Name, Vec<Symbol>>,
    /// The last names of all base types.
    extended: FxHashSet<Name>,
}

impl Declarations {
    fn of(project: &Project) -> Self {
        let mut all = Self::default();
        for (file, source) in project.files() {
            let Some(summary) = source.summary() else {
                continue;
            };
            for (id, decl) in summary.declared_anywhere() {
                if source.role != FileRole::Test {
                    all.by_name
                        .entry(decl.name.clone())
                        .or_default()
                        .push(Symbol { file, decl: id });
                }
                all.extended.extend(
                    decl.bases
                        .iter()
                        .filter_map(|base| base.rsplit('.').next())
                        .map(Name::from),
                );
            }
        }
        all
    }
}

/// Each table is built when a rule first asks for it, since most commands run few of the rules.
///
/// That happens on one thread. A thread that waited for rayon there could take up another file,
/// ask for the same table, and wait for itself.
pub(crate) struct Repo<'g> {
    pub facts: Facts<'g>,
    pub project: &'g Project,
    pub known: Known<'g>,
    vocabulary: OnceLock<Vocabulary>,
    schemas: OnceLock<Schemas>,
    declarations: OnceLock<Declarations>,
    /// The calls that are bound for certain, in the order of their files and lines.
    certain: OnceLock<Vec<Call>>,
}

impl<'g> Repo<'g> {
    pub fn of(facts: Facts<'g>) -> Self {
        Self {
            facts,
            project: facts.project(),
            known: Known::of(facts.graph),
            vocabulary: OnceLock::new(),
            schemas: OnceLock::new(),
            declarations: OnceLock::new(),
            certain: OnceLock::new(),
        }
    }

    /// The same, with the costliest table built at once on all threads.
    pub fn with_vocabulary(facts: Facts<'g>) -> Self {
        let vocabulary = facts
            .project()
            .par_files()
            .fold(Vocabulary::default, |all, (file, _)| {
                all.with_file(facts, file)
            })
            .reduce(Vocabulary::default, Vocabulary::merge);
        Self {
            vocabulary: vocabulary.into(),
            ..Self::of(facts)
        }
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        self.vocabulary.get_or_init(|| {
            self.project
                .files()
                .fold(Vocabulary::default(), |all, (file, _)| {
                    all.with_file(self.facts, file)
                })
        })
    }

    pub fn schemas(&self) -> &Schemas {
        self.schemas.get_or_init(|| Schemas::of(self.project))
    }

    fn declarations(&self) -> &Declarations {
        self.declarations
            .get_or_init(|| Declarations::of(self.project))
    }

    /// Whether any type has a base called `name`.
    pub fn is_extended(&self, name: &str) -> bool {
        self.declarations().extended.contains(name)
    }

    fn certain(&self) -> &[Call] {
        self.certain.get_or_init(|| {
            let bound = self.facts.calls.bound.iter();
            let mut certain: Vec<Call> = bound
                .filter(|call| call.via == Via::Binding)
                .copied()
                .collect();
            certain.sort_unstable_by_key(|call| (call.from, call.line, call.callee));
            certain
        })
    }

    /// The text of a file, with its secrets.
    pub fn text(&self, file: FileId) -> Option<Cow<'g, str>> {
        match self.unit(file) {
            Some(unit) => Some(Cow::Borrowed(unit.body.text())),
            None => self
                .project
                .tree()
                .read_text(self.facts.path(file))
                .ok()
                .map(Cow::Owned),
        }
    }

    pub fn unit(&self, file: FileId) -> Option<&'g Unit> {
        self.facts.units.get(self.project, file)
    }

    /// The node that declares `symbol`.
    pub fn node(&self, symbol: Symbol) -> Option<Node<'g>> {
        Some(
            self.unit(symbol.file)?
                .body
                .node(symbol.get(self.project).node),
        )
    }

    pub fn anchor(&self, symbol: Symbol) -> Anchor {
        Anchor::line(
            &self.project[symbol.file].path,
            symbol.get(self.project).line,
        )
    }

    pub fn named(&self, name: &str) -> &[Symbol] {
        self.declarations()
            .by_name
            .get(name)
            .map_or(&[], Vec::as_slice)
    }

    /// Whether a model's reverse relation may be called `name`: a type has it in another case, or
    /// it follows a template.
    pub fn may_be_reverse(&self, name: &str) -> bool {
        let fits = |template: &Name| {
            template.contains('%')
                && name.ends_with(template.rsplit(")s").next().unwrap_or_default())
        };
        self.vocabulary().related.contains(name)
            || self.vocabulary().related.iter().any(fits)
            || self
                .declarations()
                .by_name
                .keys()
                .any(|it| it.starts_with(char::is_uppercase) && it.eq_ignore_ascii_case(name))
    }

    /// The functions called `name` in the language `family`.
    pub fn functions(&self, name: &str, family: Family) -> impl Iterator<Item = Symbol> {
        self.named(name).iter().copied().filter(move |it| {
            it.get(self.project).kind == DeclKind::Function
                && self.project[it.file].family() == Some(family)
        })
    }

    /// Whether `symbol` is a member of a type.
    pub fn is_method(&self, symbol: Symbol) -> bool {
        let decl = symbol.get(self.project);
        decl.is_attached()
            || decl
                .parent
                .is_some_and(|decl| Symbol { decl, ..symbol }.get(self.project).kind.is_type())
    }

    /// Whether a call of `symbol` can run no other function.
    pub fn is_final(&self, symbol: Symbol) -> bool {
        let name = &symbol.get(self.project).name;
        let family = self.project[symbol.file].family();
        let is_rival = |it: &Symbol| {
            if self.is_method(symbol) {
                self.is_method(*it)
            } else {
                it.file == symbol.file
            }
        };
        family.is_some_and(|family| {
            self.functions(name, family)
                .filter(is_rival)
                .nth(1)
                .is_none()
        })
    }

    /// The declaration that `call`, a node of `unit`, is bound to for certain.
    pub fn target(&self, unit: &Unit, call: Node) -> Option<Symbol> {
        let callee = call.get(Role::Callee)?;
        let name = call.called()?;
        let line = unit.line(callee.get(Role::Name).unwrap_or(callee).span());
        let on_line = run_of(self.certain(), (unit.id, line), |it| (it.from, it.line));
        let mut named = on_line
            .iter()
            .map(|it| it.callee)
            .filter(|it| it.get(self.project).name == name);
        let first = named.next().filter(|first| named.all(|it| it == *first))?;
        // The graph knows a site by its line, which a namesake may share.
        let text = unit.body.text()[unit.span_of(line)?.start as usize..]
            .lines()
            .next()?;
        (callee.is(Kind::Name) && !text.contains(&format!(".{name}"))
            || occurrences(text, name) < 2)
            .then_some(first)
    }

    /// The product's certain calls of `symbol`, each with the node above it.
    pub fn sites(&self, symbol: Symbol) -> Vec<(&'g Unit, Node<'g>, Node<'g>)> {
        const MOST: usize = 40;
        let site = |call: &Call| {
            let unit = self.unit(call.from)?;
            let node = unit.body.node(call.node?);
            let inward = |outer: &Node<'g>| {
                outer
                    .children()
                    .find(|inner| inner.id() != node.id() && inner.holds(node))
            };
            let above = std::iter::successors(Some(unit.body.root()), inward).last()?;
            node.is(Kind::Call).then_some((unit, node, above))
        };
        self.uses(symbol)
            .iter()
            .filter(|it| it.via == Via::Binding && !it.is_auxiliary)
            .take(MOST)
            .filter_map(site)
            .collect()
    }

    /// Every site that calls `symbol` or passes it on.
    pub fn uses(&self, symbol: Symbol) -> &'g [Call] {
        run_of(&self.facts.calls.bound, symbol, |it| it.callee)
    }
}
