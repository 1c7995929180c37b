use callmem_domain::Details;
use callmem_formats::{FormatError, ManifestRow, ReadOptions};
use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::json;

use crate::{assert_starts, savings, seeded};

const MANIFEST: &str = "\
file,id,customer,started_at,phone,email,Queue
march/a.wav,0042,Zoë,2026-03-05T10:00:00Z,4155550132,zoe@example.com,\"Bills: \"\"late\"\"\"
b.mp3,,,,,,
";

fn read_manifest(file: &[u8]) -> Result<Vec<ManifestRow>, FormatError> {
    callmem_formats::read_manifest(file, &ReadOptions::default())
}

#[track_caller]
fn rows(file: impl AsRef<[u8]>) -> Vec<(String, Details)> {
    read_manifest(file.as_ref()).unwrap().into_iter().map(|row| (row.file, row.details)).collect()
}

#[test]
fn known_columns_are_details_and_others_metadata() {
    let first = json!({"id": "0042", "customer": "Zoë", "started_at": "2026-03-05T10:00:00Z",
        "identifiers": {"phone": "4155550132", "email": "zoe@example.com"}, "metadata": {"Queue": "Bills: \"late\""}});
    assert_eq!(json!(rows(MANIFEST)), json!([["march/a.wav", first], ["b.mp3", Details::default()]]));
}

#[test]
fn as_spreadsheets_and_people_save_it() {
    let edits = [
        (",", ";"),
        (",", "\t"),
        (",", "|"),
        ("\n", ",,\n"),
        ("\n", "\n\n , ,\n"),
        ("file,", "sep=,\nfile,"),
        ("file,", "Calls, March\nFile\n,,,\nfile,"),
        ("file,id,customer,started_at,phone,email", "File Name, ID ,Customer ID,Started At,PHONE,E-mail"),
        ("0042", "0042\0"),
        ("march/", "march\\"),
        ("0042", "=\"0042\""),
        ("4155550132", "4155550132.0"),
        ("T10:00:00Z", " 10:00:00 UTC"),
        ("b.mp3,,,,,,", "b.mp3"),
        ("b.mp3,,,,", "b.mp3,-,NULL,#N/A,NaN"),
    ];
    let edited = edits.map(|(plain, other)| MANIFEST.replace(plain, other));
    let others = [format!("sep=~\n{}", MANIFEST.replace(',', "~")), MANIFEST.repeat(2), MANIFEST.trim_end().into()];
    for file in edited.into_iter().chain(others).map(String::into_bytes).chain(savings(MANIFEST)) {
        assert_eq!(rows(&file), rows(MANIFEST), "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn rows_know_their_lines() {
    let rows = read_manifest(b"Title\r\n\r\nfile,note\r\na,\"two\r\nlines\"\r\n\r\nb,\r\n").unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row.line)), [4, 7]);
}

#[test]
fn a_bad_manifest_gets_its_cause() {
    let cases = [
        ("", "the file is empty"),
        ("PK\x03\x04", "the file is a zip archive or Office document"),
        ("a.wav,cust-1\n", "no header row"),
        ("file,ID,id\n", "line 1: columns 2 and 3 have the same name"),
        ("file,id\n,7\n", "line 2: `file` is empty"),
        ("file,customer\na.wav,Smith, Jo\n", "line 2: column 3 has a value but no name"),
        ("file,note\na.wav,\"open\nb.wav,x\n", "line 2: a quote is never closed"),
        ("file,customer,id\na.wav,cus", "line 2: the last row is short"),
        ("file,phone\na.wav,4.47701E+11\n", "line 2: `phone` was rounded"),
        ("file,started_at\na.wav,01/02/2026\n", "line 2: `started_at` is ambiguous"),
        ("file,id\na.wav,1\na.wav,2\n", "line 3: `file` is already described differently on line 2"),
        (&format!("file\n{}", ",".repeat(2 << 20)), "line 2: over the limit of 1 MiB in a line"),
        (&format!("file{}\n", ",".repeat(1000)), "line 1: over the limit of 1000 columns"),
    ];
    for (file, expected) in cases {
        assert_starts(read_manifest(file.as_bytes()).unwrap_err(), expected);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_note_survives_any_separator(notes in vec("x[a-zé,;|\t\n\" ]{0,12}x", 1..5), separator in select(&b",;\t|"[..])) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["note", "file"]).unwrap();
        for (index, note) in notes.iter().enumerate() {
            writer.write_record([note, &format!("{index}.wav")]).unwrap();
        }
        let rows = rows(writer.into_inner().unwrap());
        prop_assert_eq!(Vec::from_iter(rows.iter().map(|(_, details)| details.metadata["note"].clone())), notes);
    }

    #[test]
    fn any_rows_name_a_file_or_get_one_line(body in "[aé1,;\"\n\r\0\u{feff} ]{0,30}") {
        match read_manifest(format!("file,id,note\n{body}").as_bytes()) {
            Ok(rows) => prop_assert!(rows.iter().all(|row| !row.file.is_empty() && row.line > 1)),
            Err(error) => prop_assert!(!error.to_string().contains(['\n', 'é'])),
        }
    }
}
