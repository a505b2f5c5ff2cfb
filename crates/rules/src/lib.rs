//! What is wrong with a repository: in how it hangs together ([`findings`]), in what its code does
//! ([`hunt`]), and in its documents ([`check`]).

pub mod check;
pub mod findings;
pub mod hunt;
pub mod warnings;
