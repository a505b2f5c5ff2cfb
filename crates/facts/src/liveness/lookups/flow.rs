//! Follows values backwards from a lookup, through the variables and functions of one file.
//!
//! It works on whole statements and ignores their order, so it finds too much and not too little.

use std::ops::RangeInclusive;

use coderec_syntax::{Kind, Node, NodeId, Role, Span, Summary};
use rustc_hash::FxHashSet;

use super::callee_name;
use crate::Unit;

/// A string is followed through this many variables, parameters and results.
const MAX_STEPS: usize = 4;

/// What carries a value from one statement to another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Carrier<'t> {
    Variable(NodeId),
    /// A field, a constant or the result of a function, which no scope binds.
    Named(&'t str),
    /// The arguments of the function with this name.
    Arguments(&'t str),
}

/// A statement without the blocks in it. A parameter and an argument each count as one too, so
/// that a value which is passed on does not draw in all that stands around it.
#[derive(Default)]
struct Statement<'t> {
    reads: Vec<Carrier<'t>>,
    writes: Vec<Carrier<'t>>,
    /// Its names and literals.
    leaves: Vec<Span>,
    feeds_lookup: bool,
}

/// The lines of the statements that hold one of `lookups`, or whose values may reach one.
pub(super) fn lines_feeding(
    unit: &Unit,
    summary: &Summary,
    lookups: &[NodeId],
) -> Vec<RangeInclusive<u32>> {
    if lookups.is_empty() {
        return Vec::new();
    }
    let mut collector = Collector {
        unit,
        summary,
        declared: summary
            .decls
            .iter()
            .map(|decl| decl.name.as_str())
            .collect(),
        lookups,
        statements: Vec::new(),
    };
    collector.block(unit.body.root());
    let mut statements = collector.statements;
    for _ in 0..MAX_STEPS {
        let needed: FxHashSet<Carrier> = statements
            .iter()
            .filter(|statement| statement.feeds_lookup)
            .flat_map(|statement| statement.reads.iter().copied())
            .collect();
        for statement in &mut statements {
            statement.feeds_lookup |= statement
                .writes
                .iter()
                .any(|written| needed.contains(written));
        }
    }
    let mut lines: Vec<_> = statements
        .iter()
        .filter(|statement| statement.feeds_lookup)
        .flat_map(|statement| &statement.leaves)
        .map(|leaf| unit.line(*leaf)..=unit.line(Span::new(leaf.end, leaf.end)))
        .collect();
    lines.dedup();
    lines
}

/// Whether `node` is a table of options that follows a glob with a folder of its own, as in
/// `glob("migrations/*.js", { cwd: "server" })`. The glob says which files are meant, and a folder
/// among its options only says where it starts.
fn is_base_of_glob(node: Node, previous: Option<Node>) -> bool {
    let has_own_folder = |glob: &str| {
        glob.split_once('*')
            .is_some_and(|(fixed, _)| fixed.trim_start_matches(['.', '/']).contains('/'))
    };
    node.kind() == Kind::Map
        && previous
            .and_then(Node::string)
            .is_some_and(|glob| has_own_folder(&glob))
}

struct Collector<'t> {
    unit: &'t Unit,
    summary: &'t Summary,
    /// The names that the file declares.
    declared: FxHashSet<&'t str>,
    /// In the order of the tree.
    lookups: &'t [NodeId],
    statements: Vec<Statement<'t>>,
}

impl<'t> Collector<'t> {
    fn block(&mut self, block: Node<'t>) {
        for node in block.children() {
            let mut statement = Statement::default();
            self.visit(node, false, &mut statement);
            if node.kind() == Kind::Function {
                // Its header gives its parameters no values.
                statement.writes.clear();
            }
            if node.kind() == Kind::Return || node.role() == Role::Value {
                statement
                    .writes
                    .extend(self.function_around(node).map(Carrier::Named));
            }
            statement.writes.extend(self.changed_variable(node));
            self.statements.push(statement);
        }
    }

    fn visit(&mut self, node: Node<'t>, is_target: bool, statement: &mut Statement<'t>) {
        if node.kind() == Kind::Block {
            return self.block(node);
        }
        statement.feeds_lookup |= self.lookups.binary_search(&node.id()).is_ok();
        if node.kind() == Kind::Str || node.children().next().is_none() {
            statement.leaves.push(node.span());
        }
        match node.kind() {
            Kind::Name | Kind::Binding | Kind::Key => {
                let carrier = match self.unit.body.scopes.get(node.id()) {
                    Some(bound) => Carrier::Variable(bound.binding),
                    None => Carrier::Named(node.identifier().trim_start_matches('$')),
                };
                if is_target {
                    statement.writes.push(carrier);
                } else {
                    statement.reads.push(carrier);
                }
            }
            Kind::Param => {
                let mut parameter = Statement::default();
                if node.role() == Role::Param {
                    parameter
                        .reads
                        .extend(self.function_around(node).map(Carrier::Arguments));
                }
                self.visit_children(node, false, &mut parameter);
                // The parameter of a callback gets its values from the call that it is given to.
                statement.writes.extend(&parameter.writes);
                return self.statements.push(parameter);
            }
            Kind::Call => statement
                .reads
                .extend(callee_name(node).map(Carrier::Named)),
            _ => {}
        }
        self.visit_children(node, is_target, statement);
    }

    fn visit_children(&mut self, node: Node<'t>, is_target: bool, statement: &mut Statement<'t>) {
        let own_callee = callee_name(node).filter(|name| self.declared.contains(name));
        let mut previous = None;
        for child in node.children() {
            if is_base_of_glob(child, previous.replace(child)) {
                continue;
            }
            let is_target = match child.role() {
                Role::Target => true,
                Role::Name if node.kind() == Kind::Field => true,
                // To set one member of an object says nothing of its others.
                Role::Receiver if node.kind() == Kind::Member => false,
                _ => is_target,
            };
            let first_read = statement.reads.len();
            let first_leaf = statement.leaves.len();
            self.visit(child, is_target, statement);
            if let Some(callee) = own_callee
                && child.role() == Role::Arg
            {
                self.statements.push(Statement {
                    reads: statement.reads[first_read..].to_vec(),
                    writes: vec![Carrier::Arguments(callee)],
                    leaves: statement.leaves[first_leaf..].to_vec(),
                    feeds_lookup: false,
                });
            }
        }
    }

    fn function_around(&self, node: Node) -> Option<&'t str> {
        Some(&self.summary.decl(self.summary.around(node.span())?).name)
    }

    /// The variable that a statement such as `folders.push(name)` or `folders << name` may add to.
    fn changed_variable(&self, statement: Node) -> Option<Carrier<'t>> {
        let receiver = match statement.kind() {
            Kind::Call => statement.get(Role::Callee)?.get(Role::Receiver)?,
            Kind::Binary => statement.children().next()?,
            _ => return None,
        };
        let bound = self.unit.body.scopes.get(receiver.id())?;
        (statement.at(bound.declarer).kind() == Kind::Var)
            .then_some(Carrier::Variable(bound.binding))
    }
}
