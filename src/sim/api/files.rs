//! `files.*`, and the URLs that bytes go to and come from.

use axum::{
    extract::{self, Path},
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use serde_json::{Value, json};

use super::{Answer, authenticate, bearer, call, chat};
use crate::sim::{
    LocalSlack, Upload,
    ids::{BOT_USER_ID, FileId},
    json::Json,
    log::Denial,
    workspace::{File, Post, State},
};

fn readable<'a>(state: &'a State, id: &str) -> Result<&'a File, Denial> {
    match state
        .files
        .get(id)
        .filter(|file| file.pending.is_none() && state.bot_can_read(file))
    {
        None => Err("file_not_found".into()),
        Some(file) if file.deleted => Err("file_deleted".into()),
        Some(file) => Ok(file),
    }
}

pub(super) fn upload_url(state: &mut State, args: &Value) -> Answer {
    state.require_scope("files:write")?;
    let length = args.number("length").filter(|length| *length > 0);
    let length =
        length.ok_or_else(|| Denial::mistake("invalid_arguments", "length must be above zero"))?;
    let id = state.add_file(
        &BOT_USER_ID.into(),
        Upload::new(args.str("filename"), Bytes::new()),
        Some(length),
    );
    Ok(json!({"upload_url": format!("{}/upload/{id}", state.url), "file_id": id}))
}

pub(super) async fn upload(
    extract::State(slack): extract::State<LocalSlack>,
    Path(id): Path<String>,
    bytes: Bytes,
) -> Response {
    call::serve(
        slack,
        "upload".to_owned(),
        json!({"file": id}),
        move |state: &mut State, _: &Value| {
            let file = state
                .files
                .get_mut(id.as_str())
                .filter(|file| file.pending.is_some())
                .ok_or("file_not_found")?;
            if file.pending != Some(bytes.len()) {
                return Err(Denial::mistake(
                    "length_mismatch",
                    "the body's length is not the announced one",
                ));
            }
            file.content.bytes = bytes;
            Ok(format!("OK - {}", file.content.bytes.len()).into_response())
        },
    )
    .await
}

pub(super) fn complete_upload(state: &mut State, args: &Value) -> Answer {
    state.require_scope("files:write")?;
    let ids: Vec<FileId> = args
        .list("files")
        .iter()
        .map(|file| file.str("id").into())
        .collect();
    let uploaded = |id| {
        state
            .files
            .get(id)
            .is_some_and(|file: &File| file.pending == Some(file.content.bytes.len()))
    };
    if ids.is_empty() || !ids.iter().all(uploaded) {
        return Err("file_not_found".into());
    }
    let slot = match args.str("channel_id") {
        "" => None,
        id if state.people.contains_key(id) => {
            return Err(Denial::mistake("invalid_channel", "a member's id"));
        }
        id => Some(state.destination(id)?),
    };
    // Slack ignores the blocks when there is a comment.
    let mut post = if args.has("blocks") && !args.has("initial_comment") {
        state.accept_message(args)?
    } else {
        Post {
            thread: chat::thread(args)?,
            ..Post::from_bot(json!({"text": args.str("initial_comment")}))
        }
    };
    for (id, given) in ids.iter().zip(args.list("files")) {
        state.files.entry(id.clone()).and_modify(|file| {
            file.pending = None;
            file.title = given["title"].as_str().unwrap_or("Untitled").to_owned();
        });
    }
    let files: Vec<_> = ids.iter().map(|id| state.file_json(id)).collect();
    if let Some(slot) = slot {
        post.files = ids;
        // Slack does not promise a `bot_id` on a file share.
        post.body
            .as_object_mut()
            .into_iter()
            .for_each(|body| body.retain(|key, _| !key.starts_with("bot_")));
        state.post(slot, post);
    }
    Ok(json!({"files": files}))
}

pub(super) fn info(state: &mut State, args: &Value) -> Answer {
    state.require_scope("files:read")?;
    readable(state, args.str("file"))?;
    Ok(json!({"file": state.file_json(args.str("file"))}))
}

pub(super) fn delete(state: &mut State, args: &Value) -> Answer {
    state.require_scope("files:write")?;
    if *readable(state, args.str("file"))?.owner != *BOT_USER_ID {
        return Err("cant_delete_file".into());
    }
    state
        .files
        .entry(args.str("file").into())
        .and_modify(|file| file.deleted = true);
    Ok(json!({}))
}

pub(super) async fn download(
    extract::State(slack): extract::State<LocalSlack>,
    Path((_, id)): Path<(String, String)>,
    headers: HeaderMap,
) -> Response {
    call::serve(
        slack,
        "download".to_owned(),
        json!({"file": id}),
        move |state: &mut State, _: &Value| {
            authenticate(state, &bearer(&headers))?;
            state.require_scope("files:read")?;
            let content = &readable(state, &id).map_err(|_| "file_not_found")?.content;
            Ok((
                [(header::CONTENT_TYPE, content.mimetype())],
                content.bytes.clone(),
            )
                .into_response())
        },
    )
    .await
}
