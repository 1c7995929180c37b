//! The tags and entities in a cue's text.

use html5gum::{Token, Tokenizer};

const TAGS: [&str; 9] = ["b", "c", "font", "i", "lang", "rt", "ruby", "u", "v"];
const DIRECTION_MARKS: [char; 2] = ['\u{200e}', '\u{200f}'];
/// How far the end of a tag or an entity is looked for.
const REACH: usize = 300;

/// A line's plain text, in a part for each voice tag. Angle brackets round anything else are speech.
pub(super) fn voices(line: &str) -> Vec<(Option<String>, String)> {
    let (mut parts, mut part) = (Vec::new(), (None, String::new()));
    let mut rest = line;
    while let Some(at) = rest.find(['<', '{']) {
        part.1 += &unescaped(&rest[..at]);
        rest = &rest[at..];
        let Some(tag) = tag(rest) else {
            part.1 += &rest[..1];
            rest = &rest[1..];
            continue;
        };
        if let Some((_, voice)) = tag.strip_prefix('v').and_then(|tag| tag.split_once(' ')) {
            let voice = Some(unescaped(voice.trim())).filter(|voice| !voice.is_empty());
            parts.push(std::mem::replace(&mut part, (voice, String::new())));
        }
        rest = &rest[tag.len() + 2..];
    }
    part.1 += &unescaped(rest);
    parts.push(part);
    parts.retain(|(voice, words)| voice.is_some() || !words.trim().is_empty());
    parts
}

/// `Maria`, of `<b>Maria</b>`.
pub(super) fn without_outer_tags(mut text: &str) -> &str {
    while let Some(tag) = tag(text) {
        text = &text[tag.len() + 2..];
    }
    text.split("</").next().unwrap_or(text)
}

/// The inside of the tag that begins the text: `<v Jo>`, `</i>`, `<00:01.500>`, or SRT's `{\an8}`.
fn tag(text: &str) -> Option<&str> {
    let near = &text[..text.floor_char_boundary(REACH)];
    if near.starts_with("{\\") {
        return near[1..].split_once('}').map(|(inside, _)| inside);
    }
    let (inside, _) = near.strip_prefix('<')?.split_once('>')?;
    let name = inside.trim_start_matches('/').split([' ', '.']).next()?;
    let is_known = TAGS.iter().any(|tag| name.eq_ignore_ascii_case(tag)) && (name == "v" || !inside.contains('@'));
    (is_known || crate::draft::clock(inside).is_some()).then_some(inside)
}

fn unescaped(text: &str) -> String {
    let mut parts = text.split('&');
    let mut plain = String::from(parts.next().unwrap_or_default());
    for part in parts {
        match part.split_once(';').and_then(|(name, rest)| Some((entity(name)?, rest))) {
            Some((meant, rest)) => plain.extend([&meant, rest]),
            None => plain.extend(["&", part]),
        }
    }
    plain
}

/// What `&name;` stands for in HTML, whose entities WebVTT shares.
fn entity(name: &str) -> Option<String> {
    let is_name = name.len() < REACH && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'#');
    let written = is_name.then(|| format!("&{name};"))?;
    let Some(Ok(Token::String(meant))) = Tokenizer::new(written.as_str()).find(|it| matches!(it, Ok(Token::String(_))))
    else {
        return None;
    };
    // HTML would also take the start of an unknown name for an entity, as in `&notes;`.
    let meant = str::from_utf8(&meant).ok().filter(|meant| *meant == ";" || !meant.ends_with(';'))?;
    Some(meant.replace(DIRECTION_MARKS, ""))
}
