//! Each case is a script and its records, as `kind text=value`. Calls are on Wednesday 2026-06-10 unless they say.

use callmem_extraction::{ExtractionSettings, Extractor};

use crate::{Call, check};

#[track_caller]
fn finds(cases: &[(&str, &str)]) {
    finds_in(|call| call, cases);
}

#[track_caller]
pub fn finds_in(arrange: impl Fn(Call) -> Call, cases: &[(&str, &str)]) {
    check(cases.iter().map(|&(script, records)| (script, records.into())), |script| {
        let records = arrange(Call::new(script)).extract().records.into_iter();
        let shown = records.map(|it| format!("{} {}={}", it.kind, it.text, it.value.as_deref().unwrap_or("?")));
        shown.collect::<Vec<_>>().join("; ")
    });
}

#[test]
fn phones() {
    finds(&[
        ("Ring (312) 555-0147 after lunch.", "phone (312) 555-0147=+13125550147"),
        ("It's 1-800-555-0111.", "phone 1-800-555-0111=+18005550111"),
        ("Try +44 20 7946 0958.", "phone +44 20 7946 0958=+442079460958"),
        ("My cell is 3125550147.", "phone 3125550147=+13125550147"),
        (
            "A: A contact number? / C: Oh, three one two, triple five, oh one forty-seven.",
            "phone three one two, triple five, oh one forty-seven=+13125550147",
        ),
        (
            "call us on one eight hundred five five five oh one one one",
            "phone one eight hundred five five five oh one one one=+18005550111",
        ),
        (
            "A: Your phone number? / C: 312 / A: Yes. / C: 555 0147",
            "phone 312=+13125550147; phone 555 0147=+13125550147",
        ),
        ("It's {phone 555 0147}.", "phone 555 0147=?"),
        ("It's {phone 312-555-0147 ext 12}.", "phone 312-555-0147 ext 12=+13125550147"),
    ]);
    finds_in(|call| call.in_region("GB"), &[("It's 07700 900461.", "phone 07700 900461=+447700900461")]);
}

#[test]
fn emails() {
    finds(&[
        (
            "Write to Ines.Duarte+bills@Example.org.",
            "email Ines.Duarte+bills@Example.org=ines.duarte+bills@example.org",
        ),
        (
            "it's mike dot obi at example dot co dot uk thanks",
            "email mike dot obi at example dot co dot uk=mike.obi@example.co.uk",
        ),
        ("A: Your email? / C: It's tomas at example.net.", "email tomas at example.net=tomas@example.net"),
        (
            "that's j o underscore pike eighty four at g mail dot com",
            "email j o underscore pike eighty four at g mail dot com=jo_pike84@gmail.com",
        ),
        ("My email is T-O-M 7 at example dot com.", "email T-O-M 7 at example dot com=tom7@example.com"),
        ("Send it to ines.duarte at example.org", "email ines.duarte at example.org=ines.duarte@example.org"),
        ("My email is ana-p at example dot com", "email ana-p at example dot com=ana-p@example.com"),
        ("You can find us at example dot com.", ""),
        ("I bought shoes at example.com.", ""),
        ("{email tomasexamplecom}", "email tomasexamplecom=?"),
    ]);
}

#[test]
fn references() {
    finds(&[
        ("It's about invoice INV-2026-0419, I think.", "reference INV-2026-0419=INV20260419"),
        ("Order #58213 never came.", "reference 58213=58213"),
        (
            "A: Your booking reference? / C: Kilo tango four, double seven, Q.",
            "reference Kilo tango four, double seven, Q=KT477Q",
        ),
        (
            "The claim number is B as in boy, C for cat, nineteen twelve.",
            "reference B as in boy, C for cat, nineteen twelve=BC1912",
        ),
        ("my policy number is p x 4 4 1 9 and i need a copy", "reference p x 4 4 1 9=PX4419"),
        ("My account number is 312-555-0147.", "reference 312-555-0147=3125550147"),
        ("It's {reference ab-77 12}.", "reference ab-77 12=AB7712"),
        ("I want to order 12 boxes and claim 300 back.", ""),
    ]);
}

#[test]
fn amounts() {
    finds(&[
        ("You took $1,249.5 and then €30.", "money $1,249.5=1249.50 USD; money €30=30.00 EUR"),
        ("It was sixty quid.", "money sixty quid=60.00 GBP"),
        ("That's twelve pounds fifty a month.", "money twelve pounds fifty=12.50 GBP"),
        (
            "two thousand and six dollars and five cents",
            "money two thousand and six dollars and five cents=2006.05 USD",
        ),
        ("Only 75 cents, or 60p.", "money 75 cents=0.75 USD; money 60p=0.60 GBP"),
        ("It costs 1.299,95 EUR.", "money 1.299,95 EUR=1299.95 EUR"),
        ("About $2.5k, or CA$3,400.", "money $2.5k=2500.00 USD; money CA$3,400=3400.00 CAD"),
        ("A twenty-dollar fee.", "money twenty-dollar=20.00 USD"),
        ("It's {money fourteen ninety-nine}.", "money fourteen ninety-nine=14.99 USD"),
        ("It's {money two fifty}.", "money two fifty=?"),
        ("They want {money three grand}.", "money three grand=3000.00 USD"),
        ("I paid 20 dollars 30 minutes ago.", "money 20 dollars=20.00 USD"),
        ("The parcel weighs 12 pounds.", ""),
    ]);
    finds_in(|call| call.in_region("AU"), &[("$5 or {money 6}", "money $5=5.00 AUD; money 6=6.00 AUD")]);
    finds_in(|call| call.in_region("GB"), &[("$5 or {money 6}", "money $5=5.00 USD; money 6=6.00 GBP")]);
}

#[test]
fn dates_by_distance_and_weekday() {
    finds(&[
        ("Make it the day after tomorrow.", "date the day after tomorrow=2026-06-12"),
        ("It broke two weeks ago.", "date two weeks ago=2026-05-27"),
        ("I fly in three weeks and two days.", "date in three weeks and two days=2026-07-03"),
        ("Say ten days from now.", "date ten days from now=2026-06-20"),
        ("Come a week on Friday.", "date a week on Friday=2026-06-19"),
        ("I rang on Monday and I'll ring on Monday.", "date Monday=2026-06-08; date Monday=2026-06-15"),
        ("It has been down since Friday.", "date Friday=2026-06-05"),
        ("It will be delivered on Friday.", "date Friday=2026-06-12"),
        ("I booked it for Friday.", "date Friday=2026-06-12"),
        ("A: When did it stop? / C: Sunday.", "date Sunday=2026-06-07"),
        ("This Friday or next Friday?", "date This Friday=2026-06-12; date next Friday=2026-06-19"),
        ("Last Wednesday, or Tuesday last week.", "date Last Wednesday=2026-06-03; date Tuesday last week=2026-06-02"),
        ("Pay by the end of the month.", "date end of the month=2026-06-30"),
        ("Some time {date next week}.", "date next week=?"),
        ("On {date the last Friday of the month}.", "date the last Friday of the month=?"),
        ("How can I help today? I call every Monday.", ""),
    ]);
}

#[test]
fn dates_by_the_calendar() {
    finds(&[
        ("It is due on June twenty-third.", "date June twenty-third=2026-06-23"),
        ("I joined on the 3rd of September.", "date 3rd of September=2025-09-03"),
        ("It will end on 2 February.", "date 2 February=2027-02-02"),
        ("Since Sat, 14 Mar 2020.", "date Sat, 14 Mar 2020=2020-03-14"),
        ("july first twenty twenty seven", "date july first twenty twenty seven=2027-07-01"),
        ("I paid on the 28th.", "date the 28th=2026-05-28"),
        ("Move it to the 2nd of next month.", "date 2nd of next month=2026-07-02"),
        (
            "On 2026-07-04, 04/07/2026 or 25/12/26.",
            "date 2026-07-04=2026-07-04; date 04/07/2026=2026-04-07; date 25/12/26=2026-12-25",
        ),
        ("On February 30th.", "date February 30th=?"),
        ("The first may be wrong, so take the second one, 1/2 price.", ""),
    ]);
    finds_in(|call| call.in_region("GB"), &[("On 04/07/2026.", "date 04/07/2026=2026-07-04")]);
}

#[test]
fn dates_follow_the_callers_calendar_or_none() {
    finds_in(
        |call| Call { started_at: Some("2026-01-01T00:20:00+13:00"), ..call },
        &[("yesterday", "date yesterday=2025-12-31")],
    );
    finds_in(
        |call| Call { started_at: None, ..call },
        &[("Tomorrow, July 2nd or July 2nd 2026.", "date Tomorrow=?; date July 2nd=?; date July 2nd 2026=2026-07-02")],
    );
}

#[test]
fn times() {
    finds(&[
        ("At 4:05pm, 12 a.m. or 17:40.", "time 4:05pm=16:05; time 12 a.m.=00:00; time 17:40=17:40"),
        ("Come at half past three in the afternoon.", "time half past three in the afternoon=15:30"),
        ("Quarter to one pm, or noon.", "time Quarter to one pm=12:45; time noon=12:00"),
        ("at nine forty-five am", "time nine forty-five am=09:45"),
        ("at eleven at night", "time eleven at night=23:00"),
        ("Tomorrow evening at 7 o'clock.", "date Tomorrow=2026-06-11; time 7 o'clock=19:00"),
        ("Between {time 11} and 2 pm.", "time 11=11:00; time 2 pm=14:00"),
        ("Good morning, is 6:30 free, or 08:15?", "time 6:30=?; time 08:15=08:15"),
        ("Make it 10:50 morning, or at 9 30 evening.", "time 10:50 morning=10:50; time 9 30 evening=21:30"),
        ("We booked at 3 night rates.", ""),
        ("It takes five to ten days, for 2 in the morning slot.", ""),
    ]);
}

#[test]
fn identifiers() {
    let extractor = Extractor::new(&ExtractionSettings::default()).unwrap();
    let cases =
        |cases: &[(&'static str, &str)]| cases.iter().map(|&(said, value)| (said, value.into())).collect::<Vec<_>>();
    let phones = [
        ("(312) 555-0147", "+13125550147"),
        ("+1 (312) 555-0147", "+13125550147"),
        ("sip:+442079460958@switch.example;user=phone", "+442079460958"),
        ("011 44 20 7946 0958", "+442079460958"),
        ("Anonymous", ""),
        ("+266696687", ""),
        ("7378742833", ""),
        ("0000000000", ""),
        ("4471", ""),
        ("", ""),
    ];
    check(cases(&phones), |said| extractor.phone(said).unwrap_or_default());
    let emails = [
        (" Ines@Example.org ", "ines@example.org"),
        ("Ines Duarte <ines@example.org>", "ines@example.org"),
        ("sean.o'neil@example.org", "sean.o'neil@example.org"),
        ("ines at example dot org", "ines@example.org"),
        ("anonymous@anonymous.invalid", ""),
        ("ines@", ""),
        ("none", ""),
    ];
    check(cases(&emails), |said| extractor.email(said).unwrap_or_default());
}
