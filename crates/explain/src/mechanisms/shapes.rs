//! Mechanisms that no name gives away, found by the shape of their code in any language.

use coderec_facts::Facts;
use coderec_packs::Per;
use coderec_source::{pattern, redact};
use coderec_syntax::{DeclKind, Family, Flags, Kind as Syntax, Node, Role, Summary, Tag};
use rustc_hash::FxHashMap;

use crate::mechanisms::kinds::Kind;
use crate::mechanisms::sheet::{Place, Sheet, last};

/// A remainder by less is arithmetic, and no schedule.
const LEAST_PERIOD: u64 = 10;

struct Shapes<'s> {
    facts: Facts<'s>,
    sheet: &'s Sheet<'s>,
    summary: &'s Summary,
    family: Family,
    /// The variables of the file, and the static fields of its classes, that may be assigned again.
    shared: FxHashMap<&'s str, coderec_syntax::DeclId>,
    found: Vec<Place<'static>>,
}

/// What lies around a node.
#[derive(Clone, Copy, Default)]
struct Around<'t> {
    function: Option<Node<'t>>,
    is_in_loop: bool,
}

pub(crate) fn find(facts: Facts, sheet: &Sheet) -> Vec<Place<'static>> {
    let (Some(unit), Some(summary)) = (sheet.unit(), sheet.summary) else {
        return Vec::new();
    };
    let shared = summary.declared().filter(|(_, it)| match it.kind {
        _ if it.flags.contains(Flags::CONST) || it.name == "_" => false,
        DeclKind::Variable => {
            it.parent.is_none()
                && !matches!(unit.family, Family::Ruby | Family::Php | Family::Elixir)
        }
        DeclKind::Field => it.flags.contains(Flags::STATIC) && unit.family != Family::Python,
        _ => false,
    });
    let shared = shared
        .map(|(id, it)| (it.name.trim_start_matches('$'), id))
        .collect();
    let mut shapes = Shapes {
        facts,
        sheet,
        summary,
        family: unit.family,
        shared,
        found: Vec::new(),
    };
    shapes.visit(unit.body.root(), Around::default());
    shapes.found
}

/// `node` and what lies below it, but not inside further functions or loops.
fn directly(node: Node) -> impl Iterator<Item = Node> {
    let mut resume = node.id();
    node.walk().filter(move |it| {
        let is_seen = it.id() >= resume;
        if is_seen
            && it.id() != node.id()
            && matches!(it.kind(), Syntax::Function | Syntax::Lambda | Syntax::Loop)
        {
            resume = it.after();
        }
        is_seen
    })
}

fn callee(node: Node<'_>) -> Option<&str> {
    let callee = node
        .get(Role::Callee)
        .filter(|_| node.kind() == Syntax::Call)?;
    callee
        .name()
        .or((callee.kind() == Syntax::Name).then(|| callee.identifier()))
}

/// Whether a call updates the rows that fit a condition, and gives their number.
fn is_counted_update(node: Node, family: Family) -> bool {
    match callee(node) {
        Some("update") => {
            family == Family::Python && node.all(Role::Arg).all(|it| it.kind() == Syntax::Pair)
                || family == Family::Php && node.text().contains("where(")
        }
        Some(name) => [
            "update_all",
            "updateMany",
            "ExecuteUpdate",
            "ExecuteUpdateAsync",
        ]
        .contains(&name),
        None => false,
    }
}

impl<'s> Shapes<'s> {
    fn add(&mut self, kind: &str, node: Node) -> &mut Place<'static> {
        self.found
            .push_mut(self.sheet.place(Kind::of(kind), node.span()))
    }

    fn visit(&mut self, node: Node<'s>, mut around: Around<'s>) {
        match node.kind() {
            Syntax::Function | Syntax::Namespace | Syntax::Class if node.has(Flags::TEST) => return,
            Syntax::Function => {
                self.memo(node);
                around = Around {
                    function: Some(node),
                    is_in_loop: false,
                };
            }
            Syntax::Lambda => around.function = around.function.or(Some(node)),
            Syntax::Spawn => self.spawn(node),
            Syntax::Loop => {
                self.sleeping(node, node);
                around.is_in_loop = true;
            }
            Syntax::Call if self.family == Family::Ruby && callee(node) == Some("loop") => node
                .children()
                .last()
                .into_iter()
                .for_each(|block| self.sleeping(node, block)),
            Syntax::Block => self.compare_and_swap(node),
            Syntax::If if !around.is_in_loop => self.every_nth(node),
            Syntax::Outer if node.text().starts_with("global") => node
                .children()
                .for_each(|name| self.global(name.identifier(), name)),
            Syntax::Assign => self.assignment(node, around),
            _ => {}
        }
        for child in node.children() {
            self.visit(child, around);
        }
    }

    fn spawn(&mut self, node: Node) {
        let called = node
            .get(Role::Value)
            .and_then(|it| it.get(Role::Callee))
            .filter(|it| it.kind() != Syntax::Lambda);
        let subject = called.and_then(|it| self.sheet.named(it));
        let place = self.add("thread", node);
        (place.names_code, place.per) = (
            true,
            if subject.is_some() {
                Per::Subject
            } else {
                Per::Site
            },
        );
        place.subject = subject;
    }

    /// A loop that sleeps either tries something again or polls.
    fn sleeping(&mut self, node: Node, body: Node) {
        let sleeps = |it: Node| match callee(it) {
            Some("Delay") => it.text().starts_with("Task."),
            name => name.is_some_and(|name| ["sleep", "Sleep", "usleep", "delay"].contains(&name)),
        };
        if directly(body).any(sleeps) {
            let header = node.text().lines().next().unwrap_or_default();
            let is_retry =
                pattern!(r"(?i-u)attempt|retr(?:y|ies)|\btries|backoff").is_match(node.text());
            let is_endless = node.tag() != Tag::Each && node.get(Role::Step).is_none()
                || header.contains("count(");
            if is_retry || is_endless {
                self.add(if is_retry { "retry" } else { "poll" }, node);
            }
        }
    }

    /// An update under a condition, and then a test of how many rows it changed.
    fn compare_and_swap(&mut self, block: Node) {
        if !matches!(
            self.family,
            Family::Python | Family::Ruby | Family::Php | Family::Script | Family::CSharp
        ) {
            return;
        }
        for (at, statement) in block.children().enumerate() {
            let is_test = statement.kind() == Syntax::If;
            let holds = is_test || matches!(statement.kind(), Syntax::Assign | Syntax::Var);
            let Some(value) = statement
                .get(if is_test { Role::Cond } else { Role::Value })
                .filter(|_| holds)
            else {
                continue;
            };
            let Some(update) = directly(value).find(|it| is_counted_update(*it, self.family))
            else {
                continue;
            };
            let is_count = |it: Node| {
                statement
                    .get(Role::Target)
                    .is_some_and(|target| target.text() == it.text())
            };
            let mut tests = block
                .children()
                .skip(at + 1)
                .take(2)
                .filter(|it| it.kind() == Syntax::If);
            let is_tested = is_test
                || tests.any(|it| it.get(Role::Cond).is_some_and(|it| it.walk().any(is_count)));
            // A count that is only logged decides nothing.
            let decides = |it: Node| {
                it.kind() == Syntax::If
                    && !pattern!(r"\A[^\n]*\n\s*\w*log[^\n]*\z").is_match(it.text())
            };
            if is_tested && block.children().skip(at).take(3).any(decides) {
                self.add(
                    "compare-and-swap",
                    update
                        .get(Role::Callee)
                        .and_then(|it| it.get(Role::Name))
                        .unwrap_or(update),
                );
            }
        }
    }

    fn every_nth(&mut self, node: Node) {
        let is_period = |it: Node| {
            let period = it
                .children()
                .last()
                .and_then(|it| it.text().parse::<u64>().ok());
            it.tag() == Tag::Remainder && period.is_some_and(|it| it >= LEAST_PERIOD)
        };
        let is_due = |it: Node| {
            it.tag() == Tag::Equal && it.children().any(is_period) && it.text().ends_with(" 0")
        };
        let acts = || {
            node.get(Role::Then)
                .is_some_and(|it| it.children().any(|it| it.kind() == Syntax::Call))
        };
        if node.get(Role::Cond).is_some_and(is_due) && node.get(Role::Else).is_none() && acts() {
            self.add("every-nth", node);
        }
    }

    /// A method that tests a field, fills it, and returns it.
    fn memo(&mut self, function: Node) {
        let (Some(body), true) = (function.get(Role::Body), function.text().len() < 1500) else {
            return;
        };
        let is_field = |it: &Node| {
            it.kind() == Syntax::Member
                && it
                    .get(Role::Receiver)
                    .is_some_and(|it| ["this", "$this", "self"].contains(&it.text()))
        };
        let returned = body
            .children()
            .last()
            .filter(|it| it.kind() == Syntax::Return)
            .and_then(|it| it.get(Role::Value));
        let Some(field) = returned.filter(is_field).map(Node::text) else {
            return;
        };
        let test = body
            .children()
            .next()
            .filter(|it| it.kind() == Syntax::If)
            .and_then(|it| it.get(Role::Cond));
        let fills = |it: Node| {
            it.kind() == Syntax::Assign
                && it.get(Role::Target).is_some_and(|it| it.text() == field)
                && it
                    .get(Role::Value)
                    .is_some_and(|it| it.walk().any(|it| it.kind() == Syntax::Call))
        };
        if test.is_some_and(|it| it.walk().any(|it| it.text() == field))
            && directly(body).any(fills)
        {
            self.add("memo", function).per = Per::File;
        }
    }

    fn global(&mut self, name: &str, node: Node) {
        let Some(decl) = self.shared.get(name).copied() else {
            return;
        };
        // A script keeps the state of its module in many small variables, which are one mechanism.
        if self.family == Family::Script {
            let place = self.sheet.declared(Kind::of("global"), decl);
            let subject = Some(redact::clean(name).into_owned());
            return self.found.extend(place.map(|it| Place {
                definition: None,
                per: Per::File,
                subject,
                ..it
            }));
        }
        let definition = Some(self.sheet.symbol(decl));
        let place = self.add("global", node);
        (place.definition, place.per) = (definition, Per::Subject);
    }

    fn assignment(&mut self, node: Node<'s>, around: Around<'s>) {
        let Some(target) = node.get(Role::Target) else {
            return;
        };
        let is_static = target.kind() == Syntax::Member
            && pattern!(r"\A(?:self|static)::").is_match(target.text());
        let name = match target.kind() {
            Syntax::Name if self.family != Family::Python => Some(target.identifier()),
            _ => target.name().filter(|_| is_static),
        };
        if let Some((name, function)) = name
            .map(|it| it.trim_start_matches('$'))
            .zip(around.function)
        {
            let is_local = || {
                function
                    .walk()
                    .any(|it| it.kind() == Syntax::Binding && it.identifier() == name)
            };
            if self.shared.contains_key(name)
                && function.name() != Some("init")
                && (is_static || !is_local())
            {
                self.global(name, node);
            }
        } else if self.family == Family::Python && target.kind() == Syntax::Member {
            self.patch(node, target, around);
        }
    }

    /// An assignment to a member of something that is imported from outside.
    fn patch(&mut self, node: Node, target: Node, around: Around) {
        let Some(root) = target.path().and_then(|it| it.first().copied()) else {
            return;
        };
        let externals = self.facts.graph.imports.externals_of(self.sheet.id);
        let mut imports = self
            .summary
            .imports
            .iter()
            .filter(|it| it.items.iter().any(|item| item.local == root));
        let is_local = |it: Node| {
            it.walk().any(|it| {
                it.kind() == Syntax::Binding && it.identifier() == root && it.role() == Role::Target
            })
        };
        if !imports.any(|it| externals.iter().any(|own| own.line == it.line))
            || around.function.is_some_and(is_local)
        {
            return;
        }
        let is_code = node.get(Role::Value).is_some_and(|value| {
            let is_it = |it: &coderec_syntax::Decl| {
                it.kind != DeclKind::Variable && it.name == last(value.text())
            };
            value.kind() == Syntax::Lambda
                || self.summary.declared_anywhere().any(|(_, it)| is_it(it))
        });
        let subject = self.sheet.named(target);
        let place = self.add(if is_code { "monkey-patch" } else { "global" }, node);
        (place.subject, place.per) = (subject, Per::Subject);
        place.does = (!is_code).then_some("Changes a setting of a library, for the whole process.");
    }
}
