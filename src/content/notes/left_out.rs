//! The quotes and files that an author keeps out of a shared note.
//!
//! They leave the note's own text and files for as long as it is shared. So the copy, its later
//! edits, search, digests and colleagues' readers all lack them, without having to know.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{
    ids::ChannelId,
    slack::{File, markup::Markdown},
};

/// What is left out of a note.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub quotes: Vec<Forward>,
    pub files: Vec<File>,
}

/// A forwarded message, which a note holds as a quote followed by a line with its link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forward {
    /// `CHANNEL/pDIGITS`, from the link.
    pub place: String,
    pub quote: Markdown,
}

impl Forward {
    pub fn channel(&self) -> ChannelId {
        self.place.split('/').next().unwrap_or_default().into()
    }
}

impl LeftOut {
    /// Takes out each quote and file for whose place or id `is_left_out` is true. A quote's link
    /// stays, since it opens only for those who may read the original.
    pub fn take(
        body: &mut Markdown,
        files: &mut Vec<File>,
        is_left_out: impl Fn(&str) -> bool,
    ) -> Self {
        let mut quotes = Vec::new();
        let mut kept = String::new();
        let mut copied_up_to = 0;
        for (range, forward) in locate_forwards(body) {
            if is_left_out(&forward.place) {
                kept.push_str(&body.as_str()[copied_up_to..range.start]);
                copied_up_to = range.end;
                quotes.push(forward);
            }
        }
        kept.push_str(&body.as_str()[copied_up_to..]);
        *body = Markdown::new(kept);

        let files = files.extract_if(.., |file| is_left_out(&file.id.0));
        Self {
            quotes,
            files: files.collect(),
        }
    }

    /// Undoes [`LeftOut::take`]. Each quote goes before its link, or to the end if an edit has
    /// removed the link.
    pub(super) fn put_back(&self, body: &mut Markdown, files: &mut Vec<File>) {
        let mut unplaced = self.quotes.clone();
        let mut whole = String::new();
        for line in body.as_str().split_inclusive('\n') {
            if let Some(place) = linked_place(line)
                && let Some(index) = unplaced.iter().position(|forward| forward.place == place)
            {
                whole.push_str(unplaced.remove(index).quote.as_str());
            }
            whole.push_str(line);
        }
        for forward in unplaced {
            whole.push_str("\n\n");
            whole.push_str(forward.quote.as_str().trim_end());
        }
        *body = Markdown::new(whole);
        files.extend_from_slice(&self.files);
    }

    /// `None` when nothing is left out, which is how the column stores that.
    pub fn if_any(self) -> Option<Self> {
        (!self.quotes.is_empty() || !self.files.is_empty()).then_some(self)
    }
}

/// The forwarded messages in a note's text, in order.
pub fn forwards(body: &Markdown) -> Vec<Forward> {
    let located = locate_forwards(body).into_iter();
    located.map(|(_, forward)| forward).collect()
}

/// Each range runs from the start of a quote to the start of its link's line.
fn locate_forwards(body: &Markdown) -> Vec<(Range<usize>, Forward)> {
    let mut found = Vec::new();
    let mut quote_start = None;
    let mut line_start = 0;
    for line in body.as_str().split_inclusive('\n') {
        if line.starts_with('>') {
            quote_start.get_or_insert(line_start);
        } else if !line.trim().is_empty()
            && let Some(start) = quote_start.take()
            && let Some(place) = linked_place(line)
        {
            let forward = Forward {
                place: place.to_owned(),
                quote: Markdown::new(&body.as_str()[start..line_start]),
            };
            found.push((start..line_start, forward));
        }
        line_start += line.len();
    }
    found
}

/// The place of the Slack message whose link begins this line, if one does.
fn linked_place(line: &str) -> Option<&str> {
    const LONGEST: usize = 60;
    let (_, path) = line.split(' ').next()?.split_once("/archives/")?;
    let place = path
        .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '/')
        .next()?;
    (place.contains("/p") && place.len() <= LONGEST).then_some(place)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_chosen_forward_leaves_and_it_comes_back_in_its_place() {
        let whole = "> mine\n\nSo:\n\n> one\n>\n> two\n\n<https://a.slack.com/archives/G1/p12?thread_ts=1>\n\n\
                     > open\n\n<https://a.slack.com/archives/C2/p34>";
        let mut body = Markdown::new(whole);

        let left_out = LeftOut::take(&mut body, &mut Vec::new(), |place| place == "G1/p12");

        assert_eq!(body.as_str(), whole.replace("> one\n>\n> two\n\n", ""));
        left_out.put_back(&mut body, &mut Vec::new());
        assert_eq!(body.as_str(), whole);
        let mut rewritten = Markdown::new("All new");
        left_out.put_back(&mut rewritten, &mut Vec::new());
        assert_eq!(rewritten.as_str(), "All new\n\n> one\n>\n> two");
    }
}
