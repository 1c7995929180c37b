//! Days, times and spans of time.

use jiff::civil::Date;

use super::words::Word;

const MONTHS: &str = "january|february|march|april|may|june|july|august|september|october|november|december";
const WEEKDAYS: &str = "monday|tuesday|wednesday|thursday|friday|saturday|sunday";
const RELATIVE: &str = "today|tonight|tomorrow|yesterday|overnight|noon|midday|midnight|morning|afternoon|evening|night|\
    weekend|weekday|spring|summer|autumn|winter|christmas|easter|thanksgiving|ago|daily|weekly|monthly|yearly";
const UNITS: &str = "minute|hour|day|week|fortnight|month|year";

/// An ISO date in words, so that it compares with one that was written so.
pub(super) fn spell_out(text: &str) -> Option<String> {
    let date: Date = text.parse().ok().filter(|_| text.len() == "2026-03-05".len() && text.contains('-'))?;
    Some(date.strftime("%-d %B %Y").to_string())
}

/// Whether the word may name a month or a day, which [`of`] answers for.
pub(super) fn is_name(word: &Word) -> bool {
    word.is(WEEKDAYS) || month(word).is_some() && !word.is("may|jan|mar")
}

/// Each word of time, and each pair that means more than its words: "March 13", "3 days", "next Friday".
pub(super) fn of(words: &[Word]) -> Vec<String> {
    let words: Vec<&Word> = words.iter().filter(|word| !word.is("the|of|working|business|more")).collect();
    let mut found = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let before = at.checked_sub(1).filter(|_| !word.opens_clause).map(|at| words[at]);
        let after = words.get(at + 1).copied().filter(|next| !next.opens_clause);
        let beside = [before, after].into_iter().flatten();
        let name = if let Some(month) = month(word) {
            let is_placed =
                beside.clone().any(|it| it.is_number) || before.is_some_and(|it| it.is("in|by|until|since"));
            if word.is("may|jan|mar") && !is_placed {
                continue;
            }
            found.extend(beside.filter(|it| it.is_number).map(|number| format!("{} {month}", number.text)));
            month
        } else if let Some(unit) = UNITS.split('|').find(|&unit| unit == word.text.trim_end_matches('s')) {
            found.extend(before.filter(|it| it.is_number).map(|number| format!("{} {unit}", number.text)));
            // Alone it names no time: "later that month".
            found.extend(before.filter(|it| it.is("a|an")).map(|_| format!("1 {unit}")));
            found.extend(before.filter(|it| it.is("next|last|this")).map(|which| format!("{} {unit}", which.text)));
            continue;
        } else if let Some(number) = before.filter(|it| it.is_number && word.is("am|pm")) {
            found.push(format!("{} {}", number.text, word.text));
            continue;
        } else {
            let singular = word.text.strip_suffix('s').filter(|_| !word.is("christmas")).unwrap_or(&word.text);
            let Some(name) = WEEKDAYS.split('|').chain(RELATIVE.split('|')).find(|&it| it == singular) else {
                continue;
            };
            name
        };
        found.extend(before.filter(|it| it.is("next|last")).map(|which| format!("{} {name}", which.text)));
        found.push(name.into());
    }
    found
}

fn month(word: &Word) -> Option<&'static str> {
    let is_short = word.text.len() == 3 || word.is("sept");
    MONTHS.split('|').find(|&month| month == word.text || is_short && month.starts_with(&word.text))
}
