//! Cuts a reply to a budget of tokens.

use coderec_query::printable;
use coderec_source::prose::cut;
use schemars::JsonSchema;
use serde::Deserialize;

const DEFAULT_TOKENS: usize = 2000;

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
    pub fn page(&self, lines: &[String]) -> Result<String, String> {
        let start = self.offset.unwrap_or(0);
        let total = lines.len();
        if start > 0 && start >= total {
            return Err(format!(
                "the reply has {total} lines, so offset {start} is past its end; start again with no offset"
            ));
        }
        let budget = self.max_tokens.unwrap_or(DEFAULT_TOKENS).clamp(200, 20_000) * BYTES_PER_TOKEN
            - FOOTER_BYTES;
        let mut text = String::new();
        let mut end = start;
        for line in lines[start..]
            .iter()
            .map(|it| cut(&printable(it), budget.min(2000) - 4))
        {
            if text.len() + line.len() >= budget {
                break;
            }
            (text, end) = (text + &line + "\n", end + 1);
        }
        Ok(match (start, end < total) {
            (_, true) => {
                format!(
                    "{text}[Lines {} to {end} of {total}. For more, call again with offset={end}.]",
                    start + 1
                )
            }
            (0, _) => text,
            _ => format!("{text}[Lines {} to {end} of {total}.]", start + 1),
        })
    }
}
