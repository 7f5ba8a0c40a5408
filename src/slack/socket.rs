//! Opening a Socket Mode connection. Its address is a credential, so it never leaves this file.

use reqwest::{StatusCode, Upgraded, Version, header};
use secrecy::SecretString;
use slack_morphism::prelude::*;
use tokio_tungstenite::tungstenite::handshake::{client::generate_key, derive_accept_key};
use url::Url;

use super::{
    Slack, SlackError, SlackResult, client::api_token, connector::transport_error, urls::domain_of,
};

impl Slack {
    /// Whether Slack takes this app-level token. No connection is opened.
    pub async fn check_app_token(&self, app_token: &SecretString) -> SlackResult<()> {
        self.ticket(app_token).await.map(drop)
    }

    /// A stream that is ready for WebSocket frames. Upgrading through the Web API's client gives it
    /// the same proxy, trusted certificates and timeouts.
    pub async fn open_socket(&self, app_token: &SecretString) -> SlackResult<Upgraded> {
        let key = generate_key();
        let request = self
            .connector()
            .http
            .get(self.ticket(app_token).await?)
            .version(Version::HTTP_11);
        let request = request
            .header(header::CONNECTION, "Upgrade")
            .header(header::UPGRADE, "websocket")
            .header(header::SEC_WEBSOCKET_VERSION, "13")
            .header(header::SEC_WEBSOCKET_KEY, &key);
        let response = request.send().await.map_err(transport_error)?;
        let accepted = response.headers().get(header::SEC_WEBSOCKET_ACCEPT);
        if response.status() != StatusCode::SWITCHING_PROTOCOLS
            || accepted.is_none_or(|accepted| *accepted != derive_accept_key(key.as_bytes()))
        {
            return Err(SlackError::Unavailable(format!(
                "HTTP {} in place of a WebSocket",
                response.status()
            )));
        }
        Ok(response.upgrade().await.map_err(transport_error)?)
    }

    async fn ticket(&self, app_token: &SecretString) -> SlackResult<Url> {
        let token = api_token(app_token);
        let session = self.client.open_session(&token);
        let reply = session
            .apps_connections_open(&SlackApiAppsConnectionOpenRequest::new())
            .await;
        let mut url = self.observe("socket_ticket", reply)?.url.0;
        let api = &self.connector().api;
        let scheme = if url.scheme() == "wss" {
            "https"
        } else {
            "http"
        };
        let is_slack = url.host() == api.host()
            || url
                .domain()
                .is_some_and(|host| host.ends_with(domain_of(api)));
        if !is_slack || scheme != api.scheme() || url.set_scheme(scheme).is_err() {
            return Err(SlackError::Rejected("address_outside_slack".into()));
        }
        Ok(url)
    }
}
