//! What coderec knows of frameworks and libraries, as data, and the `coderec.toml` that adds to it.
//!
//! This crate only reads and checks packs. `docs/packs.md` describes their format.

mod access;
mod apis;
mod commands;
mod config;
mod conventions;
mod coverage;
mod discovery;
mod endpoints;
mod faults;
mod format;
mod known;
mod language;
mod liveness;
mod names;
mod pages;
mod path_policy;
mod patterns;
mod policy;
mod probe;
mod protocol;
mod routing;
mod rpc;
mod selector;
mod stacks;
mod suppression;
mod symbols;
mod views;

pub use access::{AccessRules, GuardKind, KnownGuard};
pub use apis::{
    ApiServer, Blocks, Contracts, FieldRule, Graphql, Procedures, RootType, SchemaCall,
};
pub use commands::{
    Dashes, DocumentConventions, FlagDeclaration, FlagParser, Form, Runs, TaskFile, Tool,
};
pub use config::{CONFIG_FILE, Config, ConfigError, nearest, parse_toml};
pub use conventions::{Conventions, PackageConventions, Wildcards};
pub use coverage::{Acceptance, Catalog, Library, LibraryGroup, RouteFile, Surface, catalog};
pub use discovery::{ClassRouter, Prefix};
pub use endpoints::{Admission, Case, DefaultName, EndpointRule, EndpointSet, Upgrade};
pub use format::{
    AutoImport, Entry, EntryKind, Env, Link, LinkKind, Mark, MarkKind, Operation, Pack, Settings,
    Store, StoreKind,
};
pub use known::KnownKind;
pub use language::Language;
pub use liveness::{Dispatcher, LivenessRules, ModuleShape};
pub use names::Names;
pub use pages::PageRouter;
pub use path_policy::{
    Choice, Covers, PathPolicy, PathSyntax, Place, PolicyAnnotation, PolicyCall, PolicyClass,
    PolicyDefault, PolicySettings, XmlElement,
};
pub use patterns::{Globs, LazyRegex, Pattern};
pub use policy::{Commands, Exemption, Level, OwnRule, Policy, Thresholds};
pub use probe::{Extent, Implied, Options, Per, Probe};
pub use protocol::Protocol;
pub use routing::{Action, Applies, Dialect, FileRoute, Join, Router, Step, View};
pub use rpc::{CallKind, InterceptorRule, RpcRules, ServiceNames, ServiceRule};
pub use selector::{Pick, Selector};
pub use stacks::{RouteSet, Stack, StackRules};
pub use suppression::Suppression;
pub use symbols::{CallbackRule, ClosureRule, ImportTag, TagRule};
pub use views::{Exclusion, ViewPolicy};

macro_rules! built_in {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/built_in/", $name, ".toml")))),*]
    };
}

/// The name and the text of each file in `built_in`. `build.rs` lists them.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

/// The packs that ship in the binary.
pub fn built_in() -> Vec<Pack> {
    let parse = |(name, text): &(&str, &str)| {
        Pack::parse(name, text).unwrap_or_else(|error| panic!("{error}"))
    };
    patterns::reading_built_in(|| BUILT_IN.iter().map(parse).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_is_a_valid_pack_of_its_own_name_and_ships() {
        let names: Vec<String> = built_in()
            .into_iter()
            .map(|pack| pack.name + ".toml")
            .collect();
        let files = std::fs::read_dir("src/built_in").unwrap();
        let mut files: Vec<String> = files
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        files.sort_by_key(|file| file.trim_end_matches(".toml").to_owned());
        assert_eq!(names, files);
    }
}
