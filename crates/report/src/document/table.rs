//! Tables.

use super::Spans;

#[derive(Clone, Debug)]
pub(super) struct Column {
    pub heading: &'static str,
    pub is_right_aligned: bool,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub(super) columns: Vec<Column>,
    pub(super) rows: Vec<Vec<Spans>>,
}

/// The cells of a row of a [`Table`], from values that convert to [`Spans`].
#[macro_export]
macro_rules! row {
    ($($cell:expr),+ $(,)?) => {
        vec![$($crate::document::Spans::from($cell)),+]
    };
}

impl Table {
    pub fn new(headings: impl IntoIterator<Item = &'static str>) -> Self {
        let column = |heading| Column {
            heading,
            is_right_aligned: false,
        };
        Self {
            columns: headings.into_iter().map(column).collect(),
            rows: Vec::new(),
        }
    }

    fn position(&self, heading: &str) -> usize {
        self.columns
            .iter()
            .position(|column| column.heading == heading)
            .expect("a page names only columns that it has declared")
    }

    /// Aligns the columns with these headings to the right, as numbers are.
    pub fn align_right(mut self, headings: impl IntoIterator<Item = &'static str>) -> Self {
        for heading in headings {
            let position = self.position(heading);
            self.columns[position].is_right_aligned = true;
        }
        self
    }

    pub fn push(&mut self, row: Vec<Spans>) {
        debug_assert_eq!(row.len(), self.columns.len());
        self.rows.push(row);
    }

    pub fn remove_column(&mut self, heading: &str) {
        let position = self.position(heading);
        self.columns.remove(position);
        for row in &mut self.rows {
            row.remove(position);
        }
    }

    /// Removes each of the columns with these headings in which no row has anything.
    pub fn without_empty(mut self, headings: impl IntoIterator<Item = &'static str>) -> Self {
        for heading in headings {
            let position = self.position(heading);
            if self.rows.iter().all(|row| row[position].is_empty()) {
                self.remove_column(heading);
            }
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }
}
