//! The company's own terms, which admins add to the shipped thesaurus.

mod page;

use std::sync::Arc;

pub(super) use page::register;
use parking_lot::Mutex;

use super::store::{self, Channel, Status};
use crate::{
    clock::Time,
    db::{Commit, Conn},
    error::Result,
    refusal,
    search::{Thesaurus, ThesaurusError},
    slack::markup::{shorten, utf16_len},
    workspace::{Ctx, audit::Actor},
};

/// What the form's inputs hold together.
const MAX_CHARS: usize = 30_000;
/// Any such line fits an input.
const MAX_CHARS_IN_LINE: usize = 1_500;

/// One group on each line.
pub async fn read(db: &Conn) -> Result<String> {
    store::synonyms(db).await
}

/// Replaces them all, and returns how many groups there are. The next search on any pod uses them.
pub async fn replace(ctx: &Ctx, actor: &Actor, lines: &str) -> Result<usize> {
    let lines = lines.trim_end();
    let is_too_long = |line| utf16_len(line) > MAX_CHARS_IN_LINE;
    if utf16_len(lines) > MAX_CHARS || lines.lines().any(is_too_long) {
        return Err(refusal!(
            "search-terms-too-long",
            most = MAX_CHARS,
            line = MAX_CHARS_IN_LINE
        ));
    }
    Thesaurus::with_groups(lines).map_err(|error| match error {
        ThesaurusError::GroupSize(line) => refusal!("search-terms-bad-group", line = line),
        ThesaurusError::TermSize(line, term) => refusal!(
            "search-terms-bad-term",
            line = line,
            term = shorten(&term, 80).into_owned()
        ),
    })?;
    let groups = count_groups(lines);
    let audit_line = actor.did("terms set", format!("groups={groups}"));
    let commit = Commit::new(store::replace_synonyms(lines)).always(audit_line);
    ctx.db.commit("save the company's terms", commit).await?;
    Ok(groups)
}

fn count_groups(lines: &str) -> usize {
    let is_group = |line: &&str| !line.is_empty() && !line.starts_with('#');
    lines.lines().map(str::trim).filter(is_group).count()
}

/// The thesaurus that the last search used.
#[derive(Default)]
pub(super) struct Cache(Mutex<Option<Parsed>>);

#[derive(Clone)]
struct Parsed {
    changed_at: Option<Time>,
    lines: Arc<str>,
    channels: Vec<Channel>,
    thesaurus: Arc<Thesaurus>,
}

impl Cache {
    /// The shipped terms, the company's, and each channel's name as a synonym of its id. Slack may
    /// give a mentioned channel by its id alone, and this way a new name needs no reindexing.
    pub async fn get(
        &self,
        ctx: &Ctx,
        status: &Status,
        channels: &[Channel],
    ) -> Result<Arc<Thesaurus>> {
        let changed_at = status.synonyms_changed_at;
        let cached = self.0.lock().clone();
        let lines: Arc<str> = match cached.filter(|cached| cached.changed_at == changed_at) {
            Some(cached) if cached.channels == channels => return Ok(cached.thesaurus),
            Some(cached) => cached.lines,
            None if changed_at.is_none() => "".into(),
            None => read(&ctx.db).await?.into(),
        };
        let mut groups: Vec<String> = channels
            .iter()
            .map(|channel| format!("{}, {}", channel.id, channel.name))
            // A channel's name may be too long for a term.
            .filter(|group| Thesaurus::with_groups(group).is_ok())
            .collect();
        groups.push(lines.to_string());
        let thesaurus = Arc::new(Thesaurus::with_groups(&groups.join("\n"))?);
        *self.0.lock() = Some(Parsed {
            changed_at,
            lines,
            channels: channels.to_vec(),
            thesaurus: thesaurus.clone(),
        });
        Ok(thesaurus)
    }
}
