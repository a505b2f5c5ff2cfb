//! What rules ask of a node of the neutral tree.

use std::iter::successors;

use coderec_syntax::{Kind, Node, Role, Tag};

pub(crate) trait Syntax<'t>: Copy {
    fn node(self) -> Node<'t>;

    fn is(self, kind: Kind) -> bool {
        self.node().kind() == kind
    }

    /// The node, if it is of `kind`.
    fn of(self, kind: Kind) -> Option<Node<'t>> {
        self.is(kind).then(|| self.node())
    }

    fn is_function(self) -> bool {
        self.is(Kind::Function) || self.is(Kind::Lambda)
    }

    fn is_call(self) -> bool {
        matches!(self.node().kind(), Kind::Call | Kind::New | Kind::Macro)
    }

    fn is_literal(self) -> bool {
        matches!(
            self.node().kind(),
            Kind::Str | Kind::Number | Kind::Bool | Kind::Null
        )
    }

    /// Whether it is the literal `true`.
    fn is_true(self) -> bool {
        self.node().text().eq_ignore_ascii_case("true")
    }

    /// Whether it is JavaScript's `typeof x`, whose operator has no tag of its own.
    fn is_typeof(self) -> bool {
        self.is(Kind::Unary) && self.node().text().starts_with("typeof")
    }

    fn is_decorated(self) -> bool {
        self.node().get(Role::Decorator).is_some()
    }

    /// Whether `inner` is this node or below it.
    fn holds(self, inner: Node) -> bool {
        (self.node().id()..self.node().after()).contains(&inner.id())
    }

    /// The number of nodes in it, itself included.
    fn size(self) -> usize {
        self.node().after().index() - self.node().id().index()
    }

    /// The identifier of a name, or the last one of a member.
    fn last_name(self) -> Option<&'t str> {
        match self.node().kind() {
            Kind::Name | Kind::Key | Kind::Binding => Some(self.node().identifier()),
            Kind::Member => self.node().name(),
            _ => None,
        }
    }

    /// The last name of what a call or an element calls.
    fn called(self) -> Option<&'t str> {
        self.node().get(Role::Callee)?.last_name()
    }

    /// What a call calls, as it is written.
    fn callee(self) -> &'t str {
        self.node().get(Role::Callee).map_or("", Node::text)
    }

    /// The value on which a call calls its method.
    fn receiver(self) -> Option<Node<'t>> {
        self.node()
            .get(Role::Callee)?
            .of(Kind::Member)?
            .get(Role::Receiver)
    }

    /// The links of a chain of members, indexes and calls, from this node to the chain's start.
    fn links(self) -> impl Iterator<Item = Node<'t>> + Clone {
        successors(Some(self.node()), |link| {
            // The receiver of a function is its `self` parameter.
            if link.is_function() {
                return None;
            }
            link.get(Role::Receiver).or(link.get(Role::Callee))
        })
    }

    /// The start of a chain of members, indexes and calls.
    fn root(self) -> Node<'t> {
        self.links().last().unwrap_or(self.node())
    }

    /// The names of a chain of members, indexes and calls, with dots between them:
    /// `res.status(400).json` gives `res.status.json`. Any other start is written `_`.
    fn written_path(self) -> String {
        let mut names = Vec::new();
        for link in self.links() {
            match link.kind() {
                Kind::Call | Kind::New | Kind::Index => {}
                Kind::This => names.push("this"),
                _ => names.push(link.last_name().unwrap_or("_")),
            }
        }
        names.reverse();
        names.join(".")
    }

    /// The arguments that have no name.
    fn args(self) -> Vec<Node<'t>> {
        self.node()
            .all(Role::Arg)
            .filter(|arg| !arg.is(Kind::Pair))
            .collect()
    }

    fn arg(self, position: usize) -> Option<Node<'t>> {
        self.node()
            .all(Role::Arg)
            .filter(|arg| !arg.is(Kind::Pair))
            .nth(position)
    }

    /// The named arguments, the attributes or the entries.
    fn pairs(self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.node().children().filter(|child| child.is(Kind::Pair))
    }

    /// The named argument, the attribute or the entry `name`.
    fn pair(self, name: &str) -> Option<Node<'t>> {
        self.pairs().find(|pair| pair.key() == Some(name))
    }

    /// The name of a pair, unless that is computed.
    fn key(self) -> Option<&'t str> {
        let key = self.node().get(Role::Name)?;
        matches!(key.kind(), Kind::Key | Kind::Str).then(|| key.identifier().trim_matches(':'))
    }

    fn value(self) -> Option<Node<'t>> {
        self.node().get(Role::Value)
    }

    fn has_spread(self) -> bool {
        self.node().children().any(|child| child.is(Kind::Spread))
    }

    /// The operands of a chain of one binary operator.
    fn operands(self) -> Vec<Node<'t>> {
        let chain = self.node();
        let mut operands = Vec::new();
        for child in chain.children() {
            if child.is(Kind::Binary) && child.tag() == chain.tag() {
                operands.extend(child.operands());
            } else {
                operands.push(child);
            }
        }
        operands
    }

    /// The statements of a block, or else the node alone.
    fn statements(self) -> Vec<Node<'t>> {
        let node = self.node();
        if node.is(Kind::Block) {
            node.children()
                .filter(|child| child.role() != Role::Doc)
                .collect()
        } else {
            vec![node]
        }
    }

    /// The node and all below it, but for what is inside the functions and types that it declares.
    fn walk_scope(self) -> impl Iterator<Item = Node<'t>> {
        let top = self.node();
        let mut skipped_until = top.id();
        top.walk().filter(move |node| {
            if node.id() < skipped_until {
                return false;
            }
            if node.id() != top.id() && (node.is_function() || node.is(Kind::Class)) {
                skipped_until = node.after();
            }
            true
        })
    }

    /// Whether evaluating it twice could differ from evaluating it once.
    fn has_effect(self) -> bool {
        self.node().walk().any(|node| {
            node.is_call()
                || node.tag() == Tag::Receive
                || matches!(
                    node.kind(),
                    Kind::Assign | Kind::Var | Kind::Await | Kind::Yield | Kind::Opaque
                )
        })
    }

    /// Whether a variable or a function called `name` stands in it.
    fn mentions(self, name: &str) -> bool {
        self.node()
            .walk()
            .any(|node| matches!(node.kind(), Kind::Name | Kind::Binding) && node.text() == name)
    }

    /// Whether a member called `name` is read or called in it.
    fn mentions_member(self, name: &str) -> bool {
        self.node()
            .walk()
            .any(|node| node.is(Kind::Member) && node.name() == Some(name))
    }

    /// Whether it declares or assigns a variable called `name`.
    fn binds(self, name: &str) -> bool {
        self.node()
            .walk()
            .any(|node| node.is(Kind::Binding) && node.text() == name)
    }

    /// Whether both are the same code, whatever their layout.
    fn is_same(self, other: Node) -> bool {
        let node = self.node();
        let is_alike =
            |(a, b): (Node, Node)| a.kind() == b.kind() && (a.size() > 1 || a.text() == b.text());
        // Operators and modifiers are no nodes, so the text is compared too.
        let is_visible = |byte: &u8| !byte.is_ascii_whitespace();
        node.size() == other.size()
            && node.walk().zip(other.walk()).all(is_alike)
            && node
                .text()
                .bytes()
                .filter(is_visible)
                .eq(other.text().bytes().filter(is_visible))
    }

    /// The binding of a parameter or a variable that has only one.
    fn binding(self) -> Option<Node<'t>> {
        let mut targets = self.node().all(Role::Target);
        match (targets.next(), targets.next()) {
            (Some(only), None) => only.of(Kind::Binding),
            _ => None,
        }
    }

    /// What a function gives back: the value of each `return`, or the expression that is its body.
    fn results(self) -> Vec<Node<'t>> {
        let Some(body) = self.node().get(Role::Body) else {
            return Vec::new();
        };
        if !body.is(Kind::Block) {
            return vec![body];
        }
        let returns = body.walk_scope().filter(|node| node.is(Kind::Return));
        returns
            .filter_map(Syntax::value)
            .chain(body.value())
            .collect()
    }
}

impl<'t> Syntax<'t> for Node<'t> {
    fn node(self) -> Node<'t> {
        self
    }
}
