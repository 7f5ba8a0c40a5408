//! Printing for people, or with `--json` for scripts.

use std::io::Write;

use comfy_table::{Table, presets};
use serde::Serialize;

use crate::error::Result;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// `data` as JSON, or else a table.
    pub fn table<const N: usize>(
        self,
        data: &impl Serialize,
        header: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Result<()> {
        let mut table = Table::new();
        table.load_preset(presets::NOTHING).set_header(header);
        table.add_rows(
            rows.into_iter()
                .map(|row| row.map(|cell| printable(&cell).replace('\n', " "))),
        );
        table
            .column_iter_mut()
            .for_each(|column| _ = column.set_padding((0, 2)));
        self.either(data, &table.trim_fmt())
    }

    /// `data` as JSON, or else `text`.
    pub fn either(self, data: &impl Serialize, text: &str) -> Result<()> {
        let shown = if self.json {
            serde_json::to_string_pretty(data)?
        } else {
            printable(text)
        };
        self.bytes(format!("{shown}\n").as_bytes())
    }

    /// Says that a change was made.
    pub fn done(self, text: &str) -> Result<()> {
        self.either(&serde_json::json!({ "ok": true }), text)
    }

    /// On standard error, so that it leaves JSON alone.
    pub fn warn(self, text: &str) {
        eprintln!("warning: {}", printable(text));
    }

    pub fn bytes(self, bytes: &[u8]) -> Result<()> {
        Ok(std::io::stdout().lock().write_all(bytes)?)
    }
}

/// People's text must not be able to send commands to the terminal.
fn printable(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() && letter != '\n' && letter != '\t',
        "\u{fffd}",
    )
}
