//! The rules are made for calls, where a number that follows "PIN" from afar is one. A policy mostly speaks of secrets
//! without giving any, so here a cue reaches no further than its clause, and what reads as policy is given back.

use callmem_domain::MaskedText;
use callmem_extraction::Extractor;

/// What follows one of these is a limit, a price, a number to call or a place in the text.
const LEADS_ELSEWHERE: &[&str] = &[
    "after", "article", "before", "between", "call", "calling", "clause", "cost", "costs", "dial", "dialling", "error",
    "form", "page", "ring", "section", "since", "step", "than", "until", "version",
];
/// "Use the code SAVE20".
const OFFERS_A_CODE: &[&str] = &["apply", "enter", "quote", "use", "using", "with"];
/// Enough for the three words before a value.
const LEAD_BYTES: usize = 48;

pub fn mask(markdown: &str, rules: &Extractor) -> MaskedText {
    MaskedText::derived(clauses(markdown).map(|clause| mask_clause(clause, rules)).collect())
}

/// The whole text, cut where the next words start afresh. A number is never cut, even if it wraps.
fn clauses(text: &str) -> impl Iterator<Item = &str> {
    let ends = text.match_indices([' ', '\n']).map(|(at, _)| at + 1).filter(|&at| {
        let (before, after) = text.split_at(at);
        match before.as_bytes() {
            [.., b':', b'\n'] | [.., b':', b'\n', b'\n'] => false,
            [.., b'\n', b'\n'] => true,
            [.., b'.' | b'!', _] => after.starts_with(|c: char| c.is_uppercase() || "-*|#".contains(c)),
            [.., b',' | b';', _] => after.starts_with(char::is_alphabetic),
            [.., b'\n'] => ["- ", "* ", "|", "#"].iter().any(|marker| after.starts_with(marker)),
            _ => false,
        }
    });
    ends.chain([text.len()]).scan(0, |start, end| Some(&text[std::mem::replace(start, end)..end]))
}

fn mask_clause(clause: &str, rules: &Extractor) -> String {
    // Markup would stand between a cue and its value.
    let masked = rules.mask_text(&clause.replace(['*', '`'], " "));
    let pairs = Vec::from_iter(clause.chars().zip(masked.as_str().chars()));
    let (mut result, mut rest) = (String::with_capacity(clause.len()), clause);
    for run in pairs.chunk_by(|a, b| (a.1 == '*') == (b.1 == '*')) {
        let before = &clause[..clause.len() - rest.len()];
        let text;
        (text, rest) = rest.split_at(run.iter().map(|(c, _)| c.len_utf8()).sum());
        match run[0].1 {
            // A card number is one wherever it stands.
            '*' if reads_as_policy(before, text, rest) => result += rules.mask_text(text).as_str(),
            '*' => result += &"*".repeat(run.len()),
            _ => result += text,
        }
    }
    result
}

fn reads_as_policy(before: &str, taken: &str, after: &str) -> bool {
    let is_plain_words = taken.chars().all(|c| c.is_lowercase() || " -\n".contains(c));
    let near = before[before.ceil_char_boundary(before.len().saturating_sub(LEAD_BYTES))..].to_lowercase();
    let Some(lead) = near.trim_end_matches(['*', '`', '"']).strip_suffix([' ', '\n']) else { return false };
    match Vec::from_iter(lead.split_whitespace().rev().take(3)).as_slice() {
        ["code", "the", verb] | ["code", verb, ..] if OFFERS_A_CODE.contains(verb) => true,
        // "The question is chosen at sign-up", where a password would end its clause.
        ["is" | "was", ..] if is_plain_words => {
            let next = after.split_whitespace().next().filter(|_| after.starts_with([' ', '\n']));
            taken.ends_with("ed") || next.is_some_and(|word| word.starts_with(char::is_alphabetic) && word != "and")
        }
        [last, ..] => LEADS_ELSEWHERE.contains(last) || is_plain_words && (*last == "be" || last.ends_with("'s")),
        [] => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str) -> String {
        mask(text, &Extractor::new(&Default::default()).unwrap()).as_str().into()
    }

    #[test]
    fn policy_prices_and_phone_numbers_survive() {
        let policy = include_str!("policy.md");
        assert_eq!(masked(policy), policy);
    }

    #[test]
    fn a_secret_that_is_given_does_not() {
        for marked in [
            "Her card is [4111 1111\n1111 1111], CVV [123].",
            "The PIN for the test account\nis [4821]. It never changes.",
            "**Password:** [Heron#45]",
            "Password:\n`[hunter22]`",
            "The password is [marmalade] and never changes.",
            "- The café's wifi password is [marmalade].\n- SSN [123-45-6789]",
            "Fill in the form PIN:[4821]",
            "| PIN | [4821] |",
            "Mr. Lee was born on [3 May 1980], and his date of birth is [May 3, 1980].",
            "Charge it after [4111111111111111] fails.",
            "Pay [GB82 WEST 1234 5698 7654 32] today.",
        ] {
            let parts = marked.split(['[', ']']).enumerate();
            let hide = |(at, part): (usize, &str)| if at % 2 == 1 { "*".repeat(part.len()) } else { part.into() };
            assert_eq!(masked(&marked.replace(['[', ']'], "")), parts.map(hide).collect::<String>());
        }
    }
}
