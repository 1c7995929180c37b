//! A stand-in for the frontier and the budget tier that answers from labels.

use std::collections::HashMap;

use callmem_domain::slice_chars;
use callmem_scripted::{Answer, Scripted, Seen, residue_questions};
use serde_json::{Value, json};

use super::TASK;
use crate::{harness::items, llms::tasks};

/// The labelled words of each turn that has any, and their fields.
struct Labels(HashMap<String, (String, Value)>);

pub fn start(calls: &[Value]) -> Scripted {
    let label = |call: &Value, span: &Value| {
        let [turn, start, end] = ["turn", "start", "end"].map(|field| span[field].as_u64().unwrap() as usize);
        let text = call["turns"][turn]["text"].as_str().unwrap();
        (text.to_owned(), (slice_chars(text, start..end).unwrap().to_owned(), span["fields"].clone()))
    };
    let labels = calls.iter().flat_map(|call| items(&call["spans"]).iter().map(move |span| label(call, span)));
    let labels = Labels(labels.collect());
    Scripted::start(move |seen| if tasks(seen) == ["answers"] { labels.residue(seen) } else { labels.fallback(seen) })
}

impl Labels {
    /// It finds nothing of the other tasks.
    fn fallback(&self, seen: &Seen) -> Answer {
        let quote = |line: &str| {
            let (number, said) = line.split_once(' ')?;
            let (quote, fields) = self.0.get(said.split_once(": ")?.1)?;
            Some(json!({"line": number.parse::<u32>().ok()?, "quote": quote, "right_after": "", "fields": fields}))
        };
        let quotes = |task: &str| Value::from_iter(seen.data.lines().filter(|_| task == TASK).filter_map(quote));
        Answer::json(tasks(seen).into_iter().map(|task| (task, quotes(task))).collect())
    }

    /// A pack's span may have a word more or less than its label.
    fn closest(&self, words: &str) -> Option<&(String, Value)> {
        let is_near = |quote: &str| words.contains(quote) || quote.contains(words) && 2 * words.len() >= quote.len();
        self.0.values().filter(|(quote, _)| is_near(quote)).min_by_key(|(quote, _)| quote.len().abs_diff(words.len()))
    }

    /// It rejects whatever else is in doubt.
    fn residue(&self, seen: &Seen) -> Answer {
        let answer = |(id, (question, words)): (u32, (String, String))| {
            let label = self.closest(&words);
            let is = match question.strip_prefix(TASK).zip(label) {
                Some(("?", (quote, _))) => json!(quote),
                Some((field, (_, fields))) => fields[field.trim_matches(['.', '='])].clone(),
                None => Value::Null,
            };
            json!({"id": id, "is": is})
        };
        Answer::json(json!({"answers": Vec::from_iter((1..).zip(residue_questions(&seen.data)).map(answer))}))
    }
}
