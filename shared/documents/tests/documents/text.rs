use callmem_documents::{Format, read};
use encoding_rs::WINDOWS_1252;

use crate::{markdown, paths, refusal};

const POLICY: &str = "# Refunds\n\nThe café’s fee is €5.\n\nLate claims\n---\n\nAsk a manager.\n";

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{POLICY}").encode_utf16().flat_map(unit).collect();
    let saved: [Vec<u8>; 7] = [
        format!("\u{feff}{POLICY}").into(),
        POLICY.replace('\n', "\r\n").into(),
        POLICY.replace('é', "e\u{301}").replace(' ', "\u{a0}").into(),
        format!("\n\n{}", POLICY.replace('\n', "  \n").trim_end()).into(),
        WINDOWS_1252.encode(POLICY).0.into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for file in saved {
        assert_eq!(markdown(file), POLICY);
    }
}

#[test]
fn the_content_decides_the_format() {
    for (file, format) in [
        (POLICY, Format::Markdown),
        ("<p align=\"center\">Acme</p>\n\n# Refunds\n\nFive days.", Format::Markdown),
        ("Files start with %PDF-1.7 and <html>.", Format::Text),
        ("<name> is the caller's name.", Format::Text),
        ("<!-- saved -->\n<h1>Refunds</h1>", Format::Html),
        ("\u{feff}<!DOCTYPE html>Five days.", Format::Html),
    ] {
        assert_eq!(read(file.as_bytes()).unwrap().format, format, "{file}");
    }
}

#[test]
fn front_matter_leaves_only_its_title() {
    assert_eq!(
        markdown("---\ntitle: \"Returns\"\ntags:\n  - shop\n---\n## Fees\nNone."),
        "# Returns\n\n## Fees\nNone.\n"
    );
    assert_eq!(markdown("+++\ntitle = 'Returns'\n+++\n# Returns\nFree."), "# Returns\nFree.\n");
    assert_eq!(markdown("---\nowner: sales\n---\nFree."), "Free.\n");
    assert!(markdown("---\nReturns are free.\n\n---\nMostly.").contains("Returns are free."));
}

#[test]
fn a_file_may_open_and_close_with_code() {
    assert_eq!(paths("```\n# one\n```\n# Setup\n```\n# two\n```"), ["", "Setup"]);
}

#[test]
fn capitals_are_headings_in_plain_text() {
    let file = "REFUNDS\nFive days.\n\nNO EXCEPTIONS.\n\n2. LATE FEES\n\nSOLD AS IS, WITH\nNO WARRANTY";
    assert_eq!(paths(file), ["REFUNDS", "2. LATE FEES"]);
}

#[test]
fn what_cannot_be_read_is_named() {
    let noise: Vec<u8> = (0..=255).cycle().take(2000).collect();
    for (file, cause) in [
        (&b""[..], "empty"),
        (b"--- \n***", "no text"),
        (b"<html><script>start()</script></html>", "no text"),
        (b"PK\x03\x04\x14\0word/document.xml", "Word"),
        (b"{\\rtf1\\ansi Refunds}", "RTF"),
        (b"\x89PNG\r\n", "picture"),
        (&noise, "binary"),
        (&vec![b'a'; (4 << 20) + 1], "4 MiB of text"),
        (&vec![b' '; (16 << 20) + 1], "16 MiB"),
    ] {
        assert!(refusal(file).contains(cause), "{cause}");
    }
}

#[test]
fn a_terminals_colour_codes_leave_nothing_behind() {
    assert_eq!(markdown("It takes \x1b[1;32mfive days\x1b[0m."), "It takes five days.\n");
}
