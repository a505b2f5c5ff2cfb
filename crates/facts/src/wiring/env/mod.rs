//! Environment variables and feature flags.

mod classes;
mod files;
mod reads;
mod tables;

use std::collections::{BTreeMap, BTreeSet};

use coderec_packs::MarkKind;
use coderec_semantic::value::HOLE;
use coderec_source::{Anchor, prose, redact};
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::reads::{Read, look_up, shown};
use crate::wiring::effects::{Effect, Effects, Mark, Subject, VariableRead};
use crate::wiring::scan::Scans;
use crate::wiring::world::World;

/// A default is cut after this many bytes, to fit in a table.
const MAX_DEFAULT: usize = 80;
/// A variable with one of these words in its name is a switch.
const SWITCH_WORDS: [&str; 7] = [
    "ENABLE",
    "ENABLED",
    "DISABLE",
    "DISABLED",
    "FEATURE",
    "FF",
    "EXPERIMENTAL",
];

/// One use of a variable, in code, in a config file or in a table of options.
#[derive(Clone, Debug, Default)]
struct Usage {
    /// It may have holes.
    name: String,
    /// The calls that lead to the read, the outermost first, and then the read itself.
    sites: Vec<Anchor>,
    default: Option<String>,
    is_required: bool,
    is_inferred: bool,
}

impl Usage {
    fn of(world: &World, read: &Effect<VariableRead>) -> Self {
        let anchor = |file, line| Anchor::line(&world.project[file].path, line);
        let mut sites = vec![anchor(read.file, read.line)];
        sites.extend(read.through.iter().map(|hop| anchor(hop.file, hop.line)));
        Self {
            name: read.kind.name.clone(),
            sites,
            default: read.kind.default.clone(),
            is_required: read.kind.is_required,
            is_inferred: false,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Variable {
    pub name: String,
    /// Whether its name says that it holds a secret. The default of such a variable is never shown.
    pub secret: bool,
    pub reads: Vec<Anchor>,
    /// Where an example, a container or a compose file sets it.
    pub declared: Vec<Anchor>,
    /// The first plain value that a read falls back on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    /// Whether every read fails if it is unset, unless a test comes first.
    pub required: bool,
    /// Whether it is the key of a table of options, which is taken to be looked up in the
    /// environment.
    pub inferred: bool,
}

impl Variable {
    fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            secret: redact::names_secret(name),
            ..Self::default()
        }
    }

    fn is_switch(&self) -> bool {
        let is_named = self.name.starts_with("USE_")
            || self
                .name
                .split('_')
                .any(|word| SWITCH_WORDS.contains(&word));
        let is_boolean = |default: &String| {
            ["true", "false", "0", "1", ""].contains(&default.to_lowercase().as_str())
        };
        is_named && !self.reads.is_empty() && self.default.as_ref().is_none_or(is_boolean)
    }
}

/// A read of a variable whose name is computed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct UnknownVariable {
    pub read: Anchor,
    /// What is computed stands between `‹` and `›`.
    pub name: String,
}

/// A switch: a variable that is on or off, or a flag that a library looks up.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Flag {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    pub reads: Vec<Anchor>,
}

#[derive(Debug)]
pub struct Environment {
    /// By name.
    pub variables: Vec<Variable>,
    pub unknown: Vec<UnknownVariable>,
    pub flags: Vec<Flag>,
}

fn is_capitals(name: &str) -> bool {
    let is_capital = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    name.starts_with(|c: char| c.is_ascii_uppercase()) && name.chars().all(is_capital)
}

/// The default of the variable `name`, as it may be shown.
fn redacted_default(name: &str, default: &str) -> String {
    let is_secret = redact::names_secret(name) && !["", "true", "false"].contains(&default);
    // A long run of letters and digits may be a key, whatever the name.
    if is_secret || !redact::find(&format!("key = \"{default}\"")).is_empty() {
        return redact::MASK.to_owned();
    }
    prose::cut(&prose::flat_code(default), MAX_DEFAULT)
}

pub(crate) fn gather(world: &World, scans: &Scans, effects: &Effects) -> Environment {
    let reads = effects.variables.iter();
    let mut usages: Vec<Usage> = reads.map(|read| Usage::of(world, read)).collect();
    for taken in scans
        .iter()
        .filter_map(|(_, found)| found.whole_env.as_ref())
    {
        usages.extend(tables::options(world, taken));
    }
    usages.extend(files::usages(world.graph));
    let (unknown, known): (Vec<Usage>, Vec<Usage>) = usages
        .into_iter()
        .partition(|usage| usage.name.contains(HOLE[0]));
    let variables = variables(world, &known);
    Environment {
        flags: flags(world, &variables, &effects.marks),
        unknown: unresolved(&known, &unknown),
        variables,
    }
}

fn variables(world: &World, usages: &[Usage]) -> Vec<Variable> {
    let mut variables: BTreeMap<String, Variable> = BTreeMap::new();
    for usage in usages {
        let name = redact::clean(&usage.name).replace(['\n', '\t'], " ");
        let variable = variables.entry(name).or_insert_with_key(|name| Variable {
            required: true,
            inferred: true,
            ..Variable::named(name)
        });
        variable.reads.push(usage.sites[0].clone());
        if let (None, Some(default)) = (&variable.default, &usage.default) {
            variable.default = Some(redacted_default(&usage.name, default));
        }
        variable.required &= usage.is_required;
        variable.inferred &= usage.is_inferred;
    }
    for (name, anchor, is_example) in files::declared(world.graph) {
        // A container sets variables for its tools too. Only an example says that the product takes
        // one.
        if is_example || variables.contains_key(&name) {
            let variable = variables
                .entry(name)
                .or_insert_with_key(|name| Variable::named(name));
            variable.declared.push(anchor);
        }
    }
    for variable in variables.values_mut() {
        let order = |read: &Anchor| (world.project.is_sample(&read.file), read.clone());
        variable.reads.sort_by_cached_key(order);
        variable.reads.dedup();
    }
    variables.into_values().collect()
}

/// Each computed name, at the innermost place where no caller has completed it.
fn unresolved(known: &[Usage], unknown: &[Usage]) -> Vec<UnknownVariable> {
    let completed: BTreeSet<&Anchor> = known.iter().flat_map(|usage| &usage.sites).collect();
    // The name is given as that place has it, and not as one of its callers does.
    let mut unknown: Vec<&Usage> = unknown.iter().collect();
    unknown.sort_by_key(|usage| usage.sites.len());
    let mut by_site: BTreeMap<&Anchor, &str> = BTreeMap::new();
    for usage in unknown {
        if let Some(site) = usage.sites.iter().rfind(|site| !completed.contains(site)) {
            by_site.entry(site).or_insert(&usage.name);
        }
    }
    let variable = |(read, name): (&Anchor, &str)| UnknownVariable {
        read: read.clone(),
        name: redact::clean(name).replace('\n', " "),
    };
    by_site.into_iter().map(variable).collect()
}

fn flags(world: &World, variables: &[Variable], marks: &[Mark]) -> Vec<Flag> {
    let mut flags: BTreeMap<&str, Flag> = BTreeMap::new();
    for variable in variables.iter().filter(|variable| variable.is_switch()) {
        let flag = Flag {
            name: variable.name.clone(),
            default: variable.default.clone(),
            reads: variable.reads.clone(),
        };
        flags.insert(&variable.name, flag);
    }
    for mark in marks.iter().filter(|mark| mark.kind == MarkKind::Flag) {
        if let Some(Subject::Text(name)) = &mark.subject {
            let flag = flags.entry(name).or_insert_with(|| Flag {
                name: name.clone(),
                default: None,
                reads: Vec::new(),
            });
            let path = &world.project[mark.file].path;
            flag.reads.push(Anchor::line(path, mark.line));
        }
    }
    flags.into_values().collect()
}
