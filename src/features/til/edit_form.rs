//! The forms that edit and delete a note.

use slack_morphism::prelude::*;

use super::action;
use crate::{
    content::notes::{Note, NoteId},
    error::Result,
    i18n::Locale,
    ingress::Form,
    refusal,
    slack::{
        blocks::{self, Span},
        markup::{Markdown, utf16_len},
    },
    t,
};

const RICH_FIELD: &str = "text";
/// Longer notes are edited as Markdown, whose size in a modal is known.
const LONGEST_RICH_BYTES: usize = 8000;
/// How many characters each input starts with, which leaves room to add some.
const INPUT_FILL: usize = 2200;
/// A modal holds 100 blocks.
const MAX_INPUTS: usize = 95;
/// A modal holds 250 kB.
const LONGEST_EDITABLE_BYTES: usize = 120_000;
/// JSON spells a quote or a line break in two bytes, and a control character in six.
const LONGEST_EDITABLE_JSON_BYTES: usize = 215_000;

/// Slack's own editor where it can hold the note, and otherwise the Markdown itself. Refuses a note
/// that no modal can hold.
pub fn form(locale: Locale, note: &Note) -> Result<SlackModalView> {
    let body = &note.body;
    let inputs = if body.as_str().len() <= LONGEST_RICH_BYTES && body.survives_editing() {
        let initial = (!body.is_empty()).then(|| body.to_editable());
        let label = t!(locale, "note-title");
        vec![blocks::rich_input(RICH_FIELD, &label, initial)]
    } else {
        markdown_inputs(locale, body.as_str())?
    };
    let title = t!(locale, "note-edit");
    let submit = t!(locale, "button-save");
    let form = blocks::form(locale, action::EDIT, &title, &submit, inputs);
    Ok(form.with_private_metadata(metadata(note)))
}

fn markdown_inputs(locale: Locale, source: &str) -> Result<Vec<SlackBlock>> {
    let pieces = split_for_inputs(source);
    if source.len() > LONGEST_EDITABLE_BYTES
        || pieces.len() > MAX_INPUTS
        || serde_json::to_string(source)?.len() > LONGEST_EDITABLE_JSON_BYTES
    {
        return Err(refusal!("note-too-long-to-edit"));
    }
    let parts = pieces.len();
    let mut inputs = Vec::new();
    for (index, piece) in pieces.into_iter().enumerate() {
        let editor = blocks::text_input("value", piece.trim())
            .with_multiline(true)
            .with_max_length(blocks::MAX_INPUT_CHARS as u64);
        let label = t!(
            locale,
            "note-markdown-part",
            part = index + 1,
            parts = parts
        );
        let input = blocks::input(&piece_field(index), &label, editor).with_optional(true);
        inputs.push(input.into());
    }
    Ok(inputs)
}

/// The note's id and the time of its last edit. It shows which text a form began from, so that a
/// form left open elsewhere cannot overwrite a later edit.
pub fn metadata(note: &Note) -> String {
    let edited_at = note.updated_at.map_or(0, |time| time.timestamp_millis());
    format!("{} {edited_at}", note.id)
}

/// The id in a form's [`metadata`].
pub fn note_of(metadata: &str) -> Option<NoteId> {
    metadata.split(' ').next()?.parse().ok()
}

/// The text that was submitted. The white space around each piece comes from the stored note, since
/// Slack's inputs do not keep it.
pub fn edited_body(form: &Form, old: &Markdown) -> Markdown {
    if form.has(RICH_FIELD) {
        return form.rich_text(RICH_FIELD);
    }
    let old_pieces = split_for_inputs(old.as_str());
    let mut text = String::new();
    for index in (0..).take_while(|index| form.has(&piece_field(*index))) {
        let old_piece = old_pieces.get(index).copied().unwrap_or("\n\n");
        let (space_before, rest) =
            old_piece.split_at(old_piece.len() - old_piece.trim_start().len());
        let space_after = &rest[rest.trim_end().len()..];
        text.extend([space_before, form.text(&piece_field(index)), space_after]);
    }
    Markdown::new(text)
}

fn piece_field(index: usize) -> String {
    format!("markdown-{index}")
}

/// Cuts after line ends where it can. Joined again, the pieces are the text.
fn split_for_inputs(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let (piece, rest) = text.split_at(first_cut(text));
        debug_assert!(utf16_len(piece) <= blocks::MAX_INPUT_CHARS);
        pieces.push(piece);
        text = rest;
    }
    pieces
}

/// The length in bytes of the first piece. Slack counts characters in UTF-16 units.
fn first_cut(text: &str) -> usize {
    let mut units = 0;
    for (at, letter) in text.char_indices() {
        units += letter.len_utf16();
        if units > INPUT_FILL {
            return text[..at].rfind('\n').map_or(at, |line_end| line_end + 1);
        }
    }
    text.len()
}

pub fn delete_form(locale: Locale, note: &Note) -> SlackModalView {
    let warning = match note.share {
        Some(_) => t!(locale, "note-delete-shared"),
        None => t!(locale, "note-delete-private"),
    };
    let view = vec![
        blocks::rich([Span::Bold(&note.title)]),
        blocks::words(&warning),
    ];
    let delete = t!(locale, "note-delete");
    blocks::form(locale, action::DELETE, &delete, &delete, view)
        .with_private_metadata(note.id.to_string())
}
