//! Whether a path that is written somewhere is in the tree, and if it is not, what may explain that.

use super::prelude::*;

/// The part of a path or a glob that is fixed.
pub(super) fn fixed(written: &str) -> &str {
    written.find(['*', '{', '?']).map_or(written, |at| path::parent(&written[..=at])).trim_end_matches('/')
}

pub(super) fn exists(context: &Context, target: &str) -> bool {
    let listing = context.project().listing();
    let is_module = || {
        ["js", "ts", "mjs", "cjs", "tsx", "jsx", "json", "rb", "py", "md", "mdx", "html"]
            .iter()
            .any(|it| listing.has_file(&format!("{target}.{it}")))
    };
    let is_source = || {
        target
            .strip_suffix(".js")
            .is_some_and(|stem| ["ts", "tsx"].iter().any(|it| listing.has_file(&format!("{stem}.{it}"))))
    };
    target.is_empty()
        || listing.has_file(target)
        || listing.has_folder(target)
        || is_module()
        || is_source()
        || listing.hidden().iter().any(|it| path::is_within(it, target))
        || listing
            .links()
            .keys()
            .chain(listing.left_out().iter().map(|it| &it.path))
            .any(|it| path::is_within(target, it) || path::is_within(it, target))
}

/// Whether `target` is not in the tree, and neither a build nor an install would put it there.
pub(super) fn is_absent(context: &Context, target: &str) -> bool {
    let is_output =
        pattern!(r"(^|/)(dist|build|out|target|node_modules|vendor|coverage|tmp|logs?|generated|\.[a-z]+)(/|$)")
            .is_match(target.trim_start_matches(".github"));
    !exists(context, target)
        && !is_output
        && !context.ignored.is_ignored(target, true)
        && !context.ignored.is_ignored(target, false)
        && !context.ignored.is_ignored(&format!("{target}/x"), false)
}

/// A sentence on the commit that took `target` away.
pub(super) fn departure(context: &Context, target: &str) -> Option<String> {
    let (by, now) = context.log.departure(target)?;
    Some(match now.filter(|it| context.project().id(it).is_some()) {
        Some(now) => format!("It was moved in {}, and is now {}.", commit(by), code(now)),
        None => format!("It was removed in {}.", commit(by)),
    })
}
