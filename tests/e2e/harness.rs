use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use serde_json::{Value, json};
use tempfile::TempDir;

/// The binary, in a working folder of its own that also holds its data folder.
pub struct Callmem {
    folder: TempDir,
    environment: Vec<(String, String)>,
    flags: Vec<String>,
}

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Callmem {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), environment: Vec::new(), flags: Vec::new() }
    }

    pub fn with(mut self, variable: &str, value: &str) -> Self {
        self.environment.push((variable.into(), value.into()));
        self
    }

    /// Gives these flags to every command.
    pub fn always(mut self, flags: &[&str]) -> Self {
        self.flags.extend(flags.iter().map(|&flag| flag.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Writes conversations as JSON Lines.
    pub fn write_calls(&self, name: &str, calls: impl IntoIterator<Item = Value>) {
        self.write(name, calls.into_iter().map(|call| format!("{call}\n")).collect::<String>());
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_callmem"));
        // The developer's own settings stay out, but for where the models are.
        let is_setting = |name: &String| name.starts_with("CALLMEM_") && !name.starts_with("CALLMEM_MODELS_");
        for setting in std::env::vars().map(|(name, _)| name).filter(is_setting) {
            command.env_remove(setting);
        }
        command
            .args(&self.flags)
            .args(args)
            .current_dir(self.folder.path())
            .env("CALLMEM_DATA", "data")
            .envs(self.environment.clone());
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.command(args).output().unwrap().into()
    }

    /// The results of a command that must succeed.
    #[track_caller]
    pub fn lines(&self, args: &[&str]) -> Vec<Value> {
        let run = self.run(&[args, &["--json"]].concat());
        assert_eq!(run.code, Some(0), "{args:?}: {}", run.stderr);
        run.lines()
    }

    #[track_caller]
    pub fn one(&self, args: &[&str]) -> Value {
        let [only] = self.lines(args).try_into().expect("one line");
        only
    }

    #[track_caller]
    pub fn ingest(&self, call: Value) -> Value {
        self.write_calls("call.json", [call]);
        self.one(&["ingest", "call.json"])
    }

    /// The one error of a command that must fail and print no result.
    #[track_caller]
    pub fn error(&self, args: &[&str]) -> String {
        let run = self.run(args);
        assert_eq!((run.code, run.stdout.as_str(), run.errors().len()), (Some(1), "", 1), "{args:?}: {}", run.stderr);
        run.errors()[0].into()
    }
}

impl Run {
    pub fn lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn errors(&self) -> Vec<&str> {
        self.stderr.lines().filter_map(|line| line.strip_prefix("error: ")).collect()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

pub fn example(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name).display().to_string()
}

/// A dated call in which the agent and the customer take turns.
pub fn call(id: &str, customer: &str, turns: &[&str]) -> Value {
    let turn = |(role, text)| json!({"role": role, "text": text});
    let turns: Vec<_> = ["agent", "customer"].into_iter().cycle().zip(turns).map(turn).collect();
    json!({"id": id, "customer": customer, "started_at": "2026-03-05T10:00:00-05:00", "turns": turns})
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// One text field of each item.
pub fn each<'a>(items: &'a [Value], field: &str) -> Vec<&'a str> {
    items.iter().map(|item| item[field].as_str().unwrap()).collect()
}

pub fn has_record(call: &Value, kind: &str, field: &str, value: &str) -> bool {
    items(&call["records"]).iter().any(|record| record["type"] == kind && record[field] == value)
}
