//! Whether a matcher of a policy takes the requests of a route.

use coderec_packs::PathSyntax;
use coderec_semantic::value::HOLE;
use regex::{Regex, RegexBuilder};

use crate::wiring::routes::paths::ANY;

/// A pattern of the repository may take no more memory than this, once it is compiled.
const MAX_REGEX_BYTES: usize = 1 << 20;
/// What a parameter may be, where a regular expression must be tried on a path.
const SAMPLES: [&str; 2] = ["1", "en"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    No,
    /// It takes some of the requests, or it cannot be told.
    Maybe,
    Yes,
}

impl Fit {
    pub fn of(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }

    /// `Yes` if it `is_sure`, and else `Maybe`.
    pub fn sure(is_sure: bool) -> Self {
        if is_sure { Self::Yes } else { Self::Maybe }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Maybe => Self::Maybe,
            Self::Yes => Self::No,
        }
    }
}

#[derive(Clone)]
enum PathPattern {
    Ant(String),
    Regex(Regex),
    Unknown,
}

#[derive(Clone)]
pub(super) struct Matcher {
    pattern: PathPattern,
    /// With none, it takes any.
    pub methods: Vec<String>,
}

impl Matcher {
    pub fn new(written: &str, syntax: PathSyntax) -> Self {
        let pattern = match syntax {
            PathSyntax::Ant => PathPattern::Ant(written.to_owned()),
            PathSyntax::Servlet if written.starts_with("*.") => {
                PathPattern::Ant(format!("/**/{written}"))
            }
            PathSyntax::Servlet => PathPattern::Ant(match written.strip_suffix('*') {
                Some(start) => format!("{}/**", start.trim_end_matches('*')),
                None => written.to_owned(),
            }),
            PathSyntax::Regex if written.contains(HOLE[0]) => PathPattern::Unknown,
            PathSyntax::Regex => {
                let regex = RegexBuilder::new(written)
                    .size_limit(MAX_REGEX_BYTES)
                    .build();
                regex.map_or(PathPattern::Unknown, PathPattern::Regex)
            }
        };
        Self {
            pattern,
            methods: Vec::new(),
        }
    }

    pub fn everything() -> Self {
        Self::new("/**", PathSyntax::Ant)
    }

    pub fn unknown() -> Self {
        Self {
            pattern: PathPattern::Unknown,
            methods: Vec::new(),
        }
    }

    /// How much of a path it spells out. An exact path counts for more than a prefix of its length.
    pub fn length(&self) -> (usize, bool) {
        match &self.pattern {
            PathPattern::Ant(text) => {
                let start = text.trim_end_matches(['*', '/']);
                (start.len(), !text.ends_with('*'))
            }
            _ => (usize::MAX, false),
        }
    }

    pub fn fit(&self, method: &str, path: &str) -> Fit {
        let of_path = match &self.pattern {
            PathPattern::Ant(pattern) => ant_fit(pattern, path),
            PathPattern::Regex(regex) => regex_fit(regex, path),
            PathPattern::Unknown => Fit::Maybe,
        };
        of_path.min(self.method_fit(method))
    }

    fn method_fit(&self, method: &str) -> Fit {
        if self.methods.is_empty() || self.methods.iter().any(|own| own == method) {
            return Fit::Yes;
        }
        // A rule for preflight requests says nothing of a route that takes any method.
        if method == ANY && self.methods != ["OPTIONS"] {
            Fit::Maybe
        } else {
            Fit::No
        }
    }
}

/// The best fit of any of `matchers`.
pub(super) fn any_fit(matchers: &[Matcher], method: &str, path: &str) -> Fit {
    let fits = matchers.iter().map(|matcher| matcher.fit(method, path));
    fits.max().unwrap_or(Fit::No)
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

/// A computed part, of either the pattern or the path, may stand for any number of segments.
fn ant_fit(pattern: &str, path: &str) -> Fit {
    let known = segments(path).take_while(|segment| !segment.contains(HOLE[0]));
    let known: Vec<&str> = known.collect();
    // How the pattern so far fits each start of the path.
    let mut row = vec![Fit::No; known.len() + 1];
    row[0] = Fit::Yes;
    let mut may_go_on = false;
    let mut is_open = false;
    for part in segments(pattern) {
        may_go_on |= row[known.len()] != Fit::No;
        is_open = part == "**" || part.starts_with("{*");
        if is_open || part.contains(HOLE[0]) {
            let mut best = Fit::No;
            for fit in &mut row {
                best = best.max(*fit);
                *fit = best.min(Fit::sure(is_open));
            }
            may_go_on |= best != Fit::No;
        } else {
            for (position, segment) in known.iter().enumerate().rev() {
                row[position + 1] = row[position].min(segment_fit(part, segment));
            }
            row[0] = Fit::No;
        }
    }
    match row[known.len()] {
        fit if !path.contains(HOLE[0]) => fit,
        Fit::Yes if is_open => Fit::Yes,
        Fit::No if !may_go_on => Fit::No,
        _ => Fit::Maybe,
    }
}

/// A name does not fit a parameter, since the route answers for other values too.
fn segment_fit(pattern: &str, segment: &str) -> Fit {
    if pattern.starts_with('{') && pattern.ends_with('}') {
        return Fit::sure(!pattern.contains(':') || segment.starts_with('{'));
    }
    let mut pieces = pattern.split('*');
    let Some(mut rest) = segment.strip_prefix(pieces.next().unwrap_or_default()) else {
        return Fit::No;
    };
    let Some(last) = pieces.next_back() else {
        return Fit::of(rest.is_empty());
    };
    for piece in pieces {
        match rest.split_once(piece) {
            Some((_, after)) => rest = after,
            None => return Fit::No,
        }
    }
    Fit::of(rest.ends_with(last))
}

fn regex_fit(regex: &Regex, path: &str) -> Fit {
    if regex.is_match(path) {
        return Fit::Yes;
    }
    let fits_sample = |sample: &&str| {
        let filled = |segment| match segment {
            parameter if str::starts_with(parameter, '{') => *sample,
            name => name,
        };
        regex.is_match(&path.split('/').map(filled).collect::<Vec<_>>().join("/"))
    };
    if path.contains(HOLE[0]) || SAMPLES.iter().any(fits_sample) {
        Fit::Maybe
    } else {
        Fit::No
    }
}
