//! Requests made from the OpenAPI document alone, so that a new route is walked with no change here.

use std::fmt;

use reqwest::Method;
use serde_json::{Map, Value, json};

use crate::{
    harness::{call, items},
    server::{Answer, FORM, Server, multipart, send},
};

pub const CUSTOMER: &str = "ann";
pub const CONVERSATION: &str = "call-of-ann";
pub const PHONE: &str = "+14155550132";

/// How a request names Ann.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aim {
    Not,
    Description,
    Id,
}

#[derive(Clone)]
pub struct Attempt {
    pub method: Method,
    pub template: String,
    pub path: String,
    pub scope: Option<String>,
    pub takes_limited_keys: bool,
    pub has_id_in_path: bool,
    pub aim: Aim,
    query: Map<String, Value>,
    body: Option<(&'static str, String)>,
}

/// What a field of this name is given.
fn value_for(field: &str) -> Option<(Aim, Value)> {
    Some(match field {
        "customer" | "into" | "from" => (Aim::Id, CUSTOMER.into()),
        "conversation" => (Aim::Id, CONVERSATION.into()),
        // A new call that asks for this id may be given another, so long as Ann's is left alone.
        "id" => (Aim::Description, CONVERSATION.into()),
        "phone" => (Aim::Description, PHONE.into()),
        "email" => (Aim::Description, "ann@example.com".into()),
        "name" => (Aim::Description, "Ann".into()),
        _ => return None,
    })
}

/// For each operation: one with only what it requires, and one more for each field that can name Ann.
pub fn attempts(server: &Server) -> Vec<Attempt> {
    let (document, mut attempts) = (send(server.request(Method::GET, "/openapi.json")).ok(), Vec::new());
    for (template, operations) in document["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let path = fill_path(server, template);
            let plain = Attempt {
                method: method.to_uppercase().parse().unwrap(),
                scope: operation["security"][0]["key"][0].as_str().map(String::from),
                takes_limited_keys: operation["x-limited-keys"] == true,
                has_id_in_path: path != *template,
                aim: if path == *template { Aim::Not } else { Aim::Id },
                template: template.clone(),
                path,
                query: Map::new(),
                body: None,
            };
            for (aim, query) in variants(&document, &query_schema(operation)) {
                for (body_aim, body) in bodies(&document, &operation["requestBody"]["content"]) {
                    let aim = plain.aim.max(aim).max(body_aim);
                    attempts.push(Attempt { aim, query: query.as_object().unwrap().clone(), body, ..plain.clone() });
                }
            }
        }
    }
    attempts
}

/// Any other id than Ann's or her call's is that of the first thing which its collection lists.
fn fill_path(server: &Server, template: &str) -> String {
    template.split('/').skip(1).fold(String::new(), |path, part| {
        let first_listed = || {
            let listing: Value = serde_json::from_str(&server.get(&path).text).ok()?;
            let first = listing.as_object()?.values().find_map(|list| list.get(0))?;
            first["id"].as_str().or(first["name"].as_str()).map(String::from)
        };
        let part = match path.rsplit('/').next() {
            _ if !part.starts_with('{') => part.into(),
            Some("customers") => CUSTOMER.into(),
            Some("conversations") => CONVERSATION.into(),
            _ => first_listed().unwrap_or("0".repeat(32)),
        };
        format!("{path}/{part}")
    })
}

fn query_schema(operation: &Value) -> Value {
    let parameters = items(&operation["parameters"]).iter().filter(|parameter| parameter["in"] == "query");
    let properties =
        Value::from_iter(parameters.clone().map(|it| (it["name"].as_str().unwrap(), it["schema"].clone())));
    let required = Value::from_iter(parameters.filter(|it| it["required"] == true).map(|it| it["name"].clone()));
    json!({"type": "object", "properties": properties, "required": required})
}

fn bodies(document: &Value, content: &Value) -> Vec<(Aim, Option<(&'static str, String)>)> {
    let Some(content) = content.as_object() else { return vec![(Aim::Not, None)] };
    let of_kind = |(media, content): (&String, &Value)| match media.as_str() {
        "application/json" => {
            let bodies = variants(document, &content["schema"]).into_iter();
            bodies.map(|(aim, body)| (aim, Some(("application/json", body.to_string())))).collect()
        }
        "multipart/form-data" => {
            Vec::from_iter([(CONVERSATION, "bob"), ("new-call", CUSTOMER)].map(|(id, customer)| {
                let file = call(id, customer, &["Hello."]).to_string();
                let form = multipart(&[("options", br#"{"replace": true}"#), ("file", file.as_bytes())]);
                let aim = if customer == CUSTOMER { Aim::Id } else { Aim::Description };
                (aim, Some((FORM, String::from_utf8(form).unwrap())))
            }))
        }
        _ => vec![(Aim::Not, Some(("application/octet-stream", "Some words.".into())))],
    };
    content.iter().flat_map(of_kind).collect()
}

fn variants(document: &Value, schema: &Value) -> Vec<(Aim, Value)> {
    let (schema, mut least) = (resolve(document, schema), example(document, schema, ""));
    let fields = Vec::from_iter(schema["properties"].as_object().into_iter().flat_map(Map::keys));
    for (field, value) in [("query", json!("address")), ("replace", json!(true))] {
        if fields.iter().any(|it| *it == field) {
            least[field] = value;
        }
    }
    let aims = least.as_object().into_iter().flat_map(Map::keys).filter_map(|field| Some(value_for(field)?.0));
    let least_aim = aims.max().unwrap_or(Aim::Not);
    let aimed = fields.into_iter().filter(|field| least.get(field).is_none()).filter_map(|field| {
        let ((aim, value), mut body) = (value_for(field)?, least.clone());
        body[field] = value;
        Some((aim.max(least_aim), body))
    });
    aimed.chain([(least_aim, least.clone())]).collect()
}

/// The least that the schema allows.
fn example(document: &Value, schema: &Value, field: &str) -> Value {
    let schema = resolve(document, schema);
    let fixed = value_for(field).map(|(_, value)| value);
    fixed.or(schema.get("const").or(schema["enum"].get(0)).cloned()).unwrap_or_else(|| {
        match schema["type"].get(0).unwrap_or(&schema["type"]).as_str() {
            Some("object") => {
                let fields = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
                fields.map(|field| (field, example(document, &schema["properties"][field], field))).collect()
            }
            Some("array") => json!([example(document, &schema["items"], "")]),
            Some("integer" | "number") => json!(500),
            Some("boolean") => json!(true),
            _ => json!("words"),
        }
    })
}

/// Follows references, and takes the first of any alternatives.
fn resolve<'a>(document: &'a Value, schema: &'a Value) -> &'a Value {
    let referred = schema["$ref"].as_str().and_then(|pointer| document.pointer(&pointer[1..]));
    let alternative = schema["oneOf"].get(0).or(schema["anyOf"].get(0)).filter(|_| schema["properties"].is_null());
    referred.or(alternative).map_or(schema, |next| resolve(document, next))
}

impl Attempt {
    pub fn send(&self, server: &Server, key: Option<&str>) -> Answer {
        let text = |value: &Value| value.as_str().map_or(value.to_string(), |text| text.replace('+', "%2B"));
        let query = Vec::from_iter(self.query.iter().map(|(name, value)| format!("{name}={}", text(value))));
        let mut request = server.request(self.method.clone(), &format!("{}?{}", self.path, query.join("&")));
        if let Some((media, body)) = &self.body {
            request = request.header("content-type", *media).body(body.clone());
        }
        send(key.into_iter().fold(request, |request, key| request.bearer_auth(key)))
    }

    /// The answer with no digits, since some are the time of asking.
    pub fn timeless(&self, server: &Server, key: &str) -> String {
        self.send(server, Some(key)).text.replace(|c: char| c.is_ascii_digit(), "")
    }
}

impl fmt::Display for Attempt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {:?} {:?}", self.method, self.path, self.query, self.body)
    }
}
