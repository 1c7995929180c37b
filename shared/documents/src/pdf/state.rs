//! Where the next glyph goes, and in which font (ISO 32000-1, 9.3 and 9.4).

use std::rc::Rc;

use super::{font::Font, lines::Mark};

type Matrix = [f32; 6];

const IDENTITY: Matrix = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];

#[derive(Clone)]
pub struct State<'a> {
    transform: Matrix,
    text: Matrix,
    line: Matrix,
    pub font: Option<Rc<Font<'a>>>,
    pub size: f32,
    pub char_spacing: f32,
    pub word_spacing: f32,
    stretch: f32,
    leading: f32,
}

impl State<'_> {
    pub fn apply(&mut self, operator: &str, numbers: &[f32]) {
        match (operator, numbers) {
            ("cm", &[a, b, c, d, e, f]) => self.transform = product([a, b, c, d, e, f], self.transform),
            ("BT", _) => (self.text, self.line) = (IDENTITY, IDENTITY),
            ("Tm", &[a, b, c, d, e, f]) => (self.text, self.line) = ([a, b, c, d, e, f], [a, b, c, d, e, f]),
            ("Td", &[x, y]) => self.start_line(x, y),
            ("TD", &[x, y]) => {
                self.leading = -y;
                self.start_line(x, y);
            }
            ("T*" | "'", _) => self.start_line(0.0, -self.leading),
            ("\"", &[word, char]) => {
                (self.word_spacing, self.char_spacing) = (word, char);
                self.start_line(0.0, -self.leading);
            }
            ("Tf", &[size]) => self.size = size,
            ("Tc", &[spacing]) => self.char_spacing = spacing,
            ("Tw", &[spacing]) => self.word_spacing = spacing,
            ("Tz", &[percent]) => self.stretch = percent / 100.0,
            ("TL", &[leading]) => self.leading = leading,
            _ => {}
        }
    }

    fn start_line(&mut self, x: f32, y: f32) {
        self.line = product([1.0, 0.0, 0.0, 1.0, x, y], self.line);
        self.text = self.line;
    }

    pub fn advance(&mut self, distance: f32) {
        self.text = product([1.0, 0.0, 0.0, 1.0, distance * self.stretch, 0.0], self.text);
    }

    /// Of a picture that is painted now, in square points.
    pub fn picture_area(&self) -> f32 {
        let [a, b, c, d, ..] = self.transform;
        (a * d - b * c).abs()
    }

    /// Where the next glyph goes, on the page turned so that it is upright.
    pub fn mark(&self, ems: f32, is_artifact: bool) -> Mark {
        let [a, b, c, d, x, y] = product(self.text, self.transform);
        let scale = a.hypot(b).max(f32::MIN_POSITIVE);
        let (cos, sin) = (a / scale, b / scale);
        let left = x * cos + y * sin;
        Mark {
            left,
            right: left + ems * self.size * self.stretch * scale,
            baseline: y * cos - x * sin,
            size: (self.size * (d * cos - c * sin)).abs(),
            is_bold: self.font.as_ref().is_some_and(|font| font.is_bold),
            is_placed: self.text == self.line,
            is_artifact,
        }
    }
}

impl Default for State<'_> {
    fn default() -> Self {
        Self {
            transform: IDENTITY,
            text: IDENTITY,
            line: IDENTITY,
            font: None,
            size: 0.0,
            char_spacing: 0.0,
            word_spacing: 0.0,
            stretch: 1.0,
            leading: 0.0,
        }
    }
}

fn product([a, b, c, d, e, f]: Matrix, [g, h, i, j, k, l]: Matrix) -> Matrix {
    [a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + l]
}
