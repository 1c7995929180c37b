//! Facts, commitments, customers and notes.

use crate::{Code, Problem};

pub fn unknown_customer() -> Problem {
    Code::NotFound.because("there is no customer with that id")
}
