//! What the rules for copied code share.

use super::prelude::*;
use crate::findings::copies::Function;

/// The name of a function or, if it is a default export with none, that of its file.
pub(super) fn function_name<'g>(context: &Context<'g>, function: &Function) -> &'g str {
    match function.symbol.get(context.project()).name.as_str() {
        "default" => path::name(context.path(function.symbol.file)),
        name => name,
    }
}

/// Whether two files are in different packages, and so may be unable to share code.
pub(super) fn are_in_different_packages(context: &Context, a: FileId, b: FileId) -> bool {
    let packages = &context.graph.packages;
    packages.home_of(context.path(a)) != packages.home_of(context.path(b))
}

/// Whether two files have one name in folders that stand side by side and hold much the same files,
/// as the drivers behind one interface do.
pub(super) fn are_parallel(context: &Context, a: FileId, b: FileId) -> bool {
    let a = context.path(a);
    let b = context.path(b);
    let grandparent = |file| path::parent(path::parent(file));
    if path::name(a) != path::name(b) || grandparent(a) != grandparent(b) {
        return false;
    }
    let names_beside = |file: &str| -> Vec<&str> {
        let files = context.project().listing().files_under(path::parent(file));
        files.iter().map(|file| path::name(file)).collect()
    };
    let own = names_beside(a);
    let others = names_beside(b);
    let shared = own.iter().filter(|name| others.contains(name)).count();
    // Each driver may have some files of its own, so two thirds in common are enough.
    shared * 3 >= own.len() * 2
}
