//! Ranks a search's hits by words together with its neighbours in meaning.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::Arc,
};

use super::{Lookup, Neighbours, store, vectors::Reach};
use crate::{
    error::Result,
    features::search::{
        Item, Match, Search,
        find::{Candidate, Inquiry, Ranking},
        scope::Scope,
        store::Status,
    },
    search::{
        self, Key, Matched,
        meaning::{self, CANDIDATES, FoundBy, WordHit},
    },
    workspace::Ctx,
};

/// How many of the best hits by words the model reorders. The rest follow in their own order.
const MIXED_WORD_HITS: usize = 100;

impl Search {
    /// The hits at the places `page`. `None` if words alone must answer.
    pub(in crate::features::search) async fn rank_with_meaning(
        &self,
        ctx: &Ctx,
        scope: &Scope,
        status: &Status,
        inquiry: &Arc<Inquiry>,
        page: Range<usize>,
    ) -> Result<Option<Ranking>> {
        if ctx.config.model_dir.is_none() || inquiry.all_words || !inquiry.query.has_words() {
            return Ok(None);
        }
        let documents = Arc::new(Documents::of(scope));
        let mut reach = Reach::of(scope);
        if inquiry.query.has_operators() {
            reach.among = Some(self.admitted(inquiry, &documents).await?);
        }
        let lookup = Lookup {
            text: inquiry.query.text.clone(),
            reach,
            epoch: status.epoch.clone(),
        };
        let Some(neighbours) = self.meaning.look_up(ctx, status, lookup).await? else {
            return Ok(None);
        };

        let near = neighbours.items.iter().map(|item| documents.key_of(*item));
        let near: Vec<Key> = near.collect();
        // Enough to fill the page even if every neighbour is among them, and SQL refuses the best.
        let enough = page.end.saturating_add(MIXED_WORD_HITS + CANDIDATES);
        let asked = inquiry.clone();
        let search = move || {
            let request = asked.request(0..enough);
            asked.snapshot.search_and_score(&request, &near)
        };
        let (results, near_with_words) = self.compute(search).await??;

        let (mixed, rest) = split_for_mixing(results.hits, near_with_words);
        let mut candidates = mix(ctx, scope, &documents, &neighbours, &mixed).await?;
        let total = results.total - mixed.len() + candidates.len();
        candidates.extend(rest.iter().map(Candidate::by_words));
        let on_page = candidates.into_iter().skip(page.start).take(page.len());
        Ok(Some(Ranking {
            candidates: on_page.collect(),
            total,
            corrections: results.corrections,
            highlighter: results.highlighter,
        }))
    }

    /// The texts that the query's operators leave.
    async fn admitted(
        &self,
        inquiry: &Arc<Inquiry>,
        documents: &Arc<Documents>,
    ) -> Result<HashSet<Item>> {
        let inquiry = inquiry.clone();
        let documents = documents.clone();
        let admit = move || {
            let keys = inquiry.snapshot.admitted(&inquiry.request(0..0))?;
            Ok(keys.into_iter().map(|key| documents.text_of(key)).collect())
        };
        self.compute(admit).await?
    }
}

/// The hits by words that are mixed: the best ones, and those that are neighbours too. Then the
/// rest. Neither depends on the page, so pages never overlap.
fn split_for_mixing(
    mut hits: Vec<search::Hit>,
    near_with_words: Vec<search::Hit>,
) -> (Vec<search::Hit>, Vec<search::Hit>) {
    let mut rest = hits.split_off(hits.len().min(MIXED_WORD_HITS));
    let mut mixed: HashSet<Key> = hits.iter().map(|hit| hit.key).collect();
    hits.extend((near_with_words.into_iter()).filter(|hit| mixed.insert(hit.key)));
    rest.retain(|hit| !mixed.contains(&hit.key));
    (hits, rest)
}

/// SQL is asked first, because the mix's cut-offs depend on its best text.
async fn mix(
    ctx: &Ctx,
    scope: &Scope,
    documents: &Documents,
    neighbours: &Neighbours,
    by_words: &[search::Hit],
) -> Result<Vec<Candidate>> {
    let word_hit = |hit: &search::Hit| WordHit {
        key: documents.text_of(hit.key),
        share: hit.share,
        has_all_words: hit.matched == Matched::All,
    };
    let mut by_words: Vec<WordHit<Item>> = by_words.iter().map(word_hit).collect();
    let mut items: Vec<Item> = by_words.iter().map(|hit| hit.key).collect();
    items.extend(&neighbours.items);
    let readable = store::readable(&ctx.db, &scope.viewer, &items).await?;
    by_words.retain(|hit| readable.items.contains(&hit.key));

    let hits = meaning::mix(&neighbours.question, &by_words, &readable.embeddings);
    let candidate = |hit: meaning::Hit<Item>| Candidate {
        item: Item::of_key(documents.key_of(hit.key)),
        matched: match hit.found_by {
            FoundBy::AllWords => Match::AllWords,
            FoundBy::SomeWords => Match::SomeWords,
            FoundBy::Meaning => Match::Meaning,
        },
        passage: hit.passage.filter(|_| hit.found_by == FoundBy::Meaning),
    };
    Ok(hits.into_iter().map(candidate).collect())
}

/// Translates between texts, which have vectors, and the documents that stand for them in one
/// person's search. A post that they bookmarked with a remark is found as that bookmark.
struct Documents {
    by_text: HashMap<Item, Key>,
    texts: HashMap<Key, Item>,
}

impl Documents {
    fn of(scope: &Scope) -> Self {
        let by_text: HashMap<Item, Key> = scope.stand_ins().collect();
        let texts = by_text.iter().map(|(text, key)| (*key, *text)).collect();
        Self { by_text, texts }
    }

    fn key_of(&self, text: Item) -> Key {
        self.by_text.get(&text).copied().unwrap_or(text.key())
    }

    fn text_of(&self, key: Key) -> Item {
        self.texts.get(&key).copied().unwrap_or(Item::of_key(key))
    }
}
