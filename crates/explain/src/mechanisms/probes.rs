//! The probes of the packs that apply to a repository, in the order in which they count.

use coderec_facts::ProbeId;
use coderec_packs::{Pack, Probe, nearest};
use coderec_semantic::{Framework, Graph};
use coderec_source::redact;
use rustc_hash::FxHashMap;

use crate::mechanisms::Implied;
use crate::mechanisms::kinds::Kind;

#[derive(Debug)]
pub struct UnknownKind(String);

impl std::error::Error for UnknownKind {}

impl std::fmt::Display for UnknownKind {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// The words of an error, if there is no kind of this name.
pub(crate) fn unknown_kind(written: &str) -> Option<String> {
    if Kind::find(written).is_some() {
        return None;
    }
    let near = nearest(written, Kind::names());
    let written = redact::clean(written);
    Some(format!("there is no kind of mechanism `{written}`{near}"))
}

/// Refuses a pack that names a kind of mechanism which does not exist.
pub fn check(packs: &[Pack]) -> Result<(), UnknownKind> {
    for pack in packs {
        let probed = pack.mechanism.iter().map(|probe| &probe.kind);
        let conditions = pack
            .implied
            .iter()
            .flat_map(|implied| implied.given.iter().chain(&implied.unless));
        if let Some(cause) = probed.chain(conditions).find_map(|kind| unknown_kind(kind)) {
            let name = redact::clean(&pack.name);
            return Err(UnknownKind(format!(
                "in the pack `{name}`, {cause}; correct it, or take it out"
            )));
        }
    }
    Ok(())
}

pub(crate) struct ActiveProbe<'g> {
    pub probe: &'g Probe,
    pub kind: &'static Kind,
    pub framework: &'g Framework,
    /// Its position among all. Of two probes that find one place, the first counts.
    pub rank: usize,
}

impl ActiveProbe<'_> {
    /// Whether its globs name `file`.
    pub fn names_file(&self, file: &str) -> bool {
        self.framework.has_file(&self.probe.files, file)
    }
}

pub(crate) struct Probes<'g> {
    pub all: Vec<ActiveProbe<'g>>,
    /// The packs that say anything of mechanisms.
    pub frameworks: Vec<&'g Framework>,
    ranks: FxHashMap<ProbeId, usize>,
}

impl<'g> Probes<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        let mut frameworks: Vec<(usize, &Framework)> =
            graph.frameworks.iter().enumerate().collect();
        frameworks.retain(|(_, framework)| {
            !framework.pack.mechanism.is_empty() || !framework.pack.implied.is_empty()
        });
        frameworks.sort_by_key(|(_, framework)| framework.pack.precedence);
        let mut all = Vec::new();
        let mut ranks = FxHashMap::default();
        for &(position, framework) in &frameworks {
            for (index, probe) in framework.pack.mechanism.iter().enumerate() {
                let Some(kind) = Kind::find(&probe.kind) else {
                    continue;
                };
                let id = ProbeId {
                    framework: position,
                    probe: index,
                };
                let rank = all.len();
                ranks.insert(id, rank);
                all.push(ActiveProbe {
                    probe,
                    kind,
                    framework,
                    rank,
                });
            }
        }
        let frameworks = frameworks
            .into_iter()
            .map(|(_, framework)| framework)
            .collect();
        Self {
            all,
            frameworks,
            ranks,
        }
    }

    pub fn get(&self, id: ProbeId) -> Option<&ActiveProbe<'g>> {
        Some(&self.all[*self.ranks.get(&id)?])
    }

    pub fn pack_names(&self) -> Vec<String> {
        let names = self
            .frameworks
            .iter()
            .map(|framework| redact::clean(&framework.pack.name));
        names.map(|name| name.into_owned()).collect()
    }

    /// What the frameworks do unasked, given whether the ledger `has` each kind.
    pub fn implied(&self, has: impl Fn(&str) -> bool) -> Vec<Implied> {
        let mut told = Vec::new();
        for Framework { pack, .. } in &self.frameworks {
            for implied in &pack.implied {
                if implied.given.as_deref().is_none_or(&has)
                    && !implied.unless.as_deref().is_some_and(&has)
                {
                    told.push(Implied {
                        framework: redact::clean(&pack.name).into_owned(),
                        text: redact::clean(&implied.text).into_owned(),
                    });
                }
            }
        }
        told
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_built_in_packs_name_known_kinds() {
        super::check(&coderec_packs::built_in()).unwrap();
    }
}
