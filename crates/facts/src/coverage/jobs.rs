//! Witnesses of jobs: annotations, schedules, and libraries that run work in the background.

use coderec_packs::{EntryKind, Protocol, Surface};
use coderec_source::Anchor;
use coderec_syntax::{Kind, Node, Role};
use rustc_hash::FxHashSet;

use super::code::{is_call, last_name, literal, origin, walk};
use super::system::System;
use super::{Survey, Witness, WitnessKind, libraries};
use crate::{Unit, has_word};

/// The annotations that libraries give to a job, in lower case and without underscores.
const JOB_ANNOTATIONS: [&str; 11] = [
    "task",
    "sharedtask",
    "periodictask",
    "job",
    "scheduledjob",
    "scheduled",
    "cron",
    "crontab",
    "recurring",
    "actor",
    "repeatevery",
];
/// A call that is given a schedule and has one of these words in its name sets up a job.
const SCHEDULING_WORDS: [&str; 6] = ["cron*", "schedul*", "job", "task", "add", "register"];
/// The kinds of mechanism that are jobs.
const JOB_MECHANISMS: [&str; 2] = ["job", "schedule"];

pub(super) fn survey<'g>(system: &System<'g>) -> Survey<'g> {
    let facts = system.facts;
    let mut found = Vec::new();
    for entry in &facts.wiring.registered {
        if matches!(entry.kind, EntryKind::Job | EntryKind::Schedule) {
            found.push((None, facts.path(entry.file)));
        }
    }
    // A job is not left out if the ledger has it as a mechanism, or if it is listed as a consumer.
    let mut explained: FxHashSet<&str> = found.iter().map(|(_, file)| *file).collect();
    for mechanism in &facts.wiring.mechanisms {
        if JOB_MECHANISMS.contains(&mechanism.kind.get(facts.graph).kind.as_str()) {
            explained.insert(facts.path(mechanism.file));
        }
    }
    for route in facts.wiring.routes.all() {
        if route.protocol == Protocol::Queue {
            explained.extend([route.declared.file.as_str(), route.handler.file.as_str()]);
        }
    }

    let mut witnesses = Vec::new();
    if system.is_service() {
        witnesses = system.in_units(|unit| jobs_in(system, unit, explained.contains(&*unit.path)));
        let mut homes: FxHashSet<&str> = explained.iter().map(|file| system.home(file)).collect();
        // A library adds nothing to the jobs that were found, or that are reported one by one.
        homes.extend(witnesses.iter().map(|job| system.home(&job.anchor.file)));
        witnesses.extend(libraries::witnesses(system, Surface::Jobs, |home, uses| {
            // The projects of one compiled program share its jobs.
            homes.contains(home)
                || !homes.is_empty() && system.is_compiled(facts.path(uses[0].file))
        }));
    }
    Survey {
        surface: Surface::Jobs,
        found,
        witnesses,
    }
}

fn jobs_in<'g>(system: &System<'g>, unit: &'g Unit, is_explained: bool) -> Vec<Witness> {
    let mut jobs = Vec::new();
    walk(unit.body.root(), &mut |node, parent| {
        let is_annotation = parent.kind() == Kind::Decorator && is_job_annotation(node);
        if is_annotation || is_call(node) && is_scheduling(node, parent) {
            let anchor = Anchor::line(&unit.path, unit.line(node.span()));
            jobs.push(Witness {
                framework: origin(system, unit, node).map(str::to_owned),
                ..Witness::new(WitnessKind::Job, anchor, is_explained)
            });
        }
    });
    jobs
}

fn is_job_annotation(annotation: Node) -> bool {
    let name = last_name(annotation).unwrap_or_default();
    JOB_ANNOTATIONS.contains(&name.to_ascii_lowercase().replace('_', "").as_str())
}

/// Whether `call` is given a schedule in the notation of cron, and something to run.
fn is_scheduling(call: Node, parent: Node) -> bool {
    let arguments = call.all(Role::Arg);
    let is_function = |argument: Node| matches!(argument.kind(), Kind::Lambda | Kind::Unary);
    let has_work = || {
        parent.kind() == Kind::Decorator
            || arguments.clone().any(is_function)
            || arguments.clone().count() > 1 && call.role() == Role::Child
    };
    arguments.clone().filter_map(literal).any(is_schedule)
        && has_word(last_name(call).unwrap_or_default(), &SCHEDULING_WORDS)
        && has_work()
}

fn is_schedule(text: &str) -> bool {
    let is_time = |field: &str| {
        field
            .chars()
            .all(|c| c.is_ascii_digit() || "*/,-".contains(c))
    };
    let fields = text.split(' ');
    // There may be seconds before the five usual fields, and a year after them.
    text.contains("* ") && (5..=7).contains(&fields.clone().count()) && fields.take(2).all(is_time)
}
