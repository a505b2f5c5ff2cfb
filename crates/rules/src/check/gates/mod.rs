//! The gates, one to a file.

mod budget;
mod commands;
mod frontmatter;
mod leaks;
mod refs;
mod routing;

use crate::check::outcome::Look;
use crate::check::{Context, Exempt, Kind, Level, Outcome, Problem, Verdict, exemptions};

pub const GATES: &[Gate] = &[
    refs::GATE,
    commands::GATE,
    frontmatter::GATE,
    routing::GATE,
    budget::GATE,
    leaks::GATE,
];

pub struct Gate {
    pub name: &'static str,
    /// What must hold, in Markdown.
    pub holds: &'static str,
    /// What it leaves alone, in Markdown.
    pub spares: &'static str,
    look: fn(&Context) -> Vec<Look>,
}

impl Gate {
    pub fn run(&self, context: &Context) -> Outcome {
        let looks = context
            .project
            .run_rule(self.name, ".", || (self.look)(context))
            .unwrap_or_else(|| {
                let message =
                    "was not checked, since this gate failed, which is a bug in coderec".to_owned();
                vec![Look::Wrong(
                    Problem::new(".", 1, Kind::Input, "", message).at(Level::Warn),
                )]
            });
        let mut outcome = Outcome {
            name: self.name,
            ..looks.into_iter().collect()
        };
        let mut found = std::mem::take(&mut outcome.findings);
        found.extend(context.unread.iter().cloned());
        found.sort();
        found.dedup();
        for mut problem in found {
            match exemptions::reason(context, self.name, &mut problem) {
                Some(reason) => outcome.exempt.push(Exempt { problem, reason }),
                None => outcome.findings.push(problem),
            }
        }
        outcome.result = match outcome.findings.iter().map(|it| it.level).min() {
            Some(Level::Fail) => Verdict::Fail,
            Some(_) => Verdict::Warn,
            None if outcome.checked == 0 => Verdict::Empty,
            None => Verdict::Pass,
        };
        outcome
    }
}

/// What nearly every gate needs.
mod prelude {
    pub(super) use coderec_source::prose::{code, count, thousands};
    pub(super) use coderec_source::{path, pattern};

    pub(super) use super::Gate;
    pub(super) use crate::check::context::{is_hypothetical, is_placeholder};
    pub(super) use crate::check::document::{Document, Piece};
    pub(super) use crate::check::outcome::Look::{self, Holds, Unchecked, Wrong};
    pub(super) use crate::check::{Context, Kind, Level, Problem};
}
