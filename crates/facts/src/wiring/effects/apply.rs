//! Applies the summary of a wrapper at each of its calls.

use std::collections::BTreeMap;

use coderec_semantic::value::{Cursor, FunctionId, Invocation, Item, Site, Val};
use coderec_semantic::{FileId, Via};
use coderec_syntax::NodeId;

use super::primitives::{is_more_specific, is_written_out};
use super::summary::{Summaries, Summarised, Trigger};
use super::template::Template;
use super::{EffectGrade, Hop, OpenEffect, Primitive};
use crate::wiring::env::Read;
use crate::wiring::scan::{Scanner, Scans};
use crate::wiring::world::World;

/// The work of one pass: new summaries, and the calls at which they are to be applied.
pub(crate) struct Applications {
    summaries: Summaries,
    /// The wrappers that each call may reach, and how sure that is.
    calls: BTreeMap<(FileId, NodeId), Vec<(FunctionId, EffectGrade)>>,
}

impl Applications {
    pub(super) fn of(world: &World, summaries: Summaries, scans: &Scans) -> Self {
        let mut calls: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (file, found) in scans {
            for (call, callee) in &found.own_calls {
                if summaries.contains_key(callee) {
                    let callees = calls.entry((*file, *call)).or_default();
                    callees.push((*callee, EffectGrade::Observed));
                }
            }
        }
        // A call through an interface or a base class may reach a wrapper that overrides.
        let is_scanned = |file| scans.binary_search_by_key(&file, |(id, _)| *id).is_ok();
        for call in &world.calls.dispatched {
            let callee = (call.callee.file, call.callee.get(world.project).node);
            if call.via == Via::Override
                && summaries.contains_key(&callee)
                && is_scanned(call.from)
                && let Some(node) = call.node
            {
                let callees = calls.entry((call.from, node)).or_default();
                callees.push((callee, EffectGrade::Inferred));
            }
        }
        for callees in calls.values_mut() {
            callees.sort_unstable();
            callees.dedup_by_key(|(callee, _)| *callee);
        }
        Self { summaries, calls }
    }

    /// The files that have such calls, in order.
    pub(super) fn files(&self) -> Vec<FileId> {
        let mut files: Vec<FileId> = self.calls.keys().map(|(file, _)| *file).collect();
        files.dedup();
        files
    }

    pub fn has_call_in(&self, function: Site) -> bool {
        let end = (function.unit.id, function.node.after());
        self.calls.range(function.key()..end).next().is_some()
    }
}

/// A call of a wrapper.
#[derive(Clone, Copy)]
struct WrapperCall<'a, 'g> {
    wrapper: FunctionId,
    call: &'a Invocation<'g>,
    at: Cursor<'g>,
    grade: EffectGrade,
}

impl<'g> Scanner<'_, 'g> {
    /// Notes the effects of `call`. Gives its result, if that is the value of a variable.
    pub fn apply_summaries(
        &mut self,
        applications: &Applications,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Option<Val<'g>> {
        let mut result = None;
        for &(wrapper, grade) in applications.calls.get(&call.site.key())? {
            let call = WrapperCall {
                wrapper,
                call,
                at,
                grade,
            };
            for summarised in &applications.summaries[&wrapper] {
                result = self.apply(summarised, call).or(result);
            }
        }
        result
    }

    fn apply(&mut self, summarised: &Summarised, call: WrapperCall<'_, 'g>) -> Option<Val<'g>> {
        let inner = &summarised.open;
        let mut open = self.carried(inner, call)?;
        let invocation = call.call;
        let gives_function = self.decorated.is_some()
            || invocation
                .args
                .iter()
                .any(|arg| arg.val.as_function().is_some());
        open.is_reported = match summarised.trigger {
            Trigger::Subject => false,
            Trigger::Function => gives_function,
            Trigger::Always => true,
        };
        if summarised.trigger != Trigger::Subject {
            open.passed = self.passed_parameters(invocation);
        }
        let subjects = self.completions(inner.subject.as_ref(), call);
        if let Primitive::Variable(_) = inner.effect.kind {
            let value = self.apply_read(open, inner, &subjects, call);
            return value.filter(|_| summarised.is_result);
        }
        if subjects.is_empty() {
            self.push_effect(open);
            return None;
        }
        for item in &subjects {
            if is_written_out(&inner.effect.kind, item) {
                continue;
            }
            let mut completed = open.clone();
            (completed.effect.subject, completed.subject) = self.subject(item);
            let before = inner.effect.subject.as_ref();
            completed.is_reported |= is_more_specific(completed.effect.subject.as_ref(), before);
            self.push_effect(completed);
        }
        None
    }

    /// The effect `inner` of a wrapper, moved to a call of that. `None` if it came from this very
    /// call, which is then recursive.
    fn carried(&self, inner: &OpenEffect, call: WrapperCall<'_, 'g>) -> Option<OpenEffect> {
        let effect = &inner.effect;
        let (file, function) = call.wrapper;
        let hop = Hop {
            wrapper: self.world.around(self.world.unit(file)?.site(function)),
            file: effect.file,
            node: effect.node,
            line: effect.line,
        };
        let through = [&[hop], &effect.through[..]].concat();
        let site = call.call.site;
        if through.iter().any(|hop| (hop.file, hop.node) == site.key()) {
            return None;
        }
        let mut open = self.effect_at(effect.kind.clone(), &effect.call, site);
        open.effect.subject.clone_from(&effect.subject);
        open.effect.through = through;
        open.effect.grade = effect.grade.max(call.grade);
        Some(open)
    }

    /// The values of `template` at a call, which are none if the call has no say in it.
    fn completions(
        &mut self,
        template: Option<&Template>,
        call: WrapperCall<'_, 'g>,
    ) -> Vec<Item<'g>> {
        match template {
            Some(template) if template.depends_on(call.wrapper) => {
                self.complete(template, call.wrapper, call.call, call.at)
            }
            _ => Vec::new(),
        }
    }

    /// Notes the read of each of `names`, and gives the value of the last.
    fn apply_read(
        &mut self,
        open: OpenEffect,
        inner: &OpenEffect,
        names: &[Item<'g>],
        call: WrapperCall<'_, 'g>,
    ) -> Option<Val<'g>> {
        let default = self.completions(inner.default.as_ref(), call).pop();
        let mut value = None;
        for name in names {
            let mut completed = open.clone();
            let Primitive::Variable(variable) = &mut completed.effect.kind else {
                continue;
            };
            let mut read = Read::new(name.as_text(), call.call.site);
            read.needs_capitals = variable.needs_capitals;
            read.default = default.clone().or_else(|| {
                let fixed = Val::text(variable.default.as_ref()?);
                Some(Item::new(fixed, read.site))
            });
            variable.name = read.name.text.to_string();
            completed.subject = Template::of_text(&read.name);
            completed.is_reported = read.is_variable();
            self.set_default(&mut completed, default.as_ref());
            self.push_effect(completed);
            value = read.value().or(value);
        }
        value
    }
}
