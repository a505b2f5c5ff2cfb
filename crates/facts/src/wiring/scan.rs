//! Goes through every function of the product, in parallel, and gathers what the rules of the packs
//! match.

use std::ops::{Deref, DerefMut};

use coderec_packs::EntryKind;
use coderec_semantic::value::{
    Access, Closure, Cursor, Evaluator, Event, FunctionId, Host, Invocation, Mode, Site, Unit, Val,
};
use coderec_semantic::{File, FileId, FileRole, Symbol};
use coderec_source::Anchor;
use coderec_syntax::{Family, Kind, NodeId, Role, Tag};
use rayon::prelude::*;

use crate::wiring::effects::{Applications, FileEffects};
use crate::wiring::entries::Registered;
use crate::wiring::links::{Association, Link};
use crate::wiring::rules::Rule;
use crate::wiring::world::World;
use crate::wiring::{env, routes};

/// This many files share an evaluator. A fixed number keeps the result the same on any threads.
const FILES_PER_TASK: usize = 48;
/// How many constructors are followed at once, which is the depth of a usual hierarchy.
const MAX_CONSTRUCTORS: usize = 4;

/// What the scan finds in one file.
#[derive(Default)]
pub(crate) struct Found {
    pub effects: FileEffects,
    /// The calls of the repository's own functions, each with its callee.
    pub own_calls: Vec<(NodeId, FunctionId)>,
    /// Where it takes the whole environment.
    pub whole_env: Option<Anchor>,
    pub links: Vec<Link>,
    pub associations: Vec<Association>,
    pub registered: Vec<Registered>,
    /// The names of stores, each with where it is used.
    pub stores: Vec<(String, Anchor)>,
    /// The lines on which it makes or takes a router.
    pub routing: Vec<u32>,
    /// The packs whose annotated routes it rewrites.
    pub rewrites: Vec<String>,
}

/// The files of the product, in order, each with what was found in it.
pub(crate) type Scans = [(FileId, Found)];

pub(crate) fn all(world: &World) -> Vec<(FileId, Found)> {
    let is_scanned = |file: &File| {
        file.role == FileRole::Product
            && file
                .family()
                .is_some_and(|family| family != Family::Template)
    };
    let files = world.project.files().filter(|(_, file)| is_scanned(file));
    let files: Vec<FileId> = files.map(|(id, _)| id).collect();
    evaluate(world, &files, None)
}

/// Evaluates `files`. With `applications`, only the functions that have those calls are gone
/// through, and only the effects of those calls are noted.
pub(crate) fn evaluate(
    world: &World,
    files: &[FileId],
    applications: Option<&Applications>,
) -> Vec<(FileId, Found)> {
    let task = |files: &[FileId]| {
        let scan = Scan {
            world,
            file: None,
            found: Found::default(),
            applications,
        };
        let mut evaluator = Evaluator::new(world.program, scan);
        let mut scanner = Scanner::of(&mut evaluator);
        let units = files.iter().filter_map(|file| world.unit(*file));
        let scans = units.map(|unit| (unit.id, scanner.scan(unit)));
        scans.collect::<Vec<_>>()
    };
    files
        .par_chunks(FILES_PER_TASK)
        .flat_map_iter(task)
        .collect()
}

/// The state of a scan, which is the host of its evaluator.
pub(crate) struct Scan<'g> {
    world: &'g World<'g>,
    /// The file that is being scanned. There is none while a value of another file is worked out.
    file: Option<FileId>,
    found: Found,
    applications: Option<&'g Applications>,
}

/// The evaluator of a scan. The modules for effects, links, entries and stores add their methods.
pub(crate) struct Scanner<'e, 'g> {
    pub world: &'g World<'g>,
    evaluator: &'e mut Evaluator<'g, Scan<'g>>,
}

impl<'g> Deref for Scanner<'_, 'g> {
    type Target = Evaluator<'g, Scan<'g>>;

    fn deref(&self) -> &Self::Target {
        self.evaluator
    }
}

impl DerefMut for Scanner<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.evaluator
    }
}

impl<'g> Host<'g> for Scan<'g> {
    const MODE: Mode = Mode::Survey;
    type Suspended = Option<FileId>;

    fn suspend(&mut self, unit: &Unit) -> Option<FileId> {
        let scanned = self.file;
        if scanned != Some(unit.id) {
            self.file = None;
        }
        scanned
    }

    fn resume(&mut self, scanned: Option<FileId>) {
        self.file = scanned;
    }

    fn knows(&self, name: &str) -> bool {
        self.world.rules.knows(name)
    }

    fn bound_method(&self, site: Site<'g>, name: &str) -> Option<Symbol> {
        self.world.bound_method(site, name)
    }

    /// A summary stands for each function. Only a constructor is run, and only where summaries are
    /// applied, so that an object has the fields which the summaries of its methods speak of.
    fn follows(
        evaluator: &Evaluator<'g, Self>,
        function: &Closure<'g>,
        _: &Invocation<'g>,
    ) -> bool {
        evaluator.host.applications.is_some()
            && function.site.node.tag() == Tag::Constructor
            && evaluator.stack.len() < MAX_CONSTRUCTORS
    }

    fn intercept(
        evaluator: &mut Evaluator<'g, Self>,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Option<Val<'g>> {
        let mut scanner = Scanner::of(evaluator);
        if !scanner.is_scanning(call.site) {
            return None;
        }
        if let Some(applications) = scanner.host.applications {
            return scanner.apply_summaries(applications, call, at);
        }
        let world = scanner.world;
        if routes::is_call_on_router(world, &mut scanner, call) {
            scanner.found().routing.push(call.site.line());
        }
        None
    }

    fn external(
        evaluator: &mut Evaluator<'g, Self>,
        access: Access<'_, 'g>,
        site: Site<'g>,
    ) -> Option<Val<'g>> {
        let mut scanner = Scanner::of(evaluator);
        if let Access::Call { callee, call } = access {
            if scanner.is_scanning(site) {
                scanner.note_callback(callee, call);
            }
            // The name of a parameter says nothing of what it is given.
            if callee.name() == Some(coderec_semantic::value::UNKNOWN) {
                return None;
            }
        }
        let lookup = env::look_up(scanner.world, access, site, scanner.decorated.as_ref());
        if scanner.is_surveying(site) {
            scanner.survey(access, site);
            for read in &lookup.reads {
                scanner.note_read(read);
            }
        }
        lookup.value
    }

    fn observe(evaluator: &mut Evaluator<'g, Self>, event: Event<'_, 'g>) {
        let mut scanner = Scanner::of(evaluator);
        match event {
            Event::Function(function) if scanner.is_wanted(function.site) => {
                let result = scanner.suppose(function);
                scanner.note_result(function.site, &result);
            }
            Event::Class(class, site) if scanner.is_surveying(site) => {
                scanner.survey_class(class, site);
            }
            Event::Decorator(name, site) if scanner.is_surveying(site) => {
                scanner.survey_decorator(name, site);
            }
            Event::OwnCall(function, call) if scanner.is_surveying(call.site) => {
                let own_call = (call.site.node.id(), function.key());
                scanner.found().own_calls.push(own_call);
            }
            Event::Fallback(name, fallback) if scanner.is_scanning(fallback.site) => {
                scanner.note_fallback(name, fallback);
            }
            _ => {}
        }
    }
}

impl<'e, 'g> Scanner<'e, 'g> {
    fn of(evaluator: &'e mut Evaluator<'g, Scan<'g>>) -> Self {
        let world = evaluator.host.world;
        Self { world, evaluator }
    }

    pub fn found(&mut self) -> &mut Found {
        &mut self.evaluator.host.found
    }

    /// Whether this is the code of the scanned file, met in its turn and not through a call.
    fn is_scanning(&self, site: Site) -> bool {
        self.host.file == Some(site.unit.id) && self.stack.is_empty()
    }

    /// The same, in the pass that notes what the packs match.
    fn is_surveying(&self, site: Site) -> bool {
        self.is_scanning(site) && self.host.applications.is_none()
    }

    /// Whether this pass goes through the body of `function`.
    fn is_wanted(&self, function: Site) -> bool {
        let has_application = |applications: &Applications| {
            !self.running.is_empty() || applications.has_call_in(function)
        };
        self.is_scanning(function) && self.host.applications.is_none_or(has_application)
    }

    fn scan(&mut self, unit: &'g Unit) -> Found {
        self.host.file = Some(unit.id);
        let at = self.fresh_top(unit);
        self.world.fuelled(self.evaluator, unit, |evaluator| {
            evaluator.eval(unit.body.root(), at);
        });
        self.host.file = None;
        if self.host.applications.is_none() {
            self.survey_literals(unit);
            self.mark_patterns(unit);
        }
        std::mem::take(self.found())
    }

    fn survey(&mut self, access: Access<'_, 'g>, site: Site<'g>) {
        let rules = &self.world.rules;
        match access {
            Access::Call { callee, call } => {
                self.survey_call(callee.name().unwrap_or_default(), call);
            }
            // Ruby's `Dir["*.rb"]` is a call.
            Access::Index { table, key } => {
                if let Some(name) = table.name().filter(|name| rules.knows(name)) {
                    let call = Invocation {
                        site,
                        method: "",
                        receiver: None,
                        types: Vec::new(),
                        args: [key.clone()].into(),
                    };
                    self.survey_call(name, &call);
                }
            }
            Access::Name(external) => {
                let mut named = rules.at(site.unit.family, &external.name);
                if named.any(|rule| matches!(rule, Rule::Ambient(_) | Rule::DefaultRouter)) {
                    self.found().routing.push(site.line());
                }
            }
            Access::Type(name) => {
                let mut named = rules.at(site.unit.family, name);
                if named.any(|rule| matches!(rule, Rule::Ambient(_) | Rule::RouterType(..))) {
                    self.found().routing.push(site.line());
                }
            }
            Access::Member { .. } | Access::Contains { .. } => {}
        }
    }

    fn survey_call(&mut self, name: &str, call: &Invocation<'g>) {
        let site = call.site;
        for rule in self.world.rules.at(site.unit.family, name) {
            match rule {
                Rule::Mark(mark) => self.note_mark(mark, name, call),
                Rule::Probe(id, probe) => self.note_probe(id, probe, name, call),
                Rule::Link(link) => self.link(link, call),
                Rule::EntryCall(framework, entry) => self.register_call(framework, entry, call),
                Rule::Store(store) => self.use_store(&store.name, site),
                Rule::EnvAll => self.found().whole_env = Some(site.anchor()),
                Rule::New(_, step) if routes::fits(step, call) => {
                    self.found().routing.push(site.line());
                }
                // A decorator of the repository may be made of the framework's.
                Rule::Annotation(kind, _) if !kind.router.composers.is_empty() => {
                    self.found().routing.push(site.line());
                }
                Rule::Api(_) => self.found().routing.push(site.line()),
                Rule::Rewriter(kind) => {
                    self.found().rewrites.push(kind.framework.pack.name.clone())
                }
                _ => {}
            }
        }
    }

    /// `site` is what the decorator stands on.
    fn survey_decorator(&mut self, name: &str, site: Site<'g>) {
        for rule in self.world.rules.at(site.unit.family, name) {
            match rule {
                Rule::EntryAnnotation(framework, entry) => {
                    self.register(framework, entry.kind, site);
                }
                Rule::Annotation(..) | Rule::Controller(_) => {
                    self.found().routing.push(site.line())
                }
                _ => {}
            }
        }
    }

    fn survey_class(&mut self, class: Symbol, site: Site<'g>) {
        for base in self.external_lineage(class) {
            for rule in self.world.rules.at(site.unit.family, &base) {
                match rule {
                    Rule::EntryBase(framework, entry)
                        if entry.kind == EntryKind::Model || !is_abstract(site) =>
                    {
                        self.register(framework, entry.kind, site);
                    }
                    Rule::ProbeBase(id) => self.note_subclass(id, &base, site),
                    Rule::Controller(_) => self.found().routing.push(site.line()),
                    Rule::EnvBase(rule) => self.read_fields(rule, class, site),
                    _ => {}
                }
            }
        }
    }

    /// Looks at each string of a file for SQL, stores and what it names, and at each option.
    fn survey_literals(&mut self, unit: &'g Unit) {
        let links = self
            .world
            .frameworks_of(unit)
            .flat_map(|framework| &framework.pack.link);
        let links: Vec<_> = links.filter(|link| link.call.is_empty()).collect();
        let mut returned = None;
        for node in unit.body.root().walk() {
            let site = Site { unit, node };
            match node.kind() {
                Kind::Return => returned = node.get(Role::Value).map(|value| value.id()),
                Kind::Pair => self.note_option(site),
                Kind::Str | Kind::Text if !matches!(node.role(), Role::Doc | Role::Source) => {
                    if let Some(text) = node.string() {
                        self.mark_sql(site, &text);
                        self.note_store(&text, site);
                        self.link_string(&links, &text, site, returned == Some(node.id()));
                    }
                }
                _ => {}
            }
        }
    }
}

/// Whether a class is there to be inherited from, by its keyword or by its name.
fn is_abstract(class: Site) -> bool {
    let header = class.node.text().lines().next().unwrap_or_default();
    let name = class.node.name().unwrap_or_default();
    header.contains("abstract ") || name.starts_with("Base") || name.starts_with("Application")
}
