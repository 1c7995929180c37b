//! Evidence recall: the share of the turns that answer a question that are among its first hits.

use std::{
    collections::{BTreeMap, HashMap},
    time::Instant,
};

use anyhow::{Result, anyhow, ensure};
use callmem_http::{
    Client,
    search::{Depth, Hit, HitKind, Search},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const CUTS: [usize; 3] = [5, 10, 20];
/// The cut at which kinds of question are compared.
const MAIN_CUT: usize = 10;

#[derive(Deserialize)]
pub struct Question {
    query: String,
    customer: Option<String>,
    evidence: Vec<Evidence>,
    kind: Option<String>,
    #[serde(skip)]
    line: usize,
}

#[derive(Deserialize)]
#[serde(expecting = "a conversation's id and a turn's number, as in [\"c1\", 0]")]
struct Evidence(String, usize);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Recall {
    pub set: String,
    pub depth: Depth,
    pub questions: usize,
    pub recall_at: BTreeMap<usize, f64>,
    pub recall_at_10_by_kind: BTreeMap<String, f64>,
    pub median_ms: f64,
}

impl Question {
    pub fn checked(self, line: usize, customer: &Option<String>) -> Result<Self> {
        ensure!(!self.evidence.is_empty(), "a question has no evidence, so its recall would mean nothing");
        Ok(Self { line, customer: self.customer.or_else(|| customer.clone()), ..self })
    }

    fn recall(&self, hits: &[Hit], cut: usize) -> f64 {
        let is_found = |Evidence(conversation, turn): &Evidence| {
            hits.iter()
                .take(cut)
                .any(|hit| matches!(hit, Hit::Turn(it) if (&it.conversation, &it.turn) == (conversation, turn)))
        };
        mean(self.evidence.iter().map(|it| f64::from(is_found(it))))
    }
}

/// Evidence that is not there would count as missed, and a slip of the pen as a fault of search.
pub async fn check_evidence(client: &Client, questions: &[Question]) -> Result<()> {
    let mut turn_counts = HashMap::new();
    for Question { evidence, line, .. } in questions {
        for Evidence(id, turn) in evidence {
            if !turn_counts.contains_key(id) {
                let call = client.conversation(id).await.map_err(|problem| anyhow!("line {line}: {id}: {problem}"))?;
                turn_counts.insert(id, call.turns.len());
            }
            let count = turn_counts[id];
            ensure!(*turn < count, "line {line}: {id} has no turn {turn}; its {count} turns count from 0");
        }
    }
    Ok(())
}

pub async fn measure(
    client: &Client,
    set: String,
    questions: &[Question],
    depth: Depth,
    gaps: &mut Vec<String>,
) -> Result<Recall> {
    let (mut answered, mut times) = (Vec::new(), Vec::new());
    for question in questions {
        let (query, customer, k) = (question.query.clone(), question.customer.clone(), CUTS.into_iter().max());
        let search = Search { query, customer, k, depth, kinds: vec![HitKind::Turn], ..Search::default() };
        let began = Instant::now();
        let found = client.search(&search).await.map_err(|problem| anyhow!("line {}: {problem}", question.line))?;
        times.push(began.elapsed());
        gaps.extend(found.gaps);
        answered.push((question, BTreeMap::from(CUTS.map(|cut| (cut, question.recall(&found.hits, cut))))));
    }
    times.sort();

    let mut by_kind = BTreeMap::<_, Vec<f64>>::new();
    for (kind, recall) in answered.iter().filter_map(|(it, recall)| Some((it.kind.clone()?, recall[&MAIN_CUT]))) {
        by_kind.entry(kind).or_default().push(recall);
    }
    Ok(Recall {
        set,
        depth,
        questions: questions.len(),
        recall_at: CUTS.map(|cut| (cut, mean(answered.iter().map(|(_, recall)| recall[&cut])))).into(),
        recall_at_10_by_kind: by_kind.into_iter().map(|(kind, recalls)| (kind, mean(recalls.into_iter()))).collect(),
        median_ms: (times[(times.len() - 1) / 2] + times[times.len() / 2]).as_secs_f64() * 500.0,
    })
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
