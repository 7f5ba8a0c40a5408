//! Gathering what the view of a whole note needs.

use super::{Note, views::Reading};
use crate::{
    error::Result,
    workspace::{Ctx, Person, people},
};

impl<'a> Reading<'a> {
    /// The caller has checked that `person` may read the note.
    pub async fn load(ctx: &Ctx, person: &Person, note: &'a Note) -> Result<Self> {
        // The files of a DM open only for the author. Others find them under the shared copy.
        let (body, files) = if note.author == person.id {
            note.whole()
        } else {
            (note.body.clone(), Vec::new())
        };
        let names = people::names(ctx, &body.mentions()).await?;
        Ok(Self {
            note,
            body,
            files,
            names,
        })
    }
}
