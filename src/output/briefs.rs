use std::io::{self, Write};

use callmem_summary::CallSummary;

use super::Readable;

/// Printed under its conversation.
impl Readable for CallSummary {
    fn write(&self, _out: &mut impl Write) -> io::Result<()> {
        Ok(())
    }
}
