//! The rules of a policy that XML files give.

use coderec_formats::data::Data;
use coderec_packs::{Choice, GuardKind, Names, PathPolicy, XmlElement};
use coderec_semantic::Symbol;
use coderec_source::{Anchor, path, redact};

use super::matching::{Fit, Matcher};
use super::rules::{self, Rule, RuleList};
use super::terms;
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::elements::{self, Element};
use crate::wiring::routes::{Guard, GuardCode};

impl RouteBuilder<'_, '_> {
    pub(super) fn xml_lists(&self, policy: &PathPolicy) -> Vec<RuleList> {
        let mut lists = Vec::new();
        for (file, root) in elements::documents(self.world.project, &policy.elements) {
            let Some(root) = root else {
                let runs = GuardCode::Stated(GuardKind::Unknown, Vec::new());
                let guard = Guard::at(path::name(file).to_owned(), Anchor::line(file, 1), runs);
                let rule = Rule::new(vec![Matcher::everything()], guard);
                lists.push(RuleList::new(file, vec![rule]));
                continue;
            };
            let Some(entry) = policy.elements.iter().find(|entry| !entry.list.is_empty()) else {
                lists.push(self.xml_list(policy, file, &root));
                continue;
            };
            for (_, list) in root.entries().filter(|(name, _)| entry.list.has(name)) {
                let scope = entry.paths.iter().filter_map(|key| list[key].text());
                let scope = scope.map(|pattern| Matcher::new(pattern, policy.syntax));
                lists.push(RuleList {
                    scope: scope.collect(),
                    certainty: Fit::sure(entry.limits.iter().all(|key| !list[key].exists())),
                    ..self.xml_list(policy, file, list)
                });
            }
        }
        lists
    }

    fn xml_list(&self, policy: &PathPolicy, file: &str, holder: &Data) -> RuleList {
        let mut all = Vec::new();
        for (entry, element) in elements::find(holder, &policy.elements) {
            let Some(guard) = self.xml_guard(policy, entry, &element, file) else {
                continue;
            };
            let matchers = |names| -> Vec<Matcher> {
                let patterns = element.values(names).into_iter();
                patterns
                    .map(|pattern| Matcher::new(pattern, policy.syntax))
                    .collect()
            };
            let mut paths = matchers(&entry.paths);
            if paths.is_empty() {
                paths.push(Matcher::everything());
            }
            for mut matcher in paths {
                let methods = element.values(&entry.methods).into_iter();
                matcher.methods = methods.map(str::to_uppercase).collect();
                all.push(Rule {
                    except: matchers(&entry.except),
                    certainty: Fit::sure(element.values(&entry.limits).is_empty()),
                    ..Rule::new(vec![matcher], guard.clone())
                });
            }
        }
        if policy.choice == Choice::Longest {
            rules::sort_longest_first(&mut all);
        }
        RuleList::new(file, all)
    }

    fn xml_guard(
        &self,
        policy: &PathPolicy,
        entry: &XmlElement,
        element: &Element,
        file: &str,
    ) -> Option<Guard> {
        let class = element.values(&entry.runs).first().copied();
        let runs = if let Some(kind) = entry.kind {
            GuardCode::Stated(kind, Vec::new())
        } else if !entry.access.is_empty() {
            let access = element.values(&entry.access).into_iter();
            let access: Vec<String> = access.map(str::to_owned).collect();
            if access.is_empty() {
                GuardCode::Stated(GuardKind::Exemption, Vec::new())
            } else {
                terms::judge(policy, &access, true)
            }
        } else {
            let own = self.class_in_file_of(class?);
            own.map_or(GuardCode::Unresolved, GuardCode::Class)
        };
        let name = match class {
            Some(class) => Names::last(class).to_owned(),
            None => {
                let mut words: Vec<&str> = entry.name.iter().take(1).collect();
                words.extend(element.values(&entry.paths).first());
                words.join(" ")
            }
        };
        let name = redact::clean(&name).replace(['\n', '\t'], " ");
        Some(Guard::at(name, Anchor::line(file, element.line), runs))
    }

    /// The product's class whose file has the path that its full name spells.
    fn class_in_file_of(&self, name: &str) -> Option<Symbol> {
        let tail = format!("/{}", name.replace('.', "/"));
        let (id, _) = self.world.project.files().find(|(_, file)| {
            let (stem, _) = file.path.rsplit_once('.').unwrap_or_default();
            stem.ends_with(&tail) && file.is_product() && file.summary().is_some()
        })?;
        self.first_type(id)
    }
}
