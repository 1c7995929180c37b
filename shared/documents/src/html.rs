//! A web page's content, without the site around it.

mod furniture;
mod table;
mod tree;
mod writer;

use encoding_rs::{Encoding, ISO_2022_JP, UTF_8};

use crate::markdown;

/// How far into a file its charset is looked for.
const HEAD: usize = 4096;

/// Pages and fragments open with a tag. So may Markdown, which then has headings of its own.
pub fn recognises(text: &str) -> bool {
    let Some(tag) = text.trim_start().strip_prefix('<') else { return false };
    let name = tag.split(|c: char| c.is_whitespace() || "/>".contains(c)).next().unwrap_or_default().to_lowercase();
    let is_page = ["!doctype", "?xml", "html", "head", "body"].contains(&name.as_str());
    let is_tag = name.starts_with("!--") || name.chars().all(|c| c.is_ascii_alphanumeric());
    let has_end_tags = || text.contains("</");
    is_page || is_tag && has_end_tags() && (text.contains("</html>") || markdown::title(text).is_none())
}

/// The page decoded as it says it should be, unless it has since been saved as Unicode.
pub fn in_declared_charset(bytes: &[u8]) -> Option<String> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD)]).to_lowercase();
    let mut tags = head.trim_start().strip_prefix('<')?.split('<').filter_map(|tag| tag.split('>').next());
    let (_, rest) = tags.find_map(|tag| match tag.split_once(char::is_whitespace)? {
        ("meta", attributes) => attributes.split_once("charset"),
        ("?xml", attributes) => attributes.split_once("encoding"),
        _ => None,
    })?;
    let label = rest.split(['=', '"', '\'', ' ', ';', '/']).find(|word| !word.is_empty())?;
    let encoding = Encoding::for_label_no_replacement(label.as_bytes())?.output_encoding();
    let applies = encoding == ISO_2022_JP || encoding != UTF_8 && str::from_utf8(bytes).is_err();
    applies.then(|| encoding.decode_without_bom_handling(bytes).0.into_owned())
}

pub fn to_markdown(html: &str) -> String {
    let mut page = tree::parse(html);
    let title = page.find(&|element| element.name == "title").map(|title| markdown::one_line(&title.text()));
    let page = furniture::content(&mut page);
    let content = writer::markdown(page);
    match title {
        Some(title) if !title.is_empty() && !content.is_empty() && page.find(&|it| it.name == "h1").is_none() => {
            format!("{}\n\n{content}", markdown::heading(1, &title))
        }
        _ => content,
    }
}
