//! `demo`, and on its calls the lists and figures that the console shows.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use jiff::{ToSpan, Zoned};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    browser::Browser,
    harness::{Callmem, each, items},
    receiver::eventually,
    server::Server,
};

struct Console {
    server: Server,
    browser: Browser,
}

impl Console {
    fn get(&self, path: &str) -> Value {
        self.browser.get(&self.server, path).ok()
    }

    fn change(&self, method: Method, path: &str, body: Value) -> Value {
        self.browser.change(&self.server, method, path, body).ok()
    }

    /// Everything in a listing, got `size` at a time. The path ends in `?` or a parameter.
    fn pages(&self, path: &str, list: &str, size: usize) -> Vec<Value> {
        let (mut all, mut cursor) = (Vec::new(), String::new());
        loop {
            let page = self.get(&format!("{path}&limit={size}{cursor}"));
            assert!(items(&page[list]).len() <= size);
            all.extend_from_slice(items(&page[list]));
            let Some(next) = page["cursor"].as_str() else { return all };
            cursor = format!("&cursor={next}");
        }
    }

    fn calls(&self, filter: &str) -> Vec<Value> {
        self.pages(&format!("/v1/conversations?{filter}"), "conversations", 7)
    }

    /// Checks that its counts are those of the calls themselves.
    fn overview(&self) -> Value {
        let today = Zoned::now().date();
        let overview = self.get(&format!("/v1/overview?since={}&until={}", today - 90.days(), today + 2.days()));
        let days = overview["days"].as_object().unwrap();
        for (figure, filter) in [
            ("/calls", ""),
            ("/complaints", "complaint=true"),
            ("/outcomes/escalated", "outcome=escalated"),
            ("/topics/refund", "topic=refund"),
        ] {
            let counted: u64 = days.values().filter_map(|day| day.pointer(figure)?.as_u64()).sum();
            assert!(counted > 0 && counted == self.calls(filter).len() as u64, "{figure}: {counted}");
        }
        overview
    }
}

#[test]
fn the_demo_signs_one_browser_in_to_calls_that_every_page_has_something_to_show_of() {
    let callmem = Callmem::new();
    let mut server = Server::run(callmem.command(&["demo", "--json"]).stdout(Stdio::piped()));
    let mut links = BufReader::new(server.child.stdout.take().unwrap()).lines();
    let mut next_link = || {
        let link: Value = serde_json::from_str(&links.next().unwrap().unwrap()).unwrap();
        link["url"].as_str().unwrap().strip_prefix(&server.url).unwrap().to_owned()
    };
    let (link, mut browser, mut late) = (next_link(), Browser::new(), Browser::new());
    assert_eq!([browser.visit(&server, &link), late.visit(&server, &link)], ["/console/", "/console/?sign-in=used"]);
    assert_eq!(late.get(&server, "/v1/session").status, 401);
    assert_eq!(late.visit(&server, &next_link()), "/console/");
    assert!(!server.log().contains("ticket") && !callmem.path("data").exists());

    let console = Console { server, browser };
    let is_done = |call: &Value| call["status"] == "complete" && call["summarizing"].is_null();
    let recorded =
        eventually(|| Some(console.get("/v1/conversations/lost-card?wait=60&summarized=true")).filter(is_done));
    assert!(recorded["audio"]["seconds"].as_f64() > Some(10.0));
    filters_find_what_the_rows_show(&console);
    listings_give_the_same_in_pages_of_any_size(&console);
    the_overview_follows_merges_and_erasures(&console);
}

fn filters_find_what_the_rows_show(console: &Console) {
    let all = console.calls("");
    let day = |call: &Value| call["started_at"].as_str().unwrap()[..10].to_owned();
    let (since, until) = (day(&all[20]), day(&all[5]));
    type Fits<'a> = &'a dyn Fn(&Value) -> bool;
    let filters: [(&str, Fits); 7] = [
        ("customer=rosa-delgado", &|call| call["customer"] == "rosa-delgado"),
        ("topic=refund", &|call| items(&call["topics"]).contains(&json!("refund"))),
        ("complaint=false", &|call| call["complaint"] == false),
        ("outcome=resolved&status=complete", &|call| call["outcome"] == "resolved"),
        ("metadata=Queue%3DBILLING", &|call| call["metadata"]["queue"] == "billing"),
        ("complaint=true&metadata=queue=support", &|it| {
            it["complaint"] == true && it["metadata"]["queue"] == "support"
        }),
        (&format!("since={since}&until={until}"), &|call| (&since..=&until).contains(&&day(call))),
    ];
    for (filter, fits) in filters {
        let expected = Vec::from_iter(all.iter().filter(|call| fits(call)).cloned());
        assert!((1..all.len()).contains(&expected.len()), "{filter}");
        assert_eq!(each(&console.calls(filter), "id"), each(&expected, "id"), "{filter}");
    }
    assert!(console.calls("status=failed").is_empty());
    for wrong in
        ["conversations?metadata=queue", "conversations?since=2026-03-02&until=2026-03-01", "overview?since=2001-01-01"]
    {
        assert_eq!(console.browser.get(&console.server, &format!("/v1/{wrong}")).problem().0, 400, "{wrong}");
    }
}

fn listings_give_the_same_in_pages_of_any_size(console: &Console) {
    console.change(Method::PUT, "/v1/customers/mei-tanaka/hold", json!({}));
    for (path, list) in
        [("customers", "customers"), ("overdue", "commitments"), ("erasures", "erasures"), ("holds", "holds")]
    {
        let [whole, singly] = [1000, 1].map(|size| console.pages(&format!("/v1/{path}?"), list, size));
        assert!(whole.len() > 1 && whole == singly, "{path}: {whole:?} {singly:?}");
    }
    let mut backwards = console.pages("/v1/audit?newest_first=true", "entries", 50);
    backwards.reverse();
    assert_eq!(backwards, console.pages("/v1/audit?", "entries", 1000));
}

fn the_overview_follows_merges_and_erasures(console: &Console) {
    let customers = || console.pages("/v1/customers?", "customers", 5);
    let calls_of = |list: &[Value], id| list.iter().find(|it| it["customer"] == id).map(|it| it["calls"].clone());
    let before = console.overview();
    let (top, owed) = (items(&before["repeat_callers"]["top"]), items(&before["overdue"]["commitments"]));
    assert_eq!(top[0], json!({"customer": "rosa-delgado", "name": "Rosa Delgado", "calls": 5}));
    assert_eq!(calls_of(&customers(), "rosa-delgado"), Some(json!(5)));
    assert!(each(owed, "status").iter().all(|&status| status == "overdue"));
    assert!(each(owed, "customer").contains(&"henry-clarke") && !each(owed, "customer").contains(&"grace-okafor"));
    let facts = console.get("/v1/customers/kwame-mensah/facts?history=true");
    assert!(items(&facts["facts"]).iter().any(|fact| fact["key"] == "address" && fact["status"] == "superseded"));
    assert!(!console.pages("/v1/erasures?status=requested", "erasures", 9).is_empty());

    console.change(Method::POST, "/v1/customers/aiko-sato/merge", json!({"into": "samuel-price"}));
    assert_eq!(
        ["aiko-sato", "samuel-price"].map(|id| calls_of(&customers(), id)).map(|it| it.is_some()),
        [false, true]
    );
    for target in [json!({"customer": "rosa-delgado"}), json!({"conversation": "double-charge"})] {
        console.change(Method::POST, "/v1/erasures", target);
    }
    // Both have the calls that stay summarised again.
    for call in console.calls("") {
        console.get(&format!("/v1/conversations/{}?wait=60&summarized=true", call["id"].as_str().unwrap()));
    }
    let after = console.overview();
    let repeating = |overview: &Value| overview["repeat_callers"]["repeating"].as_u64();
    assert_eq!(repeating(&after), repeating(&before), "one has gone, and two have become one");
    assert!(!after.to_string().contains("rosa"));
}
