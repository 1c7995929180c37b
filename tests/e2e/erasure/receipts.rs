use serde_json::json;

use super::{on, with_calls};
use crate::harness::Callmem;

#[test]
fn a_receipt_is_checked_offline_against_the_installations_key() {
    let [ours, theirs] = [(); 2].map(|()| with_calls([on("03-05", "c1", "ann", "Hello.")]));
    let (receipt, forged) = (ours.erase(&["--customer", "ann"]), theirs.erase(&["--customer", "ann"]));
    let mut changed = receipt.clone();
    changed["stores"][0]["removed"] = json!(99);
    let for_windows = format!("\u{feff}{receipt:#}").replace('\n', "\r\n");
    let auditor = Callmem::new();
    for callmem in [&ours, &auditor] {
        callmem.write("saved.json", Vec::from_iter(for_windows.encode_utf16().flat_map(u16::to_le_bytes)));
        callmem.write("changed.json", changed.to_string());
        callmem.write("forged.json", forged.to_string());
        callmem.write("key.txt", ours.run(&["receipt", "key", "--json"]).stdout);
    }
    for (callmem, key) in [(&ours, &[][..]), (&auditor, &["--public-key", "key.txt"])] {
        let verify = |file| [&["receipt", "verify", file], key].concat();
        assert_eq!(callmem.one(&verify("saved.json"))["valid"], true);
        assert!(callmem.error(&verify("changed.json")).contains("changed after it was signed"));
        assert!(callmem.error(&verify("forged.json")).contains("signed with the key"));
        assert!(callmem.error(&verify("key.txt")).contains("not a receipt"));
    }
    assert_eq!(auditor.partial(&["receipt", "verify", "forged.json"])[0]["valid"], false);
    assert!(!auditor.path("data").exists());
}

#[cfg(unix)]
#[test]
fn at_a_terminal_it_asks_first() {
    let callmem = with_calls([on("03-05", "c1", "ann", "Hello, my name is Ann Quill.")]);
    let typing = |keys: &str, args: &[&str]| {
        callmem.write("keys.txt", keys);
        let erase = callmem.command(args);
        let mut terminal = std::process::Command::new("python3");
        terminal.args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])"]).arg(erase.get_program()).args(args);
        terminal.current_dir(callmem.path("")).env("CALLMEM_DATA", "data");
        let output = terminal.stdin(std::fs::File::open(callmem.path("keys.txt")).unwrap()).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let screen = typing("no\n", &["erase", "--customer", "ann"]);
    assert!(screen.contains("Erase 1 customer id and 1 conversation") && screen.contains("nothing was"), "{screen}");
    assert_eq!(callmem.ids(), ["c1"]);
    let screen = typing("1\nyes\n", &["erase", "--name", "quill"]);
    assert!(screen.contains("Which one?") && screen.contains("complete"), "{screen}");
    assert!(callmem.ids().is_empty());
}
