//! The tasks that ask for a few sentences: what some code is for, what it assumes, and what can be
//! said for it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::models::{Citation, Models, Passage, Statement, Task};

/// The prompt asks for no more than this, but a model may give more.
const MAX_ASSUMPTIONS: usize = 3;

#[derive(Deserialize, JsonSchema)]
struct Sentence {
    citation: Citation,
    /// One sentence. Empty if the code shown does not tell.
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct Described {
    purpose: Sentence,
    assumptions: Vec<Sentence>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Description {
    pub purpose: Option<Statement>,
    pub assumptions: Vec<Statement>,
}

/// What a task is about.
pub struct Subject {
    pub name: String,
    /// What is known of it already.
    pub facts: String,
    pub passages: Vec<Passage>,
}

/// One task for each subject, all for the first model.
fn tasks(verb: &str, instructions: &str, subjects: Vec<Subject>) -> Vec<(usize, Task)> {
    let task = |subject: Subject| Task {
        label: format!("{verb} {}", subject.name),
        instructions: instructions.to_owned(),
        context: subject.facts,
        passages: subject.passages,
    };
    subjects
        .into_iter()
        .map(|subject| (0, task(subject)))
        .collect()
}

impl Models {
    /// The purpose and the assumptions of each module or file. It spends at most `share` of what is
    /// left.
    pub fn describe(&self, subjects: Vec<Subject>, share: f64) -> Vec<Option<Description>> {
        const INSTRUCTIONS: &str = "You brief an engineer who is new to this code. Say in one sentence what it is for, in the terms of \
            the product, without listing its names. Then give up to three things that it takes for granted and does not check, \
            which someone who changes it could break. Give none that the code does not show.";
        let tasks = tasks("describe", INSTRUCTIONS, subjects);
        let checked = |(answer, (_, task)): (Option<Described>, &(usize, Task))| {
            let described = answer?;
            let statement = |sentence: &Sentence| {
                task.statement(self.names()[0], &sentence.text, &sentence.citation)
            };
            let purpose = statement(&described.purpose);
            let assumptions: Vec<_> = described
                .assumptions
                .iter()
                .filter_map(statement)
                .take(MAX_ASSUMPTIONS)
                .collect();
            if purpose.is_none() && assumptions.is_empty() {
                return None;
            }
            Some(Description {
                purpose,
                assumptions,
            })
        };
        self.ask(&tasks, share)
            .into_iter()
            .zip(&tasks)
            .map(checked)
            .collect()
    }

    /// Asks each task for one sentence, and keeps those whose citations hold.
    fn sentences(&self, tasks: &[(usize, Task)]) -> Vec<Option<Statement>> {
        let checked = |(answer, (_, task)): (Option<Sentence>, &(usize, Task))| {
            answer.and_then(|sentence| {
                task.statement(self.names()[0], &sentence.text, &sentence.citation)
            })
        };
        self.ask(tasks, 1.0)
            .into_iter()
            .zip(tasks)
            .map(checked)
            .collect()
    }

    /// For each finding, the best case for leaving the code as it is.
    pub fn defend(&self, subjects: Vec<Subject>) -> Vec<Option<Statement>> {
        const INSTRUCTIONS: &str = "A tool has reported a fault. Make the strongest honest case, in one sentence, that the code should \
            stay as it is. If the code shown gives no such case, leave the text empty.";
        self.sentences(&tasks("defend", INSTRUCTIONS, subjects))
    }

    /// For each mechanism, why it is there.
    pub fn explain(&self, subjects: Vec<Subject>) -> Vec<Option<Statement>> {
        const INSTRUCTIONS: &str = "The data names a mechanism in an application. Say in one sentence what would go wrong for the product \
            without it. Do not restate what such a mechanism does in general. If the code shown does not tell, leave the text empty.";
        self.sentences(&tasks("explain", INSTRUCTIONS, subjects))
    }
}
