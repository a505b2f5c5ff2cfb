//! Reads lock files into tables of versions, with the lines that hold them.

mod cargo;
mod contents;
mod flat;
mod npm;
mod python;
mod yarn;

use coderec_formats::Malformed;
use coderec_formats::data::Data;
use rustc_hash::FxHashMap;

pub use self::contents::LockContents;
use super::{Ecosystem, Package, Requirement};

/// A locked version, and the range of lines that covers the package's name and the version.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Locked {
    pub version: String,
    pub line: u32,
    pub end_line: u32,
}

impl Locked {
    fn between(name: &Data, version: &Data) -> Option<Self> {
        let line = name.line.min(version.line);
        let end_line = name.line.max(version.line);
        Some(Self {
            version: version.text()?.to_owned(),
            line,
            end_line,
        })
    }
}

/// The versions in a lock file. Each format chooses the form of its keys.
pub(super) type Table = FxHashMap<String, Vec<Locked>>;

/// All that is read from one lock file.
#[derive(Default)]
pub(super) struct Lock {
    pub versions: Table,
    pub contents: LockContents,
}

impl From<Table> for Lock {
    fn from(versions: Table) -> Self {
        Self {
            versions,
            contents: LockContents::default(),
        }
    }
}

/// A requirement whose version is being looked up in a lock file.
pub(super) struct Wanted<'a> {
    pub package: &'a Package,
    /// The package's folder, relative to that of the lock file.
    pub below: &'a str,
    pub requirement: &'a Requirement,
}

pub(super) struct Format {
    pub file: &'static str,
    pub ecosystem: Ecosystem,
    pub parse: fn(&str) -> Result<Lock, Malformed>,
    /// Returns the keys under which the version may be found, with the best first.
    pub keys: fn(&Table, &Wanted) -> Vec<String>,
}

/// The supported lock files. If a folder has several, the first that has the dependency counts.
pub(super) const FORMATS: [Format; 15] = [
    Format {
        file: "pnpm-lock.yaml",
        ecosystem: Ecosystem::Npm,
        parse: npm::pnpm,
        keys: npm::pnpm_keys,
    },
    Format {
        file: "yarn.lock",
        ecosystem: Ecosystem::Npm,
        parse: yarn::parse,
        keys: yarn::keys,
    },
    Format {
        file: "bun.lock",
        ecosystem: Ecosystem::Npm,
        parse: npm::bun,
        keys: npm::bun_keys,
    },
    Format {
        file: "npm-shrinkwrap.json",
        ecosystem: Ecosystem::Npm,
        parse: npm::npm,
        keys: npm::npm_keys,
    },
    Format {
        file: "package-lock.json",
        ecosystem: Ecosystem::Npm,
        parse: npm::npm,
        keys: npm::npm_keys,
    },
    Format {
        file: "uv.lock",
        ecosystem: Ecosystem::Python,
        parse: python::parse,
        keys: python::keys,
    },
    Format {
        file: "poetry.lock",
        ecosystem: Ecosystem::Python,
        parse: python::parse,
        keys: python::keys,
    },
    Format {
        file: "pdm.lock",
        ecosystem: Ecosystem::Python,
        parse: python::parse,
        keys: python::keys,
    },
    Format {
        file: "Pipfile.lock",
        ecosystem: Ecosystem::Python,
        parse: python::pipenv,
        keys: python::keys,
    },
    Format {
        file: "Cargo.lock",
        ecosystem: Ecosystem::Cargo,
        parse: cargo::parse,
        keys: cargo::keys,
    },
    Format {
        file: "Gemfile.lock",
        ecosystem: Ecosystem::Gem,
        parse: flat::bundler,
        keys: flat::keys,
    },
    Format {
        file: "composer.lock",
        ecosystem: Ecosystem::Composer,
        parse: flat::composer,
        keys: flat::keys,
    },
    Format {
        file: "mix.lock",
        ecosystem: Ecosystem::Hex,
        parse: flat::mix,
        keys: flat::keys,
    },
    Format {
        file: "gradle.lockfile",
        ecosystem: Ecosystem::Maven,
        parse: flat::gradle,
        keys: flat::keys,
    },
    Format {
        file: "packages.lock.json",
        ecosystem: Ecosystem::Nuget,
        parse: flat::nuget,
        keys: flat::keys,
    },
];
