//! Matches the address of a request against the path of a route.

use crate::Route;

/// How well an address fits a route. The best fit sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RouteMatch {
    /// Both start with the same fixed segment, and each later one is equal or fills a parameter.
    Certain,
    /// They have as many segments, and fit if the computed parts have the right values.
    Possible,
    /// They fit only if a last segment that is not fixed stands for several segments, or for none.
    Stretched,
}

impl Route {
    /// How well `address` fits this route's path. A computed part of the address is written `{}` or
    /// between `‹` and `›`, and its query and fragment are ignored.
    pub fn match_address(&self, address: &str) -> Option<RouteMatch> {
        match_paths(&self.path, address)
    }
}

/// The segments of a path, without its query and its fragment.
pub fn path_segments(address: &str) -> Vec<&str> {
    let path = address.split(['?', '#']).next().unwrap_or_default();
    segments(path)
}

fn segments(path: &str) -> Vec<&str> {
    path.split('/')
        .filter(|segment| !segment.is_empty())
        .collect()
}

/// Whether a segment has a parameter, a computed part or a wildcard.
fn is_open(segment: &str) -> bool {
    segment.contains(['{', '‹', '*'])
}

fn match_paths(route: &str, address: &str) -> Option<RouteMatch> {
    let served = segments(route);
    let asked = path_segments(address);
    let pairs = || served.iter().zip(&asked);

    // An extension may only pick a format, as in `/boats.json`.
    let may_fit = |(served, asked): (&&str, &&str)| {
        served == asked
            || is_open(served)
            || is_open(asked)
            || asked.split('.').next() == Some(served)
    };
    if !pairs().all(may_fit) {
        return None;
    }
    if served.len() == asked.len() {
        let is_certain = !served.is_empty()
            && served[0] == asked[0]
            && pairs().all(|(served, asked)| served == asked || served.starts_with('{'));
        return Some(if is_certain {
            RouteMatch::Certain
        } else {
            RouteMatch::Possible
        });
    }
    let ends_open = |segments: &[&str]| segments.last().is_some_and(|last| is_open(last));
    let can_stretch = if served.len() < asked.len() {
        ends_open(&served)
    } else {
        ends_open(&asked) || served.len() == asked.len() + 1 && ends_open(&served)
    };
    can_stretch.then_some(RouteMatch::Stretched)
}

#[cfg(test)]
mod tests {
    use super::RouteMatch::{Certain, Possible, Stretched};
    use super::match_paths;

    #[test]
    fn a_fit_is_graded_by_what_it_assumes() {
        let cases = [
            ("/boats/{id}", "/boats/‹id›?full=1", Some(Certain)),
            ("/boats/new", "/boats/{}", Some(Possible)),
            ("/{slug}", "/boats", Some(Possible)),
            ("/boats", "/boats.json", Some(Possible)),
            ("/files/{path}", "/files/a/b", Some(Stretched)),
            ("/boats/{id}", "/boats", Some(Stretched)),
            ("/boats", "/boats/1", None),
            ("/boats/{id}", "/docks/1", None),
        ];
        for (route, address, expected) in cases {
            assert_eq!(match_paths(route, address), expected, "{route} {address}");
        }
    }
}
