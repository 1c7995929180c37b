use callmem_domain::Transcript;

use crate::FormatError;

/// What a conversation was recognised as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display)]
pub enum Format {
    #[strum(to_string = "callmem JSON")]
    Callmem,
    #[strum(to_string = "Amazon Transcribe")]
    Transcribe,
    #[strum(to_string = "Amazon Transcribe Call Analytics")]
    CallAnalytics,
    #[strum(to_string = "Amazon Connect Contact Lens")]
    ContactLens,
    Deepgram,
    #[strum(to_string = "AssemblyAI")]
    AssemblyAi,
    #[strum(to_string = "Google Speech-to-Text")]
    Google,
    #[strum(to_string = "Azure Speech")]
    Azure,
    #[strum(to_string = "Rev.ai")]
    RevAi,
    Speechmatics,
    /// WhisperX too, and other lists of segments.
    Whisper,
    #[strum(to_string = "vCon")]
    Vcon,
    #[strum(to_string = "chat messages")]
    Chat,
    #[strum(to_string = "WebVTT")]
    WebVtt,
    #[strum(to_string = "SRT")]
    Srt,
    #[strum(to_string = "table")]
    Table,
    #[strum(to_string = "plain text")]
    Text,
}

/// One conversation of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub format: Format,
    pub transcript: Transcript,
    /// Why the call has no start, though the file has a time for it. That matters unless the sender gives one.
    pub undated: Option<FormatError>,
}
