//! Describes the blocks that enclose a line. The same code under another condition, or in another
//! function, means something else, so a claim is pinned to its blocks as well as to its text.

use coderec_source::text::Lines;
use coderec_syntax::{Dialect, Kind, Node, Role, Span, Tree};

/// The block structure of one file.
pub(super) struct Nesting<'t> {
    text: &'t str,
    line_starts: Lines,
    /// The lines of `text` with their secrets masked. Only these may go into a digest.
    pub lines: Vec<&'t str>,
    /// The syntax tree, or `None` if the file is not in a language that we parse.
    tree: Option<Tree>,
}

pub(super) fn without_whitespace(text: &str) -> String {
    text.split_whitespace().collect()
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

impl<'t> Nesting<'t> {
    /// Parses the file. Call this on the session's threads, whose stacks fit the deepest tree.
    pub fn new(file: &str, text: &'t str, redacted: &'t str) -> Self {
        let tree = Dialect::of(file).and_then(|dialect| coderec_syntax::lower(text, dialect).ok());
        Self {
            text,
            line_starts: Lines::new(text),
            lines: redacted.lines().collect(),
            tree,
        }
    }

    /// Describes the blocks around the line at `index` (from 0). The description does not depend on
    /// where in the file those blocks are.
    pub fn context(&self, index: usize) -> String {
        if self.lines[index].trim().is_empty() {
            return String::new();
        }
        match &self.tree {
            Some(tree) => self.by_syntax(tree, index),
            None => self.by_indentation(index),
        }
    }

    fn by_syntax(&self, tree: &Tree, index: usize) -> String {
        let line = self
            .line_starts
            .bytes_of(index as u32 + 1, index as u32 + 1)
            .unwrap_or_default();
        let offset = line.start + indentation(&self.text[line]);
        let mut steps = Vec::new();
        let start = Span::new(offset as u32, offset as u32 + 1);
        for child in tree.root(self.text).path_to(start).skip(1) {
            let first_line = self.line_starts.line_of(child.span().start as usize) as usize - 1;
            // Which branch it is in counts, even if the branch starts on this very line.
            if matches!(child.role(), Role::Then | Role::Else) {
                steps.push(format!("{:?}", child.role()));
            }
            if first_line < index && child.kind() != Kind::Block {
                steps.push(self.label(child, first_line));
            }
        }
        if tree
            .comments
            .iter()
            .any(|comment| comment.range().contains(&offset))
        {
            steps.push("a comment".to_owned());
        }
        steps.join("\n")
    }

    /// Labels a declaration by its name, so that adding a parameter does not count as a change, and
    /// any other block by its first line.
    fn label(&self, node: Node, first_line: usize) -> String {
        match (node.kind(), node.name()) {
            (Kind::Namespace | Kind::Class | Kind::Function, Some(name)) => name.to_owned(),
            _ => without_whitespace(self.lines.get(first_line).copied().unwrap_or_default()),
        }
    }

    /// Finds the blocks of a file such as YAML, where a block starts at each earlier line that is
    /// indented less than every line after it.
    fn by_indentation(&self, index: usize) -> String {
        let mut depth = indentation(self.lines[index]);
        let mut steps = Vec::new();
        for line in self.lines[..index]
            .iter()
            .rev()
            .filter(|line| !line.trim().is_empty())
        {
            if indentation(line) < depth && !line.trim_start().starts_with('#') {
                depth = indentation(line);
                steps.push(without_whitespace(line));
            }
        }
        steps.join("\n")
    }
}
