//! The ids of findings and of their groups. Decisions are stored under them, so the way in which
//! they are made must not change.

use coderec_source::{Anchor, path};
use rustc_hash::FxHashMap;

use crate::findings::context::Context;
use crate::findings::{Finding, Kind, Tracking, id};

/// What the id of a finding is made from.
pub(super) struct Identity<'a> {
    pub kind: Kind,
    pub rule: &'a str,
    /// Already redacted, so that no hash is taken of a secret.
    pub subject: &'a str,
}

impl Identity<'_> {
    pub fn id(&self) -> String {
        id(self.kind.prefix(), &[self.rule, self.subject])
    }

    /// All else that the finding at `at` is known by.
    pub fn tracking(&self, context: &Context, at: &Anchor, is_project_wide: bool) -> Tracking {
        let project = context.project();
        let former_files = context.log.former_paths(&at.file);
        let digest = match project.id(&at.file) {
            Some(file) => Tracking::digest(project, file, at.line, &[self.rule, self.subject]),
            None => String::new(),
        };
        Tracking {
            aliases: self.aliases(&at.file, former_files),
            former_files: former_files.to_vec(),
            digest,
            is_project_wide,
        }
    }

    /// The first alias is the id that the finding takes if it has a namesake. The others are the
    /// ids that it had under the former paths of its file.
    fn aliases(&self, file: &String, former_files: &[String]) -> Vec<String> {
        let prefix = self.kind.prefix();
        let mut aliases = Vec::new();
        for then in std::iter::once(file).chain(former_files) {
            let subject = self.subject_under(file, then);
            aliases.push(id(prefix, &[self.rule, &subject, then]));
            if subject != self.subject {
                aliases.push(id(prefix, &[self.rule, &subject]));
            }
        }
        aliases
    }

    /// The subject as it was when `file` was called `former`. A subject may be the file itself, or
    /// be named after it.
    fn subject_under(&self, file: &str, former: &str) -> String {
        if self.subject.contains(file) {
            self.subject.replace(file, former)
        } else if self.subject == path::stem(file) {
            path::stem(former).to_owned()
        } else {
            self.subject.to_owned()
        }
    }
}

/// Gives findings that share an id ones of their own: by their files, and within a file by their
/// order. The shared id becomes an alias.
pub(super) fn disambiguate(findings: &mut [Finding]) {
    findings.sort_by(|a, b| {
        (&a.id, &a.file, a.line, &a.title).cmp(&(&b.id, &b.file, b.line, &b.title))
    });
    for namesakes in findings.chunk_by_mut(|a, b| a.id == b.id) {
        if namesakes.len() == 1 {
            continue;
        }
        for in_one_file in namesakes.chunk_by_mut(|a, b| a.file == b.file) {
            for (position, finding) in in_one_file.iter_mut().enumerate() {
                let aliases = &mut finding.tracking.aliases;
                if position > 0 {
                    for alias in aliases.iter_mut() {
                        *alias = id(finding.kind.prefix(), &[alias, &position.to_string()]);
                    }
                }
                std::mem::swap(&mut finding.id, &mut aliases[0]);
            }
        }
    }
}

/// Gives each group an id for each of its verdicts, and dissolves the groups of one finding.
pub(super) fn settle_groups(findings: &mut [Finding]) {
    let mut sizes: FxHashMap<String, usize> = FxHashMap::default();
    for finding in findings.iter_mut() {
        if let Some(group) = &mut finding.group {
            group.id = id("G", &[&group.of, &format!("{:?}", finding.verdict)]);
            *sizes.entry(group.id.clone()).or_default() += 1;
        }
    }
    for finding in findings {
        finding.group.take_if(|group| sizes[&group.id] == 1);
    }
}
