//! What an effect is about.

use coderec_semantic::Symbol;
use coderec_semantic::value::{Item, Site, Val};
use coderec_source::redact;
use coderec_syntax::{DeclKind, Kind, Role};

use super::Subject;
use super::template::Template;
use crate::wiring::rules::Rule;
use crate::wiring::scan::Scanner;

impl<'g> Scanner<'_, 'g> {
    /// The subject that `item` is, and its template if a caller may know it better.
    pub(super) fn subject(&mut self, item: &Item<'g>) -> (Option<Subject>, Option<Template>) {
        if let Val::Text(text) = &item.val {
            let subject = Subject::Text(redact::clean(&text.text).into_owned());
            return (Some(subject), Template::of_text(text));
        }
        match self.declared_subject(item) {
            // A method of a base class is about whichever subclass it is called on.
            Some(symbol) if self.world.may_have_subclass(symbol) => {
                (Some(Subject::Declared(symbol)), self.template(&item.val))
            }
            Some(symbol) => (Some(Subject::Declared(symbol)), None),
            None => (written_name(item.site), self.template(&item.val)),
        }
    }

    fn declared_subject(&mut self, item: &Item<'g>) -> Option<Symbol> {
        // `self.owner.save()` is about the owner, and `Check.objects.filter().update()` about
        // checks.
        let is_direct = item.val.as_opaque().is_none();
        for link in item.val.chain() {
            match link {
                Val::Type(class) if is_direct || self.is_loaded(*class) => return Some(*class),
                Val::Object(object) if is_direct => return Some(self.objects[*object].class),
                Val::Function(function) if is_direct => return self.world.around(function.site),
                _ => {}
            }
        }
        // A signal is known by the variable that holds it.
        let made = item.val.as_opaque()?;
        let is_made_here =
            made.site.unit.id == item.site.unit.id && item.site.contains(made.site.node.id());
        if made.args.is_none() || is_made_here {
            return None;
        }
        let holder = self.world.around(made.site)?;
        (holder.get(self.world.project).kind == DeclKind::Variable).then_some(holder)
    }

    /// Whether a base makes a class a model, a job or the like.
    fn is_loaded(&mut self, class: Symbol) -> bool {
        let world = self.world;
        let Some(family) = world.project[class.file].family() else {
            return false;
        };
        let bases = self.external_lineage(class);
        let mut rules = bases.iter().flat_map(|base| world.rules.at(family, base));
        rules.any(|rule| matches!(rule, Rule::EntryBase(..)))
    }

    /// The subject of a call with no receiver, which is made on the class around it.
    pub(super) fn implicit_subject(&self, call: Site<'g>) -> Option<Subject> {
        let class = self.world.class_around(self.world.around(call)?)?;
        let decl = class.get(self.world.project);
        Some(match &decl.subject {
            // What Ruby's `module Message::Attachment` does, it does to a message.
            Some(owner) if decl.kind == DeclKind::Interface => {
                Subject::Named(redact::clean(owner).into_owned())
            }
            _ => Subject::Declared(class),
        })
    }
}

fn written_name(site: Site) -> Option<Subject> {
    let node = site.node.get(Role::Callee).unwrap_or(site.node);
    let name = match node.kind() {
        Kind::Name => node.identifier(),
        _ => node.name()?,
    };
    let bare = name.trim_start_matches(['$', '@', '_']);
    Some(Subject::Named(redact::clean(bare).into_owned()))
}
