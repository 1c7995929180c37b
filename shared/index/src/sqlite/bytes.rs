//! Little-endian fields in a blob.

/// Each read gives `None` past the end.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn number(&mut self) -> Option<usize> {
        self.array().map(|bytes| u32::from_le_bytes(bytes) as usize)
    }

    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    pub fn list<const N: usize>(&mut self) -> Option<&'a [[u8; N]]> {
        let length = self.number()?.checked_mul(N)?;
        Some(self.0.split_off(..length)?.as_chunks().0)
    }
}

#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    pub fn number(&mut self, number: usize) {
        self.array(u32::try_from(number).unwrap_or(u32::MAX).to_le_bytes());
    }

    pub fn array<const N: usize>(&mut self, bytes: [u8; N]) {
        self.0.extend(bytes);
    }

    pub fn list<const N: usize>(&mut self, items: impl ExactSizeIterator<Item = [u8; N]>) {
        self.number(items.len());
        items.for_each(|item| self.array(item));
    }
}
