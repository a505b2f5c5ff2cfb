//! The tests in a script that the row of a table or the argument of a call settles.

use coderec_syntax::{Kind, Node, Role, Tag};

use super::{Closure, Cursor, Evaluator, Host, Site, Val};

/// The functions that a settled test may call. The result of any other may be one of several.
const PURE_CALLS: [&str; 8] = [
    "startsWith",
    "endsWith",
    "includes",
    "slice",
    "toLowerCase",
    "toUpperCase",
    "extname",
    "basename",
];

/// Whether two values are equal, if constants settle both.
pub(super) fn equal(left: &Val, right: &Val) -> Option<bool> {
    match (left, right) {
        (Val::Text(one), Val::Text(other)) if one.setting.is_none() && other.setting.is_none() => {
            Some(left.known()? == right.known()?)
        }
        (Val::Bool(one), Val::Bool(other)) => Some(one == other),
        _ => None,
    }
}

/// The result of a comparison, or of `&&` or `||` on truth values.
pub(super) fn operation<'g>(operator: Tag, left: &Val<'g>, right: &Val<'g>) -> Option<Val<'g>> {
    Some(match (operator, left.as_bool(), right.as_bool()) {
        (Tag::Equal, ..) => Val::Bool(equal(left, right)?),
        (Tag::NotEqual, ..) => Val::Bool(!equal(left, right)?),
        (Tag::And, Some(true), _) | (Tag::Or, Some(false), _) => right.clone(),
        (Tag::And, Some(false), _) | (Tag::Or, Some(true), _) => left.clone(),
        _ => return None,
    })
}

/// Whether the value of `test` comes from local variables that are set once.
fn is_local_and_pure(test: Site) -> bool {
    let mut has_local = false;
    for node in test.node.walk() {
        let bound = test.unit.body.scopes.get(node.id());
        let callee = node.get(Role::Callee);
        let callee = callee.map(|callee| callee.name().unwrap_or(callee.text()));
        if callee.is_some_and(|callee| !PURE_CALLS.contains(&callee))
            || bound.is_some_and(|bound| bound.is_reassigned)
        {
            return false;
        }
        let Some(bound) = bound.filter(|bound| node.at(bound.scope).kind() != Kind::File) else {
            continue;
        };
        // A flag that a call gave may be one of the several that its callee returns.
        let value = node.at(bound.declarer).get(Role::Value);
        let is_result = value.is_some_and(|value| matches!(value.kind(), Kind::Call | Kind::Await));
        if is_result && node.at(bound.declarer).kind() == Kind::Var && !is_compared(test.node, node)
        {
            return false;
        }
        has_local = true;
    }
    has_local
}

/// Whether `name` is an operand of `==` or `!=` within `test`.
fn is_compared(test: Node, name: Node) -> bool {
    let mut comparisons = test
        .walk()
        .filter(|node| matches!(node.tag(), Tag::Equal | Tag::NotEqual));
    comparisons.any(|comparison| {
        comparison
            .children()
            .any(|operand| operand.id() == name.id())
    })
}

/// Whether `statement` always leaves the block, the loop or the function that it is in.
fn jumps(statement: Node) -> bool {
    match statement.kind() {
        Kind::Return | Kind::Continue | Kind::Break => true,
        Kind::Block => statement.children().any(jumps),
        _ => false,
    }
}

/// The truth of a value. An entry that a table lacks is false if the table `is_whole`.
fn truth(val: &Val, is_whole: bool) -> Option<bool> {
    match val {
        Val::Bool(holds) => Some(*holds),
        Val::Opaque(absent) if is_whole && absent.args.is_none() => match &absent.from {
            Val::Map(entries) if !entries.is_empty() => entries
                .iter()
                .all(|entry| entry.key.is_some())
                .then_some(false),
            _ => None,
        },
        Val::List(_) | Val::Function(_) if is_whole => Some(true),
        _ => None,
    }
}

impl<'g, H: Host<'g>> Evaluator<'g, H> {
    /// Whether the local variables at `site` come from a row of a table, or from a caller.
    fn has_given_values(&self, site: Site<'g>) -> bool {
        self.runs_script(site) && (self.unrolled > 0 || !self.stack.is_empty())
    }

    /// Whether `statement` is as `if (row.disabled) continue`, and is sure to jump in this turn.
    pub(super) fn leaves_block(&mut self, statement: Node<'g>, at: Cursor<'g>) -> bool {
        if statement.kind() != Kind::If || !self.has_given_values(at.site(statement)) {
            return false;
        }
        let (Some(test), Some(then)) = (statement.get(Role::Cond), statement.get(Role::Then))
        else {
            return false;
        };
        if !jumps(then) || !is_local_and_pure(at.site(test)) {
            return false;
        }
        let tested = self.eval(test, at);
        self.settled(at.site(test), &tested) == Some(true)
    }

    /// Runs only the cases of `switch` that are taken in this turn, if those are known.
    pub(super) fn run_settled_switch(&mut self, switch: Node<'g>, at: Cursor<'g>) -> bool {
        let Some(subject) = switch.get(Role::Value) else {
            return false;
        };
        if !self.has_given_values(at.site(switch)) || !is_local_and_pure(at.site(subject)) {
            return false;
        }
        let subject = self.eval(subject, at);
        let cases: Vec<Node> = switch
            .children()
            .filter(|child| child.kind() == Kind::Case)
            .collect();
        let mut first = cases
            .iter()
            .position(|case| case.get(Role::Value).is_none());
        for (position, case) in cases.iter().enumerate() {
            let Some(value) = case.get(Role::Value) else {
                continue;
            };
            match equal(&subject, &self.eval(value, at)) {
                None => return false,
                Some(false) => {}
                Some(true) => {
                    first = Some(position);
                    break;
                }
            }
        }
        let taken = &cases[first.unwrap_or(cases.len())..];
        for statement in taken.iter().flat_map(|case| case.all(Role::Body)) {
            self.eval(statement, at);
            if jumps(statement) {
                break;
            }
        }
        true
    }

    /// Whether `test`, whose value is `val`, holds in this turn of a loop or in this call.
    pub(super) fn settled(&self, test: Site<'g>, val: &Val<'g>) -> Option<bool> {
        if !self.has_given_values(test) {
            return None;
        }
        let is_entry = test.node.kind() == Kind::Member && self.unrolled > 0;
        truth(val, is_entry).filter(|_| is_local_and_pure(test))
    }

    /// Whether the callback of `filter`, which gave `result`, is sure to leave its item out.
    pub(super) fn rejects(&self, callback: &Closure<'g>, result: &Val<'g>) -> bool {
        let nodes = callback.site.node.walk();
        self.runs_script(callback.site)
            && result.as_bool() == Some(false)
            && nodes.filter(|node| node.kind() == Kind::Return).count() <= 1
            && is_local_and_pure(callback.site)
    }
}
