//! What a pack can tell the rules about a library's names.

use serde::Deserialize;

/// What a function, a method or a value of a library is to the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KnownKind {
    /// It gives a value and changes nothing.
    Pure,
    /// It checks data against a schema.
    Validator,
    /// It makes markup safe to emit.
    Sanitizer,
    /// It signs, hashes or encrypts with a key.
    Crypto,
    /// It is a client of a cache of keys and values.
    Cache,
    /// It lists or looks up the constants of a class by name.
    ConstantLookup,
    /// It declares a field of a model that a database stores.
    ModelField,
    /// It limits the length of a text, as a call, an annotation or a named argument.
    LengthLimit,
}
