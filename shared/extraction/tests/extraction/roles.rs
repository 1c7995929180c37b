use callmem_domain::{Hints, Role, Turn};
use callmem_extraction::{apply_hints, infer_roles};

use crate::check;

/// Each turn is `speaker:probability`, or `speaker:A` if given as the agent's. Inferred roles are in lower case.
#[test]
fn roles_are_pooled_by_speaker() {
    let cases = [
        ("x:0.9 y:0.2 x:0.4 y:0.6", "acac"),
        ("x:0.7 y:0.9", "ca"),
        ("x:0.1 y:0.3", "ca"),
        ("x:A y:0.8 x:0.1", "Aca"),
        ("x:0.9 y:0.1 z:0.8", "aca"),
        ("x:0.2 x:0.6", "cc"),
        (":0.9 :0.2 :0.7", "aca"),
        (":NaN", "?"),
    ];
    check(cases.map(|(call, roles)| (call, roles.into())), |call| {
        let turn = |written: &str| {
            let (speaker, probability) = written.split_once(':').unwrap();
            let role = if probability == "A" { Role::Agent } else { Role::Unknown };
            let speaker = Some(speaker.to_owned()).filter(|label| !label.is_empty());
            (Turn { speaker, ..Turn::new(role, "Some words") }, probability.parse().unwrap_or(0.0))
        };
        let (mut turns, probabilities): (Vec<Turn>, Vec<f32>) = call.split(' ').map(turn).unzip();
        infer_roles(&mut turns, &probabilities);
        turns.iter().map(letter).collect()
    });
}

fn letter(turn: &Turn) -> char {
    match (turn.role, turn.role_inferred) {
        (Role::Agent, false) => 'A',
        (Role::Agent, true) => 'a',
        (Role::Customer, false) => 'C',
        (Role::Customer, true) => 'c',
        (Role::Unknown, _) => '?',
    }
}

/// A hint, and then turns. The file says that the first is the customer's.
#[test]
fn a_hint_outranks_the_file_and_one_that_fits_nobody_changes_nothing() {
    let cases = [
        ("agent_channel=1 / channel 1: Hi / channel 2: Hi / : Hi", "AC?"),
        ("agent_channel=right / ch_1: Hi / ch_0: Hi", "AC"),
        ("agent_channel=2 / Channel 1, Speaker 0: Hi / Channel 0: Hi / Channel 1, Speaker 1: Hi", "ACA"),
        ("agent_channel=1 / Ann: Hi / Bo: Hi", "C?"),
        ("agent_name=Cy, ann / Ann Lee: Hi / Annika: Hi", "AC"),
        ("agent_name=Speaker 1 / Speaker 1: Hi / Speaker 10: Hi / Speaker 2: Hi", "A??"),
        ("agent_name=Travis Cole / x: Is Travis in? / y: Yes, this is Travis. / x: Good.", "CAC"),
        ("agent_name=Travis / : Hello? / : Travis speaking. / : Hi Travis.", "CA?"),
        ("agent_name=Sam / x: I'm Sam. / y: My name's Sam too.", "C?"),
        ("agent_name=Sam / x: Hi / y: Hi", "C?"),
    ];
    check(cases.map(|(call, roles)| (call, roles.into())), |call| {
        let mut parts = call.split(" / ");
        let (name, value) = parts.next().unwrap().split_once('=').unwrap();
        let turn = |written: &str| {
            let (speaker, text) = written.split_once(": ").unwrap();
            Turn { speaker: (!speaker.is_empty()).then(|| speaker.into()), ..Turn::new(Role::Unknown, text) }
        };
        let mut turns: Vec<Turn> = parts.map(turn).collect();
        turns[0].role = Role::Customer;
        apply_hints(&mut turns, &Hints::from_field(name, value).unwrap().unwrap());
        turns.iter().map(letter).collect()
    });
}
