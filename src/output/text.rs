//! Small pieces of text for people.

pub const A_FEW: usize = 3;

/// The text on one line, with nothing left in it that a terminal would obey.
pub fn plain(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let harmless = |c: char| match c {
        _ if c.is_whitespace() => ' ',
        _ if c.is_control() || reorders(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(harmless).collect()
}

/// A time into a call, as a player shows it.
pub fn clock(seconds: f64) -> String {
    let seconds = seconds as u64;
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A list that fits on a line, however long it is.
pub fn a_few(names: &[String]) -> String {
    a_few_of(names, names.len())
}

/// The same, given only the first of `count` names.
pub fn a_few_of(names: &[String], count: usize) -> String {
    let first = &names[..names.len().min(A_FEW)];
    match count - first.len() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_cannot_drive_the_terminal() {
        assert_eq!(plain("a\x1b[2Jb\r\nc\u{9b}\u{202e}é"), "a�[2Jb  c��é");
    }

    #[test]
    fn hours_appear_when_there_are_some() {
        assert_eq!([clock(5.9), clock(754.0), clock(3725.0)], ["0:05", "12:34", "1:02:05"]);
    }
}
