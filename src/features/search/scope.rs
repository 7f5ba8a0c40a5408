//! What one person's search covers at this moment.
//!
//! The index is told before it searches, so that counts, corrections and scores rest on nothing
//! that the person may not see.

use super::{
    Item, Kind,
    store::{self, Channel, RemarkedPost},
};
use crate::{
    content::visibility::Viewer,
    error::Result,
    search::{self, ChannelKey, Channels, Key, PersonKey},
    workspace::{Ctx, Person},
};

pub struct Scope {
    /// For SQL, which has the last word.
    pub viewer: Viewer,
    /// The open channels that the person may read, in the order of their ids.
    pub channels: Vec<Channel>,
    remarked: Vec<RemarkedPost>,
}

impl Scope {
    pub async fn of(ctx: &Ctx, person: &Person) -> Result<Self> {
        let viewer = Viewer::of(ctx, person).await;
        let (mut channels, remarked) = store::channels_and_remarks(&ctx.db, &viewer).await?;
        if let Some(joined) = viewer.channels() {
            channels.retain(|channel| joined.contains(&channel.id));
        }
        channels.sort();
        Ok(Self {
            viewer,
            channels,
            remarked,
        })
    }

    /// Who the person is to the index. Each remarked post counts once.
    pub fn searcher(&self) -> search::Viewer {
        search::Viewer {
            hidden: self.remarked.iter().flat_map(hidden_by).collect(),
            ..self.reader()
        }
    }

    /// Like [`Scope::searcher`], for work that leaves bookmarks out.
    pub fn reader(&self) -> search::Viewer {
        let channel_key = |channel: &Channel| ChannelKey(channel.id.0.clone());
        let with_post = |remarked: &RemarkedPost| bookmark_of(remarked).key_with_post();
        search::Viewer {
            person: PersonKey(self.viewer.person().0.clone()),
            channels: Channels::Only(self.channels.iter().map(channel_key).collect()),
            hidden: self.remarked.iter().filter_map(with_post).collect(),
        }
    }

    /// Each post or shared note that is found as the person's remarked bookmark, with the key of
    /// that document.
    pub fn stand_ins(&self) -> impl Iterator<Item = (Item, Key)> {
        let pair = |remarked| original_of(remarked).zip(bookmark_of(remarked).key_with_post());
        self.remarked.iter().filter_map(pair)
    }

    /// Slack may give a mentioned channel by its id alone. This puts in the names that are known.
    pub fn name_channels(&self, text: &str) -> String {
        let name_one = |text: String, channel: &Channel| {
            text.replace(&format!("#{}", channel.id), &format!("#{}", channel.name))
        };
        self.channels.iter().fold(text.to_owned(), name_one)
    }
}

fn bookmark_of(remarked: &RemarkedPost) -> Item {
    Item::new(Kind::Bookmark, remarked.bookmark)
}

/// `None` while the post may not be seen.
fn original_of(remarked: &RemarkedPost) -> Option<Item> {
    let post = Item::new(Kind::Post, remarked.post?);
    let note = remarked.note.map(|note| Item::new(Kind::Note, note));
    Some(note.unwrap_or(post))
}

/// While the post may be seen, the document with both texts stands for the post and the remark.
/// Otherwise that document is the one to hide.
fn hidden_by(remarked: &RemarkedPost) -> Vec<Key> {
    let bookmark = bookmark_of(remarked);
    match original_of(remarked) {
        Some(original) => vec![bookmark.key(), original.key()],
        None => Vec::from_iter(bookmark.key_with_post()),
    }
}
