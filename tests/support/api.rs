//! A caller of the drops API.

use serde_json::{Value, json};

use super::{API_TOKEN, World, http};

#[derive(Clone)]
pub struct Api {
    client: reqwest::Client,
    base: String,
}

impl Api {
    pub fn at(url: &str) -> Self {
        Self {
            client: http(),
            base: format!("{url}/api/v1"),
        }
    }

    /// The world's first and last pod.
    pub fn of(world: &World) -> [Self; 2] {
        [world.pods.first(), world.pods.last()]
            .map(|pod| Self::at(&format!("http://{}", pod.unwrap().address)))
    }

    /// A POST if there is a body, else a GET.
    pub async fn send(
        &self,
        path: &str,
        token: &str,
        body: Option<String>,
    ) -> reqwest::Result<(u16, Value)> {
        let url = format!("{}{path}", self.base);
        let request = match body {
            Some(body) => self
                .client
                .post(url)
                .header("content-type", "application/json")
                .body(body),
            None => self.client.get(url),
        };
        let response = request.bearer_auth(token).send().await?;
        Ok((response.status().as_u16(), response.json().await?))
    }

    pub async fn get(&self, path: &str) -> (u16, Value) {
        self.send(path, API_TOKEN, None).await.unwrap()
    }

    pub async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        self.send(path, API_TOKEN, Some(body.to_string()))
            .await
            .unwrap()
    }

    /// Returns the new drop's id.
    pub async fn create(&self, body: Value) -> String {
        let (status, drop) = self.post("/drops", body).await;
        assert_eq!(status, 201, "{drop}");
        drop["id"].to_string()
    }

    pub async fn try_claim(&self, drop: &str, user: &str) -> reqwest::Result<(u16, Value)> {
        self.send(
            &format!("/drops/{drop}/claims"),
            API_TOKEN,
            Some(json!({ "user_id": user }).to_string()),
        )
        .await
    }

    pub async fn claim(&self, drop: &str, user: &str) -> (u16, Value) {
        self.try_claim(drop, user).await.unwrap()
    }

    /// The `status` of the answer to a claim.
    pub async fn outcome(&self, drop: &str, user: &str) -> String {
        self.claim(drop, user).await.1["status"]
            .as_str()
            .unwrap()
            .to_owned()
    }
}
