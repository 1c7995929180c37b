use figment::{
    Figment,
    providers::{Format, Serialized, Toml},
};

use super::*;
use crate::connect;

const BASE: &str = "url = 'http://127.0.0.1:8080/v1'\nmodel = 'small'";

fn from_file(more: &str) -> Result<Endpoint, String> {
    Figment::from(Toml::string(BASE)).merge(Toml::string(more)).extract().map_err(|error| error.to_string())
}

/// Parsed as figment parses a variable.
fn from_variable(name: &str, value: &str) -> Result<Endpoint, String> {
    let value: figment::value::Value = value.parse().unwrap();
    Figment::from(Serialized::default(name, value)).extract().map_err(|error| error.to_string())
}

fn problem(more: &str) -> String {
    let connected = from_file(more).and_then(|endpoint| connect(&endpoint).map_err(|error| error.to_string()));
    connected.err().unwrap_or_else(|| panic!("{more} was accepted"))
}

#[test]
fn a_url_and_a_model_are_enough() {
    let endpoint = from_file("").unwrap();
    assert_eq!((endpoint.api, endpoint.key.reveal()), (Api::OpenAi, None));
    assert!(connect(&endpoint).is_ok());
}

#[test]
fn reads_variables_as_people_set_them() {
    for value in ["sk-abc", "12345", "-7", "3.5", "4.0", "x", "true", "llama3:8b", &"12345".repeat(6)] {
        assert_eq!(from_variable("model", value).unwrap().model, value);
        assert_eq!(from_variable("key", value).unwrap().key.reveal(), Some(value));
    }
    assert_eq!(from_variable("key", "sk-abc\r\n").unwrap().key.reveal(), Some("sk-abc"));
    assert_eq!(from_variable("key", "").unwrap().key.reveal(), None);
    assert_eq!(from_variable("api", "Anthropic").unwrap().api, Api::Anthropic);
    assert_eq!(from_variable("api", "").unwrap().api, Api::OpenAi);
    assert_eq!(from_variable("timeout_s", "90").unwrap().timeout_s, 90.0);
}

#[test]
fn names_what_is_wrong_and_shows_no_secret() {
    for (setting, expected) in [
        ("timeout = 5", "unknown field"),
        ("api = 'gemini'", "expected openai or anthropic"),
        ("model = ' '", "model is not set"),
        ("url = ''", "url is not set"),
        ("concurrency = 0", "concurrency must be from 1 to"),
        ("retries = 40", "retries must be from 0 to"),
        ("timeout_s = 0", "timeout_s must be from"),
        ("timeout_s = nan", "timeout_s must be from"),
        ("url = 'me:hunter2@localhost:8080'", "url must begin with http"),
        ("url = 'https://me:hunter2@localhost:99999/v1'", "url is not valid: invalid port"),
        ("url = 'http://localhost/v1/messages?key=hunter2'", "api must be anthropic"),
        ("url = 'http://localhost/v1/chat/completions'\napi = 'anthropic'", "api must be openai"),
        ("url = 'http://me:hunter2@localhost'\nkey = 'hunter2'", "drop one"),
        ("key = ['hunter2']", "expected text"),
        ("key = '“hunter2”'", "key must be one line of ASCII"),
        (r#"key = "hunter2\nhunter2""#, "key must be one line of ASCII"),
    ] {
        let problem = problem(setting);
        assert!(problem.contains(expected) && !problem.contains("hunter2"), "{setting}: {problem}");
    }
    let endpoint = from_file("url = 'http://me:hunter2@localhost'\nkey = 'hunter2'").unwrap();
    assert!(!format!("{endpoint:?} {:?}", endpoint.key).contains("hunter2"));
}

#[test]
fn takes_a_url_as_it_is_typed() {
    for (api, typed, posted_to) in [
        (Api::OpenAi, "", "/v1/chat/completions"),
        (Api::OpenAi, "/v1", "/v1/chat/completions"),
        (Api::OpenAi, "/v1/ \n", "/v1/chat/completions"),
        (Api::OpenAi, "/v1/chat/completions/#top", "/v1/chat/completions"),
        (Api::OpenAi, "/v1beta/openai/", "/v1beta/openai/chat/completions"),
        (Api::OpenAi, "/deployments/a%20b?api-version=1", "/deployments/a%20b/chat/completions?api-version=1"),
        (Api::Anthropic, "/", "/v1/messages"),
        (Api::Anthropic, "/v1/", "/v1/messages"),
        (Api::Anthropic, "/v1/messages", "/v1/messages"),
        (Api::Anthropic, "/anthropic", "/anthropic/v1/messages"),
    ] {
        let address = Address::parse(&format!(" HTTPS://llm.example{typed}"), api).unwrap();
        assert_eq!(address.url().as_str(), format!("https://llm.example{posted_to}"));
    }
}
