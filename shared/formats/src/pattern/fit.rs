//! Lays a pattern's pieces along a path, in time that no pattern can make explode.

use super::{Class, Piece};

impl Class {
    fn has(self, c: char) -> bool {
        match self {
            Self::Literal(literal) => c.to_lowercase().eq(literal.to_lowercase()),
            Self::Digits => c.is_ascii_digit(),
            Self::Letters => c.is_ascii_alphabetic(),
            Self::Offset => c.is_ascii_digit() || "+-:Zz".contains(c),
            Self::Extension => c != '/' && c != '.',
            Self::Any => c != '/',
        }
    }
}

impl Piece {
    /// Where it may end if it begins at `start`, nearest first.
    fn ends(&self, path: &[char], start: usize) -> impl DoubleEndedIterator<Item = usize> + use<> {
        let run = path[start..].iter().take(*self.length.end()).take_while(|&&c| self.class.has(c)).count();
        start + self.length.start()..=start + run
    }
}

/// What each piece covers when the earlier ones are as short as they can be, and when they are as long.
pub(super) fn extremes<'a>(pieces: &[Piece], path: &'a [char]) -> Option<[Vec<&'a [char]>; 2]> {
    // For each piece, the places from which those after it fit the rest of the path.
    let mut rest_fits = vec![Vec::from_iter((0..=path.len()).map(|at| at == path.len()))];
    for (later, piece) in pieces.iter().skip(1).rev().enumerate() {
        let fits = (0..=path.len()).map(|start| piece.ends(path, start).any(|end| rest_fits[later][end]));
        rest_fits.push(fits.collect());
    }
    let lay = |is_greedy: bool| {
        let mut start = 0;
        let cover = |(piece, fits): (&Piece, &Vec<bool>)| {
            let mut ends = piece.ends(path, start).filter(|&end| fits[end]);
            let end = if is_greedy { ends.next_back() } else { ends.next() }?;
            Some(&path[std::mem::replace(&mut start, end)..end])
        };
        pieces.iter().zip(rest_fits.iter().rev()).map(cover).collect::<Option<Vec<_>>>()
    };
    Some([lay(false)?, lay(true)?])
}
