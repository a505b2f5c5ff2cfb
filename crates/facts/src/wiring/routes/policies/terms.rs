//! What an access expression, such as `hasRole('A') or hasRole('B')`, does with a stranger.

use coderec_packs::{GuardKind, Names, PathPolicy, Pattern};
use coderec_semantic::value::{Item, Val};
use coderec_source::redact;

use crate::wiring::routes::GuardCode;

/// The code of an argument is cut after this many bytes, and is then a term that is not known.
const MAX_CODE: usize = 200;

/// A kind of guard, with the roles that it asks for.
type Verdict = (GuardKind, Vec<String>);

/// The expression that a value is, or that a call spells.
pub(super) fn of_item(item: &Item) -> String {
    match &item.val {
        Val::Text(text) => text.text.to_string(),
        Val::Opaque(made) if made.args.is_some() => {
            of_call(Names::last(&made.name), made.arguments())
        }
        _ => item.site.brief(MAX_CODE),
    }
}

pub(super) fn of_call(name: &str, args: &[Item]) -> String {
    let shown = |arg: &Item| match arg.val.known() {
        Some(text) => format!("'{text}'"),
        None => arg.site.brief(MAX_CODE),
    };
    let args: Vec<String> = args.iter().flat_map(Item::each).map(shown).collect();
    format!("{name}({})", args.join(", "))
}

/// Any one of `expressions` lets a caller in. If they `are_roles`, a plain name is a role.
pub(super) fn judge(policy: &PathPolicy, expressions: &[String], are_roles: bool) -> GuardCode {
    let mut alternatives = Vec::new();
    for expression in expressions {
        let expression = expression.replace(" OR ", " or ").replace("||", " or ");
        for alternative in expression.replace("&&", " and ").split(" or ") {
            let terms = alternative.split(" and ");
            let verdicts = terms.map(|term| judge_term(policy, term.trim(), are_roles));
            alternatives.push(combine(verdicts.collect(), STRICTEST_FIRST));
        }
    }
    let (kind, roles) = combine(alternatives, LOOSEST_FIRST);
    GuardCode::Stated(kind, roles)
}

const STRICTEST_FIRST: [GuardKind; 4] = [
    GuardKind::Permission,
    GuardKind::Authentication,
    GuardKind::Unknown,
    GuardKind::Exemption,
];
const LOOSEST_FIRST: [GuardKind; 4] = [
    GuardKind::Exemption,
    GuardKind::Unknown,
    GuardKind::Authentication,
    GuardKind::Permission,
];

/// The first kind of `order` that any of `verdicts` has.
fn combine(verdicts: Vec<Verdict>, order: [GuardKind; 4]) -> Verdict {
    let is_there = |kind: &GuardKind| verdicts.iter().any(|(own, _)| own == kind);
    match order.into_iter().find(is_there) {
        Some(GuardKind::Permission) => {
            let roles = verdicts.into_iter().flat_map(|(_, roles)| roles);
            (GuardKind::Permission, roles.collect())
        }
        kind => (kind.unwrap_or(GuardKind::Unknown), Vec::new()),
    }
}

fn judge_term(policy: &PathPolicy, term: &str, is_role: bool) -> Verdict {
    let fits = |pattern: &Option<Pattern>| {
        let pattern = pattern.as_ref();
        pattern.is_some_and(|pattern| pattern.0.is_match(term))
    };
    if fits(&policy.open) {
        (GuardKind::Exemption, Vec::new())
    } else if fits(&policy.authenticated) {
        (GuardKind::Authentication, Vec::new())
    } else if fits(&policy.permission) || is_role && !term.contains(['(', '{']) {
        (GuardKind::Permission, roles_in(term))
    } else {
        (GuardKind::Unknown, Vec::new())
    }
}

/// The arguments of a term, or else the term itself.
fn roles_in(term: &str) -> Vec<String> {
    let inside = term.split_once('(').map_or(term, |(_, rest)| rest);
    let inside = inside.strip_suffix(')').unwrap_or(inside);
    let roles = inside
        .split(',')
        .map(|role| role.trim_matches([' ', '\'', '"']));
    let roles = roles.filter(|role| !role.is_empty());
    roles.map(|role| redact::clean(role).into_owned()).collect()
}
