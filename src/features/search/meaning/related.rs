//! The notes that are about what an opened one is about.

use std::collections::BTreeMap;

use super::{Meaning, store, vectors::Reach};
use crate::{
    error::Result,
    features::search::{Item, Kind, related::RelatedNote, scope::Scope},
    search::meaning::{self, Embedding, Vector},
    workspace::Ctx,
};

/// How many notes are rescored for the few that are shown.
const CANDIDATES: usize = 20;

/// `None` without a model, and while the text waits for it.
pub async fn topic_of(ctx: &Ctx, text: Item) -> Result<Option<Vector>> {
    if ctx.config.model_dir.is_none() {
        return Ok(None);
    }
    let row = store::vectors_of(&ctx.db, text.kind, &[text.id])
        .await?
        .pop();
    let embedding = row.and_then(|row| Embedding::from_bytes(&row.embedding).ok());
    // One that was set aside has an empty embedding.
    let embedding = embedding.filter(|embedding| *embedding != Embedding::default());
    Ok(embedding.map(|embedding| embedding.topic()))
}

impl Meaning {
    /// Nearest first, of those that the person may see.
    pub async fn notes_about(
        &self,
        ctx: &Ctx,
        scope: &Scope,
        topic: Vector,
    ) -> Result<Vec<RelatedNote>> {
        let mut reach = Reach::of(scope);
        reach.kind = Some(Kind::Note);
        let near = self
            .vectors
            .nearest(topic.clone(), CANDIDATES, reach)
            .await?;
        let notes = store::readable_notes(&ctx.db, &scope.viewer, &near).await?;

        let mut embeddings = BTreeMap::new();
        for (place, note) in notes.iter().enumerate() {
            if let Ok(embedding) = Embedding::from_bytes(&note.embedding) {
                embeddings.insert(place, embedding);
            }
        }
        let related = meaning::related(&topic, &embeddings).into_iter();
        let show = |place: usize| RelatedNote {
            id: notes[place].id,
            title: notes[place].title.clone(),
        };
        Ok(related.map(show).collect())
    }
}
