//! The OpenAPI document of a table of operations.

use std::collections::BTreeMap;

use axum::http::StatusCode;
use schemars::{SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, Value, json};

use super::{About, Operation, media, operation::Draw};
use crate::Problem;

pub fn document<'a>(operations: impl Iterator<Item = &'a Operation>) -> Value {
    let settings = SchemaSettings::draft2020_12().with(|it| it.definitions_path = "/components/schemas".into());
    let mut schemas = settings.into_generator();
    let problem = json!({
        "description": "What went wrong, as an RFC 9457 problem document",
        "content": {media::PROBLEM: {"schema": schemas.subschema_for::<Problem>()}},
    });
    let mut paths: BTreeMap<String, Map<String, Value>> = BTreeMap::new();
    for operation in operations {
        let method = operation.method.as_str().to_lowercase();
        paths.entry(operation.path.replace('*', "")).or_default().insert(method, describe(operation, &mut schemas));
    }
    let mut document = json!({
        "openapi": "3.1.0",
        "info": {
            "title": "callmem",
            "description": "Turns call recordings and transcripts into masked, searchable customer memory.",
            "version": env!("CARGO_PKG_VERSION"),
            "license": {"name": env!("CARGO_PKG_LICENSE"), "identifier": env!("CARGO_PKG_LICENSE")},
        },
        "paths": paths,
        "components": {
            "schemas": schemas.take_definitions(true),
            "responses": {"Problem": problem},
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer", "description": "A key or an OIDC token"}},
        },
    });
    document.sort_all_objects();
    document
}

fn describe(operation: &Operation, schemas: &mut SchemaGenerator) -> Value {
    let mut responses = json!({"default": {"$ref": "#/components/responses/Problem"}});
    let statuses = if operation.statuses.is_empty() { &[StatusCode::OK][..] } else { &operation.statuses };
    for status in statuses {
        responses[status.as_str()] = json!({"description": status.canonical_reason()});
        if !operation.gives.is_empty() {
            responses[status.as_str()]["content"] = content(&operation.gives, schemas);
        }
    }
    let mut described = json!({
        "operationId": identifier(operation.summary),
        "summary": operation.summary,
        "tags": [operation.path.trim_start_matches("/v1").split('/').nth(1).filter(|_| operation.rule.is_some()).unwrap_or("server")],
        "parameters": parameters(operation, schemas),
        "responses": responses,
        "security": Vec::from_iter(operation.rule.map(|rule| json!({"key": [rule.scope]}))),
    });
    if let Some(description) = operation.description {
        described["description"] = description.into();
    }
    if !operation.takes.is_empty() {
        described["requestBody"] = json!({"required": true, "content": content(&operation.takes, schemas)});
    }
    if let Some(rule) = operation.rule {
        described["x-limited-keys"] = (rule.about != About::Tenant).into();
        described["x-audited-as"] = json!(rule.action);
    }
    described
}

fn content(bodies: &BTreeMap<&'static str, Draw>, schemas: &mut SchemaGenerator) -> Value {
    let describe = |(&media, draw): (&&'static str, &Draw)| {
        let schema = match (media, draw(schemas)) {
            (media::EVENTS, data) => {
                let data = json!({"type": "string", "contentMediaType": media::JSON, "contentSchema": data});
                json!({"type": "object", "properties": {"event": {"type": "string"}, "data": data}})
            }
            (_, schema) => schema.to_value(),
        };
        (media, json!({"schema": schema}))
    };
    bodies.iter().map(describe).collect()
}

fn parameters(operation: &Operation, schemas: &mut SchemaGenerator) -> Vec<Value> {
    let text = json!({"type": "string", "minLength": 1});
    let names = operation.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
    let in_path = |name: &str| json!({"in": "path", "name": name.replace('*', ""), "required": true, "schema": text});
    let mut parameters = Vec::from_iter(names.map(in_path));
    for draw in &operation.queries {
        let query = draw(schemas).to_value();
        for (name, schema) in query["properties"].as_object().into_iter().flatten() {
            let is_required = query["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name));
            parameters
                .push(json!({"in": "query", "name": name, "required": is_required, "schema": never_null(schema)}));
        }
    }
    let header = |(name, about): &(_, _)| json!({"in": "header", "name": name, "description": about, "schema": text});
    parameters.extend(operation.headers.iter().map(header));
    parameters
}

/// A query leaves out what JSON gives as null.
fn never_null(schema: &Value) -> Value {
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    schema.retain(|_, value| !value.is_null());
    for choices in ["type", "anyOf"] {
        if let Some(Value::Array(choices)) = schema.get_mut(choices) {
            choices.retain(|choice| choice != "null" && choice["type"] != "null");
        }
    }
    schema.into()
}

/// "List a customer's facts" is `list_customer_facts`. Generated clients use it, so a released summary stays.
fn identifier(summary: &str) -> String {
    let summary = summary.to_lowercase().replace("'s", "");
    let words = summary.split(|c: char| !c.is_ascii_alphanumeric());
    Vec::from_iter(words.filter(|word| !["", "a", "an", "the"].contains(word))).join("_")
}
