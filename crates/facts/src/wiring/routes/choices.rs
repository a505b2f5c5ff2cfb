//! Reads a method that chooses a view's guards by the action or the method of a request.

use coderec_semantic::value::{Item, Site, Val};
use coderec_syntax::{Kind, Node, Role, Tag};

use super::builder::RouteBuilder;
use super::view_guards::READING_METHODS;

/// What such a method may ask about.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub action: Option<&'a str>,
    pub method: Option<&'a str>,
    /// The field that holds the list of the class.
    pub field: &'a str,
}

#[derive(Clone)]
pub(super) enum Choice<'g> {
    Listed(Item<'g>),
    /// It leaves the choice to a base, or to the field.
    Inherited,
    Unknown,
}

/// The lists that the method has assigned so far, by the last name of their targets.
type Assigned<'g> = Vec<(&'g str, Choice<'g>)>;

fn last_name(node: Node<'_>) -> &str {
    node.name().unwrap_or(node.identifier())
}

impl<'g> RouteBuilder<'_, 'g> {
    pub fn choice(&mut self, method: Site<'g>, request: Request) -> Choice<'g> {
        let body = method.node.get(Role::Body);
        let chosen = body.and_then(|body| self.choose(method.with(body), request, &mut Vec::new()));
        chosen.unwrap_or(Choice::Unknown)
    }

    /// Goes through a statement, and gives what it returns if it does.
    fn choose(
        &mut self,
        site: Site<'g>,
        request: Request,
        assigned: &mut Assigned<'g>,
    ) -> Option<Choice<'g>> {
        let node = site.node;
        let value = node.get(Role::Value).map(|value| site.with(value));
        match (node.kind(), value, node.get(Role::Target)) {
            (Kind::Block, ..) => node
                .children()
                .find_map(|statement| self.choose(site.with(statement), request, assigned)),
            (Kind::If, ..) => match self.way(site, request) {
                Some(way) => self.choose(site.with(node.get(way)?), request, assigned),
                None => Some(Choice::Unknown),
            },
            (Kind::Var | Kind::Assign, Some(value), Some(target)) if node.tag() != Tag::Add => {
                let list = self.chosen_list(value, request, assigned);
                assigned.push((last_name(target), list));
                None
            }
            (Kind::Return, Some(value), _) => Some(self.chosen_list(value, request, assigned)),
            (Kind::Str | Kind::Import, ..) => None,
            _ => Some(Choice::Unknown),
        }
    }

    fn chosen_list(
        &mut self,
        site: Site<'g>,
        request: Request,
        assigned: &Assigned<'g>,
    ) -> Choice<'g> {
        let node = site.node;
        let latest = |name: &str| {
            let found = assigned.iter().rfind(|(target, _)| *target == name);
            let inherited = (name == request.field).then_some(Choice::Inherited);
            found.map(|(_, list)| list.clone()).or(inherited)
        };
        let inner = match node.kind() {
            Kind::List => {
                let at = self.beside(site);
                return Choice::Listed(self.item(node, at));
            }
            Kind::Name | Kind::Member => return latest(last_name(node)).unwrap_or(Choice::Unknown),
            Kind::Call => {
                let base = node
                    .get(Role::Callee)
                    .and_then(|callee| callee.get(Role::Receiver));
                let is_super = base.is_some_and(|base| base.kind() == Kind::Super);
                let list = latest(request.field).filter(|_| is_super);
                return list.unwrap_or(Choice::Unknown);
            }
            Kind::If => self.way(site, request).and_then(|way| node.get(way)),
            // `[permission() for permission in permissions]`
            Kind::Comprehension if node.children().count() == 2 => {
                let each = node.children().find(|part| part.kind() == Kind::Loop);
                each.and_then(|each| each.get(Role::Value))
            }
            _ => None,
        };
        match inner {
            Some(inner) => self.chosen_list(site.with(inner), request, assigned),
            None => Choice::Unknown,
        }
    }

    /// The way that a request takes at a branch, if that can be told.
    fn way(&mut self, branch: Site<'g>, request: Request) -> Option<Role> {
        let holds = self.holds_for(branch.with(branch.node.get(Role::Cond)?), request)?;
        Some(if holds { Role::Then } else { Role::Else })
    }

    fn holds_for(&mut self, test: Site<'g>, request: Request) -> Option<bool> {
        let node = test.node;
        if matches!(node.tag(), Tag::And | Tag::Or) {
            // One operand with this value settles the whole.
            let settling = node.tag() == Tag::Or;
            let operands = node.children();
            let results: Vec<Option<bool>> = operands
                .map(|operand| self.holds_for(test.with(operand), request))
                .collect();
            if results.contains(&Some(settling)) {
                return Some(settling);
            }
            return (!results.contains(&None)).then_some(!settling);
        }
        if node.tag() == Tag::Not {
            return Some(!self.holds_for(test.with(node.get(Role::Value)?), request)?);
        }
        let [left, right] = node.children().collect::<Vec<_>>()[..] else {
            return None;
        };
        let subject = match left.name()? {
            "action" => request.action?,
            "method" => request.method?,
            _ => return None,
        };
        let is_negated = match node.tag() {
            Tag::Equal | Tag::In => false,
            Tag::NotEqual => true,
            _ if node.text().contains(" not in ") => true,
            _ => return None,
        };
        let at = self.beside(test);
        let wanted = self.item(right, at);
        let is_among = match &wanted.val {
            Val::Opaque(external) if external.name.ends_with(".SAFE_METHODS") => {
                READING_METHODS.contains(&subject)
            }
            _ => {
                let texts = wanted.each().iter().map(|item| item.val.known());
                texts.collect::<Option<Vec<_>>>()?.contains(&subject)
            }
        };
        Some(is_among != is_negated)
    }
}
