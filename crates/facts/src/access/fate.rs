//! Puts together what all the ways through a guard or a handler do with a stranger.
//!
//! A test that cannot be decided is a *fork*, and the code is run once for each way. Where one way
//! refuses and the other does not, what the test looked at says whether it was a test of credentials.

use coderec_semantic::value::Site;

use super::vocabulary::Denial;

/// What a value that is not known comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    /// Settings, stored data, or anything else that is not the request.
    State,
    /// A part of the request that may be credentials.
    Request,
    /// A part that any caller can fill in.
    Input,
    /// Credentials, together with something else.
    Mixed,
}

/// Whether code runs before a handler, or is one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Duty {
    Guard,
    Handler,
}

#[derive(Clone, Copy)]
pub(super) struct Refusal<'g> {
    pub denial: Denial,
    pub site: Site<'g>,
}

#[derive(Clone, Copy)]
pub(super) enum Fate<'g> {
    Passes,
    /// It ends with an error or an answer that has nothing to do with credentials.
    Stops,
    Refused {
        refusal: Refusal<'g>,
        /// How many forks had been taken when credentials were last found to be missing.
        tested_after: Option<usize>,
    },
    /// It may be refused at this place.
    Unsure(Site<'g>),
}

/// The fate at the fork that has `depth` forks before it.
pub(super) fn at_fork<'g>(
    ways: [Fate<'g>; 2],
    source: Source,
    depth: usize,
    duty: Duty,
) -> Fate<'g> {
    match ways {
        [Fate::Stops, other] | [other, Fate::Stops] => other,
        [unsure @ Fate::Unsure(_), _] | [_, unsure @ Fate::Unsure(_)] => unsure,
        [Fate::Passes, Fate::Passes] => Fate::Passes,
        [
            Fate::Refused {
                refusal,
                tested_after,
            },
            Fate::Passes,
        ]
        | [
            Fate::Passes,
            Fate::Refused {
                refusal,
                tested_after,
            },
        ] => refused_on_one_way(refusal, tested_after, source, depth, duty),
        [first, second] => std::cmp::max_by_key(second, first, strength),
    }
}

fn strength(fate: &Fate) -> Option<(bool, Denial)> {
    match fate {
        Fate::Refused {
            refusal,
            tested_after,
        } => Some((tested_after.is_some(), refusal.denial)),
        _ => None,
    }
}

fn refused_on_one_way(
    refusal: Refusal<'_>,
    tested_after: Option<usize>,
    source: Source,
    depth: usize,
    duty: Duty,
) -> Fate<'_> {
    let unsure = Fate::Unsure(refusal.site);
    // The refusal has a reason of its own, so this fork is a way around it.
    if tested_after.is_some_and(|forks| forks > depth) || source == Source::Mixed {
        return unsure;
    }
    let asks_who = refusal.denial > Denial::Forbidden;
    match (source, duty) {
        // A handler that refuses some input, such as a wrong password, is open to all.
        (Source::Input, Duty::Handler) => Fate::Passes,
        (Source::Input, Duty::Guard) if !asks_who => Fate::Passes,
        _ if tested_after.is_some() => unsure,
        // What a guard looks at in a request, to answer that the caller is not known, is credentials.
        (Source::Request, Duty::Guard) if asks_who => Fate::Refused {
            refusal,
            tested_after: Some(depth + 1),
        },
        (Source::Request, Duty::Handler) => unsure,
        _ if asks_who => unsure,
        _ => Fate::Passes,
    }
}
