//! The whole loop, with the real trainer, by the very commands of docs/tutorial.md.

use std::{collections::VecDeque, env, os::unix::fs::symlink, path::Path, process::Command};

use callmem_scripted::Api;
use serde_json::{Value, json};

use super::{TASK, json_lines, teacher};
use crate::harness::{Callmem, Run, items};

const PAGE: &str = include_str!("../../../docs/tutorial.md");

/// Somebody who types the page's commands, in order.
struct Reader {
    callmem: Callmem,
    commands: VecDeque<&'static str>,
}

impl Reader {
    fn new(python: &Path) -> Self {
        let programs = [Path::new(env!("CARGO_BIN_EXE_callmem")), python].map(|it| it.parent().unwrap().to_owned());
        let path = env::join_paths(programs.into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())));
        let callmem = Callmem::new().with("PATH", path.unwrap().to_str().unwrap());
        symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/models"), callmem.path("models")).unwrap();
        let lines = PAGE.split("```sh\n").skip(1).flat_map(|block| block.split("```").next().unwrap().lines());
        let commands = lines.filter(|line| !line.starts_with("export ") && !line.starts_with("pip "));
        Self { callmem: callmem.with("CALLMEM_CONFIG", "models/tutorial/settings.toml"), commands: commands.collect() }
    }

    /// Runs the next command, which must have these words, and gives what it printed.
    #[track_caller]
    fn exits(&mut self, code: i32, words: &str) -> Vec<Value> {
        let line = self.commands.pop_front().unwrap();
        assert!(line.contains(words), "the page has `{line}` where the test has `{words}`");
        let (model, mut shell) = (self.callmem.command(&[]), Command::new("bash"));
        for (variable, value) in model.get_envs() {
            match value {
                Some(value) => shell.env(variable, value),
                None => shell.env_remove(variable),
            };
        }
        let json = if line.contains("callmem ") { " --json" } else { "" };
        shell.args(["-c", &format!("{line}{json}")]).current_dir(self.callmem.path(""));
        let run = Run::from(shell.output().unwrap());
        assert_eq!(run.code, Some(code), "{line}: {}{}", run.stdout, run.stderr);
        run.lines()
    }

    #[track_caller]
    fn runs(&mut self, words: &str) -> Vec<Value> {
        self.exits(0, words)
    }
}

fn offers(calls: &[Value]) -> Vec<&Value> {
    calls.iter().flat_map(|call| items(&call["records"])).filter(|record| record["type"] == TASK).collect()
}

fn tokens(cost: &Value) -> u64 {
    cost["input_tokens"].as_u64().unwrap() + cost["output_tokens"].as_u64().unwrap()
}

#[test]
#[ignore = "needs CALLMEM_TEST_PYTHON, a Python with PyTorch; run it with .ci/torch and --ignored"]
fn a_small_model_learns_a_task_from_the_frontier_and_takes_it_over() {
    let mut reader = Reader::new(Path::new(&env::var("CALLMEM_TEST_PYTHON").expect("a Python with PyTorch")));
    reader.runs("-m models.tutorial");
    let calls = ["first", "later"].map(|name| json_lines(&reader.callmem, &format!("tutorial/{name}.jsonl"))).concat();
    let [frontier, budget] = [(); 2].map(|()| teacher::start(&calls));
    reader.callmem =
        reader.callmem.with_tier("FRONTIER", &frontier, Api::Anthropic).with_tier("BUDGET", &budget, Api::OpenAi);

    reader.runs("models tasks add");
    reader.runs("ingest");
    assert_eq!(reader.runs("--out tutorial/too-early")[0]["conversations"], 2);
    let first = reader.runs("ingest");
    assert!(offers(&first).len() == 75 && offers(&first).iter().all(|offer| offer["tier"] == "frontier"));
    let dataset = reader.runs("--out tutorial/dataset").remove(0);
    assert_eq!(dataset["labels"], json!({TASK: {"turns": 800, "spans": 75, "by_people": 0}}));
    reader.runs("--out tutorial/weak");
    reader.runs("--out tutorial/rivals");

    reader.runs("models reference add");
    reader.runs("models add tutorial/weak");
    let refused = reader.exits(1, "models gate weak").remove(0);
    assert!(refused["verdict"] == "low_recall" || refused["verdict"] == "low_precision", "{refused}");
    reader.exits(1, "models promote weak");
    let pack = reader.runs("models add tutorial/rivals").remove(0);
    assert_eq!(pack["dataset"], dataset["id"]);
    let passed = reader.runs("models gate rivals").remove(0);
    assert_eq!((&passed["verdict"], &passed["labels"]), (&json!("passed"), &json!(60)));

    let later = reader.runs("ingest");
    assert!(offers(&later).len() == 15 && offers(&later).iter().all(|offer| offer["tier"] == "frontier"));
    let shadow = reader.runs("models shadow").remove(0);
    assert!(shadow["calls"] == 20 && shadow["agreement"].as_f64() >= Some(0.9), "{shadow}");

    reader.runs("models promote rivals");
    let (replayed, asked) = (reader.runs("replay"), frontier.seen().len());
    let [before, after] =
        ["before", "after"].map(|when| replayed.iter().map(|it| tokens(&it["cost"][when])).sum::<u64>());
    assert!(3 * after < 2 * before, "{before} tokens before, and {after} after");
    reader.runs("reprocess");
    let redone = reader.runs("show");
    let [offer] = offers(&redone)[..] else { panic!("{redone:?}") };
    assert_eq!((&offer["pack"], &offer["fields"]), (&pack["id"], &offers(&later)[0]["fields"]));
    assert_eq!(frontier.seen().len(), asked, "the frontier has nothing left to do");

    reader.runs("erase");
    let packs = reader.runs("models list").remove(0);
    assert!(
        items(&packs["packs"]).iter().any(|it| it["id"] == pack["id"] && it["flags"] == json!(["trained_on_erased"]))
    );
    reader.runs("models rollback");
    reader.runs("reprocess");
    assert_eq!(offers(&reader.runs("show"))[0]["tier"], "frontier");

    assert_eq!((reader.commands, frontier.rejected(), budget.rejected()), Default::default());
    println!("weak: {refused}\ntrained: {passed}\nshadow: {shadow}\nLLM tokens: {before} before, {after} after");
}
