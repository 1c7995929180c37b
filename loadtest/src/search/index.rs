//! The index alone: how long it takes, and how many of the nearest turns it finds in the whole tenant.

use std::time::Instant;

use anyhow::{Result, ensure};
use callmem_index::{Index, Kind, Query, Vector};
use callmem_inference::text::Embedder;

use super::{
    QUESTIONS,
    load::{LARGE_CUSTOMER, Loaded},
    stores::Stores,
};
use crate::figures::{Figure, Times};

const AT: usize = 10;
/// As the route asks for.
const CANDIDATES: usize = 100;

/// Gives the recall over the first `exact` queries, if there are any.
pub async fn measure(loaded: &Loaded, embedder: &Embedder, exact: usize) -> Result<Option<Figure>> {
    let stores = Stores::open(&loaded.data).await?;
    let Stores { tenant, hashes, index, .. } = &stores;
    let texts = Vec::from_iter(QUESTIONS.lines().chain(loaded.unseen.iter().map(String::as_str)));
    let query = |(text, vector): (&&str, Vec<f32>)| {
        let mut terms = Vec::from_iter(
            text.split(|c: char| !c.is_alphabetic())
                .filter(|word| word.len() > 3)
                .map(|word| hashes.term(&word.to_lowercase())),
        );
        terms.sort();
        terms.dedup();
        Query::new(Vector::quantise(&vector), terms)
    };
    let queries = Vec::from_iter(texts.iter().zip(embedder.embed(&texts)?).map(query));

    let (mut of_customer, mut of_tenant) = (Times::default(), Times::default());
    for (query, customer) in queries.iter().zip(loaded.copied.iter().cycle()).take(QUESTIONS.lines().count()) {
        for (times, customers) in [(&mut of_customer, vec![hashes.customer(customer)]), (&mut of_tenant, vec![])] {
            let began = Instant::now();
            index.search(tenant, &Query { customers, ..query.clone() }, CANDIDATES).await?;
            times.push(began.elapsed());
        }
    }
    of_customer.print("the index, one customer");
    of_tenant.print("the index, the tenant");

    // Customers are always scanned exactly, however many are named.
    let everyone = loaded.ingested.iter().chain(&loaded.copied).map(String::as_str).chain([LARGE_CUSTOMER]);
    let everyone = Vec::from_iter(everyone.map(|id| hashes.customer(id)));
    let (mut wanted, mut hits) = (0, 0);
    for query in queries.into_iter().take(exact) {
        // Without terms, which would find some of what the codes miss.
        let query = Query { kinds: vec![Kind::Turn], terms: Vec::new(), ..query };
        let found = index.search(tenant, &query, CANDIDATES).await?;
        let mut all = index.search(tenant, &Query { customers: everyone.clone(), ..query }, AT).await?;
        ensure!(found.statistics == all.statistics, "the exact scan did not cover the tenant");
        all.candidates.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        hits += all.candidates.iter().take(AT).filter(|it| found.candidates.contains(it)).count();
        wanted += AT;
    }
    println!("{hits} of the {wanted} nearest turns were found");
    stores.close().await;
    Ok((wanted > 0).then(|| Figure::at_least("the tenant's recall at 10", hits as f64 / wanted as f64, 0.95)))
}
