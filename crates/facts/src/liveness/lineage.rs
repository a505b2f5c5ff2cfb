//! What a type inherits from, inside the repository and outside it.

use coderec_semantic::{Lookup, Resolution, Symbol, Target};
use coderec_syntax::Space;

use crate::Facts;

const MAX_ANCESTORS: usize = 64;

#[derive(Default)]
pub struct Lineage {
    /// The nearest first.
    pub own: Vec<Symbol>,
    /// As they are written. Those that call no method of a subtype by a name of their choice are
    /// left out.
    pub outside: Vec<String>,
}

impl Lineage {
    pub fn of(facts: &Facts, class: Symbol) -> Self {
        const INERT: [&str; 19] = [
            "self",
            "object",
            "Object",
            "ABC",
            "Generic",
            "Protocol",
            "NamedTuple",
            "TypedDict",
            "Enum",
            "Exception",
            "Error",
            "ValueError",
            "RuntimeError",
            "StandardError",
            "RuntimeException",
            "Serializable",
            "StrEnum",
            "IntEnum",
            "str",
        ];
        let project = facts.project();
        let mut lookup = Lookup::new(facts.graph);
        let mut lineage = Self {
            own: vec![class],
            outside: Vec::new(),
        };
        let mut done = 0;
        while let Some(next) = lineage
            .own
            .get(done)
            .copied()
            .filter(|_| done < MAX_ANCESTORS)
        {
            done += 1;
            let decl = next.get(project);
            for base in &decl.bases {
                let mut names = base.split('.').filter(|it| !it.is_empty());
                let first = lookup.name(
                    next.file,
                    decl.parent,
                    decl.line,
                    names.next().unwrap_or_default(),
                    Space::Type,
                );
                let found = names.fold(first, |found, name| match found {
                    Resolution::Own(target) => lookup.member(next.file, target, name, Space::Type),
                    other => other,
                });
                match found {
                    Resolution::Own(Target::Decl(it))
                        if it != next && lineage.own.contains(&it) => {}
                    Resolution::Own(Target::Decl(it))
                        if it != next
                            && it.get(project).kind != coderec_syntax::DeclKind::Variable =>
                    {
                        lineage.own.push(it)
                    }
                    _ if INERT.contains(&base.rsplit('.').next().unwrap_or_default()) => {}
                    _ => lineage.outside.push(base.to_string()),
                }
            }
        }
        lineage.own.remove(0);
        lineage
    }
}
