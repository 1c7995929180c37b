//! A turn as words and numbers, and the means to match them.

mod cursor;
mod numbers;
mod spelling;
mod token;
mod uuid;
mod vocabulary;

pub(crate) use cursor::{Cursor, Phrases, sentence};
pub(crate) use numbers::{cardinal, ordinal};
pub(crate) use spelling::{Alphabet, Run, is_quantity, runs, spell};
pub(crate) use token::{Kind, Token, tokenize, unbroken};
pub(crate) use uuid::is_in_uuid;
pub(crate) use vocabulary::{Weight, Words};
