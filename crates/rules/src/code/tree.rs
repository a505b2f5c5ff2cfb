//! What rules ask of a node of the neutral tree.

use coderec_syntax::{Flags, Kind, Node, Role, Tag};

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

    fn holds(self, inner: Node) -> bool {
        (self.node().id()..self.node().after()).contains(&inner.id())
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

    /// The start of a chain of members, indexes and calls.
    fn root(self) -> Node<'t> {
        let inner = |it: &Node<'t>| {
            it.get(Role::Receiver)
                .or(it.get(Role::Callee))
                .filter(|_| !it.is_function())
        };
        std::iter::successors(Some(self.node()), inner)
            .last()
            .unwrap_or(self.node())
    }

    /// The names of a chain of members, indexes and calls, with dots between them:
    /// `res.status(400).json` gives `res.status.json`. Any other start is written `_`.
    fn written_path(self) -> String {
        let mut names = Vec::new();
        let mut link = Some(self.node());
        while let Some(node) = link {
            link = match node.kind() {
                Kind::Call | Kind::New => node.get(Role::Callee),
                Kind::Index => node.get(Role::Receiver),
                Kind::Member => {
                    names.push(node.name().unwrap_or("_"));
                    node.get(Role::Receiver)
                }
                Kind::This => {
                    names.push("this");
                    None
                }
                _ => {
                    names.push(node.last_name().unwrap_or("_"));
                    None
                }
            };
        }
        names.reverse();
        names.join(".")
    }

    /// The arguments that have no name.
    fn args(self) -> Vec<Node<'t>> {
        self.node()
            .all(Role::Arg)
            .filter(|it| !it.is(Kind::Pair))
            .collect()
    }

    fn arg(self, at: usize) -> Option<Node<'t>> {
        self.node()
            .all(Role::Arg)
            .filter(|it| !it.is(Kind::Pair))
            .nth(at)
    }

    fn pairs(self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.node().children().filter(|it| it.is(Kind::Pair))
    }

    /// The named argument, the attribute or the entry `name`.
    fn pair(self, name: &str) -> Option<Node<'t>> {
        self.pairs().find(|it| it.key() == Some(name))
    }

    /// The name of a pair, unless that is computed.
    fn key(self) -> Option<&'t str> {
        let key = self
            .node()
            .get(Role::Name)
            .filter(|it| it.is(Kind::Key) || it.is(Kind::Str))?;
        Some(key.identifier().trim_matches(':'))
    }

    fn value(self) -> Option<Node<'t>> {
        self.node().get(Role::Value)
    }

    fn has_spread(self) -> bool {
        self.node().children().any(|it| it.is(Kind::Spread))
    }

    /// The statements of a block, or else the node alone.
    fn statements(self) -> Vec<Node<'t>> {
        let node = self.node();
        if node.is(Kind::Block) {
            node.children()
                .filter(|it| it.role() != Role::Doc)
                .collect()
        } else {
            vec![node]
        }
    }

    /// The node and all below it, but for what is inside the functions and types that it declares.
    fn own(self) -> impl Iterator<Item = Node<'t>> {
        let top = self.node();
        let mut skipped_until = self.node().id();
        top.walk().filter(move |it| {
            let is_own = it.id() >= skipped_until;
            if is_own && it.id() != top.id() && (it.is_function() || it.is(Kind::Class)) {
                skipped_until = it.after();
            }
            is_own
        })
    }

    /// Whether evaluating it twice could differ from evaluating it once.
    fn has_effect(self) -> bool {
        let acts = |it: Node| {
            matches!(
                it.kind(),
                Kind::Assign | Kind::Var | Kind::Await | Kind::Yield | Kind::Opaque
            )
        };
        self.node()
            .walk()
            .any(|it| it.is_call() || acts(it) || it.tag() == Tag::Receive)
    }

    fn mentions(self, name: &str) -> bool {
        self.node()
            .walk()
            .any(|it| matches!(it.kind(), Kind::Name | Kind::Binding) && it.text() == name)
    }

    /// Whether both are the same code, whatever their layout.
    fn is_same(self, other: Node) -> bool {
        let node = self.node();
        let size = |it: Node| it.after().index() - it.id().index();
        let is_alike =
            |(a, b): (Node, Node)| a.kind() == b.kind() && (size(a) > 1 || a.text() == b.text());
        let marks = |text: &str| {
            text.bytes()
                .filter(|it| !it.is_ascii_whitespace())
                .collect::<Vec<_>>()
        };
        size(node) == size(other)
            && node.walk().zip(other.walk()).all(is_alike)
            && marks(node.text()) == marks(other.text())
    }

    /// Whether control never reaches what follows a statement.
    fn leaves(self) -> bool {
        let node = self.node();
        match node.kind() {
            Kind::Return | Kind::Throw | Kind::Break | Kind::Continue | Kind::Goto => true,
            Kind::Block | Kind::With | Kind::Labeled => node.children().any(Syntax::leaves),
            Kind::If => [Role::Then, Role::Else]
                .iter()
                .all(|it| node.get(*it).is_some_and(Syntax::leaves)),
            Kind::Try => {
                let mut ways = node
                    .children()
                    .filter(|it| it.role() == Role::Body || it.is(Kind::Catch));
                ways.all(Syntax::leaves) || node.all(Role::Finally).any(Syntax::leaves)
            }
            Kind::Catch => node.all(Role::Body).any(Syntax::leaves),
            Kind::Switch => {
                node.children()
                    .any(|it| it.has(Flags::DEFAULT) && it.all(Role::Body).any(Syntax::leaves))
                    && !node.own().any(|it| it.is(Kind::Break))
            }
            Kind::Loop => {
                node.tag() != Tag::Each && node.all(Role::Cond).all(|it| it.text() == "true")
            }
            Kind::Call | Kind::Name | Kind::Opaque => {
                let name = node.called().unwrap_or_else(|| {
                    node.text()
                        .split(['(', ';', ' '])
                        .next()
                        .unwrap_or_default()
                });
                coderec_source::pattern!(
                    r"^(?i-u:exit|die|abort|fatal\w*|panic\w*|fail|throw\w*|assertNever|unreachable)$"
                )
                .is_match(name)
            }
            _ => false,
        }
    }

    /// The binding of a parameter or a variable that has only one.
    fn binding(self) -> Option<Node<'t>> {
        let mut targets = self.node().all(Role::Target);
        targets
            .next()
            .filter(|_| targets.next().is_none())?
            .of(Kind::Binding)
    }

    /// What a function gives back: the value of each `return`, or the expression that is its body.
    fn results(self) -> Vec<Node<'t>> {
        let Some(body) = self.node().get(Role::Body) else {
            return Vec::new();
        };
        let returned = body
            .own()
            .filter(|it| it.is(Kind::Return))
            .filter_map(Syntax::value);
        if body.is(Kind::Block) {
            returned.chain(body.value()).collect()
        } else {
            vec![body]
        }
    }
}

impl<'t> Syntax<'t> for Node<'t> {
    fn node(self) -> Node<'t> {
        self
    }
}

/// The lower-case words of the identifiers in `text`, in any naming style.
pub(crate) fn words(text: &str) -> Vec<String> {
    coderec_source::pattern!(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+")
        .find_iter(text)
        .map(|it| it.as_str().to_lowercase())
        .collect()
}

/// How often `word` stands whole in `text`.
pub(crate) fn occurrences(text: &str, word: &str) -> usize {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let is_whole = |at: &usize| {
        !text[..*at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    };
    text.match_indices(word)
        .map(|it| it.0)
        .filter(is_whole)
        .count()
}

/// Whether `word` is among the words of `list`, which has blanks between them.
pub(crate) fn among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it == word)
}
