//! Finds the folders that are copies of other projects.

use coderec_source::{Tree, path, pattern};
use rustc_hash::FxHashSet;

use super::role::{is_test_folder, telling_folders};

/// Folders whose name says that all below them is someone else's.
const VENDOR_FOLDERS: [&str; 6] = [
    "vendor",
    "third_party",
    "third-party",
    "thirdparty",
    "3rdparty",
    "node_modules",
];

/// Folders that hold copies in some projects, and code of their own in others.
const DEPENDENCY_FOLDERS: [&str; 6] = [
    "deps",
    "dependencies",
    "ext",
    "extern",
    "external",
    "externals",
];

/// The copies that are known by their licences.
#[derive(Default)]
pub(super) struct Vendored<'t> {
    folders: FxHashSet<&'t str>,
}

/// Whether a file is a licence, by its name.
pub fn is_licence(file: &str) -> bool {
    pattern!(r"(?-u)^[\w-]*(LICEN[CS]E|COPYING|COPYRIGHT)[\w.-]*$").is_match(path::name(file))
}

impl<'t> Vendored<'t> {
    /// A folder such as `deps` holds copies if at least half of the folders in it have a licence
    /// that is not the project's own. The others are then copies too, since a small library has its
    /// licence in its source.
    pub fn find(tree: &'t dyn Tree) -> Self {
        let files = tree.listing().files();
        let is_holder = |dir: &&str| DEPENDENCY_FOLDERS.contains(&path::name(dir));
        let holders: FxHashSet<&str> = files
            .iter()
            .flat_map(|file| path::ancestors(file).skip(1))
            .filter(is_holder)
            .collect();

        // A folder with a version in its name and a licence in it is an unpacked release.
        let licensed = files
            .iter()
            .filter(|file| is_licence(file))
            .map(|file| path::parent(file));
        let mut folders: FxHashSet<&str> = licensed
            .filter(|dir| has_version(path::name(dir)))
            .collect();
        for holder in holders {
            folders.extend(copies_in(tree, holder));
        }
        Self { folders }
    }

    /// A copy that the tests keep for themselves belongs to the tests.
    pub fn has(&self, file: &str) -> bool {
        let first = telling_folders(file)
            .find(|name| VENDOR_FOLDERS.contains(name) || is_test_folder(name));
        if first.is_some_and(|name| VENDOR_FOLDERS.contains(&name)) {
            return true;
        }
        let is_product = |dir: &str| !dir.split('/').any(is_test_folder);
        path::ancestors(file).any(|dir| self.folders.contains(dir) && is_product(dir))
            || first.is_none() && is_library_of_pages(file)
    }
}

/// The folders directly in `holder` that are copies.
fn copies_in<'t>(tree: &'t dyn Tree, holder: &str) -> FxHashSet<&'t str> {
    let own_licences: Vec<String> = tree
        .listing()
        .files()
        .iter()
        .filter(|file| path::is_within(holder, path::parent(file)) && is_licence(file))
        .filter_map(|file| tree.read_text(file).ok())
        .collect();
    let mut children = FxHashSet::default();
    let mut licensed = FxHashSet::default();
    for file in tree.listing().files_under(holder) {
        let Some(child) = path::ancestors(file)
            .skip(1)
            .find(|dir| path::parent(dir) == holder)
        else {
            continue;
        };
        children.insert(child);
        if path::parent(file) == child
            && is_licence(file)
            && tree
                .read_text(file)
                .is_ok_and(|text| !own_licences.contains(&text))
        {
            licensed.insert(child);
        }
    }
    if 2 * licensed.len() >= children.len() {
        children
    } else {
        licensed
    }
}

/// Whether a name has the version of a release in it, as `lua-5.1.4` does.
fn has_version(name: &str) -> bool {
    pattern!(r"[a-z][-_.]v?[0-9]+\.[0-9]+\.[0-9]+").is_match(name)
}

/// Whether `file` is a script that has a version in its name, or that lies where pages keep the
/// libraries that they load.
fn is_library_of_pages(file: &str) -> bool {
    if path::extension(file) != "js" {
        return false;
    }
    let mut served = file
        .split('/')
        .skip_while(|name| !["static", "public", "assets", "wwwroot"].contains(name));
    has_version(path::name(file))
        || served
            .any(|name| ["lib", "libs", "plugins", "vendors"].contains(&name) || has_version(name))
}

#[cfg(test)]
mod tests {
    use coderec_source::MemoryTree;

    use super::*;

    #[test]
    fn a_folder_of_dependencies_holds_copies_only_if_their_licences_say_so() {
        let tree = MemoryTree::new([
            ("LICENSE", "Ours"),
            ("deps/Makefile", ""),
            ("deps/ring/LICENSE", "Theirs"),
            ("deps/ring/ring.c", ""),
            ("deps/line/line.c", ""),
            ("ext/json/LICENSE", "Ours"),
            ("ext/json/json.c", ""),
            ("app/ee/LICENSE", "For paying customers"),
            ("app/ee/sso.c", ""),
        ]);
        let vendored = Vendored::find(&tree);
        let files: Vec<&String> = tree
            .listing()
            .files()
            .iter()
            .filter(|file| vendored.has(file))
            .collect();
        assert_eq!(
            files,
            ["deps/line/line.c", "deps/ring/LICENSE", "deps/ring/ring.c"]
        );
    }
}
