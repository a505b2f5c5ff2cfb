//! What a lock file says of all its packages, including those that no manifest asks for.

use coderec_formats::data::Data;
use rustc_hash::{FxHashMap, FxHashSet};

/// The fields of an npm package that name what it uses if something else installs it.
pub(super) const PEER_FIELDS: [&str; 3] = [
    "peerDependencies",
    "peerDependenciesMeta",
    "optionalDependencies",
];

/// Packages are named as [`Ecosystem::key`](crate::Ecosystem::key) gives them. Only the lock files
/// of npm's ecosystem, Python, Cargo and Bundler are listed, each as far as its format says.
#[derive(Debug, Default)]
pub struct LockContents {
    pub(super) lines: FxHashMap<String, u32>,
    pub(super) peers: FxHashSet<String>,
    pub(super) programs: FxHashSet<String>,
    pub(super) needed: FxHashSet<String>,
    pub(super) records_peers: bool,
}

impl LockContents {
    /// The line of the first entry for `package`, if it is installed where any code can import it.
    /// This is known for npm and Python.
    pub fn line_of(&self, package: &str) -> Option<u32> {
        self.lines.get(package).copied()
    }

    /// Whether some npm package has `package` as a peer or as an optional dependency.
    pub fn is_peer(&self, package: &str) -> bool {
        self.peers.contains(package)
    }

    /// Whether the file has any peer at all. Some formats never record them.
    pub fn records_peers(&self) -> bool {
        self.records_peers
    }

    /// Whether the npm package `package` installs a program.
    pub fn has_program(&self, package: &str) -> bool {
        self.programs.contains(package)
    }

    /// Whether `package` would be installed without the entry in a manifest that asks for it. This
    /// is known for Python, Cargo and Bundler.
    pub fn is_needed_by_another(&self, package: &str) -> bool {
        self.needed.contains(package)
    }

    pub(super) fn add_installed(&mut self, package: &str, line: u32) {
        self.lines.entry(package.to_owned()).or_insert(line);
    }

    /// Records the peers and the programs in `fields`, which describe the npm package `package`.
    pub(super) fn add_npm_fields(&mut self, package: &str, fields: &Data) {
        for (field, value) in fields.entries() {
            if PEER_FIELDS.contains(&field) {
                self.records_peers |= field.starts_with("peer");
                let peers = value.entries().map(|(peer, _)| peer.to_owned());
                self.peers.extend(peers);
            } else if matches!(field, "bin" | "hasBin") {
                self.programs.insert(package.to_owned());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::FORMATS;
    use super::LockContents;

    fn contents(file: &str, text: &str) -> LockContents {
        let format = FORMATS.iter().find(|format| format.file == file).unwrap();
        (format.parse)(text).unwrap().contents
    }

    #[test]
    fn every_npm_lock_gives_peers_programs_and_lines() {
        let npm = r#"{"packages": {
            "node_modules/@a/tool": {"bin": {"tool": "x.js"}, "peerDependencies": {"host": "1"}},
            "node_modules/@a/tool/node_modules/host": {}}}"#;
        let bun = r#"{"packages": {
            "@a/tool": ["@a/tool@1.0.0", "", {"bin": "x.js", "peerDependencies": {"host": "1"}}],
            "@a/tool/host": ["host@1.0.0"]}}"#;
        let pnpm = |key: &str| {
            format!("packages:\n  {key}:\n    hasBin: true\n    peerDependencies:\n      host: '1'")
        };
        let yarn = "\n\"@a/tool@npm:^1\":\n  version: 1.0.0\n  peerDependencies:\n    host: ^1\n  \
                    bin:\n    tool: x.js";
        for (file, text) in [
            ("package-lock.json", npm),
            ("bun.lock", bun),
            ("pnpm-lock.yaml", &pnpm("'@a/tool@1.0.0'")),
            ("pnpm-lock.yaml", &pnpm("/@a/tool@1.0.0(host@1.0.0)")),
            ("pnpm-lock.yaml", &pnpm("/@a/tool/1.0.0_host@1.0.0")),
            ("yarn.lock", yarn),
        ] {
            let lock = contents(file, text);
            assert_eq!(lock.line_of("@a/tool"), Some(2), "{text}");
            assert_eq!(lock.line_of("host"), None, "{text}");
            assert!(lock.records_peers() && lock.is_peer("host"), "{text}");
            assert!(lock.has_program("@a/tool"), "{text}");
            assert!(!lock.is_peer("tool") && !lock.has_program("host"), "{text}");
        }
    }

    #[test]
    fn what_only_the_project_asks_for_is_needed_by_no_other() {
        let uv = r#"
            [[package]]
            name = "app"
            source = { editable = "." }
            dependencies = [{ name = "mast" }, { name = "rope" }]
            [[package]]
            name = "mast"
            dependencies = [{ name = "rope" }]"#;
        let poetry = "[[package]]\nname = 'mast'\n[package.dependencies]\nRope = '*'";
        let pdm = "[[package]]\nname = 'mast'\ndependencies = ['rope>=1']";
        let cargo = r#"
            [[package]]
            name = "app"
            dependencies = ["mast", "rope"]
            [[package]]
            name = "mast"
            source = "registry"
            dependencies = ["rope 1.0.0"]"#;
        let bundler = "GEM\n  specs:\n    mast (1.0)\n      rope (>= 1)\nDEPENDENCIES\n  mast\n";
        for (file, text) in [
            ("uv.lock", uv),
            ("poetry.lock", poetry),
            ("pdm.lock", pdm),
            ("Cargo.lock", cargo),
            ("Gemfile.lock", bundler),
        ] {
            let lock = contents(file, text);
            assert!(lock.is_needed_by_another("rope"), "{file}");
            assert!(!lock.is_needed_by_another("mast"), "{file}");
        }
    }
}
