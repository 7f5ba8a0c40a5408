//! Setting up channels, changing them and reading them.

use serde_json::{Value, json};

use super::{Member, Message};
use crate::sim::{
    LocalSlack,
    ids::{BOT_USER_ID, ChannelId, OTHER_TEAM_ID, Slot, UserId},
    json::Json,
    workspace::{Post, State},
};

/// The member whom events name when the test does not say who acted.
const SOMEONE: &str = "USLACKBOT";

/// A channel, or a member's DM with the bot. Changes raise Slack's events and return the channel,
/// for chaining.
#[derive(Clone)]
pub struct Channel {
    pub(super) slack: LocalSlack,
    pub(in crate::sim) slot: Slot,
}

impl LocalSlack {
    /// The channel of this name. It is created, public and without the bot, if there is none.
    pub fn channel(&self, name: &str) -> Channel {
        Channel {
            slack: self.clone(),
            slot: self.lock().channel_named(name.trim_start_matches('#')),
        }
    }

    /// Every message of the bot's that is still there, in all conversations and threads, oldest
    /// first.
    pub fn bot_messages(&self) -> Vec<Message> {
        let slots = (0..self.lock().conversations.len()).map(Slot);
        let mut all: Vec<_> = slots
            .flat_map(|slot| {
                Channel {
                    slack: self.clone(),
                    slot,
                }
                .bot_messages()
            })
            .collect();
        all.sort_by_key(Message::ts);
        all
    }
}

impl Channel {
    pub fn id(&self) -> ChannelId {
        self.slack.lock()[self.slot].id.clone()
    }

    pub fn name(&self) -> String {
        self.slack.lock()[self.slot].name.clone()
    }

    pub fn has_bot(&self) -> bool {
        self.slack.lock()[self.slot].has_bot()
    }

    /// What the channel shows, oldest first: no thread replies, and no join messages.
    pub fn messages(&self) -> Vec<Message> {
        self.select(Post::is_top_level)
    }

    /// The bot's messages, thread replies included.
    pub fn bot_messages(&self) -> Vec<Message> {
        self.select(Post::is_from_bot)
    }

    /// Waits for a message containing `text`, in the channel or a thread, and returns the newest.
    pub async fn shows(&self, text: &str) -> Message {
        self.slack.newest_with(text, || self.select(|_| true)).await
    }

    pub(super) fn select(&self, wanted: impl Fn(&Post) -> bool) -> Vec<Message> {
        let state = self.slack.lock();
        let posts = state[self.slot]
            .posts
            .values()
            .filter(|post| post.body.str("subtype") != "channel_join");
        posts
            .filter(|post| wanted(post))
            .map(|post| Message::of(&self.slack, &state, self.slot, post))
            .collect()
    }

    fn change(&self, change: impl FnOnce(&mut State, Slot)) -> Self {
        self.slack.change(|state| change(state, self.slot));
        self.clone()
    }

    /// Raises `channel_{what}`. For a private channel it would be `group_{what}`, to which the app
    /// does not subscribe.
    fn announce(&self, what: &str, change: impl FnOnce(&mut State, Slot)) -> Self {
        self.change(|state, slot| {
            change(state, slot);
            if state[slot].is_public() {
                state.emit(json!({"type": format!("channel_{what}"), "channel": state[slot].id, "user": SOMEONE}));
            }
        })
    }

    /// Posts a message with exactly these fields, nulls included, as another app or Slack itself
    /// might.
    pub fn post_raw(&self, user: &str, body: Value) -> Self {
        self.change(|state, slot| _ = state.post(slot, Post::new(&UserId::from(user), body)))
    }

    /// From now on Slack gives this value for a field of a message. There is no event.
    pub fn garble(&self, message: &Message, field: &str, value: Value) -> Self {
        self.change(|state, slot| {
            let post = state[slot]
                .posts
                .get_mut(&message.ts())
                .expect("the message is in this channel");
            post.body[field] = value;
        })
    }

    pub fn invite_bot(&self) -> Self {
        self.change(|state, slot| state.join(slot, &BOT_USER_ID.into()))
    }

    pub fn remove_bot(&self) -> Self {
        self.announce("left", |state, slot| {
            _ = state[slot].members.remove(BOT_USER_ID)
        })
    }

    /// Adds a member without a join message. Writing in a channel does so too.
    pub fn add(&self, member: &Member) -> Self {
        self.change(|state, slot| _ = state[slot].members.insert(member.id()))
    }

    /// Adds a member with a `channel_join` message.
    pub fn invite(&self, member: &Member) -> Self {
        self.change(|state, slot| state.join(slot, &member.id()))
    }

    pub fn remove(&self, member: &Member) -> Self {
        self.change(|state, slot| _ = state[slot].members.remove(&member.id()))
    }

    pub fn archive(&self) -> Self {
        self.announce("archive", |state, slot| state[slot].archived = true)
    }

    pub fn unarchive(&self) -> Self {
        self.announce("unarchive", |state, slot| state[slot].archived = false)
    }

    /// Its only sign is a message of the subtype `channel_convert_to_private`, which Slack does not
    /// promise to deliver.
    pub fn make_private(&self) -> Self {
        self.change(|state, slot| {
            if !state[slot].posts.is_empty() {
                let body = json!({"subtype": "channel_convert_to_private", "text": "made this channel *private*."});
                state.post(slot, Post::new(&UserId::from(SOMEONE), body));
            }
            state[slot].private = true;
        })
    }

    /// Shares it with another company.
    pub fn share(&self) -> Self {
        self.change(|state, slot| {
            state[slot].ext_shared = true;
            if state[slot].has_bot() {
                let channel = &state[slot].id;
                state.emit(json!({"type": "channel_shared", "channel": channel, "connected_team_id": OTHER_TEAM_ID}));
            }
        })
    }

    /// Gives it a new id. The old one gets `channel_not_found` from then on.
    pub fn change_id(&self) -> Self {
        self.change(|state, slot| {
            let new = ChannelId(state.next_id("C"));
            let old = std::mem::replace(&mut state[slot].id, new.clone());
            state.emit(
                json!({"type": "channel_id_changed", "old_channel_id": old, "new_channel_id": new}),
            );
            state.slots.remove(&old);
            state.slots.insert(new, slot);
        })
    }
}
