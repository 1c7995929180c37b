//! One of the stand-in's collections. What it takes Qdrant to do, and where Qdrant says so:
//!
//! - A write is applied by its answer only with `wait`; limits default to 10; ranges are of doubles; a scroll begins at
//!   its offset; payloads and vectors come back on request (`points.proto`, `qdrant_common.proto`).
//! - Cosine vectors are normalised as they are stored (the manual, "Collections").
//! - A sparse vector's indices must differ (`validate_sparse_vector_impl`).
//! - A filter needs all of `must`, none of `must_not`, and one of any `should` (`check_filter`).
//! - A facet needs an index on its field (`MissingMapIndexForFacet`), and counts the filter's points by value
//!   (`LocalShard::exact_facet`).
//!
//! It is stricter than Qdrant in refusing an empty list, or a filter on a field with no index. Its searches are exact,
//! so it says nothing of HNSW's recall.

use std::collections::{BTreeMap, HashMap};

use ::qdrant_client::qdrant::{
    condition::ConditionOneOf, r#match::MatchValue, point_id::PointIdOptions, points_selector::PointsSelectorOneOf,
    value::Kind, vectors::VectorsOptions, *,
};
use tonic::Status;

type Result<T> = std::result::Result<T, Status>;

pub struct Collection {
    dense: HashMap<String, VectorParams>,
    sparse: HashMap<String, SparseVectorParams>,
    indexed: HashMap<String, PayloadSchemaInfo>,
    points: BTreeMap<String, Point>,
}

struct Point {
    id: String,
    payload: HashMap<String, Value>,
    dense: HashMap<String, Vec<f32>>,
    sparse: HashMap<String, BTreeMap<u32, f32>>,
}

impl Collection {
    pub fn new(request: CreateCollection) -> Result<Self> {
        let Some(vectors_config::Config::ParamsMap(dense)) = request.vectors_config.and_then(|it| it.config) else {
            return refuse("unnamed vectors");
        };
        if dense.map.values().any(|params| params.distance() != Distance::Cosine) {
            return refuse("another distance");
        }
        let sparse = request.sparse_vectors_config.unwrap_or_default().map;
        Ok(Self { dense: dense.map, sparse, indexed: HashMap::new(), points: BTreeMap::new() })
    }

    pub fn info(&self) -> GetCollectionInfoResponse {
        let result = Some(CollectionInfo { payload_schema: self.indexed.clone(), ..Default::default() });
        GetCollectionInfoResponse { result, ..Default::default() }
    }

    pub fn index_field(&mut self, request: CreateFieldIndexCollection) -> PointsOperationResponse {
        self.indexed.insert(request.field_name, PayloadSchemaInfo::default());
        written(request.wait)
    }

    pub fn upsert(&mut self, request: UpsertPoints) -> Result<PointsOperationResponse> {
        for PointStruct { id, payload, vectors } in request.points {
            let Some(VectorsOptions::Vectors(named)) = vectors.and_then(|it| it.vectors_options) else {
                return refuse("unnamed vectors");
            };
            let id = uuid(&id.unwrap_or_default())?.to_owned();
            let mut point = Point { id, payload, dense: HashMap::new(), sparse: HashMap::new() };
            for (name, given) in named.vectors {
                match given.vector {
                    Some(vector::Vector::Dense(it)) => drop(point.dense.insert(name.clone(), self.unit(&name, it)?)),
                    Some(vector::Vector::Sparse(it)) => drop(point.sparse.insert(name.clone(), self.pairs(&name, it)?)),
                    _ => return refuse("this kind of vector"),
                }
            }
            self.points.insert(point.id.clone(), point);
        }
        Ok(written(request.wait))
    }

    pub fn delete(&mut self, request: DeletePoints) -> Result<PointsOperationResponse> {
        let Some(PointsSelectorOneOf::Filter(filter)) = request.points.and_then(|it| it.points_selector_one_of) else {
            return refuse("a list of points");
        };
        self.check(&filter)?;
        self.points.retain(|_, point| !point.passes(&filter));
        Ok(written(request.wait))
    }

    pub fn count(&self, request: CountPoints) -> Result<CountResponse> {
        let count = self.filtered(request.filter)?.count() as u64;
        Ok(CountResponse { result: Some(CountResult { count }), ..Default::default() })
    }

    pub fn facet(&self, request: FacetCounts) -> Result<FacetResponse> {
        if !self.indexed.contains_key(&request.key) {
            return refuse("a facet with no index");
        }
        let mut counts = BTreeMap::new();
        for value in self.filtered(request.filter)?.flat_map(|point| point.values(&request.key)) {
            *counts.entry(value.as_integer().map_or_else(|| refuse("a facet of words"), Ok)?).or_default() += 1;
        }
        let value = |integer| Some(FacetValue { variant: Some(facet_value::Variant::IntegerValue(integer)) });
        let hits = counts.into_iter().map(|(integer, count)| FacetHit { value: value(integer), count });
        Ok(FacetResponse { hits: hits.take(request.limit.unwrap_or(10) as usize).collect(), ..Default::default() })
    }

    pub fn scroll(&self, request: ScrollPoints) -> Result<ScrollResponse> {
        let first = request.offset.as_ref().map_or(Ok(""), uuid)?;
        let mut points = self.filtered(request.filter)?.skip_while(|point| *point.id < *first);
        let page = points.by_ref().take(request.limit.unwrap_or(10) as usize);
        let result = page.map(|point| point.shown(&request.with_payload, &request.with_vectors)).collect();
        Ok(ScrollResponse { result, next_page_offset: points.next().map(|it| (*it.id).into()), ..Default::default() })
    }

    pub fn query(&self, request: QueryPoints) -> Result<QueryResponse> {
        let Some(query::Variant::Nearest(asked)) = request.query.and_then(|it| it.variant) else {
            return refuse("this kind of query");
        };
        let (using, points) = (request.using.unwrap_or_default(), self.filtered(request.filter)?);
        let mut scored: Vec<(f32, &Point)> = match asked.variant {
            Some(vector_input::Variant::Dense(asked)) => {
                let asked = self.unit(&using, asked)?;
                let dot = |held: &Vec<f32>| held.iter().zip(&asked).map(|(a, b)| a * b).sum();
                points.filter_map(|point| Some((dot(point.dense.get(&using)?), point))).collect()
            }
            Some(vector_input::Variant::Sparse(asked)) => {
                let asked = self.pairs(&using, asked)?;
                let dot = |held: &BTreeMap<_, f32>| {
                    asked.iter().filter_map(|(index, weight)| Some(held.get(index)? * weight)).reduce(|a, b| a + b)
                };
                points.filter_map(|point| Some((dot(point.sparse.get(&using)?)?, point))).collect()
            }
            _ => return refuse("this kind of vector"),
        };
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let result = scored.into_iter().take(request.limit.unwrap_or(10) as usize).map(|(score, point)| {
            let RetrievedPoint { id, payload, vectors, .. } = point.shown(&request.with_payload, &request.with_vectors);
            ScoredPoint { id, payload, vectors, score, ..Default::default() }
        });
        Ok(QueryResponse { result: result.collect(), ..Default::default() })
    }

    fn unit(&self, name: &str, DenseVector { data }: DenseVector) -> Result<Vec<f32>> {
        if self.dense.get(name).is_none_or(|params| params.size != data.len() as u64) {
            return refuse("a vector of the wrong name or size");
        }
        let length = data.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        Ok(data.iter().map(|value| value / length).collect())
    }

    fn pairs(&self, name: &str, SparseVector { values, indices }: SparseVector) -> Result<BTreeMap<u32, f32>> {
        let pairs = BTreeMap::from_iter(indices.iter().copied().zip(values.iter().copied()));
        let is_sound = self.sparse.contains_key(name) && [indices.len(), values.len()] == [pairs.len(); 2];
        if is_sound { Ok(pairs) } else { refuse("a malformed sparse vector") }
    }

    fn filtered(&self, filter: Option<Filter>) -> Result<impl Iterator<Item = &Point>> {
        let filter = filter.unwrap_or_default();
        self.check(&filter)?;
        Ok(self.points.values().filter(move |point| point.passes(&filter)))
    }

    fn check(&self, filter: &Filter) -> Result<()> {
        let is_empty = |wanted: &Match| match &wanted.match_value {
            Some(MatchValue::Keywords(any)) => any.strings.is_empty(),
            Some(MatchValue::Integers(any)) => any.integers.is_empty(),
            _ => false,
        };
        [&filter.must, &filter.must_not, &filter.should].into_iter().flatten().try_for_each(|it| {
            match &it.condition_one_of {
                Some(ConditionOneOf::Filter(inner)) => self.check(inner),
                Some(ConditionOneOf::HasId(ids)) if !ids.has_id.is_empty() => Ok(()),
                Some(ConditionOneOf::Field(it))
                    if self.indexed.contains_key(&it.key) && !it.r#match.iter().any(is_empty) =>
                {
                    Ok(())
                }
                _ => refuse("this condition"),
            }
        })
    }
}

impl Point {
    fn passes(&self, Filter { must, must_not, should, .. }: &Filter) -> bool {
        let meets = |condition: &Condition| match &condition.condition_one_of {
            Some(ConditionOneOf::Filter(inner)) => self.passes(inner),
            Some(ConditionOneOf::HasId(ids)) => ids.has_id.iter().any(|id| uuid(id).is_ok_and(|id| id == self.id)),
            Some(ConditionOneOf::Field(field)) => self.values(&field.key).iter().any(|value| fits(value, field)),
            _ => false,
        };
        must.iter().all(meets) && !must_not.iter().any(meets) && (should.is_empty() || should.iter().any(meets))
    }

    fn values(&self, key: &str) -> &[Value] {
        match self.payload.get(key) {
            Some(Value { kind: Some(Kind::ListValue(list)) }) => &list.values,
            one => one.map(std::slice::from_ref).unwrap_or_default(),
        }
    }

    fn shown(&self, payload: &Option<WithPayloadSelector>, vectors: &Option<WithVectorsSelector>) -> RetrievedPoint {
        let wants_payload = payload.as_ref().and_then(|it| it.selector_options.as_ref()) == Some(&true.into());
        let vectors = vectors.as_ref().and_then(|it| it.selector_options.as_ref()).and_then(|wanted| {
            let with_vectors_selector::SelectorOptions::Include(wanted) = wanted else { return None };
            let output = |name: &String| {
                let dense = vector_output::Vector::Dense(DenseVector { data: self.dense.get(name)?.clone() });
                Some((name.clone(), VectorOutput { vector: Some(dense), ..Default::default() }))
            };
            let named = NamedVectorsOutput { vectors: wanted.names.iter().filter_map(output).collect() };
            Some(VectorsOutput { vectors_options: Some(vectors_output::VectorsOptions::Vectors(named)) })
        });
        let payload = if wants_payload { self.payload.clone() } else { HashMap::new() };
        RetrievedPoint { id: Some((*self.id).into()), payload, vectors, ..Default::default() }
    }
}

fn fits(value: &Value, FieldCondition { r#match, range, .. }: &FieldCondition) -> bool {
    match (&value.kind, r#match.as_ref().and_then(|it| it.match_value.as_ref()), range) {
        (Some(Kind::StringValue(held)), Some(MatchValue::Keyword(wanted)), None) => held == wanted,
        (Some(Kind::StringValue(held)), Some(MatchValue::Keywords(any)), None) => any.strings.contains(held),
        (Some(Kind::IntegerValue(held)), Some(MatchValue::Integer(wanted)), None) => held == wanted,
        (Some(Kind::IntegerValue(held)), Some(MatchValue::Integers(any)), None) => any.integers.contains(held),
        (&Some(Kind::IntegerValue(held)), None, Some(Range { gte, lt, gt: None, lte: None })) => {
            gte.is_none_or(|least| held as f64 >= least) && lt.is_none_or(|bound| (held as f64) < bound)
        }
        _ => false,
    }
}

fn uuid(id: &PointId) -> Result<&str> {
    match &id.point_id_options {
        Some(PointIdOptions::Uuid(id)) if id.split('-').map(str::len).eq([8, 4, 4, 4, 12]) => Ok(id),
        _ => refuse("an id that is no UUID"),
    }
}

fn written(wait: Option<bool>) -> PointsOperationResponse {
    let status = if wait == Some(true) { UpdateStatus::Completed } else { UpdateStatus::Acknowledged };
    let result = Some(UpdateResult { status: status.into(), ..Default::default() });
    PointsOperationResponse { result, ..Default::default() }
}

fn refuse<T>(what: &str) -> Result<T> {
    Err(Status::invalid_argument(format!("the stand-in refuses {what}")))
}
