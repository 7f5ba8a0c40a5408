// SHIM: the whole file, until search has a page of its own.
use slack_morphism::prelude::SlackBlock;

pub use crate::content::{bookmarks::BookmarkId, posts::views::said_in};
use crate::{
    content::bookmarks::views::{ARCHIVE_TAB, archive_tagged},
    error::Result,
    features::search,
    home,
    slack::{blocks, markup::Markdown},
    t,
    workspace::{Ctx, Person},
};

pub fn place_for(typed: &str) -> home::Place {
    let is_one_tag = typed.starts_with('#') && !typed.contains(char::is_whitespace);
    let tag = Markdown::from_plain(typed)
        .tags()
        .pop()
        .filter(|_| is_one_tag);
    let mut place = archive_tagged(tag.as_deref());
    if tag.is_none() && !typed.is_empty() {
        place.state = serde_json::json!({ "words": typed }).to_string();
    }
    place
}

pub(super) async fn draw(ctx: Ctx, person: Person, state: String) -> Result<Vec<SlackBlock>> {
    let parsed: serde_json::Value = serde_json::from_str(&state).unwrap_or_default();
    let words = parsed["words"].as_str();
    let mut view = vec![search::search_box(person.locale, words.unwrap_or_default())];
    let Some(words) = words else {
        view.extend(super::handlers::draw_tab(ctx, person, state, Default::default()).await?);
        return Ok(view);
    };
    let back = home::link(&t!(person.locale, "search-back"), ARCHIVE_TAB, "back", "");
    view.push(blocks::actions([back]));
    view.extend(search::results_on_home(&ctx, &person, words).await?);
    Ok(view)
}

#[derive(sea_orm::DerivePartialModel)]
#[sea_orm(entity = "crate::content::entities::note::Entity")]
pub(super) struct Row {
    id: crate::content::notes::NoteId,
    title: String,
    excerpt: String,
    tags: crate::db::Json<Vec<String>>,
    finished_at: crate::clock::Time,
    share_channel: Option<crate::ids::ChannelId>,
}

impl From<Row> for crate::content::notes::Listed {
    fn from(row: Row) -> Self {
        Self {
            id: row.id,
            title: row.title,
            excerpt: row.excerpt,
            tags: row.tags,
            finished_at: row.finished_at,
            share_channel: row.share_channel,
        }
    }
}
