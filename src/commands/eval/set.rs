//! Reads a file of examples, and tells from its fields what they are.

use std::io::Read;

use anyhow::{Result, anyhow, bail, ensure};
use callmem_scoring::{
    Labelled,
    file::{items, shaped},
};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Call, golden::Question};

pub enum Set {
    /// Without calls, the questions are for the stored memory.
    Golden {
        calls: Vec<Call>,
        questions: Vec<Question>,
    },
    Labelled(Vec<Labelled>),
}

#[derive(Deserialize)]
struct Customer {
    customer: Option<String>,
    #[serde(default)]
    conversations: Vec<Map<String, Value>>,
    questions: Vec<Question>,
}

impl Set {
    pub fn read(file: impl Read) -> Result<Self> {
        let (mut calls, mut questions, mut labelled) = (Vec::new(), Vec::new(), Vec::new());
        for (line, item) in items(file)? {
            let mut add = |item: Value| {
                let Customer { customer, conversations, questions: asked } = if item.get("questions").is_some() {
                    shaped(item)?
                } else if item.get("query").is_some() {
                    Customer { customer: None, conversations: Vec::new(), questions: vec![shaped(item)?] }
                } else {
                    ensure!(item.get("turns").is_some(), "it has neither `questions`, a `query` nor `turns`");
                    labelled.push(Labelled::read(item, line)?);
                    return Ok(());
                };
                for mut call in conversations {
                    if call.get("customer").is_none_or(Value::is_null) {
                        call.insert("customer".into(), customer.clone().into());
                    }
                    calls.push(Call { line, json: call.into() });
                }
                for question in asked {
                    questions.push(question.checked(line, &customer)?);
                }
                Ok(())
            };
            add(item).map_err(|error: anyhow::Error| anyhow!("line {line}: {error}"))?;
        }
        match (questions.is_empty(), labelled.is_empty()) {
            (false, true) => Ok(Self::Golden { calls, questions }),
            (true, false) => Ok(Self::Labelled(labelled)),
            (true, true) => bail!("it holds no questions and no labelled calls"),
            (false, false) => bail!("it holds both questions and labelled calls; give each a file of its own"),
        }
    }
}
