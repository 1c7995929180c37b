//! What is known of one call: the teacher's word, with people's over it.

use std::collections::{BTreeMap, BTreeSet};

use callmem_domain::{MaskedText, MaskedTurn, Record, RecordType, Review, Span, Tier, slice_chars};
use callmem_http::datasets::{Label, LabelCounts, NoRequest, Said, Stretch};
use callmem_ladder::frontier::Lesson;

const IGNORE: &str = "ignore";

pub struct Labels(Vec<Known>);

/// Of one turn.
struct Known {
    said: Said,
    /// The tasks for which all of it was read.
    labelled: BTreeSet<RecordType>,
    found: Vec<Record>,
    rejected: Vec<Record>,
}

impl Labels {
    pub fn taught(turns: Vec<MaskedTurn>, lessons: impl Iterator<Item = Lesson>) -> Self {
        let unread = |MaskedTurn { role, text, .. }| Known {
            said: Said { role, text },
            labelled: BTreeSet::new(),
            found: Vec::new(),
            rejected: Vec::new(),
        };
        let (mut known, mut read) = (Vec::from_iter(turns.into_iter().map(unread)), BTreeMap::<_, usize>::new());
        for lesson in lessons {
            lesson.read.iter().for_each(|it| *read.entry((it.turn, lesson.task)).or_default() += it.chars().len());
            lesson.found.into_iter().for_each(|record| known[record.span.turn].found.push(record));
        }
        // A long turn is read in pieces.
        for ((turn, task), chars) in read {
            let is_whole = chars == known[turn].said.text.as_str().chars().count();
            known[turn].labelled.extend(is_whole.then_some(task));
        }
        Self(known)
    }

    /// A fact may be wrong though its words are rightly marked, as a relative's phone is. So they teach neither way.
    pub fn distrust(&mut self, spans: &[Span]) {
        for &span in spans {
            let Some(Known { labelled, found, .. }) = self.0.get_mut(span.turn) else { continue };
            for record in found.extract_if(.., |record| record.kind.has_stance() && record.span.overlaps(span)) {
                labelled.remove(&record.kind);
            }
        }
    }

    pub fn overrule(&mut self, review: Review, is_wanted: impl Fn(RecordType) -> bool) {
        for known in &mut self.0 {
            known.found.retain(|record| !review.overrules(record));
            known.labelled.extend(review.complete.iter().filter(|&&task| is_wanted(task)));
        }
        let counts = |record: &Record| is_wanted(record.kind) && !record.secret;
        for record in review.confirmed.into_iter().filter(counts) {
            self.0.get_mut(record.span.turn).into_iter().for_each(|known| known.found.push(record.clone()));
        }
        for record in review.rejected.into_iter().filter(counts) {
            self.0.get_mut(record.span.turn).into_iter().for_each(|known| known.rejected.push(record.clone()));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.spoken().all(|known| !known.teaches() && known.rejected.is_empty())
    }

    pub fn count(&self, counts: &mut BTreeMap<RecordType, LabelCounts>) {
        for Known { labelled, found, rejected, .. } in self.spoken() {
            labelled.iter().for_each(|&task| counts.entry(task).or_default().turns += 1);
            found.iter().for_each(|record| counts.entry(record.kind).or_default().spans += 1);
            let by_people = found.iter().filter(|record| record.tier == Tier::Human).chain(rejected);
            by_people.for_each(|record| counts.entry(record.kind).or_default().by_people += 1);
        }
    }

    /// Turns that teach nothing are left out.
    pub fn stretches(&self, id: &str) -> Vec<Stretch> {
        let spoken = Vec::from_iter(self.spoken());
        let runs = spoken.chunk_by(|a, b| a.labelled == b.labelled && a.teaches() == b.teaches());
        let runs = runs.filter(|run| run[0].teaches()).map(|run| stretch(id, run));
        runs.chain(spoken.iter().flat_map(|known| known.counterexamples(id))).collect()
    }

    fn spoken(&self) -> impl Iterator<Item = &Known> {
        self.0.iter().filter(|known| !known.said.text.as_str().is_empty())
    }
}

fn stretch(id: &str, run: &[&Known]) -> Stretch {
    let mut spans = Vec::new();
    for (turn, known) in run.iter().enumerate() {
        let label = |it: &Record| Label { kind: it.kind.to_string(), span: Span { turn, ..it.span }, topic: it.topic };
        spans.extend(known.found.iter().map(label));
    }
    spans.sort_by_key(|label| label.span);
    let lacks_request = |&turn: &usize| {
        run[turn].labelled.contains(&RecordType::Request)
            && run[turn].found.iter().all(|it| it.kind != RecordType::Request)
    };
    Stretch {
        id: id.into(),
        turns: run.iter().map(|known| known.said.clone()).collect(),
        labelled: run[0].labelled.clone(),
        spans,
        requests: (0..run.len()).filter(lacks_request).map(|turn| NoRequest { turn, topic: None }).collect(),
    }
}

impl Known {
    fn teaches(&self) -> bool {
        !self.labelled.is_empty() || !self.found.is_empty()
    }

    /// Where nobody read the whole turn, a rejection tells of its own words alone. The trainer does not ignore words
    /// for events, so a clause stands by itself.
    fn counterexamples(&self, id: &str) -> impl Iterator<Item = Stretch> {
        let is_news = |rejected: &&Record| {
            let is_mended = self.found.iter().any(|it| it.kind == rejected.kind && it.span.overlaps(rejected.span));
            !self.labelled.contains(&rejected.kind) && !is_mended
        };
        self.rejected.iter().filter(is_news).filter_map(move |&Record { kind, span, .. }| {
            let mut said = self.said.clone();
            let mut around = vec![0..span.start, span.end..said.text.as_str().chars().count()];
            if kind.is_event() {
                said.text = MaskedText::derived(slice_chars(said.text.as_str(), span.chars())?.into());
                around.clear();
            }
            let alone = Self { said, labelled: [kind].into(), found: Vec::new(), rejected: Vec::new() };
            let ignored = around.into_iter().filter(|chars| !chars.is_empty()).map(|chars| Label {
                kind: IGNORE.into(),
                span: Span { turn: 0, start: chars.start, end: chars.end },
                topic: None,
            });
            Some(Stretch { spans: ignored.collect(), ..stretch(id, &[&alone]) })
        })
    }
}

#[cfg(test)]
mod tests {
    use callmem_domain::{RecordType::*, Role, Turn};
    use serde_json::json;

    use super::*;

    const TURNS: [&str; 4] = ["Hi, Zoë here", "", "May I ask Ann Lee", "Ring 555 0132 now"];

    fn span(words: &str) -> Span {
        let turn = TURNS.iter().position(|text| text.contains(words)).unwrap();
        let start = TURNS[turn].split(words).next().unwrap().chars().count();
        Span { turn, start, end: start + words.chars().count() }
    }

    fn record(kind: RecordType, words: &str) -> Record {
        let Span { turn, start, end } = span(words);
        let record = json!({"type": kind, "turn": turn, "start": start, "end": end, "text": words, "value": null,
                            "score": 0.9, "tier": "frontier", "unsettled": []});
        serde_json::from_value(record).unwrap()
    }

    /// The teacher read these words for one task, and found those.
    fn taught(task: RecordType, read: &[&str], found: &[&str]) -> Labels {
        let turns = TURNS.map(|text| Turn::new(Role::Customer, text).map_text(MaskedText::derived));
        let (read, found) = (read.iter().map(|it| span(it)), found.iter().map(|it| record(task, it)));
        Labels::taught(turns.into(), [Lesson { task, read: read.collect(), found: found.collect() }].into_iter())
    }

    /// Each stretch as `labelled: turns: spans`.
    fn shown(labels: &Labels) -> Vec<String> {
        let show = |Stretch { turns, labelled, spans, .. }| {
            let words = |span: Span| slice_chars(turns[span.turn].text.as_str(), span.chars()).unwrap();
            let spans = Vec::from_iter(spans.iter().map(|label| format!("{}[{}]", label.kind, words(label.span))));
            let turns = Vec::from_iter(turns.iter().map(|said| said.text.as_str()));
            format!("{labelled:?}: {}: {}", turns.join(" / "), spans.join(" "))
        };
        labels.stretches("1").into_iter().map(show).collect()
    }

    #[test]
    fn a_turn_is_labelled_only_if_all_of_it_was_read() {
        let labels = taught(PersonName, &["Hi, Zoë here", "May I ", "ask Ann Lee", "Ring 555"], &["Ann Lee"]);
        assert_eq!(shown(&labels), ["{PersonName}: Hi, Zoë here / May I ask Ann Lee: person_name[Ann Lee]"]);
        assert_eq!(shown(&taught(PersonName, &[], &["Zoë"])), ["{}: Hi, Zoë here: person_name[Zoë]"]);
        assert!(taught(PersonName, &["Ring 555"], &[]).is_empty());
    }

    #[test]
    fn a_turn_that_was_read_for_requests_says_that_it_has_none() {
        let stretches = taught(Request, &[TURNS[0], TURNS[2]], &["ask Ann Lee"]).stretches("1");
        assert_eq!(stretches[0].requests, [NoRequest { turn: 0, topic: None }]);
    }

    #[test]
    fn people_overrule_the_teacher() {
        let (mut labels, mut review) = (taught(PersonName, &[TURNS[2]], &["May", "Ann"]), Review::default());
        review.reject(record(PersonName, "May"));
        review.confirm(record(PersonName, "Ann Lee"));
        review.confirm(record(Place, "Zoë"));
        labels.overrule(review, |task| task != Place);
        assert_eq!(shown(&labels), ["{PersonName}: May I ask Ann Lee: person_name[Ann Lee]"]);
        let mut counts = BTreeMap::new();
        labels.count(&mut counts);
        assert_eq!(counts, [(PersonName, LabelCounts { turns: 1, spans: 1, by_people: 2 })].into());

        labels.overrule(Review { complete: [PersonName].into(), ..Review::default() }, |_| true);
        assert_eq!(shown(&labels), ["{PersonName}: Hi, Zoë here / May I ask Ann Lee / Ring 555 0132 now: "]);
    }

    #[test]
    fn a_rejection_in_an_unread_turn_tells_of_its_own_words_alone() {
        let (mut labels, mut review) = (taught(Date, &[], &[]), Review::default());
        review.reject(record(Date, "May"));
        review.reject(record(Complaint, "Ring 555"));
        labels.overrule(review, |_| true);
        assert_eq!(shown(&labels), ["{Date}: May I ask Ann Lee: ignore[ I ask Ann Lee]", "{Complaint}: Ring 555: "]);
    }

    #[test]
    fn the_words_of_a_rejected_fact_teach_neither_way() {
        let mut labels = taught(Phone, &[TURNS[2], TURNS[3]], &["555 0132"]);
        labels.distrust(&[span("555 0132")]);
        assert_eq!(shown(&labels), ["{Phone}: May I ask Ann Lee: "]);
    }
}
