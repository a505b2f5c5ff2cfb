//! Finds the calls, literals, annotations and classes that the rules fit.

use coderec_packs::{EndpointRule, Names};
use coderec_semantic::value::{Invocation, Item, Site, UNKNOWN, Unit, Val};
use coderec_semantic::{FileId, Framework, Resolution, Symbol};
use coderec_syntax::{Decl, DeclKind, Family, Flags, Kind, Node, Role, Tag};
use rustc_hash::FxHashSet;

use super::{Declarations, Rule};
use crate::wiring::routes::handled_by::resolve_type;
use crate::wiring::routes::trace::{
    self, Traced, annotations, called_name, callee_of, links, result_of,
};

/// A library's object is looked for this many imports away from a script that imports the library.
const MAX_IMPORT_HOPS: usize = 2;

/// A piece of code, and the rules that fit it.
pub(super) struct Candidate<'g> {
    pub rules: Vec<Rule<'g>>,
    pub site: Site<'g>,
    pub call: Option<Invocation<'g>>,
    /// The function or the class that an annotation or a base is of.
    pub subject: Option<Site<'g>>,
    /// What the call whose block it stands in gives to that block.
    pub block: Option<Val<'g>>,
    pub conditions: Vec<String>,
}

/// The last names by which the rules of one file know calls, annotations and types of literals.
#[derive(Default)]
struct LastNames<'g> {
    calls: FxHashSet<&'g str>,
    annotations: FxHashSet<&'g str>,
    records: FxHashSet<&'g str>,
}

/// Whether `call`, which may stand on a `subject`, meets the conditions of a rule.
fn meets(keys: &EndpointRule, call: &Invocation, subject: Option<Site>) -> bool {
    let subject_name = subject.and_then(|subject| subject.node.name());
    if keys
        .function
        .as_deref()
        .is_some_and(|name| subject_name != Some(name))
    {
        return false;
    }
    keys.when.as_ref().is_none_or(|(selector, pattern)| {
        let text = |item: &Item| {
            pattern
                .0
                .is_match(item.val.known().unwrap_or(item.site.node.text()))
        };
        call.all(selector).into_iter().any(text)
    })
}

impl<'g> Declarations<'g> {
    /// In the order in which they run, and those that do not run last.
    pub fn candidates(&mut self) -> Vec<Candidate<'g>> {
        let world = self.world;
        let near = self.near_libraries();
        let mut wanted = Vec::new();
        let mut files = Vec::new();
        for (id, file) in world.project.files().filter(|(_, file)| file.is_core()) {
            let mut rules = self.rules.clone();
            rules.retain(|rule| {
                rule.framework.speaks(file.family())
                    && (rule.keys.files.is_empty()
                        || rule.framework.has_file(&rule.keys.files, &file.path))
            });
            if !rules.is_empty()
                && let Some(unit) = world.unit(id)
            {
                let is_near = |rule: &Rule| near.contains(&(id, rule.framework.pack.name.as_str()));
                let names = self.last_names(unit, &rules, is_near);
                wanted.extend(self.wanted_in(unit, &names));
                files.push((unit, rules, names));
            }
        }
        let mut candidates = Vec::new();
        for traced in trace::calls(&mut self.tracer, &wanted) {
            let file = files.binary_search_by_key(&traced.call.site.unit.id, |(unit, ..)| unit.id);
            candidates.extend(
                file.ok()
                    .and_then(|file| self.of_call(&files[file].1, traced)),
            );
        }
        for (unit, rules, names) in &files {
            let summary = world.summary(unit.id);
            for (id, decl) in summary.into_iter().flat_map(|summary| summary.declared()) {
                let symbol = Symbol {
                    file: unit.id,
                    decl: id,
                };
                if !decl.flags.contains(Flags::TEST) {
                    candidates.extend(self.of_annotations(rules, names, unit.site(decl.node)));
                    candidates.extend(self.of_class(rules, symbol, decl, unit));
                }
            }
            trace::refuel(&mut self.tracer, unit);
        }
        candidates
    }

    /// The scripts that import a pack's library, and those that are a few imports away from one. In
    /// JavaScript, names such as `on` and `use` are too common to be followed everywhere.
    fn near_libraries(&self) -> FxHashSet<(FileId, &'g str)> {
        let world = self.world;
        let mut near = FxHashSet::default();
        for framework in &world.graph.frameworks {
            if framework.pack.endpoints.is_empty() || !framework.speaks(Some(Family::Script)) {
                continue;
            }
            let scripts = || world.project.summaries(Family::Script);
            let mut files = FxHashSet::default();
            for (file, summary) in scripts() {
                let mut imports = summary.imports.iter();
                if imports
                    .any(|import| Framework::names_package(&framework.pack.needs, &import.source))
                {
                    files.insert(file);
                }
            }
            let imported = |file| world.graph.imports.from(file).iter().map(|edge| edge.to);
            let importers = scripts().map(|(file, _)| file);
            let importers: Vec<FileId> = importers
                .filter(|file| imported(*file).any(|to| files.contains(&to)))
                .collect();
            files.extend(importers);
            for _ in 0..MAX_IMPORT_HOPS {
                let next: Vec<FileId> = files.iter().flat_map(|file| imported(*file)).collect();
                files.extend(next);
            }
            near.extend(
                files
                    .into_iter()
                    .map(|file| (file, framework.pack.name.as_str())),
            );
        }
        near
    }

    fn last_names(
        &self,
        unit: &'g Unit,
        rules: &[Rule<'g>],
        is_near: impl Fn(&Rule) -> bool,
    ) -> LastNames<'g> {
        let imports = self
            .world
            .summary(unit.id)
            .map_or(&[][..], |summary| &summary.imports);
        let add = |last_names: &mut FxHashSet<&'g str>, names: &'g Names| {
            for name in names.iter() {
                last_names.insert(Names::last(name));
                // An import may give it another name.
                for import in imports
                    .iter()
                    .filter(|import| name.starts_with(import.source.as_str()))
                {
                    let items = import.items.iter();
                    let items = items
                        .filter(|item| import.source == name || item.name == Names::last(name));
                    last_names.extend(items.map(|item| item.local.as_str()));
                }
            }
        };
        let mut names = LastNames::default();
        for rule in rules {
            if unit.family != Family::Script || is_near(rule) {
                add(&mut names.calls, &rule.keys.call);
            }
            add(&mut names.annotations, &rule.keys.annotation);
            add(&mut names.records, &rule.keys.record);
        }
        names
    }

    /// The calls and the literals of a file whose values are needed, and the annotations inside its
    /// functions.
    fn wanted_in(&self, unit: &'g Unit, names: &LastNames) -> Vec<Site<'g>> {
        let summary = self.world.summary(unit.id);
        let mut wanted = Vec::new();
        if !names.annotations.is_empty() {
            let decls = summary.into_iter().flat_map(|summary| &summary.decls);
            for decl in decls.filter(|decl| decl.is_local) {
                wanted.extend(decorators(unit.body.node(decl.node), names));
            }
        }
        if !names.calls.is_empty() || !names.records.is_empty() {
            let is_wanted_type = |written: Node| {
                let last = written.path().and_then(|mut path| path.pop());
                last.is_some_and(|last| names.records.contains(last))
            };
            for node in unit.body.root().walk() {
                if let Some(callee) = callee_of(node) {
                    let source = callee.get(Role::Source).and_then(|source| source.string());
                    let name = source.as_deref().map(Names::last).or(called_name(node));
                    if name.is_some_and(|name| names.calls.contains(name)) {
                        wanted.push(node);
                    }
                } else if let (Kind::Record, Some(written)) = (node.kind(), node.get(Role::Type)) {
                    if is_wanted_type(written) {
                        wanted.push(node);
                    } else if element_type(written).is_some_and(is_wanted_type) {
                        wanted.extend(node.children().filter(|child| is_untyped_record(*child)));
                    }
                }
            }
        }
        wanted.into_iter().map(|node| Site { unit, node }).collect()
    }

    fn of_call(&mut self, rules: &[Rule<'g>], traced: Traced<'g>) -> Option<Candidate<'g>> {
        let Traced { call, callee, .. } = &traced;
        let site = call.site;
        let is_record = site.node.kind() == Kind::Record;
        let names = if is_record {
            vec![self.record_type(site)?]
        } else {
            self.callee_names(callee, call)
        };
        let mut rules = rules.to_vec();
        rules.retain(|Rule { keys, .. }| {
            let patterns = match traced.decorated {
                Some(_) => &keys.annotation,
                None if is_record => &keys.record,
                None => &keys.call,
            };
            names.iter().any(|name| patterns.has(name)) && meets(keys, call, traced.decorated)
        });
        (!rules.is_empty()).then_some(Candidate {
            rules,
            site,
            call: Some(traced.call),
            subject: traced.decorated,
            block: traced.block,
            conditions: traced.conditions,
        })
    }

    /// The names by which a rule may know a callee. A long chain of calls loses the start of its
    /// name, and so does one that starts at a function of the repository. Such a callee also gets a
    /// name that is made of the start and its own last part.
    fn callee_names(&mut self, callee: &Val<'g>, call: &Invocation<'g>) -> Vec<String> {
        let name = match callee {
            Val::Opaque(external) => external.name.to_string(),
            Val::Unknown => format!("{UNKNOWN}.{}", call.method),
            // The body of a Ruby class cannot call a method of its instances.
            Val::Function(method) if self.is_out_of_reach(method.site, call) => {
                return vec![call.method.to_owned()];
            }
            // What the repository declares is no library's.
            _ => return Vec::new(),
        };
        if !name.starts_with(UNKNOWN) {
            return vec![name];
        }
        let start = links(callee).filter(|link| link.name().is_some()).last();
        let start = start.and_then(|start| self.external_name(start));
        let mut names = vec![name];
        names.extend(start.map(|start| format!("{start}.{}", call.method)));
        names
    }

    fn is_out_of_reach(&self, method: Site<'g>, call: &Invocation<'g>) -> bool {
        let decl_at = |site| Some(self.world.around(site)?.get(self.world.project));
        call.site.unit.family == Family::Ruby
            && call.receiver.is_none()
            && decl_at(call.site).is_some_and(|outer| outer.kind == DeclKind::Class)
            && decl_at(method).is_some_and(|method| !method.flags.contains(Flags::STATIC))
    }

    /// The name of a library's value, which a function of the repository may give.
    fn external_name(&mut self, val: &Val<'g>) -> Option<String> {
        let Some(function) = val.as_opaque()?.from.as_function() else {
            return val.name().map(str::to_owned);
        };
        let declared = function.site.node.all(Role::Type).flat_map(Node::walk);
        for path in declared.filter_map(Node::path) {
            if let Resolution::External(name) =
                resolve_type(&mut self.tracer, function.site, &path.join("."))
                && name.contains('.')
            {
                return Some(name);
            }
        }
        let result = result_of(&mut self.tracer, val)?;
        result.name().map(str::to_owned)
    }

    /// The external type of a literal, which an element of a slice may leave out.
    fn record_type(&mut self, record: Site<'g>) -> Option<String> {
        let written = record.node.get(Role::Type).or_else(|| {
            let outer = record.path_from_root().into_iter().nth_back(1)?;
            element_type(outer.node.get(Role::Type)?)
        })?;
        match resolve_type(&mut self.tracer, record, &written.path()?.join(".")) {
            Resolution::External(name) => Some(name),
            _ => None,
        }
    }

    fn of_annotations(
        &mut self,
        rules: &[Rule<'g>],
        names: &LastNames,
        subject: Site<'g>,
    ) -> Vec<Candidate<'g>> {
        let may_have_any = decorators(subject.node, names).next().is_some()
            || subject.unit.family == Family::Elixir && subject.node.kind() == Kind::Class;
        if !may_have_any || names.annotations.is_empty() {
            return Vec::new();
        }
        let mut candidates = Vec::new();
        for (name, call) in annotations(&mut self.tracer, subject) {
            let mut rules = rules.to_vec();
            rules.retain(|rule| {
                rule.keys.annotation.has(&name) && meets(rule.keys, &call, Some(subject))
            });
            if !rules.is_empty() {
                candidates.push(Candidate {
                    rules,
                    site: call.site,
                    call: Some(call),
                    subject: Some(subject),
                    block: None,
                    conditions: Vec::new(),
                });
            }
        }
        candidates
    }

    fn of_class(
        &mut self,
        rules: &[Rule<'g>],
        class: Symbol,
        decl: &Decl,
        unit: &'g Unit,
    ) -> Option<Candidate<'g>> {
        if !matches!(decl.kind, DeclKind::Class | DeclKind::Struct) {
            return None;
        }
        let mut rules = rules.to_vec();
        rules.retain(|Rule { keys, .. }| {
            keys.exports.iter().any(|name| *name == decl.name)
                || !keys.base.is_empty() && {
                    let bases = self.tracer.external_lineage(class);
                    bases.iter().any(|base| keys.base.has(base))
                }
        });
        let site = unit.site(decl.node);
        (!rules.is_empty()).then_some(Candidate {
            rules,
            site,
            call: None,
            subject: Some(site),
            block: None,
            conditions: Vec::new(),
        })
    }
}

/// The expressions of the annotations of a declaration that have one of the wanted names.
fn decorators<'t>(declaration: Node<'t>, names: &LastNames) -> impl Iterator<Item = Node<'t>> {
    let all = declaration.all(Role::Decorator);
    all.filter_map(|decorator| decorator.get(Role::Value))
        .filter(|node| {
            let last = called_name(*node).or(node.name());
            names
                .annotations
                .contains(last.unwrap_or(node.identifier()))
        })
}

fn element_type(written: Node<'_>) -> Option<Node<'_>> {
    (written.tag() == Tag::Array).then(|| written.children().last())?
}

fn is_untyped_record(node: Node) -> bool {
    node.kind() == Kind::Record && node.get(Role::Type).is_none()
}
