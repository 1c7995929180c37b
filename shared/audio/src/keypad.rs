//! Finds keypad tones, also under speech: a caller may type a card number while the agent talks.

use std::{f32::consts::TAU, ops::Range};

use crate::{AudioError, Source, recording::Recording};

/// A key sounds one tone of each.
const ROWS: [f32; 4] = [697.0, 770.0, 852.0, 941.0];
const COLUMNS: [f32; 4] = [1209.0, 1336.0, 1477.0, 1633.0];
const WINDOW_MS: usize = 25;
const HOP_MS: usize = 10;
/// The least share of the sound's power in the two tones, and of the louder's in the fainter (exchanges accept 8 dB).
const TONES_SHARE: f32 = 0.3;
const FAINTER_SHARE: f32 = 0.14;
/// A vowel passes through such a pair now and then, but seldom stays for this many windows.
const HELD_WINDOWS: usize = 3;

/// When a key sounds on any channel, in seconds.
pub fn keypad_tones(source: impl Source) -> Result<Vec<Range<f64>>, AudioError> {
    let mut recording = Recording::open(source)?;
    let mut channels: Vec<Keypad> = (0..recording.channels).map(|_| Keypad::new(recording.sample_rate)).collect();
    while let Some(samples) = recording.next_samples()? {
        channels.iter_mut().zip(samples).for_each(|(keypad, samples)| keypad.push(samples));
    }
    Ok(channels.into_iter().flat_map(|keypad| keypad.tones).collect())
}

struct Keypad {
    rate: usize,
    waiting: Vec<f32>,
    /// Where `waiting` begins.
    at: usize,
    /// The key in the last window, and for how many windows it has been.
    held: (Option<[usize; 2]>, usize),
    tones: Vec<Range<f64>>,
}

impl Keypad {
    fn new(rate: u32) -> Self {
        Self { rate: rate as usize, waiting: Vec::new(), at: 0, held: (None, 0), tones: Vec::new() }
    }

    fn push(&mut self, samples: Vec<f32>) {
        self.waiting.extend(samples);
        let [width, hop] = [WINDOW_MS, HOP_MS].map(|milliseconds| self.rate * milliseconds / 1000);
        let first = self.at;
        for window in self.waiting.windows(width).step_by(hop) {
            let key = key_in(window, self.rate);
            self.held = (key, if key == self.held.0 { self.held.1 + 1 } else { 1 });
            if key.is_some() && self.held.1 >= HELD_WINDOWS {
                let [start, end] =
                    [self.at - (self.held.1 - 1) * hop, self.at + width].map(|at| at as f64 / self.rate as f64);
                self.tones.pop_if(|tone| tone.start == start);
                self.tones.push(start..end);
            }
            self.at += hop;
        }
        self.waiting.drain(..self.at - first);
    }
}

/// Its row and column.
fn key_in(window: &[f32], rate: usize) -> Option<[usize; 2]> {
    let [(row, low), (column, high)] = [ROWS, COLUMNS].map(|group| {
        let powers = powers(window, group.map(|hertz| hertz / rate as f32));
        powers.into_iter().enumerate().fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best })
    });
    let total: f32 = window.iter().map(|sample| sample * sample).sum();
    (low + high > TONES_SHARE * total && low.min(high) > FAINTER_SHARE * low.max(high)).then_some([row, column])
}

/// By Goertzel's recurrence, at these cycles a sample.
fn powers(window: &[f32], frequencies: [f32; 4]) -> [f32; 4] {
    let gains = frequencies.map(|cycles| 2.0 * (TAU * cycles).cos());
    let (mut last, mut before) = ([0.0; 4], [0.0; 4]);
    for sample in window {
        (last, before) = (std::array::from_fn(|at| sample + gains[at] * last[at] - before[at]), last);
    }
    std::array::from_fn(|at| {
        let (last, before): (f32, f32) = (last[at], before[at]);
        2.0 * (last * last + before * before - gains[at] * last * before) / window.len() as f32
    })
}
