//! Whose a value is, where the shape of the call says so more surely than its stance.

use callmem_domain::{Owner, Role, Span};

use super::{Call, context::Reply, cues::OTHERS, netting::REACH};
use crate::{
    Key,
    form::Form,
    words::{TITLES, Words},
};

/// What may stand between a person and their value: "my son's new mobile number is".
const POSSESSED: &str = "is|was|at|on|name|number|phone|mobile|cell|email|address|home|work|new|lives|who|called";

#[derive(Default)]
pub(super) struct Owners {
    /// What agents have given as their own or the company's.
    of_company: Vec<(Key, Form)>,
}

impl Owners {
    /// Takes the values of a call in order. `read` is the owner that the stance gives.
    pub fn decide(&mut self, call: &Call, key: Key, value: &str, span: Span, read: Owner) -> Owner {
        if key.is_list() {
            return read;
        }
        let (form, role, before) = (Form::of(key, value), call.role(span.turn), Words::of(&call.before(span)));
        let is_introduction = key == Key::Name && call.is_introduction(span);
        let lead_in = before.clone().before_any(TITLES);
        let is_recognised = key == Key::Name
            && lead_in.ends_with("is this|is that|speaking with|speaking to")
            && call.after(span).ends_with('?')
            && call.reply_to(span) == Reply::Yes;
        // "So that's 0800…?" and "Thanks, Tomas" only repeat the agent.
        let is_echo = !is_introduction
            && (key == Key::Name || role == Role::Customer && !before.has("my|mine|me|i|im"))
            && self.of_company.iter().rev().take(REACH).any(|(of, known)| *of == key && known.agrees_with(&form));

        if is_recognised {
            Owner::Customer
        } else if role == Role::Agent && (is_introduction || key != Key::Name && read == Owner::Other) {
            self.of_company.push((key, form));
            Owner::Other
        } else if is_introduction && call.given_role(span.turn) == Some(Role::Customer) {
            Owner::Customer
        } else if is_echo || is_of_another(lead_in) {
            Owner::Other
        } else {
            read
        }
    }
}

/// Whether the words end in somebody of the speaker's, and what is theirs: "my son,", "my carer's number is".
fn is_of_another(lead_in: Words) -> bool {
    let person = lead_in.before_any(POSSESSED);
    person.ends_with(OTHERS) && person.before_any(OTHERS).ends_with("my")
}
