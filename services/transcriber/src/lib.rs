//! Turns staged audio into turns, in pieces of about five minutes: a crash repeats one, and workers share a long call.

mod keeper;

use async_trait::async_trait;
use callmem_audio::{AudioError, Piece};
use callmem_domain::{Hints, Stage, Work};
use callmem_runtime::{Failure, Handler, Item, Model, Ports, Staging, blocking};
use callmem_speech::{Speech, Whisper};
pub use keeper::{AudioSettings, Keeper};
use tokio::runtime::Handle;

/// Cuts a recording at silences, and asks for each piece to be heard.
pub struct Splitter;

#[async_trait]
impl Handler for Splitter {
    fn stage(&self) -> Stage {
        Stage::Split
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let staging = ports.staging_for(work).await?;
        let (sink, runtime) = (staging.clone(), Handle::current());
        let stage_pieces = move |recording| {
            let mut count = 0;
            for piece in callmem_audio::pieces(recording).map_err(undecodable)? {
                runtime.block_on(sink.put_bytes(Item::Piece(count), &piece.map_err(undecodable)?.to_bytes()))?;
                count += 1;
            }
            Ok::<u32, Failure>(count)
        };
        let pieces = staging.read_recording(stage_pieces).await??;
        staging.put(Item::PieceCount, &pieces).await?;

        let mut tx = ports.store.finish(work).await?;
        // Even silence has a piece, so there is always a last one to announce the whole.
        tx.then(Stage::Transcribe, 0..pieces).await?;
        Ok(tx.commit().await?)
    }
}

/// Hears one piece.
pub struct Transcriber {
    pub whisper: Model<Whisper>,
}

#[async_trait]
impl Handler for Transcriber {
    fn stage(&self) -> Stage {
        Stage::Transcribe
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let staging = ports.staging_for(work).await?;
        let piece = Piece::from_bytes(&staging.bytes(Item::Piece(work.part)).await?).map_err(undecodable)?;
        let Hints { vocabulary, .. } = staging.get_or_default(Item::Hints).await?;
        let heard = self.whisper.run(move |whisper| whisper.transcribe(&piece, vocabulary.as_ref())).await?;
        staging.put(Item::Heard(work.part), &heard).await?;

        let mut tx = ports.store.finish(work).await?;
        if tx.is_last_of(Stage::Transcribe).await? {
            tx.then(Stage::Assemble, 0..1).await?;
        }
        Ok(tx.commit().await?)
    }
}

/// Joins what was heard in every piece into the turns of one call.
pub struct Assembler;

#[async_trait]
impl Handler for Assembler {
    fn stage(&self) -> Stage {
        Stage::Assemble
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let staging = ports.staging_for(work).await?;
        let speech = heard(&staging).await?;
        let (turns, languages) = blocking(move || speech.into_turns()).await?;
        staging.put(Item::Turns, &turns).await?;
        staging.put(Item::Languages, &languages).await?;

        let mut tx = ports.store.finish(work).await?;
        tx.then(Stage::Extract, 0..1).await?;
        Ok(tx.commit().await?)
    }
}

async fn heard(staging: &Staging) -> Result<Speech, Failure> {
    let mut heard = Speech::default();
    for piece in 0..staging.get::<u32>(Item::PieceCount).await? {
        heard += staging.get::<Speech>(Item::Heard(piece)).await?;
    }
    Ok(heard)
}

fn undecodable(error: AudioError) -> Failure {
    Failure::permanent(error)
}
