//! What the queries say of one endpoint.

use coderec_facts::{Access, Endpoint, EndpointGuard, GuardKind, Protocol, endpoint_noun};
use coderec_source::Anchor;
use coderec_source::prose::some_of;

use super::Mentioned;

/// A phrase names this many guards or roles, and counts the others.
pub(super) const MAX_NAMED: usize = 4;

/// The first line of an anchor, in the form that editors and targets take.
pub(super) fn place(anchor: &Anchor) -> String {
    format!("{}:{}", anchor.file, anchor.line)
}

pub(super) fn guard_at(label: &str, guard: &EndpointGuard) -> String {
    format!("{label} ({})", place(&guard.anchor))
}

/// `items` with commas, and `and` before the last.
pub(super) fn enumeration(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}

/// Such as `protected by requireUser`, given the names of the guards that decide.
pub(super) fn access_by(access: Access, guards: &str) -> String {
    match (access, guards) {
        (Access::Unknown, "") => "of unknown access".to_owned(),
        (Access::Unknown, _) => format!("of unknown access, behind {guards}"),
        (_, "") => access.name().to_owned(),
        (Access::Public, _) => format!("public, exempted by {guards}"),
        (Access::Protected, _) => format!("protected by {guards}"),
    }
}

pub(super) fn requirement(endpoint: &Endpoint) -> Option<String> {
    let roles = some_of(endpoint.requires.iter().cloned(), MAX_NAMED);
    (!roles.is_empty()).then(|| format!("requires {roles}"))
}

/// Such as `protected by requireUser (src/app.ts:12), and requires admin`.
pub(crate) fn access_phrase(endpoint: &Endpoint) -> String {
    let guards = endpoint.deciding_guards().into_iter();
    let guards = guards.map(|guard| guard_at(endpoint.guard_label(guard), guard));
    let phrase = access_by(endpoint.access, &some_of(guards, MAX_NAMED));
    match requirement(endpoint) {
        Some(requirement) => format!("{phrase}, and {requirement}"),
        None => phrase,
    }
}

/// One sentence that says what an endpoint is, and who may use it.
pub fn access_sentence(endpoint: &Endpoint) -> String {
    let subject = format!("The {} {}", endpoint_noun(endpoint.protocol), endpoint.name);
    if endpoint.has_access() {
        format!("{subject} is {}.", access_phrase(endpoint))
    } else {
        format!("{subject} has no guard.")
    }
}

/// What answers an endpoint: its handler's name and place, or why it has none.
pub(super) fn handler(endpoint: &Endpoint) -> String {
    let name = &endpoint.handler_name;
    let declared = place(&endpoint.declared);
    let text = match &endpoint.handler {
        Some(handler) => format!("{}  {name}", place(handler)),
        None if endpoint.handler_missing || endpoint.library => format!("{declared}  {name}"),
        None => format!("{declared}  (its handler was not found)"),
    };
    text.trim_end().to_owned()
}

fn kind_label(kind: GuardKind) -> &'static str {
    match kind {
        GuardKind::Authentication => "turns a stranger away",
        GuardKind::Permission => "asks for a role or a permission",
        GuardKind::Optional => "identifies a caller, and lets a stranger through",
        GuardKind::Exemption => "lets a stranger past the guards before it",
        GuardKind::Middleware => "does not control access",
        GuardKind::Unknown => "may or may not turn a stranger away",
    }
}

/// All that is known of an endpoint, a fact to a line.
pub(crate) fn details(endpoint: &Endpoint) -> Vec<String> {
    let mut lines = vec![access_sentence(endpoint)];
    let mut declared = format!(
        "Declared at {} ({})",
        place(&endpoint.declared),
        endpoint.framework
    );
    if let Some(service) = &endpoint.service {
        declared += &format!(", in {service}");
    }
    lines.push(declared);
    if !endpoint.conditions.is_empty() {
        lines.push(format!("Only if: {}", endpoint.conditions.join("; ")));
    }
    if !endpoint.guards.is_empty() {
        lines.push("Guards, from the outermost".to_owned());
    }
    for guard in &endpoint.guards {
        let kind = kind_label(guard.kind);
        lines.push(format!(
            "  {}  {}  {kind}",
            place(&guard.anchor),
            guard.name
        ));
    }
    if !endpoint.middleware.is_empty() {
        lines.push(format!("Middleware: {}", endpoint.middleware.join(", ")));
    }
    let name = match endpoint.handler_name.as_str() {
        "" => String::new(),
        name => format!(", {name},"),
    };
    if endpoint.handler_missing {
        lines.push(format!("Its handler{name} does not exist."));
    } else if endpoint.library {
        lines.push(format!("A library's handler{name} serves it."));
    } else if endpoint.handler.is_none() {
        lines.push("Its handler was not found.".to_owned());
    }
    lines
}

impl Mentioned {
    /// Its name, after its noun unless it is a route, whose method says enough.
    pub(crate) fn label(&self) -> String {
        match self.protocol {
            Protocol::Http => self.name.clone(),
            other => format!("{} {}", endpoint_noun(other), self.name),
        }
    }

    /// Its label, and between brackets its access and the `remarks`.
    pub(crate) fn with_remarks(&self, remarks: &[&str]) -> String {
        let mut all = Vec::new();
        if self.has_access {
            all.push(match self.access {
                Access::Unknown => "access unknown",
                known => known.name(),
            });
        }
        all.extend(remarks);
        if all.is_empty() {
            self.label()
        } else {
            format!("{} ({})", self.label(), all.join("; "))
        }
    }
}
