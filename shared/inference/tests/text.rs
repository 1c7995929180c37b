//! The default pack and the embedder, on the real weights and runtime.

use std::{fs, num::NonZeroUsize, path::Path, sync::LazyLock, thread};

use callmem_domain::{
    Candidate, Channel, ContactWish, Mode, Owner, Qualifier,
    RecordType::{self, *},
    Role::{self, Agent, Customer},
    Span, Stance, Topic, Turn, slice_chars,
};
use callmem_inference::{
    Engine, EngineSettings, HubFile,
    text::{Embedder, Pack, PackFiles},
};
use serde_json::{Value, json};
use tempfile::TempDir;

static PACK: LazyLock<Pack> = LazyLock::new(|| Pack::load(&engine(2), None).unwrap());
static EMBEDDER: LazyLock<Embedder> = LazyLock::new(|| Embedder::load(&engine(2)).unwrap());

fn engine(threads: usize) -> Engine {
    Engine::new(EngineSettings { threads: NonZeroUsize::new(threads), ..EngineSettings::default() }, None).unwrap()
}

fn call(turns: &[(Role, &str)]) -> Vec<Turn> {
    turns.iter().map(|&(role, text)| Turn::new(role, text)).collect()
}

fn text<'a>(turns: &'a [Turn], candidate: &Candidate) -> &'a str {
    slice_chars(&turns[candidate.span.turn].text, candidate.span.chars()).unwrap()
}

/// What the default pack points at as `kind`.
fn found(turns: &[Turn], kind: RecordType) -> Vec<&str> {
    PACK.read(turns).unwrap().candidates.iter().filter(|each| each.kind == kind).map(|each| text(turns, each)).collect()
}

fn small_talk(turns: usize) -> Vec<Turn> {
    let lines = [(Agent, "Bear with me while the screen loads."), (Customer, "Sure, no hurry.")];
    call(&lines).into_iter().cycle().take(turns).collect()
}

/// A copy of the default pack, with its manifest edited.
fn edited_pack(edit: impl FnOnce(&mut Value)) -> TempDir {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../models/default");
    let folder = TempDir::new().unwrap();
    for file in ["graph.onnx", "stance.onnx", "adapter.safetensors"] {
        fs::copy(source.join(file), folder.path().join(file)).unwrap();
    }
    let mut manifest = serde_json::from_slice(&fs::read(source.join("pack.json")).unwrap()).unwrap();
    edit(&mut manifest);
    fs::write(folder.path().join("pack.json"), manifest.to_string()).unwrap();
    folder
}

fn load_error(engine: &Engine, folder: &TempDir) -> String {
    Pack::load(engine, Some(folder.path())).err().expect("the pack should be refused").to_string()
}

#[test]
fn values_are_pointed_at_exactly() {
    let turns = call(&[(Customer, "This is Tom Alvarez. I paid $82.50 in Portland on April 2nd at 9:15 am.")]);
    let expected =
        [(PersonName, "Tom Alvarez"), (Money, "$82.50"), (Place, "Portland"), (Date, "April 2nd"), (Time, "9:15 am")];
    for (kind, said) in expected {
        assert_eq!(found(&turns, kind), [said], "{kind}");
    }
}

#[test]
fn each_request_is_a_clause_with_its_own_topic() {
    let turns = call(&[(Customer, "Good afternoon. I need to cancel my subscription. And what is my balance?")]);
    let requests: Vec<_> =
        PACK.read(&turns).unwrap().candidates.into_iter().filter(|each| each.kind == Request).collect();
    assert_eq!(Vec::from_iter(requests.iter().map(|each| each.topic)), [Some(Topic::Cancel), Some(Topic::Balance)]);
    assert_eq!(text(&turns, &requests[0]), "I need to cancel my subscription");
}

#[test]
fn joined_requests_are_parted_and_declined_ones_left_out() {
    let joined = call(&[(Customer, "I'd like to order a charger and I also have to reset my password.")]);
    assert_eq!(found(&joined, Request), ["I'd like to order a charger", "I also have to reset my password"]);
    let declined = call(&[(Customer, "I don't need a new card, I just want to pay my bill.")]);
    assert_eq!(found(&declined, Request), ["I just want to pay my bill"]);
}

#[test]
fn events_point_at_their_clauses() {
    let turns = call(&[(Agent, "Okay, I've cancelled the fee and we'll mail you a new statement next Tuesday.")]);
    assert_eq!(found(&turns, Resolution), ["I've cancelled the fee"]);
    assert_eq!(found(&turns, Commitment), ["we'll mail you a new statement next Tuesday"]);
}

#[test]
fn offsets_count_code_points_and_keep_combining_accents() {
    let turns = call(&[(Customer, "🙂🙂 İyi 你好\u{200b}, hello, my name is Zoe\u{308} Andre\u{301}.")]);
    assert_eq!(found(&turns, PersonName).last(), Some(&"Zoe\u{308} Andre\u{301}"));
}

#[test]
fn odd_text_gives_spans_that_lie_inside_their_turns() {
    let odd =
        ["", " \n", "[SEP] [CLS] ##s", "\0\u{fffd}", "\u{301}", "한국어 ß ǅ ﬁ", &"7".repeat(5000), &"?!".repeat(150)];
    let turns = call(&odd.map(|text| (Customer, text)));
    for candidate in PACK.read(&turns).unwrap().candidates {
        assert!(!text(&turns, &candidate).is_empty());
    }
    assert!(PACK.agent_probabilities(&turns).unwrap().iter().all(|probability| (0.0..=1.0).contains(probability)));
    assert_eq!(PACK.read(&[]).unwrap().candidates, []);
}

#[test]
fn an_answer_is_typed_by_its_question_wherever_the_window_falls() {
    for (question, kind) in [("What is your PIN?", Password), ("What is your order number?", Reference)] {
        for before in 8..16 {
            let turns = [small_talk(before), call(&[(Agent, question), (Customer, "It's 58214.")])].concat();
            assert_eq!(found(&turns, kind), ["58214"], "{kind} after {before} turns");
        }
    }
}

#[test]
fn every_span_in_a_very_long_turn_is_found_once() {
    // Of uneven lengths, so that the cuts fall at many places in a sentence.
    let sentence = |n: usize| format!("Then {}they charged me ${}.25 for it. ", "um, ".repeat(n % 4), 100 + n);
    let turns = call(&[(Customer, &String::from_iter((0..120).map(sentence)))]);
    assert_eq!(found(&turns, Money), Vec::from_iter((100..220).map(|dollars| format!("${dollars}.25"))));
}

#[test]
fn a_window_scores_alike_alone_and_among_others() {
    let opening = [call(&[(Customer, "I'm Ruth Nakamura, and I fly to Chicago tomorrow.")]), small_talk(16)].concat();
    let first_turn = |turns: &[Turn]| {
        Vec::from_iter(
            PACK.read(turns).unwrap().candidates.into_iter().filter(|each| each.span.turn == 0 && !each.doubtful),
        )
    };
    let (alone, batched) = (first_turn(&opening[..13]), first_turn(&[opening, small_talk(40)].concat()));
    assert!(alone.len() >= 3 && alone.len() == batched.len(), "{alone:?} {batched:?}");
    for (alone, batched) in alone.iter().zip(&batched) {
        assert_eq!((alone.kind, alone.span), (batched.kind, batched.span));
        assert!((alone.score - batched.score).abs() < 0.05, "{alone:?} {batched:?}");
    }
}

#[test]
fn results_depend_neither_on_threads_nor_on_other_callers() {
    let said = call(&[(Customer, "Ask Omar Lindqvist about the $12 fee.")]);
    let turns = [&said[..], &small_talk(60), &said].concat();
    let expected = Pack::load(&engine(1), None).unwrap().read(&turns).unwrap();
    assert!(!expected.candidates.is_empty());
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(PACK.read(&turns).unwrap(), expected));
        }
    });
}

/// The stance of `said`, in the last turn that has it.
fn stance(pack: &Pack, turns: &[Turn], kind: RecordType, said: &str) -> Option<Stance> {
    let place = |(turn, Turn { text, .. }): (usize, &Turn)| {
        let start = text[..text.find(said)?].chars().count();
        Some(Span { turn, start, end: start + said.chars().count() })
    };
    pack.read(turns).unwrap().stance(kind, turns.iter().enumerate().rev().find_map(place).unwrap())
}

/// How the customer's detail was said, or None if it is another's.
fn mode(turns: &[Turn], kind: RecordType, said: &str) -> Option<Mode> {
    stance(&PACK, turns, kind, said).filter(|stance| stance.owner == Owner::Customer).map(|stance| stance.mode)
}

#[test]
fn a_detail_is_read_for_whose_it_is_and_how_it_was_said() {
    let said = "9 Fern Road, Derby";
    let cases = [
        (Customer, "I live at {}.", Some(Mode::Stated)),
        (Customer, "Last week we moved to {}.", Some(Mode::Update)),
        (Customer, "I also have a flat at {}.", Some(Mode::Addition)),
        (Customer, "You have my address wrong, it should be {}.", Some(Mode::Correction)),
        (Customer, "I have never lived at {}.", Some(Mode::Withdrawn)),
        (Customer, "My previous address was {}.", Some(Mode::Former)),
        (Customer, "We might buy {} one day.", Some(Mode::Supposed)),
        (Customer, "My dentist is at {}.", None),
        (Agent, "Our showroom is at {}.", None),
    ];
    for (role, sentence, expected) in cases {
        assert_eq!(mode(&call(&[(role, &sentence.replace("{}", said))]), Address, said), expected, "{sentence}");
    }
}

#[test]
fn qualifiers_and_channels_are_read_and_other_types_have_no_stance() {
    let turns = call(&[(Customer, "My work number is 303-555-0171. Don't ever phone me, use email. I paid $40.")]);
    assert_eq!(stance(&PACK, &turns, Phone, "303-555-0171").unwrap().qualifier, Some(Qualifier::Work));
    for (said, channel, allowed) in [("Don't ever phone me", Channel::Call, false), ("use email", Channel::Email, true)]
    {
        assert!(stance(&PACK, &turns, Preference, said).unwrap().contact.contains(&ContactWish { channel, allowed }));
    }
    assert_eq!(stance(&PACK, &turns, Money, "$40"), None);
}

#[test]
fn a_read_back_is_judged_by_its_answer_wherever_the_windows_fall() {
    // These put the answer on either side of the ends of an encoder's window and of the reader's first stretch.
    for before in [11, 12, 13, 58, 59, 60] {
        for (answer, expected) in [("Yes, it is.", Mode::Stated), ("No, that's wrong.", Mode::Withdrawn)] {
            let exchange = call(&[(Agent, "Is your number 303-555-0171?"), (Customer, answer)]);
            let turns = [small_talk(before), exchange, small_talk(4)].concat();
            assert_eq!(mode(&turns, Phone, "303-555-0171"), Some(expected), "after {before} turns");
        }
    }
}

#[test]
fn a_slip_is_withdrawn_by_a_correction_some_turns_later() {
    let turns = call(&[
        (Customer, "My email is ida@example.com."),
        (Agent, "Thank you, one moment."),
        (Customer, "Oh wait, I gave you the wrong email. It's ida.moss@example.com."),
    ]);
    assert_eq!(mode(&turns, Email, "ida@example.com"), Some(Mode::Withdrawn));
    assert_eq!(mode(&turns, Email, "ida.moss@example.com"), Some(Mode::Correction));
}

#[test]
fn a_type_whose_known_stance_is_missed_has_failed() {
    let folder = edited_pack(|manifest| {
        let spans = manifest["known_answers"]["spans"].as_array_mut().unwrap();
        spans.iter_mut().find(|span| span["type"] == "phone").unwrap()["stance"]["mode"] = json!("former");
    });
    let pack = Pack::load(&engine(1), Some(folder.path())).unwrap();
    assert_eq!(pack.failed_tasks(), [Phone]);
    assert_eq!(stance(&pack, &call(&[(Customer, "I'm on 303-555-0171.")]), Phone, "303-555-0171"), None);
}

#[test]
fn roles_come_from_the_words_and_not_from_the_roles_given() {
    let turns = call(&[
        (Customer, "Thank you for calling, how may I help you today?"),
        (Agent, "Hi, my parcel never arrived and I want a refund."),
        (Agent, "I ordered it two weeks ago."),
        (Customer, "I'm sorry to hear that. Could I have your order number?"),
    ]);
    let is_agent = Vec::from_iter(PACK.agent_probabilities(&turns).unwrap().into_iter().map(|p| p > 0.5));
    assert_eq!(is_agent, [true, false, false, true]);
}

#[test]
fn the_bare_pass_counts_the_calls_own_tokens() {
    let pass = PACK.bare_pass(&call(&[(Agent, "one two three four five"); 30])).unwrap();
    assert_eq!((pass.tokens, pass.windows), (150, 2));
}

#[test]
fn tasks_that_failed_their_gate_are_provisional_but_secrets_never() {
    let fail = |task: &mut Value| task["passed_gate"] = json!(task["type"] == "money");
    let folder = edited_pack(|manifest| manifest["tasks"].as_array_mut().unwrap().iter_mut().for_each(fail));
    let turns = call(&[(Customer, "I'm Ida Moss, I owe $20, and my PIN is 9917.")]);
    let candidates = Pack::load(&engine(1), Some(folder.path())).unwrap().read(&turns).unwrap().candidates;
    let provisional = |kind| candidates.iter().find(|each| each.kind == kind).map(|each| each.provisional);
    assert_eq!([PersonName, Money, Password].map(provisional), [Some(true), Some(false), Some(false)]);
}

#[test]
fn a_task_that_misses_a_known_answer_is_named_and_finds_nothing() {
    let wrong = json!({"turn": 0, "type": "money", "start": 0, "end": 4});
    let folder = edited_pack(|manifest| manifest["known_answers"]["spans"].as_array_mut().unwrap().push(wrong));
    let pack = Pack::load(&engine(1), Some(folder.path())).unwrap();
    assert_eq!((pack.failed_tasks(), PACK.failed_tasks()), (&[Money][..], &[][..]));
    assert!(pack.tasks().contains(&Money));
    let reading = pack.read(&call(&[(Customer, "I'm Ida Moss, and that was $20.")])).unwrap();
    assert_eq!(Vec::from_iter(reading.candidates.iter().map(|each| each.kind)), [PersonName]);
}

#[test]
fn thresholds_can_be_set_within_their_range() {
    let mut pack = Pack::load(&engine(1), None).unwrap();
    let turns = call(&[(Customer, "That was twenty or so.")]);
    let mut doubts = |threshold, sure| {
        pack.set_thresholds(Money, threshold, sure).map_err(|error| error.to_string())?;
        let candidates = pack.read(&turns).unwrap().candidates;
        Ok::<_, String>(candidates.iter().find(|each| each.kind == Money).map(|each| each.doubtful))
    };
    assert_eq!(doubts(Some(1.0), None), Ok(None));
    assert_eq!(doubts(Some(1e-9), None), Ok(Some(true)));
    assert_eq!(doubts(None, Some(1e-9)), Ok(Some(false)));
    for (threshold, sure) in [(Some(0.0), None), (Some(f32::NAN), None), (None, Some(1.5)), (Some(0.8), Some(0.6))] {
        assert!(doubts(threshold, sure).unwrap_err().contains("money must have"));
    }
}

#[test]
fn a_pack_that_misses_a_known_secret_is_refused() {
    let folder = edited_pack(|manifest| manifest["tasks"].as_array_mut().unwrap().reverse());
    assert!(load_error(&engine(1), &folder).contains("in its known answers"));
}

#[test]
fn a_broken_manifest_is_refused_with_its_cause() {
    let engine = engine(1);
    let cases = [
        ("/format", json!(2), "its format is 2, and this callmem reads 1, so it needs a newer callmem"),
        ("/weights/repo", json!("a/b?c"), "a plain name on the hub"),
        ("/weights/revision", json!("main"), "pinned to a commit"),
        ("/tokenizer", json!({"sha256": "00"}), "cannot read tokenizer.json"),
        ("/tasks/1/type", json!("person_name"), "each once"),
        ("/context", json!(64), "three times its context"),
        ("/window", json!(0), "three times its context"),
        ("/tasks/0/threshold", json!(7), "person_name must have"),
        ("/tasks/0/type", json!("Colour"), "lower-case letters"),
        ("/known_answers/spans", json!([]), "no known answers"),
        ("/stance/owned", json!(0), "must be from 1"),
        ("/stance/channels", json!(["text"]), "stance graph does not give"),
        ("/topics", json!(["refund"]), "numbers a token"),
    ];
    for (pointer, value, cause) in cases {
        let error = load_error(&engine, &edited_pack(|manifest| *manifest.pointer_mut(pointer).unwrap() = value));
        assert!(error.contains(cause), "{error}");
    }
    assert!(load_error(&engine, &TempDir::new().unwrap()).contains("cannot read pack.json"));
}

#[test]
fn a_pack_may_bring_its_base_and_its_id_follows_its_files() {
    let (engine, mut base) = (engine(1), Vec::new());
    let folder = edited_pack(|manifest| {
        manifest["name"] = json!("my pack.v2");
        for part in ["weights", "tokenizer"] {
            let file: HubFile = serde_json::from_value(manifest[part].take()).unwrap();
            manifest[part] = json!({"name": file.name, "sha256": file.sha256});
            base.push(file);
        }
    });
    for file in base {
        fs::copy(engine.fetch(&file).unwrap(), folder.path().join(&file.name)).unwrap();
    }
    let pack = Pack::load(&engine, Some(folder.path())).unwrap();
    assert!(pack.id().starts_with("my-pack-v2-") && pack.failed_tasks().is_empty(), "{}", pack.id());
    fs::write(folder.path().join("model.safetensors"), "other weights").unwrap();
    assert!(load_error(&engine, &folder).contains("does not match its checksum"));

    let id = |context: u8| {
        let folder = edited_pack(|manifest| manifest["context"] = json!(context));
        PackFiles::read(Some(folder.path())).unwrap().id().to_owned()
    };
    assert!(id(30) == id(30) && id(30) != id(31));
}

fn similarity(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn embeddings_are_unit_vectors_that_follow_meaning() {
    let texts =
        ["I want my money back", "Please refund me", "The router's light is blinking", "", &"word ".repeat(900)];
    let vectors = EMBEDDER.embed(&texts).unwrap();
    for vector in &vectors {
        assert_eq!(vector.len(), Embedder::DIMENSIONS);
        assert!((similarity(vector, vector) - 1.0).abs() < 1e-4);
    }
    assert!(similarity(&vectors[0], &vectors[1]) > similarity(&vectors[0], &vectors[2]) + 0.3);
    assert!(EMBEDDER.embed(&[]).unwrap().is_empty());
}

#[test]
fn a_text_embeds_alike_alone_and_at_two_places_in_a_padded_batch() {
    let text = "My card was declined at the station.";
    let longer = "The engineer never came, although I stayed at home.";
    let alone = EMBEDDER.embed(&[text]).unwrap().remove(0);
    let batch = EMBEDDER.embed(&["Hi", text, longer, text]).unwrap();
    assert_eq!(
        Vec::from_iter(batch.iter().map(|vector| similarity(vector, &alone) > 0.97)),
        [false, true, false, true]
    );
}
