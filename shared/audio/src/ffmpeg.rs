//! Has ffmpeg decode what nothing here does. It is told the format and given two pipes, so it opens no file or
//! address, and the sound never lies on a disk unsealed.

use std::{
    env,
    io::{self, Cursor, Read},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crate::{
    AudioError,
    stream::{Foreign, Stream},
    wav,
};

const BLOCK_LEN: u64 = 1 << 16;
const BLOCKS_AHEAD: usize = 4;
/// It needs nothing else, and must not see callmem's keys or be told to write a report.
const ENVIRONMENT: [&str; 3] = ["PATH", "LD_LIBRARY_PATH", "SYSTEMROOT"];

/// How long ffmpeg is waited for.
#[derive(Clone, Copy)]
struct Patience {
    at_once: Duration,
    in_all: Duration,
}

const PATIENCE: Patience = Patience { at_once: Duration::from_secs(60), in_all: Duration::from_secs(30 * 60) };

pub(crate) fn open(foreign: Foreign) -> Result<Stream, AudioError> {
    let mut command = Command::new("ffmpeg");
    command.args(["-nostdin", "-v", "quiet", "-protocol_whitelist", "pipe", "-threads", "1", "-f", foreign.demuxer]);
    if foreign.demuxer == "wav" {
        command.args(["-ignore_length", "1"]);
    }
    // Mapping every audio track fails where there are two, which is better than losing a speaker.
    command.args(["-i", "pipe:0", "-map", "0:a", "-map_metadata", "-1", "-c:a", "pcm_s16le", "-f", "wav", "pipe:1"]);
    wav::open_piped(Output::of(command, foreign, PATIENCE)?)
}

/// What a running ffmpeg writes. Dropping it ends the process.
struct Output {
    name: String,
    child: Child,
    feeder: Option<JoinHandle<io::Result<u64>>>,
    blocks: Receiver<Vec<u8>>,
    block: Cursor<Vec<u8>>,
    patience: Patience,
}

impl Output {
    fn of(mut command: Command, foreign: Foreign, patience: Patience) -> Result<Self, AudioError> {
        let Foreign { name, mut bytes, .. } = foreign;
        command.env_clear().envs(ENVIRONMENT.iter().filter_map(|name| Some((name, env::var_os(name)?))));
        let mut child = match command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(AudioError::NeedsFfmpeg(name)),
            child => child?,
        };
        let (mut input, mut output) = child.stdin.take().zip(child.stdout.take()).expect("both were piped");
        let feeder = thread::spawn(move || io::copy(&mut bytes, &mut input));
        let (sender, blocks) = mpsc::sync_channel(BLOCKS_AHEAD);
        thread::spawn(move || {
            loop {
                let mut block = Vec::with_capacity(BLOCK_LEN as usize);
                let is_read = matches!(output.by_ref().take(BLOCK_LEN).read_to_end(&mut block), Ok(1..));
                if !is_read || sender.send(block).is_err() {
                    break;
                }
            }
        });
        Ok(Self { name, child, feeder: Some(feeder), blocks, block: Cursor::default(), patience })
    }

    fn next_block(&mut self) -> Result<Vec<u8>, AudioError> {
        let began = Instant::now();
        let block = self.blocks.recv_timeout(self.patience.at_once.min(self.patience.in_all));
        self.patience.in_all = self.patience.in_all.saturating_sub(began.elapsed());
        match block {
            Ok(block) => Ok(block),
            Err(RecvTimeoutError::Timeout) => Err(AudioError::FfmpegFailed(format!("{} in good time", self.name))),
            Err(RecvTimeoutError::Disconnected) => self.check_ending().map(|()| Vec::new()),
        }
    }

    /// To ffmpeg, a file that could not be read on looks like one that has ended.
    fn check_ending(&mut self) -> Result<(), AudioError> {
        let status = self.child.wait()?;
        match self.feeder.take().map(JoinHandle::join) {
            Some(Ok(Err(error))) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            None | Some(Ok(_)) if status.success() => Ok(()),
            _ => Err(AudioError::FfmpegFailed(self.name.clone())),
        }
    }
}

impl Read for Output {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.block.position() == self.block.get_ref().len() as u64 {
            self.block = Cursor::new(self.next_block().map_err(io::Error::other)?);
        }
        self.block.read(buffer)
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn output(line: &str, bytes: impl Read + Send + 'static) -> Result<Vec<u8>, String> {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap());
        command.args(words);
        let foreign = Foreign { name: "AMR".into(), demuxer: "amr", bytes: Box::new(bytes) };
        let at_once = if line.starts_with("sleep") { Duration::from_millis(50) } else { PATIENCE.at_once };
        let read = || {
            let mut all = Vec::new();
            Output::of(command, foreign, Patience { at_once, ..PATIENCE })?.read_to_end(&mut all)?;
            Ok::<_, AudioError>(all)
        };
        read().map_err(|error| error.to_string())
    }

    #[test]
    fn a_program_that_is_missing_fails_or_hangs_is_told_apart() {
        assert_eq!(output("cat", io::repeat(7).take(1 << 20)), Ok(vec![7; 1 << 20]));
        for (line, cause) in [
            ("no-such-ffmpeg", "AMR is read through ffmpeg, which is not on the PATH"),
            ("false", "ffmpeg cannot decode this AMR;"),
            ("sleep 600", "ffmpeg cannot decode this AMR in good time"),
        ] {
            let message = output(line, io::repeat(0)).unwrap_err();
            assert!(message.starts_with(cause), "{message}");
        }
    }

    #[test]
    fn a_file_that_cannot_be_read_on_has_not_ended() {
        struct Failing;
        impl Read for Failing {
            fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
                Err(io::Error::other("the disk is gone"))
            }
        }
        assert!(output("cat", b"sound".chain(Failing)).unwrap_err().contains("the disk is gone"));
    }
}
