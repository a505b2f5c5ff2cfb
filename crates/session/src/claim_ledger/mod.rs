//! `coderec claims`: the ledger of what people and agents claim about the source.

mod add;
mod context;
mod downgrade;
mod pins;
mod standing;

use std::collections::BTreeMap;

use coderec_report::claims::{self, Entry, Graded, Measurement};
use coderec_report::{ModuleEntry, Staged, Store, TEAM_FILE, is_own_page};
use coderec_source::hash::Digest;
use coderec_source::{Redacted, Source, Tree, prose, redact};
use coderec_verify::Verification;

pub use self::add::NewClaim;
pub use self::downgrade::NewDowngrade;
use self::standing::Standing;
use crate::stores::Opened;
use crate::{Error, Session, TriageOptions, places, triage};

/// A measurement's output is cut to this length, since the ledger is meant to be committed.
const MAX_OUTPUT_CHARS: usize = 16_000;

/// The author of an entry for which no author was given.
const DEFAULT_AUTHOR: &str = "a person";

/// Makes `text` fit for a file that a team commits, by removing this machine's paths and masking
/// secrets.
fn portable(text: &str, source: &Source) -> String {
    let mut text = text
        .trim()
        .replace(&format!("{}/", source.root().display()), "");
    // A home directory of `/` would match in every path.
    let home = dirs::home_dir()
        .map(|dir| format!("{}/", dir.display()))
        .filter(|home| home.len() > "//".len());
    if let Some(home) = home {
        text = text.replace(&home, "~/");
    }
    redact::clean(&text).into_owned()
}

/// Records the result of a command. Without the `digest` of a measured file, it keeps that of the
/// output.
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
        output: prose::cut(output, MAX_OUTPUT_CHARS),
        digest,
        tool_version,
        host,
    }
}

fn find_claim<'c>(claims: &'c [Graded], id: &str) -> Result<&'c Graded, Error> {
    claims
        .iter()
        .find(|claim| claim.id.eq_ignore_ascii_case(id.trim()))
        .ok_or_else(|| {
            Error::Claim(format!(
                "there is no claim {id}; `coderec claims list` has their ids"
            ))
        })
}

/// Refuses an empty `text`. `what` names it in the error.
fn require_text(what: &str, text: String) -> Result<String, Error> {
    if text.is_empty() {
        return Err(Error::Claim(format!("{what} is empty; give it")));
    }
    Ok(text)
}

/// Returns the new text of each page of a CID that `claims` would change. `read` returns a page's
/// present text.
fn updated_pages(
    claims: &[Graded],
    modules: &[ModuleEntry],
    read: impl Fn(&str) -> Option<String>,
) -> BTreeMap<String, Redacted> {
    let names = [claims::PAGE, "README.md"]
        .into_iter()
        .chain(modules.iter().map(|module| module.card.as_str()));
    let changed = |name: &str| {
        let old = read(name).unwrap_or_default();
        claims::patch(name, &old, claims, modules)
            .filter(|new| prose::letters(new) != prose::letters(&old))
            .map(|new| (name.to_owned(), new))
    };
    names.filter_map(changed).collect()
}

impl Session {
    /// Returns the team's entries and the CID's own, in that order. A line that cannot be parsed
    /// stays in its file and causes a warning.
    pub(crate) fn claim_entries(
        &self,
        store: &Store,
        source: &Source,
    ) -> Result<[Vec<Entry>; 2], Error> {
        let parse = |file: &str, text: &str, is_shared: bool| {
            let (mut entries, faults) = claims::parse(text, is_shared);
            pins::mask_quotes(&mut entries);
            for (line, cause) in &faults {
                self.listener.warn(&format!(
                    "{file}:{line}: {cause}. The line is kept and does not count; complete it, or take it out"
                ));
            }
            entries
        };
        let own_file = store.dir().join(claims::FILE).display().to_string();
        let own_text = store.text(claims::FILE)?.unwrap_or_default();
        let team_text = triage::team_text(source)?;
        Ok([
            parse(TEAM_FILE, &team_text, true),
            parse(&own_file, &own_text, false),
        ])
    }

    /// Downgrades the claims whose source has changed, and writes every claim into the pages of a
    /// new CID.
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
        if !claims.is_empty()
            || store
                .text(claims::PAGE)?
                .is_some_and(|page| is_own_page(&page))
        {
            let read = |name: &str| {
                if name == claims::PAGE {
                    Some(" ".to_owned())
                } else {
                    std::fs::read_to_string(staged.dir().join(name)).ok()
                }
            };
            staged.write_all(&updated_pages(&claims, modules, read))?;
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
                .filter(|page| name != claims::PAGE || is_own_page(page))
        };
        let stale = updated_pages(&claims, &store.cards()?, read).into_keys();
        verification.stale_documents.extend(stale);
        if !verification.changed_claims.is_empty() {
            verification.stale_documents.push(claims::PAGE.to_owned());
        }
        verification.stale_documents.sort();
        verification.stale_documents.dedup();
        Ok(())
    }

    /// Lists every claim with the grade that it has for the source as it is now.
    pub fn claims(&self, options: &TriageOptions) -> Result<Vec<Graded>, Error> {
        let Opened { store, source, .. } = options.open()?;
        let entries = self.claim_entries(&store, &source)?.concat();
        Ok(self
            .standing(&source, &*source.working_tree()?, entries)?
            .claims)
    }

    /// Appends the entries that `make` returns, and updates the grades in every page of the CID.
    /// Returns the claims that are new or were downgraded.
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
        staged.write_all(&updated_pages(&after, &store.cards()?, |name| {
            store.text(name).ok().flatten()
        }))?;
        staged.record_claims(&after)?;
        self.warn_of_kept(staged.publish(false)?);
        let has_changed = |claim: &Graded| {
            before
                .iter()
                .find(|old| old.id == claim.id)
                .is_none_or(|old| {
                    (old.grade, old.downgrades.len()) != (claim.grade, claim.downgrades.len())
                })
        };
        Ok(after.into_iter().filter(has_changed).collect())
    }
}
