//! The WAV container. Symphonia's reader is too strict for telephone recorders, which leave lengths unset or wrong and
//! write short format chunks, so only its sample decoders are used.

use std::io::{self, BufReader, Read, Seek};

use oxideav_gsm::{MSGSM_BLOCK_LEN, MSGSM_BLOCK_SAMPLES};
use symphonia::core::{
    audio::Channels,
    codecs::audio::{AudioCodecParameters, well_known as codec},
    packet::Packet,
    units::{Duration, Timestamp},
};

use crate::{
    AudioError,
    codec::Decoder,
    container,
    format::Container,
    length::Promised,
    recording::check_shape,
    source::Excerpt,
    stream::{Foreign, Opened, Packets, Sound, Stream},
};

const PACKET_FRAMES: u64 = 4096;
const CHUNK_HEADER_LEN: u64 = 8;

const INTEGER: u16 = 0x01;
const MS_ADPCM: u16 = 0x02;
const FLOAT: u16 = 0x03;
const A_LAW: u16 = 0x06;
const MU_LAW: u16 = 0x07;
const IMA_ADPCM: u16 = 0x11;
const GSM: u16 = 0x31;
const MP3: u16 = 0x55;
const EXTENSIBLE: u16 = 0xfffe;

pub(crate) fn open(file: &Excerpt) -> Result<Opened, AudioError> {
    let mut header = BufReader::new(file.after(0));
    let (layout, stated_len) = read_header(&mut header)?;
    let start = header.stream_position()?;
    let data = file.part(start, if ends_sound(file, start, stated_len)? { stated_len } else { u64::MAX });
    if layout.coding == MP3 {
        return container::open(Container::Mp3, data);
    }
    let (len, bytes) = (data.len(), Box::new(file.part(0, start + data.len())));
    let (byte_rate, sound) = match layout.stream(data) {
        Some((stream, byte_rate)) => (byte_rate, Sound::Native(stream)),
        None => (layout.byte_rate.into(), Sound::Foreign(Foreign { name: layout.name(), demuxer: "wav", bytes })),
    };
    let promised = Promised::by_bytes(stated_len, len, byte_rate);
    Ok(Opened { seconds: (byte_rate > 0.0).then(|| len as f64 / byte_rate), promised, sound })
}

/// PCM that runs to the end of `pipe`.
pub(crate) fn open_piped(mut pipe: impl Read + Send + 'static) -> Result<Stream, AudioError> {
    let (layout, _) = read_header(&mut pipe)?;
    layout.stream(pipe).map(|(stream, _)| stream).ok_or(AudioError::Malformed("WAV"))
}

/// Reads up to the sound, whose stated length it gives.
fn read_header(source: &mut impl Read) -> Result<(Layout, u64), AudioError> {
    read::<12>(source)?;
    let mut layout = None;
    loop {
        let (name, len) = (read::<4>(source)?, u64::from(u32::from_le_bytes(read(source)?)));
        if !name.is_ascii() || name.contains(&0) {
            return Err(AudioError::Malformed("WAV"));
        }
        if &name == b"data" {
            return Ok((layout.ok_or(AudioError::Damaged("its WAV header does not say how the sound is coded"))?, len));
        }
        let mut body = source.by_ref().take(len.next_multiple_of(2));
        if &name == b"fmt " {
            layout = Some(Layout::read(&mut body)?);
        }
        io::copy(&mut body, &mut io::sink())?;
    }
}

/// Whether a chunk or a tag follows the stated length. Anything else is more sound, from a recorder that was stopped
/// before it put the length right.
fn ends_sound(file: &Excerpt, start: u64, len: u64) -> Result<bool, AudioError> {
    // Not every writer pads an odd length.
    for end in [start + len, start + len.next_multiple_of(2)] {
        let next = file.peek(end, CHUNK_HEADER_LEN)?;
        let ([name, len], _) = next.as_chunks::<4>() else { continue };
        if name == b"RIFF" {
            return Err(AudioError::Damaged("another WAV file is joined to its end"));
        }
        let fits = end + CHUNK_HEADER_LEN + u64::from(u32::from_le_bytes(*len)) <= file.len();
        let is_named = name.iter().all(|byte| byte.is_ascii_alphanumeric() || b" _".contains(byte));
        if is_named && fits || matches!(name, [b'I', b'D', b'3', 2..=4]) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn read<const N: usize>(source: &mut impl Read) -> Result<[u8; N], AudioError> {
    let mut bytes = [0; N];
    source.read_exact(&mut bytes).map_err(AudioError::in_header)?;
    Ok(bytes)
}

struct Layout {
    coding: u16,
    channels: u16,
    sample_rate: u32,
    byte_rate: u32,
    block_len: u16,
    bits: u16,
}

impl Layout {
    fn read(chunk: &mut impl Read) -> Result<Self, AudioError> {
        let [mut coding, channels] = [read(chunk)?, read(chunk)?].map(u16::from_le_bytes);
        let [sample_rate, byte_rate] = [read(chunk)?, read(chunk)?].map(u32::from_le_bytes);
        let [block_len, bits] = [read(chunk)?, read(chunk)?].map(u16::from_le_bytes);
        if coding == EXTENSIBLE {
            let _valid_bits_and_speakers = read::<8>(chunk)?;
            coding = u16::from_le_bytes(read(chunk)?);
        }
        check_shape(channels.into(), sample_rate)?;
        Ok(Self { coding, channels, sample_rate, byte_rate, block_len, bits })
    }

    /// With its bytes a second, which headers often get wrong. `None` for a coding that is left to ffmpeg.
    fn stream(&self, data: impl Read + Send + 'static) -> Option<(Stream, f64)> {
        let (decoder, len, frames) = self.blocks()?;
        let byte_rate = f64::from(self.sample_rate) * len as f64 / frames as f64;
        Some((Stream { packets: Box::new(Blocks { data, len, frames }), decoder }, byte_rate))
    }

    /// Their decoder, and the bytes and frames in each.
    fn blocks(&self) -> Option<(Decoder, u64, u64)> {
        let (channels, stated_len) = (u64::from(self.channels), u64::from(self.block_len));
        // A block gives each channel a header, which holds its first frames, and then four bits a frame.
        let adpcm = |header_len: u64, first_frames: u64| {
            Some((stated_len, stated_len.checked_sub(header_len * channels)? * 2 / channels + first_frames))
        };
        let pcm = (channels * u64::from(self.bits.div_ceil(8)), 1);
        let (codec, (block_len, block_frames)) = match (self.coding, self.bits) {
            (INTEGER, 1..=8) => (codec::CODEC_ID_PCM_U8, pcm),
            (INTEGER, 9..=16) => (codec::CODEC_ID_PCM_S16LE, pcm),
            (INTEGER, 17..=24) => (codec::CODEC_ID_PCM_S24LE, pcm),
            (INTEGER, 25..=32) => (codec::CODEC_ID_PCM_S32LE, pcm),
            (FLOAT, 32) => (codec::CODEC_ID_PCM_F32LE, pcm),
            (FLOAT, 64) => (codec::CODEC_ID_PCM_F64LE, pcm),
            (A_LAW, _) => (codec::CODEC_ID_PCM_ALAW, (channels, 1)),
            (MU_LAW, _) => (codec::CODEC_ID_PCM_MULAW, (channels, 1)),
            (MS_ADPCM, 4) => (codec::CODEC_ID_ADPCM_MS, adpcm(7, 2)?),
            (IMA_ADPCM, 4) => (codec::CODEC_ID_ADPCM_IMA_WAV, adpcm(4, 1)?),
            (GSM, _) if channels == 1 && stated_len == MSGSM_BLOCK_LEN as u64 => {
                return Some((Decoder::gsm(self.sample_rate), stated_len, MSGSM_BLOCK_SAMPLES as u64));
            }
            _ => return None,
        };
        let mut params = AudioCodecParameters::new();
        params
            .for_codec(codec)
            .with_sample_rate(self.sample_rate)
            .with_channels(Channels::Discrete(self.channels))
            .with_frames_per_block(block_frames)
            .with_max_frames_per_packet(PACKET_FRAMES.max(block_frames));
        Some((Decoder::new(&params)?, block_len, block_frames))
    }

    fn name(&self) -> String {
        let coding = match self.coding {
            INTEGER | FLOAT => &format!("{}-bit samples", self.bits),
            MS_ADPCM | IMA_ADPCM | 0x10 | 0x17 | 0x20 => "a rare kind of ADPCM",
            0x14 | 0x42 | 0xa100 => "G.723",
            0x45 | 0x64 => "G.726",
            0x65 | 0x28f => "G.722",
            0x83 | 0x2222 => "G.729",
            other => &format!("the coding {other:#06x}"),
        };
        format!("WAV with {coding}")
    }
}

/// Sound in blocks of `len` bytes, each of as many `frames`.
struct Blocks<R> {
    data: R,
    len: u64,
    frames: u64,
}

impl<R: Read + Send> Packets for Blocks<R> {
    fn next(&mut self) -> Result<Option<Packet>, AudioError> {
        let wanted = (PACKET_FRAMES / self.frames).max(1) * self.len;
        let mut bytes = Vec::with_capacity(wanted as usize);
        let frames = self.data.by_ref().take(wanted).read_to_end(&mut bytes)? as u64 / self.len * self.frames;
        Ok((frames > 0).then(|| Packet::new(0, Timestamp::ZERO, Duration::from(frames), bytes)))
    }
}
