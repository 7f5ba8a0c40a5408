//! Everything that the workspace holds, behind one lock.

mod conversation;
mod file;
mod person;
mod post;
mod view;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Instant,
};

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

pub(super) use self::{
    conversation::Conversation,
    file::File,
    post::Post,
    view::{OpenView, Screen, Surface},
};
pub use self::{file::Upload, person::Person};
use super::{
    Config, Page,
    api::Budgets,
    clock::Clock,
    delivery::{Delivery, Event},
    faults::Faults,
    ids::{APP_ID, BOT_USER_ID, ChannelId, FileId, Slot, TEAM_ID, UserId},
    json::Json,
    log::{Denial, Log},
};

pub(super) struct Trigger {
    pub user: UserId,
    pub issued: Instant,
    pub used: bool,
}

pub(super) struct ResponseUrl {
    pub user: UserId,
    pub slot: Slot,
    /// The clicked message, which a reply may replace.
    pub source: Option<Surface>,
    pub issued: DateTime<Utc>,
    pub uses: u8,
}

#[derive(Default)]
pub(super) struct State {
    pub config: Config,
    pub url: String,
    pub bot_token: String,
    pub token_revoked: bool,
    pub clock: Clock,
    pub people: BTreeMap<UserId, Person>,
    pub people_by_name: HashMap<String, UserId>,
    pub conversations: Vec<Conversation>,
    pub slots: HashMap<ChannelId, Slot>,
    pub channels_by_name: HashMap<String, Slot>,
    pub dms: HashMap<UserId, Slot>,
    pub files: BTreeMap<FileId, File>,
    pub screens: HashMap<UserId, Screen>,
    pub triggers: HashMap<String, Trigger>,
    pub response_urls: HashMap<String, ResponseUrl>,
    pub faults: Faults,
    pub budgets: Budgets,
    pub log: Log,
    pub delivery: Delivery,
    pub page: Option<Arc<Page>>,
    /// Events raised under the lock, sent once it is released.
    pub raised: Vec<Event>,
    serial: u64,
}

impl State {
    pub fn new(config: Config, url: String) -> Self {
        let mut state = Self {
            config,
            url,
            bot_token: "xoxb-local".to_owned(),
            ..Self::default()
        };
        state.enrol(BOT_USER_ID.into(), Person::new("tilbot").bot());
        state
    }

    pub fn next_id(&mut self, prefix: &str) -> String {
        self.serial += 1;
        format!("{prefix}{:09}", self.serial)
    }

    pub fn require_scope(&mut self, scope: &'static str) -> Result<(), Denial> {
        self.log.scopes_needed.insert(scope);
        let granted = self.config.scopes.iter().any(|granted| granted == scope);
        granted
            .then_some(())
            .ok_or_else(|| Denial::mistake("missing_scope", scope))
    }

    pub fn emit(&mut self, event: Value) {
        self.emit_in(false, event);
    }

    fn emit_in(&mut self, ext_shared: bool, mut event: Value) {
        let now = self.clock.tick();
        if !event.has("event_ts") {
            event["event_ts"] = json!(now);
        }
        let mut callback = json!({
            "type": "event_callback", "token": "unused", "team_id": TEAM_ID, "api_app_id": APP_ID,
            "event_id": self.next_id("Ev"), "event_time": now.seconds(), "is_ext_shared_channel": ext_shared,
            "authorizations": [{"enterprise_id": null, "team_id": TEAM_ID, "user_id": BOT_USER_ID, "is_bot": true,
                                "is_enterprise_install": false}],
        });
        callback["event"] = event;
        self.raised.push(Event::new(callback));
    }

    pub fn screen(&mut self, user: &UserId) -> &mut Screen {
        self.screens.entry(user.clone()).or_default()
    }

    /// The name behind a member's or a channel's id.
    pub fn name_of(&self, id: &str) -> Option<String> {
        let person = self.people.get(id).map(|person| person.name.clone());
        person.or_else(|| self.slots.get(id).map(|slot| self[*slot].name.clone()))
    }

    /// The id behind `@name` or `#name`.
    pub fn id_of(&self, mention: &str) -> Option<String> {
        match mention.split_at_checked(1)? {
            ("@", name) => self.people_by_name.get(name).map(UserId::to_string),
            ("#", name) => self
                .channels_by_name
                .get(name)
                .map(|slot| self[*slot].id.to_string()),
            _ => None,
        }
    }
}
