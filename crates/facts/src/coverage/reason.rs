//! The sentences that say what a gap is.

use coderec_packs::{Protocol, Surface};
use coderec_source::prose::{code, thousands};

use super::{CoverageGap, WitnessKind};
use crate::endpoint_noun;

/// `gap` has `number` witnesses. `is_applied` says whether its pack, if it has one, was applied.
pub(super) fn of(gap: &CoverageGap, number: usize, is_applied: bool) -> String {
    let place = code(&gap.anchors[0]);
    let framework = gap.framework.as_ref().map(code);
    let counted = |one: &str, many: &str| match number {
        1 => format!("{one}, at {place}"),
        _ => format!("{} {many}, such as {place}", thousands(number)),
    };
    let what = match gap.kind {
        WitnessKind::Route => counted("what looks like a route", "places that look like routes"),
        WitnessKind::UnreadRoute => counted(
            "a route in a kind of file that is not read",
            "routes in kinds of file that are not read",
        ),
        WitnessKind::FileRoute => counted(
            "a file that seems to answer requests",
            "files that seem to answer requests",
        ),
        WitnessKind::Rpc => counted(
            "a method of a service that is served here",
            "methods of services that are served here",
        ),
        WitnessKind::RootField => counted(
            "a root field of the GraphQL schema",
            "root fields of the GraphQL schema",
        ),
        WitnessKind::Handler => {
            let noun = endpoint_noun(gap.protocol.unwrap_or_default());
            counted(
                &format!("what looks like one {noun}"),
                &format!("places that look like {noun}s"),
            )
        }
        WitnessKind::Action => counted(
            "an action, which requests call by its name and not by a path",
            "places with actions, which requests call by their names and not by paths",
        ),
        WitnessKind::Operation => counted(
            "an operation of the OpenAPI description",
            "operations of the OpenAPI description",
        ),
        WitnessKind::ComputedPath => counted(
            "a route whose path is computed, or that nothing is seen to mount",
            "routes whose paths are computed, or that nothing is seen to mount",
        ),
        WitnessKind::Framework => format!(
            "{} is in use at {place}, and none of its {} were found",
            framework.as_deref().unwrap_or("a framework"),
            things(gap)
        ),
        WitnessKind::Listener => {
            format!("{place} listens on a port, and no endpoint was found for it")
        }
        WitnessKind::Setting => counted(
            "a variable that the code names, but is not seen to read",
            "variables that the code names, but is not seen to read",
        ),
        WitnessKind::Job => counted("what looks like a job", "places that look like jobs"),
    };
    format!("Not explained: {what}.{}", advice(gap, is_applied))
}

fn things(gap: &CoverageGap) -> &'static str {
    match (gap.surface, gap.protocol) {
        (Surface::Settings, _) => "settings",
        (Surface::Jobs, _) => "jobs",
        (Surface::Endpoints, Some(Protocol::Queue)) => "consumers",
        (Surface::Endpoints, _) => "endpoints",
    }
}

/// Names the framework, and says whether there is a pack for it. It starts with a space.
fn advice(gap: &CoverageGap, is_applied: bool) -> String {
    const WRITE_ONE: &str = "See `docs/packs.md` to write one.";
    let state = if is_applied {
        "does not follow this"
    } else {
        "was not applied"
    };
    let pack = gap.pack.as_ref().map(code);
    let framework = gap.framework.as_ref().map(code);
    match (gap.kind, framework, pack) {
        (WitnessKind::Framework, _, Some(pack)) => format!(" Its pack, {pack}, {state}."),
        (WitnessKind::Framework, _, None) => format!(" No pack finds them. {WRITE_ONE}"),
        (_, Some(framework), Some(pack)) => {
            format!(" The project uses {framework}, whose pack, {pack}, {state}.")
        }
        (_, Some(framework), None) if gap.surface == Surface::Endpoints => {
            format!(" The project uses {framework}, for which there is no pack. {WRITE_ONE}")
        }
        (_, Some(framework), None) => format!(" The project uses {framework}."),
        (_, None, Some(_)) => {
            " What is not known of a path is shown between `‹` and `›`.".to_owned()
        }
        (WitnessKind::Route, None, None) => {
            " No known framework is in use there. See `docs/packs.md` to write a pack.".to_owned()
        }
        (_, None, None) => String::new(),
    }
}
