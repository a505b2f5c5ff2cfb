//! What is wrong with a repository: in how it hangs together ([`findings`]), in what its code does
//! ([`hunt`]), in its documents ([`check`]), and in which of its files run ([`warnings`]).
//! [`flags`] are what a module's card points out for a second look.
//!
//! All of these are [`Rule`]s in one list, which give one kind of diagnostic. Each of the modules
//! above runs its share of the rules, and turns their diagnostics into the rows of its command.

pub mod check;
mod code;
mod diagnostic;
mod exemption;
pub mod findings;
pub mod flags;
pub mod hunt;
mod known;
mod rule;
mod runner;
pub mod warnings;

pub use rule::{Bug, Output, RULES, Rule};
