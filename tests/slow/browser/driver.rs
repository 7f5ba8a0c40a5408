//! Headless Chromium, through the few WebDriver commands that the tests need.

use std::process::Stdio;

use tokio::process::{Child, Command};

use crate::support::{Value, eventually, http, json};

/// WebDriver's code for the Enter key.
pub const ENTER: &str = "\u{e007}";

pub struct Browser {
    session: String,
    driver: Child,
}

impl Browser {
    pub async fn open(url: &str) -> Self {
        let port = std::net::TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let mut driver = Command::new("chromedriver");
        let driver = driver
            .arg(format!("--port={port}"))
            .stdout(Stdio::null())
            .process_group(0)
            .spawn()
            .unwrap();
        let mut args = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-sync",
        ];
        args.extend([
            "--disable-background-networking",
            "--disable-component-update",
            "--window-size=1280,960",
        ]);
        if nix::unistd::geteuid().is_root() {
            args.push("--no-sandbox");
        }
        let wishes = json!({ "capabilities": { "alwaysMatch": { "goog:chromeOptions": { "args": args } } } });
        let mut browser = Self {
            session: format!("http://127.0.0.1:{port}/session"),
            driver,
        };
        let session = eventually("Chromium starts", async || browser.post("", &wishes).await).await;
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser.post("/url", &json!({ "url": url })).await.unwrap();
        browser
    }

    /// `None` when WebDriver answers with an error, as for an element that a redraw has replaced.
    async fn post(&self, path: &str, body: &Value) -> Option<Value> {
        let response = http()
            .post(format!("{}{path}", self.session))
            .json(body)
            .send()
            .await
            .ok()?;
        Some(
            response
                .error_for_status()
                .ok()?
                .json::<Value>()
                .await
                .ok()?["value"]
                .take(),
        )
    }

    async fn script(&self, script: &str, args: Value) -> Option<Value> {
        self.post("/execute/sync", &json!({ "script": script, "args": args }))
            .await
    }

    /// Does `action` to the first element that matches `css` and contains `text`, once there is
    /// one.
    async fn act(&self, css: &str, text: &str, action: &str, body: Value) {
        let find = "return [...document.querySelectorAll(arguments[0])].find(e => e.textContent.includes(arguments[1]))";
        eventually(
            &format!("{css} with {text:?} takes a {action}"),
            async || {
                let element = self.script(find, json!([css, text])).await?;
                self.post(
                    &format!(
                        "/element/{}/{action}",
                        element.as_object()?.values().next()?.as_str()?
                    ),
                    &body,
                )
                .await
            },
        )
        .await;
    }

    pub async fn click(&self, css: &str, text: &str) {
        self.act(css, text, "click", json!({})).await;
    }

    pub async fn type_into(&self, css: &str, keys: &str) {
        self.act(css, "", "value", json!({ "text": keys })).await;
    }

    /// Waits until an element shows `text`, and returns all that it shows.
    pub async fn sees(&self, css: &str, text: &str) -> String {
        eventually(&format!("{css} shows {text:?}"), async || {
            let shown = self
                .script(
                    "return document.querySelector(arguments[0])?.innerText",
                    json!([css]),
                )
                .await?;
            shown
                .as_str()
                .filter(|shown| shown.contains(text))
                .map(String::from)
        })
        .await
    }

    pub async fn count(&self, css: &str) -> Value {
        self.script(
            "return document.querySelectorAll(arguments[0]).length",
            json!([css]),
        )
        .await
        .unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // The group holds Chromium too.
        let group = nix::unistd::Pid::from_raw(self.driver.id().unwrap() as i32);
        nix::sys::signal::killpg(group, nix::sys::signal::SIGKILL).ok();
    }
}
