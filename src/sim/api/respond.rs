//! `response_url`: five posts within thirty minutes.

use axum::{
    extract::{self, Path},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use chrono::TimeDelta;
use serde_json::{Value, json};

use super::call;
use crate::sim::{
    LocalSlack,
    ids::{Slot, UserId},
    json::Json,
    log::Denial,
    workspace::{State, Surface},
};

pub(super) async fn respond(
    extract::State(slack): extract::State<LocalSlack>,
    Path(id): Path<String>,
    body: Bytes,
) -> Response {
    let args = serde_json::from_slice(&body).unwrap_or_default();
    call::serve(
        slack,
        "response_url".to_owned(),
        args,
        move |state: &mut State, args: &Value| {
            let now = state.clock.now();
            let url = state
                .response_urls
                .get_mut(&id)
                .filter(|url| now - url.issued <= TimeDelta::minutes(30));
            let url = url.ok_or("expired_url")?;
            if url.uses == 5 {
                return Err(Denial::mistake(
                    "used_url",
                    "a response_url takes five posts",
                ));
            }
            url.uses += 1;
            let user = url.user.clone();
            let slot = url.slot;
            let source = url.source;
            state.respond(&user, slot, source, args)?;
            Ok(axum::Json(json!({"ok": true})).into_response())
        },
    )
    .await
}

impl State {
    /// Shows a reply to a command or a click. It overwrites a clicked message unless it says not
    /// to.
    pub fn respond(
        &mut self,
        user: &UserId,
        slot: Slot,
        source: Option<Surface>,
        reply: &Value,
    ) -> Result<(), Denial> {
        if reply.flag("delete_original") {
            match source {
                Some(Surface::Message(at)) => self.delete(at)?,
                Some(Surface::Ephemeral(ts)) => self
                    .screen(user)
                    .ephemerals
                    .retain(|shown| shown.post.ts != ts),
                _ => {}
            }
            if !reply.has("text") && !reply.has("blocks") {
                return Ok(());
            }
        }
        let post = self.accept_message(reply)?;
        let replaces = !reply.flag("delete_original")
            && (!reply.has("replace_original") || reply.flag("replace_original"));
        match source.filter(|_| replaces) {
            Some(Surface::Message(at)) => self.edit(at, json!({"blocks": []}).with(post.body))?,
            Some(Surface::Ephemeral(ts)) => {
                let shown = self
                    .screen(user)
                    .ephemerals
                    .iter_mut()
                    .find(|shown| shown.post.ts == ts);
                shown.ok_or("message_not_found")?.post.body = post.body;
            }
            _ if reply.str("response_type") == "in_channel" => _ = self.post(slot, post),
            _ => _ = self.whisper(user, slot, post),
        }
        Ok(())
    }
}
