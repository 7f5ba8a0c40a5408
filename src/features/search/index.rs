//! Putting texts into the index, in the statement that stores them. Triggers take them out again.

use slack_morphism::SlackUserId;

use super::{find::searchable, terms};
use crate::{
    db::{Bind, Sql, search::stored_terms},
    features::{
        archive::BookmarkId,
        til::{NoteId, Writing},
    },
    sql,
};

/// A text's terms, and who may find it. Making one reads the whole text.
pub struct Terms(String);

impl Terms {
    pub fn of_note(author: &SlackUserId, writing: &Writing) -> Self {
        let text = searchable("", &writing.body, &writing.files, &writing.names);
        Self::of(terms::owned_by(&author.0), writing, &text)
    }

    pub fn shared_if(self, shared: bool) -> Self {
        if shared { Self(format!("{} {}", terms::SHARED, self.0)) } else { self }
    }

    fn of(audience: String, writing: &Writing, text: &str) -> Self {
        Self(audience + &terms::of(&writing.title, &writing.tags, text))
    }
}

/// For one note or a few hundred, but not none. Like the others here, it is guarded by `:changed`.
pub fn notes(notes: impl IntoIterator<Item = (NoteId, Terms)>) -> Sql {
    put("note", notes)
}

/// `id` is an expression.
pub fn post(id: &Sql, writing: &Writing) -> Sql {
    let text = searchable("", &writing.body, &[], &writing.names);
    put("post", [(id, Terms::of(terms::SHARED.into(), writing, &text))])
}

pub fn bookmark(id: BookmarkId, owner: &SlackUserId, copy: &Writing, remark: &str) -> Sql {
    let text = searchable(remark, &copy.body, &[], &copy.names);
    put("bookmark", [(id, Terms::of(terms::owned_by(&owner.0), copy, &text))])
}

fn put(column: &'static str, entries: impl IntoIterator<Item = (impl Bind, Terms)>) -> Sql {
    sql!(
        "INSERT INTO search_entries ($1, terms) SELECT column1, $3 FROM ($2) AS given WHERE :changed
         ON CONFLICT ($1) WHERE $1 IS NOT NULL DO UPDATE SET terms = excluded.terms
         WHERE search_entries.terms <> excluded.terms",
        sql!(column),
        Sql::rows(entries.into_iter().map(|(id, terms)| sql!("($1, $2)", id, terms.0))),
        stored_terms(sql!("column2"))
    )
}
