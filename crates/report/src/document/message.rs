//! Reads a message: plain text in which names are code spans.
//!
//! Rules and explanations write their titles, evidence and purposes this way, with
//! `coderec_source::prose::code`, and many comments do too. A code span is the only markup. It ends
//! at the next run of exactly as many backticks as it began with. Backticks that nothing closes are
//! text.

use std::ops::Range;

use super::inline::{Delimiter, Inline, Spans};

pub fn message(message: &str) -> Spans {
    let runs = backtick_runs(message);
    let mut spans = Spans::new();
    let mut text_start = 0;
    let mut next = 0;
    while let Some(opening) = runs.get(next) {
        next += 1;
        let Some(offset) = runs[next..]
            .iter()
            .position(|run| run.len() == opening.len())
        else {
            continue;
        };
        let closing = &runs[next + offset];
        spans.push(&message[text_start..opening.start]);
        spans.push(code_span(
            &message[opening.end..closing.start],
            opening.len(),
        ));
        text_start = closing.end;
        next += offset + 1;
    }
    spans.push(&message[text_start..]);
    spans
}

fn backtick_runs(text: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for at in memchr::memchr_iter(b'`', text.as_bytes()) {
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

fn code_span(content: &str, backticks: usize) -> Spans {
    // One space on each side only separates the code from the backticks.
    let unpadded = content
        .strip_prefix(' ')
        .and_then(|rest| rest.strip_suffix(' '));
    Spans::of(Inline::Code {
        text: unpadded.unwrap_or(content).to_owned(),
        delimiter: Some(Delimiter {
            backticks,
            is_padded: unpadded.is_some(),
        }),
    })
}
