//! Files, from people and from the bot.

use bytes::Bytes;
use serde_json::{Value, json};

use super::State;
use crate::sim::ids::{BOT_USER_ID, FileId, Slot, TEAM_ID, UserId};

/// A file as a person attaches or downloads it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Upload {
    pub name: String,
    pub bytes: Bytes,
}

impl Upload {
    pub fn new(name: &str, bytes: impl Into<Bytes>) -> Self {
        Self {
            name: name.to_owned(),
            bytes: bytes.into(),
        }
    }

    pub(in crate::sim) fn extension(&self) -> String {
        self.name
            .rsplit_once('.')
            .map(|(_, extension)| extension.to_lowercase())
            .unwrap_or_default()
    }

    pub(in crate::sim) fn mimetype(&self) -> &'static str {
        match self.extension().as_str() {
            "png" => "image/png",
            "jpg" | "jpeg" => "image/jpeg",
            "gif" => "image/gif",
            "zip" => "application/zip",
            "pdf" => "application/pdf",
            "csv" => "text/csv",
            "ics" => "text/calendar",
            _ if str::from_utf8(&self.bytes).is_ok() => "text/plain",
            _ => "application/octet-stream",
        }
    }
}

pub(in crate::sim) struct File {
    pub content: Upload,
    pub title: String,
    pub owner: UserId,
    /// The announced length, until the bot completes its upload.
    pub pending: Option<usize>,
    pub deleted: bool,
    pub shared_in: Vec<Slot>,
    /// Given to the bot through a modal's file input.
    pub submitted: bool,
    created: i64,
}

impl State {
    pub fn add_file(&mut self, owner: &UserId, content: Upload, pending: Option<usize>) -> FileId {
        let id = FileId(self.next_id("F"));
        let file = File {
            title: content.name.clone(),
            content,
            owner: owner.clone(),
            pending,
            deleted: false,
            shared_in: Vec::new(),
            submitted: false,
            created: self.clock.now().timestamp(),
        };
        self.files.insert(id.clone(), file);
        id
    }

    pub fn bot_can_read(&self, file: &File) -> bool {
        *file.owner == *BOT_USER_ID
            || file.submitted
            || file.shared_in.iter().any(|slot| self[*slot].has_bot())
    }

    pub fn file_json(&self, id: &str) -> Value {
        let Some(file) = self.files.get(id).filter(|file| !file.deleted) else {
            return json!({"id": id, "mode": "tombstone"});
        };
        let private = format!("{}/files-pri/{TEAM_ID}/{id}", self.url);
        json!({
            "id": id, "created": file.created, "timestamp": file.created, "name": file.content.name,
            "title": file.title, "mimetype": file.content.mimetype(), "filetype": file.content.extension(),
            "user": file.owner, "size": file.content.bytes.len(), "mode": "hosted", "is_external": false,
            "url_private": private, "url_private_download": format!("{private}?download=1"),
            "permalink": format!("{}/files/{}/{id}", self.url, file.owner),
        })
    }
}
