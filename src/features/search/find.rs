//! One search by one person: the index proposes, and SQL decides.

use std::{collections::HashMap, ops::Range, sync::Arc};

use super::{
    Freshness, Item, Search,
    index::Current,
    operators,
    scope::Scope,
    store::{self, Found},
};
use crate::{
    clock::Time,
    content::{bookmarks::BookmarkId, notes::NoteId, posts::PostId},
    error::Result,
    ids::{ChannelId, UserId},
    search::{
        self, Correction, Excerpt, Filter, Highlighter, IndexError, Matched, Query, Request,
        Snapshot, Thesaurus,
    },
    slack::markup::Names,
    workspace::{Ctx, Person, people},
};

#[derive(Clone, Copy)]
pub struct Question<'a> {
    /// Words and operators, as plain text.
    pub typed: &'a str,
    /// Finds only what has every word, and corrects no typo.
    pub all_words: bool,
    pub offset: usize,
    pub limit: usize,
}

pub struct Page {
    /// Best first.
    pub hits: Vec<Hit>,
    /// On all pages. `None` unless the index is current, since it might then count what is hidden.
    pub total: Option<usize>,
    pub has_more: bool,
    pub corrections: Vec<Correction>,
    pub freshness: Freshness,
}

/// Why something was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Match {
    #[strum(to_string = "all")]
    AllWords,
    #[strum(to_string = "some")]
    SomeWords,
    /// The model alone found it.
    #[strum(to_string = "meaning")]
    Meaning,
}

pub struct Hit {
    pub item: Item,
    pub matched: Match,
    /// A shared note has both a note and a post.
    pub note: Option<NoteId>,
    pub post: Option<PostId>,
    /// The searcher's own bookmark of it.
    pub bookmark: Option<BookmarkId>,
    pub author: Option<UserId>,
    /// If the bot has met them.
    pub author_name: Option<String>,
    pub at: Time,
    pub channel: Option<ChannelId>,
    /// The message's address in Slack. A private note has none.
    pub link: Option<String>,
    pub title: String,
    pub tags: Vec<String>,
    pub excerpt: Excerpt,
}

/// A search as the index takes it, owned so that it can go to a blocking thread.
pub(super) struct Inquiry {
    pub snapshot: Snapshot,
    pub query: Query,
    pub all_words: bool,
    viewer: search::Viewer,
    filter: Filter,
    thesaurus: Arc<Thesaurus>,
}

impl Inquiry {
    pub fn request(&self, places: Range<usize>) -> Request<'_> {
        Request {
            query: &self.query,
            viewer: &self.viewer,
            filter: &self.filter,
            thesaurus: &self.thesaurus,
            all_words: self.all_words,
            offset: places.start,
            limit: places.len(),
        }
    }
}

/// A hit before SQL has given its text.
pub(super) struct Candidate {
    pub item: Item,
    pub matched: Match,
    /// The bytes of the body to show, when no word says where to look.
    pub passage: Option<Range<usize>>,
}

impl Candidate {
    pub fn by_words(hit: &search::Hit) -> Self {
        Self {
            item: Item::of_key(hit.key),
            matched: match hit.matched {
                Matched::All => Match::AllWords,
                Matched::Some => Match::SomeWords,
            },
            passage: None,
        }
    }
}

/// One page of candidates, best first.
pub(super) struct Ranking {
    pub candidates: Vec<Candidate>,
    /// On all pages.
    pub total: usize,
    pub corrections: Vec<Correction>,
    pub highlighter: Highlighter,
}

struct Proposal {
    ranking: Ranking,
    freshness: Freshness,
    scope: Scope,
}

impl Search {
    pub async fn find(&self, ctx: &Ctx, person: &Person, question: Question<'_>) -> Result<Page> {
        let query = operators::parse(question.typed)?;
        let proposal = match self.propose(ctx, person, &query, question).await {
            Err(error) if error.cause().is_some_and(IndexError::needs_rebuild) => {
                self.index.discard(&error);
                self.propose(ctx, person, &query, question).await?
            }
            proposal => proposal?,
        };
        let Proposal {
            ranking,
            freshness,
            scope,
        } = proposal;

        let proposed = ranking.candidates.len();
        let hits = self
            .read_hits(ctx, scope, ranking.candidates, ranking.highlighter)
            .await?;
        let refused = proposed - hits.len();
        let is_current = freshness == Freshness::Current;
        Ok(Page {
            hits,
            total: is_current.then_some(ranking.total - refused),
            has_more: ranking.total > question.offset.saturating_add(question.limit),
            corrections: if is_current {
                ranking.corrections
            } else {
                Vec::new()
            },
            freshness,
        })
    }

    async fn propose(
        &self,
        ctx: &Ctx,
        person: &Person,
        query: &Query,
        question: Question<'_>,
    ) -> Result<Proposal> {
        let (current, scope) = tokio::try_join!(self.index.current(ctx), Scope::of(ctx, person))?;
        let Current {
            snapshot,
            freshness,
            status,
        } = current;
        let filter = operators::filter(ctx, person, &scope, query).await?;
        let thesaurus = self.thesaurus.get(ctx, &status, &scope.channels).await?;
        let inquiry = Arc::new(Inquiry {
            snapshot,
            query: query.clone(),
            all_words: question.all_words,
            viewer: scope.searcher(),
            filter,
            thesaurus,
        });
        let page = question.offset..question.offset.saturating_add(question.limit);
        let mixed = self.rank_with_meaning(ctx, &scope, &status, &inquiry, page.clone());
        let ranking = match mixed.await? {
            Some(ranking) => ranking,
            None => self.rank_by_words(inquiry, page).await?,
        };
        Ok(Proposal {
            ranking,
            freshness,
            scope,
        })
    }

    async fn rank_by_words(&self, inquiry: Arc<Inquiry>, page: Range<usize>) -> Result<Ranking> {
        let search = move || inquiry.snapshot.search(&inquiry.request(page));
        let results = self.compute(search).await??;
        Ok(Ranking {
            candidates: results.hits.iter().map(Candidate::by_words).collect(),
            total: results.total,
            corrections: results.corrections,
            highlighter: results.highlighter,
        })
    }

    /// The candidates that SQL lets the person see, in their order and with their excerpts.
    async fn read_hits(
        &self,
        ctx: &Ctx,
        scope: Scope,
        candidates: Vec<Candidate>,
        highlighter: Highlighter,
    ) -> Result<Vec<Hit>> {
        let items: Vec<Item> = candidates.iter().map(|candidate| candidate.item).collect();
        let found = store::found(&ctx.db, &scope.viewer, &items).await?;
        let mentioned: Vec<UserId> = found
            .iter()
            .flat_map(|found| found.text.body.mentions())
            .collect();
        let presenter = Presenter {
            names: people::known_names(ctx, &mentioned).await?,
            ctx: ctx.clone(),
            scope,
            highlighter,
        };
        self.compute(move || presenter.hits(candidates, found))
            .await?
    }
}

/// Turns rows into hits.
struct Presenter {
    ctx: Ctx,
    scope: Scope,
    names: Names,
    highlighter: Highlighter,
}

impl Presenter {
    fn hits(&self, candidates: Vec<Candidate>, found: Vec<Found>) -> Result<Vec<Hit>> {
        let by_item = found.into_iter().map(|found| (found.text.item(), found));
        let mut by_item: HashMap<Item, Found> = by_item.collect();
        let mut hits: Vec<Hit> = Vec::new();
        for candidate in candidates {
            let Some(found) = by_item.remove(&candidate.item) else {
                continue;
            };
            let hit = self.hit(found, candidate)?;
            // A message that was bookmarked before its channel became a tech channel is both a copy
            // and a post.
            let is_repeat = hit.link.is_some() && hits.iter().any(|seen| seen.link == hit.link);
            if !is_repeat {
                hits.push(hit);
            }
        }
        Ok(hits)
    }

    fn hit(&self, found: Found, candidate: Candidate) -> Result<Hit> {
        let text = found.text;
        let plain = text.plain(&self.names)?;
        // The text may have been edited since the passage was chosen.
        let later_passage = candidate.passage.filter(|bytes| bytes.start > 0);
        let shown = match later_passage.and_then(|bytes| plain.body.get(bytes.start..)) {
            Some(passage) => format!("…{passage}"),
            None => format!("{}\n{}", plain.body, plain.extra),
        };
        let place = text.channel.as_ref().zip(found.ts.as_ref());
        let link = place.map(|(channel, ts)| {
            let thread = found.thread_ts.as_ref();
            self.ctx.identity.permalink(channel, ts, thread)
        });
        Ok(Hit {
            item: text.item(),
            matched: candidate.matched,
            note: found.note,
            post: found.post,
            bookmark: found.bookmark,
            author: text.author,
            author_name: found.author_name,
            at: text.at,
            channel: text.channel,
            link,
            title: self.scope.name_channels(&text.title),
            tags: plain.tags,
            excerpt: self.highlighter.excerpt(&self.scope.name_channels(&shown)),
        })
    }
}
