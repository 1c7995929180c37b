//! `--watch`.
#![cfg(unix)]

use std::{
    io::{BufRead, BufReader, Lines},
    process::{Child, ChildStdout, Command, Stdio},
};

use serde_json::Value;

use super::saying;
use crate::harness::{Callmem, Run};

pub struct Watching(Option<Child>, Lines<BufReader<ChildStdout>>);

impl Watching {
    pub fn start(callmem: &Callmem, args: &[&str]) -> Self {
        let mut command = callmem.command(&[&["ingest", "--watch", "--settle=1", "--json"], args].concat());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self(Some(child), lines)
    }

    pub fn next(&mut self) -> Value {
        serde_json::from_str(&self.1.next().unwrap().unwrap()).unwrap()
    }

    pub fn stop(mut self) -> Run {
        let child = self.0.take().unwrap();
        assert!(Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status().unwrap().success());
        child.wait_with_output().unwrap().into()
    }
}

/// It would outlive a test that fails.
impl Drop for Watching {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            child.kill().and_then(|()| child.wait()).unwrap();
        }
    }
}

#[test]
fn files_are_taken_once_each_as_they_and_their_rows_arrive() {
    let callmem = Callmem::new();
    callmem.write("calls.csv", "file,customer\na.json,ann\n");
    callmem.write_calls("a.json", [saying("I was here before.")]);
    callmem.write_calls("b.json", [saying("My row is late.")]);
    // The data folder is within.
    let mut watching = Watching::start(&callmem, &[".", "--manifest=calls.csv"]);
    assert_eq!(watching.next()["customer"], "ann");
    callmem.write("next.tmp", "file,customer\na.json,ann\nb.json,bob\nc.json,cy\n");
    std::fs::rename(callmem.path("next.tmp"), callmem.path("calls.csv")).unwrap();
    assert_eq!(watching.next()["customer"], "bob");
    callmem.write_calls("later/c.json", [saying("I am new.")]);
    assert_eq!(watching.next()["customer"], "cy");

    let run = watching.stop();
    assert_eq!((run.code, run.table()[0].as_str()), (Some(0), "ingested 3 calls"), "{}", run.stderr);
    assert!(!run.stderr.contains("already there") && run.stderr.contains("b.json waits for its row"), "{}", run.stderr);
}
