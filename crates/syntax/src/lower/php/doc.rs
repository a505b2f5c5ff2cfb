//! Reads the types that a PHPDoc comment gives to the declaration after it.

use crate::lower::builder::Lower;
use crate::lower::front::Front;
use crate::lower::sitter::Syntax;
use crate::{Flags, Kind, Role, Span, Tag};

/// The start of a comment is looked for no further back than this.
const MAX_COMMENT: usize = 4000;

/// Finds the type after `tag` in the comment directly before `node`. If the tag names a variable,
/// that must be `variable`.
fn documented_type(f: &Front, node: Syntax, tag: &str, variable: &str) -> Option<Span> {
    let before = f.text[..node.span().start as usize]
        .trim_end()
        .strip_suffix("*/")?;
    let from = before.floor_char_boundary(before.len().saturating_sub(MAX_COMMENT));
    let start = from + before[from..].rfind("/**")?;
    before[start..].match_indices(tag).find_map(|(at, _)| {
        let rest = before[start + at + tag.len()..].trim_start_matches(' ');
        let mut words = rest.lines().next()?.split_whitespace();
        let written = words.next()?;
        let named = words.next().filter(|word| word.starts_with('$'));
        let begin = (before.len() - rest.len()) as u32;
        (named == Some(variable) || named.is_none() && tag != "@param")
            .then(|| Span::new(begin, begin + written.len() as u32))
    })
}

/// Adds the declared type `own` or, if that is missing or vague, the type in the comment before
/// `holder`.
pub(super) fn typed<'c>(
    f: &mut Front<'c>,
    own: Option<Syntax<'c>>,
    holder: Syntax<'c>,
    tag: &str,
    variable: &str,
) {
    let is_vague =
        own.is_none_or(|of| ["array", "iterable", "mixed", "Collection"].contains(&f.text_of(of)));
    match documented_type(f, holder, tag, variable).filter(|span| {
        is_vague
            && f.text_of(*span)
                .contains(|c: char| c.is_uppercase() || c == '$')
    }) {
        Some(span) => {
            f.role(Role::Type, |f| {
                f.tagged(Kind::Type, Tag::Union, span, |f| {
                    f.flag(Flags::TYPE_ONLY);
                    options(f, span);
                });
            });
            f.all(Role::TypeArg, own);
        }
        None => f.all(Role::Type, own),
    }
}

/// Lowers a documented type such as `A|?B` or `A[]`. A generic `Name<A>` is taken for a collection
/// of `A`.
fn options(f: &mut Front, span: Span) {
    let mut start = span.start;
    for option in f.text_of(span).split('|') {
        let part = |from: usize, to: usize| Span::new(start + from as u32, start + to as u32);
        let item = match (
            option.strip_suffix("[]"),
            if option.ends_with('>') {
                option.find('<')
            } else {
                None
            },
        ) {
            (Some(item), _) => Some(part(0, item.len())),
            (_, Some(open)) if !option.contains("Builder") => {
                Some(part(open + 1, option.len() - 1))
            }
            _ => None,
        };
        let name = part(
            usize::from(option.starts_with('?')),
            option.find('<').unwrap_or(option.len()),
        );
        match (item, f.text_of(name)) {
            (Some(item), _) => f.tagged(Kind::Type, Tag::Array, item, |f| f.path(item)),
            (_, "$this" | "static" | "self") => f.leaf(Kind::This, name),
            (_, plain) if plain.contains(char::is_uppercase) => f.path(name),
            _ => {}
        }
        start += option.len() as u32 + 1;
    }
}
