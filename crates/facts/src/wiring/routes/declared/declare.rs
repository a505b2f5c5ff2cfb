//! Makes declarations of the candidates, applies the calls that change them, and links them up.

use coderec_semantic::value::{Invocation, Item, Site, Val};
use coderec_semantic::{Resolution, Symbol, Target};
use coderec_syntax::{Family, Kind, Role, Tag};

use super::candidates::Candidate;
use super::naming::given_names;
use super::{Declaration, Declarations, Handler, Parent, Rule};
use crate::wiring::routes::guards::{decorators_wrap, guard};
use crate::wiring::routes::handled_by::{class_of, exports_of, resolve_type, unwrapped};
use crate::wiring::routes::trace::{self, call_of, is_block_parameter, links, result_of};

/// A declaration may wait for its parent this many times, which is deeper than commands nest.
const MAX_ROUNDS: usize = 6;

impl<'g> Declarations<'g> {
    pub fn declare(&mut self, candidates: Vec<Candidate<'g>>) {
        let mut waiting: Vec<&Candidate> = candidates.iter().collect();
        let mut declared = Vec::new();
        for round in 1..=MAX_ROUNDS {
            waiting.retain(|candidate| {
                let declaring = candidate
                    .rules
                    .iter()
                    .filter(|rule| rule.keys.changes.is_empty());
                // Later rules are for what has no parent, which shows only in the end.
                let count = if round == MAX_ROUNDS { usize::MAX } else { 1 };
                for &rule in declaring.take(count) {
                    if !rule.keys.nested || self.parent(rule, candidate).is_some() {
                        let made = self.add(rule, candidate);
                        declared.extend(made.into_iter().map(|id| (id, *candidate)));
                        trace::refuel(&mut self.tracer, candidate.site.unit);
                        return false;
                    }
                }
                true
            });
        }
        for (id, candidate) in declared {
            self.link(id, candidate);
        }
        for candidate in &candidates {
            for &rule in candidate
                .rules
                .iter()
                .filter(|rule| !rule.keys.changes.is_empty())
            {
                self.change(rule, candidate);
            }
            trace::refuel(&mut self.tracer, candidate.site.unit);
        }
        self.adopt();
    }

    /// A declaration that says nothing yet.
    pub fn push(&mut self, rule: Rule<'g>, site: Site<'g>, subject: Option<Site<'g>>) -> usize {
        let id = self.all.len();
        self.all.push(Declaration {
            rule,
            site,
            subject,
            call: None,
            names: Vec::new(),
            handler: None,
            parents: Vec::new(),
            guards: Vec::new(),
            conditions: Vec::new(),
            is_program: rule.keys.program,
        });
        self.by_node
            .entry(subject.unwrap_or(site).key())
            .or_default()
            .push(id);
        id
    }

    /// The declarations that a candidate makes. There are none if it lacks what its rule needs.
    fn add(&mut self, rule: Rule<'g>, candidate: &Candidate<'g>) -> Vec<usize> {
        let keys = rule.keys;
        let call = candidate.call.as_ref().map(|call| self.with_tables(call));
        let given = call
            .as_ref()
            .map(|call| given_names(&self.programs, keys, call));
        let given = given.unwrap_or_default();
        let subject = candidate.subject;
        // A base says less than an annotation of the same class.
        let is_repeated = call.is_none() && self.at(rule, candidate.site).next().is_some();
        let mut handlers = Vec::new();
        let mut class = None;
        let mut wrappers = Vec::new();
        match subject {
            Some(subject) if matches!(subject.node.kind(), Kind::Function | Kind::Lambda) => {
                handlers.push(Some(Handler::Function(subject)));
            }
            Some(subject) => class = self.world.around(subject),
            None => {
                let item = call.as_ref().and_then(|call| call.one(&keys.handler));
                if let Some(item) = item.filter(|item| !matches!(item.val, Val::Null | Val::Map(_)))
                {
                    class = self.handling_class(item);
                    let (function, around) = unwrapped(&item.val);
                    if class.is_none() {
                        wrappers = around;
                        handlers.push(Some(function.map_or(Handler::Unknown, Handler::Function)));
                    }
                }
            }
        }
        if let Some(class) = class {
            if is_repeated || subject.is_some() && self.is_abstract(class) {
                return Vec::new();
            }
            handlers.extend(self.handlers_in(keys, class).into_iter().map(Some));
        }
        if handlers.is_empty() {
            handlers.push(None);
        }
        let mut made = Vec::new();
        for handler in handlers {
            if let Some(Handler::Function(function)) = handler {
                self.handlers.insert(function.key());
            }
            let Some(names) = self.names(keys, &given, candidate, class, handler) else {
                continue;
            };
            let place = subject.unwrap_or(candidate.site);
            let same = self.at(rule, place).find(|id| self.all[*id].names == names);
            let id = same.unwrap_or_else(|| self.push(rule, candidate.site, subject));
            made.push(id);
            if same.is_some() {
                continue;
            }
            let own_guards = self.own_guards(rule, candidate, handler);
            let declaration = &mut self.all[id];
            declaration.names = names;
            declaration.handler = handler;
            declaration.conditions.clone_from(&candidate.conditions);
            declaration.guards = [own_guards, wrappers.clone()].concat();
            declaration.call.clone_from(&call);
            // A literal is known again by its entries, and a class by the call that names it.
            let entry = call.as_ref().and_then(|call| call.args.first());
            let entry = entry.filter(|_| candidate.site.node.kind() == Kind::Record);
            let named = class
                .and_then(|class| self.world.site(class))
                .filter(|_| subject.is_none());
            for site in entry.map(|entry| entry.site).into_iter().chain(named) {
                self.by_node.entry(site.key()).or_default().push(id);
            }
            if let Some(class) = class.filter(|_| keys.members.is_some()) {
                self.add_members(id, class);
            }
        }
        made
    }

    /// The class that `item` is or makes, unless it only has the function that is meant.
    fn handling_class(&mut self, item: &Item<'g>) -> Option<Symbol> {
        let is_wrapper = !unwrapped(&item.val).1.is_empty();
        class_of(&mut self.tracer, &item.val).filter(|_| !is_wrapper)
    }

    /// `call` with a table of its exports in the place of each script, and with each class that a
    /// path of Ruby's names.
    fn with_tables(&mut self, call: &Invocation<'g>) -> Invocation<'g> {
        let mut args = call.args.to_vec();
        for arg in &mut args {
            arg.val = self.tracer.default_export(arg.val.clone(), arg.site);
            if let Val::Module(Target::File(file)) = arg.val {
                arg.val = Val::Map(exports_of(&mut self.tracer, file));
            }
            if arg.site.node.tag() == Tag::Path
                && arg.site.unit.family == Family::Ruby
                && let Some(path) = arg.site.node.path()
                && let Resolution::Own(Target::Decl(class)) =
                    resolve_type(&mut self.tracer, arg.site, &path.join("."))
            {
                arg.val = self.tracer.symbol(class);
            }
        }
        call.with_args(args)
    }

    /// The declarations of the set of `rule` that are known by the node at `site`.
    pub fn at(&self, rule: Rule<'g>, site: Site<'g>) -> impl Iterator<Item = usize> + Clone {
        let found = self.by_node.get(&site.key()).into_iter().flatten();
        found
            .copied()
            .filter(move |id| self.all[*id].rule.has_same_set(rule))
    }

    /// The declaration that a value is, or that it was made from.
    fn declaration_in(&mut self, rule: Rule<'g>, val: &Val<'g>) -> Option<usize> {
        let mut is_in_block = false;
        for link in links(val) {
            let (site, call) = match link {
                Val::Opaque(made) if is_block_parameter(made) => {
                    is_in_block = true;
                    continue;
                }
                Val::Opaque(made) if made.args.is_none() => continue,
                Val::Opaque(made) if made.from.as_function().is_some() => {
                    let result = result_of(&mut self.tracer, link)?;
                    let is_plain = result
                        .as_opaque()
                        .is_none_or(|made| made.from.as_function().is_none());
                    return is_plain.then(|| self.declaration_in(rule, &result))?;
                }
                Val::Opaque(made) => (made.site, call_of(made)),
                Val::Map(entries) => {
                    let site = entries.first()?.site;
                    let call = Invocation {
                        site,
                        method: "",
                        receiver: None,
                        types: Vec::new(),
                        args: entries.clone(),
                    };
                    (site, Some(call))
                }
                Val::Function(function) => (function.site, None),
                Val::Type(class) => (self.world.site(*class)?, None),
                Val::Object(object) => (self.world.site(self.tracer.objects[*object].class)?, None),
                _ => return None,
            };
            let mut found: Vec<usize> = self.at(rule, site).collect();
            found.retain(|id| is_in_block || !self.all[*id].rule.keys.chains);
            is_in_block &= call.is_none();
            // One place makes many where a helper is called with different names.
            let has_name = |id: &usize| {
                let declaration = &self.all[*id];
                let names = |call| given_names(&self.programs, declaration.rule.keys, call);
                call.as_ref().map(names) == declaration.call.as_ref().map(names)
            };
            if let Some(id) = found
                .iter()
                .copied()
                .find(has_name)
                .or(found.first().copied())
            {
                return Some(id);
            }
            // What is made of an instance stands for it, as a parser does for its first command.
            if let Some(call) = call.filter(|_| site.node.kind() == Kind::New)
                && let Some(first @ Val::Object(_)) = call.args.first().map(|arg| &arg.val)
            {
                return self.declaration_in(rule, first);
            }
        }
        None
    }

    /// The declaration of the block or the class that a candidate stands in.
    fn enclosing(&mut self, rule: Rule<'g>, candidate: &Candidate<'g>) -> Option<usize> {
        if let Some(id) = candidate
            .block
            .as_ref()
            .and_then(|block| self.declaration_in(rule, block))
        {
            return Some(id);
        }
        let inner = self
            .world
            .around(candidate.subject.unwrap_or(candidate.site))?;
        let class = self.world.site(self.world.class_around(inner)?)?;
        let is_itself = candidate
            .subject
            .is_some_and(|subject| subject.key() == class.key());
        self.at(rule, class).next().filter(|_| !is_itself)
    }

    fn parent(&mut self, rule: Rule<'g>, candidate: &Candidate<'g>) -> Option<usize> {
        let call = candidate.call.as_ref();
        // What stands before the name of an annotation is its package, and no value.
        let call =
            call.filter(|call| candidate.subject.is_none() || decorators_wrap(call.site.unit));
        match call.and_then(|call| call.one(&rule.keys.parent)) {
            Some(item) => self.declaration_in(rule, &item.val),
            None if rule.keys.nested || !rule.keys.parent.is_empty() => {
                self.enclosing(rule, candidate)
            }
            None => None,
        }
    }

    pub fn put_below(&mut self, child: usize, parent: Option<usize>, names: Vec<String>) {
        let link = Parent { id: parent, names };
        if parent != Some(child) && !self.all[child].parents.contains(&link) {
            self.all[child].parents.push(link);
        }
    }

    /// Puts a declaration below its parent, and its children below it.
    fn link(&mut self, id: usize, candidate: &Candidate<'g>) {
        let rule = self.all[id].rule;
        if let Some(parent) = self.parent(rule, candidate) {
            self.put_below(id, Some(parent), Vec::new());
        }
        for item in candidate
            .call
            .iter()
            .flat_map(|call| call.all(&rule.keys.children))
        {
            if let Some(child) = self.declaration_in(rule, &item.val) {
                self.put_below(child, Some(id), Vec::new());
            }
        }
    }

    fn change(&mut self, rule: Rule<'g>, candidate: &Candidate<'g>) {
        let (keys, Some(call)) = (rule.keys, &candidate.call) else {
            return;
        };
        let call = &self.with_tables(call);
        let picked = call.all(&keys.changes);
        let mut changed = Vec::new();
        for item in &picked {
            changed.extend(self.declaration_in(rule, &item.val));
        }
        if picked.is_empty() && call.receiver.is_none() && keys.parent.is_empty() {
            changed.extend(self.enclosing(rule, candidate));
        }
        let names = self.names(
            keys,
            &given_names(&self.programs, keys, call),
            candidate,
            None,
            None,
        );
        let names = names.unwrap_or_default();
        let handler = match candidate.subject {
            Some(function) if function.node.get(Role::Body).is_some() => {
                Some(Handler::Function(function))
            }
            _ => call.one(&keys.handler).map(|item| {
                let function = unwrapped(&item.val).0;
                function.map_or(Handler::Unknown, Handler::Function)
            }),
        };
        for id in changed {
            if !keys.parent.is_empty() {
                let parent = self.parent(rule, candidate);
                if parent.is_some() || !keys.nested {
                    self.put_below(id, parent, names.clone());
                } else {
                    // It is added to the program, which no rule declares.
                    self.all[id].is_program = false;
                    if !names.is_empty() {
                        self.all[id].names.clone_from(&names);
                    }
                }
            } else if !names.is_empty() {
                self.all[id].names.clone_from(&names);
            }
            let declaration = &mut self.all[id];
            declaration.is_program |= keys.program;
            declaration
                .guards
                .extend(call.all(&keys.guards).into_iter().map(guard));
            if handler.is_some() && !keys.handler.is_empty() {
                declaration.handler = handler;
            }
        }
    }

    fn adopt(&mut self) {
        for parent in 0..self.all.len() {
            let Declaration { rule, site, .. } = self.all[parent];
            if !rule.keys.adopts {
                continue;
            }
            for child in 0..self.all.len() {
                let orphan = &self.all[child];
                if orphan.rule.has_same_set(rule)
                    && orphan.subject.is_some()
                    && orphan.parents.is_empty()
                    && self
                        .world
                        .is_same_package(&orphan.site.unit.path, &site.unit.path)
                {
                    self.put_below(child, Some(parent), Vec::new());
                }
            }
        }
    }
}
