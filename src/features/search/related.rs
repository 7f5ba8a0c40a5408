//! The notes that are most like an opened one.

use std::time::Duration;

use super::{Freshness, Item, Kind, Search, meaning, scope::Scope, store};
use crate::{
    content::notes::NoteId,
    error::Result,
    search::Snapshot,
    slack::markup::Names,
    workspace::{Ctx, Person},
};

const MAX_RELATED: usize = 3;
/// Slack gives a modal three seconds to open, and the note matters more than its neighbours.
const PATIENCE: Duration = Duration::from_millis(750);

pub struct RelatedNote {
    pub id: NoteId,
    pub title: String,
}

impl Search {
    /// Best first, of those that the person may see. None if they cannot be had quickly.
    pub(super) async fn related(&self, ctx: &Ctx, person: &Person, id: NoteId) -> Vec<RelatedNote> {
        match tokio::time::timeout(PATIENCE, self.find_related(ctx, person, id)).await {
            Ok(Ok(related)) => return related,
            Ok(Err(error)) => tracing::warn!(%error, "could not find related notes"),
            Err(_) => tracing::debug!("found no related notes in time"),
        }
        Vec::new()
    }

    async fn find_related(
        &self,
        ctx: &Ctx,
        person: &Person,
        id: NoteId,
    ) -> Result<Vec<RelatedNote>> {
        if self.index.is_building() {
            return Ok(Vec::new());
        }
        let opened = [Item::new(Kind::Note, id.to_string().parse()?)];
        let (current, scope, mut texts, topic) = tokio::try_join!(
            self.index.current(ctx),
            Scope::of(ctx, person),
            store::texts(&ctx.db, &opened),
            meaning::topic_of(ctx, opened[0])
        )?;
        let (Some(text), Freshness::Current) = (texts.pop(), current.freshness) else {
            return Ok(Vec::new());
        };
        match topic {
            Some(topic) if self.meaning.is_current(ctx, &current.status).await? => {
                let mut related = self.meaning.notes_about(ctx, &scope, topic).await?;
                related.retain(|note| note.id != id);
                related.truncate(MAX_RELATED);
                Ok(related)
            }
            _ => {
                self.related_by_words(ctx, current.snapshot, &scope, text)
                    .await
            }
        }
    }

    async fn related_by_words(
        &self,
        ctx: &Ctx,
        snapshot: Snapshot,
        scope: &Scope,
        text: store::Text,
    ) -> Result<Vec<RelatedNote>> {
        let viewer = scope.reader();
        let propose = move || -> Result<_> {
            let document = text.document(&Names::new())?;
            Ok(snapshot.related(&document, &viewer, MAX_RELATED)?)
        };
        let hits = self.compute(propose).await??;

        let items: Vec<Item> = hits.iter().map(|hit| Item::of_key(hit.key)).collect();
        let mut found = store::found(&ctx.db, &scope.viewer, &items).await?;
        found.sort_by_key(|found| items.iter().position(|item| *item == found.text.item()));
        let related = found.into_iter().filter_map(|found| {
            Some(RelatedNote {
                id: found.note?,
                title: found.text.title,
            })
        });
        Ok(related.collect())
    }
}
