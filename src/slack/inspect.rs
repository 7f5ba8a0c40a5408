//! What only the headers of a reply tell.

use reqwest::header;
use serde_json::Value;
use slack_morphism::SlackClientHttpConnector;

use super::{
    Slack, SlackError, SlackResult, WhoAmI,
    connector::{send, transport_error},
};
use crate::clock::Time;

pub struct Inspection {
    pub me: WhoAmI,
    /// Those that the bot token was granted.
    pub scopes: Option<Vec<String>>,
    /// Slack's clock, to the second.
    pub time: Option<Time>,
}

impl Slack {
    pub async fn inspect(&self) -> SlackResult<Inspection> {
        let token = self.token.as_ref().map_or("", |token| &token.token_value.0);
        let url = self.connector().create_method_uri_path("auth.test")?;
        let response = send(self.connector().http.get(url).bearer_auth(token)).await?;
        let header = |name: &str| {
            response
                .headers()
                .get(name)
                .and_then(|value| value.to_str().ok())
        };
        let scopes = header("x-oauth-scopes")
            .map(|list| list.split(',').map(|scope| scope.trim().into()).collect());
        let time = header(header::DATE.as_str())
            .and_then(|date| chrono::DateTime::parse_from_rfc2822(date).ok());
        let reply: Value = response.json().await.map_err(transport_error)?;
        if let Some(code) = reply["error"].as_str() {
            return Err(SlackError::from_code(code.into()));
        }
        let me = serde_json::from_value(reply)
            .map_err(|_| SlackError::Unknown("an unreadable reply".into()))?;
        Ok(Inspection {
            me,
            scopes,
            time: time.map(Time::from),
        })
    }
}
