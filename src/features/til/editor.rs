//! A finished note's menu: edit, unshare and delete.

use slack_morphism::prelude::*;

use super::{Note, NoteId, Writing, action, drafts, share, store, views};
use crate::{
    content::notes::views::MenuItem,
    db::{Json, Sql},
    error::Result,
    home,
    i18n::Locale,
    ingress::{Ack, Click, Form, Submission},
    refusal,
    slack::{
        Content, File,
        blocks::{self, Span},
        markup::{Markdown, utf16_len},
    },
    sql, t,
    workspace::{Ctx, Person, people},
};

const RICH_FIELD: &str = "text";
/// Longer notes are edited as Markdown, whose size in a view is known.
const LONGEST_RICH_BYTES: usize = 8000;
/// A plain input holds 3,000 characters, so each starts with room to add to it.
const INPUT_FILL: usize = 2200;
const INPUT_LIMIT: usize = 3000;
/// Within a view's 100 blocks and 250 kB.
const LONGEST_EDITABLE_BYTES: usize = 120_000;
/// JSON spells a quote or a line break in two bytes, and a control character in six.
const LONGEST_EDITABLE_JSON_BYTES: usize = 215_000;
const MOST_INPUTS: usize = 95;

/// The option's value is `ITEM ID`.
pub async fn menu(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let chosen = click
        .value
        .split_once(' ')
        .and_then(|(item, id)| item.parse().ok().zip(id.parse::<NoteId>().ok()));
    let (item, id) = chosen.ok_or_else(|| refusal!("error-stale"))?;
    let note = store::own_finished(&ctx.db, &person.id, id).await?;
    match item {
        MenuItem::Edit => edit_form(person.locale, &note).map(Ack::Open),
        MenuItem::Unshare => share::unshare(&ctx, &note, Vec::new())
            .await
            .map(|()| Ack::Done),
        MenuItem::Delete => Ok(Ack::Open(delete_form(person.locale, &note))),
    }
}

pub async fn save(ctx: Ctx, person: Person, submission: Submission) -> Result<Ack> {
    let modal = &submission.modal;
    let id = modal
        .metadata
        .split(' ')
        .next()
        .and_then(|id| id.parse().ok())
        .ok_or_else(|| refusal!("error-stale"))?;
    let note = store::own_finished(&ctx.db, &person.id, id).await?;
    let body = edited_body(&modal.form, &note.body);
    if body == note.body {
        return Ok(Ack::Done);
    }
    if modal.metadata != edition(&note) {
        return Err(refusal!("note-changed-meanwhile"));
    }
    let sources = note.sources().cloned().map(|sources| {
        Json(crate::content::notes::sources::Sources {
            rewritten: true,
            ..sources
        })
    });
    apply(
        &ctx,
        &person,
        &note,
        body,
        note.files.0.clone(),
        sql!("sources = $1", sources),
    )
    .await
    .map(|()| Ack::Done)
}

/// Gives a note, its shared copy and its card new contents, and sets further `columns`.
pub(super) async fn apply(
    ctx: &Ctx,
    person: &Person,
    note: &Note,
    body: Markdown,
    files: Vec<File>,
    columns: Sql,
) -> Result<()> {
    if let Some(channel) = &note.share_channel {
        share::refuse_if_external(ctx, channel).await?;
    }
    let mentioned = note.body.mentions();
    let (writing, old_names) = tokio::try_join!(
        Writing::read(ctx, body, files),
        people::names(ctx, &mentioned)
    )?;
    let writing = writing.replacing(note, &old_names);
    let mut copies = share::follow_edit(ctx, person, note, &writing);
    copies.extend(drafts::update_card(
        note,
        views::saved(person.locale, note.id, &writing),
    ));
    let columns = sql!(
        "$1, $2, updated_at = :now",
        store::text_columns(&writing),
        columns
    );
    store::change(ctx, note, columns, copies).await?;
    home::refresh(ctx, &person.id);
    Ok(())
}

pub async fn delete(ctx: Ctx, person: Person, submission: Submission) -> Result<Ack> {
    let note = store::own_finished(&ctx.db, &person.id, submission.modal.parse()?).await?;
    let card = drafts::update_card(&note, Content::words(&t!(person.locale, "note-deleted")));
    store::erase(
        &ctx,
        &note,
        share::take_back(note.id).into_iter().chain(card).collect(),
    )
    .await?;
    home::refresh(&ctx, &person.id);
    Ok(Ack::Done)
}

/// Slack's own editor where it can hold the note, and otherwise the Markdown itself.
pub(super) fn edit_form(locale: Locale, note: &Note) -> Result<SlackModalView> {
    let source = note.body.as_str();
    let inputs: Vec<SlackBlock> =
        if source.len() <= LONGEST_RICH_BYTES && note.body.survives_editing() {
            let initial = (!note.body.is_empty()).then(|| note.body.to_editable());
            vec![blocks::rich_input(
                RICH_FIELD,
                &t!(locale, "note-title"),
                initial,
            )]
        } else {
            let pieces = pieces(source);
            if source.len() > LONGEST_EDITABLE_BYTES
                || pieces.len() > MOST_INPUTS
                || serde_json::to_string(source)?.len() > LONGEST_EDITABLE_JSON_BYTES
            {
                return Err(refusal!("note-too-long-to-edit"));
            }
            let input = |(index, piece): (usize, &&str)| {
                let editor = blocks::text_input("value", piece.trim())
                    .with_multiline(true)
                    .with_max_length(INPUT_LIMIT as u64);
                let label = t!(
                    locale,
                    "note-markdown-part",
                    part = index + 1,
                    parts = pieces.len()
                );
                blocks::input(&piece_field(index), &label, editor)
                    .with_optional(true)
                    .into()
            };
            pieces.iter().enumerate().map(input).collect()
        };
    let form = blocks::form(
        locale,
        action::EDIT,
        &t!(locale, "note-edit"),
        &t!(locale, "button-save"),
        inputs,
    );
    Ok(form.with_private_metadata(edition(note)))
}

/// Names the text that a form began from, so that a form left open elsewhere cannot overwrite a
/// later edit.
fn edition(note: &Note) -> String {
    format!(
        "{} {}",
        note.id,
        note.updated_at.map_or(0, |time| time.timestamp_millis())
    )
}

/// The white space around each piece comes from the stored note, since Slack's inputs do not keep
/// it.
fn edited_body(form: &Form, old: &Markdown) -> Markdown {
    if form.has(RICH_FIELD) {
        return form.rich_text(RICH_FIELD);
    }
    let old_pieces = pieces(old.as_str());
    let mut text = String::new();
    for index in (0..).take_while(|index| form.has(&piece_field(*index))) {
        let old = old_pieces.get(index).copied().unwrap_or("\n\n");
        let (rest, core) = (old.trim_start(), old.trim());
        text.extend([
            &old[..old.len() - rest.len()],
            form.text(&piece_field(index)),
            &rest[core.len()..],
        ]);
    }
    Markdown::new(text)
}

fn piece_field(index: usize) -> String {
    format!("markdown-{index}")
}

/// Cuts after line ends where it can. Joined again, the pieces are the text.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let mut units = 0;
        let full_at = text.char_indices().find(|(_, letter)| {
            units += letter.len_utf16();
            units > INPUT_FILL
        });
        let cut = full_at.map_or(text.len(), |(at, _)| {
            text[..at].rfind('\n').map_or(at, |line_end| line_end + 1)
        });
        debug_assert!(utf16_len(&text[..cut]) <= INPUT_LIMIT);
        pieces.push(&text[..cut]);
        text = &text[cut..];
    }
    pieces
}

pub(super) fn delete_form(locale: Locale, note: &Note) -> SlackModalView {
    let warning = t!(
        locale,
        if note.share.is_some() {
            "note-delete-shared"
        } else {
            "note-delete-private"
        }
    );
    let view = vec![
        blocks::rich([Span::Bold(&note.title)]),
        blocks::words(&warning),
    ];
    let delete = t!(locale, "note-delete");
    blocks::form(locale, action::DELETE, &delete, &delete, view)
        .with_private_metadata(note.id.to_string())
}
