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
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LeftOut {
    pub(super) quotes: Vec<Forward>,
    pub(super) files: Vec<File>,
}

/// A forwarded message, which a note holds as a quote followed by a line with its link.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Forward {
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
    /// Takes out whatever `is_left_out` by its place or file id. A quote's link stays: it opens
    /// only for those who may read the original.
    pub(super) fn take(
        body: &mut Markdown,
        files: &mut Vec<File>,
        is_left_out: impl Fn(&str) -> bool,
    ) -> Self {
        let (mut quotes, mut kept, mut from) = (Vec::new(), String::new(), 0);
        for (range, forward) in find(body)
            .into_iter()
            .filter(|(_, forward)| is_left_out(&forward.place))
        {
            kept.push_str(&body.as_str()[from..range.start]);
            from = range.end;
            quotes.push(forward);
        }
        *body = Markdown::new(kept + &body.as_str()[from..]);
        Self {
            quotes,
            files: files
                .extract_if(.., |file| is_left_out(&file.id.0))
                .collect(),
        }
    }

    /// Each quote goes before its link, or to the end if an edit has removed that.
    pub(super) fn put_back(&self, body: &mut Markdown, files: &mut Vec<File>) {
        let (mut quotes, mut whole) = (self.quotes.clone(), String::new());
        for line in body.as_str().split_inclusive('\n') {
            if let Some(index) = place_in(line)
                .and_then(|place| quotes.iter().position(|quote| quote.place == place))
            {
                whole.push_str(quotes.remove(index).quote.as_str());
            }
            whole.push_str(line);
        }
        whole.extend(
            quotes
                .iter()
                .flat_map(|forward| ["\n\n", forward.quote.as_str().trim_end()]),
        );
        *body = Markdown::new(whole);
        files.extend_from_slice(&self.files);
    }

    /// `None` when nothing is, as the column has it.
    pub(super) fn if_any(self) -> Option<Self> {
        (!self.quotes.is_empty() || !self.files.is_empty()).then_some(self)
    }
}

pub(super) fn forwards(body: &Markdown) -> Vec<Forward> {
    find(body).into_iter().map(|(_, forward)| forward).collect()
}

/// Each range runs from the start of a quote to the start of its link's line.
fn find(body: &Markdown) -> Vec<(Range<usize>, Forward)> {
    let (mut found, mut quote_start, mut at) = (Vec::new(), None, 0);
    for line in body.as_str().split_inclusive('\n') {
        if line.starts_with('>') {
            quote_start.get_or_insert(at);
        } else if !line.trim().is_empty()
            && let Some((start, place)) = quote_start.take().zip(place_in(line))
        {
            let quote = Markdown::new(&body.as_str()[start..at]);
            found.push((
                start..at,
                Forward {
                    place: place.to_owned(),
                    quote,
                },
            ));
        }
        at += line.len();
    }
    found
}

/// For an unquoted line that begins with the link to a Slack message.
fn place_in(line: &str) -> Option<&str> {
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
