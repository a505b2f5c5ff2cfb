//! The blocks that a line stands in. The same words under another condition, or in another
//! function, say something else.

use coderec_source::text::Lines;
use coderec_syntax::{Dialect, Kind, Node, Role, Span, Tree};

/// One file, ready to say what surrounds each of its lines.
pub(super) struct Outline<'t> {
    text: &'t str,
    starts: Lines,
    /// The same lines with their secrets masked. Only these may go into a digest.
    pub lines: Vec<&'t str>,
    tree: Option<Tree>,
}

pub(super) fn without_blanks(text: &str) -> String {
    text.split_whitespace().collect()
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

impl<'t> Outline<'t> {
    /// Call it on the session's threads, whose stacks fit the deepest tree.
    pub fn new(file: &str, text: &'t str, redacted: &'t str) -> Self {
        let tree = Dialect::of(file).and_then(|dialect| coderec_syntax::lower(text, dialect).ok());
        Self {
            text,
            starts: Lines::new(text),
            lines: redacted.lines().collect(),
            tree,
        }
    }

    /// A description of the blocks around the line at `index`, which does not depend on where those
    /// are in the file.
    pub fn context(&self, index: usize) -> String {
        match &self.tree {
            _ if self.lines[index].trim().is_empty() => String::new(),
            Some(tree) => self.by_syntax(tree, index),
            None => self.by_indentation(index),
        }
    }

    fn by_syntax(&self, tree: &Tree, index: usize) -> String {
        let line = self
            .starts
            .bytes_of(index as u32 + 1, index as u32 + 1)
            .unwrap_or_default();
        let offset = line.start + indentation(&self.text[line]);
        let mut steps = Vec::new();
        let start = Span::new(offset as u32, offset as u32 + 1);
        for child in tree.root(self.text).path_to(start).skip(1) {
            let first_line = self.starts.line_of(child.span().start as usize) as usize - 1;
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

    /// A declaration goes by its name, so that a new parameter is no change. Any other block goes
    /// by its first line.
    fn label(&self, node: Node, first_line: usize) -> String {
        match (node.kind(), node.name()) {
            (Kind::Namespace | Kind::Class | Kind::Function, Some(name)) => name.to_owned(),
            _ => without_blanks(self.lines.get(first_line).copied().unwrap_or_default()),
        }
    }

    /// For files such as YAML: each line above that is indented less than all between.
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
                steps.push(without_blanks(line));
            }
        }
        steps.join("\n")
    }
}
