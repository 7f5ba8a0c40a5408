//! The demo page: the workspace in a browser, drawn from the bot's own Block Kit.
//!
//! It shares the local Slack's address, so permalinks open in it.

mod act;
mod state;

use std::sync::Arc;

use axum::{
    Router,
    extract::{self, DefaultBodyLimit, Path, Request},
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{Html, IntoResponse, Response},
    routing::{get, post},
};
use futures::{FutureExt, future::BoxFuture};

use super::LocalSlack;

/// Attachments travel as hex, so this admits 32 MB of them.
const ACTION_BYTES: usize = 64 << 20;
const POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

macro_rules! assets {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("assets/", $name)))),*] };
}

const ASSETS: [(&str, &str); 15] = assets![
    "app.js",
    "blocks.js",
    "composer.js",
    "dom.js",
    "elements.js",
    "messages.js",
    "overlays.js",
    "store.js",
    "text.js",
    "words.js",
    "layout.css",
    "blocks.css",
    "messages.css",
    "overlays.css",
    "icon.svg"
];

type Callback = Box<dyn Fn() -> BoxFuture<'static, ()> + Send + Sync>;

/// What the page offers besides the workspace itself.
#[derive(Default)]
pub struct Page {
    utc_offset: i32,
    clock_buttons: Vec<([&'static str; 2], Callback)>,
    shortcuts: Vec<(String, String)>,
    commands: Vec<(String, String)>,
}

impl Page {
    /// A page that shows times this many seconds east of UTC.
    pub fn new(utc_offset_seconds: i32) -> Self {
        Self {
            utc_offset: utc_offset_seconds,
            ..Self::default()
        }
    }

    /// Adds a button to the clock bar, labelled in English and in Korean. The bar is disabled until
    /// the callback ends.
    pub fn clock_button<F>(
        mut self,
        label: [&'static str; 2],
        press: impl Fn() -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        self.clock_buttons
            .push((label, Box::new(move || press().boxed())));
        self
    }

    /// Adds a message shortcut to each message's menu.
    pub fn shortcut(mut self, name: &str, callback_id: &str) -> Self {
        self.shortcuts
            .push((name.to_owned(), callback_id.to_owned()));
        self
    }

    /// Lets the composer run and suggest a slash command. Other text that begins with `/` is sent
    /// as a message.
    pub fn command(mut self, command: &str, description: &str) -> Self {
        self.commands
            .push((command.to_owned(), description.to_owned()));
        self
    }
}

impl LocalSlack {
    /// Turns the page on and returns its address. It opens as the first member added, or as
    /// `?member=NAME`.
    pub fn serve_page(&self, page: Page) -> String {
        self.lock().page = Some(Arc::new(page));
        format!("{}/", self.url())
    }

    fn page(&self) -> Result<Arc<Page>, StatusCode> {
        self.lock().page.clone().ok_or(StatusCode::NOT_FOUND)
    }
}

pub(super) fn routes() -> Router<LocalSlack> {
    Router::new()
        .route("/", get(index))
        .route("/archives/{*permalink}", get(index))
        .route("/files/{user}/{id}", get(file))
        .route("/page/assets/{name}", get(asset))
        .route("/page/state", get(state::state))
        .route("/page/act", post(act::act))
        .layer(DefaultBodyLimit::max(ACTION_BYTES))
}

/// While the page is on, a browser is near: other sites must not reach the workspace, even by
/// rebinding a name.
pub(super) async fn guard(
    extract::State(slack): extract::State<LocalSlack>,
    request: Request,
    next: Next,
) -> Response {
    if slack.page().is_err() {
        return next.run(request).await;
    }
    let headers = request.headers();
    let host = headers
        .get(header::HOST)
        .and_then(|host| host.to_str().ok())
        .unwrap_or_default();
    let is_local = matches!(host.split(':').next(), Some("127.0.0.1" | "localhost"));
    if !is_local
        || headers
            .get(header::ORIGIN)
            .is_some_and(|origin| *origin != format!("http://{host}"))
    {
        return (
            StatusCode::FORBIDDEN,
            "The demo answers only its own page, on this machine.",
        )
            .into_response();
    }
    let mut response = next.run(request).await;
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn index(
    extract::State(slack): extract::State<LocalSlack>,
) -> Result<Html<&'static str>, StatusCode> {
    slack
        .page()
        .map(|_| Html(include_str!("assets/index.html")))
}

async fn asset(Path(name): Path<String>) -> Result<Response, StatusCode> {
    let (_, content) = ASSETS
        .iter()
        .find(|(known, _)| *known == name)
        .ok_or(StatusCode::NOT_FOUND)?;
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "image/svg+xml",
    };
    Ok(([(header::CONTENT_TYPE, kind)], *content).into_response())
}

async fn file(
    extract::State(slack): extract::State<LocalSlack>,
    Path((_, id)): Path<(String, String)>,
) -> Result<Response, StatusCode> {
    slack.page()?;
    let state = slack.lock();
    let content = &state
        .files
        .get(id.as_str())
        .filter(|file| !file.deleted)
        .ok_or(StatusCode::NOT_FOUND)?
        .content;
    let name = url::form_urlencoded::byte_serialize(content.name.as_bytes())
        .collect::<String>()
        .replace('+', "%20");
    let disposition = format!("attachment; filename*=UTF-8''{name}");
    let headers = [
        (header::CONTENT_TYPE, content.mimetype()),
        (header::CONTENT_DISPOSITION, &disposition),
    ];
    Ok((headers, content.bytes.clone()).into_response())
}
