//! The rules of a policy that files of settings give, and the default that a dependency brings.

use coderec_packs::{Choice, GuardKind, Names, PathPolicy, PathSyntax, PolicySettings};
use coderec_semantic::value::{HOLE, PartialText};
use coderec_semantic::{Framework, Group};
use coderec_source::{Anchor, path, redact};

use super::matching::{Fit, Matcher};
use super::rules::{self, Rule, RuleList};
use super::terms;
use crate::wiring::routes::programs::{Home, Programs};
use crate::wiring::routes::properties::{self, Property, plain_key};
use crate::wiring::routes::{Guard, GuardCode};

/// The settings below one key, each with the rest of its own.
type Entry<'p> = Vec<(&'p str, &'p Property)>;

/// The lists that the settings of a package hold. Each ends with `default`, if there is one.
pub(super) fn lists(
    programs: &Programs,
    framework: &Framework,
    policy: &PathPolicy,
    home: Home,
    default: Option<&Guard>,
) -> Vec<RuleList> {
    let Some(keys) = &policy.settings else {
        return Vec::new();
    };
    let mut lists = Vec::new();
    if keys.files.is_empty() {
        lists.extend(list(policy, keys, &programs.settings(framework, home)));
    }
    let project = programs.world.project;
    for (id, file) in project.files() {
        if framework.has_file(&keys.files, &file.path) && programs.runs_with(home, &file.path) {
            lists.extend(list(policy, keys, &properties::read(project, id)));
        }
    }
    for list in &mut lists {
        let last = default.map(|guard| Rule::new(vec![Matcher::everything()], guard.clone()));
        list.rules.extend(last);
    }
    lists
}

fn list(policy: &PathPolicy, keys: &PolicySettings, settings: &[Property]) -> Option<RuleList> {
    let start = format!("{}.", plain_key(&keys.list));
    let mut entries: Vec<(&str, Entry)> = Vec::new();
    for property in settings {
        let below = property.key.strip_prefix(&start);
        let Some((name, key)) = below.and_then(|rest| rest.split_once('.')) else {
            continue;
        };
        match entries.iter_mut().find(|(known, _)| *known == name) {
            // A later setting of the same key does not count.
            Some((_, entry)) if entry.iter().any(|(known, _)| *known == key) => {}
            Some((_, entry)) => entry.push((key, property)),
            None => entries.push((name, vec![(key, property)])),
        }
    }
    let mut rules = Vec::new();
    for (_, entry) in &entries {
        rules.extend(rules_of(policy, keys, entry, settings));
    }
    match policy.choice {
        Choice::Longest => rules::sort_longest_first(&mut rules),
        Choice::Method => rules.sort_by_key(|rule| rule.matchers[0].methods.is_empty()),
        Choice::First | Choice::Every => {}
    }
    let file = rules.first()?.guard.anchor.file.clone();
    Some(RuleList::new(&file, rules))
}

/// The values of any of the keys `names`, each of which may be a list.
fn values(entry: &Entry, names: &Names) -> Vec<String> {
    let mut found = Vec::new();
    for (key, property) in entry {
        let first = key.split('.').next().unwrap_or_default();
        if names.iter().any(|name| plain_key(name) == first) {
            let hole = || PartialText::hole(key).text.to_string();
            found.push(property.text().map_or_else(hole, str::to_owned));
        }
    }
    found
}

/// `values`, each taken as a list with commas.
fn items(values: &[String]) -> Vec<String> {
    let items = values.iter().flat_map(|value| value.split(','));
    items.map(|item| item.trim().to_owned()).collect()
}

/// `pattern`, after the path that it is relative to if it does not start with a slash.
fn whole_pattern(pattern: &str, keys: &PolicySettings, settings: &[Property]) -> String {
    let name = keys.relative_to.as_deref();
    let root = name.and_then(|name| properties::find(settings, name));
    match root.filter(|_| !pattern.starts_with(['/', HOLE[0]])) {
        Some(root) => {
            let hole = PartialText::hole(&root.key);
            format!("{}/{pattern}", root.text().unwrap_or(&hole.text))
        }
        None => pattern.to_owned(),
    }
}

/// One rule for each path of an entry.
fn rules_of(
    policy: &PathPolicy,
    keys: &PolicySettings,
    entry: &Entry,
    settings: &[Property],
) -> Vec<Rule> {
    let access = values(entry, &keys.access);
    let roles = keys.roles.as_ref().zip(access.first());
    let roles = roles.and_then(|(key, name)| properties::find(settings, &key.replace('*', name)));
    let runs = match roles {
        Some(roles) => terms::judge(policy, &items(std::slice::from_ref(&roles.value)), true),
        // A rule that asks for nothing lets anyone in.
        None if access.is_empty() => GuardCode::Stated(GuardKind::Exemption, Vec::new()),
        None => terms::judge(policy, &access, false),
    };
    let mut written = values(entry, &keys.paths);
    if policy.syntax != PathSyntax::Regex {
        written = items(&written);
    }
    let mut matchers = Vec::new();
    for pattern in &written {
        let whole = whole_pattern(pattern, keys, settings);
        matchers.push((pattern.as_str(), Matcher::new(&whole, policy.syntax)));
    }
    if matchers.is_empty() {
        matchers.push(("any path", Matcher::everything()));
    }
    let methods = items(&values(entry, &keys.methods));
    let mut rules = Vec::new();
    for (pattern, mut matcher) in matchers {
        let any_method = matcher.clone();
        matcher.methods = methods.iter().map(|method| method.to_uppercase()).collect();
        let name = format!("{pattern}: {}", access.join(", "));
        let name = redact::clean(name.trim_end_matches([':', ' '])).replace(['\n', '\t'], " ");
        let guard = Guard::at(name, entry[0].1.anchor.clone(), runs.clone());
        // The longest path decides, even for the methods that its rules do not list.
        if policy.choice == Choice::Longest && !methods.is_empty() {
            rules.push(Rule::new(vec![any_method], rules::unknown(guard.clone())));
        }
        rules.push(Rule {
            certainty: Fit::sure(values(entry, &keys.limits).is_empty()),
            ..Rule::new(vec![matcher], guard)
        });
    }
    rules
}

/// The guard that stands for a policy which a setting turns off. A deployment may turn it on.
pub(super) fn switched_off(
    programs: &Programs,
    framework: &Framework,
    policy: &PathPolicy,
    home: Home,
) -> Option<Guard> {
    let name = policy.switch.as_ref()?;
    let settings = programs.settings(framework, home);
    let switch = properties::find(&settings, name)?;
    let runs = GuardCode::Stated(GuardKind::Unknown, Vec::new());
    (switch.text() != Some("true")).then(|| Guard::at(name.clone(), switch.anchor.clone(), runs))
}

/// The guard of the routes of a package that no list is for.
pub(super) fn default_guard<'g>(
    programs: &Programs<'g>,
    framework: &'g Framework,
    policy: &PathPolicy,
    home: Home,
) -> Option<Guard> {
    let default = policy.default.as_ref()?;
    let settings = programs.settings(framework, home);
    let by_setting = default.setting.iter().find_map(|name| {
        let setting = properties::find(&settings, name)?;
        (setting.text() != Some("false")).then(|| (name.to_owned(), setting.anchor.clone()))
    });
    let (name, anchor) = by_setting.or_else(|| {
        let pattern = default.dependency.as_ref()?;
        dependency(programs, home, |name| pattern.0.is_match(name))
    })?;
    let kind = default.kind.unwrap_or(GuardKind::Authentication);
    let runs = GuardCode::Stated(kind, Vec::new());
    let guard = Guard::at(name, anchor, runs);
    let is_in_settings = |word: &str| settings.iter().any(|setting| setting.value.contains(word));
    let mentions = programs.mentions(framework, default.unless.iter());
    let mut mentions = mentions.iter();
    let is_doubtful = default.unless.iter().any(is_in_settings)
        || mentions.any(|site| programs.runs_with(home, &site.unit.path));
    Some(if is_doubtful {
        rules::unknown(guard)
    } else {
        guard
    })
}

/// A dependency of the program, or of a build file above the package, whose name `fits`.
fn dependency(
    programs: &Programs,
    home: Home,
    fits: impl Fn(&str) -> bool,
) -> Option<(String, Anchor)> {
    let mut all = programs.world.graph.packages.dependencies.iter();
    let found = all.find(|dependency| {
        let manifest = &dependency.declared.file;
        dependency.group == Group::Runtime
            && fits(&dependency.name)
            && (path::is_within(programs.folder(home), path::parent(manifest))
                || programs.runs_with(home, manifest))
    })?;
    let name = found.name.rsplit(':').next().unwrap_or_default();
    Some((redact::clean(name).into_owned(), found.declared.clone()))
}
