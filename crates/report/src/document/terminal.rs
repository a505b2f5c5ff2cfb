//! Renders a document as compact plain text, for a terminal or an agent.

use coderec_source::Redacted;

use super::{Block, Diagram, Document, Inline, ListItem, Spans, Table};

const INDENT: &str = "  ";

pub fn render(document: &Document) -> Redacted {
    let mut out = Redacted::new();
    for block in &document.blocks {
        match block {
            Block::Heading { title: content, .. }
            | Block::Paragraph(content)
            | Block::Callout(content) => {
                write_spans(content, &mut out);
                out.push_literal("\n");
            }
            Block::List { is_numbered, items } => write_list(items, *is_numbered, 1, &mut out),
            Block::Table(table) => write_table(table, &mut out),
            Block::Code { text, .. } => out.push_escaped(text, |text, out| {
                for line in text.lines() {
                    out.extend([INDENT, INDENT, line, "\n"]);
                }
            }),
            Block::Diagram(diagram) => write_diagram(diagram, &mut out),
            Block::Comment(_) | Block::FrontMatter(_) => {}
        }
    }
    out
}

fn write_list(items: &[ListItem], is_numbered: bool, depth: usize, out: &mut Redacted) {
    for (number, item) in (1..).zip(items) {
        out.push_piece(&INDENT.repeat(depth));
        if is_numbered {
            out.push_piece(&format!("{number}. "));
        }
        write_spans(&item.content, out);
        out.push_literal("\n");
        write_list(&item.children, false, depth + 1, out);
    }
}

fn write_table(table: &Table, out: &mut Redacted) {
    let headings = table
        .columns
        .iter()
        .map(|column| Redacted::of(column.heading));
    let mut rows: Vec<Vec<Redacted>> = vec![headings.collect()];
    for row in &table.rows {
        rows.push(row.iter().map(inline).collect());
    }
    let mut widths = vec![0; table.columns.len()];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }
    for row in &rows {
        // Spaces are written only before a cell that has text, so that no line ends in them.
        let mut spaces = 0;
        for ((cell, column), width) in row.iter().zip(&table.columns).zip(&widths) {
            let padding = width - cell.chars().count();
            spaces += INDENT.len();
            if column.is_right_aligned {
                spaces += padding;
            }
            if !cell.is_empty() {
                out.push_piece(&" ".repeat(spaces));
                out.push(cell);
                spaces = 0;
            }
            if !column.is_right_aligned {
                spaces += padding;
            }
        }
        out.push_literal("\n");
    }
}

fn write_diagram(diagram: &Diagram, out: &mut Redacted) {
    for arrow in &diagram.arrows {
        let mut line = crate::spans![&diagram.nodes[arrow.from], " → ", &diagram.nodes[arrow.to]];
        if !arrow.label.is_empty() {
            line.push(format!(" ({})", arrow.label));
        }
        out.push_literal(INDENT);
        write_spans(&line, out);
        out.push_literal("\n");
    }
}

pub fn inline(spans: &Spans) -> Redacted {
    let mut out = Redacted::new();
    write_spans(spans, &mut out);
    out
}

fn write_spans(spans: &Spans, out: &mut Redacted) {
    for inline in &spans.0 {
        match inline {
            Inline::Text(text) | Inline::StoredMarkdown(text) => out.push_piece(text),
            Inline::Code { text, .. } => out.push_piece(&text.replace('\n', " ")),
            Inline::Anchor(anchor) => out.push_piece(&anchor.to_string()),
            Inline::Strong(content)
            | Inline::Emphasis(content)
            | Inline::Link { label: content, .. } => write_spans(content, out),
            Inline::Quotation(content) => {
                out.push_literal("“");
                write_spans(content, out);
                out.push_literal("”");
            }
            Inline::Image { description, .. } => out.push_literal(description),
        }
    }
}
