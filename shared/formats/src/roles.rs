//! The role that a word or a speaker's label names. The order of speakers or channels names none.

use callmem_domain::Role;

use crate::details::{Names, rank};

/// These name a role even beside a name: `Agent Maria`.
const AGENTS: Names = &[
    "agent",
    "advisor",
    "adviser",
    "agente",
    "berater",
    "bot",
    "chatbot",
    "conseiller",
    "csr",
    "ivr",
    "operator",
    "rep",
    "representative",
    "supervisor",
    "support",
    "voicebot",
];
const CUSTOMERS: Names = &["customer", "anrufer", "caller", "client", "cliente", "consumer", "kunde", "visitor"];
/// These do so only alone, as `Chris Guest` is a name.
const ALSO_AGENTS: Names = &["ai", "assistant", "associate", "custom_bot", "employee", "gpt", "model", "staff"];
const ALSO_CUSTOMERS: Names = &["cust", "end_user", "guest", "human", "member", "patient", "user"];
const NOBODY: Names = &["unknown", "", "other", "system"];
/// After `customer`, these make it the company's side.
const DEPARTMENTS: Names =
    &["service", "services", "care", "success", "relations", "experience", "advocate", "specialist", "team", "manager"];

/// What a field that holds roles says, if it is one.
pub(crate) fn named(word: &str) -> Option<Role> {
    let lists = [
        (AGENTS, Role::Agent),
        (ALSO_AGENTS, Role::Agent),
        (CUSTOMERS, Role::Customer),
        (ALSO_CUSTOMERS, Role::Customer),
        (NOBODY, Role::Unknown),
    ];
    lists.into_iter().find(|(names, _)| rank(names, word).is_some()).map(|(_, role)| role)
}

/// The role in a label such as `Caller 2`, `Maria (Agent)` or `Customer Service`.
pub(crate) fn of_label(label: &str) -> Role {
    let has = |names| label.split(|c: char| !c.is_alphabetic()).any(|word| rank(names, word).is_some());
    if has(AGENTS) || has(CUSTOMERS) && has(DEPARTMENTS) {
        Role::Agent
    } else if has(CUSTOMERS) {
        Role::Customer
    } else {
        let parts = label.split(['(', '[']).map(|part| part.trim_end_matches(|c: char| !c.is_alphabetic()));
        parts.filter_map(named).find(|&role| role != Role::Unknown).unwrap_or_default()
    }
}
