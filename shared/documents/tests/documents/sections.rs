use callmem_documents::{Section, sections};
use proptest::{collection::vec, prelude::*};

use crate::{paths, seeded};

#[test]
fn each_section_has_the_headings_above_it() {
    let file = "Preface\n\nHandbook\n===\n## The *fees* ##\nNone.\n```sh\n# not one\n```\n> # nor this\n\n    # nor this\n\n\
                #### Late\nSome.\n\nReturns\n---\nFree.\n\n#hashtag";
    assert_eq!(paths(file), ["", "Handbook > The fees", "Handbook > The fees > Late", "Handbook > Returns"]);
}

#[test]
fn a_heading_with_nothing_under_it_is_kept() {
    let texts: Vec<_> =
        sections("# Hours\n## Closed on Sundays\n## Weekdays\n9 to 5").iter().map(|it| it.text).collect();
    assert_eq!(texts, ["## Closed on Sundays", "9 to 5"]);
}

#[test]
fn a_long_section_is_cut_between_sentences_and_repeats_one() {
    let text: String = (0..60).map(|number| format!("Parcel {number} left the depot on time. ")).collect();
    let sections = sections(&text);
    assert_eq!(sections.len(), 3);
    for [first, next] in sections.array_windows() {
        let repeated = &text[next.chars.start..first.chars.end];
        assert!(repeated.starts_with("Parcel") && repeated.matches('.').count() == 1 && repeated.ends_with('.'));
    }
}

#[test]
fn the_end_of_a_paragraph_is_preferred() {
    let text = format!("{}Last.\n\n", "The parcel left on time. ".repeat(20)).repeat(3);
    assert!(sections(&text).iter().all(|section| section.text.ends_with("Last.")));
}

/// Each would take hours if any step were quadratic.
#[test]
fn work_grows_with_the_length() {
    for unit in ["a", " ", "語", "# a\n", "> ", "[a", "* ", "1. ", "\n"] {
        let text = format!("a{}a", unit.repeat(100_000));
        let covered: usize = sections(&text).iter().map(|section| section.text.len()).sum();
        assert!((1..text.len() * 3 / 2).contains(&covered), "{unit:?}");
    }
}

fn documents() -> impl Strategy<Value = String> {
    let part = "\n#{1,4} [A-Z]{1,9}\n|([a-zé語]{1,12}[ .\n]{1,2}){0,150}|[a-z0-9]{0,1500}| {0,40}|\n```\n|\n\n- ";
    vec(part, 0..12).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn nothing_is_lost_and_every_section_is_a_bounded_slice(markdown in documents()) {
        let (sections, mut chars) = (sections(&markdown), Vec::from_iter(markdown.chars()));
        for Section { chars: range, text, .. } in &sections {
            prop_assert_eq!(&String::from_iter(&chars[range.clone()]), text);
            prop_assert!(text.split_whitespace().count() <= 200 && range.len() <= 1400);
        }
        prop_assert!(sections.is_sorted_by(|a, b| a.chars.start < b.chars.start && a.chars.end < b.chars.end));
        sections.iter().for_each(|section| chars[section.chars.clone()].fill(' '));
        for word in String::from_iter(chars).split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            prop_assert!(sections.iter().any(|section| section.headings.iter().any(|it| it == word)), "{}", word);
        }
    }
}
