//! Joins adjacent comment lines into blocks, and finds the block that documents a declaration.

use crate::{Family, Span};

pub(super) struct Comments<'t> {
    text: &'t str,
    pub blocks: Vec<Span>,
}

impl<'t> Comments<'t> {
    pub fn new(text: &'t str, comments: &[Span]) -> Self {
        let mut this = Self {
            text,
            blocks: Vec::new(),
        };
        // Lines with different markers, such as `//` and `///`, are different comments.
        let marker = |span: Span| {
            span.of(text)
                .trim_start_matches(['/', '#', '!'])
                .len()
                .abs_diff(span.of(text).len())
        };
        for &comment in comments {
            let continues = this.blocks.last().is_some_and(|&last| {
                let is_line = |span: Span| !span.of(text).starts_with("/*");
                is_line(last)
                    && is_line(comment)
                    && marker(last) == marker(comment)
                    && this.stands_over(last, comment.start)
                    && last.of(text).starts_with("//!") == comment.of(text).starts_with("//!")
            });
            match this.blocks.last_mut() {
                Some(last) if continues => last.end = comment.end,
                _ => this.blocks.push(comment),
            }
        }
        this
    }

    /// Whether `comment` starts its line, and ends on the line before `start`.
    fn stands_over(&self, comment: Span, start: u32) -> bool {
        let between = Span::new(comment.end, start).of(self.text);
        let before = Span::new(0, comment.start)
            .of(self.text)
            .trim_end_matches([' ', '\t']);
        between.trim_matches([' ', '\t']) == "\n" && (before.is_empty() || before.ends_with('\n'))
    }

    /// Finds the comment directly above the code that starts at `start`.
    pub fn above(&self, start: u32) -> Option<Span> {
        let last = self.blocks[..self.blocks.partition_point(|block| block.end <= start)].last()?;
        (self.stands_over(*last, start) && !last.of(self.text).starts_with("//!")).then_some(*last)
    }

    /// Finds the comment that describes the file, if the language has a convention for one.
    pub fn of_file(&self, family: Family) -> Option<Span> {
        /// A licence and a few directives may come before the file's description.
        const MAX_LEADING_COMMENTS: usize = 4;
        let is_doc = |text: &str| match family {
            Family::Rust => text.starts_with("//!") || text.starts_with("/*!"),
            Family::Go => text
                .trim_start_matches(['/', '*', ' ', '\n'])
                .starts_with("Package "),
            Family::Script => ["@file", "@module", "@packageDocumentation"]
                .iter()
                .any(|tag| text.contains(tag)),
            _ => false,
        };
        self.blocks
            .iter()
            .take(MAX_LEADING_COMMENTS)
            .copied()
            .find(|block| is_doc(block.of(self.text)))
    }
}
