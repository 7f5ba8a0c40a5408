//! What the index is given for an item.

use super::{Kind, store::Text};
use crate::{
    error::Result,
    search::{Audience, ChannelKey, Document, PersonKey},
    slack::{File, markup::Names},
};

/// Raise it when an item's documents change. An index of another layout is rebuilt.
pub const LAYOUT: u32 = 1;

/// An item's text as its readers see it.
pub struct Plain {
    pub tags: Vec<String>,
    /// Without its first line, if that is the title.
    pub body: String,
    /// The names of its files, and a bookmark's remark, each on a line.
    pub extra: String,
}

impl Text {
    /// It parses Markdown, so call it off the async workers.
    pub fn plain(&self, names: &Names) -> Result<Plain> {
        let text = self.body.plain_text(names);
        let after_title = text
            .strip_prefix(&self.title)
            .filter(|rest| rest.is_empty() || rest.starts_with('\n'));
        let note_files: Vec<File> = serde_json::from_str(&self.note_files)?;
        let file_names = note_files.iter().map(|file| file.name.as_str());
        let extra: Vec<&str> = file_names
            .chain(self.post_files.lines())
            .chain(self.remark.lines())
            .collect();
        Ok(Plain {
            tags: serde_json::from_str(&self.tags)?,
            body: after_title.unwrap_or(&text).trim().to_owned(),
            extra: extra.join("\n"),
        })
    }

    /// The document with all of this text, under the item's own key.
    pub fn document(&self, names: &Names) -> Result<Document> {
        let plain = self.plain(names)?;
        let channel = self.channel.as_ref().map(|id| ChannelKey(id.0.clone()));
        let audience = match &channel {
            Some(channel) if self.kind != Kind::Bookmark => Audience::SharedIn(channel.clone()),
            _ => Audience::OwnerOnly,
        };
        Ok(Document {
            key: self.item().key(),
            owner: self.owner.as_ref().map(|id| PersonKey(id.0.clone())),
            audience,
            author: self.author.as_ref().map(|id| PersonKey(id.0.clone())),
            channel,
            at: self.at.0,
            title: self.title.clone(),
            tags: plain.tags,
            body: plain.body,
            extra: plain.extra,
        })
    }

    /// A note, a post or a bookmark's copy is one document. A bookmark that points to a post needs
    /// none until it has a remark. Then it has two, of which [`Scope`](super::scope::Scope) shows
    /// one: the remark with the post, or the remark alone while the post may not be seen.
    pub fn documents(&self, names: &Names) -> Result<Vec<Document>> {
        let key_with_post = self.item().key_with_post();
        let Some(key_with_post) = key_with_post.filter(|_| self.points_to_post) else {
            let is_blank = self.title.is_empty() && self.body.is_empty() && self.remark.is_empty();
            let document = (!is_blank).then(|| self.document(names));
            return document.into_iter().collect();
        };
        if self.remark.is_empty() {
            return Ok(Vec::new());
        }
        let whole = self.document(names)?;
        let remark_alone = Document {
            key: whole.key,
            owner: whole.owner.clone(),
            channel: whole.channel.clone(),
            at: whole.at,
            extra: self.remark.clone(),
            ..Document::default()
        };
        let with_post = Document {
            key: key_with_post,
            ..whole
        };
        Ok(vec![remark_alone, with_post])
    }
}
