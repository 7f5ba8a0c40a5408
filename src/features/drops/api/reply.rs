//! Responses.

use axum::{
    body::Body,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::json;

use crate::{
    clock::spelling::excerpt, error::Error, features::drops::engine::Outcome,
    ingress::server::UploadRefusal,
};

const MAX_MESSAGE_CHARS: usize = 300;

pub(super) fn json(status: StatusCode, body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    response.headers_mut().insert(
        header::CONTENT_TYPE,
        const { HeaderValue::from_static("application/json") },
    );
    response
}

pub(super) fn outcome(outcome: Outcome) -> Result<Response, Problem> {
    let won = |code: String| {
        format!(
            r#"{{"status":"won","code":{}}}"#,
            serde_json::Value::String(code)
        )
    };
    Ok(match outcome {
        Outcome::Won(code) => json(StatusCode::CREATED, won(code)),
        Outcome::WonBefore(code) => json(StatusCode::OK, won(code)),
        Outcome::Pending => json(StatusCode::ACCEPTED, r#"{"status":"pending"}"#),
        Outcome::SoldOut => json(StatusCode::CONFLICT, r#"{"status":"sold_out"}"#),
        Outcome::NotOpen(_) => json(StatusCode::CONFLICT, r#"{"status":"not_open"}"#),
        Outcome::Closed | Outcome::Paused => json(StatusCode::CONFLICT, r#"{"status":"closed"}"#),
        Outcome::NoSuchDrop => return Err(Problem::no_such_drop()),
        Outcome::WrongDoor | Outcome::Barred(_) => {
            return Err(Problem::new(
                StatusCode::FORBIDDEN,
                "this drop has a channel, so it is claimed in Slack",
            ));
        }
    })
}

/// An error response.
pub(super) struct Problem {
    status: StatusCode,
    message: String,
    field: Option<String>,
}

impl Problem {
    pub fn new(status: StatusCode, message: &str) -> Self {
        Self {
            status,
            message: message.to_owned(),
            field: None,
        }
    }

    /// The caller may have made up the field, and the message may quote them, so both are cut
    /// short.
    pub fn in_field(field: &str, message: &str) -> Self {
        let field = excerpt(field);
        let message: String = message.chars().take(MAX_MESSAGE_CHARS).collect();
        Self {
            status: StatusCode::BAD_REQUEST,
            message: format!("{field}: {message}"),
            field: Some(field),
        }
    }

    pub fn no_such_drop() -> Self {
        Self::new(StatusCode::NOT_FOUND, "there is no drop with this id")
    }
}

impl From<UploadRefusal> for Problem {
    fn from((status, message): UploadRefusal) -> Self {
        Self::new(status, message)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match &error {
            Error::Refused {
                field: Some(field), ..
            } => Self::in_field(field, &error.to_string()),
            Error::Refused { field: None, .. } => {
                Self::new(StatusCode::BAD_REQUEST, &error.to_string())
            }
            Error::Fault(_) => {
                tracing::error!(%error, "an API request failed");
                Self::new(
                    StatusCode::SERVICE_UNAVAILABLE,
                    "the request could not be completed; try again",
                )
            }
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut response = json(
            self.status,
            json!({ "error": self.message, "field": self.field }).to_string(),
        );
        if self.status == StatusCode::UNAUTHORIZED {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
