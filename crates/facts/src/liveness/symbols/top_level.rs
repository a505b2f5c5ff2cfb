//! Functions, types and variables at the top of a file, in a language that lists no exports.

use coderec_semantic::Symbol;
use coderec_source::path;
use coderec_syntax::{CompilationUnit, Decl, DeclKind, Family, Flags, Kind, Modifiers, Role};

use super::{Idle, Search};
use crate::liveness::Lineage;
use crate::liveness::conventions::Conventions;
use crate::liveness::lookups::callee_name;
use crate::liveness::names::is_namesake;

impl Search<'_> {
    pub(super) fn top_level(&self, symbol: Symbol) -> Option<Idle> {
        let decl = symbol.get(self.facts.project());
        let is_value = matches!(
            decl.kind,
            DeclKind::Function | DeclKind::Variable | DeclKind::Field
        );
        // Whatever loads a single file or package can ask it for any name.
        let is_loaded_alone = matches!(
            self.language.unit,
            CompilationUnit::File | CompilationUnit::Folder
        );
        let is_exposed = (is_loaded_alone && self.is_file_exposed())
            || self.liveness.exposed_symbols.contains(&symbol);
        if !(is_value || decl.kind.is_type())
            || is_exposed
            || Conventions::of(self.facts, symbol.file).lists(|rules| &rules.globals, &decl.name)
            || self.is_offered(decl)
            || self.is_used_in_own_file(decl)
        {
            return None;
        }
        let uses = self.uses(symbol, |mention| {
            !self.language.resolves_exactly && !is_namesake(self.facts, mention, symbol)
        });
        let idle = uses.into_idle(symbol, &decl.name, None)?;
        let is_needed = match decl.kind {
            DeclKind::Variable => self.may_have_effect(decl),
            kind => kind.is_type() && self.may_be_discovered(symbol),
        };
        (!is_needed).then_some(idle)
    }

    /// Whether it could change the program to delete a variable that nothing reads.
    fn may_have_effect(&self, decl: &Decl) -> bool {
        if self.language.family == Family::Go {
            // A constant may hold a place in a sequence, and a call runs when the package loads.
            let text = decl.span.of(self.unit.body.text());
            return !text.contains('=') || text.contains("iota") || text.contains('(');
        }
        // A call may register its result, unless the name says that it is a constant.
        if !self.language.is_dynamic || !decl.name.contains(char::is_lowercase) {
            return false;
        }
        let binding = self.unit.body.node(decl.node);
        let variable = self
            .unit
            .body
            .root()
            .path_to(binding.span())
            .filter(|node| node.kind() == Kind::Var)
            .last();
        let Some(value) = variable.and_then(|variable| variable.get(Role::Value)) else {
            return false;
        };
        let conventions = Conventions::of(self.facts, self.unit.id);
        let is_inert = callee_name(value)
            .is_some_and(|name| conventions.matches(|rules| &rules.inert_calls, name));
        !is_inert && value.walk().any(|node| node.kind() == Kind::Call)
    }

    /// Whether a base, a scan or a use of one of its members may keep a type that nothing names.
    fn may_be_discovered(&self, class: Symbol) -> bool {
        let decl = class.get(self.facts.project());
        let lineage = Lineage::of(self.facts, class);
        if self.language.is_nominal {
            // A static member may be imported, or extend another type.
            let mut members = self.summary.members(class.decl);
            let has_static_member = members.any(|(_, member)| member.flags.contains(Flags::STATIC));
            // The type that its file is named after is judged with that file.
            if has_static_member
                || !lineage.own.is_empty()
                || decl.modifiers.contains(Modifiers::PARTIAL)
                || decl.name == path::stem(&self.unit.path)
            {
                return true;
            }
        }
        if !self.language.is_dynamic {
            return !lineage.outside.is_empty();
        }
        let conventions = Conventions::of(self.facts, class.file);
        let has_registry = |base: &Symbol| {
            let mut words = conventions.list(|rules| &rules.subclass_registries);
            words.any(|word| self.words.has(word, base.file))
        };
        lineage.own.iter().any(has_registry)
            || lineage
                .outside
                .iter()
                .any(|base| conventions.matches(|rules| &rules.registering_bases, base))
    }
}
