//! Captions, tables and plain text.

use callmem_formats::Format;
use serde_json::json;

use crate::{all, assert_starts, check, one, options, read, refusal, savings, scripts};

const TEAMS: &str = "WEBVTT Kind: captions

NOTE Agent: this is
no cue

a1/15-0
00:04.000 --> 00:08.000 align:start
<v.loud Zoë Lee>The total is: <i>€40</i>,
and I&#39;d say it was more than</v>

a1/16-0
00:06.000 --> 00:07.000
<v Caller>Mail &lt;me&gt; at <jo@example.com> &amp; R&D.</v>

a1/15-1
00:08.000 --> 00:09.000
<v Zoë Lee>that.</v>

00:20.000 --> 00:21.000
<00:20.500>4111
";
const TABLE: &str = "\
call_id,started_at,customer,speaker,start,text,queue
1,2026-03-05T10:00:00Z,Zoë,Agent,0.5,\"Hello, you\",billing
2,2026-03-06T10:00:00Z,Jo,Caller,1,Bye,
1,2026-03-05T10:00:00Z,Zoë,Caller,2,Hi,billing
1,2026-03-05T10:00:00Z,Zoë,Caller,3,Help,billing
";
const SCRIPT: [&str; 2] = ["Agent (agent): Hello. It’s this: ready.", "Zoë: Hi."];

#[test]
fn captions_lose_their_markup_and_keep_their_sentences() {
    let expected = [
        "4-9 Zoë Lee: The total is: €40, and I'd say it was more than that.",
        "6-7 Caller (customer): Mail <me> at <jo@example.com> & R&D.",
        "20-21 Zoë Lee: 4111",
    ];
    check(TEAMS, Format::WebVtt, &expected);
    check(TEAMS.replace(' ', "\u{a0}").replace("00:06", "\x1b[1;32m00:06"), Format::WebVtt, &expected);
}

#[test]
fn subtitles_name_a_speaker_only_when_it_changes() {
    let cues = ["Maria Lopez: Hello,", "Note: it is late.", "- jo b: Hi.\n\nIt's Jo.", "{\\an8}42", "jo b: Bye."];
    let cue = |(index, text)| format!("{index}\n00:00:0{index},000 --> 00:00:0{index},500\n{text}\n\n");
    let file = String::from_iter((1..).zip(cues).map(cue));
    let expected = ["1-2.5 Maria Lopez: Hello, Note: it is late.", "3-5.5 jo b: Hi. It's Jo. 42 Bye."];
    check(&file, Format::Srt, &expected);
    check(file.replace("\n\n", "\n"), Format::Srt, &expected);
    check(file.replace('\n', "\n\n"), Format::Srt, &expected);
    assert_starts(refusal(file.replace("00:00:02,500", "soon")), "line 6: a cue's times");
}

#[test]
fn a_table_holds_many_calls() {
    let first = ["0.5- Agent (agent): Hello, you", "2- Caller (customer): Hi", "3- Caller (customer): Help"];
    assert_eq!(scripts(TABLE), [&first[..], &["1- Caller (customer): Bye"]]);
    let details = json!({"id": "1", "customer": "Zoë", "identifiers": {}, "started_at": "2026-03-05T10:00:00Z", "metadata": {"queue": "billing"}});
    assert_eq!(json!(all(TABLE)[0].transcript.details), details);
}

#[test]
fn a_table_as_spreadsheets_and_people_save_it() {
    let edits = [
        (
            "call_id,started_at,customer,speaker,start,text",
            "Conversation ID,StartedAt,Customer ID,SPEAKER,Start (s),Utterance",
        ),
        ("call_id,", "Calls, March\n\nid,"),
        (",\"", ", \""),
        ("\n", ",\n,,\n"),
        ("0.5", "\"0,5\""),
        ("0.5", "00:00:00.5"),
        ("Caller,3", " caller. ,3"),
        ("1,2026-03-05T10:00:00Z,Zoë,Caller,3", ",,,,3"),
        ("Help,billing\n", "Help,billing\nTotal,,,,6.5,,\n"),
    ];
    let separated =
        [";", "\t", "|"].map(|separator| TABLE.replace(',', separator).replace(&format!("{separator} "), ", "));
    for file in edits.map(|(plain, other)| TABLE.replace(plain, other)).into_iter().chain(separated) {
        assert_eq!(all(&file), all(TABLE), "{file}");
    }
}

#[test]
fn encodings_and_line_endings_change_nothing() {
    for text in [TEAMS, TABLE, "Agent: Hello.\nZoë: Hi.\n"] {
        savings(text).iter().for_each(|file| assert_eq!(read(file), read(text.as_bytes())));
    }
}

#[test]
fn times_are_made_seconds_since_the_call_began() {
    for (title, first, second) in [
        ("timestamp", "2026-03-05 23:59:58", "2026-03-06 00:00:03"),
        ("sent_at", "1772739000000", "1772739005000"),
        ("time", "23:59:58", "00:00:03"),
        ("time", "9:15:00 AM", "9:15:05 am"),
        ("date,time", "3/15/2026,0:15:00", "3/15/2026,0:15:05"),
        ("timestamp", "46086.5", "46086.50005787"),
        ("start", "0", "5000"),
        ("offset", "PT0S", "5s"),
    ] {
        let rows = [format!("{first},agent,Hello\n"), format!("{second},user,Hi\n")];
        check(
            format!("{title},role,text\n{}{}", rows[0], rows[1]),
            Format::Table,
            &["0- (agent): Hello", "5- (customer): Hi"],
        );
    }
    let newest_first = "timestamp,role,text\n1772739005,agent,Bye\n1772739000,agent,Hello\n";
    check(newest_first, Format::Table, &["0- (agent): Hello", "5- (agent): Bye"]);
}

#[test]
fn a_time_given_in_passing_leaves_the_call_undated_and_says_why() {
    for file in [
        "[03/05/2026 10:00] Agent: Hello",
        "Date: 3/5/26\nTime: 10:00\nAgent: Hello.",
        "time,role,text\n3/5/26 10:00,agent,Hi",
    ] {
        let call =
            |zone, order| callmem_formats::read(file.as_bytes(), &options(zone, order)).unwrap().remove(0).unwrap();
        assert_starts(call("UTC", "").undated.unwrap(), "`started_at` is ambiguous");
        assert_starts(call("", "dmy").undated.unwrap(), "`started_at` cannot be read: the time has no UTC offset");
        assert_eq!(
            call("+01:00", "dmy").transcript.details.started_at.unwrap().to_string(),
            "2026-05-03T10:00:00+01:00"
        );
    }
}

#[test]
fn a_row_may_hold_a_whole_call() {
    let file = "id,transcript\n1,\"Agent: Hello.\nCaller: Hi.\"\n2,Agent: Hello. Caller: Hi.\n";
    assert_eq!(scripts(file), [["Agent (agent): Hello.", "Caller (customer): Hi."]; 2]);
    assert_eq!(all(file)[1].transcript.details.id.as_deref(), Some("2"));
    check("id,speaker,text\n1,A,Hello\n2,B,Hi\n", Format::Table, &["A: Hello", "B: Hi"]);
}

#[test]
fn what_is_no_transcript_is_called_what_it_is() {
    for (file, cause) in [
        ("file,customer\na.wav,7\n", "this table lists files"),
        ("file,transcript\na.wav,a.json\n", "this table lists files"),
        ("sku;price\n1;2\n", "this table is no transcript"),
        ("id,text\n1,Fine kettle\n", "this table is no transcript"),
        ("speaker,text\n", "the table has a header but no words"),
        ("speaker,text\nAgent,Hello, you\n", "line 2: column 3 has a value but no name"),
        ("customer,speaker,text\n1,A,Hi\n2,A,Hi\n", "line 3: `customer` differs"),
        ("start,text\nsoon,Hi\n", "line 2: `start` should be seconds"),
        ("started_at,role,text\n2026-03-05 10:00,agent,Hi\n", "line 2: `started_at` cannot be read"),
        ("10:00:00 INFO server: up\n10:00:01 INFO server: down\n", "not a recording or a transcript"),
        ("jobs:\n  image: a\nsteps:\n  image: b\n", "not a recording or a transcript"),
        ("name: callmem\nversion: 1\n", "not a recording or a transcript"),
        ("# Calls\n\nNote: these are from March.\nAsk Jo for more.\n", "not a recording or a transcript"),
    ] {
        assert_starts(refusal(file), cause);
    }
}

#[test]
fn plain_text_as_it_is_typed() {
    for file in [
        "Agent: Hello. It’s this: ready.\nZoë: Hi.",
        "Call Transcript: March\n=====\n\nAgent:Hello.\nIt’s this: ready.\n\nZoe\u{308} : Hi.\n--- End ---\n",
        "# A call\n**Agent:** Hello. It’s\n   this: ready.\n- **Zoë**: Hi.\n",
        "Customer: Zoë Lee\nAdvisor: Agent\n\nAgent - Hello. It’s this: ready.\nZoë: Hi.\n",
        "[Agent] Hello. It’s this: ready.\n[Zoë]: Hi.\n",
        "Agent:\nHello. It’s this: ready.\n\nZoë:\nHi.\n",
    ] {
        check(file, Format::Text, &SCRIPT);
    }
    check("jo: hi\nal: yes\njo: bye", Format::Text, &["jo: hi", "al: yes", "jo: bye"]);
    let wrapped = "Caller: Here it is.\nAddress: 12 Mill Lane, at\n10:30 or so.\nAgent: See https://example.com.";
    let expected = [
        "Caller (customer): Here it is. Address: 12 Mill Lane, at 10:30 or so.",
        "Agent (agent): See https://example.com.",
    ];
    check(wrapped, Format::Text, &expected);
}

#[test]
fn plain_text_as_tools_time_it() {
    for line in [
        "[00:0T] N: W",
        "00:00:0T N: W",
        "0:0T - N: W",
        "N (00:0T): W",
        "N [T.0s]: W",
        "N: [00:0T] W",
        "00:0T\nN: W",
        "N  0:0T\nW\n",
        "N    00:00:0T    W",
        "(10:02:0T AM) N: W",
        "3/15/26, 10:02:0T - N: W",
    ] {
        let write = |(said, time): (&str, &str)| {
            let (name, words) = said.split_once(": ").unwrap();
            line.replace('T', time).replace('N', name.trim_end_matches(" (agent)")).replace('W', words) + "\n"
        };
        let file = String::from_iter(SCRIPT.into_iter().zip(["0", "5"]).map(write));
        check(file, Format::Text, &[&format!("0- {}", SCRIPT[0]), &format!("5- {}", SCRIPT[1])]);
    }
    check("[00:00.000 --> 00:02.000]  Hello,\n[00:02.000 --> 00:03.000]  Jo.\n", Format::Text, &["0-3 Hello, Jo."]);
}

#[test]
fn a_header_describes_its_call_and_another_begins_the_next() {
    let call = |id| {
        format!(
            "Call ID: {id}\nCustomer ID: c-{id}\nDate: 2026-03-05T10:00Z\nAgent: Maria\n\nAgent: Hello\nCaller: Hi\n\n"
        )
    };
    assert_eq!(scripts(call(1) + &call(2)), [["Agent (agent): Hello", "Caller (customer): Hi"]; 2]);
    let details = one(call(2)).transcript.details;
    assert_eq!(json!([details.id, details.customer, details.started_at]), json!(["2", "c-2", "2026-03-05T10:00:00Z"]));
    assert_eq!(details.metadata["Agent"], "Maria");
}

#[test]
fn a_label_gives_a_role_and_order_does_not() {
    for (labels, roles) in [
        (["CUSTOMER", "Customer Service"], ["customer", "agent"]),
        (["Maria (Rep)", "User 2"], ["agent", "customer"]),
        (["Agent Lee", "Chris Guest"], ["agent", "unknown"]),
        (["Caller 1", "Caller 2"], ["unknown", "unknown"]),
        (["Speaker 1", "Speaker 2"], ["unknown", "unknown"]),
    ] {
        let turns = one(format!("{}: Hello.\n{}: Hi.", labels[0], labels[1])).transcript.turns;
        assert_eq!(json!([turns[0].role, turns[1].role]), json!(roles), "{labels:?}");
    }
}

#[test]
fn one_turn_may_be_very_long_and_speakers_are_limited() {
    let wrapped = one(format!("Agent: {}", "one two three four five\n".repeat(10_000))).transcript.turns;
    assert_eq!((wrapped.len(), wrapped[0].text.split(' ').count()), (1, 50_000));
    let crowd = String::from_iter((0..1001).map(|number| format!("Speaker {number}: Hi.\n")));
    assert_starts(refusal(crowd), "line 1001: over the limit of 1000 speakers");
}

#[test]
fn rows_are_grouped_by_their_call_and_not_by_their_number() {
    for call in ["conversation", "CallSid"] {
        let table = format!("{call},id,speaker,text\nA,1,Agent,Hi\nA,2,Customer,Ann\nB,1,Agent,Hi\nB,2,Customer,Bob\n");
        let calls = crate::all(table).into_iter().map(|it| it.transcript);
        let calls = Vec::from_iter(calls.map(|it| (it.details.id.unwrap(), it.turns[1].text.clone())));
        assert_eq!(calls, [("A".into(), "Ann".into()), ("B".into(), "Bob".into())]);
    }
}

#[test]
fn speech_is_not_taken_for_a_title_or_a_heading() {
    let text =
        "Date: 2026-03-05T10:00:00Z\nAgent: Hello\nCustomer: Cancel my order\n\nAgent: It went to\n# 12 Mill Lane.\n";
    let said = Vec::from_iter(crate::one(text).transcript.turns.into_iter().map(|turn| turn.text));
    assert_eq!(said, ["Hello", "Cancel my order", "It went to # 12 Mill Lane."]);
}

#[test]
fn short_turns_above_a_field_are_still_turns() {
    let text = "Agent: Your name please\nCustomer: Jo Smith\nAddress: 12 Mill Lane\nAgent: Thanks.\n";
    let said = Vec::from_iter(one(text).transcript.turns.into_iter().map(|turn| turn.text));
    assert_eq!(said, ["Your name please", "Jo Smith Address: 12 Mill Lane", "Thanks."]);
    assert_eq!(one("Agent: m.lopez\nQueue: Sales\n\nAgent: Hi.").transcript.details.metadata["Agent"], "m.lopez");
}

#[test]
fn a_row_without_words_may_head_its_calls_rows() {
    let table =
        "call_id,customer,speaker,text\nA,ann,,\n,,Agent,Hi\nB,bob,,\n,,Agent,Bye\nTotal,,,\nC,cy,,\nC,,Agent,Ok\n";
    let calls = all(table).into_iter().map(|it| it.transcript);
    let calls = Vec::from_iter(calls.map(|it| json!([it.details.id, it.details.customer, it.turns.len()])));
    assert_eq!(json!(calls), json!([["A", "ann", 1], ["B", "bob", 1], ["C", "cy", 1]]));
}

#[test]
fn captions_may_use_any_of_htmls_entities() {
    let file =
        "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Zo&euml;>It&rsquo;s&nbsp;&pound;40&lrm;, &#x20AC;45; Q&notes; A&B;";
    check(file, Format::WebVtt, &["1-2 Zoë: It’s £40, €45; Q&notes; A&B;"]);
}
