//! Facts, commitments and customers.
