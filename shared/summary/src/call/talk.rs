//! Who spoke for how long, and who cut in.

use callmem_domain::{MaskedTurn, Role};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Times are seldom truer than this, so a shorter overlap is no interruption.
const LEAST_OVERLAP_S: f64 = 0.25;
const LISTENING: &str = "mm|mhm|hmm|hm|uh|huh|yeah|yes|yep|ok|okay|right|sure|i|see|oh|alright";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Talk {
    /// From the first word to the last.
    pub duration_s: f64,
    /// Of all the time spent speaking. What the two leave is of unknown speakers.
    pub agent_share: f64,
    pub customer_share: f64,
    /// Between turns.
    pub silence_s: f64,
    pub longest_silence_s: f64,
    /// Turns begun while another speaker held the floor, but for those that only show listening.
    pub interruptions: usize,
}

impl Talk {
    pub(super) fn of(turns: &[MaskedTurn]) -> Option<Self> {
        let timed = |turn: &MaskedTurn| Some((turn.start_s?, turn.end_s?)).filter(|(start, end)| start <= end);
        let mut spells: Vec<_> = turns.iter().map(|turn| Some((timed(turn)?, turn))).collect::<Option<_>>()?;
        spells.sort_by(|((a, _), _), ((b, _), _)| a.total_cmp(b));
        let spoken = |is_counted: &dyn Fn(Role) -> bool| -> f64 {
            spells
                .iter()
                .filter(|(_, turn)| is_counted(turn.role))
                .fold(0.0, |sum, ((start, end), _)| sum + end - start)
        };
        let total = Some(spoken(&|_| true)).filter(|total| total.is_normal())?;

        let ((began, mut held_until), mut holder) = *spells.first()?;
        let (mut silence, mut longest, mut interruptions) = (0.0, 0.0, 0);
        for &((start, end), turn) in &spells[1..] {
            let gap = start - held_until;
            silence += gap.max(0.0);
            longest = gap.max(longest);
            let is_another = (turn.role, &turn.speaker) != (holder.role, &holder.speaker);
            interruptions += usize::from(is_another && -gap >= LEAST_OVERLAP_S && !only_listens(turn));
            if end > held_until {
                (held_until, holder) = (end, turn);
            }
        }
        let rounded = |value: f64| Some((value * 100.0).round() / 100.0).filter(|value| value.is_finite());
        Some(Self {
            duration_s: rounded(held_until - began)?,
            agent_share: rounded(spoken(&|role| role == Role::Agent) / total)?,
            customer_share: rounded(spoken(&|role| role == Role::Customer) / total)?,
            silence_s: rounded(silence)?,
            longest_silence_s: rounded(longest)?,
            interruptions,
        })
    }
}

fn only_listens(turn: &MaskedTurn) -> bool {
    let mut words = turn.text.as_str().split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.all(|word| LISTENING.split('|').any(|sound| sound.eq_ignore_ascii_case(word)))
}
