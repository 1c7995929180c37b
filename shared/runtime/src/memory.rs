//! Reading what is known of a customer.
