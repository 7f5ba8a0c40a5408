//! Slack's failures, sorted by what the caller should do next.

use std::time::Duration;

use slack_morphism::errors::SlackClientError;

use crate::ids::TeamId;

/// For a rate limit that comes without `Retry-After`.
const DEFAULT_RETRY_AFTER: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum SlackError {
    /// The call may have taken effect.
    #[error("no clear answer from Slack: {0}")]
    Unknown(String),
    #[error("Slack asks to wait {} s", .0.as_secs())]
    RateLimited(Duration),
    /// It took no effect and may work later.
    #[error("Slack is unavailable: {0}")]
    Unavailable(String),
    /// Nothing works until an operator fixes the app or its token.
    #[error("Slack refuses the app: {0}")]
    AppRefused(String),
    /// This call will never work: the destination or the payload is wrong.
    #[error("Slack answered {0}")]
    Rejected(String),
}

/// The token is not for the workspace that the database belongs to.
#[derive(Clone, Debug, thiserror::Error)]
#[error("this database belongs to workspace {ours}, but the token to {theirs}")]
pub(super) struct WrongWorkspace {
    pub ours: TeamId,
    pub theirs: TeamId,
}

impl SlackError {
    /// Whether Slack rejected the call with one of these error codes.
    pub fn is_any(&self, codes: &[&str]) -> bool {
        matches!(self, Self::Rejected(code) if codes.contains(&code.as_str()))
    }

    pub(super) fn from_code(code: String) -> Self {
        match code.as_str() {
            "internal_error" | "fatal_error" | "update_failed" | "file_update_failed" => {
                Self::Unknown(code)
            }
            "ratelimited" | "rate_limited" => Self::RateLimited(DEFAULT_RETRY_AFTER),
            "service_unavailable"
            | "request_timeout"
            | "team_added_to_org"
            | "org_login_required"
            | "external_channel_migrating" => Self::Unavailable(code),
            "invalid_auth"
            | "not_authed"
            | "token_revoked"
            | "token_expired"
            | "account_inactive"
            | "accesslimited"
            | "missing_scope"
            | "not_allowed_token_type"
            | "messages_tab_disabled"
            | "not_enabled" => Self::AppRefused(code),
            _ => Self::Rejected(code),
        }
    }
}

impl From<SlackClientError> for SlackError {
    fn from(error: SlackClientError) -> Self {
        match error {
            SlackClientError::ApiError(api) => Self::from_code(api.code),
            SlackClientError::RateLimitError(limit) => {
                Self::RateLimited(limit.retry_after.unwrap_or(DEFAULT_RETRY_AFTER))
            }
            SlackClientError::HttpError(http) if http.status_code.is_server_error() => {
                Self::Unknown(format!("HTTP {}", http.status_code))
            }
            SlackClientError::HttpError(http) => {
                Self::Unavailable(format!("HTTP {}", http.status_code))
            }
            SlackClientError::SystemError(system) => match system.cause {
                Some(cause) if cause.is::<WrongWorkspace>() => Self::AppRefused(cause.to_string()),
                _ => Self::Unavailable(system.message.unwrap_or_default()),
            },
            // A parser's message can quote the reply, and so people's text.
            SlackClientError::ProtocolError(_) => Self::Unknown("an unreadable reply".into()),
            other => Self::Unknown(other.to_string()),
        }
    }
}
