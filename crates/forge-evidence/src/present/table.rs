//! Aligned columns.

use std::fmt::{self, Display};

use anstyle::Style;
use forge_case::text::printable;

use super::FAINT;

pub struct Table {
    /// A heading that starts with `>` has its column aligned to the right.
    headings: Vec<&'static str>,
    /// Each with the style of its first cell.
    rows: Vec<(Style, Vec<String>)>,
}

impl Table {
    pub fn new(headings: &[&'static str]) -> Self {
        let titles = headings.iter().map(|heading| heading.trim_start_matches('>').into()).collect();
        Self { headings: headings.into(), rows: vec![(FAINT, titles)] }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.styled_row(Style::new(), cells);
    }

    pub fn styled_row(&mut self, style: Style, cells: impl IntoIterator<Item = String>) {
        self.rows.push((style, cells.into_iter().map(|cell| printable(&cell)).collect()));
    }
}

impl Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let width = |column: usize| self.rows.iter().map(|(_, cells)| cells[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.headings.len()).map(width).collect();
        for (index, (style, cells)) in self.rows.iter().enumerate() {
            let pad = |((cell, &width), heading): ((&String, &usize), &&str)| match heading.starts_with('>') {
                true => format!("{cell:>width$}"),
                false => format!("{cell:width$}"),
            };
            let padded: Vec<String> = cells.iter().zip(&widths).zip(&self.headings).map(pad).collect();
            let (first, rest) = (&padded[0], padded[1..].join("  "));
            match index {
                0 => writeln!(formatter, "{style}{first}  {}{style:#}", rest.trim_end())?,
                _ => writeln!(formatter, "{style}{first}{style:#}  {}", rest.trim_end())?,
            }
        }
        Ok(())
    }
}
