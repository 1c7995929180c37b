//! The `Range` header of RFC 9110, for one range of bytes.

use std::ops::Range;

#[derive(Debug, PartialEq, Eq)]
pub enum Asked {
    /// Also for a header that is malformed or has several ranges, which a server may ignore.
    Whole,
    Part(Range<u64>),
    Unsatisfiable,
}

pub fn asked(header: &str, length: u64) -> Asked {
    match bounds(header, length) {
        None => Asked::Whole,
        Some(bytes) if bytes.is_empty() => Asked::Unsatisfiable,
        Some(bytes) => Asked::Part(bytes),
    }
}

fn bounds(header: &str, length: u64) -> Option<Range<u64>> {
    let (_, range) = header.split_once('=').filter(|(unit, _)| unit.eq_ignore_ascii_case("bytes"))?;
    match range.trim().split_once('-')? {
        ("", count) => Some(length.saturating_sub(number(count)?)..length),
        (first, "") => Some(number(first)?..length),
        (first, last) => {
            let (first, last) = (number(first)?, number(last)?);
            (first <= last).then(|| first..last.saturating_add(1).min(length))
        }
    }
}

/// One that is too large to hold is past the end of any file.
fn number(digits: &str) -> Option<u64> {
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(u64::MAX))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::{Asked::*, *};

    #[test]
    fn reads_each_form() {
        for (header, expected) in [
            ("bytes=0-0", Part(0..1)),
            ("Bytes=10-", Part(10..100)),
            ("bytes=-10", Part(90..100)),
            ("bytes=-500", Part(0..100)),
            ("bytes=90-99999999999999999999999", Part(90..100)),
            ("bytes=100-", Unsatisfiable),
            ("bytes=-0", Unsatisfiable),
            ("bytes=5-4", Whole),
            ("bytes=0-1,5-6", Whole),
            ("bytes=+1-", Whole),
            ("seconds=1-", Whole),
        ] {
            assert_eq!(asked(header, 100), expected, "{header}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_part_lies_inside_the_file(header in "bytes=[0-9]{0,3}-[0-9]{0,25}|\\PC{0,12}", length in 0..500u64) {
            if let Part(bytes) = asked(&header, length) {
                prop_assert!(bytes.start < bytes.end && bytes.end <= length);
            }
        }
    }
}
