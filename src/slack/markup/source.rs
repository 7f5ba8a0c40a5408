//! Small edits to stored Markdown that leave the rest as its author spelled it.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::{
    Names,
    escaping::{self, Escaping},
    mention, parser,
    read_markdown::read,
};

/// The source with an open code fence or HTML block closed, so that text can follow it.
pub fn closed(source: &str) -> String {
    let source = source.trim_matches('\n');
    let followed = format!("{source}\n\nnext");
    let last_block =
        match parser::new(&followed).and_then(|parser| parser.into_offset_iter().last()) {
            Some((Event::End(TagEnd::CodeBlock | TagEnd::HtmlBlock), range)) => {
                followed[range].trim_start()
            }
            _ => return source.to_owned(),
        };
    let opening = last_block.to_ascii_lowercase();
    let html_ends = [
        ("<!--", "-->"),
        ("<![", "]]>"),
        ("<!", "<!>"),
        ("<?", "?>"),
        ("<pre", "</pre>"),
        ("<script", "</script>"),
        ("<style", "</style>"),
        ("<textarea", "</textarea>"),
    ];
    let end = html_ends
        .into_iter()
        .find(|(start, _)| opening.starts_with(start))
        .map(|(_, end)| end);
    let mark = if opening.starts_with('~') { '~' } else { '`' };
    let fence = &opening[..opening.len() - opening.trim_start_matches(mark).len()];
    format!("{source}\n{}", end.unwrap_or(fence))
}

pub fn with_names(source: &str, names: &Names) -> String {
    let mut out = String::new();
    let mut copied = 0;
    for (event, range) in parser::new(source)
        .into_iter()
        .flat_map(|parser| parser.into_offset_iter())
    {
        if let Event::Start(Tag::Link { dest_url, .. }) = event
            && let Some((target, id)) = mention::parse(&dest_url)
            && range.start >= copied
        {
            let label = || {
                let spans = read(&source[range.clone()])
                    .blocks
                    .into_iter()
                    .flat_map(|block| block.spans);
                let stored = spans
                    .into_iter()
                    .find(|span| !span.is_prose())
                    .map(|span| span.text);
                mention::span(target, id, &stored.unwrap_or_default(), Default::default()).text
            };
            let name = mention::current_name(target, id, names).unwrap_or_else(label);
            out += &source[copied..range.start];
            escaping::push(&mut out, &name, Escaping::Likely);
            copied = range.end;
        }
    }
    out + &source[copied..]
}
