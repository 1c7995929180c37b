//! The codings that are decoded in process.

use oxideav_gsm::{DecoderState, MSGSM_BLOCK_LEN, UnpackedFrame};
use ropus::DecodeMode;
use symphonia::core::{
    codecs::audio::{AudioCodecParameters, AudioDecoder, well_known::CODEC_ID_OPUS},
    packet::Packet,
};

use crate::{SAMPLE_RATE, samples_in};

const MAX_OPUS_FRAMES: usize = samples_in(120);
/// In an Opus header: 0 for one stream, of one or two channels.
const OPUS_MAPPING_AT: usize = 18;

pub(crate) struct Decoder {
    pub channels: usize,
    pub sample_rate: u32,
    codec: Codec,
}

enum Codec {
    Symphonia(Box<dyn AudioDecoder>),
    Opus(Box<ropus::Decoder>),
    Gsm(Box<DecoderState>),
}

impl Decoder {
    /// `None` for a coding that is left to ffmpeg.
    pub fn new(params: &AudioCodecParameters) -> Option<Self> {
        if params.codec == CODEC_ID_OPUS {
            return Self::opus(params);
        }
        let decoder = symphonia::default::get_codecs().make_audio_decoder(params, &Default::default()).ok()?;
        // The codec's own header outranks the container's, which in MP4 says "stereo" of anything.
        let params = decoder.codec_params();
        let (channels, sample_rate) = (params.channels.as_ref()?.count(), params.sample_rate?);
        Some(Self { channels, sample_rate, codec: Codec::Symphonia(decoder) })
    }

    /// For GSM 6.10 as WAV packs it: two frames to a block.
    pub fn gsm(sample_rate: u32) -> Self {
        Self { channels: 1, sample_rate, codec: Codec::Gsm(Box::new(DecoderState::new())) }
    }

    /// Opus decodes to any of its rates, so it needs no resampling.
    fn opus(params: &AudioCodecParameters) -> Option<Self> {
        let channels = match (params.channels.as_ref()?.count(), params.extra_data.as_ref()?.get(OPUS_MAPPING_AT)?) {
            (1, 0) => ropus::Channels::Mono,
            (2, 0) => ropus::Channels::Stereo,
            _ => return None,
        };
        let decoder = ropus::Decoder::new(SAMPLE_RATE as u32, channels).ok()?;
        Some(Self {
            channels: channels.count(),
            sample_rate: SAMPLE_RATE as u32,
            codec: Codec::Opus(Box::new(decoder)),
        })
    }

    /// Each channel's samples, or `None` if the packet is spoilt.
    pub fn decode(&mut self, packet: &Packet) -> Option<Vec<Vec<f32>>> {
        let mut channels = Vec::new();
        match &mut self.codec {
            Codec::Symphonia(decoder) => decoder.decode(packet).ok()?.copy_to_vecs_planar(&mut channels),
            Codec::Opus(decoder) => {
                let mut frames = vec![0; MAX_OPUS_FRAMES * self.channels];
                let count = decoder.decode(&packet.data, &mut frames, DecodeMode::Normal).ok()?;
                let channel = |first| frames[first..].iter().step_by(self.channels).take(count).copied().map(level);
                channels.extend((0..self.channels).map(|first| channel(first).collect()));
            }
            Codec::Gsm(decoder) => {
                let mut samples = Vec::new();
                for block in packet.data.chunks_exact(MSGSM_BLOCK_LEN) {
                    let frames: [_; 2] = UnpackedFrame::pair_from_msgsm_block(block).ok()?.into();
                    samples.extend(frames.iter().flat_map(|frame| decoder.decode_frame(frame)).map(level));
                }
                channels.push(samples);
            }
        }
        (channels.len() == self.channels).then_some(channels)
    }
}

fn level(sample: i16) -> f32 {
    f32::from(sample) / 32768.0
}
