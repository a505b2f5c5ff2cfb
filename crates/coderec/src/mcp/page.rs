//! Cuts a reply to a budget of tokens.

use coderec_source::Redacted;
use coderec_source::prose::cut;
use schemars::JsonSchema;
use serde::Deserialize;

const DEFAULT_TOKENS: usize = 2000;
const MIN_TOKENS: usize = 200;
const MAX_TOKENS: usize = 20_000;

/// A longer line is cut, since it would crowd out all others.
const MAX_LINE_BYTES: usize = 2000;

/// Paths and code have about so many bytes to a token.
const BYTES_PER_TOKEN: usize = 3;

/// What the last line may take.
const FOOTER_BYTES: usize = 90;

#[derive(Default, Deserialize, JsonSchema)]
pub struct Paging {
    /// The line of the reply to start at, from an earlier reply's last line.
    offset: Option<usize>,
    /// About how many tokens to return, from 200 to 20000. By default 2000.
    max_tokens: Option<usize>,
}

impl Paging {
    pub fn page(&self, reply: &str) -> Result<Redacted, String> {
        let start = self.offset.unwrap_or(0);
        let total = reply.lines().count();
        if start > 0 && start >= total {
            return Err(format!(
                "the reply has {total} lines, so offset {start} is past its end; start again with \
                 no offset"
            ));
        }
        let tokens = self
            .max_tokens
            .unwrap_or(DEFAULT_TOKENS)
            .clamp(MIN_TOKENS, MAX_TOKENS);
        let budget = tokens * BYTES_PER_TOKEN - FOOTER_BYTES;
        // Even the longest line fits, so that every page has at least one.
        let line_budget = budget.min(MAX_LINE_BYTES) - "…\n".len();
        let mut page = Redacted::new();
        let mut end = start;
        for line in reply.lines().skip(start) {
            let line = cut(line, line_budget) + "\n";
            if page.len() + line.len() > budget {
                break;
            }
            page.push_piece(&line);
            end += 1;
        }
        let position = format!("Lines {} to {end} of {total}.", start + 1);
        if end < total {
            page.push_piece(&format!(
                "[{position} For more, call again with offset={end}.]"
            ));
        } else if start > 0 {
            page.push_piece(&format!("[{position}]"));
        }
        Ok(page)
    }
}
