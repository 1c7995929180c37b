//! A path with `*`, `?`, `[…]` or `**` in it, which no shell has expanded.

use std::path::{Path, PathBuf, is_separator};

use glob::{MatchOptions, Pattern};

const WILD: [char; 3] = ['*', '?', '['];
const WITHIN_A_NAME: MatchOptions =
    MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: false };

#[derive(Clone, Debug)]
pub struct Glob {
    base: PathBuf,
    rest: Pattern,
    /// For each folder, down to the first `**`.
    levels: Vec<Pattern>,
}

impl Glob {
    pub fn of(path: &Path) -> Option<Self> {
        let path = path.to_str()?;
        let (base, rest) = path.split_at(path[..path.find(WILD)?].rfind(is_separator).map_or(0, |at| at + 1));
        let rest = rest.trim_end_matches(is_separator);
        let levels = rest.split(is_separator).take_while(|&level| level != "**").map(Pattern::new);
        Some(Self { base: base.into(), rest: Pattern::new(rest).ok()?, levels: levels.collect::<Result<_, _>>().ok()? })
    }

    /// The folder that holds every match. The other methods take paths from there.
    pub fn base(&self) -> &Path {
        &self.base
    }

    /// Whether it matches the file, or a folder that the file is in.
    pub fn covers(&self, file: &Path) -> bool {
        let mut places = file.ancestors().filter(|place| !place.as_os_str().is_empty());
        places.any(|place| self.rest.matches_with(&place.to_string_lossy(), WITHIN_A_NAME))
    }

    pub fn may_lie_in(&self, folder: &Path) -> bool {
        self.levels.iter().zip(folder).all(|(level, name)| level.matches(&name.to_string_lossy()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_covers_what_a_shell_would_give() {
        for (glob, base, file, expected) in [
            ("calls/*.wav", "calls/", "a.wav", true),
            ("calls/*.wav", "calls/", "old/a.wav", false),
            ("calls/**/*.wav", "calls/", "a.wav", true),
            ("calls/**/*.wav", "calls/", "old/er/a.wav", true),
            ("**/a?.json", "", "x/a1.json", true),
            ("s3://calls/2026-0[1-3]/", "s3://calls/", "2026-02/05/a.wav", true),
            ("s3://calls/2026-0[1-3]/", "s3://calls/", "2026-04/05/a.wav", false),
        ] {
            let (glob, file) = (Glob::of(Path::new(glob)).unwrap(), Path::new(file));
            assert_eq!((glob.base(), glob.covers(file)), (Path::new(base), expected), "{glob:?} {file:?}");
            assert!(!expected || glob.may_lie_in(file.parent().unwrap()));
        }
        assert!(Glob::of(Path::new("calls/a.wav")).is_none());
    }
}
