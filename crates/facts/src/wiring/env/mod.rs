//! Environment variables and feature flags.

mod files;
mod reads;
mod tables;

use std::collections::{BTreeMap, BTreeSet};

use coderec_packs::MarkKind;
use coderec_source::{Anchor, prose, redact};
use schemars::JsonSchema;
use serde::Serialize;

use crate::wiring::eval::{FunctionId, HOLE, World};
use crate::wiring::marks::{Mark, Subject};
use crate::wiring::scan::Found;

const MAX_DEFAULT: usize = 80;

#[derive(Clone, Debug, Default)]
pub(crate) struct Read {
    /// It may have holes.
    name: String,
    /// The calls that lead to the read, the outermost first, and then the read itself.
    sites: Vec<Anchor>,
    default: Option<String>,
    is_required: bool,
    is_inferred: bool,
    /// The functions around it whose arguments may complete its name.
    pub wrappers: Vec<FunctionId>,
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
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name
            .chars()
            .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

/// A default as it may be shown.
fn fit(name: &str, default: &str) -> String {
    let is_secret =
        redact::names_secret(name) && !default.is_empty() && !["true", "false"].contains(&default);
    // A long run of letters and digits may be a key, whatever the name.
    if is_secret || !redact::find(&format!("key = \"{default}\"")).is_empty() {
        return redact::MASK.to_owned();
    }
    prose::cut(&prose::flat_code(default), MAX_DEFAULT)
}

pub(crate) fn gather(world: &World, found: &[Found], marks: &[Mark]) -> Environment {
    let mut reads: Vec<Read> = found
        .iter()
        .flat_map(|it| it.reads.iter().cloned())
        .collect();
    reads.extend(
        found
            .iter()
            .filter_map(|it| it.whole_env.as_ref())
            .flat_map(|taken| tables::options(world, taken)),
    );
    reads.extend(files::reads(world.graph));
    let (known, unknown): (Vec<Read>, Vec<Read>) =
        reads.into_iter().partition(|it| !it.name.contains(HOLE[0]));

    // What a wrapper reads whatever it is given is not read by its callers.
    let direct: BTreeSet<(&str, &Anchor)> = known
        .iter()
        .map(|it| (it.name.as_str(), &it.sites[0]))
        .collect();
    let mut variables: BTreeMap<String, Variable> = BTreeMap::new();
    for read in known.iter().filter(|it| {
        !it.sites[1..]
            .iter()
            .any(|inner| *inner != it.sites[0] && direct.contains(&(&it.name, inner)))
    }) {
        let name = redact::clean(&read.name).replace(['\n', '\t'], " ");
        let new = Variable {
            secret: redact::names_secret(&name),
            name: name.clone(),
            required: true,
            inferred: true,
            ..Variable::default()
        };
        let it = variables.entry(name).or_insert(new);
        it.reads.push(read.sites[0].clone());
        it.default = it.default.take().or(read
            .default
            .as_ref()
            .map(|default| fit(&read.name, default)));
        (it.required, it.inferred) = (
            it.required && read.is_required,
            it.inferred && read.is_inferred,
        );
    }
    for (name, anchor, is_example) in files::declared(world.graph) {
        // A container sets variables for its tools too. Only an example says that the product takes
        // one.
        if is_example || variables.contains_key(&name) {
            let new = Variable {
                secret: redact::names_secret(&name),
                name: name.clone(),
                ..Variable::default()
            };
            variables.entry(name).or_insert(new).declared.push(anchor);
        }
    }
    let mut variables: Vec<Variable> = variables.into_values().collect();
    for it in &mut variables {
        it.reads.sort_by_key(|read| {
            (
                coderec_semantic::is_sample_or_script(&read.file),
                read.clone(),
            )
        });
        it.reads.dedup();
    }
    Environment {
        flags: flags(world, &variables, marks),
        unknown: unresolved(&known, &unknown),
        variables,
    }
}

/// Each computed name, at the innermost place where no caller has completed it.
fn unresolved(known: &[Read], unknown: &[Read]) -> Vec<UnknownVariable> {
    let completed: BTreeSet<&Anchor> = known.iter().flat_map(|it| &it.sites).collect();
    let open = unknown.iter().filter_map(|it| {
        Some((
            it.sites.iter().rfind(|site| !completed.contains(site))?,
            &it.name,
        ))
    });
    let by_site: BTreeMap<&Anchor, &String> = open.rev().collect();
    by_site
        .into_iter()
        .map(|(read, name)| UnknownVariable {
            read: read.clone(),
            name: redact::clean(name).replace('\n', " "),
        })
        .collect()
}

fn flags(world: &World, variables: &[Variable], marks: &[Mark]) -> Vec<Flag> {
    const WORDS: [&str; 7] = [
        "ENABLE",
        "ENABLED",
        "DISABLE",
        "DISABLED",
        "FEATURE",
        "FF",
        "EXPERIMENTAL",
    ];
    let is_switch = |it: &&Variable| {
        let is_boolean = it
            .default
            .as_ref()
            .map(|it| ["true", "false", "0", "1", ""].contains(&it.to_lowercase().as_str()));
        let is_named =
            it.name.split('_').any(|word| WORDS.contains(&word)) || it.name.starts_with("USE_");
        !it.reads.is_empty() && is_named && is_boolean != Some(false)
    };
    let flag = |it: &Variable| {
        (
            it.name.clone(),
            Flag {
                name: it.name.clone(),
                default: it.default.clone(),
                reads: it.reads.clone(),
            },
        )
    };
    let mut flags: BTreeMap<String, Flag> = variables.iter().filter(is_switch).map(flag).collect();
    for mark in marks.iter().filter(|it| it.kind == MarkKind::Flag) {
        if let Some(Subject::Text(name)) = &mark.subject {
            let it = flags.entry(name.clone()).or_insert(Flag {
                name: name.clone(),
                default: None,
                reads: Vec::new(),
            });
            it.reads
                .push(Anchor::line(&world.project()[mark.file].path, mark.line));
        }
    }
    flags.into_values().collect()
}
