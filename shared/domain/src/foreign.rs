//! Turns in another language. Secrets in them may not be masked, so no LLM is shown them.

use crate::{Gap, Languages, MaskedText, MaskedTurn};

/// The turns that a call's gaps say are in another language.
pub fn languages_of(gaps: &[Gap]) -> Languages {
    let foreign = gaps.iter().filter_map(|gap| Some((&gap.turns, gap.language.as_ref()?)));
    foreign.flat_map(|(turns, language)| turns.iter().map(|&turn| (turn, language.clone()))).collect()
}

/// The turns, which begin at turn `first`, with no text in the foreign ones.
pub fn without_foreign(turns: &[MaskedTurn], first: usize, languages: &Languages) -> Vec<MaskedTurn> {
    let shown = |(number, turn): (usize, &MaskedTurn)| match languages.contains_key(&number) {
        true => turn.clone().map_text(|_| MaskedText::derived(String::new())),
        false => turn.clone(),
    };
    (first..).zip(turns).map(shown).collect()
}
