//! Filters that a framework finds by their base or their annotation.

use std::collections::BTreeSet;

use coderec_packs::{Names, PathPolicy, PolicyClass};
use coderec_semantic::value::Site;
use coderec_semantic::{Framework, Symbol};
use coderec_source::Anchor;
use coderec_syntax::{DeclKind, Kind, Modifiers, Node, Role, Tag};

use super::arguments::matchers_in;
use super::matching::{Fit, Matcher};
use super::rules::{Rule, RuleList};
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::{Guard, GuardCode};

/// How a pointcut starts that picks methods by their names or their places.
const METHOD_PATTERNS: [&str; 3] = ["\"execution(", "\"within(", "\"bean("];
/// The method in which a resolver of arguments names what it is for.
const SUPPORTS: &str = "supportsParameter";

impl<'g> RouteBuilder<'_, 'g> {
    /// Adds a list for each class of a policy that no call in `lists` has registered.
    pub(super) fn add_class_lists(
        &mut self,
        framework: &'g Framework,
        policy: &'g PathPolicy,
        lists: &mut Vec<RuleList>,
    ) {
        let world = self.world;
        let mut seen = BTreeSet::new();
        if !policy.classes.is_empty() {
            // A descriptor says for which paths its filters run.
            let frameworks = world.graph.frameworks.iter();
            let others = frameworks.filter(|other| other.pack.name != framework.pack.name);
            let policies = others.flat_map(|other| &other.pack.path_policy);
            for rule in policies
                .flat_map(|other| self.xml_lists(other))
                .flat_map(|list| list.rules)
            {
                if let GuardCode::Class(class) = rule.guard.runs {
                    seen.insert(class);
                }
            }
        }
        for entry in &policy.classes {
            for class in self.filter_classes(framework, entry) {
                let Some(site) = world.site(class).filter(|_| seen.insert(class)) else {
                    continue;
                };
                let mut skips = entry.skips.iter();
                let may_skip = skips.any(|name| self.action(class, Some(name)).is_some());
                let certainty = Fit::sure(!may_skip);
                let mut is_registered = false;
                for rule in lists.iter_mut().flat_map(|list| &mut list.rules) {
                    if rule.guard.runs == GuardCode::Class(class) {
                        rule.certainty = rule.certainty.min(certainty);
                        is_registered = true;
                    }
                }
                if !is_registered {
                    let rules = self.class_rules(policy, entry, class, site);
                    lists.push(RuleList {
                        certainty: certainty.min(self.certainty(policy, site)),
                        ..RuleList::new(&site.unit.path, rules)
                    });
                }
            }
        }
    }

    fn filter_classes(&mut self, framework: &'g Framework, entry: &'g PolicyClass) -> Vec<Symbol> {
        if !entry.base.is_empty() {
            return self.concrete_heirs(&entry.base);
        }
        let world = self.world;
        let marks = if entry.annotation.is_empty() {
            &entry.methods
        } else {
            &entry.annotation
        };
        let mentions = self.host.programs.mentions(framework, marks.iter());
        let classes = mentions
            .into_iter()
            .filter_map(|site| world.class_around(self.host.programs.declaration_of(site)?));
        let mut classes: Vec<Symbol> = classes.collect();
        classes.dedup();
        classes.retain(|class| {
            let decl = class.get(world.project);
            let annotations = world.site(*class).map(|site| self.annotations(site));
            let mut annotations = annotations.iter().flatten();
            !decl.modifiers.contains(Modifiers::ABSTRACT)
                && (entry.annotation.is_empty() || annotations.any(|own| own.is(marks)))
        });
        classes
    }

    fn class_rules(
        &mut self,
        policy: &PathPolicy,
        entry: &PolicyClass,
        class: Symbol,
        site: Site<'g>,
    ) -> Vec<Rule> {
        let project = self.world.project;
        let annotations = self.annotations(site);
        let syntax = entry.syntax.unwrap_or(policy.syntax);
        let mut matchers = Vec::new();
        let mut is_registered = entry.annotation.is_empty();
        for annotation in annotations.iter().filter(|own| own.is(&entry.annotation)) {
            is_registered = true;
            matchers.extend(matchers_in(
                policy,
                &annotation.call.all(&entry.paths),
                syntax,
            ));
        }
        if matchers.is_empty() {
            matchers.push(Matcher::everything());
        }
        let mut rules = Vec::new();
        for (code, runs) in self.filter_code_of(&entry.methods, class, site) {
            let mut bound_to = self.bindings(&entry.binding, site);
            bound_to.extend(self.bindings(&entry.binding, code));
            let mut is_sure = is_registered;
            if entry.by_mention {
                bound_to = self.mentioned_types(site);
                // A pattern of methods may fit any handler.
                let has_pattern = METHOD_PATTERNS
                    .iter()
                    .any(|sign| site.node.text().contains(sign));
                if bound_to.is_empty() && !has_pattern {
                    continue;
                }
                is_sure &= !bound_to.is_empty();
            }
            let name = class.get(project).name.to_string();
            let anchor = Anchor::line(&code.unit.path, code.line());
            rules.push(Rule {
                certainty: Fit::sure(is_sure),
                bound_to,
                ..Rule::new(matchers.clone(), Guard::at(name, anchor, runs))
            });
        }
        rules
    }

    /// The methods of a class that have one of the annotations `marks` or, with none, the class.
    fn filter_code_of(
        &mut self,
        marks: &Names,
        class: Symbol,
        site: Site<'g>,
    ) -> Vec<(Site<'g>, GuardCode)> {
        if marks.is_empty() {
            return vec![(site, GuardCode::Class(class))];
        }
        let mut found = Vec::new();
        let summary = self.world.summary(class.file).into_iter();
        for (decl, member) in summary.flat_map(|summary| summary.members(class.decl)) {
            let code = site.unit.site(member.node);
            if member.kind == DeclKind::Function
                && self.annotations(code).iter().any(|own| own.is(marks))
            {
                let method = Symbol { decl, ..class };
                found.push((code, GuardCode::Method { class, method }));
            }
        }
        found
    }

    /// The repository's annotations at `site` that have one of `marks` themselves.
    fn bindings(&mut self, marks: &Names, site: Site<'g>) -> Vec<Symbol> {
        let world = self.world;
        let annotations = self.annotations(site).into_iter();
        let mut own: Vec<Symbol> = annotations.filter_map(|found| found.own).collect();
        own.retain(|annotation| {
            let meta = world.site(*annotation).map(|site| self.annotations(site));
            meta.iter().flatten().any(|meta| meta.is(marks))
        });
        own
    }

    /// The repository's annotations that a class names in a pointcut, as the type of a parameter, or
    /// in its test of a parameter. If that test names none, they are the types that it does name.
    fn mentioned_types(&mut self, class: Site<'g>) -> Vec<Symbol> {
        let mut members = class.node.all(Role::Body).flat_map(Node::children);
        let test = members.find(|member| member.name() == Some(SUPPORTS));
        let mut names = Vec::new();
        for node in test.unwrap_or(class.node).walk() {
            match (node.kind(), node.tag()) {
                (Kind::Param, _) | (Kind::Cast, Tag::Path) => {
                    names.extend(node.get(Role::Type).map(Node::text));
                }
                // Kotlin's `Login::class` is a member.
                (Kind::Name, _) if test.is_some() => names.push(node.text()),
                (Kind::Str, _) => {
                    let pointcuts = node.text().split('@').skip(1);
                    let inside = pointcuts.filter_map(|rest| rest.split(['(', ')']).nth(1));
                    names.extend(inside.map(str::trim));
                }
                _ => {}
            }
        }
        let mut types = Vec::new();
        for name in names {
            let found = self.class_named("", name, class);
            types.extend(found.or_else(|| self.type_at(Names::last(name), class)));
        }
        let (annotations, others): (Vec<_>, Vec<_>) = types.into_iter().partition(|own| {
            let code = self.world.site(*own).map_or("", |site| site.node.text());
            let header = code.split('{').next().unwrap_or_default();
            header.contains("@interface") || header.contains("annotation class")
        });
        if annotations.is_empty() && test.is_some() {
            return others;
        }
        annotations
    }
}
