//! How modules talk other than by imports: over HTTP, by events, through queues, and through tables
//! that they share.

use std::collections::BTreeMap;

use coderec_facts::{Facts, Mark, RouteMatch, Subject};
use coderec_packs::MarkKind;
use coderec_semantic::{FileId, ModuleId};
use coderec_source::Anchor;

use crate::outline::models::subject_name;

/// Libraries give these names to events of their own.
const COMMON_EVENTS: [&str; 6] = ["error", "data", "close", "end", "message", "change"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChannelKind {
    Http,
    Event,
    Queue,
    /// The first writes a model that the second declares, or a table that the second writes too.
    SharedTable,
}

#[derive(Debug)]
pub struct Channel {
    pub kind: ChannelKind,
    pub from: ModuleId,
    pub to: ModuleId,
    /// The paths, events, jobs or tables.
    pub subjects: Vec<String>,
    pub example: Anchor,
}

/// The files that listen to each event, and those that write each table.
type FilesBySubject<'m> = BTreeMap<(MarkKind, &'m Subject), Vec<FileId>>;

/// How a marked call talks to other files, and to which.
fn receivers(
    facts: Facts,
    by_subject: &FilesBySubject,
    mark: &Mark,
) -> Option<(ChannelKind, Vec<FileId>)> {
    let project = facts.project();
    let subject = mark.subject.as_ref()?;
    match (mark.kind, subject) {
        (MarkKind::Request, Subject::Text(address)) if address.starts_with('/') => {
            let route = facts
                .wiring
                .routes
                .known
                .iter()
                .find(|route| route.match_address(address) == Some(RouteMatch::Certain))?;
            Some((ChannelKind::Http, vec![project.id(&route.handler.file)?]))
        }
        (MarkKind::Emit, Subject::Text(name)) if COMMON_EVENTS.contains(&name.as_str()) => None,
        (MarkKind::Emit, Subject::Text(_) | Subject::Declared(_)) => {
            let listeners = by_subject.get(&(MarkKind::Listen, subject))?;
            Some((ChannelKind::Event, listeners.clone()))
        }
        (MarkKind::Enqueue, Subject::Declared(job)) => Some((ChannelKind::Queue, vec![job.file])),
        (MarkKind::Write, Subject::Declared(model)) if model.get(project).kind.is_type() => {
            Some((ChannelKind::SharedTable, vec![model.file]))
        }
        // Nothing declares such a table, so one of its writers stands for it.
        (MarkKind::Write, Subject::Table(_)) => {
            let writers = by_subject.get(&(MarkKind::Write, subject))?;
            Some((ChannelKind::SharedTable, vec![*writers.last()?]))
        }
        _ => None,
    }
}

pub(crate) fn find(facts: Facts) -> Vec<Channel> {
    let marks = &facts.wiring.marks;
    let mut by_subject = FilesBySubject::new();
    for mark in marks {
        if let (MarkKind::Listen | MarkKind::Write, Some(subject)) = (mark.kind, &mark.subject) {
            by_subject
                .entry((mark.kind, subject))
                .or_default()
                .push(mark.file);
        }
    }
    let mut channels: BTreeMap<(ChannelKind, ModuleId, ModuleId), Channel> = BTreeMap::new();
    for mark in marks {
        let Some((kind, files)) = receivers(facts, &by_subject, mark) else {
            continue;
        };
        let Some(from) = facts.module_around(mark.file) else {
            continue;
        };
        let modules = files
            .into_iter()
            .filter_map(|file| facts.module_around(file));
        for to in modules.filter(|to| *to != from) {
            let channel = channels.entry((kind, from, to)).or_insert_with(|| Channel {
                kind,
                from,
                to,
                subjects: Vec::new(),
                example: facts.at(mark.file, mark.line),
            });
            if let Some(name) = subject_name(facts, mark)
                && !channel.subjects.contains(&name)
            {
                channel.subjects.push(name);
            }
        }
    }
    channels.into_values().collect()
}
