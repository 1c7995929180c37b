use callmem_documents::read;
use encoding_rs::{SHIFT_JIS, WINDOWS_1251};
use proptest::{collection::vec, prelude::*, sample::select};

use crate::{markdown, paths, seeded};

#[track_caller]
fn check(body: &str, expected: &str) {
    assert_eq!(markdown(format!("<!doctype html><body>{body}")).trim_end(), expected);
}

#[test]
fn the_site_around_the_content_is_left_out() {
    check(
        r##"<head><title>Help</title><style>p { color: red }</style><script>let a = "<p>no</p>";</script></head>
        <header>Acme</header><nav><a href="/">Home</a></nav><div class="wide breadcrumbs">Help</div>
        <h1>Refunds<a href="#top">¶</a></h1><ul><li><a href="#fees">Fees</a></ul><!-- draft -->
        <p hidden>Old<p style="display: none">Older<p>Five <b>work</b>ing
        days.<footer>© Acme</footer>"##,
        "# Refunds\n\nFive working days.",
    );
    check("<title>Refunds</title><div>Offers</div><main><footer>Since May</footer></main>", "# Refunds\n\nSince May");
}

#[test]
fn a_folded_answer_is_content() {
    check(
        r#"<ul><li><h2><button>Is it free?</button></h2><div class="accordion-body" hidden>Yes.</div></ul>"#,
        "## Is it free?\n\n  Yes.",
    );
}

#[test]
fn entities_are_decoded_and_marks_keep_their_meaning() {
    check("Caf&eacute; &amp; bar&nbsp;&#8364;5<sup>1</sup>, not <s>&pound;9</s>", "Café & bar €5^1, not ~~£9~~");
}

#[test]
fn lists_keep_their_numbers_and_depth() {
    check(
        "<ol start=3><li>Ask<ul><li>name<li><p>order</ul><li>Refund</ol>Done<br>Bye",
        "3. Ask\n   - name\n   - order\n4. Refund\n\nDone\nBye",
    );
}

#[test]
fn cells_stay_in_their_columns() {
    check(
        "<table><caption>Plans<tr><th>Plan<th>Term<th>Fee<tbody><tr><td rowspan=2>Gold<td>Month<td>$5
         <tr><td>Year<td><p>$50<p>a|b<tr><td colspan=2>Free<td><img alt=No></table>",
        "Plans\n\n| Plan | Term | Fee |\n| --- | --- | --- |\n| Gold | Month | $5 |\n|  | Year | $50 a\\|b |\n\
         | Free |  | No |",
    );
    check("<table><tr><td><h1>Fees</h1>None<td>Call us</table>", "# Fees\n\nNone\n\nCall us");
}

#[test]
fn text_does_not_become_structure() {
    let page = "<h1>The &lt;id&gt; field</h1><p># of days<br>---<p>&lt;!-- ```<pre># code\n```</pre><h2>Next</h2>Text";
    assert_eq!(paths(page), ["The <id> field", "The <id> field > Next"]);
}

#[test]
fn a_declared_charset_holds_unless_the_page_was_saved_again() {
    for (declaration, encoding, text) in [
        ("<meta charset=\"windows-1251\">", WINDOWS_1251, "Возврат"),
        ("<META http-equiv='Content-Type' content='text/html; charset=Shift_JIS'>", SHIFT_JIS, "返金"),
    ] {
        let page = format!("<html>{declaration}{text}");
        assert_eq!(markdown(encoding.encode(&page).0).trim_end(), text);
        assert_eq!(markdown(page).trim_end(), text);
    }
}

#[test]
fn any_depth_is_read() {
    for tag in ["<div>", "<b>", "<table><tr><td>", "<blockquote><ul><li>"] {
        let page = format!("<html>{}Deep<script>no</script>", tag.repeat(3000));
        assert_eq!(markdown(page).trim_matches([' ', '-', '\n']), "Deep", "{tag}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_soup_of_tags_loses_a_word(
        tags in vec((select(&["", "/"][..]), "p|div|b|ul|ol|li|table|tbody|tr|td|caption|col|pre|h1|h3|br|sup"), 1..40)
    ) {
        let word = |(at, (slash, name)): (usize, &(&str, String))| format!("<{slash}{name}>w{at}w");
        let page = format!("<html>{}", tags.iter().enumerate().map(word).collect::<String>());
        let markdown = read(page.as_bytes()).unwrap().markdown;
        for at in 0..tags.len() {
            prop_assert_eq!(markdown.matches(&format!("w{at}w")).count(), 1, "{}", page);
        }
    }
}
