//! How modules talk other than by imports: over HTTP, by events, through queues, and through tables
//! that they share.

use std::collections::BTreeMap;

use coderec_facts::{Mark, Route, Subject};
use coderec_packs::MarkKind;
use coderec_semantic::{FileId, ModuleId};
use coderec_source::Anchor;

use crate::outline::write_path::subject_name;
use coderec_facts::Facts;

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

/// Whether an address, in which a computed part may be any one name, has the shape of a route's
/// path.
fn leads_to(address: &str, route: &Route) -> bool {
    let parts = |path: &'_ str| {
        path.trim_matches('/')
            .split('/')
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let asked = parts(address.split('?').next().unwrap_or_default());
    let served = parts(&route.path);
    let fits = |(asked, served): (&String, &String)| asked == served || served.starts_with('{');
    asked.len() == served.len()
        && asked[0] == served[0]
        && !asked[0].is_empty()
        && asked.iter().zip(&served).all(fits)
}

pub(crate) fn find(facts: Facts) -> Vec<Channel> {
    let project = &facts.graph.project;
    let marks = &facts.wiring.marks;
    let mut first: BTreeMap<(MarkKind, &Subject), Vec<FileId>> = BTreeMap::new();
    for mark in marks
        .iter()
        .filter(|it| matches!(it.kind, MarkKind::Listen | MarkKind::Write))
    {
        for subject in mark.subject.iter() {
            first
                .entry((mark.kind, subject))
                .or_default()
                .push(mark.file);
        }
    }
    let ends = |mark: &Mark| -> Option<(ChannelKind, Vec<FileId>)> {
        let subject = mark.subject.as_ref()?;
        Some(match (mark.kind, subject) {
            (MarkKind::Request, Subject::Text(address)) if address.starts_with('/') => {
                let route = facts
                    .wiring
                    .routes
                    .known
                    .iter()
                    .find(|it| leads_to(address, it))?;
                (ChannelKind::Http, vec![project.id(&route.handler.file)?])
            }
            // Libraries give such names to events of their own.
            (MarkKind::Emit, Subject::Text(name))
                if ["error", "data", "close", "end", "message", "change"]
                    .contains(&name.as_str()) =>
            {
                return None;
            }
            (MarkKind::Emit, Subject::Text(_) | Subject::Declared(_)) => (
                ChannelKind::Event,
                first.get(&(MarkKind::Listen, subject))?.clone(),
            ),
            (MarkKind::Enqueue, Subject::Declared(job)) => (ChannelKind::Queue, vec![job.file]),
            (MarkKind::Write, Subject::Declared(model)) if model.get(project).kind.is_type() => {
                (ChannelKind::SharedTable, vec![model.file])
            }
            (MarkKind::Write, Subject::Table(_)) => (
                ChannelKind::SharedTable,
                vec![*first.get(&(MarkKind::Write, subject))?.last()?],
            ),
            _ => return None,
        })
    };
    let mut channels: BTreeMap<(ChannelKind, ModuleId, ModuleId), Channel> = BTreeMap::new();
    for (mark, (kind, files)) in marks.iter().filter_map(|it| Some((it, ends(it)?))) {
        let pairs = files.into_iter().filter_map(|file| {
            facts
                .module_around(mark.file)
                .zip(facts.module_around(file))
        });
        for (from, to) in pairs.filter(|(from, to)| from != to) {
            let example = Anchor::line(&project[mark.file].path, mark.line);
            let channel = channels.entry((kind, from, to)).or_insert(Channel {
                kind,
                from,
                to,
                subjects: Vec::new(),
                example,
            });
            channel
                .subjects
                .extend(subject_name(facts, mark).filter(|name| !channel.subjects.contains(name)));
        }
    }
    channels.into_values().collect()
}
