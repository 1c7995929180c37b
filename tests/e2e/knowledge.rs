use std::{
    io::Write,
    process::{Child, Stdio},
};

use callmem_index::Selection;
use callmem_runtime::{Layout, Stores};
use serde_json::json;

use crate::harness::{Callmem, Run, call, each};

const HANDBOOK: &str = "# Handbook\n\n## Refunds\n\nMoney goes back to the card within five working days.\n\n\
                        ## Zebra crossings\n\nCouriers park at least ten metres away.\n";

/// One page, with a heading and a line of text.
fn pdf(heading: &str, line: &str) -> String {
    let content = format!("BT /F 18 Tf 72 720 Td ({heading}) Tj /F 11 Tf 0 -30 Td ({line}) Tj ET");
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 /MediaBox [0 0 612 792] >>",
        "<< /Type /Page /Parent 2 0 R /Contents 5 0 R /Resources << /Font << /F 4 0 R >> >> >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        &format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()),
    ];
    let (mut file, mut offsets) = ("%PDF-1.4\n".to_owned(), String::new());
    for (number, object) in (1..).zip(objects) {
        offsets += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let trailer = format!("trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", file.len());
    format!("{file}xref\n0 6\n0000000000 65535 f \n{offsets}{trailer}")
}

/// Sections that all name their version.
fn tariff(version: &str, sections: usize) -> String {
    (0..sections).map(|zone| format!("# Zone {zone}\n\nPostage under the {version} tariff.\n\n")).collect()
}

impl Callmem {
    #[track_caller]
    fn add(&self, file: &str, content: &str) -> String {
        self.write(file, content);
        let added = self.one(&["knowledge", "add", file]);
        ["status", "name"].map(|field| added[field].as_str().unwrap()).join(" ")
    }

    #[track_caller]
    fn markdown(&self, name: &str) -> String {
        self.one(&["knowledge", "show", name])["markdown"].as_str().unwrap().into()
    }

    /// How many entries the index has, seen or not.
    #[tokio::main(flavor = "current_thread")]
    async fn indexed(&self) -> u64 {
        let stores = Stores::open(&Layout::in_folder(&self.path("data"))).await.unwrap();
        let count = stores.ports.index.count(&"default".parse().unwrap(), Selection::Tenant).await.unwrap();
        stores.close().await;
        count
    }

    fn start_adding(&self, file: &str) -> Child {
        let mut command = self.command(&["knowledge", "add", file, "--name", "tariff"]);
        command.stdout(Stdio::null()).spawn().unwrap()
    }

    /// The versions that search finds, with how many sections of each.
    #[track_caller]
    fn tariffs(&self) -> Vec<(String, usize)> {
        let hits = self.lines(&["search", "postage tariff", "--in", "knowledge", "-k", "1000"]);
        let mut texts = each(&hits, "text");
        texts.sort_unstable();
        texts.chunk_by(PartialEq::eq).map(|same| (same[0].split(' ').nth(3).unwrap().into(), same.len())).collect()
    }
}

#[test]
fn a_folder_of_every_format_is_searchable_apart_from_the_calls() {
    let callmem = Callmem::new();
    callmem.ingest(call("c1", "ann", &["Hello.", "When will my refund reach my card?"]));
    callmem.write("kb/a.docx", b"PK\x03\x04");
    callmem.write("kb/cut.pdf", &pdf("Cut", "Short.")[..300]);
    callmem.write("kb/handbook.md", HANDBOOK);
    callmem.write("kb/hours.txt", b"The caf\xe9 opens at nine.\r\n");
    callmem.write("kb/logo.png", b"\x89PNG");
    callmem.write("kb/web/roaming.txt", "<html><nav>Home</nav><h1>Roaming</h1><p>Data abroad costs &euro;3 a day.");
    callmem.write("kb/web/warranty.pdf", pdf("Warranty", "Broken screens are mended free for two years."));

    let run = callmem.run(&["knowledge", "add", "kb/web/..", "--json"]);
    let ([word, cut], added) = (run.errors().try_into().unwrap(), run.lines());
    assert!(run.code == Some(1) && word.contains("a.docx: the file is a Word") && cut.contains("truncated"));
    assert!(run.stderr.contains("passed over logo.png"));
    assert_eq!(each(&added, "format"), ["markdown", "text", "html", "pdf"]);
    let names = ["kb/handbook.md", "kb/hours.txt", "kb/web/roaming.txt", "kb/web/warranty.pdf"];
    assert_eq!(each(&callmem.lines(&["knowledge", "list"]), "name"), names);
    assert!(callmem.lines(&["knowledge", "list", "--tenant", "other"]).is_empty());
    assert_eq!(callmem.run(&["knowledge", "show", names[2]]).stdout, "# Roaming\n\nData abroad costs €3 a day.\n");

    let best = |query| callmem.one(&["search", query, "--in", "knowledge", "-k", "1"]);
    let hit = best("is a cracked display covered?");
    assert_eq!(
        [&hit["kind"], &hit["document"], &hit["headings"]],
        [&json!("document"), &json!(names[3]), &json!(["Warranty"])]
    );
    let hit = best("zebra");
    let at = |end: &str| hit[end].as_u64().unwrap() as usize;
    assert_eq!(hit["headings"], json!(["Handbook", "Zebra crossings"]));
    assert_eq!(hit["text"], HANDBOOK[at("start")..at("end")]);

    let hits = callmem.lines(&["search", "money back to the card", "--customer", "ann", "--in", "calls"]);
    assert!(!hits.is_empty() && !each(&hits, "kind").contains(&"document"));
    assert_eq!(each(&callmem.lines(&["list"]), "id"), ["c1"]);
}

#[test]
fn a_file_replaces_itself_and_no_other() {
    let callmem = Callmem::new();
    assert_eq!(callmem.add("uk/faq.md", &tariff("old", 3)), "added faq.md");
    let rows = callmem.rows();
    assert_eq!(callmem.add("uk/../uk/faq.md", &tariff("old", 3).replace('\n', "\r\n")), "unchanged faq.md");
    assert_eq!(callmem.rows(), rows);

    callmem.write("uk/faq.md", tariff("new", 2));
    let replaced = callmem.one(&["knowledge", "add", "uk"]);
    assert_eq!([&replaced["status"], &replaced["name"]], ["replaced", "faq.md"]);
    assert_eq!(callmem.tariffs(), [("new".into(), 2)]);

    callmem.write("us/faq.md", tariff("other", 1));
    assert!(callmem.error(&["knowledge", "add", "us/faq.md"]).contains("came from another file"));
    assert_eq!(callmem.run(&["knowledge", "add", "us", "uk", "--name", "faq.md"]).code, Some(2));
    assert_eq!(callmem.one(&["knowledge", "add", "us/faq.md", "--replace"])["status"], "replaced");
    assert_eq!(callmem.tariffs(), [("other".into(), 1)]);
}

#[test]
fn secrets_are_masked_and_policy_is_not() {
    let policy = "To reset a PIN, dial 1571 or 415 555 0132. It costs $5.00.\n";
    let callmem = Callmem::new();
    let mut command = callmem.command(&["knowledge", "add", "-", "--name", "a/b ?%"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    write!(child.stdin.take().unwrap(), "{policy}\nHer card is 4111 1111\n1111 1111.\n\nThe password is hunter22.")
        .unwrap();
    assert_eq!(Run::from(child.wait_with_output().unwrap()).code, Some(0));
    let masked = "Her card is *******************.\n\nThe password is ********.";
    assert_eq!(callmem.markdown("a/b ?%"), format!("{policy}\n{masked}\n"));
}

#[test]
fn a_document_is_sealed_and_removing_it_destroys_its_key() {
    let callmem = Callmem::new().with("CALLMEM_LOG", "trace");
    callmem.write("zebra.md", HANDBOOK);
    let log = callmem.run(&["knowledge", "add", "zebra.md"]).stderr;
    let files = callmem.files("data").into_iter().map(|file| std::fs::read(file).unwrap());
    assert!(files.chain([log.into()]).all(|bytes| !String::from_utf8_lossy(&bytes).to_lowercase().contains("zebra")));

    let before = callmem.rows();
    assert_eq!(callmem.one(&["knowledge", "remove", "zebra.md"])["status"], "removed");
    let after = callmem.rows();
    assert_eq!((before["Keys/data_keys"] - after["Keys/data_keys"], after["Store/document_sections"]), (1, 0));
    assert_eq!((callmem.indexed(), callmem.tariffs()), (0, Vec::new()));
    for action in ["show", "remove"] {
        assert_eq!(callmem.error(&["knowledge", action, "zebra.md"]), "zebra.md: there is no document of this name");
    }
    assert_eq!(callmem.add("zebra.md", HANDBOOK), "added zebra.md");
}

#[test]
fn a_crash_or_a_race_leaves_one_whole_version() {
    let callmem = Callmem::new();
    let versions = [("first", 3), ("long", 1500), ("red", 40), ("blue", 50)];
    versions.iter().for_each(|(version, sections)| callmem.write(version, tariff(version, *sections)));
    assert!(callmem.start_adding("first").wait().unwrap().success());

    let mut doomed = callmem.start_adding("long");
    while callmem.indexed() == 3 {
        assert!(doomed.try_wait().unwrap().is_none());
    }
    doomed.kill().unwrap();
    doomed.wait().unwrap();
    assert_eq!(callmem.markdown("tariff").trim_end(), tariff("first", 3).trim_end());
    assert_eq!(callmem.tariffs(), [("first".into(), 3)]);

    for mut racer in ["red", "blue"].map(|version| callmem.start_adding(version)) {
        assert!(racer.wait().unwrap().success());
    }
    let [(winner, sections)] = callmem.tariffs().try_into().unwrap();
    assert!(versions[2..].contains(&(&winner, sections)) && callmem.indexed() == sections as u64);
    assert_eq!(callmem.markdown("tariff").trim_end(), tariff(&winner, sections).trim_end());
}
