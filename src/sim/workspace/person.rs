//! Members of the workspace.

use serde_json::{Value, json};

use super::State;
use crate::sim::{
    ids::{OTHER_TEAM_ID, TEAM_ID, UserId},
    json::Json,
};

/// A member's profile. The default is a full member in Seoul who reads English.
#[derive(Clone, Debug)]
pub struct Person {
    pub name: String,
    pub real_name: String,
    pub locale: String,
    pub tz: String,
    /// Seconds east of UTC.
    pub tz_offset: i32,
    pub admin: bool,
    pub owner: bool,
    pub guest: bool,
    pub bot: bool,
    pub deactivated: bool,
    /// From another company, met in a shared channel.
    pub external: bool,
}

impl Person {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            real_name: name.to_owned(),
            locale: "en-US".to_owned(),
            tz: "Asia/Seoul".to_owned(),
            tz_offset: 9 * 3600,
            admin: false,
            owner: false,
            guest: false,
            bot: false,
            deactivated: false,
            external: false,
        }
    }

    pub fn real_name(self, name: &str) -> Self {
        Self {
            real_name: name.to_owned(),
            ..self
        }
    }

    pub fn locale(self, locale: &str) -> Self {
        Self {
            locale: locale.to_owned(),
            ..self
        }
    }

    pub fn tz(self, zone: &str, offset_seconds: i32) -> Self {
        Self {
            tz: zone.to_owned(),
            tz_offset: offset_seconds,
            ..self
        }
    }

    pub fn admin(self) -> Self {
        Self {
            admin: true,
            ..self
        }
    }

    pub fn owner(self) -> Self {
        Self {
            admin: true,
            owner: true,
            ..self
        }
    }

    pub fn guest(self) -> Self {
        Self {
            guest: true,
            ..self
        }
    }

    pub fn bot(self) -> Self {
        Self { bot: true, ..self }
    }

    pub fn deactivated(self) -> Self {
        Self {
            deactivated: true,
            ..self
        }
    }

    pub fn external(self) -> Self {
        Self {
            external: true,
            ..self
        }
    }

    pub(in crate::sim) fn team(&self) -> &'static str {
        if self.external {
            OTHER_TEAM_ID
        } else {
            TEAM_ID
        }
    }

    pub(in crate::sim) fn json(&self, id: &UserId, with_locale: bool) -> Value {
        json!({
            "id": id, "team_id": self.team(), "name": self.name, "real_name": self.real_name,
            "deleted": self.deactivated, "tz": self.tz, "tz_offset": self.tz_offset,
            "profile": {"real_name": self.real_name, "display_name": self.real_name, "team": self.team()},
            "is_admin": self.admin, "is_owner": self.owner, "is_primary_owner": self.owner, "is_bot": self.bot,
            "is_restricted": self.guest, "is_ultra_restricted": false, "is_app_user": false,
        })
        .with(json!({"locale": with_locale.then_some(&self.locale)}))
    }
}

impl State {
    pub fn enrol(&mut self, id: UserId, person: Person) {
        self.people_by_name.insert(person.name.clone(), id.clone());
        self.people.insert(id, person);
    }
}
