//! Roles from what the sender says of the agent, which outranks both the file and the model.

use std::collections::BTreeSet;

use callmem_domain::{Hints, Role, Turn};

/// What comes before a speaker's own name, and what after.
const BEFORE_NAME: [&str; 7] =
    ["this is", "my name is", "my name s", "i am", "i m", "speaking with", "you re through to"];
const AFTER_NAME: [&str; 2] = ["speaking", "here"];

/// Marks the turns of the agent that the hints point out and, where that leaves one speaker, the customer's. Hints that
/// fit nobody change nothing, as one flag serves a folder of many kinds of call.
pub fn apply_hints(turns: &mut [Turn], hints: &Hints) {
    if let Some(names) = &hints.agent_name {
        by_name(turns, &Vec::from_iter(names.as_slice().iter().map(|name| words(name))));
    }
    if let Some(channel) = hints.agent_channel {
        by_channel(turns, channel.into());
    }
}

fn by_channel(turns: &mut [Turn], agents: u8) {
    let channels: Vec<Option<u8>> = turns.iter().map(|turn| channel_in(turn.speaker.as_ref()?)).collect();
    // Some vendors count from 0.
    let agents = agents - u8::from(channels.contains(&Some(0)));
    for (turn, channel) in turns.iter_mut().zip(channels) {
        if let Some(channel) = channel {
            (turn.role, turn.role_inferred) = (if channel == agents { Role::Agent } else { Role::Customer }, false);
        }
    }
}

/// The number in a label such as `channel 2` or `Channel 0, Speaker 1`. Amazon's `ch_0` is channel 1.
fn channel_in(label: &str) -> Option<u8> {
    match words(label).split_whitespace().collect::<Vec<_>>()[..] {
        ["channel", number, ..] => number.parse().ok(),
        ["ch", number, ..] => number.parse::<u8>().ok()?.checked_add(1),
        _ => None,
    }
}

fn by_name(turns: &mut [Turn], names: &[String]) {
    let speakers: BTreeSet<String> = turns.iter().filter_map(|turn| turn.speaker.clone()).collect();
    let is_named = |speaker: &&String| names.iter().any(|name| words(speaker).contains(name));
    let mut agents: BTreeSet<&String> = speakers.iter().filter(is_named).collect();
    let mut introductions = Vec::new();
    if agents.is_empty() {
        introductions.extend((0..turns.len()).filter(|&at| introduces(&turns[at].text, names)));
        agents.extend(introductions.iter().filter_map(|&at| speakers.get(turns[at].speaker.as_ref()?)));
    }
    // Everybody cannot be the agent: the caller has an agent's name, so the words have to decide.
    if speakers.len() > 1 && agents.len() == speakers.len() {
        return;
    }
    let has_one_other = !agents.is_empty() && speakers.len() == agents.len() + 1;
    for (at, turn) in turns.iter_mut().enumerate() {
        let role = match &turn.speaker {
            Some(speaker) if agents.contains(speaker) => Role::Agent,
            Some(_) if has_one_other => Role::Customer,
            None if introductions.binary_search(&at).is_ok() => Role::Agent,
            _ => continue,
        };
        (turn.role, turn.role_inferred) = (role, false);
    }
}

/// Agents give their first name alone.
fn introduces(text: &str, names: &[String]) -> bool {
    let text = words(text);
    let first_names = names.iter().filter_map(|name| name.split_whitespace().next());
    first_names.filter(|name| text.contains(name)).any(|name| {
        BEFORE_NAME.iter().any(|cue| text.contains(&format!(" {cue} {name} ")))
            || AFTER_NAME.iter().any(|cue| text.contains(&format!(" {name} {cue} ")))
    })
}

/// In lower case, with a space before and after each.
fn words(text: &str) -> String {
    let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!(" {} ", words.join(" ").to_lowercase())
}
