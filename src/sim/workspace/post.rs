//! Messages: posting, editing, deleting and reacting, each with its event.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::State;
use crate::sim::{
    ids::{APP_ID, BOT_ID, BOT_USER_ID, FileId, MessageRef, Slot, TEAM_ID, Ts, UserId},
    json::Json,
    log::Denial,
};

#[derive(Clone)]
pub(in crate::sim) struct Post {
    /// Zero until posted, unless the post is backdated.
    pub ts: Ts,
    pub user: UserId,
    pub thread: Option<Ts>,
    /// `text`, `blocks`, `metadata`, `subtype` and the like.
    pub body: Value,
    pub files: Vec<FileId>,
    pub reactions: Vec<(String, Vec<UserId>)>,
    pub replies: BTreeSet<Ts>,
}

impl Post {
    pub fn new(user: &UserId, body: Value) -> Self {
        let (files, reactions, replies) = Default::default();
        Self {
            ts: Ts::default(),
            user: user.clone(),
            thread: None,
            body,
            files,
            reactions,
            replies,
        }
    }

    pub fn from_bot(body: Value) -> Self {
        let profile = json!({"id": BOT_ID, "app_id": APP_ID, "name": "tilbot", "deleted": false, "team_id": TEAM_ID});
        Self::new(
            &BOT_USER_ID.into(),
            body.with(json!({"bot_id": BOT_ID, "app_id": APP_ID, "bot_profile": profile})),
        )
    }

    pub fn is_from_bot(&self) -> bool {
        *self.user == *BOT_USER_ID
    }

    /// Whether the channel itself shows it, rather than only a thread.
    pub fn is_top_level(&self) -> bool {
        self.thread.is_none() || self.body.str("subtype") == "thread_broadcast"
    }
}

impl State {
    /// Older messages are hidden, with no event.
    pub fn horizon(&self) -> Ts {
        let oldest = self
            .config
            .history_days
            .map(|days| self.clock.now() - chrono::TimeDelta::days(days));
        Ts(oldest.map_or(0, |time| time.timestamp_micros()))
    }

    pub fn find(&self, at: MessageRef) -> Result<&Post, Denial> {
        Ok(self[at.slot]
            .posts
            .get(&at.ts)
            .filter(|post| post.ts >= self.horizon())
            .ok_or("message_not_found")?)
    }

    fn find_mut(&mut self, at: MessageRef) -> Result<&mut Post, Denial> {
        Ok(self[at.slot]
            .posts
            .get_mut(&at.ts)
            .ok_or("message_not_found")?)
    }

    pub fn post_json(&self, slot: Slot, post: &Post) -> Value {
        let posts = &self[slot].posts;
        let author = self.people.get(&post.user);
        let mut json = post.body.clone().with(json!({
            "type": "message", "ts": post.ts, "user": post.user, "team": author.map(|person| person.team()),
            "user_team": author.filter(|_| self[slot].ext_shared).map(|person| person.team()),
            "thread_ts": post.thread,
            "parent_user_id": post.thread.and_then(|parent| posts.get(&parent)).map(|parent| &parent.user),
        }));
        if let Some(latest) = post.replies.last() {
            let users: BTreeSet<_> = post
                .replies
                .iter()
                .filter_map(|ts| Some(&posts.get(ts)?.user))
                .collect();
            json = json.with(json!({
                "thread_ts": post.ts, "reply_count": post.replies.len(), "latest_reply": latest,
                "reply_users_count": users.len(), "reply_users": users.iter().take(5).collect::<Vec<_>>(),
            }));
        }
        if !post.files.is_empty() {
            json["files"] = post.files.iter().map(|id| self.file_json(id)).collect();
        }
        if !post.reactions.is_empty() {
            let reaction = |(name, users): &(_, Vec<_>)| json!({"name": name, "users": users, "count": users.len()});
            json["reactions"] = post.reactions.iter().map(reaction).collect();
        }
        json
    }

    pub fn message_json(&self, at: MessageRef) -> Result<Value, Denial> {
        Ok(self.post_json(at.slot, self.find(at)?))
    }

    pub fn permalink(&self, slot: Slot, post: &Post) -> String {
        let channel = &self[slot].id;
        let link = format!("{}/archives/{channel}/p{}", self.url, post.ts.0);
        match post.thread.or(post.replies.first().map(|_| post.ts)) {
            Some(thread) => format!("{link}?thread_ts={thread}&cid={channel}"),
            None => link,
        }
    }

    pub fn post(&mut self, slot: Slot, mut post: Post) -> MessageRef {
        if post.ts == Ts::default() {
            post.ts = self.clock.tick();
        }
        while self[slot].posts.contains_key(&post.ts) {
            post.ts.0 += 1;
        }
        // A reply to a reply joins the same thread; one to a message that is gone lands in the
        // channel.
        let posts = &mut self[slot].posts;
        post.thread = post
            .thread
            .and_then(|ts| posts.get(&ts))
            .map(|parent| parent.thread.unwrap_or(parent.ts));
        if let Some(parent) = post.thread.and_then(|ts| posts.get_mut(&ts)) {
            parent.replies.insert(post.ts);
        }
        for id in &post.files {
            self.files
                .entry(id.clone())
                .and_modify(|file| file.shared_in.push(slot));
        }
        let subtype = (!post.files.is_empty()).then_some("file_share");
        self.emit_message(
            slot,
            self.post_json(slot, &post)
                .with(json!({"subtype": subtype, "event_ts": post.ts})),
        );
        let at = MessageRef { slot, ts: post.ts };
        self[slot].posts.insert(post.ts, post);
        at
    }

    /// Overwrites the given fields of a message.
    pub fn edit(&mut self, at: MessageRef, fields: Value) -> Result<(), Denial> {
        let now = self.clock.tick();
        self.rewrite(at, |post| {
            post.body = post
                .body
                .take()
                .with(fields)
                .with(json!({"edited": {"user": post.user, "ts": now}}));
        })
    }

    fn rewrite(&mut self, at: MessageRef, change: impl FnOnce(&mut Post)) -> Result<(), Denial> {
        let previous = self.message_json(at)?;
        change(self.find_mut(at)?);
        let event = json!({"subtype": "message_changed", "message": self.message_json(at)?});
        self.emit_hidden(at.slot, event, previous);
        Ok(())
    }

    pub fn delete(&mut self, at: MessageRef) -> Result<(), Denial> {
        let post = self.find(at)?.clone();
        self.log.deleted.push((at.slot, post.clone()));
        if post.replies.is_empty() {
            return self.remove(at);
        }
        self.rewrite(at, |post| {
            let body = json!({"subtype": "tombstone", "text": "This message was deleted.", "hidden": true});
            *post = Post { ts: post.ts, replies: post.replies.clone(), ..Post::new(&"USLACKBOT".into(), body) };
        })
    }

    fn remove(&mut self, at: MessageRef) -> Result<(), Denial> {
        let previous = self.message_json(at)?;
        self.emit_hidden(
            at.slot,
            json!({"subtype": "message_deleted", "deleted_ts": at.ts}),
            previous,
        );
        if let Some(ts) = self[at.slot]
            .posts
            .remove(&at.ts)
            .and_then(|post| post.thread)
        {
            let parent = self.find_mut(MessageRef { ts, ..at })?;
            parent.replies.remove(&at.ts);
            // A tombstone lasts only as long as its thread.
            if parent.replies.is_empty() && parent.body.str("subtype") == "tombstone" {
                self.remove(MessageRef { ts, ..at })?;
            }
        }
        Ok(())
    }

    pub fn react(
        &mut self,
        at: MessageRef,
        user: &UserId,
        name: &str,
        add: bool,
    ) -> Result<(), Denial> {
        let post = self.find_mut(at)?;
        let index = post
            .reactions
            .iter()
            .position(|(existing, _)| existing == name)
            .unwrap_or(post.reactions.len());
        if post
            .reactions
            .get(index)
            .is_some_and(|(_, users)| users.contains(user))
            == add
        {
            return Err(if add {
                "already_reacted"
            } else {
                "no_reaction"
            }
            .into());
        }
        match post.reactions.get_mut(index) {
            None => post.reactions.push((name.to_owned(), vec![user.clone()])),
            Some((_, users)) if add => users.push(user.clone()),
            Some((_, users)) => users.retain(|other| other != user),
        }
        post.reactions.retain(|(_, users)| !users.is_empty());
        let author = post.user.clone();
        if self[at.slot].has_bot() && self.require_scope("reactions:read").is_ok() {
            let event = json!({
                "type": if add { "reaction_added" } else { "reaction_removed" }, "user": user, "reaction": name,
                "item_user": author, "item": {"type": "message", "channel": self[at.slot].id, "ts": at.ts},
            });
            self.emit_in(self[at.slot].ext_shared, event);
        }
        Ok(())
    }

    fn emit_hidden(&mut self, slot: Slot, event: Value, previous: Value) {
        let now = self.clock.tick();
        let fields = json!({"type": "message", "hidden": true, "ts": now, "event_ts": now, "previous_message": previous});
        self.emit_message(slot, event.with(fields));
    }

    /// The app subscribes to `message.channels` and `message.im`, and not to `message.groups`.
    fn emit_message(&mut self, slot: Slot, event: Value) {
        let conversation = &self[slot];
        let place = json!({"channel": conversation.id, "channel_type": conversation.by_kind(["channel", "group", "im"])});
        let scope = conversation.by_kind(["channels:history", "groups:history", "im:history"]);
        if conversation.has_bot() && !conversation.private && self.require_scope(scope).is_ok() {
            self.emit_in(self[slot].ext_shared, event.with(place));
        }
    }
}
