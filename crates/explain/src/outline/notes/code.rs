//! Assumptions from the shape of the code: preconditions and shared state.

use coderec_facts::Unit;
use coderec_source::prose::code;
use coderec_syntax::{DeclKind, Flags, Kind, Node, Role, Summary};

use super::{NoteKind, Notebook};
use crate::outline::behaviour::exit;
use crate::outline::card::FileRoutes;

impl Notebook<'_> {
    pub(super) fn code(&mut self, unit: &Unit, summary: &Summary, routes: &FileRoutes) {
        let root = unit.body.root();
        let may_share_state = unit.family.spec().captures_file_variables;
        let mut function_end = root.id();
        let mut test_end = root.id();
        let mut noted_variables = Vec::new();
        for node in root.walk() {
            if node.has(Flags::TEST) {
                test_end = test_end.max(node.after());
            }
            if node.id() < test_end {
                continue;
            }
            match node.kind() {
                Kind::Function | Kind::Lambda => {
                    function_end = function_end.max(node.after());
                    // What a handler refuses is shown among its guards.
                    let is_handler = || {
                        let line = unit.line(node.span());
                        routes
                            .handled
                            .iter()
                            .any(|route| route.handler.line == line)
                    };
                    if node.kind() == Kind::Function && !is_handler() {
                        self.preconditions(node);
                    }
                }
                Kind::Assign | Kind::Var if may_share_state && node.id() < function_end => {
                    if let Some(variable) = assigned_file_variable(unit, summary, node)
                        && !noted_variables.contains(&variable.id())
                    {
                        noted_variables.push(variable.id());
                        let statement = format!(
                            "{} is one for the whole process, and {} changes it",
                            code(self.text.excerpt(variable.span())),
                            self.owner(node.span())
                        );
                        self.push(NoteKind::State, statement, node.span());
                    }
                }
                _ => {}
            }
        }
    }

    /// What a function insists on before it does anything else.
    fn preconditions(&mut self, function: Node) {
        let statements = function.all(Role::Body).flat_map(Node::children);
        for statement in statements.filter(|statement| statement.role() != Role::Doc) {
            let throws = statement
                .get(Role::Then)
                .and_then(exit)
                .is_some_and(|last| last.kind() == Kind::Throw);
            let verb = match statement.kind() {
                Kind::Assert => "insists on",
                Kind::If if throws => "refuses",
                _ => break,
            };
            if let Some(test) = statement.get(Role::Cond)
                && !test.text().contains('\n')
            {
                let statement = format!("{} {verb}", self.owner(function.span()));
                self.push(NoteKind::Precondition, statement, test.span());
            }
        }
    }
}

/// The name of the top-level variable that `assignment` gives a value, where it is declared.
fn assigned_file_variable<'t>(
    unit: &Unit,
    summary: &Summary,
    assignment: Node<'t>,
) -> Option<Node<'t>> {
    let bound = unit.body.scopes.get(assignment.get(Role::Target)?.id())?;
    if assignment.at(bound.scope).kind() != Kind::File
        || assignment.at(bound.declarer).kind() != Kind::Var
    {
        return None;
    }
    let name = assignment.at(bound.binding);
    let decl = summary.decl(summary.around(name.span())?);
    (decl.kind == DeclKind::Variable).then_some(name)
}
