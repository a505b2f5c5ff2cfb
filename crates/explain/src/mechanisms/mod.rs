//! The ledger of mechanisms: whatever makes behaviour happen indirectly, what it guarantees, and
//! why it is there.
//!
//! Probes, shapes and the routes' guards give *places*. The places of one mechanism become a *row*.
//! Comments, commits and tests then give each row its purpose, and a target gives it a verdict.
//! Texts are plain, with names as code spans.

mod consumers;
mod decisions;
mod inventory;
mod kinds;
mod ledger;
mod places;
mod probes;
mod purpose;
mod rows;
mod run;
mod shapes;
mod sheet;
mod target;
mod wrappers;

pub use inventory::{Hint, HotFile, Inventory};
pub use ledger::{
    Basis, Category, Change, Confidence, Consumer, Coverage, Guarantee, Implied, Label, Ledger,
    Mechanism, Tag, Verdict,
};
pub use probes::{UnknownKind, check};
pub use run::{Options, Sources};
pub use target::{Target, TargetError};
