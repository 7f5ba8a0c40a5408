//! The Slack app's manifest.

use serde_json::{Value, json};
use url::Url;

use crate::{i18n::Locale, ingress::Event, t};

/// `docs/security.md` says what each is for.
pub const SCOPES: [&str; 13] = [
    "channels:history",
    "channels:join",
    "channels:read",
    "chat:write",
    "commands",
    "files:read",
    "files:write",
    "groups:history",
    "groups:read",
    "im:history",
    "im:write",
    "reactions:read",
    "users:read",
];

pub enum Transport {
    /// The address at which Slack reaches the pods.
    Http(Url),
    Socket,
}

pub fn manifest(transport: &Transport, locale: Locale) -> Value {
    let mut command = json!({
        "command": "/til",
        "description": t!(locale, "manifest-command"),
        "usage_hint": t!(locale, "manifest-command-hint"),
        // Mentions then arrive as ids.
        "should_escape": true,
    });
    let mut events = json!({ "bot_events": Event::SUBSCRIPTIONS });
    let mut interactivity = json!({ "is_enabled": true });
    if let Transport::Http(base) = transport {
        let url = request_url(base);
        command["url"] = json!(url);
        events["request_url"] = json!(url);
        interactivity["request_url"] = json!(url);
    }
    json!({
        "display_information": {
            "name": "tilbot",
            "description": t!(locale, "manifest-description"),
        },
        "features": {
            "app_home": {
                "home_tab_enabled": true,
                "messages_tab_enabled": true,
                "messages_tab_read_only_enabled": false,
            },
            "bot_user": { "display_name": "tilbot", "always_online": true },
            "shortcuts": [{
                "name": t!(locale, "manifest-shortcut"),
                "type": "message",
                "callback_id": "archive:bookmark",
                "description": t!(locale, "manifest-shortcut-description"),
            }],
            "slash_commands": [command],
        },
        "oauth_config": { "scopes": { "bot": SCOPES } },
        "settings": {
            "event_subscriptions": events,
            "interactivity": interactivity,
            "org_deploy_enabled": false,
            "socket_mode_enabled": matches!(transport, Transport::Socket),
            "token_rotation_enabled": false,
        },
    })
}

/// `base` may be given with or without the path.
fn request_url(base: &Url) -> String {
    let base = base.as_str().trim_end_matches('/');
    format!("{}/slack/events", base.trim_end_matches("/slack/events"))
}
