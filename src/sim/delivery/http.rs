//! Signed requests to a pod.

use std::time::Duration;

use chrono::TimeDelta;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::{Ack, Delivery, Request};
use crate::sim::{LocalSlack, SIGNING_SECRET};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";

/// How a raw request is signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signature {
    Valid,
    WrongSecret,
    /// Rightly signed, with a timestamp this far from the workspace's clock.
    Skewed(TimeDelta),
    Missing,
}

pub(in crate::sim) fn client() -> reqwest::Client {
    // reqwest wants a provider even for plain HTTP. Trusting nobody saves reading the system's
    // certificates.
    #[allow(deprecated, reason = "the provider is never used for a handshake here")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .pool_idle_timeout(Duration::from_secs(2));
    builder
        .build()
        .expect("a client without certificates always builds")
}

pub(super) fn sign(secret: &str, timestamp: i64, body: &[u8]) -> String {
    let mac =
        Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("HMAC takes keys of any length");
    let digest = mac
        .chain_update(format!("v0:{timestamp}:"))
        .chain_update(body)
        .finalize();
    format!("v0={}", hex::encode(digest.into_bytes()))
}

impl LocalSlack {
    /// Posts any bytes to a pod, once: as JSON if they begin with `{`, else as a form.
    pub(in crate::sim) async fn send_raw(
        &self,
        body: Vec<u8>,
        signature: Signature,
        pod: Option<&str>,
    ) -> Ack {
        self.timed(self.post(body, signature, None, pod)).await
    }

    pub(super) async fn send_http(&self, request: Request<'_>, pod: Option<&str>) -> Ack {
        let (body, retry) = match request {
            Request::Event(event, retry) => (Ok(event.to_string()), retry),
            Request::Interaction(payload) => (
                serde_urlencoded::to_string([("payload", payload.to_string())]),
                None,
            ),
            Request::Command(fields) => (serde_urlencoded::to_string(fields), None),
        };
        self.post(
            body.expect("a form holds only strings").into_bytes(),
            Signature::Valid,
            retry,
            pod,
        )
        .await
    }

    async fn post(
        &self,
        body: Vec<u8>,
        signature: Signature,
        retry: Option<(usize, &str)>,
        pod: Option<&str>,
    ) -> Ack {
        let url = {
            let Delivery { pods, turn, .. } = &mut self.lock().delivery;
            Delivery::choose(turn, pods, pod).map(|base| format!("{base}/slack/events"))
        };
        let Some(url) = url else {
            return Ack::failed("connection_failed");
        };
        let mut request = self.0.http.post(url).header(
            "content-type",
            if body.starts_with(b"{") { JSON } else { FORM },
        );
        if signature != Signature::Missing {
            let skew = if let Signature::Skewed(skew) = signature {
                skew
            } else {
                TimeDelta::zero()
            };
            let timestamp = (self.now() + skew).timestamp();
            let secret = if signature == Signature::WrongSecret {
                "another secret"
            } else {
                SIGNING_SECRET
            };
            request = request
                .header("x-slack-request-timestamp", timestamp)
                .header("x-slack-signature", sign(secret, timestamp, &body));
        }
        if let Some((number, reason)) = retry {
            request = request
                .header("x-slack-retry-num", number)
                .header("x-slack-retry-reason", reason);
        }
        let answer = async {
            let response = request.body(body).send().await?;
            let no_retry = response
                .headers()
                .get("x-slack-no-retry")
                .is_some_and(|value| value == "1");
            let status = response.status().as_u16();
            reqwest::Result::Ok(Ack {
                status,
                no_retry,
                body: response.text().await?,
                ..Ack::default()
            })
        };
        answer
            .await
            .unwrap_or_else(|_| Ack::failed("connection_failed"))
    }
}
