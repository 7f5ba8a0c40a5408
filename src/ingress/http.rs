//! `POST /slack/events`: events, commands and interactions, each signed by Slack.

use std::sync::Arc;

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::post,
};
use secrecy::{ExposeSecret, SecretString};
use slack_morphism::signature_verifier::{
    SlackEventSignatureVerifier as Verifier, SlackEventSignatureVerifierError,
};

use super::{Answer, Request, Router, dispatch, server::Upload};
use crate::workspace::Ctx;

/// Slack sends a view of up to 250 kB back with each click, escaped twice, with what was typed into
/// it.
pub const MAX_BODY_BYTES: usize = 4 * 1024 * 1024;

struct Endpoint {
    ctx: Ctx,
    router: Arc<Router>,
    verifier: Verifier,
}

pub fn routes(ctx: &Ctx, router: &Arc<Router>, signing_secret: &SecretString) -> axum::Router {
    let verifier = Verifier::new(&signing_secret.expose_secret().into());
    let endpoint = Endpoint {
        ctx: ctx.clone(),
        router: router.clone(),
        verifier,
    };
    axum::Router::new()
        .route("/slack/events", post(receive))
        .with_state(Arc::new(endpoint))
}

async fn receive(
    State(endpoint): State<Arc<Endpoint>>,
    request: axum::extract::Request,
) -> Response {
    let (head, body) = request.into_parts();
    let upload = match Upload::read(body, MAX_BODY_BYTES).await {
        Ok(upload) => upload,
        Err(refusal) => return refusal.into_response(),
    };
    let Some(body) = str::from_utf8(&upload)
        .ok()
        .filter(|body| endpoint.is_signed(&head.headers, body))
    else {
        return (
            StatusCode::UNAUTHORIZED,
            "the signature is missing, wrong or more than five minutes old",
        )
            .into_response();
    };
    let Some(request) = parse(body) else {
        tracing::warn!("Slack sent a payload that cannot be read");
        // Sending it again would not help.
        return (
            StatusCode::BAD_REQUEST,
            [("x-slack-no-retry", "1")],
            "unreadable payload",
        )
            .into_response();
    };
    drop(upload);
    match dispatch(&endpoint.ctx, &endpoint.router, request).await {
        Answer::Ack(Some(payload)) => Json(payload).into_response(),
        Answer::Ack(None) => StatusCode::OK.into_response(),
        Answer::NoAck => StatusCode::SERVICE_UNAVAILABLE.into_response(),
    }
}

/// An event comes as JSON, a command as a form, and an interaction as JSON in a form's `payload`.
fn parse(body: &str) -> Option<Request> {
    if body.trim_start().starts_with('{') {
        return Request::from_event(body).ok();
    }
    let mut fields = url::form_urlencoded::parse(body.as_bytes());
    let (first_name, first_value) = fields.next()?;
    if first_name == "payload" {
        return Request::from_interaction(&first_value).ok();
    }
    if let Ok(command) = serde_urlencoded::from_str(body) {
        return Some(Request::from_command(command));
    }
    // Slack checks a command's certificate with a form that has no command in it.
    let is_ssl_check = first_name == "ssl_check" || fields.any(|(name, _)| name == "ssl_check");
    is_ssl_check.then_some(Request::Other)
}

impl Endpoint {
    fn is_signed(&self, headers: &HeaderMap, body: &str) -> bool {
        let header = |name| {
            headers
                .get(name)
                .and_then(|value| value.to_str().ok())
                .unwrap_or_default()
        };
        let signature = header(Verifier::SLACK_SIGNED_HASH_HEADER);
        let timestamp = header(Verifier::SLACK_SIGNED_TIMESTAMP);
        let age = timestamp
            .parse()
            .map(|signed_at| self.ctx.now().timestamp().abs_diff(signed_at));
        let is_recent =
            age.is_ok_and(|age| age <= Verifier::MAX_TIMESTAMP_AGE_SECONDS.unsigned_abs());
        if !is_recent {
            return false;
        }
        // The age was judged above, by the database's clock. The verifier judges it again by this
        // pod's, which may be off. It does so only once the signature has matched, so that error
        // still proves the signature.
        matches!(
            self.verifier.verify(signature, body, timestamp),
            Ok(()) | Err(SlackEventSignatureVerifierError::IncorrectOrExpiredTimestampError(_))
        )
    }
}
