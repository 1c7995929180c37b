//! The part of JSON Schema that each API's structured output takes.

use serde_json::Value;

use crate::{Api, seen::require};

const TYPES: [&str; 7] = ["object", "array", "string", "integer", "number", "boolean", "null"];
const KEYWORDS: &str = "type properties required additionalProperties items enum const anyOf $ref $defs \
    description title format pattern minItems";
const OPENAI_KEYWORDS: &str = "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf maxItems";
const OPENAI_DEPTH: usize = 10;
const OPENAI_ENUM_VALUES: usize = 1000;
const ANTHROPIC_UNIONS: usize = 16;

pub fn check(api: Api, schema: &Value) -> Result<(), String> {
    require(schema["type"] == "object" && schema.get("anyOf").is_none(), "the root must be an object")?;
    let mut walk = Walk { api, enum_values: 0, unions: 0 };
    walk.visit(schema, 1)?;
    match api {
        Api::OpenAi => require(walk.enum_values <= OPENAI_ENUM_VALUES, "it has too many enum values"),
        Api::Anthropic => require(walk.unions <= ANTHROPIC_UNIONS, "it has too many parameters with union types"),
    }
}

struct Walk {
    api: Api,
    enum_values: usize,
    unions: usize,
}

impl Walk {
    fn visit(&mut self, schema: &Value, depth: usize) -> Result<(), String> {
        let openai = self.api == Api::OpenAi;
        let keywords = schema.as_object().ok_or("a schema must be an object")?;
        for keyword in keywords.keys() {
            let among = |list: &str| list.split(' ').any(|known| known == keyword);
            require(among(KEYWORDS) || openai && among(OPENAI_KEYWORDS), &format!("'{keyword}' is not permitted"))?;
        }
        let has = |keyword| keywords.contains_key(keyword);
        let typed = has("type") || has("anyOf") || has("$ref") || !openai && (has("enum") || has("const"));
        require(typed, "a schema must have a 'type' key")?;
        let types: Vec<_> = list(&schema["type"]).iter().map(Value::as_str).chain([schema["type"].as_str()]).collect();
        require(types.iter().flatten().all(|name| TYPES.contains(name)), "'type' names no type")?;
        require(!has("enum") || !list(&schema["enum"]).is_empty(), "an enum needs a value")?;
        require(!types.contains(&Some("array")) || has("items"), "an array needs 'items'")?;
        if openai {
            require(depth <= OPENAI_DEPTH, "it is nested too deeply")?;
        } else {
            require(schema["minItems"].as_u64() <= Some(1), "'minItems' may only be 0 or 1")?;
            require(!(has("enum") && schema["type"].is_array()), "an enum value does not match the declared type")?;
        }
        self.enum_values += list(&schema["enum"]).len();
        self.unions += usize::from(has("anyOf") || schema["type"].is_array());

        let members = |keyword| schema.get(keyword).and_then(Value::as_object).into_iter().flatten();
        if types.contains(&Some("object")) {
            require(schema["additionalProperties"] == false, "'additionalProperties' must be supplied and be false")?;
            let required = list(&schema["required"]);
            for (name, _) in members("properties") {
                require(!openai || required.iter().any(|it| it == name), &format!("'required' is missing '{name}'"))?;
            }
            let defined = |name: &Value| members("properties").any(|(property, _)| name == property);
            require(required.iter().all(defined), "'required' names a key that is not a property")?;
        }
        members("properties").try_for_each(|(_, property)| self.visit(property, depth + 1))?;
        let beside = members("$defs").map(|(_, definition)| definition).chain(list(&schema["anyOf"]));
        beside.chain(schema.get("items")).try_for_each(|inner| self.visit(inner, depth))
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
