//! The ledger of mechanisms: whatever makes behaviour happen indirectly, what it guarantees, and
//! why it is there.
//!
//! The packs' probes, shapes and the routes' guards give *places*. The places of one mechanism become a *row*.
//! Comments, commits and tests then give each row its purpose, and a target gives it a verdict.
//! Texts are plain, with names as code spans.

mod comments;
mod consumers;
mod decisions;
mod definitions;
mod effects;
mod file;
mod filters;
mod grouping;
mod inventory;
mod kinds;
mod ledger;
mod places;
mod probes;
mod purpose;
mod rows;
mod run;
mod selection;
mod shapes;
mod target;
mod writer;

pub use inventory::{Hint, HotFile, Inventory};
pub use ledger::{
    Basis, Category, Change, Confidence, Consumer, Coverage, Guarantee, Implied, Label, Ledger,
    Mechanism, Tag, Verdict,
};
pub use probes::{UnknownKind, check};
pub use run::{Options, Sources};
pub use target::{Target, TargetError};
