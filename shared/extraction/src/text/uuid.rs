//! UUIDs, which name many calls. One in fifteen holds a stretch that looks like a secret, or a cue, by chance.

use std::ops::Range;

use super::Token;

const SHAPE: &str = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

pub(crate) fn is_in_uuid(tokens: &[Token], stretch: &Range<usize>) -> bool {
    let mut starts = stretch.end.saturating_sub(SHAPE.len())..=stretch.start;
    starts.any(|start| length(&tokens[start..]).is_some_and(|length| start + length >= stretch.end))
}

/// In tokens, of one that begins these. Digits alone are not taken for one: they could be a card's.
fn length(tokens: &[Token]) -> Option<usize> {
    let (mut shape, mut has_letter) = (SHAPE.as_bytes(), false);
    let fits = |(c, &place): (u8, _)| if place == b'-' { c == b'-' } else { c.is_ascii_hexdigit() };
    for (at, token) in tokens.iter().enumerate().take_while(|&(at, token)| at == 0 || token.glued) {
        let (places, rest) = shape.split_at_checked(token.text.len())?;
        token.text.bytes().zip(places).all(fits).then_some(())?;
        (shape, has_letter) = (rest, has_letter || token.text.contains(char::is_alphabetic));
        if shape.is_empty() {
            return has_letter.then_some(at + 1);
        }
    }
    None
}
