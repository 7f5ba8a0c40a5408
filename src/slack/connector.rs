//! slack-morphism's transport, on reqwest: its own has no timeout and ignores `HTTPS_PROXY`.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use futures::{FutureExt, future::BoxFuture};
use reqwest::{Client, RequestBuilder, Response, StatusCode, header, redirect};
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use slack_morphism::{
    ClientResult, SlackApiToken, SlackClientApiCallContext, SlackClientHttpConnector,
    SlackClientId, SlackClientSecret,
    errors::{
        SlackClientApiError, SlackClientError, SlackClientHttpError, SlackClientHttpProtocolError,
        SlackClientProtocolError, SlackClientSystemError, SlackRateLimitError,
    },
    multipart_form::FileMultipartData,
};
use url::Url;

use super::{Slack, WhoAmI, error::WrongWorkspace};
use crate::ids::TeamId;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
const USUAL_VIEW_BYTES: usize = 16 * 1024;
const CALL_TIMEOUT: Duration = Duration::from_secs(10);
pub(super) const FILE_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Connector {
    pub http: Client,
    pub api: Url,
    guard: OnceLock<Arc<Guard>>,
}

/// Holds every call back until Slack has said that the bot token is for our workspace. With
/// another's, our channels and people would all seem to be gone, and we would act on that.
struct Guard {
    ours: TeamId,
    theirs: OnceLock<TeamId>,
    auth_test: RequestBuilder,
}

impl Guard {
    async fn check(&self) -> ClientResult<()> {
        if self.theirs.get().is_none() {
            let me: WhoAmI = call(
                self.auth_test
                    .try_clone()
                    .expect("a request without a body"),
            )
            .await?;
            // Fails only if a concurrent call has already stored the same team.
            self.theirs.set(me.team_id).ok();
        }
        let Some(theirs) = self.theirs.get().filter(|theirs| **theirs != self.ours) else {
            return Ok(());
        };
        let wrong = WrongWorkspace {
            ours: self.ours.clone(),
            theirs: theirs.clone(),
        };
        Err(SlackClientError::SystemError(
            SlackClientSystemError::new().with_cause(wrong.into()),
        ))
    }
}

impl Slack {
    /// From now on, no call is made with a token for any workspace but `team`.
    pub fn keep_to(&self, team: &TeamId) {
        let token = self.token.as_ref().map_or("", |token| &token.token_value.0);
        let connector = self.connector();
        let auth_test = connector
            .http
            .get(connector.url_of("auth.test"))
            .bearer_auth(token);
        connector.guard.get_or_init(|| {
            Arc::new(Guard {
                ours: team.clone(),
                theirs: OnceLock::new(),
                auth_test,
            })
        });
    }
}

#[derive(Deserialize)]
struct Envelope {
    error: Option<String>,
    ok: bool,
}

impl Connector {
    pub fn new(api: &Url) -> reqwest::Result<Self> {
        use_ring();
        let mut http = Client::builder()
            .user_agent(concat!("tilbot/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(CALL_TIMEOUT)
            .pool_idle_timeout(Duration::from_secs(30))
            .redirect(redirect::Policy::none());
        if api.scheme() == "http" {
            http = http.no_proxy().tls_certs_only([]);
        }
        Ok(Self {
            http: http.build()?,
            api: api.clone(),
            guard: OnceLock::new(),
        })
    }

    /// Unlike a session's calls, this is done with `body` when it returns.
    pub fn post(
        &self,
        method: &str,
        token: &SlackApiToken,
        body: &impl Serialize,
    ) -> BoxFuture<'static, ClientResult<()>> {
        let request = self
            .with_json(self.url_of(method), body)
            .map(|request| request.bearer_auth(&token.token_value.0));
        self.call::<IgnoredAny>(request)
            .map(|reply| reply.map(drop))
            .boxed()
    }

    /// Every Web API call goes through here.
    fn call<T>(
        &self,
        request: ClientResult<RequestBuilder>,
    ) -> impl Future<Output = ClientResult<T>> + use<T>
    where
        T: DeserializeOwned,
    {
        let guard = self.guard.get().cloned();
        async move {
            if let Some(guard) = guard {
                guard.check().await?;
            }
            call(request?).await
        }
    }

    fn url_of(&self, method: &str) -> Url {
        let mut url = self.api.clone();
        url.set_path(&format!(
            "{}/{method}",
            self.api.path().trim_end_matches('/')
        ));
        url
    }

    fn with_json(&self, url: Url, body: &impl Serialize) -> ClientResult<RequestBuilder> {
        let mut json = Vec::with_capacity(USUAL_VIEW_BYTES);
        serde_json::to_writer(&mut json, body).map_err(unreadable)?;
        Ok(self
            .http
            .post(url)
            .header(header::CONTENT_TYPE, "application/json; charset=utf-8")
            .body(json))
    }
}

/// Chooses the cryptography behind TLS, which rustls wants to know before the first client is
/// built.
#[expect(
    deprecated,
    reason = "sqlx brings ring in any case; it only lacks post-quantum key exchange"
)]
pub fn use_ring() {
    // Fails only if a provider is already installed.
    rustls::crypto::ring::default_provider()
        .install_default()
        .ok();
}

/// Sends, and turns every status but success into an error.
pub(super) async fn send(request: RequestBuilder) -> ClientResult<Response> {
    let response = request.send().await.map_err(transport_error)?;
    match response.status() {
        status if status.is_success() => Ok(response),
        StatusCode::TOO_MANY_REQUESTS => {
            let seconds = response
                .headers()
                .get(header::RETRY_AFTER)
                .and_then(|value| value.to_str().ok()?.parse().ok());
            Err(SlackClientError::RateLimitError(
                SlackRateLimitError::new().opt_retry_after(seconds.map(Duration::from_secs)),
            ))
        }
        status => Err(SlackClientError::HttpError(SlackClientHttpError::new(
            status,
        ))),
    }
}

pub(super) fn transport_error(error: reqwest::Error) -> SlackClientError {
    let never_sent = error.is_connect() || error.is_builder();
    // Response and upload URLs are secrets.
    let error = anyhow::Error::from(error.without_url());
    if never_sent {
        SlackClientError::SystemError(
            SlackClientSystemError::new().with_message(format!("{error:#}")),
        )
    } else {
        SlackClientError::HttpProtocolError(
            SlackClientHttpProtocolError::new().with_cause(error.into()),
        )
    }
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> ClientResult<T> {
    serde_json::from_slice(body).map_err(unreadable)
}

fn unreadable(error: serde_json::Error) -> SlackClientError {
    SlackClientError::ProtocolError(SlackClientProtocolError::new(error))
}

async fn call<T: DeserializeOwned>(request: RequestBuilder) -> ClientResult<T> {
    let body = send(request)
        .await?
        .bytes()
        .await
        .map_err(transport_error)?;
    match parse(&body)? {
        Envelope { ok: true, .. } => parse(&body),
        Envelope { error, .. } => Err(SlackClientError::ApiError(SlackClientApiError::new(
            error.unwrap_or_default(),
        ))),
    }
}

fn authorized(request: RequestBuilder, context: &SlackClientApiCallContext<'_>) -> RequestBuilder {
    match context.token {
        Some(token) => request.bearer_auth(&token.token_value.0),
        None => request,
    }
}

impl SlackClientHttpConnector for Connector {
    fn create_method_uri_path(&self, method: &str) -> ClientResult<Url> {
        Ok(self.url_of(method))
    }

    fn http_get_uri<'a, RS>(
        &'a self,
        url: Url,
        context: SlackClientApiCallContext<'a>,
    ) -> BoxFuture<'a, ClientResult<RS>>
    where
        RS: DeserializeOwned + Send + 'a,
    {
        self.call(Ok(authorized(self.http.get(url), &context)))
            .boxed()
    }

    fn http_post_uri<'a, RQ, RS>(
        &'a self,
        url: Url,
        body: &'a RQ,
        context: SlackClientApiCallContext<'a>,
    ) -> BoxFuture<'a, ClientResult<RS>>
    where
        RQ: Serialize + Send + Sync,
        RS: DeserializeOwned + Send + 'a,
    {
        let request = self
            .with_json(url, body)
            .map(|request| authorized(request, &context));
        self.call(request).boxed()
    }

    fn http_post_uri_binary<'a, 'p, RS>(
        &'a self,
        url: Url,
        content_type: String,
        data: &'a [u8],
        _: SlackClientApiCallContext<'a>,
    ) -> BoxFuture<'a, ClientResult<RS>>
    where
        RS: DeserializeOwned + Send + 'a,
    {
        // An upload URL is its own credential, and answers in plain text.
        let request = self
            .http
            .post(url)
            .header(header::CONTENT_TYPE, content_type)
            .timeout(FILE_TIMEOUT);
        send(request.body(data.to_vec()))
            .map(|sent| sent.and_then(|_| parse(b"{}")))
            .boxed()
    }

    fn http_get_with_client_secret<'a, RS>(
        &'a self,
        url: Url,
        client_id: &'a SlackClientId,
        client_secret: &'a SlackClientSecret,
    ) -> BoxFuture<'a, ClientResult<RS>>
    where
        RS: DeserializeOwned + Send + 'a,
    {
        call(
            self.http
                .get(url)
                .basic_auth(&client_id.0, Some(&client_secret.0)),
        )
        .boxed()
    }

    /// Only `files.upload` needs this, and Slack has retired that method.
    fn http_post_uri_multipart_form<'a, 'p, RS, PT, TS>(
        &'a self,
        _: Url,
        _: Option<FileMultipartData<'p>>,
        _: &'p PT,
        _: SlackClientApiCallContext<'a>,
    ) -> BoxFuture<'a, ClientResult<RS>>
    where
        RS: DeserializeOwned + Send + 'a,
        PT: IntoIterator<Item = (&'p str, Option<TS>)> + Clone,
        TS: AsRef<str> + 'p + Send,
    {
        std::future::ready(Err(SlackClientError::ApiError(SlackClientApiError::new(
            "method_deprecated".into(),
        ))))
        .boxed()
    }
}
