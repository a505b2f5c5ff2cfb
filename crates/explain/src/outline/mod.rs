//! What a reader needs of a repository and of each module, drawn from the graph and the wiring and
//! quoted from the source.

mod behaviour;
mod card;
mod channels;
mod contracts;
mod conventions;
mod entries;
mod folders;
mod markup;
mod notes;
mod purpose;
mod reading;
mod schemas;
mod stack;
#[cfg(test)]
mod tests;
mod tokens;
mod write_path;

use coderec_graph::{Calls, FileId, Graph, ModuleId, Modules, Quote, run_of};
use coderec_wiring::{Mark, Registered, Units, Wiring};

pub use self::behaviour::{Behaviour, BehaviourKind};
pub use self::card::{Card, ModuleType};
pub use self::channels::{Channel, ChannelKind};
pub use self::contracts::{Contract, TypeContract};
pub use self::conventions::Convention;
pub use self::entries::EntryPoint;
pub use self::folders::Folder;
pub use self::notes::{Evidence, Note, NoteKind};
pub use self::purpose::{Purpose, summary_of};
pub use self::reading::{Reading, Reason};
pub use self::stack::LanguageSize;
pub use self::tokens::Token;
pub use self::write_path::{Step, StepKind};

/// The analyses that an outline is drawn from.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub graph: &'a Graph,
    pub calls: &'a Calls,
    pub wiring: &'a Wiring,
    pub modules: &'a Modules,
    pub units: &'a Units,
}

impl<'a> Inputs<'a> {
    fn marks(self, file: FileId) -> &'a [Mark] {
        run_of(&self.wiring.marks, file, |it| it.file)
    }

    fn registered(self, file: FileId) -> &'a [Registered] {
        run_of(&self.wiring.registered, file, |it| it.file)
    }

    /// The module of a source file, or the one around any other.
    fn module_of(self, file: FileId) -> Option<ModuleId> {
        self.modules
            .of(file)
            .or_else(|| self.modules.around(&self.graph.project[file].path))
    }
}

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
    /// By module.
    cards: Vec<Card>,
}

impl Outline {
    pub fn of(inputs: Inputs) -> Self {
        let graph = inputs.graph;
        let entries = entries::find(graph);
        let write_path = write_path::find(inputs);
        let write = write_path
            .iter()
            .find(|it| it.kind == StepKind::Write)
            .map(|it| &it.anchor);
        let ranks = reading::Ranks::of(inputs, &entries, write);
        Self {
            purpose: purpose::of_repository(graph),
            languages: stack::languages(graph),
            stack: stack::stack(graph),
            reading: ranks.of_repository(),
            cards: card::all(inputs, &ranks, &entries),
            channels: channels::find(inputs),
            conventions: conventions::find(graph),
            folders: folders::find(inputs),
            entries,
            write_path,
        }
    }

    pub fn card(&self, module: ModuleId) -> &Card {
        &self.cards[module.index()]
    }
}
