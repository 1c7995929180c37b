//! The fold from records to facts and commitments. Nothing here does I/O.
