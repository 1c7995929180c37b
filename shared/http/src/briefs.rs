//! Briefs, context and period summaries.
