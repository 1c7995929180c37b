//! Masks what a call's metadata holds, taking each key as the question that its value answers.

use callmem_domain::{Metadata, Role, Turn};
use serde_json::Value;

use crate::{Extractor, analysis::Scope, finding::Finding, line::Line, text::Token};

impl Extractor {
    /// Masks secrets in keys and values, by rules alone. A number that is masked becomes a string of stars.
    pub fn mask_metadata(&self, metadata: Metadata) -> Metadata {
        self.mask_fields("", metadata)
    }

    fn mask_fields(&self, parent: &str, fields: Metadata) -> Metadata {
        let mask = |(key, value): (String, Value)| {
            let name = in_words(&key);
            (self.mask_alone(&key, Scope::Whole), self.mask_value(parent, &name, value))
        };
        fields.into_iter().map(mask).collect()
    }

    fn mask_value(&self, parent: &str, name: &str, value: Value) -> Value {
        let text = match value {
            Value::Object(fields) => return self.mask_fields(name, fields).into(),
            Value::Array(items) => return items.into_iter().map(|item| self.mask_value(parent, name, item)).collect(),
            Value::Null | Value::Bool(_) => return value,
            // The decimals of a measurement can pass for a card.
            Value::Number(ref number) if number.as_f64().is_some_and(|it| it.fract() != 0.0) => return value,
            Value::Number(ref number) => number.to_string(),
            Value::String(ref text) => text.clone(),
        };
        let question = Line::of(&Turn::new(Role::Agent, format!("{parent} {name}")));
        let masked = if self.names_secret(&question, &text) {
            "*".repeat(text.chars().count())
        } else {
            let lines = [question, Line::of(&Turn::new(Role::Customer, &text))];
            let mut findings = self.analyse(&lines, &[], Scope::Whole).findings;
            // "password_status": "expired" and "pin_attempts": 3 speak of a secret without giving one.
            let is_about = |it: &Finding| {
                let has_number = lines[1].tokens.iter().any(Token::is_number);
                it.tokens.start == 0 && !it.is_entity() && (!has_number || text.len() < 3)
            };
            findings.retain(|it| it.turn == 1 && !is_about(it));
            self.mask(&text, &lines[1], &findings).as_str().to_owned()
        };
        if masked == text { value } else { masked.into() }
    }

    /// Whether the key ends in a secret's name, as "customer_ssn" does and "pin_attempts" does not.
    fn names_secret(&self, key: &Line, value: &str) -> bool {
        let last = key.cues.last().filter(|cue| !cue.weak && cue.tokens.end == key.tokens.len());
        last.and_then(|cue| cue.subject.secret()).is_some_and(|kind| self.policy.masks(kind)) && !value.is_empty()
    }
}

/// "cardNumber" and "card_number" as "card number". Only the end of a long key is read.
fn in_words(key: &str) -> String {
    const LONGEST: usize = 64;
    let (mut words, mut after_lower_case) = (String::new(), false);
    for c in key.chars().skip(key.chars().count().saturating_sub(LONGEST)) {
        if c.is_uppercase() && after_lower_case {
            words.push(' ');
        }
        words.push(if c.is_alphanumeric() { c } else { ' ' });
        after_lower_case = c.is_lowercase();
    }
    words
}
