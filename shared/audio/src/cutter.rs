//! Reads a recording a piece at a time.

use std::ops::Range;

use crate::{
    AudioError, Clip, Piece, Source,
    activity::{self, FRAME, Listener, MARGIN, Track, frames_in},
    channels::{self, MAX_ECHO_DELAY},
    recording::Recording,
    resample::Resampler,
    tones::ToneDetector,
};

/// A piece ends at the quietest second of this span.
const PIECE_END: Range<usize> = frames_in(270_000)..frames_in(330_000);

/// The recording in pieces of about five minutes: at least one, also where nobody speaks. An error is the last item.
pub fn pieces(source: impl Source) -> Result<impl Iterator<Item = Result<Piece, AudioError>> + Send, AudioError> {
    let recording = Recording::open(source)?;
    let channels = (0..recording.channels).map(|_| Ok((Resampler::new(recording.sample_rate)?, Listener::default())));
    let channels = channels.collect::<Result<_, AudioError>>()?;
    Ok(Cutter { recording: Some(recording), channels, frames_cut: 0 })
}

struct Cutter {
    /// Gone once it has ended or failed.
    recording: Option<Recording>,
    channels: Vec<(Resampler, Listener)>,
    frames_cut: usize,
}

impl Iterator for Cutter {
    type Item = Result<Piece, AudioError>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut recording = self.recording.take()?;
        while self.frames_held() < PIECE_END.end {
            match recording.next_samples() {
                Ok(Some(samples)) => {
                    for ((resampler, listener), samples) in self.channels.iter_mut().zip(samples) {
                        listener.push(&resampler.push(samples));
                    }
                }
                Ok(None) => {
                    self.channels.iter_mut().for_each(|(resampler, listener)| listener.push(&resampler.finish()));
                    return Some(Ok(self.cut(self.frames_held())));
                }
                Err(error) => return Some(Err(error)),
            }
        }
        self.recording = Some(recording);
        let voices: Vec<f32> =
            PIECE_END.map(|frame| self.channels.iter().map(|(_, listener)| listener.scores()[frame]).sum()).collect();
        Some(Ok(self.cut(PIECE_END.start + activity::quietest(&voices, frames_in(1000)))))
    }
}

impl Cutter {
    fn frames_held(&self) -> usize {
        self.channels[0].1.scores().len()
    }

    fn cut(&mut self, frames: usize) -> Piece {
        let mut tracks: Vec<Track> = self.channels.iter_mut().map(|(_, listener)| listener.take(frames)).collect();
        let clips = match tracks.as_mut_slice() {
            [left, right] if !channels::are_copies(&left.samples, &right.samples) => {
                channels::mute_leaks(left, right);
                let (left, right) = (&*left, &*right);
                [self.clips(left, Some((1, right))), self.clips(right, Some((2, left)))].concat()
            }
            _ => self.clips(&tracks[0], None),
        };
        self.frames_cut += frames;
        Piece { clips }
    }

    /// `stereo` is this track's channel number and the other track.
    fn clips(&self, track: &Track, stereo: Option<(u8, &Track)>) -> Vec<Clip> {
        let tones = ToneDetector::new();
        let mut stretches = activity::speech(&track.scores);
        stretches.retain(|frames| {
            let (sound, sources) = (track.sound(frames), frames.start.saturating_sub(MAX_ECHO_DELAY)..frames.end);
            !tones.is_tone(sound) && !stereo.is_some_and(|(_, other)| channels::is_echo(sound, other.sound(&sources)))
        });

        let clip = |(index, speech): (usize, &Range<usize>)| {
            // Neighbours share a short pause between them, so no sound is heard twice.
            let earliest = stretches[..index].last().map_or(0, |before| before.end.midpoint(speech.start));
            let latest = stretches.get(index + 1).map_or(track.scores.len(), |after| speech.end.midpoint(after.start));
            let frames = speech.start.saturating_sub(MARGIN).max(earliest)..(speech.end + MARGIN).min(latest);
            Clip {
                channel: stereo.map(|(number, _)| number),
                start: (self.frames_cut + frames.start) * FRAME,
                speech: (speech.start - frames.start) * FRAME..(speech.end - frames.start) * FRAME,
                samples: track.sound(&frames).to_vec(),
            }
        };
        stretches.iter().enumerate().map(clip).collect()
    }
}
