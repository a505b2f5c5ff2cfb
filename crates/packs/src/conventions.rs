//! What frameworks, tools and platforms use without the repository's code saying so. The rules of
//! `findings` consult this before they call something unused, missing or undocumented.

use std::collections::BTreeMap;

use coderec_syntax::Ecosystem;
use serde::Deserialize;

use crate::Names;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Conventions {
    pub packages: BTreeMap<Ecosystem, PackageConventions>,
    /// Environment variables, in capitals, that belong to a platform or a library. They need
    /// neither a read nor documentation.
    pub variables: Wildcards,
    /// Environment variables that the framework reads on the application's behalf. They need no
    /// read, but the application still documents them.
    pub settings: Wildcards,
    /// Identifiers which show that a library fills fields from the variables of the same names.
    pub variable_binders: Vec<String>,
    /// Translation keys that a library defines and looks up itself, with all keys below them.
    pub translation_keys: Wildcards,
    /// The file names of catalogs that override a library's.
    pub translation_files: Wildcards,
    /// The names of folders whose templates a library renders.
    pub template_folders: Wildcards,
    /// The file names of templates that a library finds without their names being written.
    pub template_files: Wildcards,
    /// Text with which a template or a component emits a value without escaping it.
    pub unescaped: Vec<String>,
    /// Expressions that give the body of a request, as they are written but without parentheses.
    pub request_bodies: Wildcards,
    /// Constants that a library reads from the classes that declare them.
    pub constants: Wildcards,
    /// Base classes that read no other constants of their subclasses.
    pub bases_without_constants: Wildcards,
}

/// What is known of the packages of one ecosystem.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct PackageConventions {
    /// Packages that a tool, a runtime or another package loads on its own.
    pub implicit: Wildcards,
    /// Packages that a framework hands on, so that code may import them without asking for them.
    pub bundled: Wildcards,
    /// For a package whose name does not say so, the words by which code uses it.
    pub used_as: BTreeMap<String, Vec<String>>,
}

/// Names in which `{a,b}` is either and `*` is any text.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Wildcards(Names);

impl Wildcards {
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| matches(pattern, name))
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name
        .strip_prefix(start)
        .and_then(|tail| tail.strip_suffix(end));
    let Some(mut unmatched) = between else {
        return false;
    };
    for part in middle.split('*') {
        match unmatched.split_once(part) {
            Some((_, after)) => unmatched = after,
            None => return false,
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_star_is_any_text() {
        assert!(matches("@types/*", "@types/node"));
        assert!(matches("*eslint*", "eslint"));
        assert!(matches("@nuxt*/*", "@nuxtjs/i18n"));
        assert!(!matches("@nuxt*/*", "@nuxtjs"));
        assert!(!matches("ab*ba", "aba"));
        assert!(!matches("vue", "vuex"));
    }
}
