//! Tells formats apart by their first bytes.

/// As many bytes as [`Format::of`] looks at.
pub(crate) const HEAD_LEN: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Wav,
    Container(Container),
    /// An ID3 tag, and after it the real format.
    Tagged,
    /// One that only ffmpeg reads.
    Foreign(Names),
}

/// The formats that Symphonia takes apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Container {
    Mp3,
    Aac,
    Flac,
    Mp4,
    Ogg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Names {
    pub common: &'static str,
    /// ffmpeg's.
    pub demuxer: &'static str,
}

const fn foreign(common: &'static str, demuxer: &'static str) -> Format {
    Format::Foreign(Names { common, demuxer })
}

/// Where to look, and for what. None of these formats can name another file or an address.
const SIGNATURES: [(usize, &[u8], Format); 15] = [
    (0, b"fLaC", Format::Container(Container::Flac)),
    (0, b"OggS", Format::Container(Container::Ogg)),
    (4, b"ftyp", Format::Container(Container::Mp4)),
    (8, b"AIFF", foreign("AIFF", "aiff")),
    (8, b"AIFC", foreign("AIFF", "aiff")),
    (0, b"RIFX", foreign("big-endian WAV", "wav")),
    (0, b"riff\x2e\x91", foreign("Wave64", "w64")),
    (0, b"#!AMR", foreign("AMR", "amr")),
    (0, b".snd", foreign("Sun AU", "au")),
    (0, b"caff\0", foreign("CAF", "caf")),
    (0, b"NIST_1A", foreign("NIST SPHERE", "nistsphere")),
    (0, b"\x1a\x45\xdf\xa3", foreign("WebM or Matroska", "matroska")),
    (0, b"\x30\x26\xb2\x75", foreign("WMA", "asf")),
    (0, b"wvpk", foreign("WavPack", "wv")),
    (0, b"FLV\x01", foreign("FLV", "flv")),
];

impl Format {
    pub(crate) fn of(head: &[u8]) -> Option<Self> {
        let has = |at: usize, magic: &[u8]| head.get(at..).is_some_and(|rest| rest.starts_with(magic));
        match head {
            _ if (has(0, b"RIFF") || has(0, b"RF64")) && (has(8, b"WAVE") || head.len() < HEAD_LEN) => Some(Self::Wav),
            [b'I', b'D', b'3', 2..=4, ..] => Some(Self::Tagged),
            // FF FE would be MPEG layer 1, but is far likelier to be the mark that begins UTF-16 text.
            [0xff, second, ..] if second & 0xe6 == 0xe2 => Some(Self::Container(Container::Mp3)),
            [0xff, second, ..] if second & 0xe6 == 0xe4 => Some(foreign("MP2", "mp3")),
            [0xff, second, ..] if second & 0xf6 == 0xf0 => Some(Self::Container(Container::Aac)),
            _ => SIGNATURES.iter().find(|(at, magic, _)| has(*at, magic)).map(|(.., format)| *format),
        }
    }
}

impl Container {
    pub(crate) fn names(self) -> Names {
        let (common, demuxer) = match self {
            Self::Mp3 => ("MP3", "mp3"),
            Self::Aac => ("AAC", "aac"),
            Self::Flac => ("FLAC", "flac"),
            Self::Mp4 => ("MP4", "mov"),
            Self::Ogg => ("Ogg", "ogg"),
        };
        Names { common, demuxer }
    }
}

/// Whether a file that begins with `head` (12 bytes are enough) is sound, also in a format that needs ffmpeg.
pub fn is_audio(head: &[u8]) -> bool {
    Format::of(head).is_some()
}
