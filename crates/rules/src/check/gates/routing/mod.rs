//! The tables and lists that lead a reader to files are whole.

mod indexes;
mod mirrors;
mod references;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::gate("routing", 4, look)
    .finds(
        "An index and its folder agree in both directions, each reference of a skill is named in \
         it, mirrored tables agree row by row, and no table loses cells.",
    )
    .spares("Lists that name only a small part of a folder, and tables that only look alike.");

fn look(context: &Context) -> Vec<Look> {
    let mut looks = context.each_unless_excused(tables);
    looks.extend(context.each(|document| {
        let (mut looks, unreachable) = references::look(context, document);
        looks.extend(indexes::look(context, document, &unreachable));
        looks
    }));
    looks.extend(mirrors::look(context));
    looks
}

/// Finds the tables and the rows that are not rendered as they are written.
fn tables(document: &Document) -> Vec<Look> {
    let problem = |line, message| document.problem(line, Kind::Table, "table", message);
    let mut looks = Vec::new();
    for line in &document.unrendered_tables {
        let message =
            "has a table whose heading and rule differ in their cells, so it is shown as text";
        looks.push(Wrong(problem(*line, message.to_owned())));
    }
    for table in &document.tables {
        let width = table.head.cells.len();
        for row in &table.rows {
            let uneven = || {
                let cells = count(row.written_cells, "cell");
                problem(
                    row.line,
                    format!("has a row of {cells} in a table of {width}"),
                )
            };
            if row.loses_text {
                let hint = "The rest is not shown. Write a bar in a cell as `\\|`.";
                // Some generators take a bar in a code span for text.
                looks.push(Wrong(
                    uneven().detail(hint).sure_if(!document.traits.is_site_page),
                ));
            } else if row.written_cells < width && !row.is_caption {
                looks.push(Wrong(uneven().level(Level::Warn)));
            }
        }
    }
    looks
}
