//! The answer of `endpoints` as text: what holds for the whole system, and then the endpoints in
//! groups that share a guard.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use coderec_facts::{
    Access, Endpoint, EndpointGuard, Protocol, SharedDefault, Standing, Surface, endpoint_noun,
};
use coderec_source::Anchor;
use coderec_source::prose::{count, some_of, thousands};

use super::EndpointList;
use super::phrases::{MAX_NAMED, access_by, enumeration, guard_at, handler, place, requirement};

/// A longer name does not widen the column of names.
const MAX_NAME_WIDTH: usize = 56;

/// A row names this many guards, and counts the others. `show` has all.
const MAX_GUARDS_OF_ROW: usize = 2;

/// A line names this many stale entries of a list, and counts the others. JSON has all.
const MAX_STALE: usize = 10;

/// The endpoints of one kind, which stand under one heading.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Section<'e> {
    standing: Standing,
    protocol: Protocol,
    /// It is given only where several services have endpoints of the protocol.
    service: Option<&'e str>,
}

/// The endpoints of a section that have one access, and the same outermost guard to decide it.
type Group<'e> = (Option<(Access, &'e str)>, Vec<&'e Endpoint>);

impl EndpointList {
    /// The totals and the gaps come first, since a reader may see only the start.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![self.headline()];
        self.add_gaps(&mut lines);
        let apart = self.totals.apart();
        if !apart.is_empty() {
            lines.push(format!("Counted apart: {}.", enumeration(&apart)));
        }
        self.add_defaults(&mut lines);
        self.add_allow_lists(&mut lines);
        if !self.filter.is_empty() && self.total > 0 {
            lines.push(self.selection());
        }
        for (section, endpoints) in self.sections() {
            for group in groups(section, endpoints) {
                lines.push(String::new());
                add_group(&mut lines, section, &group);
            }
        }
        lines
    }

    fn headline(&self) -> String {
        let served = self.totals.served(&self.coverage);
        if served.is_empty() {
            let what = if self.total == 0 {
                "No endpoint was found"
            } else {
                "No endpoint was found that the repository's own code serves"
            };
            return if self.coverage.is_partial(Surface::Endpoints) {
                format!("{what}, but the source shows that there are some.")
            } else {
                format!("{what}.")
            };
        }
        let mut headline = enumeration(&served) + ".";
        headline[..1].make_ascii_uppercase();
        if let Some(access) = self.totals.access() {
            let subject = if self.totals.all_take_requests() {
                "Access"
            } else {
                "Access to those that take requests"
            };
            headline += &format!(" {subject}: {access}.");
        }
        headline
    }

    fn add_gaps(&self, lines: &mut Vec<String>) {
        for gap in self.coverage.gaps.iter().chain(&self.coverage.minor) {
            if gap.surface == Surface::Endpoints {
                lines.push(plain(&gap.reason));
            }
        }
    }

    fn add_defaults(&self, lines: &mut Vec<String>) {
        for default in SharedDefault::of(&self.defaults) {
            let mut line = "Access".to_owned();
            if !default.scope.is_empty() {
                line += &format!(" to {}", some_of(default.scope.iter().cloned(), MAX_NAMED));
            }
            line += &format!(" {}", default.verdict());
            line += &match default.decided_by {
                Some(guard) => format!(", by {}.", guard_at(&guard.name, guard)),
                None if default.access == Access::Unknown => {
                    ": the access of most endpoints is unknown.".to_owned()
                }
                None => ": no single guard covers most endpoints.".to_owned(),
            };
            lines.push(line);
        }
    }

    fn add_allow_lists(&self, lines: &mut Vec<String>) {
        for list in &self.allow_lists {
            let mut line = format!(
                "The list {} ({}) says which endpoints a stranger may use.",
                list.name,
                place(&list.anchor)
            );
            let stale = list
                .stale
                .iter()
                .map(|(entry, anchor)| format!("{entry} ({})", place(anchor)));
            match list.stale.len() {
                0 => {}
                1 => {
                    line += &format!(
                        " It also names {}, which is no endpoint.",
                        some_of(stale, 1)
                    )
                }
                _ => {
                    let stale = some_of(stale, MAX_STALE);
                    line += &format!(" It also names {stale}, which are no endpoints.");
                }
            }
            lines.push(line);
        }
    }

    /// What the filters have left.
    fn selection(&self) -> String {
        let mut line = match self.endpoints.len() {
            0 => "No endpoint matches.".to_owned(),
            listed => format!(
                "Listed: {} of all {}.",
                thousands(listed),
                thousands(self.total)
            ),
        };
        if self.unknown_left_out > 0 {
            let unknown = count(self.unknown_left_out, "more endpoint");
            line += &format!(
                " The access of {unknown} is unknown, and a stranger may get in there too."
            );
        } else if self.filter.access == [Access::Public] {
            line += " None was left out for unknown access.";
        }
        line
    }

    fn sections(&self) -> BTreeMap<Section<'_>, Vec<&Endpoint>> {
        let mut services: BTreeMap<Protocol, BTreeSet<Option<&str>>> = BTreeMap::new();
        for endpoint in &self.endpoints {
            let of_protocol = services.entry(endpoint.protocol).or_default();
            of_protocol.insert(endpoint.service.as_deref());
        }
        let mut sections: BTreeMap<Section, Vec<&Endpoint>> = BTreeMap::new();
        for endpoint in &self.endpoints {
            let mut section = Section {
                standing: endpoint.standing(),
                protocol: endpoint.protocol,
                service: None,
            };
            if services[&endpoint.protocol].len() > 1 {
                section.service = endpoint.service.as_deref();
            }
            sections.entry(section).or_default().push(endpoint);
        }
        sections
    }
}

/// A message without the marks of its code spans, and with its places written as all others are here.
fn plain(message: &str) -> String {
    let pieces = message.split('`');
    pieces
        .map(|piece| Anchor::parse(piece).map_or_else(|| piece.to_owned(), |anchor| place(&anchor)))
        .collect()
}

/// The public groups come first, then the unknown ones, which need a look too. Of two with the same
/// access, the larger is first.
fn groups<'e>(section: Section, endpoints: Vec<&'e Endpoint>) -> Vec<Group<'e>> {
    let mut by_guard: BTreeMap<Option<(Access, &str)>, Vec<&Endpoint>> = BTreeMap::new();
    for endpoint in endpoints {
        let mut key = None;
        // Nobody can use an endpoint that nothing answers.
        if endpoint.has_access() && section.standing != Standing::Unanswered {
            let guards = endpoint.deciding_guards();
            let outermost = guards
                .first()
                .map_or("", |guard| endpoint.guard_label(guard));
            key = Some((endpoint.access, outermost));
        }
        by_guard.entry(key).or_default().push(endpoint);
    }
    let mut groups: Vec<Group> = by_guard.into_iter().collect();
    groups.sort_by_key(|(key, members)| {
        let rank = key.map(|(access, _)| match access {
            Access::Public => 0,
            Access::Unknown => 1,
            Access::Protected => 2,
        });
        (rank, Reverse(members.len()))
    });
    groups
}

fn add_group(lines: &mut Vec<String>, section: Section, (key, members): &Group) {
    let mut heading = count(members.len(), endpoint_noun(section.protocol));
    if let Some(service) = section.service {
        heading += &format!(" of {service}");
    }
    heading += match section.standing {
        Standing::Served => "",
        Standing::Library => " that a library serves",
        Standing::Unanswered => " with no handler",
        Standing::Page => " in the browser",
    };

    // The heading has the guards that all the members pass at the same line.
    let mut shared = Vec::new();
    if let Some((access, outermost)) = key {
        shared = members[0].deciding_guards();
        for member in members {
            let own = member.deciding_guards();
            shared.retain(|guard| own.contains(guard));
        }
        let labels = shared.iter().map(|guard| members[0].guard_label(guard));
        let placed = labels.clone().zip(&shared);
        let mut names: Vec<String> = placed
            .map(|(label, guard)| guard_at(label, guard))
            .collect();
        if !outermost.is_empty() && labels.clone().all(|label| label != *outermost) {
            names.insert(0, (*outermost).to_owned());
        }
        heading += &format!(", {}", access_by(*access, &some_of(names, MAX_NAMED)));
    }
    lines.push(heading);

    let widths = members.iter().map(|member| member.name.chars().count());
    let width = widths.filter(|width| *width <= MAX_NAME_WIDTH).max();
    let width = width.unwrap_or(0);
    for member in members {
        let mut row = format!("  {:width$}  {}", member.name, handler(member));
        let mut remarks = Vec::new();
        if let Some((_, outermost)) = key {
            remarks.extend(own_guards(member, &shared, outermost));
            remarks.extend(requirement(member));
        }
        if !member.conditions.is_empty() {
            remarks.push(format!("only if {}", member.conditions.join(" and ")));
        }
        if !remarks.is_empty() {
            row += &format!("  [{}]", remarks.join("; "));
        }
        lines.push(row);
    }
}

/// The guards that decide for `endpoint` and are not among the `shared`, each with its line. The
/// heading has the name of the `outermost` already.
fn own_guards(endpoint: &Endpoint, shared: &[&EndpointGuard], outermost: &str) -> Option<String> {
    let home = endpoint.handler.as_ref().unwrap_or(&endpoint.declared);
    let mut own = Vec::new();
    for guard in endpoint.deciding_guards() {
        if shared.contains(&guard) {
            continue;
        }
        let mut text = if guard.anchor.file == home.file {
            format!("at line {}", guard.anchor.line)
        } else {
            format!("at {}", place(&guard.anchor))
        };
        let label = endpoint.guard_label(guard);
        if label != outermost {
            text = format!("{label} {text}");
        }
        own.push(text);
    }
    (!own.is_empty()).then(|| some_of(own, MAX_GUARDS_OF_ROW))
}
