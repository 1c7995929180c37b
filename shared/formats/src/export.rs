//! What callmem writes for other programs. It takes only masked turns.

mod records;
mod vcon;

use callmem_domain::{Header, MaskedTurn, Record};
pub use records::csv_header;

/// A stored conversation.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub header: &'a Header,
    pub turns: &'a [MaskedTurn],
    pub records: &'a [Record],
}
