//! `coderec triage` and `coderec export`: decisions on the findings of a CID. Neither analyses the
//! source.

use std::path::{Path, PathBuf};

use coderec_report::claims::Entry;
use coderec_report::listing::Triaged;
use coderec_report::{Imported, Ruling, SharedDecision, Store, TEAM_FILE, Team, Triage};
use coderec_rules::findings::Finding;
use coderec_rules::hunt::Answer;
use coderec_source::{Source, redact};

use crate::stores::{self, Opened};
use crate::{Error, Session, places};

#[derive(Clone, Debug, Default)]
pub struct TriageOptions {
    /// The source root. Defaults to the current directory or, if that is not in a repository, to
    /// the root that the CID records.
    pub root: Option<PathBuf>,
    /// The CID's folder. Defaults to `./CID`, or else the root's folder in the user's data
    /// directory.
    pub cid: Option<PathBuf>,
}

impl TriageOptions {
    pub(crate) fn open(&self) -> Result<Opened, Error> {
        stores::open(self.root.as_deref(), self.cid.as_deref())
    }
}

/// The local entries that are not yet in the team's file.
#[derive(Debug)]
pub struct Export {
    pub decisions: Vec<SharedDecision>,
    pub answers: Vec<Answer>,
    /// Claims, and the downgrades that people made.
    pub claims: Vec<Entry>,
    /// Whether the team's file lacks a final newline, which must be added before anything is
    /// appended.
    pub needs_line_end: bool,
}

pub(crate) fn team_text(source: &Source) -> Result<String, Error> {
    source
        .exact_file(TEAM_FILE)
        .map(Option::unwrap_or_default)
        .map_err(|cause| Error::Team(format!("{cause}; restore it, or take it out")))
}

/// Reads the decisions in the team's file.
pub(crate) fn team(source: &Source) -> Result<Team, Error> {
    Team::parse(&team_text(source)?).map_err(|cause| Error::Team(cause.to_string()))
}

/// Reads the entries of the team's file whose `type` is `kind`.
pub(crate) fn shared<T: serde::de::DeserializeOwned>(
    source: &Source,
    kind: &str,
) -> Result<Vec<T>, Error> {
    coderec_report::entries(&team_text(source)?, kind)
        .map_err(|cause| Error::Team(cause.to_string()))
}

/// Reads a CID's findings, including those that hunts filed, and matches the decisions to them.
pub(crate) fn read(store: &Store, source: &Source) -> Result<(Vec<Finding>, Triage), Error> {
    let findings = [store.findings()?, store.hunt().filed()].concat();
    let mut triage = store.triage()?;
    triage.settle(&findings, team(source)?, &|file| source.has_file(file));
    Ok((findings, triage))
}

impl Session {
    /// Lists the open findings of a CID, with the decisions on them.
    pub fn triage(&self, options: &TriageOptions) -> Result<Vec<Triaged>, Error> {
        let Opened { store, source, .. } = options.open()?;
        let (findings, triage) = read(&store, &source)?;
        Ok(findings
            .into_iter()
            .filter(Finding::is_open)
            .map(|finding| Triaged::of(finding, &triage))
            .collect())
    }

    /// Records a decision on a finding, or on each of a group, in `triage.md`.
    pub fn decide(
        &self,
        options: &TriageOptions,
        id: &str,
        decision: Ruling,
        why: Option<&str>,
    ) -> Result<Vec<Triaged>, Error> {
        let Opened { store, source, .. } = options.open()?;
        places::outside(store.dir(), source.root())?;
        let mut staged = store.stage(None)?;
        let (findings, mut triage) = read(&store, &source)?;
        let decided = triage.decide(&findings, id, decision, why);
        if decided.is_empty() {
            return Err(Error::UnknownFinding(redact::clean(id).into_owned()));
        }
        staged.decide(&triage, &findings)?;
        self.warn_of_kept(staged.publish(false)?);
        Ok(decided
            .into_iter()
            .map(|finding| Triaged::of(finding.clone(), &triage))
            .collect())
    }

    /// Records the decisions in `file`, which holds lines from `export` or from the page's triage
    /// view. Returns the open findings that they apply to.
    pub fn import(&self, options: &TriageOptions, file: &Path) -> Result<Vec<Triaged>, Error> {
        let refuse = |cause: String| Error::Input {
            file: file.to_owned(),
            cause,
        };
        let bytes = std::fs::read(file)
            .map_err(|cause| refuse(format!("{cause}; give the file that the page exported")))?;
        let text = coderec_source::text::decode_exactly(&bytes)
            .map_err(|cause| refuse(format!("{cause}; export it again")))?;
        let decisions = Team::parse(&text).map_err(|cause| refuse(cause.to_string()))?;
        let Opened { store, source, .. } = options.open()?;
        places::outside(store.dir(), source.root())?;
        let mut staged = store.stage(None)?;
        let (findings, mut triage) = read(&store, &source)?;
        let Imported {
            recorded: ids,
            outdated,
        } = triage.import(&findings, decisions, &|file| source.has_file(file));
        staged.decide(&triage, &findings)?;
        self.warn_of_kept(staged.publish(false)?);
        let decided: Vec<Triaged> = findings
            .into_iter()
            .filter(|finding| finding.is_open() && ids.contains(&finding.id))
            .map(|finding| Triaged::of(finding, &triage))
            .collect();
        if !outdated.is_empty() {
            self.listener.warn(&format!(
                "not importing the decision on {}: a different one has been recorded since the page was loaded; reload it, and decide again",
                outdated.join(", ")
            ));
        }
        if decided.len() < ids.len() {
            self.listener.warn(&format!(
                "{} of the decisions are on no open finding of this CID; triage.md keeps them under Resolved",
                ids.len() - decided.len()
            ));
        }
        Ok(decided)
    }

    /// Collects the decisions, the claims and the answers to hunts that are not yet in the team's
    /// file.
    pub fn export(&self, options: &TriageOptions) -> Result<Export, Error> {
        let cid = options.cid.as_deref();
        let source = stores::bind(options.root.as_deref(), cid)?;
        // A repository that has only been hunted has answers, and no CID.
        let has_output = |store: &Store| Ok(stores::has_cid(store)? || store.hunt().dir().is_dir());
        let store = stores::find(&source, cid, has_output)?
            .ok_or_else(|| stores::not_found(&source, cid))?;
        let (_, triage) = read(&store, &source)?;
        let text = team_text(&source)?;
        let root = source.root().to_string_lossy();
        let own = store.hunt().answers()?;
        let known = shared::<Answer>(&source, "answer")?;
        // Only the last answer to each question counts.
        let latest = own.iter().enumerate().filter(|(at, answer)| {
            own[at + 1..]
                .iter()
                .all(|later| (&later.id, &later.file) != (&answer.id, &answer.file))
        });
        let portable = |answer: &Answer| Answer {
            why: redact::clean(&answer.why.replace(&format!("{root}/"), "")).into_owned(),
            ..answer.clone()
        };
        let [theirs, ours] = self.claim_entries(&store, &source)?;
        Ok(Export {
            claims: ours
                .into_iter()
                // An automatic downgrade describes one checkout, so it is not shared.
                .filter(
                    |entry| !matches!(entry, Entry::Downgrade(downgrade) if downgrade.automatic),
                )
                .filter(|entry| !theirs.contains(entry))
                .collect(),
            answers: latest
                .map(|(_, answer)| portable(answer))
                .filter(|answer| !known.contains(answer))
                .collect(),
            decisions: triage.unshared(&root),
            needs_line_end: !text.is_empty() && !text.ends_with('\n'),
        })
    }
}
