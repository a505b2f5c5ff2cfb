//! The keywords before the name of a declaration, in terms that all languages share.

use serde::{Deserialize, Serialize};

use crate::{Family, Node, Role};

bitflags::bitflags! {
    /// What a declaration says of itself in so many words. What holds by default is in
    /// [`Flags`](crate::Flags).
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Modifiers: u8 {
        const PRIVATE = 1;
        /// Public only within its own package, as with `pub(crate)`.
        const RESTRICTED = 1 << 1;
        /// It takes the place of a declaration elsewhere.
        const OVERRIDE = 1 << 2;
        const ABSTRACT = 1 << 3;
        /// An operator calls it.
        const OPERATOR = 1 << 4;
        /// Code in another language implements it or calls it.
        const FOREIGN = 1 << 5;
        /// Other files may declare more of it.
        const PARTIAL = 1 << 6;
        /// A type whose members are copied into others, as those of a PHP trait are.
        const MIXIN = 1 << 7;
    }
}

impl Modifiers {
    pub(super) fn of(declaration: Node, family: Family) -> Self {
        let keywords = family.spec().modifiers;
        let mut modifiers = Self::empty();
        if keywords.is_empty() {
            return modifiers;
        }
        let name = declaration
            .get(Role::Name)
            .or_else(|| declaration.get(Role::Target));
        let Some(name) = name else {
            return modifiers;
        };
        let length = name.span().start.saturating_sub(declaration.span().start);
        let header = declaration
            .text()
            .get(..length as usize)
            .unwrap_or_default();
        for word in header.split(|c: char| !c.is_alphanumeric() && c != '_') {
            if let Some((_, meaning)) = keywords.iter().find(|(keyword, _)| *keyword == word) {
                modifiers |= *meaning;
            }
        }
        modifiers
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dialect, Summary, lower};

    #[test]
    fn keywords_before_the_name_mean_the_same_in_every_language() {
        let none = Modifiers::empty();
        for (file, text, expected) in [
            (
                "a.ts",
                "class A extends B { override x() {} }",
                Modifiers::OVERRIDE,
            ),
            ("a.ts", "class A { private x() {} }", Modifiers::PRIVATE),
            ("a.ts", "class A { x(override: boolean) {} }", none),
            ("a.rs", "pub(crate) fn x() {}", Modifiers::RESTRICTED),
            ("a.rs", "pub(super) const x: u8 = 1;", Modifiers::RESTRICTED),
            ("a.rs", "pub fn x(y: crate::Y) {}", none),
            ("a.rs", "/// Only in tests.\npub fn x() {}", none),
            ("a.rs", "pub extern \"C\" fn x() {}", Modifiers::FOREIGN),
            ("A.java", "class A { native void x(); }", Modifiers::FOREIGN),
            ("a.kt", "class x(private val y: Int)\n", none),
            ("a.kt", "operator fun A.x() {}\n", Modifiers::OPERATOR),
            (
                "A.cs",
                "[Keep] public partial class x {}",
                Modifiers::PARTIAL,
            ),
            ("a.php", "<?php trait x {}", Modifiers::MIXIN),
        ] {
            let dialect = Dialect::of(file).unwrap();
            let summary = Summary::of(&lower(text, dialect).unwrap(), text, dialect.family());
            let decl = summary.decls.iter().find(|decl| decl.name == "x").unwrap();
            assert_eq!(decl.modifiers, expected, "{text}");
        }
    }
}
