//! Mechanisms that no name gives away, found by the shape of their code in any language.

use coderec_facts::Facts;
use coderec_packs::Per;
use coderec_source::{pattern, redact};
use coderec_syntax::{
    Decl, DeclId, DeclKind, Family, Flags, Kind as Syntax, Node, Role, Summary, Tag,
};
use rustc_hash::FxHashMap;

use crate::mechanisms::file::{Place, SearchedFile, last_part};
use crate::mechanisms::kinds::Kind;

/// A remainder by less is arithmetic, and no schedule.
const MIN_PERIOD: u64 = 10;
/// A method of more bytes does more than remember its result.
const MAX_MEMO: usize = 1500;
/// What a function that waits is called, be it a library's or the application's own.
const SLEEPS: [&str; 4] = ["sleep", "Sleep", "usleep", "delay"];

struct Shapes<'s> {
    facts: Facts<'s>,
    file: &'s SearchedFile<'s>,
    summary: &'s Summary,
    family: Family,
    /// The variables of the file, and the static fields of its classes, that may be assigned again.
    shared: FxHashMap<&'s str, DeclId>,
    found: Vec<Place<'static>>,
}

/// What lies around a node.
#[derive(Clone, Copy, Default)]
struct Surroundings<'t> {
    function: Option<Node<'t>>,
    is_in_loop: bool,
}

pub(crate) fn find(facts: Facts, file: &SearchedFile) -> Vec<Place<'static>> {
    let (Some(unit), Some(summary)) = (file.unit(), file.summary) else {
        return Vec::new();
    };
    let shared = summary
        .declared()
        .filter(|(_, decl)| is_shared(decl, unit.family));
    let mut shapes = Shapes {
        facts,
        file,
        summary,
        family: unit.family,
        shared: shared
            .map(|(id, decl)| (decl.name.trim_start_matches('$'), id))
            .collect(),
        found: Vec::new(),
    };
    shapes.visit(unit.body.root(), Surroundings::default());
    shapes.found
}

/// Whether a function assigns only variables of its own, unless it declares them `global`.
fn needs_global_statement(family: Family) -> bool {
    family == Family::Python
}

/// Whether functions can assign `decl`, and so share it.
fn is_shared(decl: &Decl, family: Family) -> bool {
    // In these, a function does not see the variables of its file.
    let is_hidden = matches!(family, Family::Ruby | Family::Php | Family::Elixir);
    match decl.kind {
        _ if decl.flags.contains(Flags::CONST) || decl.name == "_" => false,
        DeclKind::Variable => decl.parent.is_none() && !is_hidden,
        DeclKind::Field => decl.flags.contains(Flags::STATIC) && !needs_global_statement(family),
        _ => false,
    }
}

/// `node` and what lies below it, but not inside further functions or loops.
fn directly(node: Node) -> impl Iterator<Item = Node> {
    let mut resume = node.id();
    node.walk().filter(move |inner| {
        if inner.id() < resume {
            return false;
        }
        let is_nested = matches!(
            inner.kind(),
            Syntax::Function | Syntax::Lambda | Syntax::Loop
        );
        if is_nested && inner.id() != node.id() {
            resume = inner.after();
        }
        true
    })
}

fn callee_name(node: Node<'_>) -> Option<&str> {
    let callee = node.get(Role::Callee)?;
    match (node.kind(), callee.kind()) {
        (Syntax::Call, Syntax::Name) => Some(callee.identifier()),
        (Syntax::Call, _) => callee.name(),
        _ => None,
    }
}

fn binds(function: Node, name: &str) -> bool {
    function
        .walk()
        .any(|node| node.kind() == Syntax::Binding && node.identifier() == name)
}

impl<'s> Shapes<'s> {
    fn add(&mut self, kind: &str, node: Node) -> &mut Place<'static> {
        self.found
            .push_mut(self.file.place(Kind::of(kind), node.span()))
    }

    fn visit(&mut self, node: Node<'s>, mut around: Surroundings<'s>) {
        match node.kind() {
            Syntax::Function | Syntax::Namespace | Syntax::Class if node.has(Flags::TEST) => return,
            Syntax::Function => {
                self.memo(node);
                around = Surroundings {
                    function: Some(node),
                    is_in_loop: false,
                };
            }
            Syntax::Lambda => around.function = around.function.or(Some(node)),
            Syntax::Spawn => self.spawn(node),
            Syntax::Loop => {
                self.sleeping_loop(node, node);
                around.is_in_loop = true;
            }
            // Ruby's `loop do … end`
            Syntax::Call if callee_name(node) == Some("loop") => {
                if let Some(block) = node.all(Role::Arg).last() {
                    self.sleeping_loop(node, block);
                }
            }
            Syntax::If if !around.is_in_loop => self.every_nth(node),
            Syntax::Outer if node.text().starts_with("global") => {
                for name in node.children() {
                    self.global(name.identifier(), name);
                }
            }
            Syntax::Assign => self.assignment(node, around),
            _ => {}
        }
        for child in node.children() {
            self.visit(child, around);
        }
    }

    fn spawn(&mut self, node: Node) {
        let subject = match node
            .get(Role::Value)
            .and_then(|call| call.get(Role::Callee))
        {
            Some(callee) if callee.kind() != Syntax::Lambda => self.file.named(callee),
            _ => None,
        };
        let place = self.add("thread", node);
        place.names_code = true;
        if subject.is_some() {
            place.per = Per::Subject;
            place.subject = subject;
        }
    }

    /// A loop that sleeps either tries something again or polls.
    fn sleeping_loop(&mut self, node: Node, body: Node) {
        let sleeps = |call: Node| {
            callee_name(call).is_some_and(|name| {
                SLEEPS.contains(&name) || name == "Delay" && call.text().starts_with("Task.")
            })
        };
        if !directly(body).any(sleeps) {
            return;
        }
        let header = node.text().lines().next().unwrap_or_default();
        let is_counted = node.tag() == Tag::Each || node.get(Role::Step).is_some();
        if pattern!(r"(?i-u)attempt|retr(?:y|ies)|\btries|backoff").is_match(node.text()) {
            self.add("retry", node);
        } else if !is_counted || header.contains("count(") {
            self.add("poll", node);
        }
    }

    /// `if n % 100 == 0`, with a call under it.
    fn every_nth(&mut self, branch: Node) {
        let is_period = |operand: Node| {
            let divisor = operand
                .children()
                .last()
                .and_then(|last| last.text().parse::<u64>().ok());
            operand.tag() == Tag::Remainder && divisor.is_some_and(|divisor| divisor >= MIN_PERIOD)
        };
        let is_due = |test: Node| {
            test.tag() == Tag::Equal
                && test.children().any(is_period)
                && test.text().ends_with(" 0")
        };
        let acts = |then: Node| {
            then.children()
                .any(|statement| statement.kind() == Syntax::Call)
        };
        if branch.get(Role::Cond).is_some_and(is_due)
            && branch.get(Role::Else).is_none()
            && branch.get(Role::Then).is_some_and(acts)
        {
            self.add("every-nth", branch);
        }
    }

    fn memo(&mut self, function: Node) {
        if function.text().len() < MAX_MEMO && function.get(Role::Body).is_some_and(is_memoising) {
            self.add("memo", function).per = Per::File;
        }
    }

    fn global(&mut self, name: &str, node: Node) {
        let Some(&decl) = self.shared.get(name) else {
            return;
        };
        // A script keeps the state of its module in many small variables, which are one mechanism.
        if self.family != Family::Script {
            let definition = self.file.symbol(decl);
            let place = self.add("global", node);
            place.definition = Some(definition);
            place.per = Per::Subject;
        } else if let Some(place) = self.file.declared(Kind::of("global"), decl) {
            self.found.push(Place {
                definition: None,
                per: Per::File,
                subject: Some(redact::clean(name).into_owned()),
                ..place
            });
        }
    }

    fn assignment(&mut self, node: Node<'s>, around: Surroundings<'s>) {
        let Some(target) = node.get(Role::Target) else {
            return;
        };
        if needs_global_statement(self.family) {
            return self.patch(node, target, around);
        }
        let receiver = target.get(Role::Receiver).map(Node::text);
        let is_static = target.kind() == Syntax::Member
            && matches!(receiver, Some("self" | "static"))
            && target.tag() == Tag::Path;
        let name = match target.name() {
            Some(field) if is_static => field,
            _ if target.kind() == Syntax::Name => target.identifier(),
            _ => return,
        };
        let name = name.trim_start_matches('$');
        // What `init` assigns, it assigns once.
        if let Some(function) = around.function
            && self.shared.contains_key(name)
            && function.name() != Some("init")
            && (is_static || !binds(function, name))
        {
            self.global(name, node);
        }
    }

    /// An assignment to a member of something that is imported from outside.
    fn patch(&mut self, node: Node, target: Node, around: Surroundings) {
        let path = target.path().unwrap_or_default();
        let [root, _, ..] = path[..] else {
            return;
        };
        let externals = self.facts.graph.imports.externals_of(self.file.id);
        let is_imported = self.summary.imports.iter().any(|import| {
            import.items.iter().any(|item| item.local == root)
                && externals
                    .iter()
                    .any(|external| external.line == import.line)
        });
        let shadows = |node: Node| {
            node.kind() == Syntax::Binding
                && node.role() == Role::Target
                && node.identifier() == root
        };
        if !is_imported
            || around
                .function
                .is_some_and(|function| function.walk().any(shadows))
        {
            return;
        }
        let is_code = node.get(Role::Value).is_some_and(|value| {
            let name = last_part(value.text());
            let mut decls = self.summary.decls.iter();
            value.kind() == Syntax::Lambda
                || decls.any(|decl| decl.kind != DeclKind::Variable && decl.name == name)
        });
        let subject = self.file.named(target);
        let place = self.add(if is_code { "monkey-patch" } else { "global" }, node);
        place.subject = subject;
        place.per = Per::Subject;
        if !is_code {
            place.does = Some("Changes a setting of a library, for the whole process.");
        }
    }
}

/// Whether the body of a method tests a field, fills it by a call, and returns it.
fn is_memoising(body: Node) -> bool {
    let (Some(first), Some(last)) = (body.children().next(), body.children().last()) else {
        return false;
    };
    let (Some(test), Some(field)) = (first.get(Role::Cond), last.get(Role::Value)) else {
        return false;
    };
    let receiver = field.get(Role::Receiver).map(Node::text);
    let fills = |node: Node| {
        let has_call = |value: Node| value.walk().any(|part| part.kind() == Syntax::Call);
        node.kind() == Syntax::Assign
            && node.get(Role::Target).map(Node::text) == Some(field.text())
            && node.get(Role::Value).is_some_and(has_call)
    };
    (first.kind(), last.kind(), field.kind()) == (Syntax::If, Syntax::Return, Syntax::Member)
        && matches!(receiver, Some("this" | "$this" | "self"))
        && test.walk().any(|part| part.text() == field.text())
        && directly(body).any(fills)
}
