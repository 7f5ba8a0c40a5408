//! Reads pasted tables and forwarded messages, which Slack leaves out of a message's text.

use serde_json::Value;

use super::{
    document::{Block, Shape, Span, Style},
    read_mrkdwn,
    read_rich_text::{self, items, string},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Forwards {
    Quoted,
    Linked,
}

pub fn read(blocks: &[Value], attachments: &[Value], forwards: Forwards) -> Vec<Block> {
    let mut read: Vec<Block> = tables(blocks).collect();
    for attachment in attachments {
        let field = |key| string(attachment, key);
        if attachment["is_share"] == true {
            let quoted = read_mrkdwn::read(if forwards == Forwards::Quoted {
                field("text")
            } else {
                ""
            });
            read.extend(quoted.into_iter().map(|block| Block {
                quoted: true,
                ..block
            }));
            read.push(Block::new(
                Shape::Paragraph,
                false,
                vec![Span::link(field("from_url"), "", Style::NONE)],
            ));
        // The preview of a link says where it is from.
        } else if field("from_url").is_empty() && field("app_unfurl_url").is_empty() {
            read.extend(tables(items(&attachment["blocks"])));
        }
    }
    read
}

/// A line for each row, which is how a stored table is shown too.
fn tables(blocks: &[Value]) -> impl Iterator<Item = Block> {
    blocks
        .iter()
        .filter(|block| block["type"] == "table")
        .map(|table| {
            let row = |row| {
                items(row)
                    .iter()
                    .map(read_rich_text::spans)
                    .collect::<Vec<_>>()
                    .join(&Span::plain(" | "))
            };
            let rows: Vec<Vec<Span>> = items(&table["rows"]).iter().map(row).collect();
            Block::new(Shape::Paragraph, false, rows.join(&Span::plain("\n")))
        })
}
