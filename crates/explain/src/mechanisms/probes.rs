//! The probes that apply to a repository: its own, those that ship for its frameworks, and the
//! generic ones.

use coderec_packs::{Names, Pack, Probe, nearest};
use coderec_semantic::{Framework, Graph};
use coderec_source::redact;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::mechanisms::Implied;
use crate::mechanisms::kinds::Kind;

macro_rules! built_in {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("probes/", $name, ".toml")))),*] };
}

const GENERIC: &str = "generic";

/// By the name of their pack. Of two probes that find one place the first counts, so frameworks
/// come before languages.
const BUILT_IN: &[(&str, &str)] = built_in![
    "rails" "celery" "django" "flask" "fastapi" "sqlalchemy" "laravel" "next" "nestjs" "express" "prisma" "spring"
    "aspnet" "entity-framework" "ruby" "python" "php" "node" "go" "jvm" "dotnet" "rust" "elixir" "generic"
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sentence {
    text: String,
    /// It is told only if the ledger has a mechanism of this kind, and none of that one.
    given: Option<String>,
    unless: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Written {
    mechanism: Vec<Probe>,
    implied: Vec<Sentence>,
}

fn parse(name: &str, text: &str) -> Written {
    // Words of ASCII keep both the compiling and the search fast.
    let text = text
        .replace(r"\b", r"(?-u:\b)")
        .replace(r"\w", "[[:word:]]")
        .replace(r"\d", "[0-9]");
    toml::from_str(&text)
        .unwrap_or_else(|error| panic!("the probes of {name} are not valid: {error}"))
}

#[derive(Debug)]
pub struct UnknownKind(String);

impl std::error::Error for UnknownKind {}

impl std::fmt::Display for UnknownKind {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

pub(crate) fn unknown_kind(written: &str) -> Option<String> {
    let told = || {
        format!(
            "there is no kind of mechanism `{}`{}",
            redact::clean(written),
            nearest(written, Kind::names())
        )
    };
    Kind::find(written).is_none().then(told)
}

/// Refuses a pack with a probe of a kind that does not exist.
pub fn check(packs: &[Pack]) -> Result<(), UnknownKind> {
    let fault = |pack: &Pack| {
        let cause = pack
            .mechanism
            .iter()
            .find_map(|it| unknown_kind(&it.kind))?;
        Some(UnknownKind(format!(
            "in the pack `{}`, {cause}; correct it, or take it out",
            redact::clean(&pack.name)
        )))
    };
    packs.iter().find_map(fault).map_or(Ok(()), Err)
}

pub(crate) struct Applied<'g> {
    pub probe: Probe,
    pub kind: &'static Kind,
    /// None for a generic probe.
    pub framework: Option<&'g Framework>,
}

pub(crate) struct Probes<'g> {
    pub all: Vec<Applied<'g>>,
    /// For the last part of each name that a probe calls or inherits: the positions of those
    /// probes.
    by_last: FxHashMap<String, Vec<usize>>,
    sentences: Vec<(&'static str, Sentence)>,
    pub packs: Vec<String>,
}

impl<'g> Probes<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let own = graph
            .frameworks
            .iter()
            .filter(|it| !it.pack.mechanism.is_empty());
        let mut packs: Vec<String> = own
            .clone()
            .map(|it| redact::clean(&it.pack.name).into_owned())
            .collect();
        let mut all: Vec<_> = own
            .flat_map(|it| {
                it.pack
                    .mechanism
                    .iter()
                    .map(move |own| (own.clone(), Some(it)))
            })
            .collect();
        let load = |(name, text): &(&'static str, &str)| {
            let framework = graph.frameworks.iter().find(|it| it.pack.name == *name);
            (framework.is_some() || *name == GENERIC).then(|| (*name, framework, parse(name, text)))
        };
        let mut sentences = Vec::new();
        for (name, framework, written) in BUILT_IN.par_iter().filter_map(load).collect::<Vec<_>>() {
            packs.push(name.to_owned());
            all.extend(written.mechanism.into_iter().map(|it| (it, framework)));
            sentences.extend(written.implied.into_iter().map(|it| (name, it)));
        }
        let applied = |(probe, framework): (Probe, _)| {
            Some(Applied {
                kind: Kind::find(&probe.kind)?,
                probe,
                framework,
            })
        };
        let all: Vec<Applied> = all.into_iter().filter_map(applied).collect();
        let mut by_last: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (at, it) in all.iter().enumerate() {
            for name in it.probe.call.iter().chain(it.probe.base.iter()) {
                let positions = by_last.entry(Names::last(name).to_owned()).or_default();
                positions.extend((positions.last() != Some(&at)).then_some(at));
            }
        }
        Self {
            all,
            by_last,
            sentences,
            packs,
        }
    }

    /// The positions of the probes that may match the outside `name`.
    pub fn near(&self, name: &str) -> &[usize] {
        self.by_last
            .get(Names::last(name))
            .map_or(&[], Vec::as_slice)
    }

    pub fn implied(&self, has: impl Fn(&str) -> bool) -> Vec<Implied> {
        let holds = |it: &Sentence| {
            it.given.as_deref().is_none_or(&has) && !it.unless.as_deref().is_some_and(&has)
        };
        let told = self.sentences.iter().filter(|it| holds(&it.1));
        told.map(|(name, it)| Implied {
            framework: (*name).to_owned(),
            text: it.text.clone(),
        })
        .collect()
    }
}

impl Applied<'_> {
    /// Whether its globs name `file`.
    pub fn names_file(&self, file: &str) -> bool {
        self.framework.map_or_else(
            || self.probe.files.has(file),
            |it| it.has_file(&self.probe.files, file),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_ships_for_a_pack_and_names_known_kinds() {
        assert_eq!(
            std::fs::read_dir("src/mechanisms/probes").unwrap().count(),
            BUILT_IN.len()
        );
        let packs = coderec_packs::built_in();
        for (name, text) in BUILT_IN {
            assert!(
                *name == GENERIC || packs.iter().any(|it| it.name == *name),
                "{name}"
            );
            let written = parse(name, text);
            let conditions = written
                .implied
                .iter()
                .flat_map(|it| it.given.iter().chain(&it.unless));
            for kind in written
                .mechanism
                .iter()
                .map(|it| &it.kind)
                .chain(conditions)
            {
                assert_eq!(unknown_kind(kind), None);
            }
        }
    }
}
