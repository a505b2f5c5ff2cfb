//! Whether control passes a statement.

use coderec_packs::KnownKind;
use coderec_syntax::{Flags, Kind, Node, Role, Tag};

use crate::code::Code;
use crate::code::tree::Syntax;
use crate::code::words::{starts_with_word, words};

/// The names that projects give to a function that never returns, as words.
const EXIT_NAMES: &[&[&str]] = &[
    &["exit"],
    &["die"],
    &["abort"],
    &["fail"],
    &["unreachable"],
    &["assert", "never"],
];
/// The words that such a name starts with, as `throwError` does.
const EXIT_VERBS: &[&str] = &["throw", "fatal", "fatalf", "panic", "panicf"];

impl<'g> Code<'g> {
    /// Whether control never reaches what follows `statement`.
    pub fn leaves(&self, statement: Node) -> bool {
        let part_leaves = |node: Node, role: Role| node.all(role).any(|part| self.leaves(part));
        match statement.kind() {
            Kind::Return | Kind::Throw | Kind::Break | Kind::Continue | Kind::Goto => true,
            Kind::Block | Kind::With | Kind::Labeled => {
                statement.children().any(|child| self.leaves(child))
            }
            Kind::If => part_leaves(statement, Role::Then) && part_leaves(statement, Role::Else),
            Kind::Try => {
                let mut ways = statement
                    .children()
                    .filter(|child| child.role() == Role::Body || child.is(Kind::Catch));
                ways.all(|way| self.leaves(way)) || part_leaves(statement, Role::Finally)
            }
            Kind::Catch => part_leaves(statement, Role::Body),
            Kind::Switch => {
                let default_leaves = statement
                    .children()
                    .any(|case| case.has(Flags::DEFAULT) && part_leaves(case, Role::Body));
                default_leaves && !statement.walk_scope().any(|node| node.is(Kind::Break))
            }
            Kind::Loop => {
                statement.tag() != Tag::Each && statement.all(Role::Cond).all(Syntax::is_true)
            }
            Kind::Call => {
                self.is_spelled_as(KnownKind::Exit, statement)
                    || statement.called().is_some_and(is_exit_name)
            }
            // PHP's `exit` and Ruby's `abort` need no parentheses.
            Kind::Name | Kind::Opaque => {
                let keyword = statement.text().split(['(', ';', ' ']).next();
                keyword.is_some_and(|keyword| self.is_known_name(KnownKind::Exit, keyword))
            }
            _ => false,
        }
    }
}

fn is_exit_name(name: &str) -> bool {
    let name_words = words(name);
    EXIT_NAMES.iter().any(|exit| name_words == *exit) || starts_with_word(name, EXIT_VERBS)
}
