//! Notes the uses of a library's primitives, and how functions treat their inputs.

use coderec_packs::{MarkKind, Names, Probe, Selector};
use coderec_semantic::value::{Input, InputRoot, InputStep, Invocation, Item, Site, UNKNOWN, Val};
use coderec_source::redact;

use super::template::Template;
use super::{Effect, EffectGrade, OpenEffect, Primitive, ProbeId, Subject, VariableRead};
use crate::wiring::env::{self, Read};
use crate::wiring::scan::Scanner;

/// The methods by which a function that is held as a value is called.
const CALLING_METHODS: [&str; 6] = ["call", "apply", "invoke", "Invoke", "run", "__call__"];
/// Those of Java's functional interfaces, which are too common to count on any other receiver.
const FUNCTIONAL_METHODS: [&str; 2] = [
    "java.util.function.Supplier.get",
    "java.util.function.Consumer.accept",
];
/// A fallback is for one of the last few variables that were read, as in `a || b || "c"`.
const MAX_FALLBACK_DISTANCE: usize = 4;

impl<'g> Scanner<'_, 'g> {
    /// An effect at `site` that has no subject yet, and depends on no input.
    pub(super) fn effect_at(&self, kind: Primitive, call: &str, site: Site) -> OpenEffect {
        let effect = Effect {
            kind,
            file: site.unit.id,
            node: site.node.id(),
            span: site.node.span(),
            line: site.line(),
            inside: self.world.around(site).map(|symbol| symbol.decl),
            call: redact::clean(call).into_owned(),
            subject: None,
            through: Vec::new(),
            grade: EffectGrade::Observed,
        };
        OpenEffect {
            effect,
            subject: None,
            default: None,
            passed: Vec::new(),
            is_reported: true,
        }
    }

    pub(super) fn push_effect(&mut self, open: OpenEffect) {
        self.found().effects.effects.push(open);
    }

    /// The parameters of the functions around `call` that it passes on as they are.
    pub(super) fn passed_parameters(&self, call: &Invocation<'g>) -> Vec<Input> {
        let inputs = call.args.iter().filter_map(|arg| self.input_of(&arg.val));
        let parameters = inputs.filter(|input| input.is_parameter());
        parameters.map(|input| Input::clone(input)).collect()
    }

    /// Notes a call of the primitive `name`, whose subject `selector` picks.
    fn note_call(
        &mut self,
        kind: Primitive,
        selector: &Selector,
        name: &str,
        call: &Invocation<'g>,
    ) {
        let picked = call.one(selector);
        if picked.is_some_and(|item| is_written_out(&kind, item)) {
            return;
        }
        let mut open = self.effect_at(kind, call.method, call.site);
        match picked {
            Some(item) => (open.effect.subject, open.subject) = self.subject(item),
            None if selector.is_empty() || call.receiver.is_some() => {}
            None => open.effect.subject = self.implicit_subject(call.site),
        }
        if name.starts_with(UNKNOWN) {
            open.effect.grade = EffectGrade::Inferred;
        }
        open.passed = self.passed_parameters(call);
        self.push_effect(open);
    }

    pub fn note_mark(&mut self, mark: &coderec_packs::Mark, name: &str, call: &Invocation<'g>) {
        self.note_call(Primitive::Mark(mark.kind), &mark.subject, name, call);
    }

    pub fn note_probe(&mut self, id: ProbeId, probe: &Probe, name: &str, call: &Invocation<'g>) {
        // The class is the mechanism already, and not each object that is made of it.
        if call.method != Names::last(name) && probe.base.has(name) {
            return;
        }
        // For the mechanism, the ledger tests the patterns, so that other commands need not compile them.
        if let Some(kind) = probe.effect
            && probe.admits_call(call.site.node.text())
        {
            self.note_call(Primitive::Mark(kind), &probe.subject, name, call);
        }
        self.note_call(Primitive::Mechanism(id), &probe.subject, name, call);
    }

    pub fn note_subclass(&mut self, id: ProbeId, base: &str, class: Site<'g>) {
        let open = self.effect_at(Primitive::Mechanism(id), Names::last(base), class);
        self.push_effect(open);
    }

    pub fn note_read(&mut self, read: &Read<'g>) {
        let variable = VariableRead {
            name: read.name.text.to_string(),
            default: None,
            is_required: read.is_required,
            needs_capitals: read.needs_capitals,
        };
        let mut open = self.effect_at(Primitive::Variable(variable), "", read.site);
        open.subject = Template::of_text(&read.name);
        open.is_reported = read.is_variable();
        self.set_default(&mut open, read.default.as_ref());
        self.push_effect(open);
    }

    /// Gives the read of a variable the default `item`.
    pub(super) fn set_default(&self, open: &mut OpenEffect, item: Option<&Item<'g>>) {
        if let (Primitive::Variable(read), Some(item)) = (&mut open.effect.kind, item) {
            read.default = env::shown(item);
            open.default = self.template(&item.val);
        }
    }

    /// `variable || fallback`
    pub fn note_fallback(&mut self, name: &str, fallback: &Item<'g>) {
        let mut effects = std::mem::take(&mut self.found().effects.effects);
        for open in effects.iter_mut().rev().take(MAX_FALLBACK_DISTANCE) {
            if let Primitive::Variable(read) = &open.effect.kind
                && read.name == name
            {
                if read.default.is_none() {
                    self.set_default(open, Some(fallback));
                }
                break;
            }
        }
        self.found().effects.effects = effects;
    }

    /// Notes a call that runs a function which was given as a parameter.
    pub fn note_callback(&mut self, callee: &Val<'g>, call: &Invocation<'g>) {
        let Some(input) = self.input_of(callee) else {
            return;
        };
        let is_run = match &input.steps[..] {
            [] => true,
            [.., InputStep::Member(method)] => {
                CALLING_METHODS.contains(&method.as_str())
                    || callee
                        .name()
                        .is_some_and(|name| FUNCTIONAL_METHODS.contains(&name))
            }
            _ => false,
        };
        let (file, function) = input.function;
        if is_run && input.root != InputRoot::Receiver && file == call.site.unit.id {
            let callback = (call.site.node.id(), function);
            self.found().effects.callbacks.push(callback);
        }
    }

    /// Notes what a function returns, if its callers may get an effect with that.
    pub fn note_result(&mut self, function: Site<'g>, result: &Val<'g>) {
        let effects = &mut self.found().effects;
        let made = match result {
            Val::Opaque(opaque) if opaque.args.is_some() => opaque.site,
            Val::Function(inner) => inner.site,
            Val::Text(text) => {
                if let Some(name) = &text.setting {
                    let returned = (function.node.id(), name.to_string());
                    effects.returned_variables.push(returned);
                }
                return;
            }
            _ => return,
        };
        if made.unit.id == function.unit.id && function.contains(made.node.id()) {
            effects.results.push((function.node.id(), made.node.id()));
        }
    }
}

/// Whether reflection is given a name that is written out. Code that is found by such a name is
/// found here too, so the call hides nothing.
pub(super) fn is_written_out(kind: &Primitive, subject: &Item) -> bool {
    *kind == Primitive::Mark(MarkKind::Reflection)
        && (subject.val.known().is_some() || subject.val.as_type().is_some())
}

/// Whether `new` says more of what an effect is about than `old` does.
pub(super) fn is_more_specific(new: Option<&Subject>, old: Option<&Subject>) -> bool {
    let known_length = super::template::known_length;
    match (new, old) {
        (Some(Subject::Text(new)), Some(Subject::Text(old))) => {
            known_length(new) > known_length(old)
        }
        (Some(Subject::Text(new)), _) => known_length(new) > 0,
        (Some(Subject::Declared(_)), _) => new != old,
        _ => false,
    }
}
