//! `coderec claims`: the ledger of what people and agents claim of the source.

mod context;
mod pins;
mod standing;

use std::collections::BTreeMap;
use std::path::PathBuf;

use coderec_report::claims::{self, Claim, Downgrade, Entry, Grade, Graded, Measurement, Pin};
use coderec_report::{ModuleEntry, Staged, Store, TEAM_FILE, is_own_page};
use coderec_source::hash::Digest;
use coderec_source::{Redacted, Source, Tree, prose, redact};
use coderec_verify::Verification;
use schemars::JsonSchema;
use serde::Deserialize;

use self::standing::Standing;
use crate::stores::Opened;
use crate::{Error, Session, TriageOptions, full, places, triage};

const MOST_OUTPUT: usize = 16_000;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct NewClaim {
    pub text: String,
    /// observed needs an anchor. inferred needs an anchor, or a claim to rest on.
    pub grade: Grade,
    /// Each as `file:12` or `file:12-30`.
    #[serde(default)]
    pub anchors: Vec<String>,
    /// Code or words that must stand at one of the anchors.
    #[serde(default)]
    pub quotes: Vec<String>,
    /// The ids of claims.
    #[serde(default)]
    pub rests_on: Vec<String>,
    /// Who claims it.
    pub by: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct NewDowngrade {
    /// The id of the claim that the measurement disagrees with.
    pub id: String,
    /// By default unverified.
    pub to: Option<Grade>,
    /// The step that was only assumed, in words, or the id of a claim that this one rests on.
    pub weak_link: String,
    /// The command as it was run. coderec does not run it.
    pub command: String,
    pub output: String,
    pub tool_version: String,
    /// The file that was measured, whose digest is kept.
    #[serde(skip)]
    pub artifact: Option<PathBuf>,
    /// What can still be claimed.
    pub text: Option<String>,
    pub by: Option<String>,
}

/// Words that are fit for a file which a team commits.
fn portable(words: &str, source: &Source) -> String {
    let home = dirs::home_dir()
        .map(|it| format!("{}/", it.display()))
        .filter(|it| it.len() > 2);
    let words = words
        .trim()
        .replace(&format!("{}/", source.root().display()), "");
    redact::clean(&home.map_or(words.clone(), |home| words.replace(&home, "~/"))).into_owned()
}

fn measurement(
    command: String,
    output: &str,
    digest: Option<Digest>,
    tool_version: String,
) -> Measurement {
    let digest = digest.unwrap_or_else(|| Digest::of(output)).to_string();
    let host = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
    Measurement {
        command,
        output: prose::cut(output, MOST_OUTPUT),
        digest,
        tool_version,
        host,
    }
}

fn find<'c>(claims: &'c [Graded], id: &str) -> Result<&'c Graded, Error> {
    claims
        .iter()
        .find(|it| it.id.eq_ignore_ascii_case(id.trim()))
        .ok_or_else(|| {
            Error::Claim(format!(
                "there is no claim {id}; `coderec claims list` has their ids"
            ))
        })
}

fn needed(what: &str, words: String) -> Result<String, Error> {
    Some(words)
        .filter(|it| !it.is_empty())
        .ok_or_else(|| Error::Claim(format!("{what} is empty; give it")))
}

/// The files of a CID that show claims, as they would be with `claims`. `read` gives each as it is.
fn patched(
    claims: &[Graded],
    modules: &[ModuleEntry],
    read: impl Fn(&str) -> Option<String>,
) -> BTreeMap<String, Redacted> {
    let names = [claims::PAGE, "README.md"]
        .into_iter()
        .chain(modules.iter().map(|it| it.card.as_str()));
    let changed = |name: &str| {
        let old = read(name).unwrap_or_default();
        claims::patch(name, &old, claims, modules)
            .filter(|new| prose::letters(new) != prose::letters(&old))
            .map(|it| (name.to_owned(), it))
    };
    names.filter_map(changed).collect()
}

impl Session {
    /// The team's entries, and then the CID's own. A line that cannot be read stays in its file,
    /// and is warned of.
    pub(crate) fn claim_entries(
        &self,
        store: &Store,
        source: &Source,
    ) -> Result<[Vec<Entry>; 2], Error> {
        let own = (
            store.dir().join(claims::FILE).display().to_string(),
            store.text(claims::FILE)?.unwrap_or_default(),
        );
        Ok([((TEAM_FILE.to_owned(), triage::team_text(source)?), true), (own, false)].map(
            |((file, text), is_shared)| {
                let (mut entries, faults) = claims::parse(&text, is_shared);
                pins::mask_quotes(&mut entries);
                for (line, cause) in faults.iter() {
                    self.listener.warn(&format!(
                        "{file}:{line}: {cause}. The line is kept and does not count; complete it, or take it out"
                    ));
                }
                entries
            },
        ))
    }

    /// Downgrades the claims whose source has changed, and writes all into the pages of a new CID.
    pub(crate) fn stage_claims(
        &self,
        (store, staged): (&Store, &mut Staged),
        source: &Source,
        tree: &dyn Tree,
        modules: &[ModuleEntry],
    ) -> Result<Vec<Graded>, Error> {
        let Standing {
            claims,
            new_downgrades,
            ..
        } = self.standing(source, tree, self.claim_entries(store, source)?.concat())?;
        if !new_downgrades.is_empty() {
            self.listener.warn(&format!(
                "downgraded {} whose source has changed; see {}",
                prose::count(new_downgrades.len(), "claim"),
                claims::PAGE
            ));
        }
        store.add_claims(&new_downgrades)?;
        if !claims.is_empty() || store.text(claims::PAGE)?.is_some_and(|it| is_own_page(&it)) {
            let read = |name: &str| {
                if name == claims::PAGE {
                    Some(" ".to_owned())
                } else {
                    std::fs::read_to_string(staged.dir().join(name)).ok()
                }
            };
            staged.write_all(&patched(&claims, modules, read))?;
        }
        Ok(claims)
    }

    /// Adds to `verification` the claims whose source has changed, and the pages that differ from
    /// the ledger.
    pub(crate) fn verify_claims(
        &self,
        store: &Store,
        source: &Source,
        tree: &dyn Tree,
        verification: &mut Verification,
    ) -> Result<(), Error> {
        let Standing {
            claims, changes, ..
        } = self.standing(source, tree, self.claim_entries(store, source)?.concat())?;
        verification.changed_claims = changes
            .iter()
            .map(|change| redact::clean(change).into_owned())
            .collect();
        let read = |name: &str| {
            store
                .text(name)
                .ok()
                .flatten()
                .filter(|it| name != claims::PAGE || is_own_page(it))
        };
        let stale = patched(&claims, &store.cards()?, read)
            .into_keys()
            .chain((!verification.changed_claims.is_empty()).then(|| claims::PAGE.to_owned()));
        verification.stale_documents.extend(stale);
        verification.stale_documents.sort();
        verification.stale_documents.dedup();
        Ok(())
    }

    pub fn claims(&self, options: &TriageOptions) -> Result<Vec<Graded>, Error> {
        let Opened { store, source, .. } = options.open()?;
        let entries = self.claim_entries(&store, &source)?.concat();
        Ok(self
            .standing(&source, &*source.working_tree()?, entries)?
            .claims)
    }

    /// Appends what `make` gives, and regrades every file of the CID. Gives the claims whose grade
    /// or words that changed.
    fn append(
        &self,
        options: &TriageOptions,
        make: impl FnOnce(&Source, &dyn Tree, &[Graded]) -> Result<Vec<Entry>, Error>,
    ) -> Result<Vec<Graded>, Error> {
        let Opened { store, source, .. } = options.open()?;
        places::outside(store.dir(), source.root())?;
        let mut staged = store.stage(None)?;
        let tree = source.working_tree()?;
        let entries = self.claim_entries(&store, &source)?.concat();
        let Standing {
            claims: before,
            new_downgrades,
            ..
        } = self.standing(&source, &*tree, entries.clone())?;
        let new = [new_downgrades, make(&source, &*tree, &before)?].concat();
        store.add_claims(&new)?;
        let after = self
            .standing(&source, &*tree, [entries, new].concat())?
            .claims;
        staged.write_all(&patched(&after, &store.cards()?, |name| {
            store.text(name).ok().flatten()
        }))?;
        staged.record_claims(&after)?;
        self.warn_of_kept(staged.publish(false)?);
        let is_touched = |it: &Graded| {
            before.iter().find(|old| old.id == it.id).is_none_or(|old| {
                (old.grade, old.downgrades.len()) != (it.grade, it.downgrades.len())
            })
        };
        Ok(after.into_iter().filter(is_touched).collect())
    }

    /// Records a claim, unless an anchor or a quotation does not match the source.
    pub fn add_claim(&self, options: &TriageOptions, new: &NewClaim) -> Result<Vec<Graded>, Error> {
        self.append(options, |source, tree, claims| {
            let pinned = new
                .anchors
                .iter()
                .map(|it| self.run(|| pins::pin(source, tree, it)))
                .collect::<Result<Vec<_>, _>>()
                .map_err(Error::Claim)?;
            if let Some(quote) =
                new.quotes.iter().find(|quote| !pinned.iter().any(|it| it.1.contains(&prose::flat_code(quote))))
            {
                return Err(Error::Claim(format!(
                    "\"{quote}\" stands at none of the anchors; correct the one or the other"
                )));
            }
            let rests_on: Vec<String> =
                new.rests_on.iter().map(|id| Ok(find(claims, id)?.id.clone())).collect::<Result<_, Error>>()?;
            match new.grade {
                Grade::Observed if pinned.is_empty() => {
                    return Err(Error::Claim(
                        "what is observed needs an anchor; give one, or a lower grade".to_owned(),
                    ));
                }
                Grade::Inferred if pinned.is_empty() && rests_on.is_empty() => {
                    return Err(Error::Claim(
                        "what is inferred needs an anchor or a claim to rest on; give one, or call it unverified"
                            .to_owned(),
                    ));
                }
                _ => {}
            }
            let (text, anchors): (_, Vec<_>) = (
                needed("the claim", prose::flat_code(&portable(&new.text, source)))?,
                pinned.into_iter().map(|it| it.0).collect(),
            );
            let is_same = |it: &&Graded| {
                // An edit elsewhere in a file changes its digest, and makes no new claim.
                let lines = |pin: &Pin| (pin.anchor.clone(), pin.digest.clone(), pin.context.clone());
                (&it.recorded.text, &it.recorded.rests_on, it.recorded.grade) == (&text, &rests_on, new.grade)
                    && it.recorded.anchors.iter().map(lines).eq(anchors.iter().map(lines))
            };
            if let Some(known) = claims.iter().filter(is_same).find(|it| it.downgrades.is_empty()) {
                return Err(Error::Claim(format!("that is recorded already, as {}", known.id)));
            }
            // A claim that is made again after a downgrade is a new one.
            let id = coderec_rules::findings::id(
                "CL",
                &[&serde_json::json!([text, anchors, rests_on, new.grade, claims.iter().filter(is_same).count()])
                    .to_string()],
            );
            Ok(vec![Entry::Claim(Claim {
                id,
                text,
                grade: new.grade,
                anchors,
                rests_on,
                by: portable(new.by.as_deref().unwrap_or("a person"), source),
                at: full::now()?,
            })])
        })
    }

    /// Freezes a measurement that disagrees with a claim, and lowers that claim and all that rests
    /// on it.
    pub fn downgrade(
        &self,
        options: &TriageOptions,
        new: &NewDowngrade,
    ) -> Result<Vec<Graded>, Error> {
        self.append(options, |source, _, claims| {
            let claim = find(claims, &new.id)?;
            let grade = new.to.unwrap_or(Grade::Unverified);
            let own = claim.downgrades.iter().map(|it| it.grade).fold(claim.recorded.grade, Grade::max);
            if grade < own || grade == Grade::Observed || grade == own && own != Grade::Unverified {
                return Err(Error::Claim(format!(
                    "{} is no stronger than that now; give a lower grade, or add a new claim to raise it",
                    claim.id
                )));
            }
            let link = coderec_source::pattern!(r"^(?i-u:cl-[0-9a-f]{8})$")
                .is_match(new.weak_link.trim())
                .then(|| find(claims, &new.weak_link))
                .transpose()?;
            let mut chain = vec![claim];
            for at in 0..claims.len() {
                let next: Vec<&Graded> = chain
                    .get(at)
                    .into_iter()
                    .flat_map(|it| &it.recorded.rests_on)
                    .filter_map(|id| find(claims, id).ok())
                    .collect();
                for it in next {
                    chain.extend((!chain.iter().any(|known| known.id == it.id)).then_some(it));
                }
            }
            if let Some(link) = link.filter(|link| chain.iter().all(|it| it.id != link.id)) {
                return Err(Error::Claim(format!(
                    "{} does not rest on {}; name one of its links, or the weak step in words",
                    claim.id, link.id
                )));
            }
            let digest = |file: &PathBuf| {
                std::fs::File::open(file).and_then(Digest::of_reader).map_err(|cause| Error::Input {
                    file: file.clone(),
                    cause: format!("{cause}; give the file that was measured"),
                })
            };
            let words = |what: &str, given: &str| needed(what, prose::flat_code(&portable(given, source)));
            let measurement = measurement(
                words("the command", &new.command)?,
                &portable(&new.output, source),
                new.artifact.as_ref().map(digest).transpose()?,
                words("the tool's version", &new.tool_version)?,
            );
            let weak_link = words("the weak link", &new.weak_link)?;
            let text = new.text.as_deref().map(|it| words("the new claim", it)).transpose()?;
            let made = Downgrade {
                claim: claim.id.clone(),
                grade,
                weak_link,
                text,
                measurement,
                automatic: false,
                by: portable(new.by.as_deref().unwrap_or("a person"), source),
                at: full::now()?,
            };
            let of_link = link.filter(|it| it.id != claim.id).map(|it| Downgrade {
                claim: it.id.clone(),
                text: None,
                weak_link: format!("This one, as a measurement of {} showed.", claim.id),
                ..made.clone()
            });
            Ok([made].into_iter().chain(of_link).map(Entry::Downgrade).collect())
        })
    }
}
