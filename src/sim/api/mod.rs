//! The Web API, and the upload, download and response URLs.

mod budgets;
mod call;
mod chat;
mod conversations;
mod files;
mod paging;
mod respond;
mod users;
mod views;

use axum::{
    Router,
    extract::{self, DefaultBodyLimit, Path, RawQuery},
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use bytes::Bytes;
use serde_json::{Value, json};

pub(super) use self::budgets::Budgets;
use super::{
    LocalSlack,
    ids::{BOT_ID, BOT_USER_ID, TEAM_ID},
    json::Json,
    log::Denial,
    workspace::State,
};

const BODY_BYTES: usize = 256 << 20;

type Answer = Result<Value, Denial>;

/// Whether a method reads a JSON body. Those that do not see a JSON call as one without arguments.
#[derive(Clone, Copy, PartialEq)]
enum Body {
    JsonOrForm,
    FormOnly,
}

type Handler = fn(&mut State, &Value) -> Answer;

/// A method's body, its required arguments and its handler.
fn method(name: &str) -> Option<(Body, &'static [&'static str], Handler)> {
    use Body::{FormOnly, JsonOrForm};
    Some(match name {
        "apps.connections.open" => (JsonOrForm, &[], State::open_socket),
        "auth.test" => (JsonOrForm, &[], auth_test),
        "chat.delete" => (JsonOrForm, &["channel", "ts"], chat::delete),
        "chat.getPermalink" => (FormOnly, &["channel", "message_ts"], chat::permalink),
        "chat.postEphemeral" => (JsonOrForm, &["channel", "user"], chat::post_ephemeral),
        "chat.postMessage" => (JsonOrForm, &["channel"], chat::post_message),
        "chat.update" => (JsonOrForm, &["channel", "ts"], chat::update),
        "conversations.history" => (JsonOrForm, &["channel"], conversations::history),
        "conversations.info" => (FormOnly, &["channel"], conversations::info),
        "conversations.join" => (JsonOrForm, &["channel"], conversations::join),
        "conversations.open" => (JsonOrForm, &["users"], conversations::open),
        "conversations.replies" => (FormOnly, &["channel", "ts"], conversations::replies),
        "files.completeUploadExternal" => (JsonOrForm, &["files"], files::complete_upload),
        "files.delete" => (JsonOrForm, &["file"], files::delete),
        "files.getUploadURLExternal" => (FormOnly, &["filename", "length"], files::upload_url),
        "files.info" => (FormOnly, &["file"], files::info),
        "reactions.get" => (FormOnly, &["channel", "timestamp"], chat::reactions),
        "users.conversations" => (FormOnly, &[], users::conversations),
        "users.info" => (FormOnly, &["user"], users::info),
        "users.list" => (FormOnly, &[], users::list),
        "views.open" => (JsonOrForm, &["trigger_id", "view"], views::open),
        "views.publish" => (JsonOrForm, &["user_id", "view"], views::publish),
        "views.push" => (JsonOrForm, &["trigger_id", "view"], views::push),
        "views.update" => (JsonOrForm, &["view"], views::update),
        _ => return None,
    })
}

pub(super) fn routes() -> Router<LocalSlack> {
    Router::new()
        .route("/api/{method}", get(web_api).post(web_api))
        .route("/respond/{id}", post(respond::respond))
        .route("/upload/{id}", post(files::upload))
        .route("/files-pri/{team}/{id}", get(files::download))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
}

async fn web_api(
    extract::State(slack): extract::State<LocalSlack>,
    Path(name): Path<String>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let method = method(&name);
    let is_json = headers
        .get(header::CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
    let from_body = match (is_json, method) {
        (true, Some((Body::JsonOrForm, ..))) if !body.is_empty() => {
            serde_json::from_slice(&body).ok()
        }
        (true, _) => Some(json!({})),
        (false, _) => Some(form(&body)),
    };
    let readable = from_body.as_ref().is_some_and(Value::is_object);
    let args = form(query.unwrap_or_default().as_bytes()).with(from_body.unwrap_or_default());
    let token = bearer(&headers);
    let for_sockets = name == "apps.connections.open";
    let effect = move |state: &mut State, args: &Value| {
        let (_, required, handler) =
            method.ok_or_else(|| Denial::mistake("unknown_method", "no such method"))?;
        let answer = if for_sockets {
            handler(state, &json!({"token": token}))
        } else {
            authenticate(state, &token)?;
            if !readable {
                return Err(Denial::mistake(
                    "invalid_json",
                    "the body is not a JSON object",
                ));
            }
            if let Some(missing) = required.iter().find(|key| !args.has(key)) {
                return Err(Denial::mistake(
                    "invalid_arguments",
                    format!("missing required field: {missing}"),
                ));
            }
            handler(state, args)
        };
        let date = state
            .clock
            .now()
            .format("%a, %d %b %Y %H:%M:%S GMT")
            .to_string();
        let headers = [
            ("x-oauth-scopes", state.config.scopes.join(",")),
            ("date", date),
        ];
        Ok((headers, axum::Json(json!({"ok": true}).with(answer?))).into_response())
    };
    call::serve(slack, name, args, effect).await
}

/// In a form, structured arguments are JSON in a string.
fn form(encoded: &[u8]) -> Value {
    let field = |(key, value): (std::borrow::Cow<str>, std::borrow::Cow<str>)| {
        let structured = matches!(&*key, "blocks" | "view" | "metadata" | "files");
        let parsed = structured
            .then(|| serde_json::from_str(&value).ok())
            .flatten();
        (key.into_owned(), parsed.unwrap_or_else(|| value.into()))
    };
    Value::Object(url::form_urlencoded::parse(encoded).map(field).collect())
}

fn bearer(headers: &HeaderMap) -> String {
    let value = headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok());
    value
        .and_then(|value| value.strip_prefix("Bearer "))
        .unwrap_or_default()
        .to_owned()
}

fn authenticate(state: &State, token: &str) -> Result<(), Denial> {
    match token {
        "" => Err("not_authed".into()),
        _ if token != state.bot_token => Err("invalid_auth".into()),
        _ if state.token_revoked => Err("token_revoked".into()),
        _ => Ok(()),
    }
}

fn auth_test(state: &mut State, _: &Value) -> Answer {
    Ok(json!({
        "url": format!("{}/", state.url), "team": state.config.team_name, "user": "tilbot", "team_id": TEAM_ID,
        "user_id": BOT_USER_ID, "bot_id": BOT_ID, "is_enterprise_install": false,
    }))
}
