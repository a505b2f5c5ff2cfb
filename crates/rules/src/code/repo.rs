//! What rules know of the repository as a whole.

use std::borrow::Cow;
use std::iter::successors;
use std::sync::OnceLock;

use coderec_facts::{Facts, Unit};
use coderec_semantic::{Call, FileId, FileRole, Project, Symbol, Via, run_of};
use coderec_source::Anchor;
use coderec_syntax::{DeclKind, Family, Kind, Name, Node};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::schema::Schemas;
use crate::code::tree::Syntax;
use crate::code::vocabulary::Vocabulary;
use crate::known::Known;

/// A rule samples the callers of a function, since each costs the tree of its file.
const MAX_CALL_SITES: usize = 40;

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
                    let namesakes = all.by_name.entry(decl.name.clone()).or_default();
                    namesakes.push(Symbol { file, decl: id });
                }
                let bases = decl.bases.iter().filter_map(|base| base.rsplit('.').next());
                all.extended.extend(bases.map(Name::from));
            }
        }
        all
    }
}

/// A call in the tree of its file.
pub(crate) struct CallSite<'g> {
    pub unit: &'g Unit,
    pub call: Node<'g>,
    /// What receives the call's value.
    pub parent: Node<'g>,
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
        }
    }

    /// The same, with the costliest table built at once on all threads.
    pub fn with_vocabulary(facts: Facts<'g>) -> Self {
        let mut repo = Self::of(facts);
        let vocabulary = repo
            .project
            .par_files()
            .fold(Vocabulary::default, |all, (file, _)| {
                all.with_file(facts, &repo.known, file)
            })
            .reduce(Vocabulary::default, Vocabulary::merge);
        repo.vocabulary = vocabulary.into();
        repo
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        self.vocabulary.get_or_init(|| {
            self.project
                .files()
                .fold(Vocabulary::default(), |all, (file, _)| {
                    all.with_file(self.facts, &self.known, file)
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

    /// The text of a file, with its secrets.
    pub fn text(&self, file: FileId) -> Option<Cow<'g, str>> {
        if let Some(unit) = self.unit(file) {
            return Some(Cow::Borrowed(unit.body.text()));
        }
        let text = self.project.tree().read_text(self.facts.path(file));
        text.ok().map(Cow::Owned)
    }

    pub fn unit(&self, file: FileId) -> Option<&'g Unit> {
        self.facts.units.get(self.project, file)
    }

    /// The node that declares `symbol`.
    pub fn node(&self, symbol: Symbol) -> Option<Node<'g>> {
        let unit = self.unit(symbol.file)?;
        Some(unit.body.node(symbol.get(self.project).node))
    }

    pub fn anchor(&self, symbol: Symbol) -> Anchor {
        Anchor::line(
            &self.project[symbol.file].path,
            symbol.get(self.project).line,
        )
    }

    /// The declarations called `name`, outside the tests.
    pub fn named(&self, name: &str) -> &[Symbol] {
        self.declarations()
            .by_name
            .get(name)
            .map_or(&[], Vec::as_slice)
    }

    /// The declarations around a line, the innermost first.
    pub fn symbols_at(&self, file: FileId, line: u32) -> Vec<Symbol> {
        let start = self.unit(file).and_then(|unit| unit.span_of(line));
        let (Some(start), Some(summary)) = (start, self.project[file].summary()) else {
            return Vec::new();
        };
        let outward = summary.outward(summary.around(start));
        outward.map(|decl| Symbol { file, decl }).collect()
    }

    /// Whether any type has a base called `name`.
    pub fn is_extended(&self, name: &str) -> bool {
        self.declarations().extended.contains(name)
    }

    /// Whether a model's reverse relation may be called `name`. That is the name which the other
    /// side gives it, perhaps as a template such as `%(class)s_items`, or else the other model's
    /// name in lower case.
    pub fn may_be_reverse_relation(&self, name: &str) -> bool {
        let fits = |given: &Name| match given.rsplit_once(")s") {
            Some((_, fixed_end)) => name.ends_with(fixed_end),
            None => given == name,
        };
        let is_model_name = |declared: &Name| {
            declared.starts_with(char::is_uppercase) && declared.eq_ignore_ascii_case(name)
        };
        self.vocabulary().related.iter().any(fits)
            || self.declarations().by_name.keys().any(is_model_name)
    }

    /// The functions called `name` in the language `family`.
    pub fn functions(&self, name: &str, family: Family) -> impl Iterator<Item = Symbol> {
        self.named(name).iter().copied().filter(move |symbol| {
            symbol.get(self.project).kind == DeclKind::Function
                && self.project[symbol.file].family() == Some(family)
        })
    }

    /// Whether `symbol` is a member of a type.
    pub fn is_method(&self, symbol: Symbol) -> bool {
        let decl = symbol.get(self.project);
        let parent = decl.parent.map(|decl| Symbol { decl, ..symbol });
        decl.is_attached() || parent.is_some_and(|parent| parent.get(self.project).kind.is_type())
    }

    /// Whether a call of `symbol` can run no other function. A method may be overridden by any
    /// method of its name, and a function replaced by another in its file.
    pub fn is_final(&self, symbol: Symbol) -> bool {
        let Some(family) = self.project[symbol.file].family() else {
            return false;
        };
        let is_method = self.is_method(symbol);
        let mut candidates = self
            .functions(&symbol.get(self.project).name, family)
            .filter(|other| {
                if is_method {
                    self.is_method(*other)
                } else {
                    other.file == symbol.file
                }
            });
        candidates.nth(1).is_none()
    }

    /// Some of the calls in the product that are bound to `symbol` for certain.
    pub fn call_sites(&self, symbol: Symbol) -> impl Iterator<Item = CallSite<'g>> {
        self.uses(symbol)
            .iter()
            .filter(|call| call.via == Via::Binding && !call.is_auxiliary)
            .take(MAX_CALL_SITES)
            .filter_map(|call| self.call_site(call))
    }

    fn call_site(&self, call: &Call) -> Option<CallSite<'g>> {
        let unit = self.unit(call.from)?;
        let call = unit.body.node(call.node?).of(Kind::Call)?;
        let inward = |outer: &Node<'g>| {
            outer
                .children()
                .find(|inner| inner.id() != call.id() && inner.holds(call))
        };
        let parent = successors(Some(unit.body.root()), inward).last()?;
        Some(CallSite { unit, call, parent })
    }

    /// Every site that calls `symbol` or passes it on.
    pub fn uses(&self, symbol: Symbol) -> &'g [Call] {
        run_of(&self.facts.calls.bound, symbol, |call| call.callee)
    }
}
