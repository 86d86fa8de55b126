//! Lines and tables of styled text that fit the screen. All text enters through [`Text::styled`], which escapes it.

use std::fmt::{Display, Write};
use std::ops::Add;

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The widest that a column of a table gets, unless it is the last of its row.
const COLUMN: usize = 44;

#[derive(Clone)]
struct Span {
    style: Style,
    text: String,
    /// Whether a line may end after it.
    breaks: bool,
}

/// Part of a line.
#[derive(Clone, Default)]
pub struct Text(Vec<Span>);

pub fn plain(text: impl Display) -> Text {
    Text::styled(Style::new(), text)
}

pub fn bold(text: impl Display) -> Text {
    Text::styled(Style::new().bold(), text)
}

pub fn dim(text: impl Display) -> Text {
    Text::styled(Style::new().dimmed(), text)
}

/// An address or a handle.
pub fn pointer(text: impl Display) -> Text {
    Text::styled(AnsiColor::Cyan.on_default(), text)
}

/// What the reader should look at first.
pub fn notice(text: impl Display) -> Text {
    Text::styled(AnsiColor::Yellow.on_default(), text)
}

impl Text {
    fn styled(style: Style, text: impl Display) -> Text {
        let mut escaped = String::new();
        for c in text.to_string().chars() {
            // Behind a letter, `escape_debug` lets accents be and still catches all that a terminal would act on.
            let is_printable = matches!(c, ' '..='~') || format!("a{c}").escape_debug().count() == 2;
            if is_printable { escaped.push(c) } else { escaped.extend(c.escape_debug()) }
        }
        Text(vec![Span { style, text: escaped, breaks: false }])
    }

    /// Items with commas between them, after which a table may wrap.
    pub fn list(items: impl IntoIterator<Item = Text>) -> Text {
        let comma = || Text(vec![Span { style: Style::new(), text: ", ".into(), breaks: true }]);
        items.into_iter().reduce(|list, item| list + comma() + item).unwrap_or_default()
    }

    fn width(&self) -> usize {
        self.0.iter().map(|span| span.text.width()).sum()
    }

    fn padded(self, width: usize) -> Text {
        let padding = " ".repeat(width.saturating_sub(self.width()));
        self + padding
    }

    fn clipped(mut self, width: usize) -> Text {
        if self.width() <= width {
            return self;
        }
        let mut used = 1;
        for span in &mut self.0 {
            span.text.retain(|c| {
                used += c.width().unwrap_or(0);
                used <= width
            });
        }
        self + "…"
    }
}

impl Add for Text {
    type Output = Text;

    fn add(mut self, other: Text) -> Text {
        self.0.extend(other.0);
        self
    }
}

impl<T: AsRef<str>> Add<T> for Text {
    type Output = Text;

    fn add(self, other: T) -> Text {
        self + plain(other.as_ref())
    }
}

/// Finished lines, with ANSI styles for `anstream` to keep or strip.
#[derive(Default)]
pub struct Page(pub String);

impl Page {
    /// No line has more columns.
    pub const WIDTH: usize = 100;

    /// A title in a line across the page.
    pub fn rule(&mut self, title: Text) {
        let rest = "─".repeat(Self::WIDTH.saturating_sub(title.width() + 4));
        self.line(0, dim("── ") + title + " " + dim(rest));
    }

    pub fn blank(&mut self) {
        self.0.push('\n');
    }

    pub fn line(&mut self, indent: usize, text: Text) {
        let mut spans = (Text::default().padded(indent) + text).0;
        while spans.pop_if(|span| span.text.trim_end().is_empty()).is_some() {}
        spans.last_mut().into_iter().for_each(|span| span.text.truncate(span.text.trim_end().len()));
        for Span { style, text, .. } in Text(spans).clipped(Self::WIDTH).0 {
            _ = write!(self.0, "{style}{text}{style:#}");
        }
        self.blank();
    }

    /// Aligns the cells of the rows. The last of each row takes the rest of the line, and wraps if it is a list.
    pub fn table(&mut self, indent: usize, rows: Vec<Vec<Text>>) {
        let width = |column: usize| {
            let inner = rows.iter().filter(|row| column + 1 < row.len());
            inner.map(|row| row[column].width().min(COLUMN)).max().unwrap_or(0)
        };
        let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
        for mut row in rows {
            let (last, mut line) = (row.pop().unwrap_or_default(), Text::default());
            for (cell, &width) in row.into_iter().zip(&widths).filter(|(_, width)| **width > 0) {
                line = line + cell.clipped(width).padded(width + 2);
            }
            let start = line.width();
            for item in last.0.split_inclusive(|span| span.breaks).map(|spans| Text(spans.into())) {
                if line.width() > start && indent + line.width() + item.width() > Self::WIDTH {
                    self.line(indent, std::mem::replace(&mut line, Text::default().padded(start)));
                }
                line = line + item;
            }
            self.line(indent, line);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(draw: impl FnOnce(&mut Page)) -> String {
        let mut page = Page::default();
        draw(&mut page);
        anstream::adapter::strip_str(&page.0).to_string()
    }

    #[test]
    fn what_a_terminal_would_act_on_is_escaped_and_accents_are_not() {
        let line = shown(|page| page.line(0, bold("\x1b[2J\r\n\u{202e}\u{9b}") + "é e\u{301} \"茶\""));
        assert_eq!(line, "\\u{1b}[2J\\r\\n\\u{202e}\\u{9b}é e\u{301} \"茶\"\n");
    }

    #[test]
    fn lines_are_clipped_by_columns_and_lists_wrap_under_their_column() {
        assert_eq!(shown(|page| page.line(1, plain("茶".repeat(80)))), format!(" {}…\n", "茶".repeat(49)));
        let item = "x".repeat(40);
        let table = shown(|page| page.table(0, vec![vec![plain("name"), Text::list([0; 3].map(|_| plain(&item)))]]));
        assert_eq!(table, format!("name  {item}, {item},\n      {item}\n"));
    }
}
