//! What a reader needs of a repository and of each module, drawn from the graph and the wiring and
//! quoted from the source.

mod behaviour;
mod card;
mod channels;
mod contracts;
mod conventions;
mod entries;
mod folders;
mod models;
mod module_type;
mod notes;
mod purpose;
mod reading;
mod readme;
mod schemas;
mod stack;
#[cfg(test)]
mod tests;
mod tokens;
mod write_path;

use coderec_facts::Facts;
use coderec_semantic::{ModuleId, Quote};

pub use self::behaviour::{Behaviour, BehaviourKind};
pub use self::card::Card;
pub use self::channels::{Channel, ChannelKind};
pub use self::contracts::{Contract, TypeContract};
pub use self::conventions::Convention;
pub use self::entries::EntryPoint;
pub use self::folders::Folder;
pub use self::module_type::ModuleType;
pub use self::notes::{Evidence, Note, NoteKind};
pub use self::purpose::Purpose;
pub use self::reading::{Reading, Reason};
pub use self::stack::LanguageSize;
pub use self::tokens::Token;
pub use self::write_path::{Step, StepKind};

#[derive(Debug)]
pub struct Outline {
    /// What the repository says it is.
    pub purpose: Option<Quote>,
    /// The largest first.
    pub languages: Vec<LanguageSize>,
    /// Positions among the dependencies: the web frameworks, then those that most of the product's
    /// files import.
    pub stack: Vec<usize>,
    pub entries: Vec<EntryPoint>,
    pub reading: Vec<Reading>,
    /// From a request to the write that matters most. It is empty if none is found.
    pub write_path: Vec<Step>,
    pub channels: Vec<Channel>,
    pub conventions: Vec<Convention>,
    pub folders: Vec<Folder>,
    /// One for each module, in their order.
    cards: Vec<Card>,
}

impl Outline {
    pub fn of(facts: Facts) -> Self {
        let graph = facts.graph;
        let entries = entries::find(graph);
        let write_path = write_path::find(facts);
        let write = write_path
            .iter()
            .find(|step| step.kind == StepKind::Write)
            .map(|step| &step.anchor);
        let ranks = reading::Ranks::of(facts, &entries, write);
        Self {
            purpose: purpose::of_repository(graph),
            languages: stack::languages(graph),
            stack: stack::stack(graph),
            reading: ranks.of_repository(),
            cards: card::all(facts, &ranks, &entries),
            channels: channels::find(facts),
            conventions: conventions::find(graph),
            folders: folders::find(facts),
            entries,
            write_path,
        }
    }

    pub fn card(&self, module: ModuleId) -> &Card {
        &self.cards[module.index()]
    }
}
