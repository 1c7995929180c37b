//! The events on the bus, as protobuf.

use callmem_domain::{ConversationKey, Revision, Stage, Work};
use prost::Message;
use v1::event::Kind;

mod v1 {
    include!(concat!(env!("OUT_DIR"), "/callmem.v1.rs"));
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum EventError {
    #[error("the event is not protobuf: {0}")]
    Undecodable(#[from] prost::DecodeError),
    #[error("the event is of no kind that this callmem knows; if a later one sent it, upgrade callmem")]
    UnknownKind,
    #[error("the event's {0} is malformed")]
    Malformed(&'static str),
}

pub fn encode(work: &Work) -> Vec<u8> {
    let kind = match work.stage {
        Stage::Split => Kind::AudioReceived,
        Stage::Transcribe => Kind::PieceReady,
        Stage::Assemble => Kind::PiecesHeard,
        Stage::Advance => Kind::TurnsAppended,
        Stage::Extract => Kind::TranscriptReady,
        Stage::Write => Kind::RecordsReady,
        Stage::Index => Kind::MemoryChanged,
        Stage::Keep => Kind::RecordingWanted,
        Stage::Shred => Kind::StagingSpent,
        Stage::Retire => Kind::RevisionReplaced,
        Stage::Residue => Kind::ResidueReady,
        Stage::Fallback => Kind::FallbackNeeded,
        Stage::Fold => Kind::RecordsSettled,
        Stage::Summarize => Kind::SummaryWanted,
        Stage::IndexSummary => Kind::SummaryReady,
        Stage::Reflect => Kind::CustomerChanged,
        Stage::Judge => Kind::FactsDisputed,
        Stage::Settle => Kind::VerdictsReady,
        Stage::Shadow => Kind::ShadowSampled,
        Stage::Drift => Kind::DriftSampled,
        Stage::EraseKeys => Kind::TombstoneKeys,
        Stage::EraseStore => Kind::TombstoneStore,
        Stage::EraseIndex => Kind::TombstoneIndex,
        Stage::EraseBlobs => Kind::TombstoneBlobs,
        Stage::EraseBus => Kind::TombstoneBus,
    };
    let ids = v1::Work {
        tenant: work.tenant.to_string(),
        conversation: work.revision.conversation.0.to_vec(),
        revision: work.revision.number,
        part: work.part,
    };
    v1::Event { kind: Some(kind(ids)) }.encode_to_vec()
}

pub fn decode(payload: &[u8]) -> Result<Work, EventError> {
    let (stage, ids) = match v1::Event::decode(payload)?.kind.ok_or(EventError::UnknownKind)? {
        Kind::AudioReceived(ids) => (Stage::Split, ids),
        Kind::PieceReady(ids) => (Stage::Transcribe, ids),
        Kind::PiecesHeard(ids) => (Stage::Assemble, ids),
        Kind::TurnsAppended(ids) => (Stage::Advance, ids),
        Kind::TranscriptReady(ids) => (Stage::Extract, ids),
        Kind::RecordsReady(ids) => (Stage::Write, ids),
        Kind::MemoryChanged(ids) => (Stage::Index, ids),
        Kind::RecordingWanted(ids) => (Stage::Keep, ids),
        Kind::StagingSpent(ids) => (Stage::Shred, ids),
        Kind::RevisionReplaced(ids) => (Stage::Retire, ids),
        Kind::ResidueReady(ids) => (Stage::Residue, ids),
        Kind::FallbackNeeded(ids) => (Stage::Fallback, ids),
        Kind::RecordsSettled(ids) => (Stage::Fold, ids),
        Kind::SummaryWanted(ids) => (Stage::Summarize, ids),
        Kind::SummaryReady(ids) => (Stage::IndexSummary, ids),
        Kind::CustomerChanged(ids) => (Stage::Reflect, ids),
        Kind::FactsDisputed(ids) => (Stage::Judge, ids),
        Kind::VerdictsReady(ids) => (Stage::Settle, ids),
        Kind::ShadowSampled(ids) => (Stage::Shadow, ids),
        Kind::DriftSampled(ids) => (Stage::Drift, ids),
        Kind::TombstoneKeys(ids) => (Stage::EraseKeys, ids),
        Kind::TombstoneStore(ids) => (Stage::EraseStore, ids),
        Kind::TombstoneIndex(ids) => (Stage::EraseIndex, ids),
        Kind::TombstoneBlobs(ids) => (Stage::EraseBlobs, ids),
        Kind::TombstoneBus(ids) => (Stage::EraseBus, ids),
    };
    let conversation = ConversationKey(ids.conversation.try_into().map_err(|_| EventError::Malformed("conversation"))?);
    Ok(Work {
        tenant: ids.tenant.parse().map_err(|_| EventError::Malformed("tenant"))?,
        revision: Revision { conversation, number: ids.revision },
        stage,
        part: ids.part,
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use strum::VariantArray;

    use super::*;

    fn work(stage: Stage) -> Work {
        let revision = Revision { conversation: ConversationKey([b'k'; 16]), number: 2 };
        Work { tenant: "acme".parse().unwrap(), revision, stage, part: 7 }
    }

    #[test]
    fn every_stage_reads_back() {
        for &stage in Stage::VARIANTS {
            assert_eq!(decode(&encode(&work(stage))), Ok(work(stage)));
        }
    }

    #[test]
    fn frozen_events_mean_what_they_did() {
        let releases = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/frozen")).unwrap();
        let folders = releases.filter_map(|release| fs::read_dir(release.unwrap().path().join("events")).ok());
        let files = Vec::from_iter(folders.flatten().map(|file| file.unwrap().path()));
        assert!(!files.is_empty());
        for file in files {
            let (subject, bytes) = (file.file_stem().unwrap().to_str().unwrap(), fs::read(&file).unwrap());
            assert_eq!(decode(&bytes), Ok(work(subject.parse().unwrap())), "{file:?}");
        }
    }

    #[test]
    fn a_later_versions_field_is_passed_over_and_its_kind_refused() {
        let (field_1000, kind_1000) = (b"\xc0\x3e\x01", b"\xc2\x3e\x00");
        let extended = [&encode(&work(Stage::Extract))[..], field_1000].concat();
        assert_eq!(decode(&extended), Ok(work(Stage::Extract)));
        assert!(decode(kind_1000).unwrap_err().to_string().ends_with("upgrade callmem"));
    }

    #[test]
    fn says_what_is_wrong_with_a_bad_event() {
        assert_eq!(decode(b""), Err(EventError::UnknownKind));
        assert_eq!(decode(b"\x22\x06\x0a\x04acme"), Err(EventError::Malformed("conversation")));
        assert!(matches!(decode(b"\x22\x1c\x0a"), Err(EventError::Undecodable(_))));
    }
}
