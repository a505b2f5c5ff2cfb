//! Values that a function is given. They let what a function does be stated once, in terms of its
//! parameters and its receiver, and then be completed at each call.

use std::rc::Rc;

use coderec_syntax::{Kind, Name, Role};

use super::{
    Cursor, Evaluator, FunctionId, Host, Invocation, Item, Mode, Opaque, Site, UNKNOWN, Val,
};

/// A value that is further from its parameter is hardly ever known to a caller.
const MAX_STEPS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InputRoot {
    Receiver,
    /// By its position among the parameters, without the receiver.
    Parameter(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum InputStep {
    /// A field, or the entry of a table.
    Member(Name),
    /// The element at a position of a list.
    Position(usize),
    /// Each element of a list in turn.
    Each,
    Uppercase,
}

/// A parameter or the receiver of a function, or a part of one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    pub function: FunctionId,
    pub root: InputRoot,
    pub steps: Vec<InputStep>,
}

impl Input {
    pub(super) fn new(function: FunctionId, root: InputRoot) -> Rc<Self> {
        Rc::new(Self {
            function,
            root,
            steps: Vec::new(),
        })
    }

    pub(super) fn then(&self, step: InputStep) -> Rc<Self> {
        let mut next = self.clone();
        next.steps.push(step);
        Rc::new(next)
    }

    /// Whether it is a parameter as it was passed.
    pub fn is_parameter(&self) -> bool {
        self.steps.is_empty() && self.root != InputRoot::Receiver
    }
}

impl<'g, H: Host<'g>> Evaluator<'g, H> {
    /// The input that `val` is, if it is one.
    pub fn input_of<'v>(&'v self, val: &'v Val<'g>) -> Option<&'v Rc<Input>> {
        match val {
            Val::Opaque(opaque) => opaque.input.as_ref(),
            Val::Object(object) => self.objects[*object].input.as_ref(),
            _ => None,
        }
    }

    /// The input that one more step from `val` leads to.
    pub(super) fn input_after(
        &self,
        val: &Val<'g>,
        step: impl FnOnce() -> InputStep,
    ) -> Option<Rc<Input>> {
        let input = self.input_of(val)?;
        (input.steps.len() < MAX_STEPS).then(|| input.then(step()))
    }

    /// What one more step from `val` leads to: an input if `val` is one, and else nothing known.
    pub(super) fn step_from(&mut self, val: &Val<'g>, step: InputStep, site: Site<'g>) -> Val<'g> {
        match self.input_after(val, || step) {
            Some(input) => self.as_input(Val::Unknown, input, site),
            None => Val::Unknown,
        }
    }

    /// `val`, which is all that is known of `input`, marked as that input.
    pub(super) fn as_input(&mut self, val: Val<'g>, input: Rc<Input>, site: Site<'g>) -> Val<'g> {
        if H::MODE != Mode::Survey {
            return val;
        }
        let input = Some(input);
        match val {
            Val::Unknown | Val::Null => Val::from(Opaque {
                input,
                ..Opaque::named(UNKNOWN, site)
            }),
            Val::Opaque(opaque) => Val::from(Opaque {
                input,
                ..Opaque::clone(&opaque)
            }),
            Val::Object(object) if self.is_typical(object) => {
                let marked = self.new_object(self.objects[object].class);
                self.objects[marked].input = input;
                Val::Object(marked)
            }
            known => known,
        }
    }

    /// What `call` gives for an input of the function that it calls. There are several values if
    /// the function goes through a list, and none if the call does not settle the input.
    pub fn actual(
        &mut self,
        input: &Input,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Vec<Item<'g>> {
        let mut items = Vec::from_iter(self.actual_root(input, call, at));
        for step in &input.steps {
            let mut next = Vec::new();
            for item in &items {
                self.take_step(item, step, &mut next);
            }
            items = next;
        }
        items
    }

    fn actual_root(
        &mut self,
        input: &Input,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Option<Item<'g>> {
        let (file, node) = input.function;
        let function = self.program.unit(file)?.site(node);
        let InputRoot::Parameter(position) = input.root else {
            let is_inherited = |receiver: &&Item| receiver.site.node.kind() == Kind::Super;
            if call
                .receiver
                .iter()
                .any(|receiver| !is_inherited(&receiver))
            {
                return call.receiver.clone();
            }
            // A method that is called with no receiver has that of its caller.
            let owner = self.program.class_around(self.program.around(function)?)?;
            let this = self.this(at);
            let Val::Object(object) = this else {
                return None;
            };
            let is_own = self
                .own_lineage(self.objects[object].class)
                .contains(&owner);
            return is_own.then(|| Item::new(this, call.site));
        };
        let mut given = super::parameters::match_arguments(function, &call.args);
        if let Some(argument) = given.get_mut(position)?.take() {
            return Some(argument);
        }
        let parameter = function.node.all(Role::Param).nth(position)?;
        let default = parameter.get(Role::Value)?;
        let beside = self.beside(function);
        Some(self.apart(function.unit, |this| this.item(default, beside)))
    }

    fn take_step(&mut self, item: &Item<'g>, step: &InputStep, next: &mut Vec<Item<'g>>) {
        let val = match (step, &item.val) {
            (InputStep::Member(name), Val::Map(_)) => {
                return next.extend(item.val.entry(name).cloned());
            }
            (InputStep::Position(position), Val::List(items)) => {
                return next.extend(items.get(*position).cloned());
            }
            (InputStep::Each, Val::List(items)) => return next.extend(items.iter().cloned()),
            (InputStep::Member(name), val) => self.member(val.clone(), name, item.site, true),
            (InputStep::Uppercase, Val::Text(text)) => Val::Text(text.to_uppercase()),
            (_, val) => self.step_from(val, step.clone(), item.site),
        };
        next.push(Item::new(val, item.site));
    }
}
