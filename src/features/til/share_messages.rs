//! The messages that make up a shared note's copy.

use slack_morphism::prelude::SlackBlock;

use crate::{
    content::notes::{Note, NoteId, Writing, shared_copy},
    i18n::Locale,
    ids::ChannelId,
    outbox::{Key, Message},
    slack::{
        Content, File, MAX_FILE_BYTES,
        blocks::{self, Span},
    },
    t,
    workspace::Person,
};

/// Slack refuses a message somewhere above 11,000 characters. A longer note continues in its
/// thread.
const CHARS_IN_A_MESSAGE: usize = 7000;
/// Nearly any note of plain prose fits. Of a longer one, the rest is read in the bot.
const MAX_MESSAGES: usize = 40;

pub struct CopyMessages {
    /// The message in the channel.
    pub first: Content,
    /// The replies that continue a long note.
    pub pages: Vec<Message>,
}

impl CopyMessages {
    /// `key` is the first message's.
    pub fn new(
        locale: Locale,
        author: &Person,
        note: &Note,
        writing: &Writing,
        key: &Key,
        channel: &ChannelId,
    ) -> Self {
        let text = writing.body.to_pages(&writing.names, CHARS_IN_A_MESSAGE);
        let page_count = text.len();
        let mut text = text.into_iter().take(MAX_MESSAGES).map(SlackBlock::from);
        let first = first_message(locale, author, writing, text.next(), page_count);

        let subject = shared_copy::pages_subject(note.id);
        let pages = text.enumerate().map(|(index, page)| {
            let page_key = key.part(format_args!("{}:{index}", note.revision));
            Message::post(page_key, channel, Content::new(&writing.title, vec![page]))
                .under(key)
                .about(&subject)
        });
        Self {
            first,
            pages: pages.collect(),
        }
    }
}

fn first_message(
    locale: Locale,
    author: &Person,
    writing: &Writing,
    first_page: Option<SlackBlock>,
    page_count: usize,
) -> Content {
    let byline = t!(locale, "share-byline", name = &author.name);
    let mut view = vec![blocks::rich([Span::Bold(&byline)])];
    if writing.title != writing.body.title(&writing.names) {
        view.push(blocks::rich([Span::Bold(&writing.title)]));
    }
    view.extend(first_page);
    if page_count > MAX_MESSAGES {
        view.push(blocks::context(&t!(locale, "share-cut")));
    } else if page_count > 1 {
        view.push(blocks::context(&t!(locale, "share-continued")));
    }
    Content::new(&format!("{byline}: {}", writing.title), view)
}

/// An upload into the copy's thread for each file that the bot can copy.
pub fn uploads(note: NoteId, files: &[File], key: &Key, channel: &ChannelId) -> Vec<Message> {
    let upload = |file: &File| {
        Message::copy_of_file(upload_key(key, file), channel, &file.name, &file.id)
            .under(key)
            .about(&shared_copy::main_subject(note))
    };
    files
        .iter()
        .filter(|file| file.size <= MAX_FILE_BYTES && file.url_private_download.is_some())
        .map(upload)
        .collect()
}

pub fn upload_key(key: &Key, file: &File) -> Key {
    key.part(&file.id)
}
