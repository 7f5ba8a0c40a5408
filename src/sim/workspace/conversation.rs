//! Channels and DMs with the bot.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::{Index, IndexMut},
};

use serde_json::{Value, json};

use super::{Post, State};
use crate::sim::{
    ids::{BOT_USER_ID, ChannelId, Slot, Ts, UserId},
    log::Denial,
};

pub(in crate::sim) struct Conversation {
    pub id: ChannelId,
    pub name: String,
    /// The member at the other end, when this is a DM.
    pub dm_with: Option<UserId>,
    pub private: bool,
    pub ext_shared: bool,
    pub archived: bool,
    pub members: BTreeSet<UserId>,
    pub posts: BTreeMap<Ts, Post>,
    created: i64,
}

impl Conversation {
    pub fn has_bot(&self) -> bool {
        self.members.contains(BOT_USER_ID)
    }

    pub fn is_public(&self) -> bool {
        !self.private && self.dm_with.is_none()
    }

    /// Picks among the scopes for a public channel, a private one and a DM.
    pub fn by_kind(&self, [public, private, dm]: [&'static str; 3]) -> &'static str {
        match (&self.dm_with, self.private) {
            (Some(_), _) => dm,
            (None, true) => private,
            (None, false) => public,
        }
    }

    pub fn json(&self) -> Value {
        match &self.dm_with {
            Some(user) => {
                json!({"id": self.id, "created": self.created, "is_im": true, "user": user})
            }
            None => json!({
                "id": self.id, "name": self.name, "name_normalized": self.name, "created": self.created,
                "is_channel": true, "is_group": false, "is_im": false, "is_mpim": false, "is_private": self.private,
                "is_archived": self.archived, "is_general": self.name == "general", "is_member": self.has_bot(),
                "is_shared": self.ext_shared, "is_ext_shared": self.ext_shared, "is_org_shared": false,
                "is_pending_ext_shared": false,
            }),
        }
    }
}

impl Index<Slot> for State {
    type Output = Conversation;
    fn index(&self, slot: Slot) -> &Conversation {
        &self.conversations[slot.0]
    }
}

impl IndexMut<Slot> for State {
    fn index_mut(&mut self, slot: Slot) -> &mut Conversation {
        &mut self.conversations[slot.0]
    }
}

impl State {
    fn create(&mut self, name: &str, dm_with: Option<UserId>) -> Slot {
        let id = ChannelId(self.next_id(if dm_with.is_some() { "D" } else { "C" }));
        let slot = Slot(self.conversations.len());
        self.slots.insert(id.clone(), slot);
        self.conversations.push(Conversation {
            id,
            name: name.to_owned(),
            members: dm_with
                .iter()
                .flat_map(|user| [user.clone(), BOT_USER_ID.into()])
                .collect(),
            dm_with,
            private: false,
            ext_shared: false,
            archived: false,
            posts: BTreeMap::new(),
            created: self.clock.now().timestamp(),
        });
        slot
    }

    pub fn channel_named(&mut self, name: &str) -> Slot {
        let slot = self
            .channels_by_name
            .get(name)
            .copied()
            .unwrap_or_else(|| self.create(name, None));
        self.channels_by_name.insert(name.to_owned(), slot);
        slot
    }

    pub fn dm(&mut self, user: &UserId) -> Slot {
        let slot = self
            .dms
            .get(user)
            .copied()
            .unwrap_or_else(|| self.create("directmessage", Some(user.clone())));
        self.dms.insert(user.clone(), slot);
        slot
    }

    /// A conversation that the bot can know of: private ones that it is not in do not exist for it.
    pub fn visible(&self, id: &str) -> Result<Slot, Denial> {
        let slot = self
            .slots
            .get(id)
            .copied()
            .filter(|slot| self[*slot].is_public() || self[*slot].has_bot());
        Ok(slot.ok_or("channel_not_found")?)
    }

    pub fn joined(&self, id: &str) -> Result<Slot, Denial> {
        let slot = self.visible(id)?;
        if self[slot].has_bot() {
            Ok(slot)
        } else {
            Err("not_in_channel".into())
        }
    }

    /// Where the bot's post to a conversation's or a member's id goes.
    pub fn destination(&mut self, id: &str) -> Result<Slot, Denial> {
        let slot = if self.people.contains_key(id) {
            self.dm(&id.into())
        } else {
            self.visible(id)?
        };
        let conversation = &self[slot];
        match conversation.dm_with.as_ref().map(|user| &self.people[user]) {
            Some(person) if person.deactivated => Err("user_disabled".into()),
            Some(person) if person.bot => Err("cannot_dm_bot".into()),
            Some(person) if person.external => Err("channel_not_found".into()),
            _ if conversation.archived => Err("is_archived".into()),
            _ if !conversation.has_bot() => Err("not_in_channel".into()),
            _ => Ok(slot),
        }
    }

    /// Adds a member, with the join message that the channel shows.
    pub fn join(&mut self, slot: Slot, user: &UserId) {
        if self[slot].members.insert(user.clone()) {
            let body = json!({"subtype": "channel_join", "text": format!("<@{user}> has joined the channel")});
            self.post(slot, Post::new(user, body));
        }
    }
}
