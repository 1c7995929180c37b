//! The formats that Symphonia takes apart. Each is read to the end of its bytes, whatever length it states.

use std::io;

use symphonia::{
    core::{
        codecs::audio::AudioCodecParameters,
        errors::Error,
        formats::{FormatReader, Track},
        io::{MediaSource, MediaSourceStream, ReadBytes, ReadOnlySource},
        packet::Packet,
        units::Duration,
    },
    default::formats::{AdtsReader, FlacReader, IsoMp4Reader, MpaReader, OggReader},
};

use crate::{
    AudioError,
    codec::Decoder,
    format::Container,
    length::Promised,
    mp4,
    source::Excerpt,
    stream::{Foreign, Opened, Packets, Sound, Stream},
};

pub(crate) fn open(container: Container, file: Excerpt) -> Result<Opened, AudioError> {
    let promised = promised(container, &file)?;
    let reader = match reader(container, file.clone()) {
        Ok(reader) => reader,
        Err(_) if container == Container::Mp4 && mp4::outline(&file)?.index.is_none() => {
            return Err(AudioError::Damaged("its MP4 index is missing, as when a file is cut short"));
        }
        Err(Error::Unsupported(_)) => return Ok(Opened { seconds: None, promised, sound: foreign(container, file)? }),
        Err(error) => return Err(explain(container, error)),
    };
    let Some((track, params)) = only_track(&*reader)? else {
        return Ok(Opened { seconds: None, promised, sound: foreign(container, file)? });
    };
    let (track_id, ticks_a_second, seconds) = (track.id, ticks_a_second(track, params), seconds(track, params));
    let sound = match Decoder::new(params) {
        Some(decoder) => {
            let frames_a_tick = f64::from(decoder.sample_rate) / ticks_a_second;
            let packets = Demuxer { container, reader, track_id, frames_a_tick, packets_left: file.len() };
            Sound::Native(Stream { packets: Box::new(packets), decoder })
        }
        None => foreign(container, file)?,
    };
    Ok(Opened { seconds, promised, sound })
}

fn promised(container: Container, file: &Excerpt) -> io::Result<Promised> {
    Ok(match container {
        Container::Aac => Promised::Nothing,
        Container::Mp4 => Promised::more_if(mp4::outline(file)?.lacks_sound),
        Container::Ogg => Promised::by_last_ogg_page(file)?,
        Container::Mp3 | Container::Flac => {
            // A reader that cannot seek makes no estimate.
            let reader = reader_of(container, Box::new(ReadOnlySource::new(file.clone()))).ok();
            let track = reader.as_deref().and_then(|reader| only_track(reader).ok()?);
            track.and_then(|(track, params)| seconds(track, params)).map_or(Promised::Nothing, Promised::Seconds)
        }
    })
}

fn reader(container: Container, file: Excerpt) -> Result<Box<dyn FormatReader>, Error> {
    // A reader that knows the file's length skips a box that runs past it.
    let is_cut_short = container == Container::Mp4 && mp4::outline(&file)?.is_cut_short;
    reader_of(container, if is_cut_short { Box::new(ReadOnlySource::new(file)) } else { Box::new(file) })
}

fn reader_of(container: Container, source: Box<dyn MediaSource>) -> Result<Box<dyn FormatReader>, Error> {
    let (mut bytes, options) = (MediaSourceStream::new(source, Default::default()), Default::default());
    Ok(match container {
        Container::Mp3 => Box::new(MpaReader::try_new(bytes, options)?),
        Container::Aac => Box::new(AdtsReader::try_new(bytes, options)?),
        Container::Flac => Box::new(FlacReader::try_new(bytes, options)?),
        Container::Ogg => Box::new(OggReader::try_new(bytes, options)?),
        Container::Mp4 => {
            bytes.read_quad_bytes()?; // The reader begins by stepping back from the signature.
            Box::new(IsoMp4Reader::try_new(bytes, options)?)
        }
    })
}

/// A second track may be the other speaker, who must not go missing unnoticed.
fn only_track(reader: &dyn FormatReader) -> Result<Option<(&Track, &AudioCodecParameters)>, AudioError> {
    let tracks = reader.tracks().iter().filter_map(|track| Some((track, track.codec_params.as_ref()?.audio()?)));
    match tracks.collect::<Vec<_>>()[..] {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        ref many => Err(AudioError::Tracks(many.len())),
    }
}

fn seconds(track: &Track, params: &AudioCodecParameters) -> Option<f64> {
    let ticks = track.duration.map(Duration::get).or(track.num_frames).filter(|&ticks| ticks > 0)?;
    Some(ticks as f64 / ticks_a_second(track, params))
}

fn ticks_a_second(track: &Track, params: &AudioCodecParameters) -> f64 {
    match track.time_base {
        Some(base) => f64::from(base.denom.get()) / f64::from(base.numer.get()),
        None => f64::from(params.sample_rate.unwrap_or(0).max(1)),
    }
}

fn foreign(container: Container, file: Excerpt) -> Result<Sound, AudioError> {
    let names = container.names();
    let bytes = if container == Container::Mp4 { mp4::index_first(file)? } else { Box::new(file) };
    Ok(Sound::Foreign(Foreign { name: format!("{} with a rare coding", names.common), demuxer: names.demuxer, bytes }))
}

struct Demuxer {
    container: Container,
    reader: Box<dyn FormatReader>,
    track_id: u32,
    frames_a_tick: f64,
    /// An index can list billions of packets in a few bytes, but a real one takes at least a byte.
    packets_left: u64,
}

impl Packets for Demuxer {
    fn next(&mut self) -> Result<Option<Packet>, AudioError> {
        let malformed = AudioError::Malformed(self.container.names().common);
        while let Some(left) = self.packets_left.checked_sub(1) {
            self.packets_left = left;
            match self.reader.next_packet() {
                Ok(Some(mut packet)) if packet.track_id == self.track_id => {
                    // The end is trimmed to the stated length, which is only the first's of files joined end to end.
                    packet.trim_end = Duration::ZERO;
                    packet.dur = Duration::from((packet.dur.get() as f64 * self.frames_a_tick).round() as u64);
                    return Ok(Some(packet));
                }
                Ok(Some(_)) => {}
                Ok(None) => return Ok(None),
                Err(Error::IoError(error)) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
                // Ogg files joined end to end. One that is coded in another way is caught as spoilt.
                Err(Error::ResetRequired) => match only_track(&*self.reader)? {
                    Some((track, _)) => self.track_id = track.id,
                    None => break,
                },
                Err(error) => return Err(explain(self.container, error)),
            }
        }
        Err(malformed)
    }
}

fn explain(container: Container, error: Error) -> AudioError {
    match error {
        Error::IoError(error) => AudioError::in_header(error),
        _ => AudioError::Malformed(container.names().common),
    }
}
