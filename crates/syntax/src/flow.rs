//! A function's control flow, built on demand from the neutral tree.

use rustc_hash::FxHashMap;

use crate::{Flags, Kind, Node, NodeId, Role, Tag};

/// A point between two steps of a function.
type Point = usize;

const ENTRY: Point = 0;
/// Where the function is left, in any way.
const EXIT: Point = 1;

/// The control-flow graph of one function, or of the top level of a file.
///
/// It errs on the side of more paths. Any step of a `try` may throw, and a condition may go either
/// way unless it is the literal `true` of a loop.
#[derive(Debug)]
pub struct Flow {
    /// The points that can follow each point.
    successors: Vec<Vec<Point>>,
    /// Each statement, with the point before it and the block that holds it.
    statements: Vec<(NodeId, Point, NodeId)>,
    end: Point,
    reached: Vec<bool>,
}

impl Flow {
    /// Builds the flow of a `Function`, a `Lambda` or the `File`.
    pub fn of(function: Node) -> Self {
        let flow = Self {
            successors: vec![Vec::new(); 2],
            statements: Vec::new(),
            end: EXIT,
            reached: Vec::new(),
        };
        let mut tracer = FlowBuilder {
            flow,
            jump_targets: Vec::new(),
            labels: FxHashMap::default(),
            next_case: None,
        };
        let body = if function.kind() == Kind::File {
            Some(function)
        } else {
            function.get(Role::Body)
        };
        let end = body.map_or(ENTRY, |body| tracer.trace(body, ENTRY));
        let mut flow = tracer.flow;
        flow.end = end;
        flow.reached = vec![false; flow.successors.len()];
        let mut waiting = vec![ENTRY];
        while let Some(point) = waiting.pop() {
            if !std::mem::replace(&mut flow.reached[point], true) {
                waiting.extend(&flow.successors[point]);
            }
        }
        flow
    }

    /// Whether some path runs off the end of the body, without a return or a throw.
    pub fn reaches_end(&self) -> bool {
        self.reached[self.end]
    }

    /// Finds the statements that no path reaches. Only the first of each run is returned, and none
    /// that is inside another.
    pub fn unreachable<'t>(&self, function: Node<'t>) -> Vec<Node<'t>> {
        let mut found: Vec<(Node, NodeId)> = Vec::new();
        for &(id, point, block) in &self.statements {
            let follows = |(first, its_block): &(Node, NodeId)| id < first.at(*its_block).after();
            if self.reached[point] {
                // A reachable statement ends the run, so shrink the run to its first statement.
                if let Some((first, its_block)) = found.last_mut() {
                    *its_block = first.id();
                }
            } else if !found.last().is_some_and(follows) {
                found.push((function.at(id), block));
            }
        }
        found.into_iter().map(|(statement, _)| statement).collect()
    }
}

/// A construct that a `break` or a `continue` can refer to.
struct JumpTarget<'t> {
    label: Option<&'t str>,
    after: Point,
    /// Where `continue` goes, if this is a loop.
    next_iteration: Option<Point>,
}

struct FlowBuilder<'t> {
    flow: Flow,
    jump_targets: Vec<JumpTarget<'t>>,
    labels: FxHashMap<&'t str, Point>,
    next_case: Option<Point>,
}

impl<'t> FlowBuilder<'t> {
    /// Adds a point that follows each of `from`. If `from` is empty, nothing reaches it yet.
    fn point(&mut self, from: &[Point]) -> Point {
        let point = self.flow.successors.len();
        self.flow.successors.push(Vec::new());
        for &from in from.iter() {
            self.link(from, point);
        }
        point
    }

    fn link(&mut self, from: Point, to: Point) {
        self.flow.successors[from].push(to);
    }

    /// Jumps to `to`, or out of the function. Returns the unreachable point after the jump.
    fn jump(&mut self, from: Point, to: Option<Point>) -> Point {
        self.link(from, to.unwrap_or(EXIT));
        self.point(&[])
    }

    fn label(&mut self, name: &'t str) -> Point {
        let fresh = self.point(&[]);
        *self.labels.entry(name).or_insert(fresh)
    }

    fn in_order(&mut self, nodes: impl Iterator<Item = Node<'t>>, at: Point) -> Point {
        nodes.fold(at, |at, node| self.trace(node, at))
    }

    fn statements(
        &mut self,
        block: Node<'t>,
        nodes: impl Iterator<Item = Node<'t>>,
        at: Point,
    ) -> Point {
        nodes.fold(at, |at, statement| {
            let is_declaration = statement.has(Flags::STATIC)
                || matches!(
                    statement.kind(),
                    Kind::Function
                        | Kind::Class
                        | Kind::Alias
                        | Kind::Impl
                        | Kind::MacroDef
                        | Kind::Import
                );
            let at = match statement.name() {
                Some(name) if statement.kind() == Kind::Labeled => {
                    let label = self.label(name);
                    self.link(at, label);
                    label
                }
                _ => at,
            };
            // A declaration is hoisted or static, so it is never dead code because of its place.
            if !is_declaration {
                self.flow.statements.push((statement.id(), at, block.id()));
            }
            self.trace(statement, at)
        })
    }

    /// Adds the flow of `node`, starting at the point `at`. Returns the point after it.
    fn trace(&mut self, node: Node<'t>, at: Point) -> Point {
        match (node.kind(), node.tag()) {
            (
                Kind::Function
                | Kind::Lambda
                | Kind::Class
                | Kind::Impl
                | Kind::Namespace
                | Kind::Comprehension,
                _,
            ) => at,
            (Kind::File | Kind::Block, _) => self.statements(node, node.children(), at),
            (Kind::Return | Kind::Throw, _) => {
                let at = self.in_order(node.children(), at);
                self.jump(at, None)
            }
            (Kind::Break | Kind::Continue, _) => {
                let at = self.in_order(node.all(Role::Value), at);
                let mut jump_targets = self
                    .jump_targets
                    .iter()
                    .rev()
                    .filter(|frame| frame.label == node.name());
                let to = jump_targets.find_map(|frame| {
                    if node.kind() == Kind::Break {
                        Some(frame.after)
                    } else {
                        frame.next_iteration
                    }
                });
                self.jump(at, to)
            }
            (Kind::Goto, Tag::FallThrough) => self.jump(at, self.next_case),
            (Kind::Goto, _) => {
                let to = node.name().map(|name| self.label(name));
                self.jump(at, to)
            }
            (Kind::Labeled, _) => {
                let after = self.point(&[]);
                self.jump_targets.push(JumpTarget {
                    label: node.name(),
                    after,
                    next_iteration: None,
                });
                let end = self.in_order(node.all(Role::Body), at);
                self.jump_targets.pop();
                self.link(end, after);
                after
            }
            (Kind::If, _) => {
                let tested = self.in_order(node.all(Role::Init).chain(node.all(Role::Cond)), at);
                let ends = [Role::Then, Role::Else].map(|branch| self.branch(node, branch, tested));
                self.point(&ends)
            }
            (Kind::Loop, _) => self.loop_(node, at),
            (Kind::Switch, _) => self.switch(node, at),
            (Kind::Try, _) => self.try_(node, at),
            (Kind::Var, _) => {
                let at = self.in_order(node.all(Role::Value), at);
                self.branch(node, Role::Else, at);
                at
            }
            // Everything after the first operand may be skipped.
            (Kind::Binary, Tag::And | Tag::Or | Tag::Coalesce)
            | (Kind::Macro | Kind::Assert, _) => {
                let first = self.in_order(node.children().take(1), at);
                let rest = self.point(&[first]);
                let end = self.in_order(node.children().skip(1), rest);
                self.point(&[first, end])
            }
            (Kind::With, _) => {
                let entered = self.in_order(node.all(Role::Init), at);
                let end = self.branch(node, Role::Body, entered);
                // A context manager may swallow an exception, and so skip the rest of the body.
                let may_swallow = node.walk().any(|inner| inner.kind() == Kind::Throw)
                    || node
                        .all(Role::Init)
                        .any(|manager| manager.text().contains("suppress"));
                self.point(&[end, if may_swallow { entered } else { end }])
            }
            _ => self.in_order(node.children(), at),
        }
    }

    /// Traces the children that have `role` as one path among several that start at `from`.
    fn branch(&mut self, node: Node<'t>, role: Role, from: Point) -> Point {
        let start = self.point(&[from]);
        self.in_order(node.all(role), start)
    }

    fn loop_(&mut self, node: Node<'t>, at: Point) -> Point {
        let at = self.in_order(node.all(Role::Init).chain(node.all(Role::Value)), at);
        let test = self.point(&[]);
        let next_iteration = self.point(&[]);
        let after = self.point(&[]);
        let tested = self.in_order(node.all(Role::Cond), test);
        let body = self.point(&[tested]);
        self.link(
            at,
            if node.tag() == Tag::DoWhile {
                body
            } else {
                test
            },
        );
        // A label directly before a loop names that loop.
        if let Some(frame) = self
            .jump_targets
            .last_mut()
            .filter(|frame| frame.label.is_some() && frame.next_iteration.is_none())
        {
            frame.next_iteration = Some(next_iteration);
        }
        self.jump_targets.push(JumpTarget {
            label: None,
            after,
            next_iteration: Some(next_iteration),
        });
        let end = self.in_order(node.all(Role::Body), body);
        self.jump_targets.pop();
        self.link(end, next_iteration);
        let stepped = self.in_order(node.all(Role::Step), next_iteration);
        self.link(stepped, test);
        let is_true =
            |cond: Node| cond.kind() == Kind::Bool && cond.text().eq_ignore_ascii_case("true");
        let is_endless = node.tag() != Tag::Each && node.all(Role::Cond).all(is_true);
        let done = if is_endless { self.point(&[]) } else { tested };
        let done = self.branch(node, Role::Else, done);
        self.link(done, after);
        after
    }

    fn switch(&mut self, node: Node<'t>, at: Point) -> Point {
        let at = self.in_order(node.all(Role::Init).chain(node.all(Role::Value)), at);
        let cases: Vec<Node> = node
            .children()
            .filter(|case| case.kind() == Kind::Case)
            .collect();
        let starts: Vec<Point> = cases.iter().map(|_| self.point(&[at])).collect();
        let after = self.point(&[]);
        if !node.has(Flags::DEFAULT) && !cases.iter().any(|case| case.has(Flags::DEFAULT)) {
            self.link(at, after);
        }
        let depth = self.jump_targets.len();
        let outer = self.next_case;
        if node.tag() != Tag::Match {
            self.jump_targets.push(JumpTarget {
                label: None,
                after,
                next_iteration: None,
            });
        }
        for (index, case) in cases.iter().enumerate() {
            let next = starts.get(index + 1).copied().unwrap_or(after);
            self.next_case = Some(next);
            let end = self.statements(*case, case.all(Role::Body), starts[index]);
            self.link(
                end,
                if node.tag() == Tag::FallThrough {
                    next
                } else {
                    after
                },
            );
        }
        self.jump_targets.truncate(depth);
        self.next_case = outer;
        after
    }

    fn try_(&mut self, node: Node<'t>, at: Point) -> Point {
        let body = self.branch(node, Role::Body, at);
        let mut ends = vec![self.branch(node, Role::Else, body)];
        for catch in node.children().filter(|catch| catch.kind() == Kind::Catch) {
            ends.push(self.branch(catch, Role::Body, at));
        }
        let completed = self.point(&ends);
        // `finally` runs however the rest ends, but what follows is reached only if both complete.
        let last_completes = {
            let first = self.flow.successors.len();
            let end = self.branch(node, Role::Finally, at);
            self.leads(first, end)
        };
        if last_completes {
            completed
        } else {
            self.point(&[])
        }
    }

    /// Whether a path leads from `first` to `end`, using only the points added since `first`.
    fn leads(&self, first: Point, end: Point) -> bool {
        let mut seen = vec![false; self.flow.successors.len() - first];
        let mut waiting = vec![first];
        while let Some(point) = waiting.pop() {
            if point >= first && !std::mem::replace(&mut seen[point - first], true) {
                waiting.extend(&self.flow.successors[point]);
            }
        }
        seen[end - first]
    }
}

#[cfg(test)]
mod tests;
